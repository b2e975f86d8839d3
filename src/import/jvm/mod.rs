//! The JVM and Android: heap dumps, flight recordings, obfuscation mappings and reference table logs.

mod frame_names;
mod hprof;
mod jfr;
mod lines;
mod mapping;
mod reference_log;

pub(super) use hprof::scrub as scrub_dump;
pub(super) use jfr::scrub as scrub_recording;
pub(super) use reference_log::write_tables;

use super::Format;

pub(super) const REFERENCE_LOG: &str = reference_log::FORMAT.name;

pub(super) const FORMATS: &[Format] = &[hprof::FORMAT, jfr::FORMAT, reference_log::STUDIO_FORMAT];

/// Tried last, on text that nothing else recognises.
pub(super) const TEXT_FORMATS: &[Format] = &[mapping::FORMAT, reference_log::FORMAT];
