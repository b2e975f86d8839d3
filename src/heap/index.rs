//! What is computed for each heap once the files are read, and what is left out when memory is short.

use std::cell::OnceCell;

use fixedbitset::FixedBitSet;
use serde::Serialize;
use tsify::Tsify;

use super::{Census, ChainGroups, Dominators, Heap, ObjectId, Paths, Reach, Rules};
use crate::base::error::Result;
use crate::base::memory;
use crate::base::steps::Pace;
use crate::base::text::byte_size;
use crate::base::warnings::{WarningKind, Warnings};

/// A link and some marks for each object, and what the queue of the search may take beyond the groups' room.
const CHAIN_BYTES_PER_OBJECT: u64 = 6;
const GROUP_BYTES_PER_OBJECT: u64 = 3;

/// How much of a heap's index fitted into the memory budget.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Tsify)]
#[serde(rename_all = "kebab-case", rename = "HeapDetail")]
pub enum Detail {
    Everything,
    /// Shortest chains and suspects, but no retained sizes.
    NoDominators,
    /// Each chain is searched for when it is asked for, and may not be the shortest.
    BoundedSearch,
    /// No references.
    #[default]
    TypesOnly,
}

#[derive(Default)]
pub(super) struct Index {
    detail: Detail,
    /// With a bounded search, only the reach of each object.
    paths: Option<Paths>,
    dominators: Option<Dominators>,
    census: Census,
    /// What [`HeapInfo::unrecorded`](super::HeapInfo::unrecorded) keeps alive.
    unrecorded: FixedBitSet,
    /// Made when first asked for.
    groups: OnceCell<ChainGroups>,
}

/// Room for the chains of all heaps comes before dominators for any, and later heaps before earlier ones. But a heap's
/// dominators are computed first, so that its chains can move into the memory that this frees.
pub(super) async fn index_all(heaps: &mut [Heap], warnings: &mut Warnings, pace: &Pace) {
    let total = heaps.iter().map(Heap::node_count).sum::<usize>().max(1) as f64;
    let (mut done, mut promised_bytes) = (0.0, 0);
    let mut next_part = |heap: &Heap, share: f64| {
        let from = done;
        done += share * heap.node_count() as f64 / total;
        pace.part(from, done)
    };
    for heap in heaps.iter_mut().rev().filter(|heap| heap.has_edges()) {
        let wanted_bytes = (CHAIN_BYTES_PER_OBJECT + GROUP_BYTES_PER_OBJECT) * heap.node_count() as u64;
        let free_bytes = memory::free_bytes().saturating_sub(promised_bytes);
        if wanted_bytes <= free_bytes || heap.info.sampled {
            (heap.index.detail, promised_bytes) = (Detail::NoDominators, promised_bytes + wanted_bytes);
        } else {
            let paths =
                Paths::to_some(heap, &Rules::default(), &[], queue_limit(free_bytes), &next_part(heap, 0.9)).await;
            (heap.index.detail, heap.index.paths) = (Detail::BoundedSearch, Some(paths));
        }
    }
    for heap in heaps.iter_mut().rev().filter(|heap| heap.detail() == Detail::NoDominators) {
        if !heap.info.sampled {
            let dominators = Dominators::new(heap, &next_part(heap, 0.65)).await;
            heap.index.dominators = dominators.filter(|_| memory::free_bytes() >= promised_bytes);
        }
        heap.index.paths = Some(Paths::to_all(heap, &Rules::default(), &next_part(heap, 0.25)).await);
        // The groups are made when first asked for, so their room stays promised.
        promised_bytes -= CHAIN_BYTES_PER_OBJECT * heap.node_count() as u64;
        if heap.info.sampled || heap.dominators().is_some() {
            heap.index.detail = Detail::Everything;
        }
    }
    for heap in heaps {
        heap.index.unrecorded = kept_by_unrecorded(heap);
        heap.index.census = std::mem::take(&mut heap.index.census).count_all(heap, &next_part(heap, 0.1)).await;
        warn_of_detail(heap, warnings);
    }
    warnings.set_file(None);
}

fn kept_by_unrecorded(heap: &Heap) -> FixedBitSet {
    let Some((_, tops)) = &heap.info.unrecorded else { return FixedBitSet::new() };
    let (mut kept, mut waiting) = (FixedBitSet::with_capacity(heap.node_count()), Vec::new());
    let mut is_new = |&object: &ObjectId| heap.reach(object) != Some(Reach::Strong) && !kept.put(object.index());
    waiting.extend(tops.iter().copied().filter(&mut is_new));
    while let Some(object) = waiting.pop() {
        let edges = heap.edges_of(object).map(|edge| heap.edge(edge)).filter(|edge| edge.kind().retains());
        waiting.extend(edges.map(|edge| edge.target()).filter(&mut is_new));
    }
    kept
}

