//! Flat columns that take no more room than they must: wasm memory never shrinks.

use hashbrown::HashMap;

use crate::base::memory;
use crate::heap::ObjectId;

/// The room to add to a full column. Doubling would waste up to half of a huge one.
pub(in crate::heap) fn growth(length: usize) -> usize {
    (length / 4).max(256)
}

/// How many items a question may make, with half of what is free left for its next step.
pub(in crate::heap) fn fitting(item_bytes: u64) -> usize {
    usize::try_from((memory::free_bytes() / 2).max(memory::SMALL_BYTES) / item_bytes).unwrap_or(usize::MAX)
}

/// Stands for no object, link or group.
pub(in crate::heap) const NONE: u32 = u32::MAX;

/// A number for every object, or for a few.
pub(in crate::heap) enum ObjectMap {
    Dense(Vec<u32>),
    Sparse(HashMap<ObjectId, u32>),
}

impl ObjectMap {
    #[inline(always)]
    pub fn get(&self, object: ObjectId) -> Option<u32> {
        match self {
            Self::Dense(values) => Some(values[object.index()]).filter(|&value| value != NONE),
            Self::Sparse(values) => sparse_value(values, object),
        }
    }
}

/// Kept out of line, so that the usual look-up in a dense column is a few instructions wherever it stands.
#[inline(never)]
pub(in crate::heap) fn sparse_value<T: Copy>(values: &HashMap<ObjectId, T>, object: ObjectId) -> Option<T> {
    values.get(&object).copied()
}
