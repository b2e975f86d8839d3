//! Telling which slices lie below another that counts toward the same row, whose time already holds theirs.

use crate::base::names::NameId;
use crate::timeline::Slice;

/// Follows a lane's stack. Nothing is undone when a slice ends: an entry is believed only while the stack bears it out.
pub(super) struct Recursion {
    /// The row of each open slice, outermost first.
    open: Vec<Option<NameId>>,
    /// The depth of the latest outermost slice of each row.
    depth_by_row: Vec<u32>,
}

impl Recursion {
    pub fn new(rows: usize) -> Self {
        Self { open: Vec::new(), depth_by_row: vec![0; rows] }
    }

    /// For rows that are found along the way.
    pub fn make_room(&mut self, rows: usize) {
        self.depth_by_row.resize(rows, 0);
    }

    /// The row of the slice that holds this one.
    pub fn parent_of(&self, slice: &Slice) -> Option<NameId> {
        *self.open.get((slice.depth as usize).checked_sub(1)?)?
    }

    /// Whether the slice lies below one of its `row`. Its ancestors must have been entered, also those of no row.
    #[inline(always)]
    pub fn enter(&mut self, slice: &Slice, row: Option<NameId>) -> bool {
        self.open.truncate(slice.depth as usize);
        let is_inner = row.is_some_and(|name| {
            let outermost = &mut self.depth_by_row[name.index()];
            let is_inner = self.open.get(*outermost as usize) == Some(&row);
            *outermost = if is_inner { *outermost } else { slice.depth };
            is_inner
        });
        self.open.push(row);
        is_inner
    }
}
