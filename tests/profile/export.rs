//! pprof, folded stacks and SVG.

use std::rc::Rc;

use serde_json::{Value, json};
use tideroot::trace::Trace;

use crate::functions::{fill, shop};
use crate::sketch::{build, listed};
use crate::support::{ask, open};

/// The file, and the number of its pieces.
fn exported(trace: &Rc<Trace>, mut options: Value) -> (Vec<u8>, usize) {
    let mut pieces = Vec::new();
    loop {
        let piece = ask(trace, "profileExport", options.clone());
        pieces.push(serde_json::from_value::<Vec<u8>>(piece["bytes"].clone()).unwrap());
        options["cursor"] = piece["next"].clone();
        if piece["next"].is_null() {
            return (pieces.concat(), pieces.len());
        }
    }
}

fn text(trace: &Rc<Trace>, options: Value) -> String {
    String::from_utf8(exported(trace, options).0).unwrap()
}

fn table(trace: &Rc<Trace>, options: Value) -> Vec<String> {
    listed(&ask(trace, "top", options)["rows"], "name self cumulative")
}

#[test]
fn folded_stacks_have_a_line_for_each_stack() {
    assert_eq!(
        text(&shop(), json!({ "format": "folded" })),
        "(no stack) 1\nmain;fib;fib;fib 5\nmain;app.io.read 2.5\n"
    );
    let samples = json!({ "steps": ["foldRecursion"], "labels": [["route", "/cart"]] });
    assert_eq!(text(&shop(), json!({ "format": "folded", "samples": samples })), "main;fib 5\n");
    let runs = build(&[&fill(&[("a b", "", 1.0)]), &fill(&[("a b", "", 3.0)])]);
    assert_eq!(text(&runs, json!({ "format": "folded", "samples": { "base": { "file": 0 } } })), "a;b 1 3\n");
}

#[test]
fn many_folded_stacks_come_in_pieces_and_read_back_the_same() {
    let stacks: Vec<_> = (0..3000).map(|at| format!("main {:0400} f{} g{}", at % 7, at % 50, at)).collect();
    let trace = build(&[&fill(&Vec::from_iter(stacks.iter().map(|stack| (stack.as_str(), "", 2.0))))]);
    let (bytes, pieces) = exported(&trace, json!({ "format": "folded" }));
    let options = json!({ "sort": "cumulative", "limit": 9999 });
    assert_eq!((pieces, table(&open(bytes), options.clone())), (2, table(&trace, options)));
}

#[test]
fn pprof_keeps_weights_lines_and_labels() {
    let trace = build(&[&fill(&[("main:1 fib:3 fib:2", "/cart", 5.0), ("main:2 free", "/pay", -2.0), ("", "", 1.0)])]);
    let again = open(exported(&trace, json!({ "format": "pprof" })).0);
    assert_eq!(table(&again, json!({})), table(&trace, json!({})));
    assert_eq!(listed(&ask(&again, "sampleLabels", json!({}))["rows"], "value weight"), ["/cart 5", " 1", "/pay -2"]);
    let key = &ask(&again, "top", json!({ "exactName": "fib" }))["rows"][0]["key"];
    assert_eq!(listed(&ask(&again, "lines", json!({ "key": key }))["rows"], "line self"), ["2 5", "3 0"]);

    let halves = build(&[&fill(&[("a", "", 0.5), ("b", "", 0.5), ("c", "", 0.5), ("d", "", 0.5)])]);
    assert_eq!(ask(&open(exported(&halves, json!({ "format": "pprof" })).0), "top", json!({}))["sum"], 2);
}

#[test]
fn slices_are_exported_too_and_their_names_stay_text() {
    let event = |name, ts, dur| json!({ "ph": "X", "name": name, "pid": 1, "tid": 1, "ts": ts, "dur": dur });
    let trace = open(json!([event("frame", 0, 10), event("<script>&;\n\u{202e}", 1, 4)]).to_string());
    assert_eq!(text(&trace, json!({ "format": "folded" })), "frame 6000\nframe;<script>&:\\u000a\\u202e 4000\n");
    assert_eq!(table(&open(exported(&trace, json!({ "format": "pprof" })).0), json!({}))[0], "frame 6000 10000");
    let svg = text(&trace, json!({ "format": "svg" }));
    assert!(
        svg.contains(
            "<title>&lt;script&gt;&amp;;\\u000a\\u202e: 4.00 µs</title><rect x=\"0.0\" y=\"62\" width=\"479.0\""
        ),
        "{svg}"
    );
}
