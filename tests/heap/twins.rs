//! Each clever structure against a slow twin, on random input.

use std::collections::VecDeque;

use proptest::collection::vec;
use proptest::prelude::*;
use tideroot::base::steps::run;
use tideroot::heap::*;

use crate::sketch::{AMPLE_BYTES, indexed};
use crate::support::seeded;

const ROOT_KINDS: [RootKind; 4] = [RootKind::Static, RootKind::Thread, RootKind::Handle, RootKind::Stack];

#[derive(Clone, Debug)]
struct Graph {
    count: usize,
    /// In any order; the last field says that the edge is weak.
    edges: Vec<(usize, usize, bool)>,
    roots: Vec<(RootKind, usize)>,
}

fn graphs() -> impl Strategy<Value = Graph> {
    (1..40usize).prop_flat_map(|count| {
        let edges = vec((0..count, 0..count, prop::bool::weighted(0.1)), 0..3 * count);
        let roots = vec((prop::sample::select(&ROOT_KINDS[..]), 0..count), 0..5);
        (edges, roots).prop_map(move |(edges, roots)| Graph { count, edges, roots })
    })
}

/// Far apart and out of order, so that both halves of an address count.
fn address(node: usize) -> u64 {
    (node as u64 * 7 % 41) << 30 | 8
}

impl Graph {
    /// Object `n` has the size `1 << n`, so a sum of sizes names a set. Its type is one of three.
    fn builder(&self) -> HeapBuilder {
        let mut builder = HeapBuilder::new(0, AMPLE_BYTES);
        let types = ["A", "B", "C"].map(|name| builder.add_type(name, Habit::default()));
        (0..self.count).for_each(|node| _ = builder.add_object(address(node), types[node % 3], 1 << node));
        for (index, &(from, to, is_weak)) in self.edges.iter().enumerate() {
            let kind = if is_weak { EdgeKind::Weak } else { EdgeKind::Strong };
            builder.add_edge(ObjectId(from as u32), Address(address(to)), Via::Element(index as u32), kind);
            builder.add_edge(ObjectId(from as u32), Address(address(to) + 1), Via::None, kind);
        }
        for &(kind, node) in &self.roots {
            let root = builder.add_root(Root::new(kind, "root"));
            builder.hold(root, Address(address(node)), Via::None);
        }
        builder
    }

    /// The set that the roots reach without entering `avoided`.
    fn reached(&self, avoided: Option<usize>, follows_weak: bool) -> u64 {
        let allowed = !avoided.map_or(0, |node| 1 << node);
        let mut set = self.roots.iter().fold(0u64, |set, root| set | 1 << root.1) & allowed;
        for _ in 0..self.count {
            for &(from, to, is_weak) in &self.edges {
                set |= u64::from(set >> from & 1 == 1 && (follows_weak || !is_weak)) << to & allowed;
            }
        }
        set
    }

    fn retained(&self, node: usize) -> u64 {
        self.reached(None, false) & !self.reached(Some(node), false)
    }

    /// The rank and length of each object's best chain.
    fn best_chains(&self) -> Vec<Option<(u8, usize)>> {
        let is_thread = |node| self.roots.contains(&(RootKind::Thread, node));
        let mut best = vec![None; self.count];
        for kind in ROOT_KINDS {
            let may_enter = |node| kind != RootKind::Static || !is_thread(node);
            let mut queue: VecDeque<_> =
                self.roots.iter().filter(|root| root.0 == kind).map(|root| (root.1, 1)).collect();
            while let Some((node, length)) = queue.pop_front() {
                if best[node].is_none() && may_enter(node) {
                    best[node] = Some((kind.rank(), length));
                    queue.extend(
                        self.edges.iter().filter(|edge| edge.0 == node && !edge.2).map(|edge| (edge.1, length + 1)),
                    );
                }
            }
        }
        best
    }

    fn reach(&self, node: usize) -> Reach {
        match [false, true].map(|follows_weak| self.reached(None, follows_weak) >> node & 1 == 1) {
            [true, _] => Reach::Strong,
            [_, true] => Reach::Weak,
            _ => Reach::Unreachable,
        }
    }
}

