//! Questions about where the time went.

mod diff;
mod export;
mod flame;
mod histogram;
mod scope;
mod search;
mod slices;
mod sorting;
mod stats;

pub use search::{Pattern, highlights};

commands! { "TimelineCommands":
    "slices" => slices::SlicesQuery: "SlicesQuery" -> "Rows<SliceRow>",
    "sliceKinds" => scope::TimeScope: "TimeScope" -> "SliceKind[]",
    "stats" => stats::StatsQuery: "StatsQuery" -> "Stats",
    "neighbours" => stats::NeighboursQuery: "NeighboursQuery" -> "Rows<NeighbourRow>",
    "histogram" => histogram::HistogramQuery: "HistogramQuery" -> "Histogram",
    "flame" => flame::FlameQuery: "FlameQuery" -> "Flame",
    "search" => search::SearchQuery: "SearchQuery" -> "SearchHits",
    "diff" => diff::DiffQuery: "DiffQuery" -> "Diff",
    "diffTime" => diff::DiffTimeQuery: "DiffTimeQuery" -> "Rows<TimeDiffRow>",
    "export" => export::ExportQuery: "ExportQuery" -> "ExportPiece",
}
