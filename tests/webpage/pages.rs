//! Which process is the page, and its frames, vitals and lists.

use serde_json::{Value, json};
use tideroot::study::{EpisodeKind, Work};

use crate::events::*;
use crate::support::{ask, fixture, open};

fn urls(events: Vec<Value>) -> Vec<Value> {
    let pages = ask(&open(json!(events).to_string()), "page", json!({}))["pages"].clone();
    pages.as_array().unwrap().iter().map(|page| page["url"].clone()).collect()
}

#[test]
fn the_page_is_the_renderer_that_is_named_and_not_the_busiest() {
    let busy = (1..20).map(|at| in_process(20, slice("RunTask", f64::from(at), f64::from(at) + 0.5)));
    let trace = recording(renderer(20).into_iter().chain(busy).collect());
    let first = trace.timeline.track(trace.timeline.display_order()[0]).unwrap();
    let name = trace.timeline.names.get(trace.timeline.group(first.group).name);
    assert_eq!(name, "https://shop.test/ · Renderer (pid 30)");
    assert_eq!(trace.study.subjects[0].process, first.group);
}

#[test]
fn the_page_follows_a_navigation_and_is_found_without_the_browser() {
    let told = |name, ms, url: &str, pid: Option<u32>, is_top| {
        let frame = json!({ "frame": "F", "url": url, "processId": pid, "isOutermostMainFrame": is_top });
        in_process(10, instant(name, ms, if ms == 0.0 { json!({ "frames": [frame] }) } else { frame }))
    };
    let renderers = || [renderer(20), renderer(30), renderer(40)].concat();
    let navigation = vec![
        told("TracingStartedInBrowser", 0.0, "about:blank", Some(20), true),
        told("FrameCommittedInBrowser", 1.0, "https://ads.test/", Some(40), false),
        told("FrameCommittedInBrowser", 2.0, "https://shop.test/", None, true),
        instant("ProcessReadyInBrowser", 3.0, json!({ "frame": "F", "processId": 30 })),
    ];
    assert_eq!(urls([renderers(), navigation].concat()), ["https://shop.test/", "https://ads.test/"]);
    let commit =
        |pid, url| in_process(pid, instant("CommitLoad", 1.0, json!({ "url": url, "isOutermostMainFrame": true })));
    let commits = vec![commit(20, "chrome://newtab/"), commit(30, "https://shop.test/")];
    assert_eq!(urls([renderers(), commits].concat()), ["https://shop.test/"]);
    assert!(urls(renderers()).is_empty());
}

fn report(sequence: u32, state: &str, from: f64, to: f64, more: Value) -> [Value; 2] {
    let report = json!({ "state": format!("STATE_{state}"), "frame_sequence": sequence, "layer_tree_host_id": 2 });
    let id = json!({ "tid": 35, "id": format!("{sequence} {state} {more}") });
    let begin = event("b", "PipelineReporter", from, json!({ "frame_reporter": with(report, more) }));
    [begin, event("e", "PipelineReporter", to, json!({}))].map(|event| with(event, id.clone()))
}

