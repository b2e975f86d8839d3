//! A saved range reopens with the same figures.

use std::rc::Rc;

use serde_json::{Value, json};
use tideroot::timeline::TimeRange;
use tideroot::trace::Trace;

use crate::events::*;
use crate::pages::input;
use crate::support::{ask, fixture, open};

fn saved(trace: &Rc<Trace>, mut options: Value) -> Rc<Trace> {
    let mut text = String::new();
    loop {
        let piece = ask(trace, "export", options.clone());
        text += piece["text"].as_str().unwrap();
        options["cursor"] = piece["next"].clone();
        if piece["next"].is_null() {
            return open(text);
        }
    }
}

/// Tracks and groups are numbered anew.
fn without_places(answer: Value) -> Value {
    match answer {
        Value::Object(members) => {
            let kept = members.into_iter().filter(|(key, _)| !matches!(&**key, "slice" | "group"));
            kept.map(|(key, value)| (key, without_places(value))).collect()
        }
        Value::Array(elements) => elements.into_iter().map(without_places).collect(),
        other => other,
    }
}

#[test]
fn a_whole_recording_gives_the_same_answers() {
    let answers = |trace: &Rc<Trace>| {
        let lists = ["interactions", "longTasks", "forcedLayouts", "layoutShifts", "requests", "userTimings"];
        let mut answers = lists.map(|list| ask(trace, "pageList", json!({ "list": list }))).to_vec();
        assert!(answers.iter().all(|list| list["total"] != 0));
        answers.extend(["page", "filmstrip"].map(|command| ask(trace, command, json!({}))));
        (without_places(json!(answers)), trace.timeline.counts(), trace.timeline.display_order().len())
    };
    let trace = open(fixture("chrome/shop.json"));
    assert_eq!(answers(&saved(&trace, json!({}))), answers(&trace));
}

#[test]
fn a_range_that_cuts_an_interaction_keeps_its_latency_and_the_picture_on_screen() {
    let shot = |ms, text: &str| in_process(10, event("I", "Screenshot", ms, json!({ "snapshot": text.repeat(20) })));
    let events = vec![slice("RunTask", 14.0, 290.0), shot(5.0, "AAAA"), shot(50.0, "BBBB"), shot(250.0, "CCCC")];
    let trace = recording([events, input(7, "click", [10.0, 14.0, 290.0, 310.0]).to_vec()].concat());
    let cut = saved(&trace, json!({ "fromNs": 100e6, "toNs": 200e6 }));
    assert_eq!(rows(&cut, "interactions", &["durationNs", "processingNs"]), ["300 276"]);
    assert_eq!(rows(&cut, "longTasks", &["durationNs"]), ["276"]);
    assert_eq!(ask(&cut, "page", json!({}))["pages"][0]["url"], "https://shop.test/");
    assert_eq!(Vec::from_iter(cut.study.pages.screenshots.iter().map(|shot| &shot.base64[..4])), ["BBBB"]);
    assert!(saved(&trace, json!({ "track": "Interactions" })).study.pages.screenshots.is_empty());
}

#[test]
fn states_and_wakers_from_the_kernel_text_are_saved() {
    let switch = |at: &str, from: u32, state: &str, to: u32| {
        let body = format!(
            "prev_comm=t prev_pid={from} prev_prio=120 prev_state={state} ==> next_comm=t next_pid={to} next_prio=120"
        );
        format!("  t-{from} [000] d..3 {at}: sched_switch: {body}\n")
    };
    let text = [
        "# tracer: nop \u{1f600}\n".to_owned(),
        switch("0.001000", 0, "R", 30),
        switch("0.002000", 30, "S", 31),
        "  t-31 [000] d..3 0.004000: sched_waking: comm=t pid=30 prio=120 target_cpu=000\n".to_owned(),
        switch("0.005000", 31, "D", 30),
        switch("0.009000", 30, "S", 0),
    ];
    let events = [slice("Work", 0.0, 9.0), with(slice("Help", 2.0, 5.0), json!({ "tid": 31 }))];
    let file = json!({ "systemTraceEvents": text.concat(), "traceEvents": events }).to_string();
    let trace = open(file.replace('\u{1f600}', r"\ud83d\ude00"));
    let states = |trace: &Trace| {
        let tid = |track| trace.timeline.track(track).unwrap().tid;
        let thread = trace.timeline.tracks().find(|(_, track)| track.tid == Some(30)).unwrap().1;
        let line = |it: tideroot::timeline::StateInterval| match it.waker {
            tideroot::timeline::Waker::Thread { track, .. } => {
                format!("{:?} {} by {:?}", it.state, it.duration_ns(), tid(track))
            }
            _ => format!("{:?} {}", it.state, it.duration_ns()),
        };
        thread.states().unwrap().intervals(TimeRange::ALL).map(line).collect::<Vec<_>>()
    };
    assert_eq!(
        states(&trace),
        ["Running 1000000", "Sleeping 2000000 by Some(31)", "Runnable 1000000", "Running 4000000"]
    );
    assert_eq!(states(&saved(&trace, json!({}))), states(&trace));
}

#[test]
fn the_log_of_a_game_is_saved() {
    let trace = open(fixture("unreal/everything.utrace"));
    let lines = |trace: &Trace| {
        let (logs, names) = (&trace.timeline.logs, &trace.timeline.names);
        Vec::from_iter(
            logs.all()
                .iter()
                .map(|it| format!("{} {:?} {} {}", it.time_ns, it.level, names.get(it.tag), logs.message(it))),
        )
    };
    assert!(!lines(&trace).is_empty());
    assert_eq!(lines(&saved(&trace, json!({}))), lines(&trace));
}

#[test]
fn the_findings_of_every_fixture_are_saved() {
    let findings = |trace: &Rc<Trace>| {
        let rows = ask(trace, "findings", json!({}))["rows"].take();
        let worst = tideroot::query::ask(trace, "why", json!({})).map(|why| why["slice"]["durationNs"].clone()).ok();
        let pick = |row: &Value| [row["kind"].clone(), row["lostNs"].clone(), row["cause"].clone()];
        (rows.as_array().unwrap().iter().map(pick).collect::<Vec<_>>(), worst)
    };
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let paths = ["tests/fixtures/perfetto", "tests/fixtures/ftrace", "tests/fixtures/unreal", "www/examples"];
    let mut kinds = Vec::new();
    for path in paths.iter().flat_map(|path| crate::support::files_in(&root.join(path))) {
        let bytes = std::fs::read(&path).unwrap();
        let is_heap = ["heapsnapshot", "mlpd"].iter().any(|format| path.to_string_lossy().contains(format));
        let Some(trace) = (!is_heap).then(|| crate::support::try_open(bytes).ok()).flatten() else { continue };
        if !trace.timeline.is_empty() {
            let expected = findings(&trace);
            assert_eq!(findings(&saved(&trace, json!({}))), expected, "{}", path.display());
            kinds.extend(expected.0.into_iter().map(|[kind, ..]| kind));
        }
    }
    assert!(["frame", "lock", "interaction"].iter().all(|kind| kinds.contains(&json!(kind))), "{kinds:?}");
}
