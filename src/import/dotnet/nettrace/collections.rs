//! Collections, pauses and the heap's size, from the provider `Microsoft-Windows-DotNETRuntime`.
//!
//! ```text
//! 1 collection starts  u32 number, u32 generation, u32 reason, u32 type
//! 2 collection ends    u32 number
//! 4 heap sizes         4 × (u64 size, u64 promoted), u64, u64, u32 pinned objects, u32, u32 handles, u16,
//!                      and from version 2 on the u64 size of the pinned heap
//! 9 suspending         u32 reason
//! 3 restarted
//! ```
//!
//! A background collection starts and ends on different threads, whose events are in no common order.

use hashbrown::HashMap;

use super::event::Event;
use crate::import::codec::arguments::Arguments;
use crate::import::dotnet::process::Process;
use crate::timeline::{LabelId, TimelineBuilder};

pub const COLLECTION_STARTS: u32 = 1;
pub const COLLECTION_ENDS: u32 = 2;
const RESTARTED: u32 = 3;
const HEAP_SIZES: u32 = 4;
const SUSPENDING: u32 = 9;

/// The reasons for suspending that are the collector's. The sampler suspends the runtime too, at every tick.
const FOR_COLLECTION: u32 = 1;
const FOR_PREPARATION: u32 = 6;

const BACKGROUND: u32 = 1;

const REASONS: [&str; 18] = [
    "small allocation",
    "induced",
    "low memory",
    "empty",
    "large allocation",
    "small object heap full",
    "large object heap full",
    "induced, not forced",
    "stress",
    "low memory, blocking",
    "induced, compacting",
    "low memory on the host",
    "full collection in provisional mode",
    "low memory on the host, blocking",
    "background tuning of small objects",
    "background tuning of large objects",
    "background stepping",
    "induced, aggressive",
];

#[derive(Default)]
struct Halves {
    /// With the reason.
    start: Option<(i64, LabelId, u32)>,
    end_ns: Option<i64>,
}

#[derive(Default)]
pub struct Collections {
    by_number: HashMap<u32, Halves>,
    /// When each thread suspended the runtime, and whether it did so for the collector.
    suspensions: HashMap<u64, (i64, bool)>,
    /// Pauses that another thread ended than the one that began them.
    lone_starts_ns: Vec<i64>,
    lone_ends_ns: Vec<i64>,
}

impl Collections {
    pub fn read(&mut self, mut event: Event, process: &mut Process, timeline: &mut TimelineBuilder) -> Option<()> {
        let (bytes, time_ns) = (&mut event.payload, event.time_ns);
        match event.metadata.event_id {
            COLLECTION_STARTS => {
                let (number, generation, reason) = (bytes.u32_le()?, bytes.u32_le()?, bytes.u32_le()?);
                let manner = if bytes.u32_le()? == BACKGROUND { "Background GC" } else { "GC" };
                let label = timeline.label(&format!("{manner} of generation {generation}"), "gc");
                self.by_number.entry(number).or_default().start = Some((time_ns, label, reason));
                self.draw_if_whole(number, process, timeline);
            }
            COLLECTION_ENDS => {
                let number = bytes.u32_le()?;
                self.by_number.entry(number).or_default().end_ns = Some(time_ns);
                self.draw_if_whole(number, process, timeline);
            }
            HEAP_SIZES => add_heap_sizes(event, process, timeline)?,
            SUSPENDING => {
                let is_for_gc = matches!(bytes.u32_le()?, FOR_COLLECTION | FOR_PREPARATION);
                if let Some((start_ns, true)) = self.suspensions.insert(event.thread_id, (time_ns, is_for_gc)) {
                    self.lone_starts_ns.push(start_ns);
                }
            }
            RESTARTED => match self.suspensions.remove(&event.thread_id) {
                Some((start_ns, true)) => process.add_pause(start_ns, time_ns, &[], timeline),
                Some(_) => {}
                None => self.lone_ends_ns.push(time_ns),
            },
            _ => {}
        }
        Some(())
    }

    fn draw_if_whole(&mut self, number: u32, process: &Process, timeline: &mut TimelineBuilder) {
        if let Some(&Halves { start: Some((start_ns, label, reason)), end_ns: Some(end_ns) }) =
            self.by_number.get(&number)
        {
            let mut args = Arguments::default();
            args.start().key("number").unsigned(number.into());
            args.key("reason").text(REASONS.get(reason as usize).unwrap_or(&"other"));
            timeline.add_slice(process.memory.collections, label, start_ns, end_ns, args.finish());
            self.by_number.remove(&number);
        }
    }

    pub fn lose_events(&mut self, thread_id: u64) {
        self.suspensions.remove(&thread_id);
    }

    pub fn finish(mut self, process: &mut Process, timeline: &mut TimelineBuilder) {
        let open = self.suspensions.values().filter(|(_, is_for_gc)| *is_for_gc);
        self.lone_starts_ns.extend(open.map(|(start_ns, _)| start_ns));
        self.lone_starts_ns.sort_unstable();
        self.lone_ends_ns.sort_unstable();
        for (index, &start_ns) in self.lone_starts_ns.iter().enumerate() {
            let end_ns = self.lone_ends_ns.get(self.lone_ends_ns.partition_point(|&end_ns| end_ns < start_ns));
            let next_start_ns = self.lone_starts_ns.get(index + 1).unwrap_or(&i64::MAX);
            if let Some(&end_ns) = end_ns.filter(|&end_ns| end_ns <= next_start_ns) {
                process.add_pause(start_ns, end_ns, &[], timeline);
            }
        }
    }
}

fn add_heap_sizes(mut event: Event, process: &Process, timeline: &mut TimelineBuilder) -> Option<()> {
    let (bytes, mut args, mut total) = (&mut event.payload, Arguments::default(), 0.0);
    args.start();
    let mut add_size = |name, size: u64| {
        args.key(name).unsigned(size);
        total += size as f64;
    };
    for name in ["generation0Bytes", "generation1Bytes", "generation2Bytes", "largeObjectBytes"] {
        add_size(name, bytes.u64_le()?);
        let _promoted = bytes.u64_le()?;
    }
    let (_finalizable, pinned, _sync_blocks, handles) =
        (bytes.take(16)?, bytes.u32_le()?, bytes.u32_le()?, bytes.u32_le()?);
    if let Some(size) = bytes.take(2).and_then(|_| bytes.u64_le()) {
        add_size("pinnedHeapBytes", size);
    }
    args.key("pinnedObjects").unsigned(pinned.into()).key("handles").unsigned(handles.into());
    let label = timeline.label("Heap after collection", "gc");
    timeline.add_instant(process.memory.collections, label, event.time_ns, args.finish());
    timeline.add_counter_value(process.memory.heap_size, event.time_ns, total);
    Some(())
}
