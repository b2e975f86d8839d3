//! Which objects are named as leaks, and in which order.

use serde_json::json;
use tideroot::heap::{EdgeKind, Via};

use crate::sketch::{Sketch, drawn, indexed, listed, repeat};
use crate::support::ask;

fn sentences(heaps: &[&str]) -> Vec<String> {
    listed(&ask(&drawn(heaps), "leaks", json!({}))["rows"], &["sentence"])
}

fn items(count: usize) -> String {
    let items = repeat(count, "Object[]#items -%-> Item#% -data-> byte[]#%=1008");
    format!("<class> --> class:Main -ITEMS-> List#items -array-> Object[]#items {items}")
}

#[test]
fn the_row_is_the_programs_type_and_not_the_arrays_that_it_owns() {
    let trace = drawn(&[&items(30)]);
    let rows = &ask(&trace, "leaks", json!({}))["rows"];
    assert_eq!(listed(rows, &["sentence"]), ["30 Item retain 30 KiB, held by Main.ITEMS."]);
    assert_eq!(listed(&rows[0]["steps"], &["type"]), ["class Main", "List", "Object[]", "Item"]);
    assert_eq!(ask(&trace, "objects", json!({ "select": rows[0]["select"] }))["total"], 30);
}

#[test]
fn the_programs_types_rank_above_bigger_groups_of_the_runtime() {
    let runtime = repeat(40, "<runtime> --> Object#%=1000 \n <handle> --> Ref#%=1000 \n <stack> --> Thread#%=1000");
    let rows = sentences(&[&(items(30) + &runtime)]);
    assert_eq!((rows[0].as_str(), rows.len()), ("30 Item retain 30 KiB, held by Main.ITEMS.", 4));
}

#[test]
fn a_few_holders_give_way_to_the_crowd_that_they_hold() {
    let heap = "<static> --> Service#1 -cache-> List -array-> Object[] \n <static> --> Service#2".to_owned();
    let heap = heap + &repeat(50, "Object[] -%-> Session#%=1024");
    assert_eq!(sentences(&[&heap]), ["50 Session retain 50 KiB, held by Service.cache."]);
}

#[test]
fn one_big_buffer_is_blamed_on_its_owner() {
    let heap = "<class> --> class:Main -IMAGE-> Image -pixels-> byte[]=1048560";
    assert_eq!(sentences(&[heap]), ["1 Image retains 1 MiB, held by Main.IMAGE."]);
}

#[test]
fn a_holder_of_other_suspects_is_no_suspect_itself() {
    let clutter = repeat(30, "Object#global -f%-> Small%=100");
    let heap =
        format!("<global> --> Object#global -all-> Object[] {} {clutter}", repeat(30, "Object[] -%-> Item#%=1024"));
    assert_eq!(sentences(&[&heap]), ["30 Item retain 30 KiB, held by Object.all."]);
}

#[test]
fn a_linked_list_is_one_row() {
    let nodes: String = (0..64).map(|number| format!(" -next-> Node#{number}")).collect();
    assert_eq!(
        sentences(&[&format!("<class> --> class:Main -HEAD-> Node{nodes}")]),
        ["65 Node retain 1.02 KiB, held by Main.HEAD."]
    );
}

#[test]
fn an_object_used_as_a_dictionary_is_one_row_whatever_its_keys() {
    let mut sketch =
        Sketch::new(&format!("<global> --> Object#app -byName-> Object#table {}", repeat(32, "Item#%=1024")));
    for number in 0..32 {
        let (table, item) = (sketch.object("Object#table"), sketch.object(&format!("Item#{number}")));
        let key = Via::Field(sketch.builder.field("", &format!("key{number}")));
        sketch.builder.add_edge(table, item, key, EdgeKind::Strong);
    }
    let rows = &ask(&indexed(sketch.builder), "leaks", json!({}))["rows"];
    assert_eq!(listed(rows, &["sentence"]), ["32 Item retain 32 KiB, held by Object.byName."]);
}

#[test]
fn listeners_are_named_by_what_they_keep_and_not_by_their_delegates() {
    let listeners = repeat(64, "Lambda[] -%-> Lambda#%=128 -target-> Page#%");
    let heap = format!("<class> --> class:Main -CLOCK-> Clock -onTick-> Lambda[] {listeners}");
    assert_eq!(sentences(&[&heap]), ["64 Page retain 1 KiB, held by Clock.onTick."]);
}

#[test]
fn a_row_does_not_hide_what_its_members_merely_refer_to() {
    let timers = repeat(16, "Timer[] -%-> Timer#%=48 -callback-> Lambda#% -context-> Scope");
    let log = repeat(64, "Scope -$log-> Request[] -%-> Request#%=1024");
    assert_eq!(
        sentences(&[&format!("<global> --> Timer[] {timers} {log}")]),
        ["64 Request retain 64 KiB, held by the variable log.", "16 Timer retain 1 KiB, held by a global root."]
    );
}

