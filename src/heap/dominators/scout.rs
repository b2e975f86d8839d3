//! Brings into the cache what the [walk](super::walk) is about to read.
//!
//! A walk in depth waits for one cache miss after another. Most objects hang in small clusters from the elements of some
//! big array, so the scout reads the next few clusters side by side, a level at a time, and their misses overlap.

use std::ops::Range;

use fixedbitset::FixedBitSet;

use crate::heap::{Edge, Heap, ObjectId};

/// An object with this many edges to go is worth an outing of its own, so the scout reads no more of another's.
pub(super) const WIDE: u32 = 16;

/// Enough clusters to keep the memory busy, found among at most so many edges.
const CLUSTERS: usize = 32;
const MAX_SEARCHED_EDGES: u32 = 256;

/// What an outing reads must still be in the cache when the walk gets there.
const MAX_OBJECTS: usize = 4096;

/// It meets no object twice, so at worst it costs one search in breadth.
pub(super) struct Scout {
    pub met: FixedBitSet,
    level: Vec<ObjectId>,
    edges: Vec<Range<u32>>,
}

impl Scout {
    pub fn new(heap: &Heap) -> Self {
        Self { met: FixedBitSet::with_capacity(heap.node_count()), level: Vec::new(), edges: Vec::new() }
    }

    /// `number` is the column in which the walk will write. Answers how many objects it met.
    #[inline(never)]
    pub fn read_ahead(&mut self, heap: &Heap, from: Range<u32>, reached: &FixedBitSet, number: &[u32]) -> usize {
        let (all, Self { met, level, edges }) = (&heap.edges[..], self);
        let mut note = |edges: Range<u32>, most: usize, level: &mut Vec<ObjectId>| {
            for edge in all[edges.start as usize..edges.end as usize].iter().map(|&edge| Edge(edge)) {
                let target = edge.target();
                if !reached.contains(target.index()) && level.len() < most && !met.put(target.index()) {
                    level.push(target);
                }
            }
        };
        note(from.start..from.end.min(from.start + MAX_SEARCHED_EDGES), CLUSTERS, level);
        let (mut count, mut unused) = (0, 0);
        while !level.is_empty() {
            count += level.len();
            edges.resize(level.len(), 0..0);
            for (edges, &object) in edges.iter_mut().zip(&*level) {
                *edges = heap.edges_of(object);
            }
            for (edges, object) in edges.iter().zip(level.drain(..)) {
                unused ^= all.get(edges.start as usize).unwrap_or(&0) ^ number[object.index()];
            }
            for edges in &*edges {
                note(edges.start..edges.end.min(edges.start + WIDE), MAX_OBJECTS - count, level);
            }
        }
        std::hint::black_box(unused);
        count
    }
}
