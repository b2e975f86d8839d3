//! The tree of summaries over a lane's pages, which lets a view cost its pixels.
//!
//! A node stores the cells of the slices that start under it, each as the varints: start since the previous cell's,
//! depth above the node's least, length, `label << 2 | merged << 1 | unfinished`, and if merged, count and longest.

use std::ops::Range;

use super::lane::PageReader;
use crate::base::varint;
use crate::timeline::{Cell, CellGrid, LabelId, Lane, TimeRange};

const FAN_OUT: usize = 8;

/// A node has at most `1 << FINEST_BUCKETS_LOG2` buckets.
const FINEST_BUCKETS_LOG2: u32 = 7;

/// How often the buckets of a deep node may be doubled to make its summary worth keeping.
const MAX_COARSENINGS: u32 = 3;

/// A summary is kept only with this many records for each of its cells, so that all of them together hold at most as
/// many cells as there are slices.
const RECORDS_PER_CELL: u64 = 2;

#[derive(Debug, Default)]
pub(crate) struct Node {
    first_start_ns: i64,
    last_start_ns: i64,
    /// Empty if no slice starts here.
    depths: Range<u32>,
    /// The cells or slices that reading it takes.
    records: u32,
    shift: u32,
    /// Empty if no summary is kept.
    cells: Box<[u8]>,
}

impl Node {
    pub fn rebase(&mut self, origin_ns: i64) {
        if !self.depths.is_empty() {
            self.first_start_ns -= origin_ns;
            self.last_start_ns -= origin_ns;
        }
    }

    /// Extends it over what comes next.
    #[inline]
    fn cover(&mut self, first_start_ns: i64, last_start_ns: i64, depths: Range<u32>, records: u32) {
        if self.depths.is_empty() {
            (self.first_start_ns, self.depths) = (first_start_ns, depths.clone());
        }
        self.last_start_ns = last_start_ns;
        self.depths = self.depths.start.min(depths.start)..self.depths.end.max(depths.end);
        self.records += records;
    }

    fn finest_grid(&self) -> CellGrid {
        let span = (self.last_start_ns - self.first_start_ns) as u64;
        let shift = (u64::BITS - span.leading_zeros()).saturating_sub(FINEST_BUCKETS_LOG2);
        CellGrid::new(shift, self.depths.clone(), 0)
    }

    fn keep_if_small(&mut self, mut grid: CellGrid) {
        let coarsest = grid.shift + MAX_COARSENINGS;
        while grid.cells().len() as u64 * RECORDS_PER_CELL > self.records.into() {
            if grid.shift == coarsest || u64::from(self.records) < RECORDS_PER_CELL {
                return;
            }
            grid = grid.coarser();
        }
        let (mut bytes, mut previous_ns) = (Vec::new(), self.first_start_ns);
        for cell in grid.cells() {
            let tagged = u64::from(cell.label.0) << 2 | u64::from(cell.count > 1) << 1 | u64::from(cell.unfinished);
            varint::put_uneven(&mut bytes, (cell.start_ns - previous_ns) as u64);
            varint::put(&mut bytes, (cell.depth - self.depths.start).into());
            varint::put_uneven(&mut bytes, (cell.end_ns - cell.start_ns) as u64);
            varint::put_uneven(&mut bytes, tagged);
            if cell.count > 1 {
                varint::put(&mut bytes, cell.count.into());
                varint::put_uneven(&mut bytes, cell.longest_ns as u64);
            }
            previous_ns = cell.start_ns;
        }
        (self.records, self.shift, self.cells) = (grid.cells().len() as u32, grid.shift, bytes.as_slice().into());
    }

