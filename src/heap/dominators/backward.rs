//! The edges that lead to a lower depth-first number, in about three bytes each.
//!
//! They are filed by the stretch of numbers that holds their target. That needs no count of each node's edges, and
//! writes only to the ends of a few thousand lists.

use std::ops::Range;

use crate::heap::Packed;

/// The columns of a stretch this long stay in the second-level cache.
const MAX_STRETCH_BITS: u32 = 14;

pub(super) struct Backward {
    /// For each stretch, the sources of its edges above the low bits of their targets.
    lists: Vec<Packed>,
    stretch_bits: u32,
    nodes: usize,
}

/// The edges to some consecutive numbers.
pub(super) struct Stretch {
    pub nodes: Range<usize>,
    list: Packed,
    bits: u32,
}

impl Backward {
    pub fn new(nodes: usize) -> Self {
        let stretch_bits = (nodes.ilog2() * 3 / 4).min(MAX_STRETCH_BITS);
        Self { lists: (0..nodes.div_ceil(1 << stretch_bits)).map(|_| Packed::default()).collect(), stretch_bits, nodes }
    }

    #[inline(always)]
    pub fn add(&mut self, from: u32, to: u32) {
        let (bits, place) = (self.stretch_bits, to & ((1 << self.stretch_bits) - 1));
        self.lists[(to >> bits) as usize].push(u64::from(from) << bits | u64::from(place));
    }

    /// The highest stretch that is left.
    pub fn pop(&mut self) -> Option<Stretch> {
        let (list, bits) = (self.lists.pop()?, self.stretch_bits);
        let first = self.lists.len() << bits;
        Some(Stretch { nodes: first..self.nodes.min(first + (1 << bits)), list, bits })
    }
}

impl Stretch {
    pub fn edge_count(&self) -> usize {
        self.list.len()
    }

    /// Its source and its target.
    #[inline(always)]
    pub fn edge(&self, index: usize) -> (u32, u32) {
        let entry = self.list.get(index);
        ((entry >> self.bits) as u32, self.nodes.start as u32 | entry as u32 & ((1 << self.bits) - 1))
    }
}
