//! Roots that read the same in every format of this family.

use hashbrown::HashMap;

use super::type_names::field_name;
use crate::heap::{HeapBuilder, Root, RootId, RootKind, Target, Via};

/// Says less than any other root, so chains start there last.
pub fn weak_table() -> Root {
    let root = Root::new(RootKind::Runtime, "value of a weak table, whose key is not recorded");
    Root { rank: RootKind::Finalizer.rank() + 1, ..root }
}

pub fn finalizer_queue() -> Root {
    Root::new(RootKind::Finalizer, "finalizer queue")
}

pub fn handle(is_pinned: bool) -> Root {
    Root::new(RootKind::Handle, if is_pinned { "pinned GC handle" } else { "strong GC handle" })
}

pub fn native_peer() -> Root {
    Root::new(RootKind::Handle, "handle of a native peer")
}

pub fn unnamed_stack() -> Root {
    Root::new(RootKind::Stack, "stack of a thread")
}

/// `name` may be empty.
pub fn runtime_table(name: &str) -> Root {
    Root::new(RootKind::Runtime, if name.is_empty() { "table of the runtime" } else { name })
}

/// One root for each label.
#[derive(Default)]
pub struct NamedRoots(HashMap<String, RootId>);

impl NamedRoots {
    pub fn id(&mut self, builder: &mut HeapBuilder, root: Root) -> RootId {
        *self.0.entry(root.label.clone()).or_insert_with(|| builder.add_root(root))
    }

    pub fn hold_static(&mut self, builder: &mut HeapBuilder, field: &StaticField, object: Target) {
        let name = field_name(field.name);
        let (kind, word) =
            if field.is_per_thread { (RootKind::ThreadStatic, "thread static") } else { (RootKind::Static, "static") };
        let label = field.class.map_or_else(|| format!("{word} field {name}"), |class| format!("{word} of {class}"));
        let root = self.id(builder, Root::new(kind, label));
        let via = Via::Field(builder.field(field.class.unwrap_or_default(), name));
        builder.hold(root, object, via);
    }
}

pub struct StaticField<'a> {
    /// The declaring class, which only MonoVM records.
    pub class: Option<&'a str>,
    pub name: &'a str,
    pub is_per_thread: bool,
}

/// Beside a static field MonoVM records its class, and CoreCLR the type of the object held. Nothing says which runtime
/// wrote a dump, so the fields vote: each says whether its type is that of its object.
pub fn statics_name_their_class(is_type_of_object: &mut dyn Iterator<Item = bool>) -> bool {
    is_type_of_object.map(|is_same| if is_same { -1 } else { 1 }).sum::<i64>() > 0
}
