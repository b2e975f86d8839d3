//! Thread states as they are drawn. A strip costs its pixels, however many states there are.

use crate::base::limits::MAX_TIME_NS;
use crate::query::prelude::*;
use crate::timeline::{TimeRange, TrackId};

/// More than any screen shows.
const MAX_STRIPS: usize = 1 << 10;
const MAX_PIXELS: u32 = 1 << 14;

#[derive(Debug, Deserialize, Tsify)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct StateStripsQuery {
    from_ns: Ns,
    to_ns: Ns,
    pixels: u32,
    tracks: Vec<TrackId>,
}

/// Blocks in time order, track by track. A block is one state, or several that are each narrower than a pixel.
#[derive(Debug, Default, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct StateStrips {
    /// Where each track's blocks end in the columns below.
    track_ends: Uint32Array,
    start_ns: Float64Array,
    end_ns: Float64Array,
    /// The one that took most of the block: 0 running, 1 runnable, 2 sleeping, 3 blocked.
    states: Uint8Array,
    /// Four for each block: each state's share of it, in 255ths.
    shares: Uint8Array,
    /// 1 where it holds several states.
    merged: Uint8Array,
}

impl Query for StateStripsQuery {
    type Answer = StateStrips;

    async fn answer(self, trace: &OpenTrace, _: &Pace) -> Result<StateStrips> {
        if self.tracks.len() > MAX_STRIPS {
            return Err(Error::usage(format!("a view has at most {MAX_STRIPS} strips")));
        }
        let range = TimeRange { from: self.from_ns.0, to: self.to_ns.0 };
        let span_ns = range.to.saturating_sub(range.from).min(MAX_TIME_NS);
        let shift = (span_ns / i64::from(self.pixels.clamp(1, MAX_PIXELS))).max(1).ilog2();
        let mut strips = StateStrips::default();
        for track in self.tracks {
            for block in trace.timeline.states_of(track).map_or(Vec::new(), |states| states.view(range, shift)) {
                strips.start_ns.0.push(block.start_ns as f64);
                strips.end_ns.0.push(block.end_ns as f64);
                strips.states.0.push(block.totals.largest() as u8);
                let sum_ns = block.totals.sum() as f64;
                strips.shares.0.extend(block.totals.0.map(|ns| (ns as f64 / sum_ns * 255.0).round() as u8));
                strips.merged.0.push(block.is_merged.into());
            }
            strips.track_ends.0.push(strips.states.0.len() as u32);
        }
        Ok(strips)
    }
}
