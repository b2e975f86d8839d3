//! Types, objects, the inspector, dominators, roots, reference tables and strings.

use serde_json::{Value, json};
use tideroot::error::ErrorKind;
use tideroot::heap::{Heap, ObjectId, Values};
use tideroot::trace::Trace;

use crate::sketch::{AMPLE_BYTES, Sketch, drawn, index, indexed, listed, repeat};
use crate::support::ask;

const DIAMOND: &str = "<static> --> App=1 -left-> Hop#1=10 -to-> Shared=1000
                       App -right-> Hop#2=20 -to-> Shared
                       Hop#2 -next-> Hop#3=100
                       App -ref-> Ref=2 ~referent~> Shared
                       Ref ~other~> Cached=4
                       Garbage=8 -to-> Shared";

fn rows(heap: &str, command: &str, options: Value, fields: &[&str]) -> Vec<String> {
    listed(&ask(&drawn(&[heap]), command, options)["rows"], fields)
}

#[test]
fn a_type_retains_no_byte_twice_and_garbage_is_listed() {
    let types = rows(DIAMOND, "types", json!({}), &["name", "count", "shallowBytes", "retainedBytes"]);
    assert_eq!(
        types,
        ["App 1 1 1133", "Shared 1 1000 1000", "Hop 3 130 130", "Garbage 1 8 8", "Cached 1 4 4", "Ref 1 2 2"]
    );
    assert_eq!(
        rows(DIAMOND, "types", json!({ "name": "ED", "sort": "name", "ascending": true }), &["name"]),
        ["Cached", "Shared"]
    );
    let heaps = &ask(&drawn(&[DIAMOND]), "summary", json!({}))["heaps"];
    assert_eq!(listed(heaps, &["objects", "bytes", "weak/bytes", "unreachable/bytes"]), ["8 1145 4 8"]);
}

#[test]
fn objects_are_sorted_and_paged() {
    let sizes = |options| rows(DIAMOND, "objects", options, &["shallowBytes"]);
    assert_eq!(sizes(json!({ "type": "Hop" })), ["20", "100", "10"]);
    assert_eq!(sizes(json!({ "type": "Hop", "sort": "shallowBytes", "ascending": true, "offset": 1 })), ["20", "100"]);
    assert_eq!(sizes(json!({ "sort": "type", "ascending": true, "limit": 3 })), ["1", "4", "8"]);
    assert_eq!(sizes(json!({ "held": "weak" })), ["4"]);
    assert_eq!(sizes(json!({ "type": "Nothing" })), [""; 0]);
}

#[test]
fn referrers_start_with_the_chain_and_end_with_garbage() {
    let fields = ["object/type", "via", "weakness", "onChain"];
    assert_eq!(
        rows(DIAMOND, "referrers", json!({ "object": "0x3" }), &fields),
        ["Hop to null true", "Hop to null false", "Ref referent weak false", "Garbage to null false"]
    );
    assert_eq!(rows(DIAMOND, "referrers", json!({ "object": "0x1" }), &["root/label"]), ["a static root"]);
    assert_eq!(
        rows(DIAMOND, "referents", json!({ "object": "0x1", "offset": 1 }), &fields),
        ["Hop right null true", "Ref ref null true"]
    );
}

#[test]
fn an_object_held_two_ways_is_dominated_by_what_holds_both() {
    let fields = ["type", "retainedBytes", "dominated"];
    assert_eq!(rows(DIAMOND, "dominators", json!({}), &fields), ["App 1133 5", "Garbage 8 0", "Cached 4 0"]);
    assert_eq!(
        rows(DIAMOND, "dominators", json!({ "object": "0x1" }), &fields),
        ["Shared 1000 0", "Hop 120 1", "Hop 10 0", "Ref 2 0"]
    );
    assert_eq!(ask(&drawn(&[DIAMOND]), "object", json!({ "object": "0x5" }))["dominatorPath"], json!(["0x1", "0x4"]));
}

