//! Flight recordings that are written here.

use std::rc::Rc;

use serde_json::{Value, json};
use tideroot::error::ErrorKind;
use tideroot::timeline::CounterUnit;
use tideroot::trace::Trace;

use crate::jvm::hprof::small_dump;
use crate::jvm::jfr_writer::Item::*;
use crate::jvm::jfr_writer::{Chunk, START_NS};
use crate::jvm::{assert_same_in_any_chunks, chain, tally};
use crate::support::{ask, column, fixture, open, open_all, try_open, warnings};

/// Thread 5 is `main`; stack 1 is `app.Main.main`, and stack 2 is `app.Main.draw` within it.
pub fn chunk(first_id: u64, start_ms: u64) -> Chunk {
    let mut chunk = Chunk::new(first_id, start_ms);
    chunk.constant("java.lang.Thread", 5, &[S("main"), N(1)]).constant("java.lang.Class", 1, &[S("app/Main")]);
    chunk.constant("Method", 1, &[N(1), S("main")]).constant("Method", 2, &[N(1), S("draw")]);
    chunk.constant("StackTrace", 1, &[N(1), N(1), N(10)]).constant("StackTrace", 2, &[N(2), N(2), N(20), N(1), N(10)]);
    chunk
}

/// A `byte[]` that `app.Main.CACHE` holds through 40 objects that were left out. `holder` is the key of its reference.
fn with_old_object(mut chunk: Chunk, holder: u64, root: u64) -> Chunk {
    chunk.constant("java.lang.Class", 2, &[S("[B")]).constant("java.lang.Class", 3, &[S("java/lang/Class")]);
    chunk.constant("OldObject", 1, &[N(0x100), N(2), N(0), N(holder)]);
    chunk.constant("OldObject", 2, &[N(0x200), N(3), S("Class Name: app.Main"), N(0)]);
    chunk.constant("OldObjectField", 1, &[S("CACHE")]).constant("Reference", 1, &[N(1), N(2), N(40)]);
    chunk.constant("OldObjectGcRoot", 1, &[S("Class Loader Data")]);
    chunk.event("jdk.OldObjectSample", &[N(9000), N(5), N(2), N(1500), N(4096), N(1), N(root)]);
    chunk
}

/// Two chunks with unlike type ids, the second a second later.
fn recording() -> Vec<u8> {
    let (mut first, mut second) = (chunk(2, 0), with_old_object(chunk(300, 1000), 1, 1));
    first.event("app.Frame", &[N(10), N(5), N(5), S("inner")]).event("app.Frame", &[N(0), N(50), N(5), S("outer")]);
    first.event("jdk.GCPhasePause", &[N(60), N(30), S("GC Pause")]).event("jdk.GCHeapSummary", &[N(90), N(1 << 33)]);
    second.event("app.Frame", &[N(0), N(7), N(5), S("later")]);
    for (time, stack) in [(0, 1), (1000, 2), (2000, 2), (3000, 1), (8000, 2)] {
        second.event("jdk.ExecutionSample", &[N(time), N(5), N(stack)]);
    }
    [first.bytes(), second.bytes()].concat()
}

fn slices(trace: &Rc<Trace>, kind: &str) -> Value {
    let rows = ask(trace, "slices", json!({ "kind": kind }))["rows"].clone();
    let outline = |row: &Value| {
        json!([
            row["name"],
            row["startNs"].as_i64().unwrap() / 1000,
            row["endNs"].as_i64().unwrap() / 1000,
            row["depth"]
        ])
    };
    rows.as_array().unwrap().iter().map(outline).collect()
}

#[test]
fn chunks_share_their_threads_and_clock_but_not_their_types() {
    assert_eq!(fixture("jvm/synthetic.jfr"), recording());
    let trace = open(recording());
    let expected = json!([["app.Frame", 0, 50, 0], ["app.Frame", 10, 15, 1], ["app.Frame", 1_000_000, 1_000_007, 0]]);
    assert_eq!(slices(&trace, "thread"), expected);
    assert_eq!(trace.warnings.iter().count(), 0);
    assert_same_in_any_chunks(&recording(), &["summary", "slices", "leaks"]);
}

