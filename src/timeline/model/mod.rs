//! What a timeline holds besides its slices.

pub(super) mod args;
pub(super) mod counter;
pub(super) mod flows;
pub(super) mod labels;
pub(super) mod slice;
pub(super) mod track;
