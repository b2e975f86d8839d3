//! What a timeline holds besides its slices.

pub(super) mod args;
pub(super) mod counter;
pub(super) mod labels;
