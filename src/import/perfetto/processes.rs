//! The packets that describe processes and threads.

use super::schema::{process_descriptor, process_tree, tree_process};
use crate::import::codec::protobuf::{Field, pick};
pub use crate::import::common::kernel::processes::{ProcessId, Processes, Section, ThreadId};
use crate::timeline::TimelineBuilder;

impl Processes {
    pub fn describe_process(&mut self, descriptor: Field, timeline: &mut TimelineBuilder) -> ProcessId {
        pick! { descriptor => pid = 1, legacy_sort_index = 3, process_name = 6 }
        let id = self.by_pid(pid.int32(), timeline);
        let program =
            descriptor.each(process_descriptor::CMDLINE).next().filter(|_| !self.is_named(id)).unwrap_or_default();
        let labels =
            descriptor.each(process_descriptor::PROCESS_LABELS).map(Field::text).collect::<Vec<_>>().join(", ");
        let name = without_flags(if process_name.bytes.is_empty() { program } else { process_name });
        self.name_process(
            id,
            &name,
            &labels,
            legacy_sort_index.is_present().then(|| legacy_sort_index.int32()),
            timeline,
        );
        id
    }

    pub fn describe_thread(&mut self, descriptor: Field, timeline: &mut TimelineBuilder) -> ThreadId {
        pick! { descriptor => pid = 1, tid = 2, legacy_sort_index = 3, thread_name = 5 }
        let id = self.by_ids(pid.int32(), tid.value as i64, timeline);
        self.name_thread(id, thread_name.bytes, timeline);
        if legacy_sort_index.is_present() {
            timeline.track_mut(self.thread(id).track).order[0] = legacy_sort_index.int32();
        }
        id
    }

    pub fn read_tree(&mut self, tree: Field, timeline: &mut TimelineBuilder) {
        for process in tree.each(process_tree::PROCESSES) {
            let pid = process.get(tree_process::PID).int32();
            let id = self.by_pid(pid, timeline);
            let program = process.each(tree_process::CMDLINE).next().unwrap_or_default();
            self.name_process(id, &without_flags(program), "", None, timeline);
            self.by_ids(pid, pid, timeline);
        }
        for thread in tree.each(process_tree::THREADS) {
            pick! { thread => tid = 1, name = 2, tgid = 3 }
            let id = self.by_ids(tgid.int32(), tid.int32(), timeline);
            self.name_by_kernel(id, name.bytes, timeline);
        }
    }
}

/// A program that rewrites its command line has all of it in the first part, and Chromium gives that as a name.
fn without_flags(command: Field) -> String {
    command.text().split(" --").next().unwrap_or_default().to_owned()
}
