//! Android's Java heap graphs.

use std::rc::Rc;

use serde_json::{Value, json};
use tideroot::trace::Trace;

use crate::perfetto::pftrace_writer::*;
use crate::support::{ask, open, warnings};

/// Each with its superclass and its own fields. Types count from 1, and so do the fields of all types together.
const TYPES: [(&str, i64, &[&str]); 11] = [
    ("java.lang.Class<app.Bus>", 0, &["app.Bus.LISTENERS", "app.Bus.CACHE", "app.Bus.CLEANER"]),
    ("java.lang.Object[]", 0, &[]),
    ("app.Listener", 0, &["app.Listener.owner"]),
    ("app.Cart$1", 3, &["app.Cart$1.extra"]),
    ("app.Cart", 0, &[]),
    ("java.lang.ref.Reference", 0, &["java.lang.ref.Reference.referent"]),
    ("java.lang.ref.WeakReference", 6, &[]),
    ("app.Cached", 0, &[]),
    ("sun.misc.Cleaner", 6, &["sun.misc.Cleaner.thunk"]),
    (
        "libcore.util.NativeAllocationRegistry$CleanerThunk",
        0,
        &["libcore.util.NativeAllocationRegistry$CleanerThunk.this$0"],
    ),
    ("libcore.util.NativeAllocationRegistry", 0, &[]),
];

fn names() -> Field {
    let (mut names, mut count) = (Vec::new(), 0);
    for (id, (name, parent, fields)) in (1..).zip(TYPES) {
        let ids: Vec<_> = (count + 1..=count + fields.len() as i64).collect();
        names.extend(msg(9, &[int(1, id), text(3, name), int(4, 16), int(5, parent), packed(6, &ids)]));
        names
            .extend(ids.iter().zip(fields).flat_map(|(&id, field)| entry(4, id, &format!("java.lang.Object {field}"))));
        count += fields.len() as i64;
    }
    names
}

/// A dump in three packets, in which `app.Bus` keeps so many carts by their listeners. The first owns native memory.
fn dump(time: i64, carts: i64) -> [Field; 3] {
    dump_of(7, time, carts)
}

fn dump_of(pid: i64, time: i64, carts: i64) -> [Field; 3] {
    let object = |id, kind, targets: &[i64]| msg(2, &[int(1, id), int(2, kind), packed(5, targets)]);
    let listeners: Vec<_> = [0].into_iter().chain((0..carts).map(|cart| 100 + 2 * cart)).collect();
    let first = [
        msg(7, &[packed(1, &[1]), int(2, 5)]),
        msg(2, &[int(1, 1), int(2, 1), packed(4, &[1, 2, 3]), packed(5, &[2, 3, 5])]),
        object(2, 2, &listeners),
        object(3, 7, &[4]),
        object(4, 8, &[]),
        object(5, 9, &[6, 101]),
        object(6, 10, &[7]),
        msg(2, &[int(1, 7), int(2, 11), int(8, 5001)]),
        object(99, 8, &[]),
    ];
    let pair = |cart: i64| {
        let listener = msg(2, &[int(7, 1), int(2, 4), int(6, 100), packed(5, &[0, 2 * cart + 1])]);
        [listener, msg(2, &[int(7, 1), int(2, 5), int(3, 100_000)])].concat()
    };
    let part = |index, fields: Field| {
        packet(&[int(8, time), msg(56, &[int(1, pid), int(6, index), int(5, (index < 2).into()), fields])])
    };
    [part(0, first.concat()), part(1, (0..carts).flat_map(pair).collect()), part(2, names())]
}

pub fn sample() -> Field {
    dump(1000, 2).concat()
}

fn steps(trace: &Rc<Trace>, name: &str) -> Vec<Value> {
    let chain = ask(trace, "chain", json!({ "type": name }));
    chain["steps"].as_array().unwrap().iter().map(|step| json!([step["via"], step["type"]])).collect()
}

#[test]
fn references_follow_the_fields_of_a_class_and_then_of_its_ancestors() {
    let trace = open(sample());
    let expected = json!([["LISTENERS", "java.lang.Object[]"], ["[1]", "app.Cart$1"], ["owner", "app.Cart"]]);
    assert_eq!(json!(steps(&trace, "app.Cart")[1..]), expected);
    assert_eq!(ask(&trace, "chain", json!({ "object": "0x4" }))["reason"], "weak");
    assert_eq!(ask(&trace, "chain", json!({ "object": "0x63" }))["reason"], "unreachable");
    let carts = &ask(&trace, "types", json!({ "type": "app.Cart" }))["rows"][0];
    assert_eq!((carts["shallowBytes"].as_f64(), carts["retainedBytes"].as_f64()), (Some(200_000.0), Some(205_000.0)));
    assert_eq!(trace.warnings.iter().count(), 0);
}

#[test]
fn each_dump_is_a_heap_and_growth_is_a_leak() {
    let trace = open([dump(1000, 10), dump(2000, 40), dump(3000, 70)].concat().concat());
    let leaks = ask(&trace, "leaks", json!({}));
    assert_eq!(leaks["verdict"], "leak");
    assert!(leaks["rows"][0]["blame"].as_str().unwrap().ends_with("LISTENERS"), "{leaks}");
}

#[test]
fn the_heaps_of_different_processes_are_no_growth() {
    let trace = open([dump_of(7, 1000, 10), dump_of(8, 2000, 40), dump_of(9, 3000, 70)].concat().concat());
    assert_eq!(ask(&trace, "leaks", json!({}))["verdict"], "unknown");
    let trace = open([dump_of(7, 1000, 10), dump_of(8, 2000, 5), dump_of(7, 3000, 70)].concat().concat());
    assert_eq!(ask(&trace, "leaks", json!({}))["heaps"], json!([0, 2]));
}

#[test]
fn a_dump_with_a_part_missing_says_so() {
    let [first, second, last] = dump(1000, 2);
    assert_eq!(warnings(&open([&first[..], &second].concat()), "truncated").len(), 1);
    assert_eq!(warnings(&open([first, last].concat()), "lost-events").len(), 1);
}

#[test]
fn appended_original_names_apply() {
    let member = msg(3, &[text(1, "owner"), text(2, "shop.Observer.screen")]);
    let classes = [msg(3, &[text(1, "app.Listener"), member]), msg(3, &[text(1, "app.Cart"), text(2, "shop.Basket")])];
    let trace = open([sample(), packet(&[msg(64, &classes)])].concat());
    assert_eq!(steps(&trace, "shop.Basket").last().unwrap(), &json!(["screen", "shop.Basket"]));
}
