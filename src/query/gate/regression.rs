//! The budget on how much longer a name's slices take than in earlier runs.

use super::limit::Budget;
use super::{Check, names, time};
use crate::query::prelude::*;
use crate::query::timeline::{Picked, Run, RunChange, RunDetails, RunVerdict, TimeScope, causes, too_few_runs};
use crate::timeline::analysis::{SearchField, ShiftTest};

/// Keeps a rise of exactly the limit from passing it by the last bit of a division.
const PERCENT_STEPS: f64 = 1e6;

#[derive(Debug, Serialize, Tsify)]
pub struct Regression {
    /// Of the runs' median lengths.
    #[serde(flatten)]
    length: RunChange,
    /// It has causes only if the budget is exceeded.
    #[serde(flatten)]
    details: RunDetails,
}

pub async fn judge(
    trace: &OpenTrace,
    (scope, files): (&TimeScope, &[Vec<usize>; 2]),
    name: &str,
    limit_percent: f64,
    pace: &Pace,
) -> Result<Check> {
    let is_named = |text: &str, _| names::matches(name, text);
    let named = trace.timeline.find(&[SearchField::Name], &is_named, &pace.part(0.0, 0.0)).await;
    let mut scope = scope.clone();
    // Runs are alike only on one kind of slices.
    for &file in files.iter().flatten() {
        if scope.kind.is_none() {
            let found = time::measure(trace, &scope.moved_to(file, 0, trace), &named, &pace.part(0.0, 0.0)).await?;
            scope.kind = found.map(|found| found.0);
        }
    }
    let (mut sides, mut absent, share) =
        ([Vec::new(), Vec::new()], None, 0.5 / (files[0].len() + files[1].len()) as f64);
    for (done, &file) in files.iter().flatten().enumerate() {
        let (scope, pace) = (scope.moved_to(file, 0, trace), pace.part(done as f64 * share, (done + 1) as f64 * share));
        let set = scope.chosen(trace, &pace).await?.summed(trace);
        let run = Run::new(file, Picked { set, test: Box::new(|slice| named.includes(slice)) }, &pace).await?;
        if run.median_ns().is_none() && absent.is_none() {
            absent = Some(format!(
                "{} has {}",
                trace.files[file].name,
                time::absence(trace, &scope, name, &named, &pace).await?
            ));
        }
        sides[usize::from(done >= files[0].len())].push(run);
    }

    let [mut before, mut after] = sides.each_ref().map(|side| Vec::from_iter(side.iter().filter_map(Run::median_ns)));
    let (mut test, runs) = (ShiftTest::default(), [before.len(), after.len()]);
    let shift = test.compare(&mut before, &mut after);
    let (length, is_on_both_sides) = (RunChange::from(shift), !runs.contains(&0));
    let actual = if is_on_both_sides { (shift.change() * 100.0 * PERCENT_STEPS).round() / PERCENT_STEPS } else { 0.0 };
    let passed = actual <= limit_percent || length.verdict != RunVerdict::Slower;
    let causes = if passed { Vec::new() } else { causes(trace, &sides, &pace.part(0.5, 1.0)).await? };
    let check = Check {
        limit: limit_percent,
        actual,
        passed,
        regression: Some(Regression { length, details: RunDetails::new(&sides, causes) }),
        ..Check::new(Budget::MaxRegression, name, 0, 0, files[1][0], trace)
    };
    let all_runs = files.each_ref().map(Vec::len);
    Ok(match absent {
        _ if !test.can_tell(all_runs) => Check { unseen: Some(too_few_runs(all_runs)), ..check },
        Some(why) if is_on_both_sides && !test.can_tell(runs) => {
            Check { unseen: Some(format!("{why}, which leaves {}", too_few_runs(runs))), ..check }
        }
        Some(why) => check.missing(why),
        None => check,
    })
}
