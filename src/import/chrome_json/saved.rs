//! What a saved range says beyond the format, so that it opens as it was. Other viewers pass over all of it.
//!
//! ```text
//! { "ph": "M", "name": "tideroot_process", "pid", "args": SavedProcess }
//! { "ph": "M", "name": "tideroot_track", "pid", "tid", "args": SavedTrack }
//! { "ph": "M", "name": "tideroot_lane", "pid", "tid", "args": { "of": tid } }
//! { "ph": "M", "name": "tideroot_samples", "pid", "tid", "args": SavedSamples }
//! { "ph": "M", "name": "tideroot_screenshot", "ts", "args": { "snapshot": base64 } }
//! on slices: "dur" whatever their phase, "tideroot_unfinished": true, "tideroot_color": "#rrggbb"
//! ```

use serde::{Deserialize, Serialize};

use super::event::Event;
use crate::timeline::{CounterUnit, LabelId, TimeRange, TimelineBuilder, TrackId, TrackKind};

#[derive(Deserialize, Serialize)]
pub struct SavedProcess {
    pub name: String,
    pub order: [i64; 2],
    /// As it was recorded.
    pub pid: Option<i64>,
    /// The URL of the web page that it shows.
    pub page: Option<String>,
}

#[derive(Deserialize, Serialize)]
pub struct SavedTrack {
    pub name: String,
    pub kind: TrackKind,
    pub order: [i64; 2],
    /// As it was recorded.
    pub tid: Option<i64>,
    /// The `tid` of that track in this file.
    pub beside: Option<u64>,
    pub repeats: bool,
    pub flat: bool,
    pub unit: Option<CounterUnit>,
}

/// Adds an event of a saved track. False for one that means the same on any thread.
pub(super) fn add(
    event: &Event,
    time_ns: i64,
    track: TrackId,
    label: LabelId,
    args: &[u8],
    timeline: &mut TimelineBuilder,
) -> bool {
    match (event.phase, event.duration_ns) {
        // They are for other viewers, and are drawn again from the samples.
        (b'X', _) if timeline.track_mut(track).kind == TrackKind::Samples => {}
        (b'X' | b'B' | b'b', Some(duration_ns)) => {
            let time = TimeRange { from: time_ns, to: time_ns.saturating_add(duration_ns) };
            match event.is_unfinished {
                true => timeline.add_cut_slice(track, label, time, args),
                false => timeline.add_slice(track, label, time.from, time.to, args),
            }
        }
        (b'e', _) => {}
        (b'C', _) => timeline.add_counter_value(track, time_ns, event.args.get("value").float().unwrap_or(f64::NAN)),
        _ => return false,
    }
    true
}
