use proptest::prelude::*;
use serde_json::{Value, json};
use tideroot::timeline::{Binding, FlowRole, Slice, TrackKind};

use super::build::*;
use crate::support::{ask, column, seeded};

fn slice(track: u32, ordinal: u32) -> Value {
    json!({ "track": track, "lane": 0, "ordinal": ordinal })
}

fn arguments(begin: &str, end: &str) -> Value {
    let trace = loaded(|timeline| {
        let (track, label) = (add_track(timeline, "app", "main", TrackKind::Thread, &[]), timeline.label("a", ""));
        timeline.add_begin(track, label, 0, begin.as_bytes());
        timeline.add_end(track, Default::default(), 5, end.as_bytes());
    });
    ask(&trace, "slice", json!({ "slice": slice(0, 0) }))["arguments"].take()
}

#[test]
fn details_have_self_time_the_stack_and_flows_both_ways() {
    let trace = loaded(|timeline| {
        let spans = [("main", 0, 100), ("tick", 5, 90), ("post", 10, 40), ("lock", 20, 25)];
        let ui = add_track(timeline, "app", "ui", TrackKind::Thread, &spans);
        let io = add_track(timeline, "app", "io", TrackKind::Thread, &[("read", 50, 60)]);
        timeline.add_flow_point("job", FlowRole::Start, ui, 12, Binding::Enclosing);
        timeline.add_flow_point("job", FlowRole::Finish, io, 45, Binding::Next);
    });
    let post = ask(&trace, "slice", json!({ "slice": slice(0, 2) }));
    assert_eq!(json!([post["name"], post["track"], post["row"], post["selfNs"]]), json!(["post", "ui", 2, 25]));
    assert_eq!([&post["stack"][0]["name"], &post["stack"][1]["name"]], ["tick", "main"]);
    assert_eq!([column(&post["flowsIn"], "slice"), column(&post["flowsOut"], "slice")], [vec![], vec![slice(1, 0)]]);
    let read = ask(&trace, "slice", json!({ "slice": slice(1, 0) }));
    assert_eq!([column(&read["flowsIn"], "name"), column(&read["flowsIn"], "track")], [["post"], ["ui"]]);
}

#[test]
fn arguments_are_flattened_with_their_digits_and_the_end_wins() {
    let begin =
        r#"{"id": 18446744073709551615, "state": "open", "data": {"urls": ["a\n", {"ok": true}, []], "x": {}}}"#;
    let rows = json!([
        ["id", "18446744073709551615"],
        ["data.urls[0]", "a\n"],
        ["data.urls[1].ok", "true"],
        ["data.urls[2]", "[]"],
        ["data.x", "{}"],
        ["state", "NaN"],
    ]);
    assert_eq!(arguments(begin, r#"{"state": NaN}"#), json!({ "rows": rows, "cut": false }));
    assert_eq!(arguments("{}", "")["rows"], json!([]));
}

#[test]
fn broken_arguments_are_shown_as_text_and_endless_ones_are_cut() {
    assert_eq!(arguments(r#"{"a": 1, oops"#, "")["rows"], json!([["(as recorded)", r#"{"a": 1, oops"#]]));
    assert_eq!(arguments(&"[".repeat(100_000), "")["cut"], true);
    let many = arguments(&format!("{{\"a\": [{}0]}}", "0,".repeat(5000)), "");
    assert_eq!((many["rows"].as_array().unwrap().len(), &many["cut"]), (1000, &json!(true)));
}

#[test]
fn children_are_added_up_by_name() {
    let spans =
        [("frame", 0, 100), ("ai", 0, 10), ("draw", 10, 40), ("deep", 11, 39), ("ai", 40, 70), ("ai", 100, 110)];
    let children = ask(&one_thread(&spans), "children", json!({ "slice": slice(0, 0) }));
    assert_eq!(column(&children, "name"), ["ai", "draw"]);
    assert_eq!([column(&children, "count"), column(&children, "totalNs")], [[2, 1], [40, 30]]);
    assert_eq!(children["rows"][0]["longest"], slice(0, 4));
}

#[test]
fn frames_keep_the_worst_of_each_pixel_and_do_not_nest() {
    let spans = [("loop", 0, 99), ("tick", 0, 10), ("tick", 10, 40), ("tick", 11, 39), ("tick", 60, 80), ("x", 80, 99)];
    let trace = one_thread(&spans);
    let frames = ask(&trace, "frames", json!({ "track": 0, "name": "tick", "pixels": 2 }));
    let durations = |list: &str| Vec::from_iter(frames[list].as_array().unwrap().iter().map(|row| &row["durationNs"]));
    assert_eq!([&frames["count"], &frames["meanNs"]], [3, 20]);
    assert_eq!(durations("bars"), [30, 20]);
    assert_eq!(durations("worst"), [30, 20, 10]);
    assert_eq!(ask(&trace, "frames", json!({ "track": 0, "pixels": 2 }))["count"], 1);
    assert_eq!(ask(&trace, "frames", json!({ "track": 0, "name": "none", "pixels": 2 }))["count"], 0);
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn steps_and_picks_agree_with_a_plain_list(spans in any_spans()) {
        let trace = one_thread(&spans);
        let slices = placed_slices(&trace);
        for (index, (reference, row, slice)) in slices.iter().enumerate() {
            let (before, after) = (&slices[..index], &slices[index + 1..]);
            let expected = [
                ("previous", before.iter().rfind(|other| other.1 == *row)),
                ("next", after.iter().find(|other| other.1 == *row)),
                ("parent", before.iter().rfind(|other| slice.depth > 0 && other.1 + 1 == *row)),
                ("child", after.first().filter(|other| other.2.depth > slice.depth)),
            ];
            for (to, reached) in expected {
                let answer = ask(&trace, "step", json!({ "slice": reference, "to": to }));
                prop_assert_eq!(&answer, reached.map_or(&Value::Null, |other| &other.0), "{}", to);
            }

            let (from_ns, to_ns) = (slice.start_ns, slice.start_ns + 5);
            let touches = |other: &Slice| other.start_ns < to_ns && (other.end_ns > from_ns || other.start_ns >= from_ns);
            let touching = slices.iter().filter(|other| other.1 == *row && touches(&other.2));
            let longest = touching.min_by_key(|other| -other.2.duration_ns()).unwrap();
            let picked = ask(&trace, "pick", json!({ "track": 0, "row": row, "fromNs": from_ns, "toNs": to_ns }));
            prop_assert_eq!(&picked, &longest.0);
        }
    }
}
