//! What a system trace holds: kernel events, atrace, counters, frames and samples.

use serde_json::json;
use tideroot::timeline::TrackKind;

use crate::perfetto::pftrace_writer::*;
use crate::support::{open, warnings};
use crate::tracks_as_text::{all_warnings, details, kinds, tracks};

/// Most of what the tests here write, in one file.
pub fn sample() -> Field {
    [marks(), scheduling(), counters(), frames(), perf_samples(), process_tree()].concat()
}

/// As in real traces, it comes last.
fn process_tree() -> Field {
    let app = msg(1, &[int(1, 10), text(3, "app"), text(3, "--flag")]);
    packet(&[msg(2, &[app, msg(2, &[int(1, 11), text(2, "render"), int(3, 10)])])])
}

fn rows(lines: &[&str]) -> Vec<String> {
    lines.iter().map(|line| format!("app (pid 10) | {line}")).collect()
}

fn marks() -> Field {
    let later = [mark(4, 11, "E"), mark(5, 11, "E|10"), mark(6, 11, "F|10|load|1"), mark(7, 11, "H|10|net|2")];
    let earlier = [
        mark(0, 11, "B|10|draw|fast"),
        mark(1, 11, "S|10|load|1"),
        kernel_event(2, 11, 331, &[int(1, 1), text(2, "driver"), int(3, 99)]),
        mark(2, 11, "S|10|load|1"),
        mark(2, 11, "G|10|net|get|2"),
        mark(3, 11, "I|10|vsync"),
        mark(3, 11, "N|10|net|retry"),
        mark(3, 99, "C|10|queue|depth|-2"),
        mark(3, 11, "trace_event_clock_sync: parent_ts=1.5"),
    ];
    [bundle(0, &later), bundle(1, &earlier)].concat()
}

#[test]
fn atrace_marks_pair_across_processors_and_are_named_at_the_end() {
    let trace = open([marks(), process_tree()].concat());
    let expected = [
        "render: vsync @3, draw|fast 0-5, driver 2-4",
        "load: load 1-6",
        "net: retry @3, get 2-7",
        "queue|depth: 3=-2",
    ];
    assert_eq!(tracks(&trace), rows(&expected));
    assert_eq!(all_warnings(&trace), [""; 0]);
}

fn scheduling() -> Field {
    let switch = |time, state, tid, name| kernel_event(time, 0, 4, &[int(4, state), text(5, name), int(6, tid)]);
    let compact = [
        text(5, "idle"),
        text(5, "kworker"),
        packed(1, &[1, 2, 5]),
        packed(2, &[0, 1, 0]),
        packed(3, &[50, 0, 50]),
        packed(6, &[1, 0, 1]),
    ];
    [bundle(1, &[msg(4, &compact)]), bundle(0, &[switch(0, 0, 11, "render"), switch(4, 2, 0, "idle")])].concat()
}

#[test]
fn each_processor_shows_who_ran_on_it_from_plain_and_compact_switches() {
    let trace = open([scheduling(), process_tree()].concat());
    let expected = [
        "CPU scheduling | CPU 0: render 11 0-4",
        "CPU scheduling | CPU 1: kworker 50 1-3, kworker 50 8-",
        "app (pid 10) | render: ",
        "Other threads | kworker: ",
    ];
    assert_eq!(tracks(&trace), expected);
    assert_eq!(kinds(&trace), [TrackKind::Cpu, TrackKind::Cpu, TrackKind::Thread, TrackKind::Thread]);
    assert_eq!(details(&trace, "render 11"), ("app (pid 10)".into(), json!({ "then": "in uninterruptible sleep" })));
}

#[test]
fn no_thread_is_shown_running_through_lost_events() {
    let trace = open([scheduling(), bundle(1, &[int(3, 1), kernel_event(90, 0, 4, &[int(6, 0)])])].concat());
    assert_eq!(tracks(&trace)[1], "CPU scheduling | CPU 1: kworker 50 1-3");
    assert_eq!(warnings(&trace, "lost-events").len(), 1);
}

fn counters() -> Field {
    let resident = |time, tid, is_own, bytes| {
        kernel_event(time, tid, 313, &[int(1, 1), int(2, bytes), int(3, is_own), int(4, 77)])
    };
    let kernel = [
        kernel_event(0, 0, 11, &[int(1, 300_000), int(2, 1)]),
        kernel_event(1, 0, 13, &[int(1, u32::MAX.into()), int(2, 1)]),
        kernel_event(1, 11, 235, &[int(1, 12), text(2, "new"), int(3, 0x10000)]),
        resident(2, 12, 1, 500),
        resident(3, 99, 0, 400),
    ];
    let at = |time, data| packet(&[int(8, time), data]);
    let gpu_names = msg(1, &[msg(1, &[int(1, 4), text(2, "Shaders busy")])]);
    [
        bundle(1, &kernel),
        at(4, msg(9, &[msg(1, &[int(1, 10), int(4, 2)])])),
        at(5, msg(7, &[msg(1, &[int(1, 3), int(2, 1)])])),
        at(6, msg(38, &[int(3, -9)])),
        at(7, msg(52, &[gpu_names, msg(2, &[int(1, 4), double(3, 0.5)])])),
        at(8, msg(52, &[msg(2, &[int(1, 4), int(2, 3)])])),
    ]
    .concat()
}

