//! Counters that the recorder polls: of the system, of each process, of the battery and of the GPU.

use super::ftrace::RESIDENT_KINDS;
use super::packets::Context;
use super::processes::Section;
use super::sequence::{Sequence, Table};
use super::{INDEX_ENTRY_BYTES, Index};
use crate::import::codec::protobuf::Field;
use crate::timeline::{CounterUnit, TrackGroupId, TrackId, TrackKind};

const KIBIBYTE: f64 = 1024.0;

/// As in `/proc/meminfo`, by their key from 1.
const MEMINFO: &str = "MemTotal MemFree MemAvailable Buffers Cached SwapCached Active Inactive Active(anon) \
    Inactive(anon) Active(file) Inactive(file) Unevictable Mlocked SwapTotal SwapFree Dirty Writeback AnonPages Mapped \
    Shmem Slab SReclaimable SUnreclaim KernelStack PageTables CommitLimit Committed_AS VmallocTotal VmallocUsed \
    VmallocChunk CmaTotal CmaFree Gpu Zram Misc ION_heap ION_heap_pool";

/// By their field from 2.
const CPU_TIMES: [&str; 8] = ["user", "nice", "system", "idle", "I/O wait", "interrupt", "soft interrupt", "steal"];

/// Adds a value to the counter of this name in a group.
pub fn set(group: TrackGroupId, name: &str, unit: CounterUnit, time_ns: i64, value: f64, context: &mut Context) {
    let track = context.processes.named_track(group, name, TrackKind::Counter, context.timeline);
    context.timeline.set_counter_unit(track, unit);
    context.timeline.add_counter_value(track, time_ns, value);
}

/// `SysStats`: 1* memory {1 key, 2 KiB}, 3* times {1 cpu, ...}, 4 forks, 11* frequency of each CPU in kHz.
pub fn read_system(stats: Field, context: &mut Context) -> Option<()> {
    let time_ns = context.time_ns()?;
    let [system, cpus] = [Section::System, Section::Processors].map(|s| context.processes.section(s, context.timeline));
    for field in stats.fields() {
        match field.number {
            1 => {
                let [key, size] = field.pick([1, 2]).map(|field| field.value);
                let name = MEMINFO.split(' ').nth(key.wrapping_sub(1) as usize);
                let name = name.map_or_else(|| format!("Memory counter {key}"), str::to_owned);
                set(system, &name, CounterUnit::Bytes, time_ns, size as f64 * KIBIBYTE, context);
            }
            3 => {
                let cpu = field.get(1).value;
                for time in field.fields() {
                    let Some(mode) = CPU_TIMES.get((time.number as usize).wrapping_sub(2)) else { continue };
                    set(
                        cpus,
                        &format!("CPU {cpu} {mode} time"),
                        CounterUnit::Nanoseconds,
                        time_ns,
                        time.value as f64,
                        context,
                    );
                }
            }
            4 => set(system, "Forks", CounterUnit::Plain, time_ns, field.value as f64, context),
            9 | 11 => {}
            _ => context.unread.note("other system counters"),
        }
    }
    for (cpu, rate) in stats.varints(11).enumerate() {
        set(cpus, &format!("CPU {cpu} polled frequency (kHz)"), CounterUnit::Plain, time_ns, rate as f64, context);
    }
    Some(())
}

/// `ProcessStats`: 1* {1 pid, 10 OOM score, and sizes in KiB}.
pub fn read_processes(stats: Field, context: &mut Context) -> Option<()> {
    let time_ns = context.time_ns()?;
    for process in stats.each(1) {
        let id = context.processes.by_pid(process.get(1).int32(), context.timeline);
        let group = context.processes.process(id).group;
        for field in process.fields() {
            let name = match field.number {
                2 => "Virtual memory",
                3 => "Resident memory",
                4 => RESIDENT_KINDS[1],
                5 => RESIDENT_KINDS[0],
                6 => RESIDENT_KINDS[3],
                7 => RESIDENT_KINDS[2],
                8 => "Locked memory",
                9 | 14 => "Peak resident memory",
                13 => "Private footprint",
                17 => "Proportional memory",
                24 => "DMA buffers",
                10 => {
                    set(group, "OOM score", CounterUnit::Plain, time_ns, field.value as i64 as f64, context);
                    continue;
                }
                _ => continue,
            };
            set(group, name, CounterUnit::Bytes, time_ns, field.value as f64 * KIBIBYTE, context);
        }
    }
    Some(())
}

/// `BatteryCounters`, whose field 5 names the battery if there are several.
pub fn read_battery(battery: Field, context: &mut Context) -> Option<()> {
    let (time_ns, which) = (context.time_ns()?, battery.get(5).text());
    let group = context.processes.section(Section::System, context.timeline);
    for field in battery.fields() {
        let whole = field.value as i64 as f64;
        let (name, value) = match field.number {
            1 => ("charge (µAh)", whole),
            2 => ("capacity (%)", f32::from_bits(field.value as u32).into()),
            3 => ("current (µA)", whole),
            4 => ("mean current (µA)", whole),
            6 => ("energy (µWh)", whole),
            7 => ("voltage (µV)", whole),
            _ => continue,
        };
        let battery = if which.is_empty() { "Battery" } else { &which };
        set(group, &format!("{battery} {name}"), CounterUnit::Plain, time_ns, value, context);
    }
    Some(())
}

/// `GpuCounterEvent`: 1 descriptor {1* {1 id, 2 name}} | 4 an interned one {2 descriptor, 3 gpu}, 3 gpu,
/// 2* {1 id, 2 integer | 3 double}.
#[derive(Default)]
pub struct GpuCounters {
    /// By GPU and id.
    tracks: Index,
}

impl GpuCounters {
    pub fn read(&mut self, event: Field, sequence: &Sequence, context: &mut Context) -> Option<()> {
        let [descriptor, interned_id, gpu] = event.pick([1, 4, 3]);
        let gpu = sequence.entry(Table::GpuDescriptors, interned_id.value).get(3).or(gpu).value;
        self.describe(gpu, descriptor, context);
        sequence.made(Table::GpuDescriptors, interned_id.value, |entry| {
            self.describe(gpu, entry.get(2), context);
            0
        });
        for [id, whole, double] in event.each(2).map(|counter| counter.pick([1, 2, 3])) {
            let (track, time_ns) = (self.track(gpu, id.value, context), context.time_ns()?);
            let value = if double.is_present() { double.double() } else { whole.value as i64 as f64 };
            context.timeline.add_counter_value(track, time_ns, value);
        }
        Some(())
    }

    fn describe(&mut self, gpu: u64, descriptor: Field, context: &mut Context) {
        for [id, name] in descriptor.each(1).map(|spec| spec.pick([1, 2])) {
            let track = self.track(gpu, id.value, context);
            let name = if gpu == 0 { name.text() } else { format!("GPU {gpu}: {}", name.text()).into() };
            context.timeline.rename_track(track, &name);
        }
    }

    fn track(&mut self, gpu: u64, id: u64, context: &mut Context) -> TrackId {
        TrackId(*self.tracks.entry((context.processes.machine << 32 ^ gpu, id)).or_insert_with(|| {
            let group = context.processes.section(Section::Gpu, context.timeline);
            context.timeline.add_track(group, &format!("Counter {id}"), TrackKind::Counter).0
        }))
    }
}
