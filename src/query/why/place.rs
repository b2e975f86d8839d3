//! Slices found by their times, and the places that answers lead to.

use super::answer::Place;
use crate::query::prelude::*;
use crate::study::Pause;
use crate::timeline::analysis::{LaneId, Listed};
use crate::timeline::{Lane, Slice, SliceRef, TimeRange, Timeline, Track, TrackId};
use crate::trace::Trace;

pub fn time_of(slice: &Slice) -> TimeRange {
    TimeRange { from: slice.start_ns, to: slice.end_ns }
}

pub fn length(time: TimeRange) -> i64 {
    time.to - time.from
}

/// What two ranges share. It has no length if they are apart.
pub fn shared(a: TimeRange, b: TimeRange) -> TimeRange {
    let from = a.from.max(b.from);
    TimeRange { from, to: a.to.min(b.to).max(from) }
}

pub fn reference(lane: LaneId, slice: &Slice) -> SliceRef {
    SliceRef { track: lane.track, lane: lane.lane, ordinal: slice.ordinal }
}

/// For an id that the trace itself gave.
pub fn track(timeline: &Timeline, id: TrackId) -> &Track {
    timeline.track(id).expect("a track of this trace")
}

pub fn file_of(timeline: &Timeline, id: TrackId) -> usize {
    timeline.group(track(timeline, id).group).file
}

pub fn lane(timeline: &Timeline, id: LaneId) -> &Lane {
    &track(timeline, id.track).lanes()[id.lane as usize]
}

/// Without that of instants.
pub fn slice_lanes(timeline: &Timeline, id: TrackId) -> impl Iterator<Item = (LaneId, &Lane)> {
    let track = track(timeline, id);
    let lanes = (0..).map(move |lane| LaneId { track: id, lane }).zip(track.lanes());
    lanes.skip(track.holds_instants(0).into())
}

/// The slices that are open at a moment or begin at it, outermost first.
pub fn slices_at(timeline: &Timeline, track: TrackId, time_ns: i64) -> Vec<Listed> {
    let mut found = Vec::new();
    for (id, lane) in slice_lanes(timeline, track) {
        lane.task(TimeRange { from: time_ns, to: time_ns + 1 })
            .for_each(|&slice, _| found.push(Listed { lane: id, slice }));
    }
    found
}

/// The outermost slice with exactly this time.
pub fn slice_with(timeline: &Timeline, track: TrackId, time: TimeRange) -> Option<Listed> {
    slices_at(timeline, track, time.from).into_iter().find(|found| time_of(&found.slice) == time)
}

/// The slices that cover more than half of a time, outermost first.
pub fn slices_over(timeline: &Timeline, track: TrackId, time: TimeRange) -> Vec<Listed> {
    let mut found = slices_at(timeline, track, time.from + length(time) / 2);
    found.retain(|found| length(shared(time_of(&found.slice), time)) > length(time) / 2);
    found
}

impl Place {
    pub(super) fn of_range(timeline: &Timeline, id: TrackId, time: TimeRange, name: &str) -> Self {
        let track = track(timeline, id);
        Self {
            slice: None,
            name: name.to_owned(),
            track: timeline.names.get(track.name).to_owned(),
            track_id: id.0,
            tid: track.tid,
            start_ns: Ns(time.from),
            end_ns: Ns(time.to),
            duration_ns: Ns(length(time)),
            unfinished: false,
        }
    }

    pub(super) fn of(timeline: &Timeline, Listed { lane, slice }: &Listed) -> Self {
        let range = Self::of_range(timeline, lane.track, time_of(slice), timeline.name_of(slice.label));
        Self { slice: Some(reference(*lane, slice)), unfinished: slice.unfinished, ..range }
    }

    pub(super) fn of_ref(timeline: &Timeline, id: SliceRef) -> Option<Self> {
        let lane = LaneId { track: id.track, lane: id.lane };
        Some(Self::of(timeline, &Listed { lane, slice: timeline.slice(id)? }))
    }

    pub(super) fn of_pause(trace: &Trace, pause: &Pause) -> Self {
        Self::at(&trace.timeline, pause.track, pause.time, trace.study.names.get(pause.name))
    }

    /// The slice with this time, or else the range.
    pub(super) fn at(timeline: &Timeline, track: TrackId, time: TimeRange, name: &str) -> Self {
        let slice = slice_with(timeline, track, time);
        slice.map_or_else(|| Self::of_range(timeline, track, time, name), |slice| Self::of(timeline, &slice))
    }
}
