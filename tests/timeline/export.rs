//! A saved range, read back.

use std::rc::Rc;

use proptest::prelude::*;
use serde_json::{Value, json};
use tideroot::trace::Trace;

use crate::support::{ask, column, open, seeded};
use crate::traces::{add_thread, build, lanes, random_trace, touches};

/// The text, and the number of its pieces.
fn export(trace: &Rc<Trace>, mut options: Value) -> (String, usize) {
    let mut text = String::new();
    for pieces in 1.. {
        let piece = ask(trace, "export", options.clone());
        text += piece["text"].as_str().unwrap();
        options["cursor"] = piece["next"].clone();
        if piece["next"].is_null() {
            return (text, pieces);
        }
    }
    unreachable!()
}

fn events(text: &str) -> Vec<Value> {
    serde_json::from_str::<Value>(text).unwrap()["traceEvents"].as_array().unwrap().clone()
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn every_slice_in_range_is_written_once_and_none_overlap_on_a_thread(given in random_trace()) {
        let (trace, range) = (given.build(), given.range);
        let (text, _) = export(&trace, json!({ "fromNs": range.from, "toNs": range.to }));
        let in_range = lanes(&trace).flat_map(|lane| lane.iter()).filter(|slice| touches(range, slice));
        let expected: Vec<_> = in_range.map(|slice| {
            let length_ns = (!slice.unfinished || slice.end_ns > range.to).then(|| range.clip(&slice));
            (json!(trace.timeline.name_of(slice.label)), Some(slice.start_ns.max(range.from)), length_ns)
        }).collect();
        let ns = |micros: &Value| micros.as_f64().map(|micros| (micros * 1000.0).round() as i64);
        let written = events(&text).into_iter().filter(|event| event["ph"] != "M");
        prop_assert_eq!(Vec::from_iter(written.map(|e| (e["name"].clone(), ns(&e["ts"]), ns(&e["dur"])))), expected);
        prop_assert!(open(&text).timeline.tracks().all(|(_, track)| track.lanes().len() <= 1));
    }
}

#[test]
fn every_kind_of_event_comes_back() {
    let trace = open(
        r#"[{"ph":"M","name":"thread_name","pid":1,"tid":1,"args":{"name":"</script> \"main\""}},
            {"ph":"B","name":"load","pid":1,"tid":1,"ts":0,"args":{"url":"a"}},
            {"ph":"E","pid":1,"tid":1,"ts":9,"args":{"status":200}},
            {"ph":"X","name":"decode","pid":1,"tid":2,"ts":5,"dur":3,"args":{"ratio":NaN}},
            {"ph":"i","name":"mark","pid":1,"tid":1,"ts":2},
            {"ph":"b","name":"fetch","cat":"net","id":1,"pid":1,"tid":1,"ts":1},
            {"ph":"e","name":"fetch","cat":"net","id":1,"pid":1,"tid":1,"ts":7},
            {"ph":"C","name":"memory","pid":1,"ts":3,"args":{"value":0.5}},
            {"ph":"s","name":"f","id":2,"pid":1,"tid":1,"ts":4},
            {"ph":"f","bp":"e","name":"f","id":2,"pid":1,"tid":2,"ts":6}]"#,
    );
    let (text, _) = export(&trace, json!({}));
    let copy = open(&text);
    assert_eq!(copy.timeline.counts(), trace.timeline.counts());
    for field in ["name", "track", "startNs", "endNs"] {
        let [before, after] = [&trace, &copy].map(|trace| column(&ask(trace, "search", json!({ "text": "" })), field));
        assert_eq!(before, after);
    }
    let args: Vec<_> =
        events(&text).into_iter().filter(|event| event["ph"] == "X").map(|e| e["args"].clone()).collect();
    assert_eq!(args, [json!({ "url": "a", "status": 200 }), json!({ "text": r#"{"ratio":NaN}"# })]);
}

#[test]
fn a_big_range_comes_in_pieces() {
    let slices: Vec<_> = (0..20_000).map(|start_ns| ("a", start_ns, start_ns + 1)).collect();
    let (text, pieces) = export(&build(|timeline| _ = add_thread(timeline, "main", &slices)), json!({}));
    assert!(pieces > 3);
    assert_eq!(open(&text).timeline.counts().thread_slices, 20_000);
}
