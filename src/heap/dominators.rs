//! The dominator tree and retained sizes, by Semi-NCA in O(m log n) and without recursion.
//!
//! All work is done on depth-first numbers, with 0 for a node above all roots. At most six columns of them live at once.
//! An edge to a higher number lowers its target's semidominator at once, so only the others are stored backward.
//! Plain Semi-NCA climbs the tree a step at a time, which is quadratic for a long list whose items are also in an index;
//! skew-binary jump pointers make each climb logarithmic.

use std::ops::Range;

use super::column::{NONE, Wide};
use super::ranking::sort_by_rank;
use super::walk::Walk;
use super::{Heap, ObjectId};
use crate::memory::held;
use crate::steps::{Pace, in_chunks, in_chunks_backward};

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
        let mut walk = Walk::new(heap);
        walk.number_all(&pace.part(0.0, 0.25)).await;
        let (mut semi, mut first_predecessor) = walk.forward_edges(&pace.part(0.25, 0.4)).await;
        let predecessors =
            walk.backward_edges(&semi, &mut first_predecessor, left_bytes, &pace.part(0.4, 0.55)).await?;
        let (vertex, mut parent, mut work) = walk.into_tree();
        work += semidominators(&mut semi, &parent, (first_predecessor, predecessors), &pace.part(0.55, 0.75)).await;
        work += climb_to_dominators(&mut parent, semi, &pace.part(0.75, 0.82)).await;
        Some(Self { work, ..Self::lay_out(heap, vertex, parent, &pace.part(0.82, 1.0)).await })
    }

    /// Dominators have lower numbers than their objects, so one backward pass totals every subtree.
    async fn lay_out(heap: &Heap, vertex: Vec<u32>, dominator_number: Vec<u32>, pace: &Pace) -> Self {
        let (nodes, count) = (heap.node_count(), vertex.len());
        let mut size = vec![1; count];
        in_chunks_backward(nodes, &pace.part(0.0, 0.1), &mut |range| {
            range.rev().for_each(|node| size[dominator_number[node + 1] as usize] += size[node + 1]);
        })
        .await;

        let [mut order, mut end, mut dominator] = [(); 3].map(|()| vec![0; count]);
        size[0] = 0;
        in_chunks(nodes, &pace.part(0.1, 0.6), &mut |range| {
            for node in range.start + 1..=range.end {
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

        let (mut position, mut retained) = (vec![0; count], Wide::from_low(vec![0; count]));
        order.truncate(nodes);
        in_chunks_backward(nodes, &pace.part(0.6, 1.0), &mut |range| {
            for at in range.rev() {
                let object = order[at] as usize;
                let bytes = retained.get(object) + heap.own_bytes(ObjectId(order[at]));
                position[object] = at as u32;
                retained.set(object, bytes);
                if dominator[object] != NONE {
                    retained.set(dominator[object] as usize, retained.get(dominator[object] as usize) + bytes);
                }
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
        class_of: &dyn Fn(ObjectId) -> Option<usize>,
        pace: &Pace,
    ) -> Vec<u64> {
        let (mut bytes, mut covered_until) = (vec![0; classes], vec![0; classes]);
        self.in_preorder(pace, &mut |object, span| {
            if let Some(class) = class_of(object).filter(|&class| span.start >= covered_until[class]) {
                bytes[class] += self.retained_bytes(object);
                covered_until[class] = span.end;
            }
        })
        .await;
        bytes
    }

    /// As [`Self::retained_by_class`], but an object under a member of any set adds nothing, so sets can be added up.
    pub async fn retained_by_topmost(
        &self,
        classes: usize,
        class_of: &dyn Fn(ObjectId) -> Option<usize>,
        pace: &Pace,
    ) -> Vec<u64> {
        let (mut bytes, mut covered_until) = (vec![0; classes], 0);
        self.in_preorder(pace, &mut |object, span| {
            if let Some(class) = (span.start >= covered_until).then(|| class_of(object)).flatten() {
                bytes[class] += self.retained_bytes(object);
                covered_until = span.end;
            }
        })
        .await;
        bytes
    }

    pub(super) fn retained_together(&self, objects: &[ObjectId]) -> u64 {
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

    pub(super) fn held_bytes(&self) -> u64 {
        held(&self.order) + held(&self.end) + held(&self.position) + held(&self.dominator) + self.retained.held_bytes()
    }
}

/// Completes `semi`, and answers the work done. Paths are halved rather than compressed, which needs no stack.
async fn semidominators(
    semi: &mut [u32],
    parent: &[u32],
    (first, predecessors): (Vec<u32>, Vec<u32>),
    pace: &Pace,
) -> u64 {
    let mut ancestor = parent.to_vec();
    // The lowest semidominator from a node up to, but without, its `ancestor`.
    let mut lowest = vec![0; semi.len()];
    let mut work = 0;
    in_chunks_backward(semi.len(), pace, &mut |range| {
        for node in range.rev() {
            for &predecessor in &predecessors[first[node] as usize..first[node + 1] as usize] {
                let mut at = predecessor as usize;
                while at > node {
                    let above = ancestor[at] as usize;
                    if above > node {
                        (lowest[at], ancestor[at]) = (u32::min(lowest[at], lowest[above]), ancestor[above]);
                    }
                    semi[node] = semi[node].min(lowest[at]);
                    at = ancestor[at] as usize;
                    work += 1;
                }
            }
            lowest[node] = semi[node];
        }
    })
    .await;
    work
}

/// Turns each parent into the dominator: the nearest dominator of the parent at or above the semidominator.
async fn climb_to_dominators(dominator: &mut [u32], semi: Vec<u32>, pace: &Pace) -> u64 {
    let (mut jump, mut depth) = (vec![0u32; semi.len()], vec![0u32; semi.len()]);
    let mut work = 0;
    in_chunks(semi.len() - 1, pace, &mut |range| {
        for node in range.start + 1..=range.end {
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
