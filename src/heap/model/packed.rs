//! Columns that spend on each number only the bits in which it differs from its neighbours.
//!
//! Each block is an allocation of its own. So a column never moves as it grows, and it fits into whatever holes earlier
//! work has left: wasm memory never shrinks.

use super::column::growth;

pub(in crate::heap) const BLOCK: usize = 256;

/// A number is read with one load of eight bytes, which may start seven bits before it.
const MAX_UNALIGNED_WIDTH: u32 = 57;

/// Writes `BLOCK` numbers of `width` bits each to the start of `bytes`, `N` at a time. So many must fit into a word.
#[inline(always)]
pub(super) fn write_bits<T: Copy, const N: usize>(
    bytes: &mut [u8],
    width: u32,
    values: &[T],
    number: impl Fn(T) -> u64,
) {
    let (words, mut word, mut filled, mut at) = (bytes.as_chunks_mut::<8>().0, 0, 0, 0);
    for values in values.as_chunks::<N>().0 {
        let joined = values[..N - 1].iter().rfold(number(values[N - 1]), |all, &value| all << width | number(value));
        let (number, width) = (joined, N as u32 * width);
        word |= number << filled;
        filled += width;
        if filled >= u64::BITS {
            words[at] = word.to_le_bytes();
            (at, filled) = (at + 1, filled - u64::BITS);
            word = number >> 1 >> (width - filled - 1);
        }
    }
}

/// `bytes` must go on for eight bytes after the numbers.
#[inline(always)]
pub(super) fn read_bits(bytes: &[u8], width: u8, place: usize) -> u64 {
    let bit = place * usize::from(width);
    let word = u64::from_le_bytes(bytes[bit / 8..bit / 8 + 8].try_into().unwrap());
    word >> (bit % 8) & u64::MAX >> (64 - width)
}

/// Each value is `lowest + (number << shift)`.
struct Block {
    lowest: u64,
    numbers: Box<[u8]>,
    width: u8,
    shift: u8,
}

impl Block {
    fn new(values: &[u64]) -> Self {
        let first = values[0];
        let differing = values.iter().fold(0, |bits, value| bits | value ^ first);
        // Wasm compares vectors of 32-bit numbers, but not of 64-bit ones.
        let (lowest, highest) = if differing >> u32::BITS == 0 {
            let lows = values.iter().map(|&value| value as u32);
            let (lowest, highest) = lows.fold((u32::MAX, 0), |bounds, low| (bounds.0.min(low), bounds.1.max(low)));
            let high_half = first >> u32::BITS << u32::BITS;
            (high_half | u64::from(lowest), high_half | u64::from(highest))
        } else {
            values.iter().fold((u64::MAX, 0), |bounds, &value| (bounds.0.min(value), bounds.1.max(value)))
        };
        let shift = differing.trailing_zeros() % u64::BITS;
        let width = ((highest - lowest) >> shift | 1).ilog2() + 1;
        let width = if width > MAX_UNALIGNED_WIDTH { u64::BITS } else { width };
        let mut numbers = vec![0; BLOCK / 8 * width as usize + 8].into_boxed_slice();
        let number = |value: u64| (value - lowest) >> shift;
        match width {
            ..=16 => write_bits::<_, 4>(&mut numbers, width, values, number),
            _ => write_bits::<_, 1>(&mut numbers, width, values, number),
        }
        Self { lowest, numbers, width: width as u8, shift: shift as u8 }
    }

    #[inline(always)]
    fn get(&self, place: usize) -> u64 {
        self.lowest + (read_bits(&self.numbers, self.width, place) << self.shift)
    }

    fn may_hold(&self, value: u64) -> bool {
        value.checked_sub(self.lowest).is_some_and(|above| above >> self.shift <= u64::MAX >> (64 - self.width))
    }
}

/// Addresses, sizes and offsets take one or two bytes each.
#[derive(Default)]
pub struct Packed {
    blocks: Vec<Block>,
    /// The values after the last whole block.
    tail: Vec<u64>,
}

impl Packed {
    #[inline]
    pub fn len(&self) -> usize {
        self.blocks.len() * BLOCK + self.tail.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> u64 {
        match self.blocks.get(index / BLOCK) {
            Some(block) => block.get(index % BLOCK),
            None => self.tail[index - self.blocks.len() * BLOCK],
        }
    }

    /// The value at `index` and the next one; zeros if there is no next one.
    #[inline(always)]
    pub(in crate::heap) fn pair(&self, index: usize) -> (u64, u64) {
        match self.blocks.get(index / BLOCK) {
            Some(block) if index % BLOCK < BLOCK - 1 => (block.get(index % BLOCK), block.get(index % BLOCK + 1)),
            _ => self.pair_across_blocks(index),
        }
    }

    #[cold]
    fn pair_across_blocks(&self, index: usize) -> (u64, u64) {
        if index + 1 < self.len() { (self.get(index), self.get(index + 1)) } else { (0, 0) }
    }

    #[inline(always)]
    pub fn push(&mut self, value: u64) {
        self.tail.push(value);
        if self.tail.len() == BLOCK {
            self.close_block();
        }
    }

    #[inline(never)]
    fn close_block(&mut self) {
        if self.blocks.len() == self.blocks.capacity() {
            self.blocks.reserve_exact(growth(self.blocks.len()).min(self.blocks.len() + 1));
        }
        self.blocks.push(Block::new(&self.tail));
        self.tail.clear();
    }

    /// Overwrites the values from `first` on. Every block that it touches is packed anew.
    pub fn replace(&mut self, mut first: usize, mut values: &[u64]) {
        while let Some(block) = self.blocks.get_mut(first / BLOCK).filter(|_| !values.is_empty()) {
            let (place, mut all) = (first % BLOCK, [0; BLOCK]);
            let count = values.len().min(BLOCK - place);
            (0..place).chain(place + count..BLOCK).for_each(|kept| all[kept] = block.get(kept));
            all[place..place + count].copy_from_slice(&values[..count]);
            *block = Block::new(&all);
            (first, values) = (first + count, &values[count..]);
        }
        if !values.is_empty() {
            self.tail[first - self.blocks.len() * BLOCK..][..values.len()].copy_from_slice(values);
        }
    }

    /// The first index of a value.
    pub fn position(&self, value: u64) -> Option<usize> {
        let may_hold = |&block: &usize| self.blocks.get(block).is_none_or(|block| block.may_hold(value));
        let indexes = |block: usize| block * BLOCK..self.len().min((block + 1) * BLOCK);
        (0..=self.blocks.len()).filter(may_hold).find_map(|block| indexes(block).find(|&at| self.get(at) == value))
    }

    /// In a column that never falls, how many values are at most `value`.
    pub fn count_up_to(&self, value: u64) -> usize {
        let mut count = self.blocks.partition_point(|block| block.lowest <= value).saturating_sub(1) * BLOCK;
        // The answer lies in that block, or in the tail after it.
        let mut left = (self.len() - count).min(2 * BLOCK);
        while left > 0 {
            let half = left / 2;
            (count, left) =
                if self.get(count + half) <= value { (count + half + 1, left - half - 1) } else { (count, half) };
        }
        count
    }
}
