//! Where files that are opened together land on the one clock.

use serde_json::json;

use crate::support::{ask, fixture, open, open_all};

/// The start of each file's one slice, in microseconds. A slice is given by its start and length.
fn starts(slices: &[(i64, i64)]) -> Vec<f64> {
    let files: Vec<_> =
        slices.iter().map(|(ts, dur)| format!(r#"[{{"ph":"X","name":"a","ts":{ts},"dur":{dur}}}]"#)).collect();
    let trace = open_all(&files.iter().map(String::as_bytes).collect::<Vec<_>>());
    let start = |file| ask(&trace, "slices", json!({ "file": file }))["rows"][0]["startNs"].as_f64().unwrap() / 1e3;
    (0..files.len()).map(start).collect()
}

#[test]
fn recordings_that_overlap_keep_their_distance_in_any_order() {
    assert_eq!(starts(&[(1000, 500), (1200, 500)]), [0.0, 200.0]);
    assert_eq!(starts(&[(1600, 50), (1000, 500), (1400, 300)]), [600.0, 0.0, 400.0]);
}

#[test]
fn others_are_aligned_at_their_starts() {
    assert_eq!(starts(&[(1000, 500), (9000, 500), (9100, 10), (-70, 5)]), [0.0, 0.0, 100.0, 0.0]);
}

#[test]
fn a_chain_of_overlaps_ends_where_its_span_would_overflow() {
    let age = 4_000_000_000_000_000;
    assert_eq!(starts(&[(-age, age), (-1, age)]), [0.0, 0.0]);
}

#[test]
fn a_wall_clock_is_never_compared_with_another_kind() {
    let recording = fixture("jvm/synthetic.jfr");
    let alone = open(&recording);
    let (origin_ns, wall_clock_ns) = (alone.files[0].origin_ns.unwrap(), alone.files[0].wall_clock_ns.unwrap());
    let around = format!(r#"[{{"ph":"X","name":"a","ts":{},"dur":1e9}}]"#, (wall_clock_ns + origin_ns) / 1000 - 5000);
    assert_eq!(open_all(&[around.as_bytes(), &recording]).files[1].origin_ns, Some(origin_ns));
}

#[test]
fn a_dump_is_placed_by_the_wall_clock_of_a_recording_and_by_nothing_else() {
    let (recording, dump) = (fixture("jvm/synthetic.jfr"), fixture("jvm/synthetic.hprof"));
    let trace = open_all(&[&dump, &recording]);
    let start_on_wall = |file: usize| trace.files[file].wall_clock_ns.unwrap() + trace.files[file].origin_ns.unwrap();
    assert_eq!(start_on_wall(0), start_on_wall(1));
    assert_eq!(open_all(&[&dump, &fixture("chrome/flows.json")]).files[0].origin_ns, None);
}

#[test]
fn time_is_compared_between_the_files_that_have_timelines() {
    let run = |micros: u32| format!(r#"[{{"ph":"X","name":"a","ts":0,"dur":{micros}}}]"#);
    let dump = fixture("jvm/art-handmade.hprof.gz");
    let trace = open_all(&[&dump, run(1).as_bytes(), run(3).as_bytes(), &dump]);
    assert_eq!(ask(&trace, "summary", json!({}))["timeline"]["files"], json!([1, 2]));
    assert_eq!(ask(&trace, "diff", json!({ "kind": "time" }))["rows"][0]["totalNsDelta"], 2000);
}
