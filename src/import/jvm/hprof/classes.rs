//! The classes of a dump: their fields, their statics, and what their ancestors make of them.

use hashbrown::HashMap;

use super::records::{ClassRecord, IdSize, Value, ValueType};
use super::symbols::Symbols;
use crate::base::names::{NameId, Names};
use crate::heap::{EdgeKind, Habit, HeapBuilder, ObjectId, Renames, Role, TypeId, Via};
use crate::import::common::java_types::PRIMITIVES;

/// Further superclasses are ignored; a damaged dump can have a cycle of them.
const MAX_ANCESTORS: usize = 128;

/// Most instances are of a few hundred classes.
const RECENT_CLASSES: usize = 1 << 10;

/// The types of a heap are the primitive arrays, then two for each class: its instances', and its class object's.
pub enum Kind {
    Primitives(u8),
    Instances(usize),
    ClassObject(usize),
}

impl Kind {
    #[inline]
    pub fn of(id: TypeId) -> Self {
        match id.index().checked_sub(PRIMITIVES.len()) {
            None => Self::Primitives(id.0 as u8),
            Some(number) if number % 2 == 0 => Self::Instances(number / 2),
            Some(number) => Self::ClassObject(number / 2),
        }
    }

    #[inline]
    pub fn type_id(self) -> TypeId {
        TypeId(match self {
            Self::Primitives(index) => index.into(),
            Self::Instances(class) => (PRIMITIVES.len() + 2 * class) as u32,
            Self::ClassObject(class) => (PRIMITIVES.len() + 2 * class + 1) as u32,
        })
    }
}

#[derive(Clone, Copy)]
pub struct Field {
    symbol: u64,
    pub name: NameId,
    /// For a static, its value; otherwise only the type counts.
    pub value: Value,
    /// From the start of its own class's fields.
    offset: u32,
}

/// A field that holds a reference.
#[derive(Clone, Copy)]
pub struct Slot {
    pub offset: u32,
    pub label: Via,
    pub is_referent: bool,
}

/// Where the references lie in an instance, those of its ancestors included.
#[derive(Clone, Default)]
pub struct Outline {
    pub slots: Vec<Slot>,
    /// The length of the fields that it was made for. `None` if an ancestor is not known, or they are not those of the class.
    pub bytes: Option<usize>,
}

#[derive(Clone)]
pub struct Class {
    pub id: u64,
    pub name: NameId,
    /// Whether its record has been read; an instance can come first.
    pub is_defined: bool,
    pub object: Option<ObjectId>,
    parent: Option<usize>,
    pub loader: u64,
    /// The class object's references, but for its statics.
    pub links: [u64; 4],
    /// What the record gives as an instance's size. Only Android means it.
    pub recorded_bytes: u32,
    /// Its own, without those of its ancestors.
    pub fields: Vec<Field>,
    /// How many of them are primitives of 1, 2, 4 and 8 bytes.
    pub primitive_counts: [u16; 4],
    pub reference_count: u16,
    field_bytes: u32,
    slots: Vec<Slot>,
    pub outline: Outline,
    pub statics: Vec<(Field, Via)>,
    pub instances: u64,
    pub is_array: bool,
    /// Held by a root, so that references from its instances change nothing and are left out.
    pub is_permanent: bool,
    /// The strength of its instances' `referent`.
    pub referent: EdgeKind,
}

pub struct Classes {
    pub ids: IdSize,
    pub list: Vec<Class>,
    pub names: Names,
    index_by_id: HashMap<u64, usize>,
    /// In front of `index_by_id`, whose hash is slow in wasm.
    recent: Box<[Option<(u64, u32)>; RECENT_CLASSES]>,
}

impl Classes {
    pub fn new(ids: IdSize, builder: &mut HeapBuilder) -> Self {
        for (name, _) in PRIMITIVES {
            builder.add_type(&format!("{name}[]"), Habit { role: Role::Array, own: false });
        }
        Self {
            ids,
            list: Vec::new(),
            names: Names::default(),
            index_by_id: HashMap::new(),
            recent: Box::new([None; _]),
        }
    }

