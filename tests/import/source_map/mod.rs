//! Source maps with samples and with heaps.
//!
//! The fixtures are one small TypeScript program, whose text is in the maps, as esbuild and as terser minify it. The
//! snapshots are cut down to what its globals hold.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde_json::{Value, json};
use tideroot::error::Result;
use tideroot::heap::{Heap, Role, Via};
use tideroot::import::{LoadOptions, load};
use tideroot::source::Memory;
use tideroot::trace::Trace;

use crate::slices_as_text::warnings;
use crate::support::{ask, fixture};
use crate::v8::snapshots::{chain, first_of};

type File = (String, Vec<u8>);

const TOOLS: [&str; 2] = ["esbuild", "terser"];

fn file(tool: &str, ending: &str) -> File {
    let name = format!("shop-{tool}.{ending}");
    (name.clone(), fixture(&format!("source_map/{name}")))
}

fn changed_map(tool: &str, change: impl FnOnce(Value) -> Value) -> File {
    let (name, bytes) = file(tool, "js.map");
    (name, change(serde_json::from_slice(&bytes).unwrap()).to_string().into_bytes())
}

fn try_open(files: &[File]) -> Result<Rc<Trace>> {
    load(files.iter().map(|(name, bytes)| (name.clone(), Memory::new(&bytes[..]) as _)), LoadOptions::default())
}

fn open(files: &[File]) -> Rc<Trace> {
    try_open(files).unwrap()
}

fn with_heap(tool: &str, map: File) -> Rc<Trace> {
    open(&[file(tool, "heapsnapshot"), map])
}

fn functions(heap: &Heap, own: bool) -> BTreeSet<String> {
    let chosen = heap.nodes().filter(|&node| heap.habit(node).role == Role::Closure && heap.habit(node).own == own);
    chosen.filter_map(|node| heap.text(node, 80)).collect()
}

/// Each captured variable with the type of what it holds.
fn variables(heap: &Heap) -> BTreeSet<String> {
    let variable = |edge| match heap.via(edge) {
        Via::Variable(field) => Some(format!("{}: {}", heap.field(field).1, heap.type_name(heap.edge(edge).target()))),
        _ => None,
    };
    (0..heap.edge_count() as u32).filter_map(variable).collect()
}

fn assert_has(found: &BTreeSet<String>, wanted: &[&str]) {
    assert!(wanted.iter().all(|wanted| found.contains(*wanted)), "{wanted:?} in {found:?}");
}

const VARIABLES: [&str; 7] = [
    "archive: Map",
    "recent: Array",
    "bus: Bus",
    "customer: Object",
    "receipt: Receipt",
    "notes: Array",
    "item: Object",
];

#[test]
fn a_heap_gets_the_names_of_functions_classes_and_variables() {
    for tool in TOOLS {
        let trace = open(&[file(tool, "js.map"), file(tool, "heapsnapshot")]);
        let heap = &trace.heaps.all()[0];
        assert_eq!(warnings(&trace), [""; 0]);
        let arrows = ["doubled (cart.ts:14)", "remember (cart.ts:13)", "label (main.ts:5)", "(anonymous) (main.ts:13)"];
        let members = ["Coupon (cart.ts:10)", "get total (cart.ts:4)", "addLines (cart.ts:5)", "open (main.ts:23)"];
        assert_has(&functions(heap, true), &[&arrows[..], &members, &["onCheckout (main.ts:9)"]].concat());
        assert_has(&functions(heap, false), &["cancel (index.js:3)", "on (index.js:3)"]);
        assert_has(&variables(heap), &VARIABLES);
        assert_eq!(["Receipt", "Bus"].map(|name| heap.habit(first_of(heap, name)).own), [true, false]);
        assert!(heap.info.packages.contains(&(heap.type_id(first_of(heap, "Bus")), "tiny-bus".to_owned())));
        assert!(chain(heap, first_of(heap, "Coupon")).contains("captured recent["));
    }
}

#[test]
fn samples_get_names_files_and_lines_also_in_a_function_that_was_moved_to_its_call() {
    for tool in TOOLS {
        let trace = open(&[file(tool, "cpuprofile"), file(tool, "js.map")]);
        let top = &ask(&trace, "top", json!({"name": "checksum"}))["rows"][0];
        assert_eq!([&top["name"], &top["source"]], ["checksum", "src/main.ts:16:1"], "{tool}");
        let text = ask(&trace, "source", json!({"file": top["source"], "context": 1}));
        assert_eq!(text["lines"], json!(["", "function checksum(count: number) {", "  let sum = 0;"]));
        assert_eq!([&text["firstLine"], &text["line"]], [15, 16]);
    }
}

#[test]
fn the_source_of_an_objects_class_is_shown_if_the_map_holds_it() {
    let source = |trace: Rc<Trace>| {
        let heap = &trace.heaps.all()[0];
        ask(&trace, "source", json!({"object": heap.id_text(first_of(heap, "Coupon")), "context": 0}))
    };
    assert_eq!(source(with_heap("esbuild", file("esbuild", "js.map")))["lines"], json!(["export class Coupon {}"]));
    assert_eq!(ask(&open(&[file("esbuild", "heapsnapshot")]), "source", json!({"file": "src/cart.ts"})), Value::Null);
}

