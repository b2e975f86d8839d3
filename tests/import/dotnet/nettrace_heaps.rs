//! The heap dumps of a `.nettrace`.

use std::collections::BTreeSet;

use proptest::prelude::*;
use serde_json::json;

use crate::dotnet::chain;
use crate::dotnet::writers::fields;
use crate::dotnet::writers::mlpd::{STACK, STATIC};
use crate::dotnet::writers::nettrace::{FLAVOURS, MONO, Nettrace, V4};
use crate::support::{ask, open, seeded, warnings};

#[test]
fn a_dump_joins_nodes_edges_roots_and_types_that_come_apart() {
    for flavour in FLAVOURS {
        let mut file = Nettrace::new(flavour);
        file.start_gc(1, false).static_root(0x10, 1, "<Keys>k__BackingField").nodes(0, &[(0x10, 1, 2), (0x20, 2, 0)]);
        file.edges(0, &[0]).nodes(1, &[(0x30, 3, 0), (0x40, 4, 0), (0x50, 5, 0)]).edges(1, &[0x20]);
        file.roots(&[(0x40, 2, 2), (0x50, 2, 1), (0, 0, 0)]).weak_pairs(&[(0x20, 0x30)]).end_gc(1);
        let trace = open(file.types(&["A.Set`1[A.Key]", "A.Key", "A.Value", "A.Weak", "A.Pinned"]).finish());
        assert_eq!(chain(&trace, 0, "A.Value"), "static field Keys → A.Set<A.Key> → A.Key → A.Value", "{flavour:?}");
        assert_eq!(chain(&trace, 0, "A.Pinned"), "pinned GC handle → A.Pinned");
        assert_eq!(chain(&trace, 0, "A.Weak"), "unreachable");
        assert_eq!(trace.warnings.iter().count(), 0);
    }
}

#[test]
fn monovm_names_the_class_of_a_static_and_gives_a_weak_value_as_its_own_key() {
    let mut file = Nettrace::new(V4);
    file.types(&["A.Page", "A.Value", "A.App"]).nodes(0, &[(0x10, 1, 0), (0x20, 2, 0)]);
    let trace = open(file.static_root(0x10, 3, "Current").weak_pairs(&[(0x20, 0x20)]).finish());
    assert_eq!(chain(&trace, 0, "A.Page"), "static of A.App → A.Page");
    assert_eq!(chain(&trace, 0, "A.Value"), "value of a weak table, whose key is not recorded → A.Value");
}

#[test]
fn dumps_are_told_apart_when_another_thread_reports_their_collections() {
    let mut file = Nettrace::new(V4);
    for (number, field) in [(1, "First"), (2, "Second")] {
        file.on(1).at(u64::from(number) * 10).start_gc(number, false).on(2).types(&["A.Page"]);
        file.static_root(0x10, 1, field).nodes(0, &[(0x10, 1, 0)]).on(1).end_gc(number);
    }
    let trace = open(file.finish());
    assert_eq!(
        [0, 1].map(|heap| chain(&trace, heap, "A.Page")),
        ["static field First → A.Page", "static field Second → A.Page"]
    );
}

#[test]
fn references_that_do_not_add_up_are_left_out() {
    let mut file = Nettrace::new(V4);
    file.types(&["A.Holder", "A.Held"]).static_root(0x10, 1, "Root").nodes(0, &[(0x10, 1, 2), (0x20, 2, 0)]);
    let trace = open(file.edges(0, &[0x20]).finish());
    assert_eq!(chain(&trace, 0, "A.Held"), "not-recorded");
    assert!(warnings(&trace, "lost-events")[0].contains("do not match"));
}

