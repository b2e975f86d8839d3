//! Heap snapshots: DevTools' figures on real files, and each of its rules on a small one.

use std::io::Read;

use tideroot::heap::{Chain, Detail, Heap, ObjectId};
use tideroot::import::LoadOptions;

use super::snapshot_writer::{Node, snapshot};
use crate::slices_as_text::{open, warnings};
use crate::support::{self, fixture, try_open_with};

pub const ROOT: Node = ("synthetic", "", 0, &[("shortcut", "1", 1)]);

fn unpacked(path: &str) -> String {
    let mut text = String::new();
    flate2::read::GzDecoder::new(&fixture(path)[..]).read_to_string(&mut text).unwrap();
    text
}

/// The folded chain, as `root → field: type → ...`.
pub fn chain(heap: &Heap, object: ObjectId) -> String {
    let links = heap.paths().unwrap().chain(heap, object).unwrap();
    let chain = Chain { heap, links: &links };
    let lines = chain
        .lines()
        .into_iter()
        .map(|line| format!("{}: {}", line.via, heap.type_name(chain.object(*line.steps.end()))));
    let root = heap.root(heap.link_hold(links[0]).unwrap().root).label.clone();
    std::iter::once(root).chain(lines.skip(1)).collect::<Vec<_>>().join(" → ")
}

pub fn first_of(heap: &Heap, type_name: &str) -> ObjectId {
    heap.nodes().find(|&node| heap.type_name(node) == type_name).unwrap()
}

/// The tables beside the tests come from the engine of Chrome DevTools.
fn assert_equals_devtools(heap: &Heap, table: &str) {
    let table = unpacked(&format!("../import/v8/{table}.nodes.tsv.gz"));
    assert_eq!(table.lines().count() - 1, heap.node_count());
    for (line, node) in table.lines().skip(1).zip(heap.nodes()) {
        let [id, shallow, retained, _, dominator, _, class] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!()
        };
        let [id, shallow, retained, dominator] = [id, shallow, retained, dominator].map(|n| n.parse::<u64>().unwrap());
        assert_eq!(
            [heap.id(node), heap.shallow_bytes(node), heap.retained_bytes(node).unwrap()],
            [id, shallow, retained]
        );
        assert_eq!(heap.id(heap.dominator(node).unwrap_or(ObjectId(0))), dominator, "@{id}");
        assert_eq!(heap.type_name(node), serde_json::from_str::<String>(class).unwrap());
    }
}

