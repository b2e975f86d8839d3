//! Where files that are opened together land on the one clock.

use serde_json::{Value, json};
use tideroot::import::{LoadOptions, Loader};
use tideroot::source::{Member, Memory};
use tideroot::trace::Align;

use crate::support::{ask, fixture, open, open_all, try_open_with};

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
fn times_since_1970_are_on_the_wall_clock() {
    let recording = fixture("jvm/synthetic.jfr");
    let alone = open(&recording);
    let start_ns = alone.files[0].origin_ns.unwrap() + alone.files[0].wall_clock_ns.unwrap();
    let around = format!(r#"[{{"ph":"X","name":"a","ts":{},"dur":1e9}}]"#, start_ns / 1000 - 5000);
    assert_eq!(open_all(&[around.as_bytes(), &recording]).files[1].extent.unwrap().from / 1000, 5000);
}

/// Files of one second that begin at these seconds on the wall clock: where they land, and what the summary calls it.
fn landing(seconds: &[i64], align: Align) -> (Vec<i64>, Value) {
    let unit = |second| {
        let begins_us = (1_700_000_000 + second) * 1_000_000i64;
        format!(r#"{{"beginningOfTime":{begins_us},"traceEvents":[{{"ph":"X","name":"a","ts":0,"dur":1e6}}]}}"#)
    };
    let files: Vec<_> = seconds.iter().map(unit).collect();
    let files: Vec<_> = files.iter().map(String::as_bytes).collect();
    let trace = try_open_with(&files, LoadOptions { align, ..LoadOptions::default() }).unwrap();
    let starts = trace.files.iter().map(|file| file.extent.unwrap().from / 1_000_000_000).collect();
    (starts, ask(&trace, "summary", json!({}))["timeline"]["alignment"].clone())
}

#[test]
fn files_that_follow_one_another_keep_their_offsets_and_separate_runs_do_not() {
    assert_eq!(landing(&[0, 2, 9], Align::Auto), (vec![0, 2, 9], json!("clock")));
    assert_eq!(landing(&[3600, 0], Align::Auto), (vec![0, 0], json!("start")));
    assert_eq!(landing(&[0, 2, 3600], Align::Auto), (vec![0, 2, 0], json!("mixed")));
    assert_eq!(landing(&[3600, 0], Align::Clock), (vec![3600, 0], json!("clock")));
    assert_eq!(landing(&[0, 1, 3], Align::Overlap).0, [0, 1, 0]);
    assert_eq!(landing(&[0, 1, 3], Align::Start).0, [0, 0, 0]);
}

#[test]
fn unnamed_clocks_that_read_almost_alike_are_one() {
    assert_eq!(starts(&[(90_000_000, 500), (90_000_700, 500)]), [0.0, 700.0]);
}

fn order_of_age(mut loader: Loader) -> Vec<usize> {
    loop {
        if let tideroot::base::steps::Progress::Done(trace) = loader.step().unwrap() {
            break trace.files_by_age.clone();
        }
    }
}

#[test]
fn age_is_told_by_a_shared_clock_and_else_by_when_files_were_written() {
    let by_age = |runs: [(i64, i64); 2]| {
        let mut loader = Loader::new(LoadOptions::default());
        for (ts, modified_ms) in runs {
            let bytes = Memory::new(format!(r#"[{{"ph":"X","name":"a","ts":{ts},"dur":9}}]"#));
            let mut member = Member::new("run".into(), bytes);
            member.modified_ms = Some(modified_ms);
            loader.add_member(member);
        }
        order_of_age(loader)
    };
    assert_eq!(by_age([(90_000_700, 0), (90_000_000, 60_000)]), [1, 0]);
    assert_eq!(by_age([(0, 60_000), (5, 0)]), [1, 0]);
    assert_eq!(by_age([(5, 20), (0, 0)]), [0, 1]);
}

#[test]
fn profiles_without_times_have_an_age_too() {
    let mut loader = Loader::new(LoadOptions::default());
    for modified_ms in [60_000, 0] {
        let mut member = Member::new("run".into(), Memory::new(fixture("perfetto/heapprofd.pftrace")));
        member.modified_ms = Some(modified_ms);
        loader.add_member(member);
    }
    assert_eq!(order_of_age(loader), [1, 0]);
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
