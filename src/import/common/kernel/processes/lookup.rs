//! Finds processes and threads by their names and roles.

use super::{KERNEL_NAME_BYTES, Process, ProcessId, Processes, Thread, ThreadId};
use crate::base::names::{NameId, Names};

/// In place of a thread, where several share a name.
const AMBIGUOUS: u32 = u32::MAX;

impl Processes {
    pub fn main_thread(&self, id: ProcessId) -> Option<ThreadId> {
        let is_main = |thread: &Thread| thread.process == Some(id) && thread.tid == self.processes[id.index()].pid;
        self.threads.iter().position(is_main).map(|index| ThreadId(index as u32))
    }

    /// The only thread with a name in the process of another.
    pub fn sibling_named(&mut self, id: ThreadId, name: &str, names: &Names) -> Option<ThreadId> {
        for (index, thread) in self.threads.iter().enumerate().skip(self.indexed_threads) {
            let key = (thread.process.map_or(u64::MAX, |id| id.0.into()), thread.name.0.into());
            self.thread_by_name.entry(key).and_modify(|other| *other = AMBIGUOUS).or_insert(index as u32);
        }
        self.indexed_threads = self.threads.len();
        let process = self.thread(id).process.filter(|_| !name.is_empty())?;
        let named = |name| self.thread_by_name.get(&(process.0.into(), names.find(name)?.0.into()));
        let found = named(name).or_else(|| named(name.get(..KERNEL_NAME_BYTES)?));
        found.filter(|&&thread| thread != AMBIGUOUS).map(|&thread| ThreadId(thread))
    }

    pub fn name_of(&self, id: ProcessId) -> NameId {
        self.processes[id.index()].name
    }

    /// Of the processes with these names, the one that recorded most, if any recorded something.
    pub fn busiest_of(&self, wanted: &[String], names: &Names) -> Option<ProcessId> {
        let is_wanted =
            |process: &Process| process.events > 0 && wanted.iter().any(|name| name == names.get(process.name));
        let candidates = self.processes.iter().zip(0..).filter(|(process, _)| is_wanted(process));
        candidates.max_by_key(|(process, _)| process.events).map(|(_, index)| ProcessId(index))
    }
}
