//! The gate: budgets on time and on heaps, which never pass on what the recording does not show.

mod heaps;
mod limit;
mod names;
mod regression;
mod time;

use heaps::{BlamedChain, Heaps};
use limit::{Budget, Limit};
use regression::Regression;
use time::FileCheck;

use super::timeline::{Runs, SliceKind, SliceRow, TimeScope};
use crate::base::error::ErrorKind;
use crate::query::prelude::*;

#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct CheckQuery {
    max_count: Vec<Limit>,
    max_bytes: Vec<Limit>,
    max_growth: Vec<Limit>,
    max_growth_bytes: Vec<Limit>,
    max_duration: Vec<Limit>,
    max_total: Vec<Limit>,
    /// In percent. It needs `before`.
    max_regression: Vec<Limit>,
    /// The files of earlier runs, from 0. Budgets are judged on `after`, or else on all others.
    before: Option<Vec<usize>>,
    after: Option<Vec<usize>>,
    no_leaks: Option<bool>,
    /// A name that the recording does not know counts as 0.
    allow_missing: Option<bool>,
    /// A recording that lost something is judged on the rest.
    allow_partial: Option<bool>,
    /// What is blamed may quote the program's data, such as the keys of maps.
    with_values: Option<bool>,
    heap: Option<usize>,
    base: Option<usize>,
    /// From each file's own start.
    from_ns: Option<Ns>,
    to_ns: Option<Ns>,
    track: Option<String>,
    process: Option<String>,
    file: Option<usize>,
    kind: Option<SliceKind>,
}

#[derive(Debug, Serialize, Tsify)]
pub struct Checks {
    passed: bool,
    checks: Vec<Check>,
    /// What the recording lost, a sentence each.
    partial: Vec<String>,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Check {
    budget: Budget,
    name: String,
    limit: f64,
    /// For time, that of the worst file; for a regression, the rise in percent.
    actual: f64,
    /// Whether the name is known; for time, in every file.
    found: bool,
    passed: bool,
    /// Why it could not be judged, as a sentence.
    #[serde(skip_serializing_if = "Option::is_none")]
    unseen: Option<String>,
    /// The file that `actual` is from.
    file: usize,
    file_name: String,
    /// For time, each file alone.
    files: Vec<FileCheck>,
    /// For a failure, what to blame.
    #[serde(skip_serializing_if = "Option::is_none")]
    slice: Option<SliceRow>,
    #[serde(skip_serializing_if = "Option::is_none")]
    chain: Option<BlamedChain>,
    /// For `no-leaks`, the verdict and its first leak in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    sentence: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    regression: Option<Regression>,
}

impl Check {
    fn new(budget: Budget, name: &str, limit: i64, actual: i64, file: usize, trace: &OpenTrace) -> Self {
        Self {
            budget,
            name: name.to_owned(),
            limit: limit as f64,
            actual: actual as f64,
            found: true,
            passed: actual <= limit,
            unseen: None,
            file,
            file_name: trace.files[file].name.clone(),
            files: Vec::new(),
            slice: None,
            chain: None,
            sentence: None,
            regression: None,
        }
    }

