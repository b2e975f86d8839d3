//! Flat columns that take no more room than they must: wasm memory never shrinks.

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
