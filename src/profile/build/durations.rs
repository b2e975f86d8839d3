//! How long a CPU sample lasts: one rule for every format.
//!
//! A sample lasts until the next one of its thread. Where only running threads are sampled, a gap of more than two
//! periods is idle time, and the sample lasts one period. If the file gives no period, it is the median gap.

use crate::base::limits::MAX_TIME_NS;
use crate::profile::{Sampling, Series};

/// For a thread with too few samples to show a period. Most samplers tick at 100 Hz.
const USUAL_PERIOD_NS: i64 = 10_000_000;

/// A median gap beyond this is that of a thread which seldom ran, and no period.
const LONGEST_PERIOD_NS: i64 = 100_000_000;

/// By sample. `order` has the samples' indexes by time.
pub(super) fn durations_ns(series: &Series, sampling: Sampling, order: &[u32]) -> Vec<i64> {
    let time_ns = |place: usize| order.get(place).map(|&index| series.times_ns[index as usize]);
    let gap_ns = |place: usize| Some(time_ns(place + 1)? - time_ns(place)?);
    let median_gap_ns = || {
        let mut gaps: Vec<_> = (0..order.len()).filter_map(gap_ns).filter(|&gap| gap > 0).collect();
        let middle = gaps.len().checked_sub(1)? / 2;
        Some(*gaps.select_nth_unstable(middle).1).filter(|&gap| gap <= LONGEST_PERIOD_NS)
    };
    let period_ns = match sampling {
        Sampling::WhileRunning { period_ns: Some(period_ns @ 1..) } => period_ns,
        _ => median_gap_ns().unwrap_or(USUAL_PERIOD_NS),
    };
    let mut durations_ns = vec![0; order.len()];
    for (place, &index) in order.iter().enumerate() {
        let start_ns = series.times_ns[index as usize];
        let own_ns = period_ns.saturating_mul(series.counts.get(index as usize).into());
        let duration_ns = match (sampling, gap_ns(place)) {
            (Sampling::Always { .. }, Some(gap_ns)) => gap_ns,
            (Sampling::Always { end_ns: Some(end_ns) }, None) => end_ns.saturating_sub(start_ns).max(0),
            (_, gap_ns) => gap_ns.filter(|&gap| gap <= own_ns.saturating_add(period_ns)).unwrap_or(own_ns),
        };
        durations_ns[index as usize] = duration_ns.min(MAX_TIME_NS - start_ns);
    }
    durations_ns
}
