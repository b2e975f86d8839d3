//! The names and the order in which processes and threads are shown.

use super::{IDLE_ORDER, Processes, Thread, ThreadId};
use crate::base::names::NameId;
use crate::import::common::kernel::index::Index;
use crate::timeline::{Label, TimelineBuilder};

/// Processes that recorded nothing themselves but were seen running, and before them those that join another recording.
const RUNNING_ORDER: i64 = IDLE_ORDER - 6;
const JOINING_ORDER: i64 = IDLE_ORDER - 7;

impl Processes {
    /// Gives everything its final name and place.
    pub fn settle(&mut self, timeline: &mut TimelineBuilder) {
        for id in (0..self.threads.len() as u32).map(ThreadId) {
            let creator = self.thread(id).creator.filter(|_| self.thread(id).process.is_none());
            creator
                .and_then(|creator| self.thread(creator).process)
                .inspect(|&process| self.move_thread(id, process, timeline));
        }
        for thread in &self.threads {
            let Some(process) = thread.process.map(|id| &mut self.processes[id.0 as usize]) else { continue };
            process.events += thread.events;
            process.running_ns = process.running_ns.saturating_add(thread.running_ns);
            if process.name == NameId::EMPTY && process.pid == thread.tid {
                process.name = thread.name;
            }
        }
        for process in self.processes.iter().filter(|process| !process.is_adopted) {
            process.show(timeline);
            timeline.group_mut(process.group).order = match (process.events as i64, process.running_ns) {
                (0, 0) => [IDLE_ORDER, process.pid],
                (0, running_ns) => [RUNNING_ORDER, -running_ns],
                (events, _) => [if self.has_adopted() { JOINING_ORDER } else { process.sort_index }, -events],
            };
        }
        let mut namesakes = Index::new();
        let key = |thread: &Thread| (thread.process.map_or(u64::MAX, |id| id.0.into()), thread.name.0.into());
        self.threads.iter().for_each(|thread| *namesakes.entry(key(thread)).or_default() += 1);
        for thread in &self.threads {
            let (title, group) = (thread.title(timeline), timeline.track_mut(thread.track).group);
            if namesakes[&key(thread)] > 1 && !thread.is_adopted {
                timeline.rename_track(thread.track, &title);
            }
            let marks = thread.marks.filter(|marks| *marks != thread.track);
            for (extra, what) in [(marks, "atrace"), (thread.samples, "CPU samples"), (thread.calls, "binder")] {
                let Some(extra) = extra else { continue };
                let name = timeline.track_mut(thread.track).name;
                timeline.rename_track(extra, &format!("{} {what}", timeline.names.get(name)));
                let track = timeline.track_mut(extra);
                (track.group, track.tid, track.beside) = (group, Some(thread.tid), Some(thread.track));
            }
            if let Some(label) = thread.running {
                let category = timeline.group(group).name;
                let running = Label { category, ..timeline.plain_label(&title, "") };
                timeline.labels.define(label, running);
            }
        }
    }
}
