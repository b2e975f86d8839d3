//! One thing that took time, and where its work was done.

use super::answer::Place;
use super::peers::Peer;
use super::place::{self, length};
use crate::base::sort;
use crate::study::{Episode, EpisodeKind, Work};
use crate::timeline::analysis::Listed;
use crate::timeline::{ArgsId, SliceRef, TimeRange, TrackId, TrackKind};
use crate::trace::Trace;

/// A stretch of one track.
#[derive(Clone, Copy)]
pub struct Part {
    pub track: TrackId,
    pub time: TimeRange,
    /// With this it is a slice and all below it, and without, all that the track holds in that time.
    pub root: Option<SliceRef>,
    /// Those of its root. A peer is only weighed, and goes without.
    pub args: ArgsId,
}

impl From<Listed> for Part {
    fn from(root: Listed) -> Self {
        Self { args: root.slice.args, ..Peer::of(root.lane, &root.slice).into() }
    }
}

impl From<Peer> for Part {
    fn from(Peer { slice, start_ns, duration_ns }: Peer) -> Self {
        Self {
            root: Some(slice),
            ..Self::all_of(slice.track, TimeRange { from: start_ns, to: start_ns + duration_ns })
        }
    }
}

impl Part {
    pub fn all_of(track: TrackId, time: TimeRange) -> Self {
        Self { track, time, root: None, args: ArgsId::NONE }
    }

    pub fn place(&self, trace: &Trace) -> Place {
        match self.root.and_then(|root| Place::of_ref(&trace.timeline, root)) {
            Some(place) => place,
            None => {
                let name = trace.timeline.names.get(place::track(&trace.timeline, self.track).name);
                Place::of_range(&trace.timeline, self.track, self.time, name)
            }
        }
    }
}

pub struct Occurrence<'a> {
    pub whole: Part,
    pub episode: Option<&'a Episode>,
    pub is_frame: bool,
    /// Empty if it does its own.
    pub work: Vec<Part>,
}

impl<'a> Occurrence<'a> {
    pub fn new(trace: &'a Trace, whole: Part) -> Self {
        let (timeline, study) = (&trace.timeline, &trace.study);
        let episode = study.episode_at(whole.track, whole.time).filter(|_| whole.root.is_some());
        let is_frame = place::track(timeline, whole.track).kind == TrackKind::Frames && whole.root.is_some();
        let part = |work: &Work| match *work {
            Work::Span { thread, time } => Some(Part::all_of(thread, time)),
            Work::Slice { thread, start_ns } => {
                let open = place::slices_at(timeline, thread, start_ns);
                open.into_iter().find(|open| open.slice.start_ns == start_ns).map(Part::from)
            }
        };
        let mut work: Vec<_> = episode.iter().flat_map(|episode| &episode.work).filter_map(part).collect();
        if work.is_empty() && is_frame {
            let threads = study.frame_threads.iter().filter(|(frames, _)| *frames == whole.track);
            work.extend(threads.map(|&(_, track)| Part::all_of(track, whole.time)));
            let assumed = (work.is_empty() && episode.is_none()).then(|| first_thread(trace, whole.track)).flatten();
            work.extend(assumed.map(|track| Part::all_of(track, whole.time)));
        }
        Self { whole, episode, is_frame, work }
    }

    pub fn duration_ns(&self) -> i64 {
        length(self.whole.time)
    }

    pub fn kind(&self) -> Option<EpisodeKind> {
        self.episode.map(|episode| episode.kind)
    }

    /// What is weighed. Slices that a frame merely overlaps on its own track are not below it.
    pub fn parts(&self) -> &[Part] {
        if self.work.is_empty() && !self.is_frame { std::slice::from_ref(&self.whole) } else { &self.work }
    }

    /// The part of its time in which none of its work was under way.
    pub fn unworked_ns(&self) -> i64 {
        let mut times: Vec<_> = self.parts().iter().map(|part| place::shared(part.time, self.whole.time)).collect();
        sort::by_numbers(&mut times, |time| (time.from, time.to));
        let (mut worked_ns, mut until_ns) = (0, i64::MIN);
        for time in times {
            worked_ns += (time.to - time.from.max(until_ns)).max(0);
            until_ns = until_ns.max(time.to);
        }
        self.duration_ns() - worked_ns
    }
}

/// The topmost thread with slices of the process that has these frames.
fn first_thread(Trace { timeline, .. }: &Trace, frames: TrackId) -> Option<TrackId> {
    let process = place::track(timeline, frames).group;
    let threads = timeline.tracks().filter(|&(id, track)| {
        let is_own = (track.group, track.kind, track.repeats) == (process, TrackKind::Thread, false);
        is_own && place::slice_lanes(timeline, id).next().is_some()
    });
    threads.min_by_key(|(_, track)| track.order).map(|(id, _)| id)
}
