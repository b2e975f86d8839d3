//! Web pages in Chromium's traces, whatever they were encoded in.
//!
//! All of it is worked out from the finished timeline, in two steps. *Drawing* turns the recorded events into tracks of
//! the page's own, whose arguments hold every figure. *Listing* fills the study from those tracks. A saved range brings
//! the tracks along and is only listed, so its figures stay the same however it was cut.

mod events;
mod frames;
mod identity;
mod interactions;
mod layouts;
mod loading;
mod process;
mod requests;
mod samples;
pub mod screenshots;
mod scripts;
mod sheet;
mod tasks;
mod timings;

use events::{Event, Kind};
pub use frames::{FRAMES_TRACK, REPORTER, opens_frames_track};
pub use interactions::EVENT_TIMING;
use process::Process;
use sheet::Listing;

use crate::base::error::Result;
use crate::base::steps::Pace;
use crate::profile::Profile;
use crate::study::page::Page;
use crate::study::{Stops, Study, Subject};
use crate::timeline::{TimeRange, Timeline, TrackGroupId};
use crate::trace::FileInfo;

/// Of one file. Each costs a few passes over the tracks, and a browser has dozens.
const MAX_PROCESSES: usize = 256;

/// Of a URL in a process's name.
const TITLE_CHARACTERS: usize = 100;

/// Fails at the memory budget, and keeps what it has done.
pub async fn derive(
    timeline: &mut Timeline,
    profile: &Profile,
    study: &mut Study,
    files: &[FileInfo],
    pace: &Pace,
) -> Result<()> {
    screenshots::rebase(&mut study.pages.screenshots, files);
    let is_named = |name| timeline.names.find(name).is_some();
    if !(is_named(REPORTER) || is_named(identity::MAIN_THREAD) || study.pages.saved.values().any(Option::is_some)) {
        return Ok(());
    }
    let all = events::gather(timeline, pace).await?;
    for (file, info) in files.iter().enumerate() {
        let file_of = |event: &Event| timeline.group(event.group).file;
        let events = &all[all.partition_point(|it| file_of(it) < file)..all.partition_point(|it| file_of(it) <= file)];
        let shown = identity::pages(timeline, file, events, &study.pages.saved, pace).await;
        let mut groups: Vec<_> = shown.iter().map(|page| page.process).collect();
        let with_frames = events.iter().filter(|event| event.kind == Kind::Reporter).map(|event| event.group);
        for group in with_frames {
            groups.extend((groups.len() < MAX_PROCESSES && !groups.contains(&group)).then_some(group));
        }
        for (rank, group) in groups.into_iter().enumerate() {
            let url = shown.get(rank).map(|page| page.url.as_str());
            if !study.pages.saved.contains_key(&group) {
                draw(timeline, profile, (group, url), info, events, pace).await;
                url.inspect(|url| put_first(timeline, group, url, rank));
            }
            if url.is_some() {
                scripts::draw_under_events(timeline, profile, group, pace).await;
            }
            let process = Process::new(timeline, group, info, events, pace);
            list(&process, url, rank == 0, study).await;
        }
    }
    Ok(())
}

async fn draw(
    timeline: &mut Timeline,
    profile: &Profile,
    (group, url): (TrackGroupId, Option<&str>),
    file: &FileInfo,
    events: &[Event],
    pace: &Pace,
) {
    let process = Process::new(timeline, group, file, events, pace);
    let (frames, main_thread, mut sheets) = (frames::draw(&process).await, process.main_thread, Vec::new());
    if url.is_some() {
        let samples = samples::Samples::of(profile, timeline, main_thread);
        let navigations = loading::navigations(&process).await;
        sheets = vec![
            loading::draw_milestones(&process, &navigations).await,
            loading::draw_shifts(&process).await,
            interactions::draw(&process, &navigations).await,
            tasks::draw(&process, &samples).await,
            layouts::draw(&process, &samples).await,
            requests::draw(&process).await,
        ];
        sheets.extend(timings::draw(&process).await);
    }
    frames::fill(timeline, group, frames, pace).await;
    for sheet in sheets {
        sheet.add_to(timeline, group, main_thread, pace).await;
    }
}

fn put_first(timeline: &mut Timeline, process: TrackGroupId, url: &str, rank: usize) {
    let file = timeline.group(process).file;
    if rank == 0 {
        let others = timeline.groups.iter_mut().filter(|group| group.file == file);
        others.for_each(|group| group.order[0] = group.order[0].max(i64::MIN + 1));
    }
    let name = format!("{} · {}", shortened(url, TITLE_CHARACTERS), timeline.names.get(timeline.group(process).name));
    let name = timeline.names.intern(&name);
    let group = timeline.group_mut(process);
    (group.name, group.order) = (name, [i64::MIN, rank as i64]);
    if let Some(thread) = identity::main_thread(timeline, process) {
        timeline.track_mut(thread).order = [i64::MIN, i64::MIN];
    }
}

async fn list(process: &Process<'_>, url: Option<&str>, is_subject: bool, study: &mut Study) {
    let frames = frames::list(process, study).await;
    let Some(url) = url else { return };
    for event in process.events(Kind::Collection) {
        study.add_collection(event.track, event.time(), Stops::Thread);
    }
    let listing = Listing::of(process).await;
    let page = Page {
        process: process.group,
        url: url.to_owned(),
        main_thread: process.main_thread,
        frames,
        milestones: loading::list_milestones(&listing, is_subject.then_some(study)),
        layout_shifts: loading::list_shifts(&listing),
        interactions: interactions::list(&listing, study),
        long_tasks: tasks::list(&listing, study),
        forced_layouts: layouts::list(&listing, is_subject.then_some(study)),
        requests: requests::list(&listing),
        user_timings: timings::list(&listing),
    };
    if is_subject {
        let file = process.timeline.group(process.group).file;
        study.subjects.retain(|subject| process.timeline.group(subject.process).file != file);
        study.subjects.push(Subject { process: page.process, main_thread: page.main_thread });
    }
    study.pages.pages.push(page);
}

fn shortened(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

fn moment(time_ns: i64) -> TimeRange {
    TimeRange { from: time_ns, to: time_ns }
}
