//! How long is too long for one of a kind, from the lengths of the others.

use crate::base::sort;

/// Quartiles of fewer lengths say nothing.
pub const LEAST_REPEATS: usize = 6;

/// Less is lost in the noise of any machine.
pub const LEAST_EXCESS_NS: i64 = 1_000_000;

/// About half a refresh: less is what a busy machine does to any program.
pub const NOTICED_NS: i64 = 10_000_000;

/// Lengths are of a quick and a slow sort if, but for one in so many on either side, they are this many times apart.
const STRAY_PART: usize = 40;
const TIMES_APART: i64 = 3;

/// Of a normal distribution, in standard deviations from its mean.
const QUARTILE: f64 = 0.674;

#[derive(Clone, Copy)]
pub struct Spread {
    pub median_ns: i64,
    /// A longer one is an outlier.
    pub fence_ns: i64,
}

impl Spread {
    /// `lengths`, which it reorders, are all of `count` or a fair choice of them.
    pub fn of(lengths: &mut [i64], count: usize) -> Option<Self> {
        sort::by_numbers(lengths, |&ns| (ns, 0));
        let lengths = &lengths[..quick_count(lengths)];
        let last = lengths.len().checked_sub(1).filter(|_| lengths.len() >= LEAST_REPEATS)?;
        let [low, median_ns, high] = [last / 4, last / 2, last * 3 / 4].map(|rank| lengths[rank]);
        let tukey_ns = high.saturating_add((high - low).saturating_mul(3));
        // Where lengths differ by factors anyway, as those of tasks or of loaded files do, a long one is no surprise:
        // this is about the longest that so many reach by chance if their logarithms are normal.
        let deviations = (2.0 * (count as f64).ln()).sqrt();
        let power = ((deviations - QUARTILE) / (2.0 * QUARTILE)).max(1.5);
        let chance_ns = (high as f64 * (high as f64 / low.max(1) as f64).powf(power)) as i64;
        // However alike the others are, a quarter more is the least that is worth a word.
        let least_ns = median_ns.saturating_add(LEAST_EXCESS_NS.max(median_ns / 4));
        Some(Self { median_ns, fence_ns: tukey_ns.max(chance_ns).max(least_ns) })
    }
}

/// How many of the sorted lengths are the measure of the rest. When over a quarter are slow, they would drag the upper
/// quartile along and hide each other. At least a third must be quick for that to be what is normal.
fn quick_count(sorted: &[i64]) -> usize {
    let (count, strays) = (sorted.len(), sorted.len() / STRAY_PART);
    let is_apart = |&cut: &usize| {
        let (quick_ns, slow_ns) = (sorted[cut - 1 - strays], sorted[cut + strays]);
        slow_ns - quick_ns >= NOTICED_NS && slow_ns / TIMES_APART >= quick_ns
    };
    ((count / 3).max(LEAST_REPEATS)..=count * 4 / 5).find(is_apart).unwrap_or(count)
}
