//! What changed from one recording to another.

use hashbrown::HashSet;

use super::names::NameFilter;
use super::scope::{SliceKind, TimeScope};
use super::stats::totals;
use crate::base::memory;
use crate::base::names::NameId;
use crate::query::heap::{DiffHeapsQuery, TypeChange};
use crate::query::prelude::*;
use crate::query::table::{Field, Table};
use crate::timeline::analysis::Total;
use crate::timeline::{TimeRange, Timeline, TrackId};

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
    file: Option<usize>,
    base_file: Option<usize>,
    from_ns: Option<Ns>,
    to_ns: Option<Ns>,
    track: Option<String>,
    /// The kind of slices whose time is compared.
    slices: Option<SliceKind>,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(untagged)]
pub enum Diff {
    Time(Box<TimeDiff>),
    Heap(Rows<TypeChange>),
}

impl Query for DiffQuery {
    type Answer = Diff;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Diff> {
        let Self { names, table, kind, heap, base, file, base_file, from_ns, to_ns, track, slices } = self;
        let has_heap = !trace.heaps.all().is_empty();
        if kind == Some(DiffKind::Time) || (kind.is_none() && !has_heap && heap.or(base).is_none()) {
            let scope = TimeScope { from_ns, to_ns, track, file, kind: slices, ..TimeScope::default() };
            return Ok(Diff::Time(DiffTimeQuery { scope, names, table, base_file }.answer(trace, pace).await?.into()));
        }
        if from_ns.or(to_ns).is_some()
            || file.or(base_file).is_some()
            || track.or(names.exact_name).is_some()
            || slices.is_some()
        {
            return Err(Error::usage(
                "a range, track, file or exact name applies only when comparing time, with the kind \"time\"",
            ));
        }
        let query = DiffHeapsQuery { heap, base, name: names.name.or(names.filter), table };
        query.answer(trace, pace).await.map(Diff::Heap)
    }
}

/// Time by name in `file` against `baseFile`. Of two files, these are the second and the first unless told.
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
pub struct TimeDiff {
    total: u64,
    rows: Vec<TimeDiffRow>,
    /// What was summed on each side, as options for other questions.
    before: TimeScope,
    after: TimeScope,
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
    base_self_ns: Ns,
    self_ns: Ns,
    self_change: Option<f64>,
    base_unfinished: u64,
    unfinished: u64,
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
            change: self.growth(|total| total.total_ns),
            base_self_ns: Ns(self.base.self_ns),
            self_ns: Ns(self.later.self_ns),
            self_change: self.growth(|total| total.self_ns),
            base_unfinished: self.base.unfinished,
            unfinished: self.later.unfinished,
        }
    }

    fn growth(&self, of: fn(&Total) -> i64) -> Option<f64> {
        let (base_ns, later_ns) = (of(&self.base), of(&self.later));
        (base_ns > 0).then(|| later_ns.saturating_sub(base_ns) as f64 / base_ns as f64)
    }

    /// For sorting: what is new grew most.
    fn growth_rank(&self, of: fn(&Total) -> i64) -> i64 {
        self.growth(of).map_or(if of(&self.later) > 0 { i64::MAX } else { 0 }, |growth| (growth * 1e9) as i64)
    }
}

impl DiffTimeQuery {
    /// The base, and the file that is compared with it.
    fn files(&self, trace: &OpenTrace) -> Result<[usize; 2]> {
        let timed = trace.timeline.files_with_tracks();
        if let Some(file) = self.base_file.into_iter().chain(self.scope.file).find(|file| !timed.contains(file)) {
            return Err(Error::not_found(format!("there is no file {file} with a timeline")));
        }
        match (&timed[..], self.base_file, self.scope.file) {
            ([] | [_], ..) => Err(Error::usage("comparing time takes two files that have timelines")),
            (_, Some(base), Some(later)) => Ok([base, later]),
            (&[first, second], base, later) if base == Some(second) || later == Some(first) => Ok([second, first]),
            (&[first, second], ..) => Ok([first, second]),
            _ => Err(Error::usage(format!(
                "{} files have timelines, and a comparison takes two: open only those, or choose them with \
                 --base-file N and --file N",
                timed.len()
            ))),
        }
    }

    /// The same stretch, tracks and kind of slices in each of the two files.
    async fn sides(&self, trace: &OpenTrace, pace: &Pace) -> Result<[TimeScope; 2]> {
        let files = self.files(trace)?;
        // The range is on the trace's clock, so it counts from the start of the file in which it begins.
        let begin_ns = self.scope.from_ns.unwrap_or_default().0;
        let extents = files.iter().filter_map(|&file| trace.files.get(file)?.extent);
        let distance =
            |extent: &TimeRange| extent.from.saturating_sub(begin_ns).max(begin_ns.saturating_sub(extent.to));
        let zero_ns = extents.min_by_key(|extent| (distance(extent).max(0), extent.from)).map_or(0, |near| near.from);
        let tracks = self.scope.tracks.as_deref().map(|tracks| namesakes(&trace.timeline, tracks)).transpose()?;
        let scope = TimeScope { tracks, ..self.scope.clone() };
        let sides = files.map(|file| scope.moved_to(file, zero_ns, trace));

        let [base, later] = [sides[0].chosen(trace, pace).await?.kinds, sides[1].chosen(trace, pace).await?.kinds];
        let shared = base.iter().find(|kind| later.contains(kind));
        let kind = scope.kind.or(shared.or(base.first()).or(later.first()).copied()).unwrap_or(SliceKind::Thread);
        Ok(sides.map(|side| TimeScope { kind: Some(kind), ..side }))
    }
}

/// The tracks of all files that have the name of one of these.
fn namesakes(timeline: &Timeline, tracks: &[u32]) -> Result<Vec<u32>> {
    let name = |&id: &u32| match timeline.track(TrackId(id)) {
        Some(track) => Ok(track.name),
        None => Err(Error::not_found(format!("there is no track {id}"))),
    };
    let names: HashSet<NameId> = tracks.iter().map(name).collect::<Result<_>>()?;
    Ok(timeline.tracks().filter(|(_, track)| names.contains(&track.name)).map(|(id, _)| id.0).collect())
}

impl Query for DiffTimeQuery {
    type Answer = TimeDiff;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<TimeDiff> {
        let [before, after] = self.sides(trace, pace).await?;
        let base = totals(trace, &before, &pace.part(0.0, 0.5)).await?;
        let later = totals(trace, &after, &pace.part(0.5, 1.0)).await?;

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
            // Callers grow with what they call, so only self time says where the change lies.
            Field::Number("selfNsDelta", &|at| change(at).self_ns_delta()),
            Field::Number("totalNsDelta", &|at| change(at).total_ns_delta()),
            Field::Number("countDelta", &|at| change(at).count_delta()),
            Field::Number("baseCount", &|at| change(at).base.count as i64),
            Field::Number("count", &|at| change(at).later.count as i64),
            Field::Number("baseTotalNs", &|at| change(at).base.total_ns),
            Field::Number("totalNs", &|at| change(at).later.total_ns),
            Field::Number("change", &|at| change(at).growth_rank(|total| total.total_ns)),
            Field::Number("baseSelfNs", &|at| change(at).base.self_ns),
            Field::Number("selfNs", &|at| change(at).later.self_ns),
            Field::Number("selfChange", &|at| change(at).growth_rank(|total| total.self_ns)),
        ];
        let row = |at| change(at).row(name(at).to_owned());
        let Rows { total, rows } = self.names.page(self.table, (changes.len(), &name), &fields, row, pace).await?;
        Ok(TimeDiff { total, rows, before, after })
    }
}
