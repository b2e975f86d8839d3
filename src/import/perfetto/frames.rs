//! Frames, from Android's frame timeline and from Chromium's compositor.
//!
//! ```text
//! FrameTimelineEvent   the start of a display's frame, 1 expected or 2 actual {1 cookie, 2 token, 3 pid, 7 jank},
//!                      of an app's, 3 expected or 4 actual {1 cookie, 2 token, 4 pid, 5 layer, 9 jank},
//!                      or 5 an end {1 cookie}
//! frame report         1 state (0 nothing to draw, 1 presented, 2 in part, 3 dropped), 13 type (0 a second report)
//! ```

use hashbrown::HashMap;

use super::merged::Entry;
use super::packets::Context;
use super::processes::Processes;
use super::tracks::{NodeId, Tracks};
use crate::base::warnings::WarningKind;
use crate::import::Recording;
use crate::import::codec::protobuf::{Field, message};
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
const STUFFING_BITS: u64 = 128 | 512;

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
    args_bytes: u64,
}

impl FrameTimeline {
    pub fn read(&mut self, event: Field, context: &mut Context) -> Option<()> {
        let (time_ns, edge) = (context.time_ns()?, event.fields().next()?);
        let [cookie, token, pid, layer, jank] = edge.pick(match edge.number {
            1 | 2 | 5 => [1, 2, 3, 0, 7],
            3 | 4 => [1, 2, 4, 5, 9],
            _ => return None,
        });
        let Context { timeline, processes, args, .. } = context;
        let ended = self.open_by_cookie.remove(&cookie.value);
        self.args_bytes -= ended.as_ref().map_or(0, |frame| frame.args.len() as u64);
        match ended {
            Some(frame) => timeline.add_slice(frame.track, frame.label, frame.start_ns, time_ns, &frame.args),
            None if edge.number == 5 => {
                context.warnings.note(
                    WarningKind::UnmatchedEnd,
                    "Ends of frames with no start were skipped",
                    context.offset,
                );
            }
            None => {}
        }
        if edge.number == 5 {
            return Some(());
        }
        let is_actual = edge.number.is_multiple_of(2);
        let (name, color) = match jank.value & !1 {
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
        let frame = OpenFrame {
            track,
            label: frame_label(name, color, timeline),
            start_ns: time_ns,
            args: args.finish().to_vec(),
        };
        self.args_bytes += frame.args.len() as u64;
        self.open_by_cookie.insert(cookie.value, frame);
        Some(())
    }

    pub fn finish(&mut self, out: &mut Recording) {
        let mut open: Vec<_> = self.open_by_cookie.drain().collect();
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
                let [state, kind] = message(report.unwrap_or_default()).pick([1, 13]);
                if (1..=3).contains(&state.value) && kind.unsigned() != Some(0) {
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

    pub fn finish(&mut self, tracks: &mut Tracks, processes: &mut Processes, timeline: &mut TimelineBuilder) {
        for report in self.finished.drain(..).filter(|report| report.start_ns <= report.end_ns) {
            let group = tracks.row(report.node, processes, timeline).group;
            let track = processes.named_track(group, "Frames", TrackKind::Frames, timeline);
            let label = match report.state {
                1 => frame_label("Frame", None, timeline),
                2 => frame_label("Partly presented frame", Some(DELAYED_COLOR), timeline),
                _ => frame_label("Dropped frame", Some(MISSED_COLOR), timeline),
            };
            timeline.add_slice(track, label, report.start_ns, report.end_ns, &[]);
        }
    }
}
