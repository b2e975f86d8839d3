//! Puts sorted slices on lanes, so that those which overlap without nesting all keep their true length.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::lane_writer::LaneWriter;
use super::runs::Span;
use crate::timeline::Lane;

/// Lanes that are tried one by one. Beyond them only the latest and the longest idle are, which keeps a million
/// overlapping slices from costing their square.
const SEARCHED_LANES: usize = 16;

#[derive(Debug)]
pub(crate) struct Nester {
    page_edges: u32,
    /// No slice goes inside another.
    is_flat: bool,
    writers: Vec<LaneWriter>,
    /// Each lane beyond the searched ones, by the end of its outermost slice.
    idle_at: BinaryHeap<Reverse<(i64, usize)>>,
    latest: usize,
}

impl Nester {
    pub fn new(page_edges: u32) -> Self {
        Self { page_edges, is_flat: false, writers: Vec::new(), idle_at: BinaryHeap::new(), latest: 0 }
    }

    pub fn flat(page_edges: u32) -> Self {
        Self { is_flat: true, ..Self::new(page_edges) }
    }

    /// Spans come by start, longer first. Each goes into the slice around it that ends first, or else on the first
    /// lane that is idle.
    #[inline(never)]
    pub fn add_all(&mut self, spans: &[Span]) {
        for span in spans {
            if let [writer] = &mut self.writers[..]
                && writer.advance(span.start_ns).is_none_or(|open_until| span.end_ns <= open_until && !self.is_flat)
            {
                writer.enter(span);
            } else {
                self.add_among_lanes(span);
            }
        }
    }

    #[inline(never)]
    fn add_among_lanes(&mut self, span: &Span) {
        let fit = |(lane, writer): (usize, &mut LaneWriter)| match writer.advance(span.start_ns) {
            None => Some((i64::MAX, lane)),
            Some(open_until) => (span.end_ns <= open_until && !self.is_flat).then_some((open_until, lane)),
        };
        let lane = match self.writers.iter_mut().take(SEARCHED_LANES).enumerate().filter_map(fit).min() {
            Some((_, lane)) => lane,
            None => {
                self.latest = self.spare_lane(span);
                self.latest
            }
        };
        self.writers[lane].enter(span);
    }

    #[cold]
    fn spare_lane(&mut self, span: &Span) -> usize {
        let latest = self.writers.get_mut(self.latest).and_then(|writer| writer.advance(span.start_ns));
        if latest.is_some_and(|open_until| span.end_ns <= open_until && !self.is_flat) {
            return self.latest;
        }
        let lane = match self.idle_at.peek() {
            Some(&Reverse((idle_at, lane))) if idle_at <= span.start_ns => {
                self.idle_at.pop();
                self.writers[lane].advance(span.start_ns);
                lane
            }
            _ => {
                self.writers.reserve_exact(usize::from(self.writers.is_empty()));
                self.writers.push(LaneWriter::new(self.page_edges));
                self.writers.len() - 1
            }
        };
        if lane >= SEARCHED_LANES {
            self.idle_at.push(Reverse((span.end_ns, lane)));
        }
        lane
    }

    /// The lanes as far as they are readable.
    pub fn lanes(&self) -> impl Iterator<Item = &Lane> {
        self.writers.iter().map(|writer| &writer.lane)
    }

    pub fn finish(mut self) -> Vec<Lane> {
        let mut lanes = Vec::new();
        self.finish_into(&mut lanes);
        lanes
    }

    /// Adds the lanes to `lanes`, and starts afresh with the first writer's buffers.
    #[inline(never)]
    pub fn finish_into(&mut self, lanes: &mut Vec<Lane>) {
        if lanes.is_empty() {
            lanes.reserve_exact(self.writers.len());
        }
        lanes.extend(self.writers.iter_mut().map(LaneWriter::take_lane).filter(|lane| lane.count() > 0));
        self.writers.truncate(1);
        self.idle_at.clear();
        self.latest = 0;
    }
}
