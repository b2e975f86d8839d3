//! What else is known of a thread: its CPU samples, the pauses that stopped it, and its pool.

use std::rc::Rc;

use hashbrown::HashMap;

use super::answer::Evidence;
use super::keys::Keys;
use super::occurrence::Part;
use super::place::{self, length, shared};
use crate::query::prelude::*;
use crate::study::{Pause, Stops};
use crate::timeline::{Timeline, Track, TrackId, TrackKind};
use crate::trace::Trace;

/// Of the first so many slices of a woven track, one is not a function.
const WOVEN_WITHIN: usize = 1000;

pub struct Threads {
    samples_by_thread: HashMap<u32, u32>,
    /// Tracks of samples on which the importer has drawn copies of the thread's slices among the functions.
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

    pub fn is_woven(&self, thread: TrackId) -> bool {
        self.samples_of(thread).is_some_and(|track| self.woven.binary_search(&track).is_ok())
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

/// What the threads of one pool share: their name up to its first digit.
pub fn role<'a>(timeline: &'a Timeline, track: &Track) -> &'a str {
    timeline.names.get(track.name).split(|letter: char| letter.is_ascii_digit()).next().unwrap_or_default()
}