    fn missing(self, why: String) -> Self {
        Self { found: false, unseen: Some(why), ..self }
    }
}

impl Query for CheckQuery {
    type Answer = Checks;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Checks> {
        let limits = self.limits()?;
        let no_leaks = self.no_leaks == Some(true);
        if limits.is_empty() && !no_leaks {
            return Err(Error::usage("give at least one budget; see tideroot check --help"));
        }
        let Self { from_ns, to_ns, file, kind, .. } = self;
        let (track, process) = (self.track.clone(), self.process.clone());
        let scope = TimeScope { from_ns, to_ns, track, process, tracks: None, file, kind };
        let has_heaps = no_leaks || limits.iter().any(|limit| !limit.0.is_time());
        let heaps =
            has_heaps.then(|| Heaps::new(trace, self.heap, self.base, self.with_values == Some(true))).transpose()?;
        let has_time = limits.iter().any(|limit| limit.0.is_time());
        let files =
            if has_time || self.before.is_some() { self.sides(trace, &scope, has_heaps)? } else { Default::default() };

        let (mut checks, share) = (Vec::new(), 1.0 / (limits.len() + usize::from(no_leaks)) as f64);
        let part = |done: usize| pace.part(done as f64 * share, (done + 1) as f64 * share);
        for &(budget, name, limit) in &limits {
            let (pace, whole) = (part(checks.len()), limit.round() as i64);
            checks.push(match heaps.filter(|_| !budget.is_time()) {
                Some(heaps) => heaps.judge(budget, name, whole, &pace).await?,
                None if budget == Budget::MaxRegression => {
                    regression::judge(trace, (&scope, &files), name, limit, &pace).await?
                }
                None => time::judge(trace, (&scope, &files[1]), budget, name, whole, &pace).await?,
            });
        }
        if let Some(heaps) = heaps.filter(|_| no_leaks) {
            checks.push(heaps.judge_leaks(&part(checks.len())).await?);
        }

        let mut partial = losses(trace, file.filter(|_| !has_heaps));
        partial.extend(heaps.and_then(Heaps::shortfall));
        self.conclude(checks, partial)
    }
}

impl CheckQuery {
    fn limits(&self) -> Result<Vec<(Budget, &str, f64)>> {
        let given = [
            (Budget::MaxCount, &self.max_count),
            (Budget::MaxBytes, &self.max_bytes),
            (Budget::MaxGrowth, &self.max_growth),
            (Budget::MaxGrowthBytes, &self.max_growth_bytes),
            (Budget::MaxDuration, &self.max_duration),
            (Budget::MaxTotal, &self.max_total),
            (Budget::MaxRegression, &self.max_regression),
        ];
        let each = given.into_iter().flat_map(|(budget, limits)| limits.iter().map(move |limit| (budget, limit)));
        each.map(|(budget, limit)| limit.read(budget).map(|(name, limit)| (budget, name, limit))).collect()
    }

    /// The files of the earlier runs, and those whose time is judged.
    fn sides(&self, trace: &OpenTrace, scope: &TimeScope, has_heaps: bool) -> Result<[Vec<usize>; 2]> {
        let timed = time::judged_files(trace, scope)?;
        let has_heap = |files: &[usize]| trace.heaps.all().iter().any(|heap| files.contains(&heap.info.file));
        match (&self.before, self.max_regression.is_empty()) {
            (None, true) => Ok([Vec::new(), timed]),
            (None, false) => Err(Error::usage("--max-regression needs the earlier runs: name them with --before")),
            (Some(_), true) => Err(Error::usage("--before is for --max-regression, and there is no such budget")),
            (Some(before), _) if has_heaps && has_heap(before) => {
                Err(Error::usage("the --before files hold heaps too: judge heaps in a check of their own"))
            }
            (Some(before), _) => {
                Runs { scope: scope.clone(), before: before.clone(), after: self.after.clone() }.sides(trace, &timed)
            }
        }
    }

    /// A budget that is exceeded fails whatever was not seen. Otherwise only a whole view can pass.
    fn conclude(&self, mut checks: Vec<Check>, partial: Vec<String>) -> Result<Checks> {
        let passed = checks.iter().all(|check| check.passed);
        for check in &mut checks {
            let is_excused = !check.found && self.allow_missing == Some(true);
            let Some(why) = check.unseen.as_ref().filter(|_| !is_excused) else { continue };
            match (passed, check.found) {
                (false, _) => check.passed = false,
                // What was lost may well be why a name is missing.
                _ if !partial.is_empty() && self.allow_partial != Some(true) => break,
                (true, true) => return Err(Error::usage(why)),
                (true, false) => return Err(Error::not_found(format!("{why}; --allow-missing counts it as 0"))),
            }
        }
        if passed && !partial.is_empty() && self.allow_partial != Some(true) {
            let lost = partial.join("; ");
            let message = format!("a partial recording cannot pass ({lost}); --allow-partial judges what was read");
            return Err(Error::new(ErrorKind::Partial, message));
        }
        Ok(Checks { passed, checks, partial })
    }
}

/// What one file lost, or any.
fn losses(trace: &OpenTrace, file: Option<usize>) -> Vec<String> {
    let losses = trace.losses().filter(|loss| file.zip(loss.file).is_none_or(|(wanted, file)| wanted == file));
    let named = losses.map(|loss| match loss.file.and_then(|file| trace.files.get(file)) {
        Some(file) => format!("{}: {}", file.name, loss.message()),
        None => loss.message(),
    });
    named.collect()
}
