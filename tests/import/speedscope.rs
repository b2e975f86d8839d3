//! speedscope's JSON.

use serde_json::json;

use crate::slices_as_text::{open, slices, top, warnings};
use crate::support::fixture;

#[test]
fn sampled_and_evented_profiles_add_up_and_only_files_tell_namesakes_apart() {
    let trace = open(fixture("speedscope/two-threads.speedscope.json"));
    let expected = ["wall 63000000", "parse 40000000 40000000", "parse 8000000 8000000", "main 5000000 48000000"];
    assert_eq!((top(&trace, json!({})), warnings(&trace)), (expected.map(String::from).to_vec(), vec![]));
    assert_eq!(slices(&trace), ["main: main 0-8000", "main: .parse 1000-4000"]);
}

#[test]
fn the_wrappers_of_dotnet_trace_are_no_functions_and_a_late_close_is_told() {
    let names =
        ["Process64 app (1)", "Threads", "Thread (2)", "Main()", "CPU_TIME"].map(|name| json!({ "name": name }));
    let event = |kind, frame, at| json!({ "type": kind, "frame": frame, "at": at });
    let events = Vec::from_iter((0..5).map(|frame| event("O", frame, 1)).chain([event("C", 0, 3)]));
    let trace = open(format!(
        r#"{{"shared":{{"frames":{}}},"profiles":[{{"type":"evented","name":"t","unit":"microseconds","events":{}}}]}}"#,
        json!(names),
        json!(events)
    ));
    assert_eq!(top(&trace, json!({})), ["wall 2000", "Main() 2000 2000"]);
    assert_eq!(slices(&trace), ["t: Main() 0-2"]);
    assert_eq!(warnings(&trace), ["UnmatchedEnd: Frames were closed out of order"]);
}
