//! Shapes that invite quadratic time or deep recursion. Work is counted, not timed; `benches/dominators.rs` has
//! such shapes with millions of objects.

use serde_json::json;
use tideroot::base::steps::{Progress, Steps, run};
use tideroot::heap::*;

use crate::sketch::{AMPLE_BYTES, indexed, listed};
use crate::support::ask;

/// `count` objects of 16 bytes; `edges` gives the targets of each. Objects have the ids 0, 1, 2…
fn shape(count: u32, roots: &[u32], edges: impl Fn(u32) -> Vec<u32>) -> HeapBuilder {
    let mut builder = HeapBuilder::new(0, AMPLE_BYTES);
    let node = builder.add_type("Node", Habit { role: Role::Plain, own: true });
    let (next, root) =
        (Via::Field(builder.field("Node", "next")), builder.add_root(Root::new(RootKind::Static, "statics")));
    for id in 0..count {
        let object = builder.add_object(id.into(), node, 16).unwrap();
        edges(id).into_iter().for_each(|to| builder.add_edge(object, ObjectId(to), next, EdgeKind::Strong));
    }
    roots.iter().for_each(|&object| builder.hold(root, ObjectId(object), Via::None));
    builder
}

fn assert_linear(heap: &Heap, work: u64, factor: u64) {
    let size = (heap.node_count() + heap.edge_count()) as u64;
    assert!(work <= factor * size, "{work} steps for {size} objects and edges");
}

/// The length of the target's chain and whether it is the shortest, for an empty, a short and an ample queue.
fn searches(heap: &Heap, target: u32) -> [(usize, bool); 3] {
    [0, 100, usize::MAX].map(|queue_limit| {
        let paths =
            run(async |pace| Paths::to_some(heap, &Rules::default(), &[ObjectId(target)], queue_limit, pace).await);
        assert_linear(heap, paths.work, 2);
        (paths.chain(heap, ObjectId(target)).unwrap().len(), paths.shortest)
    })
}

#[test]
fn a_list_10_000_deep_has_its_whole_chain_from_both_searches_and_folds_to_three_lines() {
    let trace = indexed(shape(10_000, &[0], |id| vec![id + 1]));
    assert_eq!(searches(&trace.heaps.all()[0], 9_999), [(10_000, false), (10_000, false), (10_000, true)]);
    let chain = ask(&trace, "chain", json!({ "object": "9999" }));
    assert_eq!(chain["steps"].as_array().unwrap().len(), 10_000);
    assert_eq!(listed(&chain["lines"], &["via", "repeats"]), [" 1", "next 9998", "next 1"]);
}

#[test]
fn an_array_of_3_million_is_scanned_once_by_both_searches() {
    const COUNT: u32 = 3_000_001;
    let mut builder = HeapBuilder::new(0, AMPLE_BYTES);
    let (of, root) =
        (builder.add_type("Item", Habit::default()), builder.add_root(Root::new(RootKind::Static, "statics")));
    (0..COUNT).for_each(|id| _ = builder.add_object(id.into(), of, 16));
    builder.set_edges(vec![0], (1..COUNT).collect(), Vec::new());
    builder.hold(root, ObjectId(0), Via::None);
    let mut heaps = Heaps::default();
    heaps.add(tideroot::base::steps::run(async |pace| builder.finish(pace).await));
    assert_eq!(searches(&heaps.all()[0], COUNT - 1), [(2, false), (2, false), (2, true)]);
}

#[test]
fn many_targets_deep_in_one_list_share_one_walk() {
    let trace = indexed(shape(50_000, &[0], |id| vec![id + 1]));
    let heap = &trace.heaps.all()[0];
    let paths =
        run(async |pace| Paths::to_some(heap, &Rules::default(), &heap.nodes().collect::<Vec<_>>(), 0, pace).await);
    assert_linear(heap, paths.work, 2);
    assert!(heap.nodes().all(|object| paths.link(object).is_some()));
}

#[test]
fn a_doubly_linked_list_held_at_both_ends_has_dominators_in_linear_time() {
    const COUNT: u32 = 100_000;
    let trace = indexed(shape(COUNT + 1, &[COUNT], |id| match id {
        COUNT => vec![0, COUNT - 1],
        _ => [id + 1, id.wrapping_sub(1)].into_iter().filter(|&to| to < COUNT).collect(),
    }));
    let heap = &trace.heaps.all()[0];
    assert_linear(heap, heap.dominators().unwrap().work, 4);
    assert_eq!(heap.retained_bytes(ObjectId(COUNT)), Some(16 * u64::from(COUNT + 1)));
    assert_eq!(heap.retained_bytes(ObjectId(COUNT / 2)), Some(16));
}

#[test]
fn a_long_list_whose_items_are_also_in_an_index_climbs_in_logarithmic_steps() {
    const NODES: u32 = 50_000;
    let trace = indexed(shape(2 * NODES + 1, &[2 * NODES], |id| match id {
        _ if id == 2 * NODES => [0].into_iter().chain(NODES..2 * NODES).collect(),
        _ if id + 1 < NODES => vec![id + 1, id + NODES],
        _ => Vec::new(),
    }));
    let heap = &trace.heaps.all()[0];
    assert_linear(heap, heap.dominators().unwrap().work, 12);
    assert_eq!(heap.retained_bytes(ObjectId(0)), Some(16 * u64::from(NODES)));
}

#[test]
fn an_object_with_a_crowd_of_referrers_pages_through_them() {
    const COUNT: u32 = 100_000;
    let trace = indexed(shape(COUNT + 2, &[1], |id| match id {
        0 => Vec::new(),
        1 => (2..COUNT + 2).collect(),
        _ => vec![0],
    }));
    let heap = &trace.heaps.all()[0];
    assert_linear(heap, heap.dominators().unwrap().work, 4);
    let last = ask(&trace, "referrers", json!({ "object": "0", "offset": COUNT - 1 }));
    assert_eq!(
        (&last["total"], listed(&last["rows"], &["object/id"])),
        (&json!(COUNT), vec![format!("{:#x}", COUNT + 1)])
    );
}

#[test]
fn a_crowd_of_ranges_at_one_address_are_told_apart_by_time() {
    let mut builder = RootIndexBuilder::default();
    for number in 0..50_000 {
        builder.register(2 * number, 0x1000, 64 + number as u64, number);
        builder.unregister(2 * number + 1, 0x1000);
    }
    let (mut steps, mut pauses) = (Steps::new(|pace| async move { builder.finish(&pace).await }), 0);
    let index = loop {
        match steps.step() {
            Progress::Working(_) => pauses += 1,
            Progress::Done(index) => break index,
        }
    };
    assert!(pauses > 100, "built in {pauses} steps");
    for number in (0..50_000).step_by(7) {
        assert_eq!(index.find(0x1008, 2 * number), Some(RangeMatch { range: number as usize, closed: false }));
    }
}

#[test]
fn the_middle_of_a_long_chain_without_a_pattern_is_one_line() {
    let text: String = (0..500).map(|step| format!(" -f{step}-> T{step}")).collect();
    let chain = ask(&crate::sketch::drawn(&[&format!("<static> --> Head{text}")]), "chain", json!({ "type": "T499" }));
    let lines = listed(&chain["lines"], &["via", "firstStep", "stepCount"]);
    assert_eq!(
        (lines.len(), &lines[39..42]),
        (81, &["f38 39 1", "421 more steps 40 421", "f460 461 1"].map(String::from)[..])
    );
}
