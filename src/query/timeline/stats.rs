//! Time by name, and the callers and callees of one name.

use super::grouping::ArgumentPathsQuery;
use super::names::NameFilter;
use super::narrowing::{Narrowing, group_key};
use super::scope::{SliceKind, TimeScope};
use super::totals::{TimeTotals, no_slices};
use crate::query::prelude::*;
use crate::query::profile::{Keys, rank_as_work};
use crate::query::table::{Field, Table};
use crate::timeline::analysis::{GroupKey, Total};

/// In the note that no slice has an argument.
const OFFERED_PATHS: usize = 12;

#[derive(Debug, Deserialize, Tsify)]
#[serde(deny_unknown_fields)]
pub struct StatsQuery {
    #[serde(flatten)]
    scope: TimeScope,
    #[serde(flatten)]
    names: NameFilter,
    #[serde(flatten)]
    table: Table,
    #[serde(flatten)]
    narrowing: Narrowing,
    /// A row, with percentiles, for each name and value of `args.PATH`, `track`, `process`, `category` or `file`; or
    /// with `name`, for each name.
    by: Option<String>,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Stats {
    total: u64,
    rows: Vec<StatsRow>,
    /// The kind of slices that was summed.
    kind: SliceKind,
    /// The slices or samples, and their self time over all names, whatever the filter.
    count: u64,
    self_ns: Ns,
    /// Why there are no rows, where that is not plain.
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct TimeRow {
    name: String,
    /// For samples, where the function is defined, and its key.
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<u32>,
    /// Of slices, or of samples.
    count: u64,
    /// How many of them never end, and count to the end of their file.
    unfinished: u64,
    /// A slice below another of its row adds nothing to it.
    total_ns: Ns,
    /// Adds every slice.
    sum_ns: Ns,
    /// These two are null for samples, which do not tell one call from the next.
    mean_ns: Option<Ns>,
    max_ns: Option<Ns>,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct StatsRow {
    #[serde(flatten)]
    time: TimeRow,
    self_ns: Ns,
    /// Its part of all names' self time, from 0 to 1.
    self_share: f64,
    /// With `by`, the value as text; null for the slices that have none.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[tsify(type = "string | null")]
    group: Option<Option<String>>,
    /// Of slices that are grouped, folded or narrowed.
    #[serde(skip_serializing_if = "Option::is_none")]
    p50_ns: Option<Ns>,
    #[serde(skip_serializing_if = "Option::is_none")]
    p95_ns: Option<Ns>,
    #[serde(skip_serializing_if = "Option::is_none")]
    p99_ns: Option<Ns>,
}

async fn page<R>(
    trace: &OpenTrace,
    totals: &TimeTotals,
    names: &NameFilter,
    table: Table,
    row: impl Fn(TimeRow, usize) -> R,
    pace: &Pace,
) -> Result<Rows<R>> {
    let (keys, rows) = (totals.keys, &totals.rows);
    let (name, value) = (|at: usize| totals.name(trace, rows[at].0), |at| totals.value(at).unwrap_or_default());
    let percentile = |at, which| totals.percentile_ns(at, which).unwrap_or(0);
    let fields = [
        Field::Number("totalNs", &|at| rank_as_work(name(at), rows[at].1.total_ns)),
        Field::Number("count", &|at| rows[at].1.count as i64),
        Field::Number("meanNs", &|at| rows[at].1.mean_ns()),
        Field::Number("maxNs", &|at| rows[at].1.max_ns),
        Field::Number("selfNs", &|at| rank_as_work(name(at), rows[at].1.self_ns)),
        Field::Number("sumNs", &|at| rows[at].1.sum_ns),
        Field::Number("unfinished", &|at| rows[at].1.unfinished as i64),
        Field::Number("p50Ns", &|at| percentile(at, 0)),
        Field::Number("p95Ns", &|at| percentile(at, 1)),
        Field::Number("p99Ns", &|at| percentile(at, 2)),
    ];
    let row = |at: usize| {
        let ((key, total), of_calls) = (rows[at], |ns| (keys == Keys::SliceNames).then_some(Ns(ns)));
        let time = TimeRow {
            name: name(at).to_owned(),
            source: keys.source(trace, key),
            key: keys.function(key),
            count: total.count,
            unfinished: total.unfinished,
            total_ns: Ns(total.total_ns),
            sum_ns: Ns(total.sum_ns),
            mean_ns: of_calls(total.mean_ns()),
            max_ns: of_calls(total.max_ns),
        };
        row(time, at)
    };
    names.page(table, (rows.len(), &name), &fields, &[Field::Text("group", &value)], row, pace).await
}

impl StatsQuery {
    /// `None` for plain totals by name, which are quicker and are remembered from range to range.
    fn key(&self, trace: &OpenTrace) -> Result<Option<GroupKey>> {
        let needs_each_slice = |sort: &str| ["p50", "p95", "p99"].contains(&sort.trim_end_matches("Ns"));
        let by_name = !self.narrowing.is_none() || self.table.sort.as_deref().is_some_and(needs_each_slice);
        self.by.as_deref().map_or(Ok(by_name.then_some(GroupKey::Name)), |by| group_key(trace, by).map(Some))
    }

    async fn absence(self, trace: &OpenTrace, path: &str, pace: &Pace) -> Result<String> {
        let paths = ArgumentPathsQuery { scope: self.scope, name: self.names.name }.answer(trace, pace).await?;
        let offered: Vec<_> =
            paths.into_iter().map(|other| other.0).filter(|other| other != path).take(OFFERED_PATHS).collect();
        let offer = if offered.is_empty() { String::new() } else { format!("; there are {}", offered.join(", ")) };
        Ok(format!("none of these slices has the argument \"{path}\"{offer}"))
    }
}

impl Query for StatsQuery {
    type Answer = Stats;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Stats> {
        let (chosen, key) = (self.scope.chosen(trace, pace).await?, self.key(trace)?);
        let (keys, share) = (chosen.keys(trace), if key.is_some() { 0.2 } else { 1.0 });
        let plain = self.scope.totals(trace, keys, &pace.part(0.0, share)).await?;
        let (Total { count, self_ns, .. }, rest) = (plain.whole, pace.part(share, 1.0));
        let totals = match (&key, keys) {
            (None, _) => plain,
            (Some(key), Keys::SliceNames) => {
                self.scope.grouped(trace, (&self.narrowing, &self.names.name), key, &rest).await?
            }
            (Some(key), _) if key.is_of_tracks() && self.narrowing.is_none() => {
                self.scope.grouped_samples(trace, key, &rest).await?
            }
            _ => return Err(no_slices()),
        };
        let row = |time, at: usize| {
            let [p50_ns, p95_ns, p99_ns] = [0, 1, 2].map(|which| totals.percentile_ns(at, which).map(Ns));
            let group = key.as_ref().filter(|&key| *key != GroupKey::Name).map(|_| totals.value(at).map(str::to_owned));
            let own_ns = totals.rows[at].1.self_ns;
            let self_share = own_ns as f64 / self_ns.max(1) as f64;
            StatsRow { time, self_ns: Ns(own_ns), self_share, group, p50_ns, p95_ns, p99_ns }
        };
        let Rows { total, rows } = page(trace, &totals, &self.names, self.table.clone(), row, pace).await?;
        let note = match key {
            Some(GroupKey::Argument(path)) if totals.rows.is_empty() => {
                Some(self.absence(trace, &path, &pace.part(1.0, 1.0)).await?)
            }
            _ => None,
        };
        Ok(Stats { total, rows, kind: chosen.summed_kind(), count, self_ns: Ns(self_ns), note })
    }
}

#[derive(Clone, Copy, Debug, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub enum Relation {
    Callers,
    Callees,
}

#[derive(Debug, Deserialize, Tsify)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NeighboursQuery {
    #[serde(flatten)]
    scope: TimeScope,
    #[serde(flatten)]
    names: NameFilter,
    #[serde(flatten)]
    narrowing: Narrowing,
    #[serde(flatten)]
    table: Table,
    exact_name: String,
    /// For samples, which of the functions of that name.
    #[tsify(optional)]
    key: Option<u32>,
    relation: Relation,
}

/// For a caller, the named slices that it held; for a callee, its slices that they held.
#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct NeighbourRow {
    #[serde(flatten)]
    time: TimeRow,
    /// Its part of the named slices' total time, from 0 to 1.
    share: f64,
}

impl Query for NeighboursQuery {
    type Answer = Rows<NeighbourRow>;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Self::Answer> {
        let [callers, callees] =
            &*self.scope.neighbours(trace, &self.narrowing, (&self.exact_name, self.key), pace).await?;
        let listed = if let Relation::Callers = self.relation { callers } else { callees };
        let row = |time, at: usize| NeighbourRow {
            time,
            share: listed.rows[at].1.total_ns as f64 / listed.whole.total_ns.max(1) as f64,
        };
        page(trace, listed, &self.names, self.table, row, pace).await
    }
}
