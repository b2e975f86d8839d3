//! Pairs a track's begins and ends.
//!
//! They are paired as they come, so that the slices can be drawn, and also logged. If any comes out of time order, or
//! names no open slice, the log is sorted and paired afresh at the end.
//!
//! A logged edge is the varint of its time delta, which wraps if it is negative, then
//! `label or name << 2 | has_args << 1 | is_begin`, then the signed distance from the previous arguments' id.

use hashbrown::HashSet;

use super::runs::{Parent, Runs, Span};
use crate::base::names::NameId;
use crate::base::steps::{Pace, in_chunks};
use crate::base::{sort, varint};
use crate::timeline::{ArgsId, ArgsStore, LabelId, Labels, Layout};

/// How far down the open slices an end looks for its name.
const SEARCHED_OPEN_SLICES: usize = 1024;

/// A slice that never ends is on the stack of its lane's writer and in its table of long slices, and both double.
const UNFINISHED_BYTES: u64 = 288;

const LOG_BLOCK_BYTES: usize = 16 << 10;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Side {
    Begin(LabelId),
    /// The name is empty if the file gives none.
    End(NameId),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct HalfSlice {
    pub time_ns: i64,
    pub side: Side,
    pub args: ArgsId,
}

/// What pairing needs from the timeline.
pub(crate) struct Pairing<'a> {
    pub labels: &'a Labels,
    pub args: &'a mut ArgsStore,
    pub layout: Layout,
}

/// The names that the begins of a track or an operation have, and those that its ends have.
#[derive(Debug, Default)]
pub(crate) struct Vocabulary {
    begins: HashSet<NameId>,
    ends: HashSet<NameId>,
}

impl Vocabulary {
    pub fn of(sides: impl Iterator<Item = Side>, labels: &Labels) -> Self {
        let mut all = Self::default();
        for side in sides {
            match side {
                Side::Begin(label) => all.begins.insert(labels.get(label).name),
                Side::End(name) => all.ends.insert(name),
            };
        }
        all
    }

    /// Whether an end is another slice's, and not just another word for the end of the `open` one.
    pub fn is_stray(&self, end: NameId, open: NameId) -> bool {
        self.begins.contains(&end) || self.ends.contains(&open)
    }
}

/// Begins that wait for their end, outermost first.
#[derive(Debug, Default)]
pub(crate) struct OpenSlices {
    pub spans: Vec<Span>,
    pub unmatched_ends: u64,
}

impl OpenSlices {
    /// An end closes the innermost open slice of its name, and gives it back. Failing that it closes the innermost,
    /// unless `is_stray` says so of the two names.
    #[inline(always)]
    pub fn apply(
        &mut self,
        half: HalfSlice,
        pairing: &mut Pairing,
        is_stray: impl FnOnce(NameId, NameId) -> bool,
    ) -> Option<Span> {
        let closed = match half.side {
            Side::Begin(label) => {
                self.spans.push(Span::finished(half.time_ns, half.time_ns, label, half.args));
                return None;
            }
            Side::End(NameId::EMPTY) => self.spans.pop(),
            Side::End(name) => self.close_named(name, pairing.labels, is_stray),
        };
        self.unmatched_ends += u64::from(closed.is_none());
        let span = closed?;
        let args = if half.args == ArgsId::NONE { span.args } else { pairing.args.merge(span.args, half.args) };
        Some(Span { end_ns: half.time_ns, args, ..span })
    }

