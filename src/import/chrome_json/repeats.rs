//! Slices in which a recorder repeats time that other slices have: its own sums and copies.

use std::collections::BTreeMap;

use super::event::Event;
use crate::timeline::{TimelineBuilder, TrackId, TrackKind};

/// PyTorch's span over the whole recording.
const RECORDING: &str = "Trace";
/// A range on the CPU, which PyTorch draws again over the kernels that it launched.
const GPU_ANNOTATION: &str = "gpu_user_annotation";
/// The actions that Bazel lists again as its critical path.
const CRITICAL_PATH: &str = "critical path component";
/// clang sums each name.
const TOTAL: &str = "Total ";

/// Whether slices with this name and category need a closer look.
pub(super) fn may_repeat(name: &str, category: &str) -> bool {
    name.starts_with(TOTAL) || matches!(category, RECORDING | GPU_ANNOTATION | CRITICAL_PATH)
}

#[derive(Default)]
pub(super) struct Repeats {
    /// By the stream that they lie over.
    annotations: BTreeMap<TrackId, TrackId>,
}

impl Repeats {
    /// Where a slice of this thread belongs.
    pub fn track_of(&mut self, event: &Event, thread: TrackId, timeline: &mut TimelineBuilder) -> TrackId {
        let track = match &*event.category.text() {
            GPU_ANNOTATION => *self.annotations.entry(thread).or_insert_with(|| {
                let group = timeline.track_mut(thread).group;
                timeline.add_late_track(group, "", TrackKind::Thread)
            }),
            // The others have threads of their own.
            CRITICAL_PATH => thread,
            RECORDING if event.pid.text() == "Spans" => thread,
            _ if event.name.text().starts_with(TOTAL) && !event.args.get("avg ms").is_absent() => thread,
            _ => return thread,
        };
        timeline.track_mut(track).repeats = true;
        track
    }

    /// To be called once the threads have their names.
    pub fn name_tracks(&self, timeline: &mut TimelineBuilder) {
        for (&stream, &track) in &self.annotations {
            let name = timeline.track_mut(stream).name;
            timeline.rename_track(track, &format!("{} annotations", timeline.names.get(name).trim_end()));
            timeline.track_mut(track).beside = Some(stream);
        }
    }
}
