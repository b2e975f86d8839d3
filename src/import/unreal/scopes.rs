//! CPU scopes, from their two sources.
//!
//! ```text
//! batch    records of varints. The first is cycles << 2 | kind (version 1: cycles << 1 | kind)
//!          kind 0 ends a scope; 1 begins one, and its timer follows; 2 suspends a coroutine, and its number of open
//!          scopes follows; 3 resumes one, and its id and that number follow
//!          cycles below the thread's last are a delta. Version 3 has timer << 1, or metadata id << 1 | 1
//! marker   a timed enter, an event of the logger `Cpu` that names the scope, and later a timed leave
//! ```
//!
//! Batches are written late, so each source pairs on a stack of its own and the timeline nests the results.

use hashbrown::HashMap;

use super::clock::Clock;
use super::printf;
use super::schema::Event;
use crate::base::text::grouped;
use crate::import::Recording;
use crate::import::codec::arguments::Arguments;
use crate::import::codec::bytes::Bytes;
use crate::timeline::{LabelId, TimelineBuilder, TrackId};

/// A record of a few bytes opens or closes this many scopes at most.
const MAX_COROUTINE_DEPTH: u64 = 64;

#[derive(Clone, Copy)]
struct BatchedScope {
    start_ns: i64,
    label: LabelId,
    metadata: Option<u64>,
}

struct MarkerScope {
    start_ns: i64,
    /// Stays `None` for the scopes of other loggers.
    label: Option<LabelId>,
    args: Vec<u8>,
}

/// One thread's.
pub struct OpenCpuScopes {
    pub track: TrackId,
    /// Of its markers before protocol 7, in cycles since the start.
    pub last_stamp: u64,
    last_cycle: u64,
    batched: Vec<BatchedScope>,
    markers: Vec<MarkerScope>,
}

impl OpenCpuScopes {
    pub fn new(track: TrackId) -> Self {
        Self { track, last_stamp: 0, last_cycle: 0, batched: Vec::new(), markers: Vec::new() }
    }
}

/// Values for one run of a timer whose name is a format.
struct Metadata {
    timer: u64,
    cbor: Vec<u8>,
}

#[derive(Default)]
pub struct CpuScopes {
    /// A timer may run before it is named, so each has a label of its own.
    label_by_timer: HashMap<u64, LabelId>,
    format_by_timer: HashMap<u64, String>,
    metadata_by_id: HashMap<u64, Metadata>,
    /// Scopes that began before their metadata came, with its id.
    awaiting_metadata: Vec<(LabelId, u64)>,
    args: Arguments,
    unmatched_ends: u64,
}

impl CpuScopes {
    #[inline]
    fn timer(&mut self, id: u64, timeline: &mut TimelineBuilder) -> LabelId {
        *self.label_by_timer.entry(id).or_insert_with(|| {
            let unnamed = timeline.plain_label("(unnamed timer)", "");
            timeline.labels.reserve(unnamed)
        })
    }

    /// The category is where the timer is in the source.
    pub fn define_timer(&mut self, spec: Event, timeline: &mut TimelineBuilder) -> Option<()> {
        let (id, name, format) = (spec.integer("Id")?, spec.text("Name"), spec.text("NameFormat"));
        let label = self.timer(id, timeline);
        let named = timeline.plain_label(if name.is_empty() { &format } else { &name }, &spec.source("File"));
        timeline.labels.define(label, named);
        if !format.is_empty() {
            self.format_by_timer.insert(id, format);
        }
        Some(())
    }

    pub fn define_metadata(&mut self, event: Event) -> Option<()> {
        let metadata = Metadata { timer: event.integer("SpecId")?, cbor: event.bytes("Metadata").into_owned() };
        self.metadata_by_id.insert(event.integer("Id")?, metadata);
        Some(())
    }

    /// `None` if the batch ends inside a record.
    pub fn batch(
        &mut self,
        thread: &mut OpenCpuScopes,
        data: &[u8],
        version: u8,
        clock: Clock,
        timeline: &mut TimelineBuilder,
    ) -> Option<()> {
        let (mut records, kind_bits) = (Bytes::new(data), if version == 1 { 1 } else { 2 });
        while !records.is_empty() {
            let head = records.varint()?;
            let mut cycle = head >> kind_bits;
            if cycle < thread.last_cycle {
                cycle = cycle.saturating_add(thread.last_cycle);
            }
            // A recorder that connected late counts from its start.
            if cycle < clock.start_cycle {
                cycle = cycle.saturating_add(clock.start_cycle);
            }
            thread.last_cycle = cycle;
            match head & ((1 << kind_bits) - 1) {
                0 => self.end_batched(thread, clock.time_ns(cycle), timeline),
                1 => {
                    let (label, metadata) = match records.varint()? {
                        id if version < 3 => (self.timer(id, timeline), None),
                        id if id & 1 == 0 => (self.timer(id >> 1, timeline), None),
                        id => (self.metadata_label(id >> 1, timeline), Some(id >> 1)),
                    };
                    thread.batched.push(BatchedScope { start_ns: clock.time_ns(cycle), label, metadata });
                }
                2 => {
                    let depth = records.varint()?.min(MAX_COROUTINE_DEPTH);
                    (0..=depth).for_each(|_| self.end_batched(thread, clock.time_ns(cycle), timeline));
                }
                // The file does not say which scopes were open. Their ends follow like any others.
                _ => {
                    let (_, depth) = (records.varint()?, records.varint()?.min(MAX_COROUTINE_DEPTH));
                    for level in 0..=depth {
                        let label = timeline.label(if level == 0 { "Coroutine" } else { "(resumed scope)" }, "");
                        thread.batched.push(BatchedScope { start_ns: clock.time_ns(cycle), label, metadata: None });
                    }
                }
            }
        }
        Some(())
    }

