//! Questions about where the time went.

mod diff;
mod diff_time;
mod export;
mod flame;
mod grouping;
mod histogram;
mod names;
mod narrowing;
mod run_causes;
mod runs;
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
use grouping::{ArgumentPath, ArgumentPathsQuery};
use histogram::{Histogram, HistogramQuery};
pub use names::NameFilter;
pub use narrowing::Picked;
use run_causes::RunDetailsQuery;
pub use run_causes::{Run, RunDetails, causes};
use runs::{DiffRunsQuery, RunsDiff};
pub use runs::{RunChange, RunVerdict, Runs, too_few_runs};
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
    "argumentPaths": ArgumentPathsQuery => Vec<ArgumentPath>,
    "neighbours": NeighboursQuery => Rows<NeighbourRow>,
    "histogram": HistogramQuery => Histogram,
    "flame": FlameQuery => Flame,
    "search": SearchQuery => SearchHits,
    "diff": DiffQuery => Diff,
    "diffTime": DiffTimeQuery => TimeDiff,
    "diffRuns": DiffRunsQuery => RunsDiff,
    "runDetails": RunDetailsQuery => RunDetails,
    "export": ExportQuery => ExportPiece,
}
