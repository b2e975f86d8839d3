//! Finds the frames of a program that only times its own loop, as games do: many slices with a frame's name.

use crate::base::names::NameId;
use crate::base::steps::Pace;
use crate::study::{Study, Subject};
use crate::timeline::{Slice, TimeRange, Timeline, TrackId, TrackKind};

/// What engines and their users call one turn of the loop.
const NAMES: [&str; 8] =
    ["Frame", "frame", "FRAME", "GameLoop", "Game Loop", "MainLoop", "PlayerLoop", "FEngineLoop::Tick"];

/// Fewer are no loop.
const LEAST_FRAMES: usize = 8;

/// Of each thread, spread evenly. A loop runs for most of a recording, and reading every page would slow all loads.
const PROBED_PAGES: usize = 16;

/// For each file that has no track of frames, the thread and name with the most.
pub async fn find_frame_loops(timeline: &Timeline, study: &mut Study, pace: &Pace) {
    let names: Vec<_> = NAMES.iter().filter_map(|name| timeline.names.find(name)).collect();
    if names.is_empty() {
        return;
    }
    let files = timeline.groups.iter().map(|group| group.file + 1).max().unwrap_or(0);
    let (mut is_known, mut best) = (vec![false; files], vec![None::<(usize, TrackId, NameId)>; files]);
    let with_frames = timeline.tracks().filter(|(_, track)| track.kind == TrackKind::Frames && !track.is_empty());
    for group in with_frames.map(|(_, track)| track.group).chain(study.subjects.iter().map(|subject| subject.process)) {
        is_known[timeline.group(group).file] = true;
    }
    for (id, track) in timeline.tracks().filter(|(_, track)| track.kind == TrackKind::Thread && !track.repeats) {
        let file = timeline.group(track.group).file;
        let lane = track.lanes().get(usize::from(track.holds_instants(0)));
        let Some(lane) = lane.filter(|lane| !is_known[file] && lane.count() as usize >= LEAST_FRAMES) else { continue };
        let (all, mut counts) = (lane.task(TimeRange::ALL), [0; NAMES.len()]);
        let mut count = |slice: &Slice| {
            let name = timeline.labels.get(slice.label).name;
            names.iter().position(|known| *known == name).inspect(|&index| counts[index] += 1);
        };
        let stride = all.page_count().div_ceil(PROBED_PAGES).max(1);
        for page in (0..all.page_count()).step_by(stride).filter_map(|page| all.part(page)) {
            // A frame can be longer than a page, and then begins in none of those that are read.
            if stride > 1 {
                page.opening_stack().iter().for_each(&mut count);
            }
            page.for_each(|slice, _| count(slice));
        }
        for (&name, count) in names.iter().zip(counts).filter(|(_, count)| *count >= LEAST_FRAMES) {
            best[file] = best[file].filter(|best| best.0 >= count * stride).or(Some((count * stride, id, name)));
        }
        if all.page_count() > 1 {
            pace.pause(1.0).await;
        }
    }
    for (_, thread, name) in best.into_iter().flatten() {
        study.frame_loops.push((thread, name));
        let process = timeline.track(thread).map(|track| track.group);
        study.subjects.extend(process.map(|process| Subject { process, main_thread: Some(thread) }));
    }
}
