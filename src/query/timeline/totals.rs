//! The rows behind statistics, callers and comparisons: of slices by name, or of CPU samples by function.

use std::rc::Rc;

use super::grouping::GroupFacts;
use super::narrowing::{Naming, Narrowing, Picked};
use super::scope::{Chosen, TimeScope};
use crate::base::names::{NameId, Names};
use crate::base::sort;
use crate::profile::analysis::{SampleSet, Sums, Weighted};
use crate::query::prelude::*;
use crate::query::profile::{Keys, Sides};
use crate::timeline::analysis::{Total, Totals};

pub struct TimeTotals {
    pub keys: Keys,
    /// In the order of their keys, except for grouped samples.
    pub rows: Vec<(u32, Total)>,
    /// What the rows are a part of.
    pub whole: Total,
    pub naming: Naming,
    /// For each row, if they are grouped.
    pub groups: Vec<GroupFacts>,
    pub values: Names,
}

impl TimeTotals {
    pub fn new(keys: Keys, rows: Vec<(u32, Total)>, whole: Total) -> Self {
        Self { keys, rows, whole, naming: Naming::default(), groups: Vec::new(), values: Names::default() }
    }

    pub fn name<'a>(&'a self, trace: &'a OpenTrace, key: u32) -> &'a str {
        self.naming.folded(NameId(key)).unwrap_or_else(|| self.keys.name(trace, key))
    }

    pub fn value(&self, row: usize) -> Option<&str> {
        self.groups.get(row)?.value.map(|value| self.values.get(value))
    }

    /// `which` counts among the percentiles that grouped rows have.
    pub fn percentile_ns(&self, row: usize, which: usize) -> Option<i64> {
        self.groups.get(row)?.percentiles_ns.map(|all| all[which])
    }
}

fn of_names(totals: Totals) -> Vec<(u32, Total)> {
    totals.into_iter().map(|(name, total)| (name.0, total)).collect()
}

/// A sample is no call, so there is no longest one.
fn of_functions(mut sums: Vec<(u32, Sums)>) -> Vec<(u32, Total)> {
    sort::by_numbers(&mut sums, |sums| (sums.0.into(), 0));
    let total = |Sums { own, cumulative, with_recursion }| Total {
        count: cumulative.count.into(),
        total_ns: cumulative.value as i64,
        sum_ns: with_recursion as i64,
        self_ns: own.value as i64,
        ..Total::default()
    };
    sums.into_iter().map(|(key, sums)| (key, total(sums))).collect()
}

async fn weighted(trace: &OpenTrace, own: SampleSet, pace: &Pace) -> Result<Rc<Weighted>> {
    Sides { own, base: None, shares: false }.weighted(trace, &pace.part(0.0, 0.8)).await
}

/// For an option that only slices can meet.
pub(super) fn no_slices() -> Error {
    Error::usage("these are samples, which are grouped only by track, process or file; see top and labels for more")
}

impl Chosen {
    pub fn keys(&self, trace: &OpenTrace) -> Keys {
        if self.sampled(trace).is_some() { Keys::Functions } else { Keys::SliceNames }
    }
}

impl TimeScope {
    /// `keys` are the scope's own, or slice names, which every scope has.
    pub(super) async fn totals(&self, trace: &OpenTrace, keys: Keys, pace: &Pace) -> Result<Rc<TimeTotals>> {
        let add_up = async {
            let chosen = self.chosen(trace, pace).await?;
            let (rows, samples) = match chosen.sampled(trace).filter(|_| keys == Keys::Functions) {
                Some(set) => {
                    let weighted = weighted(trace, set, pace).await?;
                    (of_functions(weighted.functions(&pace.part(0.8, 1.0)).await), Some(weighted.sum().count))
                }
                None => (of_names(chosen.summed(trace).totals(pace).await?), None),
            };
            let mut whole = Total::default();
            rows.iter().for_each(|(_, total)| whole.add(*total));
            Ok(TimeTotals::new(keys, rows, Total { count: samples.map_or(whole.count, u64::from), ..whole }))
        };
        trace.cache.get((self.clone(), keys), add_up).await
    }

    /// Callers and callees. Of several functions with the name, `key` chooses one; by default that with the most time.
    pub(super) async fn neighbours(
        &self,
        trace: &OpenTrace,
        narrowing: &Narrowing,
        (name, key): (&str, Option<u32>),
        pace: &Pace,
    ) -> Result<Rc<[TimeTotals; 2]>> {
        let find = async {
            let chosen = self.chosen(trace, pace).await?;
            let (keys, lists, whole) = match chosen.sampled(trace) {
                None => {
                    let named = narrowing.known(trace, name)?;
                    let Picked { set, test } = narrowing.pick(trace, chosen.summed(trace), &named, pace).await?;
                    let found = set.neighbours(&test, pace).await?;
                    (Keys::SliceNames, [found.callers, found.callees].map(of_names), found.own)
                }
                Some(_) if !narrowing.is_none() => return Err(no_slices()),
                Some(set) => {
                    let totals = self.totals(trace, Keys::Functions, pace).await?;
                    let is_meant = |other| key.is_none_or(|key| key == other) && totals.keys.name(trace, other) == name;
                    let row = totals.rows.iter().filter(|row| is_meant(row.0)).max_by_key(|row| row.1.total_ns);
                    let (weighted, pace) = (weighted(trace, set, pace).await?, pace.part(1.0, 1.0));
                    let lists = match row {
                        Some(&(key, _)) => [weighted.callers(key, &pace).await, weighted.callees(key, &pace).await],
                        None => narrowing.known(trace, name).map(|_| Default::default())?,
                    };
                    (Keys::Functions, lists.map(of_functions), row.map_or(Total::default(), |row| row.1))
                }
            };
            Ok(lists.map(|rows| TimeTotals::new(keys, rows, whole)))
        };
        trace.cache.get((self.clone(), narrowing.clone(), name.to_owned(), key), find).await
    }
}