#[test]
fn a_stall_is_one_long_frame_with_its_work_beside_the_frames_that_it_dropped() {
    let timing = json!({ "animation_frame_timing_info": { "begin_frame_id": { "sequence_number": 1 } } });
    let animation = [event("b", "AnimationFrame", 5.0, timing), event("e", "AnimationFrame", 45.0, json!({}))];
    let events = [
        report(1, "DROPPED", 10.0, 26.0, json!({ "frame_type": "FORKED" })),
        report(1, "PRESENTED_ALL", 10.0, 70.0, json!({})),
        report(2, "DROPPED", 26.0, 42.0, json!({})),
        report(3, "PRESENTED_ALL", 58.0, 70.0, json!({})),
        report(4, "NO_UPDATE_DESIRED", 74.0, 80.0, json!({})),
        report(4, "PRESENTED_ALL", 74.0, 99.0, json!({ "layer_tree_host_id": 9 })),
        animation.map(|event| with(event, json!({ "id": 1 }))),
        [instant("SetLayerTreeId", 1.0, json!({ "layerTreeId": 2 })), slice("RunTask", 5.0, 55.0)],
    ];
    let trace = recording(events.concat());
    assert_eq!(drawn(&trace, "Frames"), ["Frame 10-70", "Dropped frame 26-42", "Frame 58-70"]);
    assert_eq!(
        ask(&trace, "page", json!({}))["frames"],
        json!({ "presented": 2, "partial": 0, "dropped": 1, "pictures": 1 })
    );
    let stall = &trace.study.episodes[0];
    assert!(matches!(stall.kind, EpisodeKind::Frame { number: Some(1), jank: Some(_), is_dropped: false }));
    assert!(matches!(stall.work[..], [Work::Span { time, .. }] if (time.from, time.to) == (5_000_000, 55_000_000)));
    assert!(matches!(trace.study.episodes[2].kind, EpisodeKind::Frame { jank: None, .. }));
}

/// The page's own clock is 1,000 ms ahead.
pub fn input(id: u32, kind: &str, [at, start, end, shown]: [f64; 4]) -> [Value; 2] {
    let data = json!({ "type": kind, "interactionId": id, "duration": shown - at, "timeStamp": at + 1e3,
        "processingStart": start + 1e3, "processingEnd": end + 1e3 });
    let pair = [event("b", "EventTiming", at, json!({ "data": data })), event("e", "EventTiming", shown, json!({}))];
    pair.map(|event| with(event, json!({ "id": format!("{id} {kind}") })))
}

#[test]
fn an_interaction_lasts_as_long_as_its_longest_event_and_has_three_phases() {
    let events = [
        input(0, "pointerover", [1.0, 2.0, 3.0, 900.0]),
        input(7, "keydown", [10.0, 14.0, 16.0, 310.0]),
        input(7, "keypress", [10.0, 16.0, 290.0, 310.0]),
        input(7, "keyup", [400.0, 401.0, 402.0, 420.0]),
    ];
    let fields = ["name", "durationNs", "inputDelayNs", "processingNs", "presentationNs"];
    assert_eq!(rows(&recording(events.concat()), "interactions", &fields), ["keypress 300 4 276 20"]);
}

#[test]
fn inp_sets_one_interaction_aside_for_every_fifty() {
    for (count, ms) in [(49, 49.0), (50, 49.0), (120, 118.0)] {
        let at = |id| f64::from(id) * 200.0;
        let clicks = (1..=count).flat_map(|id| input(id, "click", [at(id), at(id), at(id), at(id) + f64::from(id)]));
        assert_eq!(ask(&recording(clicks.collect()), "page", json!({}))["visits"][0]["inp"]["value"], ms * 1e6);
    }
}

#[test]
fn cls_is_the_worst_burst_without_the_shifts_after_input() {
    let cls = |shifts: &[(f64, f64, bool)]| {
        let shift = |&(ms, score, input)| {
            instant("LayoutShift", ms, json!({ "weighted_score_delta": score, "had_recent_input": input }))
        };
        ask(&recording(shifts.iter().map(shift).collect()), "page", json!({}))["visits"][0]["cls"]["value"].clone()
    };
    assert_eq!(cls(&[(10.0, 0.25, false), (900.0, 0.125, false), (1500.0, 4.0, true), (1900.0, 0.25, false)]), 0.375);
    let steady: Vec<_> = (0..12).map(|step| (f64::from(step) * 900.0, 0.5, false)).collect();
    assert_eq!(cls(&steady), 3.0);
    assert_eq!(cls(&[]), Value::Null);
}

