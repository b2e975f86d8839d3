//! The contents of objects, which stay in the file until they are asked for.

use std::ops::Range;

use crate::heap::{Habit, Heap, ObjectId, Renames, Restoration, TypeId};

/// A field that holds no object: a number, a boolean, a null or dangling reference.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldValue {
    /// The declaring type as the file names it, or empty.
    pub owner: String,
    pub name: String,
    /// As it would be written in source: `-2.25`, `'€'`, `null`.
    pub value: String,
}

/// What an importer sees differently once it knows the original names.
#[derive(Default)]
pub struct Revision {
    pub habits: Vec<(TypeId, Habit)>,
    pub flags: Vec<(ObjectId, &'static str)>,
}

/// An importer's reader of values. Whatever it cannot read, it leaves out.
///
/// A search asks for the text of every string in the order of the objects, so a reader should keep the last few blocks
/// that it read.
pub trait Values {
    /// A string's contents. For another object, a few words that tell it from the rest of its type, such as the name of
    /// a function or a thread. At most `max_chars` characters are wanted.
    fn text(&self, heap: &Heap, object: ObjectId, max_chars: usize) -> Option<String>;

    /// Whether its text only names code, and so holds none of the program's data.
    fn is_named_by_code(&self, _object: ObjectId) -> bool {
        false
    }

    /// Whether the recording kept only the start of this string.
    fn is_cut(&self, _heap: &Heap, _object: ObjectId) -> bool {
        false
    }

    /// For a builder of strings, a byte stream or another holder of one array that it enlarges now and then: how many of
    /// the array's elements are in use.
    fn fill(&self, _heap: &Heap, _holder: ObjectId) -> Option<u64> {
        None
    }

    /// Classes and constructors that were not added as types, for want of instances.
    fn declared_types(&self, _heap: &Heap) -> Vec<String> {
        Vec::new()
    }

    /// Called before the heap's names are replaced.
    fn revise(&self, _heap: &Heap, _renames: &Renames) -> Revision {
        Revision::default()
    }

    /// Called once every file is read, before the heap is indexed.
    fn restore(&self, _heap: &Heap) -> Restoration {
        Restoration::default()
    }

    /// The file and line, from 1, of a function or of an object's class.
    fn source(&self, _heap: &Heap, _object: ObjectId) -> Option<(String, u32)> {
        None
    }

    /// The number of an array's elements.
    fn length(&self, _heap: &Heap, _object: ObjectId) -> Option<u64> {
        None
    }

    /// Fields that hold objects are edges, and are not repeated here.
    fn fields(&self, _heap: &Heap, _object: ObjectId) -> Vec<FieldValue> {
        Vec::new()
    }

    /// Elements of an array of plain values; none for an array of references. `range` lies within the length.
    fn elements(&self, _heap: &Heap, _object: ObjectId, _range: Range<u64>) -> Vec<String> {
        Vec::new()
    }

    /// For maps that keep keys and values side by side in one table: the key under which `edge`, one of
    /// [`Heap::edges_of`] `table`, holds its value. Maps with a [`Role::Entry`](crate::heap::Role::Entry) need not answer.
    fn key_of(&self, _heap: &Heap, _table: ObjectId, _edge: u32) -> Option<ObjectId> {
        None
    }
}
