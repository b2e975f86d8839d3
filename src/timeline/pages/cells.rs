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

/// Gathers cells, given in start order, into buckets of `1 << shift` nanoseconds.
#[derive(Debug)]
pub struct CellGrid {
    pub(crate) shift: u32,
    pub(crate) depths: Range<u32>,
    origin_ns: i64,
    /// For each depth, the bucket and index of its latest cell.
    latest: Vec<(i64, u32)>,
    cells: Vec<Cell>,
    /// Slices and stored cells that were looked at: the measure of a view's cost.
    pub records_read: u64,
}

impl CellGrid {
    pub(crate) fn new(shift: u32, depths: Range<u32>, origin_ns: i64) -> Self {
        let latest = vec![(i64::MIN, 0); depths.len()];
        Self { shift, depths, origin_ns, latest, cells: Vec::new(), records_read: 0 }
    }

    #[inline]
    pub(crate) fn add(&mut self, cell: Cell) {
        let Some(latest) = self.latest.get_mut(cell.depth.wrapping_sub(self.depths.start) as usize) else { return };
        let bucket = (cell.start_ns + self.origin_ns) >> self.shift;
        if latest.0 != bucket {
            *latest = (bucket, self.cells.len() as u32);
            self.cells.push(cell);
            return;
        }
        let merged = &mut self.cells[latest.1 as usize];
        merged.end_ns = cell.end_ns;
        merged.count += cell.count;
        if cell.longest_ns > merged.longest_ns {
            (merged.longest_ns, merged.label, merged.unfinished) = (cell.longest_ns, cell.label, cell.unfinished);
        }
    }

    /// The same cells in buckets twice as wide.
    pub(crate) fn coarser(self) -> Self {
        let mut grid = Self::new(self.shift + 1, self.depths, self.origin_ns);
        self.cells.into_iter().for_each(|cell| grid.add(cell));
        grid
    }

    /// In start order.
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }
}
