//! How long the slices of one name took, in constant memory. Lengths are whole: a range does not clip them.

use super::SliceSet;
use crate::base::steps::Pace;
use crate::timeline::Slice;

/// Durations that agree in this many bits after their highest share a bin, so a bin is at most 0.1% wide.
const PRECISION_BITS: u32 = 10;

/// The slices that lasted from `min_ns` to `max_ns`, both included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DurationBucket {
    pub min_ns: i64,
    pub max_ns: i64,
    pub count: u64,
    /// How many of them never end, and had lasted so long when their file did.
    pub unfinished: u64,
}

impl DurationBucket {
    pub(super) const EMPTY: Self = Self { min_ns: i64::MAX, max_ns: 0, count: 0, unfinished: 0 };

    pub(super) fn add(&mut self, duration_ns: i64, unfinished: bool) {
        (self.min_ns, self.max_ns) = (self.min_ns.min(duration_ns), self.max_ns.max(duration_ns));
        self.count += 1;
        self.unfinished += u64::from(unfinished);
    }
}

#[derive(Debug)]
pub struct Durations {
    /// Shortest first. None is empty, and their bounds are durations that occur.
    bins: Vec<DurationBucket>,
}

pub(super) fn bin_of(duration_ns: i64) -> usize {
    let dropped_bits = (duration_ns | 1).ilog2().saturating_sub(PRECISION_BITS);
    ((dropped_bits as usize) << PRECISION_BITS) + (duration_ns >> dropped_bits) as usize
}

/// `bins` hold `count` slices, shortest first.
pub(super) fn percentile_ns(bins: &mut dyn Iterator<Item = &DurationBucket>, count: u64, percent: u64) -> Option<i64> {
    let mut rank = (count * percent).div_ceil(100).max(1);
    for bin in bins {
        if rank <= bin.count {
            return Some(if rank == 1 { bin.min_ns } else { bin.max_ns });
        }
        rank -= bin.count;
    }
    None
}

impl SliceSet<'_> {
    pub async fn durations(&self, test: &dyn Fn(&Slice) -> bool, pace: &Pace) -> Durations {
        let mut bins = vec![DurationBucket::EMPTY; bin_of(self.timeline.duration_ns()) + 1];
        self.scan(pace, &mut |_, task| {
            task.for_each(|slice, _| {
                if test(slice) {
                    bins[bin_of(slice.duration_ns())].add(slice.duration_ns(), slice.unfinished);
                }
            });
        })
        .await;
        Durations { bins: bins.into_iter().filter(|bin| bin.count > 0).collect() }
    }
}

impl Durations {
    pub fn count(&self) -> u64 {
        self.bins.iter().map(|bin| bin.count).sum()
    }

    /// A duration that occurs, and is the nearest-rank percentile or at most 0.1% above it. `None` with no slices.
    pub fn percentile_ns(&self, percent: u64) -> Option<i64> {
        percentile_ns(&mut self.bins.iter(), self.count(), percent)
    }

    /// At most `most` adjoining buckets from the shortest duration to the longest, of about equal width on a
    /// logarithmic scale. Slices of no length are counted in the first.
    pub fn histogram(&self, most: usize) -> Vec<DurationBucket> {
        let (Some(first), Some(last)) = (self.bins.first(), self.bins.last()) else { return Vec::new() };
        let lowest = self.bins.iter().find(|bin| bin.min_ns > 0).map_or(1.0, |bin| bin.min_ns as f64);
        let ratio = last.max_ns as f64 / lowest;
        let (mut buckets, mut rest, mut min_ns) = (Vec::new(), &self.bins[..], first.min_ns);
        for step in 1..=most {
            let border_ns = (lowest * ratio.powf(step as f64 / most as f64)) as i64;
            let border_ns = if step == most { last.max_ns } else { border_ns.min(last.max_ns) };
            if border_ns < min_ns {
                continue;
            }
            let (inside, longer) = rest.split_at(rest.partition_point(|bin| bin.min_ns <= border_ns));
            // A bin is never cut, so that a bucket's count is exactly that of the slices within its bounds.
            let max_ns = inside.last().map_or(border_ns, |bin| bin.max_ns.max(border_ns));
            let sum = |of: fn(&DurationBucket) -> u64| inside.iter().map(of).sum();
            buckets.push(DurationBucket {
                min_ns,
                max_ns,
                count: sum(|bin| bin.count),
                unfinished: sum(|bin| bin.unfinished),
            });
            (rest, min_ns) = (longer, max_ns + 1);
        }
        buckets
    }
}
