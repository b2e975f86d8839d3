//! V8's own files: CPU profiles and heap snapshots.

pub(super) mod call_tree;
mod cpuprofile;
pub(super) mod profile;
mod snapshot;

use super::Format;

pub(super) const FORMATS: &[Format] = &[snapshot::FORMAT, cpuprofile::FORMAT];
