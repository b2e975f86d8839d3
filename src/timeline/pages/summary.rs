//! The tree of summaries over a lane's pages, which lets a view cost its pixels.
//!
//! A node stands for two pages or two nodes, and may keep the cells of the slices that start under it. Its buckets are
//! thus about twice as wide as its children's, so that at any zoom a view reads hardly more cells than it gives.

use std::ops::Range;

use super::cells::{Buckets, CellGrid};
use super::lane::PageReader;
use super::packed_cells::PackedCells;
use crate::timeline::{Cell, Lane, TimeRange};

/// A node has at most `1 << FINEST_BUCKETS_LOG2` buckets.
const FINEST_BUCKETS_LOG2: u32 = 7;

/// How often the buckets of a deep node may be doubled to make the first summary of its slices worth keeping.
const MAX_COARSENINGS: u32 = 3;

/// The first summary of some slices is kept only with this many of them for each cell. One above it must halve the cells
/// again, so all of them together hold fewer cells than there are slices.
const SLICES_PER_CELL: u32 = 3;

/// With this many slices for each cell a summary takes next to no memory, and is kept if it saves a third of the cells.
const SLICES_PER_CHEAP_CELL: u32 = 32;

#[derive(Debug, Default)]
pub(crate) struct Node {
    first_start_ns: i64,
    last_start_ns: i64,
    /// Empty if no slice starts here.
    depths: Range<u32>,
    /// The cells or slices that reading it takes.
    records: u32,
    /// Of its cells, or else of the coarsest below it.
    shift: Option<u32>,
    cells: Option<PackedCells>,
}

impl Node {
    pub fn rebase(&mut self, origin_ns: i64) {
        if !self.depths.is_empty() {
            self.first_start_ns -= origin_ns;
            self.last_start_ns -= origin_ns;
        }
    }

    fn of_slices(slices: &[Cell]) -> Self {
        let Some((first, last)) = slices.first().zip(slices.last()) else { return Self::default() };
        let widen = |depths: Range<u32>, slice: &Cell| depths.start.min(slice.depth)..depths.end.max(slice.depth + 1);
        let (depths, records) = (slices.iter().fold(first.depth..first.depth + 1, widen), slices.len() as u32);
        Self { first_start_ns: first.start_ns, last_start_ns: last.start_ns, depths, records, ..Self::default() }
    }

    fn over(left: &Self, right: &Self) -> Self {
        let first = if left.depths.is_empty() { right } else { left };
        let last = if right.depths.is_empty() { left } else { right };
        Self {
            first_start_ns: first.first_start_ns,
            last_start_ns: last.last_start_ns,
            depths: first.depths.start.min(last.depths.start)..first.depths.end.max(last.depths.end),
            records: left.records + right.records,
            shift: left.shift.max(right.shift),
            cells: None,
        }
    }

    /// `fill` adds the node's slices to a grid.
    fn summarised(self, slices: u32, fill: &dyn Fn(&mut CellGrid)) -> Self {
        let span = (self.last_start_ns - self.first_start_ns) as u64;
        let finest = (u64::BITS - span.leading_zeros()).saturating_sub(FINEST_BUCKETS_LOG2);
        let (coarsest, most_cells) = match self.shift {
            None => (finest + MAX_COARSENINGS, (slices / SLICES_PER_CELL) as usize),
            Some(_) => {
                (finest, (slices / SLICES_PER_CHEAP_CELL).min(self.records / 3 * 2).max(self.records / 2) as usize)
            }
        };
        // Each depth takes a cell, and buckets finer than those below would have to be filled from the pages again.
        if self.depths.is_empty() || self.depths.len() > most_cells || Some(finest) < self.shift {
            return self;
        }
        let mut grid = CellGrid::new(
            Buckets { shift: finest, depths: self.depths.clone(), origin_ns: 0 },
            most_cells.min(self.depths.len() << FINEST_BUCKETS_LOG2),
        );
        fill(&mut grid);
        while grid.cells().len() > most_cells {
            if grid.buckets.shift == coarsest {
                return self;
            }
            grid = grid.coarser();
        }
        match PackedCells::new(&grid, self.first_start_ns) {
            None => self,
            cells => Self { records: grid.cells().len() as u32, shift: Some(grid.buckets.shift), cells, ..self },
        }
    }
}

/// A stretch of a lane's pages, ready to be read row by row.
enum Part<'a> {
    Summary(&'a Node, &'a PackedCells),
    Decoded(CellGrid),
}

/// The slices that start in a range, in buckets.
pub struct Gathered<'a> {
    buckets: Buckets,
    range: TimeRange,
    /// In time order. Neighbours may share a bucket.
    parts: Vec<Part<'a>>,
    /// The slices that were decoded, and the cells of the summaries: the measure of a view's cost.
    pub records: u64,
}

