//! The dominator tree and retained sizes.

use std::ops::Range;

use hashbrown::HashMap;

use super::walk::{Found, Walk};
use super::{climb, semi};
use crate::base::memory;
use crate::base::steps::{Pace, in_chunks, in_chunks_backward};
use crate::heap::model::ranking::sort_by_rank;
use crate::heap::{Heap, ObjectId, Packed};

/// Three flat columns, and beside them first the backward edges of a usual heap and then the packed results.
const WORKING_BYTES_PER_OBJECT: u64 = 18;

/// Entries of one level of [`Dominators::furthest`] that make one of the next.
const FAN: usize = 32;

/// Objects that no root reaches are in the tree too, under its top, and take nothing from those that are reached.
#[derive(Default)]
pub struct Dominators {
    /// The tree in preorder, so that what an object dominates follows it.
    order: Vec<u32>,
    position: Vec<u32>,
    /// By position, how many objects it dominates.
    dominated: Packed,
    /// By position, a running total. What an object retains is the difference of two.
    bytes_before: Packed,
    /// The same by object, for passes in their order.
    retained: Packed,
    /// The furthest end of the spans that start in each stretch of positions, then of each stretch of those, and so on.
    furthest: Vec<Vec<u32>>,
    /// Edges followed and steps climbed.
    pub work: u64,
}

impl Dominators {
    /// `None` if it does not fit into the budget.
    pub async fn new(heap: &Heap, pace: &Pace) -> Option<Self> {
        if memory::free_bytes() < WORKING_BYTES_PER_OBJECT * heap.node_count() as u64 {
            return None;
        }
        let mut found = Walk::run(heap, &pace.part(0.0, 0.5)).await?;
        let lowered = semi::semidominators(&mut found, &pace.part(0.5, 0.65)).await?;
        climb::dominators(&mut found, lowered, &pace.part(0.65, 0.72)).await;
        let Found { number, mut nodes, work, .. } = { found };
        find_spans(&mut nodes, &pace.part(0.72, 0.77)).await;
        let mut tree = Self { position: number, work, ..Self::default() };
        tree.lay_out(heap, nodes, &pace.part(0.77, 1.0)).await;
        Some(tree)
    }

    /// `position` holds each object's number at first, and `pairs` the span of each number. Every random access is in a
    /// short loop of its own, in which the cache misses overlap.
    async fn lay_out(&mut self, heap: &Heap, mut pairs: Vec<[u32; 2]>, pace: &Pace) {
        let (count, mut dominated_by_object, mut batch) = (heap.node_count(), Packed::default(), Vec::new());
        in_chunks(count, &pace.part(0.0, 0.2), &mut |range| {
            let (position, pairs) = (&mut self.position[range], &pairs[..]);
            batch.clear();
            batch.extend(position.iter_mut().map(|at| {
                let [start, end] = pairs[*at as usize];
                *at = start;
                u64::from(end - start - 1)
            }));
            batch.iter().for_each(|&dominated| dominated_by_object.push(dominated));
        })
        .await;
        // By position: how many objects it dominates, and its own size, unless that is too big for a pair.
        let mut huge = HashMap::<u32, u64>::new();
        in_chunks(count, &pace.part(0.2, 0.45), &mut |range| {
            let (position, pairs) = (&self.position[range.clone()], &mut pairs[..]);
            batch.resize(range.len(), 0);
            for ((object, &at), both) in range.zip(position).zip(&mut batch) {
                let bytes = heap.own_bytes(ObjectId(object as u32));
                if bytes >= u32::MAX.into() {
                    huge.insert(at, bytes);
                }
                *both = bytes.min(u32::MAX.into()) << u32::BITS | dominated_by_object.get(object);
            }
            position.iter().zip(&batch).for_each(|(&at, &both)| pairs[at as usize] = halves(both));
        })
        .await;
        drop(dominated_by_object);

        let mut furthest = vec![0; count.div_ceil(FAN)];
        self.bytes_before.push(0);
        in_chunks(count, &pace.part(0.45, 0.6), &mut |range| {
            let (furthest, mut total) = (&mut furthest[..], self.bytes_before.get(range.start));
            for (at, &[dominated, bytes]) in range.clone().zip(&pairs[range]) {
                furthest[at / FAN] = furthest[at / FAN].max(at as u32 + 1 + dominated);
                total += if bytes == u32::MAX { huge[&(at as u32)] } else { bytes.into() };
                self.dominated.push(dominated.into());
                self.bytes_before.push(total);
            }
        })
        .await;
        // By position: what it retains. Each is then swapped for the object.
        in_chunks(count, &pace.part(0.6, 0.7), &mut |range| {
            for (at, pair) in (range.start as u32..).zip(&mut pairs[range]) {
                *pair = halves(self.bytes_in(at..at + 1 + pair[0]));
            }
        })
        .await;
        in_chunks(count, &pace.part(0.7, 0.95), &mut |range| {
            let (position, pairs) = (&self.position[range.clone()], &mut pairs[..]);
            batch.resize(range.len(), 0);
            for ((object, &at), bytes) in range.zip(position).zip(&mut batch) {
                let [low, high] = &mut pairs[at as usize];
                *bytes = u64::from(*high) << u32::BITS | u64::from(std::mem::replace(low, object as u32));
            }
            batch.iter().for_each(|&bytes| self.retained.push(bytes));
        })
        .await;
        let mut order = pairs.into_flattened();
        in_chunks(count, &pace.part(0.95, 1.0), &mut |range| {
            let order = &mut order[..];
            range.for_each(|at| order[at] = order[2 * at]);
        })
        .await;
        while furthest.len() > 1 {
            let coarser = furthest.chunks(FAN).map(|ends| ends.iter().copied().fold(0, u32::max)).collect();
            self.furthest.push(std::mem::replace(&mut furthest, coarser));
        }
        // Last, so that no small block settles in the half that it frees.
        order.truncate(count);
        order.shrink_to_fit();
        self.order = order;
    }