#[test]
fn a_node_snapshot_has_devtools_figures_and_readable_chains() {
    let trace = support::open(fixture("v8/node-after.heapsnapshot.gz"));
    let heap = &trace.heaps.all()[0];
    assert_equals_devtools(heap, "node-after");
    assert_eq!(warnings(&trace), [""; 0]);

    let chain_of = |type_name| chain(heap, first_of(heap, type_name)).replace("global scope → app: App → ", "");
    assert_eq!(chain_of("MapLeak"), r#"cache["key0"]: MapLeak"#);
    assert_eq!(chain_of("ClosureLeak"), "callbacks[0]: Function → captured captured: ClosureLeak");
    let own = |type_name| heap.habit(first_of(heap, type_name)).own;
    assert_eq!(["App", "MapLeak", "EventEmitter", "BuiltinModule", "Map"].map(own), [true, true, false, false, false]);
    let listener = heap.nodes().find(|&node| heap.text(node, 40).as_deref() == Some("onTick ([stdin]:38)"));
    assert!(heap.habit(listener.unwrap()).own);
    assert!(heap.nodes().all(|node| heap.flag(node).is_none()));
}

#[test]
fn a_chromium_snapshot_has_devtools_figures_and_flags_its_detached_tree() {
    let trace = support::open(fixture("v8/chromium-detached.heapsnapshot.gz"));
    let heap = &trace.heaps.all()[0];
    assert_equals_devtools(heap, "chromium-detached");

    let item = heap.find("@50273").unwrap();
    assert_eq!(chain(heap, item), "global scope of http://leak.test → panelCache: PanelCache → item: Detached <li>");
    assert_eq!(
        (heap.flag(item), heap.text(item, 40).as_deref()),
        (Some("detached DOM node"), Some(r#"<li class="row">"#))
    );
    assert!(heap.habit(first_of(heap, "RowModel")).own);
}

#[test]
fn a_part_counts_in_the_size_of_its_only_owner() {
    let trace = open(snapshot(&[
        ROOT,
        ("object", "global", 1, &[("property", "a", 2), ("internal", "x", 5)]),
        ("object", "A", 10, &[("internal", "elements", 3), ("internal", "x", 5)]),
        ("array", "", 6_000_000_000, &[("hidden", "0", 4)]),
        ("hidden", "inner", 100, &[]),
        ("hidden", "shared", 1000, &[]),
    ]));
    let heap = &trace.heaps.all()[0];
    assert_eq!(
        heap.nodes().map(|node| heap.shallow_bytes(node)).collect::<Vec<_>>(),
        [0, 1, 6_000_000_110, 0, 0, 1000]
    );
    let summary = support::ask(&trace, "summary", serde_json::json!({}));
    assert!(summary["heaps"][0]["facts"][0][1].as_str().unwrap().starts_with("2 objects with no size"), "{summary}");
}

#[test]
fn a_weak_maps_value_is_retained_by_its_key_and_reached_after_both() {
    let pair = |number| format!("{number} / part of key (Key @4) -> value (Value @5) pair in WeakMap (table @2)");
    let trace = open(snapshot(&[
        ROOT,
        ("object", "global", 1, &[("internal", "table", 2), ("property", "far", 3)]),
        ("array", "", 1, &[("weak", "3", 4), ("weak", "4", 5), ("internal", &pair(5), 5)]),
        ("object", "Link", 1, &[("property", "key", 4)]),
        ("object", "Key", 1, &[("internal", &pair(1), 5)]),
        ("object", "Value", 1, &[]),
    ]));
    let heap = &trace.heaps.all()[0];
    assert_eq!(heap.dominator(ObjectId(5)), Some(ObjectId(4)));
    assert_eq!(chain(heap, ObjectId(5)), "global scope → far: Link → key: Key → <weak table value>: Value");
}

#[test]
fn a_handle_on_the_pages_object_does_not_take_it_from_its_holder() {
    let trace = open(snapshot(&[
        ("synthetic", "", 0, &[("element", "1", 1), ("shortcut", "2", 2)]),
        ("synthetic", "(Stack roots)", 0, &[("element", "1", 3), ("element", "2", 4)]),
        ("object", "global", 1, &[("property", "a", 3)]),
        ("object", "A", 1, &[]),
        ("object", "Local", 1, &[("property", "nowhere", 99)]),
    ]));
    let heap = &trace.heaps.all()[0];
    assert_eq!(heap.dominator(ObjectId(3)), Some(ObjectId(2)));
    assert_eq!([3, 4].map(|node| chain(heap, ObjectId(node))), ["global scope → a: A", "stack"]);
    assert_eq!(heap.dangling(), 1);
}

#[test]
fn detachedness_spreads_to_natives_that_no_attached_node_reaches() {
    let trace = open(snapshot(&[
        ROOT,
        ("native+", "<body>", 1, &[("element", "1", 4), ("property", "kept", 2)]),
        ("native-", "<div id=\"é\">", 1, &[("element", "1", 3), ("element", "2", 4), ("hidden", "3", 5)]),
        ("native", "Text", 1, &[]),
        ("native", "Style", 1, &[]),
        ("native", "Hidden", 1, &[]),
    ]));
    let heap = &trace.heaps.all()[0];
    let names: Vec<_> = heap.nodes().skip(1).map(|node| heap.type_name(node)).collect();
    assert_eq!(names, ["<body>", "Detached <div>", "Detached Text", "Style", "Hidden"]);
}

#[test]
fn a_concatenated_string_reads_as_its_pieces_even_in_a_cycle() {
    let trace = open(snapshot(&[
        ROOT,
        ("concatenated string", "", 1, &[("internal", "first", 2), ("internal", "second", 3)]),
        ("string", "line\n", 1, &[]),
        ("string", "😀", 1, &[]),
        ("concatenated string", "", 1, &[("internal", "first", 4), ("internal", "second", 4)]),
    ]));
    let text = |node| trace.heaps.all()[0].text(ObjectId(node), 100).unwrap();
    assert_eq!([text(1), text(4)], ["line\n😀", "…"]);
}

#[test]
fn a_snapshot_cut_in_its_edges_opens_and_says_what_is_missing() {
    let file = snapshot(&[ROOT, ("object", "global", 8, &[("property", "a", 2)]), ("string", "text", 16, &[])]);
    let trace = open(&file[..file.find(r#"],"locations""#).unwrap() - 2]);
    let heap = &trace.heaps.all()[0];
    assert_eq!([1, 2].map(|node| heap.type_name(ObjectId(node))), ["(object)", "(string)"]);
    assert!(heap.info.incomplete.as_ref().unwrap().starts_with("The snapshot has 1 references instead of 2"));
    assert_eq!(warnings(&trace).len(), 3);
}

#[test]
fn a_snapshot_over_the_memory_budget_still_counts_every_type() {
    let file = unpacked("v8/node-after.heapsnapshot.gz");
    for memory_bytes in [2 << 20, 4 << 20] {
        let trace = try_open_with(&[file.as_bytes()], LoadOptions { memory_bytes, ..Default::default() }).unwrap();
        let heap = &trace.heaps.all()[0];
        assert_eq!((heap.detail(), heap.census().all.bytes), (Detail::TypesOnly, 3_381_068));
        assert_eq!(heap.type_totals("MapLeak").unwrap().tally.count, 10, "{:?}", warnings(&trace));
    }
}

#[test]
fn keys_places_and_shapes_are_read_in_any_chunks() {
    let trace = open(fixture("v8/small.heapsnapshot"));
    let heap = &trace.heaps.all()[0];
    assert_eq!(chain(heap, first_of(heap, "Session")), r#"global scope → sessions["clé"]: Session"#);
    assert_eq!(heap.text(first_of(heap, "Function"), 40).unwrap(), "onTick (main.js:12)");
    assert_eq!(heap.type_totals("{id}").unwrap().tally.count, 2);
}
