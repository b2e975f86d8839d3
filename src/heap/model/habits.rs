//! What an importer says about each type, so that chains can be folded and suspects ranked for any runtime.

use crate::base::names::NameId;
use crate::heap::{Heap, ObjectId, Via};

/// An object with this many undeclared properties, mostly of one type, is a dictionary.
const DICTIONARY_ENTRIES: usize = 16;
/// Only so many of its references are looked at.
const DICTIONARY_SAMPLE: usize = 1024;

/// The references of an object among which the links of a list are looked for.
const LINK_SAMPLE: usize = 32;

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

/// Whether the names of an object's properties are keys that the program made up, rather than fields.
#[inline]
pub(in crate::heap) fn is_dictionary(heap: &Heap, object: ObjectId) -> bool {
    let edges = heap.edges_of(object);
    if edges.len() < DICTIONARY_ENTRIES || heap.habit(object).role != Role::Plain {
        return false;
    }
    let is_undeclared = |&edge: &u32| matches!(heap.via(edge), Via::Field(field) if heap.field(field).0.is_empty());
    let types = edges.take(DICTIONARY_SAMPLE).filter(is_undeclared).map(|edge| heap.row_of(heap.edge(edge).target()));
    // Boyer and Moore's vote finds the type of the majority, if there is one.
    let (commonest, _) = types.clone().fold((NameId::EMPTY, 0), |(leader, lead), name| match lead {
        0 => (name, 1),
        _ => (leader, if name == leader { lead + 1 } else { lead - 1 }),
    });
    let alike = types.clone().filter(|&name| name == commonest).count();
    alike >= DICTIONARY_ENTRIES && 4 * alike >= 3 * types.count()
}

/// Whether an object and another of its type refer to each other, as in a doubly linked list.
pub(in crate::heap) fn is_linked_both_ways(heap: &Heap, object: ObjectId) -> bool {
    let targets = |object| heap.edges_of(object).take(LINK_SAMPLE).map(|edge| heap.edge(edge).target());
    let is_alike = |&other: &ObjectId| other != object && heap.type_id(other) == heap.type_id(object);
    targets(object).filter(is_alike).any(|other| targets(other).any(|back| back == object))
}
