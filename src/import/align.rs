//! Puts the files of a trace on one clock.
//!
//! Recordings that ran at the same time by their clocks keep their distance; any other is aligned at its start. A file
//! without events, such as a heap dump, gets its place from the wall clock of the first recording that has one.

use crate::base::limits::MAX_TIME_NS;
use crate::timeline::{TimeRange, TimelineBuilder};
use crate::trace::FileInfo;

pub(super) fn assign_origins(files: &mut [FileInfo], timeline: &TimelineBuilder) {
    // Each extent on the wall clock where it can be, marked as such: only like clocks are compared.
    let shifted = |index: usize, TimeRange { from, to }| {
        let shift = i128::from(files[index].wall_clock_ns.unwrap_or(0));
        (files[index].wall_clock_ns.is_some(), i128::from(from) + shift, i128::from(to) + shift, index)
    };
    let mut extents: Vec<_> =
        (0..files.len()).filter_map(|index| Some(shifted(index, timeline.extent(index)?))).collect();
    extents.sort_unstable();

    let mut cluster: Option<(bool, i128, i128)> = None;
    for (on_wall, from, to, index) in extents {
        let overlapping = |&(wall, start, end): &_| wall == on_wall && from <= end && to - start <= MAX_TIME_NS.into();
        let (_, start, end) = cluster.filter(overlapping).unwrap_or((on_wall, from, to));
        cluster = Some((on_wall, start, end.max(to)));
        files[index].origin_ns = Some((start - i128::from(files[index].wall_clock_ns.unwrap_or(0))) as i64);
    }

    let start_on_wall = files.iter().find_map(|file| file.wall_clock_ns?.checked_add(file.origin_ns?));
    for file in files.iter_mut().filter(|file| file.origin_ns.is_none()) {
        file.origin_ns = start_on_wall.zip(file.wall_clock_ns).and_then(|(start, zero)| start.checked_sub(zero));
    }
}
