//! What one writer's packets rely on from its earlier ones, until it clears that state.

use std::cell::Cell;
use std::ops::Range;

use super::clocks::SequenceClocks;
use super::index::{Index, find_or_add};
use super::schema::{
    interned_string, perf_counter, perf_sample_defaults, thread_descriptor, track_event_defaults as events,
};
use super::tracks::{NodeId, Tracks};
use crate::base::names::{NameId, Names};
use crate::import::codec::protobuf::{Field, message, pick};

/// The numbers are those of the fields of `InternedData`.
#[derive(Clone, Copy)]
pub enum Table {
    Categories = 1,
    EventNames = 2,
    AnnotationNames = 3,
    SourceLocations = 4,
    FunctionNames = 5,
    Frames = 6,
    Callstacks = 7,
    BuildIds = 16,
    MappingPaths = 17,
    Mappings = 19,
    LogBodies = 20,
    KernelSymbols = 26,
    AnnotationValues = 29,
    GpuDescriptors = 47,
}

struct Interned {
    bytes: Range<usize>,
    /// The id of the name, frame or stack that has been made of it.
    made: Cell<Option<u32>>,
}

#[derive(Default)]
pub struct Sequence {
    /// False from a loss until the state is cleared.
    pub is_valid: bool,
    pub clocks: SequenceClocks,
    pub default_clock: Option<u64>,
    /// The track of events that name none: the default one, or else the thread that was described last.
    pub home: Option<NodeId>,
    has_default_track: bool,
    /// For whole numbers, then for doubles.
    pub extra_counters: [Vec<NodeId>; 2],
    pub sample_period_ns: Option<i64>,
    /// What older writers' deltas run on.
    pub running_us: Option<i64>,
    /// Of incremental counters, by their node.
    totals: Vec<f64>,
    /// Of entries by table and id, and of totals under table 0.
    index: Index,
    entries: Vec<Interned>,
    bytes: Vec<u8>,
}

impl Sequence {
    pub fn clear(&mut self) {
        *self = Self { is_valid: true, clocks: std::mem::take(&mut self.clocks), ..Self::default() };
    }

    pub fn set_defaults(&mut self, defaults: &[u8], tracks: &mut Tracks) {
        pick! { message(defaults) => track_event_defaults = 11, perf_sample_defaults = 12, timestamp_clock_id = 58 }
        self.default_clock = timestamp_clock_id.unsigned();
        let track = track_event_defaults.get(events::TRACK_UUID).unsigned().map(|uuid| tracks.node(uuid));
        (self.home, self.has_default_track) = (track.or(self.home), track.is_some());
        self.extra_counters = [events::EXTRA_COUNTER_TRACK_UUIDS, events::EXTRA_DOUBLE_COUNTER_TRACK_UUIDS]
            .map(|number| track_event_defaults.varints(number).map(|uuid| tracks.node(uuid)).collect());
        pick! { perf_sample_defaults.get(perf_sample_defaults::TIMEBASE) => period = 1, frequency = 2, counter = 4 }
        let counts_ns = matches!(counter.value, perf_counter::SW_CPU_CLOCK | perf_counter::SW_TASK_CLOCK);
        let period_ns =
            1_000_000_000i64.checked_div(frequency.value as i64).or(counts_ns.then_some(period.value as i64));
        self.sample_period_ns = period_ns.filter(|period_ns| *period_ns > 0);
    }

    pub fn describe_thread(&mut self, node: NodeId, descriptor: Field) {
        if !self.has_default_track {
            self.home = Some(node);
        }
        let reference_us = descriptor.get(thread_descriptor::REFERENCE_TIMESTAMP_US).unsigned();
        self.running_us = reference_us.map(|time_us| time_us as i64).or(self.running_us);
    }

    pub fn intern(&mut self, data: Field) {
        data.fields().for_each(|entry| self.add_entry(&[entry.number], entry));
    }

    /// `tables` are the numbers of all that it is in.
    pub fn add_entry(&mut self, tables: &[u32], entry: Field) {
        let (id, start) = (entry.get(interned_string::IID).value, self.bytes.len());
        self.index.extend(tables.iter().map(|&table| ((table.into(), id), self.entries.len() as u32)));
        self.bytes.extend_from_slice(entry.bytes);
        self.entries.push(Interned { bytes: start..self.bytes.len(), made: Cell::new(None) });
    }

    #[inline]
    fn find(&self, table: Table, id: u64) -> Option<&Interned> {
        self.index.get(&(table as u64, id)).map(|&index| &self.entries[index as usize])
    }

    /// Absent if the id is unknown.
    pub fn entry(&self, table: Table, id: u64) -> Field<'_> {
        self.find(table, id).map(|entry| message(&self.bytes[entry.bytes.clone()])).unwrap_or_default()
    }

    /// The text of an entry in a table of strings.
    pub fn string(&self, table: Table, id: u64) -> Field<'_> {
        self.entry(table, id).get(interned_string::STR)
    }

    /// Calls `make` only the first time for each entry.
    #[inline]
    pub fn made(&self, table: Table, id: u64, make: impl FnOnce(Field) -> u32) -> Option<u32> {
        let entry = self.find(table, id)?;
        if entry.made.get().is_none() {
            entry.made.set(Some(make(message(&self.bytes[entry.bytes.clone()]))));
        }
        entry.made.get()
    }

    #[inline]
    pub fn name(&self, table: Table, id: u64, names: &mut Names) -> Option<NameId> {
        self.made(table, id, |entry| names.intern(&entry.get(interned_string::STR).text()).0).map(NameId)
    }

    /// The time after one more delta, if a thread descriptor has given the time to count from.
    pub fn advance_us(&mut self, delta_us: i64) -> Option<i64> {
        self.running_us = self.running_us.map(|time_us| time_us.saturating_add(delta_us));
        self.running_us
    }

    /// Adds to an incremental counter, and gives its total.
    pub fn accumulate(&mut self, counter: NodeId, delta: f64) -> f64 {
        let index = find_or_add(&mut self.index, (0, counter.0.into()), &mut self.totals, || 0.0);
        self.totals[index] += delta;
        self.totals[index]
    }
}

#[derive(Default)]
pub struct Sequences {
    index: Index,
    all: Vec<Sequence>,
    /// The key and index of the one given out last: packets come in long runs from one writer.
    current: Option<((u64, u64), usize)>,
}

impl Sequences {
    /// Also says whether this is its first packet.
    #[inline]
    pub fn get(&mut self, machine: u64, id: u64) -> (&mut Sequence, bool) {
        let key = (machine, id);
        if let Some((_, index)) = self.current.filter(|current| current.0 == key) {
            return (&mut self.all[index], false);
        }
        let known = self.all.len();
        let index =
            find_or_add(&mut self.index, key, &mut self.all, || Sequence { is_valid: true, ..Sequence::default() });
        self.current = Some((key, index));
        (&mut self.all[index], index == known)
    }
}
