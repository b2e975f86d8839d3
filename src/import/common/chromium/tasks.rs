//! Long tasks: those of the main thread that kept it from answering for over 50 ms.

use hashbrown::HashMap;

use super::events::{self, Kind};
use super::process::{Process, millis};
use super::samples::{Function, Samples, heaviest};
use super::sheet::{Listing, POOR_COLOR, Shape, Sheet};
use crate::study::page::{LONG_TASK_NS, LongTask};
use crate::study::{Episode, EpisodeKind, Study, Work};
use crate::timeline::LabelId;

const CATEGORY: &str = "page.task";
const KEYS: [&str; 4] = ["blocking (ms)", "CPU time (ms)", "mostly in", "source"];

/// Such a task is the cost of recording, and no finding about the page.
const STARTING_PROFILER: &str = "CpuProfiler::StartProfiling";

pub async fn draw(process: &Process<'_>, samples: &Samples<'_>) -> Sheet {
    let (mut sheet, kinds) = (Sheet::new("Long tasks", CATEGORY, Shape::Flat), events::kinds(process.timeline));
    let Some(thread) = process.main_thread.and_then(|thread| process.timeline.track(thread)) else { return sheet };
    for task in process.events(Kind::Task).iter().filter(|task| Some(task.track) == process.main_thread) {
        let (time, mut by_label, mut script_ns) = (task.time(), HashMap::<u32, i64>::new(), 0);
        for lane in &thread.lanes()[usize::from(thread.holds_instants(0))..] {
            lane.task(time).for_each(|slice, _| match kinds[slice.label.index()] {
                _ if slice.start_ns < time.from || slice.end_ns > time.to => {}
                Some(Kind::Script) if !samples.all.is_empty() => script_ns += slice.self_ns,
                _ => *by_label.entry(slice.label.0).or_default() += slice.self_ns,
            });
        }
        // The task that stops the recording never ends, however short it was. One that hangs has something in it.
        if task.slice.unfinished
            && script_ns == 0
            && by_label.keys().all(|&it| kinds[it as usize] != Some(Kind::Script))
        {
            continue;
        }
        let mut by_function = HashMap::new();
        samples.weigh(time, &mut by_function);
        let event = heaviest(&by_label);
        let most = match heaviest(&by_function) {
            // A function's samples include the layouts that it forced.
            Some((key, ns)) if event.is_none_or(|event| script_ns.max(ns) >= event.1) => samples.function(key),
            _ if event.is_none_or(|event| script_ns > event.1) => {
                Function { name: "Script".into(), ..Function::default() }
            }
            _ => {
                let name = process.timeline.name_of(event.map_or(task.slice.label, |event| LabelId(event.0)));
                Function { name: name.to_owned(), ..Function::default() }
            }
        };
        let cpu_ns = process.args.read(task.slice.args).await.all().get("CPU time (µs)").micros_as_ns();
        let row = sheet.add("Long task", time);
        (row.color, row.unfinished) = (Some(POOR_COLOR), task.slice.unfinished);
        row.millis(KEYS[0], Some(task.slice.duration_ns() - LONG_TASK_NS)).millis(KEYS[1], cpu_ns);
        row.text(KEYS[2], &most.name).text(KEYS[3], &most.source);
    }
    sheet
}

pub fn list(listing: &Listing, study: &mut Study) -> Vec<LongTask> {
    let mut rows = Vec::new();
    for listed in listing.of_category(CATEGORY) {
        let [blocking, cpu, name, source] = listed.args.all().pick(KEYS);
        let work = listing.main_thread.map(|thread| Work::Span { thread, time: listed.time }).into_iter().collect();
        if name.text() != STARTING_PROFILER {
            study.episodes.push(Episode {
                track: listed.slice.track,
                time: listed.time,
                kind: EpisodeKind::LongTask,
                work,
            });
        }
        let blocking_ns = millis(blocking).unwrap_or(0);
        rows.push(LongTask {
            slice: listed.slice,
            start_ns: listed.time.from,
            duration_ns: blocking_ns + LONG_TASK_NS,
            blocking_ns,
            cpu_ns: millis(cpu),
            name: name.text().into_owned(),
            source: source.text().into_owned(),
        });
    }
    rows
}