#[test]
fn the_icicle_merges_siblings_of_one_type_and_leaves_out_slivers() {
    let trace = drawn(&[DIAMOND]);
    let blocks = &ask(&trace, "icicle", json!({ "width": 200 }))["blocks"];
    assert_eq!(
        listed(blocks, &["depth", "type", "count", "startBytes", "retainedBytes"]),
        ["0 null 3 0 1145", "1 App 1 0 1133", "1 Garbage 1 1133 8", "2 Shared 1 0 1000", "2 Hop 3 1000 130"]
    );
    let zoomed = ask(&trace, "icicle", json!({ "node": blocks[4]["node"] }));
    assert_eq!(
        (listed(&zoomed["above"], &["type"]), listed(&zoomed["blocks"], &["example"])),
        (vec!["null".into(), "App".into()], vec!["0x4".into()])
    );
}

const ROOTED: &str = "<stack> --> Local=5 \n <static> --> Big=900 \n <stack> --> Big
                      <jni-global> --> Token#1 \n <jni-global> --> Token#1 \n <jni-global> --> Token#2
                      <jni-global> --> Token#1 \n <jni-global> --> Token#2
                      <jni-global> --> Many#1 \n <jni-global> --> Many#2 \n <jni-global> --> Same \n <jni-global> --> Same";

#[test]
fn a_root_is_credited_with_the_chains_that_start_at_it() {
    let trace = drawn(&[ROOTED]);
    let roots = ask(&trace, "roots", json!({}));
    assert_eq!(
        listed(&roots["rows"], &["kind", "count", "retainedBytes"]),
        ["static 1 900", "jni-global 9 80", "stack 2 5"]
    );
    let stacks = ask(&trace, "roots", json!({ "kind": "stack" }));
    assert_eq!((&stacks["total"], listed(&stacks["kinds"], &["kind"]).len()), (&json!(1), 3));
    let held = ask(&trace, "objects", json!({ "select": stacks["rows"][0]["select"] }));
    assert_eq!(listed(&held["rows"], &["type"]), ["Big", "Local"]);
}

#[test]
fn a_reference_table_ranks_by_entries_then_repeats_and_leads_to_its_objects() {
    let trace = drawn(&[ROOTED]);
    let table = &ask(&trace, "references", json!({}))["tables"][0];
    assert_eq!(listed(&table["rows"], &["count", "type", "unique"]), ["5 Token 2", "2 Same 1", "2 Many 2"]);
    assert_eq!(table["verdict"], "5 entries are only 2 Token objects: the same ones are registered again and again.");
    let held = ask(&trace, "objects", json!({ "select": table["rows"][2]["select"] }));
    assert_eq!(listed(&held["rows"], &["type"]), ["Many", "Many"]);
}

const TEXTS: &str = r##"<static> --> Greeter -a-> "Grüße"#1=40 -value-> byte[]=7
                       Greeter -b-> "Grüße"#2=40 -value-> byte[]#2=7
                       Greeter -c-> "Grüße"#3=40
                       "other"#1 --> "other"#2
                       "room-3""##;

#[test]
fn a_search_takes_an_id_a_type_or_contents() {
    let found =
        |text: &str| rows(TEXTS, "objects", json!({ "search": text, "sort": "id", "ascending": true }), &["id"]);
    assert_eq!(found("0x4"), ["0x4"]);
    assert_eq!(found("GRÜ"), ["0x2", "0x4", "0x6"]);
    assert_eq!(found("gr"), ["0x1", "0x2", "0x4", "0x6"]);
    assert_eq!(found("3"), ["0x3", "0x9"]);
}

#[test]
fn duplicate_strings_waste_all_but_one_copy() {
    let trace = drawn(&[TEXTS]);
    let answer = ask(&trace, "strings", json!({}));
    assert_eq!(listed(&answer["rows"], &["text", "count", "wastedBytes"]), ["Grüße 3 87", "other 2 16"]);
    assert_eq!(ask(&trace, "objects", json!({ "select": answer["rows"][0]["select"] }))["total"], 3);
}

