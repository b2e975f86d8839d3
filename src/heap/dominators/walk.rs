//! The part of computing [dominators](crate::heap::Dominators) that reads the graph, once: numbers for its objects, depth
//! first, and its edges in those numbers.

use fixedbitset::FixedBitSet;

use super::backward::Backward;
use super::scout::{Scout, WIDE};
use super::stack::SmallStack;
use crate::base::memory;
use crate::base::steps::{CHUNK, Pace};
use crate::heap::model::column::NONE;
use crate::heap::{Edge, Heap, ObjectId};

/// Steps between two looks at the edges that were put aside.
const BATCH: usize = CHUNK / 4;

/// What a walk finds.
pub(super) struct Found {
    /// By object.
    pub number: Vec<u32>,
    /// By number: the parent, and the semidominator as far as edges from lower numbers go. A node that is on the path
    /// has no such edges yet, and keeps the walk's place among its own there.
    pub nodes: Vec<[u32; 2]>,
    /// The walk's course: a one for each step down, a zero for each step back.
    pub steps_down: FixedBitSet,
    pub backward: Backward,
    /// By number, whether it has an edge to its parent. Those are many, and need no place among the backward edges.
    pub refers_to_parent: FixedBitSet,
    /// The node under which roots hang.
    pub top: u32,
    pub work: u64,
}

/// Each step waits for the one before it, so it reads as little as it can: whether an object has been reached is a bit,
/// which stays in the cache. The edges that are not in its tree are put aside for loops whose cache misses overlap.
pub(super) struct Walk<'a> {
    heap: &'a Heap,
    found: Found,
    reached: FixedBitSet,
    scout: Scout,
    /// The next number to give.
    numbered: u32,
    steps_back: usize,
    /// The last node on the path, its next edge and the end of its edges.
    current: (u32, u32, u32),
    /// How many edges each other node on the path has left.
    edges_left: SmallStack,
    /// The number of an edge's source, and its target.
    aside: Vec<(u32, u32)>,
    /// Edges from numbers at or above this one to numbers below it come from garbage, and do not count.
    first_garbage: u32,
}

impl<'a> Walk<'a> {
    /// `None` if the backward edges outgrow the budget.
    pub async fn run(heap: &'a Heap, pace: &Pace) -> Option<Found> {
        let count = heap.node_count() + 1;
        // With the spare room, half of it can later hold a column by object.
        let mut nodes = Vec::with_capacity(count + 16);
        nodes.resize(count, [0; 2]);
        let (number, steps_down) = (vec![0; heap.node_count()], FixedBitSet::with_capacity(2 * count));
        let (backward, refers_to_parent) = (Backward::new(count), FixedBitSet::with_capacity(count));
        let mut walk = Self {
            heap,
            found: Found { number, nodes, steps_down, backward, refers_to_parent, top: 0, work: 0 },
            reached: FixedBitSet::with_capacity(heap.node_count()),
            scout: Scout::new(heap),
            numbered: 1,
            steps_back: 0,
            current: (0, 0, 0),
            edges_left: SmallStack::default(),
            aside: vec![(0, 0); BATCH.min(heap.edge_count())],
            first_garbage: NONE,
        };
        walk.walk_all(pace).await?;
        Some(walk.found)
    }

    async fn walk_all(&mut self, pace: &Pace) -> Option<()> {
        let heap = self.heap;
        if let Some(root) = heap.info.dominator_root {
            self.walk_from(root, pace).await?;
            // The walk stays at it.
            (self.found.top, self.steps_back) = (1, self.steps_back - 1);
        } else {
            for hold in &heap.holds {
                self.walk_from(hold.object, pace).await?;
            }
            self.first_garbage = self.numbered;
            let Found { number, nodes, .. } = &mut self.found;
            heap.holds.iter().for_each(|hold| nodes[number[hold.object.index()] as usize][1] = 0);
        }
        if self.numbered as usize > heap.node_count() {
            return Some(());
        }

        let mut orphans = self.reached.clone();
        orphans.toggle_range(..);
        for node in self.reached.zeroes().map(|node| ObjectId(node as u32)) {
            for edge in heap.edges_of(node).map(|edge| heap.edge(edge)) {
                if edge.kind().retains() && edge.target() != node {
                    orphans.remove(edge.target().index());
                }
            }
        }
        for node in orphans.ones() {
            self.walk_from(ObjectId(node as u32), pace).await?;
        }
        // What is left are cycles and what they hold.
        let (first_in_cycles, mut left) = (self.numbered as usize, orphans);
        left.clone_from(&self.reached);
        for node in left.zeroes() {
            self.walk_from(ObjectId(node as u32), pace).await?;
        }
        if heap.info.dominator_root.is_some() {
            // They hang from the top whatever leads to them.
            self.found.nodes[first_in_cycles..].iter_mut().for_each(|node| node[1] = self.found.top);
        }
        Some(())
    }

