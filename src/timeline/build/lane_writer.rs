//! Appends sorted, nesting slices to a lane.

use super::runs::Span;
use crate::base::varint;
use crate::timeline::pages::lane::{LongId, LongSlice, Page};
use crate::timeline::{ArgsId, Cell, Lane, Slice};

#[derive(Debug)]
struct Open {
    /// `self_ns` is final only when it closes.
    slice: Slice,
    long: LongId,
}

/// The lane can be read at any time, up to its last sealed page.
#[derive(Debug, Default)]
pub(crate) struct LaneWriter {
    pub lane: Lane,
    page_edges: u32,
    open: Vec<Open>,
    edges: Vec<u8>,
    /// The slices that start in `edges`, kept so that summarising need not decode them.
    entered: Vec<Cell>,
    edge_count: u32,
    page_first_ns: i64,
    now: i64,
    last_args: u64,
    written: u32,
}

impl LaneWriter {
    pub fn new(page_edges: u32) -> Self {
        Self { page_edges, ..Self::default() }
    }

    /// Closes what ends by `time`, and gives the end of the innermost slice that is still open.
    #[inline(always)]
    pub fn advance(&mut self, time: i64) -> Option<i64> {
        while let Some(open) = self.open.pop_if(|open| open.slice.end_ns <= time) {
            if let Some(id) = open.long {
                self.lane.long[id as usize].slice.self_ns = open.slice.self_ns;
            }
            self.put_edge(open.slice.end_ns, false);
            self.end_edge();
        }
        self.open.last().map(|open| open.slice.end_ns)
    }

    /// The caller has advanced to the span's start and seen that it fits.
    #[inline(always)]
    pub fn enter(&mut self, span: &Span) {
        let duration = span.end_ns - span.start_ns;
        if let Some(parent) = self.open.last_mut() {
            parent.slice.self_ns -= duration;
        }
        let Span { start_ns, end_ns, args, label, unfinished } = *span;
        let (depth, ordinal) = (self.open.len() as u32, self.written);
        let slice = Slice { start_ns, end_ns, self_ns: duration, args, label, depth, ordinal, unfinished };
        self.entered.push((&slice).into());
        self.open.push(Open { slice, long: None });
        self.written += 1;
        self.lane.depths = self.lane.depths.max(depth + 1);

        self.put_edge(start_ns, true);
        let has_args = args != ArgsId::NONE;
        varint::put_uneven(&mut self.edges, u64::from(label.0) << 2 | u64::from(has_args) << 1 | u64::from(unfinished));
        if has_args {
            varint::put_signed(&mut self.edges, args.0.wrapping_sub(self.last_args) as i64);
            self.last_args = args.0;
        }
        self.end_edge();
    }

    #[inline(always)]
    fn put_edge(&mut self, time: i64, is_enter: bool) {
        if self.edge_count == 0 {
            (self.page_first_ns, self.now) = (time, time);
        }
        varint::put_uneven(&mut self.edges, ((time - self.now) as u64) << 1 | u64::from(is_enter));
        self.now = time;
    }

    #[inline(always)]
    fn end_edge(&mut self) {
        self.edge_count += 1;
        if self.edge_count >= self.page_edges {
            self.seal_page();
        }
    }

    #[cold]
    fn seal_page(&mut self) {
        if self.edge_count == 0 {
            return;
        }
        let lane = &mut self.lane;
        // Slices that crossed an earlier border are at the bottom of the stack, and in the table already.
        let known = self.open.partition_point(|open| open.long.is_some());
        let mut closing = known.checked_sub(1).and_then(|index| self.open[index].long);
        for open in &mut self.open[known..] {
            lane.long.push(LongSlice { slice: open.slice, parent: closing });
            closing = Some(lane.long.len() as u32 - 1);
            open.long = closing;
        }
        if lane.pages.is_empty() {
            // Most lanes of a trace with very many threads never get a second page.
            lane.pages.reserve_exact(1);
        }
        let (edges, first_ns) = (self.edges.as_slice().into(), self.page_first_ns);
        lane.pages.push(Page { edges, first_ns, first_ordinal: lane.count, closing, node: Default::default() });
        lane.count = self.written;
        lane.summarise_last_page(&self.entered);
        self.entered.clear();
        self.edges.clear();
        (self.edge_count, self.last_args) = (0, 0);
    }

    pub fn finish(mut self) -> Lane {
        self.advance(i64::MAX);
        self.seal_page();
        self.lane
    }
}