/// Each object's text is a thousand letters for each of its bytes. The recording has cut those of an odd size.
struct LongTexts;

impl Values for LongTexts {
    fn text(&self, heap: &Heap, object: ObjectId, _: usize) -> Option<String> {
        let ending = if object == ObjectId(0) { "?" } else { "!" };
        Some("x".repeat(1000 * heap.shallow_bytes(object) as usize) + ending)
    }

    fn is_cut(&self, heap: &Heap, object: ObjectId) -> bool {
        heap.shallow_bytes(object) % 2 == 1
    }
}

#[test]
fn long_strings_are_compared_to_their_end_and_cut_ones_not_at_all() {
    let mut sketch = Sketch::new(&(repeat(8, "\"long\"#%=100") + &repeat(3, "\"cut\"#%=1")));
    sketch.builder.set_values(std::rc::Rc::new(LongTexts));
    let trace = indexed(sketch.builder);
    let answer = ask(&trace, "strings", json!({}));
    assert_eq!(listed(&answer["rows"], &["count", "wastedBytes"]), ["7 600"]);
    assert_eq!(answer["note"], "3 long strings were not compared: only the start is known.");
    assert_eq!(ask(&trace, "objects", json!({ "select": answer["rows"][0]["select"] }))["total"], 7);
}

#[test]
fn native_memory_counts_in_retained_sizes_only() {
    let mut sketch = Sketch::new("<static> --> App -logo-> Bitmap");
    let (bitmap, id) = (sketch.object("Bitmap"), sketch.id("Bitmap"));
    sketch.builder.add_native_bytes(bitmap, 5 << 30);
    let details = ask(&indexed(sketch.builder), "object", json!({ "object": id }));
    assert_eq!((&details["object"]["shallowBytes"], &details["nativeBytes"]), (&json!(16), &json!(5u64 << 30)));
    assert_eq!(details["dominator"]["retainedBytes"], (5u64 << 30) + 32);
}

#[test]
fn odd_options_get_an_answer_or_a_refusal_from_every_command_at_every_detail() {
    let commands = tideroot::query::heap::DECLARATION.lines().filter_map(|line| Some(line.trim().split_once(':')?.0));
    let most = u32::MAX;
    let options = [
        json!({ "object": "0x1" }),
        json!({ "object": "0x3", "offset": most, "limit": most, "width": 0, "pixels": 0, "base": 0 }),
        json!({ "object": "0x3", "ignoreObjects": ["0x3"], "holder": most, "followWeak": true, "under": most }),
        json!({ "object": "@", "fromNs": 1e300, "toNs": -1e300, "search": "", "sort": "" }),
        json!({ "type": "", "node": most, "group": most, "select": { "root": most }, "collapsed": [most] }),
        json!({ "select": { "referenceRow": [0, most] }, "of": { "select": { "flagged": [most] } } }),
        json!({ "select": { "copiesOf": "0x1" }, "of": { "select": { "ids": [] } }, "heap": 0, "group": 0 }),
    ];
    for (text, spare_bytes) in [("", 0), (DIAMOND, 0), (DIAMOND, 200), (DIAMOND, AMPLE_BYTES)] {
        let trace = index(Trace::default(), [text; 2].map(|text| Sketch::new(text).builder), spare_bytes);
        let mut answered = 0;
        for (command, options) in
            commands.clone().flat_map(|command| options.iter().map(move |options| (command, options)))
        {
            let asked = |options| tideroot::query::ask(&trace, command, options);
            let mut known = options.as_object().unwrap().clone();
            known.retain(|name, value| {
                !asked(json!({ name: value })).is_err_and(|error| error.message.contains("unknown option"))
            });
            match asked(known.into()) {
                Ok(_) => answered += 1,
                Err(error) => {
                    assert!(matches!(error.kind, ErrorKind::Usage | ErrorKind::NotFound), "{command}: {error}")
                }
            }
        }
        assert!(answered > 40, "{answered} answers");
    }
}
