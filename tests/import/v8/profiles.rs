//! CPU samples in their four encodings.

use serde_json::json;
use tideroot::error::ErrorKind;

use crate::slices_as_text::{open, slices, top, tracks, warnings};
use crate::support::{self, fixture, try_open};

fn on(track: &str, slices: &[&str]) -> Vec<String> {
    slices.iter().map(|slice| format!("{track}: {slice}")).collect()
}

#[test]
fn negative_deltas_are_summed_and_the_samples_sorted() {
    let file = String::from_utf8(fixture("v8/negative-delta.cpuprofile")).unwrap();
    for file in [format!(r#"{{"profile":{file}}}"#), file] {
        assert_eq!(slices(&open(file)), on("JavaScript samples", &["main 0-400", ".f 0-200", ".g 200-400"]));
    }
}

#[test]
fn a_profile_cut_in_its_deltas_keeps_the_timed_samples() {
    let file = String::from_utf8(fixture("v8/negative-delta.cpuprofile")).unwrap();
    let trace = open(&file[..file.find("-100").unwrap()]);
    assert_eq!(slices(&trace)[..2], on("JavaScript samples", &["main 0-200", ".f 0-200"]));
    assert_eq!(warnings(&trace)[1], "Skipped: Samples with no time were skipped (2 in all)");
    let error = try_open(&file[..200]).err().unwrap();
    assert_eq!((error.kind, error.format), (ErrorKind::Damaged, Some("cpuprofile")));
}

#[test]
fn the_old_layout_may_nest_to_any_depth() {
    const DEPTH: usize = 5000;
    let opening: String = (2..=DEPTH).map(|id| format!(r#"{{"functionName":"f","id":{id},"children":["#)).collect();
    let trace = support::open(format!(
        r#"{{"head":{{"functionName":"(root)","children":[{opening}{}],"id":1}},
            "startTime":1.0,"endTime":1.00003,"samples":[{DEPTH},2],"timestamps":[1000000,1000010,1000020]}}"#,
        "]}".repeat(DEPTH - 1)
    ));
    let slices = slices(&trace);
    assert_eq!((slices.len(), &slices[..2]), (DEPTH - 1, &on("JavaScript samples", &["f 0-20", ".f 0-10"])[..]));
}

#[test]
fn chunks_run_on_and_belong_to_the_thread_that_started_the_profile() {
    let trace = open(
        r#"[{"ph":"M","name":"thread_name","pid":1,"tid":1,"args":{"name":"main"}},
            {"ph":"P","name":"Profile","id":"0x1","pid":1,"tid":1,"ts":101,"args":{"data":{"startTime":100}}},
            {"ph":"P","name":"ProfileChunk","id":"0x1","pid":1,"tid":2,"ts":150,"args":{"data":{"cpuProfile":{
              "nodes":[{"id":1,"callFrame":{"functionName":"(root)"}},
                       {"id":2,"parent":1,"callFrame":{"functionName":"","url":"http://a.test/app.js","lineNumber":4}}],
              "samples":[2,3]},"timeDeltas":[10,10]}}},
            {"ph":"P","name":"ProfileChunk","id":"0x1","pid":1,"tid":2,"ts":190,"args":{"data":{"cpuProfile":{
              "nodes":[{"id":3,"parent":2,"callFrame":{"functionName":"late"}}],"samples":[9,1]},"timeDeltas":[10,10]}}}]"#,
    );
    assert_eq!(slices(&trace), on("main samples", &["(anonymous) app.js:5 0-20", ".late 10-20", "(unknown) 20-30"]));
    assert_eq!(warnings(&trace), ["Assumed: Sampled functions that the file does not describe are shown as (unknown)"]);
}

