//! The queue of the breadth-first [search](super::search), and the edges of the objects whose turn has come.
//!
//! Edges are fetched a batch at a time, in loops with no branch on what they read, so that their cache misses overlap.

use std::collections::VecDeque;
use std::ops::Range;

use fixedbitset::FixedBitSet;

use crate::heap::{Edge, Heap, Link};

const BATCH_OBJECTS: usize = 256;
const BATCH_EDGES: usize = 2048;

#[derive(Default)]
pub(super) struct Frontier {
    /// Entries stay after their turn: they are the chains.
    pub queue: Vec<Link>,
    next_in_queue: usize,
    unread: VecDeque<Range<u32>>,
    /// Those of `untried` led to objects that were not marked when they were read.
    edges: Vec<u32>,
    untried: Range<usize>,
}

impl Frontier {
    pub fn with_capacity(objects: usize) -> Self {
        Self { queue: Vec::with_capacity(objects), edges: vec![0; BATCH_EDGES], ..Self::default() }
    }

    #[inline(always)]
    pub fn next_edge(&mut self) -> Option<u32> {
        self.untried.next().map(|index| self.edges[index])
    }

    /// Readies more edges once [`Self::next_edge`] has none. Answers how many objects and edges it looked at, which is
    /// zero only when the queue is spent.
    #[inline(never)]
    pub fn read_on(&mut self, heap: &Heap, marks: &FixedBitSet) -> usize {
        let mut objects = 0;
        if self.unread.is_empty() {
            let links = &self.queue[self.next_in_queue..];
            objects = links.len().min(BATCH_OBJECTS);
            self.unread.extend(links[..objects].iter().map(|&link| heap.edges_of(heap.link_target(link))));
            self.next_in_queue += objects;
        }
        let (all, found) = (&heap.edges[..], &mut self.edges[..]);
        let (mut count, mut room) = (0, BATCH_EDGES as u32);
        while let Some(Range { start, end }) = self.unread.pop_front() {
            let last = end.min(start + room);
            for (index, &edge) in (start..).zip(&all[start as usize..last as usize]) {
                found[count] = index;
                count += usize::from(!marks.contains(Edge(edge).target().index()));
            }
            room -= last - start;
            if last < end {
                self.unread.push_front(last..end);
                break;
            }
        }
        self.untried = 0..count;
        objects + BATCH_EDGES - room as usize
    }
}
