//! The JVM and Android: heap dumps, flight recordings, obfuscation mappings and reference table logs.

mod frame_names;
mod hprof;
mod jfr;
mod lines;
mod mapping;
mod reference_log;

use super::Format;

pub(super) const FORMATS: &[Format] = &[hprof::FORMAT, jfr::FORMAT, reference_log::STUDIO_FORMAT];

/// Tried last, on text that nothing else recognises.
pub(super) const TEXT_FORMATS: &[Format] = &[mapping::FORMAT, reference_log::FORMAT];
