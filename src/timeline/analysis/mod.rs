//! Where the time went: questions about many slices at once, answered by page-range tasks over a [`SliceSet`].

mod arguments;
mod durations;
mod folding;
mod groups;
mod listing;
mod recursion;
mod scope;
mod search;
mod shift;
mod totals;

pub use durations::{DurationBucket, Durations};
pub use folding::{FoldedNames, fold_numbers};
pub use groups::{Group, GroupKey, Groups, is_in_group};
pub use listing::{Listed, Listing, Ranks, SliceOrder};
pub use scope::{LaneId, SliceSet};
pub use search::{Highlights, Matches, SearchField, TextTest};
pub use shift::{Shift, ShiftTest, median};
pub(super) use totals::KnownTotals;
pub use totals::{Neighbours, Total, Totals};
