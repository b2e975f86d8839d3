//! Goes through the kernel's events in time order, once the file has been read and threads have their tracks.

use super::binder::{Binder, Side};
use super::drawing::Drawing;
use super::events::{Event, Events, Origin};
use super::index::Index;
use super::marks::Marks;
use super::processes::{Processes, ThreadId};
use super::scheduler::{Cpu, Occupant, Scheduler};
use crate::base::memory;
use crate::base::names::NameId;
use crate::base::warnings::WarningKind;
use crate::import::Recording;
use crate::timeline::{ThreadState, TimeRange, TimelineBuilder, TrackId, Waker};

/// About two milliseconds of work.
const EVENTS_PER_STEP: usize = 1 << 14;

/// A processor with a lower number has that as its place in the [`Scheduler`].
const COMMON_CPUS: u32 = 256;

/// Reading stops a little past the point at which nothing is spare, so replaying may take half of the budget's reserve.
fn is_short_of_memory(out: &Recording) -> bool {
    const KEPT_PART: u64 = 16;
    memory::free_bytes() < out.budget_bytes / KEPT_PART + out.timeline.bytes_to_finish() + out.profile.bytes_to_finish()
}

/// A thread that the events name. Its place in the list is its number in the [`Scheduler`].
#[derive(Clone, Copy)]
struct Task {
    thread: ThreadId,
    track: TrackId,
    /// When another thread takes over its tid.
    until_ns: i64,
}

pub struct Replay<'a> {
    processes: &'a mut Processes,
    drawing: &'a mut Drawing,
    /// By tid: a name for threads that have no other.
    hints: &'a Index,
    tasks: Vec<Task>,
    task_by_tid: Index,
    /// Only of numbers beyond [`COMMON_CPUS`].
    cpu_by_number: Index,
    scheduler: Scheduler,
    binder: Binder,
    marks: Marks,
    /// Of the latest event.
    now_ns: i64,
}

impl<'a> Replay<'a> {
    pub fn new(
        processes: &'a mut Processes,
        drawing: &'a mut Drawing,
        hints: &'a Index,
        complete_from_ns: i64,
    ) -> Self {
        let (task_by_tid, cpu_by_number, binder, marks) = Default::default();
        let scheduler = Scheduler::new(complete_from_ns);
        Self {
            processes,
            drawing,
            hints,
            tasks: Vec::new(),
            task_by_tid,
            cpu_by_number,
            scheduler,
            binder,
            marks,
            now_ns: 0,
        }
    }

    pub async fn run(mut self, events: Events, out: &mut Recording<'_>) {
        let (total, mut done, mut merged) = (events.count(), 0, events.merged());
        while done < total {
            if done > 0 && is_short_of_memory(out) {
                let cause = "The memory budget is spent, so the last of the kernel's events were left out";
                out.warnings.count(WarningKind::MemoryLimit, cause, total - done, None);
                break;
            }
            self.step(&mut merged, out);
            done += EVENTS_PER_STEP as u64;
            out.pause(1.0).await;
        }
        drop(merged);
        let is_in_slice = |task: usize| self.marks.is_in_slice(self.tasks[task].thread);
        for (task, states) in self.tasks.iter().zip(self.scheduler.finish(self.now_ns, is_in_slice)) {
            self.processes.thread(task.thread).running_ns = states.totals(TimeRange::ALL)[ThreadState::Running];
            out.timeline.set_states(task.track, states);
        }
        self.binder.finish(self.processes, out.timeline);
        self.marks.finish(self.processes, out);
    }

    #[inline(never)]
    fn step(&mut self, events: &mut impl Iterator<Item = (i64, Event)>, out: &mut Recording) {
        events.take(EVENTS_PER_STEP).for_each(|(time_ns, event)| self.follow(time_ns, event, out));
    }

