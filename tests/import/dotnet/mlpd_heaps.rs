//! The heap shots of a Mono log.

use std::collections::BTreeMap;

use proptest::prelude::*;
use serde_json::json;

use crate::dotnet::writers::fields;
use crate::dotnet::writers::mlpd::{Log, STACK, STATIC};
use crate::dotnet::{chain, counter, rows, slices};
use crate::support::{ask, open, seeded, warnings};

#[test]
fn a_root_is_named_by_the_range_that_held_its_slot_at_the_time() {
    let mut log = Log::new();
    // All shots come first in the file: only time says which range they met.
    log.class(1, "App.Local");
    for time_ns in [15, 35, 45] {
        log.at(time_ns).start_shot().root(0x5008, 0x100).object(0x100, 1, 24, &[]).end_shot();
    }
    for (name, time_ns) in [("first", 10), ("second", 30)] {
        log.on(7).at(time_ns).register(0x5000, 0x100, STACK, 7).at(time_ns + 1).start_thread(7, name);
        log.at(time_ns + 9).end_thread().at(time_ns + 10).unregister(0x5000);
    }
    let trace = open(log.finish());
    assert_eq!(chain(&trace, 0, "App.Local"), "stack of thread first → App.Local");
    assert_eq!(chain(&trace, 1, "App.Local"), "stack of thread second → App.Local");
    assert_eq!(chain(&trace, 2, "App.Local"), "stack of thread second (already unregistered) → App.Local");
    let drawn = ["Root ranges: stack of thread first 0-10", "Root ranges: stack of thread second 20-30"];
    assert_eq!(slices(&trace, "runtime"), drawn);
    let span = &ask(&trace, "chain", json!({ "heap": 1, "type": "App.Local" }))["root"]["span"];
    assert_eq!([&span["fromNs"], &span["toNs"]], [20, 30]);
    assert_eq!(counter(&trace, "Live at heap shots"), Some(("Memory, Bytes".into(), vec![24.0; 3])));
}

#[test]
fn an_object_goes_on_in_a_record_of_no_size_and_only_arrays_of_references_have_indexes() {
    let mut log = Log::new();
    log.class(1, "App.Item[]").class(2, "App.Item").class(3, "App.Pair[]").class(4, "App.Value").class(5, "App.Cache");
    log.register(0x5000, 16, STATIC, 5).start_shot().root(0x5000, 0x100).root(0x5008, 0x400).root(0x5008, 0x9998);
    log.object(0x100, 1, 2000, &[(32, 0x200)]).object(0x100, 1, 0, &[(32 + 8 * 130, 0x300)]);
    log.object(0x200, 2, 16, &[]).object(0x300, 2, 24, &[]).object(0x400, 3, 96, &[(56, 0x500)]).object(
        0x500,
        4,
        16,
        &[],
    );
    let trace = open(log.end_shot().finish());
    assert_eq!(chain(&trace, 0, "App.Item"), "static of App.Cache → App.Item[] → App.Item");
    let last_via = |name| ask(&trace, "chain", json!({ "type": name }))["steps"][1]["via"].clone();
    assert_eq!([last_via("App.Item"), last_via("App.Value")], [json!("[130]"), json!(null)]);
    assert_eq!(ask(&trace, "summary", json!({}))["heaps"][0]["objects"], 5);
}

#[test]
fn a_shot_without_roots_or_without_its_end_says_so() {
    let mut log = Log::new();
    log.class(1, "App.Item").root(0x5000, 0x100).start_shot().object(0x100, 1, 24, &[]).end_shot();
    let trace = open(log.at(1).start_shot().object(0x100, 1, 24, &[]).finish());
    assert_eq!([chain(&trace, 0, "App.Item"), chain(&trace, 1, "App.Item")], ["not-recorded"; 2]);
    assert!(warnings(&trace, "not-recorded")[0].contains("no roots, so no chains. To record them: unshare -rn mono "));
    assert_eq!(warnings(&trace, "lost-events").len(), 1);
}

#[test]
fn an_allocation_without_a_backtrace_has_the_open_calls_as_its_stack() {
    let mut log = Log::new();
    log.class(1, "App.Item")
        .name_method(1, "Main")
        .name_method(2, "Fill")
        .name_method(3, "(wrapper alloc) object:Alloc");
    log.start_thread(4, "loader").enter(1).enter(2).enter(3).at(7).allocate(0x100, 1, &[]).leave(3).leave(2).leave(1);
    let trace = open(log.start_shot().root(3, 0x100).object(0x100, 1, 24, &[]).end_shot().finish());
    let made = &ask(&trace, "chain", json!({ "type": "App.Item" }))["allocation"];
    assert_eq!(
        [&made["stack"], &made["timeNs"], &made["trackName"]],
        [&json!(["Fill", "Main"]), &json!(7), &json!("loader")]
    );
    assert_eq!(counter(&trace, "Allocated so far"), Some(("Memory, Bytes".into(), vec![24.0])));
}

#[test]
fn after_lost_records_no_object_is_given_an_allocation() {
    let mut log = Log::new();
    log.class(1, "App.Item").allocate(0x100, 1, &[]).record(0xff, fields()).move_object(0x200, 0x100);
    let trace = open(log.on(1).at(5).start_shot().root(3, 0x100).object(0x100, 1, 24, &[]).end_shot().finish());
    assert_eq!(ask(&trace, "chain", json!({ "type": "App.Item" }))["allocation"], json!(null));
    assert!(warnings(&trace, "lost-events")[0].contains("where its objects were made"));
}

proptest! {
    #![proptest_config(seeded(48))]

    /// Each step is a thread, whether it moves an object or makes one, and two of a few addresses that are used again.
    #[test]
    fn objects_keep_their_time_of_birth_through_moves(steps in prop::collection::vec((1..4u64, any::<bool>(), 1..9i64, 1..9i64), 1..60)) {
        let mut log = Log::new();
        log.class(1, "App.Item").record(0x21, fields().varint(0));
        // One thread after another, so that the file is far from the order of time.
        for thread in (1..4).rev() {
            log.on(thread);
            for (time_ns, &(_, is_move, from, to)) in (1..).zip(&steps).filter(|(_, step)| step.0 == thread) {
                if is_move { log.at(time_ns).move_object(8 * from, 8 * to) } else { log.at(time_ns).allocate(8 * to, 1, &[]) };
            }
        }
        log.at(100).start_shot();
        (1..9).for_each(|slot| _ = log.root(3, 8 * slot).object(8 * slot, 1, 24, &[]));

        // Walks back from the shot, where the importer goes forward.
        let birth_ns = |mut slot: i64| {
            for (index, &(_, is_move, from, to)) in steps.iter().enumerate().rev() {
                match (to == slot, is_move) {
                    (true, false) => return Some(index as u64 + 1),
                    (true, true) => slot = from,
                    (false, true) if from == slot => return None,
                    _ => {}
                }
            }
            None
        };
        let expected: BTreeMap<_, _> = (1..9).map(|slot| (format!("{:#x}", 8 * slot), birth_ns(slot))).collect();
        let objects = ask(&open(log.end_shot().finish()), "objects", json!({}));
        let found = rows(&objects).iter().map(|row| (crate::dotnet::text(&row["id"]).to_owned(), row["allocatedNs"].as_u64()));
        prop_assert_eq!(found.collect::<BTreeMap<_, _>>(), expected);
    }
}
