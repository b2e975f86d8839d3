//! .NET and Mono: the log profiler's `.mlpd`, EventPipe's `.nettrace` and `.gcdump`.
//!
//! Names arrive late in all three, so whatever needs one waits for the end of the file. The `finish` methods
//! do that work.

mod code;
mod dump;
mod encodings;
mod gcdump;
mod habits;
mod mlpd;
mod mono;
mod nettrace;
mod pacing;
mod process;
mod roots;
mod samples;
mod scrub;
mod threads;
mod type_names;

pub(super) use scrub::split_command_line;

use super::Format;

pub(super) const FORMATS: &[Format] = &[mlpd::FORMAT, nettrace::FORMAT, gcdump::FORMAT];
