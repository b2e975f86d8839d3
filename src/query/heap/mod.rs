//! Questions about heaps.
//!
//! `heap` counts from 0 and defaults to `default_heap`. Objects are named by their id's text. A row that stands for several
//! objects has a `select`, which `objects` takes to list them.

mod allocations;
mod chain;
mod dominators;
mod held;
mod holders;
mod inspect;
mod leaks;
mod objects;
mod references;
mod roots;
mod rows;
mod strings;
mod summary;
mod threads;
mod tree;
mod types;

use allocations::{Allocations, AllocationsQuery};
pub use chain::{ChainAnswer, ChainQuery, ChainStep};
use dominators::{DominatorsQuery, IcicleAnswer, IcicleQuery};
use held::{HeldQuery, HeldRow};
use holders::{HolderList, HoldersQuery};
use inspect::{ElementRow, ElementsQuery, ObjectDetails, ObjectQuery, ReferenceRow, ReferentsQuery, ReferrersQuery};
pub use leaks::{Leaks, LeaksQuery};
use objects::ObjectsQuery;
use references::{ReferenceSummary, ReferencesQuery};
use roots::{Roots, RootsQuery};
pub use rows::{ChainRoot, ObjectRow};
use strings::{DuplicateStrings, DuplicateStringsQuery};
pub use summary::HeapSummary;
pub(super) use summary::summaries;
use threads::{ThreadRow, ThreadsQuery};
use tree::{ChainTree, ChainTreeQuery};
pub use types::{DiffHeapsQuery, TypeChange, preview_types};
use types::{HeapHistoryQuery, HeapHistoryRow, TypeRow, TypesQuery};

use super::prelude::*;
use crate::base::error::ErrorKind;
use crate::heap::{ChainGroups, Heap, ObjectId};

commands! { HeapCommands:
    "types": TypesQuery => Rows<TypeRow>,
    "diffHeaps": DiffHeapsQuery => Rows<TypeChange>,
    "heapHistory": HeapHistoryQuery => Rows<HeapHistoryRow>,
    "objects": ObjectsQuery => Rows<ObjectRow>,
    "chain": ChainQuery => ChainAnswer,
    "holders": HoldersQuery => HolderList,
    "held": HeldQuery => Rows<HeldRow>,
    "threads": ThreadsQuery => Rows<ThreadRow>,
    "chainTree": ChainTreeQuery => ChainTree,
    "leaks": LeaksQuery => Leaks,
    "object": ObjectQuery => ObjectDetails,
    "referents": ReferentsQuery => Rows<ReferenceRow>,
    "referrers": ReferrersQuery => Rows<ReferenceRow>,
    "elements": ElementsQuery => Rows<ElementRow>,
    "dominators": DominatorsQuery => Rows<ObjectRow>,
    "icicle": IcicleQuery => IcicleAnswer,
    "roots": RootsQuery => Roots,
    "references": ReferencesQuery => ReferenceSummary,
    "strings": DuplicateStringsQuery => DuplicateStrings,
    "allocations": AllocationsQuery => Allocations,
}

/// The last heap that can answer: for a range, one that knows when its objects were made, and samples with their chains
/// before samples without.
pub(super) fn default_heap(heaps: &[Heap], in_range: bool) -> Option<usize> {
    let fitness =
        |heap: &Heap| (!in_range || !heap.allocations().is_empty(), !heap.info.sampled || heap.edge_count() > 0);
    (0..heaps.len()).max_by_key(|&index| fitness(&heaps[index]))
}

const UNEQUAL_DETAIL: &str = "only one of these heaps fitted into the memory limit with its references, so their sizes are \
    counted differently and cannot be compared: raise the limit";

/// The heap that a question is about.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    trace: &'a OpenTrace,
    pub index: usize,
    pub heap: &'a Heap,
}

impl<'a> Subject<'a> {
    pub fn new(trace: &'a OpenTrace, index: Option<usize>) -> Result<Self> {
        Self::choose(trace, index, false)
    }

    /// `in_range` is for questions about the objects that were made in a range of time.
    fn choose(trace: &'a OpenTrace, index: Option<usize>, in_range: bool) -> Result<Self> {
        let heaps = trace.heaps.all();
        let default = default_heap(heaps, in_range).ok_or_else(|| Error::not_found("these files hold no heap"))?;
        let (index, last) = (index.unwrap_or(default), heaps.len() - 1);
        let missing = || Error::not_found(format!("there is no heap {index}: they are numbered from 0 to {last}"));
        Ok(Self { trace, index, heap: heaps.get(index).ok_or_else(missing)? })
    }

    fn all(trace: &'a OpenTrace) -> impl Iterator<Item = Self> {
        trace.heaps.all().iter().enumerate().map(move |(index, heap)| Self { trace, index, heap })
    }

    /// The heap to compare with, by default the first of its series.
    pub fn base(self, index: Option<usize>) -> Result<Self> {
        let is_alike = |heap: &Heap| heap.is_in_series_with(self.heap);
        let base = Self::new(self.trace, index.or_else(|| self.trace.heaps.all().iter().position(is_alike)))?;
        match is_alike(base.heap) {
            true if base.heap.is_counted_like(self.heap) => Ok(base),
            true => Err(Error::new(ErrorKind::Limit, UNEQUAL_DETAIL)),
            false if base.heap.info.sampled == self.heap.info.sampled => {
                Err(Error::usage("these heaps are of different processes, so they cannot be compared"))
            }
            false => Err(Error::usage("one of these heaps holds only samples, so they cannot be compared")),
        }
    }

    fn object(self, id: &str) -> Result<ObjectId> {
        self.heap.find(id).ok_or_else(|| Error::not_found(format!("heap {} has no object {id}", self.index)))
    }

    /// A time on the clock of the heap's file, on the trace's.
    fn time(self, file_ns: i64) -> Option<Ns> {
        self.trace.files.get(self.heap.info.file)?.trace_time(file_ns).map(Ns)
    }

    fn taken_at(self) -> Option<Ns> {
        self.time(self.heap.info.time_ns?)
    }

    async fn groups(self, pace: &Pace) -> Result<&'a ChainGroups> {
        self.heap.groups(pace).await.ok_or_else(|| self.left_out("chains of all objects"))
    }

    fn left_out(self, what: &str) -> Error {
        let why = if self.heap.info.sampled { "holds only samples" } else { "is too big for the memory limit" };
        Error::not_found(format!("heap {} {why}, so it has no {what}", self.index))
    }
}
