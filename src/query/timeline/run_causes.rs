//! One name in each run, and what within its slices takes longer than it did.

use super::narrowing::{Naming, Narrowing, Picked};
use super::runs::{RunVerdict, Runs};
use super::scope::TimeScope;
use crate::base::names::NameId;
use crate::base::sort;
use crate::query::prelude::*;
use crate::timeline::Slice;
use crate::timeline::analysis::{Group, GroupKey, ShiftTest};

/// A cause is sought in the middle half of a run's slices: the first slow call, or a stall, does not move their median.
const QUARTILES: [u64; 3] = [25, 50, 75];

const LISTED_CAUSES: usize = 5;

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct RunRow {
    pub file: usize,
    pub count: u64,
    pub unfinished: u64,
    /// Null if the run has no such slice.
    pub median_ns: Option<Ns>,
    pub self_ns: Ns,
}

/// A name in or below the slices, with its self time in a typical one of them, as `why` gives it for a single slice.
#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct RunCause {
    name: String,
    /// In the later runs.
    self_ns: Ns,
    /// In the earlier ones.
    typical_self_ns: Ns,
    excess_ns: Ns,
    verdict: RunVerdict,
}

/// The slices of one name in one run.
pub struct Run<'a> {
    file: usize,
    slices: Picked<'a>,
    group: Option<Group>,
}

impl<'a> Run<'a> {
    pub async fn new(file: usize, slices: Picked<'a>, pace: &Pace) -> Result<Self> {
        let mut as_one = |slice: &Slice| (slices.test)(slice).then_some(NameId::EMPTY);
        let group = slices.set.groups(&mut as_one, &GroupKey::Name, QUARTILES, pace).await?.rows.pop();
        Ok(Self { file, slices, group })
    }

    pub fn median_ns(&self) -> Option<i64> {
        self.group.map(|group| group.percentiles_ns[1])
    }

    pub fn row(&self) -> RunRow {
        let (total, median_ns) = (self.group.map(|group| group.total).unwrap_or_default(), self.median_ns().map(Ns));
        RunRow {
            file: self.file,
            count: total.count,
            unfinished: total.unfinished,
            median_ns,
            self_ns: Ns(total.self_ns),
        }
    }

    /// The mean self time of each name within one of the middle half of the slices.
    async fn typical_parts(&self, naming: &Naming, pace: &Pace) -> Result<Vec<(NameId, i64)>> {
        let (Picked { set, test }, [shortest, _, longest]) =
            (&self.slices, self.group.map_or([0; 3], |group| group.percentiles_ns));
        let (mut within_depth, mut count) = (None, 0);
        let mut name_of = |slice: &Slice| {
            within_depth = within_depth.filter(|&depth| depth < slice.depth);
            if within_depth.is_none() && (shortest..=longest).contains(&set.range.clip(slice)) && test(slice) {
                (within_depth, count) = (Some(slice.depth), count + 1);
            }
            within_depth.map(|_| naming.of(set, slice))
        };
        let groups = set.groups(&mut name_of, &GroupKey::Name, QUARTILES, pace).await?;
        Ok(groups.rows.iter().map(|group| (group.name, group.total.self_ns / count)).collect())
    }
}

/// Those that grew most. Names are folded, since serial numbers differ from run to run.
pub async fn causes(trace: &OpenTrace, sides: &[Vec<Run<'_>>; 2], pace: &Pace) -> Result<Vec<RunCause>> {
    let (naming, mut parts, mut runs) = (Naming::new(trace, true, pace).await?, Vec::new(), [0; 2]);
    for (side, of_side) in sides.iter().enumerate() {
        for run in of_side.iter().filter(|run| run.group.is_some()) {
            let typical = run.typical_parts(&naming, &pace.part(1.0, 1.0)).await?;
            parts.extend(typical.into_iter().map(|(name, self_ns)| (name, side, self_ns)));
            runs[side] += 1;
        }
    }
    if runs.contains(&0) {
        return Ok(Vec::new());
    }
    sort::by_numbers(&mut parts, |part| (part.0.0.into(), 0));
    let (mut test, mut causes) = (ShiftTest::default(), Vec::new());
    for of_name in parts.chunk_by(|a, b| a.0 == b.0) {
        let [mut before, mut after] = [0, 1].map(|side| {
            let figures = of_name.iter().filter(|part| part.1 == side).map(|part| part.2);
            Vec::from_iter(figures.chain(std::iter::repeat(0)).take(runs[side]))
        });
        let shift = test.compare(&mut before, &mut after);
        if shift.after > shift.before {
            let name = naming.folded(of_name[0].0).unwrap_or_default().to_owned();
            let (self_ns, typical_self_ns, excess_ns) =
                (Ns(shift.after), Ns(shift.before), Ns(shift.after - shift.before));
            let at = causes.partition_point(|cause: &RunCause| cause.excess_ns >= excess_ns);
            causes.insert(at, RunCause { name, self_ns, typical_self_ns, excess_ns, verdict: shift.into() });
            causes.truncate(LISTED_CAUSES);
        }
        pace.pause(1.0).await;
    }
    Ok(causes)
}

#[derive(Debug, Deserialize, Tsify)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct RunDetailsQuery {
    /// Its range counts from each file's own start.
    #[serde(flatten)]
    scope: TimeScope,
    /// The files of the earlier runs, from 0.
    before: Vec<usize>,
    /// Those of the later ones; unless given, all others.
    after: Option<Vec<usize>>,
    exact_name: String,
    /// `exactName` has `#` for its numbers.
    fold: Option<bool>,
}

#[derive(Debug, Serialize, Tsify)]
pub struct RunDetails {
    pub before: Vec<RunRow>,
    pub after: Vec<RunRow>,
    pub causes: Vec<RunCause>,
}

impl RunDetails {
    pub fn new(sides: &[Vec<Run>; 2], causes: Vec<RunCause>) -> Self {
        let [before, after] = sides.each_ref().map(|side| side.iter().map(Run::row).collect());
        Self { before, after, causes }
    }
}

impl Query for RunDetailsQuery {
    type Answer = RunDetails;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<RunDetails> {
        let narrowing = Narrowing { fold: self.fold, ..Narrowing::default() };
        let (named, mut sides) = (narrowing.known(trace, &self.exact_name)?, [Vec::new(), Vec::new()]);
        let runs = Runs { scope: self.scope, before: self.before, after: self.after };
        for (side, scopes) in runs.scopes(trace, pace).await?.iter().enumerate() {
            let pace = pace.part(side as f64 / 2.0, side as f64 / 2.0);
            for scope in scopes {
                let set = scope.chosen(trace, &pace).await?.summed(trace);
                let slices = narrowing.pick(trace, set, &named, &pace).await?;
                sides[side].push(Run::new(scope.file.unwrap_or(0), slices, &pace).await?);
            }
        }
        Ok(RunDetails::new(&sides, causes(trace, &sides, pace).await?))
    }
}
