//! The outline of the whole trace: how many slices are open, on all tracks together, in each stretch of time.

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::view::depths_on;
use super::{MAX_PIXELS, bucket_shift, clock_offset_ns, shifted};
use crate::error::Result;
use crate::query::{Column, Ns, Query};
use crate::steps::Pace;
use crate::timeline::TimeRange;
use crate::trace::Trace;

/// Deeper rows would let one runaway recursion flatten everything else.
const COUNTED_ROWS: u32 = 64;

/// A lane may decode a whole page to give a single cell.
const LANE_WORK: usize = 200;

const WORK_PER_PAUSE: usize = 20_000;

#[derive(Debug, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct OverviewQuery {
    pixels: u32,
    /// Reads only so many tracks, evenly chosen: a quick estimate while a file loads.
    #[tsify(optional)]
    max_tracks: Option<usize>,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    duration_ns: Ns,
    /// The mean number of open slices in each pixel. A merged block counts as open throughout, as it is drawn.
    #[tsify(type = "Float32Array")]
    load: Column<f32>,
}

impl Query for OverviewQuery {
    type Answer = Overview;

    async fn answer(self, trace: &Trace, pace: &Pace) -> Result<Overview> {
        let timeline = &trace.timeline;
        let (duration_ns, pixels) = (timeline.duration_ns(), self.pixels.clamp(1, MAX_PIXELS));
        let shift = bucket_shift(Ns(0), Ns(duration_ns), pixels);
        let pixels_per_ns = f64::from(pixels) / duration_ns.max(1) as f64;
        // The load's change from pixel to pixel, so that a long slice costs no more than a short one.
        let mut changes = vec![0.0; pixels as usize + 2];
        let mut change_at = |time_ns: i64, change: f64| {
            let x = (time_ns as f64 * pixels_per_ns).clamp(0.0, pixels.into());
            changes[x as usize] += change * (1.0 - x.fract());
            changes[x as usize + 1] += change * x.fract();
        };

        let tracks: Vec<_> = timeline.tracks().map(|(_, track)| track).filter(|track| track.rows() > 0).collect();
        let stride = tracks.len().div_ceil(self.max_tracks.unwrap_or(usize::MAX).max(1)).max(1);
        let mut work = 0;
        for (index, track) in tracks.iter().enumerate().step_by(stride) {
            let offset_ns = clock_offset_ns(timeline, track);
            let range = shifted(TimeRange { from: 0, to: duration_ns.saturating_add(1) }, offset_ns);
            for (_, lane) in track.lanes_on(0..COUNTED_ROWS) {
                let cells = lane.view(range, shift, depths_on(lane, 0..COUNTED_ROWS));
                for cell in &cells {
                    change_at(cell.start_ns - offset_ns, 1.0);
                    change_at(cell.end_ns - offset_ns, -1.0);
                }
                work += cells.len() + LANE_WORK;
                if work >= WORK_PER_PAUSE {
                    work = 0;
                    pace.pause(index as f64 / tracks.len() as f64).await;
                }
            }
        }
        let load = changes[..pixels as usize].iter().scan(0.0, |load, change| {
            *load += change;
            Some(f64::max(*load, 0.0) as f32)
        });
        Ok(Overview { duration_ns: Ns(duration_ns), load: Column(load.collect()) })
    }
}
