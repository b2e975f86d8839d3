//! Times the index and the questions of a big ordinary heap, then of shapes that invite quadratic cost:
//! `cargo bench --bench dominators -- 40000000`.

#[path = "support/timelines.rs"]
mod support;

use std::rc::Rc;

use serde_json::{Value, json};
use support::{Random, count_argument, timed};
use tideroot::base::limits::DEFAULT_MEMORY_BYTES;
use tideroot::base::steps::{Progress, Steps, run};
use tideroot::base::text::{byte_size, grouped};
use tideroot::heap::*;
use tideroot::trace::Trace;

fn main() {
    let objects = count_argument(5_000_000) as u32;
    measure("An order store", objects, order_store(objects));
    measure("A list 10,000 deep", 10_000, |id, link| link(id + 1));
    measure("An array of 3 million", 3_000_001, |id, link| (1..if id == 0 { 3_000_001 } else { 0 }).for_each(link));
    measure("A doubly linked list of a million", 1_000_001, |id, link| match id {
        0 => [1, 1_000_000].into_iter().for_each(link),
        _ => [id + 1, id - 1].into_iter().for_each(link),
    });
    measure("One object with 10 million referrers", 10_000_002, |id, link| match id {
        0 => (1..=10_000_000).for_each(link),
        _ => link(10_000_001),
    });
    root_ranges(1_000_000);
}

/// Orders of five objects each in one array; every order refers to an earlier one, and every item to a far product.
fn order_store(objects: u32) -> impl FnMut(u32, &mut dyn FnMut(u32)) {
    let mut random = Random(1);
    move |id, link| {
        let mut any = |part: u32| random.below(i64::from(objects / 5)) as u32 * 5 + part;
        match id % 5 {
            _ if id == 0 => (5..objects).step_by(5).for_each(link),
            0 => [id + 1, id + 2, id + 3, id - 5, any(4)].into_iter().for_each(link),
            2 | 3 => [id / 5 * 5, any(4), any(1)].into_iter().for_each(link),
            4 => link(any(4)),
            _ => {}
        }
    }
}

/// The outcome, with the time in all and that of the longest step, in milliseconds.
fn stepped<T>(mut step: impl FnMut() -> Progress<T>) -> (T, f64, f64) {
    let (mut total_ms, mut longest_ms) = (0.0, 0.0);
    loop {
        let (progress, ms) = timed(&mut step);
        (total_ms, longest_ms) = (total_ms + ms, f64::max(longest_ms, ms));
        if let Progress::Done(outcome) = progress {
            return (outcome, total_ms, longest_ms);
        }
    }
}

fn report(what: &str, total_ms: f64, longest_ms: f64) {
    println!("  {what:<24}{total_ms:>9.1} ms, longest step {longest_ms:.1} ms");
}

/// Object 0 is the root. Addresses need more than 32 bits, as those of a big process do.
fn measure(title: &str, objects: u32, mut edges: impl FnMut(u32, &mut dyn FnMut(u32))) {
    let address = |id: u32| (7 << 32) + 32 * u64::from(id);
    let held_before = tideroot::base::memory::held_bytes();
    let mut builder = HeapBuilder::new(0, DEFAULT_MEMORY_BYTES);
    let types = ["Order", "Key", "Item", "Item", "Product"]
        .map(|name| builder.add_type(name, Habit { role: Role::Plain, own: true }));
    let (field, root) =
        (Via::Field(builder.field("Order", "next")), builder.add_root(Root::new(RootKind::Static, "statics")));
    builder.hold(root, ObjectId(0), Via::None);
    let ((), build_ms) = timed(|| {
        (0..objects).for_each(|id| _ = builder.add_object(address(id), types[id as usize % 5], 32));
        builder.seal();
        for id in 0..objects {
            edges(id, &mut |to| builder.add_edge(ObjectId(id), Address(address(to)), field, EdgeKind::Strong));
        }
    });
    let mut indexing = Steps::new(|pace| async move {
        let (mut trace, mut heaps) = (Trace::default(), Heaps::default());
        heaps.add(builder.finish(&pace).await);
        trace.heaps = heaps.index(&mut trace.warnings, &pace).await;
        Rc::new(trace)
    });
    let (trace, index_ms, longest_ms) = stepped(|| indexing.step());
    let heap = &trace.heaps.all()[0];
    let (references, held) =
        (grouped(heap.edge_count() as u64), byte_size((tideroot::base::memory::held_bytes() - held_before) as u64));
    println!("{title}: {} objects, {references} references, {held}, {:?}", grouped(objects.into()), heap.detail());
    println!("  {:<24}{build_ms:>9.1} ms", "build");
    report("index", index_ms, longest_ms);

    let (last, middle) = (heap.id_text(ObjectId(objects - 1)), heap.id_text(ObjectId(objects / 2)));
    let questions = [
        ("chain", json!({ "object": middle, "limit": 0 })),
        ("leaks", json!({ "brief": true })),
        ("objects", json!({})),
        ("objects", json!({ "offset": objects / 2 })),
        ("referrers", json!({ "object": last })),
        ("chain", json!({ "object": middle, "limit": 0, "ignoreRoots": ["stack"] })),
        ("chainTree", json!({ "of": { "type": "Item" } })),
        ("dominators", json!({ "object": heap.id_text(ObjectId(0)) })),
        ("icicle", json!({})),
    ];
    let open = tideroot::query::OpenTrace::new(trace.clone());
    for (command, options) in questions {
        let variant = ["offset", "ignoreRoots"].into_iter().find(|&option| options.get(option).is_some());
        let mut job = open.start::<Value>(command, &options).unwrap();
        let (answer, total_ms, longest_ms) = stepped(|| job.step());
        match answer {
            Ok(_) => report(&format!("{command} {}", variant.unwrap_or_default()), total_ms, longest_ms),
            Err(error) => println!("  {command}: {error}"),
        }
    }
}

fn root_ranges(count: i64) {
    let (mut random, mut builder) = (Random(1), RootIndexBuilder::default());
    for time_ns in 0..count {
        builder.register(time_ns, 64 * random.below(count) as u64, 8 + random.below(1000) as u64, ());
        builder.unregister(time_ns, 64 * random.below(count) as u64);
    }
    let (index, build_ms) = timed(|| run(async |pace| builder.finish(pace).await));
    let find = |_: &i64| index.find(8 * random.below(8 * count) as u64, random.below(count)).is_some();
    let (found, find_ms) = timed(|| (0..count).filter(find).count());
    let (count, found) = (grouped(count as u64), grouped(found as u64));
    println!(
        "{count} root ranges: built in {build_ms:.0} ms; as many slots looked up in {find_ms:.0} ms, {found} found"
    );
}
