//! Questions about heaps.
//!
//! `heap` counts from 0 and defaults to the last. Objects are named by their id's text. A row that stands for several
//! objects has a `select`, which `objects` takes to list them.

mod births;
mod chain;
mod dominators;
mod inspect;
mod leaks;
mod objects;
mod order;
mod references;
mod roots;
mod rows;
mod strings;
mod summary;
mod tree;
mod types;

pub use summary::HeapSummary;
pub(super) use summary::summaries;
pub use types::{DiffHeapsQuery, TypeChange};

use super::Ns;
use crate::base::error::{Error, Result};
use crate::base::steps::Pace;
use crate::heap::{ChainGroups, Heap, ObjectId};
use crate::trace::Trace;

commands! { "HeapCommands":
    "types" => types::TypesQuery: "TypesQuery" -> "Rows<TypeRow>",
    "diffHeaps" => types::DiffHeapsQuery: "DiffHeapsQuery" -> "Rows<TypeChange>",
    "heapHistory" => types::HeapHistoryQuery: "HeapHistoryQuery" -> "Rows<HeapHistoryRow>",
    "objects" => objects::ObjectsQuery: "ObjectsQuery" -> "Rows<ObjectRow>",
    "chain" => chain::ChainQuery: "ChainQuery" -> "ChainAnswer",
    "chainTree" => tree::ChainTreeQuery: "ChainTreeQuery" -> "ChainTree",
    "leaks" => leaks::LeaksQuery: "LeaksQuery" -> "Leaks",
    "object" => inspect::ObjectQuery: "ObjectQuery" -> "ObjectDetails",
    "referents" => inspect::ReferentsQuery: "ObjectListQuery" -> "Rows<ReferenceRow>",
    "referrers" => inspect::ReferrersQuery: "ObjectListQuery" -> "Rows<ReferenceRow>",
    "elements" => inspect::ElementsQuery: "ObjectListQuery" -> "Rows<ElementRow>",
    "dominators" => dominators::DominatorsQuery: "DominatorsQuery" -> "Rows<ObjectRow>",
    "icicle" => dominators::IcicleQuery: "IcicleQuery" -> "IcicleAnswer",
    "roots" => roots::RootsQuery: "RootsQuery" -> "Roots",
    "references" => references::ReferencesQuery: "ReferencesQuery" -> "ReferenceSummary",
    "duplicateStrings" => strings::DuplicateStringsQuery: "DuplicateStringsQuery" -> "DuplicateStrings",
    "births" => births::BirthsQuery: "BirthsQuery" -> "Births",
}

/// The heap that a question is about.
#[derive(Clone, Copy)]
struct Subject<'a> {
    trace: &'a Trace,
    index: usize,
    heap: &'a Heap,
}

impl<'a> Subject<'a> {
    fn new(trace: &'a Trace, index: Option<usize>) -> Result<Self> {
        let heaps = trace.heaps.all();
        let last = heaps.len().checked_sub(1).ok_or_else(|| Error::not_found("these files hold no heap"))?;
        let index = index.unwrap_or(last);
        let missing = || Error::not_found(format!("there is no heap {index}: they are numbered from 0 to {last}"));
        Ok(Self { trace, index, heap: heaps.get(index).ok_or_else(missing)? })
    }

    /// As `new`, but the default is the last heap that knows when objects were made.
    fn with_allocations(trace: &'a Trace, index: Option<usize>) -> Result<Self> {
        Self::new(trace, index.or_else(|| trace.heaps.all().iter().rposition(|heap| !heap.allocations().is_empty())))
    }

    fn all(trace: &'a Trace) -> impl Iterator<Item = Self> {
        trace.heaps.all().iter().enumerate().map(move |(index, heap)| Self { trace, index, heap })
    }

    /// The heap to compare with, by default the first. Samples are never compared with a whole heap.
    fn base(self, index: Option<usize>) -> Result<Self> {
        let is_alike = |heap: &Heap| heap.info.sampled == self.heap.info.sampled;
        let base = Self::new(self.trace, index.or_else(|| self.trace.heaps.all().iter().position(is_alike)))?;
        match is_alike(base.heap) {
            true => Ok(base),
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
