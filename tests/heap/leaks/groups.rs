//! The groups of all objects, against a slow twin and on shapes that would cost memory.

use std::collections::HashMap;

use proptest::prelude::*;
use tideroot::base::memory::peak_bytes;
use tideroot::base::steps::run;
use tideroot::heap::*;

use crate::sketch::{AMPLE_BYTES, indexed};
use crate::support::seeded;

const LEVELS: usize = 6;

fn with_root(mut builder: HeapBuilder) -> std::rc::Rc<tideroot::trace::Trace> {
    let root = builder.add_root(Root::new(RootKind::Static, "root"));
    builder.hold(root, ObjectId(0), Via::None);
    indexed(builder)
}

/// Each level of the tree has types of its own, so no chain is a run, and a group is a path of fields and types.
fn assert_groups_are_paths(count: usize, fields: usize, rng: &mut impl Rng) -> usize {
    let mut builder = HeapBuilder::new(0, AMPLE_BYTES);
    let types: Vec<_> =
        ('A'..).take(2 * LEVELS).map(|name| builder.add_type(&name.to_string(), Habit::default())).collect();
    let fields: Vec<_> = (0..fields).map(|field| builder.field("Any", &format!("field{field}"))).collect();
    let mut paths = vec![Vec::new()];
    builder.add_object(1, types[0], 1);
    while paths.len() < count {
        let (holder, field) = (rng.random_range(0..paths.len()), rng.random_range(0..fields.len()));
        if let Some(&of) = types.get(2 * (paths[holder].len() + 1) + rng.random_range(0..2)) {
            let object = builder.add_object(paths.len() as u64 + 1, of, paths.len() as u64 + 1).unwrap();
            builder.add_edge(ObjectId(holder as u32), object, Via::Field(fields[field]), EdgeKind::Strong);
            builder.add_edge(object, ObjectId(holder as u32), Via::None, EdgeKind::Strong);
            paths.push([&paths[holder][..], &[(field, of)]].concat());
        }
    }
    let trace = with_root(builder);
    let groups = run(async |pace| trace.heaps.all()[0].groups(pace).await).unwrap();
    let mut by_path = HashMap::new();
    for (object, path) in paths.iter().enumerate() {
        let group = groups.member_of(ObjectId(object as u32)).unwrap();
        let (first, count, bytes) = by_path.entry(path).or_insert((group, 0, 0));
        assert_eq!(*first, group);
        (*count, *bytes) = (*count + 1, *bytes + object as u64 + 1);
    }
    assert_eq!(groups.list().len(), by_path.len());
    for &(group, count, bytes) in by_path.values() {
        assert_eq!((groups.list()[group].count, groups.list()[group].bytes), (count, bytes));
    }
    by_path.len()
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_group_is_the_objects_with_one_path(count in 1..6000usize, fields in 1..6usize, mut rng in any_rng()) {
        assert_groups_are_paths(count, fields, &mut rng);
    }
}

proptest! {
    #![proptest_config(seeded(1))]

    #[test]
    fn groups_may_outnumber_sixteen_bits(mut rng in any_rng()) {
        assert!(assert_groups_are_paths(70_000, 1000, &mut rng) > 1 << 16);
    }

    #[test]
    fn members_that_wait_for_a_sweep_get_the_same_groups(mut rng in any_rng()) {
        assert_groups_are_paths(140_000, 1, &mut rng);
    }
}

fn any_rng() -> impl Strategy<Value = proptest::test_runner::TestRng> {
    Just(()).prop_perturb(|(), rng| rng)
}

#[test]
fn a_long_list_takes_a_few_bytes_an_object_even_if_its_links_come_before_its_items() {
    const NODES: u32 = 150_000;
    let mut builder = HeapBuilder::new(0, AMPLE_BYTES);
    let types = ["Node", "Item"].map(|name| builder.add_type(name, Habit { own: true, ..Habit::default() }));
    let [next, item] = ["next", "item"].map(|name| Via::Field(builder.field("Node", name)));
    (0..2 * NODES).for_each(|object| _ = builder.add_object(u64::from(object) + 1, types[object as usize % 2], 16));
    for node in (0..2 * NODES).step_by(2) {
        builder.add_edge(ObjectId(node), ObjectId((node + 2) % (2 * NODES)), next, EdgeKind::Strong);
        builder.add_edge(ObjectId(node), ObjectId(node + 1), item, EdgeKind::Strong);
    }
    let trace = with_root(builder);
    let (groups, bytes) = peak_bytes(|| run(async |pace| trace.heaps.all()[0].groups(pace).await).unwrap());
    assert_eq!(Vec::from_iter(groups.list().iter().map(|group| group.count)), [u64::from(NODES); 2]);
    assert!(bytes < 4 * 2 * u64::from(NODES), "{bytes}");
}
