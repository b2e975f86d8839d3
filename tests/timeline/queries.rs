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
        "name": "Frame", "count": 2, "unfinished": 0, "totalNs": 170, "sumNs": 170,
        "selfNs": 110, "meanNs": 85, "maxNs": 100, "selfShare": 110.0 / 170.0,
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
fn recursion_counts_once_in_every_panel() {
    let slices = [("main", 0, 100), ("fib", 0, 80), ("fib", 10, 70), ("via", 20, 60), ("fib", 30, 50), ("fib", 35, 45)];
    let trace = build(|timeline| _ = add_thread(timeline, "main", &slices));
    let fib = &ask(&trace, "stats", json!({ "name": "fib" }))["rows"][0];
    assert_eq!([&fib["totalNs"], &fib["sumNs"], &fib["selfNs"], &fib["count"]], [80, 170, 60, 4]);
    let callers = ask(&trace, "neighbours", json!({ "exactName": "fib", "relation": "callers" }));
    assert_eq!(column(&callers, "name"), ["main", "fib", "via"]);
    assert_eq!(column(&callers, "share"), [1.0, 0.75, 0.25]);
}

#[test]
fn an_unfinished_slice_counts_and_is_marked_in_every_panel() {
    let trace = build(|timeline| {
        let main = add_thread(timeline, "main", &[("load", 0, 10), ("wait", 30, 500)]);
        let (root, load) = (timeline.label("root", ""), timeline.label("load", ""));
        timeline.add_unfinished_slice(main, root, 15, b"");
        timeline.add_unfinished_slice(main, load, 20, b"");
    });
    let load = &ask(&trace, "stats", json!({ "name": "load" }))["rows"][0];
    assert_eq!([&load["totalNs"], &load["selfNs"], &load["maxNs"], &load["unfinished"]], [490, 20, 480, 1]);
    let histogram = ask(&trace, "histogram", json!({ "exactName": "load" }));
    assert_eq!(
        [&histogram["count"], &histogram["unfinished"], &histogram["percentiles"][5]["durationNs"]],
        [2, 1, 480]
    );
    assert_eq!(column(&ask(&trace, "slices", json!({ "exactName": "load", "minNs": 480 })), "unfinished"), [true]);
    let callees = ask(&trace, "neighbours", json!({ "exactName": "root", "relation": "callees" }));
    let children = ask(&trace, "children", json!({ "slice": { "track": 0, "lane": 0, "ordinal": 1 } }));
    for row in [&callees["rows"][0], &children["rows"][0]] {
        assert_eq!([&row["totalNs"], &row["unfinished"]], [480, 1]);
    }
    let worst = &ask(&trace, "frames", json!({ "track": 0, "name": "load", "pixels": 9 }))["worst"][0];
    assert_eq!((&worst["durationNs"], &worst["unfinished"]), (&json!(480), &json!(true)));
}

#[test]
fn a_producers_sums_are_summed_only_on_their_own() {
    let trace = build(|timeline| {
        add_thread(timeline, "main", &[("parse", 0, 10)]);
        let sums = add_thread(timeline, "sums", &[("parse", 0, 10), ("Total parse", 0, 10)]);
        timeline.track_mut(sums).repeats = true;
    });
    for kind in [Value::Null, json!("all")] {
        assert_eq!(column(&ask(&trace, "stats", json!({ "kind": kind })), "totalNs"), [10]);
        assert_eq!(ask(&trace, "flame", json!({ "kind": kind }))["boxes"][0]["totalNs"], 10);
        assert_eq!(ask(&trace, "histogram", json!({ "kind": kind, "exactName": "parse" }))["count"], 1);
        assert_eq!(ask(&trace, "slices", json!({ "kind": kind, "counted": true }))["total"], 1);
        assert_eq!(ask(&trace, "slices", json!({ "kind": kind }))["total"], 3);
    }
    assert_eq!(names(&trace, "stats", json!({ "kind": "summary" })), ["Total parse", "parse"]);
}

#[test]
fn a_rows_list_leaves_out_async_slices_of_its_name() {
    let trace = build(|timeline| {
        add_thread(timeline, "main", &[("zlib", 0, 10)]);
        let (operations, label) = (add_track(timeline, "zlib", TrackKind::Async), timeline.label("zlib", ""));
        timeline.add_slice(operations, label, 0, 20, b"");
    });
    let listed = |counted| column(&ask(&trace, "slices", json!({ "exactName": "zlib", "counted": counted })), "endNs");
    assert_eq!((listed(true), listed(false).len()), (vec![json!(10)], 2));
}

