//! Reads several lanes as one sorted list, and puts their slices on new lanes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::nest::Nester;
use super::runs::{Key, Span};
use crate::base::steps::Pace;
use crate::timeline::pages::lane::PageReader;
use crate::timeline::{Lane, Layout};

/// Spans that are handed on at once. They stay in the processor's cache.
const BATCH: usize = 1 << 11;

/// The slices of several lanes by start, longer first, and then in the order of their lanes.
pub(super) struct InOrder {
    /// For each lane, its next page and what is left of the one before, last first.
    sources: Vec<(usize, Vec<Span>)>,
    heads: BinaryHeap<Reverse<(Key, usize)>>,
    reader: PageReader,
    /// The latest batch, and how many spans came before it.
    pub batch: Vec<Span>,
    pub done: u64,
}

impl InOrder {
    #[inline(never)]
    pub fn new(lanes: &[Lane]) -> Self {
        let (heads, reader, batch) = Default::default();
        let mut all = Self { sources: vec![(0, Vec::new()); lanes.len()], heads, reader, batch, done: 0 };
        (0..lanes.len()).for_each(|index| all.queue(lanes, index));
        all
    }

    /// Reads the next batch. False at the end.
    #[inline(never)]
    pub fn advance(&mut self, lanes: &[Lane]) -> bool {
        self.done += self.batch.len() as u64;
        self.batch.clear();
        while self.batch.len() < BATCH
            && let Some(Reverse((_, index))) = self.heads.pop()
        {
            // Lanes seldom take turns slice by slice.
            let (rival, spans) = (self.heads.peek().map(|head| head.0), &mut self.sources[index].1);
            while let Some(span) = spans.pop_if(|span| rival.is_none_or(|rival| (span.key(), index) < rival)) {
                self.batch.push(span);
            }
            self.queue(lanes, index);
        }
        !self.batch.is_empty()
    }

    fn queue(&mut self, lanes: &[Lane], index: usize) {
        let (lane, (page, spans)) = (&lanes[index], &mut self.sources[index]);
        while spans.is_empty() && *page < lane.pages.len() {
            spans.extend(self.reader.read(lane, *page).iter().rev().map(|slice| Span::from(*slice)));
            *page += 1;
        }
        match spans.last() {
            Some(span) => self.heads.push(Reverse((span.key(), index))),
            None => *spans = Vec::new(),
        }
    }

    /// Frees the pages that have been read.
    #[inline(never)]
    fn free_read(&self, lanes: &mut [Lane]) {
        for (lane, &(next, _)) in lanes.iter_mut().zip(&self.sources) {
            let read = lane.pages[..next].iter_mut().rev().take_while(|page| !page.edges.is_empty());
            read.for_each(|page| (page.edges, page.node) = Default::default());
            lane.levels = Vec::new();
        }
    }
}

/// The lanes of all runs' slices together. No run is left.
pub(super) async fn merge(runs: &mut Vec<Vec<Lane>>, layout: Layout, pace: &Pace) -> Vec<Lane> {
    if runs.len() <= 1 {
        return runs.pop().unwrap_or_default();
    }
    lay_out(runs.drain(..).flatten().collect(), Nester::new(layout.page_edges), &[], pace).await
}

/// Puts the slices of all lanes on new ones. `new_ends` names slices by their places in [`InOrder`], rising.
pub(super) async fn lay_out(
    mut lanes: Vec<Lane>,
    mut nester: Nester,
    mut new_ends: &[(u64, i64)],
    pace: &Pace,
) -> Vec<Lane> {
    let total: u64 = lanes.iter().map(|lane| u64::from(lane.count())).sum();
    let (mut spans, mut freed_at) = (InOrder::new(&lanes), 0);
    while spans.advance(&lanes) {
        while let [(place, end_ns), later @ ..] = new_ends
            && let Some(span) = spans.batch.get_mut((place - spans.done) as usize)
        {
            (span.end_ns, new_ends) = (*end_ns, later);
        }
        nester.add_all(&spans.batch);
        // Freeing looks at every lane.
        if spans.done > freed_at + lanes.len() as u64 {
            spans.free_read(&mut lanes);
            freed_at = spans.done;
            pace.pause(spans.done as f64 / total as f64).await;
        }
    }
    nester.finish()
}
