//! The dominator tree and retained sizes, by Semi-NCA in O(m log n) and without recursion.
//!
//! All work is done on depth-first numbers, with 0 for a node above all roots. At most six columns of them live at once.
//! An edge to a higher number lowers its target's semidominator at once, so only the others are stored backward.
//! Plain Semi-NCA climbs the tree a step at a time, which is quadratic for a long list whose items are also in an index;
//! skew-binary jump pointers make each climb logarithmic.

use std::ops::Range;

use super::walk::{Backward, Tree, Walk};
use crate::base::steps::{Pace, in_chunks, in_chunks_backward};
use crate::heap::model::column::{NONE, Wide};
use crate::heap::model::ranking::sort_by_rank;
use crate::heap::{Heap, ObjectId};

/// Objects that no root reaches are in the tree too, under its top, and take nothing from those that are reached.
pub struct Dominators {
    /// The tree in preorder, so that what an object dominates follows it.
    order: Vec<u32>,
    /// By position, the position after the last object that it dominates.
    end: Vec<u32>,
    position: Vec<u32>,
    dominator: Vec<u32>,
    retained: Wide,
    /// Edges followed and steps climbed.
    pub work: u64,
}

impl Dominators {
    /// `None` if it would take more than `memory_bytes`.
    pub async fn new(heap: &Heap, memory_bytes: u64, pace: &Pace) -> Option<Self> {
        let left_bytes = memory_bytes.checked_sub(24 * heap.node_count() as u64)?;
        let (Tree { vertex, mut parent, mut semi, mut work }, backward) =
            Walk::run(heap, left_bytes, &pace.part(0.0, 0.55)).await?;
        work += semidominators(&mut semi, &parent, backward, &pace.part(0.55, 0.75)).await;
        work += climb_to_dominators(&mut parent, semi, &pace.part(0.75, 0.82)).await;
        Some(Self { work, ..Self::lay_out(heap, vertex, parent, &pace.part(0.82, 1.0)).await })
    }

    /// Dominators have lower numbers than their objects, so one backward pass totals every subtree.
    async fn lay_out(heap: &Heap, vertex: Vec<u32>, dominator_number: Vec<u32>, pace: &Pace) -> Self {
        let (nodes, count) = (heap.node_count(), vertex.len());
        let mut size = vec![1; count];
        in_chunks_backward(nodes, &pace.part(0.0, 0.1), &mut |range| {
            let (size, above) = (&mut size[..], &dominator_number[..]);
            range.rev().for_each(|node| size[above[node + 1] as usize] += size[node + 1]);
        })
        .await;

        let [mut order, mut end, mut dominator] = [(); 3].map(|()| vec![0; count]);
        size[0] = 0;
        in_chunks(nodes, &pace.part(0.1, 0.6), &mut |range| {
            let (size, order, end, dominator) = (&mut size[..], &mut order[..], &mut end[..], &mut dominator[..]);
            let (vertex, dominator_number) = (&vertex[..], &dominator_number[..]);
            for node in range.start + 1..range.end + 1 {
                // Once a node has its position, its size gives way to the position of its next child.
                let (above, subtree) = (dominator_number[node] as usize, size[node]);
                let at = size[above];
                (size[above], size[node]) = (at + subtree, at + 1);
                (order[at as usize], end[at as usize]) = (vertex[node], at + subtree);
                dominator[vertex[node] as usize] = vertex[above];
            }
        })
        .await;
        drop((size, vertex, dominator_number));
        order.truncate(nodes);

        // What an object retains is the difference of two running totals.
        let (mut bytes_before, mut batch) = (Wide::from_low(Vec::with_capacity(count)), Vec::new());
        bytes_before.push(0);
        in_chunks(nodes, &pace.part(0.6, 0.8), &mut |range| {
            let mut total = bytes_before.get(range.start);
            batch.clear();
            batch.extend(order[range].iter().map(|&object| heap.own_bytes(ObjectId(object))));
            for bytes in &batch {
                total += bytes;
                bytes_before.push(total);
            }
        })
        .await;
        let (mut position, mut retained) = (vec![0; count], Wide::from_low(vec![0; count]));
        in_chunks(nodes, &pace.part(0.8, 1.0), &mut |range| {
            let position = &mut position[..];
            for ((at, &object), &end) in range.clone().zip(&order[range.clone()]).zip(&end[range]) {
                position[object as usize] = at as u32;
                retained.set(object as usize, bytes_before.get(end as usize) - bytes_before.get(at));
            }
        })
        .await;
        Self { order, end, position, dominator, retained, work: 0 }
    }

    /// `None` for an object that only the roots together keep alive.
    pub fn dominator(&self, object: ObjectId) -> Option<ObjectId> {
        Some(self.dominator[object.index()]).filter(|&above| above != NONE).map(ObjectId)
    }

    #[inline]
    pub fn retained_bytes(&self, object: ObjectId) -> u64 {
        self.retained.get(object.index())
    }

