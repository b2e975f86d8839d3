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
use crate::import::codec::protobuf::{Field, WireType, message, pick};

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

/// The tables up to this one are those that every track event looks into.
const LISTED_TABLES: usize = Table::SourceLocations as usize;

struct Interned {
    bytes: Range<usize>,
    /// Of a string, or of a source location as it is shown.
    text: Option<Range<usize>>,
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
    /// The counter that was added to last, and its place there. Most writers have only one.
    latest_total: Option<(NodeId, usize)>,
    /// The entries of the first tables, as far as their ids count up from 1, which writers' ids do.
    lists: [Vec<u32>; LISTED_TABLES],
    /// Of other entries by table and id, and of totals under table 0.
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
        let ([id, string], start) = (entry.pick([interned_string::IID, interned_string::STR]), self.bytes.len());
        let place = self.entries.len() as u32;
        for &table in tables {
            match self.lists.get_mut((table as usize).wrapping_sub(1)) {
                Some(list) if id.value == list.len() as u64 + 1 => list.push(place),
                Some(list) if (1..=list.len() as u64).contains(&id.value) => list[id.value as usize - 1] = place,
                _ => _ = self.index.insert((table.into(), id.value), place),
            }
        }
        self.bytes.extend_from_slice(entry.bytes);
        let bytes = start..self.bytes.len();
        let text = if tables == [Table::SourceLocations as u32] {
            self.bytes.extend_from_slice(location_text(entry).as_bytes());
            Some(bytes.end..self.bytes.len())
        } else {
            let from = || start + (string.bytes.as_ptr().addr() - entry.bytes.as_ptr().addr());
            (string.wire == WireType::Bytes).then(|| from()..from() + string.bytes.len())
        };
        self.entries.push(Interned { bytes, text, made: Cell::new(None) });
    }

    #[inline(always)]
    fn find(&self, table: Table, id: u64) -> Option<&Interned> {
        let list = self.lists.get(table as usize - 1);
        let listed = list.and_then(|list| list.get(usize::try_from(id.wrapping_sub(1)).ok()?).copied());
        self.entries.get(listed.or_else(|| self.find_unlisted(table, id))? as usize)
    }

    #[inline(never)]
    fn find_unlisted(&self, table: Table, id: u64) -> Option<u32> {
        self.index.get(&(table as u64, id)).copied()
    }

    /// Absent if the id is unknown.
    pub fn entry(&self, table: Table, id: u64) -> Field<'_> {
        self.find(table, id).map(|entry| message(&self.bytes[entry.bytes.clone()])).unwrap_or_default()
    }

    /// The text of an entry in a table of strings or of source locations.
    #[inline]
    pub fn string(&self, table: Table, id: u64) -> Field<'_> {
        let text = self.find(table, id).and_then(|entry| entry.text.clone());
        text.map(|text| message(&self.bytes[text])).unwrap_or_default()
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

    #[inline(always)]
    pub fn name(&self, table: Table, id: u64, names: &mut Names) -> Option<NameId> {
        let entry = self.find(table, id)?;
        Some(NameId(entry.made.get().unwrap_or_else(|| self.make_name(entry, names))))
    }

    #[inline(never)]
    fn make_name(&self, entry: &Interned, names: &mut Names) -> u32 {
        let name = names.intern(&message(&self.bytes[entry.text.clone().unwrap_or_default()]).text());
        entry.made.set(Some(name.0));
        name.0
    }

    /// The time after one more delta, if a thread descriptor has given the time to count from.
    pub fn advance_us(&mut self, delta_us: i64) -> Option<i64> {
        self.running_us = self.running_us.map(|time_us| time_us.saturating_add(delta_us));
        self.running_us
    }

    /// Adds to an incremental counter, and gives its total.
    pub fn accumulate(&mut self, counter: NodeId, delta: f64) -> f64 {
        let index = match self.latest_total {
            Some((latest, index)) if latest == counter => index,
            _ => find_or_add(&mut self.index, (0, counter.0.into()), &mut self.totals, || 0.0),
        };
        self.latest_total = Some((counter, index));
        self.totals[index] += delta;
        self.totals[index]
    }
}

/// `function file:line`
pub fn location_text(location: Field) -> String {
    pick! { location => file_name = 2, function_name = 3, line_number = 4 }
    let line = line_number.unsigned().map(|line| format!(":{line}")).unwrap_or_default();
    format!("{} {}{line}", function_name.text(), file_name.text()).trim_start().to_owned()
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
    #[inline(always)]
    pub fn get(&mut self, machine: u64, id: u64) -> (&mut Sequence, bool) {
        let key = (machine, id);
        if let Some((_, index)) = self.current.filter(|current| current.0 == key) {
            return (&mut self.all[index], false);
        }
        self.switch_to(key)
    }

    /// That of the latest packet, with its machine and id.
    pub fn current(&mut self) -> Option<((u64, u64), &mut Sequence)> {
        self.current.map(|(key, index)| (key, &mut self.all[index]))
    }

    #[inline(never)]
    fn switch_to(&mut self, key: (u64, u64)) -> (&mut Sequence, bool) {
        let known = self.all.len();
        let index =
            find_or_add(&mut self.index, key, &mut self.all, || Sequence { is_valid: true, ..Sequence::default() });
        self.current = Some((key, index));
        (&mut self.all[index], index == known)
    }
}
