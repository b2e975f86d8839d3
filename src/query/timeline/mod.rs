//! Questions about where the time went.

mod diff;
mod diff_time;
mod export;
mod flame;
mod histogram;
mod names;
mod scope;
mod search;
mod slices;
mod stats;
mod totals;

use super::prelude::*;
use diff::{Diff, DiffQuery};
use diff_time::{DiffTimeQuery, TimeDiff};
use export::{ExportPiece, ExportQuery};
use flame::Flame;
pub use flame::FlameQuery;
use histogram::{Histogram, HistogramQuery};
pub use names::NameFilter;
pub use scope::{SliceKind, TimeScope};
pub use search::{Pattern, highlights};
use search::{SearchHits, SearchQuery};
use slices::SlicesQuery;
pub use slices::{SliceRow, row as slice_row};
pub use stats::Relation;
use stats::{NeighbourRow, NeighboursQuery, Stats, StatsQuery};

commands! { TimelineCommands:
    "slices": SlicesQuery => Rows<SliceRow>,
    "sliceKinds": TimeScope => Vec<SliceKind>,
    "stats": StatsQuery => Stats,
    "neighbours": NeighboursQuery => Rows<NeighbourRow>,
    "histogram": HistogramQuery => Histogram,
    "flame": FlameQuery => Flame,
    "search": SearchQuery => SearchHits,
    "diff": DiffQuery => Diff,
    "diffTime": DiffTimeQuery => TimeDiff,
    "export": ExportQuery => ExportPiece,
}
