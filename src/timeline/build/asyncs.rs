//! Slices that belong to an operation and not to a thread.
//!
//! Events pair and nest by their key and their process. Each outermost slice, with all inside it, goes on the track of its name, on
//! lanes that nothing else uses meanwhile, so that unrelated operations never seem to nest.

use std::ops::Range;

use hashbrown::HashMap;

use super::nest::Nester;
use super::pairs::{HalfSlice, OpenSlices, Pairing, Side, Vocabulary};
use super::runs::{self, Span};
use crate::base::names::{NameId, Names};
use crate::base::sort;
use crate::base::steps::{CHUNK, Pace};
use crate::timeline::{ArgsId, LabelId, Labels, Lane, Layout, Slots, TrackGroupId};

/// For each event: a second copy while they are sorted, or else its slice in a list that doubles.
const PAIRING_BYTES: u64 = 64;

/// An operation that never ends keeps a lane to itself.
const OPEN_LANE_BYTES: u64 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AsyncPhase {
    Begin,
    /// Closes the innermost open slice of its key, as [`add_end`](super::builder::TimelineBuilder::add_end) does on
    /// a track. It goes to another process only if its own has none open.
    End,
    Instant,
}

impl AsyncPhase {
    fn opened(self) -> i64 {
        i64::from(self == Self::Begin) - i64::from(self == Self::End)
    }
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

impl Stored {
    fn side(&self, labels: &Labels) -> Option<Side> {
        match self.phase {
            AsyncPhase::Begin => Some(Side::Begin(self.label)),
            AsyncPhase::End => Some(Side::End(labels.get(self.label).name)),
            AsyncPhase::Instant => None,
        }
    }
}

/// Gives each end and instant of one key the process whose slice it belongs to: its own if that has one open, or else
/// the latest to begin one that it does not end itself.
fn assign_processes(events: &mut [Stored]) {
    // By process, its open slices, and how many of all its slices it leaves to others.
    let mut counts = HashMap::<TrackGroupId, (u64, i64)>::new();
    for event in events.iter() {
        counts.entry(event.group).or_default().1 += event.phase.opened();
    }
    let mut beginners = Vec::new();
    for event in events {
        let is_foreign = event.phase != AsyncPhase::Begin && counts[&event.group].0 == 0;
        while beginners.pop_if(|group| matches!(counts[group], (0, _) | (_, ..=0))).is_some() {}
        event.group = beginners.last().copied().filter(|_| is_foreign).unwrap_or(event.group);
        let (open, left) = counts.entry(event.group).or_default();
        *open = open.saturating_add_signed(event.phase.opened());
        *left += if is_foreign { event.phase.opened() } else { 0 };
        beginners.extend((event.phase == AsyncPhase::Begin).then_some(event.group));
    }
}

/// One file's events.
#[derive(Debug, Default)]
pub(crate) struct AsyncEvents {
    keys: Names,
    events: Vec<Stored>,
    /// Begins less ends.
    open: i64,
}

#[derive(Debug)]
pub(crate) struct AsyncTrack {
    pub group: TrackGroupId,
    pub name: NameId,
    pub instants: Vec<Span>,
    spans: Vec<Span>,
    /// Their places in `spans`. Each is sorted, and starts with its outermost slice.
    operations: Vec<Range<usize>>,
}

impl AsyncEvents {
    pub fn add(&mut self, event: &AsyncEvent, args: ArgsId) {
        let AsyncEvent { phase, time_ns, group, label, track, .. } = *event;
        self.events.push(Stored { time_ns, args, key: self.keys.intern(event.key), group, label, track, phase });
        self.open += phase.opened();
    }

    pub fn bytes_to_pair(&self) -> u64 {
        self.events.len() as u64 * PAIRING_BYTES + self.open.max(0) as u64 * OPEN_LANE_BYTES
    }

