//! The Linux kernel's events, in bundles from one processor each.

use super::context::Context;
use super::counters::RESIDENT_KINDS;
use super::index::{Index, find_or_add};
use super::marks::{mark_in, must_wait};
use super::processes::{Processes, Section, ThreadId};
use super::sched::{List, Source, left_in, origin, read_compact};
use super::schema::builtin_clock::{BOOTTIME, MONOTONIC_RAW};
use super::schema::ftrace_event::*;
use super::schema::{ftrace_clock, ftrace_event_bundle};
use super::sequence::{Sequence, Table};
use super::waiting::{WAITING_EVENT_BYTES, add_waiting};
use crate::base::warnings::WarningKind;
use crate::import::Recording;
use crate::import::codec::protobuf::{Field, message, named, pick};
use crate::import::common::kernel::drawing::Drawing;
use crate::import::common::kernel::events::{Event, Message, Origin};
use crate::import::common::kernel::{Kernel, Meter, Place};
use crate::timeline::{CounterUnit, TrackKind};

/// The ids that the kernel's own trace clocks get, above those that writers make up.
const FTRACE_CLOCKS: u64 = 0xffff_ff00;

/// It waits for the end of the file, where the thread's process is told.
struct ResidentSize {
    time_ns: i64,
    bytes: f64,
    thread: ThreadId,
    kind: u8,
}

/// See [`must_wait`].
struct WaitingMark {
    kernel: usize,
    place: Place,
    tid: i64,
    number: u32,
    event: Box<[u8]>,
}

/// An event that is not compact.
struct Plain<'a> {
    data: Field<'a>,
    place: Place,
    tid: i64,
    origin: Origin,
}

#[derive(Default)]
pub struct Ftrace {
    /// Each with its machine.
    kernels: Vec<(u64, Kernel)>,
    kernel_by_machine: Index,
    /// The kernels and processors that have had a bundle.
    begun: Index,
    waiting_marks: Vec<WaitingMark>,
    resident_sizes: Vec<ResidentSize>,
    /// A thread of each address space, for sizes that another thread reports.
    tid_by_space: Index,
}

impl Ftrace {
    #[inline(never)]
    pub fn read(&mut self, bundle: Field, sequence: &Sequence, context: &mut Context) {
        pick! { bundle =>
            cpu = 1, lost_events = 3, compact_sched = 4, ftrace_clock = 5, ftrace_timestamp = 6, boot_timestamp = 7,
            last_read_event_timestamp = 9, previous_bundle_end_timestamp = 10
        }
        let clock = match ftrace_clock.value {
            ftrace_clock::MONO_RAW => MONOTONIC_RAW,
            own @ (ftrace_clock::GLOBAL | ftrace_clock::LOCAL) => FTRACE_CLOCKS + own,
            _ => BOOTTIME,
        };
        if clock > FTRACE_CLOCKS && boot_timestamp.is_present() {
            context.clocks.tie_to_boot(clock, ftrace_timestamp.value as i64, boot_timestamp.value as i64);
        }
        let (machine, number) = (context.processes.machine, cpu.value);
        let index =
            find_or_add(&mut self.kernel_by_machine, (machine, 0), &mut self.kernels, || (machine, Kernel::default()));
        let kernel = &mut self.kernels[index].1;
        let source = Source {
            kernel: index,
            cpu: kernel.cpu(number, context.processes, context.timeline),
            number: number as u32,
        };
        let complete_from = previous_bundle_end_timestamp.or(last_read_event_timestamp).value;
        if self.begun.insert((machine, number), 0).is_none() && complete_from != 0 {
            kernel.begin_late(context.clocks.trace_time(Some(clock), complete_from as i64));
        }
        if lost_events.value != 0 {
            let cause = "The kernel's buffer overflowed and events were lost; record with a larger buffer_size_kb";
            context.warnings.note(WarningKind::LostEvents, cause, context.offset);
            kernel.lose(source.cpu, context.timeline);
        }
        let stream = kernel.stream((number, List::Plain as u64));
        let mut fields = bundle.fields();
        for event in fields.by_ref().filter(|field| field.number == ftrace_event_bundle::EVENT) {
            let (mut time, mut tid, mut flags, mut data) = (0, 0, None, Field::default());
            let mut parts = event.fields();
            while let Some(field) = parts.next_inlined() {
                match field.number {
                    TIMESTAMP => time = field.value,
                    PID => tid = field.int32(),
                    COMMON_FLAGS => flags = Some(field.value),
                    _ => data = field,
                }
            }
            if context.check_whole(parts).is_some() {
                let place = Place { stream, time_ns: context.clocks.trace_time(Some(clock), time as i64) };
                self.read_event(Plain { data, place, tid, origin: origin(flags) }, source, sequence, context);
            }
        }
        context.check_whole(fields);
        read_compact(compact_sched, clock, source, &mut self.kernels[index].1, context);
    }