#[test]
fn a_dump_without_roots_gives_the_command_that_records_them() {
    let trace = open(Nettrace::new(V4).types(&["A.Page"]).nodes(0, &[(0x10, 1, 0)]).finish());
    assert!(
        warnings(&trace, "not-recorded")[0].contains("no roots, so no chains. To record them: dotnet-trace collect")
    );
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn whichever_events_are_lost_no_reference_is_invented(
        targets in prop::collection::vec(prop::collection::vec(1..13u64, 0..4), 12),
        nodes_per_event in 1..5usize,
        edges_per_event in 1..6usize,
        lost in prop::collection::vec(prop::bool::weighted(0.1), 64),
    ) {
        let (mut file, mut losses, mut has_loss) = (Nettrace::new(V4), lost.into_iter(), false);
        let mut is_lost = || losses.next().inspect(|&is_lost| has_loss |= is_lost).unwrap();
        let nodes: Vec<_> = (1..).zip(&targets).map(|(address, targets)| (address, 1, targets.len() as u64)).collect();
        file.start_gc(1, false).types(&["A.Node"]).static_root(1, 1, "Root").nodes(0, &[]);
        nodes.chunks(nodes_per_event).zip(1..).for_each(|(nodes, index)| _ = file.losing(is_lost()).nodes(index, nodes));
        targets.concat().chunks(edges_per_event).zip(0..).for_each(|(edges, index)| _ = file.losing(is_lost()).edges(index, edges));
        let trace = open(file.losing(is_lost()).end_gc(1).finish());

        let real: BTreeSet<_> = (1..).zip(&targets).flat_map(|(from, targets)| targets.iter().map(move |&to| (from, to))).collect();
        for heap in trace.heaps.all() {
            let edges = heap.nodes().flat_map(|from| heap.edges_of(from).map(move |edge| (from, edge)));
            let read: BTreeSet<_> = edges.map(|(from, edge)| (heap.id(from), heap.id(heap.edge(edge).target()))).collect();
            prop_assert!(read.is_subset(&real) && (has_loss || read == real));
            prop_assert_eq!(heap.info.incomplete.is_some(), has_loss);
        }
        prop_assert_eq!(warnings(&trace, "lost-events").is_empty(), !has_loss);
    }
}

fn register(file: &mut Nettrace, start: u64, source: u8, key: u64) -> &mut Nettrace {
    file.mono(48, &[start], fields().u64(0x100).u8(source).u64(key).utf16("Range"))
}

#[test]
fn monos_provider_names_roots_by_their_ranges_and_follows_moves_that_are_written_late() {
    for flavour in FLAVOURS {
        let mut file = Nettrace::new(flavour);
        let (allocation, moved) =
            (file.pointers(fields().u64(1), &[0x100]).u64(24), file.pointers(fields().u32(1), &[0x100, 0x800]));
        register(&mut file, 0x5000, STATIC, 2).event(MONO, 16, fields().u64(20).u64(0).utf16("A.Registry"));
        file.event(MONO, 19, fields().u64(2).u64(20)).at(3).event(MONO, 39, allocation.clone());
        file.at(10)
            .event(MONO, 51, fields())
            .event(MONO, 38, fields().u8(6).u32(1))
            .on(2)
            .at(20)
            .event(MONO, 39, allocation);
        file.on(1000).at(30).event(MONO, 40, moved).mono_root(0x5008, 0x900);
        file.mono_object(0x900, 3, 24, &[]).mono_object(0x900, 3, 0, &[0x800]).mono_object(0x800, 1, 24, &[]);
        let trace = open(file.mono_class(1, "A.Item").mono_class(3, "A.Bag").event(MONO, 52, fields()).finish());
        assert_eq!(chain(&trace, 0, "A.Item"), "static of A.Registry → A.Bag → A.Item", "{flavour:?}");
        assert_eq!(ask(&trace, "chain", json!({ "type": "A.Item" }))["allocation"]["timeNs"], 3);
    }
}

#[test]
fn monos_lost_events_join_no_two_objects_and_no_two_dumps() {
    let mut file = Nettrace::new(V4);
    register(&mut file, 0x5000, STACK, 9).mono_class(1, "A.Root").mono_class(2, "A.Wide").mono_class(3, "A.Leaf");
    file.at(10).event(MONO, 51, fields()).mono_root(0x5000, 0x100).mono_object(0x100, 1, 24, &[]);
    file.at(11).losing(true).mono_object(0x200, 2, 24, &[]).mono_object(0x200, 2, 0, &[0x300]).mono_object(
        0x300,
        3,
        24,
        &[],
    );
    file.losing(true).event(MONO, 52, fields()).at(20).losing(true).event(MONO, 51, fields());
    file.mono_root(0x5000, 0x300).mono_object(0x300, 1, 24, &[]).event(MONO, 52, fields());
    let trace = open(file.finish());
    assert_eq!((chain(&trace, 0, "A.Leaf").as_str(), trace.heaps.all().len()), ("not-recorded", 2));
    assert!(trace.heaps.all().iter().all(|heap| heap.info.incomplete.is_some()));
}

#[test]
fn a_session_that_attached_late_is_told_to_start_with_the_process() {
    let mut file = Nettrace::new(V4);
    file.event(MONO, 51, fields()).mono_root(0x5000, 0x100).mono_object(0x100, 1, 24, &[]).mono_class(1, "A.Item");
    let trace = open(file.event(MONO, 52, fields()).finish());
    assert_eq!(chain(&trace, 0, "A.Item"), "root in no recorded range → A.Item");
    assert!(warnings(&trace, "not-recorded")[0].contains("Record from the start of the process: dotnet-trace"));
}
