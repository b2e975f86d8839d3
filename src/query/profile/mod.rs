//! Questions about weighted samples.
//!
//! All take the options of a `ProfileView`. A row's `key` names its function, package or label in later questions.

mod flame;
mod functions;
mod labels;
mod steps;
mod summary;
mod view;

use flame::{ProfileFlame, ProfileFlameQuery};
use functions::{CallsQuery, FunctionRow, LineRow, LinesQuery, TopQuery, WeightedRows};
use labels::{SampleLabels, SampleLabelsQuery};
pub use summary::ProfileSummary;
pub use view::{Amount, ProfileView};

commands! { ProfileCommands:
    "top": TopQuery => WeightedRows<FunctionRow>,
    "calls": CallsQuery => WeightedRows<FunctionRow>,
    "lines": LinesQuery => WeightedRows<LineRow>,
    "sampleLabels": SampleLabelsQuery => SampleLabels,
    "profileFlame": ProfileFlameQuery => ProfileFlame,
}
