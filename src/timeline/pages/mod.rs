//! Slices packed into pages, and the ways to read them.

pub(super) mod cells;
pub(super) mod drawable;
pub(super) mod lane;
mod packed_cells;
pub(super) mod summary;
pub(super) mod tasks;
pub(super) mod track;