    async fn walk_from(&mut self, start: ObjectId, pace: &Pace) -> Option<()> {
        if self.reached.put(start.index()) {
            return Some(());
        }
        let (node, edges, found) = (self.numbered, self.heap.edges_of(start), &mut self.found);
        (found.number[start.index()], found.nodes[node as usize][0]) = (node, found.top);
        found.steps_down.insert(node as usize - 1 + self.steps_back);
        (self.current, self.numbered) = ((node, edges.start, edges.end), node + 1);
        loop {
            let (stretches_before, is_done) = (self.found.work / CHUNK as u64, self.advance());
            if memory::free_bytes() < size_of_val(&self.aside[..]) as u64 {
                return None;
            }
            if self.found.work / CHUNK as u64 > stretches_before {
                pace.pause(f64::from(self.numbered) / self.found.nodes.len() as f64).await;
            }
            if is_done {
                return Some(());
            }
        }
    }

    /// Answers whether the walk has left the node at which it started.
    #[inline(never)]
    fn advance(&mut self) -> bool {
        let (heap, edges, aside) = (self.heap, &self.heap.edges[..], &mut self.aside[..]);
        let (number, nodes) = (&mut self.found.number[..], &mut self.found.nodes[..]);
        let (mut reached, mut numbered, mut steps_back) =
            (std::mem::take(&mut self.reached), self.numbered, self.steps_back);
        let (mut node, mut next, mut end) = self.current;
        let (mut put_aside, mut steps, mut is_done) = (0, 0, false);
        while steps < BATCH {
            steps += 1;
            if next < end {
                let edge = Edge(edges[next as usize]);
                let (target, retains) = (edge.target(), edge.kind().retains());
                next += 1;
                if !retains || reached.contains(target.index()) {
                    aside[put_aside] = (node, target.0);
                    put_aside += usize::from(retains);
                    continue;
                }
                if end - next >= WIDE && !self.scout.met.contains(target.index()) {
                    steps += self.scout.read_ahead(heap, next - 1..end, &reached, number);
                }
                let below = heap.edges_of(target);
                reached.insert(target.index());
                self.found.steps_down.insert(numbered as usize - 1 + steps_back);
                (number[target.index()], nodes[numbered as usize]) = (numbered, [node; 2]);
                if below.is_empty() {
                    steps_back += 1;
                } else {
                    nodes[node as usize][1] = next;
                    self.edges_left.push(end - next);
                    (node, next, end) = (numbered, below.start, below.end);
                }
                numbered += 1;
            } else {
                let parent = nodes[node as usize][0];
                nodes[node as usize][1] = parent;
                steps_back += 1;
                let Some(left) = self.edges_left.pop() else {
                    is_done = true;
                    break;
                };
                (node, next) = (parent, nodes[parent as usize][1]);
                end = next + left;
            }
        }
        (self.reached, self.numbered, self.steps_back) = (reached, numbered, steps_back);
        self.current = (node, next, end);
        self.found.work += steps as u64;
        self.file_aside(put_aside);
        is_done
    }

    /// An edge to a higher number lowers its target's semidominator at once, so only the others are kept.
    #[inline(never)]
    fn file_aside(&mut self, count: usize) {
        let (number, nodes, aside) = (&self.found.number[..], &mut self.found.nodes[..], &mut self.aside[..count]);
        let (backward, first_garbage) = (&mut self.found.backward, self.first_garbage);
        aside.iter_mut().for_each(|(_, to)| *to = number[*to as usize]);
        for &(from, to) in &*aside {
            if from < to {
                nodes[to as usize][1] = nodes[to as usize][1].min(from);
            } else if nodes[from as usize][0] == to {
                self.found.refers_to_parent.insert(from as usize);
            } else if (from > to) & ((from < first_garbage) | (to >= first_garbage)) {
                backward.add(from, to);
            }
        }
    }
}
