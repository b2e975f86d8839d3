//! The edges of a heap that is being built.

use crate::base::steps::{Pace, in_chunks};
use crate::heap::model::column::growth;
use crate::heap::model::packed::{BLOCK, Packed};
use crate::heap::model::vias::Vias;
use crate::heap::{Edge, EdgeKind, Heap, ObjectId, Target, Via, by_weight};

/// A column must stay below the 2 GiB that one allocation can have in wasm32.
const MAX_EDGES: u64 = (1 << 29) - 1;

/// What the packed columns usually take. They are not reserved, so the budget is asked again as they grow.
const FIRST_EDGE_BYTES: u64 = 2;
const VIA_BYTES: u64 = 1;
const ADDRESS_BYTES: u64 = 4;

/// Stands for an address: past the last object, so that it dangles unless it is resolved.
const UNRESOLVED: ObjectId = ObjectId(u32::MAX);

#[derive(Clone, Copy)]
pub(super) struct NewEdge {
    pub from: ObjectId,
    edge: Edge,
    /// Packed.
    via: u32,
    /// Where the edge is unresolved.
    address: u64,
}

impl NewEdge {
    #[inline(always)]
    pub fn new(from: ObjectId, to: Target, via: Via, kind: EdgeKind) -> Self {
        let (target, address) = match to {
            Target::Object(object) => (object, u64::MAX),
            Target::Address(address) => (UNRESOLVED, address),
        };
        Self { from, edge: Edge::new(target, kind), via: via.pack(), address }
    }

    #[inline(always)]
    pub fn is_resolved(&self) -> bool {
        !is_unresolved(self.edge)
    }

    #[inline(always)]
    pub fn resolve(&mut self, find: impl Fn(u64) -> Option<ObjectId>) {
        if !self.is_resolved() {
            self.edge = self.edge.to(find(self.address).unwrap_or(UNRESOLVED));
        }
    }
}

#[derive(Default)]
pub(super) struct EdgeList {
    /// Up to the last object that has been given an edge.
    first_edge: Packed,
    edges: Vec<u32>,
    vias: Vias,
    /// The targets of the unresolved edges, in order.
    addresses: Packed,
    /// Edges that came after those of a later object.
    late: Vec<NewEdge>,
    /// Unresolved edges before this one are known to dangle.
    resolved_until: usize,
    has_given_up_vias: bool,
    /// What [`Self::from_columns`] was given for `first_edge` and `vias`, until it is packed.
    unpacked: [Vec<u32>; 2],
}

impl EdgeList {
    pub fn from_columns(first_edge: Vec<u32>, edges: Vec<u32>, vias: Vec<u32>) -> Self {
        Self { resolved_until: edges.len(), edges, unpacked: [first_edge, vias], ..Self::default() }
    }

    /// How many more edges to reserve before `count` are added. Zero if their targets have room already.
    pub fn wanted_room(&self, count: usize) -> usize {
        let fits = self.edges.len() + self.late.len() + count <= self.edges.capacity();
        if fits { 0 } else { self.late.len() + growth(self.edges.capacity()).max(count) }
    }

    pub fn bytes_to_reserve(&self, objects: usize, count: u64) -> u64 {
        let total = count.saturating_add(self.edges.len() as u64);
        if total > MAX_EDGES {
            return u64::MAX;
        }
        let packed_bytes = if self.has_given_up_vias { 0 } else { VIA_BYTES }
            + if self.addresses.is_empty() { 0 } else { ADDRESS_BYTES };
        let more_objects = (objects + 1).saturating_sub(self.first_edge.len()) as u64;
        let late_bytes = size_of_val(&self.late[..]) as u64;
        let target_bytes = size_of::<Edge>() as u64 * total.saturating_sub(self.edges.capacity() as u64);
        late_bytes + FIRST_EDGE_BYTES * more_objects + packed_bytes * count.max(BLOCK as u64) + target_bytes
    }

    pub fn give_up_vias(&mut self) {
        (self.vias, self.unpacked[1], self.has_given_up_vias) = (Vias::default(), Vec::new(), true);
    }

    pub fn reserve(&mut self, count: usize) {
        self.edges.reserve_exact(count);
    }

    pub fn extend(&mut self, mut batch: &[NewEdge]) {
        while !batch.is_empty() {
            let (in_order, rest) = batch.split_at(self.start_objects(batch));
            self.edges.extend(in_order.iter().map(|new| new.edge.0));
            if !self.has_given_up_vias {
                self.vias.extend(in_order, |new| new.via);
            }
            in_order.iter().filter(|new| !new.is_resolved()).for_each(|new| self.addresses.push(new.address));
            self.late.extend(rest.first());
            batch = rest.get(1..).unwrap_or_default();
        }
    }

