//! A slice's name, category and colour as one id.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::base::names::NameId;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LabelId(pub u32);

impl LabelId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Label {
    pub name: NameId,
    pub category: NameId,
    /// `0xRRGGBB`, where the recording chose one.
    pub color: Option<u32>,
}

const NO_LABEL: LabelId = LabelId(u32::MAX);

#[derive(Debug, Default)]
pub struct Labels {
    labels: Vec<Label>,
    /// By name, the first label that was interned with it. Most names have no other, and need no hashing.
    first_by_name: Vec<LabelId>,
    /// The others.
    interned: HashTable<LabelId>,
    hasher: DefaultHashBuilder,
}

impl Labels {
    pub fn intern(&mut self, label: Label) -> LabelId {
        if self.first_by_name.len() <= label.name.index() {
            self.first_by_name.resize(label.name.index() + 1, NO_LABEL);
        }
        let first = &mut self.first_by_name[label.name.index()];
        if *first == NO_LABEL {
            *first = LabelId(self.labels.len() as u32);
            self.labels.push(label);
        }
        if self.labels[first.index()] == label {
            return *first;
        }
        let (hash, hash_of) =
            (self.hasher.hash_one(label), |id: &LabelId| self.hasher.hash_one(self.labels[id.index()]));
        let entry = self.interned.entry(hash, |id| self.labels[id.index()] == label, hash_of);
        let id = *entry.or_insert(LabelId(self.labels.len() as u32)).get();
        if id.index() == self.labels.len() {
            self.labels.push(label);
        }
        id
    }

    /// An id of its own for something whose real name may come later in the file.
    pub fn reserve(&mut self, until_defined: Label) -> LabelId {
        self.labels.push(until_defined);
        LabelId(self.labels.len() as u32 - 1)
    }

    /// Names a reserved id.
    pub fn define(&mut self, id: LabelId, label: Label) {
        self.labels[id.index()] = label;
    }

    #[inline]
    pub fn get(&self, id: LabelId) -> Label {
        self.labels[id.index()]
    }

    /// Indexed by [`LabelId`].
    pub fn all(&self) -> &[Label] {
        &self.labels
    }
}
