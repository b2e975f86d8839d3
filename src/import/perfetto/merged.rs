//! Lets short-lived tracks of one name share rows.
//!
//! Begins and ends pair within their own track. Each outermost slice, with all inside it, then takes the first row of
//! that name which is free, so unrelated operations never seem to nest.

use super::index::{Index, find_or_add};
use super::waiting::add_waiting;
use crate::base::names::NameId;
use crate::import::Recording;
use crate::timeline::{Binding, FlowRole, LabelId, Slots, TimelineBuilder, TrackGroupId, TrackId, TrackKind};

#[derive(Clone, Copy, Debug)]
pub enum Entry {
    Begin(LabelId),
    End,
    Instant(LabelId),
    /// Ids from legacy events are apart from the others.
    Flow {
        id: u64,
        is_legacy: bool,
        role: FlowRole,
        binding: Binding,
    },
}

impl Entry {
    #[inline(always)]
    pub fn add_to(self, track: TrackId, time_ns: i64, args: &[u8], timeline: &mut TimelineBuilder) {
        match self {
            Self::Begin(label) => timeline.add_begin(track, label, time_ns, args),
            Self::End => timeline.add_end(track, NameId::EMPTY, time_ns, args),
            Self::Instant(label) => timeline.add_instant(track, label, time_ns, args),
            Self::Flow { id, is_legacy, role, binding } => {
                timeline.add_flow_point(IdText::new(id, is_legacy).as_str(), role, track, time_ns, binding);
            }
        }
    }
}

/// An id and a flag as the key that the timeline wants, made without allocating.
pub struct IdText([u8; 11]);

impl IdText {
    pub fn new(id: u64, flag: bool) -> Self {
        let bits = u128::from(id) << 1 | u128::from(flag);
        Self(std::array::from_fn(|digit| b'0' + (bits >> (6 * digit)) as u8 % 64))
    }

    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.0).expect("ASCII")
    }
}

pub struct Waiting {
    pub time_ns: i64,
    pub entry: Entry,
    pub args: Box<[u8]>,
}

/// A track's name and place.
#[derive(Clone, Copy)]
pub struct Placement {
    pub group: TrackGroupId,
    pub name: NameId,
    pub kind: TrackKind,
    pub beside: Option<TrackId>,
    pub order: i64,
}

impl Placement {
    /// The counters of threads come after those of their process.
    pub fn of_counter(self) -> Self {
        let order = self.order + (i64::from(self.beside.is_some()) << 32);
        Self { kind: TrackKind::Counter, beside: None, order, ..self }
    }

    pub fn add_track(self, timeline: &mut TimelineBuilder) -> TrackId {
        let track = timeline.add_track(self.group, "", self.kind);
        self.place(track, timeline);
        track
    }

    pub fn place(self, track: TrackId, timeline: &mut TimelineBuilder) {
        let track = timeline.track_mut(track);
        (track.group, track.name, track.kind, track.beside) = (self.group, self.name, self.kind, self.beside);
        track.order = [0, self.order];
    }
}

struct Operation {
    row: u32,
    start_ns: i64,
    end_ns: i64,
    /// Which of the added tracks, and which of its events.
    source: u32,
    events: std::ops::Range<u32>,
}

#[derive(Default)]
pub struct Merged {
    rows: Vec<Placement>,
    place_by_name: Index,
    row_by_place: Index,
    sources: Vec<Vec<Waiting>>,
    operations: Vec<Operation>,
}

impl Merged {
    /// Takes all events of one track.
    pub fn add(&mut self, row: Placement, merge_key: u64, mut events: Vec<Waiting>) {
        if events.is_empty() {
            return;
        }
        let home = u64::from(row.group.0) << 32 | u64::from(row.beside.map_or(u32::MAX, |track| track.0));
        let places = self.place_by_name.len() as u32;
        let place = *self.place_by_name.entry((home, row.name.0.into())).or_insert(places);
        let row = find_or_add(&mut self.row_by_place, (place.into(), merge_key), &mut self.rows, || row) as u32;
        events.sort_by_key(|event| event.time_ns);
        let (mut depth, source) = (0u32, self.sources.len() as u32);
        for (index, event @ &Waiting { time_ns, .. }) in (0..).zip(&events) {
            if index == 0 || (depth == 0 && !matches!(event.entry, Entry::Flow { .. })) {
                self.operations.push(Operation {
                    row,
                    start_ns: time_ns,
                    end_ns: time_ns,
                    source,
                    events: index..index,
                });
            }
            match event.entry {
                Entry::Begin(_) => depth += 1,
                Entry::End => depth = depth.saturating_sub(1),
                Entry::Instant(_) | Entry::Flow { .. } => {}
            }
            if let Some(operation) = self.operations.last_mut() {
                (operation.end_ns, operation.events.end) = (if depth == 0 { time_ns } else { i64::MAX }, index + 1);
            }
        }
        self.sources.push(events);
    }

    pub async fn finish(mut self, out: &mut Recording<'_>) {
        self.operations.sort_unstable_by_key(|at| (at.row, at.start_ns, at.source, at.events.start));
        let (mut current_row, mut slots, mut tracks) = (0, Slots::default(), Vec::new());
        add_waiting(self.operations.len(), out, &mut |index, timeline| {
            let Operation { row, start_ns, end_ns, source, ref events } = self.operations[index];
            if std::mem::replace(&mut current_row, row) != row {
                (slots, tracks) = Default::default();
            }
            let slot = slots.take(start_ns, end_ns);
            if slot == tracks.len() {
                tracks.push(self.rows[row as usize].add_track(timeline));
            }
            for event in &mut self.sources[source as usize][events.start as usize..events.end as usize] {
                event.entry.add_to(tracks[slot], event.time_ns, &std::mem::take(&mut event.args), timeline);
            }
        })
        .await;
    }
}
