//! heapprofd's allocations by call stack.
//!
//! A dump is the packets of one writer up to the first that is not `continued`, and its stacks come after its samples.
//! Samples are running totals, so each replaces the one before. A stack with nothing in use can be missing from later
//! dumps, and return under a new id.

use std::collections::BTreeMap;

use super::context::Context;
use super::index::{Index, find_or_add};
use super::processes::{ProcessId, Processes};
use super::schema::{process_heap_samples, profile_packet};
use super::sequence::{Sequence, Table};
use super::stacks;
use crate::base::names::NameId;
use crate::base::warnings::WarningKind;
use crate::import::Recording;
use crate::import::codec::protobuf::{Field, named, pick};
use crate::profile::{Sample, Series, StackId, Unit};

/// Its allocations are never reported as freed, and are not those of `malloc`.
const JAVA_HEAP: &str = "com.android.art";

const TROUBLES: [(u32, &str); 4] = {
    let [rejected, overran, corrupted, guardrail] = named! {
        rejected_concurrent = 4, buffer_overran = 7, buffer_corrupted = 8, hit_guardrail = 10
    };
    [
        (rejected, "heapprofd could not profile a process, because another session was doing so"),
        (
            overran,
            "A heap profile ends early, because heapprofd's buffer overflowed; record with a larger shmem_size_bytes",
        ),
        (corrupted, "A heap profile ends early, because heapprofd's buffer was corrupted"),
        (guardrail, "A heap profile ends early, because heapprofd reached its own limit of memory or CPU"),
    ]
};

/// One heap of one process, by its name in the profile.
type HeapKey = (ProcessId, NameId);

struct Totals {
    heap: HeapKey,
    callstack: u64,
    in_use_bytes: f64,
    allocated_bytes: f64,
}

#[derive(Default)]
struct Writer {
    next_index: Option<u64>,
    /// Of the dump under way.
    waiting: Vec<Totals>,
    /// By heap, the writer's id of the stack, and the stack: bytes in use, and bytes allocated.
    latest: BTreeMap<(HeapKey, u64, StackId), [f64; 2]>,
}

#[derive(Default)]
pub struct HeapProfiles {
    writers: Vec<Writer>,
    index: Index,
}

impl HeapProfiles {
    pub fn read(&mut self, packet: Field, sequence: &mut Sequence, context: &mut Context) {
        let writer = find_or_add(&mut self.index, context.writer, &mut self.writers, Writer::default);
        let writer = &mut self.writers[writer];
        pick! { packet => continued = 6, index = 7 }
        let expected = std::mem::replace(&mut writer.next_index, index.unsigned().map(|index| index.wrapping_add(1)));
        if expected.is_some_and(|expected| index.value > expected) {
            context.warnings.note(WarningKind::LostEvents, "Parts of a heap profile were lost", context.offset);
        }
        for field in packet.fields() {
            let tables: &[Table] = match field.number {
                profile_packet::STRINGS => &[Table::FunctionNames, Table::MappingPaths, Table::BuildIds],
                profile_packet::FRAMES => &[Table::Frames],
                profile_packet::CALLSTACKS => &[Table::Callstacks],
                profile_packet::MAPPINGS => &[Table::Mappings],
                profile_packet::PROCESS_DUMPS => {
                    writer.read_samples(field, context);
                    continue;
                }
                _ => continue,
            };
            sequence.add_entry(&tables.iter().map(|&table| table as u32).collect::<Vec<_>>(), field);
        }
        if continued.value == 0 {
            for Totals { heap, callstack, in_use_bytes, allocated_bytes } in std::mem::take(&mut writer.waiting) {
                let stack = stacks::stack(callstack, sequence, context.profile).unwrap_or_else(|| {
                    let cause = "Allocations whose call stack is missing count in the sum alone";
                    context.warnings.note(WarningKind::LostEvents, cause, context.offset);
                    StackId::default()
                });
                writer.latest.insert((heap, callstack, stack), [in_use_bytes, allocated_bytes]);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.writers.is_empty()
    }

    pub fn finish(self, processes: &mut Processes, out: &mut Recording) {
        let mut by_heap: BTreeMap<HeapKey, Series> = BTreeMap::new();
        let java = out.profile.names.find(JAVA_HEAP);
        for writer in self.writers {
            if !writer.waiting.is_empty() && !out.out_of_memory {
                out.warnings.note(
                    WarningKind::Truncated,
                    "A heap profile's last dump is cut short, and was left out",
                    None,
                );
            }
            for ((heap, _, stack), weights) in writer.latest {
                by_heap.entry(heap).or_default().push(Sample::of(stack), &weights[usize::from(Some(heap.1) == java)..]);
            }
        }
        let has_native = by_heap.keys().any(|heap| Some(heap.1) != java);
        let mut bytes = |name| out.profile.measure(name, Unit::Bytes);
        let native = if has_native { vec![bytes("inuse_space"), bytes("alloc_space")] } else { Vec::new() };
        for ((process, heap), mut series) in by_heap {
            series.measures = match Some(heap) == java {
                true => {
                    vec![out.profile.measure(if has_native { "java_alloc_space" } else { "alloc_space" }, Unit::Bytes)]
                }
                false => native.clone(),
            };
            let title = out.timeline.names.get(out.timeline.group(processes.process(process).group).name);
            let [process_key, title, heap_key] = ["process", title, "heap"].map(|text| out.profile.names.intern(text));
            series.tags = vec![(process_key, title), (heap_key, heap)];
            out.profile.add_series(series, out.timeline);
        }
    }
}

impl Writer {
    fn read_samples(&mut self, dump: Field, context: &mut Context) {
        pick! { dump => pid = 1, heap_name = 11 }
        let flags = dump.pick(TROUBLES.map(|trouble| trouble.0));
        if let Some((_, (_, cause))) = flags.iter().zip(TROUBLES).find(|(flag, _)| flag.value != 0) {
            context.warnings.note(WarningKind::LostEvents, cause, None);
        }
        let name = if heap_name.bytes.is_empty() { "libc.malloc".into() } else { heap_name.text() };
        let heap = (context.processes.by_pid(pid.int32(), context.timeline), context.profile.names.intern(&name));
        self.waiting.extend(dump.each(process_heap_samples::SAMPLES).map(|sample| {
            pick! { sample => callstack_id = 1, self_allocated = 2, self_freed = 3, self_max = 8 }
            // With `dump_at_max` there is only what was in use at the peak.
            let allocated_bytes = self_allocated.or(self_max).value as f64;
            Totals {
                heap,
                callstack: callstack_id.value,
                in_use_bytes: allocated_bytes - self_freed.value as f64,
                allocated_bytes,
            }
        }));
    }
}
