//! Totals, lists, flame graphs, durations and highlights against plain loops over every slice.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use proptest::prelude::*;
use tideroot::base::names::NameId;
use tideroot::base::steps::run;
use tideroot::timeline::analysis::{LaneId, Listed, Listing, SearchField, SliceOrder, SliceSet, Total, Totals};
use tideroot::timeline::{Layout, Slice, TimeRange};
use tideroot::trace::Trace;

use crate::pages::{by_depth, slow_view};
use crate::support::seeded;
use crate::traces::{add_thread, build, build_files, parents, random_trace, touches};

pub fn scope(trace: &Trace, range: TimeRange) -> SliceSet<'_> {
    SliceSet::new(&trace.timeline, range, Vec::from_iter(trace.timeline.tracks().map(|(id, _)| id)))
}

fn is_named(trace: &Trace, name: NameId) -> impl Fn(&Slice) -> bool {
    move |slice| trace.timeline.labels.get(slice.label).name == name
}

/// A slice in range, with what the range leaves of it.
pub struct Seen {
    listed: Listed,
    /// Its own name, then its ancestors', innermost first.
    pub path: Vec<NameId>,
    pub total: Total,
}

pub fn seen(trace: &Trace, range: TimeRange) -> Vec<Seen> {
    let clipped = |slice: &Slice| (slice.end_ns.min(range.to) - slice.start_ns.max(range.from)).max(0);
    let mut seen = Vec::new();
    for (track, lanes) in trace.timeline.tracks().map(|(id, track)| (id, track.lanes())) {
        for (lane, slices) in (0..).zip(lanes.iter().map(|lane| Vec::from_iter(lane.iter()))) {
            let parents = parents(&slices);
            for (index, &slice) in slices.iter().enumerate().filter(|(_, slice)| touches(range, slice)) {
                let children = slices.iter().zip(&parents).filter(|(_, parent)| **parent == Some(index));
                let total_ns = clipped(&slice);
                let self_ns = total_ns - children.map(|(child, _)| clipped(child)).sum::<i64>();
                let path = std::iter::successors(Some(index), |&index| parents[index]);
                let path: Vec<_> = path.map(|index| trace.timeline.labels.get(slices[index].label).name).collect();
                let unfinished = slice.unfinished.into();
                let total = Total { count: 1, unfinished, total_ns, sum_ns: total_ns, self_ns, max_ns: total_ns };
                seen.push(Seen { listed: Listed { lane: LaneId { track, lane }, slice }, path, total });
            }
        }
    }
    seen
}

/// Totals by the row that `row_of` gives a slice's path. A slice adds no total time if an ancestor has its row.
fn rows(seen: &[Seen], row_of: impl Fn(&[NameId]) -> Option<NameId>) -> Totals {
    sum(seen.iter().filter_map(|Seen { path, total, .. }| {
        let row = row_of(path)?;
        let is_inner = (1..path.len()).any(|up| row_of(&path[up..]) == Some(row));
        Some((row, Total { total_ns: if is_inner { 0 } else { total.total_ns }, ..*total }))
    }))
}

fn without_self(totals: Totals) -> Totals {
    totals.into_iter().map(|(name, total)| (name, Total { self_ns: 0, ..total })).collect()
}

