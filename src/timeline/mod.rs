//! Slices, instants, counters, flows and samples on tracks.
//!
//! Importers add events in any order, on their file's clock (see `builder.rs`). Slices are sorted in bounded runs and
//! packed into pages as they come, so they can be drawn at once. [`Timeline::settle`] merges the runs and moves every
//! time to the trace's clock, which starts at zero.

pub mod analysis;
mod build;
mod model;
mod pages;

pub use build::asyncs::{AsyncEvent, AsyncPhase};
pub use build::flows::{Anchor, Binding, Flow, FlowRole, Flows};
pub use build::samples::{StackId, Stacks};
pub(crate) use build::slots::Slots;
pub use model::args::{ArgsId, ArgsReader, ArgsStore};
pub use model::counter::{Counter, CounterBucket, CounterUnit};
pub use model::labels::{Label, LabelId, Labels};
pub use pages::cells::{Cell, CellGrid};
pub use pages::lane::{Lane, Slice, TimeRange};
pub use pages::tasks::{PageTask, SliceEdge};
pub use pages::track::{SliceId, Track, TrackGroup, TrackGroupId, TrackId, TrackKind};

use crate::base::names::Names;
use crate::base::sort;

/// How finely slices are packed. Tests use tiny values.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub page_edges: u32,
    /// Slices of one track that are sorted together.
    pub batch_slices: usize,
}

impl Default for Layout {
    fn default() -> Self {
        Self { page_edges: 4096, batch_slices: 4096 }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub thread_slices: u64,
    pub async_slices: u64,
    pub instants: u64,
    pub counter_samples: u64,
    pub flows: u64,
    pub cpu_samples: u64,
}

#[derive(Default)]
pub struct Timeline {
    pub names: Names,
    pub labels: Labels,
    pub stacks: Stacks,
    pub args: ArgsStore,
    pub flows: Flows,
    tracks: Vec<Track>,
    groups: Vec<TrackGroup>,
    counts: Counts,
    duration_ns: i64,
    layout: Layout,
    known_totals: analysis::KnownTotals,
    loading: build::builder::Loading,
}

impl Timeline {
    pub fn with_layout(layout: Layout) -> Self {
        Self { layout, ..Self::default() }
    }

    pub fn tracks(&self) -> impl ExactSizeIterator<Item = (TrackId, &Track)> {
        self.tracks.iter().enumerate().map(|(index, track)| (TrackId(index as u32), track))
    }

    pub fn track(&self, id: TrackId) -> Option<&Track> {
        self.tracks.get(id.index())
    }

    pub fn group(&self, id: TrackGroupId) -> &TrackGroup {
        &self.groups[id.0 as usize]
    }

    pub fn counts(&self) -> Counts {
        self.counts
    }

    /// While loading, the longest extent of any file so far.
    pub fn duration_ns(&self) -> i64 {
        self.loading.extents.iter().flatten().map(|extent| extent.to - extent.from).fold(self.duration_ns, i64::max)
    }

    /// Whether there is nothing to draw.
    pub fn is_empty(&self) -> bool {
        self.tracks.iter().all(Track::is_empty)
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

    pub fn slice(&self, id: SliceId) -> Option<Slice> {
        self.track(id.track)?.lanes().get(id.lane as usize)?.slice(id.ordinal)
    }

    /// The tracks that hold something, top to bottom.
    pub fn display_order(&self) -> Vec<TrackId> {
        let shown = self.tracks().filter(|(_, track)| !track.is_empty());
        let mut keys: Vec<_> = shown
            .map(|(id, track)| {
                let group = self.group(track.group);
                let anchor_id = track.beside.unwrap_or(id);
                let anchor = &self.tracks[anchor_id.index()];
                (
                    group.file,
                    group.order,
                    track.group,
                    anchor.kind.section(),
                    anchor.order,
                    anchor_id,
                    anchor_id != id,
                    id,
                )
            })
            .collect();
        sort::by(&mut keys, Ord::cmp);
        keys.into_iter().map(|key| key.7).collect()
    }
}
pub type TimelineBuilder = Timeline;
