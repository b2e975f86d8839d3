//! Shapes that invite quadratic cost, at sizes whose square would never finish. `benches/view.rs` has them in full.

use std::rc::Rc;

use serde_json::json;
use tideroot::base::limits::MAX_TIME_NS;
use tideroot::timeline::{Layout, TimelineBuilder};
use tideroot::trace::Trace;

use crate::support::{ask, column, open};
use crate::traces::{add_thread, build, build_files, lanes};

/// For a trace whose slices are all named `a`.
fn answers_everything(trace: &Rc<Trace>, slices: i64) {
    assert_eq!(ask(trace, "stats", json!({}))["rows"][0]["count"], slices);
    assert_eq!(ask(trace, "histogram", json!({ "exactName": "a" }))["count"], slices);
    let last = ask(trace, "search", json!({ "text": "a", "offset": slices - 1 }));
    let dimmed = json!({ "fromNs": 0, "toNs": 9, "pixels": 9, "bands": [], "search": { "text": "a" } });
    assert!(ask(trace, "view", dimmed)["hits"].is_object());
    assert_eq!(last["rows"].as_array().unwrap().len(), 1);
    assert_eq!(ask(trace, "flame", json!({}))["boxes"][1]["name"], "a");
}

#[test]
fn very_many_threads() {
    answers_everything(
        &build(|timeline| (0..30_000).for_each(|_| _ = add_thread(timeline, "t", &[("a", 0, 9)]))),
        30_000,
    );
}

#[test]
fn very_many_overlapping_slices() {
    let slices: Vec<_> = (0..30_000).map(|start_ns| ("a", start_ns, start_ns + 30_000)).collect();
    let trace = build(|timeline| _ = add_thread(timeline, "main", &slices));
    assert_eq!(lanes(&trace).count(), 30_000);
    answers_everything(&trace, 30_000);
}

#[test]
fn more_shuffled_begins_and_ends_than_one_step_sorts_are_paired() {
    const COUNT: u64 = 9000;
    for (begin, end, kind) in [("B", "E", "thread"), ("b", "e", "async")] {
        // Slice n lasts from 4n to 4n + 1 microseconds; a prime stride shuffles the edges.
        let event = |edge: u64| {
            let phase = if edge.is_multiple_of(2) { begin } else { end };
            json!({ "ph": phase, "name": "a", "id": edge / 2 % 7, "ts": edge / 2 * 4 + edge % 2 })
        };
        let events: Vec<_> = (0..2 * COUNT).map(|place| event(place * 7919 % (2 * COUNT))).collect();
        let stats = ask(&open(json!(events).to_string()), "stats", json!({ "kind": kind }));
        let totals = ["count", "totalNs", "maxNs"].map(|field| column(&stats, field));
        assert_eq!(totals, [COUNT, 1000 * COUNT, 1000].map(|value| vec![json!(value)]));
    }
}

#[test]
fn a_stack_100_000_deep() {
    let slices: Vec<_> = (0..100_000).rev().map(|depth| ("a", depth, 200_000 - depth)).collect();
    let trace = build(|timeline| _ = add_thread(timeline, "main", &slices));
    assert_eq!(Vec::from_iter(lanes(&trace).map(|lane| lane.depths())), [100_000]);
    answers_everything(&trace, 100_000);
}

#[test]
fn the_longest_possible_slices_overflow_nothing() {
    let slices = [("a", -MAX_TIME_NS, MAX_TIME_NS), ("a", -MAX_TIME_NS, MAX_TIME_NS), ("a", MAX_TIME_NS, MAX_TIME_NS)];
    let fill = |timeline: &mut TimelineBuilder| (0..3).for_each(|_| _ = add_thread(timeline, "main", &slices));
    let trace = build_files(Layout::default(), -MAX_TIME_NS, &[&fill, &fill]);
    answers_everything(&trace, 18);
    assert_eq!(ask(&trace, "diffTime", json!({}))["rows"][0]["totalNsDelta"], 0);
    assert_eq!(ask(&trace, "flame", json!({ "bottomUp": true }))["focused"], 0);
}
