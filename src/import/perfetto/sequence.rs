//! What one writer's packets rely on from its earlier ones, until it clears that state.
//!
//! ```text
//! defaults       58 clock, 11 {11 track, 31* tracks of extra counters, 45* of extra doubles}, 12 {1 perf timebase}
//! InternedData   a repeated field for each table; every entry is a message with its id in field 1
//! ```

use std::cell::Cell;
use std::ops::Range;

use super::clocks::SequenceClocks;
use super::tracks::{NodeId, Tracks};
use super::{INDEX_ENTRY_BYTES, Index};
use crate::base::names::{NameId, Names};
use crate::import::codec::protobuf::{Field, message};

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
    MappingPaths = 17,
    Mappings = 19,
    LogBodies = 20,
    AnnotationValues = 29,
    GpuDescriptors = 47,
}

struct Entry {
    bytes: Range<usize>,
    /// The id of the name, label or stack that has been made of it.
    made: Cell<Option<u32>>,
}

#[derive(Default)]
pub struct Sequence {
    /// False from a loss until the state is cleared.
    pub is_valid: bool,
    pub clocks: SequenceClocks,
    pub default_clock: Option<u64>,
    /// The track of events that name none: the writer's thread.
    pub home: Option<NodeId>,
    /// For whole numbers, then for doubles.
    pub extra_counters: [Vec<NodeId>; 2],
    pub sample_period_ns: Option<i64>,
    /// What older writers' deltas run on.
    pub running_us: Option<i64>,
    /// Of incremental counters, by their node.
    totals: Vec<f64>,
    /// Of entries by table and id, and of totals under table 0.
    index: Index,
    entries: Vec<Entry>,
    bytes: Vec<u8>,
}

impl Sequence {
    pub fn clear(&mut self) {
        *self = Self { is_valid: true, clocks: std::mem::take(&mut self.clocks), ..Self::default() };
    }

    pub fn set_defaults(&mut self, defaults: &[u8], tracks: &mut Tracks) {
        let [clock, events, perf] = message(defaults).pick([58, 11, 12]);
        self.default_clock = clock.unsigned();
        self.home = events.get(11).unsigned().map(|uuid| tracks.node(uuid)).or(self.home);
        self.extra_counters = [31, 45].map(|number| events.varints(number).map(|uuid| tracks.node(uuid)).collect());
        self.sample_period_ns = super::samples::period_ns(perf.get(1));
    }

    pub fn intern(&mut self, data: Field) {
        for entry in data.fields() {
            self.index.insert((entry.number.into(), entry.get(1).value), self.entries.len() as u32);
            let start = self.bytes.len();
            self.bytes.extend_from_slice(entry.bytes);
            self.entries.push(Entry { bytes: start..self.bytes.len(), made: Cell::new(None) });
        }
    }

    #[inline]
    fn find(&self, table: Table, id: u64) -> Option<&Entry> {
        self.index.get(&(table as u64, id)).map(|&index| &self.entries[index as usize])
    }

    /// Absent if the id is unknown.
    pub fn entry(&self, table: Table, id: u64) -> Field<'_> {
        self.find(table, id).map(|entry| message(&self.bytes[entry.bytes.clone()])).unwrap_or_default()
    }

    /// The text of an entry in a table of strings.
    pub fn string(&self, table: Table, id: u64) -> Field<'_> {
        self.entry(table, id).get(2)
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
        self.made(table, id, |entry| names.intern(&entry.get(2).text()).0).map(NameId)
    }

    /// The time after one more delta, if a thread descriptor has given the time to count from.
    pub fn advance_us(&mut self, delta_us: i64) -> Option<i64> {
        self.running_us = self.running_us.map(|time_us| time_us.saturating_add(delta_us));
        self.running_us
    }

    /// Adds to an incremental counter, and gives its total.
    pub fn accumulate(&mut self, counter: NodeId, delta: f64) -> f64 {
        let index = *self.index.entry((0, counter.0.into())).or_insert_with(|| {
            self.totals.push(0.0);
            self.totals.len() as u32 - 1
        });
        self.totals[index as usize] += delta;
        self.totals[index as usize]
    }
}

#[derive(Default)]
pub struct Sequences {
    index: Index,
    all: Vec<Sequence>,
    /// The key and index of the one given out last: packets come in long runs from one writer.
    current: Option<((u64, u64), usize)>,
    others_bytes: u64,
}

impl Sequences {
    /// Also says whether this is its first packet.
    #[inline]
    pub fn get(&mut self, machine: u64, id: u64) -> (&mut Sequence, bool) {
        let key = (machine, id);
        if let Some((_, index)) = self.current.filter(|current| current.0 == key) {
            return (&mut self.all[index], false);
        }
        let index = *self.index.entry(key).or_insert(self.all.len() as u32) as usize;
        let is_new = index == self.all.len();
        if is_new {
            self.all.push(Sequence { is_valid: true, ..Sequence::default() });
        } else {
        }
        self.current = Some((key, index));
        (&mut self.all[index], is_new)
    }
}
