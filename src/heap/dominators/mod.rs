//! What each object retains, by Semi-NCA in O(m log n) and without recursion.
//!
//! All work is done on depth-first numbers, with 0 for a node above all roots. It takes three columns: the number of
//! each object, and a pair for each number that every step hands to the next with a new meaning.

mod backward;
mod climb;
pub(super) mod icicle;
mod scout;
mod semi;
mod stack;
pub(super) mod tree;
mod walk;
