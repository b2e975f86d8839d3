//! Budgets on time. Each file is judged alone, on one kind of slices.

use super::limit::Budget;
use super::{Check, names};
use crate::query::prelude::*;
use crate::query::timeline::{SliceKind, SliceRow, TimeScope, slice_row};
use crate::timeline::analysis::{Matches, SearchField, SliceSet, Total};

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct FileCheck {
    file: usize,
    file_name: String,
    actual: Ns,
    /// Whether `actual` is within the limit.
    passed: bool,
    /// The kind of slices that was judged; null if the name is not there.
    kind: Option<SliceKind>,
    count: u64,
    unfinished: u64,
    longest: Option<SliceRow>,
}

pub async fn judge(
    trace: &OpenTrace,
    (scope, judged): (&TimeScope, &[usize]),
    budget: Budget,
    name: &str,
    limit_ns: i64,
    pace: &Pace,
) -> Result<Check> {
    let is_named = |text: &str, _| names::matches(name, text);
    let named = trace.timeline.find(&[SearchField::Name], &is_named, &pace.part(0.0, 0.0)).await;
    let (mut files, mut unseen) = (Vec::new(), None);
    for (&file, done) in judged.iter().zip(0..) {
        let pace = pace.part(f64::from(done) / judged.len() as f64, f64::from(done + 1) / judged.len() as f64);
        let scope = scope.moved_to(file, 0, trace);
        let (kind, total, longest) = match measure(trace, &scope, &named, &pace).await? {
            Some((kind, total, longest)) => (Some(kind), total, longest),
            None => Default::default(),
        };
        let file_name = trace.files[file].name.clone();
        if kind.is_none() && unseen.is_none() {
            unseen = Some(format!("{file_name} has {}", absence(trace, &scope, name, &named, &pace).await?));
        }
        let Total { count, unfinished, max_ns, total_ns, .. } = total;
        let actual = Ns(if budget == Budget::MaxDuration { max_ns } else { total_ns });
        files.push(FileCheck {
            file,
            file_name,
            actual,
            passed: actual.0 <= limit_ns,
            kind,
            count,
            unfinished,
            longest,
        });
    }
    let worst = files.iter().rev().max_by_key(|file| file.actual);
    let worst = worst.ok_or_else(|| Error::usage("a budget on time needs a file with a timeline"))?;
    let check = Check::new(budget, name, limit_ns, worst.actual.0, worst.file, trace);
    let check = Check { slice: worst.longest.clone().filter(|_| !worst.passed), files, ..check };
    Ok(match unseen {
        Some(why) => check.missing(why),
        None => check,
    })
}

/// A recording with nothing in it is judged too, and found wanting. One that holds only heaps is not.
pub fn judged_files(trace: &OpenTrace, scope: &TimeScope) -> Result<Vec<usize>> {
    if scope.kind == Some(SliceKind::All) {
        return Err(Error::usage("a budget is judged on one kind of slices, since the kinds cover the same time"));
    }
    if let Some(file) = scope.file {
        let missing = || Error::not_found(format!("there is no file {file}: the last is {}", trace.files.len() - 1));
        return trace.files.get(file).map(|_| vec![file]).ok_or_else(missing);
    }
    let timed = trace.timeline.files_with_tracks();
    let has_heap = |file| trace.heaps.all().iter().any(|heap| heap.info.file == file);
    let is_judged = |&file: &usize| timed.contains(&file) || (trace.files[file].is_recording() && !has_heap(file));
    Ok((0..trace.files.len()).filter(is_judged).collect())
}

/// On the kind that was asked for, or else the first that has the name.
pub async fn measure(
    trace: &OpenTrace,
    scope: &TimeScope,
    named: &Matches,
    pace: &Pace,
) -> Result<Option<(SliceKind, Total, Option<SliceRow>)>> {
    let chosen = scope.chosen(trace, pace).await?;
    for &kind in chosen.kinds.iter().filter(|&&kind| scope.kind.is_none_or(|asked| asked == kind)) {
        let slices = SliceSet::new(&trace.timeline, chosen.range, chosen.tracks_of(&[kind]));
        if let Some((total, longest)) = slices.total_of(named, pace).await {
            return Ok(Some((kind, total, slice_row(&slices, longest, None))));
        }
    }
    Ok(None)
}

/// What a file lacks, in words.
pub async fn absence(trace: &OpenTrace, scope: &TimeScope, name: &str, named: &Matches, pace: &Pace) -> Result<String> {
    let whole = TimeScope { file: scope.file, kind: Some(SliceKind::All), ..TimeScope::default() };
    let chosen = whole.chosen(trace, pace).await?;
    let slices = SliceSet::new(&trace.timeline, chosen.range, chosen.any_tracks());
    if slices.total_of(named, pace).await.is_some() {
        return Ok(format!("slices named \"{name}\", but none in the chosen range, tracks and kind"));
    }
    let totals = slices.totals(pace).await?;
    let known = totals.iter().map(|&(name, _)| trace.timeline.names.get(name));
    Ok(format!("no slice named \"{name}\"{}", names::suggestion(name, known, pace).await))
}
