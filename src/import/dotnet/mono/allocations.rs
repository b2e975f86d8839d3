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
use crate::import::dotnet::STEP_ITEMS;
use crate::import::dotnet::code::Stack;
use crate::import::dotnet::process::{At, Process};
use crate::import::dotnet::threads::ThreadIndex;
use crate::timeline::{StackId, TimelineBuilder};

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
        stack: Stack,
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
    entries: u64,
    has_allocations: bool,
    /// After a lost move or allocation, an address could be taken for the wrong object.
    first_loss_ns: Option<i64>,
    replay: Option<Replay>,
}

#[derive(Default)]
struct Replay {
    /// The next entry of each log, earliest first.
    next: BinaryHeap<Reverse<(i64, Place)>>,
    origin_by_address: HashMap<u64, Place>,
    /// The shot whose objects are being looked up, and the next of them.
    shot: Option<(usize, usize)>,
    stack_without_allocator: HashMap<StackId, StackId>,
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
    pub fn add(&mut self, at: At, object: HeapObject, stack: Stack) {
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
        self.entries += 1;
    }

    pub fn finish(&mut self, shots: &mut Shots, process: &mut Process, out: &mut Recording) -> bool {
        if !self.has_allocations {
            return true;
        }
        let logs = &self.logs;
        let replay = self.replay.get_or_insert_with(|| {
            let firsts = logs.iter().zip(0..).filter_map(|(log, thread)| Some(Reverse((log.get(0)?.0, (thread, 0)))));
            Replay { next: firsts.collect(), ..Replay::default() }
        });
        if replay.shot.is_some() {
            replay.look_up_objects(logs, shots, process, out.timeline);
            return false;
        }
        for _ in 0..STEP_ITEMS {
            let Some((time_ns, change, place)) = replay.take_earliest(logs) else {
                replay.count(process, out.timeline);
                *self = Self::default();
                return true;
            };
            let origins = &mut replay.origin_by_address;
            match change {
                Change::Made { address, bytes, .. } => {
                    origins.insert(address, place);
                    replay.add_bytes(time_ns, bytes, process, out.timeline);
                }
                Change::Moved { from, to } => drop(match origins.remove(&from) {
                    Some(origin) => origins.insert(to, origin),
                    None => origins.remove(&to),
                }),
                Change::Shot(_) if self.first_loss_ns.is_some_and(|loss_ns| loss_ns <= time_ns) => {
                    let cause =
                        "Records are missing before a heap shot, so it does not say where its objects were made";
                    out.warnings.note(WarningKind::LostEvents, cause, None);
                }
                Change::Shot(shot) => {
                    replay.shot = Some((shot, 0));
                    break;
                }
            }
        }
        false
    }
}

impl Replay {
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

    fn look_up_objects(
        &mut self,
        logs: &[Log],
        shots: &mut Shots,
        process: &mut Process,
        timeline: &mut TimelineBuilder,
    ) {
        let Some((shot, first)) = self.shot.take() else { return };
        let (dump, mut work) = (shots.dump(shot), 0);
        for index in first..dump.builder.heap().node_count() {
            if work >= STEP_ITEMS {
                self.shot = Some((shot, index));
                return;
            }
            work += 1;
            let object = ObjectId(index as u32);
            if let Some(&(thread, entry)) = self.origin_by_address.get(&dump.builder.heap().id(object))
                && let Some((time_ns, Change::Made { vtable, stack, .. })) = logs[thread as usize].get(entry)
                && vtable == dump.type_key(object) as u32
            {
                let track = Some(process.threads.track(ThreadIndex(thread as usize)).0);
                let stack = process.code.resolve(stack, timeline, &mut work);
                let stack = *self
                    .stack_without_allocator
                    .entry(stack)
                    .or_insert_with(|| without_allocator(stack, timeline, &mut work));
                let stack = Some(stack).filter(|&stack| stack != StackId::EMPTY);
                dump.builder.set_allocation(object, Allocation { time_ns, track, stack: stack.map(|stack| stack.0) });
            }
        }
    }
}

/// The innermost frames of an allocation's stack are the runtime's own way to the profiler.
fn without_allocator(stack: StackId, timeline: &mut TimelineBuilder, work: &mut usize) -> StackId {
    let is_allocator = |name: &str| name.starts_with("(wrapper alloc)") || name.contains(":__icall_wrapper_");
    let frames = timeline.stacks.frames(stack).skip_while(|&frame| is_allocator(timeline.name_of(frame)));
    let frames: Vec<_> = frames.collect();
    *work += frames.len();
    timeline.stacks.intern(frames.into_iter().rev())
}
