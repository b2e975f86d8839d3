//! The timeline of a Mono log.

use serde_json::json;
use tideroot::error::ErrorKind;

use crate::dotnet::writers::fields;
use crate::dotnet::writers::mlpd::Log;
use crate::dotnet::{arguments, counter, instants, slices};
use crate::support::{ask, column, open, try_open, warnings};

#[test]
fn methods_are_named_after_their_calls_and_a_reused_thread_id_is_a_new_thread() {
    let mut log = Log::new();
    log.start_thread(5, "first").enter(9).at(10).enter(3).at(20).leave(3).at(30).leave(9).end_thread();
    // The name comes from the thread that starts it, before the thread's own buffer.
    log.on(1).at(45).name_thread(5, "second");
    log.at(40).start_thread(5, "").at(50).enter(3).at(60).leave(3);
    log.on(2).name_method(9, "App:Main ()").at(5).name_method(3, "App:Work ()");
    let expected = ["first: App:Main () 0-30", "first: App:Work () 10-20", "second: App:Work () 50-60"];
    assert_eq!(slices(&open(log.finish()), "thread"), expected);
}

#[test]
fn the_main_thread_is_shown_first_and_the_runtimes_own_last() {
    let mut log = Log::new();
    for (id, name) in (5..).zip(["Profiler Writer", "Finalizer", "worker", "Main"]) {
        log.start_thread(id, name).enter(9).leave(9).end_thread();
    }
    let trace = open(log.finish());
    let timeline = &trace.timeline;
    let shown = timeline.display_order().into_iter().map(|id| timeline.names.get(timeline.track(id).unwrap().name));
    assert_eq!(shown.collect::<Vec<_>>(), ["Main", "worker", "Finalizer", "Profiler Writer"]);
}

#[test]
fn calls_without_their_other_half_are_kept_or_counted() {
    let mut log = Log::new();
    log.name_method(1, "A").name_method(2, "B").name_method(3, "C");
    log.leave(3).enter(1).at(10).enter(2).at(20).enter(3).at(30).leave(2);
    let trace = open(log.finish());
    assert_eq!(slices(&trace, "thread"), ["Thread 1: A 0-30", "Thread 1: B 10-30", "Thread 1: C 20-30"]);
    assert_eq!(column(&ask(&trace, "slices", json!({})), "unfinished"), [true, false, false]);
    assert!(warnings(&trace, "unmatched-end")[0].contains("2 in all"));
}

#[test]
fn samples_go_to_the_sampled_thread_and_end_where_sampling_paused() {
    let mut log = Log::new();
    log.on(2).sample(5, &[2, 1]).at(1000).sample(5, &[2, 1]).at(2000).sample(5, &[1]).at(3000).sample(5, &[1]);
    log.at(900_000_000).sample(5, &[1]).name_method(1, "Main").name_method(2, "Burn").at(0).start_thread(5, "game");
    let expected =
        ["game (samples): Main 0-4000", "game (samples): Burn 0-2000", "game (samples): Main 900000000-900001000"];
    assert_eq!(slices(&open(log.finish()), "samples"), expected);
}

#[test]
fn pauses_contention_and_throws_are_shown() {
    let mut log = Log::new();
    log.gc_phase(6).at(5).gc_phase(0).record(0x21, fields().varint(4096)).at(9).gc_phase(9);
    log.at(10).record(0x05, fields().u8(1).signed(1)).at(14).record(0x05, fields().u8(2).signed(1));
    log.throw(0x100, &[1, 2]).name_method(1, "Main").name_method(2, "Parse");
    let trace = open(log.finish());
    assert_eq!(slices(&trace, "runtime"), ["GC pauses: GC pause 0-9", "Thread 1 (runtime): Lock contention 10-14"]);
    assert_eq!(counter(&trace, "Heap size"), Some(("Memory, Bytes".into(), vec![4096.0])));
    assert_eq!(instants(&trace)[0]["name"], "throw");
    assert_eq!(arguments(&trace, 0), json!({ "object": "0x100", "stack": ["Parse", "Main"] }));
}

#[test]
fn integer_counters_are_sums_of_their_changes() {
    let definitions = [("Working Set", 3, 1 << 24), ("User Time", 3, 2 << 24), ("Load", 5, 0), ("Idle", 0, 0)];
    let definitions = fields().varint(4).each(definitions.into_iter().zip(1..), |body, ((name, kind, unit), index)| {
        body.varint(0x800).ended_utf8(name).varint(kind).varint(unit).varint(0).varint(index)
    });
    let values =
        |change| fields().raw([1, 3]).signed(change).raw([2, 3, 5, 3, 5]).raw(1.5f64.to_le_bytes()).raw([4, 0, 0, 0]);
    let trace = open(
        Log::new().record(0x37, definitions).record(0x47, values(8192)).at(9).record(0x47, values(-4096)).finish(),
    );
    assert_eq!(counter(&trace, "Working Set"), Some(("Counters, Bytes".into(), vec![8192.0, 4096.0])));
    assert_eq!(counter(&trace, "User Time"), Some(("Counters, Nanoseconds".into(), vec![500.0, 1000.0])));
    assert_eq!(counter(&trace, "Load"), Some(("Counters, Plain".into(), vec![1.5, 1.5])));
    assert_eq!(counter(&trace, "Idle"), None);
}

#[test]
fn an_unknown_record_costs_the_rest_of_its_buffer_only() {
    let mut log = Log::new();
    log.name_method(1, "A").enter(1).at(1).leave(1).record(0xff, fields()).enter(1).leave(1);
    let trace = open(log.on(2).at(5).enter(1).at(6).leave(1).finish());
    assert_eq!(slices(&trace, "thread"), ["Thread 1: A 0-1", "Thread 2: A 5-6"]);
    assert!(warnings(&trace, "skipped")[0].ends_with("(at byte 128)"), "{:?}", warnings(&trace, "skipped"));
}

#[test]
fn a_log_without_a_shot_says_what_it_holds_and_how_to_record_one() {
    let trace = open(Log::new().name_method(1, "A").enter(1).leave(1).enter(1).leave(1).finish());
    let advice = &warnings(&trace, "not-recorded")[0];
    assert!(
        advice.contains("2 calls, 1 compiled method") && advice.contains("mono --profile=log:heapshot"),
        "{advice}"
    );
}

#[test]
fn other_versions_are_refused_by_number() {
    let mut file = Log::new().finish();
    file[6] = 14;
    let error = try_open(file).err().unwrap();
    assert_eq!((error.kind, error.message.contains("version 14")), (ErrorKind::UnsupportedVersion, true));
}