#[test]
fn a_sample_lasts_one_interval_when_its_thread_goes_idle() {
    let expected = json!([
        ["app.Main.main", 1_000_000, 1_004_000, 0],
        ["app.Main.draw", 1_001_000, 1_003_000, 1],
        ["app.Main.main", 1_008_000, 1_009_000, 0],
        ["app.Main.draw", 1_008_000, 1_009_000, 1],
    ]);
    assert_eq!(slices(&open(recording()), "samples"), expected);
}

#[test]
fn pauses_and_the_heaps_size_are_in_the_memory_group() {
    let trace = open(recording());
    assert_eq!(slices(&trace, "runtime"), json!([["GC Pause", 60, 90, 0]]));
    let timeline = &trace.timeline;
    let tracks = timeline
        .tracks()
        .map(|(_, track)| track)
        .filter(|track| timeline.names.get(timeline.group(track.group).name) == "Memory");
    let units: Vec<_> =
        tracks.map(|track| (timeline.names.get(track.name), track.counter().map(|counter| counter.unit))).collect();
    assert_eq!(units, [("GC pauses", None), ("Heap used", Some(CounterUnit::Bytes))]);
}

#[test]
fn every_kind_of_string_is_read() {
    let mut chunk = chunk(2, 0);
    chunk.constant("java.lang.String", 9, &[S("pooled")]);
    for label in
        [&b"\x02\x09"[..], b"\x03\x05utf\xc3\xa9", b"\x04\x02\xe5\xcb\x01x", b"\x05\x04caf\xe9", b"\x00", b"\x01"]
    {
        chunk.event("app.Frame", &[N(0), N(1), N(5), Raw(label)]);
    }
    let trace = open(chunk.bytes());
    let hits = |text: &str| ask(&trace, "search", json!({ "text": text }))["total"].clone();
    assert_eq!(["pooled", "utfé", "日x", "café", "null"].map(hits), [1; 5]);
}

#[test]
fn an_old_object_has_its_chain_its_gap_and_its_birth_but_no_retained_size() {
    let trace = open(recording());
    assert_eq!(chain(&trace, "byte[]"), ["loaded classes", "app.Main.CACHE"]);
    let answer = ask(&trace, "chain", json!({ "object": "0x100" }));
    assert_eq!((&answer["steps"][1]["skipped"], &answer["allocation"]["timeNs"]), (&json!(40), &json!(1_001_500_000)));
    assert_eq!(answer["allocation"]["stack"], json!(["app.Main.draw", "app.Main.main"]));
    let types = ask(&trace, "types", json!({}));
    assert_eq!(json!([column(&types, "shallowBytes"), column(&types, "retainedBytes")]), json!([[4096], [null]]));
}

#[test]
fn a_lost_step_invents_no_chain() {
    let trace = open(with_old_object(chunk(2, 0), 77, 1).bytes());
    assert_eq!(ask(&trace, "chain", json!({ "object": "0x100" }))["reason"], "not-recorded");
}

#[test]
fn a_recording_without_samples_or_chains_gives_the_command() {
    let mut plain = chunk(2, 0);
    plain.event("jdk.DataLoss", &[N(1)]);
    assert_eq!(warnings(&open(plain.bytes()), "lost-events").len(), 1);
    for (bytes, lack) in
        [(plain.bytes(), "no old-object samples"), (with_old_object(chunk(2, 0), 0, 0).bytes(), "not the chains")]
    {
        let message = &warnings(&open(bytes), "not-recorded")[0];
        assert!(message.contains(lack) && message.contains("jcmd PID JFR.dump path-to-gc-roots=true"), "{message}");
    }
}

