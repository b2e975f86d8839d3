//! V8's own files: CPU profiles and heap snapshots.

mod cpuprofile;
pub(super) use super::common::v8_profile as profile;
mod snapshot;

use super::Format;

pub(super) const FORMATS: &[Format] = &[snapshot::FORMAT, cpuprofile::FORMAT];