    /// The position after the last object that the one at `at` dominates.
    #[inline(always)]
    fn end(&self, at: u32) -> u32 {
        at + 1 + self.dominated.get(at as usize) as u32
    }

    #[inline(always)]
    fn bytes_in(&self, span: Range<u32>) -> u64 {
        self.bytes_before.get(span.end as usize) - self.bytes_before.get(span.start as usize)
    }

    /// `None` for an object that only the roots together keep alive. It is the last before it whose span goes on past it.
    pub fn dominator(&self, object: ObjectId) -> Option<ObjectId> {
        let at = self.position[object.index()];
        let last_around = |level: usize, entries: Range<usize>| {
            entries.rev().find(|&entry| match level.checked_sub(1) {
                None => self.end(entry as u32) > at,
                Some(level) => self.furthest[level][entry] > at,
            })
        };
        let (mut level, mut entry) = (0, at as usize);
        entry = loop {
            match last_around(level, entry - entry % FAN..entry) {
                Some(found) => break found,
                None if entry < FAN => return None,
                None => (level, entry) = (level + 1, entry / FAN),
            }
        };
        for level in (0..level).rev() {
            entry = last_around(level, entry * FAN..(entry + 1) * FAN)?;
        }
        Some(ObjectId(self.order[entry]))
    }

    #[inline]
    pub fn retained_bytes(&self, object: ObjectId) -> u64 {
        self.retained.get(object.index())
    }

    /// The positions of all that an object dominates; of the whole tree for `None`.
    fn span(&self, object: Option<ObjectId>) -> Range<u32> {
        object.map_or(0..self.order.len() as u32, |object| {
            let at = self.position[object.index()];
            at + 1..self.end(at)
        })
    }

    /// The number of objects that it dominates, itself aside.
    pub fn dominated_count(&self, object: ObjectId) -> usize {
        self.span(Some(object)).len()
    }

    /// The objects that it dominates immediately; the top of the tree for `None`.
    pub fn children(&self, object: Option<ObjectId>) -> impl Iterator<Item = ObjectId> {
        let Range { start, end } = self.span(object);
        let within = move |at: u32| (at < end).then_some(at);
        std::iter::successors(within(start), move |&at| within(self.end(at)))
            .map(|at| ObjectId(self.order[at as usize]))
    }