/// The queue gets half of what is free; the rest is for marks and the stack.
fn queue_limit(free_bytes: u64) -> usize {
    usize::try_from(free_bytes / 2 / size_of::<u32>() as u64).unwrap_or(usize::MAX)
}

fn warn_of_detail(heap: &Heap, warnings: &mut Warnings) {
    let loss = match heap.detail() {
        Detail::Everything if heap.lacks_vias => "chains name no fields",
        Detail::Everything => return,
        Detail::NoDominators if heap.lacks_vias => "retained sizes are missing, and chains name no fields",
        Detail::BoundedSearch if heap.lacks_vias => {
            "retained sizes are missing, and chains name no fields and may not be the shortest"
        }
        Detail::NoDominators => "retained sizes are missing",
        Detail::BoundedSearch => "retained sizes are missing, and chains may not be the shortest",
        Detail::TypesOnly if heap.unstored.is_empty() => {
            "its references were left out, so there are no chains or retained sizes"
        }
        Detail::TypesOnly => "only its types are counted in full, and there are no chains or retained sizes",
    };
    let size = byte_size(heap.census().all.bytes);
    warnings.set_file(Some(heap.info.file));
    warnings.note(WarningKind::MemoryLimit, &format!("A heap of {size} is too big for the memory limit: {loss}"), None);
}

impl Heap {
    pub(super) fn reserve_census(&mut self) {
        self.index.census = Census::reserved(self);
    }

    pub fn detail(&self) -> Detail {
        self.index.detail
    }

    pub fn census(&self) -> &Census {
        &self.index.census
    }

    #[inline]
    pub fn dominators(&self) -> Option<&Dominators> {
        self.index.dominators.as_ref()
    }

    #[inline]
    pub fn retained_bytes(&self, object: ObjectId) -> Option<u64> {
        self.dominators().map(|dominators| dominators.retained_bytes(object))
    }

    pub fn dominator(&self, object: ObjectId) -> Option<ObjectId> {
        self.dominators()?.dominator(object).filter(|&above| Some(above) != self.info.dominator_root)
    }

    /// `None` if the references were left out.
    #[inline]
    pub fn reach(&self, object: ObjectId) -> Option<Reach> {
        self.index.paths.as_ref().map(|paths| paths.reach(object))
    }

    /// Why an object that no root reaches is alive all the same.
    pub fn unrecorded(&self, object: ObjectId) -> Option<&str> {
        self.info.unrecorded.as_ref().filter(|_| self.index.unrecorded.contains(object.index())).map(|why| &*why.0)
    }

    /// Whether the two can be one program at two moments. Samples are never compared with a whole heap.
    pub fn is_in_series_with(&self, other: &Self) -> bool {
        let (one, other) = (&self.info, &other.info);
        one.sampled == other.sampled && (one.file != other.file || one.process == other.process)
    }

    /// A heap that counts backing stores with their owners cannot do so without its references.
    pub fn is_counted_like(&self, other: &Self) -> bool {
        self.has_edges() == other.has_edges() || !(self.info.hides_empty_objects || other.info.hides_empty_objects)
    }

    /// Whether an object without a chain really has none.
    pub fn has_all_chains(&self) -> bool {
        !self.info.sampled && self.info.incomplete.is_none()
    }

    /// The shortest chain of every object, if they fitted.
    pub fn paths(&self) -> Option<&Paths> {
        self.index.paths.as_ref().filter(|_| self.detail() != Detail::BoundedSearch)
    }

    /// A new search, within the memory that is left.
    pub async fn search(&self, rules: &Rules, targets: &[ObjectId], pace: &Pace) -> Result<Paths> {
        memory::need(self.node_count() as u64 / 2)?;
        let paths = Paths::to_some(self, rules, targets, queue_limit(memory::free_bytes()), pace).await;
        if paths.lacked_memory { Err(memory::refusal()) } else { Ok(paths) }
    }

    /// All objects grouped by chain, if their chains fitted.
    pub async fn groups(&self, pace: &Pace) -> Option<&ChainGroups> {
        if let Some(groups) = self.index.groups.get() {
            return Some(groups);
        }
        memory::need(GROUP_BYTES_PER_OBJECT * self.node_count() as u64).ok()?;
        let groups = ChainGroups::of_all(self, self.paths()?, pace).await;
        Some(self.index.groups.get_or_init(|| groups))
    }
}
