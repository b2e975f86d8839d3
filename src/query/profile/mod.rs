//! Questions about weighted samples.
//!
//! All take the options of a `ProfileView`. A row's `key` names its function, package or label in later questions.

mod export;
mod flame;
mod functions;
mod graph;
mod labels;
mod sides;
mod source;
mod steps;
mod summary;
mod view;

use export::{ProfileExportQuery, ProfilePiece};
use flame::{ProfileFlame, ProfileFlameQuery};
use functions::{CallsQuery, LineRow, LinesQuery};
pub use functions::{FunctionRow, TopQuery, WeightedRows, rank_as_work};
pub use graph::{BoxPlace, FlameLook, Graph, Keys};
use labels::{SampleLabels, SampleLabelsQuery};
pub use sides::Sides;
use source::{SourceQuery, SourceText};
pub use summary::ProfileSummary;
pub use view::{Amount, ProfileSide, ProfileView};

commands! { ProfileCommands:
    "top": TopQuery => WeightedRows<FunctionRow>,
    "calls": CallsQuery => WeightedRows<FunctionRow>,
    "lines": LinesQuery => WeightedRows<LineRow>,
    "source": SourceQuery => Option<SourceText>,
    "sampleLabels": SampleLabelsQuery => SampleLabels,
    "profileFlame": ProfileFlameQuery => ProfileFlame,
    "profileExport": ProfileExportQuery => ProfilePiece,
}
