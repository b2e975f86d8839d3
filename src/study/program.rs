//! Which process is the user's, and what an importer has to say of it.

use super::{Study, Work};
use crate::timeline::{TimeRange, Timeline, TrackGroupId, TrackId};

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

impl Study {
    /// Gives late tracks the ids that they have in the finished timeline.
    pub fn settle_tracks(&mut self, timeline: &Timeline) {
        let settle = |id: &mut TrackId| *id = timeline.settled(*id);
        self.subjects.iter_mut().flat_map(|subject| &mut subject.main_thread).for_each(settle);
        self.frame_threads.iter_mut().flat_map(|(frames, thread)| [frames, thread]).for_each(settle);
        for episode in &mut self.episodes {
            settle(&mut episode.track);
            episode.work.iter_mut().for_each(|(Work::Slice { thread, .. } | Work::Span { thread, .. })| settle(thread));
        }
        for wait in &mut self.lock_waits {
            settle(&mut wait.thread);
            wait.owner.iter_mut().for_each(settle);
        }
        self.pauses.iter_mut().for_each(|pause| settle(&mut pause.track));
        self.gpus.iter_mut().for_each(|gpu| settle(&mut gpu.busy));
        self.remarks.iter_mut().for_each(|remark| settle(&mut remark.track));
        self.sloped_counters.iter_mut().for_each(settle);
    }
}
