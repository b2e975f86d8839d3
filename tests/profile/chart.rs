//! How long samples last, and the slices that are drawn for them.

use std::rc::Rc;

use serde_json::json;
use tideroot::profile::{Sample, Sampling, Series, Unit};
use tideroot::timeline::TrackKind;
use tideroot::trace::Trace;

use crate::sketch::{build, listed, stack};
use crate::support::ask;

fn sampled(sampling: Sampling, samples: &[(i64, &str)]) -> Rc<Trace> {
    build(&[&|profile, timeline| {
        let (mut series, group) = (Series::default(), timeline.add_group("app"));
        series.track = Some(timeline.add_track(group, "main", TrackKind::Samples));
        (series.sampling, series.duration_measure) = (Some(sampling), Some(profile.measure("wall", Unit::Nanoseconds)));
        samples.iter().for_each(|&(time_ns, text)| series.push(Sample::at(time_ns, stack(profile, text)), &[]));
        profile.add_series(series, timeline);
    }])
}

fn slices(trace: &Rc<Trace>) -> Vec<String> {
    listed(&ask(trace, "slices", json!({ "kind": "samples" }))["rows"], "name startNs endNs")
}

#[test]
fn a_long_gap_is_idle_time_where_only_running_threads_are_sampled() {
    let samples = [(100, "main b"), (0, "main a"), (11, "main a"), (20, "main b")];
    let trace = sampled(Sampling::WhileRunning { period_ns: Some(10) }, &samples);
    assert_eq!(slices(&trace), ["main 0 30", "a 0 20", "b 20 30", "main 100 110", "b 100 110"]);
    let by_median_gap = sampled(Sampling::WhileRunning { period_ns: None }, &samples);
    assert_eq!(slices(&by_median_gap), ["main 0 31", "a 0 20", "b 20 31", "main 100 111", "b 100 111"]);
}

#[test]
fn otherwise_a_sample_lasts_until_the_next() {
    let trace =
        sampled(Sampling::Always { end_ns: Some(105) }, &[(0, "main a"), (10, "main b"), (90, ""), (100, "main")]);
    assert_eq!(slices(&trace), ["main 0 90", "a 0 10", "b 10 90", "main 100 105"]);
    assert_eq!(ask(&trace, "summary", json!({}))["timeline"]["cpuSamples"], 4);
}

#[test]
fn a_range_clips_durations_and_a_thread_is_a_label() {
    let trace = sampled(Sampling::Always { end_ns: Some(30) }, &[(0, "f f"), (10, "f g"), (20, "f")]);
    let top = ask(&trace, "top", json!({ "fromNs": 4, "toNs": 12 }));
    assert_eq!(listed(&top["rows"], "name self cumulative samples"), ["f 6 8 2", "g 2 2 1"]);
    assert_eq!(listed(&ask(&trace, "sampleLabels", json!({ "label": "thread" }))["rows"], "value weight"), ["main 30"]);
}
