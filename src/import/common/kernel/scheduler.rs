//! From switches and wakings, in time order, to each thread's states. A state counts only if both its ends were
//! seen, or if the thread is stuck in it when the recording ends.

use super::events::Left;
use crate::base::names::NameId;
use crate::timeline::{StateInterval, States, StatesWriter, ThreadState, Waker};

/// A recorder empties the processors' buffers in turn, at least this often. So what ends a shorter last state may only be
/// missing from the file.
const STUCK_NS: i64 = 1_000_000_000;

#[derive(Default)]
struct Thread {
    /// Its end is not known yet.
    open: Option<StateInterval>,
    /// The state before that, whose reason may still come.
    ended: Option<StateInterval>,
    /// Newer kernels give the reason just before the thread blocks.
    coming_reason: Option<(NameId, bool)>,
    writer: StatesWriter,
}

impl Thread {
    fn is_in(&self, state: ThreadState) -> bool {
        self.open.is_some_and(|open| open.state == state)
    }

    fn runs_on(&self, cpu: u32) -> bool {
        self.open.is_some_and(|open| open.cpu == Some(cpu))
    }

    #[inline]
    fn enter(&mut self, state: Option<ThreadState>, time_ns: i64) -> Option<&mut StateInterval> {
        self.ended.inspect(|ended| self.writer.add(ended));
        self.ended = self.open.map(|open| StateInterval { end_ns: time_ns, ..open });
        self.open = state.map(|state| StateInterval::new(state, time_ns, time_ns));
        self.open.as_mut()
    }
}

/// Threads and processors are known by small numbers.
#[derive(Default)]
pub struct Scheduler {
    threads: Vec<Thread>,
    on_cpus: Vec<Occupant>,
    /// Until every processor's events have begun, a thread that seems to wait may have run unseen.
    complete_from_ns: i64,
    /// Events were lost or filtered out, and any last state may have been ended by one of them.
    has_gaps: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Occupant {
    #[default]
    Unknown,
    Idle,
    Thread(usize),
}

/// A processor's place in the list, and the kernel's number for it.
#[derive(Clone, Copy)]
pub struct Cpu {
    pub place: usize,
    pub number: u32,
}

impl Scheduler {
    pub fn new(complete_from_ns: i64) -> Self {
        Self { complete_from_ns, ..Self::default() }
    }

    pub fn add_thread(&mut self) {
        self.threads.push(Thread::default());
    }

    #[inline]
    pub fn occupant(&mut self, cpu: Cpu) -> &mut Occupant {
        if cpu.place >= self.on_cpus.len() {
            self.on_cpus.resize(cpu.place + 1, Occupant::Unknown);
        }
        &mut self.on_cpus[cpu.place]
    }

    /// For a thread that has ended unseen.
    pub fn forget(&mut self, thread: usize) {
        self.threads[thread].open = None;
    }

    /// Forgets what runs on a processor.
    pub fn lose(&mut self, cpu: Cpu) {
        self.has_gaps |= *self.occupant(cpu) != Occupant::Unknown;
        if let Occupant::Thread(thread) = std::mem::take(self.occupant(cpu))
            && self.threads[thread].runs_on(cpu.number)
        {
            self.threads[thread].open = None;
        }
    }

    #[inline]
    pub fn switch(&mut self, time_ns: i64, cpu: Cpu, previous: Occupant, left: Left, next: Occupant) {
        if *self.occupant(cpu) != previous {
            self.lose(cpu);
        }
        if let Occupant::Thread(thread) = previous {
            self.leave(thread, time_ns, cpu, left);
        }
        if let Occupant::Thread(thread) = next
            && let Some(running) = self.threads[thread].enter(Some(ThreadState::Running), time_ns)
        {
            running.cpu = Some(cpu.number);
        }
        *self.occupant(cpu) = next;
    }

    #[inline]
    fn leave(&mut self, thread: usize, time_ns: i64, cpu: Cpu, left: Left) {
        let thread = &mut self.threads[thread];
        if !thread.runs_on(cpu.number) {
            if thread.is_in(ThreadState::Running) {
                // It was seen arriving on another processor first.
                return;
            }
            thread.open = None;
        }
        let state = match left {
            _ if time_ns < self.complete_from_ns => None,
            Left::Preempted => Some(ThreadState::Runnable),
            Left::Sleeping => Some(ThreadState::Sleeping),
            Left::Blocked => Some(ThreadState::Blocked),
            Left::Other | Left::Dead => None,
        };
        let reason = thread.coming_reason.take().filter(|_| left == Left::Blocked);
        if let Some(wait) = thread.enter(state, time_ns) {
            wait.preempted = left == Left::Preempted;
            (wait.reason, wait.io_wait) = reason.unwrap_or_default();
        }
    }

    /// Of the two events that a kernel can write for one waking, the first counts.
    #[inline]
    pub fn wake(&mut self, time_ns: i64, thread: usize, waker: Waker) {
        let thread = &mut self.threads[thread];
        if !thread.is_in(ThreadState::Running)
            && !thread.is_in(ThreadState::Runnable)
            && time_ns >= self.complete_from_ns
        {
            thread.open.iter_mut().for_each(|sleep| sleep.waker = waker);
            thread.enter(Some(ThreadState::Runnable), time_ns);
        }
    }

    pub fn give_reason(&mut self, thread: usize, function: NameId, io_wait: bool) {
        let thread = &mut self.threads[thread];
        if thread.is_in(ThreadState::Running) {
            thread.coming_reason = Some((function, io_wait));
        }
        let wait = if thread.is_in(ThreadState::Runnable) { &mut thread.ended } else { &mut thread.open };
        if let Some(wait) = wait.as_mut().filter(|wait| wait.state != ThreadState::Running) {
            (wait.reason, wait.io_wait) = (function, io_wait);
        }
    }

    /// A thread that sleeps to the end is idle and not stuck, unless it `is_in_slice`. One that stays runnable has most
    /// likely run where switches were not recorded.
    pub fn finish(self, end_ns: i64, is_in_slice: impl Fn(usize) -> bool) -> impl Iterator<Item = States> {
        self.threads.into_iter().enumerate().map(move |(index, mut thread)| {
            let last = thread.open.map(|open| StateInterval { end_ns, ..open });
            let stuck = last.filter(|last| !self.has_gaps && last.duration_ns() > STUCK_NS);
            let stuck = stuck.filter(|last| match last.state {
                ThreadState::Running | ThreadState::Blocked => true,
                ThreadState::Sleeping => is_in_slice(index),
                ThreadState::Runnable => false,
            });
            thread.ended.iter().chain(&stuck).for_each(|interval| thread.writer.add(interval));
            thread.writer.finish()
        })
    }
}
