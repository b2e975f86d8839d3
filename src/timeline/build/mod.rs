//! From events in any order to a finished timeline.

pub(super) mod asyncs;
pub(super) mod builder;
mod by_track;
pub(super) mod derived;
mod draft;
mod finish;
pub(super) mod flow_points;
pub(super) mod lane_writer;
mod merge;
mod nest;
mod operations;
mod pairs;
mod preview;
mod rounding;
mod runs;
pub(super) mod slots;
