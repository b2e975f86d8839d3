//! Why one object is alive.

use serde_json::{Value, json};
use tideroot::heap::*;

use crate::sketch::{Sketch, drawn, indexed, listed, repeat};
use crate::support::ask;

fn chain(heap: &str, options: Value) -> Value {
    ask(&drawn(&[heap]), "chain", options)
}

fn vias(heap: &str) -> Vec<String> {
    listed(&chain(heap, json!({ "type": "Leak" }))["lines"], &["via"])
}

#[test]
fn a_better_rank_wins_even_with_a_longer_chain() {
    let answer = chain("<stack> --> Leak \n <static> --> App -cache-> Cache -last-> Leak", json!({ "type": "Leak" }));
    assert_eq!(answer["root"]["kind"], "static");
    assert_eq!(listed(&answer["lines"], &["blamed"]), ["false", "false", "true"]);
    assert_eq!(listed(&answer["steps"], &["via", "type"]), ["null App", "cache Cache", "last Leak"]);
    assert_eq!((&answer["shortest"], &answer["blame"]), (&json!(true), &json!("Cache.last")));
}

#[test]
fn no_chain_from_a_static_runs_through_a_thread() {
    let answer =
        chain("<static> --> Pool -worker-> Thread -locals-> Leak \n <thread> --> Thread", json!({ "type": "Leak" }));
    assert_eq!(answer["root"]["kind"], "thread");
    assert_eq!(listed(&answer["steps"], &["type"]), ["Thread", "Leak"]);
}

#[test]
fn a_chain_leads_with_the_static_field_and_folds_the_list() {
    let heap = "<class> --> Loader -classes-> Object[]#1 -7-> class:Main -ITEMS-> List -array-> Object[]#2 -3-> Leak";
    let answer = chain(heap, json!({ "type": "Leak" }));
    assert_eq!((&answer["stepCount"], &answer["staticField"]), (&json!(6), &json!("Main.ITEMS")));
    assert_eq!(answer["text"], json!(["static field", "  Main.ITEMS[3] → Leak 0x6, in List, retains 16 B"]));
}

