//! Sorts a track's slices in bounded memory.
//!
//! Slices gather in a batch, which is sorted and appended to the packed runs that it can extend. The newest part of a
//! batch is held back, since recorders write a parent after its children. A file that is nearly in order so gives one
//! run, which needs no merging.

use std::cmp::Reverse;

use super::nest::Nester;
use crate::timeline::{ArgsId, LabelId, Lane, Layout, Slice};

/// A slice before it has a place.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub start_ns: i64,
    pub end_ns: i64,
    pub args: ArgsId,
    pub label: LabelId,
    pub unfinished: bool,
}

/// By start, longer first.
pub(super) type Key = (i64, Reverse<i64>);

impl Span {
    #[inline(always)]
    pub fn finished(start_ns: i64, end_ns: i64, label: LabelId, args: ArgsId) -> Self {
        Self { start_ns, end_ns, args, label, unfinished: false }
    }

    /// It lasts to the end of its file.
    pub fn unfinished(self, file_end_ns: i64) -> Self {
        Self { end_ns: file_end_ns, unfinished: true, ..self }
    }

    #[inline(always)]
    pub(super) fn key(&self) -> Key {
        (self.start_ns, Reverse(self.end_ns))
    }
}

impl From<Slice> for Span {
    fn from(Slice { start_ns, end_ns, args, label, unfinished, .. }: Slice) -> Self {
        Self { start_ns, end_ns, args, label, unfinished }
    }
}

/// Equal spans keep their order.
#[inline(never)]
pub(crate) fn sort(spans: &mut [Span]) {
    if spans.is_sorted_by_key(Span::key) {
        return;
    }
    // Nested spans in the order of their ends, as most recorders write them, are sorted by one pass through a stack.
    // The general sort then only has to see that they are.
    let (mut waiting, mut placed) = (Vec::<Span>::new(), spans.len());
    for index in (0..spans.len()).rev() {
        let span = spans[index];
        while let Some(later) = waiting.pop_if(|waiting| waiting.key() >= span.key()) {
            placed -= 1;
            spans[placed] = later;
        }
        waiting.push(span);
    }
    spans[..placed].copy_from_slice(&waiting);
    spans.sort_by_key(Span::key);
}

/// Which of two slices with the same start and end is the parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Parent {
    FirstAdded,
    LastAdded,
}

impl Parent {
    fn put_first(self, sorted: &mut [Span]) {
        if self == Self::LastAdded {
            sorted.chunk_by_mut(|a, b| a.key() == b.key()).for_each(<[Span]>::reverse);
        }
    }
}

#[derive(Debug)]
struct Run {
    nester: Nester,
    last: Key,
}

#[derive(Debug)]
pub(crate) struct Runs {
    parent: Parent,
    batch: Vec<Span>,
    /// Each ends earlier than the one before it.
    runs: Vec<Run>,
}

impl Runs {
    pub fn new(parent: Parent) -> Self {
        Self { parent, batch: Vec::new(), runs: Vec::new() }
    }

    #[inline(always)]
    pub fn add(&mut self, span: Span, layout: Layout) {
        self.batch.push(span);
        // Batches grow with disorder, which keeps the runs to the square root of the slices.
        if self.batch.len() >= layout.batch_slices * (1 + self.runs.len() / 4) {
            self.flush(self.batch.len() / 4, layout);
        }
    }

    #[inline(never)]
    fn flush(&mut self, held_back: usize, layout: Layout) {
        let reversed = self.parent == Parent::LastAdded;
        sort(&mut self.batch);
        // Equal slices are flushed together: in a later run, a child would pass for its parent.
        let last_flushed = self.batch[..self.batch.len() - held_back].last().map(Span::key);
        let flushed = self.batch.partition_point(|span| Some(span.key()) <= last_flushed);
        self.parent.put_first(&mut self.batch[..flushed]);
        let mut rest = &self.batch[..flushed];
        for index in 0.. {
            let Some(last) = rest.last().map(Span::key) else { break };
            let too_early = match self.runs.get(index) {
                Some(run) => rest.partition_point(|span| span.key() < run.last || (reversed && span.key() == run.last)),
                None => {
                    self.runs.reserve_exact(1);
                    self.runs.push(Run { nester: Nester::new(layout.page_edges), last });
                    0
                }
            };
            let run = &mut self.runs[index];
            run.nester.add_all(&rest[too_early..]);
            run.last = run.last.max(last);
            rest = &rest[..too_early];
        }
        self.batch.drain(..flushed);
    }

    /// What has been packed so far, the fullest run last.
    pub fn lanes(&self) -> impl Iterator<Item = &Lane> {
        self.runs.iter().rev().flat_map(|run| run.nester.lanes())
    }

    pub fn batch(&self) -> &[Span] {
        &self.batch
    }

    /// Adds the lanes of each sorted run to `runs`, in the order in which their equal slices nest. Slices that never
    /// filled a batch, as those of most tracks, are packed by the `spare` nester.
    #[inline(never)]
    pub fn finish(mut self, layout: Layout, spare: &mut Nester, runs: &mut Vec<Vec<Lane>>) {
        if self.runs.is_empty() && !self.batch.is_empty() {
            sort(&mut self.batch);
            self.parent.put_first(&mut self.batch);
            spare.add_all(&self.batch);
            let mut lanes = Vec::new();
            spare.finish_into(&mut lanes);
            return runs.push(lanes);
        }
        self.flush(0, layout);
        if self.parent == Parent::LastAdded {
            self.runs.reverse();
        }
        runs.extend(self.runs.into_iter().map(|run| run.nester.finish()));
    }
}
