//! Joins the kernel's threads to those of the recording in which its trace lies.

use super::{Process, ProcessId, Processes, Thread};
use crate::import::common::kernel::index::{Index, find_or_add};
use crate::timeline::{TimelineBuilder, TrackKind};

impl Processes {
    /// Starts from the processes and threads that another importer has found in this file.
    pub fn adopting(timeline: &TimelineBuilder) -> Self {
        let (mut all, mut process_by_group) = (Self { adds_late_tracks: true, ..Self::default() }, Index::new());
        for (id, group) in timeline.groups_of_file() {
            let Some(pid) = group.pid else { continue };
            let adopted = || Process { is_adopted: true, ..Process::new(id, pid, 0) };
            let process = find_or_add(&mut all.process_by_pid, (0, pid as u64), &mut all.processes, adopted);
            process_by_group.insert((id.0.into(), 0), process as u32);
        }
        for (track, info) in timeline.tracks_of_file() {
            let Some(tid) = info.tid.filter(|_| info.kind == TrackKind::Thread && info.beside.is_none()) else {
                continue;
            };
            let process = process_by_group.get(&(info.group.0.into(), 0)).copied();
            let thread = Thread::new(track, tid, None);
            let adopted = || Thread {
                process: process.map(ProcessId),
                name: info.name,
                is_adopted: true,
                is_process_guessed: false,
                keeps_marks_apart: true,
                ..thread
            };
            let thread = find_or_add(&mut all.thread_by_tid, (0, tid as u64), &mut all.threads, adopted);
            all.thread_by_ids.extend(process.map(|process| ((process.into(), tid as u64), thread as u32)));
        }
        all
    }

    pub fn has_adopted(&self) -> bool {
        self.processes.first().is_some_and(|process| process.is_adopted)
    }
}