    /// The tracks, and the number of ends that had no begin.
    pub async fn pair(mut self, file_end_ns: i64, pairing: &mut Pairing<'_>, pace: &Pace) -> (Vec<AsyncTrack>, u64) {
        drop(self.keys);
        let in_order = |a: &Stored, b: &Stored| (a.key, a.time_ns).cmp(&(b.key, b.time_ns));
        sort::in_steps(&mut self.events, in_order, &pace.part(0.0, 0.5)).await;
        let mut unpaused = 0;
        for events in self.events.chunk_by_mut(|a, b| a.key == b.key) {
            if events.iter().any(|event| event.group != events[0].group) {
                assign_processes(events);
                sort::by_numbers(events, |event| (event.group.0.into(), 0));
            }
            unpaused += events.len();
            if unpaused >= CHUNK {
                unpaused = 0;
                pace.pause(0.5).await;
            }
        }
        let (mut tracks, mut track_by_name) = (Vec::new(), HashMap::new());
        let mut open = OpenSlices::default();
        let (mut closed, mut track, mut done) = (Vec::new(), 0, 0usize);
        for events in self.events.chunk_by(|a, b| (a.key, a.group) == (b.key, b.group)) {
            let (labels, mut names) = (pairing.labels, None);
            let vocabulary = || Vocabulary::of(events.iter().filter_map(|event| event.side(labels)), labels);
            for (index, event) in events.iter().enumerate() {
                done += 1;
                if done.is_multiple_of(CHUNK) {
                    pace.pause(0.5 + 0.5 * done as f64 / self.events.len() as f64).await;
                }
                let name = pairing.labels.get(event.label).name;
                if open.spans.is_empty() && event.phase != AsyncPhase::End {
                    let (group, name) = (event.group, event.track.unwrap_or(name));
                    track = *track_by_name.entry((group, name)).or_insert_with(|| {
                        let (instants, spans, operations) = Default::default();
                        tracks.push(AsyncTrack { group, name, instants, spans, operations });
                        tracks.len() - 1
                    });
                }
                let Stored { time_ns, args, label, .. } = *event;
                let is_stray = |end, open| names.get_or_insert_with(vocabulary).is_stray(end, open);
                match event.side(labels) {
                    Some(side) => closed.extend(open.apply(HalfSlice { time_ns, side, args }, pairing, is_stray)),
                    None => tracks[track].instants.push(Span::finished(time_ns, time_ns, label, args)),
                }
                if index + 1 == events.len() {
                    closed.extend(open.spans.drain(..).rev().map(|span| span.unfinished(file_end_ns)));
                }
                if open.spans.is_empty() && !closed.is_empty() {
                    let AsyncTrack { spans, operations, .. } = &mut tracks[track];
                    let operation = spans.len()..spans.len() + closed.len();
                    spans.extend(closed.drain(..).rev());
                    runs::sort(&mut spans[operation.clone()]);
                    operations.push(operation);
                }
            }
        }
        (tracks, open.unmatched_ends)
    }
}

impl AsyncTrack {
    /// A lane's writer takes several times the memory of a short lane, so slots are filled one after another.
    pub async fn lanes(mut self, layout: Layout, pace: &Pace) -> Vec<Lane> {
        let spans = |operation: &Range<usize>| &self.spans[operation.clone()];
        sort::by_numbers(&mut self.operations, |operation| (spans(operation)[0].start_ns, 0));
        let mut slots = Slots::default();
        let place = |operation: Range<usize>| {
            let end_ns = spans(&operation).iter().fold(i64::MIN, |end, span| end.max(span.end_ns));
            (slots.take(spans(&operation)[0].start_ns, end_ns), operation)
        };
        let mut placed: Vec<_> = self.operations.into_iter().map(place).collect();
        drop(slots);
        sort::by_numbers(&mut placed, |(slot, _)| (*slot as i64, 0));
        let (mut lanes, mut done) = (Vec::with_capacity(placed.last().map_or(0, |last| last.0 + 1)), 0usize);
        for operations in placed.chunk_by(|a, b| a.0 == b.0) {
            let mut nester = Nester::new(layout.page_edges);
            for (_, operation) in operations {
                spans(operation).iter().for_each(|span| nester.add(span));
                done += 1;
                if done.is_multiple_of(CHUNK) {
                    pace.pause(done as f64 / placed.len() as f64).await;
                }
            }
            lanes.extend(nester.finish());
        }
        lanes
    }
}
