//! Appends sorted, nesting slices to a lane.

use super::runs::Span;
use crate::base::varint;
use crate::timeline::pages::lane::{LongId, LongSlice, Page};
use crate::timeline::{ArgsId, Cell, Lane, Slice};

#[derive(Clone, Copy, Debug)]
struct Open {
    end_ns: i64,
    /// Final only when it closes.
    self_ns: i64,
    args: ArgsId,
    /// In `entered`, or once it has crossed a page's border, in the lane's long slices.
    index: u32,
}

/// The lane can be read at any time, up to its last sealed page.
#[derive(Debug, Default)]
pub(crate) struct LaneWriter {
    pub lane: Lane,
    page_edges: u32,
    open: Vec<Open>,
    /// How many of `open` have crossed a border. They are the outermost.
    long_count: usize,
    edges: Vec<u8>,
    /// The slices that start in `edges`, kept so that summarising need not decode them.
    entered: Vec<Cell>,
    edge_count: u32,
    page_first_ns: i64,
    now: i64,
    last_args: u64,
}

impl LaneWriter {
    pub fn new(page_edges: u32) -> Self {
        Self { page_edges, ..Self::default() }
    }

    /// Closes what ends by `time`, and gives the end of the innermost slice that is still open.
    #[inline(always)]
    pub fn advance(&mut self, time: i64) -> Option<i64> {
        while let Some(&Open { end_ns, self_ns, index, .. }) = self.open.last() {
            if end_ns > time {
                return Some(end_ns);
            }
            self.open.pop();
            if self.open.len() < self.long_count {
                self.long_count -= 1;
                self.lane.long[index as usize].slice.self_ns = self_ns;
            }
            self.put_edge(end_ns, false);
            self.end_edge();
        }
        None
    }

    /// The caller has advanced to the span's start and seen that it fits.
    #[inline(always)]
    pub fn enter(&mut self, span: &Span) {
        let duration = span.end_ns - span.start_ns;
        if let Some(parent) = self.open.last_mut() {
            parent.self_ns -= duration;
        }
        let Span { start_ns, end_ns, args, label, unfinished } = *span;
        let depth = self.open.len() as u32;
        self.open.push(Open { end_ns, self_ns: duration, args, index: self.entered.len() as u32 });
        self.entered.push(Cell { start_ns, end_ns, longest_ns: duration, count: 1, depth, label, unfinished });
        self.lane.depths = self.lane.depths.max(depth + 1);

        self.put_edge(start_ns, true);
        let has_args = args != ArgsId::NONE;
        put_small(&mut self.edges, u64::from(label.0) << 2 | u64::from(has_args) << 1 | u64::from(unfinished));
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
        put_small(&mut self.edges, ((time - self.now) as u64) << 1 | u64::from(is_enter));
        self.now = time;
    }

    #[inline(always)]
    fn end_edge(&mut self) {
        self.edge_count += 1;
        if self.edge_count >= self.page_edges {
            self.seal_page();
        }
    }

    #[inline(never)]
    fn seal_page(&mut self) {
        if self.edge_count == 0 {
            return;
        }
        let lane = &mut self.lane;
        let mut closing: LongId = self.long_count.checked_sub(1).map(|innermost| self.open[innermost].index);
        for open in &mut self.open[self.long_count..] {
            let (Cell { start_ns, end_ns, depth, label, unfinished, .. }, Open { self_ns, args, index, .. }) =
                (self.entered[open.index as usize], *open);
            let slice =
                Slice { start_ns, end_ns, self_ns, args, label, depth, ordinal: lane.count + index, unfinished };
            open.index = lane.long.len() as u32;
            lane.long.push(LongSlice { slice, parent: closing.replace(open.index) });
        }
        self.long_count = self.open.len();
        if lane.pages.is_empty() {
            // Most lanes of a trace with very many threads never get a second page.
            lane.pages.reserve_exact(1);
        }
        let (edges, first_ns) = (self.edges.as_slice().into(), self.page_first_ns);
        lane.pages.push(Page { edges, first_ns, first_ordinal: lane.count, closing, node: Default::default() });
        lane.count += self.entered.len() as u32;
        lane.summarise_last_page(&self.entered);
        self.entered.clear();
        self.edges.clear();
        (self.edge_count, self.last_args) = (0, 0);
    }

    /// Ends the lane, and begins another.
    pub fn take_lane(&mut self) -> Lane {
        self.advance(i64::MAX);
        self.seal_page();
        std::mem::take(&mut self.lane)
    }
}

/// [`varint::put_uneven`] in half the steps for what fits in four bytes, as labels and most times between edges do.
#[inline(always)]
fn put_small(bytes: &mut Vec<u8>, value: u64) {
    if value >> 28 != 0 {
        return put_large(bytes, value);
    }
    let mut word = value as u32;
    word += (word & !0x3fff) * 3;
    word += word & 0x3f80_3f80;
    let continued = (word | 1).ilog2() / 8;
    let end = bytes.len() + continued as usize + 1;
    bytes.extend_from_slice(&(word | 0x8080_8080 & ((1 << (8 * continued)) - 1)).to_le_bytes());
    bytes.truncate(end);
}

#[cold]
fn put_large(bytes: &mut Vec<u8>, value: u64) {
    varint::put(bytes, value);
}
