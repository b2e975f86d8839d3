//! The Linux kernel's events, in bundles from one processor each.

use super::atrace::{Atrace, Mark};
use super::context::Context;
use super::counters::RESIDENT_KINDS;
use super::index::{Index, find_or_add};
use super::processes::{Processes, Section, ThreadId};
use super::schema::builtin_clock::{BOOTTIME, MONOTONIC_RAW};
use super::schema::compact_sched::*;
use super::schema::ftrace_event::*;
use super::schema::{ftrace_clock, ftrace_event_bundle, task_state};
use super::waiting::add_waiting;
use crate::base::warnings::WarningKind;
use crate::import::Recording;
use crate::import::codec::protobuf::{Field, named, pick};
use crate::timeline::{CounterUnit, LabelId, TrackId, TrackKind};

/// The ids that the kernel's own trace clocks get, above those that writers make up.
const FTRACE_CLOCKS: u64 = 0xffff_ff00;

const CLONE_THREAD: u64 = 0x10000;
const LEFT_IDLE: u64 = u32::MAX as u64;
const WAKE_UPS: &str = "thread wake-ups";

struct Cpu {
    track: TrackId,
    running: Option<(i64, LabelId)>,
}

/// It waits for the end of the file, where the thread's process is told.
struct ResidentSize {
    time_ns: i64,
    bytes: f64,
    thread: ThreadId,
    kind: u8,
}

#[derive(Default)]
pub struct Ftrace {
    atrace: Atrace,
    cpus: Vec<Cpu>,
    cpu_by_number: Index,
    /// By the kind of event and its processor.
    counter_by_source: Index,
    resident_sizes: Vec<ResidentSize>,
    /// A thread of each address space, for sizes that another thread reports.
    tid_by_space: Index,
}

impl Ftrace {
    pub fn read(&mut self, bundle: Field, context: &mut Context) {
        pick! { bundle =>
            cpu = 1, lost_events = 3, compact_sched = 4, ftrace_clock = 5, ftrace_timestamp = 6, boot_timestamp = 7
        }
        let clock = match ftrace_clock.value {
            ftrace_clock::MONO_RAW => MONOTONIC_RAW,
            own @ (ftrace_clock::GLOBAL | ftrace_clock::LOCAL) => FTRACE_CLOCKS + own,
            _ => BOOTTIME,
        };
        if clock > FTRACE_CLOCKS && boot_timestamp.is_present() {
            context.clocks.tie_to_boot(clock, ftrace_timestamp.value as i64, boot_timestamp.value as i64);
        }
        let cpu = self.cpu(cpu.value, context);
        if lost_events.value != 0 {
            let cause = "The kernel's buffer overflowed and events were lost; record with a larger buffer_size_kb";
            context.warnings.note(WarningKind::LostEvents, cause, context.offset);
            self.cpus[cpu].running = None;
        }
        let mut fields = bundle.fields();
        for event in fields.by_ref().filter(|field| field.number == ftrace_event_bundle::EVENT) {
            let (mut time, mut tid, mut data) = (0, 0, Field::default());
            let mut parts = event.fields();
            for field in &mut parts {
                match field.number {
                    TIMESTAMP => time = field.value,
                    PID => tid = field.int32(),
                    COMMON_FLAGS => {}
                    _ => data = field,
                }
            }
            if context.check_whole(parts).is_some() {
                let time_ns = context.clocks.trace_time(Some(clock), time as i64);
                self.read_event(data, time_ns, tid, cpu, context);
            }
        }
        context.check_whole(fields);

        let (names, mut time): (Vec<_>, u64) = (compact_sched.each(INTERN_TABLE).collect(), 0);
        let mut name_indexes = compact_sched.varints(SWITCH_NEXT_COMM_INDEX);
        let [deltas, states, tids] =
            [SWITCH_TIMESTAMP, SWITCH_PREV_STATE, SWITCH_NEXT_PID].map(|list| compact_sched.varints(list));
        for ((delta, state), tid) in deltas.zip(states).zip(tids) {
            time = time.wrapping_add(delta);
            let name = name_indexes.next().and_then(|index| names.get(usize::try_from(index).ok()?));
            let time_ns = context.clocks.trace_time(Some(clock), time as i64);
            self.switch(cpu, time_ns, state, (tid as i32).into(), name.map_or(&[], |name| name.bytes), context);
        }
        if compact_sched.get(WAKING_TIMESTAMP).is_present() {
            context.unread.note(WAKE_UPS);
        }
    }

