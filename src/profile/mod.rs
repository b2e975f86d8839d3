//! Weighted samples of call stacks.
//!
//! Importers describe frames to a [`ProfileBuilder`] and hand it [`Series`] of samples. Finishing merges frames into
//! functions, and draws the samples that have times as a flame chart on the timeline. Every figure comes from the
//! samples themselves, by way of one [`CallTree`].

pub mod analysis;
mod build;
mod model;
pub mod source_map;

pub use build::builder::{Code, ProfileBuilder};
pub use model::function::{Frame, FrameId, Function, FunctionId, Key};
pub use model::profile::Profile;
pub use model::series::{Measure, MeasureId, Sample, Sampling, Series, StackId, TagsId, Unit};
pub use model::tree::{CallTree, Paths, ROOT};
