//! The samples that a question is about.

use crate::base::names::NameId;
use crate::base::steps::{Pace, in_chunks};
use crate::profile::analysis::Weight;
use crate::profile::{MeasureId, Profile, Series, StackId, TagsId};
use crate::timeline::TimeRange;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quantity {
    Measure(MeasureId),
    /// How long CPU samples last, whatever their measures are.
    Duration,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SampleSet {
    pub quantity: Quantity,
    /// Indexes into the profile's.
    pub series: Vec<usize>,
    /// It clips durations. Samples without times lie only in [`TimeRange::ALL`].
    pub range: TimeRange,
    /// For each key, a sample must have one of the values. An empty value stands for none.
    pub tags: Vec<(NameId, Vec<NameId>)>,
}

impl Profile {
    /// A sample's value for a key; empty if it has none.
    pub fn tag(&self, series: &Series, tags: TagsId, key: NameId) -> NameId {
        self.tags(tags).chain(series.tags.iter().copied()).find(|tag| tag.0 == key).map_or(NameId::EMPTY, |tag| tag.1)
    }

    /// The keys that the samples of a set's series have, in the order in which they first occur.
    pub fn tag_keys(&self, set: &SampleSet) -> Vec<NameId> {
        let (mut keys, mut is_seen) = (Vec::new(), vec![false; self.tags.count()]);
        let mut is_listed = vec![false; self.names.count()];
        for series in set.series.iter().map(|&index| &self.series[index]).filter(|series| series.has(set.quantity)) {
            let is_new = |tags: &&TagsId| !std::mem::replace(&mut is_seen[tags.0 as usize], true);
            let own = series.sample_tags.values().iter().filter(is_new).flat_map(|&tags| self.tags(tags));
            let all = own.chain(series.tags.iter().copied()).map(|tag| tag.0);
            keys.extend(all.filter(|key| !std::mem::replace(&mut is_listed[key.index()], true)));
        }
        keys
    }

    /// Hands over each sample of the set, with its weight as `value`.
    pub async fn scan(&self, set: &SampleSet, pace: &Pace, mut each: impl FnMut(&Series, StackId, TagsId, Weight)) {
        let share = 1.0 / set.series.len() as f64;
        for (place, series) in set.series.iter().map(|&index| &self.series[index]).enumerate() {
            if !series.has(set.quantity) || !series.has_times() && set.range != TimeRange::ALL {
                continue;
            }
            let measure = series.measures.iter().position(|&id| Quantity::Measure(id) == set.quantity);
            let (weights, TimeRange { from, to }) = (measure.map(|at| series.weights.get(at)), set.range);
            let is_tagged = |tags| set.tags.iter().all(|(key, values)| values.contains(&self.tag(series, tags, *key)));
            let pace = pace.part(place as f64 * share, (place + 1) as f64 * share);
            in_chunks(series.len(), &pace, &mut |samples| {
                for index in samples {
                    let (time_ns, tags) =
                        (series.times_ns.get(index).copied().unwrap_or(0), series.sample_tags.get(index));
                    let is_inside = (from..to).contains(&time_ns);
                    let value = match weights {
                        Some(weights) => weights.filter(|_| is_inside).map_or(0.0, |weights| weights.get(index)),
                        None => (time_ns + series.durations_ns[index]).min(to).saturating_sub(time_ns.max(from)).max(0)
                            as f64,
                    };
                    if (is_inside || value != 0.0) && is_tagged(tags) {
                        let count = series.counts.get(index);
                        each(series, series.stacks[index], tags, Weight { value, count, ..Weight::default() });
                    }
                }
            })
            .await;
        }
    }
}

impl Series {
    pub fn has(&self, quantity: Quantity) -> bool {
        match quantity {
            Quantity::Measure(id) => {
                self.measures.contains(&id) || self.duration_measure == Some(id) && self.sampling.is_some()
            }
            Quantity::Duration => self.sampling.is_some(),
        }
    }
}