    /// Adds the class if it is new.
    #[inline(always)]
    pub fn index(&mut self, id: u64, builder: &mut HeapBuilder) -> usize {
        let place = ((id as u32).wrapping_mul(0x9e37_79b1) >> (u32::BITS - RECENT_CLASSES.ilog2())) as usize;
        match self.recent[place] {
            Some((recent, index)) if recent == id => index as usize,
            _ => self.remember(id, place, builder),
        }
    }

    #[inline(never)]
    fn remember(&mut self, id: u64, place: usize, builder: &mut HeapBuilder) -> usize {
        let index = self.find(id).unwrap_or_else(|| self.add(id, builder));
        self.recent[place] = Some((id, index as u32));
        index
    }

    #[inline]
    pub fn find(&self, id: u64) -> Option<usize> {
        self.index_by_id.get(&id).copied()
    }

    fn add(&mut self, id: u64, builder: &mut HeapBuilder) -> usize {
        for _instances_and_class_object in 0..2 {
            builder.add_type("", Habit::default());
        }
        self.index_by_id.insert(id, self.list.len());
        self.list.push(Class {
            id,
            name: NameId::EMPTY,
            is_defined: false,
            object: None,
            parent: None,
            loader: 0,
            links: [0; 4],
            recorded_bytes: 0,
            fields: Vec::new(),
            primitive_counts: [0; 4],
            reference_count: 0,
            field_bytes: 0,
            slots: Vec::new(),
            outline: Outline::default(),
            statics: Vec::new(),
            instances: 0,
            is_array: false,
            is_permanent: false,
            referent: EdgeKind::Weak,
        });
        self.list.len() - 1
    }

    /// `None` if it has been defined before.
    pub fn define(&mut self, record: &ClassRecord, builder: &mut HeapBuilder) -> Option<usize> {
        let index = Some(self.index(record.id, builder)).filter(|&index| !self.list[index].is_defined)?;
        let parent = (record.parent != 0).then(|| self.index(record.parent, builder));
        let class = &mut self.list[index];
        (class.is_defined, class.parent, class.loader) = (true, parent, record.loader);
        class.links = [record.parent, record.loader, record.signers, record.protection_domain];
        class.recorded_bytes = record.instance_bytes;
        let field = |symbol, value, offset| Field { symbol, name: NameId::EMPTY, value, offset };
        class.statics = record.statics.iter().map(|&(name, value)| (field(name, value, 0), Via::None)).collect();
        for &(name, of_type) in &record.fields {
            class.fields.push(field(name, Value { of_type, bits: 0 }, class.field_bytes));
            if of_type == ValueType::Object {
                class.slots.push(Slot { offset: class.field_bytes, label: Via::None, is_referent: false });
                class.reference_count += 1;
            } else {
                class.primitive_counts[self.ids.bytes_of(of_type).ilog2() as usize] += 1;
            }
            class.field_bytes += u32::from(self.ids.bytes_of(of_type));
        }
        Some(index)
    }

    /// The class itself, then its superclasses.
    #[inline]
    pub fn ancestry(&self, class: usize) -> impl Iterator<Item = &Class> {
        let parent = |class: &&Class| class.parent.map(|parent| &self.list[parent]);
        std::iter::successors(Some(&self.list[class]), parent).take(MAX_ANCESTORS)
    }

    pub fn name(&self, class: &Class) -> &str {
        self.names.get(class.name)
    }

    /// Whether the class or an ancestor has one of these names.
    pub fn descends_from(&self, class: usize, names: &[&str]) -> bool {
        self.ancestry(class).any(|ancestor| names.contains(&self.name(ancestor)))
    }

    /// The class, with its outline made for an instance whose fields take `bytes`.
    #[inline(always)]
    pub fn outlined(&mut self, class: usize, bytes: usize) -> &mut Class {
        if self.list[class].outline.bytes != Some(bytes) {
            self.outline(class, bytes);
        }
        &mut self.list[class]
    }

    /// It ends with the instance, so that outlines take no more room than the file.
    #[inline(never)]
    fn outline(&mut self, class: usize, bytes: usize) {
        let (mut slots, mut start) = (std::mem::take(&mut self.list[class].outline.slots), 0);
        slots.clear();
        let fits = self.ancestry(class).all(|ancestor| {
            let fits = ancestor.is_defined && start + ancestor.field_bytes as usize <= bytes;
            if fits {
                slots.extend(ancestor.slots.iter().map(|&slot| Slot { offset: start as u32 + slot.offset, ..slot }));
                start += ancestor.field_bytes as usize;
            }
            fits
        });
        self.list[class].outline = Outline { slots, bytes: (fits && start == bytes).then_some(bytes) };
    }