    #[inline(never)]
    fn close_named(
        &mut self,
        name: NameId,
        labels: &Labels,
        is_stray: impl FnOnce(NameId, NameId) -> bool,
    ) -> Option<Span> {
        let name_of = |span: &Span| labels.get(span.label).name;
        let innermost = name_of(self.spans.last()?);
        match self.spans.iter().rev().take(SEARCHED_OPEN_SLICES).position(|span| name_of(span) == name) {
            None if is_stray(name, innermost) => None,
            None | Some(0) => self.spans.pop(),
            Some(inside) => Some(self.spans.remove(self.spans.len() - 1 - inside)),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Pairs {
    pub runs: Runs,
    pub open: OpenSlices,
    log: Vec<Box<[u8]>>,
    log_tail: Vec<u8>,
    last_ns: i64,
    last_args: u64,
    logged: u64,
    /// Whether the pairs made so far will stand.
    is_final: bool,
}

impl Default for Pairs {
    fn default() -> Self {
        let (runs, open) = (Runs::new(Parent::LastAdded), OpenSlices::default());
        Self { runs, open, log: Vec::new(), log_tail: Vec::new(), last_ns: 0, last_args: 0, logged: 0, is_final: true }
    }
}

impl Pairs {
    /// Slices that end before `keep_from_ns` are dropped.
    #[inline(always)]
    pub fn add(&mut self, half: HalfSlice, keep_from_ns: i64, pairing: &mut Pairing) {
        if self.logged == 0 && !self.start_log(half, keep_from_ns, pairing) {
            return;
        }
        self.write(half);
        // Once in doubt, the slices only serve to be drawn until the end.
        let put_off = |_, _| {
            self.is_final = false;
            false
        };
        if let Some(span) = self.open.apply(half, pairing, put_off).filter(|span| span.start_ns <= span.end_ns) {
            self.runs.add(span, pairing.layout);
        }
    }

    /// False for an edge before the kept range, which is only paired.
    #[cold]
    fn start_log(&mut self, half: HalfSlice, keep_from_ns: i64, pairing: &mut Pairing) -> bool {
        if half.time_ns < keep_from_ns {
            self.open.apply(half, pairing, |_, _| false);
            return false;
        }
        for span in self.open.spans.clone() {
            self.write(HalfSlice { time_ns: span.start_ns, side: Side::Begin(span.label), args: span.args });
        }
        true
    }

    #[inline(always)]
    fn write(&mut self, half: HalfSlice) {
        self.is_final &= self.logged == 0 || self.last_ns <= half.time_ns;
        let has_args = half.args != ArgsId::NONE;
        let (id, is_begin) = match half.side {
            Side::Begin(label) => (label.0, 1),
            Side::End(name) => (name.0, 0),
        };
        varint::put_uneven(&mut self.log_tail, (half.time_ns - self.last_ns) as u64);
        varint::put(&mut self.log_tail, u64::from(id) << 2 | u64::from(has_args) << 1 | is_begin);
        if has_args {
            varint::put_signed(&mut self.log_tail, half.args.0.wrapping_sub(self.last_args) as i64);
            self.last_args = half.args.0;
        }
        self.last_ns = half.time_ns;
        self.logged += 1;
        if self.log_tail.len() >= LOG_BLOCK_BYTES {
            self.close_block();
        }
    }

    #[cold]
    fn close_block(&mut self) {
        self.log.push(self.log_tail.as_slice().into());
        self.log_tail.clear();
    }

    /// A log that is paired afresh is unpacked and sorted.
    #[inline]
    pub fn bytes_to_finish(&self) -> u64 {
        let sorted = if self.is_final { 0 } else { self.logged * 2 * size_of::<HalfSlice>() as u64 };
        sorted + self.open.spans.len() as u64 * UNFINISHED_BYTES
    }

    /// The slices, those never closed included, and the number of ends that had no begin.
    pub async fn finish(mut self, file_end_ns: i64, pairing: &mut Pairing<'_>, pace: &Pace) -> (Runs, u64) {
        if !self.is_final {
            (self.runs, self.open) = (Runs::new(Parent::LastAdded), OpenSlices::default());
            let mut halves = self.take_log();
            sort::in_steps(&mut halves, |a, b| a.time_ns.cmp(&b.time_ns), &pace.part(0.0, 0.5)).await;
            let (labels, mut names) = (pairing.labels, None);
            let vocabulary = || Vocabulary::of(halves.iter().map(|half| half.side), labels);
            in_chunks(halves.len(), &pace.part(0.5, 1.0), &mut |chunk| {
                for &half in &halves[chunk] {
                    let is_stray = |end, open| names.get_or_insert_with(vocabulary).is_stray(end, open);
                    self.open.apply(half, pairing, is_stray).inspect(|span| self.runs.add(*span, pairing.layout));
                }
            })
            .await;
        }
        self.open.spans.iter().rev().for_each(|span| self.runs.add(span.unfinished(file_end_ns), pairing.layout));
        (self.runs, self.open.unmatched_ends)
    }

    fn take_log(&mut self) -> Vec<HalfSlice> {
        let mut halves = Vec::with_capacity(self.logged as usize);
        let (mut time_ns, mut last_args) = (0, 0u64);
        for block in std::mem::take(&mut self.log).into_iter().chain([self.log_tail.as_slice().into()]) {
            let mut bytes = &block[..];
            while !bytes.is_empty() {
                time_ns += varint::take_uneven(&mut bytes) as i64;
                let tagged = varint::take(&mut bytes);
                let id = (tagged >> 2) as u32;
                let side = if tagged & 1 == 1 { Side::Begin(LabelId(id)) } else { Side::End(NameId(id)) };
                let mut args = ArgsId::NONE;
                if tagged & 2 != 0 {
                    last_args = last_args.wrapping_add_signed(varint::take_signed(&mut bytes));
                    args = ArgsId(last_args);
                }
                halves.push(HalfSlice { time_ns, side, args });
            }
        }
        halves
    }
}
