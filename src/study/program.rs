//! Which process is the user's, and what an importer has to say of it.

use crate::timeline::{TimeRange, TrackGroupId, TrackId};

/// The process that a file was recorded for.
#[derive(Clone, Copy, Debug)]
pub struct Subject {
    pub process: TrackGroupId,
    pub main_thread: Option<TrackId>,
}

/// A GPU that works for a process.
#[derive(Clone, Copy, Debug)]
pub struct Gpu {
    pub process: TrackGroupId,
    /// Its slices do not overlap, and cover the times at which the GPU ran anything.
    pub busy: TrackId,
}

/// A finding that only the importer can make, such as a page's forced layouts. It is ranked among the others.
#[derive(Clone, Debug)]
pub struct Remark {
    /// Where it leads: to the slice with exactly this time if there is one, else to the range.
    pub track: TrackId,
    pub time: TimeRange,
    pub lost_ns: i64,
    pub sentence: String,
}
