//! What importers know about the program under study, in terms that no format owns.
//!
//! An importer fills `out.study` with times on its file's clock, in any order. Once the timeline is finished they
//! are moved to the trace's clock, more may be derived from it, and all is sorted.

mod episode;
pub mod page;
mod program;
mod stalls;

pub use episode::{Episode, EpisodeKind, Fault, Jank, Work};
pub use program::{Gpu, Remark, Subject};
pub use stalls::{LockWait, Pause, Stops};

use crate::base::limits::MAX_TIME_NS;
use crate::base::names::{NameId, Names};
use crate::base::sort;
use crate::timeline::{TimeRange, Timeline, TrackId};

#[derive(Debug, Default)]
pub struct Study {
    /// Of the names in the lists below.
    pub names: Names,
    /// At most one for each file.
    pub subjects: Vec<Subject>,
    /// A track of frames, and the thread whose slices do the work of those frames that name none.
    pub frame_threads: Vec<(TrackId, TrackId)>,
    /// A thread, and the name on the timeline of its slices that are frames. For files that have no track of frames.
    pub frame_loops: Vec<(TrackId, NameId)>,
    /// Once loaded, by track and then by start.
    pub episodes: Vec<Episode>,
    /// Once loaded, by start.
    pub pauses: Vec<Pause>,
    /// Once loaded, by thread and then by start.
    pub lock_waits: Vec<LockWait>,
    pub gpus: Vec<Gpu>,
    pub remarks: Vec<Remark>,
    pub pages: page::Pages,
    /// Counters whose value moves steadily from each sample to the next, as a heap fills between collections.
    pub sloped_counters: Vec<TrackId>,
}

impl Study {
    /// `origins_ns` has, for each file, the time on its clock at which the trace starts.
    pub fn rebase(&mut self, timeline: &Timeline, origins_ns: &[i64]) {
        self.settle_tracks(timeline);
        let origin_of = |id| timeline.track(id).map_or(0, |track| origins_ns[timeline.group(track.group).file]);
        episode::rebase_all(&mut self.episodes, &origin_of);
        stalls::rebase_all(&mut self.pauses, &mut self.lock_waits, &origin_of);
        self.remarks.retain_mut(|remark| rebase(&mut remark.time, origin_of(remark.track)));
    }

    /// After all has been added. What a saved range says of a web page has been derived once more.
    pub fn sort(&mut self) {
        sort::by_numbers(&mut self.episodes, |episode| (episode.track.0.into(), episode.time.from));
        sort::by_numbers(&mut self.pauses, |pause| (pause.time.from, pause.time.to));
        self.episodes.dedup_by_key(|episode| (episode.track, episode.time, episode.number()));
        self.pauses.dedup_by_key(|pause| (pause.track, pause.time));
        sort::by_numbers(&mut self.lock_waits, |wait| (wait.thread.0.into(), wait.time.from));
    }
}

/// False for a time that ends before it begins, or before the part of its file that was kept.
fn rebase(time: &mut TimeRange, origin_ns: i64) -> bool {
    (time.from, time.to) = (time.from.saturating_sub(origin_ns), time.to.saturating_sub(origin_ns));
    let is_kept = time.from.max(0) <= time.to && time.to <= MAX_TIME_NS;
    time.from = time.from.max(0);
    is_kept
}
