//! Time by name, and the callers and callees of one name.

use std::rc::Rc;

use super::names::NameFilter;
use super::scope::{SliceKind, TimeScope, known_name};
use crate::query::prelude::*;
use crate::query::table::{Field, Table};
use crate::timeline::analysis::{Total, Totals};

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
    /// The slices and their self time over all names, whatever the filter.
    count: u64,
    self_ns: Ns,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct StatsRow {
    name: String,
    count: u64,
    /// How many of them never end, and count to the end of their file.
    unfinished: u64,
    /// A slice below another of its name adds nothing to it.
    total_ns: Ns,
    /// Adds every slice.
    sum_ns: Ns,
    self_ns: Ns,
    mean_ns: Ns,
    max_ns: Ns,
    /// Its part of all names' self time, from 0 to 1.
    self_share: f64,
}

pub async fn totals(trace: &OpenTrace, scope: &TimeScope, pace: &Pace) -> Result<Rc<Totals>> {
    trace.cache.get(scope.clone(), async { scope.chosen(trace, pace).await?.summed(trace).totals(pace).await }).await
}

async fn page<R>(
    trace: &OpenTrace,
    totals: &Totals,
    names: &NameFilter,
    table: Table,
    row: impl Fn(String, &Total) -> R,
    pace: &Pace,
) -> Result<Rows<R>> {
    let name = |at: usize| trace.timeline.names.get(totals[at].0);
    let fields = [
        Field::Number("totalNs", &|at| totals[at].1.total_ns),
        Field::Number("count", &|at| totals[at].1.count as i64),
        Field::Number("meanNs", &|at| totals[at].1.mean_ns()),
        Field::Number("maxNs", &|at| totals[at].1.max_ns),
        Field::Number("selfNs", &|at| totals[at].1.self_ns),
        Field::Number("sumNs", &|at| totals[at].1.sum_ns),
        Field::Number("unfinished", &|at| totals[at].1.unfinished as i64),
    ];
    names.page(table, (totals.len(), &name), &fields, |at| row(name(at).to_owned(), &totals[at].1), pace).await
}

impl Query for StatsQuery {
    type Answer = Stats;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Stats> {
        let kind = self.scope.chosen(trace, pace).await?.summed_kind();
        let totals = totals(trace, &self.scope, pace).await?;
        let mut all = Total::default();
        totals.iter().for_each(|(_, total)| all.add(*total));
        let row = |name, total: &Total| StatsRow {
            name,
            count: total.count,
            unfinished: total.unfinished,
            total_ns: Ns(total.total_ns),
            sum_ns: Ns(total.sum_ns),
            self_ns: Ns(total.self_ns),
            mean_ns: Ns(total.mean_ns()),
            max_ns: Ns(total.max_ns),
            self_share: total.self_ns as f64 / all.self_ns.max(1) as f64,
        };
        let Rows { total, rows } = page(trace, &totals, &self.names, self.table, row, pace).await?;
        Ok(Stats { total, rows, kind, count: all.count, self_ns: Ns(all.self_ns) })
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
    relation: Relation,
}

/// For a caller, the named slices that it held; for a callee, its slices that they held.
#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct NeighbourRow {
    name: String,
    count: u64,
    unfinished: u64,
    /// A slice below another of its row adds nothing to it.
    total_ns: Ns,
    sum_ns: Ns,
    mean_ns: Ns,
    max_ns: Ns,
    /// Its part of the named slices' total time, from 0 to 1.
    share: f64,
}

impl Query for NeighboursQuery {
    type Answer = Rows<NeighbourRow>;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Self::Answer> {
        let name = known_name(trace, &self.exact_name)?;
        let find = async { self.scope.chosen(trace, pace).await?.summed(trace).neighbours(name, pace).await };
        let neighbours = trace.cache.get((self.scope.clone(), name), find).await?;
        let listed = match self.relation {
            Relation::Callers => &neighbours.callers,
            Relation::Callees => &neighbours.callees,
        };
        let row = |name, total: &Total| NeighbourRow {
            name,
            count: total.count,
            unfinished: total.unfinished,
            total_ns: Ns(total.total_ns),
            sum_ns: Ns(total.sum_ns),
            mean_ns: Ns(total.mean_ns()),
            max_ns: Ns(total.max_ns),
            share: total.total_ns as f64 / neighbours.own.total_ns.max(1) as f64,
        };
        page(trace, listed, &self.names, self.table, row, pace).await
    }
}