    /// Gives every object before those that it dominates, with the positions that it and they take up, and their size.
    pub(super) async fn in_preorder(&self, pace: &Pace, visit: &mut impl FnMut(ObjectId, Range<u32>, u64)) {
        in_chunks(self.order.len(), pace, &mut |range| {
            for at in range {
                let span = at as u32..self.end(at as u32);
                visit(ObjectId(self.order[at]), span.clone(), self.bytes_in(span));
            }
        })
        .await;
    }

    /// For each of `classes` sets of objects, what its members retain, with no byte counted twice.
    pub async fn retained_by_class(
        &self,
        classes: usize,
        class_of: impl Fn(ObjectId) -> Option<usize>,
        pace: &Pace,
    ) -> Vec<u64> {
        self.retained_by(classes, usize::MAX, class_of, pace).await
    }

    /// As [`Self::retained_by_class`], but an object under a member of any set adds nothing, so sets can be added up.
    pub async fn retained_by_topmost(
        &self,
        classes: usize,
        class_of: impl Fn(ObjectId) -> Option<usize>,
        pace: &Pace,
    ) -> Vec<u64> {
        self.retained_by(classes, 0, class_of, pace).await
    }

    /// A member adds nothing under one whose class is the same in the bits of `told_apart`.
    async fn retained_by(
        &self,
        classes: usize,
        told_apart: usize,
        class_of: impl Fn(ObjectId) -> Option<usize>,
        pace: &Pace,
    ) -> Vec<u64> {
        let (mut bytes, mut covered_until, mut batch) = (vec![0; classes], vec![0; classes], Vec::new());
        in_chunks(self.order.len(), pace, &mut |range| {
            batch.clear();
            batch.extend(self.order[range.clone()].iter().map(|&object| class_of(ObjectId(object))));
            self.add_members(range.start as u32, &batch, told_apart, &mut covered_until, &mut bytes);
        })
        .await;
        bytes
    }

    #[inline(never)]
    fn add_members(
        &self,
        first: u32,
        classes: &[Option<usize>],
        told_apart: usize,
        covered_until: &mut [u32],
        bytes: &mut [u64],
    ) {
        for (at, class) in (first..).zip(classes) {
            if let Some(class) = class.filter(|class| at >= covered_until[class & told_apart]) {
                let end = self.end(at);
                (bytes[class], covered_until[class & told_apart]) = (bytes[class] + self.bytes_in(at..end), end);
            }
        }
    }

    pub(in crate::heap) fn retained_together(&self, objects: &[ObjectId]) -> u64 {
        let mut positions: Vec<u32> = objects.iter().map(|object| self.position[object.index()]).collect();
        sort_by_rank(&mut positions, &|at| (0, at));
        let (mut bytes, mut covered_until) = (0, 0);
        for at in positions {
            if at >= covered_until {
                covered_until = self.end(at);
                bytes += self.bytes_in(at..covered_until);
            }
        }
        bytes
    }
}

#[inline(always)]
fn halves(value: u64) -> [u32; 2] {
    [value as u32, (value >> u32::BITS) as u32]
}

/// Turns each node's dominator, the first of its pair, into the start and end of its span in the tree's preorder.
async fn find_spans(nodes: &mut [[u32; 2]], pace: &Pace) {
    let count = nodes.len() - 1;
    in_chunks(nodes.len(), &pace.part(0.0, 0.2), &mut |range| nodes[range].iter_mut().for_each(|node| node[1] = 1))
        .await;
    // Dominators have lower numbers than their objects, so one backward pass totals every subtree.
    in_chunks_backward(count, &pace.part(0.2, 0.6), &mut |range| {
        let nodes = &mut *nodes;
        for node in range.rev() {
            let [dominator, size] = nodes[node + 1];
            nodes[dominator as usize][1] += size;
        }
    })
    .await;
    nodes[0][1] = 0;
    // Once a node has its start, its size gives way to the start of its next child, which after the last is its end.
    in_chunks(count, &pace.part(0.6, 1.0), &mut |range| {
        let nodes = &mut *nodes;
        for node in range {
            let [dominator, size] = nodes[node + 1];
            let start = nodes[dominator as usize][1];
            (nodes[dominator as usize][1], nodes[node + 1]) = (start + size, [start, start + 1]);
        }
    })
    .await;
}
