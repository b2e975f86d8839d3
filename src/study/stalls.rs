//! Times in which a runtime held threads up: pauses, and waits for locks.

use super::{Study, rebase};
use crate::base::names::NameId;
use crate::timeline::{TimeRange, TrackGroupId, TrackId};

/// A stop for garbage collection or the like. Work that runs beside the program is none.
#[derive(Clone, Copy, Debug)]
pub struct Pause {
    /// Where its slice is drawn.
    pub track: TrackId,
    pub time: TimeRange,
    /// As in "Garbage collection", in [`Study::names`].
    pub name: NameId,
    pub stops: Stops,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stops {
    /// The thread on whose track it is.
    Thread,
    Process(TrackGroupId),
    /// Every thread of its file.
    All,
}

/// A thread wanted a lock that another held. Waiting for a condition or for work is none.
#[derive(Clone, Copy, Debug)]
pub struct LockWait {
    pub thread: TrackId,
    pub time: TimeRange,
    /// As it reads after "waited for", in [`Study::names`]. Waits with the same name are added up.
    pub lock: NameId,
    /// The thread that held it, and not one that merely was ahead in the queue.
    pub owner: Option<TrackId>,
    /// The function in which the owner took it, and the one that waits, in [`Study::names`]. They may be empty.
    pub held_in: NameId,
    pub wanted_in: NameId,
}

impl Study {
    /// Adds a pause of the garbage collector.
    pub fn add_collection(&mut self, track: TrackId, time: TimeRange, stops: Stops) {
        self.pauses.push(Pause { track, time, name: self.names.intern("Garbage collection"), stops });
    }

    /// A thread's waits that overlap a time, in order.
    pub fn lock_waits_in(&self, thread: TrackId, time: TimeRange) -> &[LockWait] {
        // A thread waits for one lock at a time, so its waits end in the order in which they begin.
        let first = self.lock_waits.partition_point(|wait| (wait.thread, wait.time.to) <= (thread, time.from));
        let later = &self.lock_waits[first..];
        &later[..later.partition_point(|wait| (wait.thread, wait.time.from) < (thread, time.to))]
    }
}

pub(super) fn rebase_all(pauses: &mut Vec<Pause>, waits: &mut Vec<LockWait>, origin_of: &dyn Fn(TrackId) -> i64) {
    pauses.retain_mut(|pause| rebase(&mut pause.time, origin_of(pause.track)));
    waits.retain_mut(|wait| rebase(&mut wait.time, origin_of(wait.thread)));
}
