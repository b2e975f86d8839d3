//! A GPU's work in traces of PyTorch and the like: when it was busy, and which call launched each piece.
//!
//! A launch and its work share the argument `correlation`. That holds where the recorded flows do not: their ends are
//! stamped by two clocks, and a graph's one launch has many kernels.

use hashbrown::{HashMap, HashSet};

use crate::base::error::Result;
use crate::base::steps::Pace;
use crate::base::{memory, sort};
use crate::import::codec::json::Value;
use crate::study::{Gpu, Study, Subject};
use crate::timeline::{
    Anchor, ArgsId, DerivedSlice, Flow, SliceRef, TimeRange, Timeline, TrackGroupId, TrackId, TrackKind,
};

/// The categories of what a GPU runs and of the calls that ask for it. The capitals are those of older releases.
const WORK: [&str; 6] = ["kernel", "gpu_memcpy", "gpu_memset", "Kernel", "Memcpy", "Memset"];
const LAUNCHES: [&str; 4] = ["cuda_runtime", "cuda_driver", "xpu_runtime", "Runtime"];

const BUSY: &str = "GPU busy";

/// For each piece of work: it and its launch in lists that double, and its arrow with the keys that sort it.
const WORK_BYTES: u64 = 512;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Work,
    Launch,
}

struct Work {
    device: TrackGroupId,
    start: Anchor,
    end_ns: i64,
    /// With its file.
    correlation: (usize, i64),
}

/// Fails at the memory budget.
pub async fn derive(timeline: &mut Timeline, study: &mut Study, pace: &Pace) -> Result<()> {
    let ids = |categories: &[&str]| categories.iter().filter_map(|it| timeline.names.find(it)).collect::<Vec<_>>();
    let (work_categories, launch_categories) = (ids(&WORK), ids(&LAUNCHES));
    if work_categories.is_empty() || launch_categories.is_empty() {
        return Ok(());
    }
    let role = |category| match work_categories.contains(&category) {
        true => Some(Role::Work),
        false => launch_categories.contains(&category).then_some(Role::Launch),
    };
    let roles: Vec<_> = timeline.labels.all().iter().map(|label| role(label.category)).collect();
    if !roles.contains(&Some(Role::Work)) {
        return Ok(());
    }
    let (mut work, launches) = gather(timeline, &roles, pace).await?;

    let arrow = |work: &Work| Some(Flow { from: *launches.get(&work.correlation)?, to: work.start });
    let flows: Vec<_> = work.iter().filter_map(arrow).collect();
    let reached: HashSet<_> = flows.iter().map(|flow| (flow.to.track, flow.to.time_ns)).collect();
    timeline.replace_flows(&|flow| reached.contains(&(flow.to.track, flow.to.time_ns)), flows);

    sort::by_numbers(&mut work, |work| (work.device.0.into(), work.start.time_ns));
    for work in work.chunk_by(|a, b| a.device == b.device) {
        let busy = busy_track(timeline, work, pace).await;
        let mut threads = HashMap::<TrackId, u64>::new();
        work.iter()
            .filter_map(|it| launches.get(&it.correlation))
            .for_each(|it| *threads.entry(it.track).or_default() += 1);
        let mut threads: Vec<_> = threads.into_iter().collect();
        sort::by_numbers(&mut threads, |(thread, launches)| (-(*launches as i64), thread.0.into()));
        for process in threads.iter().filter_map(|(thread, _)| timeline.track(*thread)).map(|thread| thread.group) {
            if !study.gpus.iter().rev().take_while(|gpu| gpu.busy == busy).any(|gpu| gpu.process == process) {
                study.gpus.push(Gpu { process, busy });
            }
            let file = timeline.group(process).file;
            if study.subjects.iter().all(|subject| timeline.group(subject.process).file != file) {
                study.subjects.push(Subject { process, main_thread: None });
            }
        }
    }
    Ok(())
}

async fn gather(
    timeline: &Timeline,
    roles: &[Option<Role>],
    pace: &Pace,
) -> Result<(Vec<Work>, HashMap<(usize, i64), Anchor>)> {
    let (mut work, mut launches, mut args) = (Vec::new(), HashMap::new(), timeline.args.reader());
    for (id, track) in timeline.tracks().filter(|(_, track)| track.kind == TrackKind::Thread && !track.repeats) {
        let file = timeline.group(track.group).file;
        for (index, lane) in (0..).zip(track.lanes()).skip(usize::from(track.holds_instants(0))) {
            for page in lane.task(TimeRange::ALL).split(1) {
                page.for_each(|slice, _| {
                    let Some(role) = roles[slice.label.index()] else { return };
                    let number = |text: &String| Value(text.as_bytes()).get("correlation").integer();
                    let Some(correlation) = args.texts(slice.args).iter().find_map(number) else { return };
                    let start = Anchor {
                        time_ns: slice.start_ns,
                        track: id,
                        row: lane.first_row() + slice.depth,
                        slice: Some(SliceRef { track: id, lane: index, ordinal: slice.ordinal }),
                    };
                    let correlation = (file, correlation);
                    match role {
                        Role::Work => work.push(Work { device: track.group, start, end_ns: slice.end_ns, correlation }),
                        // The runtime's call holds the driver's, and is the one that the program made.
                        Role::Launch => _ = launches.entry(correlation).or_insert(start),
                    }
                });
                memory::need(work.len().max(launches.len()) as u64 * WORK_BYTES)?;
                pace.pause(1.0).await;
            }
        }
    }
    Ok((work, launches))
}

/// The union of one device's work, which is by start. A saved range brings the track along.
async fn busy_track(timeline: &mut Timeline, work: &[Work], pace: &Pace) -> TrackId {
    let (device, name) = (work[0].device, timeline.names.find(BUSY));
    let saved =
        timeline.tracks().find(|(_, it)| (it.group, Some(it.name), it.kind) == (device, name, TrackKind::Runtime));
    if let Some((track, _)) = saved {
        return track;
    }
    let (label, mut spans) = (timeline.add_label(BUSY, "gpu", None), Vec::<DerivedSlice>::new());
    for &Work { start: Anchor { time_ns: from, .. }, end_ns: to, .. } in work {
        match spans.last_mut() {
            Some(last) if from <= last.time.to => last.time.to = last.time.to.max(to),
            _ => {
                spans.push(DerivedSlice { time: TimeRange { from, to }, label, args: ArgsId::NONE, unfinished: false })
            }
        }
    }
    let track = timeline.add_track(device, BUSY, TrackKind::Runtime);
    timeline.fill_track(track, spans, pace).await;
    track
}
