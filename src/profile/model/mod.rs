//! What a profile holds.

pub(super) mod function;
pub(super) mod profile;
pub(super) mod series;
pub(super) mod tree;