    fn cpu(&mut self, number: u64, context: &mut Context) -> usize {
        find_or_add(&mut self.cpu_by_number, (context.processes.machine, number), &mut self.cpus, || {
            let group = context.processes.section(Section::Scheduling, context.timeline);
            let track = context.timeline.add_track(group, &format!("CPU {number}"), TrackKind::Cpu);
            context.timeline.track_mut(track).order[0] = number as i64;
            Cpu { track, running: None }
        })
    }

    #[inline]
    fn read_event(&mut self, data: Field, time_ns: i64, tid: i64, cpu: usize, context: &mut Context) {
        if let Some(mark) = Mark::of(data) {
            return self.atrace.add(mark, time_ns, tid, context);
        }
        match data.number {
            SCHED_SWITCH => {
                pick! { data => prev_state = 4, next_comm = 5, next_pid = 6 }
                self.switch(cpu, time_ns, prev_state.value, next_pid.int32(), next_comm.bytes, context);
            }
            CPU_FREQUENCY | CPU_IDLE | GPU_FREQUENCY => self.count_by_processor(data, time_ns, context),
            CLOCK_SET_RATE => {
                pick! { data => name = 1, state = 2 }
                let group = context.processes.section(Section::System, context.timeline);
                context.count(
                    group,
                    &format!("{} clock (Hz)", name.text()),
                    CounterUnit::Plain,
                    time_ns,
                    state.value as f64,
                );
            }
            GPU_MEM_TOTAL => {
                pick! { data => pid = 2, size = 3 }
                let process = (pid.value != 0).then(|| context.processes.by_pid(pid.int32(), context.timeline));
                let group = match process {
                    Some(process) => context.processes.process(process).group,
                    None => context.processes.section(Section::Gpu, context.timeline),
                };
                context.count(group, "GPU memory", CounterUnit::Bytes, time_ns, size.value as f64);
            }
            RSS_STAT | RSS_STAT_THROTTLED => self.add_resident_size(data, time_ns, tid, context),
            TASK_NEWTASK => {
                pick! { data => pid = 1, comm = 2, clone_flags = 3 }
                let (new_tid, thread) = name_task(pid, comm, tid, context);
                if clone_flags.value & CLONE_THREAD == 0 {
                    context.processes.by_ids(new_tid, new_tid, context.timeline);
                } else {
                    let creator = context.processes.by_tid(tid, context.timeline);
                    context.processes.thread(thread).creator = Some(creator);
                }
            }
            TASK_RENAME => {
                pick! { data => pid = 1, newcomm = 3 }
                name_task(pid, newcomm, tid, context);
            }
            SCHED_WAKEUP | SCHED_BLOCKED_REASON | SCHED_WAKING | SCHED_WAKEUP_NEW => context.unread.note(WAKE_UPS),
            BINDER_TRANSACTION..=BINDER_UNLOCK | BINDER_TRANSACTION_ALLOC_BUF => {
                context.unread.note("binder transactions")
            }
            _ => context.unread.note("other kernel events"),
        }
    }

    /// `state` is what the thread that ran is left in. Thread 0 is the idle loop.
    #[inline]
    fn switch(&mut self, cpu: usize, time_ns: i64, state: u64, next_tid: i64, name: &[u8], context: &mut Context) {
        let (Context { processes, timeline, .. }, cpu) = (context, &mut self.cpus[cpu]);
        if let Some((start_ns, label)) = cpu.running.take() {
            let args: &[u8] = match state {
                task_state::RUNNING | task_state::PREEMPTED => br#"{"then":"preempted"}"#,
                task_state::INTERRUPTIBLE => br#"{"then":"sleeping"}"#,
                task_state::UNINTERRUPTIBLE => br#"{"then":"in uninterruptible sleep"}"#,
                _ => &[],
            };
            timeline.add_slice(cpu.track, label, start_ns, time_ns, args);
        }
        if next_tid != 0 {
            let thread = processes.by_tid(next_tid, timeline);
            processes.name_by_kernel(thread, name, timeline);
            cpu.running = Some((time_ns, processes.running_label(thread, timeline)));
        }
    }

