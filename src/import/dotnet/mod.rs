//! .NET and Mono: the log profiler's `.mlpd`, EventPipe's `.nettrace` and `.gcdump`.
//!
//! Names arrive late in all three, so whatever needs one waits for the end of the file. That work is done by `finish`
//! methods, each of which does one step's worth and answers whether it is through.

mod code;
mod dump;
mod gcdump;
mod habits;
mod handover;
mod mlpd;
mod mono;
mod nettrace;
mod process;
mod roots;
mod samples;
mod threads;
mod type_names;
mod wire;

use super::Format;

pub(super) const FORMATS: &[Format] = &[mlpd::FORMAT, nettrace::FORMAT, gcdump::FORMAT];

/// Objects, references or samples that one step of finishing handles.
const STEP_ITEMS: usize = 1 << 15;

/// The same for items that each need a name or a stack.
const STEP_NAMES: usize = 1 << 10;
