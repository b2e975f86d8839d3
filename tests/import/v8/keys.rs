//! Which names of properties are passed on without the program's values.

use tideroot::heap::ObjectId;
use tideroot::import::{LoadOptions, Privacy};

use super::snapshot_writer::{Node, snapshot};
use crate::support::try_open_with;

/// Those of `properties` that stay, when two instances of a class have them all. Node 5 is the first of `others`.
fn kept(properties: &[&str], others: &[Node]) -> Vec<String> {
    let edges: Vec<_> = properties.iter().map(|&name| ("property", name, 4)).collect();
    let graph: [Node; 5] = [
        ("synthetic", "", 0, &[("element", "1", 5), ("shortcut", "2", 1)]),
        ("object", "global", 8, &[("element", "0", 2), ("element", "1", 3)]),
        ("object", "Session", 8, &edges),
        ("object", "Session", 8, &edges),
        ("closure", "", 8, &[]),
    ];
    let options = LoadOptions { privacy: Privacy::WithoutValues, ..LoadOptions::default() };
    let trace = try_open_with(&[snapshot(&[&graph, others].concat()).as_bytes()], options).unwrap();
    let heap = &trace.heaps.all()[0];
    let names = heap.edges_of(ObjectId(2)).map(|edge| heap.field(heap.via(edge).field().unwrap()).1.to_owned());
    names.filter(|name| !name.contains("key#")).collect()
}

const CODE: &[Node] = &[
    ("code", "(constant pool)", 8, &[("internal", "0", 6), ("internal", "1", 7)]),
    ("string", "owner", 8, &[]),
    ("string", "app.state", 8, &[]),
    ("object", "system / Context", 8, &[("context", "kHandle", 4)]),
    ("synthetic", "(Read-only roots)", 0, &[("element", "1", 10)]),
    ("symbol", "symbol", 8, &[("internal", "name", 11)]),
    ("string", "Symbol.iterator", 8, &[]),
];

#[test]
fn a_word_is_no_field_for_being_on_several_instances() {
    assert_eq!(kept(&["owner", "hunter", "kHandle", "__proto__"], CODE), ["owner", "kHandle", "__proto__"]);
    assert_eq!(kept(&["hunter"], &[("synthetic", "without code", 0, &[])]), [""; 0]);
}

#[test]
fn symbols_and_accessors_keep_only_names_that_code_or_the_engine_spells() {
    let written = ["<symbol app.state>", "<symbol kHandle>", "<symbol Symbol.iterator>", "<symbol>", "get owner"];
    let made = ["<symbol hunter>", "<symbol Symbol.hunter>", "get hunter", "set <symbol hunter>"];
    assert_eq!(kept(&[&written[..], &made].concat(), CODE), written);
}

#[test]
fn in_hermes_a_name_with_a_string_in_the_heap_is_a_key() {
    let hermes: &[Node] = &[
        ("synthetic", "(GC roots)", 0, &[("element", "1", 6)]),
        ("synthetic", "(IdentifierTable)", 0, &[("element", "1", 7)]),
        ("string", "hunter", 8, &[]),
    ];
    assert_eq!(kept(&["owner", "hunter"], hermes), ["owner"]);
}
