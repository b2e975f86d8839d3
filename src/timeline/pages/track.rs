//! Tracks, and the groups (processes, mostly) that they are shown in.

use std::ops::Range;

use crate::base::names::NameId;
use crate::timeline::build::nest::Nester;
use crate::timeline::build::pairs::Pairs;
use crate::timeline::build::runs::{self, Parent, Runs, Span};
use crate::timeline::build::samples::Sample;
use crate::timeline::{Counter, Lane, Layout};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TrackId(pub u32);

impl TrackId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TrackGroupId(pub u32);

/// Names a slice or an instant, once loading has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SliceId {
    pub track: TrackId,
    pub lane: u32,
    pub ordinal: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TrackKind {
    /// Slices recorded on a thread.
    Thread,
    /// Operations that belong to no thread.
    Async,
    /// Slices estimated from CPU samples.
    Samples,
    /// The runtime's own spans: collections, compilation, root ranges.
    Runtime,
    /// One slice for each frame that was drawn.
    Frames,
    /// Which thread ran on a processor.
    Cpu,
    Counter,
}

impl TrackKind {
    /// Within a group, lower sections are shown first.
    pub(crate) fn section(self) -> u8 {
        match self {
            Self::Frames => 0,
            Self::Runtime | Self::Cpu => 1,
            Self::Thread | Self::Samples => 2,
            Self::Async => 3,
            Self::Counter => 4,
        }
    }
}

#[derive(Debug)]
pub struct TrackGroup {
    pub file: usize,
    pub name: NameId,
    /// Lower comes first; then the order of adding decides.
    pub order: [i64; 2],
}

/// An importer may change the public fields until its file ends.
#[derive(Debug)]
pub struct Track {
    pub group: TrackGroupId,
    pub name: NameId,
    pub kind: TrackKind,
    /// Lower comes first among the group's tracks of this kind; then the order of adding decides.
    pub order: [i64; 2],
    /// Shows it right below this other track of its group instead.
    pub beside: Option<TrackId>,
    pub(crate) counter: Option<Box<Counter>>,
    /// The instants, if there are any, then the slices.
    pub(crate) lanes: Vec<Lane>,
    pub(crate) has_instants: bool,
    pub(crate) draft: Option<Box<Draft>>,
}

impl Track {
    pub(crate) fn new(group: TrackGroupId, name: NameId, kind: TrackKind) -> Self {
        let (lanes, order) = (Vec::new(), [0; 2]);
        Self { group, name, kind, order, beside: None, counter: None, lanes, has_instants: false, draft: None }
    }

    pub fn is_empty(&self) -> bool {
        self.rows() == 0 && self.counter().is_none()
    }

    /// `None` until loading has ended.
    pub fn counter(&self) -> Option<&Counter> {
        self.counter.as_deref().filter(|counter| self.draft.is_none() && !counter.samples.is_empty())
    }

    /// Empty until loading has ended.
    pub fn lanes(&self) -> &[Lane] {
        &self.lanes
    }

    pub fn holds_instants(&self, lane: usize) -> bool {
        self.has_instants && lane == 0
    }

    pub fn rows(&self) -> u32 {
        match &self.draft {
            Some(draft) => draft.lanes().map(Lane::depths).max().unwrap_or(0),
            None => self.lanes.last().map_or(0, |lane| lane.first_row + lane.depths),
        }
    }

    /// The index of the lane that is drawn on `row`.
    pub fn lane_at(&self, row: u32) -> usize {
        self.lanes.partition_point(|lane| lane.first_row + lane.depths <= row)
    }

    /// The lanes to draw on these rows. While loading, runs lie over each other.
    pub fn lanes_on(&self, rows: Range<u32>) -> impl Iterator<Item = (usize, &Lane)> {
        let first = self.lane_at(rows.start);
        let settled = (first..).zip(&self.lanes[first..]).take_while(move |(_, lane)| lane.first_row < rows.end);
        settled.chain(self.draft.iter().flat_map(|draft| draft.lanes().take(PREVIEWED_LANES).enumerate()))
    }

    pub(crate) fn set_lanes(&mut self, mut instants: Vec<Lane>, slices: Vec<Lane>, origin_ns: i64) {
        self.has_instants = !instants.is_empty();
        instants.reserve_exact(slices.len());
        self.lanes = instants;
        self.lanes.extend(slices);
        let mut first_row = 0;
        for lane in &mut self.lanes {
            lane.rebase(origin_ns);
            lane.first_row = first_row;
            first_row += lane.depths;
        }
    }

    pub(crate) fn held_bytes(&self) -> u64 {
        let counter = self.counter.as_ref().map_or(0, |counter| counter.samples.capacity() * 24);
        let lanes: u64 = self.lanes.iter().map(Lane::held_bytes).sum();
        (2 * size_of::<Self>() + counter) as u64 + lanes + self.draft.as_ref().map_or(0, |draft| draft.held_bytes())
    }
}

const PREVIEWED_LANES: usize = 64;

/// A track's events while files are being read.
#[derive(Debug)]
pub(crate) struct Draft {
    pub slices: Runs,
    pub closed: Runs,
    pub instants: Runs,
    pub pairs: Option<Box<Pairs>>,
    pub endless: Vec<Span>,
    pub samples: Vec<Sample>,
    /// Shows a track that has not yet filled a page.
    sketch: Vec<Lane>,
}

impl Default for Draft {
    fn default() -> Self {
        Self {
            slices: Runs::new(Parent::FirstAdded),
            closed: Runs::new(Parent::LastAdded),
            instants: Runs::new(Parent::FirstAdded),
            pairs: None,
            endless: Vec::new(),
            samples: Vec::new(),
            sketch: Vec::new(),
        }
    }
}

impl Draft {
    fn slice_runs(&self) -> impl Iterator<Item = &Runs> {
        [&self.slices, &self.closed].into_iter().chain(self.pairs.as_ref().map(|pairs| &pairs.runs))
    }

    fn lanes(&self) -> impl Iterator<Item = &Lane> {
        self.sketch.iter().chain(self.slice_runs().flat_map(Runs::lanes))
    }

    /// Redraws the sketch each time the waiting slices have doubled.
    pub fn refresh_sketch(&mut self, layout: Layout) {
        let waiting: usize = self.slice_runs().map(|runs| runs.batch().len()).sum();
        if self.slice_runs().flat_map(Runs::lanes).any(|lane| lane.count() > 0) {
            self.sketch = Vec::new();
        } else if waiting > 2 * self.sketch.iter().map(|lane| lane.count() as usize).sum::<usize>() {
            let mut spans: Vec<_> = self.slice_runs().flat_map(Runs::batch).copied().collect();
            runs::sort(&mut spans);
            let mut nester = Nester::new(layout.page_edges);
            spans.iter().for_each(|span| nester.add(span));
            self.sketch = nester.finish();
        }
    }

    fn held_bytes(&self) -> u64 {
        let runs: u64 = [&self.slices, &self.closed, &self.instants].into_iter().map(Runs::held_bytes).sum();
        let pairs = self.pairs.as_ref().map_or(0, |pairs| pairs.held_bytes() + size_of::<Pairs>() as u64);
        let lists = self.endless.capacity() * size_of::<Span>() + self.samples.capacity() * size_of::<Sample>();
        runs + pairs + self.sketch.iter().map(Lane::held_bytes).sum::<u64>() + (lists + size_of::<Self>()) as u64
    }
}
