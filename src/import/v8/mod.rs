//! V8's own files: CPU profiles and heap snapshots.

mod cpuprofile;
mod snapshot;

use super::Format;

pub(super) const FORMATS: &[Format] = &[snapshot::FORMAT, cpuprofile::FORMAT];
