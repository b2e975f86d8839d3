//! How long is too long for one of a kind, from the lengths of the others.

/// Quartiles of fewer lengths say nothing.
pub const LEAST_REPEATS: usize = 6;

/// Less is lost in the noise of any machine.
pub const LEAST_EXCESS_NS: i64 = 1_000_000;

#[derive(Clone, Copy)]
pub struct Spread {
    pub median_ns: i64,
    /// A longer one is an outlier.
    pub fence_ns: i64,
}

impl Spread {
    /// It reorders the lengths.
    pub fn of(lengths: &mut [i64]) -> Option<Self> {
        let last = lengths.len().checked_sub(1).filter(|_| lengths.len() >= LEAST_REPEATS)?;
        let [low, median_ns, high] =
            [last / 4, last / 2, last * 3 / 4].map(|rank| *lengths.select_nth_unstable(rank).1);
        // Tukey's far fence, and his near one on a logarithmic scale: where lengths differ by factors anyway, as those
        // of tasks or of loaded files do, a long one is no surprise.
        let far_ns = high.saturating_add((high - low).saturating_mul(3));
        let ratio = high as f64 / low.max(1) as f64;
        let relative_ns = (high as f64 * ratio * ratio.sqrt()) as i64;
        // However alike the others are, a quarter more is the least that is worth a word.
        let least_ns = median_ns.saturating_add(LEAST_EXCESS_NS.max(median_ns / 4));
        Some(Self { median_ns, fence_ns: far_ns.max(relative_ns).max(least_ns) })
    }
}
