//! The types and fields of a Java heap graph.

use hashbrown::HashMap;

use super::schema::{deobfuscation_mapping, heap_graph, heap_graph_type, obfuscated_class};
use crate::heap::{EdgeKind, Habit, HeapBuilder, Renames, Role, TypeId, Via};
use crate::import::codec::protobuf::{Field, pick};
use crate::import::common::java_types;

/// Further superclasses are ignored; a damaged dump can have a cycle of them.
const MAX_ANCESTORS: usize = 128;

/// What a field is needed for beyond being a reference.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Plain,
    /// Of `java.lang.ref.Reference`.
    Referent,
    /// The way from a cleaner to the registry that knows the size of what it frees.
    Thunk,
    Registry,
    /// A cleaner that has run is its own next.
    NextCleaner,
}

pub struct Class {
    pub id: TypeId,
    pub object_bytes: u64,
    pub role: Role,
    /// The strength of its instances' `referent`.
    pub referent: EdgeKind,
    name: String,
    parent: u64,
    /// Its own, without those of its ancestors.
    fields: Vec<u64>,
}

#[derive(Default)]
pub struct Classes {
    by_id: HashMap<u64, Class>,
    fields: HashMap<u64, (Via, Purpose)>,
}

impl Classes {
    /// Takes the types and field names of one packet, and gives the ids of those types.
    pub fn read(&mut self, graph: Field, builder: &mut HeapBuilder) -> Vec<u64> {
        for entry in graph.each(heap_graph::FIELD_NAMES) {
            pick! { entry => iid = 1, str = 2 }
            self.fields.extend(field(&str.text(), builder).map(|field| (iid.value, field)));
        }
        let define = |entry: Field| {
            pick! { entry => id = 1, class_name = 3, object_size = 4, superclass_id = 5 }
            let class = self.get(id.value, builder);
            (class.name, class.object_bytes) = (java_types::source_form(&class_name.text()), object_size.value);
            (class.parent, class.fields) =
                (superclass_id.value, entry.varints(heap_graph_type::REFERENCE_FIELD_ID).collect());
            id.value
        };
        graph.each(heap_graph::TYPES).map(define).collect()
    }

    /// A dump that is cut lacks its types, which come last.
    pub fn get(&mut self, id: u64, builder: &mut HeapBuilder) -> &mut Class {
        self.by_id.entry(id).or_insert_with(|| Class {
            id: builder.add_type(&format!("(unknown class {id})"), Habit::default()),
            object_bytes: 0,
            role: Role::Plain,
            referent: EdgeKind::Weak,
            name: String::new(),
            parent: 0,
            fields: Vec::new(),
        })
    }

    /// The class itself, then its superclasses.
    pub fn ancestry(&self, id: u64) -> impl Iterator<Item = &Class> {
        let parent = |class: &&Class| self.by_id.get(&class.parent).filter(|_| class.parent != 0);
        std::iter::successors(self.by_id.get(&id), parent).take(MAX_ANCESTORS)
    }

    /// Gives the builder a class's name and habit, once all classes are known.
    pub fn settle(&mut self, id: u64, builder: &mut HeapBuilder) {
        let mut roles = self.ancestry(id).map(|class| java_types::role(&class.name));
        let role = roles.find(|&role| role != Role::Plain).unwrap_or_default();
        drop(roles);
        let referent = self.ancestry(id).find_map(|class| match &class.name[..] {
            "java.lang.ref.SoftReference" => Some(EdgeKind::Soft),
            "java.lang.ref.PhantomReference" => Some(EdgeKind::Phantom),
            _ => None,
        });
        let class = self.get(id, builder);
        (class.role, class.referent) = (role, referent.unwrap_or(EdgeKind::Weak));
        match class.name.strip_prefix("java.lang.Class<").and_then(|name| name.strip_suffix('>')) {
            Some(name) => {
                java_types::define_class_object(builder, class.id, name, java_types::is_own(name));
                class.role = Role::Class;
            }
            None => {
                let habit = Habit { role, own: java_types::is_own(&class.name) };
                java_types::define_instances(builder, class.id, &class.name, habit);
            }
        }
    }

    /// The fields that an instance's references follow, unless it lists its own.
    pub fn fields_of(&self, id: u64) -> impl Iterator<Item = u64> {
        self.ancestry(id).flat_map(|class| class.fields.iter().copied())
    }

    pub fn field(&self, id: u64) -> Option<(Via, Purpose)> {
        self.fields.get(&id).copied()
    }
}

/// From `java.lang.Object com.shop.Listener.owner`. An element of an array has no name.
fn field(declaration: &str, builder: &mut HeapBuilder) -> Option<(Via, Purpose)> {
    let qualified = declaration.rsplit(' ').next().filter(|name| !name.is_empty())?;
    let (owner, name) = qualified.rsplit_once('.').unwrap_or(("", qualified));
    let purpose = match (owner, name) {
        ("java.lang.ref.Reference", "referent") => Purpose::Referent,
        ("sun.misc.Cleaner", "thunk") => Purpose::Thunk,
        ("sun.misc.Cleaner", "next") => Purpose::NextCleaner,
        ("libcore.util.NativeAllocationRegistry$CleanerThunk", "this$0") => Purpose::Registry,
        _ => Purpose::Plain,
    };
    // A class object's other fields are the statics of its class.
    let is_internal = owner == java_types::CLASS || name.starts_with("shadow$_");
    let id = builder.field(owner, name);
    Some((if is_internal { Via::Internal(id) } else { Via::Field(id) }, purpose))
}

/// The names from before obfuscation, which `traceconv deobfuscate` appends.
pub fn read_renames(mapping: Field, renames: &mut Renames) {
    for class in mapping.each(deobfuscation_mapping::OBFUSCATED_CLASSES) {
        pick! { class => obfuscated_name = 1, deobfuscated_name = 2 }
        let owner = obfuscated_name.text();
        if !deobfuscated_name.bytes.is_empty() {
            renames.add_type(&owner, &deobfuscated_name.text());
        }
        for member in class.each(obfuscated_class::OBFUSCATED_MEMBERS) {
            pick! { member => obfuscated_name = 1, deobfuscated_name = 2 }
            renames.add_field(
                &owner,
                &obfuscated_name.text(),
                deobfuscated_name.text().rsplit('.').next().unwrap_or_default(),
            );
        }
    }
}