    #[inline]
    fn follow(&mut self, time_ns: i64, event: Event, out: &mut Recording) {
        let timeline = &mut *out.timeline;
        self.now_ns = time_ns;
        match event {
            Event::Loss { cpu } => {
                let cpu = self.cpu(cpu);
                self.scheduler.lose(cpu);
            }
            Event::Switch { cpu, previous, left, next } => {
                let cpu = self.cpu(cpu);
                let [previous, next] = [previous, Some(next)].map(|tid| self.occupant(tid, cpu, time_ns, timeline));
                self.scheduler.switch(time_ns, cpu, previous, left, next);
            }
            Event::Wake { tid: 0, .. } => {}
            Event::Wake { cpu, tid, waker, origin } => {
                let (cpu, woken) = (self.cpu(cpu), self.task(tid, time_ns, timeline));
                let waker = match (self.occupant(waker, cpu, time_ns, timeline), origin) {
                    (Occupant::Idle, _) | (_, Origin::Interrupt) => Waker::Interrupt,
                    (Occupant::Thread(task), _) if task != woken => {
                        Waker::Thread { track: self.tasks[task].track, may_be_bystander: origin == Origin::Unknown }
                    }
                    _ => Waker::Unknown,
                };
                self.scheduler.wake(time_ns, woken, waker);
            }
            Event::Reason { tid, function, io_wait } => {
                let task = self.task(tid, time_ns, timeline);
                self.scheduler.give_reason(task, function, io_wait);
            }
            Event::Birth { tid } => {
                let task = self.task(tid, time_ns, timeline);
                self.scheduler.wake(time_ns, task, Waker::Unknown);
            }
            Event::Send { tid, .. } | Event::Receive { tid, .. } | Event::Failure { tid } => {
                let side =
                    Side { thread: self.thread(tid, time_ns, timeline), time_ns, processes: self.processes, timeline };
                match event {
                    Event::Send { id, message, code, .. } => self.binder.send(id, message, code, side),
                    Event::Receive { id, .. } => self.binder.receive(id, side),
                    _ => self.binder.fail(side),
                }
            }
            Event::Begin { tid, label } => {
                let thread = self.thread(tid, time_ns, timeline);
                self.binder.note_mark(thread, time_ns);
                self.marks.begin(thread, time_ns, label, timeline.name_of(label), self.drawing);
            }
            Event::End { tid } => {
                let thread = self.thread(tid, time_ns, timeline);
                self.binder.note_mark(thread, time_ns);
                self.marks.end(thread, time_ns, self.processes, self.drawing, out);
            }
        }
    }

    #[inline]
    fn cpu(&mut self, number: u32) -> Cpu {
        if number < COMMON_CPUS {
            return Cpu { place: number as usize, number };
        }
        let count = COMMON_CPUS + self.cpu_by_number.len() as u32;
        Cpu { place: *self.cpu_by_number.entry((number.into(), 0)).or_insert(count) as usize, number }
    }

    /// The thread with a tid, or else the one on the processor.
    #[inline]
    fn occupant(&mut self, tid: Option<u32>, cpu: Cpu, time_ns: i64, timeline: &mut TimelineBuilder) -> Occupant {
        match tid {
            None => *self.scheduler.occupant(cpu),
            Some(0) => Occupant::Idle,
            Some(tid) => Occupant::Thread(self.task(tid, time_ns, timeline)),
        }
    }

    fn thread(&mut self, tid: u32, time_ns: i64, timeline: &mut TimelineBuilder) -> ThreadId {
        let task = self.task(tid, time_ns, timeline);
        self.tasks[task].thread
    }

    #[inline]
    fn task(&mut self, tid: u32, time_ns: i64, timeline: &mut TimelineBuilder) -> usize {
        let known = self.task_by_tid.get(&(tid.into(), 0)).map(|&task| task as usize);
        known
            .filter(|&task| time_ns < self.tasks[task].until_ns)
            .unwrap_or_else(|| self.add_task(tid, time_ns, timeline))
    }

    fn add_task(&mut self, tid: u32, time_ns: i64, timeline: &mut TimelineBuilder) -> usize {
        let (thread, until_ns) = self.processes.holder_of((tid as i32).into(), time_ns, timeline);
        let hint = self.hints.get(&(tid.into(), 0)).map_or(NameId::EMPTY, |&name| NameId(name));
        self.processes.name_if_unnamed(thread, hint, timeline);
        if let Some(earlier) = self.task_by_tid.insert((tid.into(), 0), self.tasks.len() as u32) {
            self.scheduler.forget(earlier as usize);
        }
        self.tasks.push(Task { thread, track: self.processes.thread(thread).track, until_ns });
        self.scheduler.add_thread();
        self.tasks.len() - 1
    }
}