#[test]
fn search_ignores_the_white_space_between_arguments_and_keeps_that_in_strings() {
    let trace = build(|timeline| {
        let (main, label) = (add_thread(timeline, "main", &[]), timeline.label("op", ""));
        timeline.add_slice(main, label, 0, 1, br#"{"op id":7,"dims":[2,3],"say":"a, b"}"#);
        timeline.add_slice(main, label, 1, 2, b"{\r\n\t\"op id\" : 7, \"dims\": [ 2, 3 ],\n \"say\": \"a, b\" }");
    });
    let hits = |text: &str| ask(&trace, "search", json!({ "text": text }))["total"].clone();
    for text in [r#""op id":7"#, r#""op id": 7"#, r#"p id" : 7, "dims"#, "[2, 3]", "2,3", r#""say": "a, b""#] {
        assert_eq!(hits(text), 2, "{text}");
    }
    assert_eq!([hits("a,b"), hits("opid"), hits("o p")], [0, 0, 0]);
    assert_eq!(ask(&trace, "search", json!({ "text": r#"id":\d,"#, "regex": true }))["total"], 2);
}

#[test]
fn a_hit_is_found_among_any_number_with_its_start() {
    let trace = build(|timeline| (0..300).for_each(|_| _ = add_thread(timeline, "worker", &[("hit", 10, 15)])));
    let at = json!({ "track": 250, "lane": 0, "ordinal": 0 });
    let hits = ask(&trace, "search", json!({ "text": "hit", "atSlice": at, "limit": 1 }));
    assert_eq!([&hits["offset"], &hits["rows"][0]["trackId"]], [250, 250]);
}

#[test]
fn a_comparison_leads_with_the_name_that_itself_got_slower() {
    let run = |path_ns: i64| {
        let slices = [("Frame", 0, path_ns + 30), ("Path", 5, path_ns + 5)];
        move |timeline: &mut TimelineBuilder| _ = add_thread(timeline, "main", &slices)
    };
    let slower_frame =
        |timeline: &mut TimelineBuilder| _ = add_thread(timeline, "main", &[("Frame", 0, 85), ("Path", 5, 55)]);
    let diff =
        ask(&build_files(Layout::default(), 0, &[&run(10), &slower_frame]), "diffTime", json!({ "tracks": [1] }));
    assert_eq!(column(&diff, "name"), ["Path", "Frame"]);
    assert_eq!(
        (column(&diff, "selfNsDelta"), column(&diff, "totalNsDelta")),
        (vec![40.into(), 5.into()], vec![40.into(), 45.into()])
    );

    let three = build_files(Layout::default(), 0, &[&run(10), &run(20), &run(40)]);
    for options in [json!({}), json!({ "file": 1 })] {
        assert!(tideroot::query::ask(&three, "diffTime", options).unwrap_err().message.starts_with("3 files"));
    }
    let chosen = ask(&three, "diff", json!({ "baseFile": 1, "file": 2 }));
    assert_eq!(chosen["rows"][0]["selfNsDelta"], 20);
    assert_eq!(column(&ask(&three, "stats", chosen["before"].clone()), "totalNs"), [50, 20]);
}

#[test]
fn a_range_compares_the_same_stretch_of_runs_that_follow_each_other() {
    let mut trace = build_files(
        Layout::default(),
        0,
        &[&|timeline| _ = add_thread(timeline, "main", &[("warm", 0, 50), ("work", 50, 60)]), &|timeline| {
            _ = add_thread(timeline, "main", &[("warm", 1000, 1050), ("work", 1050, 1090)])
        }],
    );
    for (file, (from, to)) in Rc::get_mut(&mut trace).unwrap().files.iter_mut().zip([(0, 60), (1000, 1090)]) {
        file.extent = Some(tideroot::timeline::TimeRange { from, to });
    }
    for from_ns in [50, 1050] {
        let diff = ask(&trace, "diffTime", json!({ "fromNs": from_ns }));
        assert_eq!((column(&diff, "name"), column(&diff, "selfNsDelta")), (vec!["work".into()], vec![30.into()]));
    }
    let checked = ask(&trace, "check", json!({ "maxDuration": ["*=40"], "fromNs": 50 }));
    assert_eq!((&checked["passed"], &checked["checks"][0]["actual"]), (&json!(true), &json!(40.0)));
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
