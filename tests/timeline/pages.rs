//! What pages hold, and views of them.

use std::collections::BTreeMap;

use proptest::prelude::*;
use serde_json::json;
use tideroot::timeline::{Cell, Slice, TimeRange};

use crate::support::{ask, seeded};
use crate::traces::{add_thread, args_of, build, lanes, parents, random_trace, touches};

/// The slices that cross the left edge, and the others grouped by depth and the bucket of their start.
pub fn slow_view(slices: &[Slice], range: TimeRange, shift: u32, origin_ns: i64) -> Vec<Cell> {
    let bucket = |time_ns: i64| (i128::from(time_ns) + i128::from(origin_ns)) >> shift;
    let buckets = bucket(range.from)..=bucket(range.to - 1);
    let mut groups: BTreeMap<_, Vec<&Slice>> = BTreeMap::new();
    for slice in slices {
        let crosses = bucket(slice.start_ns) < *buckets.start() && bucket(slice.end_ns - 1) >= *buckets.start();
        if crosses || buckets.contains(&bucket(slice.start_ns)) {
            groups.entry((slice.depth, bucket(slice.start_ns))).or_default().push(slice);
        }
    }
    let cell = |members: Vec<&Slice>| {
        let longest = *members.iter().rev().max_by_key(|slice| slice.duration_ns()).unwrap();
        let (start_ns, end_ns) = (members[0].start_ns, members[members.len() - 1].end_ns);
        Cell { start_ns, end_ns, count: members.len() as u32, ..longest.into() }
    };
    groups.into_values().map(cell).collect()
}

pub fn by_depth(mut cells: Vec<Cell>) -> Vec<Cell> {
    cells.sort_by_key(|cell| (cell.depth, cell.start_ns));
    cells
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn every_slice_is_kept_at_its_true_length_with_its_arguments(given in random_trace()) {
        let trace = given.build();
        let timeline = &trace.timeline;
        let mut expected = Vec::new();
        for (index, slice) in given.slices.iter().enumerate() {
            let end_ns = slice.end_ns.unwrap_or(timeline.duration_ns());
            expected.push((slice.track, slice.start_ns, end_ns, slice.name, slice.end_ns.is_none(), args_of(index)));
        }
        let (mut kept, mut args) = (Vec::new(), timeline.args.reader());
        for (id, track) in timeline.tracks() {
            for slice in track.lanes().iter().flat_map(|lane| lane.iter()) {
                let (name, args) = (timeline.name_of(slice.label), args.texts(slice.args).pop());
                kept.push((id.index(), slice.start_ns, slice.end_ns, name, slice.unfinished, args));
            }
        }
        expected.sort();
        kept.sort();
        prop_assert_eq!(kept, expected);
        prop_assert_eq!(timeline.counts().thread_slices, given.slices.len() as u64);
    }

    #[test]
    fn depth_self_time_and_ancestors_follow_from_containment(given in random_trace()) {
        for lane in lanes(&given.build()) {
            let slices: Vec<_> = lane.iter().collect();
            let parents = parents(&slices);
            for (index, slice) in slices.iter().enumerate() {
                let mut open: Vec<_> = slices[..index].iter().filter(|s| s.end_ns > slice.start_ns).copied().collect();
                prop_assert!(open.iter().all(|outer| outer.start_ns <= slice.start_ns && slice.end_ns <= outer.end_ns));
                prop_assert_eq!((slice.depth as usize, slice.ordinal as usize), (open.len(), index));
                let children = slices.iter().zip(&parents).filter(|(_, parent)| **parent == Some(index));
                let inside_ns: i64 = children.map(|(child, _)| child.duration_ns()).sum();
                prop_assert_eq!(slice.self_ns, slice.duration_ns() - inside_ns);
                open.push(*slice);
                prop_assert_eq!(lane.with_ancestors(slice.ordinal), open);
            }
            prop_assert_eq!(lane.depths(), slices.iter().map(|slice| slice.depth + 1).max().unwrap());
            prop_assert_eq!(lane.slice(lane.count()), None);
        }
    }

    #[test]
    fn slices_that_all_nest_share_one_lane_and_the_first_of_equals_is_the_parent(given in random_trace()) {
        let trace = given.build();
        let mut args = trace.timeline.args.reader();
        for (_, track) in trace.timeline.tracks() {
            let all: Vec<_> = track.lanes().iter().flat_map(|lane| lane.iter()).collect();
            let crosses = |a: &Slice, b: &Slice| a.start_ns < b.start_ns && b.start_ns < a.end_ns && a.end_ns < b.end_ns;
            prop_assert_eq!(track.lanes().len() > 1, all.iter().any(|a| all.iter().any(|b| crosses(a, b))));

            let mut latest_index = BTreeMap::new();
            for slice in all.iter().filter(|slice| !slice.unfinished) {
                let Some(text) = args.texts(slice.args).pop() else { continue };
                let index = serde_json::from_str::<serde_json::Value>(&text).unwrap()["index"].as_u64();
                prop_assert!(latest_index.insert((slice.start_ns, slice.end_ns), index).flatten() < index);
            }
        }
    }

    #[test]
    fn a_view_is_the_slices_grouped_by_depth_and_bucket(given in random_trace(), top in 0..3u32, rows in 1..99u32) {
        prop_assume!(given.range.from < given.range.to);
        for lane in lanes(&given.build()) {
            let seen: Vec<_> = lane.iter().filter(|slice| (top..top + rows).contains(&slice.depth)).collect();
            for shift in [0, 1, 3, 5, 7, 12, 16, 35, 38, 62] {
                let expected = slow_view(&seen, given.range, shift, given.origin_ns);
                prop_assert_eq!(lane.view(given.range, shift, top..top + rows), expected, "shift {}", shift);
            }
        }
    }

    #[test]
    fn picking_gives_the_longest_slice_in_reach(given in random_trace(), row in 0..6u32) {
        prop_assume!(given.range.from < given.range.to);
        let trace = given.build();
        let (_, track) = trace.timeline.tracks().next().unwrap();
        let near = (0u32..).zip(track.lanes()).flat_map(|(index, lane)| {
            let on_row = lane.iter().filter(move |slice| lane.first_row() + slice.depth == row);
            on_row.filter(|slice| touches(given.range, slice)).map(move |slice| (index, slice))
        });
        let longest = near.min_by_key(|(_, slice)| -slice.duration_ns());
        let expected = longest.map(|(lane, slice)| json!({ "track": 0, "lane": lane, "ordinal": slice.ordinal }));
        let options = json!({ "track": 0, "row": row, "fromNs": given.range.from, "toNs": given.range.to });
        prop_assert_eq!(ask(&trace, "pick", options), json!(expected));
    }
}

