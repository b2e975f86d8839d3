//! Chromium's frames. The compositor reports each as an async `PipelineReporter`, from vsync to presentation.

use hashbrown::HashMap;

use crate::import::codec::json::Value;
use crate::import::common::keyed::Keyed;
use crate::import::common::trace_event::Event;
use crate::timeline::{Label, LabelId, TimelineBuilder, TrackId, TrackKind};

pub(super) const REPORTER: &str = "PipelineReporter";

#[derive(Debug, Default)]
pub(super) struct Frames {
    /// By process and id.
    open: HashMap<String, (i64, LabelId, Vec<u8>)>,
    tracks: Keyed<TrackId>,
}

impl Frames {
    /// Takes the begin or end of a reporter.
    pub fn add(&mut self, event: &Event, timeline: &mut TimelineBuilder) {
        let key = format!("{} {}", event.group.0, event.id.text);
        if event.phase == b'b' {
            self.open.extend(
                label(Value(event.args), timeline).map(|label| (key, (event.time_ns, label, event.args.into()))),
            );
        } else if let Some((start_ns, label, args)) = self.open.remove(&key).filter(|open| open.0 <= event.time_ns) {
            let make = || timeline.add_track(event.group, "Frames", TrackKind::Frames);
            let track = *self.tracks.get(&[event.group.0], &[], make);
            timeline.add_slice(track, label, start_ns, event.time_ns, &args);
        }
    }
}

/// `None` for a vsync at which there was nothing to draw, and for a second report of the same frame.
fn label(args: Value, timeline: &mut TimelineBuilder) -> Option<LabelId> {
    let [report, older_report] = args.pick(["frame_reporter", "chrome_frame_reporter"]);
    let [state, frame_type] = report.or(older_report).pick(["state", "frame_type"]);
    let (name, color) = match &*state.text() {
        _ if frame_type.text() == "FORKED" => return None,
        "STATE_NO_UPDATE_DESIRED" => return None,
        "STATE_DROPPED" => ("Dropped frame", Some(super::colors::color("terrible"))),
        "STATE_PRESENTED_PARTIAL" => ("Partly presented frame", Some(super::colors::color("bad"))),
        _ => ("Frame", None),
    };
    let label = Label { color, ..timeline.plain_label(name, "frame") };
    Some(timeline.labels.intern(label))
}
