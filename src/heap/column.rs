//! Flat columns that take no more room than they must: wasm memory never shrinks.

use std::ops::Range;

use hashbrown::HashMap;

use super::ObjectId;
use crate::steps::Pace;

/// The bytes that a vector has reserved.
pub(super) fn held<T>(column: &Vec<T>) -> u64 {
    column.capacity() as u64 * size_of::<T>() as u64
}

/// The room to add to a full column. Doubling would waste up to half of a huge one.
pub(super) fn growth(length: usize) -> usize {
    (length / 4).max(256)
}

/// 64-bit values that cost 32 bits each until one of them needs more.
#[derive(Debug, Default)]
pub(super) struct Wide {
    pub low: Vec<u32>,
    /// Empty, or as long as `low`.
    high: Vec<u32>,
}

impl Wide {
    pub fn from_low(low: Vec<u32>) -> Self {
        Self { low, high: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.low.len()
    }

    #[inline]
    pub fn get(&self, index: usize) -> u64 {
        u64::from(self.low[index]) | self.high.get(index).map_or(0, |&high| u64::from(high) << 32)
    }

    #[inline]
    pub fn set(&mut self, index: usize, value: u64) {
        self.low[index] = value as u32;
        if value >> 32 != 0 && self.high.is_empty() {
            self.high.reserve_exact(self.low.capacity());
            self.high.resize(self.low.len(), 0);
        }
        if let Some(high) = self.high.get_mut(index) {
            *high = (value >> 32) as u32;
        }
    }

    #[inline]
    pub fn push(&mut self, value: u64) {
        self.low.push(0);
        if !self.high.is_empty() {
            self.high.push(0);
        }
        self.set(self.low.len() - 1, value);
    }

    pub fn reserve(&mut self, more: usize) {
        self.low.reserve_exact(more);
        if !self.high.is_empty() {
            self.high.reserve_exact(more);
        }
    }

    pub fn shrink(&mut self) {
        self.low.shrink_to_fit();
        self.high.shrink_to_fit();
    }

    pub fn held_bytes(&self) -> u64 {
        held(&self.low) + held(&self.high)
    }
}

/// Stands for no object, link or group.
pub(super) const NONE: u32 = u32::MAX;

/// A number for every object, or for a few.
pub(super) enum ObjectMap {
    Dense(Vec<u32>),
    Sparse(HashMap<ObjectId, u32>),
}

impl ObjectMap {
    #[inline]
    pub fn get(&self, object: ObjectId) -> Option<u32> {
        match self {
            Self::Dense(values) => Some(values[object.index()]).filter(|&value| value != NONE),
            Self::Sparse(values) => values.get(&object).copied(),
        }
    }

    #[inline]
    pub fn set(&mut self, object: ObjectId, value: u32) {
        match self {
            Self::Dense(values) => values[object.index()] = value,
            Self::Sparse(values) => drop(values.insert(object, value)),
        }
    }

    pub fn held_bytes(&self) -> u64 {
        match self {
            Self::Dense(values) => held(values),
            Self::Sparse(values) => 9 * values.capacity() as u64,
        }
    }
}

/// About a millisecond of work, when each item costs a cache miss.
pub(super) const CHUNK: usize = 1 << 14;

/// Hands `work` the numbers below `count` a stretch at a time, pausing in between. The hot loop stays outside the future.
pub async fn in_chunks(count: usize, pace: &Pace, work: &mut dyn FnMut(Range<usize>)) {
    for start in (0..count).step_by(CHUNK) {
        work(start..count.min(start + CHUNK));
        pace.pause(start as f64 / count as f64).await;
    }
}

/// As [`in_chunks`], from the highest numbers down. `work` must reverse each stretch itself.
pub(super) async fn in_chunks_backward(count: usize, pace: &Pace, work: &mut dyn FnMut(Range<usize>)) {
    in_chunks(count, pace, &mut |range| work(count - range.end..count - range.start)).await;
}
