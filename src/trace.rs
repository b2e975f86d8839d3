//! Everything that was read from the files opened together.

use crate::base::memory::Budget;
use crate::base::warnings::Warnings;
use crate::heap::Heaps;
use crate::profile::Profile;
use crate::timeline::Timeline;

#[derive(Default)]
pub struct Trace {
    pub files: Vec<FileInfo>,
    pub timeline: Timeline,
    pub profile: Profile,
    pub heaps: Heaps,
    pub warnings: Warnings,
    /// It holds the trace, and questions are charged to it.
    pub budget: Budget,
}

#[derive(Clone, Debug, Default)]
pub struct FileInfo {
    pub name: String,
    pub format: &'static str,
    /// What the file says about itself, and what was inferred about it, as names and values.
    pub facts: Vec<(String, String)>,
    /// Nanoseconds since 1970 at zero on the file's clock, if it says.
    pub wall_clock_ns: Option<i64>,
    /// The time on the file's clock at which the trace starts. `None` until loading ends, and for a file that has no
    /// place on the timeline.
    pub origin_ns: Option<i64>,
    /// Where reading stopped at the memory budget, on the file's clock.
    pub stopped_at_ns: Option<i64>,
}

impl FileInfo {
    /// A time on this file's clock as nanoseconds from the trace's start.
    pub fn trace_time(&self, file_ns: i64) -> Option<i64> {
        self.origin_ns.map(|origin| file_ns.saturating_sub(origin))
    }
}
