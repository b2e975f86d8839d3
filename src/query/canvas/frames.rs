//! How long frames took, over the whole trace: the worst of each pixel, and the worst of all.

use super::{MAX_PIXELS, find_track};
use crate::base::names::NameId;
use crate::base::steps::in_chunks;
use crate::query::prelude::*;
use crate::query::why::frames::{FrameList, JudgedFrame};
use crate::study::Fault;
use crate::timeline::{SliceRef, TrackId};

const WORST_LISTED: usize = 20;

/// The frames are a track's slices of one name; without a name, those of a track of frames, or another's outermost.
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
    /// For each pixel in which frames start, the worst.
    bars: Vec<Frame>,
    /// The program's own janky frames first, and then by length.
    worst: Vec<Frame>,
}

#[derive(Debug, Serialize, Tsify)]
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
    /// The recorder's reason, if it gives one.
    jank: Option<String>,
}

impl Query for FramesQuery {
    type Answer = Frames;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Frames> {
        find_track(&trace.timeline, self.track)?;
        let name = self.name.map(|name| trace.timeline.names.find(&name));
        if name == Some(None) {
            return Ok(Frames::default());
        }
        let list = FrameList::of(trace, TrackId(self.track), name.flatten(), pace).await?;
        let pixels = self.pixels.clamp(1, MAX_PIXELS);
        let pixel_ns = trace.timeline.duration_ns() / i64::from(pixels) + 1;
        let (mut bars, mut worst) = (vec![None::<JudgedFrame>; pixels as usize], Vec::<JudgedFrame>::new());
        let (mut total_ns, mut slow) = (0.0, 0);
        in_chunks(list.frames.len(), &pace.part(1.0, 1.0), &mut |indexes| {
            for &frame in &list.frames[indexes] {
                (total_ns, slow) = (total_ns + frame.peer.duration_ns as f64, slow + u64::from(frame.is_slow));
                let bar = &mut bars[(frame.start_ns / pixel_ns) as usize];
                if bar.is_none_or(|bar| frame.badness() > bar.badness()) {
                    *bar = Some(frame);
                }
                worst.insert(worst.partition_point(|worse| worse.badness() >= frame.badness()), frame);
                worst.truncate(WORST_LISTED);
            }
        })
        .await;
        let row = |frame: JudgedFrame| Frame {
            slice: frame.peer.slice,
            start_ns: Ns(frame.start_ns),
            duration_ns: Ns(frame.peer.duration_ns),
            unfinished: frame.unfinished,
            slow: frame.is_slow,
            fault: frame.jank.map(|jank| jank.fault),
            jank: frame
                .jank
                .filter(|jank| jank.reason != NameId::EMPTY)
                .map(|jank| trace.study.names.get(jank.reason).into()),
        };
        Ok(Frames {
            count: list.frames.len() as u64,
            mean_ns: Ns((total_ns / list.frames.len().max(1) as f64).round() as i64),
            typical_ns: Ns(list.typical_ns),
            slow,
            dropped: list.dropped,
            bars: bars.into_iter().flatten().map(row).collect(),
            worst: worst.into_iter().map(row).collect(),
        })
    }
}
