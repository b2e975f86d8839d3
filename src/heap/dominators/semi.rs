//! Semidominators, from the highest number down and a [`Stretch`] at a time.
//!
//! An edge from a higher number offers its target the lowest semidominator on the way up from its source. All of that
//! way that lies above the target's stretch is settled, so it is climbed for the stretch's edges in any order, and their
//! cache misses overlap. What is left lies within the stretch, which is in the cache.

use std::ops::Range;

use fixedbitset::FixedBitSet;

use super::backward::Stretch;
use super::walk::Found;
use crate::base::memory;
use crate::base::steps::{CHUNK, Pace, in_chunks};
use crate::heap::Packed;
use crate::heap::model::column::NONE;

/// Edges whose first steps are fetched together.
const BATCH: usize = 256;

/// The semidominators that are not simply the parent.
pub(super) struct Lowered {
    pub nodes: FixedBitSet,
    /// From the highest node down.
    pub semidominators: Packed,
}

struct Forest<'a> {
    /// For a settled node an ancestor, and the lowest semidominator from the node up to, but without, that ancestor.
    nodes: &'a mut [[u32; 2]],
    top: u32,
    refers_to_parent: FixedBitSet,
    /// For each node of the stretch, the last of its entries in `sources`.
    last_source: Vec<u32>,
    /// A node of the stretch at which a climb has arrived, and the entry before it.
    sources: Vec<[u32; 2]>,
    lowered: Lowered,
    work: u64,
}

/// Uses up the walk's pairs and backward edges. `None` if it outgrows the budget.
pub(super) async fn semidominators(found: &mut Found, pace: &Pace) -> Option<Lowered> {
    let count = found.nodes.len();
    let mut forest = Forest {
        nodes: &mut found.nodes,
        top: found.top,
        refers_to_parent: std::mem::take(&mut found.refers_to_parent),
        last_source: Vec::new(),
        sources: Vec::new(),
        lowered: Lowered { nodes: FixedBitSet::with_capacity(count), semidominators: Packed::default() },
        work: 0,
    };
    while let Some(stretch) = found.backward.pop() {
        let done = 1.0 - stretch.nodes.end as f64 / count as f64;
        forest.last_source.resize(stretch.nodes.len(), NONE);
        let mut has_room = true;
        in_chunks(stretch.edge_count(), &pace.part(done, done), &mut |edges| {
            let most = forest.sources.len() + edges.len();
            has_room &=
                most <= forest.sources.capacity() || 2 * (most * size_of::<[u32; 2]>()) as u64 <= memory::free_bytes();
            for first in edges.clone().step_by(BATCH).filter(|_| has_room) {
                forest.climb_into(&stretch, first..edges.end.min(first + BATCH));
            }
        })
        .await;
        has_room.then(|| forest.settle(stretch.nodes.clone()))?;
        if stretch.nodes.start.is_multiple_of(CHUNK) {
            pace.pause(done).await;
        }
    }
    found.work += forest.work;
    Some(forest.lowered)
}

/// Climbs from `at` to the first node below `settled`. Answers that node, and the lowest semidominator before it. Paths
/// are halved rather than compressed, which needs no stack.
#[inline(always)]
fn climb(nodes: &mut [[u32; 2]], mut at: u32, settled: u32, steps: &mut u64) -> (u32, u32) {
    let mut best = NONE;
    while at >= settled {
        let [mut above, mut lowest] = nodes[at as usize];
        if above >= settled {
            let next = nodes[above as usize];
            (above, lowest) = (next[0], lowest.min(next[1]));
            nodes[at as usize] = [above, lowest];
        }
        (at, best, *steps) = (above, best.min(lowest), *steps + 1);
    }
    (at, best)
}

impl Forest<'_> {
    #[inline(never)]
    fn climb_into(&mut self, stretch: &Stretch, edges: Range<usize>) {
        let (nodes, mut batch, mut count, mut steps) = (&mut *self.nodes, [(0, 0); BATCH], 0, 0);
        for (from, to) in edges.map(|edge| stretch.edge(edge)) {
            batch[count] = (from, to);
            // A node that hangs from the top can get no lower.
            count += usize::from(nodes[to as usize][1] > self.top);
        }
        let mut ahead = batch.map(|(from, _)| from);
        for _ in 0..3 {
            ahead[..count].iter_mut().for_each(|at| *at = nodes[*at as usize][0]);
        }
        std::hint::black_box(&ahead);
        for &(from, to) in &batch[..count] {
            let (at, best) = climb(nodes, from, stretch.nodes.end as u32, &mut steps);
            nodes[to as usize][1] = nodes[to as usize][1].min(best);
            let last = &mut self.last_source[to as usize - stretch.nodes.start];
            if at > to && self.sources.get(*last as usize).is_none_or(|entry| entry[0] != at) {
                self.sources.push([at, *last]);
                *last = self.sources.len() as u32 - 1;
            }
        }
        self.work += steps;
    }

    #[inline(never)]
    fn settle(&mut self, stretch: Range<usize>) {
        let (nodes, mut steps) = (&mut *self.nodes, 0);
        for (node, mut entry) in stretch.zip(self.last_source.drain(..)).rev() {
            let [parent, mut semidominator] = nodes[node];
            while let Some(&[source, before]) = self.sources.get(entry as usize) {
                (semidominator, entry) =
                    (semidominator.min(climb(nodes, source, node as u32 + 1, &mut steps).1), before);
            }
            if semidominator < parent {
                nodes[node][1] = semidominator;
                self.lowered.nodes.insert(node);
                self.lowered.semidominators.push(semidominator.into());
                if self.refers_to_parent.contains(node) {
                    nodes[parent as usize][1] = nodes[parent as usize][1].min(semidominator);
                }
            }
        }
        self.sources.clear();
        self.work += steps;
    }
}