/// Checks that the links lead from a root to the object, and gives their rank and number.
fn checked_chain(heap: &Heap, paths: &Paths, object: ObjectId) -> Option<(u8, usize)> {
    let links = paths.chain(heap, object)?;
    for pair in links.windows(2) {
        assert_eq!(heap.link_source(pair[1]), Some(heap.link_target(pair[0])));
        assert_eq!(heap.link_kind(pair[1]), EdgeKind::Strong);
    }
    assert_eq!(heap.link_target(*links.last().unwrap()), object);
    Some((heap.root(heap.link_hold(links[0]).unwrap().root).rank, links.len()))
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn edges_in_any_order_end_up_with_their_object(graph in graphs()) {
        let trace = indexed(graph.builder());
        let heap = &trace.heaps.all()[0];
        prop_assert_eq!(heap.dangling(), graph.edges.len() as u64);
        for object in heap.nodes() {
            let all = || graph.edges.iter().zip(0..);
            let expected = all().filter(|(edge, _)| edge.0 == object.index()).map(|(edge, at)| (edge.1, Via::Element(at)));
            let found = heap.edges_of(object).map(|edge| (heap.edge(edge).target().index(), heap.via(edge)));
            prop_assert_eq!(found.collect::<Vec<_>>(), expected.collect::<Vec<_>>());
            prop_assert_eq!(heap.find(&format!("{:#x}", address(object.index()))), Some(object));

            let referrers = run(async |pace| heap.referrers(object, pace).await).unwrap();
            let mut found: Vec<_> = referrers.iter().map(|&link| heap.link_source(link).map(ObjectId::index)).collect();
            let roots = graph.roots.iter().filter(|root| root.1 == object.index()).map(|_| None);
            let mut expected: Vec<_> = all().filter(|(edge, _)| edge.1 == object.index()).map(|(edge, _)| Some(edge.0)).chain(roots).collect();
            found.sort();
            expected.sort();
            prop_assert_eq!(found, expected);
        }
    }

    #[test]
    fn an_address_finds_the_first_object_that_has_it(ids in vec((0..50u64, 0..4u64), 0..60), shift in 0..58u32, in_order in 0..60usize) {
        let mut ids = ids;
        ids.iter_mut().take(in_order).zip(0..).for_each(|(parts, at)| *parts = (at / 3, at % 3));
        let id = |(high, low): (u64, u64)| (high << shift) + low;
        let mut builder = HeapBuilder::new(0, AMPLE_BYTES);
        let of = builder.add_type("A", Habit::default());
        ids.iter().for_each(|&parts| _ = builder.add_object(id(parts), of, 8));
        for wanted in (0..51).flat_map(|high| (0..5).map(move |low| id((high, low)))) {
            let expected = ids.iter().position(|&parts| id(parts) == wanted);
            prop_assert_eq!(builder.find(Address(wanted)).map(ObjectId::index), expected);
        }
    }

    #[test]
    fn an_object_retains_what_its_removal_would_free(graph in graphs()) {
        let trace = indexed(graph.builder());
        let (heap, live) = (&trace.heaps.all()[0], graph.reached(None, false));
        for object in heap.nodes() {
            match live >> object.0 & 1 {
                1 => prop_assert_eq!(heap.retained_bytes(object), Some(graph.retained(object.index()))),
                _ => prop_assert_eq!(heap.retained_bytes(object).unwrap() & live, 0),
            }
        }
        let top = heap.dominators().unwrap().children(None);
        prop_assert_eq!(top.map(|object| heap.retained_bytes(object).unwrap()).sum::<u64>(), (1 << graph.count) - 1);
        let of_type = (0..graph.count).step_by(3).fold(0, |set, node| set | graph.retained(node));
        prop_assert_eq!(heap.type_totals("A").unwrap().retained_bytes.unwrap() & live, of_type);
    }

    #[test]
    fn chains_are_the_shortest_of_the_best_rank(graph in graphs()) {
        let trace = indexed(graph.builder());
        let heap = &trace.heaps.all()[0];
        let found: Vec<_> = heap.nodes().map(|object| checked_chain(heap, heap.paths().unwrap(), object)).collect();
        prop_assert_eq!(found, graph.best_chains());
        for object in heap.nodes() {
            prop_assert_eq!(heap.reach(object), Some(graph.reach(object.index())));
        }
    }

    #[test]
    fn the_bounded_search_finds_the_same_ranks_wherever_it_hands_over(graph in graphs(), queue_limit in 0..45usize, wanted: u64) {
        let trace = indexed(graph.builder());
        let (heap, best) = (&trace.heaps.all()[0], graph.best_chains());
        let targets: Vec<_> = heap.nodes().filter(|object| wanted >> object.0 & 1 == 1).collect();
        let paths = run(async |pace| Paths::to_some(heap, &Rules::default(), &targets, queue_limit, pace).await);
        prop_assert!(paths.shortest || queue_limit < graph.count);
        for &target in &targets {
            let (found, best) = (checked_chain(heap, &paths, target), best[target.index()]);
            prop_assert_eq!(found.map(|chain| chain.0), best.map(|chain| chain.0));
            prop_assert!(found == best || !paths.shortest);
            prop_assert_eq!(paths.reach(target), graph.reach(target.index()));
        }
    }

    #[test]
    fn ignoring_an_object_cuts_off_just_what_it_retains(graph in graphs(), ignored in 0..40usize) {
        let trace = indexed(graph.builder());
        let (heap, ignored) = (&trace.heaps.all()[0], ignored % graph.count);
        let rules = Rules { ignored_objects: vec![ObjectId(ignored as u32)], ..Rules::default() };
        let paths = run(async |pace| Paths::to_all(heap, &rules, pace).await);
        let with_chain = heap.nodes().filter(|&object| checked_chain(heap, &paths, object).is_some());
        prop_assert_eq!(with_chain.map(|object| 1 << object.0).sum::<u64>(), graph.reached(Some(ignored), false));
    }

    #[test]
    fn a_slot_is_named_by_the_range_that_held_it_then(events in vec((0..30i64, 0..24u64, prop::option::weighted(0.6, 0..10u64)), 0..30)) {
        let mut builder = RootIndexBuilder::default();
        for (index, &(time, start, size)) in events.iter().enumerate() {
            match size {
                Some(size) => builder.register(time, start, size, index),
                None => builder.unregister(time, start),
            }
        }
        let index = run(async |pace| builder.finish(pace).await);
        let mut in_order: Vec<_> = events.iter().enumerate().collect();
        in_order.sort_by_key(|(_, event)| event.0);
        for now in -1..31 {
            let (mut open, mut closed) = (Vec::<usize>::new(), Vec::new());
            for &(event, &(_, start, size)) in in_order.iter().filter(|(_, event)| event.0 <= now) {
                closed.extend(open.extract_if(.., |&mut range| events[range].1 == start));
                open.extend(size.map(|_| event));
            }
            for slot in 0..35 {
                let holds = |&&range: &&usize| (events[range].1..events[range].1 + events[range].2.unwrap()).contains(&slot);
                let expected = open.iter().rfind(holds).map(|&range| (range, false)).or(closed.iter().rfind(holds).map(|&range| (range, true)));
                prop_assert_eq!(index.find(slot, now).map(|found| (index.ranges()[found.range].data, found.closed)), expected);
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn ids_and_sizes_keep_both_halves(runs in vec((1..600usize, 0..3u64), 1..8), changes in vec((0..4000usize, 0..3u64), 0..6)) {
        let highs = runs.iter().flat_map(|&(length, high)| std::iter::repeat_n(high, length));
        let ids: Vec<u64> = highs.zip(0..).map(|(high, low)| high << 32 | low).collect();
        let (mut builder, mut sizes) = (HeapBuilder::new(0, AMPLE_BYTES), ids.clone());
        let of = builder.add_type("A", Habit::default());
        ids.iter().for_each(|&id| _ = builder.add_object(id, of, id));
        for (object, high) in changes.into_iter().map(|(object, high)| (object % ids.len(), high)) {
            sizes[object] = high << 32;
            builder.set_object(ObjectId(object as u32), of, high << 32);
        }
        let heap = builder.heap();
        prop_assert!(heap.nodes().map(|object| (heap.id(object), heap.shallow_bytes(object))).eq(ids.into_iter().zip(sizes)));
    }

    #[test]
    fn long_stretches_of_edges_keep_their_owners_around_dangling_ones(
        degrees in vec(prop_oneof![0..3u32, 0..20_000u32], 1..12),
        dangling in vec(0..60_000u32, 0..3),
    ) {
        let mut builder = HeapBuilder::new(0, AMPLE_BYTES);
        let (of, mut numbers, mut expected) = (builder.add_type("A", Habit::default()), 0.., Vec::new());
        for (id, &degree) in degrees.iter().enumerate() {
            let object = builder.add_object(id as u64, of, 8).unwrap();
            for number in numbers.by_ref().take(degree as usize) {
                let to = ObjectId(if dangling.contains(&number) { 99 } else { 0 });
                builder.add_edge(object, to, Via::Element(number), EdgeKind::Strong);
                expected.extend((to.0 == 0).then_some((object, Via::Element(number))));
            }
        }
        let heap = &run(async |pace| builder.finish(pace).await);
        let found = heap.nodes().flat_map(|object| heap.edges_of(object).map(move |edge| (object, heap.via(edge))));
        prop_assert!(found.eq(expected));
    }
}
