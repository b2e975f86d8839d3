//! What is left at each step down from the full index.

use std::rc::Rc;

use serde_json::json;
use tideroot::base::memory::held_bytes;
use tideroot::heap::*;
use tideroot::trace::Trace;

use crate::sketch::{AMPLE_BYTES, Sketch, index, indexed, listed, repeat};
use crate::support::{ask, warnings};

const OBJECTS: u64 = 1002;

fn with_spare(bytes_per_object: u64) -> Rc<Trace> {
    let heap = format!("<static> --> App -items-> Item[] {}", repeat(500, "Item[] -%-> Item#% -data-> byte[]#%=100"));
    index(Trace::default(), [Sketch::new(&heap).builder], bytes_per_object * OBJECTS)
}

#[test]
fn every_step_down_keeps_types_chains_and_leaks_and_says_what_is_missing() {
    let steps = [
        (64, "everything", None),
        (16, "no-dominators", Some("retained sizes are missing")),
        (2, "bounded-search", Some("chains may not be the shortest")),
        (0, "bounded-search", Some("chains may not be the shortest")),
    ];
    for (bytes_per_object, detail, loss) in steps {
        let trace = with_spare(bytes_per_object);
        assert_eq!(ask(&trace, "summary", json!({}))["heaps"][0]["detail"], detail);
        let notes = warnings(&trace, "memory-limit");
        assert_eq!(
            notes.iter().map(|note| note.ends_with(loss.unwrap())).collect::<Vec<_>>(),
            Vec::from_iter(loss.map(|_| true))
        );

        let types = &ask(&trace, "types", json!({ "type": "Item" }))["rows"];
        assert_eq!(listed(types, &["count", "retainedBytes"]), [if loss.is_none() { "500 58000" } else { "500 null" }]);
        let chain = ask(&trace, "chain", json!({ "object": OBJECTS.to_string() }));
        assert_eq!(listed(&chain["steps"], &["via"]), ["null", "items", "[499]", "data"]);
        assert_eq!(chain["shortest"], detail != "bounded-search");

        let leaks = ask(&trace, "leaks", json!({}));
        assert_eq!(listed(&leaks["rows"], &["type", "count", "blame"])[0], "Item 500 App.items");
        assert_eq!(leaks["note"].is_string(), loss.is_some());
        let tree = &ask(&trace, "chainTree", json!({ "of": { "type": "Item" } }))["rows"];
        assert_eq!(listed(tree, &["label", "count"]), ["a static root 500", " 500", "items 500", "[…] 500"]);
    }
}

#[test]
fn a_builder_at_its_limit_still_counts_every_object_by_type() {
    let before = held_bytes();
    let mut builder = HeapBuilder::new(0, 20_000);
    let of = builder.add_type("Item", Habit::default());
    for id in 0..10_000 {
        if let Some(object) = builder.add_object(id, of, 24) {
            builder.add_edge(object, Address(id + 1), Via::None, EdgeKind::Strong);
        }
        assert!(held_bytes() - before <= 20_500);
    }
    let trace = indexed(builder);
    assert_eq!(listed(&ask(&trace, "types", json!({}))["rows"], &["count", "shallowBytes"]), ["10000 240000"]);
    assert_eq!(ask(&trace, "chain", json!({ "type": "Item" }))["reason"], "not-recorded");
    assert_eq!(ask(&trace, "leaks", json!({}))["rows"][0]["count"], 10_000);
    assert!(warnings(&trace, "memory-limit")[0].contains("only its types are counted in full"));
    let refusal = tideroot::query::ask(&trace, "dominators", json!({})).unwrap_err();
    assert_eq!(refusal.message, "heap 0 is too big for the memory limit, so it has no retained sizes");
}

#[test]
fn a_builder_gives_up_field_names_before_it_gives_up_chains() {
    let mut builder = HeapBuilder::new(0, AMPLE_BYTES);
    let (of, next) = (builder.add_type("Node", Habit::default()), Via::Field(builder.field("Node", "next")));
    let root = builder.add_root(Root::new(RootKind::Static, "statics"));
    (0..10_000).for_each(|id| _ = builder.add_object(id, of, 24));
    builder.hold(root, ObjectId(0), Via::None);
    // Six bytes for each object and its edge, but not the seventh for the name.
    builder.allow(69_000);
    assert!(builder.reserve_edges(9_999));
    (1..10_000).for_each(|to| builder.add_edge(ObjectId(to - 1), ObjectId(to), next, EdgeKind::Strong));
    let trace = index(Trace::default(), [builder], 0);
    let chain = ask(&trace, "chain", json!({ "object": "2" }));
    assert_eq!(listed(&chain["steps"], &["id", "via"]), ["0x0 null", "0x1 null", "0x2 null"]);
    assert!(warnings(&trace, "memory-limit")[0].ends_with("chains name no fields and may not be the shortest"));
}
