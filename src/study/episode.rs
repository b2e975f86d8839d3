//! Slices that a user waits for: frames, interactions and long tasks.

use super::{Study, rebase};
use crate::base::names::NameId;
use crate::timeline::{TimeRange, TrackId};

/// What is known of one slice beyond its name. A slice on a track of frames is a frame even without one.
#[derive(Clone, Debug)]
pub struct Episode {
    /// The slice's track, start and end, exactly as they were given to the timeline.
    pub track: TrackId,
    pub time: TimeRange,
    pub kind: EpisodeKind,
    /// Empty for a slice that does its own work, and for a frame that [`Study::frame_threads`] explains.
    pub work: Vec<Work>,
}

#[derive(Clone, Copy, Debug)]
pub enum EpisodeKind {
    Frame {
        /// The recorder's own. Without one, frames are counted from 0.
        number: Option<u64>,
        jank: Option<Jank>,
        /// It was never shown, which is the effect of another frame: it is neither the worst frame nor a peer.
        is_dropped: bool,
    },
    /// Its slice is named for the input, such as `keypress`. The phases add up to its length.
    Interaction { input_delay_ns: i64, processing_ns: i64, presentation_ns: i64 },
    /// It kept its thread from answering the user.
    LongTask,
}

/// The recorder's verdict that a frame was late.
#[derive(Clone, Copy, Debug)]
pub struct Jank {
    pub fault: Fault,
    /// As in "app deadline missed", in [`Study::names`]. It may be empty.
    pub reason: NameId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, tsify::Tsify)]
#[serde(rename_all = "lowercase")]
pub enum Fault {
    /// Of the process whose frame it is.
    Own,
    /// Of the compositor or the display, or of nobody.
    Other,
}

/// A part of a thread's time that was spent on an episode.
#[derive(Clone, Copy, Debug)]
pub enum Work {
    /// The outermost slice that begins at this time, with all below it.
    Slice { thread: TrackId, start_ns: i64 },
    /// All that the thread did within this time.
    Span { thread: TrackId, time: TimeRange },
}

impl Episode {
    pub(super) fn number(&self) -> Option<u64> {
        if let EpisodeKind::Frame { number, .. } = self.kind { number } else { None }
    }

    pub fn is_own_jank(&self) -> bool {
        matches!(self.kind, EpisodeKind::Frame { jank: Some(Jank { fault: Fault::Own, .. }), is_dropped: false, .. })
    }
}

impl Study {
    /// What is known of the slice with this time.
    pub fn episode_at(&self, track: TrackId, time: TimeRange) -> Option<&Episode> {
        let first = self.episodes.partition_point(|episode| (episode.track, episode.time.from) < (track, time.from));
        let same_start = |episode: &&Episode| (episode.track, episode.time.from) == (track, time.from);
        self.episodes[first..].iter().take_while(same_start).find(|episode| episode.time.to == time.to)
    }
}

pub(super) fn rebase_all(episodes: &mut Vec<Episode>, origin_of: &dyn Fn(TrackId) -> i64) {
    episodes.retain_mut(|episode| {
        let origin_ns = origin_of(episode.track);
        episode.work.retain_mut(|work| match work {
            Work::Span { time, .. } => rebase(time, origin_ns),
            Work::Slice { start_ns, .. } => {
                *start_ns = start_ns.saturating_sub(origin_ns);
                *start_ns >= 0
            }
        });
        rebase(&mut episode.time, origin_ns)
    });
}
