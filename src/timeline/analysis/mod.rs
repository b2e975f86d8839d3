//! Where the time went: questions about many slices at once, answered by page-range tasks over a [`SliceSet`].

mod durations;
mod folding;
mod listing;
mod recursion;
mod scope;
mod search;
mod totals;

pub use durations::{DurationBucket, Durations};
pub use folding::fold_numbers;
pub use listing::{Listed, Listing, Ranks, SliceOrder};
pub use scope::{LaneId, SliceSet};
pub use search::{Highlights, Matches, SearchField, TextTest};
pub(super) use totals::KnownTotals;
pub use totals::{Neighbours, Total, Totals};
