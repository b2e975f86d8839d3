//! What the events of a flight recording weigh.

use std::rc::Rc;

use serde_json::{Value, json};
use tideroot::profile::{Key, StackId};
use tideroot::trace::Trace;

use crate::jvm::jfr::chunk;
use crate::jvm::jfr_writer::Chunk;
use crate::jvm::jfr_writer::Item::*;
use crate::support::{ask, column, open, open_all};

const SETTING: &str = "jdk.ActiveSetting startTime:long name:java.lang.String value:java.lang.String";

/// Each measure with its sum, the default first.
fn sums(trace: &Rc<Trace>) -> Value {
    let sum = |name: &str| ask(trace, "top", json!({ "measure": name }))["sum"].as_f64().unwrap() as u64;
    trace.profile.measures().iter().map(|measure| json!([measure.name, sum(&measure.name)])).collect()
}

fn with_allocations() -> Chunk {
    let mut chunk = chunk(2, 0);
    chunk.declare(
        "jdk.ObjectAllocationSample startTime:long stackTrace:StackTrace* objectClass:java.lang.Class* weight:long",
    );
    chunk.declare("jdk.ObjectAllocationInNewTLAB startTime:long allocationSize:long tlabSize:long");
    chunk.declare("jdk.ObjectAllocationOutsideTLAB startTime:long allocationSize:long");
    chunk.event("jdk.ObjectAllocationSample", &[N(1), N(2), N(1), N(5000)]);
    chunk
}

#[test]
fn allocation_is_counted_once_where_both_kinds_of_event_are_on() {
    let mut chunk = with_allocations();
    assert_eq!(sums(&open(chunk.bytes())), json!([["alloc_space", 5000]]));
    chunk.event("jdk.ObjectAllocationInNewTLAB", &[N(2), N(40), N(4000)]);
    chunk.event("jdk.ObjectAllocationOutsideTLAB", &[N(3), N(900)]);
    assert_eq!(sums(&open(chunk.bytes())), json!([["alloc_space", 4900]]));
}

#[test]
fn blocked_and_idle_threads_pass_neither_for_cpu_nor_for_contention() {
    let mut chunk = chunk(2, 0);
    chunk.declare("jdk.NativeMethodSample startTime:long sampledThread:java.lang.Thread* stackTrace:StackTrace*");
    chunk.declare("jdk.JavaMonitorEnter startTime:long duration:long monitorClass:java.lang.Class*");
    chunk.declare("jdk.ThreadPark startTime:long duration:long parkedClass:java.lang.Class*");
    chunk.constant("java.lang.Class", 2, &[S("java/util/concurrent/locks/ReentrantLock$NonfairSync")]);
    chunk.event("jdk.ThreadPark", &[N(0), N(900), N(1)]).event("jdk.ThreadPark", &[N(0), N(30), N(2)]);
    chunk.event("jdk.JavaMonitorEnter", &[N(0), N(4), N(1)]).event("jdk.NativeMethodSample", &[N(0), N(5), N(1)]);
    // No constant describes the second thread.
    chunk.event("jdk.ExecutionSample", &[N(9), N(5), N(2)]).event("jdk.ExecutionSample", &[N(9), N(77), N(2)]);
    let trace = open(chunk.bytes());
    assert_eq!(sums(&trace), json!([["samples", 2], ["delay", 34_000], ["parked", 900_000], ["native_samples", 1]]));
    assert_eq!(trace.profile.cpu_samples(), 2);
}

#[test]
fn a_batch_of_wall_clock_samples_counts_as_many() {
    let recording = |settings: [[&str; 2]; 2], has_cpu_samples| {
        let mut chunk = chunk(2, 0);
        chunk.declare(SETTING).declare("profiler.WallClockSample startTime:long stackTrace:StackTrace* samples:long");
        settings.iter().for_each(|[name, value]| _ = chunk.event("jdk.ActiveSetting", &[N(0), S(name), S(value)]));
        chunk.event("profiler.WallClockSample", &[N(1), N(2), N(30)]);
        if has_cpu_samples {
            chunk.event("jdk.ExecutionSample", &[N(9), N(5), N(2)]);
        }
        sums(&open(chunk.bytes()))
    };
    assert_eq!(recording([["event", "wall"], ["interval", "1000"]], false), json!([["samples", 30], ["wall", 30_000]]));
    assert_eq!(recording([["event", "wall"], ["interval", "0"]], false), json!([["samples", 30]]));
    assert_eq!(recording([["event", "cpu"], ["wall", "2000"]], true), json!([["samples", 1], ["wall", 60_000]]));
}

#[test]
fn a_mapping_names_frames_and_their_inlined_calls_in_either_order() {
    // `main` is sampled at line 10 and `draw` at line 20.
    let mapping = "shop.App -> app.Main:\n    1:15:void start():101:115 -> main\n    1:19:void other():1:19 -> draw\n    \
        20:21:int shop.Cart.total(int):7:8 -> draw\n    20:21:void paint():55 -> draw\n";
    let recording = chunk(2, 0).event("jdk.ExecutionSample", &[N(9), N(5), N(2)]).bytes();
    for files in [[&recording, mapping.as_bytes()], [mapping.as_bytes(), &recording]] {
        let trace = open_all(&files);
        let calls = trace.profile.calls(StackId(2));
        let calls: Vec<_> =
            calls.map(|(function, line)| (trace.profile.name_of(Key::Function(function)), line)).collect();
        assert_eq!(calls, [("shop.Cart.total", 7), ("shop.App.paint", 55), ("shop.App.start", 110)]);
        assert_eq!(column(&ask(&trace, "top", json!({ "limit": 1 })), "name"), ["shop.Cart.total"]);
    }
}

#[test]
fn a_contended_monitor_is_found_with_its_holder_and_an_idle_pool_is_not() {
    let mut chunk = chunk(2, 0);
    chunk.declare(
        "jdk.JavaMonitorEnter startTime:long duration:long eventThread:java.lang.Thread* stackTrace:StackTrace* \
         monitorClass:java.lang.Class* previousOwner:java.lang.Thread*",
    );
    chunk.declare("jdk.ThreadSleep startTime:long duration:long eventThread:java.lang.Thread* stackTrace:StackTrace*");
    chunk.declare(
        "jdk.ThreadPark startTime:long duration:long eventThread:java.lang.Thread* parkedClass:java.lang.Class*",
    );
    chunk.constant("java.lang.Class", 2, &[S("java/util/concurrent/Semaphore$NonfairSync")]);
    chunk.constant("java.lang.Thread", 6, &[S("painter"), N(2)]);
    chunk.event("jdk.ThreadSleep", &[N(0), N(90_000), N(6), N(2)]);
    chunk.event("jdk.JavaMonitorEnter", &[N(10_000), N(80_000), N(5), N(1), N(1), N(6)]);
    // `main` was only ahead of it in the queue.
    chunk.constant("java.lang.Thread", 7, &[S("late"), N(3)]);
    chunk.event("jdk.JavaMonitorEnter", &[N(5000), N(86_000), N(7), N(1), N(1), N(5)]);
    chunk.event("jdk.ThreadPark", &[N(90_000), N(900_000), N(6), N(2)]);
    let sentence = "Threads waited 166 ms in app.Main.main for the lock on app.Main (2 times, the longest 86 ms); \
        painter held it in app.Main.draw (jdk.ThreadSleep).";
    assert_eq!(column(&ask(&open(chunk.bytes()), "findings", json!({})), "sentence"), [sentence]);
}
