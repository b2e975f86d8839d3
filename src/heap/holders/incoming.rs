//! The references that keep each of many objects alive. A few are scanned for; for more, the edges are turned around.

use crate::base::memory;
use crate::base::steps::{Pace, in_chunks};
use crate::heap::{EdgeKind, Heap, Link, ObjectId, Reach, Role};

/// So many scans take about as long as making the index does.
const SCANS_BEFORE_INDEX: usize = 32;
/// Where the index does not fit, the walk stops after so many.
const MAX_SCANS: usize = 128;

pub(super) struct Incoming<'a> {
    heap: &'a Heap,
    scans: usize,
    index: Option<Index>,
    pace: Pace,
}

impl<'a> Incoming<'a> {
    pub fn new(heap: &'a Heap, pace: Pace) -> Self {
        Self { heap, scans: 0, index: None, pace }
    }

    /// Another walk may scan as often as the first.
    pub fn start_over(&mut self) {
        self.scans = 0;
    }

    /// The edges to it from live objects, weak ones aside. `None` past the limits of time and memory.
    pub async fn of(&mut self, object: ObjectId) -> Option<Vec<Link>> {
        let heap = self.heap;
        if self.scans == SCANS_BEFORE_INDEX && self.index.is_none() {
            self.index = Index::new(heap, &self.pace.part(0.2, 1.0)).await;
        }
        let mut links = match &self.index {
            Some(index) => index.edges_to(object).iter().copied().map(Link).collect(),
            None if self.scans == MAX_SCANS => return None,
            None => {
                self.scans += 1;
                heap.referrers(object, &self.pace.part(0.0, 0.0)).await.ok()?
            }
        };
        let is_live = |source| heap.reach(source) == Some(Reach::Strong) && heap.habit(source).role != Role::Grouping;
        links.retain(|&link| heap.link_source(link).is_some_and(is_live) && is_followed(heap.link_kind(link)));
        links.sort_unstable_by_key(|link| link.0);
        Some(links)
    }
}

fn is_followed(kind: EdgeKind) -> bool {
    kind.weakness().is_none() && kind != EdgeKind::DominanceOnly
}

struct Index {
    /// By object, where its edges end; they start where those of the one before end.
    ends: Vec<u32>,
    edges: Vec<u32>,
}

impl Index {
    /// `None` if it would not leave as much again for the walk.
    async fn new(heap: &Heap, pace: &Pace) -> Option<Self> {
        memory::need(2 * (heap.node_count() as u64 + heap.edge_count() as u64) * size_of::<u32>() as u64).ok()?;
        let target = |edge: usize| heap.edge(edge as u32).target().index();
        let (mut ends, mut edges) = (vec![0; heap.node_count()], vec![0; heap.edge_count()]);
        in_chunks(edges.len(), &pace.part(0.0, 0.4), &mut |range| range.for_each(|edge| ends[target(edge)] += 1)).await;
        let mut start = 0;
        ends.iter_mut().for_each(|count| start += std::mem::replace(count, start));
        in_chunks(heap.edge_count(), &pace.part(0.4, 1.0), &mut |range| {
            for edge in range {
                let end = &mut ends[target(edge)];
                edges[*end as usize] = edge as u32;
                *end += 1;
            }
        })
        .await;
        Some(Self { ends, edges })
    }

    fn edges_to(&self, object: ObjectId) -> &[u32] {
        let start = object.index().checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.edges[start as usize..self.ends[object.index()] as usize]
    }
}
