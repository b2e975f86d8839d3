//! Follows allocated objects through the collector's moves, to tell the objects of each heap shot where they were made.
//!
//! Threads' records are not in one order of time, so each thread has a log, and the logs are merged at the end.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::HashMap;

use super::shots::{HeapObject, Shots};
use crate::base::warnings::WarningKind;
use crate::heap::{Allocation, ObjectId};
use crate::import::Recording;
use crate::import::dotnet::dump::Dump;
use crate::import::dotnet::pacing::{for_each, repeat};
use crate::import::dotnet::process::{At, Process};
use crate::import::dotnet::threads::ThreadIndex;
use crate::profile::{ProfileBuilder, StackId};
use crate::timeline::TimelineBuilder;

/// The least time between two values of the counter of allocated bytes.
const COUNTER_STEP_NS: i64 = 1_000_000;

/// Logs grow in blocks, since one long vector would be copied, and is limited to 2 GiB.
const BLOCK_ENTRIES: usize = 1 << 14;

#[derive(Clone, Copy)]
enum Change {
    /// `vtable` is the lower half of one, which is enough to tell that an address has gone to another object.
    Made {
        address: u64,
        vtable: u32,
        bytes: u32,
        stack: StackId,
    },
    Moved {
        from: u64,
        to: u64,
    },
    Shot(usize),
}

#[derive(Default)]
struct Log(Vec<Vec<(i64, Change)>>);

/// A thread's index and a place in its log.
type Place = (u32, u32);

#[derive(Default)]
pub struct Allocations {
    logs: Vec<Log>,
    has_allocations: bool,
    /// After a lost move or allocation, an address could be taken for the wrong object.
    first_loss_ns: Option<i64>,
}

#[derive(Default)]
struct Replay {
    /// The next entry of each log, earliest first.
    next: BinaryHeap<Reverse<(i64, Place)>>,
    origin_by_address: HashMap<u64, Place>,
    allocated_bytes: u64,
    /// When the counter last got a value, and the time of the latest allocation if it has not got that yet.
    counted_ns: Option<i64>,
    uncounted_ns: Option<i64>,
}

impl Log {
    fn get(&self, index: u32) -> Option<(i64, Change)> {
        self.0.get(index as usize / BLOCK_ENTRIES)?.get(index as usize % BLOCK_ENTRIES).copied()
    }
}

impl Allocations {
    pub fn add(&mut self, at: At, object: HeapObject, stack: StackId) {
        let bytes = object.bytes.try_into().unwrap_or(u32::MAX);
        self.has_allocations = true;
        self.push(at, Change::Made { address: object.address, vtable: object.vtable as u32, bytes, stack });
    }

    pub fn add_move(&mut self, at: At, from: u64, to: u64) {
        self.push(at, Change::Moved { from, to });
    }

    pub fn add_shot(&mut self, at: At, shot: usize) {
        self.push(at, Change::Shot(shot));
    }

    pub fn lose_records(&mut self, time_ns: i64) {
        self.first_loss_ns = Some(self.first_loss_ns.map_or(time_ns, |first_ns| first_ns.min(time_ns)));
    }

    fn push(&mut self, at: At, change: Change) {
        self.logs.resize_with(self.logs.len().max(at.thread.0 + 1), Log::default);
        let blocks = &mut self.logs[at.thread.0].0;
        match blocks.last_mut().filter(|block| block.len() < BLOCK_ENTRIES) {
            Some(block) => block.push((at.time_ns, change)),
            None => blocks.push(vec![(at.time_ns, change)]),
        }
    }

    pub async fn finish(self, shots: &mut Shots, process: &mut Process, out: &mut Recording<'_>) {
        if !self.has_allocations {
            return;
        }
        let logs = &self.logs;
        let firsts = logs.iter().zip(0..).filter_map(|(log, thread)| Some(Reverse((log.get(0)?.0, (thread, 0)))));
        let mut replay = Replay { next: firsts.collect(), ..Replay::default() };
        while let Some((time_ns, shot)) = replay.run_to_shot(logs, process, out).await {
            if self.first_loss_ns.is_some_and(|loss_ns| loss_ns <= time_ns) {
                let cause = "Records are missing before a heap shot, so it does not say where its objects were made";
                out.warnings.note(WarningKind::LostEvents, cause, None);
            } else {
                let dump = shots.dump(shot);
                let objects = (0..dump.builder.heap().node_count() as u32).map(ObjectId);
                for_each(objects, &out.pace, |object| replay.look_up(object, dump, logs, process, out.profile)).await;
            }
            out.pace.pause(1.0).await;
        }
        replay.count(process, out.timeline);
    }
}

impl Replay {
    /// Gives the time and index of the next shot.
    async fn run_to_shot(&mut self, logs: &[Log], process: &Process, out: &mut Recording<'_>) -> Option<(i64, usize)> {
        let mut shot = None;
        repeat(&out.pace, || {
            let (time_ns, change, place) = self.take_earliest(logs)?;
            let origins = &mut self.origin_by_address;
            match change {
                Change::Made { address, bytes, .. } => {
                    origins.insert(address, place);
                    self.add_bytes(time_ns, bytes, process, out.timeline);
                }
                Change::Moved { from, to } => drop(match origins.remove(&from) {
                    Some(origin) => origins.insert(to, origin),
                    None => origins.remove(&to),
                }),
                Change::Shot(index) => shot = Some((time_ns, index)),
            }
            shot.is_none().then_some(1)
        })
        .await;
        shot
    }

    fn take_earliest(&mut self, logs: &[Log]) -> Option<(i64, Change, Place)> {
        let Reverse((time_ns, (thread, index))) = self.next.pop()?;
        let log = &logs[thread as usize];
        self.next.extend(log.get(index + 1).map(|(next_ns, _)| Reverse((next_ns, (thread, index + 1)))));
        Some((time_ns, log.get(index)?.1, (thread, index)))
    }

    fn add_bytes(&mut self, time_ns: i64, bytes: u32, process: &Process, timeline: &mut TimelineBuilder) {
        if self.counted_ns.is_none_or(|counted_ns| time_ns.saturating_sub(counted_ns) >= COUNTER_STEP_NS) {
            self.count(process, timeline);
            self.counted_ns = Some(time_ns);
        }
        self.allocated_bytes += u64::from(bytes);
        self.uncounted_ns = Some(time_ns);
    }

    fn count(&mut self, process: &Process, timeline: &mut TimelineBuilder) {
        if let Some(time_ns) = self.uncounted_ns.take() {
            timeline.add_counter_value(process.memory.allocated, time_ns, self.allocated_bytes as f64);
        }
    }

    /// Tells an object where it was made, and answers how much work that was.
    fn look_up(
        &self,
        object: ObjectId,
        dump: &mut Dump,
        logs: &[Log],
        process: &mut Process,
        profile: &mut ProfileBuilder,
    ) -> usize {
        let mut work = 1;
        if let Some(&(thread, entry)) = self.origin_by_address.get(&dump.builder.heap().id(object))
            && let Some((time_ns, Change::Made { vtable, stack, .. })) = logs[thread as usize].get(entry)
            && vtable == dump.type_key(object) as u32
        {
            let track = Some(process.threads.track(ThreadIndex(thread as usize)).0);
            let stack = Some(process.code.without_allocator(stack, profile, &mut work))
                .filter(|&stack| stack != StackId::default());
            dump.builder.set_allocation(object, Allocation { time_ns, track, stack: stack.map(|stack| stack.0) });
        }
        work
    }
}
