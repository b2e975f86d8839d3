//! Counters keep their spikes at every zoom.

use proptest::collection::vec;
use proptest::prelude::*;
use tideroot::timeline::{CounterBucket, TimeRange, TrackKind};

use crate::support::seeded;
use crate::traces::{add_track, build};

fn bucket_of(samples: &[(i64, f64)]) -> CounterBucket {
    let values = || samples.iter().map(|sample| sample.1);
    let (min, max) = (values().reduce(f64::min).unwrap(), values().reduce(f64::max).unwrap());
    CounterBucket { time_ns: samples[0].0, min, max, last: samples[samples.len() - 1].1 }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn each_bucket_has_the_extremes_of_its_samples(
        mut samples in vec((0..3000i64, -1e6..1e6), 1..1500),
        (from, length, shift) in (-9..3100i64, 1..3000i64, 0..13u32),
    ) {
        let trace = build(|timeline| {
            let track = add_track(timeline, "memory", TrackKind::Counter);
            samples.iter().for_each(|&(time_ns, value)| timeline.add_counter_value(track, time_ns, value));
            timeline.add_counter_value(track, 5, f64::NAN);
        });
        let counter = trace.timeline.tracks().next().unwrap().1.counter().unwrap();
        samples.sort_by_key(|sample| sample.0);
        let all = bucket_of(&samples);
        prop_assert_eq!(counter.extremes(), (all.min, all.max));

        let (before, rest) = samples.split_at(samples.partition_point(|sample| sample.0 >> shift < from >> shift));
        let buckets = rest.chunk_by(|a, b| a.0 >> shift == b.0 >> shift).filter(|run| run[0].0 < from + length);
        let expected: Vec<_> = before.rchunks(1).take(1).chain(buckets).map(bucket_of).collect();
        prop_assert_eq!(counter.view(TimeRange { from, to: from + length }, shift), expected);
    }
}
