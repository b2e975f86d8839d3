//! What a timeline holds besides its slices.

pub(super) mod args;
pub(super) mod calls;
pub(super) mod counter;
pub(super) mod flows;
pub(super) mod labels;
pub(super) mod logs;
pub(super) mod slice;
pub(super) mod states;
pub(super) mod track;
