//! What changed from one recording to another.

use super::names::NameFilter;
use super::scope::{SliceKind, TimeScope};
use super::stats::totals;
use crate::base::memory;
use crate::base::names::NameId;
use crate::query::heap::{DiffHeapsQuery, TypeChange};
use crate::query::prelude::*;
use crate::query::table::{Field, Table};
use crate::timeline::analysis::Total;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub enum DiffKind {
    Time,
    Heap,
}

/// `diffHeaps`, or `diffTime` where there is no heap.
#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct DiffQuery {
    #[serde(flatten)]
    names: NameFilter,
    #[serde(flatten)]
    table: Table,
    kind: Option<DiffKind>,
    heap: Option<usize>,
    base: Option<usize>,
    from_ns: Option<Ns>,
    to_ns: Option<Ns>,
    track: Option<String>,
    /// The kind of slices whose time is compared.
    slices: Option<SliceKind>,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(untagged)]
pub enum Diff {
    Time(Rows<TimeDiffRow>),
    Heap(Rows<TypeChange>),
}

impl Query for DiffQuery {
    type Answer = Diff;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Diff> {
        let Self { names, table, kind, heap, base, from_ns, to_ns, track, slices } = self;
        let has_heap = !trace.heaps.all().is_empty();
        if kind == Some(DiffKind::Time) || (kind.is_none() && !has_heap && heap.or(base).is_none()) {
            let scope = TimeScope { from_ns, to_ns, track, kind: slices, ..TimeScope::default() };
            return DiffTimeQuery { scope, names, table, base_file: None }.answer(trace, pace).await.map(Diff::Time);
        }
        if from_ns.or(to_ns).is_some() || track.is_some() || slices.is_some() {
            return Err(Error::usage("a range or a track applies only when comparing time, with the kind \"time\""));
        }
        let query = DiffHeapsQuery { heap, base, name: names.name.or(names.filter), table };
        query.answer(trace, pace).await.map(Diff::Heap)
    }
}

/// Time by name in `file`, the last unless told, against `baseFile`, the first.
#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct DiffTimeQuery {
    #[serde(flatten)]
    scope: TimeScope,
    #[serde(flatten)]
    names: NameFilter,
    #[serde(flatten)]
    table: Table,
    base_file: Option<usize>,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct TimeDiffRow {
    name: String,
    count_delta: i64,
    total_ns_delta: Ns,
    self_ns_delta: Ns,
    base_count: u64,
    count: u64,
    base_total_ns: Ns,
    total_ns: Ns,
    /// The growth of the total as a share of the base's; `None` if that is zero.
    change: Option<f64>,
}

#[derive(Clone, Copy, Default)]
struct Change {
    base: Total,
    later: Total,
}

impl Change {
    fn count_delta(&self) -> i64 {
        self.later.count as i64 - self.base.count as i64
    }

    fn total_ns_delta(&self) -> i64 {
        self.later.total_ns - self.base.total_ns
    }

    fn self_ns_delta(&self) -> i64 {
        self.later.self_ns.saturating_sub(self.base.self_ns)
    }

    fn row(&self, name: String) -> TimeDiffRow {
        TimeDiffRow {
            name,
            count_delta: self.count_delta(),
            total_ns_delta: Ns(self.total_ns_delta()),
            self_ns_delta: Ns(self.self_ns_delta()),
            base_count: self.base.count,
            count: self.later.count,
            base_total_ns: Ns(self.base.total_ns),
            total_ns: Ns(self.later.total_ns),
            change: self.growth(),
        }
    }

    fn growth(&self) -> Option<f64> {
        (self.base.total_ns > 0).then(|| self.total_ns_delta() as f64 / self.base.total_ns as f64)
    }
}

impl Query for DiffTimeQuery {
    type Answer = Rows<TimeDiffRow>;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Self::Answer> {
        let [first, .., last] = trace.timeline.files_with_tracks()[..] else {
            return Err(Error::usage("comparing time takes two files that have timelines"));
        };
        let of_file = |file| TimeScope { file, ..self.scope.clone() };
        let kind = Some(of_file(None).chosen(trace, pace).await?.summed_kind());
        let base = TimeScope { kind, ..of_file(self.base_file.or(Some(first))) };
        let later = TimeScope { kind, ..of_file(self.scope.file.or(Some(last))) };
        let base = totals(trace, &base, &pace.part(0.0, 0.5)).await?;
        let later = totals(trace, &later, &pace.part(0.5, 1.0)).await?;

        memory::need((base.len() + later.len()) as u64 * size_of::<(NameId, Change)>() as u64)?;
        let mut changes = Vec::with_capacity(base.len() + later.len());
        // Both are in the order of their names' ids.
        let (mut base, mut later) = (base.iter().peekable(), later.iter().peekable());
        while let Some(name) = base.peek().into_iter().chain(later.peek()).map(|entry| entry.0).min() {
            let [base, later] = [&mut base, &mut later]
                .map(|side| side.next_if(|entry| entry.0 == name).map_or(Total::default(), |entry| entry.1));
            changes.push((name, Change { base, later }));
        }
        let (name, change) = (|at: usize| trace.timeline.names.get(changes[at].0), |at: usize| &changes[at].1);
        let fields = [
            Field::Number("totalNsDelta", &|at| change(at).total_ns_delta()),
            Field::Number("selfNsDelta", &|at| change(at).self_ns_delta()),
            Field::Number("countDelta", &|at| change(at).count_delta()),
            Field::Number("baseCount", &|at| change(at).base.count as i64),
            Field::Number("count", &|at| change(at).later.count as i64),
            Field::Number("baseTotalNs", &|at| change(at).base.total_ns),
            Field::Number("totalNs", &|at| change(at).later.total_ns),
            Field::Number("change", &|at| change(at).growth().map_or(i64::MAX, |growth| (growth * 1e9) as i64)),
        ];
        let row = |at| change(at).row(name(at).to_owned());
        self.names.page(self.table, (changes.len(), &name), &fields, row, pace).await
    }
}