#[test]
fn counters_of_processors_memory_and_the_gpu_are_named_with_their_units() {
    let expected = [
        "GPU counters | Shaders busy: 7=0.5, 8=3",
        "CPU counters | CPU 1 frequency (kHz): 0=300000",
        "CPU counters | CPU 1 idle state: 1=-1",
        "System counters | MemAvailable: 5=1024",
        "System counters | Battery current (µA): 6=-9",
        "app (pid 10) | Resident anonymous memory: 2=500, 3=400, 4=2048",
    ];
    assert_eq!(tracks(&open([counters(), process_tree()].concat())), expected);
}

fn frames() -> Field {
    let edge = |time, kind, fields: &[Field]| packet(&[int(8, time), msg(76, &[msg(kind, fields)])]);
    let start = |time, kind, cookie, jank| {
        edge(time, kind, &[int(1, cookie), int(2, 70), int(4, 10), text(5, "Main"), int(9, jank)])
    };
    let end = |time, cookie| edge(time, 5, &[int(1, cookie)]);
    [start(0, 3, 1, 0), end(16, 1), start(0, 4, 2, 64 | 128), end(30, 2), start(32, 4, 3, 1)].concat()
}

#[test]
fn the_frame_timeline_marks_janky_frames_with_their_cause() {
    let trace = open([frames(), process_tree()].concat());
    assert_eq!(tracks(&trace), rows(&["Frames: Janky frame 0-30, Frame 32-", "Expected frames: Expected frame 0-16"]));
    let cause = "app deadline missed, buffer stuffing";
    assert_eq!(details(&trace, "Janky frame").1, json!({ "token": 70, "layer": "Main", "jank": cause }));
}

/// Stack 1 is `main`, and in stack 2 that calls an address in `libgame.so`.
fn stacks() -> Field {
    let frames = [msg(6, &[int(1, 1), int(2, 1), int(3, 1)]), msg(6, &[int(1, 2), int(3, 1), int(4, 0x40)])];
    let module = [entry(17, 1, "lib"), entry(17, 2, "libgame.so"), msg(19, &[int(1, 1), packed(7, &[1, 2])])];
    let stacks = [msg(7, &[int(1, 1), int(2, 1)]), msg(7, &[int(1, 2), int(2, 1), int(2, 2)])];
    packet(&[msg(12, &[entry(5, 1, "main"), frames.concat(), module.concat(), stacks.concat()])])
}

fn perf_samples() -> Field {
    let every_80_ns = packet(&[msg(59, &[msg(12, &[msg(1, &[int(1, 80), int(4, 1)])])])]);
    let sample = |time, stack| packet(&[int(8, time), msg(66, &[int(2, 10), int(3, 11), int(4, stack)])]);
    [every_80_ns, stacks(), sample(0, 1), sample(82, 2), sample(1000, 1), sample(1100, 9)].concat()
}

#[test]
fn a_perf_sample_lasts_about_its_period_and_symbols_may_come_later() {
    let trace = open([perf_samples(), process_tree()].concat());
    assert_eq!(tracks(&trace), rows(&["render CPU samples: main 0-162, libgame.so+0x40 82-162, main 1000-1080"]));
    assert!(warnings(&trace, "skipped")[0].starts_with("CPU samples whose call stack is missing"));

    let symbols = msg(61, &[text(1, "/lib/libgame.so"), msg(3, &[int(1, 0x40), msg(2, &[text(1, "Update")])])]);
    assert_eq!(details(&open([perf_samples(), packet(&[symbols])].concat()), "Update").0, "/lib/libgame.so");
}

#[test]
fn streaming_samples_are_of_their_writers_thread() {
    let thread = packet(&[msg(44, &[int(1, 10), int(2, 11), int(6, 500)])]);
    let samples = packet(&[msg(54, &[packed(1, &[1, 2]), packed(2, &[0, 1000])])]);
    let trace = open([thread, stacks(), samples, process_tree()].concat());
    assert_eq!(tracks(&trace), rows(&["render CPU samples: main 0-2000000, libgame.so+0x40 1000000-2000000"]));
}