    fn count_by_processor(&mut self, data: Field, time_ns: i64, context: &mut Context) {
        let Context { processes, timeline, .. } = context;
        let numbers = match data.number {
            GPU_FREQUENCY => named! { state = 2, gpu_id = 1 },
            _ => named! { state = 1, cpu_id = 2 },
        };
        let [value, number] = data.pick(numbers).map(|field| field.value);
        let key = (processes.machine << 32 | u64::from(data.number), number);
        let track = *self.counter_by_source.entry(key).or_insert_with(|| {
            let (section, name) = match data.number {
                CPU_FREQUENCY => (Section::Processors, format!("CPU {number} frequency (kHz)")),
                CPU_IDLE => (Section::Processors, format!("CPU {number} idle state")),
                _ => (Section::Gpu, format!("GPU {number} frequency (kHz)")),
            };
            let group = processes.section(section, timeline);
            let track = timeline.add_track(group, &name, TrackKind::Counter);
            timeline.track_mut(track).order = [data.number.into(), number as i64];
            track.0
        });
        timeline.add_counter_value(TrackId(track), time_ns, if value == LEFT_IDLE { -1.0 } else { value as f64 });
    }

    fn add_resident_size(&mut self, data: Field, time_ns: i64, tid: i64, context: &mut Context) {
        let [kind, bytes, is_own, space] = data.pick(match data.number {
            RSS_STAT => named! { member = 1, size = 2, curr = 3, mm_id = 4 },
            _ => named! { member = 2, size = 4, curr = 1, mm_id = 3 },
        });
        let key = (context.processes.machine, space.value);
        if is_own.value != 0 || !space.is_present() {
            self.tid_by_space.insert(key, tid as u32);
        }
        if let Some(&tid) = self.tid_by_space.get(&key).filter(|_| kind.value < RESIDENT_KINDS.len() as u64) {
            let thread = context.processes.by_tid((tid as i32).into(), context.timeline);
            let (bytes, kind) = (bytes.value as i64 as f64, kind.value as u8);
            self.resident_sizes.push(ResidentSize { time_ns, bytes, thread, kind });
        }
    }

    pub fn waiting_count(&self) -> usize {
        self.resident_sizes.len() + self.atrace.waiting_count()
    }

    pub async fn finish(self, processes: &mut Processes, out: &mut Recording<'_>) {
        for Cpu { track, running } in self.cpus {
            running.inspect(|&(start_ns, label)| out.timeline.add_unfinished_slice(track, label, start_ns, &[]));
        }
        add_waiting(self.resident_sizes.len(), out, &mut |index, timeline| {
            let size = &self.resident_sizes[index];
            let (thread, kind) = (processes.thread(size.thread), RESIDENT_KINDS[usize::from(size.kind)]);
            let name =
                if thread.process.is_some() { kind.into() } else { format!("{} / {kind}", thread.title(timeline)) };
            let group = timeline.track_mut(thread.track).group;
            let track = processes.named_track(group, &name, TrackKind::Counter, timeline);
            timeline.set_counter_unit(track, CounterUnit::Bytes);
            timeline.add_counter_value(track, size.time_ns, size.bytes);
        })
        .await;
        self.atrace.finish(out).await;
    }
}

/// Without a `pid`, the event is about the thread that wrote it.
fn name_task(pid: Field, name: Field, writer_tid: i64, context: &mut Context) -> (i64, ThreadId) {
    let tid = if pid.is_present() { pid.int32() } else { writer_tid };
    let thread = context.processes.by_tid(tid, context.timeline);
    context.processes.name_by_kernel(thread, name.bytes, context.timeline);
    (tid, thread)
}
