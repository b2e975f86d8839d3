//! The part of computing [dominators](super::Dominators) that reads the graph: numbers for its objects, depth first, and
//! its edges in those numbers.

use std::ops::Range;

use fixedbitset::FixedBitSet;

use super::column::NONE;
use super::{Edge, Heap, ObjectId};
use crate::steps::{CHUNK, Pace, in_chunks};

/// The numbers of an edge's source and target.
type Ends = (u32, u32);

/// The depth-first walk. Every column but `number` is indexed by number.
///
/// Each step waits for the one before it, so it reads as little as it can: whether an object has been reached is a bit,
/// which stays in the cache. The edges that are not in its tree are left to passes whose cache misses overlap.
pub(super) struct Walk<'a> {
    heap: &'a Heap,
    reached: FixedBitSet,
    number: Vec<u32>,
    vertex: Vec<u32>,
    parent: Vec<u32>,
    /// For each node on the path, the edges that it has left.
    stack: Vec<Range<u32>>,
    /// The last node on the path.
    current: u32,
    /// The node under which roots hang.
    top: u32,
    /// Edges from numbers at or above this one to numbers below it come from garbage, and do not count.
    first_garbage: u32,
    /// Nodes from this number on hang from the top whatever leads to them.
    first_loose: usize,
    work: u64,
}

impl<'a> Walk<'a> {
    pub fn new(heap: &'a Heap) -> Self {
        let count = heap.node_count() + 1;
        let [vertex, parent] = [NONE, 0].map(|first| {
            let mut column = Vec::with_capacity(count);
            column.push(first);
            column
        });
        Self {
            heap,
            reached: FixedBitSet::with_capacity(heap.node_count()),
            number: vec![0; count],
            vertex,
            parent,
            stack: Vec::with_capacity(count),
            current: 0,
            top: 0,
            first_garbage: NONE,
            first_loose: count,
            work: 0,
        }
    }

    pub async fn number_all(&mut self, pace: &Pace) {
        self.walk_all(pace).await;
        self.stack = Vec::new();
    }

    /// The object and the parent of each number, and the steps taken.
    pub fn into_tree(self) -> (Vec<u32>, Vec<u32>, u64) {
        (self.vertex, self.parent, self.work)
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
            self.first_garbage = self.vertex.len() as u32;
        }
        if self.vertex.len() > heap.node_count() {
            return;
        }

        let unreached: FixedBitSet = heap.nodes().map(ObjectId::index).filter(|&node| self.number[node] == 0).collect();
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
        let first_in_cycles = self.vertex.len();
        for node in unreached.ones() {
            if self.number[node] == 0 {
                self.walk_from(ObjectId(node as u32), pace).await;
            }
        }
        if heap.info.dominator_root.is_some() {
            self.first_loose = first_in_cycles;
        }
    }

    async fn walk_from(&mut self, start: ObjectId, pace: &Pace) {
        self.current = self.top;
        self.follow(start);
        while self.advance() {
            pace.pause(self.vertex.len() as f64 / self.number.len() as f64).await;
        }
    }

    /// Answers whether there is more to do after a pause.
    fn advance(&mut self) -> bool {
        for _ in 0..CHUNK {
            let Some(edges) = self.stack.last_mut() else { return false };
            let (first, last) = (edges.start, edges.end.min(edges.start + CHUNK as u32));
            let leads_on = |edge: Edge| !self.reached.contains(edge.target().index()) && edge.kind().retains();
            let found = (first..last).find(|&edge| leads_on(self.heap.edge(edge)));
            edges.start = found.map_or(last, |edge| edge + 1);
            self.work += u64::from(edges.start - first) + 1;
            if let Some(edge) = found {
                self.follow(self.heap.edge(edge).target());
            } else if last == edges.end {
                self.stack.pop();
                self.current = self.parent[self.current as usize];
            } else {
                break;
            }
        }
        true
    }

    #[inline(always)]
    fn follow(&mut self, object: ObjectId) {
        if !self.reached.put(object.index()) {
            self.parent.push(std::mem::replace(&mut self.current, self.vertex.len() as u32));
            self.number[object.index()] = self.current;
            self.vertex.push(object.0);
            self.stack.push(self.heap.edges_of(object));
        }
    }

    #[inline(always)]
    fn counts_backward(&self, from: u32, to: u32) -> bool {
        (from > to) & ((from < self.first_garbage) | (to >= self.first_garbage))
    }

    /// Hands on the numbers at both ends of every edge, a batch at a time. One that retains nothing is a loop.
    async fn each_edge(&self, pace: &Pace, each: &mut dyn FnMut(&mut [Ends])) {
        let (heap, mut batch, mut object) = (self.heap, Vec::new(), 0);
        in_chunks(heap.edge_count(), pace, &mut |edges| {
            batch.clear();
            let mut next = edges.start as u32;
            while next < edges.end as u32 {
                let (from, end) = (self.number[object as usize], heap.edges_of(ObjectId(object)).end);
                object += u32::from(end <= edges.end as u32);
                while next < end.min(edges.end as u32) {
                    batch.push((from, heap.edge(next).0));
                    next += 1;
                }
            }
            for (from, to) in &mut batch {
                let target = self.number[Edge(*to).target().index()];
                *to = if Edge(*to).kind().retains() { target } else { *from };
            }
            each(&mut batch);
        })
        .await;
    }

    /// The semidominators as far as edges from lower numbers go, and the count of edges from higher ones.
    pub async fn forward_edges(&self, pace: &Pace) -> (Vec<u32>, Vec<u32>) {
        let (mut semi, mut counts) = (self.parent.clone(), vec![0; self.parent.len() + 1]);
        self.each_edge(pace, &mut |edges| {
            for &mut (from, to) in edges {
                semi[to as usize] = semi[to as usize].min(from);
                counts[to as usize] += u32::from(self.counts_backward(from, to));
            }
        })
        .await;
        if self.heap.info.dominator_root.is_none() {
            self.heap.holds.iter().for_each(|hold| semi[self.number[hold.object.index()] as usize] = 0);
        }
        semi[self.first_loose..].fill(self.top);
        (semi, counts)
    }

    /// The sources of the edges from higher numbers, by target; `first` changes from their counts to where they start.
    /// A node that hangs from the top needs none.
    pub async fn backward_edges(
        &self,
        semi: &[u32],
        first: &mut [u32],
        memory_bytes: u64,
        pace: &Pace,
    ) -> Option<Vec<u32>> {
        let (mut total, mut wanted) = (0, FixedBitSet::with_capacity(first.len()));
        for (node, first) in first.iter_mut().enumerate() {
            let is_wanted = semi.get(node).is_some_and(|&semi| semi > self.top);
            wanted.set(node, is_wanted);
            total += if is_wanted { *first } else { 0 };
            *first = total;
        }
        if 4 * u64::from(total) > memory_bytes {
            return None;
        }
        let mut predecessors = vec![0; total as usize];
        self.each_edge(pace, &mut |edges| {
            let mut kept = 0;
            for index in 0..edges.len() {
                let (from, to) = edges[index];
                edges[kept] = (from, to);
                kept += usize::from(self.counts_backward(from, to) & wanted.contains(to as usize));
            }
            for (_, to) in &mut edges[..kept] {
                first[*to as usize] -= 1;
                *to = first[*to as usize];
            }
            edges[..kept].iter().for_each(|&(from, place)| predecessors[place as usize] = from);
        })
        .await;
        Some(predecessors)
    }
}