impl Gathered<'_> {
    pub(super) fn new(buckets: Buckets, range: TimeRange) -> Self {
        Self { buckets, range, parts: Vec::new(), records: 0 }
    }

    /// The grid for slices that come after all that it has.
    pub(super) fn last_grid(&mut self) -> &mut CellGrid {
        if !matches!(self.parts.last(), Some(Part::Decoded(_))) {
            self.parts.push(Part::Decoded(CellGrid::new(self.buckets.clone(), 0)));
        }
        let Some(Part::Decoded(grid)) = self.parts.last_mut() else { unreachable!("one was just added") };
        grid
    }

    /// Gives the cells by depth, and then by start.
    #[inline(always)]
    pub fn each_inlined(&self, mut visit: impl FnMut(&Cell)) {
        for depth in self.buckets.depths.clone() {
            let mut open: Option<(i64, Cell)> = None;
            let mut add = |cell: &Cell| {
                let bucket = self.buckets.of(cell);
                match &mut open {
                    Some((open_bucket, open)) if *open_bucket == bucket => open.absorb(cell),
                    _ => {
                        if let Some((_, closed)) = open.replace((bucket, *cell)) {
                            visit(&closed);
                        }
                    }
                }
            };
            for part in &self.parts {
                // One loop serves both sorts, so that `add` is inlined and the open cell stays in registers.
                let (mut packed, mut decoded) = match part {
                    Part::Summary(node, cells) => (Some(cells.row(depth, node.first_start_ns, &node.depths)), None),
                    Part::Decoded(grid) => (None, Some(grid.row(depth))),
                };
                while let Some(cell) = match &mut packed {
                    Some(packed) => packed.next(),
                    None => decoded.as_mut().and_then(|decoded| decoded.next().copied()),
                } {
                    if packed.is_none() || (self.range.from..self.range.to).contains(&cell.start_ns) {
                        add(&cell);
                    }
                }
            }
            open.inspect(|(_, last)| visit(last));
        }
    }

    /// [`Self::each_inlined`] for all but the one caller whose speed depends on it.
    #[inline(never)]
    pub fn each(&self, visit: &mut dyn FnMut(&Cell)) {
        self.each_inlined(visit);
    }
}

impl Lane {
    /// Summarises the newest page, in which these slices start, and every node that it completes.
    pub(crate) fn summarise_last_page(&mut self, slices: &[Cell]) {
        let end = self.pages.len();
        self.pages[end - 1].node = Node::of_slices(slices)
            .summarised(slices.len() as u32, &|grid| slices.iter().for_each(|slice| grid.add(*slice)));
        for level in 1..=end.trailing_zeros() as usize {
            let [left, right] = [2, 1].map(|back| self.node(level - 1, (end >> (level - 1)) - back));
            let Some((left, right)) = left.zip(right) else { break };
            let pages = end - (1 << level)..end;
            let slices = self.count - self.pages[pages.start].first_ordinal;
            let node = Node::over(left, right).summarised(slices, &|grid| {
                let mut gathered = Gathered::new(grid.buckets.clone(), TimeRange::ALL);
                self.gather(pages.clone(), pages.clone(), &mut gathered);
                gathered.each(&mut |cell| grid.add(*cell));
            });
            self.levels.resize_with(self.levels.len().max(level), Vec::new);
            self.levels[level - 1].push(node);
        }
    }

    fn node(&self, level: usize, index: usize) -> Option<&Node> {
        match level {
            0 => self.pages.get(index).map(|page| &page.node),
            _ => self.levels.get(level - 1)?.get(index),
        }
    }

    /// Adds the slices that start in `pages` and in the range, which must lie on the buckets' borders. `reach` has
    /// these pages and others around them in which no slice starts in range, so that nodes need not fit exactly.
    pub(super) fn gather<'a>(&'a self, pages: Range<usize>, mut reach: Range<usize>, into: &mut Gathered<'a>) {
        let (Buckets { shift, depths, .. }, range) = (into.buckets.clone(), into.range);
        let (mut reader, mut page) = (PageReader::default(), pages.start);
        while page < pages.end {
            // The widest node over this page that has nothing to show or can stand in for its pages.
            let widest = (0..=self.levels.len()).rev().find_map(|level| {
                let (index, node) = (page >> level, self.node(level, page >> level)?);
                let (start, end) = (index << level, (index + 1) << level);
                let is_seen = node.depths.start.max(depths.start) < node.depths.end.min(depths.end);
                let cells = node.cells.as_ref().filter(|_| is_seen && node.shift <= Some(shift));
                (reach.start <= start && end <= reach.end && (cells.is_some() || !is_seen))
                    .then_some((node, cells, end))
            });
            if let Some((node, Some(cells), _)) = widest {
                into.records += u64::from(node.records);
                into.parts.push(Part::Summary(node, cells));
            } else if widest.is_none() {
                let slices = reader.read(self, page);
                into.records += slices.len() as u64;
                let grid = into.last_grid();
                let in_range = slices.iter().filter(|slice| (range.from..range.to).contains(&slice.start_ns));
                in_range.for_each(|slice| grid.add(slice.into()));
            }
            page = widest.map_or(page + 1, |(_, _, end)| end);
            reach.start = page;
        }
    }
}
