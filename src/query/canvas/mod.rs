//! Questions that the drawn timeline asks.
//!
//! `tracks`, `view`, `labels` and `overview` also answer while a file loads. The others name single slices, which have
//! their ids only once it has loaded.

pub(super) mod arguments;
mod children;
mod details;
mod frames;
mod overview;
mod step;
mod texts;
mod tracks;
mod view;

use children::{Children, ChildrenQuery};
use details::{SliceDetails, SliceQuery};
use frames::{Frames, FramesQuery};
use overview::{Overview, OverviewQuery};
use serde_json::Value;
use step::{PickQuery, StepQuery};
use texts::{LabelTexts, LabelsQuery};
use tracks::{TrackList, TracksQuery};
use view::{View, ViewQuery};

use crate::base::limits::MAX_TIME_NS;
use crate::base::steps::{self};
use crate::query::prelude::*;
use crate::query::{Encoding, job};
use crate::timeline::analysis::{LaneId, Listed};
use crate::timeline::{Drawable, Lane, Slice, SliceRef, TimeRange, Timeline, Track, TrackId};

commands! { CanvasCommands:
    "tracks": TracksQuery => TrackList,
    "view": ViewQuery => View,
    "labels": LabelsQuery => LabelTexts,
    "overview": OverviewQuery => Overview,
    "pick": PickQuery => Option<SliceRef>,
    "step": StepQuery => Option<SliceRef>,
    "slice": SliceQuery => SliceDetails,
    "children": ChildrenQuery => Children,
    "frames": FramesQuery => Frames,
}

/// A question that can be answered while files are still being read.
trait Drawing: Query {
    async fn draw(self, timeline: &dyn Drawable, pace: &Pace) -> Result<Self::Answer>;
}

/// Answers one of the four questions that need no finished trace.
pub fn preview<E: Encoding>(timeline: &dyn Drawable, command: &str, options: &Value) -> Result<E> {
    fn draw<Q: Drawing, E: Encoding>(timeline: &dyn Drawable, options: &Value) -> Result<E> {
        let query: Q = job::decode(options)?;
        job::encode(&steps::run(async |pace| query.draw(timeline, pace).await)?)
    }
    match command {
        "tracks" => draw::<TracksQuery, E>(timeline, options),
        "view" => draw::<ViewQuery, E>(timeline, options),
        "labels" => draw::<LabelsQuery, E>(timeline, options),
        "overview" => draw::<OverviewQuery, E>(timeline, options),
        _ => Err(Error::usage(format!("\"{command}\" has no answer until the trace has loaded"))),
    }
}

/// About a millisecond of scanning.
const PAGES_PER_PAUSE: usize = 16;

/// Wider than any screen.
const MAX_PIXELS: u32 = 1 << 14;

/// A slice with what surrounds it.
struct Found<'a> {
    track: &'a Track,
    lane: &'a Lane,
    slice: Slice,
    /// Outermost first.
    ancestors: Vec<Slice>,
}

impl SliceRef {
    /// Another slice of the same lane.
    fn beside(self, slice: &Slice) -> Self {
        Self { ordinal: slice.ordinal, ..self }
    }

    pub(super) fn listed(self, timeline: &Timeline) -> Result<Listed> {
        Ok(Listed { lane: LaneId { track: self.track, lane: self.lane }, slice: self.find(timeline)?.slice })
    }

    fn find(self, timeline: &Timeline) -> Result<Found<'_>> {
        let missing = || Error::not_found("this trace has no such slice");
        let track = find_track(timeline, self.track.0)?;
        let lane = track.lanes().get(self.lane as usize).ok_or_else(missing)?;
        let mut ancestors = lane.with_ancestors(self.ordinal);
        Ok(Found { track, lane, slice: ancestors.pop().ok_or_else(missing)?, ancestors })
    }
}

fn find_track(timeline: &Timeline, id: u32) -> Result<&Track> {
    timeline.track(TrackId(id)).ok_or_else(|| no_track(id))
}

fn no_track(id: u32) -> Error {
    Error::not_found(format!("this trace has no track {id}"))
}

/// The part of a range in which the trace has events; its last moment is included.
fn within_trace(timeline: &dyn Drawable, from: Ns, to: Ns) -> TimeRange {
    let end_ns = timeline.duration_ns().saturating_add(1);
    let from = from.0.clamp(0, end_ns);
    TimeRange { from, to: to.0.clamp(from, end_ns) }
}

/// The widest power of two of nanoseconds that is no wider than a pixel, as its exponent.
fn bucket_shift(from: Ns, to: Ns, pixels: u32) -> u32 {
    let span_ns = to.0.saturating_sub(from.0).min(MAX_TIME_NS);
    (span_ns / i64::from(pixels.clamp(1, MAX_PIXELS))).max(1).ilog2()
}
