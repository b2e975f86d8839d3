//! Which thread a tid means at a given time: the kernel gives the tid of one that has ended to another.

use super::{Processes, Thread, ThreadId};
use crate::timeline::TimelineBuilder;

/// A thread can still run briefly after the kernel has called it dead, and no machine uses up its tids this fast.
const DYING_NS: i64 = 100_000_000;

/// How far back among the holders of one tid a search goes.
const SEARCHED_HOLDERS: usize = 256;

/// The time in which a thread had its tid.
#[derive(Clone, Copy)]
pub(super) struct Life {
    /// The thread that had the tid before.
    previous: Option<ThreadId>,
    /// Known only if the kernel's events showed the tid being handed on.
    born_ns: Option<i64>,
    first_seen_ns: i64,
    gone_ns: i64,
}

impl Life {
    pub fn after(previous: Option<ThreadId>) -> Self {
        Self { previous, born_ns: None, first_seen_ns: i64::MAX, gone_ns: i64::MAX }
    }
}

impl Processes {
    /// The thread that an event means, as the file is read. Events of different processors come in no order.
    #[inline]
    pub fn at(&mut self, tid: i64, time_ns: i64, timeline: &mut TimelineBuilder) -> ThreadId {
        let mut id = self.by_tid(tid, timeline);
        let Life { gone_ns, born_ns, .. } = self.thread(id).life;
        if time_ns > gone_ns {
            id = self.hand_on(id, gone_ns, timeline);
        } else if Some(time_ns) < born_ns {
            id = self.holder_of(tid, time_ns, timeline).0;
        }
        let life = &mut self.thread(id).life;
        life.first_seen_ns = life.first_seen_ns.min(time_ns);
        id
    }

    /// The thread that had a tid at some time, by all that has been read, and when the next one took it.
    pub fn holder_of(&mut self, tid: i64, time_ns: i64, timeline: &mut TimelineBuilder) -> (ThreadId, i64) {
        let (mut id, mut until_ns) = (self.by_tid(tid, timeline), i64::MAX);
        for _ in 0..SEARCHED_HOLDERS {
            let life = self.thread(id).life;
            let from_ns = life.born_ns.unwrap_or(life.first_seen_ns);
            match life.previous.filter(|&previous| self.thread(previous).life.first_seen_ns != i64::MAX) {
                Some(previous) if time_ns < from_ns => (id, until_ns) = (previous, until_ns.min(from_ns)),
                _ => break,
            }
        }
        (id, until_ns)
    }

    pub fn start_thread(&mut self, tid: i64, time_ns: i64, timeline: &mut TimelineBuilder) -> ThreadId {
        let known = self.at(tid, time_ns, timeline);
        if self.thread(known).life.first_seen_ns < time_ns && known == self.by_tid(tid, timeline) {
            self.hand_on(known, time_ns, timeline);
        }
        self.at(tid, time_ns, timeline)
    }

    pub fn end_thread(&mut self, id: ThreadId, time_ns: i64) {
        self.thread(id).life.gone_ns = time_ns.saturating_add(DYING_NS);
    }

    /// A new thread with the tid of one that has ended.
    fn hand_on(&mut self, from: ThreadId, time_ns: i64, timeline: &mut TimelineBuilder) -> ThreadId {
        let Thread { process, tid, .. } = *self.thread(from);
        process.inspect(|process| _ = self.thread_by_ids.remove(&(process.0.into(), tid as u64)));
        let id = self.late(|processes| processes.add_thread(tid, timeline));
        self.thread(id).life.born_ns = Some(time_ns);
        id
    }
}
