//! Adds each process's track of frames, which is filled once all is read, at the end of its first frame.

use hashbrown::HashSet;

use crate::import::codec::json::Value;
use crate::import::common::chromium::{FRAMES_TRACK, opens_frames_track};
use crate::import::common::trace_event::Event;
use crate::timeline::{TimelineBuilder, TrackGroupId, TrackKind};

#[derive(Debug, Default)]
pub(super) struct Frames {
    /// By process and id.
    open: HashSet<String>,
    with_track: HashSet<TrackGroupId>,
}

impl Frames {
    /// Takes the begin or end of a reporter.
    pub fn add(&mut self, event: &Event, timeline: &mut TimelineBuilder) {
        if self.with_track.contains(&event.group) {
            return;
        }
        let key = format!("{} {}", event.group.0, event.id.text);
        if event.phase == b'b' {
            self.open.extend(opens_frames_track(Value(event.args)).then_some(key));
        } else if self.open.remove(&key) {
            self.with_track.insert(event.group);
            timeline.add_track(event.group, FRAMES_TRACK, TrackKind::Frames);
        }
    }
}