#[test]
fn a_heap_dump_joins_at_its_wall_clock_time() {
    let mut dump = small_dump();
    dump.time_ms = START_NS / 1_000_000 + 500;
    let heaps = ask(&open_all(&[&dump.bytes(), &recording()]), "summary", json!({}))["heaps"].clone();
    assert_eq!((&heaps[0]["timeNs"], &heaps[1]["timeNs"]), (&json!(500_000_000), &json!(1_009_000_000)));
}

#[test]
fn a_recording_cut_anywhere_keeps_its_whole_chunks() {
    let bytes = recording();
    let first_chunk = u64::from_be_bytes(bytes[8..16].try_into().unwrap()) as usize;
    for end in (4..bytes.len()).step_by(5).filter(|&end| end != first_chunk) {
        match try_open(&bytes[..end]) {
            Ok(trace) => {
                assert_eq!(warnings(&trace, "truncated").len(), 1, "cut at {end}");
                assert!(
                    end < first_chunk || slices(&trace, "thread")[1] == json!(["app.Frame", 10, 15, 1]),
                    "cut at {end}"
                );
            }
            Err(error) => assert!(error.kind == ErrorKind::Damaged && end < first_chunk, "cut at {end}"),
        }
    }
}

#[test]
fn endless_types_and_counts_are_skipped() {
    let mut chunk = chunk(2, 0);
    chunk
        .event("Loop", &[N(1)])
        .constant("StackTrace", 9, &[N(u64::MAX)])
        .event("app.Frame", &[N(0), N(1), N(5), S("")]);
    let trace = open(chunk.bytes());
    assert_eq!((warnings(&trace, "skipped").len(), slices(&trace, "thread")), (2, json!([["app.Frame", 0, 1, 0]])));
}

#[test]
fn the_format_of_oracle_jdk_8_is_refused_by_number() {
    let mut bytes = recording();
    bytes[4..8].copy_from_slice(&[0, 0, 0, 9]);
    let error = try_open(bytes).err().unwrap();
    assert!(error.kind == ErrorKind::UnsupportedVersion && error.message.contains("0.9"));
}

#[test]
fn a_long_recording_keeps_every_slice_and_sample() {
    let mut bytes = Vec::new();
    crate::jvm::workloads::jfr(62_400, &mut bytes).unwrap();
    let trace = open(&bytes);
    let timeline = &ask(&trace, "summary", json!({}))["timeline"];
    assert_eq!((&timeline["threadSlices"], &timeline["cpuSamples"]), (&json!(62_400), &json!(20_800)));
    // Each of 8 threads is sampled without a break for 26 seconds.
    assert_eq!(ask(&trace, "stats", json!({ "kind": "samples" }))["selfNs"], 208_000_000_000_u64);
}

#[test]
fn a_traced_call_has_its_methods_name() {
    let mut chunk = chunk(2, 0);
    chunk.declare("jdk.MethodTrace startTime:long duration:long eventThread:java.lang.Thread* method:Method*");
    chunk.event("jdk.MethodTrace", &[N(5), N(10), N(5), N(2)]).event("jdk.MethodTrace", &[N(0), N(50), N(5), N(1)]);
    let expected = json!([["app.Main.main", 0, 50, 0], ["app.Main.draw", 5, 15, 1]]);
    assert_eq!(slices(&open(chunk.bytes()), "thread"), expected);
}

#[test]
fn async_profilers_live_objects_make_one_heap() {
    let mut chunk = chunk(2, 0);
    chunk.declare("profiler.LiveObject startTime:long objectClass:java.lang.Class* allocationSize:long");
    chunk.event("profiler.LiveObject", &[N(7), N(1), N(24)]).event("profiler.LiveObject", &[N(8), N(1), N(40)]);
    assert_eq!(tally(&open(chunk.bytes()), "app.Main"), (2, 64));
}
