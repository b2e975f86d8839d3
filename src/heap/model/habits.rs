//! What an importer says about each type, so that chains can be folded and suspects ranked for any runtime.

use crate::base::names::NameId;
use crate::heap::Via;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeId(pub u32);

impl TypeId {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Plain,
    /// An array of references or of plain values. Held by a collection, a closure or a string, it is folded into it.
    Array,
    /// A string: its [`Values::text`](crate::heap::Values::text) is searched, and compared to find duplicates.
    Text,
    /// A list, set, map or queue, as the program sees it.
    Collection,
    /// A node of a collection. `key` names the field that holds a map entry's key, or is empty.
    Entry { key: &'static str },
    /// Machinery that is always folded into its holder: a backing store, a closure's scope, a listener list.
    Internal,
    /// Compiled code and what an engine learns as it runs it: bytecode, feedback, hidden classes, the text of scripts.
    /// It is folded like `Internal`, and neither it nor its strings and arrays count as growth.
    Code,
    /// A function, lambda or delegate. What it captured is the suspect, not the closure.
    Closure,
    /// A class object, named `class a.B`. Its [`Via::Field`] edges are static fields, with which a chain leads.
    Class,
    /// A node that the format adds to group others. It is in no count, list or chain, but can dominate.
    Grouping,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Habit {
    pub role: Role,
    /// Whether the type is the program's own, not its runtime's or a library's. For a closure or a scope, whether its
    /// code is.
    pub own: bool,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::heap) struct Type {
    pub name: NameId,
    /// The name of the row that counts it.
    pub row: NameId,
    pub habit: Habit,
    /// Its name only describes the object, and may differ from heap to heap.
    pub is_classless: bool,
}

/// Whether an object is part of its holder's machinery rather than something that the program put there.
pub(in crate::heap) fn is_inner(holder: Role, via: Via, held: Role) -> bool {
    let by_field = !matches!(via, Via::Element(_) | Via::Variable(_) | Via::Pair(_));
    match held {
        Role::Internal | Role::Code | Role::Entry { .. } => true,
        Role::Array => {
            by_field && matches!(holder, Role::Collection | Role::Closure | Role::Internal | Role::Code | Role::Text)
        }
        Role::Collection => by_field && holder == Role::Collection,
        _ => false,
    }
}
