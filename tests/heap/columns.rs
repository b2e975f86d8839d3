//! The packed columns against plain vectors.

use proptest::collection::vec;
use proptest::prelude::*;
use tideroot::base::steps::run;
use tideroot::heap::*;

use crate::sketch::AMPLE_BYTES;
use crate::support::seeded;

/// Runs of numbers that differ in any stretch of their bits.
fn numbers() -> impl Strategy<Value = Vec<u64>> {
    let run =
        (any::<u64>(), 0..64u32, 0..64u32, vec(any::<u64>(), 0..600)).prop_map(|(base, dropped, shift, noise)| {
            noise.into_iter().map(|noise| base ^ noise >> dropped << shift).collect::<Vec<_>>()
        });
    vec(run, 0..5).prop_map(|runs| runs.concat())
}

fn packed(numbers: &[u64]) -> Packed {
    let mut column = Packed::default();
    numbers.iter().for_each(|&number| column.push(number));
    column
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_packed_column_gives_back_what_was_pushed_or_replaced(mut numbers in numbers(), mut others in numbers(), first: usize) {
        let (mut column, first) = (packed(&numbers), first % (numbers.len() + 1));
        prop_assert!((0..column.len()).map(|at| column.get(at)).eq(numbers.iter().copied()));
        others.truncate(numbers.len() - first);
        column.replace(first, &others);
        numbers[first..first + others.len()].copy_from_slice(&others);
        prop_assert!((0..column.len()).map(|at| column.get(at)).eq(numbers.iter().copied()));
        for wanted in numbers.iter().step_by(97).flat_map(|&number| [number, number ^ 1]) {
            prop_assert_eq!(column.position(wanted), numbers.iter().position(|&number| number == wanted));
        }
    }

    #[test]
    fn a_rising_column_is_searched_like_a_slice(mut numbers in numbers(), coarseness in 0..64u32) {
        numbers.iter_mut().for_each(|number| *number >>= coarseness);
        numbers.sort();
        let column = packed(&numbers);
        for wanted in numbers.iter().step_by(5).flat_map(|&number| [number, number.wrapping_sub(1)]) {
            prop_assert_eq!(column.count_up_to(wanted), numbers.partition_point(|&number| number <= wanted));
        }
    }

    #[test]
    fn addresses_are_found_in_regions_far_apart_and_in_any_order(regions in vec((0..1u64 << 27, 1..5u64, 0..3000u64), 1..5)) {
        let ids: Vec<_> = regions.iter().flat_map(|&(start, size, count)| (0..count).map(move |at| 8 * (start + size * at))).collect();
        let (mut builder, mut firsts) = (HeapBuilder::new(0, AMPLE_BYTES), std::collections::HashMap::new());
        let of = builder.add_type("A", Habit::default());
        // The last of all comes first too, as a class object does.
        for &id in ids.last().into_iter().chain(&ids) {
            firsts.entry(id).or_insert(builder.add_object(id, of, 8).unwrap());
        }
        for wanted in ids.iter().step_by(7).chain(ids.last()).flat_map(|&id| [id, id + 4, id + 8, id + (1 << 20)]) {
            prop_assert_eq!(builder.find(Address(wanted)), firsts.get(&wanted).copied());
        }
    }

    #[test]
    fn edges_keep_their_vias(runs in vec((0..4u8, any::<u32>(), 0..400u32), 0..12)) {
        let via = |kind, seed: u32, at: u32| match kind {
            0 => Via::Element(seed / 4 + at),
            1 => Via::Element(seed.wrapping_mul(at) / 2),
            2 => Via::Field(FieldId(seed % (at + 1))),
            _ => Via::None,
        };
        let vias: Vec<_> = runs.iter().flat_map(|&(kind, seed, count)| (0..count).map(move |at| via(kind, seed, at))).collect();
        let mut builder = HeapBuilder::new(0, AMPLE_BYTES);
        let of = builder.add_type("A", Habit::default());
        let object = builder.add_object(0, of, 8).unwrap();
        vias.iter().for_each(|&via| builder.add_edge(object, object, via, EdgeKind::Strong));
        let heap = run(async |pace| builder.finish(pace).await);
        prop_assert!(heap.edges_of(object).map(|edge| heap.via(edge)).eq(vias));
    }

    #[test]
    fn objects_keep_types_past_16_bits(runs in vec((0..1500usize, 0..3u32), 1..5), changes in vec((any::<usize>(), 0..3u32), 0..6)) {
        let of = |high: u32| TypeId(high << 16 | 7);
        let mut types: Vec<_> = runs.iter().flat_map(|&(count, high)| std::iter::repeat_n(of(high), count + 1)).collect();
        let mut builder = HeapBuilder::new(0, AMPLE_BYTES);
        types.iter().for_each(|&of| _ = builder.add_object(0, of, 8));
        for (object, high) in changes {
            let object = object % types.len();
            types[object] = of(high);
            builder.set_object(ObjectId(object as u32), of(high), 8);
        }
        prop_assert!(builder.heap().nodes().map(|object| builder.heap().type_id(object)).eq(types));
    }
}