#[test]
fn each_navigation_has_its_own_paints_and_a_slow_one_is_remarked_on() {
    let start = |ms, id, url| {
        let data = json!({ "documentLoaderURL": url, "navigationId": id, "isOutermostMainFrame": true });
        with(instant("navigationStart", ms, data), json!({ "cat": "blink.user_timing" }))
    };
    let paint = |name, ms, id| instant(name, ms, json!({ "navigationId": id, "nodeName": "IMG" }));
    let lcp = "largestContentfulPaint::Candidate";
    let trace = recording(vec![
        start(100.0, "a", "https://shop.test/a"),
        start(150.0, "x", ""),
        paint("firstContentfulPaint", 300.0, "a"),
        paint(lcp, 300.0, "a"),
        paint(lcp, 3100.0, "a"),
        start(4000.0, "b", "https://shop.test/b"),
        paint(lcp, 4100.0, "b"),
        paint("largestContentfulPaint::Invalidate", 4200.0, "b"),
    ]);
    let visits = ask(&trace, "page", json!({}))["visits"].clone();
    assert_eq!(
        json!([visits[0]["fcp"]["value"], visits[0]["lcp"]["value"], visits[0]["lcp"]["rating"]]),
        json!([2e8, 3e9, "needs-improvement"])
    );
    assert_eq!(json!([visits[1]["url"], visits[1]["lcp"], visits[2]]), json!(["https://shop.test/b", null, null]));
    assert_eq!(
        trace.study.remarks[0].sentence,
        "The largest content (IMG) was painted after 3 s; up to 2.5 s is good."
    );
}

#[test]
fn layouts_under_a_script_add_up_by_task_and_caller() {
    let layout = |from: f64, caller: &str| {
        let frame =
            json!({ "functionName": caller, "url": "https://shop.test/app.js", "lineNumber": 4, "columnNumber": 2 });
        with(slice("Layout", from, from + 20.0), json!({ "args": { "beginData": { "stackTrace": [frame] } } }))
    };
    let trace = recording(vec![
        with(slice("RunTask", 10.0, 110.0), json!({ "tdur": 40_000 })),
        slice("ThreadControllerImpl::RunTask", 10.0, 109.0),
        slice("FunctionCall", 10.0, 80.0),
        layout(10.0, "fit"),
        layout(30.0, "peek"),
        layout(50.0, "fit"),
        slice("Layout", 85.0, 105.0),
        slice("RunTask", 200.0, 250.0),
        slice("TimerFire", 200.0, 230.0),
        layout(200.0, "fit"),
        event("B", "RunTask", 300.0, json!({})),
        instant("End", 900.0, json!({})),
    ]);
    assert_eq!(rows(&trace, "forcedLayouts", &["name", "layouts", "totalNs"]), ["fit 2 40", "peek 1 20", "fit 1 20"]);
    assert_eq!(rows(&trace, "longTasks", &["name", "durationNs", "blockingNs", "cpuNs"]), ["Layout 100 50 40"]);
    let remarks: Vec<_> = trace.study.remarks.iter().map(|remark| &remark.sentence).collect();
    assert_eq!(remarks, ["fit (app.js:4:2) forced a layout 3 times, which took 60 ms."]);
}

#[test]
fn a_request_runs_from_its_first_sign_to_when_the_network_finished() {
    let step = |name, ms, id, data| instant(name, ms, with(data, json!({ "requestId": id })));
    let timing = json!({ "requestTime": 0.012, "receiveHeadersEnd": 18 });
    let trace = recording(vec![
        in_process(10, step("ResourceWillSendRequest", 10.0, "doc", json!({}))),
        step("ResourceSendRequest", 40.0, "doc", json!({ "url": "https://shop.test/old?x=1" })),
        step("ResourceSendRequest", 45.0, "doc", json!({ "url": "https://shop.test/new" })),
        step("ResourceReceiveResponse", 50.0, "doc", json!({ "statusCode": 200, "timing": timing })),
        step("ResourceFinish", 90.0, "doc", json!({ "finishTime": 0.06 })),
        step("ResourceSendRequest", 60.0, "cut", json!({ "url": "https://shop.test/" })),
        step("ResourceFinish", 70.0, "cut", json!({ "didFail": true, "finishTime": 5000 })),
        step("ResourceSendRequest", 80.0, "open", json!({ "url": "https://shop.test/poll" })),
        step("ResourceFinish", 85.0, "earlier", json!({})),
        in_process(20, step("ResourceSendRequest", 20.0, "other", json!({ "url": "chrome://x/" }))),
    ]);
    assert_eq!(
        rows(&trace, "requests", &["name", "startNs", "durationNs", "waitingNs", "failed", "unfinished"]),
        ["old 10 50 20 false false", "shop.test 60 10 null true false", "poll 80 10 null false true"]
    );
    assert_eq!(ask(&trace, "pageList", json!({ "list": "requests", "filter": "POLL" }))["total"], 1);
}

