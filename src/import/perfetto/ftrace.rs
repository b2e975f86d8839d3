//! The Linux kernel's events, in bundles from one processor each.
//!
//! ```text
//! bundle     1 cpu, 2* event, 3 events were lost, 4 compact scheduling, 5 clock (absent: boot time)
//! event      1 time, 2 tid, and one field by its kind
//! compact    parallel lists: 1 time deltas, 2 state left behind, 3 next tid, 6 index of its name among 5*
//! ```

use super::atrace::{Atrace, Mark};
use super::clocks::{BOOTTIME, MONOTONIC_RAW};
use super::counters::set;
use super::packets::Context;
use super::processes::{Processes, Section, ThreadId};
use super::{INDEX_ENTRY_BYTES, Index};
use crate::base::warnings::WarningKind;
use crate::import::codec::protobuf::Field;
use crate::timeline::{CounterUnit, LabelId, TimelineBuilder, TrackId, TrackKind};

const MONOTONIC_RAW_BUNDLE: u64 = 4;
const CLONE_THREAD: u64 = 0x10000;
const LEFT_IDLE: u64 = u32::MAX as u64;
const WAKE_UPS: &str = "thread wake-ups";
pub const RESIDENT_KINDS: [&str; 4] =
    ["Resident file memory", "Resident anonymous memory", "Swapped memory", "Resident shared memory"];
const RESIDENT_SIZES_PER_STEP: usize = 16 << 10;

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
    poured_sizes: usize,
    /// A thread of each address space, for sizes that another thread reports.
    tid_by_space: Index,
}

impl Ftrace {
    pub fn read(&mut self, bundle: Field, context: &mut Context) {
        let [number, lost, compact, clock] = bundle.pick([1, 3, 4, 5]);
        let clock = Some(if clock.value == MONOTONIC_RAW_BUNDLE { MONOTONIC_RAW } else { BOOTTIME });
        let cpu = self.cpu(number.value, context);
        if lost.value != 0 {
            let cause = "The kernel's buffer overflowed and events were lost; record with a larger buffer_size_kb";
            context.warnings.note(WarningKind::LostEvents, cause, context.offset);
            self.cpus[cpu].running = None;
        }
        let mut fields = bundle.fields();
        for event in fields.by_ref().filter(|field| field.number == 2) {
            let (mut time, mut tid, mut data) = (0, 0, Field::default());
            let mut parts = event.fields();
            for field in &mut parts {
                match field.number {
                    1 => time = field.value,
                    2 => tid = field.int32(),
                    5 => {}
                    _ => data = field,
                }
            }
            if context.check_whole(parts).is_some() {
                let time_ns = context.clocks.trace_time(clock, time as i64);
                self.read_event(data, time_ns, tid, cpu, context);
            }
        }
        context.check_whole(fields);

        let (names, mut time): (Vec<_>, u64) = (compact.each(5).collect(), 0);
        let mut name_indexes = compact.varints(6);
        for ((delta, state), tid) in compact.varints(1).zip(compact.varints(2)).zip(compact.varints(3)) {
            time = time.wrapping_add(delta);
            let name = name_indexes.next().and_then(|index| names.get(usize::try_from(index).ok()?));
            let time_ns = context.clocks.trace_time(clock, time as i64);
            self.switch(cpu, time_ns, state, (tid as i32).into(), name.map_or(&[], |name| name.bytes), context);
        }
        if compact.get(7).is_present() {
            context.unread.note(WAKE_UPS);
        }
    }

    fn cpu(&mut self, number: u64, context: &mut Context) -> usize {
        *self.cpu_by_number.entry((context.processes.machine, number)).or_insert_with(|| {
            let group = context.processes.section(Section::Scheduling, context.timeline);
            let track = context.timeline.add_track(group, &format!("CPU {number}"), TrackKind::Cpu);
            context.timeline.track_mut(track).order[0] = number as i64;
            self.cpus.push(Cpu { track, running: None });
            self.cpus.len() as u32 - 1
        }) as usize
    }