    /// Notes where the edges of each holder begin. Answers how many edges come before one that is late.
    #[inline(always)]
    fn start_objects(&mut self, batch: &[NewEdge]) -> usize {
        let (mut started, stored) = (self.first_edge.len(), self.edges.len());
        for (index, new) in batch.iter().enumerate() {
            if new.from.index() + 1 < started {
                return index;
            }
            while started <= new.from.index() {
                self.first_edge.push((stored + index) as u64);
                started += 1;
            }
        }
        batch.len()
    }

    pub fn has_addresses(&self) -> bool {
        !self.addresses.is_empty() || self.late.iter().any(|late| !late.is_resolved())
    }

    pub async fn resolve(&mut self, find: impl Fn(u64) -> Option<ObjectId>, pace: &Pace) {
        let (addresses, edges, mut next) =
            (std::mem::take(&mut self.addresses), &mut self.edges[self.resolved_until..], 0);
        in_chunks(edges.len(), pace, &mut |range| {
            for edge in edges[range].iter_mut().filter(|edge| is_unresolved(Edge(**edge))) {
                *edge = Edge(*edge).to(find(addresses.get(next)).unwrap_or(UNRESOLVED)).0;
                next += 1;
            }
        })
        .await;
        self.resolved_until = self.edges.len();
        self.late.iter_mut().for_each(|late| late.resolve(&find));
    }

    pub async fn finish(mut self, heap: &mut Heap, pace: &Pace) {
        let objects = heap.node_count();
        self.pack(objects, &pace.part(0.0, 0.5)).await;
        let owns_all = self.first_edge.get(0) == 0 && self.first_edge.get(objects) == self.edges.len() as u64;
        let mut is_tidy = owns_all && self.late.is_empty();
        in_chunks(self.edges.len(), &pace.part(0.5, 0.6), &mut |range| {
            is_tidy &= self.edges[range].iter().fold(true, |all, &edge| all & (Edge(edge).target().index() < objects));
        })
        .await;
        if !is_tidy {
            heap.dangling += self.tidy(objects, &pace.part(0.6, 1.0)).await;
        }
        self.edges.shrink_to_fit();
        (heap.first_edge, heap.edges) = (self.first_edge, self.edges);
        (heap.vias, heap.lacks_vias) = (self.vias, self.has_given_up_vias);
    }

    /// Completes `first_edge` and `vias`.
    async fn pack(&mut self, objects: usize, pace: &Pace) {
        let ([first_edge, vias], count, mut floor) = (std::mem::take(&mut self.unpacked), self.edges.len(), 0);
        in_chunks(objects + 1 - self.first_edge.len(), &pace.part(0.0, 0.3), &mut |range| {
            for object in range {
                floor = first_edge.get(object).map_or(count, |&first| (first as usize).clamp(floor, count));
                self.first_edge.push(floor as u64);
            }
        })
        .await;
        drop(first_edge);
        in_chunks(vias.len().min(count), &pace.part(0.3, 1.0), &mut |range| {
            self.vias.extend(&vias[range], |&via| via);
        })
        .await;
    }

    /// Puts late edges in their place, and drops those that dangle or that no object has. Answers how many dangled.
    async fn tidy(&mut self, objects: usize, pace: &Pace) -> u64 {
        let late = by_weight(&std::mem::take(&mut self.late), |late| -i64::from(late.from.0));
        let (old_firsts, old_vias) = (std::mem::take(&mut self.first_edge), std::mem::take(&mut self.vias));
        // Moved out of the way by as many as may come in, so that the column is rewritten in place.
        let (count, moved) = (self.edges.len(), late.len());
        self.edges.reserve_exact(moved);
        self.edges.resize(count + moved, 0);
        self.edges.copy_within(..count, moved);
        let (mut late, mut kept, mut dangling) = (late.into_iter().peekable(), 0, 0);
        in_chunks(objects, pace, &mut |range| {
            for object in range {
                self.first_edge.push(kept as u64);
                let (start, end) = old_firsts.pair(object);
                let mut own = start as usize..end as usize;
                loop {
                    let (edge, via) = if let Some(edge) = own.next() {
                        (Edge(self.edges[edge + moved]), old_vias.get(edge))
                    } else if let Some(late) = late.next_if(|late| late.from.index() == object) {
                        (late.edge, late.via)
                    } else {
                        break;
                    };
                    if edge.target().index() >= objects {
                        dangling += 1;
                        continue;
                    }
                    (self.edges[kept], kept) = (edge.0, kept + 1);
                    if !self.has_given_up_vias {
                        self.vias.push(via);
                    }
                }
            }
        })
        .await;
        self.first_edge.push(kept as u64);
        self.edges.truncate(kept);
        dangling
    }
}

#[inline]
fn is_unresolved(edge: Edge) -> bool {
    edge.target() == Edge::new(UNRESOLVED, EdgeKind::Strong).target()
}