    /// Names a class and its fields. False if the dump has no name for it.
    pub fn read_names(&mut self, index: usize, symbols: &Symbols, builder: &mut HeapBuilder) -> bool {
        let class = &mut self.list[index];
        let known = symbols.class_name(self.ids, class.id);
        let owner = known.clone().unwrap_or_else(|| format!("(unknown class {:#x})", class.id));
        class.name = self.names.intern(&owner);
        let mut label = |field: &mut Field| {
            let name = symbols.text(field.symbol).unwrap_or("(unknown field)".into());
            field.name = self.names.intern(&name);
            let id = (field.value.of_type == ValueType::Object).then(|| builder.field(&owner, &name))?;
            let label = match () {
                _ if is_invented(&name) => Via::Internal(id),
                _ if is_captured(&name) => Via::Variable(id),
                _ => Via::Field(id),
            };
            // Android moves the referent there once it has died.
            let is_zombie = name == "zombie" && owner == "java.lang.ref.FinalizerReference";
            let is_referent = is_zombie || name == "referent" && owner == "java.lang.ref.Reference";
            // ART shows an object's class as a field; it gets the same edge as on other runtimes.
            (name != "shadow$_klass_").then_some(Slot { offset: field.offset, label, is_referent })
        };
        class.outline = Outline::default();
        class.slots = class.fields.iter_mut().filter_map(&mut label).collect();
        for (field, static_label) in &mut class.statics {
            *static_label = label(field).map_or(Via::None, |slot| slot.label);
        }
        known.is_some()
    }

    /// For after all classes have their names.
    pub fn set_referent_strength(&mut self, index: usize) {
        if self.descends_from(index, &["java.lang.ref.SoftReference"]) {
            self.list[index].referent = EdgeKind::Soft;
        } else if self.descends_from(index, &["java.lang.ref.PhantomReference"]) {
            self.list[index].referent = EdgeKind::Phantom;
        }
    }

    pub fn named(&self, name: &str) -> Option<&Class> {
        let name = self.names.find(name)?;
        self.list.iter().find(|class| class.name == name)
    }

    /// Older JDKs write a class's fields from the last to the first. A reference declares its referent first.
    pub fn lists_fields_backward(&self) -> bool {
        let first = self.named("java.lang.ref.Reference").and_then(|class| class.fields.first());
        first.is_some_and(|field| self.names.get(field.name) == "discovered")
    }

    /// With the original names of classes and fields.
    pub fn renamed(&self, renames: &Renames) -> Self {
        let (mut list, mut names) = (self.list.clone(), Names::default());
        for class in &mut list {
            let owner = self.name(class);
            class.name = names.intern(renames.type_name(owner).as_deref().unwrap_or(owner));
            for field in class.fields.iter_mut().chain(class.statics.iter_mut().map(|entry| &mut entry.0)) {
                let name = self.names.get(field.name);
                field.name = names.intern(renames.field_name(owner, name).unwrap_or(name));
            }
        }
        Self { ids: self.ids, list, names, index_by_id: self.index_by_id.clone(), recent: self.recent.clone() }
    }
}

/// Whether a field is one that the dump's writer made up to show the runtime's own data.
pub fn is_invented(name: &str) -> bool {
    let prefixes = ["<", "$class$", "$classOverhead", "$staticOverhead", "shadow$_", "runtimeInternalObjects"];
    prefixes.iter().any(|prefix| name.starts_with(prefix))
}

/// Whether a field is one that a compiler made for a variable that a lambda or an inner class uses.
fn is_captured(name: &str) -> bool {
    // Kotlin puts a bare `$` before a variable's name, and two before other fields of its own.
    let is_kotlins = name.starts_with('$') && !name.starts_with("$$") && name != "$VALUES" && name != "$ENTRIES";
    is_kotlins || ["arg$", "val$", "this$", "f$"].iter().any(|prefix| name.starts_with(prefix))
}
