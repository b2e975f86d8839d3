//! Android's frame timeline: when each frame was due and when it came, with SurfaceFlinger's verdict on it.

use hashbrown::HashMap;

use super::context::Context;
use super::processes::{ProcessId, Processes};
use super::schema::frame_timeline_event::*;
use super::schema::{jank_type, present_type};
use crate::base::warnings::WarningKind;
use crate::import::Recording;
use crate::import::codec::protobuf::{Field, named};
use crate::import::common::kernel::drawing::Drawing;
use crate::study::{Episode, EpisodeKind, Fault, Jank};
use crate::timeline::{Label, LabelId, TimeRange, TrackId, TrackKind};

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

const COMPOSITOR_BITS: u64 =
    jank_type::SF_SCHEDULING | jank_type::SF_CPU_DEADLINE_MISSED | jank_type::SF_GPU_DEADLINE_MISSED;

/// For each frame: its episode and its work, in lists that double.
const EPISODE_BYTES: u64 = 256;

fn causes_in(jank: u64) -> String {
    let causes = (1..).zip(JANK_CAUSES).filter(|(bit, _)| jank >> bit & 1 == 1).map(|(_, cause)| cause);
    causes.collect::<Vec<_>>().join(", ")
}

/// What is known of a frame that was really drawn.
#[derive(Clone, Copy)]
struct Verdict {
    process: ProcessId,
    token: i64,
    /// Without the bit that means none.
    jank: u64,
    is_apps: bool,
    is_dropped: bool,
}

struct OpenFrame {
    track: TrackId,
    label: LabelId,
    start_ns: i64,
    args: Vec<u8>,
    verdict: Option<Verdict>,
}

#[derive(Default)]
pub struct FrameTimeline {
    open_by_cookie: HashMap<u64, OpenFrame>,
    /// They wait for the marks that did their work.
    drawn: Vec<(TrackId, TimeRange, Verdict)>,
}

impl FrameTimeline {
    pub fn read(&mut self, event: Field, context: &mut Context) -> Option<()> {
        let (time_ns, boundary) = (context.time_ns()?, event.fields().next()?);
        let [cookie, token, pid, layer, present, jank] = boundary.pick(match boundary.number {
            EXPECTED_DISPLAY_FRAME_START | ACTUAL_DISPLAY_FRAME_START | FRAME_END => {
                named! { cookie = 1, token = 2, pid = 3, _ = 0, present_type = 4, jank_type = 7 }
            }
            EXPECTED_SURFACE_FRAME_START | ACTUAL_SURFACE_FRAME_START => {
                named! { cookie = 1, token = 2, pid = 4, layer_name = 5, present_type = 6, jank_type = 9 }
            }
            _ => return None,
        });
        let Context { timeline, processes, args, .. } = context;
        match self.open_by_cookie.remove(&cookie.value) {
            Some(frame) => {
                timeline.add_slice(frame.track, frame.label, frame.start_ns, time_ns, &frame.args);
                let time = TimeRange { from: frame.start_ns, to: time_ns };
                let is_kept = time_ns >= timeline.keep_from_ns();
                self.drawn.extend(frame.verdict.filter(|_| is_kept).map(|verdict| (frame.track, time, verdict)));
            }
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
        let (token, jank) = (token.value as i64, jank.value & !jank_type::NONE);
        let (name, color) = match jank {
            _ if !is_actual => ("Expected frame", None),
            0 => ("Frame", None),
            causes if causes & !STUFFING_BITS == 0 => ("Delayed frame", Some(DELAYED_COLOR)),
            _ => ("Janky frame", Some(MISSED_COLOR)),
        };
        let shown = match present.value {
            present_type::LATE => "late",
            present_type::EARLY => "early",
            present_type::DROPPED => "never",
            _ => "",
        };
        args.start().key("token").signed(token);
        for (key, text) in [("layer", &*layer.text()), ("jank", &causes_in(jank)), ("shown", shown)] {
            if !text.is_empty() {
                args.key(key).text(text);
            }
        }
        let group = processes.active_group(pid.int32(), timeline);
        let (track_name, kind) =
            if is_actual { ("Frames", TrackKind::Frames) } else { ("Expected frames", TrackKind::Runtime) };
        let track = processes.named_track(group, track_name, kind, timeline);
        timeline.track_mut(track).flat = is_actual;
        let verdict = is_actual.then(|| Verdict {
            process: processes.by_pid(pid.int32(), timeline),
            token,
            jank,
            is_apps: boundary.number == ACTUAL_SURFACE_FRAME_START,
            is_dropped: present.value == present_type::DROPPED || jank & jank_type::DROPPED != 0,
        });
        let label = Label { color, ..timeline.plain_label(name, "frame") };
        let (label, args) = (timeline.labels.intern(label), args.finish().to_vec());
        self.open_by_cookie.insert(cookie.value, OpenFrame { track, label, start_ns: time_ns, args, verdict });
        Some(())
    }

    pub fn bytes_to_finish(&self) -> u64 {
        self.drawn.len() as u64 * EPISODE_BYTES
    }

    pub fn finish(self, drawing: &mut Drawing, processes: &mut Processes, out: &mut Recording) {
        let mut open: Vec<_> = self.open_by_cookie.into_iter().collect();
        open.sort_unstable_by_key(|(cookie, _)| *cookie);
        for (_, frame) in open {
            out.timeline.add_unfinished_slice(frame.track, frame.label, frame.start_ns, &frame.args);
        }
        drawing.sort();
        for (track, time, Verdict { process, token, jank, is_apps, is_dropped }) in self.drawn {
            let is_own = jank & if is_apps { jank_type::APP_DEADLINE_MISSED } else { COMPOSITOR_BITS } != 0;
            let jank = (jank & !STUFFING_BITS != 0).then(|| Jank {
                fault: if is_own { Fault::Own } else { Fault::Other },
                reason: out.study.names.intern(&causes_in(jank & !STUFFING_BITS)),
            });
            drawing.count_frame(is_apps.then_some(process), is_own);
            let kind = EpisodeKind::Frame { number: u64::try_from(token).ok(), jank, is_dropped };
            out.study.episodes.push(Episode { track, time, kind, work: drawing.work_of(process, token, processes) });
        }
    }
}
