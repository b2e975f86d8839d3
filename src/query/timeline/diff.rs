//! What changed from one recording to another: in time, in samples or in a heap.

use super::diff_time::{DiffTimeQuery, TimeDiff, file_pair};
use super::names::NameFilter;
use super::runs::{DiffRunsQuery, RunsDiff};
use super::scope::{SliceKind, TimeScope};
use crate::query::heap::{DiffHeapsQuery, TypeChange};
use crate::query::prelude::*;
use crate::query::profile::{FunctionRow, ProfileSide, ProfileView, TopQuery, WeightedRows};
use crate::query::table::Table;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub enum DiffKind {
    Time,
    Profile,
    Heap,
}

/// `diffRuns` with `before`. Else `diffHeaps`; where there is no heap `diffTime`; and where there is no timeline either, `top` with a base.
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
    /// With either, two ranges are compared.
    base_from_ns: Option<Ns>,
    base_to_ns: Option<Ns>,
    shares: Option<bool>,
    track: Option<String>,
    /// The kind of slices whose time is compared.
    slices: Option<SliceKind>,
    measure: Option<String>,
    /// The files of earlier runs, from 0, which are compared with `after` or else with all others.
    before: Option<Vec<usize>>,
    after: Option<Vec<usize>>,
    /// Names count with `#` for their numbers.
    fold: Option<bool>,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(untagged)]
pub enum Diff {
    Time(Box<TimeDiff>),
    Runs(Box<RunsDiff>),
    Profile(WeightedRows<FunctionRow>),
    Heap(Rows<TypeChange>),
}

impl DiffQuery {
    /// Refuses the options of another kind.
    fn kind(&self, trace: &OpenTrace) -> Result<DiffKind> {
        let of_heaps = self.heap.or(self.base).is_some();
        let of_time = self.track.is_some() || self.slices.is_some() || self.fold.is_some();
        let of_sides = self.from_ns.or(self.to_ns).or(self.base_from_ns).or(self.base_to_ns).is_some()
            || self.file.or(self.base_file).is_some()
            || self.shares.is_some()
            || self.names.exact_name.is_some();
        let kind = self.kind.unwrap_or_else(|| match self.measure {
            Some(_) => DiffKind::Profile,
            None if self.before.is_some() => DiffKind::Time,
            None if of_heaps || !trace.heaps.all().is_empty() => DiffKind::Heap,
            None if !trace.profile.is_empty() && trace.timeline.is_empty() => DiffKind::Profile,
            None => DiffKind::Time,
        });
        let of_a_pair =
            self.base_from_ns.or(self.base_to_ns).is_some() || self.base_file.is_some() || self.shares.is_some();
        if self.before.is_some() && (kind != DiffKind::Time || of_heaps || of_a_pair) {
            return Err(Error::usage("--before compares the time of runs, and takes no heap, measure, base or shares"));
        }
        let misplaced = match kind {
            DiffKind::Time | DiffKind::Heap if self.measure.is_some() => {
                "a measure applies only when comparing profiles"
            }
            DiffKind::Profile | DiffKind::Heap if of_time => "a track, or folding, applies only when comparing time",
            DiffKind::Heap if of_sides => "a range or a file applies only when comparing time or profiles",
            _ => return Ok(kind),
        };
        Err(Error::usage(format!("{misplaced}: say so with --kind")))
    }
}

impl Query for DiffQuery {
    type Answer = Diff;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Diff> {
        let kind = self.kind(trace)?;
        let Self { names, table, file, from_ns, to_ns, shares, track, measure, fold, after, .. } = self;
        let mut base = ProfileSide { file: self.base_file, from_ns: self.base_from_ns, to_ns: self.base_to_ns };
        match kind {
            DiffKind::Time => {
                let scope = TimeScope { from_ns, to_ns, track, file, kind: self.slices, ..TimeScope::default() };
                if let Some(before) = self.before {
                    let query = DiffRunsQuery { scope, before, after, names, table, fold };
                    return Ok(Diff::Runs(query.answer(trace, pace).await?.into()));
                }
                let query = DiffTimeQuery { scope, names, table, base: Some(base), base_file: None, shares, fold };
                Ok(Diff::Time(query.answer(trace, pace).await?.into()))
            }
            DiffKind::Profile => {
                let mut view = ProfileView { measure, file, from_ns, to_ns, shares, ..ProfileView::default() };
                if !base.has_range() {
                    [base.file, view.file] = file_pair(&view.files(trace)?, "the measure", base.file, file)?.map(Some);
                }
                let view = ProfileView { base: Some(base), ..view };
                TopQuery { view, table, names, key: None }.answer(trace, pace).await.map(Diff::Profile)
            }
            DiffKind::Heap => {
                let query =
                    DiffHeapsQuery { heap: self.heap, base: self.base, name: names.name.or(names.filter), table };
                query.answer(trace, pace).await.map(Diff::Heap)
            }
        }
    }
}
