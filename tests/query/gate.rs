//! The gate: what passes, what fails, and what it refuses to judge.

use std::rc::Rc;

use serde_json::{Value, json};
use tideroot::error::{Error, ErrorKind};
use tideroot::import::LoadOptions;
use tideroot::trace::Trace;

use crate::support::{ask, fixture, open, open_all, try_open_with};

/// Slices of one thread as name, start and length in microseconds.
fn run(slices: &[(&str, u64, u64)]) -> Vec<u8> {
    let event = |&(name, ts, dur)| json!({ "ph": "X", "name": name, "pid": 1, "tid": 1, "ts": ts, "dur": dur });
    Value::from_iter(slices.iter().map(event)).to_string().into_bytes()
}

/// Whether it passed, and the first check's amount.
fn judged(trace: &Rc<Trace>, options: Value) -> (bool, f64) {
    let answer = ask(trace, "check", options);
    (answer["passed"] == true, answer["checks"][0]["actual"].as_f64().unwrap())
}

fn refusal(trace: &Rc<Trace>, options: Value) -> Error {
    tideroot::query::ask(trace, "check", options).unwrap_err()
}

#[test]
fn a_budget_is_a_flags_text_or_a_name_with_a_number() {
    let trace = open(run(&[("a=b", 0, 1500)]));
    for (limit, passed) in [
        (json!("a=b=1.5ms"), true),
        (json!("a=b=1499 µs"), false),
        (json!("a=b=1e6"), false),
        (json!({ "name": "a=b", "limit": 1.5e6 }), true),
    ] {
        assert_eq!(judged(&trace, json!({ "maxDuration": [limit] })), (passed, 1.5e6), "{limit}");
    }
    for wrong in [json!("a"), json!("=1ms"), json!("a=1MiB"), json!("a=-1"), json!("a=nan"), json!(5)] {
        assert_eq!(refusal(&trace, json!({ "maxTotal": [wrong] })).kind, ErrorKind::Usage, "{wrong}");
    }
    assert_eq!(refusal(&trace, json!({})).kind, ErrorKind::Usage);
}