#[test]
fn a_map_entry_is_named_by_its_key() {
    let heap = r#"<static> --> App -sessions-> Map -table-> Entry[] -9-> Entry#1 -next-> Entry#2 -value-> Leak
                  Entry#2 -key-> "abc""#;
    assert_eq!(vias(heap), ["", r#"sessions["abc"]"#]);
}

#[test]
fn a_key_without_text_is_named_by_its_static_field() {
    let heap = "<thread> --> Thread -locals-> Map -table-> Entry[] -9-> Entry -value-> Leak
                <class> --> class:Main -TRAIL-> Object \n Entry ~key~> Object";
    assert_eq!(vias(heap), ["", "locals[Main.TRAIL]"]);
}

#[test]
fn a_closure_shows_the_variable_that_it_captured() {
    assert_eq!(
        vias("<global> --> App -onTick-> Lambda -context-> Scope -$page-> Leak"),
        ["", "onTick", "captured page"]
    );
}

#[test]
fn a_run_of_two_steps_folds_and_unfolds() {
    let links: String = (0..5).map(|number| format!(" -child-> View#{number} -state-> State#{number}")).collect();
    let heap = format!("<static> --> App{links} -data-> Leak");
    let lines = &chain(&heap, json!({ "type": "Leak", "limit": 0 }))["lines"];
    assert_eq!(
        listed(lines, &["via", "repeats", "firstStep", "stepCount"]),
        [" 1 0 1", "child → state 5 1 10", "data 1 11 1"]
    );
    let steps = &chain(&heap, json!({ "type": "Leak", "offset": 1, "limit": 3 }))["steps"];
    assert_eq!(listed(steps, &["via"]), ["child", "state", "child"]);
}

#[test]
fn the_blame_is_where_the_program_could_let_go() {
    let blame = |heap: &str| chain(heap, json!({ "type": "Leak" }))["blame"].clone();
    let listener = "<class> --> class:Main -ALL-> List -array-> Object[] -0-> Listener -outer-> Leak";
    assert_eq!(blame(listener), "Listener.outer");
    assert_eq!(blame(&format!("{listener}!")), "Main.ALL");
    assert_eq!(blame("<static> --> App --> Object --> Lambda --> Leak"), "Lambda in Object");
    assert_eq!(blame("<static> --> App --> Leak"), "App (a static root)");
    assert_eq!(blame("<handle> --> Leak"), "a handle root");
}

const HELD_FOUR_WAYS: &str = "<static> --> App -near-> Leak
                              App -far-> Cache -last-> Leak
                              App -ref-> Ref ~referent~> Leak
                              <stack> --> Leak";

#[test]
fn fields_objects_and_roots_can_be_ignored() {
    let with = |mut options: Value| {
        options["type"] = json!("Leak");
        chain(HELD_FOUR_WAYS, options)
    };
    assert_eq!(listed(&with(json!({ "ignoreFields": ["near"] }))["steps"], &["via"]), ["null", "far", "last"]);
    assert_eq!(with(json!({ "ignoreFields": ["App.near", "last"] }))["root"]["kind"], "stack");
    assert_eq!(with(json!({ "ignoreObjects": ["0x1"] }))["root"]["kind"], "stack");

    let mut options = json!({ "ignoreFields": ["near", "last"], "ignoreRoots": ["stack"] });
    assert_eq!(with(options.clone())["reason"], "weak");
    options["followWeak"] = json!(true);
    assert_eq!(listed(&with(options)["lines"], &["via", "weakness"]), [" null", "ref null", "referent weak"]);

    let freed = with(json!({ "ignoreRoots": ["static", "stack"] }));
    assert_eq!(freed["explanation"], "Nothing else holds it: without what is ignored, it would be collected.");
}

#[test]
fn a_type_stands_for_a_live_instance_before_larger_garbage() {
    let size = |heap| chain(heap, json!({ "type": "Leak" }))["object"]["shallowBytes"].clone();
    assert_eq!(
        size("Leak#1=900 \n <static> --> Ref ~referent~> Leak#2=500 \n Ref -a-> Leak#3=1 \n Ref -b-> Leak#4=2"),
        2
    );
    assert_eq!(size("Leak#1=900 \n Leak#2=901 \n <static> --> App"), 901);
}

#[test]
fn the_middle_of_a_very_long_chain_is_left_out() {
    let list: String = (0..100_010).map(|number| format!(" -next-> Node#{number}")).collect();
    let answer = chain(&format!("<static> --> App{list} -last-> Leak"), json!({ "type": "Leak" }));
    let steps = answer["steps"].as_array().unwrap();
    let gaps: Vec<_> = (0..).zip(steps).filter_map(|(at, step)| Some((at, step["skipped"].as_u64()?))).collect();
    assert_eq!((steps.len(), gaps, &answer["stepCount"]), (100_000, vec![(50_000, 12)], &json!(100_012)));
    assert_eq!((&steps[0]["type"], &steps[99_999]["type"]), (&json!("App"), &json!("Leak")));
}

#[test]
fn a_missing_chain_has_a_reason() {
    let heap = "<static> --> Ref ~referent~> Cached -data-> Inner \n Garbage -self-> Garbage";
    for (of, reason) in [("Cached", "weak"), ("Inner", "weak"), ("Garbage", "unreachable")] {
        let answer = chain(heap, json!({ "type": of }));
        assert_eq!((&answer["root"], &answer["steps"], &answer["reason"]), (&Value::Null, &json!([]), &json!(reason)));
    }
    let mut cut = Sketch::new(heap).builder;
    cut.info().incomplete = Some("The dump was cut short".to_owned());
    let answer = ask(&indexed(cut), "chain", json!({ "type": "Garbage" }));
    assert_eq!(answer["reason"], "not-recorded");
    assert_eq!(answer["explanation"], "No chain was recorded. The dump was cut short.");
}

#[test]
fn a_weak_table_value_is_reached_when_both_its_key_and_its_table_are() {
    let mut sketch =
        Sketch::new("<static> --> App -table-> Table \n App -a-> Hop -b-> Key#live \n Key#dead \n Value \n Lost");
    for (pair, (key, value)) in (0..).zip([("Key#live", "Value"), ("Key#dead", "Lost")]) {
        let [table, key, value] = ["Table", key, value].map(|name| sketch.object(name));
        sketch.builder.add_edge(table, value, Via::Pair(pair), EdgeKind::PairChainOnly);
        sketch.builder.add_edge(key, value, Via::Pair(pair), EdgeKind::Pair);
    }
    let trace = indexed(sketch.builder);
    assert_eq!(
        listed(&ask(&trace, "chain", json!({ "type": "Value" }))["steps"], &["type"]),
        ["App", "Hop", "Key", "Value"]
    );
    assert_eq!(ask(&trace, "chain", json!({ "type": "Lost" }))["reason"], "weak");
}

#[test]
fn wrong_questions_say_what_is_wrong() {
    let trace = drawn(&["<static> --> app.Leak"]);
    let message = |command, options| tideroot::query::ask(&trace, command, options).unwrap_err().message;
    assert_eq!(message("chain", json!({})), "a chain needs an object or a type");
    assert_eq!(message("chain", json!({ "type": "Leak" })), "heap 0 has no object of type Leak; it has app.Leak");
    assert_eq!(message("chain", json!({ "object": "0x99" })), "heap 0 has no object 0x99");
    assert_eq!(message("chain", json!({ "object": "0x1", "ignoreFields": ["x"] })), "heap 0 has no field x");
    assert_eq!(message("types", json!({ "heap": 1 })), "there is no heap 1: they are numbered from 0 to 0");
    assert_eq!(message("diffHeaps", json!({})), "there is no earlier heap to compare with: open two dumps together");
}

#[test]
fn the_chains_of_a_type_merge_into_one_tree() {
    let heap = format!(
        "<static> --> App -items-> List -array-> Object[] {} <stack> --> Item#local=100 \n Item#dead=1",
        repeat(3, "Object[] -%-> Item#% -data-> byte[]#%=1000")
    );
    let trace = drawn(&[&heap]);
    let tree = |collapsed: Value| {
        ask(&trace, "chainTree", json!({ "of": { "type": "Item" }, "collapsed": collapsed }))["rows"].clone()
    };
    let rows = tree(json!([]));
    assert_eq!(
        listed(&rows, &["depth", "label", "type", "count", "here", "retainedBytes"]),
        [
            "0 a static root null 3 0 3048",
            "1  App 3 0 3048",
            "2 items List 3 0 3048",
            "3 […] Item 3 3 3048",
            "0 a stack root null 1 0 100",
            "1  Item 1 1 100",
            "0 no strong chain null 1 0 1",
            "1  Item 1 1 1",
        ]
    );
    assert_eq!(listed(&tree(json!([rows[1]["node"], rows[4]["node"]])), &["depth"]), ["0", "1", "0", "0", "1"]);
    for row in rows.as_array().unwrap() {
        assert_eq!(ask(&trace, "objects", json!({ "type": "Item", "under": row["node"] }))["total"], row["count"]);
    }
}
