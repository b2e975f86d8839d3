//! Track events and their tracks.

use proptest::prelude::*;
use serde_json::json;
use tideroot::timeline::TrackKind;

use crate::perfetto::pftrace_writer::*;
use crate::support::{open, seeded};
use crate::tracks_as_text::{all_warnings, details, kinds, tracks};

/// Most of what the tests here write, in one file.
pub fn sample() -> Field {
    [game(), nested_tracks(), counters(), annotated(), flows(), legacy_events(), v8_profile(), compositor_frames()]
        .concat()
}

fn nested_tracks() -> Field {
    let tree =
        [child(3, 2, "jobs"), child(4, 1, "network"), child(5, 4, "socket"), child(6, 0, "GPU"), child(7, 6, "queue")];
    let slices =
        [(2, "a"), (3, "b"), (5, "c"), (7, "d"), (8, "e"), (1, "f")].map(|(uuid, name)| slice(uuid, name, 0, 1));
    [tree.concat(), slices.concat()].concat()
}

#[test]
fn a_track_belongs_to_the_nearest_thread_or_process_above_it() {
    let trace = open([game(), nested_tracks()].concat());
    let expected = [
        "game (pid 7) | main: a 0-1",
        "game (pid 7) | main / jobs: b 0-1",
        "game (pid 7) | Process events: f 0-1",
        "game (pid 7) | network / socket: c 0-1",
        "GPU | queue: d 0-1",
        "Global tracks | e: e 0-1",
    ];
    assert_eq!(tracks(&trace), expected);
    assert_eq!(kinds(&trace)[..3], [TrackKind::Thread, TrackKind::Thread, TrackKind::Async]);
}

#[test]
fn descriptors_may_come_after_few_events_or_many() {
    for count in [1, 300] {
        let slices: Field = (0..count).flat_map(|index| slice(2, "a", index, index + 1)).collect();
        assert_eq!(tracks(&open([slices.clone(), game()].concat())), tracks(&open([game(), slices].concat())));
    }
}

#[test]
fn one_tid_in_two_processes_is_two_threads_and_namesakes_show_their_tid() {
    let threads = [thread(2, 1, 5, "x"), thread(3, 2, 5, "pool"), thread(4, 2, -6, "pool")];
    let trace = open([threads.concat(), slice(2, "a", 0, 1), slice(3, "b", 0, 1), slice(4, "c", 0, 1)].concat());
    assert_eq!(tracks(&trace), ["Process 2 | pool -6: c 0-1", "Process 2 | pool 5: b 0-1", "Process 1 | x: a 0-1"]);
}

#[test]
fn children_are_ordered_as_their_parent_asks() {
    for (ordering, expected) in [(1, "abc"), (2, "cab"), (3, "bca")] {
        let children = [(3, "b", -1, 2), (4, "a", 9, 1), (5, "c", 0, 0)].map(|(uuid, name, rank, time)| {
            [track(uuid, &[int(5, 1), text(2, name), int(12, rank)]), slice(uuid, "x", time, 9)].concat()
        });
        let lines = tracks(&open([track(1, &[text(2, "P"), int(11, ordering)]), children.concat()].concat()));
        assert_eq!(lines.iter().map(|line| &line[4..5]).collect::<String>(), expected);
    }
}

#[test]
fn tracks_that_are_their_own_ancestors_still_show() {
    let trace =
        open([child(1, 2, "a"), child(2, 1, "b"), child(3, 2, "c"), slice(1, "x", 0, 1), slice(3, "y", 0, 1)].concat());
    assert_eq!(trace.timeline.counts().async_slices, 2);
}

#[test]
fn siblings_of_one_name_share_rows_unless_they_overlap_or_refuse() {
    let request = |uuid, start, end| [child(uuid, 1, "request"), slice(uuid, "get", start, end)].concat();
    let apart = [track(9, &[int(5, 1), text(2, "request"), int(15, 2)]), slice(9, "own", 20, 21)].concat();
    let lines = tracks(&open([game(), request(3, 0, 9), request(4, 2, 4), request(5, 9, 12), apart].concat()));
    assert_eq!(
        lines,
        ["get 0-9, get 9-12", "get 2-4", "own 20-21"].map(|row| format!("game (pid 7) | request: {row}"))
    );
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn shared_rows_keep_every_slice_and_are_no_more_than_overlap_at_once(spans in prop::collection::vec((0..40i64, 1..12i64), 1..24)) {
        let request = |(uuid, &(start, length))| [child(uuid, 1, "r"), slice(uuid, "x", start, start + length)].concat();
        let trace = open([game(), event(0, 2, INSTANT, &[]), (3..).zip(&spans).flat_map(request).collect()].concat());
        let rows: Vec<_> = trace.timeline.tracks().filter(|(_, track)| track.kind == TrackKind::Async).collect();
        let slices = rows.iter().flat_map(|(_, track)| track.lanes()).flat_map(|lane| lane.iter());
        let mut found: Vec<_> = slices.map(|slice| (slice.start_ns, slice.end_ns - slice.start_ns, slice.depth)).collect();
        let mut expected: Vec<_> = spans.iter().map(|&(start, length)| (start, length, 0)).collect();
        found.sort();
        expected.sort();
        prop_assert_eq!(found, expected);
        let running_at = |time| spans.iter().filter(|&&(start, length)| (start..start + length).contains(&time)).count();
        prop_assert_eq!(Some(rows.len()), (0..60).map(running_at).max());
    }
}

