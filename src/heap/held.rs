//! How firmly each object is held: by the program, or only by finalizers, soft references or weak ones.

use fixedbitset::FixedBitSet;
use serde::{Deserialize, Serialize};
use tsify::Tsify;

use crate::base::error::Result;
use crate::base::memory;
use crate::base::steps::{CHUNK, Pace, in_chunks};
use crate::heap::{Edge, EdgeKind, Heap, ObjectId, Reach, RootKind, Rules};

/// The firmest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "kebab-case", rename = "ObjectHeld")]
pub enum Held {
    Strong,
    /// Until a finalizer has run.
    Finalizer,
    /// Until memory runs short.
    Soft,
    /// Until the next collection.
    Weak,
    Unreachable,
}

impl Held {
    pub const ALL: [Self; 5] = [Self::Strong, Self::Finalizer, Self::Soft, Self::Weak, Self::Unreachable];
}

/// Either set is empty where the heap has nothing of the kind.
#[derive(Default)]
pub struct Holding {
    by_finalizers: FixedBitSet,
    softly: FixedBitSet,
}

impl Holding {
    pub async fn new(heap: &Heap, pace: &Pace) -> Result<Self> {
        memory::need(heap.node_count() as u64 / 4 + 8 * heap.census().weak.count)?;
        let mut holding = Self::default();
        if heap.has_edges() && heap.holds().iter().any(|hold| heap.root(hold.root).kind == RootKind::Finalizer) {
            let rules = Rules { ignored_roots: vec![RootKind::Finalizer], ..Rules::default() };
            let without = heap.search(&rules, &[], &pace.part(0.0, 0.6)).await?;
            let is_lost = |object| heap.reach(object) == Some(Reach::Strong) && without.reach(object) != Reach::Strong;
            in_chunks(heap.node_count(), &pace.part(0.6, 0.7), &mut |range| {
                holding.by_finalizers.extend(range.filter(|&object| is_lost(ObjectId(object as u32))));
            })
            .await;
        }
        if heap.census().weak.count > 0 {
            holding.softly = softly_held(heap, &pace.part(0.7, 1.0)).await;
        }
        Ok(holding)
    }

    /// `None` if the references were left out.
    #[inline]
    pub fn of(&self, heap: &Heap, object: ObjectId) -> Option<Held> {
        Some(match heap.reach(object)? {
            Reach::Strong if self.by_finalizers.contains(object.index()) => Held::Finalizer,
            Reach::Strong => Held::Strong,
            _ if heap.unrecorded(object).is_some() => Held::Strong,
            Reach::Weak if self.softly.contains(object.index()) => Held::Soft,
            Reach::Weak => Held::Weak,
            Reach::Unreachable => Held::Unreachable,
        })
    }
}

async fn softly_held(heap: &Heap, pace: &Pace) -> FixedBitSet {
    let (mut met, mut stack) = (FixedBitSet::with_capacity(heap.node_count()), Vec::new());
    let mut enter = |edge: u32, stack: &mut Vec<ObjectId>| {
        let target = heap.edge(edge).target();
        stack.extend((heap.reach(target) == Some(Reach::Weak) && !met.put(target.index())).then_some(target));
    };
    in_chunks(heap.edge_count(), &pace.part(0.0, 0.5), &mut |range| {
        // With no early exit, the test takes many edges at once.
        let has_soft =
            heap.edges[range.clone()].iter().fold(false, |any, &edge| any | (Edge(edge).kind() == EdgeKind::Soft));
        let soft = if has_soft { range } else { 0..0 }
            .map(|edge| edge as u32)
            .filter(|&edge| heap.edge(edge).kind() == EdgeKind::Soft);
        soft.filter(|&edge| heap.reach(heap.source(edge)) == Some(Reach::Strong))
            .for_each(|edge| enter(edge, &mut stack));
    })
    .await;
    let mut visited = 0;
    while let Some(object) = stack.pop() {
        let keeps = |kind: EdgeKind| kind.retains() || kind == EdgeKind::Soft;
        heap.edges_of(object).filter(|&edge| keeps(heap.edge(edge).kind())).for_each(|edge| enter(edge, &mut stack));
        visited += 1;
        if visited % CHUNK == 0 {
            pace.pause(0.5 + 0.5 * (visited as f64 / heap.census().weak.count as f64).min(1.0)).await;
        }
    }
    met
}
