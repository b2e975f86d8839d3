//! Frames. The compositor reports each as a `PipelineReporter`, from the display's refresh to presentation.
//!
//! When the main thread is late, a frame has a second, forked report, and every refresh that passes meanwhile is a
//! dropped frame of its own. A stall is so one long frame above many short ones.

use hashbrown::HashMap;

use super::events::{self, Kind};
use super::process::Process;
use crate::base::sort;
use crate::base::steps::Pace;
use crate::base::text::grouped;
use crate::import::codec::json::Value;
use crate::study::page::FrameCounts;
use crate::study::{Episode, EpisodeKind, Fault, Jank, Study, Work};
use crate::timeline::{DerivedSlice, PageTask, Slice, TimeRange, Timeline, TrackGroupId, TrackKind};

pub const REPORTER: &str = "PipelineReporter";

/// Importers add an empty track of this name, which is filled here.
pub const FRAMES_TRACK: &str = "Frames";

/// For a process whose system reports frames too, as Android does.
const SECOND_TRACK: &str = "Compositor frames";

const CATEGORY: &str = "frame";

/// The worst comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    Dropped,
    Partial,
    Presented,
}

const LOOKS: [(State, &str, Option<u32>); 3] = [
    (State::Dropped, "Dropped frame", Some(0xb4_0000)),
    (State::Partial, "Partly presented frame", Some(0xb4_7d00)),
    (State::Presented, "Frame", None),
];

struct Report {
    /// `None` for a refresh at which there was nothing to draw.
    state: Option<State>,
    is_forked: bool,
    layer_tree: Option<i64>,
    /// The source of refreshes, and which of them.
    refresh: Option<(i64, i64)>,
}

impl Report {
    fn of(args: Value) -> Self {
        let [report, older_report] = args.pick(["frame_reporter", "chrome_frame_reporter"]);
        let [state, frame_type, layer_tree, source, sequence] = (report.or(older_report)).pick([
            "state",
            "frame_type",
            "layer_tree_host_id",
            "frame_source",
            "frame_sequence",
        ]);
        Self {
            state: match &*state.text() {
                "STATE_NO_UPDATE_DESIRED" => None,
                "STATE_DROPPED" => Some(State::Dropped),
                "STATE_PRESENTED_PARTIAL" => Some(State::Partial),
                _ => Some(State::Presented),
            },
            is_forked: frame_type.text() == "FORKED",
            layer_tree: layer_tree.integer(),
            refresh: sequence.integer().map(|sequence| (source.integer().unwrap_or(0), sequence)),
        }
    }
}

/// Whether a report with these arguments makes an importer add its process's track of frames. That has to happen while
/// the file is read, since stored links know the tracks after it by their numbers.
pub fn opens_frames_track(args: Value) -> bool {
    let report = Report::of(args);
    report.state.is_some() && !report.is_forked
}

/// One report for each frame.
pub async fn draw(process: &Process<'_>) -> Vec<(State, Slice)> {
    // A renderer also draws pop-ups, and perhaps other tabs.
    let mut own_trees = Vec::new();
    for event in process.events(Kind::LayerTree) {
        own_trees.extend(process.args.read(event.slice.args).await.data().get("layerTreeId").integer());
    }
    let (mut frames, mut frame_by_key) = (Vec::<(Report, Slice)>::new(), HashMap::new());
    for event in process.events(Kind::Reporter).iter().filter(|event| !event.is_instant && !event.slice.unfinished) {
        let report = Report::of(process.args.read(event.slice.args).await.all());
        let Some(state) = report.state else { continue };
        let index = match report.refresh {
            Some(refresh) => *frame_by_key.entry((report.layer_tree, refresh)).or_insert(frames.len()),
            None if report.is_forked => continue,
            None => frames.len(),
        };
        // A frame is dropped only if all its reports say so.
        let rank = |report: &Report, state, slice: &Slice| (state != State::Dropped, !report.is_forked, slice.end_ns);
        match frames.get_mut(index) {
            None => frames.push((report, event.slice)),
            Some(known)
                if rank(&report, state, &event.slice) > rank(&known.0, known.0.state.unwrap_or(state), &known.1) =>
            {
                *known = (report, event.slice);
            }
            Some(_) => {}
        }
    }
    let is_own = |report: &Report| report.layer_tree.is_some_and(|tree| own_trees.contains(&tree));
    let has_own = frames.iter().any(|frame| is_own(&frame.0));
    frames.retain(|frame| !has_own || is_own(&frame.0));
    frames.into_iter().filter_map(|(report, slice)| Some((report.state?, slice))).collect()
}

pub async fn fill(timeline: &mut Timeline, group: TrackGroupId, frames: Vec<(State, Slice)>, pace: &Pace) {
    if frames.is_empty() {
        return;
    }
    let reserved = timeline.tracks().find(|(_, track)| track.group == group && track.kind == TrackKind::Frames);
    let track = match reserved.map(|(id, track)| (id, track.is_empty())) {
        Some((id, true)) => id,
        Some((_, false)) => timeline.add_track(group, SECOND_TRACK, TrackKind::Frames),
        None => timeline.add_track(group, FRAMES_TRACK, TrackKind::Frames),
    };
    timeline.track_mut(track).flat = true;
    let mut labels = [None; LOOKS.len()];
    let slices = frames.into_iter().map(|(state, slice)| {
        let (_, name, color) = LOOKS[state as usize];
        let label = *labels[state as usize].get_or_insert_with(|| timeline.add_label(name, CATEGORY, color));
        let time = TimeRange { from: slice.start_ns, to: slice.end_ns };
        DerivedSlice { time, label, args: slice.args, unfinished: false }
    });
    let slices = slices.collect();
    timeline.fill_track(track, slices, pace).await;
}

