//! The part of computing [dominators](crate::heap::Dominators) that reads the graph: numbers for its objects, depth first, and
//! its edges in those numbers.

use std::ops::Range;

use fixedbitset::FixedBitSet;

use crate::base::steps::{CHUNK, Pace, in_chunks};
use crate::heap::model::column::NONE;
use crate::heap::{Edge, Heap, ObjectId};

/// The numbers of an edge's source and target.
type Ends = (u32, u32);

/// The depth-first walk. Every column but `number` is indexed by number.
///
/// Each step waits for the one before it, so it reads as little as it can: whether an object has been reached is a bit,
/// which stays in the cache. The edges that are not in its tree are put aside for loops whose cache misses overlap.
pub(super) struct Walk<'a> {
    heap: &'a Heap,
    reached: FixedBitSet,
    number: Vec<u32>,
    tree: Tree,
    /// How many edges lead to each node from higher numbers.
    backward_counts: Vec<u32>,
    /// The next number to give.
    numbered: u32,
    /// The last node on the path, and its next edge.
    current: (u32, u32),
    /// The next edge of each other node on the path.
    stack: Vec<u32>,
    batch: Vec<Ends>,
    /// The node under which roots hang.
    top: u32,
    /// Edges from numbers at or above this one to numbers below it come from garbage, and do not count.
    first_garbage: u32,
}

/// What a walk finds, by number.
pub(super) struct Tree {
    pub vertex: Vec<u32>,
    pub parent: Vec<u32>,
    /// The semidominators, as far as edges from lower numbers go.
    pub semi: Vec<u32>,
    pub work: u64,
}

/// The sources of the edges from higher numbers: those of node `n` are `sources[first[n]..first[n + 1]]`.
pub(super) struct Backward {
    pub first: Vec<u32>,
    pub sources: Vec<u32>,
}

#[inline(always)]
fn counts_backward((from, to): Ends, first_garbage: u32) -> bool {
    (from > to) & ((from < first_garbage) | (to >= first_garbage))
}

impl<'a> Walk<'a> {
    /// `None` if the backward edges would take more than `memory_bytes`.
    pub async fn run(heap: &'a Heap, memory_bytes: u64, pace: &Pace) -> Option<(Tree, Backward)> {
        let count = heap.node_count() + 1;
        let mut walk = Self {
            heap,
            reached: FixedBitSet::with_capacity(heap.node_count()),
            number: vec![0; count],
            tree: Tree { vertex: vec![NONE; count], parent: vec![0; count], semi: vec![0; count], work: 0 },
            backward_counts: vec![0; count + 1],
            numbered: 1,
            current: (0, 0),
            stack: Vec::with_capacity(count),
            batch: vec![(0, 0); CHUNK],
            top: 0,
            first_garbage: NONE,
        };
        walk.walk_all(&pace.part(0.0, 0.7)).await;
        walk.stack = Vec::new();
        let backward = walk.backward_edges(memory_bytes, &pace.part(0.7, 1.0)).await?;
        Some((walk.tree, backward))
    }

    async fn walk_all(&mut self, pace: &Pace) {
        let heap = self.heap;
        if let Some(root) = heap.info.dominator_root {
            self.walk_from(root, pace).await;
            self.top = 1;
        } else {
            for hold in &heap.holds {
                self.walk_from(hold.object, pace).await;
            }
            self.first_garbage = self.numbered;
            heap.holds.iter().for_each(|hold| self.tree.semi[self.number[hold.object.index()] as usize] = 0);
        }
        if self.numbered as usize > heap.node_count() {
            return;
        }

        let mut unreached = self.reached.clone();
        unreached.toggle_range(..);
        let mut orphans = unreached.clone();
        for node in unreached.ones().map(|node| ObjectId(node as u32)) {
            for edge in heap.edges_of(node).map(|edge| heap.edge(edge)) {
                if edge.kind().retains() && edge.target() != node && orphans.contains(edge.target().index()) {
                    orphans.remove(edge.target().index());
                }
            }
        }
        for node in orphans.ones() {
            self.walk_from(ObjectId(node as u32), pace).await;
        }
        // What is left are cycles and what they hold.
        let first_in_cycles = self.numbered as usize;
        for node in unreached.ones() {
            self.walk_from(ObjectId(node as u32), pace).await;
        }
        if heap.info.dominator_root.is_some() {
            // They hang from the top whatever leads to them.
            self.tree.semi[first_in_cycles..].fill(self.top);
        }
    }

    async fn walk_from(&mut self, start: ObjectId, pace: &Pace) {
        if self.reached.put(start.index()) {
            return;
        }
        let (node, tree) = (self.numbered as usize, &mut self.tree);
        (tree.vertex[node], tree.parent[node], tree.semi[node]) = (start.0, self.top, self.top);
        (self.number[start.index()], self.current) = (self.numbered, (self.numbered, self.heap.edges_of(start).start));
        self.numbered += 1;
        while self.advance() {
            pace.pause(f64::from(self.numbered) / self.number.len() as f64).await;
        }
    }