    fn stored_cells(&self) -> impl Iterator<Item = Cell> {
        let (mut bytes, mut start_ns) = (&self.cells[..], self.first_start_ns);
        (0..self.records).map(move |_| {
            start_ns += varint::take_uneven(&mut bytes) as i64;
            let depth = self.depths.start + varint::take(&mut bytes) as u32;
            let length = varint::take_uneven(&mut bytes) as i64;
            let tagged = varint::take_uneven(&mut bytes);
            let (count, longest_ns) = match tagged & 2 {
                0 => (1, length),
                _ => (varint::take(&mut bytes) as u32, varint::take_uneven(&mut bytes) as i64),
            };
            let (label, unfinished) = (LabelId((tagged >> 2) as u32), tagged & 1 != 0);
            Cell { start_ns, end_ns: start_ns + length, longest_ns, count, depth, label, unfinished }
        })
    }
}

impl Lane {
    /// Summarises the newest page, in which these slices start, and every node that it completes.
    pub(crate) fn summarise_last_page(&mut self, slices: &[Cell]) {
        let page_count = self.pages.len();
        let mut node = Node::default();
        if let Some((first, last)) = slices.first().zip(slices.last()) {
            let widen =
                |depths: Range<u32>, slice: &Cell| depths.start.min(slice.depth)..depths.end.max(slice.depth + 1);
            let depths = slices.iter().fold(first.depth..first.depth + 1, widen);
            node.cover(first.start_ns, last.start_ns, depths, slices.len() as u32);
        }
        let mut grid = node.finest_grid();
        slices.iter().for_each(|slice| grid.add(*slice));
        node.keep_if_small(grid);
        self.pages[page_count - 1].node = node;

        for level in (1..).take_while(|&level| page_count.is_multiple_of(FAN_OUT.pow(level))) {
            let pages = page_count - FAN_OUT.pow(level)..page_count;
            let children = page_count / FAN_OUT.pow(level - 1);
            let mut node = Node::default();
            for child in (children - FAN_OUT..children).filter_map(|index| self.node(level - 1, index)) {
                if !child.depths.is_empty() {
                    node.cover(child.first_start_ns, child.last_start_ns, child.depths.clone(), child.records);
                }
            }
            let mut grid = node.finest_grid();
            self.gather(pages, TimeRange::ALL, &mut grid);
            node.keep_if_small(grid);
            self.levels.resize_with(self.levels.len().max(level as usize), Vec::new);
            self.levels[level as usize - 1].push(node);
        }
    }

    fn node(&self, level: u32, index: usize) -> Option<&Node> {
        match level {
            0 => self.pages.get(index).map(|page| &page.node),
            _ => self.levels.get(level as usize - 1)?.get(index),
        }
    }

    /// Adds the slices that start in `pages` and in `range`, which must lie on the grid's bucket borders.
    pub(crate) fn gather(&self, pages: Range<usize>, range: TimeRange, grid: &mut CellGrid) {
        let mut reader = PageReader::default();
        let starts_in_range = |start_ns: i64| (range.from..range.to).contains(&start_ns);
        let mut page = pages.start;
        'pages: while page < pages.end {
            // The widest node that begins at this page and can stand in for its pages, or else the page itself.
            for level in (0..=self.levels.len() as u32).rev() {
                let width = FAN_OUT.pow(level);
                let fits = page.is_multiple_of(width) && page + width <= pages.end;
                let Some(node) = self.node(level, page / width).filter(|_| fits) else { continue };
                let seen = node.depths.start.max(grid.depths.start) < node.depths.end.min(grid.depths.end);
                if seen && (node.cells.is_empty() || node.shift > grid.shift) {
                    continue;
                }
                if seen {
                    grid.records_read += u64::from(node.records);
                    node.stored_cells().filter(|cell| starts_in_range(cell.start_ns)).for_each(|cell| grid.add(cell));
                }
                page += width;
                continue 'pages;
            }
            let slices = reader.read(self, page);
            grid.records_read += slices.len() as u64;
            slices.iter().filter(|slice| starts_in_range(slice.start_ns)).for_each(|slice| grid.add(slice.into()));
            page += 1;
        }
    }
}