    /// The positions of all that an object dominates; of the whole tree for `None`.
    fn span(&self, object: Option<ObjectId>) -> Range<u32> {
        object.map_or(0..self.order.len() as u32, |object| {
            let at = self.position[object.index()];
            at + 1..self.end[at as usize]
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
        std::iter::successors(within(start), move |&at| within(self.end[at as usize]))
            .map(|at| ObjectId(self.order[at as usize]))
    }

    /// Gives every object before those that it dominates, with the positions that it and they take up.
    pub(super) async fn in_preorder(&self, pace: &Pace, visit: &mut impl FnMut(ObjectId, Range<u32>)) {
        in_chunks(self.order.len(), pace, &mut |range| {
            range.for_each(|at| visit(ObjectId(self.order[at]), at as u32..self.end[at]));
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
        let (mut bytes, mut covered_until) = (vec![0; classes], vec![0; classes]);
        self.members_in_preorder(class_of, pace, |class, span, retained| {
            if span.start >= covered_until[class] {
                (bytes[class], covered_until[class]) = (bytes[class] + retained, span.end);
            }
        })
        .await;
        bytes
    }

    /// As [`Self::retained_by_class`], but an object under a member of any set adds nothing, so sets can be added up.
    pub async fn retained_by_topmost(
        &self,
        classes: usize,
        class_of: impl Fn(ObjectId) -> Option<usize>,
        pace: &Pace,
    ) -> Vec<u64> {
        let (mut bytes, mut covered_until) = (vec![0; classes], 0);
        self.members_in_preorder(class_of, pace, |class, span, retained| {
            if span.start >= covered_until {
                (bytes[class], covered_until) = (bytes[class] + retained, span.end);
            }
        })
        .await;
        bytes
    }

    /// Gives each member's class, positions and retained size. They are fetched in short loops of their own, in which
    /// the cache misses overlap.
    async fn members_in_preorder(
        &self,
        class_of: impl Fn(ObjectId) -> Option<usize>,
        pace: &Pace,
        mut visit: impl FnMut(usize, Range<u32>, u64),
    ) {
        let (mut classes, mut retained) = (Vec::new(), Vec::new());
        in_chunks(self.order.len(), pace, &mut |range| {
            let objects = self.order[range.clone()].iter().map(|&object| ObjectId(object));
            classes.clear();
            classes.extend(objects.clone().map(&class_of));
            retained.clear();
            retained.extend(objects.map(|object| self.retained_bytes(object)));
            for ((at, class), &bytes) in range.zip(&classes).zip(&retained) {
                class.inspect(|&class| visit(class, at as u32..self.end[at], bytes));
            }
        })
        .await;
    }

    pub(in crate::heap) fn retained_together(&self, objects: &[ObjectId]) -> u64 {
        let mut positions: Vec<u32> = objects.iter().map(|object| self.position[object.index()]).collect();
        sort_by_rank(&mut positions, &|at| (0, at));
        let (mut bytes, mut covered_until) = (0, 0);
        for at in positions {
            if at >= covered_until {
                bytes += self.retained_bytes(ObjectId(self.order[at as usize]));
                covered_until = self.end[at as usize];
            }
        }
        bytes
    }
}

/// Completes `semi`, and answers the work done. Paths are halved rather than compressed, which needs no stack.
async fn semidominators(semi: &mut [u32], parent: &[u32], backward: Backward, pace: &Pace) -> u64 {
    // For each node an ancestor, and the lowest semidominator from the node up to, but without, that ancestor.
    let mut forest: Vec<(u32, u32)> = parent.iter().map(|&parent| (parent, 0)).collect();
    let mut work = 0;
    in_chunks_backward(semi.len(), pace, &mut |range| {
        let (forest, first, sources, mut steps) = (&mut forest[..], &backward.first[..], &backward.sources[..], 0);
        for node in range.rev() {
            let mut best = semi[node];
            for &source in &sources[first[node] as usize..first[node + 1] as usize] {
                let mut at = source as usize;
                while at > node {
                    let (mut above, mut lowest) = forest[at];
                    if above as usize > node {
                        let next = forest[above as usize];
                        (above, lowest) = (next.0, lowest.min(next.1));
                        forest[at] = (above, lowest);
                    }
                    (at, best) = (above as usize, best.min(lowest));
                    steps += 1;
                }
            }
            (semi[node], forest[node].1) = (best, best);
        }
        work += steps;
    })
    .await;
    work
}

/// Turns each parent into the dominator: the nearest dominator of the parent at or above the semidominator.
async fn climb_to_dominators(dominator: &mut [u32], semi: Vec<u32>, pace: &Pace) -> u64 {
    let (mut jump, mut depth) = (vec![0u32; semi.len()], vec![0u32; semi.len()]);
    let mut work = 0;
    in_chunks(semi.len() - 1, pace, &mut |range| {
        let (dominator, semi, jump, depth) = (&mut dominator[..], &semi[..], &mut jump[..], &mut depth[..]);
        for node in range.start + 1..range.end + 1 {
            let mut at = dominator[node] as usize;
            while at as u32 > semi[node] {
                at = if jump[at] > semi[node] { jump[at] } else { dominator[at] } as usize;
                work += 1;
            }
            let far = jump[at] as usize;
            let doubles = depth[at] - depth[far] == depth[far] - depth[jump[far] as usize];
            (dominator[node], depth[node]) = (at as u32, depth[at] + 1);
            jump[node] = if doubles { jump[far] } else { at as u32 };
        }
    })
    .await;
    work
}
