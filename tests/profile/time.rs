//! Statistics, callers, flame graphs and comparisons of the kind `samples` come from the samples themselves.

use serde_json::json;
use tideroot::profile::{Code, ProfileBuilder, Sample, Sampling, Series};
use tideroot::timeline::{TimelineBuilder, TrackKind};

use crate::sketch::{build, listed};
use crate::support::{ask, open_all};

/// A sample every 10 ns. A frame is `name` or `name@file`.
fn thread(stacks: &[&str]) -> impl Fn(&mut ProfileBuilder, &mut TimelineBuilder) {
    move |profile, timeline| {
        let (mut series, group) = (Series::default(), timeline.add_group("app"));
        series.track = Some(timeline.add_track(group, "main", TrackKind::Samples));
        series.sampling = Some(Sampling::Always { end_ns: Some(10 * stacks.len() as i64) });
        for (text, index) in stacks.iter().zip(0..) {
            let frames = Vec::from_iter(text.split(' ').map(|frame| {
                let (name, file) = frame.split_once('@').unwrap_or((frame, "main.js"));
                profile.frame(Code { file, definition: Some((1, 1)), ..Code::named(name) })
            }));
            series.push(Sample::at(10 * index, profile.stack(frames)), &[]);
        }
        profile.add_series(series, timeline);
    }
}

const STACKS: [&str; 4] = ["main parse@csv.js", "main parse@csv.js parse@csv.js", "main parse@json.js", "main"];

#[test]
fn a_count_is_of_samples_and_functions_of_one_name_stay_apart() {
    let trace = build(&[&thread(&STACKS)]);
    let stats = ask(&trace, "stats", json!({}));
    let rows =
        ["main main.js:1:1 4 40 40 10 null", "parse csv.js:1:1 2 20 30 20 null", "parse json.js:1:1 1 10 10 10 null"];
    assert_eq!(listed(&stats["rows"], "name source count totalNs sumNs selfNs maxNs"), rows);
    assert_eq!([&stats["count"], &stats["selfNs"]], [4, 40]);
    assert_eq!(listed(&ask(&trace, "stats", json!({ "fromNs": 25 }))["rows"], "name totalNs"), ["main 15", "parse 5"]);

    let callers = |key| {
        let options = json!({ "exactName": "parse", "key": key, "relation": "callers" });
        listed(&ask(&trace, "neighbours", options)["rows"], "name count share")
    };
    assert_eq!(callers(&json!(null)), ["main 2 1.0", "parse 1 0.5"]);
    assert_eq!(callers(&stats["rows"][2]["key"]), ["main 1 1.0"]);

    let flame = ask(&trace, "flame", json!({}));
    assert_eq!(listed(&flame["boxes"], "name count"), [" 4", "main 4", "parse 2", "parse 1", "parse 1"]);
    let zoomed = ask(&trace, "flame", json!({ "focus": ["main", flame["boxes"][3]["step"]] }));
    assert_eq!(listed(&zoomed["boxes"], "source")[2..], ["json.js:1:1"]);
}

#[test]
fn a_comparison_follows_each_function() {
    let slower = [&STACKS[..], &["main parse@json.js"; 3]].concat();
    let diff = ask(&build(&[&thread(&STACKS), &thread(&slower)]), "diff", json!({}));
    assert_eq!(listed(&diff["rows"], "source selfNsDelta countDelta")[0], "json.js:1:1 30 3");
}

#[test]
fn idle_time_is_a_row_but_never_the_first() {
    let profile = |samples: &[u32]| {
        let node = |id, name, children: &[u32]| {
            let frame = json!({ "functionName": name });
            json!({ "id": id, "callFrame": frame, "children": children })
        };
        let nodes = [node(1, "(root)", &[2, 3]), node(2, "(idle)", &[]), node(3, "draw", &[])];
        let (deltas, end) = (vec![10; samples.len()], 10 * samples.len() + 10);
        json!({ "nodes": nodes, "startTime": 0, "endTime": end, "samples": samples, "timeDeltas": deltas }).to_string()
    };
    let trace = open_all(&[profile(&[2, 3]).as_bytes(), profile(&[2, 2, 2, 2, 3, 3]).as_bytes()]);
    let questions = [
        ("top", json!({})),
        ("top", json!({ "base": { "file": 0 } })),
        ("stats", json!({})),
        ("stats", json!({ "sort": "self" })),
        ("diffTime", json!({})),
        ("diffRuns", json!({ "before": [0] })),
    ];
    for (command, options) in questions {
        assert_eq!(listed(&ask(&trace, command, options)["rows"], "name"), ["draw", "(idle)"], "{command}");
    }
}
