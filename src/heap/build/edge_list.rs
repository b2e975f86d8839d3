//! The edges of a heap that is being built.

use crate::base::steps::{Pace, in_chunks};
use crate::heap::model::column::{Wide, growth};
use crate::heap::{Edge, EdgeKind, Heap, ObjectId, Target, Via, by_weight};

/// A column must stay below the 2 GiB that one allocation can have in wasm32.
const MAX_EDGES: u64 = (1 << 29) - 1;

/// Stands for an address: past the last object, so that it dangles unless it is resolved.
const UNRESOLVED: ObjectId = ObjectId(u32::MAX);

#[derive(Default)]
pub(super) struct EdgeList {
    /// Up to the last object that has been given an edge.
    first_edge: Vec<u32>,
    edges: Vec<u32>,
    vias: Vec<u32>,
    /// The targets of the unresolved edges, in order.
    addresses: Wide,
    /// Edges that came after those of a later object.
    late: Vec<(ObjectId, Target, Via, EdgeKind)>,
    /// Unresolved edges before this one are known to dangle.
    resolved_until: usize,
    has_given_up_vias: bool,
}

impl EdgeList {
    pub fn from_columns(mut first_edge: Vec<u32>, edges: Vec<u32>, vias: Vec<u32>) -> Self {
        let mut floor = 0;
        for first in &mut first_edge {
            floor = (*first).clamp(floor, edges.len() as u32);
            *first = floor;
        }
        Self { first_edge, resolved_until: edges.len(), edges, vias, ..Self::default() }
    }

    /// How many more edges to reserve before the next is pushed, if any.
    #[inline]
    pub fn wanted_room(&self) -> Option<usize> {
        (self.edges.len() + self.late.len() >= self.edges.capacity())
            .then(|| self.late.len() + growth(self.edges.capacity()))
    }

    pub fn bytes_to_reserve(&self, objects: usize, count: u64) -> u64 {
        let total = count.saturating_add(self.edges.len() as u64);
        if total > MAX_EDGES {
            return u64::MAX;
        }
        let edge_bytes = if self.has_given_up_vias { 4 } else { 8 } + if self.addresses.len() > 0 { 8 } else { 0 };
        let more_objects = (objects + 1).saturating_sub(self.first_edge.capacity()) as u64;
        let late_bytes = size_of_val(&self.late[..]) as u64;
        late_bytes + 4 * more_objects + edge_bytes * total.saturating_sub(self.edges.capacity() as u64)
    }

    pub fn give_up_vias(&mut self) {
        (self.vias, self.has_given_up_vias) = (Vec::new(), true);
    }

    pub fn reserve(&mut self, objects: usize, count: usize) {
        self.first_edge.reserve_exact((objects + 1).saturating_sub(self.first_edge.len()));
        self.edges.reserve_exact(count);
        if self.addresses.len() > 0 {
            self.addresses.reserve(count);
        }
    }

    #[inline]
    pub fn push(&mut self, from: ObjectId, to: Target, via: Via, kind: EdgeKind) {
        if from.index() + 1 < self.first_edge.len() {
            return self.late.push((from, to, via, kind));
        }
        self.first_edge.resize(from.index() + 1, self.edges.len() as u32);
        if via != Via::None && !self.has_given_up_vias {
            self.vias.reserve_exact(self.edges.capacity() - self.vias.len());
            self.vias.resize(self.edges.len(), 0);
            self.vias.push(via.pack());
        }
        let target = match to {
            Target::Object(object) if !is_unresolved(Edge::new(object, kind)) => object,
            Target::Object(_) => {
                self.addresses.push(u64::MAX);
                UNRESOLVED
            }
            Target::Address(address) => {
                self.addresses.push(address);
                UNRESOLVED
            }
        };
        self.edges.push(Edge::new(target, kind).0);
    }

    pub fn has_addresses(&self) -> bool {
        self.addresses.len() > 0 || self.late.iter().any(|edge| matches!(edge.1, Target::Address(_)))
    }

