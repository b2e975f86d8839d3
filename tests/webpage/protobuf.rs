//! The same page in Perfetto's protobuf, where some arguments are fields and some events lie in no process.

use serde_json::json;

use crate::events::{drawn, rows};
use crate::pftrace_writer::*;
use crate::support::{ask, open};

const MS: i64 = 1_000_000;

fn argument(name: &str, json: serde_json::Value) -> Field {
    msg(4, &[text(10, name), text(9, json.to_string())])
}

#[test]
fn frames_interactions_and_screenshots_are_read_from_protobuf() {
    let frame = |track, fields: &[Field], to| {
        let report = [&[int(4, 5), int(11, 1)], fields].concat();
        [child(track, 1, ""), slice_with(track, "PipelineReporter", 10 * MS, to * MS, &[msg(1075, &report)])].concat()
    };
    let timing = msg(1064, &[msg(4, &[int(2, 5)])]);
    let click = json!({ "type": "click", "interactionId": 4, "duration": 50, "timeStamp": 0, "processingStart": 5, "processingEnd": 40 });
    let image = "QUJD".repeat(20);
    let trace = open(
        [
            process(1, 30, "Renderer"),
            thread(2, 30, 30, "CrRendererMain"),
            slice_with(
                2,
                "CommitLoad",
                0,
                1,
                &[argument("data", json!({ "url": "https://shop.test/", "isMainFrame": true }))],
            ),
            frame(3, &[int(1, 3), int(13, 0)], 26),
            frame(4, &[int(1, 1)], 70),
            child(5, 2, ""),
            slice_with(5, "AnimationFrame", 8 * MS, 60 * MS, &[timing]),
            slice_with(99, "EventTiming", 20 * MS, 70 * MS, &[argument("data", click)]),
            event(30 * MS, 2, INSTANT, &[text(23, "Screenshot"), argument("snapshot", json!(image))]),
        ]
        .concat(),
    );
    assert_eq!(drawn(&trace, "Frames"), ["Frame 10-70"]);
    let is_its_work = |work: &_| matches!(work, tideroot::study::Work::Span { time, .. } if time.from == 8 * MS);
    assert!(trace.study.episodes[0].work.iter().any(is_its_work));
    assert_eq!(
        rows(&trace, "interactions", &["name", "inputDelayNs", "processingNs", "presentationNs"]),
        ["click 5 35 10"]
    );
    assert_eq!(ask(&trace, "screenshot", json!({ "index": 0 }))["base64"], image);
}