fn without_texts(mut map: Value) -> Value {
    map["sourcesContent"].take();
    map
}

#[test]
fn without_the_sources_an_arrow_does_not_take_its_parameters_name() {
    let trace = with_heap("esbuild", changed_map("esbuild", without_texts));
    let named = functions(&trace.heaps.all()[0], true);
    assert_has(&named, &["subscribe (main.ts:7)", "doubled (cart.ts:14)", "(anonymous) (main.ts:9)"]);
    assert!(named.iter().all(|name| !name.starts_with("price") && !name.starts_with("id ")), "{named:?}");
}

#[test]
fn the_built_script_names_variables_by_itself_and_may_hold_its_map() {
    let script = String::from_utf8(fixture("../import/source_map/shop-terser.js.txt")).unwrap();
    let (heap, map) = (file("terser", "heapsnapshot"), changed_map("terser", without_texts));
    let beside = ("shop-terser.js".to_owned(), script.clone().into_bytes());
    assert!(!variables(&open(&[heap.clone(), map.clone()]).heaps.all()[0]).contains("archive: Map"));
    assert_has(&variables(&open(&[heap.clone(), beside.clone(), map]).heaps.all()[0]), &VARIABLES[..4]);
    assert!(warnings(&open(&[heap.clone(), beside]))[0].contains("open the .map file too"));

    let letters = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let bits: Vec<u8> =
        file("terser", "js.map").1.iter().flat_map(|byte| (0..8).rev().map(move |bit| byte >> bit & 1)).collect();
    let digit = |six: &[u8]| six.iter().fold(0, |digit, bit| digit << 1 | bit) << (6 - six.len());
    let base64: String = bits.chunks(6).map(|six| char::from(letters[usize::from(digit(six))])).collect();
    let inline = script.replace("shop-terser.js.map", &format!("data:application/json;base64,{base64}"));
    assert_has(
        &variables(&open(&[heap, ("shop-terser.js".to_owned(), inline.into_bytes())]).heaps.all()[0]),
        &VARIABLES,
    );
}

#[test]
fn index_maps_guards_and_renamed_files_read_alike() {
    let expected = functions(&with_heap("esbuild", file("esbuild", "js.map")).heaps.all()[0], true);
    let first = json!({"version": 3, "sources": ["banner.js"], "names": ["x"], "mappings": "AAAAA"});
    let sections = |map| [first, map].map(|map| json!({"offset": {"line": 0, "column": 0}, "map": map}));
    let indexed = changed_map("esbuild", |map| json!({"version": 3, "sections": sections(map)}));
    let (name, bytes) = file("esbuild", "js.map");
    let (_, naming) = changed_map("esbuild", |mut map| {
        map["file"] = json!("out/shop-esbuild.js");
        map
    });
    for map in [indexed, (name, [&b")]}'\n"[..], &bytes].concat()), ("download".to_owned(), naming)] {
        assert_eq!(functions(&with_heap("esbuild", map).heaps.all()[0], true), expected);
    }
}

#[test]
fn what_a_map_says_to_ignore_is_a_library() {
    let map = changed_map("esbuild", |mut map| {
        map["ignoreList"] = json!([1]);
        map
    });
    assert_has(&functions(&with_heap("esbuild", map).heaps.all()[0], false), &["remember (cart.ts:13)"]);
}

#[test]
fn a_map_of_another_script_or_build_renames_nothing_and_says_so() {
    let built = functions(&open(&[file("esbuild", "heapsnapshot")]).heaps.all()[0], true);
    let stale = ("shop-esbuild.js.map".to_owned(), file("terser", "js.map").1);
    for (map, told) in [(file("terser", "js.map"), "it is for shop-terser.js"), (stale.clone(), "another build")] {
        let trace = with_heap("esbuild", map);
        assert_eq!(functions(&trace.heaps.all()[0], true), built);
        assert!(matches!(&warnings(&trace)[..], [warning] if warning.contains(told)), "{:?}", warnings(&trace));
    }
    let trace = open(&[stale, file("esbuild", "heapsnapshot"), file("esbuild", "js.map")]);
    assert_has(&variables(&trace.heaps.all()[0]), &VARIABLES);
}

#[test]
fn damage_is_told() {
    let (name, bytes) = file("esbuild", "js.map");
    assert!(try_open(&[(name, bytes[..bytes.len() - 9].to_vec())]).err().unwrap().message.contains("cut short"));
    let map = changed_map("esbuild", |mut map| {
        map["mappings"] = json!(format!("{},//////////", map["mappings"].as_str().unwrap().trim_end_matches(';')));
        map
    });
    let trace = with_heap("esbuild", map);
    assert!(warnings(&trace)[0].contains("mappings are damaged"));
    assert_has(&variables(&trace.heaps.all()[0]), &VARIABLES);
}
