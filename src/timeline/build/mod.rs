//! From events in any order to a finished timeline.

pub(super) mod asyncs;
pub(super) mod builder;
pub(super) mod flows;
pub(super) mod lane_writer;
pub(super) mod nest;
pub(super) mod pairs;
pub(super) mod runs;
pub(super) mod samples;
pub(super) mod settle;
pub(super) mod slots;
