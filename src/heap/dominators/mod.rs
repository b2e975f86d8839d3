//! What each object retains.

pub(super) mod icicle;
pub(super) mod tree;
mod walk;