    /// Answers whether there is more to do after a pause.
    #[inline(never)]
    fn advance(&mut self) -> bool {
        let (first_edge, edges) = (&self.heap.first_edge[..], &self.heap.edges[..]);
        let (number, batch) = (&mut self.number[..], &mut self.batch[..]);
        let (vertex, parent, semi) = (&mut self.tree.vertex[..], &mut self.tree.parent[..], &mut self.tree.semi[..]);
        let (mut reached, mut numbered) = (std::mem::take(&mut self.reached), self.numbered);
        let (mut node, mut next) = self.current;
        let (mut end, mut aside, mut steps) = (first_edge[vertex[node as usize] as usize + 1], 0, 0);
        while steps < CHUNK {
            if next < end {
                let edge = Edge(edges[next as usize]);
                let (target, retains) = (edge.target().index(), edge.kind().retains());
                next += 1;
                if !retains || reached.contains(target) {
                    batch[aside] = (node, target as u32);
                    aside += usize::from(retains);
                } else {
                    reached.insert(target);
                    self.stack.push(next);
                    let child = numbered as usize;
                    (number[target], vertex[child], parent[child], semi[child]) = (numbered, target as u32, node, node);
                    (node, next, end) = (numbered, first_edge[target], first_edge[target + 1]);
                    numbered += 1;
                }
            } else if let Some(resumed) = self.stack.pop() {
                node = parent[node as usize];
                (next, end) = (resumed, first_edge[vertex[node as usize] as usize + 1]);
            } else {
                break;
            }
            steps += 1;
        }
        (self.reached, self.numbered, self.current) = (reached, numbered, (node, next));
        self.tree.work += steps as u64;
        self.note_edges(aside);
        steps == CHUNK
    }

    /// Takes the first edges of the batch, whose targets are objects that have a number.
    #[inline(never)]
    fn note_edges(&mut self, count: usize) {
        let (number, batch, first_garbage) = (&self.number[..], &mut self.batch[..count], self.first_garbage);
        let (semi, backward_counts) = (&mut self.tree.semi[..], &mut self.backward_counts[..]);
        batch.iter_mut().for_each(|(_, to)| *to = number[*to as usize]);
        for &(from, to) in &*batch {
            if from < to {
                semi[to as usize] = semi[to as usize].min(from);
            } else {
                backward_counts[to as usize] += u32::from(counts_backward((from, to), first_garbage));
            }
        }
    }

    /// A node that hangs from the top needs none.
    async fn backward_edges(&mut self, memory_bytes: u64, pace: &Pace) -> Option<Backward> {
        let (mut first, mut total) = (std::mem::take(&mut self.backward_counts), 0);
        let (heap, tree, mut wanted) = (self.heap, &self.tree, FixedBitSet::with_capacity(self.heap.node_count()));
        in_chunks(first.len(), &pace.part(0.0, 0.1), &mut |nodes| {
            for node in nodes {
                if first[node] > 0 && tree.semi[node] > self.top {
                    wanted.insert(tree.vertex[node] as usize);
                    total += first[node];
                }
                first[node] = total;
            }
        })
        .await;
        if 4 * u64::from(total) > memory_bytes {
            return None;
        }
        let (mut backward, mut object) = (Backward { first, sources: vec![0; total as usize] }, 0);
        in_chunks(if total == 0 { 0 } else { heap.edge_count() }, &pace.part(0.1, 1.0), &mut |edges| {
            let count = self.gather(edges, &mut object, &wanted);
            self.file_backward(count, &mut backward);
        })
        .await;
        Some(backward)
    }

    /// Fills the batch with those of `range` that retain a wanted object. `object` holds the edge before them, or the
    /// first of them.
    #[inline(never)]
    fn gather(&mut self, range: Range<usize>, object: &mut usize, wanted: &FixedBitSet) -> usize {
        let (first_edge, number, batch) = (&self.heap.first_edge[..], &self.number[..], &mut self.batch[..]);
        let (mut source, mut end, mut count) = (*object, first_edge[*object + 1] as usize, 0);
        for (index, &edge) in (range.start..).zip(&self.heap.edges[range]) {
            while index >= end {
                source += 1;
                end = first_edge[source + 1] as usize;
            }
            let edge = Edge(edge);
            batch[count] = (number[source], edge.target().0);
            count += usize::from(edge.kind().retains() & wanted.contains(edge.target().index()));
        }
        *object = source;
        count
    }

    /// Counts each node's `first` down from its end to its start.
    #[inline(never)]
    fn file_backward(&mut self, count: usize, backward: &mut Backward) {
        let (number, batch, first_garbage) = (&self.number[..], &mut self.batch[..count], self.first_garbage);
        let (first, sources, mut kept) = (&mut backward.first[..], &mut backward.sources[..], 0);
        for index in 0..count {
            let ends = (batch[index].0, number[batch[index].1 as usize]);
            batch[kept] = ends;
            kept += usize::from(counts_backward(ends, first_garbage));
        }
        for (_, to) in &mut batch[..kept] {
            first[*to as usize] -= 1;
            *to = first[*to as usize];
        }
        batch[..kept].iter().for_each(|&(from, place)| sources[place as usize] = from);
    }
}
