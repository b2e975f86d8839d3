//! What else is known of a thread: its CPU samples, the pauses that stopped it, and who held the locks that it wanted.

use std::rc::Rc;

use hashbrown::HashMap;

use super::answer::Evidence;
use super::keys::Keys;
use super::occurrence::Part;
use super::place::{self, length, shared};
use crate::query::prelude::*;
use crate::study::{LockWait, Pause, Stops};
use crate::timeline::{Timeline, TrackId, TrackKind};
use crate::trace::Trace;

/// More threads than this seldom queue for one lock.
const MAX_HANDOVERS: usize = 64;

/// Of the first so many slices of a woven track, one is not a function.
const WOVEN_WITHIN: usize = 1000;

pub struct Threads {
    samples_by_thread: HashMap<u32, u32>,
    /// Tracks of samples on which the importer has drawn the thread's slices too, among the functions.
    woven: Vec<TrackId>,
    longest_pause_ns: i64,
}

impl Threads {
    pub async fn of(trace: &OpenTrace, pace: &Pace) -> Result<Rc<Self>> {
        trace.cache.get((), async { Ok(Self::new(trace, &*Keys::of(trace, pace).await?)) }).await
    }

    fn new(Trace { timeline, study, .. }: &Trace, keys: &Keys) -> Self {
        let sampled =
            || timeline.tracks().filter(|(_, track)| track.kind == TrackKind::Samples && track.beside.is_some());
        let is_woven = |&id: &TrackId| {
            let mut first =
                place::slice_lanes(timeline, id).take(1).flat_map(|(_, lane)| lane.iter()).take(WOVEN_WITHIN);
            first.any(|slice| keys.evidence(keys.of_slice(slice.label, true)) == Evidence::Slices)
        };
        Self {
            woven: sampled().map(|(id, _)| id).filter(is_woven).collect(),
            samples_by_thread: sampled().filter_map(|(id, track)| Some((track.beside?.0, id.0))).collect(),
            longest_pause_ns: study.pauses.iter().map(|pause| length(pause.time)).max().unwrap_or(0),
        }
    }

    pub fn samples_of(&self, thread: TrackId) -> Option<TrackId> {
        self.samples_by_thread.get(&thread.0).copied().map(TrackId)
    }

    /// The same part on its thread's track of samples, if that holds both its slices and its functions.
    pub fn woven(&self, timeline: &Timeline, part: &Part) -> Option<Part> {
        let track = self.samples_of(part.track).filter(|track| self.woven.binary_search(track).is_ok())?;
        match part.root {
            Some(root) => place::twin(timeline, track, &root.slice).map(Part::from),
            None => Some(Part { track, ..*part }),
        }
    }

    /// The pauses that stopped a part, by start. One that it is a piece of did not.
    pub fn pauses_in<'a>(&self, trace: &'a Trace, part: &Part) -> impl Iterator<Item = &'a Pause> {
        let (timeline, pauses, Part { track: id, time, .. }) = (&trace.timeline, &trace.study.pauses, *part);
        let track = place::track(timeline, id);
        let can_stop = matches!(track.kind, TrackKind::Thread | TrackKind::Samples | TrackKind::Async);
        let first = pauses.partition_point(|pause| pause.time.from < time.from - self.longest_pause_ns);
        pauses[first..].iter().take_while(move |pause| can_stop && pause.time.from < time.to).filter(move |pause| {
            let overlap = shared(pause.time, time);
            let stops_it = match pause.stops {
                Stops::Thread => pause.track == track.beside.unwrap_or(id),
                Stops::Process(group) => group == track.group,
                Stops::All => place::file_of(timeline, pause.track) == place::file_of(timeline, id),
            };
            stops_it && length(overlap) > 0 && overlap != time
        })
    }
}

/// The wait whose owner held up `wait`. A recorder may name the thread that merely was ahead in the queue.
pub fn first_in_queue<'a>(trace: &'a Trace, wait: &'a LockWait) -> &'a LockWait {
    let ahead = |last: &&'a LockWait| {
        let waits = trace.study.lock_waits_in(last.owner?, wait.time).iter();
        let was_waiting_too = |other: &&LockWait| 2 * length(shared(other.time, wait.time)) > length(wait.time);
        waits.filter(was_waiting_too).find(|other| other.lock == wait.lock && other.thread != wait.thread)
    };
    std::iter::successors(Some(wait), ahead).take(MAX_HANDOVERS).last().unwrap_or(wait)
}