    fn metadata_label(&mut self, id: u64, timeline: &mut TimelineBuilder) -> LabelId {
        if let Some(metadata) = self.metadata_by_id.get(&id) {
            return self.timer(metadata.timer, timeline);
        }
        let unnamed = timeline.plain_label("(unnamed timer)", "");
        let label = timeline.labels.reserve(unnamed);
        self.awaiting_metadata.push((label, id));
        label
    }

    #[inline]
    fn end_batched(&mut self, thread: &mut OpenCpuScopes, end_ns: i64, timeline: &mut TimelineBuilder) {
        let Some(scope) = thread.batched.pop() else {
            self.unmatched_ends += 1;
            return;
        };
        timeline.add_closed_slice(thread.track, scope.label, scope.start_ns, end_ns, self.args_of(scope));
    }

    /// The filled-in name is an argument, so that all runs of a timer add up under one name.
    #[inline]
    fn args_of(&mut self, scope: BatchedScope) -> &[u8] {
        let Some(metadata) = scope.metadata.and_then(|id| self.metadata_by_id.get(&id)) else { return &[] };
        let format = self.format_by_timer.get(&metadata.timer).map_or("%s", String::as_str);
        self.args.start().key("text").text(&printf::fill(format, &printf::cbor_values(&metadata.cbor))).finish()
    }

    /// Older engines give no time, and the thread's last one stands in.
    pub fn end_thread(
        &mut self,
        thread: &mut OpenCpuScopes,
        time_ns: Option<i64>,
        clock: Clock,
        timeline: &mut TimelineBuilder,
    ) {
        let end_ns = clock.time_ns(thread.last_cycle).max(time_ns.unwrap_or(i64::MIN));
        while !thread.batched.is_empty() {
            self.end_batched(thread, end_ns, timeline);
        }
    }

    pub fn enter(&mut self, thread: &mut OpenCpuScopes, start_ns: i64) {
        thread.markers.push(MarkerScope { start_ns, label: None, args: Vec::new() });
    }

    pub fn name_marker(&mut self, thread: &mut OpenCpuScopes, event: Event, timeline: &mut TimelineBuilder) {
        if let Some(marker) = thread.markers.last_mut().filter(|marker| marker.label.is_none()) {
            event.write_fields(self.args.start());
            marker.label = Some(timeline.label(&event.kind.name, ""));
            marker.args = self.args.finish().to_vec();
        }
    }

    pub fn leave(&mut self, thread: &mut OpenCpuScopes, end_ns: i64, timeline: &mut TimelineBuilder) {
        let Some(MarkerScope { start_ns, label, args }) = thread.markers.pop() else {
            self.unmatched_ends += 1;
            return;
        };
        label.inspect(|label| timeline.add_closed_slice(thread.track, *label, start_ns, end_ns, &args));
    }

    pub fn finish<'a>(&mut self, threads: impl Iterator<Item = &'a mut OpenCpuScopes>, out: &mut Recording) {
        let timeline = &mut *out.timeline;
        for thread in threads {
            for scope in thread.batched.drain(..) {
                timeline.add_unfinished_slice(thread.track, scope.label, scope.start_ns, self.args_of(scope));
            }
            for MarkerScope { start_ns, label, args } in thread.markers.drain(..) {
                label.inspect(|label| timeline.add_unfinished_slice(thread.track, *label, start_ns, &args));
            }
        }
        for (label, id) in &self.awaiting_metadata {
            if let Some(timer) = self.metadata_by_id.get(id).and_then(|late| self.label_by_timer.get(&late.timer)) {
                timeline.labels.define(*label, timeline.labels.get(*timer));
            }
        }
        if self.unmatched_ends > 0 {
            out.info.facts.push(("Scopes that began before the recording".into(), grouped(self.unmatched_ends)));
        }
    }
}
