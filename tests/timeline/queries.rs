//! The commands, as the page and the command line ask them.

use std::rc::Rc;

use serde_json::{Value, json};
use tideroot::base::steps::Progress;
use tideroot::error::ErrorKind;
use tideroot::timeline::{Layout, TimelineBuilder, TrackKind};
use tideroot::trace::Trace;

use crate::support::{ask, column};
use crate::traces::{add_thread, add_track, build, build_files};

fn game() -> Rc<Trace> {
    build(|timeline| {
        let main = add_thread(timeline, "main", &[("Frame", 0, 100), ("Physics", 10, 40), ("Frame", 100, 400)]);
        add_thread(timeline, "worker", &[("Physics", 20, 90)]);
        let (load, mark) = (timeline.label("Load", "disk"), timeline.label("Mark", ""));
        timeline.add_slice(main, load, 150, 350, br#"{"path":"C:\\Caf\u00e9.pak"}"#);
        timeline.add_instant(main, mark, 160, br#"{"frame":2}"#);
        let (collections, pause) = (add_track(timeline, "GC", TrackKind::Runtime), timeline.label("Pause", ""));
        timeline.add_slice(collections, pause, 200, 210, b"");
    })
}

fn names(trace: &Rc<Trace>, command: &str, options: Value) -> Vec<Value> {
    column(&ask(trace, command, options), "name")
}

#[test]
fn statistics_clip_to_the_range_and_the_chosen_tracks() {
    let stats = ask(&game(), "stats", json!({ "fromNs": 30, "toNs": 200, "tracks": [0] }));
    let frame = json!({
        "name": "Frame", "count": 2, "totalNs": 170, "selfNs": 110, "meanNs": 85, "maxNs": 100, "selfShare": 110.0 / 170.0,
    });
    assert_eq!(stats["rows"][0], frame);
    assert_eq!((column(&stats, "totalNs"), &stats["selfNs"]), (vec![json!(170), json!(50), json!(10)], &json!(170)));
}

#[test]
fn statistics_are_sorted_filtered_and_paged() {
    let trace = game();
    assert_eq!(names(&trace, "stats", json!({})), ["Frame", "Load", "Physics"]);
    assert_eq!(names(&trace, "stats", json!({ "sort": "selfNs" })), ["Load", "Frame", "Physics"]);
    assert_eq!(names(&trace, "stats", json!({ "sort": "count", "ascending": true })), ["Load", "Frame", "Physics"]);
    assert_eq!(names(&trace, "stats", json!({ "sort": "name", "offset": 1, "limit": 1 })), ["Load"]);
    assert_eq!(names(&trace, "stats", json!({ "filter": "PHY" })), ["Physics"]);
    assert_eq!(ask(&trace, "stats", json!({ "name": "PHY" }))["total"], 0);
}

#[test]
fn one_kind_is_summed_and_threads_are_preferred() {
    let trace = game();
    assert_eq!(ask(&trace, "sliceKinds", json!({})), json!(["thread", "runtime"]));
    assert_eq!(names(&trace, "stats", json!({ "kind": "runtime" })), ["Pause"]);
    assert_eq!(names(&trace, "stats", json!({ "track": "GC" })), ["Pause"]);
    assert_eq!(ask(&trace, "stats", json!({ "kind": "all" }))["total"], 4);
}

#[test]
fn slices_leave_out_instants_and_the_runtime() {
    let trace = game();
    assert_eq!(names(&trace, "slices", json!({})), ["Frame", "Physics", "Physics", "Frame", "Load"]);
    assert_eq!(
        names(&trace, "slices", json!({ "order": "end", "track": "main" })),
        ["Physics", "Frame", "Load", "Frame"]
    );
}

#[test]
fn a_bucket_of_the_histogram_leads_to_its_slices() {
    let trace = game();
    let histogram = ask(&trace, "histogram", json!({ "exactName": "Physics" }));
    let slowest = histogram["buckets"].as_array().unwrap().last().unwrap();
    let options = json!({ "exactName": "Physics", "minNs": slowest["minNs"], "maxNs": slowest["maxNs"] });
    assert_eq!(column(&ask(&trace, "slices", options), "track"), ["worker"]);
}

#[test]
fn callees_have_their_share_of_the_callers_time() {
    let callees = ask(&game(), "neighbours", json!({ "exactName": "Frame", "relation": "callees" }));
    assert_eq!(
        (column(&callees, "name"), column(&callees, "share")),
        (vec!["Load".into(), "Physics".into()], vec![0.5.into(), 0.075.into()])
    );
}

#[test]
fn search_reads_names_categories_and_unescaped_arguments_in_any_case() {
    let trace = game();
    let hits = |options| names(&trace, "search", options);
    assert_eq!(hits(json!({ "text": "FRAME" })), ["Frame", "Frame", "Mark"]);
    assert_eq!(hits(json!({ "text": "frame", "field": "args" })), ["Mark"]);
    assert_eq!(hits(json!({ "text": "Disk" })), ["Load"]);
    assert_eq!(hits(json!({ "text": r"c:\CAFÉ" })), ["Load"]);
    assert_eq!(hits(json!({ "text": "^p.*e$", "regex": true })), ["Pause"]);
    assert_eq!(column(&ask(&trace, "search", json!({ "text": "pak" })), "excerpt"), [r#""path":"C:\Café.pak""#]);
    let next = ask(&trace, "search", json!({ "text": "frame", "atNs": 1, "limit": 1 }));
    assert_eq!((&next["offset"], &next["total"], &next["rows"][0]["startNs"]), (&json!(1), &json!(3), &json!(100)));
}

#[test]
fn a_half_typed_pattern_does_not_stop_the_drawing() {
    let (trace, search) = (game(), json!({ "text": "(", "regex": true }));
    let view = ask(&trace, "view", json!({ "fromNs": 0, "toNs": 9, "pixels": 9, "bands": [], "search": search }));
    assert_eq!(view["hits"], Value::Null);
    assert_eq!(ask(&trace, "flame", json!({ "search": search }))["boxes"][1]["name"], "Frame");
}

#[test]
fn two_files_are_compared_by_name() {
    let before = |timeline: &mut TimelineBuilder| {
        _ = add_thread(timeline, "main", &[("same", 0, 5), ("gone", 5, 9), ("slow", 9, 19)])
    };
    let after = |timeline: &mut TimelineBuilder| {
        _ = add_thread(timeline, "main", &[("same", 0, 5), ("slow", 9, 39), ("new", 40, 41)])
    };
    let diff = ask(&build_files(Layout::default(), 0, &[&before, &after]), "diff", json!({}));
    assert_eq!(column(&diff, "name"), ["slow", "new", "same", "gone"]);
    assert_eq!(column(&diff, "totalNsDelta"), [20, 1, 0, -4]);
    assert_eq!(column(&diff, "countDelta"), [0, 1, 0, -1]);
    assert_eq!(column(&diff, "change"), [json!(2.0), Value::Null, json!(0.0), json!(-1.0)]);
}

#[test]
fn wrong_questions_get_a_reason() {
    let trace = game();
    for (command, options, kind, reason) in [
        ("stats", json!({ "sort": "size" }), ErrorKind::Usage, "choose from totalNs"),
        ("stats", json!({ "fromNs": 9, "toNs": 1 }), ErrorKind::Usage, "before its start"),
        ("stats", json!({ "file": 1 }), ErrorKind::NotFound, "no file 1"),
        ("flame", json!({ "tracks": [99] }), ErrorKind::NotFound, "no track 99"),
        ("histogram", json!({ "exactName": "Nope" }), ErrorKind::NotFound, "no slice is named"),
        ("search", json!({ "text": "(", "regex": true }), ErrorKind::Usage, "regular expression"),
        ("diff", json!({ "kind": "heap", "track": "main" }), ErrorKind::Usage, "only when comparing time"),
        ("diffTime", json!({}), ErrorKind::Usage, "two files"),
    ] {
        let error = tideroot::query::ask(&trace, command, options).unwrap_err();
        assert!(error.kind == kind && error.message.contains(reason), "{error:?}");
    }
}

#[test]
fn a_long_question_pauses_with_progress_and_can_be_dropped() {
    let slices: Vec<_> = (0..400_000).map(|start_ns| ("a", start_ns, start_ns + 1)).collect();
    let trace = build(|timeline| _ = add_thread(timeline, "main", &slices));
    let mut job =
        tideroot::query::OpenTrace::new(trace.clone()).start::<serde_json::Value>("stats", &json!({})).unwrap();
    let shares = [(); 4].map(|()| match job.step() {
        Progress::Working(share) => share,
        Progress::Done(_) => panic!("it did not pause"),
    });
    assert!(shares.is_sorted_by(|a, b| a < b) && shares[3] < 1.0, "{shares:?}");
    drop(job);
    assert_eq!(column(&ask(&trace, "stats", json!({})), "count"), [400_000]);
}
