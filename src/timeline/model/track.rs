//! Tracks, and the groups (processes, mostly) that they are shown in.

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use crate::base::names::NameId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, Tsify)]
pub struct TrackId(pub u32);

impl TrackId {
    /// The id that a builder gives its first late track.
    pub(crate) const LATE: u32 = 1 << 31;

    /// A builder's id as that of the finished timeline, whose late tracks start at `first_late`.
    pub(crate) fn settled(self, first_late: u32) -> Self {
        self.0.checked_sub(Self::LATE).map_or(self, |late| Self(first_late + late))
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TrackGroupId(pub u32);

/// Names a slice or an instant, once loading has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Tsify)]
#[serde(deny_unknown_fields)]
pub struct SliceRef {
    pub track: TrackId,
    pub lane: u32,
    pub ordinal: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "kebab-case")]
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
    /// If it is a process.
    pub pid: Option<i64>,
    /// Lower comes first; then the order of adding decides.
    pub order: [i64; 2],
}

/// What a track is and where it is shown. An importer may change this until its file ends.
#[derive(Debug)]
pub struct TrackInfo {
    pub group: TrackGroupId,
    pub name: NameId,
    pub kind: TrackKind,
    /// If it belongs to one thread: that thread's own track, and those beside it.
    pub tid: Option<i64>,
    /// Lower comes first among the group's tracks of this kind; then the order of adding decides.
    pub order: [i64; 2],
    /// Shows it right below this other track of its group instead.
    pub beside: Option<TrackId>,
    /// Its slices are the recorder's own sums or copies of other slices.
    pub repeats: bool,
    /// Its slices are unrelated to each other, so none is nested in another.
    pub flat: bool,
}

impl TrackInfo {
    pub(crate) fn new(group: TrackGroupId, name: NameId, kind: TrackKind) -> Self {
        Self { group, name, kind, tid: None, order: [0; 2], beside: None, repeats: false, flat: false }
    }
}
