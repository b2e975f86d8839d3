//! Slices that belong to an operation and not to a thread.
//!
//! Events pair and nest by their key and their process. Each outermost slice, with all inside it, is one operation.

use std::ops::Range;

use hashbrown::HashMap;

use super::operations::Operations;
use super::pairs::{HalfSlice, OpenSlices, Pairing, Side, Vocabulary};
use super::runs::{self, Span};
use crate::base::names::{NameId, Names};
use crate::base::sort;
use crate::base::steps::{Pace, in_chunks};
use crate::timeline::{ArgsId, LabelId, Labels, TrackGroupId};

/// For each event: a second copy while they are sorted, or else its share of the lists that double.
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
#[inline(never)]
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

impl AsyncEvents {
    pub fn add(&mut self, event: &AsyncEvent, args: ArgsId) {
        let AsyncEvent { phase, time_ns, group, label, track, .. } = *event;
        self.events.push(Stored { time_ns, args, key: self.keys.intern(event.key), group, label, track, phase });
        self.open += phase.opened();
    }

    pub fn bytes_to_pair(&self) -> u64 {
        self.events.len() as u64 * PAIRING_BYTES + self.open.max(0) as u64 * OPEN_LANE_BYTES
    }

    /// The operations, and the number of ends that had no begin.
    pub async fn pair(self, file_end_ns: i64, pairing: &mut Pairing<'_>, pace: &Pace) -> (Operations, u64) {
        let Self { keys, mut events, .. } = self;
        drop(keys);
        sort::copying_by_numbers(&mut events, |event| (event.key.0.into(), event.time_ns));
        let mut pairer = Pairer { file_end_ns, ..Pairer::default() };
        in_chunks(events.len(), pace, &mut |part| part.for_each(|index| pairer.take(&mut events, index, pairing)))
            .await;
        (pairer.operations, pairer.open.unmatched_ends)
    }
}

/// Goes through events that are sorted by key and time.
#[derive(Default)]
struct Pairer {
    file_end_ns: i64,
    /// Where the events of the current key end.
    key_end: usize,
    /// Those of them that belong to the current process.
    peers: Range<usize>,
    vocabulary: Option<Vocabulary>,
    open: OpenSlices,
    /// Slices of the current operation.
    closed: Vec<Span>,
    track: u32,
    operations: Operations,
}

impl Pairer {
    #[inline(never)]
    fn take(&mut self, events: &mut [Stored], index: usize, pairing: &mut Pairing) {
        if index == self.peers.end {
            self.find_peers(events, index);
        }
        let (event, labels, peers) = (events[index], pairing.labels, &events[self.peers.clone()]);
        if self.open.spans.is_empty() && event.phase != AsyncPhase::End {
            self.track = self.operations.track(event.group, event.track.unwrap_or(labels.get(event.label).name));
        }
        let Stored { time_ns, args, label, .. } = event;
        let vocabulary = || Vocabulary::of(peers.iter().filter_map(|event| event.side(labels)), labels);
        let is_stray = |end, open| self.vocabulary.get_or_insert_with(vocabulary).is_stray(end, open);
        match event.side(labels) {
            Some(side) => self.closed.extend(self.open.apply(HalfSlice { time_ns, side, args }, pairing, is_stray)),
            None => self.operations.add_instant(self.track, Span::finished(time_ns, time_ns, label, args)),
        }
        if index + 1 == self.peers.end {
            self.closed.extend(self.open.spans.drain(..).rev().map(|span| span.unfinished(self.file_end_ns)));
        }
        if self.open.spans.is_empty() && !self.closed.is_empty() {
            self.closed.reverse();
            runs::sort(&mut self.closed);
            self.operations.add(self.track, &self.closed);
            self.closed.clear();
        }
    }

    fn find_peers(&mut self, events: &mut [Stored], first: usize) {
        if first == self.key_end {
            let Stored { key, group, .. } = events[first];
            self.key_end += events[first..].iter().take_while(|event| event.key == key).count();
            let of_key = &mut events[first..self.key_end];
            if of_key.iter().any(|event| event.group != group) {
                assign_processes(of_key);
                sort::by_numbers(of_key, |event| (event.group.0.into(), 0));
            }
        }
        let count = events[first..self.key_end].iter().take_while(|event| event.group == events[first].group).count();
        (self.peers, self.vocabulary) = (first..first + count, None);
    }
}