#[test]
fn a_star_matches_any_text_and_no_time_counts_twice() {
    let trace = open(run(&[("doFrame 1", 0, 10), ("doFrame 1 draw", 2, 5), ("doFrame 2", 10, 30), ("aba", 50, 1)]));
    assert_eq!(judged(&trace, json!({ "maxTotal": ["doFrame *=40us"] })), (true, 40e3));
    assert_eq!(judged(&trace, json!({ "maxDuration": ["*Frame*dr*=4us"] })), (false, 5e3));
    assert_eq!(refusal(&trace, json!({ "maxTotal": ["ab*ba=1s"] })).kind, ErrorKind::NotFound);
    assert!(refusal(&trace, json!({ "maxTotal": ["doFrame=1s"] })).message.contains(r#"or "doFrame*"?"#));
}

#[test]
fn a_name_that_was_not_seen_is_an_error_unless_allowed_or_another_budget_fails() {
    let trace = open(run(&[("Frame", 0, 10), ("Idle", 10, 10)]));
    let error = refusal(&trace, json!({ "maxDuration": ["frame=1s"] }));
    assert!(error.kind == ErrorKind::NotFound && error.message.contains(r#"did you mean "Frame"?"#), "{error:?}");
    let late = refusal(&trace, json!({ "maxDuration": ["Frame=1s"], "fromNs": 15_000 }));
    assert!(late.message.contains("none in the chosen range"), "{late:?}");
    assert_eq!(judged(&trace, json!({ "maxDuration": ["frame=1s"], "allowMissing": true })), (true, 0.0));
    let failed = ask(&trace, "check", json!({ "maxDuration": ["frame=1s", "Idle=1us"] }));
    assert_eq!([&failed["passed"], &failed["checks"][0]["passed"], &failed["checks"][0]["found"]], [false; 3]);
}

#[test]
fn each_file_is_judged_alone() {
    let (quick, slow) = (run(&[("Frame", 0, 10)]), run(&[("Frame", 0, 20)]));
    let trace = open_all(&[&quick, &slow, &quick]);
    assert_eq!(judged(&trace, json!({ "maxTotal": ["Frame=20us"] })), (true, 20e3));
    let check = &ask(&trace, "check", json!({ "maxTotal": ["Frame=15us"] }))["checks"][0];
    assert_eq!((&check["fileName"], &check["slice"]["durationNs"]), (&json!("file1"), &json!(20_000)));
    assert_eq!(judged(&trace, json!({ "maxTotal": ["Frame=15us"], "file": 2 })), (true, 10e3));
    for other in [&run(&[("Boot", 0, 1)])[..], br#"{"traceEvents":[]}"#] {
        let error = refusal(&open_all(&[&quick, other]), json!({ "maxTotal": ["Frame=1s"] }));
        assert!(error.message.contains("file1"), "{error:?}");
    }
}

#[test]
fn one_kind_is_judged_and_a_slice_that_hangs_counts() {
    let trace = open(
        r#"[{"ph":"X","name":"zlib","pid":1,"tid":1,"ts":0,"dur":10},{"ph":"B","name":"Frame","pid":1,"tid":1,"ts":20},
            {"ph":"b","name":"zlib","cat":"c","id":1,"pid":1,"ts":0},{"ph":"e","name":"zlib","cat":"c","id":1,"pid":1,"ts":90},
            {"ph":"b","name":"fetch","cat":"c","id":2,"pid":1,"ts":0},{"ph":"e","name":"fetch","cat":"c","id":2,"pid":1,"ts":50}]"#,
    );
    assert_eq!(judged(&trace, json!({ "maxTotal": ["zlib=10us"] })), (true, 10e3));
    assert_eq!(judged(&trace, json!({ "maxTotal": ["zlib=10us"], "kind": "async" })), (false, 90e3));
    assert_eq!(judged(&trace, json!({ "maxTotal": ["fetch=10us"] })), (false, 50e3));
    assert_eq!(judged(&trace, json!({ "maxDuration": ["Frame=16us"] })), (false, 70e3));
    assert_eq!(refusal(&trace, json!({ "maxTotal": ["zlib=1s"], "kind": "all" })).kind, ErrorKind::Usage);
}

#[test]
fn a_partial_recording_can_fail_but_passes_only_if_allowed() {
    let whole = run(&Vec::from_iter((0..100_000).map(|index| ("Frame", index * 10, 5))));
    let named = Vec::from_iter((0..100_000).map(|index| format!("{index:0200}")));
    let wordy = run(&[&[("Frame", 0, 5)], &Vec::from_iter(named.iter().map(|name| (&name[..], 10, 0)))[..]].concat());
    let small = LoadOptions { memory_bytes: 16 << 20, ..LoadOptions::default() };
    assert!(judged(&open(&whole[..whole.len() - 1]), json!({ "maxDuration": ["Frame=5us"] })).0);
    for trace in [
        open(&whole[..1000]),
        open_all(&[&run(&[("Frame", 0, 5)]), &whole[..1000]]),
        try_open_with(&[&wordy], small).unwrap(),
    ] {
        assert_eq!(refusal(&trace, json!({ "maxDuration": ["Frame=5us"] })).kind, ErrorKind::Partial);
        assert_eq!(judged(&trace, json!({ "maxDuration": ["Frame=5us"], "allowPartial": true })), (true, 5e3));
        assert_eq!(judged(&trace, json!({ "maxDuration": ["Frame=4us"] })), (false, 5e3));
    }
}

/// A V8 snapshot whose root holds `held` objects of the class `Item`, and that class. Two more are garbage.
fn snapshot(held: usize) -> Vec<u8> {
    let mut nodes = vec![[9, 0, 1, 0, held + 1], [5, 1, 3, 64, 0]];
    nodes.extend((0..held + 2).map(|index| [3, 1, 5 + 2 * index, 100_000, 0]));
    let edges: Vec<_> = (1..held + 2).flat_map(|node| [1, node, 5 * node]).collect();
    let node_types = "hidden array string object code closure regexp number native synthetic".split(' ');
    let edge_types = "context element property internal hidden shortcut weak".split(' ');
    let meta = json!({
        "node_fields": ["type", "name", "id", "self_size", "edge_count"],
        "node_types": [Vec::from_iter(node_types), "string", "number", "number", "number"],
        "edge_fields": ["type", "name_or_index", "to_node"],
        "edge_types": [Vec::from_iter(edge_types), "string_or_number", "node"],
    });
    let head = json!({ "meta": meta, "node_count": nodes.len(), "edge_count": held + 1 });
    let (nodes, edges) = (json!(nodes.concat()), json!(edges));
    format!(r#"{{"snapshot":{head},"nodes":{nodes},"edges":{edges},"strings":["","Item"]}}"#).into_bytes()
}

#[test]
fn only_live_objects_count() {
    let trace = open_all(&[&snapshot(1), &snapshot(4)]);
    assert_eq!(judged(&trace, json!({ "maxCount": ["Item=4"] })), (true, 4.0));
    assert_eq!(judged(&trace, json!({ "maxBytes": ["I*m=400kB"] })), (true, 4e5));
    assert_eq!(judged(&trace, json!({ "maxGrowth": ["Item=2"] })), (false, 3.0));
    assert_eq!(judged(&trace, json!({ "maxGrowthBytes": ["Item=0.3MiB"] })), (true, 3e5));
    assert_eq!(judged(&open(snapshot(0)), json!({ "maxCount": ["Item=0"] })), (true, 0.0));
}

#[test]
fn no_leaks_follows_the_verdict_and_needs_three_heaps_to_pass() {
    let heaps = |held: &[usize]| {
        let files = Vec::from_iter(held.iter().map(|&held| snapshot(held)));
        open_all(&Vec::from_iter(files.iter().map(Vec::as_slice)))
    };
    let leak = ask(&heaps(&[10, 50, 90]), "check", json!({ "noLeaks": true }));
    assert_eq!((&leak["passed"], &leak["checks"][0]["name"]), (&json!(false), &json!("Item")));
    assert_eq!(leak["checks"][0]["chain"]["steps"][0]["type"], "Item");
    assert!(judged(&heaps(&[10, 50, 50]), json!({ "noLeaks": true })).0);
    for few in [&[10][..], &[10, 10], &[10, 50]] {
        let error = refusal(&heaps(few), json!({ "noLeaks": true, "allowMissing": true, "allowPartial": true }));
        assert!(error.message.contains("takes 3 heaps"), "{error:?}");
    }
}

#[test]
fn a_type_without_instances_is_known_by_its_class() {
    let trace = open(fixture("jvm/jdk17-after.hprof.gz"));
    assert_eq!(judged(&trace, json!({ "maxCount": ["Leaks=0"] })), (true, 0.0));
    let error = refusal(&trace, json!({ "maxCount": ["Leaks.InList=0"] }));
    assert!(error.kind == ErrorKind::NotFound && error.message.contains(r#"mean "Leaks$InList""#), "{error:?}");
}
