//! Slices, instants, counters, thread states and flows on tracks, and the log.
//!
//! Importers add events to a [`TimelineBuilder`] in any order, on their file's clock. Slices are sorted in bounded runs
//! and packed into pages as they come, so they can be drawn at once. Finishing merges the runs into a [`Timeline`],
//! whose clock starts at zero.

pub mod analysis;
mod build;
mod model;
mod pages;

use std::ops::Range;

pub use build::asyncs::{AsyncEvent, AsyncPhase};
pub use build::builder::{Layout, TimelineBuilder};
pub use build::derived::DerivedSlice;
pub use build::flow_points::{Binding, FlowRole};
pub(crate) use build::slots::Slots;
pub use model::args::{ArgsId, ArgsReader, ArgsStore};
pub use model::calls::{Call, CallSide, Calls};
pub use model::counter::{Counter, CounterBucket, CounterUnit};
pub use model::flows::{Anchor, Flow, Flows};
pub use model::labels::{Label, LabelId, Labels};
pub use model::logs::{LogLevel, LogLine, Logs, NewLog};
pub use model::slice::{Slice, TimeRange};
pub use model::states::{StateBlock, StateInterval, StateTotals, States, StatesWriter, ThreadState, Waker};
pub use model::track::{SliceRef, TrackGroup, TrackGroupId, TrackId, TrackInfo, TrackKind};
pub use pages::cells::Cell;
pub use pages::drawable::{Drawable, DrawnTrack};
pub use pages::lane::Lane;
pub use pages::tasks::{PageTask, SliceEdge};
pub use pages::track::Track;

use crate::base::names::Names;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, tsify::Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Counts {
    pub thread_slices: u64,
    pub async_slices: u64,
    pub instants: u64,
    pub counter_samples: u64,
    pub flows: u64,
    /// Zero in a timeline's own counts: the profile has the samples.
    pub cpu_samples: u64,
}

#[derive(Default)]
pub struct Timeline {
    pub names: Names,
    pub labels: Labels,
    pub args: ArgsStore,
    pub flows: Flows,
    pub calls: Calls,
    pub logs: Logs,
    tracks: Vec<Track>,
    first_late_track: u32,
    pub(crate) groups: Vec<TrackGroup>,
    counts: Counts,
    duration_ns: i64,
    layout: Layout,
    known_totals: analysis::KnownTotals,
}

impl Timeline {
    pub fn tracks(&self) -> impl ExactSizeIterator<Item = (TrackId, &Track)> {
        self.tracks.iter().enumerate().map(|(index, track)| (TrackId(index as u32), track))
    }

    pub fn track(&self, id: TrackId) -> Option<&Track> {
        self.tracks.get(id.index())
    }

    /// The id that a track has now, from the one that the builder gave it. They differ for late tracks.
    pub fn settled(&self, id: TrackId) -> TrackId {
        id.settled(self.first_late_track)
    }

    /// The own track of the thread that a track belongs to. That is itself, unless it lies beside one with its tid.
    pub fn thread_of(&self, id: TrackId) -> TrackId {
        let is_of_thread = |track: &&Track| track.tid.is_some();
        self.track(id).filter(is_of_thread).and_then(|track| track.beside).unwrap_or(id)
    }

    /// The states of the thread that a track belongs to.
    pub fn states_of(&self, id: TrackId) -> Option<&States> {
        self.track(self.thread_of(id))?.states()
    }

    /// The innermost slice of a track that is open at a moment, its end included.
    pub fn slice_at(&self, id: TrackId, time_ns: i64) -> Option<(SliceRef, Slice)> {
        let (track, mut found) = (self.track(id)?, None::<(SliceRef, Slice)>);
        let around = TimeRange { from: time_ns.saturating_sub(1), to: time_ns.saturating_add(1) };
        for (index, lane) in track.lanes().iter().enumerate().skip(track.has_instants.into()) {
            lane.task(around).for_each(|slice, _| {
                let is_open = (slice.start_ns..=slice.end_ns).contains(&time_ns);
                if is_open && found.is_none_or(|(_, best)| slice.duration_ns() <= best.duration_ns()) {
                    found = Some((SliceRef { track: id, lane: index as u32, ordinal: slice.ordinal }, *slice));
                }
            });
        }
        found
    }

    pub fn group(&self, id: TrackGroupId) -> &TrackGroup {
        &self.groups[id.0 as usize]
    }

    pub fn counts(&self) -> Counts {
        self.counts
    }

    pub fn duration_ns(&self) -> i64 {
        self.duration_ns
    }

    /// Whether there is nothing to draw or list.
    pub fn is_empty(&self) -> bool {
        self.tracks.iter().all(Track::is_empty) && self.logs.all().is_empty()
    }

    /// The files that have something to draw, in order.
    pub fn files_with_tracks(&self) -> Vec<usize> {
        let mut has_tracks = vec![false; self.groups.iter().map(|group| group.file + 1).max().unwrap_or(0)];
        for track in self.tracks.iter().filter(|track| !track.is_empty()) {
            has_tracks[self.group(track.group).file] = true;
        }
        (0..has_tracks.len()).filter(|&file| has_tracks[file]).collect()
    }

    /// The name of slices with this label.
    pub fn name_of(&self, label: LabelId) -> &str {
        self.names.get(self.labels.get(label).name)
    }

    pub fn slice(&self, id: SliceRef) -> Option<Slice> {
        self.track(id.track)?.lanes().get(id.lane as usize)?.slice(id.ordinal)
    }

    /// The tracks that hold something, top to bottom.
    pub fn display_order(&self) -> Vec<TrackId> {
        (self as &dyn Drawable).display_order()
    }
}

impl Drawable for Timeline {
    fn tables(&self) -> (&Names, &Labels, &[TrackGroup]) {
        (&self.names, &self.labels, &self.groups)
    }

    fn duration_ns(&self) -> i64 {
        self.duration_ns
    }

    fn drawn_track(&self, id: TrackId) -> Option<DrawnTrack<'_>> {
        let track = self.track(id)?;
        let (has_instants, has_states) = (track.has_instants, track.states.is_some());
        Some(DrawnTrack { info: track, rows: track.rows(), has_instants, has_states, counter: track.counter() })
    }

    fn cells(&self, id: TrackId, rows: Range<u32>, range: TimeRange, shift: u32) -> Vec<Cell> {
        let lanes = self.tracks[id.index()].lanes_on(rows.clone()).map(|(_, lane)| lane);
        pages::drawable::cells_of(lanes, rows, range, shift)
    }
}
