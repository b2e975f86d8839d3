//! A value over time, with the extremes of any stretch at hand so that no zoom hides a spike.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use crate::base::sort;
use crate::base::steps::Pace;
use crate::timeline::TimeRange;

const FAN_OUT: usize = 16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub enum CounterUnit {
    #[default]
    Plain,
    Bytes,
    Nanoseconds,
}

/// The samples in one bucket of a view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CounterBucket {
    /// Of the first sample.
    pub time_ns: i64,
    pub min: f64,
    pub max: f64,
    /// The value that holds until the next bucket.
    pub last: f64,
}

type Extremes = (f64, f64);

const NO_EXTREMES: Extremes = (f64::INFINITY, f64::NEG_INFINITY);

fn widest(a: Extremes, b: Extremes) -> Extremes {
    (a.0.min(b.0), a.1.max(b.1))
}

#[derive(Debug, Default)]
pub struct Counter {
    pub unit: CounterUnit,
    pub(crate) samples: Vec<(i64, f64)>,
    /// The extremes of every full group of samples, then of every full group of those, and so on.
    levels: Vec<Vec<Extremes>>,
}

impl Counter {
    pub(crate) async fn new(unit: CounterUnit, mut samples: Vec<(i64, f64)>, origin_ns: i64, pace: &Pace) -> Self {
        sort::in_steps(&mut samples, |a, b| a.0.cmp(&b.0), pace).await;
        samples.shrink_to_fit();
        samples.iter_mut().for_each(|sample| sample.0 -= origin_ns);
        let (mut groups, mut counter) = (samples.len() / FAN_OUT, Self { unit, samples, levels: Vec::new() });
        while groups > 0 {
            let scan = |group| counter.scan(counter.levels.len(), group * FAN_OUT..(group + 1) * FAN_OUT);
            counter.levels.push((0..groups).map(scan).collect());
            groups /= FAN_OUT;
        }
        counter
    }

    /// The samples in a range, in time order.
    pub fn samples(&self, range: TimeRange) -> &[(i64, f64)] {
        &self.samples[self.count_before(range.from.min(range.to))..self.count_before(range.to)]
    }

    /// The samples whose value holds somewhere in a range, so the first may be from before it.
    pub fn samples_holding(&self, range: TimeRange) -> &[(i64, f64)] {
        let until_start = self.samples.partition_point(|sample| sample.0 <= range.from);
        let first = self.count_before(range.from).min(until_start.saturating_sub(1));
        self.samples.get(first..self.count_before(range.to)).unwrap_or_default()
    }

    /// The least and greatest value.
    pub fn extremes(&self) -> Extremes {
        self.extremes_of(0..self.samples.len())
    }

    /// The sample that holds at the left edge, then those in `range`, in buckets of `1 << shift` nanoseconds.
    pub fn view(&self, range: TimeRange, shift: u32) -> Vec<CounterBucket> {
        let bucket_end = |time_ns: i64| (time_ns | ((1 << shift) - 1)).saturating_add(1);
        let bucket_of = |samples: Range<usize>| {
            let (min, max) = self.extremes_of(samples.clone());
            CounterBucket { time_ns: self.samples[samples.start].0, min, max, last: self.samples[samples.end - 1].1 }
        };
        let mut first = self.count_before(range.from >> shift << shift);
        let mut buckets = Vec::from_iter(first.checked_sub(1).map(|before| bucket_of(before..first)));
        while let Some(&(time_ns, _)) = self.samples.get(first).filter(|sample| sample.0 < range.to) {
            let end = self.count_before(bucket_end(time_ns));
            buckets.push(bucket_of(first..end));
            first = end;
        }
        buckets
    }

    fn count_before(&self, time_ns: i64) -> usize {
        self.samples.partition_point(|sample| sample.0 < time_ns)
    }

    fn extremes_of(&self, mut items: Range<usize>) -> Extremes {
        let (mut extremes, mut level) = (NO_EXTREMES, 0);
        loop {
            let groups = items.start.div_ceil(FAN_OUT)..items.end / FAN_OUT;
            if groups.is_empty() || level == self.levels.len() {
                return widest(extremes, self.scan(level, items));
            }
            extremes = widest(extremes, self.scan(level, items.start..groups.start * FAN_OUT));
            extremes = widest(extremes, self.scan(level, groups.end * FAN_OUT..items.end));
            (items, level) = (groups, level + 1);
        }
    }

    fn scan(&self, level: usize, items: Range<usize>) -> Extremes {
        match level {
            0 => self.samples[items].iter().map(|sample| (sample.1, sample.1)).fold(NO_EXTREMES, widest),
            _ => self.levels[level - 1][items].iter().copied().fold(NO_EXTREMES, widest),
        }
    }
}
