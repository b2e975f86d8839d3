//! The habits of particular recorders, each as a kind.

use serde_json::json;
use tideroot::import::LoadOptions;
use tideroot::trace::{TimeUnit, Trace};

use crate::slices_as_text::{open, slices, warnings};
use crate::support::{fixture, try_open_with};

/// Slices as name, start and length.
fn thread(slices: &[(&str, &str, &str)]) -> String {
    let event = |(name, ts, dur): &(_, _, _)| format!(r#"{{"ph":"X","name":"{name}","ts":{ts},"dur":{dur}}}"#);
    format!("[{}]", slices.iter().map(event).collect::<Vec<_>>().join(","))
}

fn lines(trace: &Trace) -> Vec<String> {
    slices(trace).iter().map(|line| line.replace("Thread 0: ", "")).collect()
}

#[test]
fn an_end_that_is_one_step_late_is_mended_and_a_true_overlap_is_kept() {
    let read = |slices| lines(&open(thread(slices)));
    assert_eq!(read(&[("a", "0", "50"), ("b", "10", "41"), ("c", "20", "31")]), ["a 0-50", ".b 10-50", "..c 20-50"]);
    assert_eq!(read(&[("a", "0", "3.0012"), ("b", "1.0006", "2.0006")]), ["a 0-3.001", ".b 1.001-3.001"]);
    assert_eq!(read(&[("a", "0", "90"), ("b", "10", "11"), ("c", "20", "30")]), ["a 0-90", ".b 10-20", ".c 20-50"]);
    assert_eq!(read(&[("a", "0", "50"), ("b", "10", "42")]), ["a 0-50", "b 10-52"]);
    assert_eq!(read(&[("a", "0", "50"), ("b", "10.001", "40.999")]), ["a 0-50", "b 10.001-51"]);
    assert_eq!(read(&[("a", "0", "50"), ("b", "10", "80"), ("c", "60", "5")]), ["a 0-50", "b 10-90", ".c 60-65"]);
}

#[test]
fn sums_and_copies_are_on_tracks_that_say_so() {
    let trace = open(
        r#"[{"ph":"X","name":"Total cost","tid":1,"ts":0,"dur":9},
            {"ph":"X","name":"Total Frontend","tid":2,"ts":0,"dur":9,"args":{"count":1,"avg ms":0}},
            {"ph":"X","name":"forward","cat":"gpu_user_annotation","tid":3,"ts":1,"dur":8},
            {"ph":"X","name":"gemm","cat":"kernel","tid":3,"ts":2,"dur":5},
            {"ph":"X","name":"PyTorch Profiler (0)","cat":"Trace","pid":"Spans","ts":0,"dur":9},
            {"ph":"X","name":"request","cat":"Trace","tid":4,"ts":0,"dur":9},
            {"ph":"M","name":"thread_name","tid":3,"args":{"name":"stream 3"}}]"#,
    );
    let timeline = &trace.timeline;
    let repeating =
        timeline.tracks().filter(|(_, track)| track.repeats).map(|(_, track)| timeline.names.get(track.name));
    assert_eq!(Vec::from_iter(repeating), ["Thread 2", "Spans", "stream 3 annotations"]);
    assert!(slices(&trace).contains(&"stream 3: gemm 2-7".to_owned()));
}

#[test]
fn an_event_at_zero_is_skipped_only_far_from_all_others() {
    for zero_at in 0..3 {
        let mut events = vec![("a", "1615000000000000", "6"), ("b", "1615000000000010", "6")];
        events.insert(zero_at, ("zero", "0", "0"));
        let trace = open(thread(&events));
        assert_eq!(lines(&trace), ["a 0-6", "b 10-16"]);
        assert!(warnings(&trace)[0].contains("at time 0"));
    }
    let days = open(thread(&[("a", "0", "6"), ("b", "200000000000", "6"), ("c", "400000000000", "6")]));
    assert_eq!((slices(&days).len(), warnings(&days)), (3, vec![]));
}

#[test]
fn nanoseconds_since_1970_are_recognised_and_any_unit_can_be_given() {
    let trace = open(thread(&[("a", "1715000000000000000", "1000"), ("b", "1715000000000002000", "500")]));
    assert_eq!(lines(&trace), ["a 0-1", "b 2-2.5"]);
    assert!(warnings(&trace)[0].contains("nanoseconds"));
    let file = thread(&[("a", "1", "0.000002"), ("b", "1.5", "0.25")]);
    let trace = try_open_with(&[file.as_bytes()], LoadOptions { time_unit: Some(TimeUnit::S), ..Default::default() });
    assert_eq!(lines(&trace.unwrap()), ["a 0-2", "b 500000-750000"]);
}

#[test]
fn flutters_devtools_holds_a_perfetto_trace() {
    let inner = fixture("perfetto/compressed-incremental.pftrace");
    let file =
        format!(r#"{{"devToolsSnapshot":true,"performance":{{"traceBinary":{},"flutterFrames":[]}}}}"#, json!(inner));
    let (wrapped, plain) = (open(file), open(inner));
    assert!(!slices(&plain).is_empty());
    assert_eq!((slices(&wrapped), warnings(&wrapped)), (slices(&plain), warnings(&plain)));
}
