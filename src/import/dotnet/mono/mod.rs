//! Mono's profiler events, which `.mlpd` and the profiler provider of `.nettrace` encode in different ways.

mod allocations;
mod calls;
mod ranges;
mod shots;
mod symbols;

use allocations::Allocations;
use calls::Calls;
use hashbrown::HashMap;
use ranges::Ranges;
pub use ranges::Registration;
pub use shots::HeapObject;
use shots::Shots;
pub use symbols::Advice;
use symbols::Symbols;

use super::process::{At, Process};
use super::samples::Allocated;
use super::threads::ThreadIndex;
use crate::base::warnings::WarningKind;
use crate::import::Recording;
use crate::profile::{ProfileBuilder, StackId};
use crate::timeline::TimelineBuilder;

pub const PHASE_STOPPING_WORLD: u8 = 6;
const PHASE_COLLECTING: u8 = 0;
const PHASE_WORLD_RESTARTED: u8 = 9;

/// Something that the runtime does on a thread, and that does not nest in itself.
#[derive(Clone, Copy)]
pub enum Activity {
    Finalizers,
    Contention,
}

#[derive(Default)]
struct ThreadState {
    calls: Calls,
    /// The start of the pause that this thread is causing, and whether it is for a major collection.
    pause: Option<(i64, bool)>,
    activity_starts_ns: [Option<i64>; 2],
}

#[derive(Default)]
pub struct Mono {
    pub symbols: Symbols,
    pub ranges: Ranges,
    pub shots: Shots,
    allocations: Allocations,
    threads: Vec<ThreadState>,
    compiling_since_ns: HashMap<(ThreadIndex, u64), i64>,
    unmatched_calls: u64,
}

impl Mono {
    #[inline]
    fn state(&mut self, thread: ThreadIndex) -> &mut ThreadState {
        if thread.0 >= self.threads.len() {
            self.threads.resize_with(thread.0 + 1, ThreadState::default);
        }
        &mut self.threads[thread.0]
    }

    #[inline]
    pub fn enter(&mut self, at: At, method: u64, process: &mut Process, timeline: &mut TimelineBuilder) {
        let label = self.symbols.method(method, timeline);
        self.state(at.thread).calls.enter(method, label, at.time_ns);
        process.contents.calls += 1;
    }

    #[inline]
    pub fn leave(&mut self, at: At, method: u64, process: &Process, timeline: &mut TimelineBuilder) {
        let track = process.threads.track(at.thread);
        let closed = self.state(at.thread).calls.leave(method, at.time_ns, track, timeline);
        self.unmatched_calls += closed.abs_diff(1);
    }

    /// Mono leaves backtraces out while it records calls; the open calls are the stack then.
    pub fn stack_or_calls(
        &mut self,
        thread: ThreadIndex,
        stack: StackId,
        process: &mut Process,
        profile: &mut ProfileBuilder,
    ) -> StackId {
        if stack == StackId::default() { self.state(thread).calls.stack(&mut process.code, profile) } else { stack }
    }

    pub fn allocate(&mut self, at: At, object: HeapObject, stack: StackId, process: &mut Process, out: &mut Recording) {
        let label = self.symbols.allocation_label(object.vtable, out.timeline);
        out.timeline.add_instant(process.threads.track(at.thread), label, at.time_ns, &[]);
        let stack = self.stack_or_calls(at.thread, stack, process, out.profile);
        process.samples.add_allocation(at.thread, Allocated { time_ns: at.time_ns, stack, label, bytes: object.bytes });
        self.allocations.add(at, object, stack);
        process.contents.allocations += 1;
    }

    pub fn move_object(&mut self, at: At, from: u64, to: u64) {
        self.allocations.add_move(at, from, to);
    }

    pub fn gc_phase(
        &mut self,
        at: At,
        phase: u8,
        is_major: bool,
        process: &mut Process,
        timeline: &mut TimelineBuilder,
    ) {
        if phase == PHASE_STOPPING_WORLD && self.shots.has_objects(at.thread) {
            self.close_shot(at, false);
        }
        let pause = &mut self.state(at.thread).pause;
        match (phase, *pause) {
            (PHASE_STOPPING_WORLD, _) => *pause = Some((at.time_ns, is_major)),
            (PHASE_COLLECTING, Some((start_ns, was_major))) => *pause = Some((start_ns, was_major || is_major)),
            (PHASE_WORLD_RESTARTED, Some((start_ns, is_major))) => {
                *pause = None;
                let args = if is_major { r#"{"generation":"major"}"# } else { r#"{"generation":"nursery"}"# };
                process.add_pause(start_ns, at.time_ns, args.as_bytes(), timeline);
            }
            _ => {}
        }
    }

    pub fn begin(&mut self, at: At, activity: Activity) {
        self.state(at.thread).activity_starts_ns[activity as usize] = Some(at.time_ns);
    }

    pub fn end(&mut self, at: At, activity: Activity, process: &mut Process, timeline: &mut TimelineBuilder) {
        if let Some(start_ns) = self.state(at.thread).activity_starts_ns[activity as usize].take() {
            match activity {
                Activity::Finalizers => {
                    process.add_runtime_slice(timeline.label("Finalizers", "gc"), start_ns, at, &[], timeline)
                }
                Activity::Contention => process.add_lock_wait(start_ns, at, timeline),
            }
        }
    }

    pub fn begin_compiling(&mut self, at: At, method: u64) {
        self.compiling_since_ns.insert((at.thread, method), at.time_ns);
    }

    /// The slice bears the method's name, which may not be known yet.
    pub fn end_compiling(&mut self, at: At, method: u64, process: &mut Process, timeline: &mut TimelineBuilder) {
        if let Some(start_ns) = self.compiling_since_ns.remove(&(at.thread, method)) {
            let label = self.symbols.method(method, timeline);
            process.add_runtime_slice(label, start_ns, at, br#"{"activity":"JIT"}"#, timeline);
            process.contents.compilations += 1;
        }
    }

    pub fn open_shot(&mut self, at: At, pointer_bytes: u8, out: &mut Recording) {
        self.close_shot(at, false);
        self.shots.open(at, pointer_bytes, out);
    }

    /// `has_end` says that the shot's own end record closes it.
    pub fn close_shot(&mut self, at: At, has_end: bool) {
        if let Some(shot) = self.shots.close(at.thread, has_end) {
            self.allocations.add_shot(at, shot);
        }
    }

    /// Says that records are missing: those of one thread, or of any.
    pub fn lose_records(&mut self, thread: Option<ThreadIndex>, time_ns: i64) {
        self.shots.lose_records(thread);
        self.ranges.lose_records(time_ns);
        self.allocations.lose_records(time_ns);
    }

    /// For after [`Process::finish`], which names the threads.
    pub async fn finish(mut self, process: &mut Process, advice: &Advice, out: &mut Recording<'_>) {
        for (index, thread) in self.threads.into_iter().enumerate() {
            thread.calls.finish(process.threads.track(ThreadIndex(index)), out.timeline);
        }
        let cause = "Calls whose entry or exit is missing were skipped or ended with their caller";
        out.warnings.count(WarningKind::UnmatchedEnd, cause, self.unmatched_calls, None);
        self.shots.close_all();
        self.symbols.finish(advice, out).await;
        self.ranges.finish(&self.symbols, process, out.timeline, &out.pace).await;
        self.allocations.finish(&mut self.shots, process, out).await;
        self.shots.finish(&self.ranges, &self.symbols, process, advice, out).await;
    }
}