fn sum(parts: impl Iterator<Item = (NameId, Total)>) -> Totals {
    let mut by_name = BTreeMap::<_, Total>::new();
    parts.for_each(|(name, total)| by_name.entry(name).or_default().add(total));
    by_name.into_iter().collect()
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn totals_are_those_of_the_clipped_slices_and_count_recursion_once(given in random_trace()) {
        let trace = given.build();
        let expected = rows(&seen(&trace, given.range), |path| Some(path[0]));
        #[cfg(feature = "parallel")]
        prop_assert_eq!(&scope(&trace, given.range).totals_parallel(), &expected);
        prop_assert_eq!(run(async |pace| scope(&trace, given.range).totals(pace).await.unwrap()), expected);
    }

    #[test]
    fn what_other_ranges_left_remembered_changes_no_total(given in random_trace(), other in (0..400i64, 0..400i64)) {
        let trace = given.build();
        for range in [TimeRange { from: other.0, to: other.0 + other.1 }, TimeRange::ALL, given.range] {
            let expected = rows(&seen(&trace, range), |path| Some(path[0]));
            prop_assert_eq!(run(async |pace| scope(&trace, range).totals(pace).await.unwrap()), expected);
        }
    }

    #[test]
    fn several_names_as_one_row_count_no_time_twice(given in random_trace()) {
        let trace = given.build();
        let is_counted = |name: &str, _| name.starts_with('a');
        let seen = seen(&trace, given.range);
        let row_of = |path: &[NameId]| is_counted(trace.timeline.names.get(path[0]), SearchField::Name).then_some(NameId(0));
        let matches = run(async |pace| trace.timeline.find(&[SearchField::Name], &is_counted, pace).await);
        let found = run(async |pace| scope(&trace, given.range).total_of(&matches, pace).await);
        prop_assert_eq!(Vec::from_iter(found.map(|found| (NameId(0), found.0))), without_self(rows(&seen, row_of)));
        prop_assert!(found.is_none_or(|(total, longest)| given.range.clip(&longest.slice) == total.max_ns));
    }

    #[test]
    fn callers_and_callees_are_the_parents_and_children(given in random_trace()) {
        let trace = given.build();
        let Some(name) = trace.timeline.names.find("a") else { return Ok(()) };
        let seen = seen(&trace, given.range);
        let related = |own: usize, other: usize| {
            without_self(rows(&seen, |path| (path.len() > 1 && path[own] == name).then(|| path[other])))
        };
        let own = without_self(rows(&seen, |path| (path[0] == name).then_some(name)));
        let found = run(async |pace| scope(&trace, given.range).neighbours(&is_named(&trace, name), pace).await.unwrap());
        prop_assert_eq!((found.callers, found.callees), (related(0, 1), related(1, 0)));
        prop_assert_eq!(found.own, own.first().map_or(Total::default(), |own| own.1));
    }

    #[test]
    fn any_page_of_a_list_is_that_of_the_sorted_slices(given in random_trace(), first in 0..60usize, rows in 0..200usize) {
        let trace = given.build();
        let scope = scope(&trace, given.range);
        let test = |slice: &Slice| trace.timeline.name_of(slice.label) != "c";
        let mut expected: Vec<_> = seen(&trace, given.range).iter().map(|s| s.listed).filter(|l| test(&l.slice)).collect();
        for order in [SliceOrder::Start, SliceOrder::Latest, SliceOrder::End, SliceOrder::Longest, SliceOrder::Shortest] {
            expected.sort_by_key(|&Listed { lane, slice }| match order {
                SliceOrder::Start | SliceOrder::Latest => (slice.start_ns, -slice.end_ns, lane, Reverse(0), slice.ordinal),
                SliceOrder::End => (slice.end_ns, -slice.start_ns, lane, Reverse(slice.depth), slice.ordinal),
                SliceOrder::Longest => (-slice.duration_ns(), slice.start_ns, lane, Reverse(0), slice.ordinal),
                SliceOrder::Shortest => (slice.duration_ns(), slice.start_ns, lane, Reverse(0), slice.ordinal),
            });
            if order == SliceOrder::Latest {
                expected.reverse();
            }
            let listing = Listing { scope: &scope, test: &test, order };
            let ranks = run(async |pace| listing.ranks(pace).await);
            prop_assert_eq!(ranks.total() as usize, expected.len());
            let page = run(async |pace| listing.page(&ranks, first as u64..(first + rows) as u64, pace).await);
            prop_assert_eq!(page, Vec::from_iter(expected.iter().copied().skip(first).take(rows)), "{:?}", order);
            if order == SliceOrder::Start {
                for other in seen(&trace, TimeRange::ALL).iter().step_by(17).map(|seen| seen.listed) {
                    let place = |Listed { lane, slice }| (slice.start_ns, -slice.end_ns, lane, slice.ordinal);
                    let before = expected.iter().filter(|&&listed| place(listed) < place(other)).count();
                    prop_assert_eq!(run(async |pace| listing.rank_of(&ranks, other, pace).await) as usize, before);
                }
                for time_ns in expected.iter().take(9).map(|listed| listed.slice.end_ns).chain([-1, i64::MAX]) {
                    let before = expected.iter().filter(|listed| listed.slice.start_ns < time_ns).count();
                    prop_assert_eq!(run(async |pace| listing.rank_at(&ranks, time_ns, pace).await) as usize, before);
                }
            }
        }
    }

    #[test]
    fn buckets_and_percentiles_agree_with_the_sorted_durations(given in random_trace(), most in 1..50usize) {
        let trace = given.build();
        let Some(name) = trace.timeline.names.find("a") else { return Ok(()) };
        let named = seen(&trace, given.range).into_iter().filter(|seen| seen.path[0] == name);
        let mut sorted: Vec<_> = named.map(|seen| seen.listed.slice.duration_ns()).collect();
        sorted.sort();
        let durations = run(async |pace| scope(&trace, given.range).durations(&is_named(&trace, name), pace).await);
        for percent in [0, 50, 90, 99, 100] {
            let exact = sorted.get((sorted.len() * percent).div_ceil(100).max(1) - 1);
            prop_assert_eq!(durations.percentile_ns(percent as u64), exact.copied());
        }
        let buckets = durations.histogram(most);
        prop_assert!(buckets.len() <= most && buckets.windows(2).all(|pair| pair[0].max_ns + 1 == pair[1].min_ns));
        prop_assert_eq!(buckets.iter().map(|bucket| bucket.count as usize).sum::<usize>(), sorted.len());
        for bucket in buckets {
            let inside = sorted.iter().filter(|duration_ns| (bucket.min_ns..=bucket.max_ns).contains(duration_ns));
            prop_assert_eq!(bucket.count as usize, inside.count());
        }
    }

    #[test]
    fn highlights_are_a_view_of_the_hits_alone(given in random_trace(), shift in 0..14u32) {
        prop_assume!(given.range.from < given.range.to);
        let trace = given.build();
        let timeline = &trace.timeline;
        let passes = |text: &str| text == "B" || text.contains('1');
        let matches = run(async |pace| timeline.find(&[SearchField::Name, SearchField::Args], &|text, _| passes(text), pace).await);
        let highlights = run(async |pace| scope(&trace, TimeRange::ALL).highlights(&matches, u64::MAX, pace).await).unwrap();
        for (id, track) in timeline.tracks() {
            let mut hits = Vec::new();
            for (lane, slice) in track.lanes().iter().flat_map(|lane| lane.iter().map(move |slice| (lane, slice))) {
                let args = timeline.args.reader().texts(slice.args).concat();
                let row = lane.first_row() + slice.depth;
                if (passes(timeline.name_of(slice.label)) || passes(&args)) && (1..30).contains(&row) {
                    hits.push(Slice { depth: row, ..slice });
                }
            }
            let cells = by_depth(highlights.view(id, 1..30, given.range, shift));
            prop_assert_eq!(cells, slow_view(&hits, given.range, shift, given.origin_ns));
        }
    }
}

