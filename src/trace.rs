//! Everything that was read from the files opened together.

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use crate::base::memory::Budget;
use crate::base::warnings::{Warning, WarningKind, Warnings};
use crate::heap::Heaps;
use crate::profile::Profile;
use crate::profile::source_map::SourceMaps;
use crate::study::Study;
use crate::timeline::{TimeRange, Timeline};

#[derive(Default)]
pub struct Trace {
    pub files: Vec<FileInfo>,
    /// The indexes of the recordings: those with times oldest first, and then those without, likewise.
    pub files_by_age: Vec<usize>,
    /// Files in a folder or an archive that are not recordings.
    pub passed_over: Vec<String>,
    /// `None` unless several files have events.
    pub alignment: Option<Alignment>,
    pub timeline: Timeline,
    pub profile: Profile,
    pub source_maps: SourceMaps,
    pub heaps: Heaps,
    pub study: Study,
    pub warnings: Warnings,
    /// It holds the trace, and questions are charged to it.
    pub budget: Budget,
}

impl Trace {
    /// The warnings which mean that something recorded is missing. One without a file is about a file that could not be
    /// read at all, or about the whole trace.
    pub fn losses(&self) -> impl Iterator<Item = &Warning> {
        use WarningKind::{LostEvents, MemoryLimit, Skipped, Truncated};
        self.warnings.iter().filter(|warning| matches!(warning.kind, Truncated | Skipped | LostEvents | MemoryLimit))
    }
}

/// Which files keep their distance in time. All others are aligned at their starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum Align {
    /// Those that overlap, or closely follow one another on a clock that they share.
    #[default]
    Auto,
    /// All that are on the same kind of clock, however far apart.
    Clock,
    /// None.
    Start,
    /// Only those that overlap. Links of version 1 count their times so.
    Overlap,
}

/// How the files came to lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum Alignment {
    /// All keep their distance.
    Clock,
    /// Each begins at zero.
    Start,
    Mixed,
}

/// What the times in a file count, for formats whose writers do not all keep to the rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum TimeUnit {
    Ns,
    Us,
    Ms,
    S,
}

impl TimeUnit {
    pub fn ns(self) -> i64 {
        1000i64.pow(self as u32)
    }
}

#[derive(Clone, Debug, Default)]
pub struct FileInfo {
    pub name: String,
    /// The index of the input that it came from, in the order of adding. The files of an archive share one.
    pub source: usize,
    pub format: &'static str,
    /// What the file says about itself, and what was inferred about it, as names and values.
    pub facts: Vec<(String, String)>,
    /// Nanoseconds since 1970 at zero on the file's clock, if it says.
    pub wall_clock_ns: Option<i64>,
    /// The system's clock that the file says its times are on, such as `boot`.
    pub clock: Option<&'static str>,
    /// When the file was last written, in milliseconds since 1970.
    pub modified_ms: Option<i64>,
    /// It only helps to read other files, as a mapping of names does.
    pub is_helper: bool,
    /// Its first and last event, on the trace's clock. `None` until loading ends.
    pub extent: Option<TimeRange>,
    /// The time on the file's clock at which the trace starts. `None` until loading ends, and for a file that has no
    /// place on the timeline.
    pub origin_ns: Option<i64>,
    /// Where reading stopped at the memory budget, on the file's clock.
    pub stopped_at_ns: Option<i64>,
}

impl FileInfo {
    pub fn is_recording(&self) -> bool {
        !self.is_helper
    }

    /// A time on this file's clock as nanoseconds from the trace's start.
    pub fn trace_time(&self, file_ns: i64) -> Option<i64> {
        self.origin_ns.map(|origin| file_ns.saturating_sub(origin))
    }
}