fn counters() -> Field {
    let cpu_time = track(20, &[int(5, 2), msg(8, &[int(1, 1), int(4, 1000), int(5, 1)])]);
    let load = track(21, &[int(5, 1), text(2, "load"), msg(8, &[text(6, "%")])]);
    let timed = |time, delta| event(time, 2, INSTANT, &[text(23, "tick"), packed(12, &[delta]), int(31, 20)]);
    let values = [event(0, 21, COUNTER, &[int(30, -3)]), event(2, 21, COUNTER, &[double(44, 0.25)])];
    [cpu_time, load, values.concat(), timed(0, 2), timed(1, 3), packet(&[int(13, 1)]), timed(2, 9)].concat()
}

#[test]
fn counters_are_scaled_and_summed_until_the_state_is_cleared() {
    let lines = tracks(&open([game(), counters()].concat()));
    assert_eq!(
        lines[1..],
        ["game (pid 7) | load (%): 0=-3, 2=0.25", "game (pid 7) | main / CPU time: 0=2000, 1=5000, 2=9000"]
    );
}

#[test]
fn a_scale_that_comes_after_a_counters_values_is_a_warning() {
    let trace = open([game(), event(0, 20, COUNTER, &[int(30, 1)]), counters()].concat());
    assert!(all_warnings(&trace)[0].starts_with("assumed: A counter's scale"));
}

#[test]
fn a_process_named_by_its_command_line_gets_a_short_name() {
    let named = |uuid, name, role| track(uuid, &[msg(3, &[int(1, uuid), text(6, name)]), msg(6, &[int(1, role)])]);
    let processes = [named(1, "/bin/chromium --type=renderer --lang=en", 2), named(2, "/bin/tool - v2 --fast", 0)];
    let lines = tracks(&open([processes.concat(), slice(1, "a", 0, 1), slice(2, "a", 0, 1)].concat()));
    assert_eq!(
        lines,
        ["Renderer (pid 1)", "/bin/tool - v2 (pid 2)"].map(|name| format!("{name} | Process events: a 0-1"))
    );
}

fn annotated() -> Field {
    let named = |name: &str, value: Field| msg(4, &[text(10, name), value]);
    let location = msg(4, &[int(1, 1), text(2, "a.cc"), text(3, "Run"), int(4, 9)]);
    let interned = msg(12, &[entry(1, 1, "gfx"), entry(3, 1, "interned"), entry(29, 1, "\"quoted\""), location]);
    let older_array = msg(3, &[int(1, 2), msg(4, &[int(5, 1)]), msg(4, &[text(8, "x")])]);
    let arguments = [
        int(3, 1),
        text(22, "io"),
        msg(4, &[int(1, 1), int(17, 1)]),
        named("flag", int(2, 1)),
        named("big", int(3, -1)),
        named("negative", int(4, -1)),
        named("nan", double(5, f64::NAN)),
        named("pointer", int(7, 255)),
        named("json", text(9, " {\"k\": [1]}")),
        named("not json", text(9, "1, \"k\": 2")),
        named("object", msg(11, &[text(10, "list"), msg(12, &[double(5, 0.5)]), msg(12, &[])])),
        named("older", msg(8, &[int(1, 1), text(2, "k"), older_array])),
        msg(5, &[int(1, 1)]),
    ];
    let end = event(1, 2, END, &[named("late", int(4, 2))]);
    [packet(&[interned]), event(0, 2, BEGIN, &[text(23, "annotated"), arguments.concat()]), end].concat()
}

#[test]
fn annotations_of_every_type_become_arguments() {
    let expected = json!({
        "interned": "\"quoted\"", "flag": true, "big": u64::MAX, "negative": -1, "nan": "NaN", "pointer": "0xff",
        "json": { "k": [1] }, "not json": "1, \"k\": 2", "object": { "list": [0.5, null] }, "older": { "k": [1, "x"] },
        "posted from": "Run a.cc:9", "late": 2,
    });
    assert_eq!(details(&open([game(), annotated()].concat()), "annotated"), ("gfx,io".into(), expected));
}