#[test]
fn samples_find_their_process_by_tid_and_do_not_bridge_a_pause() {
    let trace = open(
        r#"{"samples":[{"ts":0,"tid":5,"sf":2},{"ts":10,"tid":5,"sf":1},{"ts":20,"tid":5,"sf":1},{"ts":500,"tid":5,"sf":1},
                       {"ts":505,"tid":6,"sf":"x"},{"ts":510,"tid":6,"sf":"x"}],
            "traceEvents":[{"ph":"i","name":"i","ts":0,"pid":3,"tid":5}],
            "stackFrames":{"2":{"name":"leaf","parent":1},"1":{"name":"main"},"x":{"name":"own caller","parent":"x"}}}"#,
    );
    let expected = ["Process 3 / Thread 5", "Process 3 / Thread 5 samples", "Unknown process / Thread 6 samples"];
    assert_eq!(tracks(&trace), expected);
    assert_eq!(slices(&trace)[1..4], on("Thread 5 samples", &["main 0-30", ".leaf 0-10", "main 500-510"]));
    assert_eq!(trace.profile.cpu_samples(), 6);
}

/// A profile of a function `f` as the events of a trace, with a sample every 10 µs from `ts` on.
fn events(id: u32, ts: u32, source: &str, samples: usize) -> String {
    let nodes = json!([{ "id": 1, "callFrame": { "functionName": "f" } }]);
    let chunk =
        json!({ "cpuProfile": { "nodes": nodes, "samples": vec![1; samples] }, "timeDeltas": vec![10; samples] });
    format!(
        r#"{{"ph":"P","name":"Profile","id":{id},"ts":{ts},"args":{{"data":{{"startTime":5,"source":"{source}"}}}}}},
           {{"ph":"P","name":"ProfileChunk","id":{id},"ts":{ts},"args":{{"data":{chunk}}}}}"#
    )
}

#[test]
fn a_thread_has_one_profile_at_a_time_and_it_starts_with_its_event() {
    let all = [events(1, 1000, "SelfProfiling", 9), events(2, 1000, "Internal", 3), events(3, 2000, "Internal", 2)];
    let trace = open(format!(r#"[{{"ph":"i","name":"i","ts":1000}},{}]"#, all.join(",")));
    assert_eq!(slices(&trace)[1..], on("Thread 0 samples", &["f 10-30", "f 1010-1020"]));
}

#[test]
fn an_instant_may_hold_a_whole_profile() {
    let file = String::from_utf8(fixture("v8/negative-delta.cpuprofile")).unwrap();
    let trace = open(format!(r#"[{{"ph":"I","name":"CpuProfile","ts":9,"args":{{"data":{{"cpuProfile":{file}}}}}}}]"#));
    assert_eq!(top(&trace, json!({})), top(&open(file), json!({})));
}

#[test]
fn namesakes_are_told_apart_by_place_and_samples_are_dealt_to_lines() {
    let node = |id, column, ticks| {
        let frame = json!({ "functionName": "parse", "url": "a.js", "lineNumber": 0, "columnNumber": column });
        json!({ "id": id, "callFrame": frame, "hitCount": id, "positionTicks": ticks })
    };
    let nodes = [node(1, 0, json!([{ "line": 2, "ticks": 3 }, { "line": 5, "ticks": 1 }])), node(2, 40, json!([]))];
    let trace = open(json!({ "nodes": nodes, "samples": [1, 1, 1, 1, 2], "timeDeltas": vec![1; 5] }).to_string());
    assert_eq!(top(&trace, json!({ "measure": "samples" })), ["samples 5", "parse 4 4", "parse 1 1"]);
    let function = support::ask(&trace, "top", json!({ "measure": "samples" }))["rows"][0].clone();
    let lines = support::ask(&trace, "lines", json!({ "measure": "samples", "key": function["key"] }));
    assert_eq!(function["source"], "a.js:1:1");
    assert_eq!(["line", "self"].map(|field| support::column(&lines, field)), [[2, 5], [3, 1]]);
    // With no samples, the hits are all there is.
    assert_eq!(top(&open(json!({ "nodes": nodes }).to_string()), json!({})), ["samples 3", "parse 2 2", "parse 1 1"]);
}

#[test]
fn an_allocation_profile_weighs_its_nodes_even_when_it_is_cut() {
    let file = String::from_utf8(fixture("v8/profile.heapprofile")).unwrap();
    for file in [&file, &file[..file.find(r#", "children": []"#).unwrap() + 2]] {
        assert_eq!(top(&open(file), json!({})), ["inuse_space 4100", "build 4000 4000", "main 100 4100"]);
    }
}
