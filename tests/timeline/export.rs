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
    fn every_slice_in_range_is_written_once_and_reopens_with_the_same_statistics(given in random_trace()) {
        let (trace, range) = (given.build(), given.range);
        let (text, _) = export(&trace, json!({ "fromNs": range.from, "toNs": range.to }));
        let in_range = lanes(&trace).flat_map(|lane| lane.iter()).filter(|slice| touches(range, slice));
        let expected: Vec<_> = in_range.map(|slice| {
            let length_ns = Some(range.clip(&slice));
            (json!(trace.timeline.name_of(slice.label)), Some(slice.start_ns.max(range.from)), length_ns)
        }).collect();
        let ns = |micros: &Value| micros.as_f64().map(|micros| (micros * 1000.0).round() as i64);
        let written = events(&text).into_iter().filter(|event| event["ph"] != "M");
        prop_assert_eq!(Vec::from_iter(written.map(|e| (e["name"].clone(), ns(&e["ts"]), ns(&e["dur"])))), expected);
        let (before, after) = (ask(&trace, "stats", json!({ "fromNs": range.from, "toNs": range.to })), ask(&open(&text), "stats", json!({})));
        for field in ["name", "count", "totalNs", "selfNs", "maxNs", "unfinished"] {
            let of = |stats: &Value| Vec::from_iter(stats["rows"].as_array().unwrap().iter().map(|row| row[field].clone()));
            prop_assert_eq!(of(&before), of(&after), "{}", field);
        }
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
fn tracks_come_back_with_their_names_kinds_and_order() {
    let reporter = r#""name":"PipelineReporter","pid":100,"id":1"#;
    let trace = open(format!(
        r#"[{{"ph":"M","name":"process_name","pid":100,"args":{{"name":"Game"}}}},
            {{"ph":"X","name":"a","pid":100,"tid":9,"ts":1,"dur":9,"cname":"bad"}}, {{"ph":"X","name":"b","pid":100,"tid":9,"ts":5,"dur":9}},
            {{"ph":"X","name":"c","cat":"gpu_user_annotation","pid":100,"tid":2,"ts":1,"dur":9}},
            {{"ph":"b",{reporter},"ts":1}}, {{"ph":"n",{reporter},"ts":2}}, {{"ph":"e",{reporter},"ts":7}},
            {{"ph":"C","name":"memory","pid":7,"ts":3,"args":{{"used":2}}}}]"#
    ));
    let tracks = |trace: &Trace| -> Vec<_> {
        let timeline = &trace.timeline;
        let tracks = timeline.display_order().into_iter().map(|id| timeline.track(id).unwrap());
        let tracks = tracks.map(|track| {
            let names = [timeline.group(track.group).name, track.name].map(|name| timeline.names.get(name).to_owned());
            let colors =
                track.lanes().iter().flat_map(|lane| lane.iter()).map(|slice| timeline.labels.get(slice.label).color);
            (names, track.kind, track.repeats, track.rows(), Vec::from_iter(colors))
        });
        tracks.collect()
    };
    assert_eq!(tracks(&trace).len(), 5);
    assert_eq!(tracks(&open(export(&trace, json!({})).0)), tracks(&trace));
}

#[test]
fn a_range_that_the_first_release_saved_keeps_its_process_names() {
    let trace = open(
        r#"{"displayTimeUnit":"ns","traceEvents":[{"ph":"M","pid":0,"name":"process_sort_index","args":{"sort_index":0}},
            {"ph":"M","pid":1,"name":"process_name","args":{"name":"Game (pid 100)"}},
            {"ph":"X","ts":0.000,"dur":5.000,"pid":1,"tid":2,"name":"a","cat":""}]}"#,
    );
    let (timeline, track) = (&trace.timeline, trace.timeline.tracks().next().unwrap().1);
    assert_eq!(timeline.names.get(timeline.group(track.group).name), "Game (pid 100)");
}

#[test]
fn samples_come_back_with_their_weights_and_their_chart() {
    let trace = open(crate::support::fixture("v8/report.cpuprofile"));
    let third_ns = trace.timeline.duration_ns() / 3;
    let range = json!({ "fromNs": third_ns, "toNs": 2 * third_ns });
    let copy = open(export(&trace, range.clone()).0);
    for (command, fields) in [("top", ["source", "self", "cumulative"]), ("stats", ["count", "totalNs", "selfNs"])] {
        let (before, after) = (ask(&trace, command, range.clone()), ask(&copy, command, json!({})));
        assert!(before["total"].as_u64() > Some(1));
        fields.into_iter().for_each(|field| assert_eq!(column(&before, field), column(&after, field), "{field}"));
    }
}

#[test]
fn a_big_range_comes_in_pieces() {
    let slices: Vec<_> = (0..20_000).map(|start_ns| ("a", start_ns, start_ns + 1)).collect();
    let (text, pieces) = export(&build(|timeline| _ = add_thread(timeline, "main", &slices)), json!({}));
    assert!(pieces > 3);
    assert_eq!(open(&text).timeline.counts().thread_slices, 20_000);
}
