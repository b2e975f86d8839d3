//! Page-range tasks.

use std::ops::ControlFlow;

use proptest::prelude::*;
use tideroot::timeline::{PageTask, Slice, SliceEdge};

use crate::support::seeded;
use crate::traces::{lanes, random_trace, touches};

/// An edge, its slice, and how many ancestors came with it.
type Report = (SliceEdge, Slice, usize);

fn slow_edges(slices: impl Iterator<Item = Slice>) -> Vec<Report> {
    let (mut edges, mut open) = (Vec::new(), Vec::<Slice>::new());
    for next in slices.map(Some).chain([None]) {
        while let Some(slice) = open.pop_if(|open| next.is_none_or(|next| open.depth >= next.depth)) {
            edges.push((SliceEdge::Exit, slice, open.len()));
        }
        edges.extend(next.map(|slice| (SliceEdge::Enter, slice, open.len())));
        open.extend(next);
    }
    edges
}

/// Stops after `most` reports. With `only`, it uses the visit by start or by end.
fn reports(tasks: &[PageTask], only: Option<SliceEdge>, most: usize) -> Vec<Report> {
    let mut reports = Vec::new();
    let mut note = |edge, slice: &Slice, ancestors: &[Slice]| {
        assert!(ancestors.iter().all(|outer| outer.start_ns <= slice.start_ns && slice.end_ns <= outer.end_ns));
        reports.push((edge, *slice, ancestors.len()));
        if reports.len() == most { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let _ = tasks.iter().try_for_each(|task| match only {
        None => task.edges(&mut note),
        Some(SliceEdge::Enter) => task.by_start(|slice, ancestors| note(SliceEdge::Enter, slice, ancestors)),
        Some(SliceEdge::Exit) => task.by_end(|slice, ancestors| note(SliceEdge::Exit, slice, ancestors)),
    });
    reports
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_split_reports_what_one_pass_does_and_stops_when_told(
        given in random_trace(),
        (coarse, fine) in (1..30usize, 1..8usize),
        most in prop_oneof![1..50usize, Just(usize::MAX)],
    ) {
        for lane in lanes(&given.build()) {
            let all = slow_edges(lane.iter().filter(|slice| touches(given.range, slice)));
            let whole = lane.task(given.range);
            let parts: Vec<_> = whole.clone().split(coarse).flat_map(|part| part.split(fine)).collect();
            let pages: Vec<_> = (0..).map_while(|index| whole.part(index)).collect();
            for only in [None, Some(SliceEdge::Enter), Some(SliceEdge::Exit)] {
                let wanted = all.iter().filter(|report| only.is_none_or(|edge| edge == report.0));
                let expected: Vec<_> = wanted.copied().take(most).collect();
                for tasks in [std::slice::from_ref(&whole), &parts, &pages] {
                    prop_assert_eq!(&reports(tasks, only, most), &expected);
                }
            }
        }
    }

    #[test]
    fn the_parts_of_a_coarse_level_count_each_slice_once(given in random_trace(), each in 1..70usize, shift in 0..14u32) {
        for lane in lanes(&given.build()) {
            let range = lane.on_grid(given.range, shift);
            let count = |part: PageTask| {
                let mut count = 0;
                part.cells(shift, 0..u32::MAX).each(&mut |cell| count += cell.count);
                count
            };
            let starting = lane.iter().filter(|slice| (range.from..range.to).contains(&slice.start_ns));
            prop_assert_eq!(lane.task(range).split(each).map(count).sum::<u32>() as usize, starting.count());
        }
    }
}
