//! Each heap in a few figures.

use super::Subject;
use crate::base::text::grouped;
use crate::heap::{Detail, RootKind, Tally};
use crate::query::prelude::*;

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct HeapSummary {
    pub objects: u64,
    pub bytes: u64,
    pub sampled: bool,
    pub file: usize,
    /// The first heap of the same program and kind. Only those that agree in it are compared.
    pub series: usize,
    /// Null if it has no place on the timeline. It may lie outside the timeline's extent.
    pub time_ns: Option<Ns>,
    pub detail: Detail,
    pub has_retained_sizes: bool,
    pub has_reference_tables: bool,
    pub has_strings: bool,
    /// The program's data was left out.
    pub lacks_values: bool,
    pub has_loaders: bool,
    /// Whether any root holds anything. Samples may come without.
    pub has_roots: bool,
    pub has_finalizers: bool,
    pub threads: usize,
    /// The thread whose `OutOfMemoryError` the dump was taken for.
    pub out_of_memory_thread: Option<String>,
    pub references: usize,
    /// References and roots whose target is not in the file.
    pub dangling: u64,
    /// Objects that only weak, soft or phantom references reach.
    pub weak: Tally,
    pub unreachable: Tally,
    pub native_bytes: u64,
    /// The number of objects whose allocation was recorded.
    pub allocations: usize,
    /// Why references or roots are missing, if they are.
    pub incomplete: Option<String>,
    pub spaces: Vec<(String, Tally)>,
    pub facts: Vec<(String, String)>,
}

pub fn summaries(trace: &OpenTrace) -> Vec<HeapSummary> {
    Subject::all(trace).map(summary).collect()
}

fn summary(subject: Subject) -> HeapSummary {
    let (heap, census) = (subject.heap, subject.heap.census());
    let unlisted = census.all.count - census.types().map(|totals| totals.tally.count).sum::<u64>();
    let why_unlisted = "objects with no size of their own, such as backing stores that count with their owners";
    let unlisted =
        (unlisted > 0).then(|| ("Not in the tables".to_owned(), format!("{} {why_unlisted}", grouped(unlisted))));
    let left_out = "left out: strings, primitive values and map keys";
    let values = heap.info.lacks_values.then(|| ("Values".to_owned(), left_out.to_owned()));
    HeapSummary {
        objects: census.all.count,
        bytes: census.all.bytes,
        sampled: heap.info.sampled,
        file: heap.info.file,
        series: subject.trace.heaps.all().iter().position(|other| other.is_in_series_with(heap)).unwrap_or(0),
        time_ns: subject.taken_at(),
        detail: heap.detail(),
        has_retained_sizes: heap.dominators().is_some(),
        has_reference_tables: heap.holds().iter().any(|hold| heap.root(hold.root).table.is_some()),
        has_strings: heap.has_texts(),
        lacks_values: heap.info.lacks_values,
        has_loaders: !heap.info.loaders.is_empty(),
        has_roots: !heap.holds().is_empty(),
        has_finalizers: heap.holds().iter().any(|hold| heap.root(hold.root).kind == RootKind::Finalizer),
        threads: heap.info.threads.len(),
        out_of_memory_thread: heap
            .info
            .threads
            .iter()
            .find(|thread| thread.is_out_of_memory)
            .map(|thread| thread.name.clone()),
        references: heap.edge_count(),
        dangling: heap.dangling(),
        weak: census.weak,
        unreachable: census.unreachable,
        native_bytes: census.native_bytes,
        allocations: heap.allocations().len(),
        incomplete: heap.info.incomplete.clone(),
        spaces: census.spaces.iter().map(|&(name, tally)| (heap.name(name).to_owned(), tally)).collect(),
        facts: heap.info.facts.iter().cloned().chain(unlisted).chain(values).collect(),
    }
}
