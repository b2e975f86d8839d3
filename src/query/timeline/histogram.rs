//! The spread of one name's durations.

use super::narrowing::{Narrowing, Picked};
use super::scope::TimeScope;
use crate::query::prelude::*;

const BUCKETS: usize = 40;

/// With the shortest and the longest.
const PERCENTS: [u64; 6] = [0, 50, 90, 95, 99, 100];

#[derive(Debug, Deserialize, Tsify)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct HistogramQuery {
    #[serde(flatten)]
    scope: TimeScope,
    #[serde(flatten)]
    narrowing: Narrowing,
    exact_name: String,
}

#[derive(Debug, Serialize, Tsify)]
pub struct Histogram {
    count: u64,
    /// How many never end. Each counts as long as it had lasted when its file did.
    unfinished: u64,
    percentiles: Vec<Percentile>,
    buckets: Vec<HistogramBucket>,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Percentile {
    percent: u64,
    duration_ns: Ns,
}

/// `slices` lists its members when given these bounds.
#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct HistogramBucket {
    min_ns: Ns,
    max_ns: Ns,
    count: u64,
    unfinished: u64,
}

impl Query for HistogramQuery {
    type Answer = Histogram;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Histogram> {
        let scope = self.scope.chosen(trace, pace).await?.summed(trace);
        let named = self.narrowing.known(trace, &self.exact_name)?;
        let Picked { set, test } = self.narrowing.pick(trace, scope, &named, pace).await?;
        let durations = set.durations(&test, pace).await;
        let percentile = |percent| Some(Percentile { percent, duration_ns: Ns(durations.percentile_ns(percent)?) });
        let buckets = durations.histogram(BUCKETS);
        let unfinished = buckets.iter().map(|bucket| bucket.unfinished).sum();
        let buckets = buckets.into_iter().map(|bucket| HistogramBucket {
            min_ns: Ns(bucket.min_ns),
            max_ns: Ns(bucket.max_ns),
            count: bucket.count,
            unfinished: bucket.unfinished,
        });
        let percentiles = PERCENTS.into_iter().filter_map(percentile).collect();
        Ok(Histogram { count: durations.count(), unfinished, percentiles, buckets: buckets.collect() })
    }
}