#[test]
fn totals_remembered_from_one_range_are_right_for_the_next() {
    let frame = |start_ns| [("frame", start_ns, start_ns + 9), ("call", start_ns + 2, start_ns + 5)];
    let mut slices: Vec<_> = (0..300).flat_map(|index| frame(index * 10)).collect();
    slices.extend([("level", 500, 2500), ("frame", 600, 2400), ("call", 700, 2000), ("call", 1280, 1280)]);
    let layout = Layout { page_edges: 4, batch_slices: 99 };
    let trace = build_files(layout, 0, &[&|timeline| _ = add_thread(timeline, "main", &slices)]);
    for (from, to) in [(3, 2000), (0, 3000), (0, 1280), (1, 1281), (640, 2499), (633, 1923), (-9, 9000), (700, 2501)] {
        let range = TimeRange { from, to };
        let expected = rows(&seen(&trace, range), |path| Some(path[0]));
        assert_eq!(run(async |pace| scope(&trace, range).totals(pace).await.unwrap()), expected, "{range:?}");
    }
}

#[test]
fn hits_too_many_to_copy_give_no_highlights() {
    let trace = build(|timeline| _ = add_thread(timeline, "main", &[("a", 0, 1); 99]));
    let matches = run(async |pace| trace.timeline.find(&[SearchField::Name], &|_, _| true, pace).await);
    assert!(run(async |pace| scope(&trace, TimeRange::ALL).highlights(&matches, 999, pace).await).is_none());
}

#[test]
fn a_page_is_found_deep_in_a_burst_that_fills_one_bucket() {
    let mut slices: Vec<_> = (0..50_000).map(|start_ns| ("burst", start_ns, start_ns + 1)).collect();
    slices.push(("much later", 1 << 50, 1 << 50));
    let trace = build(|timeline| _ = add_thread(timeline, "main", &slices));
    let scope = scope(&trace, TimeRange::ALL);
    for order in [SliceOrder::Start, SliceOrder::End, SliceOrder::Longest] {
        let listing = Listing { scope: &scope, test: &|_| true, order };
        let page = run(async |pace| listing.page(&listing.ranks(pace).await, 49_998..50_009, pace).await);
        assert_eq!(Vec::from_iter(page.iter().map(|listed| listed.slice.start_ns)), [49_998, 49_999, 1 << 50]);
    }
}

#[test]
fn crowded_percentiles_are_at_most_a_thousandth_too_high() {
    let slices: Vec<_> = (1..=10_000).map(|index| ("a", index << 24, (index << 24) + 1_000_000 + index * 7)).collect();
    let trace = build(|timeline| _ = add_thread(timeline, "main", &slices));
    let name = trace.timeline.names.find("a").unwrap();
    let durations = run(async |pace| scope(&trace, TimeRange::ALL).durations(&is_named(&trace, name), pace).await);
    assert!((1_035_000..=1_036_035).contains(&durations.percentile_ns(50).unwrap()));
    assert_eq!([0, 100].map(|percent| durations.percentile_ns(percent)), [Some(1_000_007), Some(1_070_000)]);
}
