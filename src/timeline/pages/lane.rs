//! Well-nested slices as pages of enter and exit edges.
//!
//! An edge is the varint `time delta << 1 | is_enter`. An enter goes on with `label << 2 | has_args << 1 | unfinished`
//! and, if it has arguments, the signed distance from the previous arguments' id. A slice that is open at a page's
//! border is also in the long-slice table, so that each page can be read alone.

use std::ops::Range;

use super::summary::Node;
use crate::base::varint;
use crate::timeline::{ArgsId, LabelId, Slice};

/// An index into the long-slice table.
pub(crate) type LongId = Option<u32>;

#[derive(Debug)]
pub(crate) struct LongSlice {
    pub slice: Slice,
    pub parent: LongId,
}

#[derive(Debug)]
pub(crate) struct Page {
    pub edges: Box<[u8]>,
    /// The time of the first edge.
    pub first_ns: i64,
    pub first_ordinal: u32,
    /// The innermost slice that is open after the last edge.
    pub closing: LongId,
    pub node: Node,
}

#[derive(Debug, Default)]
pub struct Lane {
    pub(crate) pages: Vec<Page>,
    pub(crate) long: Vec<LongSlice>,
    /// The summary tree above the pages, lowest level first. Only full nodes exist.
    pub(crate) levels: Vec<Vec<Node>>,
    /// What was subtracted from all times since they were written; summary buckets stay on the old grid.
    pub(crate) origin_ns: i64,
    pub(crate) count: u32,
    pub(crate) depths: u32,
    pub(crate) first_row: u32,
}

/// Buffers that are reused from page to page.
#[derive(Default)]
pub(crate) struct PageReader {
    slices: Vec<Slice>,
    open: Vec<u32>,
}

impl PageReader {
    /// The slices that start in a page, by start, with their true ends.
    pub fn read(&mut self, lane: &Lane, index: usize) -> &[Slice] {
        let (page, slices, open) = (&lane.pages[index], &mut self.slices, &mut self.open);
        slices.clear();
        slices.reserve(
            (lane.pages.get(index + 1).map_or(lane.count, |next| next.first_ordinal) - page.first_ordinal) as usize,
        );
        let mut edges = &page.edges[..];
        let (mut now, mut args, mut depth) = (page.first_ns, 0u64, lane.depth_under(lane.opening(index)));
        while !edges.is_empty() {
            let edge = varint::take_uneven(&mut edges);
            now += (edge >> 1) as i64;
            if edge & 1 == 1 {
                let tagged = varint::take_uneven(&mut edges);
                let has_args = tagged & 2 != 0;
                if has_args {
                    args = args.wrapping_add_signed(varint::take_signed(&mut edges));
                }
                open.push(slices.len() as u32);
                slices.push(Slice {
                    start_ns: now,
                    end_ns: now,
                    self_ns: 0,
                    args: if has_args { ArgsId(args) } else { ArgsId::NONE },
                    label: LabelId((tagged >> 2) as u32),
                    depth,
                    ordinal: page.first_ordinal + slices.len() as u32,
                    unfinished: tagged & 1 != 0,
                });
                depth += 1;
                continue;
            }
            depth -= 1;
            if let Some(closed) = open.pop() {
                let slice = &mut slices[closed as usize];
                let duration = now - slice.start_ns;
                slice.end_ns = now;
                slice.self_ns += duration;
                if let Some(&parent) = open.last() {
                    slices[parent as usize].self_ns -= duration;
                }
            }
        }
        for (index, long) in open.drain(..).rev().zip(lane.chain(page.closing)) {
            slices[index as usize] = *long;
        }
        slices
    }
}

impl Lane {
    pub fn count(&self) -> u32 {
        self.count
    }

    /// The rows that it takes: one more than the greatest depth.
    pub fn depths(&self) -> u32 {
        self.depths
    }

    /// The row of its track on which depth 0 is drawn.
    pub fn first_row(&self) -> u32 {
        self.first_row
    }

    /// The depths that are drawn on these rows of its track.
    pub fn depths_on(&self, rows: &Range<u32>) -> Range<u32> {
        rows.start.saturating_sub(self.first_row)..rows.end.saturating_sub(self.first_row)
    }

    pub fn slice(&self, ordinal: u32) -> Option<Slice> {
        self.with_ancestors(ordinal).pop()
    }

    /// A slice after its ancestors, outermost first; empty if there is no such slice.
    pub fn with_ancestors(&self, ordinal: u32) -> Vec<Slice> {
        if ordinal >= self.count {
            return Vec::new();
        }
        let page = self.pages.partition_point(|page| page.first_ordinal <= ordinal) - 1;
        let mut stack = self.opening_stack(page);
        for slice in PageReader::default().read(self, page).iter().take_while(|slice| slice.ordinal <= ordinal) {
            stack.truncate(slice.depth as usize);
            stack.push(*slice);
        }
        stack
    }

    /// Every slice, by start.
    pub fn iter(&self) -> impl Iterator<Item = Slice> {
        let mut reader = PageReader::default();
        (0..self.pages.len()).flat_map(move |page| reader.read(self, page).to_vec())
    }

    fn opening(&self, page: usize) -> LongId {
        self.pages[page.checked_sub(1)?].closing
    }

    /// The slices that are open when a page begins, outermost first.
    pub(crate) fn opening_stack(&self, page: usize) -> Vec<Slice> {
        let mut stack: Vec<_> = self.chain(self.opening(page)).copied().collect();
        stack.reverse();
        stack
    }

    /// The depth of a slice that starts inside `parent`.
    pub(crate) fn depth_under(&self, parent: LongId) -> u32 {
        parent.map_or(0, |id| self.long[id as usize].slice.depth + 1)
    }

    fn chain(&self, innermost: LongId) -> impl Iterator<Item = &Slice> {
        let long = |id: LongId| id.map(|id| &self.long[id as usize]);
        std::iter::successors(long(innermost), move |child| long(child.parent)).map(|long| &long.slice)
    }

    pub(crate) fn rebase(&mut self, origin_ns: i64) {
        self.origin_ns = origin_ns;
        for page in &mut self.pages {
            page.first_ns -= origin_ns;
            page.node.rebase(origin_ns);
        }
        self.levels.iter_mut().flatten().for_each(|node| node.rebase(origin_ns));
        for long in &mut self.long {
            long.slice.start_ns -= origin_ns;
            long.slice.end_ns -= origin_ns;
        }
    }
}
