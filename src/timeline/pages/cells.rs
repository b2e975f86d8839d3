//! Slices merged by depth and by the bucket of time in which they start.

use std::ops::Range;

use crate::timeline::{LabelId, Slice};

/// The slices of one depth that start in one bucket. With a count of 1 it is exactly that slice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    pub start_ns: i64,
    pub end_ns: i64,
    pub longest_ns: i64,
    pub count: u32,
    pub depth: u32,
    /// Of the longest member; the earlier wins a tie.
    pub label: LabelId,
    pub unfinished: bool,
}

impl From<&Slice> for Cell {
    #[inline]
    fn from(slice: &Slice) -> Self {
        let Slice { start_ns, end_ns, depth, label, unfinished, .. } = *slice;
        Self { start_ns, end_ns, longest_ns: end_ns - start_ns, count: 1, depth, label, unfinished }
    }
}

impl Cell {
    /// Takes in the next cell of its depth.
    #[inline(always)]
    pub(super) fn absorb(&mut self, next: &Self) {
        self.end_ns = next.end_ns;
        self.count += next.count;
        if next.longest_ns > self.longest_ns {
            (self.longest_ns, self.label, self.unfinished) = (next.longest_ns, next.label, next.unfinished);
        }
    }
}

/// Buckets of `1 << shift` nanoseconds at some depths.
#[derive(Clone, Debug)]
pub(super) struct Buckets {
    pub shift: u32,
    pub depths: Range<u32>,
    /// Where time zero lies among them.
    pub origin_ns: i64,
}

impl Buckets {
    #[inline(always)]
    pub fn of(&self, cell: &Cell) -> i64 {
        (cell.start_ns + self.origin_ns) >> self.shift
    }
}

const NO_CELL: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Row {
    first: u32,
    last: u32,
    last_bucket: i64,
}

/// Gathers cells into buckets. Those of each depth are given in start order.
pub(super) struct CellGrid {
    pub buckets: Buckets,
    rows: Vec<Row>,
    /// Each with the index of the next in its row.
    cells: Vec<(Cell, u32)>,
}

impl CellGrid {
    pub fn new(buckets: Buckets, expected_cells: usize) -> Self {
        let rows = vec![Row { first: NO_CELL, last: NO_CELL, last_bucket: i64::MIN }; buckets.depths.len()];
        Self { buckets, rows, cells: Vec::with_capacity(expected_cells) }
    }

    #[inline(always)]
    pub fn add(&mut self, cell: Cell) {
        let Some(row) = self.rows.get_mut(cell.depth.wrapping_sub(self.buckets.depths.start) as usize) else { return };
        let (bucket, index) = (self.buckets.of(&cell), self.cells.len() as u32);
        match self.cells.get_mut(row.last as usize) {
            Some((last, _)) if row.last_bucket == bucket => return last.absorb(&cell),
            Some((_, next)) => *next = index,
            None => row.first = index,
        }
        (row.last, row.last_bucket) = (index, bucket);
        self.cells.push((cell, NO_CELL));
    }

    /// The same cells in buckets twice as wide.
    pub fn coarser(self) -> Self {
        let mut grid = Self::new(Buckets { shift: self.buckets.shift + 1, ..self.buckets }, self.cells.len());
        self.cells.into_iter().for_each(|(cell, _)| grid.add(cell));
        grid
    }

    pub fn cells(&self) -> impl ExactSizeIterator<Item = &Cell> {
        self.cells.iter().map(|(cell, _)| cell)
    }

    /// The cells at one of its depths, in start order.
    #[inline]
    pub fn row(&self, depth: u32) -> impl Iterator<Item = &Cell> {
        let first = self.cells.get(self.rows[(depth - self.buckets.depths.start) as usize].first as usize);
        std::iter::successors(first, |(_, next)| self.cells.get(*next as usize)).map(|(cell, _)| cell)
    }
}
