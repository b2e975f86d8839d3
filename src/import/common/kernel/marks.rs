//! Follows each thread's marks in time order, for those that say more than a slice does: waits for locks, and the work
//! of frames.

use super::drawing::{Drawing, Part};
use super::locks::Contention;
use super::processes::{Processes, ThreadId};
use crate::import::Recording;
use crate::study::LockWait;
use crate::timeline::{LabelId, TimeRange};

/// A mark that matters, and has not ended.
#[derive(Clone, Copy)]
struct Open {
    depth: u32,
    label: LabelId,
    start_ns: i64,
}

#[derive(Clone, Default)]
struct Thread {
    depth: u32,
    /// The outermost, with the owner that it or one inside it names.
    wait: Option<(Open, Option<u32>)>,
    /// Its depth, and its place among the parts of frames.
    part: Option<(u32, usize)>,
}

#[derive(Default)]
pub struct Marks {
    /// By [`ThreadId`].
    threads: Vec<Thread>,
}

impl Marks {
    fn thread(&mut self, id: ThreadId) -> &mut Thread {
        self.threads.resize(self.threads.len().max(id.index() + 1), Thread::default());
        &mut self.threads[id.index()]
    }

    pub fn is_in_slice(&self, id: ThreadId) -> bool {
        self.threads.get(id.index()).is_some_and(|thread| thread.depth > 0)
    }

    pub fn begin(&mut self, id: ThreadId, time_ns: i64, label: LabelId, name: &str, drawing: &mut Drawing) {
        let thread = self.thread(id);
        thread.depth += 1;
        if let Some(contention) = Contention::of(name) {
            let wait = thread.wait.get_or_insert((Open { depth: thread.depth, label, start_ns: time_ns }, None));
            wait.1 = wait.1.or(contention.owner_tid);
        } else if let Some(part) = Part::of(name, id, time_ns) {
            thread.part = Some((thread.depth, drawing.add(part)));
        }
    }

    pub fn end(
        &mut self,
        id: ThreadId,
        time_ns: i64,
        processes: &mut Processes,
        drawing: &mut Drawing,
        out: &mut Recording,
    ) {
        let thread = self.thread(id);
        let depth = thread.depth;
        thread.depth = depth.saturating_sub(1);
        if let Some((_, part)) = thread.part.take_if(|part| part.0 == depth) {
            drawing.end(part, time_ns);
        }
        if let Some((open, owner_tid)) = thread.wait.take_if(|wait| wait.0.depth == depth) {
            add_wait(id, open, time_ns, owner_tid, processes, out);
        }
    }

    /// A wait that never ends, as in a deadlock, lasts to the end of the file.
    pub fn finish(self, processes: &mut Processes, out: &mut Recording) {
        let end_ns = out.timeline.extent(out.file).map_or(i64::MIN, |extent| extent.to);
        for (id, thread) in ThreadId::all().zip(self.threads) {
            thread.wait.inspect(|&(open, owner_tid)| add_wait(id, open, end_ns, owner_tid, processes, out));
        }
    }
}

fn add_wait(
    id: ThreadId,
    open: Open,
    end_ns: i64,
    owner_tid: Option<u32>,
    processes: &mut Processes,
    out: &mut Recording,
) {
    let by_tid = owner_tid.map(|tid| processes.at(tid.into(), open.start_ns, out.timeline));
    let contention = Contention::of(out.timeline.name_of(open.label)).unwrap_or_default();
    let owner = by_tid.or_else(|| processes.sibling_named(id, contention.owner_name, &out.timeline.names));
    let [lock, held_in, wanted_in] =
        [&contention.lock_name(), contention.held_in, contention.wanted_in].map(|name| out.study.names.intern(name));
    out.study.lock_waits.push(LockWait {
        thread: processes.thread(id).marked_track(),
        time: TimeRange { from: open.start_ns, to: end_ns },
        lock,
        owner: owner.map(|owner| processes.thread(owner).track),
        held_in,
        wanted_in,
    });
}
