//! Real memory, as the allocator counts it, stays near the budget, and small files cannot ask for much work.

use std::io::Read;

use serde_json::{Value, json};
use tideroot::base::memory::peak_bytes;
use tideroot::base::steps::Progress;
use tideroot::error::ErrorKind;
use tideroot::import::LoadOptions;
use tideroot::query::OpenTrace;

use crate::support::{ask, fixture, open, try_open_with, warnings};

/// The spool of a compressed fixture would take the budget.
fn unpacked(name: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    flate2::read::GzDecoder::new(&fixture(name)[..]).read_to_end(&mut bytes).unwrap();
    bytes
}

/// Samples that alternate between the top and the bottom of one deep stack.
fn seesaw(depth: usize, samples: usize, delta_us: u32) -> String {
    let node = |id| json!({ "id": id, "callFrame": { "functionName": "f" }, "parent": (id > 1).then(|| id - 1) });
    let nodes: Vec<_> = (1..=depth).map(node).collect();
    let (samples, deltas) = ([depth, 1].repeat(samples / 2), vec![delta_us; samples]);
    json!({ "nodes": nodes, "startTime": 0, "samples": samples, "timeDeltas": deltas }).to_string()
}

#[test]
fn a_flame_chart_stops_at_the_budget() {
    let (profile, memory_bytes) = (seesaw(500, 20_000, 10), 8 << 20);
    let options = LoadOptions { memory_bytes, chunk_bytes: 1 << 16, ..LoadOptions::default() };
    let (trace, peak) = peak_bytes(|| try_open_with(&[profile.as_bytes()], options).unwrap());
    assert!(warnings(&trace, "memory-limit")[0].contains("flame chart"));
    assert!(peak < memory_bytes * 3 / 2, "{peak}");
    assert!(ask(&trace, "slices", json!({ "limit": 0, "kind": "all" }))["total"].as_u64().unwrap() > 50_000);
}

/// Samples at one moment make no slices, so memory alone would never stop them.
#[test]
fn a_flame_chart_stops_where_its_samples_change_by_too_many_frames() {
    assert!(warnings(&open(seesaw(5000, 1000, 0)), "skipped")[0].contains("change by over 512 frames each"));
}

#[test]
fn a_load_that_stops_at_the_budget_does_not_say_what_the_recording_lacks() {
    let options = LoadOptions { memory_bytes: 1000, chunk_bytes: 100, ..LoadOptions::default() };
    let trace = try_open_with(&[&fixture("dotnet/synthetic-server.mlpd")], options).unwrap();
    assert!(warnings(&trace, "memory-limit")[0].contains("reading stopped"));
    assert_eq!(warnings(&trace, "not-recorded"), [""; 0]);
}

#[test]
fn more_budget_gives_a_heap_more_objects_or_else_no_less_detail() {
    const DETAILS: [&str; 4] = ["types-only", "bounded-search", "no-dominators", "everything"];
    let dump = unpacked("jvm/jdk17-after.hprof.gz");
    let detail_at = |half_mebibytes: u64| {
        let options =
            LoadOptions { memory_bytes: half_mebibytes << 19, chunk_bytes: 1 << 16, ..LoadOptions::default() };
        let summary = ask(&try_open_with(&[&dump], options).unwrap(), "summary", json!({}));
        let heap = &summary["heaps"][0];
        (heap["objects"].as_u64().unwrap(), DETAILS.iter().position(|detail| heap["detail"] == *detail).unwrap())
    };
    let details: Vec<_> = (8..=14).map(detail_at).collect();
    assert!(details.is_sorted() && details[0] < details[6], "{details:?}");
}

