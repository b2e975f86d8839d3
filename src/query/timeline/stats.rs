//! Time by name, and the callers and callees of one name.

use super::names::NameFilter;
use super::scope::{SliceKind, TimeScope};
use super::totals::TimeTotals;
use crate::query::prelude::*;
use crate::query::profile::Keys;
use crate::query::table::{Field, Table};
use crate::timeline::analysis::Total;

#[derive(Debug, Deserialize, Tsify)]
#[serde(deny_unknown_fields)]
pub struct StatsQuery {
    #[serde(flatten)]
    scope: TimeScope,
    #[serde(flatten)]
    names: NameFilter,
    #[serde(flatten)]
    table: Table,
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
}

async fn page<R>(
    trace: &OpenTrace,
    &TimeTotals { keys, ref rows, .. }: &TimeTotals,
    names: &NameFilter,
    table: Table,
    row: impl Fn(TimeRow, &Total) -> R,
    pace: &Pace,
) -> Result<Rows<R>> {
    let name = |at: usize| keys.name(trace, rows[at].0);
    let fields = [
        Field::Number("totalNs", &|at| rows[at].1.total_ns),
        Field::Number("count", &|at| rows[at].1.count as i64),
        Field::Number("meanNs", &|at| rows[at].1.mean_ns()),
        Field::Number("maxNs", &|at| rows[at].1.max_ns),
        Field::Number("selfNs", &|at| rows[at].1.self_ns),
        Field::Number("sumNs", &|at| rows[at].1.sum_ns),
        Field::Number("unfinished", &|at| rows[at].1.unfinished as i64),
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
        row(time, &total)
    };
    names.page(table, (rows.len(), &name), &fields, row, pace).await
}

impl Query for StatsQuery {
    type Answer = Stats;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Stats> {
        let chosen = self.scope.chosen(trace, pace).await?;
        let totals = self.scope.totals(trace, chosen.keys(trace), pace).await?;
        let Total { count, self_ns, .. } = totals.whole;
        let row = |time, total: &Total| StatsRow {
            time,
            self_ns: Ns(total.self_ns),
            self_share: total.self_ns as f64 / self_ns.max(1) as f64,
        };
        let Rows { total, rows } = page(trace, &totals, &self.names, self.table, row, pace).await?;
        Ok(Stats { total, rows, kind: chosen.summed_kind(), count, self_ns: Ns(self_ns) })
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
        let [callers, callees] = &*self.scope.neighbours(trace, (&self.exact_name, self.key), pace).await?;
        let listed = if let Relation::Callers = self.relation { callers } else { callees };
        let row = |time, total: &Total| NeighbourRow {
            time,
            share: total.total_ns as f64 / listed.whole.total_ns.max(1) as f64,
        };
        page(trace, listed, &self.names, self.table, row, pace).await
    }
}
