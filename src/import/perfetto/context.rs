//! What all kinds of data are read with.

use super::clocks::Clocks;
use super::processes::Processes;
use super::unread::Unread;
use crate::base::warnings::{WarningKind, Warnings};
use crate::heap::Renames;
use crate::import::codec::arguments::Arguments;
use crate::import::codec::protobuf::Fields;
use crate::profile::ProfileBuilder;
use crate::timeline::{CounterUnit, TimelineBuilder, TrackGroupId};

pub struct Context<'a> {
    pub timeline: &'a mut TimelineBuilder,
    pub profile: &'a mut ProfileBuilder,
    pub renames: &'a mut Renames,
    pub warnings: &'a mut Warnings,
    pub processes: &'a mut Processes,
    pub clocks: &'a mut Clocks,
    pub unread: &'a mut Unread,
    pub args: &'a mut Arguments,
    /// The packet's clock, if it has one, and its time on that clock.
    pub stamp: Option<(Option<u64>, i64)>,
    /// Whose packet it is: a machine, and a sequence on it.
    pub writer: (u64, u64),
    pub offset: u64,
}

impl Context<'_> {
    /// The packet's time on the trace's clock. `None`, with a warning, if it has none.
    #[inline(always)]
    pub fn time_ns(&mut self) -> Option<i64> {
        if self.stamp.is_none() {
            self.skip("Events with no time were skipped");
        }
        self.stamp.map(|(clock, time_ns)| self.clocks.trace_time(clock, time_ns))
    }

    /// Adds a value to the counter of this name in a group.
    pub fn count(&mut self, group: TrackGroupId, name: &str, unit: CounterUnit, time_ns: i64, value: f64) {
        self.processes.count(group, name, unit, (time_ns, value), self.timeline);
    }

    #[cold]
    pub fn skip(&mut self, cause: &str) {
        self.warnings.note(WarningKind::Skipped, cause, self.offset);
    }

    #[inline(always)]
    pub fn check_whole(&mut self, fields: Fields) -> Option<()> {
        if !fields.rest().is_empty() {
            self.skip(MALFORMED);
        }
        fields.rest().is_empty().then_some(())
    }
}

pub const MALFORMED: &str = "Malformed packets were skipped";
