//! Mends the overlaps that rounding makes.
//!
//! Where a file rounds a slice's start and its length apart, its end can pass the end of its parent, or the start of
//! its next sibling, by one step. Left so, a call would go to a lane of its own, and count again as its caller's time.

use super::merge::{self, InOrder};
use super::nest::Nester;
use super::runs::Span;
use crate::base::sort;
use crate::base::steps::Pace;
use crate::timeline::{Lane, Layout};

/// A track with more lanes is no call stack.
const MAX_LANES: usize = 64;

/// The steps in which recorders write times.
const STEPS_NS: [i64; 4] = [1000, 100, 10, 1];

/// The coarsest step that the times are in. Times since 1970 that went through an `f64` have steps of their own.
fn step_ns(times_ns: [i64; 3]) -> i64 {
    let decimal = STEPS_NS.into_iter().find(|step| times_ns.iter().all(|time| time % step == 0));
    decimal.unwrap_or(1).max(times_ns[0].abs() >> (f64::MANTISSA_DIGITS - 2))
}

/// Ends the late slices a step earlier, and nests all afresh. The lanes are on their file's clock.
pub(super) async fn mend(lanes: Vec<Lane>, layout: Layout, pace: &Pace) -> Vec<Lane> {
    if !(2..=MAX_LANES).contains(&lanes.len()) {
        return lanes;
    }
    let (mut spans, mut open, mut true_ends) = (InOrder::new(&lanes), Vec::new(), Vec::new());
    while spans.advance(&lanes) {
        fit_all(&spans, &mut open, &mut true_ends);
        if spans.done > 0 {
            pace.pause(0.0).await;
        }
    }
    if true_ends.is_empty() {
        return lanes;
    }
    // Of two ends of one slice, the one found later holds.
    sort::by_numbers(&mut true_ends, |&(place, _)| (place as i64, 0));
    merge::lay_out(lanes, Nester::new(layout.page_edges), &true_ends, pace).await
}

#[inline(never)]
fn fit_all(spans: &InOrder, open: &mut Vec<(u64, i64)>, true_ends: &mut Vec<(u64, i64)>) {
    (spans.done..).zip(&spans.batch).for_each(|(place, span)| fit(place, *span, open, true_ends));
}

/// `open` has the places and ends of the slices around the latest, outermost first.
fn fit(place: u64, mut span: Span, open: &mut Vec<(u64, i64)>, true_ends: &mut Vec<(u64, i64)>) {
    while let Some(&(earlier, end_ns)) = open.last() {
        let (inside_ns, outside_ns) = (end_ns - span.start_ns, span.end_ns - end_ns);
        if inside_ns > 0 {
            if outside_ns <= 0 {
                break;
            }
            let step_ns = step_ns([span.start_ns, end_ns, span.end_ns]);
            if outside_ns <= step_ns.min(inside_ns) && !span.unfinished {
                span.end_ns = end_ns;
                true_ends.push((place, end_ns));
                break;
            } else if inside_ns > step_ns {
                // They truly overlap.
                return;
            }
            true_ends.push((earlier, span.start_ns));
        }
        open.pop();
    }
    open.push((place, span.end_ns));
}