/// The main thread's finished tasks by start, without those that end within an earlier one.
async fn task_ends(process: &Process<'_>) -> Vec<TimeRange> {
    let (mut tasks, kinds) = (Vec::new(), events::kinds(process.timeline));
    let lanes = process.main_thread.and_then(|thread| process.timeline.track(thread)).map_or(&[][..], |it| it.lanes());
    for part in lanes.iter().flat_map(|lane| lane.task(TimeRange::ALL).split(events::PAGES_PER_PAUSE)) {
        add_tasks(&part, &kinds, &mut tasks);
        process.args.pace.pause(1.0).await;
    }
    sort::by_numbers(&mut tasks, |task| (task.from, 0));
    tasks.dedup_by(|later, earlier| later.to <= earlier.to);
    tasks
}

#[inline(never)]
fn add_tasks(part: &PageTask, kinds: &[Option<Kind>], tasks: &mut Vec<TimeRange>) {
    let is_task = |slice: &Slice| kinds[slice.label.index()] == Some(Kind::Task) && !slice.unfinished;
    part.for_each_noting(is_task, |slice, &is_task, parent_is_task| {
        if is_task && parent_is_task != Some(&true) {
            tasks.push(TimeRange { from: slice.start_ns, to: slice.end_ns });
        }
    });
}

/// By the refresh that it fed, the time in which the main thread worked on a frame.
async fn work_by_refresh(process: &Process<'_>) -> HashMap<(i64, i64), TimeRange> {
    let (mut work, frames) = (HashMap::new(), process.events(Kind::AnimationFrame));
    let task_ends = if frames.is_empty() { Vec::new() } else { task_ends(process).await };
    for event in frames {
        let args = process.args.read(event.slice.args).await;
        let id = args.all().get("animation_frame_timing_info").get("begin_frame_id");
        let [source, sequence] = id.pick(["source_id", "sequence_number"]).map(Value::integer);
        // It ends with the layout, but its last task goes on to paint and commit.
        let mut time = event.time();
        let begun = &task_ends[..task_ends.partition_point(|task| task.from < time.to)];
        time.to = begun.last().map_or(time.to, |task| task.to.max(time.to));
        work.extend(sequence.map(|sequence| ((source.unwrap_or(0), sequence), time)));
    }
    work
}

pub async fn list(process: &Process<'_>, study: &mut Study) -> FrameCounts {
    let (timeline, work) = (process.timeline, work_by_refresh(process).await);
    let mut frames = Vec::new();
    for (id, track) in timeline.tracks().filter(|(_, it)| it.group == process.group && it.kind == TrackKind::Frames) {
        for slice in track.lanes().iter().flat_map(|lane| lane.iter()) {
            let args = process.args.read(slice.args).await;
            // Android's frames have a token.
            let state = LOOKS.iter().find(|look| look.1 == timeline.name_of(slice.label));
            if let Some(&(state, ..)) = state.filter(|_| args.all().get("token").is_absent()) {
                let time = TimeRange { from: slice.start_ns, to: slice.end_ns };
                frames.push((id, time, state, Report::of(args.all()).refresh));
            }
        }
    }
    sort::by_numbers(&mut frames, |frame| (frame.1.to, 0));
    let missed: Vec<_> = frames.iter().filter(|frame| frame.2 != State::Presented).map(|frame| frame.1).collect();
    let (mut counts, mut latest_picture_ns) = (FrameCounts::default(), None);
    for (track, time, state, refresh) in frames {
        *[&mut counts.dropped, &mut counts.partial, &mut counts.presented][state as usize] += 1;
        counts.pictures += u32::from(state != State::Dropped && latest_picture_ns.replace(time.to) != Some(time.to));
        // Those that were missed last about a refresh each, so they begin in the order in which they end.
        let ended = &missed[..missed.partition_point(|other| other.to <= time.to)];
        let jank = match ended.len() - ended.partition_point(|other| other.from < time.from) {
            _ if state != State::Presented => None,
            0 => None,
            1 => Some("1 refresh missed".to_owned()),
            count => Some(format!("{} refreshes missed", grouped(count as u64))),
        };
        let kind = EpisodeKind::Frame {
            number: refresh.and_then(|refresh| refresh.1.try_into().ok()),
            jank: jank.map(|reason| Jank { fault: Fault::Own, reason: study.names.intern(&reason) }),
            is_dropped: state == State::Dropped,
        };
        // What the thread was still doing at the refresh held the frame up too.
        let own = refresh.and_then(|refresh| work.get(&refresh));
        let span = own.map_or(time, |own| TimeRange { from: own.from.min(time.from), to: own.to });
        let work = process.main_thread.map(|thread| Work::Span { thread, time: span }).into_iter().collect();
        study.episodes.push(Episode { track, time, kind, work });
    }
    counts
}