#[test]
fn several_dumps_share_one_budget() {
    for name in [
        "jvm/jdk17-after.hprof.gz",
        "dotnet/coreclr-timeline-3dumps.nettrace.gz",
        "dotnet/coreclr-heap-round3.gcdump.gz",
    ] {
        let file = unpacked(name);
        for memory_bytes in [8 << 20, 11 << 20] {
            let options = LoadOptions { memory_bytes, chunk_bytes: 1 << 16, ..LoadOptions::default() };
            let (trace, peak) = peak_bytes(|| try_open_with(&[&file, &file], options).unwrap());
            let taken = peak - 2 * file.len() as u64;
            assert!(taken <= memory_bytes && trace.heaps.all().len() > 1, "{name} took {taken} of {memory_bytes}");
        }
    }
}

/// A trace of so many events, in each of which `%` stands for its number.
fn repeated(count: usize, event: &str) -> String {
    (0..count).map(|number| event.replace('%', &number.to_string()) + "\n").collect()
}

#[test]
fn a_trace_of_any_shape_opens_in_part_and_answers_within_the_budget() {
    let events = [
        r#"{"ph":"X","name":"GET /orders/%","ts":%,"dur":1}"#,
        r#"{"ph":"b","name":"PROMISE","cat":"a","id":"%","ts":%}"#,
        r#"{"ph":"B","name":"never ends","ts":%}"#,
        r#"{"ph":"X","name":"a thread each","tid":%,"ts":%,"dur":1}"#,
        r#"{"ph":"s","name":"flow","cat":"a","id":"%","ts":%}"#,
    ];
    for event in events {
        let (file, memory_bytes) = (repeated(100_000, event), 6 << 20);
        let options = LoadOptions { memory_bytes, chunk_bytes: 1 << 14, ..LoadOptions::default() };
        let (trace, peak) = peak_bytes(|| {
            let trace = try_open_with(&[file.as_bytes()], options).unwrap();
            ask(&trace, "stats", json!({ "kind": "all" }));
            trace
        });
        assert!(warnings(&trace, "memory-limit")[0].contains("reading stopped"), "{event}");
        assert!(peak - file.len() as u64 <= memory_bytes, "{event} took {}", peak - file.len() as u64);
    }
}

#[test]
fn a_question_that_does_not_fit_is_refused_and_the_trace_stays_open() {
    let file = repeated(200_000, r#"{"ph":"X","name":"work","ts":%,"dur":1}"#);
    let options = LoadOptions { memory_bytes: 16 << 20, ..LoadOptions::default() };
    let trace = OpenTrace::new(try_open_with(&[file.as_bytes()], options).unwrap());
    let slices = |limit: u32| trace.start::<Value>("slices", &json!({ "limit": limit })).unwrap().finish();
    for _ in 0..3 {
        let (refusal, peak) = peak_bytes(|| slices(200_000).unwrap_err());
        assert!(refusal.kind == ErrorKind::Limit && peak < 32 << 20, "{refusal}, at {peak} bytes");
        assert_eq!(slices(20_000).unwrap()["rows"][19_999]["startNs"], 19_999_000);
    }
}

#[test]
fn questions_that_run_side_by_side_share_one_budget() {
    let slice = |at: u32| format!(r#"{{"ph":"X","pid":1,"tid":1,"ts":{at},"dur":1,"name":"n{at}"}}"#);
    let file = format!("[{}]", (0..200_000).map(slice).collect::<Vec<_>>().join(","));
    let options = LoadOptions { memory_bytes: 64 << 20, ..LoadOptions::default() };
    let trace = OpenTrace::new(try_open_with(&[file.as_bytes()], options).unwrap());
    let (answered, peak) = peak_bytes(|| {
        let start = |from_ns| trace.start::<Value>("stats", &json!({ "fromNs": from_ns, "limit": 1 })).unwrap();
        let (mut jobs, mut answered) = ((0..12).map(start).collect::<Vec<_>>(), 0);
        while !jobs.is_empty() {
            jobs.retain_mut(|job| match job.step() {
                Progress::Working(_) => true,
                Progress::Done(answer) => {
                    answered += usize::from(answer.is_ok());
                    false
                }
            });
        }
        answered
    });
    assert!(answered > 0 && peak < 64 << 20, "{answered} {peak}");
}
