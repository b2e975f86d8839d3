//! From frames and samples in any order to a finished profile.

pub(super) mod builder;
mod chart;
mod demangle;
mod durations;
mod finish;
mod package;
mod symbols;
