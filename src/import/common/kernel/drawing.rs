//! The slices in which Android draws frames, and the app that a recording is about.
//!
//! Since Android 12 their names end in the token of their frame. Without the frame timeline, a frame is a
//! `Choreographer#doFrame` together with the `DrawFrame` that it hands to the render thread.

use super::index::{Index, find_or_add};
use super::processes::{ProcessId, Processes, ThreadId};
use crate::base::sort;
use crate::import::Recording;
use crate::study::{Episode, EpisodeKind, Subject, Work};
use crate::timeline::{TimeRange, TrackKind};

/// They draw in nearly every recording, whatever it was made for.
const SYSTEM_PROGRAMS: [&str; 5] = ["system_server", "systemui", "ndroid.systemu", "launcher", "surfaceflinger"];

/// A frame has two or three. A token that many more slices end in means something else.
const MAX_PARTS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stage {
    /// Input, animation, layout and recording, on the thread of the views.
    Views,
    Rendering,
    /// SurfaceFlinger's.
    Composing,
}

#[derive(Clone, Copy)]
pub struct Part {
    stage: Stage,
    token: Option<i64>,
    thread: ThreadId,
    start_ns: i64,
    end_ns: Option<i64>,
}

impl Part {
    /// `None` for any other mark, such as `Choreographer#doFrame - resynced to 7`.
    pub fn of(mark: &str, thread: ThreadId, start_ns: i64) -> Option<Self> {
        let mut words = mark.split(' ');
        let stage = match words.next()? {
            "Choreographer#doFrame" => Stage::Views,
            "DrawFrame" | "DrawFrames" => Stage::Rendering,
            "commit" | "composite" | "onMessageInvalidate" | "onMessageRefresh" => Stage::Composing,
            _ => return None,
        };
        let token = words.next().map(str::parse).transpose().ok()?;
        (token.is_some() || stage != Stage::Composing).then_some(Self { stage, token, thread, start_ns, end_ns: None })
    }

    fn work(&self, processes: &mut Processes) -> Work {
        Work::Slice { thread: processes.thread(self.thread).marked_track(), start_ns: self.start_ns }
    }
}

/// What speaks for a process as the one under study.
#[derive(Clone, Copy)]
struct App {
    process: ProcessId,
    late_frames: u64,
    frames: u64,
    view_passes: u64,
}

#[derive(Default)]
pub struct Drawing {
    /// The packages that the recorder was told to trace.
    pub chosen_apps: Vec<String>,
    parts: Vec<Part>,
    apps: Vec<App>,
    app_by_process: Index,
    has_frame_timeline: bool,
}

impl Drawing {
    pub(super) fn add(&mut self, part: Part) -> usize {
        self.parts.push(part);
        self.parts.len() - 1
    }

    pub(super) fn end(&mut self, part: usize, time_ns: i64) {
        self.parts[part].end_ns = Some(time_ns);
    }

    fn app(&mut self, process: ProcessId) -> &mut App {
        let new = || App { process, late_frames: 0, frames: 0, view_passes: 0 };
        let place = find_or_add(&mut self.app_by_process, (process.index() as u64, 0), &mut self.apps, new);
        &mut self.apps[place]
    }

    /// Call once all marks have been followed, before [`Self::work_of`].
    pub fn sort(&mut self) {
        sort::by_numbers(&mut self.parts, |part| (part.token.unwrap_or(i64::MIN), part.start_ns));
    }

    /// The slices of a process that carry a frame's token, in order.
    pub fn work_of(&self, process: ProcessId, token: i64, processes: &mut Processes) -> Vec<Work> {
        let from_token = &self.parts[self.parts.partition_point(|part| part.token < Some(token))..];
        // All apps that draw for one refresh of the display share its token.
        let parts = from_token.iter().take_while(|part| part.token == Some(token)).take(MAX_PARTS * MAX_PARTS);
        let own = |part: &Part| (processes.thread(part.thread).process == Some(process)).then(|| part.work(processes));
        parts.filter_map(own).take(MAX_PARTS).collect()
    }

    /// Counts a frame of the frame timeline: an app's, or else the compositor's.
    pub fn count_frame(&mut self, app: Option<ProcessId>, is_late_by_own_fault: bool) {
        self.has_frame_timeline = true;
        if let Some(app) = app.map(|process| self.app(process)) {
            app.frames += 1;
            app.late_frames += u64::from(is_late_by_own_fault);
        }
    }

    /// Call once the processes have their names.
    pub fn finish(mut self, processes: &mut Processes, out: &mut Recording) {
        let parts = std::mem::take(&mut self.parts).into_iter().filter(|part| part.stage != Stage::Composing);
        let mut parts: Vec<_> = parts.filter_map(|part| Some((processes.thread(part.thread).process?, part))).collect();
        sort::by_numbers(&mut parts, |(process, part)| (process.index() as i64, part.start_ns));
        for (index, (process, views)) in parts.iter().enumerate().filter(|(_, (_, part))| part.stage == Stage::Views) {
            self.app(*process).view_passes += 1;
            if !self.has_frame_timeline && (index == 0 || out.spare_bytes() > 0) {
                let later = parts[index + 1..].iter().take(MAX_PARTS).take_while(|(other, _)| other == process);
                add_frame(*process, views, &mut later.map(|(_, part)| part), processes, out);
            }
        }
        if !processes.has_adopted() {
            out.study.subjects.extend(self.subject(processes, out));
        }
    }

    fn subject(&mut self, processes: &mut Processes, out: &Recording) -> Option<Subject> {
        let chosen = processes.busiest_of(&self.chosen_apps, &out.timeline.names);
        let rank = |app: &&App| {
            let name = out.timeline.names.get(processes.name_of(app.process));
            let is_users = !SYSTEM_PROGRAMS.iter().any(|part| name.contains(part));
            (is_users, app.late_frames, app.frames, app.view_passes)
        };
        let process = chosen.or_else(|| self.apps.iter().max_by_key(rank).map(|app| app.process))?;
        let main_thread = processes.main_thread(process).map(|thread| processes.thread(thread).marked_track());
        Some(Subject { process: processes.process(process).group, main_thread })
    }
}

fn add_frame(
    process: ProcessId,
    views: &Part,
    later: &mut dyn Iterator<Item = &Part>,
    processes: &mut Processes,
    out: &mut Recording,
) {
    let Some(views_end_ns) = views.end_ns else { return };
    let (mut time, mut work) = (TimeRange { from: views.start_ns, to: views_end_ns }, vec![views.work(processes)]);
    // The views' thread waits until the render thread has begun.
    for part in later.filter(|part| part.stage == Stage::Rendering && part.start_ns <= views_end_ns) {
        time.to = time.to.max(part.end_ns.unwrap_or(time.to));
        work.push(part.work(processes));
    }
    let group = processes.process(process).group;
    let track = processes.late(|processes| processes.named_track(group, "Frames", TrackKind::Frames, out.timeline));
    out.timeline.track_mut(track).flat = true;
    let label = out.timeline.label("Frame", "frame");
    out.timeline.add_slice(track, label, time.from, time.to, &[]);
    let kind = EpisodeKind::Frame { number: None, jank: None, is_dropped: false };
    out.study.episodes.push(Episode { track, time, kind, work });
}
