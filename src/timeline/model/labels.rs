//! A slice's name, category and colour as one id.

use hashbrown::HashMap;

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

#[derive(Debug, Default)]
pub struct Labels {
    labels: Vec<Label>,
    id_by_label: HashMap<Label, LabelId>,
}

impl Labels {
    pub fn intern(&mut self, label: Label) -> LabelId {
        *self.id_by_label.entry(label).or_insert_with(|| {
            self.labels.push(label);
            LabelId(self.labels.len() as u32 - 1)
        })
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

    pub(crate) fn held_bytes(&self) -> u64 {
        self.labels.capacity() as u64 * 16 + self.id_by_label.capacity() as u64 * 24
    }
}
