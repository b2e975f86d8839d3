//! Real recordings of one program with planted leaks: in each of three rounds it adds 100 `Leaks.StaticLeak` to a static
//! list, calls `Fib(15)`, throws once, and where it was sampled spins for 300 ms in `HotA` and 100 ms in `HotB`.

use std::rc::Rc;

use serde_json::json;
use tideroot::trace::Trace;

use crate::dotnet::{chain, rows, text};
use crate::support::{ask, column, fixture, open, warnings};

const LIST: &str = "System.Collections.Generic.List<Leaks.StaticLeak> → Leaks.StaticLeak[] → Leaks.StaticLeak";

fn example(name: &str) -> Rc<Trace> {
    open(fixture(&format!("../../www/examples/{name}.mlpd.gz")))
}

fn hottest(trace: &Rc<Trace>) -> Vec<serde_json::Value> {
    column(&ask(trace, "top", json!({ "limit": 2 })), "name")
}

fn sampled_ms(trace: &Rc<Trace>, name: &str) -> u64 {
    ask(trace, "stats", json!({ "kind": "samples", "name": name }))["rows"][0]["totalNs"].as_u64().unwrap() / 1_000_000
}

#[test]
fn mono_calls() {
    let trace = example("mono-leaks-calls");
    assert_eq!((trace.timeline.counts().thread_slices, trace.warnings.iter().count()), (58_830, 0));
    assert_eq!(column(&ask(&trace, "stats", json!({ "name": "Fib" })), "count"), [5919]);
    let plants = ask(&trace, "slices", json!({ "name": "PlantRound" }));
    assert_eq!(column(&plants, "track"), ["plant-1", "plant-2", "plant-3"]);
    assert_eq!(chain(&trace, 2, "Leaks.StaticLeak"), format!("static of Leaks.Registry → {LIST}"));
    assert_eq!(chain(&trace, 2, "Leaks.StackLeak"), "stack of thread holder → Leaks.StackLeak");
    assert_eq!(chain(&trace, 2, "Leaks.ThreadStaticLeak"), "thread static of thread holder → Leaks.ThreadStaticLeak");
    assert_eq!(chain(&trace, 2, "Leaks.HandleLeak"), "strong GC handle → Leaks.HandleLeak");
}

#[test]
fn mono_allocations_and_samples() {
    let trace = example("mono-leaks-alloc-sample");
    let objects = ask(&trace, "objects", json!({ "heap": 2, "type": "Leaks.HandleLeak" }));
    let made = rows(&objects).iter().map(|row| ask(&trace, "chain", json!({ "heap": 2, "object": row["id"] })));
    let made = made
        .map(|chain| format!("{} {}", text(&chain["allocation"]["trackName"]), text(&chain["allocation"]["stack"][0])));
    let mut made: Vec<_> = made.collect();
    made.sort();
    assert_eq!(
        made,
        (0..15).map(|index| format!("plant-{} Leaks.Program:PlantRound ()", 1 + index / 5)).collect::<Vec<_>>()
    );
    assert_eq!(crate::dotnet::counter(&trace, "Allocated so far").unwrap().1.last(), Some(&959_024.0));
    assert_eq!(hottest(&trace)[0], "Leaks.Program:Burn (int)");
    assert!((800..1000).contains(&sampled_ms(&trace, "HotA")));
}

#[test]
fn coreclr_timeline_with_three_dumps() {
    let trace = open(fixture("dotnet/coreclr-timeline-3dumps.nettrace.gz"));
    assert_eq!((trace.profile.cpu_samples(), trace.warnings.iter().count()), (9243, 0));
    assert_eq!(hottest(&trace), ["Leaks.Program.Burn", "System.Buffers.SearchValues.Create"]);
    assert!((850..950).contains(&sampled_ms(&trace, "HotA")) && (270..340).contains(&sampled_ms(&trace, "HotB")));
    assert_eq!(column(&ask(&trace, "stats", json!({ "kind": "runtime", "name": "GC pause" })), "count"), [3]);
    assert_eq!(chain(&trace, 2, "Leaks.StaticLeak"), format!("static field Items → {LIST}"));
    let grown = &ask(&trace, "leaks", json!({}))["rows"][0];
    assert_eq!([&grown["type"], &grown["countDelta"]], [&json!("Leaks.StaticLeak"), &json!(200)]);
    let folded = ask(&trace, "chain", json!({ "type": "Leaks.StaticLeak" }));
    assert_eq!(folded["lines"].as_array().unwrap().len(), 1);
}

#[test]
fn coreclr_gcdump() {
    let trace = open(fixture("dotnet/coreclr-heap-round3.gcdump.gz"));
    let heap = &ask(&trace, "summary", json!({}))["heaps"][0];
    assert_eq!([&heap["objects"], &heap["bytes"], &heap["unreachable"]["count"]], [24_481, 1_220_035, 270]);
    assert_eq!(chain(&trace, 0, "Leaks.StaticLeak"), format!("static field Items → {LIST}"));
    // Two classes have a field of that name, and the dump does not say which.
    assert_eq!(column(&ask(&trace, "leaks", json!({})), "type")[..2], ["Leaks.WideItem", "Leaks.StaticLeak"]);
}

#[test]
fn coreclr_dump_with_dropped_events() {
    let trace = open(fixture("dotnet/coreclr-heap-dropped.nettrace.gz"));
    assert!(warnings(&trace, "lost-events")[0].contains("(4 in all"));
    // By construction a node of the list holds only another node, or the tail, and a wide item holds nothing.
    let heap = &trace.heaps.all()[0];
    let edges = heap.nodes().flat_map(|from| heap.edges_of(from).map(move |edge| (from, heap.edge(edge).target())));
    let names = edges.map(|(from, to)| (heap.type_name(from), heap.type_name(to)));
    let planted: Vec<_> = names.filter(|(from, _)| ["Leaks.ChainNode", "Leaks.WideItem"].contains(from)).collect();
    assert!(
        planted.len() > 1000
            && planted.iter().all(|&(from, to)| from == "Leaks.ChainNode" && to.starts_with("Leaks.Chain"))
    );
}