    #[inline]
    fn read_event(&mut self, event: Plain, source: Source, sequence: &Sequence, context: &mut Context) {
        let (Plain { data, place, tid, origin }, kernel) = (event, &mut self.kernels[source.kernel].1);
        let (time_ns, writer) = (place.time_ns, tid as u32);
        if must_wait(data) {
            let (kernel, number) = (source.kernel, data.number);
            return self.waiting_marks.push(WaitingMark { kernel, place, tid, number, event: data.bytes.into() });
        }
        if let Some(mark) = mark_in(data) {
            if kernel.mark(place, tid, &mark, context.processes, context.timeline).is_none() {
                context.skip("Malformed atrace marks were skipped");
            }
            return;
        }
        let Context { processes, timeline, .. } = context;
        match data.number {
            SCHED_SWITCH => {
                pick! { data => prev_comm = 1, prev_pid = 2, prev_state = 4, next_comm = 5, next_pid = 6 }
                let previous = prev_pid.unsigned().map(|tid| tid as u32);
                previous.inspect(|&tid| kernel.hint(tid, prev_comm.bytes, timeline));
                let next = (next_pid.value as u32, next_comm.bytes);
                kernel.switch(place, source.cpu, (previous, left_in(prev_state.value)), next, processes, timeline);
            }
            SCHED_WAKING | SCHED_WAKEUP | SCHED_WAKEUP_NEW => {
                pick! { data => comm = 1, pid = 2 }
                let tid = pid.value as u32;
                kernel.hint(tid, comm.bytes, timeline);
                kernel.add(place, Event::Wake { cpu: source.number, tid, waker: Some(writer), origin }, timeline);
            }
            SCHED_BLOCKED_REASON => {
                pick! { data => pid = 1, caller = 2, io_wait = 3 }
                let function =
                    sequence.name(Table::KernelSymbols, caller.value, &mut timeline.names).unwrap_or_default();
                kernel.add(
                    place,
                    Event::Reason { tid: pid.value as u32, function, io_wait: io_wait.value != 0 },
                    timeline,
                );
            }
            BINDER_TRANSACTION => {
                pick! { data => debug_id = 1, reply = 5, code = 6, flags = 7 }
                let (id, message) = (debug_id.value as u32, Message::of(reply.value != 0, flags.value));
                kernel.add(place, Event::Send { tid: writer, id, message, code: code.value as u32 }, timeline);
            }
            BINDER_TRANSACTION_RECEIVED => {
                pick! { data => debug_id = 1 }
                kernel.add(place, Event::Receive { tid: writer, id: debug_id.value as u32 }, timeline);
            }
            BINDER_RETURN => {
                pick! { data => cmd = 1 }
                Event::of_binder_return(writer, cmd.value).inspect(|&event| kernel.add(place, event, timeline));
            }
            CPU_FREQUENCY | CPU_IDLE => {
                pick! { data => state = 1, cpu_id = 2 }
                let meter = if data.number == CPU_IDLE { Meter::CpuIdle } else { Meter::CpuFrequency };
                kernel.measure(meter, cpu_id.value, (time_ns, state.value), processes, timeline);
            }
            GPU_FREQUENCY => {
                pick! { data => gpu_id = 1, state = 2 }
                kernel.measure(Meter::GpuFrequency, gpu_id.value, (time_ns, state.value), processes, timeline);
            }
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
                kernel.start_task(place, tid, (pid.int32(), comm.bytes), clone_flags.value, processes, timeline);
            }
            TASK_RENAME => {
                pick! { data => pid = 1, newcomm = 3 }
                // Without a `pid`, it is about the thread that wrote it.
                let thread = processes.at(if pid.is_present() { pid.int32() } else { tid }, time_ns, timeline);
                processes.name_by_kernel(thread, newcomm.bytes, timeline);
            }
            _ => context.unread.note("other kernel events"),
        }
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

    pub fn bytes_to_finish(&self) -> u64 {
        let waiting = (self.resident_sizes.len() + self.waiting_marks.len()) as u64;
        waiting * WAITING_EVENT_BYTES + self.kernels.iter().map(|kernel| kernel.1.bytes_to_finish()).sum::<u64>()
    }

    /// See [`Kernel::replay`].
    pub async fn replay(&mut self, processes: &mut Processes, drawing: &mut Drawing, out: &mut Recording<'_>) {
        let (marks, machine) = (std::mem::take(&mut self.waiting_marks), processes.machine);
        add_waiting(marks.len(), out, &mut |index, timeline| {
            let WaitingMark { kernel, place, tid, number, ref event } = marks[index];
            let (machine, kernel) = &mut self.kernels[kernel];
            processes.machine = *machine;
            let mark = mark_in(Field { number, ..message(event) });
            mark.and_then(|mark| processes.late(|processes| kernel.mark(place, tid, &mark, processes, timeline)));
        })
        .await;
        for (machine, kernel) in &mut self.kernels {
            processes.machine = *machine;
            kernel.replay(processes, drawing, out).await;
        }
        processes.machine = machine;
    }

    pub async fn finish(self, processes: &mut Processes, out: &mut Recording<'_>) {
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
        for (_, kernel) in self.kernels {
            kernel.finish(out).await;
        }
    }
}