#[test]
fn a_view_reads_about_as_much_of_ten_times_the_slices() {
    let records_read = |frames: i64| {
        let calls = (0..frames)
            .flat_map(|frame| [("frame", frame * 100, frame * 100 + 90), ("call", frame * 100, frame * 100 + 9)]);
        let calls: Vec<_> = calls.collect();
        let trace = build(|timeline| _ = add_thread(timeline, "main", &calls));
        let lane = lanes(&trace).next().unwrap();
        let shift = (frames * 100 / 100).ilog2();
        let (gathered, mut count) = (lane.task(TimeRange::ALL).cells(shift, 0..2), 0);
        gathered.each(&mut |cell| count += i64::from(cell.count));
        assert_eq!(count, 2 * frames);
        gathered.records
    };
    let (few, many) = (records_read(20_000), records_read(200_000));
    assert!(many < 2 * few && many < 10_000, "{few} records, then {many}");
}

#[test]
fn views_of_many_full_pages_are_exact_and_read_little_more_than_they_give() {
    let (mut seed, mut calls, mut now_ns) = (1u64, Vec::new(), 0);
    let mut below = |bound: u64| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        ((seed >> 33) % bound) as i64
    };
    while calls.len() < 150_000 {
        let (start_ns, length_ns) = (now_ns + below(50), 8 + below(200));
        let depths = (0..=below(4)).map(|depth| (["a", "b", "c"][below(3) as usize], depth));
        calls.extend(depths.map(|(name, depth)| (name, start_ns + depth, start_ns + length_ns - depth)));
        now_ns = start_ns + length_ns;
    }
    let trace = build(|timeline| _ = add_thread(timeline, "main", &calls));
    let lane = lanes(&trace).next().unwrap();
    let slices: Vec<_> = lane.iter().filter(|slice| slice.depth > 0).collect();
    let range = TimeRange { from: now_ns / 7, to: now_ns - now_ns / 9 };
    for shift in 12..16 {
        let cells = lane.view(range, shift, 1..9);
        assert!(cells == slow_view(&slices, range, shift, 0), "shift {shift}");
        let (given, read) = (lane.view(range, shift, 0..9).len() as u64, lane.gathered(range, shift, 0..9).records);
        assert!(read < 5 * given / 2, "{read} records for {given} cells at shift {shift}");
    }
}