    pub async fn resolve(&mut self, find: impl Fn(u64) -> Option<ObjectId>, pace: &Pace) {
        let (addresses, edges, mut next) =
            (std::mem::take(&mut self.addresses), &mut self.edges[self.resolved_until..], 0);
        in_chunks(edges.len(), pace, &mut |range| {
            for edge in edges[range].iter_mut().filter(|edge| is_unresolved(Edge(**edge))) {
                *edge = Edge::new(find(addresses.get(next)).unwrap_or(UNRESOLVED), Edge(*edge).kind()).0;
                next += 1;
            }
        })
        .await;
        self.resolved_until = self.edges.len();
        for (_, to, ..) in &mut self.late {
            if let Target::Address(address) = *to {
                *to = Target::Object(find(address).unwrap_or(UNRESOLVED));
            }
        }
    }

    /// Puts late edges in their place, and drops those that dangle.
    pub async fn finish(mut self, heap: &mut Heap, pace: &Pace) {
        let objects = heap.node_count();
        self.first_edge.reserve_exact((objects + 1).saturating_sub(self.first_edge.len()));
        self.first_edge.resize(objects + 1, self.edges.len() as u32);
        self.merge_late();
        if self.has_given_up_vias {
            (self.vias, heap.lacks_vias) = (Vec::new(), true);
        }
        let Self { mut first_edge, mut edges, mut vias, .. } = self;
        let (mut kept, mut kept_vias, mut object) = (0, 0, 0);
        let owned = first_edge[0] as usize..first_edge[objects] as usize;
        in_chunks(owned.len(), pace, &mut |range| {
            let range = owned.start + range.start..owned.start + range.end;
            let dangles = |edge: u32| Edge(edge).target().index() >= objects;
            if kept == range.start && !edges[range.clone()].iter().fold(false, |any, &edge| any | dangles(edge)) {
                (kept, kept_vias) = (range.end, range.end.min(vias.len()));
                return object += first_edge[object..].partition_point(|&first| (first as usize) < range.end);
            }
            for edge in range {
                while first_edge[object] as usize <= edge {
                    (first_edge[object], object) = (kept as u32, object + 1);
                }
                if dangles(edges[edge]) {
                    heap.dangling += 1;
                    continue;
                }
                edges[kept] = edges[edge];
                if edge < vias.len() {
                    vias[kept] = vias[edge];
                    kept_vias = kept + 1;
                }
                kept += 1;
            }
        })
        .await;
        first_edge[object..].fill(kept as u32);
        for (column, length) in [(&mut first_edge, objects + 1), (&mut edges, kept), (&mut vias, kept_vias)] {
            column.truncate(length);
            column.shrink_to_fit();
        }
        (heap.first_edge, heap.edges, heap.vias) = (first_edge, edges, vias);
    }

    /// Works from the end, so that every edge moves once and no second column is needed.
    fn merge_late(&mut self) {
        if self.late.is_empty() {
            return;
        }
        self.late = by_weight(&self.late, |edge| -i64::from(edge.0.0));
        let mut unmoved = self.edges.len();
        for column in [&mut self.edges, &mut self.vias] {
            column.reserve_exact(unmoved + self.late.len() - column.len());
            column.resize(unmoved + self.late.len(), 0);
        }
        for (earlier, &(from, to, via, kind)) in self.late.iter().enumerate().rev() {
            let end = self.first_edge[from.index() + 1] as usize;
            let target = if let Target::Object(object) = to { object } else { UNRESOLVED };
            for (column, value) in [(&mut self.edges, Edge::new(target, kind).0), (&mut self.vias, via.pack())] {
                column.copy_within(end..unmoved, end + earlier + 1);
                column[end + earlier] = value;
            }
            unmoved = end;
        }
        let mut earlier = 0;
        for (object, first) in self.first_edge.iter_mut().enumerate() {
            earlier += self.late[earlier..].iter().take_while(|edge| edge.0.index() < object).count();
            *first += earlier as u32;
        }
    }
}

#[inline]
fn is_unresolved(edge: Edge) -> bool {
    edge.target() == Edge::new(UNRESOLVED, EdgeKind::Strong).target()
}