    #[inline]
    fn read_event(&mut self, data: Field, time_ns: i64, tid: i64, cpu: usize, context: &mut Context) {
        if let Some(mark) = Mark::of(data) {
            return self.atrace.add(mark, time_ns, tid, context);
        }
        match data.number {
            4 => {
                let [state, name, next] = data.pick([4, 5, 6]);
                self.switch(cpu, time_ns, state.value, next.int32(), name.bytes, context);
            }
            11 | 13 | 332 => self.count_by_processor(data, time_ns, context),
            16 => {
                let [name, rate] = data.pick([1, 2]);
                let group = context.processes.section(Section::System, context.timeline);
                set(
                    group,
                    &format!("{} clock (Hz)", name.text()),
                    CounterUnit::Plain,
                    time_ns,
                    rate.value as f64,
                    context,
                );
            }
            340 => {
                let [pid, size] = data.pick([2, 3]);
                let process = (pid.value != 0).then(|| context.processes.by_pid(pid.int32(), context.timeline));
                let group = match process {
                    Some(process) => context.processes.process(process).group,
                    None => context.processes.section(Section::Gpu, context.timeline),
                };
                set(group, "GPU memory", CounterUnit::Bytes, time_ns, size.value as f64, context);
            }
            313 => self.add_resident_size(data.pick([1, 2, 3, 4]), time_ns, tid, context),
            359 => self.add_resident_size(data.pick([2, 4, 1, 3]), time_ns, tid, context),
            235 | 236 => {
                let [renamed, name] = data.pick([1, if data.number == 235 { 2 } else { 3 }]);
                let named_tid = if renamed.is_present() { renamed.int32() } else { tid };
                let thread = context.processes.by_tid(named_tid, context.timeline);
                context.processes.name_by_kernel(thread, name.bytes, context.timeline);
                if data.number == 235 && data.get(3).value & CLONE_THREAD == 0 {
                    context.processes.by_ids(named_tid, named_tid, context.timeline);
                } else if data.number == 235 {
                    let creator = context.processes.by_tid(tid, context.timeline);
                    context.processes.thread(thread).creator = Some(creator);
                }
            }
            17 | 18 | 20 | 114 => context.unread.note(WAKE_UPS),
            50..=55 | 323 => context.unread.note("binder transactions"),
            _ => context.unread.note("other kernel events"),
        }
    }

    /// `state` is what the thread that ran is left in. Thread 0 is the idle loop.
    #[inline]
    fn switch(&mut self, cpu: usize, time_ns: i64, state: u64, next_tid: i64, name: &[u8], context: &mut Context) {
        let (Context { processes, timeline, .. }, cpu) = (context, &mut self.cpus[cpu]);
        if let Some((start_ns, label)) = cpu.running.take() {
            let args: &[u8] = match state {
                0 | 0x100 => br#"{"then":"preempted"}"#,
                1 => br#"{"then":"sleeping"}"#,
                2 => br#"{"then":"in uninterruptible sleep"}"#,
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

    /// Frequency and idle state are `{1 value, 2 cpu}`; a GPU's frequency has them the other way round.
    fn count_by_processor(&mut self, data: Field, time_ns: i64, context: &mut Context) {
        let Context { processes, timeline, .. } = context;
        let [value, number] = data.pick(if data.number == 332 { [2, 1] } else { [1, 2] }).map(|field| field.value);
        let key = (processes.machine << 32 | u64::from(data.number), number);
        let track = *self.counter_by_source.entry(key).or_insert_with(|| {
            let (section, name) = match data.number {
                11 => (Section::Processors, format!("CPU {number} frequency (kHz)")),
                13 => (Section::Processors, format!("CPU {number} idle state")),
                _ => (Section::Gpu, format!("GPU {number} frequency (kHz)")),
            };
            let group = processes.section(section, timeline);
            let track = timeline.add_track(group, &name, TrackKind::Counter);
            timeline.track_mut(track).order = [data.number.into(), number as i64];
            track.0
        });
        timeline.add_counter_value(TrackId(track), time_ns, if value == LEFT_IDLE { -1.0 } else { value as f64 });
    }

    fn add_resident_size(
        &mut self,
        [kind, bytes, is_own, space]: [Field; 4],
        time_ns: i64,
        tid: i64,
        context: &mut Context,
    ) {
        let key = (context.processes.machine, space.value);
        if is_own.value != 0 || !space.is_present() {
            self.tid_by_space.insert(key, tid as u32);
        }
        if let Some(&tid) = self.tid_by_space.get(&key).filter(|_| kind.value < RESIDENT_KINDS.len() as u64) {
            let thread = context.processes.by_tid((tid as i32).into(), context.timeline);
            self.resident_sizes.push(ResidentSize {
                time_ns,
                bytes: bytes.value as i64 as f64,
                thread,
                kind: kind.value as u8,
            });
        }
    }

    /// True once everything has been handed to the timeline.
    pub fn finish_some(&mut self, processes: &mut Processes, timeline: &mut TimelineBuilder) -> bool {
        for cpu in self.cpus.drain(..) {
            cpu.running.inspect(|&(start_ns, label)| timeline.add_unfinished_slice(cpu.track, label, start_ns, &[]));
        }
        let pending = &self.resident_sizes[self.poured_sizes..];
        for size in pending.iter().take(RESIDENT_SIZES_PER_STEP) {
            self.poured_sizes += 1;
            let (thread, kind) = (processes.thread(size.thread), RESIDENT_KINDS[usize::from(size.kind)]);
            let name =
                if thread.process.is_some() { kind.into() } else { format!("{} / {kind}", thread.title(timeline)) };
            let group = timeline.track_mut(thread.track).group;
            let track = processes.named_track(group, &name, TrackKind::Counter, timeline);
            timeline.set_counter_unit(track, CounterUnit::Bytes);
            timeline.add_counter_value(track, size.time_ns, size.bytes);
        }
        pending.is_empty() && self.atrace.finish_some(timeline)
    }
}
