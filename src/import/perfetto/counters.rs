//! Counters that the recorder polls: of the system, of each process, of the battery and of the GPU.

use super::context::Context;
use super::index::Index;
use super::processes::Section;
use super::schema::{
    battery_counters, cpu_times, gpu_counter_descriptor, gpu_counter_event,
    interned_gpu_counter_descriptor as interned, process_stats, stats_process, sys_stats,
};
use super::sequence::{Sequence, Table};
use crate::import::codec::protobuf::{Field, named, pick};
use crate::timeline::{CounterUnit, TrackId, TrackKind};

const KIBIBYTE: f64 = 1024.0;

/// As in `/proc/meminfo`, by their key from 1.
const MEMINFO: &str = "MemTotal MemFree MemAvailable Buffers Cached SwapCached Active Inactive Active(anon) \
    Inactive(anon) Active(file) Inactive(file) Unevictable Mlocked SwapTotal SwapFree Dirty Writeback AnonPages Mapped \
    Shmem Slab SReclaimable SUnreclaim KernelStack PageTables CommitLimit Committed_AS VmallocTotal VmallocUsed \
    VmallocChunk CmaTotal CmaFree Gpu Zram Misc ION_heap ION_heap_pool";

/// By their field of `CpuTimes`, from `user_ns`.
const CPU_TIMES: [&str; 8] = ["user", "nice", "system", "idle", "I/O wait", "interrupt", "soft interrupt", "steal"];

/// In the kernel's order.
pub const RESIDENT_KINDS: [&str; 4] =
    ["Resident file memory", "Resident anonymous memory", "Swapped memory", "Resident shared memory"];

pub fn read_system(stats: Field, context: &mut Context) -> Option<()> {
    let time_ns = context.time_ns()?;
    let [system, cpus] = [Section::System, Section::Processors].map(|s| context.processes.section(s, context.timeline));
    for field in stats.fields() {
        match field.number {
            sys_stats::MEMINFO => {
                let [key, size] = field.pick(named! { key = 1, value = 2 }).map(|field| field.value);
                let name = MEMINFO.split(' ').nth(key.wrapping_sub(1) as usize);
                let name = name.map_or_else(|| format!("Memory counter {key}"), str::to_owned);
                context.count(system, &name, CounterUnit::Bytes, time_ns, size as f64 * KIBIBYTE);
            }
            sys_stats::CPU_STAT => {
                let cpu = field.get(cpu_times::CPU_ID).value;
                for time in field.fields() {
                    let Some(mode) = CPU_TIMES.get(time.number.wrapping_sub(cpu_times::USER_NS) as usize) else {
                        continue;
                    };
                    context.count(
                        cpus,
                        &format!("CPU {cpu} {mode} time"),
                        CounterUnit::Nanoseconds,
                        time_ns,
                        time.value as f64,
                    );
                }
            }
            sys_stats::NUM_FORKS => context.count(system, "Forks", CounterUnit::Plain, time_ns, field.value as f64),
            sys_stats::COLLECTION_END_TIMESTAMP | sys_stats::CPUFREQ_KHZ => {}
            _ => context.unread.note("other system counters"),
        }
    }
    for (cpu, rate) in stats.varints(sys_stats::CPUFREQ_KHZ).enumerate() {
        context.count(cpus, &format!("CPU {cpu} polled frequency (kHz)"), CounterUnit::Plain, time_ns, rate as f64);
    }
    Some(())
}

pub fn read_processes(stats: Field, context: &mut Context) -> Option<()> {
    let time_ns = context.time_ns()?;
    for process in stats.each(process_stats::PROCESSES) {
        let id = context.processes.by_pid(process.get(stats_process::PID).int32(), context.timeline);
        let group = context.processes.process(id).group;
        for field in process.fields() {
            let name = match field.number {
                stats_process::VM_SIZE_KB => "Virtual memory",
                stats_process::VM_RSS_KB => "Resident memory",
                stats_process::RSS_ANON_KB => RESIDENT_KINDS[1],
                stats_process::RSS_FILE_KB => RESIDENT_KINDS[0],
                stats_process::RSS_SHMEM_KB => RESIDENT_KINDS[3],
                stats_process::VM_SWAP_KB => RESIDENT_KINDS[2],
                stats_process::VM_LOCKED_KB => "Locked memory",
                stats_process::VM_HWM_KB | stats_process::CHROME_PEAK_RESIDENT_SET_KB => "Peak resident memory",
                stats_process::CHROME_PRIVATE_FOOTPRINT_KB => "Private footprint",
                stats_process::SMR_PSS_KB => "Proportional memory",
                stats_process::DMABUF_RSS_KB => "DMA buffers",
                stats_process::OOM_SCORE_ADJ => {
                    context.count(group, "OOM score", CounterUnit::Plain, time_ns, field.value as i64 as f64);
                    continue;
                }
                _ => continue,
            };
            context.count(group, name, CounterUnit::Bytes, time_ns, field.value as f64 * KIBIBYTE);
        }
    }
    Some(())
}

/// A battery is named only if there are several.
pub fn read_battery(battery: Field, context: &mut Context) -> Option<()> {
    let (time_ns, which) = (context.time_ns()?, battery.get(battery_counters::NAME).text());
    let group = context.processes.section(Section::System, context.timeline);
    for field in battery.fields() {
        let whole = field.value as i64 as f64;
        let (name, value) = match field.number {
            battery_counters::CHARGE_COUNTER_UAH => ("charge (µAh)", whole),
            battery_counters::CAPACITY_PERCENT => ("capacity (%)", f32::from_bits(field.value as u32).into()),
            battery_counters::CURRENT_UA => ("current (µA)", whole),
            battery_counters::CURRENT_AVG_UA => ("mean current (µA)", whole),
            battery_counters::ENERGY_COUNTER_UWH => ("energy (µWh)", whole),
            battery_counters::VOLTAGE_UV => ("voltage (µV)", whole),
            _ => continue,
        };
        let battery = if which.is_empty() { "Battery" } else { &which };
        context.count(group, &format!("{battery} {name}"), CounterUnit::Plain, time_ns, value);
    }
    Some(())
}

#[derive(Default)]
pub struct GpuCounters {
    /// By GPU and id.
    tracks: Index,
}

impl GpuCounters {
    pub fn read(&mut self, event: Field, sequence: &Sequence, context: &mut Context) -> Option<()> {
        pick! { event => counter_descriptor = 1, gpu_id = 3, counter_descriptor_iid = 4 }
        let gpu =
            sequence.entry(Table::GpuDescriptors, counter_descriptor_iid.value).get(interned::GPU_ID).or(gpu_id).value;
        self.describe(gpu, counter_descriptor, context);
        sequence.made(Table::GpuDescriptors, counter_descriptor_iid.value, |entry| {
            self.describe(gpu, entry.get(interned::COUNTER_DESCRIPTOR), context);
            0
        });
        for counter in event.each(gpu_counter_event::COUNTERS) {
            pick! { counter => counter_id = 1, int_value = 2, double_value = 3 }
            let (track, time_ns) = (self.track(gpu, counter_id.value, context), context.time_ns()?);
            let value = if double_value.is_present() { double_value.double() } else { int_value.value as i64 as f64 };
            context.timeline.add_counter_value(track, time_ns, value);
        }
        Some(())
    }

    fn describe(&mut self, gpu: u64, descriptor: Field, context: &mut Context) {
        for spec in descriptor.each(gpu_counter_descriptor::SPECS) {
            pick! { spec => counter_id = 1, name = 2 }
            let track = self.track(gpu, counter_id.value, context);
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
