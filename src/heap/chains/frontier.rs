//! The queue of the breadth-first [search](super::search), and the edges of the objects whose turn has come.
//!
//! Edges are fetched a batch at a time, in loops with no branch on what they read, so that their cache misses overlap.

use std::collections::VecDeque;
use std::ops::Range;

use fixedbitset::FixedBitSet;

use crate::heap::{Edge, Heap, Link, ObjectId};

const BATCH_OBJECTS: usize = 256;
const BATCH_EDGES: usize = 2048;

/// Entries of the queue in one allocation.
const PAGE: usize = 16 * BATCH_OBJECTS;

#[derive(Default)]
pub(super) struct Frontier {
    /// In pages. Without `links`, entries stay after their turn: they are the chains.
    pub queue: Vec<Vec<Link>>,
    /// By object, where the search keeps a chain for each. It takes the entries whose turn has come.
    pub links: Option<Vec<u32>>,
    /// How many more may be queued.
    pub room: usize,
    next_in_queue: usize,
    objects: Vec<ObjectId>,
    unread: VecDeque<Range<u32>>,
    /// Those of `untried` led to objects that were not marked when they were read.
    edges: Vec<u32>,
    untried: Range<usize>,
}

impl Frontier {
    pub fn new(room: usize, links: Option<Vec<u32>>) -> Self {
        Self { links, room, edges: vec![0; BATCH_EDGES], ..Self::default() }
    }

    #[inline(always)]
    pub fn push(&mut self, link: Link) {
        match self.queue.last_mut() {
            Some(page) if page.len() < page.capacity() => page.push(link),
            _ => self.start_page(link),
        }
        self.room -= 1;
    }

    #[cold]
    fn start_page(&mut self, link: Link) {
        let mut page = Vec::with_capacity(self.room.min(PAGE));
        page.push(link);
        self.queue.push(page);
    }

    #[inline(always)]
    pub fn next_edge(&mut self) -> Option<u32> {
        self.untried.next().map(|index| self.edges[index])
    }

    /// Readies more edges once [`Self::next_edge`] has none. Answers how many objects and edges it looked at, which is
    /// zero only when the queue is spent.
    #[inline(never)]
    pub fn read_on(&mut self, heap: &Heap, marks: &FixedBitSet) -> usize {
        let objects = if self.unread.is_empty() { self.take_from_queue(heap) } else { 0 };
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

    /// Answers how many objects it took.
    fn take_from_queue(&mut self, heap: &Heap) -> usize {
        let Some(page) = self.queue.get_mut(self.next_in_queue / PAGE) else { return 0 };
        let waiting = &page[self.next_in_queue % PAGE..];
        let taken = &waiting[..waiting.len().min(BATCH_OBJECTS)];
        self.objects.clear();
        self.objects.extend(taken.iter().map(|&link| heap.link_target(link)));
        for &object in &self.objects {
            self.unread.push_back(heap.edges_of(object));
        }
        // The loop over an object's edges ends at a moment that cannot be foreseen, so their misses are taken here.
        let first_edges = self.unread.iter().map(|edges| heap.edges.get(edges.start as usize).unwrap_or(&0));
        std::hint::black_box(first_edges.fold(0, |unused, edge| unused ^ edge));
        self.next_in_queue += taken.len();
        if let Some(links) = &mut self.links {
            self.objects.iter().zip(taken).for_each(|(object, link)| links[object.index()] = link.0);
            if !taken.is_empty() && self.next_in_queue.is_multiple_of(PAGE) {
                *page = Vec::new();
            }
        }
        self.objects.len()
    }
}
