//! What the samples of a trace measure.

use super::Amount;
use crate::profile::analysis::{Quantity, SampleSet};
use crate::profile::{MeasureId, Profile, Unit};
use crate::query::prelude::*;
use crate::timeline::TimeRange;

#[derive(Debug, Serialize, Tsify)]
pub struct ProfileSummary {
    /// The default first.
    pub measures: Vec<MeasureSummary>,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct MeasureSummary {
    pub name: String,
    pub unit: Unit,
    pub sum: Amount,
    pub samples: u64,
    /// Whether a range of time can narrow it.
    pub has_times: bool,
    /// The indexes of the files that have it.
    pub files: Vec<usize>,
    /// The keys of its samples' labels.
    pub labels: Vec<String>,
}

impl ProfileSummary {
    pub async fn of(profile: &Profile, pace: &Pace) -> Option<Self> {
        let mut measures = Vec::new();
        for (id, measure) in (0..).map(MeasureId).zip(profile.measures()) {
            let (quantity, all) = (Quantity::Measure(id), profile.series());
            let series: Vec<_> = (0..all.len()).filter(|&index| all[index].has(quantity)).collect();
            let has_times = series.iter().any(|&index| all[index].has_times());
            let mut files: Vec<_> = series.iter().map(|&index| all[index].file()).collect();
            files.dedup();
            let (set, mut sum, mut samples) =
                (SampleSet { quantity, series, range: TimeRange::ALL, tags: Vec::new() }, 0.0, 0);
            profile
                .scan(&set, pace, |_, _, _, weight| {
                    (sum, samples) = (sum + weight.value, samples + u64::from(weight.count))
                })
                .await;
            measures.push(MeasureSummary {
                name: measure.name.clone(),
                unit: measure.unit,
                sum: Amount(sum),
                samples,
                has_times,
                files,
                labels: profile.tag_keys(&set).into_iter().map(|key| profile.names.get(key).to_owned()).collect(),
            });
        }
        (!measures.is_empty()).then_some(Self { measures })
    }
}
