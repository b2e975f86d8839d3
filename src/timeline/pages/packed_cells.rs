//! The cells of a summary, stored so that a view reads only its rows, and no cell waits for the one before it.
//!
//! First comes, for each depth, how many cells there are up to its end. Then come the cells, depth by depth, each as
//! five numbers: start, length, longest, `count - 1` and `label << 1 | unfinished`. A number takes the same bits in
//! every cell, as many as its greatest value needs.

use std::ops::Range;

use super::cells::CellGrid;
use crate::timeline::{Cell, LabelId};

/// What one load of eight bytes gives, wherever in a byte a number starts. In nanoseconds it is over four years.
const MAX_BITS: u32 = 57;

/// A cell's numbers all start within this many bytes.
const STARTS_BYTES: usize = 32;

/// With the whole of the last load. So much lies after every cell's start, which saves a check for each number.
const WINDOW_BYTES: usize = STARTS_BYTES + size_of::<u64>();

#[derive(Debug)]
pub(super) struct PackedCells {
    widths: [u8; 5],
    bytes: Box<[u8]>,
}

/// Its holder keeps `first_ns`, where the first cell starts, and `depths`, those of the grid.
impl PackedCells {
    /// `None` if a number is too great.
    pub fn new(grid: &CellGrid, first_ns: i64) -> Option<Self> {
        let numbers = |cell: &Cell| {
            let (start, length) = ((cell.start_ns - first_ns) as u64, (cell.end_ns - cell.start_ns) as u64);
            let tagged = u64::from(cell.label.0) << 1 | u64::from(cell.unfinished);
            [start, length, cell.longest_ns as u64, u64::from(cell.count - 1), tagged]
        };
        let mut unions = [0; 5];
        for cell in grid.cells() {
            let numbers = numbers(cell);
            (0..5).for_each(|index| unions[index] |= numbers[index]);
        }
        if unions.iter().any(|union| union >> MAX_BITS != 0) {
            return None;
        }
        let widths = unions.map(|union| (u64::BITS - union.leading_zeros()) as u8);
        let (depths, (places, cell_bits)) = (grid.buckets.depths.clone(), places(widths));
        let (cells_at, mut count) = (depths.len() * size_of::<u32>(), 0);
        let mut bytes = vec![0; cells_at + grid.cells().len() * cell_bits / 8 + WINDOW_BYTES];
        let (row_ends, cells) = bytes.split_at_mut(cells_at);
        for (depth, row_end) in depths.zip(row_ends.as_chunks_mut().0) {
            for cell in grid.row(depth) {
                let (bit, numbers) = (count * cell_bits, numbers(cell));
                for index in 0..5 {
                    let at = bit + places[index];
                    let word = cells[at / 8..].first_chunk_mut().expect("room for a window");
                    *word = (u64::from_le_bytes(*word) | numbers[index] << (at % 8)).to_le_bytes();
                }
                count += 1;
            }
            *row_end = (count as u32).to_le_bytes();
        }
        Some(Self { widths, bytes: bytes.into() })
    }

    /// The cells at a depth, in start order.
    #[inline(always)]
    pub fn row(&self, depth: u32, first_ns: i64, depths: &Range<u32>) -> impl ExactSizeIterator<Item = Cell> {
        let (row_ends, cells) = self.bytes.split_at(depths.len() * size_of::<u32>());
        let end_of = |row: u32| row_ends.as_chunks().0.get(row as usize).map_or(0, |end| u32::from_le_bytes(*end));
        let (row, (places, cell_bits)) = (depth.wrapping_sub(depths.start), places(self.widths));
        let masks = self.widths.map(|width| (1u64 << width) - 1);
        (end_of(row.wrapping_sub(1))..end_of(row)).map(move |index| {
            let bit = index as usize * cell_bits;
            let window: &[u8; WINDOW_BYTES] = cells[bit / 8..].first_chunk().expect("room for a window");
            let number = |index: usize| {
                let at = bit % 8 + places[index];
                let word = window[at / 8 % STARTS_BYTES..].first_chunk().expect("a load within the window");
                u64::from_le_bytes(*word) >> (at % 8) & masks[index]
            };
            let (start_ns, tagged) = (first_ns + number(0) as i64, number(4));
            Cell {
                start_ns,
                end_ns: start_ns + number(1) as i64,
                longest_ns: number(2) as i64,
                count: number(3) as u32 + 1,
                depth,
                label: LabelId((tagged >> 1) as u32),
                unfinished: tagged & 1 != 0,
            }
        })
    }
}

/// The bit of a cell at which each number starts, and the bits of all.
#[inline(always)]
fn places(widths: [u8; 5]) -> ([usize; 5], usize) {
    let [a, b, c, d, e] = widths.map(usize::from);
    ([0, a, a + b, a + b + c, a + b + c + d], a + b + c + d + e)
}
