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

const BLOCK_VALUES: usize = 256;

/// The high halves of a block of values.
#[derive(Clone, Copy, Debug)]
enum High {
    Same(u32),
    /// The number of the block in `mixed`.
    Mixed(u32),
}

/// 64-bit values that cost 32 bits each wherever neighbours share their high half, as addresses and sizes mostly do.
#[derive(Debug, Default)]
pub(in crate::heap) struct Wide {
    pub low: Vec<u32>,
    /// Blocks past its end are all zero.
    blocks: Vec<High>,
    mixed: Vec<[u32; BLOCK_VALUES]>,
}

impl Wide {
    pub fn from_low(low: Vec<u32>) -> Self {
        Self { low, ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.low.len()
    }

    #[inline(always)]
    fn high(&self, index: usize) -> u32 {
        match self.blocks.get(index / BLOCK_VALUES) {
            None => 0,
            Some(&High::Same(high)) => high,
            Some(&High::Mixed(block)) => self.mixed[block as usize][index % BLOCK_VALUES],
        }
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> u64 {
        u64::from(self.low[index]) | u64::from(self.high(index)) << 32
    }

    #[inline(always)]
    pub fn set(&mut self, index: usize, value: u64) {
        self.low[index] = value as u32;
        if self.high(index) != (value >> 32) as u32 {
            self.set_high(index, (value >> 32) as u32);
        }
    }

    #[cold]
    fn set_high(&mut self, index: usize, high: u32) {
        let (block, place) = (index / BLOCK_VALUES, index % BLOCK_VALUES);
        self.blocks.resize(self.blocks.len().max(block + 1), High::Same(0));
        match self.blocks[block] {
            High::Same(_) if place == 0 && index + 1 == self.low.len() => self.blocks[block] = High::Same(high),
            High::Same(others) => {
                if self.mixed.len() == self.mixed.capacity() {
                    self.mixed.reserve_exact(self.mixed.len() / 4 + 1);
                }
                self.blocks[block] = High::Mixed(self.mixed.len() as u32);
                self.mixed.push(std::array::from_fn(|at| if at == place { high } else { others }));
            }
            High::Mixed(block) => self.mixed[block as usize][place] = high,
        }
    }

    #[inline(always)]
    pub fn push(&mut self, value: u64) {
        let index = self.low.len();
        self.low.push(value as u32);
        if self.high(index) != (value >> 32) as u32 {
            self.set_high(index, (value >> 32) as u32);
        }
    }

    pub fn reserve(&mut self, more: usize) {
        self.low.reserve_exact(more);
    }

    pub fn shrink(&mut self) {
        self.low.shrink_to_fit();
        self.mixed.shrink_to_fit();
    }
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

    #[inline]
    pub fn set(&mut self, object: ObjectId, value: u32) {
        match self {
            Self::Dense(values) => values[object.index()] = value,
            Self::Sparse(values) => drop(values.insert(object, value)),
        }
    }
}

/// Kept out of line, so that the usual look-up in a dense column is a few instructions wherever it stands.
#[inline(never)]
pub(in crate::heap) fn sparse_value<T: Copy>(values: &HashMap<ObjectId, T>, object: ObjectId) -> Option<T> {
    values.get(&object).copied()
}