#[test]
fn user_timings_go_to_the_tracks_that_they_ask_for() {
    let own = |event| with(event, json!({ "cat": "blink.user_timing", "id": 1 }));
    let detail = json!({ "devtools": { "track": "Cart", "trackGroup": "Shop" } }).to_string();
    let trace = recording(vec![
        own(instant("ready", 5.0, json!({ "startTime": 5 }))),
        own(event("R", "domComplete", 6.0, json!({ "frame": "F" }))),
        own(event("b", "Layout", 10.0, json!({ "detail": detail }))),
        own(event("e", "Layout", 30.0, json!({}))),
        instant("TimeStamp", 50.0, json!({ "message": "ad", "start": 20_000, "end": 45_000, "track": "Ads" })),
    ]);
    let expected = ["User timings ready 5 0", "Shop / Cart Layout 10 20", "Ads ad 20 25"];
    assert_eq!(rows(&trace, "userTimings", &["track", "name", "startNs", "durationNs"]), expected);
}

#[test]
fn screenshots_are_a_filmstrip_and_no_text() {
    let image = "QUJD".repeat(20);
    let shot =
        |phase, ms| in_process(10, event(phase, "Screenshot", ms, json!({ "snapshot": image, "frame_sequence": 3 })));
    let trace = recording(vec![shot("I", 20.0), shot("O", 10.0)]);
    assert_eq!(ask(&trace, "filmstrip", json!({}))["strips"][0]["timesNs"], json!([10_000_000, 20_000_000]));
    assert_eq!(ask(&trace, "screenshot", json!({ "index": 1 }))["base64"], image);
    let slices = trace.timeline.tracks().flat_map(|(_, track)| track.lanes()).flat_map(|lane| lane.iter());
    let shots = slices.filter(|slice| trace.timeline.name_of(slice.label) == "Screenshot");
    let args: Vec<_> = shots.flat_map(|slice| trace.timeline.args.reader().texts(slice.args)).collect();
    assert_eq!(args, [r#"{"frame_sequence":3}"#]);
}

/// `observed` is what the page's own `PerformanceObserver` reported while it was recorded, rounded to 8 ms for inputs.
#[test]
fn a_real_recording_agrees_with_what_the_page_observed_and_keeps_its_counts() {
    let file: Value = serde_json::from_slice(&fixture("chrome/shop.json")).unwrap();
    let (trace, observed) = (open(file.to_string()), &file["observed"]);
    let visit = &ask(&trace, "page", json!({}))["visits"][0];
    let number = |value: &Value| value.as_f64().unwrap();
    for vital in ["fcp", "lcp", "inp"] {
        assert!((number(&visit[vital]["value"]) / 1e6 - number(&observed[vital])).abs() <= 4.0, "{vital}");
    }
    assert!((number(&visit["cls"]["value"]) - number(&observed["cls"])).abs() < 1e-9);
    let count = |phases: &str| {
        file["traceEvents"].as_array().unwrap().iter().filter(|it| phases.contains(it["ph"].as_str().unwrap())).count()
            as u64
    };
    let counts = trace.timeline.counts();
    assert_eq!([counts.thread_slices, counts.async_slices, counts.instants], ["X", "b", "IRn"].map(count));
    // Links know tracks by their numbers.
    let is_derived = trace.timeline.tracks().map(|(_, track)| track.kind == tideroot::timeline::TrackKind::Runtime);
    assert!(is_derived.is_sorted());
}
