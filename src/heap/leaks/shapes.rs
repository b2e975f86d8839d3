//! What is erased from a chain before it is compared with another: generated names, keys, and the names of threads.

use hashbrown::HashMap;

use crate::base::names::NameId;
use crate::heap::model::column::fitting;
use crate::heap::model::habits::Type;
use crate::heap::{Heap, ObjectId, Role, RootId, RootKind, TypeId, Via};

/// Types are generated if this many differ only in their numbers.
const GENERATED_TYPES: usize = 8;
const STEM_BYTES: u64 = 256;

/// An object with this many undeclared properties, mostly of one shape, is a dictionary.
pub(super) const DICTIONARY_ENTRIES: usize = 16;
/// Only so many of its references are looked at.
const DICTIONARY_SAMPLE: usize = 256;

/// The references of an object among which the links of a list are looked for.
const LINK_SAMPLE: usize = 32;

/// One name for all the types that count as one: those without a class, and those generated from one pattern.
pub(super) struct Shapes {
    by_type: Vec<NameId>,
    by_stem: HashMap<String, NameId>,
    /// Those of more than one class object.
    repeated_classes: HashMap<NameId, bool>,
}

/// The name without its numbers, if it has any.
fn stem(name: &str) -> Option<String> {
    let is_digit = |letter: char| letter.is_ascii_digit();
    name.contains(is_digit).then(|| match name.rfind("$$") {
        Some(tail) => name[..tail].replace(is_digit, "") + "$$",
        None => name.replace(is_digit, ""),
    })
}

impl Shapes {
    pub fn new(heap: &Heap) -> Self {
        let stem_of = |of: &Type| stem(heap.name(of.name)).filter(|_| !of.is_classless);
        let mut stems = HashMap::new();
        for (name, stem) in heap.types.iter().filter_map(|of| Some((of.name, stem_of(of)?))) {
            if stems.len() < fitting(STEM_BYTES) || stems.contains_key(&stem) {
                stems.entry(stem).or_insert((name, 0)).1 += 1;
            }
        }
        let generated = stems.into_iter().filter(|(_, (_, count))| *count >= GENERATED_TYPES);
        let by_stem: HashMap<_, _> = generated.map(|(stem, (name, _))| (stem, name)).collect();
        let shape = |of: &Type| match of.is_classless {
            true => NameId::EMPTY,
            false => stem_of(of).and_then(|stem| by_stem.get(&stem).copied()).unwrap_or(of.name),
        };
        let (by_type, mut repeated_classes) = (heap.types.iter().map(shape).collect::<Vec<_>>(), HashMap::new());
        for (_, &shape) in heap.types.iter().zip(&by_type).filter(|(of, _)| of.habit.role == Role::Class) {
            repeated_classes.entry(shape).and_modify(|repeats| *repeats = true).or_insert(false);
        }
        Self { by_type, by_stem, repeated_classes }
    }

    #[inline]
    pub fn of(&self, of: TypeId) -> NameId {
        self.by_type[of.index()]
    }

    /// The shape that a type of this name has in `heap`, to which these shapes belong.
    pub fn named(&self, heap: &Heap, name: &str) -> Option<NameId> {
        stem(name).and_then(|stem| self.by_stem.get(&stem).copied()).or_else(|| heap.find_name(name))
    }

    pub fn is_repeated_class(&self, shape: NameId) -> bool {
        self.repeated_classes.get(&shape) == Some(&true)
    }
}

/// For an object whose properties have names that the program made up as keys, the row of their values.
#[inline(never)]
pub(super) fn dictionary_values(heap: &Heap, object: ObjectId) -> Option<NameId> {
    let edges = heap.edges_of(object);
    if edges.len() < DICTIONARY_ENTRIES || heap.habit(object).role != Role::Plain {
        return None;
    }
    let rows = edges.take(DICTIONARY_SAMPLE).filter(|&edge| is_undeclared(heap, heap.via(edge)));
    let rows = rows.map(|edge| value_row(heap, heap.edge(edge).target()));
    // Boyer and Moore's vote finds the row of the majority, if there is one.
    let (commonest, _) = rows.clone().fold((NameId::EMPTY, 0), |(leader, lead), name| match lead {
        0 => (name, 1),
        _ => (leader, if name == leader { lead + 1 } else { lead - 1 }),
    });
    let alike = rows.clone().filter(|&name| name == commonest).count();
    (alike >= DICTIONARY_ENTRIES && 4 * alike >= 3 * rows.count()).then_some(commonest)
}

#[inline]
pub(super) fn value_row(heap: &Heap, object: ObjectId) -> NameId {
    let of = heap.type_of(object);
    if of.is_classless { NameId::EMPTY } else { of.row }
}

#[inline]
pub(super) fn is_undeclared(heap: &Heap, via: Via) -> bool {
    matches!(via, Via::Field(field) if heap.fields.get(field.0 as usize).is_some_and(|field| field.0 == NameId::EMPTY))
}

/// Whether an object and another of its type refer to each other, as in a doubly linked list.
pub(super) fn is_linked_both_ways(heap: &Heap, object: ObjectId) -> bool {
    let targets = |object| heap.edges_of(object).take(LINK_SAMPLE).map(|edge| heap.edge(edge).target());
    let is_alike = |&other: &ObjectId| other != object && heap.type_id(other) == heap.type_id(object);
    targets(object).filter(is_alike).any(|other| targets(other).any(|back| back == object))
}

/// The key of an entry that holds it weakly, as those of a weak map or of a thread's locals do.
#[inline]
pub(super) fn weak_key(heap: &Heap, entry: ObjectId) -> Option<ObjectId> {
    let edges = if matches!(heap.habit(entry).role, Role::Entry { key } if !key.is_empty()) {
        heap.edges_of(entry)
    } else {
        0..0
    };
    edges.map(|edge| heap.edge(edge)).find(|edge| edge.kind().weakness().is_some()).map(|edge| edge.target())
}

pub(super) fn is_of_thread(kind: RootKind) -> bool {
    matches!(kind, RootKind::Thread | RootKind::ThreadStatic | RootKind::Stack | RootKind::JniLocal)
}

/// The method that has a local variable, without its line.
pub(super) fn method(heap: &Heap, root: RootId, via: Via) -> Option<&str> {
    let Via::Frame(frame) = via else { return None };
    heap.root(root).frames.get(frame as usize)?.split('(').next()
}

/// All threads count as one.
pub(super) fn root_shape(heap: &Heap, root: RootId, via: Via) -> (RootKind, &str) {
    let of = heap.root(root);
    (of.kind, if is_of_thread(of.kind) { method(heap, root, via).unwrap_or_default() } else { &of.label })
}
