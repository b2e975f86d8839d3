//! Time by name in one file or range against another.

use hashbrown::HashSet;

use super::names::NameFilter;
use super::narrowing::Narrowing;
use super::scope::{SliceKind, TimeScope};
use super::totals::TimeTotals;
use crate::base::memory;
use crate::base::names::NameId;
use crate::query::prelude::*;
use crate::query::profile::{Keys, ProfileSide, rank_as_work};
use crate::query::table::{Field, Table};
use crate::timeline::analysis::{GroupKey, Total};
use crate::timeline::{Timeline, TrackId};

/// Time by name in `file` against `baseFile`. Of two files, these are the second and the first unless told.
#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct DiffTimeQuery {
    #[serde(flatten)]
    pub scope: TimeScope,
    #[serde(flatten)]
    pub names: NameFilter,
    #[serde(flatten)]
    pub table: Table,
    pub base_file: Option<usize>,
    /// Its file, as above; or with a range, that range against the question's own, both on the trace's clock.
    pub base: Option<ProfileSide>,
    /// Scales the base's times to the same sum, for runs of different lengths.
    pub shares: Option<bool>,
    /// Names count with `#` for their numbers.
    pub fold: Option<bool>,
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
    /// For samples, where the function is defined, and its key.
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<u32>,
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

    fn row(&self, trace: &OpenTrace, of: &TimeTotals, key: u32) -> TimeDiffRow {
        TimeDiffRow {
            name: of.name(trace, key).to_owned(),
            source: of.keys.source(trace, key),
            key: of.keys.function(key),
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

/// The base and the file that is compared with it, among the `files` that have `what` is compared.
pub fn file_pair(files: &[usize], what: &str, base: Option<usize>, later: Option<usize>) -> Result<[usize; 2]> {
    if let Some(file) = base.into_iter().chain(later).find(|file| !files.contains(file)) {
        return Err(Error::not_found(format!("there is no file {file} that has {what}")));
    }
    match (files, base, later) {
        ([] | [_], ..) => Err(Error::usage(format!("a comparison takes two files that have {what}, or two ranges"))),
        (_, Some(base), Some(later)) => Ok([base, later]),
        (&[first, second], ..) if base == Some(second) || later == Some(first) => Ok([second, first]),
        (&[first, second], ..) => Ok([first, second]),
        _ => Err(Error::usage(format!(
            "{} files have {what}, and a comparison takes two: name the earlier runs with --before, or choose two with \
             --base-file N and --file N",
            files.len()
        ))),
    }
}

impl DiffTimeQuery {
    /// The same tracks and kind of slices on each side.
    async fn sides(&self, trace: &OpenTrace, pace: &Pace) -> Result<[TimeScope; 2]> {
        let (base, mut scope) = (self.base.clone().unwrap_or_default(), self.scope.clone());
        let base_file = base.file.or(self.base_file);
        if !base.has_range() || base_file.is_some_and(|file| scope.file != Some(file)) {
            scope.tracks = scope.tracks.as_deref().map(|tracks| namesakes(&trace.timeline, tracks)).transpose()?;
        }
        let sides = if base.has_range() {
            let (file, from_ns, to_ns) = (base_file.or(scope.file), base.from_ns, base.to_ns);
            [TimeScope { file, from_ns, to_ns, ..scope.clone() }, scope.clone()]
        } else {
            scope.in_each(file_pair(&trace.timeline.files_with_tracks(), "a timeline", base_file, scope.file)?, trace)
        };
        let [base, later] = [sides[0].chosen(trace, pace).await?.kinds, sides[1].chosen(trace, pace).await?.kinds];
        let shared = base.iter().find(|kind| later.contains(kind));
        let kind = scope.kind.or(shared.or(base.first()).or(later.first()).copied()).unwrap_or(SliceKind::Thread);
        Ok(sides.map(|side| TimeScope { kind: Some(kind), ..side }))
    }
}

/// The tracks of all files that have the name of one of these.
pub(super) fn namesakes(timeline: &Timeline, tracks: &[u32]) -> Result<Vec<u32>> {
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
        let keys = [before.chosen(trace, pace).await?.keys(trace), after.chosen(trace, pace).await?.keys(trace)];
        let keys = if keys.contains(&Keys::SliceNames) { Keys::SliceNames } else { Keys::Functions };
        let narrowing = Narrowing { fold: self.fold, ..Narrowing::default() };
        let totals = async |side: &TimeScope, pace: Pace| match narrowing.folds() && keys == Keys::SliceNames {
            true => side.grouped(trace, (&narrowing, &None), &GroupKey::Name, &pace).await,
            false => side.totals(trace, keys, &pace).await,
        };
        let (base, later) = (totals(&before, pace.part(0.0, 0.5)).await?, totals(&after, pace.part(0.5, 1.0)).await?);
        let factor = (self.shares == Some(true)).then(|| later.whole.self_ns as f64 / base.whole.self_ns.max(1) as f64);
        let scaled = |ns: i64| factor.map_or(ns, |factor| (ns as f64 * factor).round() as i64);
        let (named, base, later) = (&*later, &base.rows, &later.rows);

        memory::need((base.len() + later.len()) as u64 * size_of::<(u32, Change)>() as u64)?;
        let mut changes = Vec::with_capacity(base.len() + later.len());
        // Both are in the order of their keys.
        let (mut base, mut later) = (base.iter().peekable(), later.iter().peekable());
        while let Some(name) = base.peek().into_iter().chain(later.peek()).map(|entry| entry.0).min() {
            let [base, later] = [&mut base, &mut later]
                .map(|side| side.next_if(|entry| entry.0 == name).map_or(Total::default(), |entry| entry.1));
            let base = Total { total_ns: scaled(base.total_ns), self_ns: scaled(base.self_ns), ..base };
            changes.push((name, Change { base, later }));
        }
        let (name, change) = (|at: usize| named.name(trace, changes[at].0), |at: usize| &changes[at].1);
        let fields = [
            // Callers grow with what they call, so only self time says where the change lies.
            Field::Number("selfNsDelta", &|at| rank_as_work(name(at), change(at).self_ns_delta())),
            Field::Number("totalNsDelta", &|at| rank_as_work(name(at), change(at).total_ns_delta())),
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
        let row = |at| change(at).row(trace, named, changes[at].0);
        let Rows { total, rows } = self.names.page(self.table, (changes.len(), &name), &fields, &[], row, pace).await?;
        Ok(TimeDiff { total, rows, before, after })
    }
}
