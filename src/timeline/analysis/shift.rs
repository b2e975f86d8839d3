//! Whether some runs took longer than others, beyond what their scatter explains.
//!
//! Each run gives one figure, since the slices of one run share its luck and are no independent evidence. The interval
//! is that of the Mann-Whitney test on their logarithms: of all ratios of a later run to an earlier one, the most
//! extreme are set aside on each side. It holds for any shape of scatter, and one wild run hardly moves it.

/// The chance, on each side, that the interval misses.
const TAIL: f64 = 0.025;

/// The test alone would weigh one run against 39, but fewer than these show nothing of their own side's scatter.
const FEWEST_RUNS: usize = 3;

/// With more runs on both sides the normal curve is as good as the exact count, and the count loses its digits.
const MOST_COUNTED_RUNS: usize = 25;

/// The normal curve leaves [`TAIL`] beyond so many standard deviations.
const TAIL_DEVIATIONS: f64 = 1.959_964;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shift {
    /// The medians of each side's runs.
    pub before: i64,
    pub after: i64,
    /// The 95% interval of [`Self::change`]; `None` with too few runs.
    pub interval: Option<[f64; 2]>,
}

impl Shift {
    /// The growth as a share of what was before.
    pub fn change(&self) -> f64 {
        ratio(self.before, self.after) - 1.0
    }
}

/// Nothing counts as a nanosecond, so that every ratio is a number.
fn ratio(before: i64, after: i64) -> f64 {
    after.max(1) as f64 / before.max(1) as f64
}

/// Of figures in rising order; zero of none.
pub fn median(sorted: &[i64]) -> i64 {
    sorted.get(sorted.len() / 2).map_or(0, |upper| upper.midpoint(sorted[(sorted.len() - 1) / 2]))
}

/// Remembers what depends only on the numbers of runs.
#[derive(Default)]
pub struct ShiftTest {
    set_aside: Vec<([usize; 2], Option<u64>)>,
}

impl ShiftTest {
    /// Sorts the figures.
    pub fn compare(&mut self, before: &mut [i64], after: &mut [i64]) -> Shift {
        before.sort_unstable();
        after.sort_unstable();
        let mut shift = Shift { before: median(before), after: median(after), interval: None };
        shift.interval = self.set_aside([before.len(), after.len()]).map(|extreme| {
            let last = before.len() as u64 * after.len() as u64 - 1;
            let [low, high] = [extreme, last - extreme].map(|rank| ratio_at(before, after, rank) - 1.0);
            // Where runs fall into clusters, the ratio of the medians can lie outside.
            [low.min(shift.change()), high.max(shift.change())]
        });
        shift
    }

    /// Whether so many runs give an interval.
    pub fn can_tell(&mut self, runs: [usize; 2]) -> bool {
        self.set_aside(runs).is_some()
    }

    fn set_aside(&mut self, runs: [usize; 2]) -> Option<u64> {
        if let Some(known) = self.set_aside.iter().find(|known| known.0 == runs) {
            return known.1;
        }
        let extreme = critical_pairs(runs[0].min(runs[1]), runs[0].max(runs[1]));
        self.set_aside.push((runs, extreme));
        extreme
    }
}

/// The greatest `k` for which, if the sides are alike, the later run is the faster one in at most `k` pairs with a
/// chance of at most [`TAIL`].
fn critical_pairs(fewer: usize, more: usize) -> Option<u64> {
    if fewer < FEWEST_RUNS {
        return None;
    }
    if fewer > MOST_COUNTED_RUNS {
        let pairs = fewer as f64 * more as f64;
        let deviation = (pairs * (fewer + more + 1) as f64 / 12.0).sqrt();
        return Some((pairs / 2.0 - TAIL_DEVIATIONS * deviation - 0.5) as u64);
    }
    // The orders of the runs, by that number of pairs, are the coefficients of Π (1 - q^(more + i)) / (1 - q^i).
    let (mut orders, mut all) = (vec![0.0; fewer * more / 2 + 1], 1.0);
    orders[0] = 1.0;
    for run in 1..=fewer {
        (more + run..orders.len()).rev().for_each(|pairs| orders[pairs] -= orders[pairs - more - run]);
        (run..orders.len()).for_each(|pairs| orders[pairs] += orders[pairs - run]);
        all = all * (more + run) as f64 / run as f64;
    }
    let mut so_far = 0.0;
    let rare = orders.iter().take_while(|&&count| {
        so_far += count;
        so_far <= all * TAIL
    });
    (rare.count() as u64).checked_sub(1)
}

/// Of the ratios of all pairs in rising order, that at `rank`. It halves its way there, so no pair is stored.
fn ratio_at(before: &[i64], after: &[i64], rank: u64) -> f64 {
    let pairs_up_to = |most: f64| {
        let mut within = 0;
        let each = before.iter().map(|&earlier| {
            within += after[within..].iter().take_while(|&&later| ratio(earlier, later) <= most).count();
            within as u64
        });
        each.sum::<u64>()
    };
    // Positive numbers are in the order of their bits.
    let (mut low, mut high) = (0, f64::MAX.to_bits());
    while low < high {
        let middle = low.midpoint(high);
        (low, high) = if pairs_up_to(f64::from_bits(middle)) > rank { (low, middle) } else { (middle + 1, high) };
    }
    f64::from_bits(low)
}