#[test]
fn very_deep_annotations_are_cut() {
    let deep = (0..3000).fold(int(4, 1), |inner, _| msg(12, &[inner]));
    let trace = open([game(), slice_with(2, "a", 0, 1, &[msg(4, &[text(10, "k"), deep])])].concat());
    assert_eq!(details(&trace, "a").1["k"].to_string(), format!("{}\"…\"{}", "[".repeat(32), "]".repeat(32)));
}

fn flows() -> Field {
    let hops =
        [(2, "post", fixed(47, 9)), (30, "run", int(36, 9)), (2, "done", fixed(48, 9)), (2, "anew", fixed(47, 9))];
    (0..)
        .zip(hops)
        .flat_map(|(hop, (uuid, name, flow))| slice_with(uuid, name, 10 * hop, 10 * hop + 5, &[flow]))
        .collect()
}

#[test]
fn a_flow_runs_from_slice_to_slice_until_it_is_ended() {
    let trace = open([game(), flows()].concat());
    let timeline = &trace.timeline;
    let name =
        |anchor: tideroot::timeline::Anchor| timeline.name_of(timeline.slice(anchor.slice.unwrap()).unwrap().label);
    let arrows: Vec<_> = timeline.flows.all().iter().map(|flow| (name(flow.from), name(flow.to))).collect();
    assert_eq!(arrows, [("post", "run"), ("run", "done")]);
}

fn legacy(time_us: i64, phase: u8, name: &str, legacy: &[Field], argument: Option<(&str, Field)>) -> Field {
    let argument = argument.map(|(name, value)| msg(4, &[text(10, name), value])).unwrap_or_default();
    let event = [int(11, 0), text(23, name), argument, msg(6, &[int(2, phase.into()), legacy.concat()])];
    packet(&[int(8, time_us * 1000), msg(59, &[msg(11, &[int(11, 2)])]), msg(11, &event)])
}

fn legacy_events() -> Field {
    [
        legacy(0, b'X', "whole", &[int(3, 2)], None),
        legacy(1, b'b', "fetch", &[int(10, 5)], None),
        legacy(3, b'e', "", &[int(10, 5)], None),
        legacy(2, b'C', "heap", &[], Some(("used", int(4, 8)))),
        legacy(2, b'R', "elsewhere", &[int(19, 9)], None),
        legacy(-50, b'M', "thread_name", &[int(19, 9)], Some(("name", text(6, "helper")))),
    ]
    .concat()
}

#[test]
fn legacy_events_follow_their_json_phase() {
    let trace = open([game(), legacy_events()].concat());
    let rows = ["main: whole 0-2000", "helper: elsewhere @2000", "fetch: fetch 1000-3000", "heap used: 2000=8"];
    assert_eq!(tracks(&trace), rows.map(|row| format!("game (pid 7) | {row}")));
    assert_eq!(all_warnings(&trace), [""; 0]);
}

fn v8_profile() -> Field {
    let nodes = json!([{ "id": 1, "callFrame": { "functionName": "(root)" } }, { "id": 2, "parent": 1, "callFrame": { "functionName": "fib" } }]);
    let chunk = json!({ "cpuProfile": { "nodes": nodes, "samples": [2, 2] }, "timeDeltas": [1, 2] });
    let data = |value: serde_json::Value| Some(("data", text(9, value.to_string())));
    let start = legacy(0, b'P', "Profile", &[int(6, 1)], data(json!({ "startTime": 10 })));
    [snapshot(&[(6, 0), (3, 10_000)]), start, legacy(9, b'P', "ProfileChunk", &[int(6, 1), int(19, 99)], data(chunk))]
        .concat()
}

#[test]
fn a_v8_profile_is_charted_beside_its_thread_on_the_trace_clock() {
    let lines = tracks(&open([game(), slice(2, "run", 0, 4000), v8_profile()].concat()));
    assert_eq!(lines, ["game (pid 7) | main: run 0-4000", "game (pid 7) | main CPU samples: fib 1000-3000"]);
}

fn compositor_frames() -> Field {
    let report = |(start, state)| {
        let begin = event(start, 40, BEGIN, &[text(23, "PipelineReporter"), msg(1075, &[int(1, state)])]);
        [begin, slice(40, "Commit", start, start + 2), event(start + 8, 40, END, &[])].concat()
    };
    [child(40, 1, ""), [(0, 1), (10, 0), (20, 3)].map(report).concat()].concat()
}

#[test]
fn compositor_reports_become_frames() {
    let trace = open([game(), compositor_frames()].concat());
    assert_eq!(tracks(&trace)[0], "game (pid 7) | Frames: Frame 0-8, Dropped frame 20-28");
    assert_eq!(kinds(&trace)[0], TrackKind::Frames);
}
