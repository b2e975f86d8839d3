//! Finding one slice: under the pointer, or next to another.

use std::ops::ControlFlow;

use super::{Found, PAGES_PER_PAUSE, find_track, within_trace};
use crate::query::prelude::*;
use crate::timeline::{Slice, SliceRef, TimeRange, TrackId};

/// The longest slice on a row that touches a range.
#[derive(Debug, Deserialize, Tsify)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct PickQuery {
    track: u32,
    row: u32,
    from_ns: Ns,
    to_ns: Ns,
}

impl Query for PickQuery {
    type Answer = Option<SliceRef>;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Option<SliceRef>> {
        let track = find_track(&trace.timeline, self.track)?;
        let index = track.lane_at(self.row);
        let Some(lane) = track.lanes().get(index) else { return Ok(None) };
        let depth = self.row - lane.first_row();
        let mut longest: Option<Slice> = None;
        for part in lane.task(within_trace(&trace.timeline, self.from_ns, self.to_ns)).split(PAGES_PER_PAUSE) {
            part.for_each(|slice, _| {
                if slice.depth == depth && longest.is_none_or(|longest| slice.duration_ns() > longest.duration_ns()) {
                    longest = Some(*slice);
                }
            });
            pace.pause(0.0).await;
        }
        Ok(longest.map(|slice| SliceRef { track: TrackId(self.track), lane: index as u32, ordinal: slice.ordinal }))
    }
}

#[derive(Clone, Copy, Debug, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub enum StepTo {
    Parent,
    /// The first one.
    Child,
    /// On the same row: a sibling, or after the last of those a cousin.
    Next,
    Previous,
}

#[derive(Debug, Deserialize, Tsify)]
#[serde(deny_unknown_fields)]
pub struct StepQuery {
    slice: SliceRef,
    to: StepTo,
}

impl Query for StepQuery {
    type Answer = Option<SliceRef>;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Option<SliceRef>> {
        let found = self.slice.find(&trace.timeline)?;
        let reached = match self.to {
            StepTo::Parent => found.ancestors.last().copied(),
            StepTo::Child => found.lane.slice(found.slice.ordinal + 1).filter(|next| next.depth > found.slice.depth),
            StepTo::Next => next_on_row(&found, pace).await,
            StepTo::Previous => previous_on_row(&found, pace).await,
        };
        Ok(reached.map(|slice| self.slice.beside(&slice)))
    }
}

async fn next_on_row(Found { lane, slice: from, .. }: &Found<'_>, pace: &Pace) -> Option<Slice> {
    for part in lane.task(TimeRange { from: from.end_ns, ..TimeRange::ALL }).split(PAGES_PER_PAUSE) {
        let search = part.by_start(|slice, _| match slice.depth == from.depth && slice.ordinal > from.ordinal {
            true => ControlFlow::Break(*slice),
            false => ControlFlow::Continue(()),
        });
        if let ControlFlow::Break(next) = search {
            return Some(next);
        }
        pace.pause(0.0).await;
    }
    None
}

async fn previous_on_row(Found { lane, slice: from, .. }: &Found<'_>, pace: &Pace) -> Option<Slice> {
    let is_earlier = |slice: &Slice| slice.depth == from.depth && slice.ordinal < from.ordinal;
    for part in lane.task(TimeRange { to: from.start_ns + 1, ..TimeRange::ALL }).split(PAGES_PER_PAUSE).rev() {
        // A long sibling is known from the opening stack, without a walk back through its descendants.
        let mut previous = part.opening_stack().into_iter().find(is_earlier);
        part.for_each(|slice, _| {
            if is_earlier(slice) {
                previous = Some(*slice);
            }
        });
        if previous.is_some() {
            return previous;
        }
        pace.pause(0.0).await;
    }
    None
}
