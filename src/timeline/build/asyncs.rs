//! Slices that belong to an operation and not to a thread.
//!
//! Events pair and nest by their key. Each outermost slice, with all inside it, goes on the track of its name, on
//! lanes that nothing else uses meanwhile, so that unrelated operations never seem to nest.

use hashbrown::HashMap;

use super::nest::Nester;
use super::pairs::{HalfSlice, OpenSlices, Pairing, Side};
use super::runs::{self, Span};
use crate::base::names::{NameId, Names};
use crate::base::sort;
use crate::base::steps::{CHUNK, Pace};
use crate::timeline::{ArgsId, LabelId, Lane, Layout, Slots, TrackGroupId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AsyncPhase {
    Begin,
    /// Closes the innermost open slice of its name and key, or failing that the innermost of its key.
    End,
    Instant,
}

#[derive(Clone, Copy, Debug)]
pub struct AsyncEvent<'a> {
    pub phase: AsyncPhase,
    pub time_ns: i64,
    /// Names the operation within its file.
    pub key: &'a str,
    pub group: TrackGroupId,
    pub label: LabelId,
    /// The track's name, if not that of the outermost slice.
    pub track: Option<NameId>,
    /// A JSON object, or empty.
    pub args: &'a [u8],
}

#[derive(Clone, Copy, Debug)]
struct Stored {
    time_ns: i64,
    args: ArgsId,
    key: NameId,
    group: TrackGroupId,
    label: LabelId,
    track: Option<NameId>,
    phase: AsyncPhase,
}

/// One file's events.
#[derive(Debug, Default)]
pub(crate) struct AsyncEvents {
    keys: Names,
    events: Vec<Stored>,
}

#[derive(Debug)]
pub(crate) struct AsyncTrack {
    pub group: TrackGroupId,
    pub name: NameId,
    pub instants: Vec<Span>,
    /// Each is sorted, and starts with its outermost slice.
    operations: Vec<Vec<Span>>,
}

impl AsyncEvents {
    pub fn add(&mut self, event: &AsyncEvent, args: ArgsId) {
        let AsyncEvent { phase, time_ns, group, label, track, .. } = *event;
        self.events.push(Stored { time_ns, args, key: self.keys.intern(event.key), group, label, track, phase });
    }

    /// Includes the room that pairing will take.
    pub fn held_bytes(&self) -> u64 {
        self.keys.held_bytes() + (self.events.capacity() + 2 * self.events.len()) as u64 * size_of::<Stored>() as u64
    }

    /// The tracks, and the number of ends that had no begin.
    pub async fn pair(mut self, file_end_ns: i64, pairing: &mut Pairing<'_>, pace: &Pace) -> (Vec<AsyncTrack>, u64) {
        let in_order = |a: &Stored, b: &Stored| (a.key, a.time_ns).cmp(&(b.key, b.time_ns));
        sort::in_steps(&mut self.events, in_order, &pace.part(0.0, 0.5)).await;
        let (mut tracks, mut track_by_name) = (Vec::new(), HashMap::new());
        let mut open = OpenSlices::default();
        let (mut closed, mut track, mut done) = (Vec::new(), 0, 0usize);
        for events in self.events.chunk_by(|a, b| a.key == b.key) {
            for (index, event) in events.iter().enumerate() {
                done += 1;
                if done.is_multiple_of(CHUNK) {
                    pace.pause(0.5 + 0.5 * done as f64 / self.events.len() as f64).await;
                }
                let name = pairing.labels.get(event.label).name;
                if open.spans.is_empty() && event.phase != AsyncPhase::End {
                    let (group, name) = (event.group, event.track.unwrap_or(name));
                    track = *track_by_name.entry((group, name)).or_insert_with(|| {
                        tracks.push(AsyncTrack { group, name, instants: Vec::new(), operations: Vec::new() });
                        tracks.len() - 1
                    });
                }
                let Stored { time_ns, args, label, .. } = *event;
                let half = |side| HalfSlice { time_ns, side, args };
                match event.phase {
                    AsyncPhase::Begin => closed.extend(open.apply(half(Side::Begin(label)), pairing)),
                    AsyncPhase::End => closed.extend(open.apply(half(Side::End(name)), pairing)),
                    AsyncPhase::Instant => tracks[track].instants.push(Span::finished(time_ns, time_ns, label, args)),
                }
                if index + 1 == events.len() {
                    closed.extend(open.spans.drain(..).rev().map(|span| span.unfinished(file_end_ns)));
                }
                if open.spans.is_empty() && !closed.is_empty() {
                    let mut operation: Vec<_> = closed.drain(..).rev().collect();
                    runs::sort(&mut operation);
                    tracks[track].operations.push(operation);
                }
            }
        }
        (tracks, open.unmatched_ends)
    }
}

impl AsyncTrack {
    pub async fn lanes(mut self, layout: Layout, pace: &Pace) -> Vec<Lane> {
        sort::by_numbers(&mut self.operations, |spans| (spans[0].start_ns, 0));
        let (mut slots, mut nesters, count) = (Slots::default(), Vec::new(), self.operations.len());
        for (index, spans) in self.operations.into_iter().enumerate() {
            let slot = slots.take(spans[0].start_ns, spans.iter().fold(i64::MIN, |end, span| end.max(span.end_ns)));
            if slot == nesters.len() {
                nesters.push(Nester::new(layout.page_edges));
            }
            spans.iter().for_each(|span| nesters[slot].add(span));
            if (index + 1).is_multiple_of(CHUNK) {
                pace.pause(index as f64 / count as f64).await;
            }
        }
        nesters.into_iter().flat_map(Nester::finish).collect()
    }
}
