//! Frames, from Android's frame timeline and from Chromium's compositor.

use hashbrown::HashMap;

use super::context::Context;
use super::merged::Entry;
use super::processes::Processes;
use super::schema::frame_timeline_event::*;
use super::schema::{frame_state, frame_type, jank_type};
use super::tracks::{NodeId, Tracks};
use super::waiting::add_waiting;
use crate::base::warnings::WarningKind;
use crate::import::Recording;
use crate::import::codec::protobuf::{Field, message, named, pick};
use crate::timeline::{Label, LabelId, TimelineBuilder, TrackId, TrackKind};

const MISSED_COLOR: u32 = 0xb4_0000;
const DELAYED_COLOR: u32 = 0xb4_7d00;

/// By their bit from 1. Bit 0 means no jank.
const JANK_CAUSES: [&str; 10] = [
    "SurfaceFlinger scheduling",
    "prediction error",
    "display HAL",
    "SurfaceFlinger CPU deadline missed",
    "SurfaceFlinger GPU deadline missed",
    "app deadline missed",
    "buffer stuffing",
    "unknown",
    "SurfaceFlinger stuffing",
    "dropped",
];

/// Stuffing delays frames without making them stutter.
const STUFFING_BITS: u64 = jank_type::BUFFER_STUFFING | jank_type::SF_STUFFING;

fn frame_label(name: &str, color: Option<u32>, timeline: &mut TimelineBuilder) -> LabelId {
    let label = Label { color, ..timeline.plain_label(name, "frame") };
    timeline.labels.intern(label)
}

struct OpenFrame {
    track: TrackId,
    label: LabelId,
    start_ns: i64,
    args: Vec<u8>,
}

#[derive(Default)]
pub struct FrameTimeline {
    open_by_cookie: HashMap<u64, OpenFrame>,
}

impl FrameTimeline {
    pub fn read(&mut self, event: Field, context: &mut Context) -> Option<()> {
        let (time_ns, boundary) = (context.time_ns()?, event.fields().next()?);
        let [cookie, token, pid, layer, jank] = boundary.pick(match boundary.number {
            EXPECTED_DISPLAY_FRAME_START | ACTUAL_DISPLAY_FRAME_START | FRAME_END => {
                named! { cookie = 1, token = 2, pid = 3, _ = 0, jank_type = 7 }
            }
            EXPECTED_SURFACE_FRAME_START | ACTUAL_SURFACE_FRAME_START => {
                named! { cookie = 1, token = 2, pid = 4, layer_name = 5, jank_type = 9 }
            }
            _ => return None,
        });
        let Context { timeline, processes, args, .. } = context;
        match self.open_by_cookie.remove(&cookie.value) {
            Some(frame) => timeline.add_slice(frame.track, frame.label, frame.start_ns, time_ns, &frame.args),
            None if boundary.number == FRAME_END => {
                let cause = "Ends of frames with no start were skipped";
                context.warnings.note(WarningKind::UnmatchedEnd, cause, context.offset);
            }
            None => {}
        }
        if boundary.number == FRAME_END {
            return Some(());
        }
        let is_actual = matches!(boundary.number, ACTUAL_DISPLAY_FRAME_START | ACTUAL_SURFACE_FRAME_START);
        let (name, color) = match jank.value & !jank_type::NONE {
            _ if !is_actual => ("Expected frame", None),
            0 => ("Frame", None),
            causes if causes & !STUFFING_BITS == 0 => ("Delayed frame", Some(DELAYED_COLOR)),
            _ => ("Janky frame", Some(MISSED_COLOR)),
        };
        args.start().key("token").signed(token.value as i64);
        let causes = (1..).zip(JANK_CAUSES).filter(|(bit, _)| jank.value >> bit & 1 == 1).map(|(_, cause)| cause);
        for (key, text) in [("layer", &*layer.text()), ("jank", &causes.collect::<Vec<_>>().join(", "))] {
            if !text.is_empty() {
                args.key(key).text(text);
            }
        }
        let group = processes.active_group(pid.int32(), timeline);
        let (track_name, kind) =
            if is_actual { ("Frames", TrackKind::Frames) } else { ("Expected frames", TrackKind::Runtime) };
        let track = processes.named_track(group, track_name, kind, timeline);
        let (label, args) = (frame_label(name, color, timeline), args.finish().to_vec());
        self.open_by_cookie.insert(cookie.value, OpenFrame { track, label, start_ns: time_ns, args });
        Some(())
    }

    pub fn finish(self, out: &mut Recording) {
        let mut open: Vec<_> = self.open_by_cookie.into_iter().collect();
        open.sort_unstable_by_key(|(cookie, _)| *cookie);
        for (_, frame) in open {
            out.timeline.add_unfinished_slice(frame.track, frame.label, frame.start_ns, &frame.args);
        }
    }
}

#[derive(Clone, Copy)]
struct Report {
    node: NodeId,
    state: u8,
    start_ns: i64,
    end_ns: i64,
}

/// The compositor writes a frame all at once: a slice that carries the report, with its stages inside.
#[derive(Default)]
pub struct CompositorFrames {
    /// Each with how many of its slices are open.
    open: Vec<(Report, u32)>,
    finished: Vec<Report>,
}

/// Only writers that were interrupted in the middle of a frame have one open.
const MAX_OPEN_REPORTS: usize = 32;

impl CompositorFrames {
    #[inline]
    pub fn follow(&mut self, node: NodeId, time_ns: i64, entry: Entry, report: Option<&[u8]>) {
        match (entry, self.open.iter().position(|open| open.0.node == node)) {
            (Entry::Begin(_), None) if report.is_some() => {
                pick! { message(report.unwrap_or_default()) => state = 1, frame_type = 13 }
                let was_wanted = (frame_state::PRESENTED_ALL..=frame_state::DROPPED).contains(&state.value);
                // A forked report is the second of its frame.
                if was_wanted && frame_type.unsigned() != Some(frame_type::FORKED) {
                    self.open.drain(..self.open.len().saturating_sub(MAX_OPEN_REPORTS));
                    self.open.push((Report { node, state: state.value as u8, start_ns: time_ns, end_ns: time_ns }, 1));
                }
            }
            (Entry::Begin(_), Some(index)) => self.open[index].1 += 1,
            (Entry::End, Some(index)) if self.open[index].1 > 1 => self.open[index].1 -= 1,
            (Entry::End, Some(index)) => self.finished.push(Report { end_ns: time_ns, ..self.open.remove(index).0 }),
            _ => {}
        }
    }

    pub fn waiting_count(&self) -> usize {
        self.finished.len()
    }

    pub async fn finish(mut self, tracks: &mut Tracks, processes: &mut Processes, out: &mut Recording<'_>) {
        self.finished.retain(|report| report.start_ns <= report.end_ns);
        add_waiting(self.finished.len(), out, &mut |index, timeline| {
            let report = self.finished[index];
            let group = tracks.placement(report.node, processes, timeline).group;
            let track = processes.named_track(group, "Frames", TrackKind::Frames, timeline);
            let label = match report.state.into() {
                frame_state::PRESENTED_ALL => frame_label("Frame", None, timeline),
                frame_state::PRESENTED_PARTIAL => frame_label("Partly presented frame", Some(DELAYED_COLOR), timeline),
                _ => frame_label("Dropped frame", Some(MISSED_COLOR), timeline),
            };
            timeline.add_slice(track, label, report.start_ns, report.end_ns, &[]);
        })
        .await;
    }
}
