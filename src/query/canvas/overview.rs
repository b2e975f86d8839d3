//! The outline of the trace, or of one group: how many slices are open, on all its tracks together, in each pixel.

use super::{Drawing, MAX_PIXELS, bucket_shift, within_trace};
use crate::query::prelude::*;
use crate::query::timeline::{Pattern, highlights};
use crate::timeline::analysis::Highlights;
use crate::timeline::{Drawable, DrawnTrack, Timeline, TrackKind};

/// Deeper rows would let one runaway recursion flatten everything else.
const COUNTED_ROWS: u32 = 64;

/// A track may decode a whole page to give a single cell.
const TRACK_WORK: usize = 200;

const WORK_PER_PAUSE: usize = 20_000;

#[derive(Debug, Deserialize, Tsify)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct OverviewQuery {
    from_ns: Ns,
    to_ns: Ns,
    pixels: u32,
    group: Option<u32>,
    /// Counts only its hits, each as at least a bucket long. Only for a trace that has loaded.
    search: Option<Pattern>,
    /// Reads only so many tracks, evenly chosen: a quick estimate while a file loads.
    max_tracks: Option<usize>,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    from_ns: Ns,
    to_ns: Ns,
    /// The mean number of open slices in each pixel. A merged block counts as open throughout, as it is drawn.
    load: Float32Array,
}

impl Query for OverviewQuery {
    type Answer = Overview;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Overview> {
        let Some(pattern) = &self.search else { return self.draw(&trace.timeline, pace).await };
        match &*highlights(trace, pattern, pace).await? {
            Some(hits) => Ok(self.outline(&trace.timeline, Some(hits), pace).await),
            None => Ok(self.outline(&Timeline::default(), None, pace).await),
        }
    }
}

impl Drawing for OverviewQuery {
    async fn draw(self, timeline: &dyn Drawable, pace: &Pace) -> Result<Overview> {
        Ok(self.outline(timeline, None, pace).await)
    }
}

impl OverviewQuery {
    async fn outline(&self, timeline: &dyn Drawable, hits: Option<&Highlights>, pace: &Pace) -> Overview {
        let (from_ns, to_ns, pixels) = (self.from_ns, self.to_ns, self.pixels.clamp(1, MAX_PIXELS));
        let range = within_trace(timeline, from_ns, Ns(to_ns.0.saturating_add(1)));
        let shift = bucket_shift(from_ns, to_ns, pixels);
        let pixels_per_ns = f64::from(pixels) / to_ns.0.saturating_sub(from_ns.0).max(1) as f64;
        // The load's change from pixel to pixel, so that a long slice costs no more than a short one.
        let mut changes = vec![0.0; pixels as usize + 2];
        let mut change_at = |time_ns: i64, change: f64| {
            let x = (time_ns.saturating_sub(from_ns.0) as f64 * pixels_per_ns).clamp(0.0, pixels.into());
            changes[x as usize] += change * (1.0 - x.fract());
            changes[x as usize + 1] += change * x.fract();
        };

        let least_ns = if hits.is_some() { 1 << shift } else { 0 };
        let is_counted = |track: &DrawnTrack| {
            let is_work = hits.is_some() || !track.info.repeats;
            self.group.map_or(is_work, |group| group == track.info.group.0) && track.rows > 0
        };
        let tracks: Vec<_> = timeline.drawn_tracks().filter(|(_, track)| is_counted(track)).collect();
        let stride = tracks.len().div_ceil(self.max_tracks.unwrap_or(usize::MAX).max(1)).max(1);
        let (mut work, duration_ns) = (0, timeline.duration_ns());
        for (index, (id, track)) in tracks.iter().enumerate().step_by(stride) {
            let cells = match hits {
                Some(hits) => hits.view(*id, 0..track.rows, range, shift),
                None => timeline.cells(*id, 0..counted_rows(track), range, shift),
            };
            for cell in &cells {
                let start_ns = cell.start_ns.min(duration_ns - least_ns);
                change_at(start_ns, 1.0);
                change_at(cell.end_ns.max(start_ns + least_ns), -1.0);
            }
            work += cells.len() + TRACK_WORK;
            if work >= WORK_PER_PAUSE {
                work = 0;
                pace.pause(index as f64 / tracks.len() as f64).await;
            }
        }
        let load = changes[..pixels as usize].iter().scan(0.0, |load, change| {
            *load += change;
            Some(f64::max(*load, 0.0) as f32)
        });
        Overview { from_ns, to_ns, load: Column(load.collect()) }
    }
}

fn counted_rows(track: &DrawnTrack) -> u32 {
    match track.info.kind {
        // Spans that wait side by side are no sign of work, however many they are.
        TrackKind::Async | TrackKind::Runtime => 1 + u32::from(track.has_instants),
        _ => COUNTED_ROWS,
    }
}
