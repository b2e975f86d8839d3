//! The dominator tree of graphs big enough for packed blocks, deep paths and wide nodes, against the textbook iteration.

use proptest::collection::vec;
use proptest::prelude::*;
use tideroot::heap::*;

use crate::sketch::{AMPLE_BYTES, indexed};
use crate::support::seeded;

/// Each node is held by an earlier one, so that node 0 reaches all; then come edges that are near, far or from a hub.
fn graphs() -> impl Strategy<Value = Vec<Vec<usize>>> {
    let reach = prop::sample::select(&[1usize, 3, 50, 5000][..]);
    (vec(any::<usize>(), 1..2500), reach, vec((any::<usize>(), any::<usize>(), 0..4u8), 0..3000)).prop_map(
        |(holders, reach, others)| {
            let count = holders.len() + 1;
            let mut targets = vec![Vec::new(); count];
            (1..count).for_each(|node| targets[node - 1 - holders[node - 1] % reach.min(node)].push(node));
            for (from, to, shape) in others {
                let (from, to) = (from % count, to % count);
                match shape {
                    0 => targets[from].insert(0, (from + count - to % 5 % count) % count),
                    1 => targets[from].push(to),
                    2 => targets[count / 2].push(to),
                    _ => targets[from].push(count / 3),
                }
            }
            targets
        },
    )
}

/// Starts from a spanning tree, and lifts a node to the common ancestor with each of its referrers until none moves.
fn dominators_by_iteration(targets: &[Vec<usize>]) -> Vec<usize> {
    let edges = || targets.iter().enumerate().flat_map(|(from, targets)| targets.iter().map(move |&to| (from, to)));
    let mut above = vec![0; targets.len()];
    edges().filter(|(from, to)| from < to).for_each(|(from, to)| above[to] = from);
    let mut has_moved = true;
    while std::mem::take(&mut has_moved) {
        for (mut from, to) in edges() {
            let mut common = above[to];
            while from != common {
                if from > common { from = above[from] } else { common = above[common] }
            }
            has_moved |= std::mem::replace(&mut above[to], common) != common;
        }
    }
    above
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn dominators_and_what_they_retain_are_those_of_the_iteration(targets in graphs(), has_dominator_root: bool) {
        let bytes = |node: usize| 8 << (node % 31);
        let mut builder = HeapBuilder::new(0, AMPLE_BYTES);
        let (of, root) = (builder.add_type("A", Habit::default()), builder.add_root(Root::new(RootKind::Static, "statics")));
        for (node, targets) in targets.iter().enumerate() {
            let object = builder.add_object(node as u64, of, bytes(node)).unwrap();
            targets.iter().for_each(|&to| builder.add_edge(object, ObjectId(to as u32), Via::None, EdgeKind::Strong));
        }
        builder.hold(root, ObjectId(0), Via::None);
        builder.info().dominator_root = has_dominator_root.then_some(ObjectId(0));
        let trace = indexed(builder);
        let tree = trace.heaps.all()[0].dominators().unwrap();

        let above = dominators_by_iteration(&targets);
        let mut totals: Vec<(u64, usize)> = (0..targets.len()).map(|node| (bytes(node), 0)).collect();
        for node in (0..targets.len()).rev() {
            let (object, (bytes, count)) = (ObjectId(node as u32), totals[node]);
            prop_assert_eq!(tree.dominator(object).map(ObjectId::index), (node > 0).then_some(above[node]));
            prop_assert_eq!((tree.retained_bytes(object), tree.dominated_count(object)), (bytes, count));
            totals[above[node]] = (totals[above[node]].0 + bytes, totals[above[node]].1 + count + 1);
        }
    }
}
