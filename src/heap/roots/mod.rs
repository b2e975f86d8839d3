//! Roots by address range, and tables of references.

pub(super) mod references;
pub(super) mod root_index;
