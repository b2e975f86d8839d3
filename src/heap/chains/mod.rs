//! From a root to an object: the search, and how its result reads.

pub(super) mod fold;
mod frontier;
mod referrers;
pub(super) mod search;
