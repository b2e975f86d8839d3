//! Time by name, and the callers and callees of one name.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::scope::{SliceKind, TimeScope, known_name};
use super::sorting::{Column, NameTable};
use crate::base::error::Result;
use crate::base::steps::Pace;
use crate::query::{Ns, Query, Rows};
use crate::timeline::analysis::{Total, Totals};
use crate::trace::Trace;

const COLUMNS: [Column<Total>; 5] = [
    ("totalNs", |total| total.total_ns),
    ("count", |total| total.count as i64),
    ("meanNs", Total::mean_ns),
    ("maxNs", |total| total.max_ns),
    ("selfNs", |total| total.self_ns),
];

#[derive(Debug, Deserialize, Tsify)]
pub struct StatsQuery {
    #[serde(flatten)]
    scope: TimeScope,
    #[serde(flatten)]
    table: NameTable,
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
    total_ns: Ns,
    self_ns: Ns,
    mean_ns: Ns,
    max_ns: Ns,
    /// Its part of all names' self time, from 0 to 1.
    self_share: f64,
}

pub async fn totals(trace: &Trace, scope: &TimeScope, pace: &Pace) -> Result<Rc<Totals>> {
    trace
        .memo
        .get(format!("{scope:?}"), async { Ok(scope.chosen(trace, pace).await?.summed(trace).totals(pace).await) })
        .await
}

impl Query for StatsQuery {
    type Answer = Stats;

    async fn answer(self, trace: &Trace, pace: &Pace) -> Result<Stats> {
        let kind = self.scope.chosen(trace, pace).await?.summed_kind();
        let totals = totals(trace, &self.scope, pace).await?;
        let mut all = Total::default();
        totals.iter().for_each(|(_, total)| all.add(*total));
        let Rows { total, rows } =
            self.table.page(&trace.timeline.names, &totals, &COLUMNS, |name, total| StatsRow {
                name,
                count: total.count,
                total_ns: Ns(total.total_ns),
                self_ns: Ns(total.self_ns),
                mean_ns: Ns(total.mean_ns()),
                max_ns: Ns(total.max_ns),
                self_share: total.self_ns as f64 / all.self_ns.max(1) as f64,
            })?;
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
#[serde(rename_all = "camelCase")]
pub struct NeighboursQuery {
    #[serde(flatten)]
    scope: TimeScope,
    #[serde(flatten)]
    table: NameTable,
    exact_name: String,
    relation: Relation,
}

/// For a caller, the named slices that it held; for a callee, its slices that they held.
#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct NeighbourRow {
    name: String,
    count: u64,
    total_ns: Ns,
    mean_ns: Ns,
    max_ns: Ns,
    /// Its part of the named slices' total time, from 0 to 1.
    share: f64,
}

impl Query for NeighboursQuery {
    type Answer = Rows<NeighbourRow>;

    async fn answer(self, trace: &Trace, pace: &Pace) -> Result<Self::Answer> {
        let name = known_name(trace, &self.exact_name)?;
        let find = async { Ok(self.scope.chosen(trace, pace).await?.summed(trace).neighbours(name, pace).await) };
        let neighbours = trace.memo.get(format!("{:?} {name:?}", self.scope), find).await?;
        let mut own = neighbours.outermost;
        neighbours.callers.iter().for_each(|(_, total)| own.add(*total));
        let listed = match self.relation {
            Relation::Callers => &neighbours.callers,
            Relation::Callees => &neighbours.callees,
        };
        self.table.page(&trace.timeline.names, listed, &COLUMNS[..4], |name, total| NeighbourRow {
            name,
            count: total.count,
            total_ns: Ns(total.total_ns),
            mean_ns: Ns(total.mean_ns()),
            max_ns: Ns(total.max_ns),
            share: (total.total_ns as f64 / own.total_ns.max(1) as f64).min(1.0),
        })
    }
}
