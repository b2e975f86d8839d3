//! From the chains of all objects to a verdict, in three steps.
//!
//! 1. **Group** objects by the shape of their chain: [`groups`], and across heaps [`ledger`].
//! 2. **Weigh** the evidence: [`piles`] finds where objects gather, and [`weigh`] says whether that is a leak.
//! 3. **Blame** the place by the program's nearest name for it: [`blame`].
//!
//! [`verdict`] puts them together.

mod aliases;
mod ambiguity;
pub(super) mod blame;
mod by_type;
mod grouper;
pub(super) mod groups;
mod judge;
mod ledger;
pub(super) mod matching;
mod membership;
mod merge;
pub(super) mod names;
mod piles;
mod place;
pub(super) mod row;
mod shapes;
mod soft;
pub(super) mod verdict;
mod walk;
pub(super) mod weigh;
