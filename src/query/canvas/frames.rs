//! How long frames took, over the whole trace: the worst of each pixel, and the worst of all.

use super::{MAX_PIXELS, PAGES_PER_PAUSE, find_track};
use crate::query::prelude::*;
use crate::study::Fault;
use crate::timeline::{Slice, SliceRef, TimeRange, TrackId};

const WORST_LISTED: usize = 20;

/// The frames are a track's slices of one name; without a name, its outermost ones.
#[derive(Debug, Deserialize, Tsify)]
#[serde(deny_unknown_fields)]
pub struct FramesQuery {
    track: u32,
    name: Option<String>,
    pixels: u32,
}

#[derive(Debug, Default, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Frames {
    count: u64,
    mean_ns: Ns,
    /// The median.
    typical_ns: Ns,
    /// How many are `slow`.
    slow: u64,
    /// Frames that were never shown. They are in none of the other figures.
    dropped: u64,
    /// For each pixel in which frames start, the longest.
    bars: Vec<Frame>,
    /// Longest first.
    worst: Vec<Frame>,
}

#[derive(Clone, Copy, Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Frame {
    slice: SliceRef,
    start_ns: Ns,
    duration_ns: Ns,
    /// It had lasted so long when its file ended.
    unfinished: bool,
    /// The recorder calls it janky or, where that passes no verdicts, it is far longer than the others.
    slow: bool,
    fault: Option<Fault>,
}

impl Query for FramesQuery {
    type Answer = Frames;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Frames> {
        let timeline = &trace.timeline;
        let track = find_track(timeline, self.track)?;
        let name = self.name.map(|name| timeline.names.find(&name));
        let is_named = |slice: &Slice| name.is_none_or(|name| name == Some(timeline.labels.get(slice.label).name));
        let pixels = self.pixels.clamp(1, MAX_PIXELS);
        let pixel_ns = timeline.duration_ns() / i64::from(pixels) + 1;

        let mut frames = Frames::default();
        let mut bars: Vec<Option<Frame>> = vec![None; pixels as usize];
        let (mut total_ns, mut read) = (0.0, 0);
        let slices: f64 = track.lanes().iter().map(|lane| f64::from(lane.count())).sum();
        for (index, lane) in track.lanes().iter().enumerate().filter(|(index, _)| !track.holds_instants(*index)) {
            // A frame inside a frame would count the same time twice.
            let mut open_frame_depth = None;
            for part in lane.task(TimeRange::ALL).split(PAGES_PER_PAUSE) {
                part.for_each(|slice, _| {
                    read += 1u64;
                    open_frame_depth.take_if(|depth| slice.depth <= *depth);
                    if open_frame_depth.is_some() || !is_named(slice) {
                        return;
                    }
                    open_frame_depth = Some(slice.depth);
                    let frame = Frame {
                        slice: SliceRef { track: TrackId(self.track), lane: index as u32, ordinal: slice.ordinal },
                        start_ns: Ns(slice.start_ns),
                        duration_ns: Ns(slice.duration_ns()),
                        unfinished: slice.unfinished,
                        slow: false,
                        fault: None,
                    };
                    frames.count += 1;
                    total_ns += slice.duration_ns() as f64;
                    let bar = &mut bars[(slice.start_ns / pixel_ns) as usize];
                    if bar.is_none_or(|bar| frame.duration_ns > bar.duration_ns) {
                        *bar = Some(frame);
                    }
                    let rank = frames.worst.partition_point(|worse| worse.duration_ns >= frame.duration_ns);
                    frames.worst.insert(rank, frame);
                    frames.worst.truncate(WORST_LISTED);
                });
                pace.pause(read as f64 / slices).await;
            }
        }
        frames.mean_ns = Ns((total_ns / frames.count.max(1) as f64).round() as i64);
        frames.bars = bars.into_iter().flatten().collect();
        Ok(frames)
    }
}
