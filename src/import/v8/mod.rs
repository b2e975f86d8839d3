//! V8's own files: CPU and allocation profiles, and heap snapshots.

mod cpuprofile;
mod snapshot;

pub(super) use snapshot::{Pseudonyms, scrub};

use super::Format;

pub(super) const FORMATS: &[Format] = &[snapshot::FORMAT, cpuprofile::HEAP_FORMAT, cpuprofile::FORMAT];
