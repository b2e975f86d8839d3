//! CPU samples in their four encodings.

use tideroot::error::ErrorKind;

use crate::slices_as_text::{open, slices, tracks, warnings};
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
    assert_eq!(slices(&trace)[1..4], on("Thread 5 samples", &["main 0-40", ".leaf 0-10", "main 500-510"]));
    assert_eq!(trace.timeline.counts().cpu_samples, 6);
}
