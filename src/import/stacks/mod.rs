//! The formats in which profilers of any language write stacks with weights.

mod folded;
mod lines;
mod perf_script;
mod pprof;

use super::Format;

pub(super) const FORMATS: &[Format] = &[pprof::FORMAT];

/// Tried after JSON, since a stack can begin with a bracket.
pub(super) const TEXT_FORMATS: &[Format] = &[perf_script::FORMAT, folded::FORMAT];