#[test]
fn a_doubly_linked_list_held_at_both_ends_is_one_row() {
    let links: String =
        (1..64).map(|to| format!("Node#{0} -next-> Node#{to} -previous-> Node#{0}\n", to - 1)).collect();
    let heap = format!("<static> --> Queue -first-> Node#0 \n Queue -last-> Node#63 \n {links}");
    assert_eq!(sentences(&[&heap]), ["64 Node retain 1 KiB, held by Queue.first."]);
}

#[test]
fn flagged_objects_come_first_and_stand_for_all_that_they_hold() {
    let views = repeat(20, "View[] -%-> View#%=500!");
    let heap = format!("{} class:Main -LAST-> Screen! -views-> View[] {views} Screen#collectable!", items(30));
    assert_eq!(
        sentences(&[&heap]),
        ["1 Screen (destroyed) retains 9.8 KiB, held by Main.LAST.", "30 Item retain 30 KiB, held by Main.ITEMS."]
    );
}

#[test]
fn growth_names_the_chain_that_grew_and_not_the_biggest() {
    let steady = format!("class:Main -TABLE-> Item[] {}", repeat(100, "Item[] -%-> Item#steady%=5000"));
    let trace = drawn(&[&(items(10) + &steady), &(items(15) + &steady), &(items(30) + &steady)]);
    let leaks = ask(&trace, "leaks", json!({}));
    assert_eq!(listed(&leaks["rows"], &["sentence"]), ["20 more Item under Main.ITEMS: +20 KiB, now 30."]);
    assert_eq!(listed(&leaks["rows"], &["count", "countDelta", "bytesDelta"]), ["30 20 20480"]);
    assert_eq!(ask(&trace, "leaks", json!({ "heap": 1 }))["rows"][0]["countDelta"], 5);
    assert_eq!(ask(&trace, "leaks", json!({ "base": 2 }))["rows"][0]["blame"], "Main.TABLE");

    let counts = |options| listed(&ask(&trace, "heapHistory", options)["rows"], &["count"]);
    assert_eq!(counts(json!({ "group": leaks["rows"][0]["group"] })), ["10", "15", "30"]);
    assert_eq!(counts(json!({ "type": "Item" })), ["110", "115", "130"]);
}

#[test]
fn a_holder_that_grew_is_not_said_to_shrink_because_it_now_shares_something() {
    let heap = |bytes, shared| {
        format!(
            "<class> --> class:Main -CACHE-> Cache -buffer-> byte[]={bytes} \n Cache -table-> Table=50000 \n {shared}"
        )
    };
    let rows = sentences(&[&heap(1024, ""), &heap(3072, "<stack> --> Table")]);
    assert!(rows.len() == 1 && rows[0].starts_with("1 Cache held by Main.CACHE grew: +2 KiB"), "{rows:?}");
}

#[test]
fn objects_that_only_changed_their_chain_have_not_grown() {
    let held_by = |field: &str| format!("<static> --> App -{field}-> Item[] {}", repeat(20, "Item[] -%-> Item#%"));
    assert_eq!(sentences(&[&held_by("old"), &held_by("new")]), [""; 0]);
}

#[test]
fn growth_is_counted_right_when_the_way_to_a_shared_holder_has_changed() {
    let heap = |way: &str, count| format!("<static> --> {way} -$log-> Item[] {}", repeat(count, "Item[] -%-> Item#%"));
    let rows = &ask(&drawn(&[&heap("Object", 50), &heap("Ref -callback-> Lambda", 60)]), "leaks", json!({}))["rows"];
    assert_eq!(listed(rows, &["type", "count", "countDelta"])[0], "Item 60 10");
}

#[test]
fn garbage_in_the_first_heap_hides_no_new_chain_of_the_second() {
    let before = items(0) + &repeat(50, "Item#garbage%");
    assert_eq!(sentences(&[&before, &items(3)]), ["3 more Item under Main.ITEMS: +3 KiB, now 3."]);
}

#[test]
fn a_class_that_was_loaded_in_between_is_not_named_in_place_of_what_it_holds() {
    let after = "<static> --> App \n <class> --> class:Main -ALL-> Object[] -0-> Object=1024";
    assert_eq!(sentences(&["<static> --> App", after]), ["1 more Object[] under Main.ALL: +1.02 KiB, now 1."]);
}

#[test]
fn types_are_compared_by_name_and_those_that_are_gone_come_last() {
    let trace = drawn(&[&(items(1) + "Gone=40"), &items(3)]);
    let rows = &ask(&trace, "diffHeaps", json!({}))["rows"];
    assert_eq!(listed(rows, &["name", "countDelta", "bytesDelta"]), ["byte[] 2 2016", "Item 2 32", "Gone -1 -40"]);
}
