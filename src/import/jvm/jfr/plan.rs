//! What becomes of each type of event.

use super::metadata::Type;

/// The groups of tracks, in the order in which they are shown.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Section {
    /// Its counters are in bytes.
    Memory,
    Threads,
    Jvm,
}

pub struct Counter {
    event: &'static str,
    /// Fields, each within the one before.
    pub path: &'static [&'static str],
    pub section: Section,
    pub track: &'static str,
    pub scale: f64,
}

const fn counter(event: &'static str, path: &'static [&'static str], section: Section, track: &'static str) -> Counter {
    Counter { event, path, section, track, scale: 1.0 }
}

const fn percentage(path: &'static [&'static str], track: &'static str) -> Counter {
    Counter { scale: 100.0, ..counter("CPULoad", path, Section::Jvm, track) }
}

/// It is read only before and after each collection.
pub const HEAP_USED: &str = "Heap used";

/// Those of one event are adjacent. Their tracks are shown in this order.
pub const COUNTERS: &[Counter] = &[
    counter("GCHeapSummary", &["heapUsed"], Section::Memory, HEAP_USED),
    counter("GCHeapSummary", &["heapSpace", "committedSize"], Section::Memory, "Heap committed"),
    counter("GCHeapMemoryUsage", &["used"], Section::Memory, HEAP_USED),
    counter("GCHeapMemoryUsage", &["committed"], Section::Memory, "Heap committed"),
    counter("MetaspaceSummary", &["metaspace", "used"], Section::Memory, "Metaspace used"),
    counter("DirectBufferStatistics", &["memoryUsed"], Section::Memory, "Direct buffers"),
    counter("NativeMemoryUsageTotal", &["committed"], Section::Memory, "Native memory committed"),
    counter("ResidentSetSize", &["size"], Section::Memory, "Resident set"),
    percentage(&["jvmUser"], "CPU, JVM user (%)"),
    percentage(&["jvmSystem"], "CPU, JVM system (%)"),
    percentage(&["machineTotal"], "CPU, machine (%)"),
    counter("JavaThreadStatistics", &["activeCount"], Section::Jvm, "Live threads"),
    counter("ClassLoadingStatistics", &["loadedClassCount"], Section::Jvm, "Classes loaded"),
    counter("ExceptionStatistics", &["throwables"], Section::Jvm, "Throwables created"),
];

/// The kinds of event that have a weight, in the order of their measures.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Sampled {
    /// A thread that runs Java code.
    Execution,
    CpuTime,
    /// Any thread, by async-profiler.
    Wall,
    /// An estimate of the bytes allocated since the last.
    Allocation,
    /// A thread's new buffer to allocate from, or an object too big for one.
    Buffer,
    Monitor,
    /// A park that waits for a lock.
    Lock,
    Park,
    /// A thread in native code, which is mostly blocked.
    Native,
}

impl Sampled {
    /// Whether it is also a slice or an instant on its thread.
    pub fn is_event(self) -> bool {
        (Self::Allocation..=Self::Park).contains(&self)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Plan {
    /// A slice or an instant on its thread.
    Program,
    /// The same, but the JVM's own doing.
    Runtime,
    /// An instant that says how the JVM or the recorder is set up.
    Setting,
    /// A slice named by its `name` field, on this track of the memory group.
    Collector(&'static str),
    /// A slice named by its `name` field, on the thread of one of the collector's workers.
    CollectorTask,
    Sample(Sampled),
    /// The first of its [`COUNTERS`], and how many there are.
    Counters(usize, usize),
    /// A call on its thread, named by its `method` field.
    Call,
    OldObject,
    /// async-profiler's old object.
    LiveObject,
    DataLoss,
    JvmInformation,
}

impl Plan {
    pub fn of(event: &Type) -> Self {
        let prefixes = ["jdk.", "com.oracle.jdk.", "com.oracle.", "profiler."];
        let name = prefixes.iter().find_map(|prefix| event.name.strip_prefix(prefix)).unwrap_or_default();
        if let Some(first) = COUNTERS.iter().position(|counter| counter.event == name) {
            return Self::Counters(first, COUNTERS.iter().filter(|counter| counter.event == name).count());
        }
        match name {
            "ExecutionSample" => Self::Sample(Sampled::Execution),
            "CPUTimeSample" => Self::Sample(Sampled::CpuTime),
            "WallClockSample" => Self::Sample(Sampled::Wall),
            "NativeMethodSample" => Self::Sample(Sampled::Native),
            "ObjectAllocationSample" => Self::Sample(Sampled::Allocation),
            "ObjectAllocationInNewTLAB" | "ObjectAllocationOutsideTLAB" => Self::Sample(Sampled::Buffer),
            "JavaMonitorEnter" => Self::Sample(Sampled::Monitor),
            "ThreadPark" => Self::Sample(Sampled::Park),
            "GarbageCollection" => Self::Collector("Collections"),
            _ if name.starts_with("GCPhasePause") => Self::Collector("GC pauses"),
            _ if name.starts_with("GCPhaseConcurrent") => Self::Collector("Concurrent GC"),
            "GCPhaseParallel" => Self::CollectorTask,
            "OldObjectSample" => Self::OldObject,
            "LiveObject" => Self::LiveObject,
            "MethodTrace" => Self::Call,
            "DataLoss" => Self::DataLoss,
            "JVMInformation" => Self::JvmInformation,
            "ActiveSetting" | "ActiveRecording" => Self::Setting,
            _ if !name.is_empty() && event.category == "Java Virtual Machine" => Self::Runtime,
            _ => Self::Program,
        }
    }
}
