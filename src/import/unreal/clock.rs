//! The times of events.

use super::schema::Event;
use crate::trace::FileInfo;

const SECOND_NS: i64 = 1_000_000_000;

#[derive(Clone, Copy)]
pub enum Stamp {
    Cycle(u64),
    SinceStart(u64),
    /// Since the thread's previous stamp.
    SinceLast(u64),
}

/// Turns cycles into nanoseconds since the trace began.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    pub start_cycle: u64,
    /// Small enough for a second's cycles times [`SECOND_NS`] to fit.
    cycles_per_second: i64,
}

impl Clock {
    /// The usual rate of Windows' performance counter.
    pub const ASSUMED: Self = Self { start_cycle: 0, cycles_per_second: 10_000_000 };

    pub fn of(new_trace: Event, info: &mut FileInfo) -> Option<Self> {
        let cycles_per_second = new_trace.integer("CycleFrequency")? as i64;
        let clock = Self { start_cycle: new_trace.integer("StartCycle")?, cycles_per_second };
        let unix_seconds = new_trace.number("StartDateTime").filter(|seconds| (1.0..4e9).contains(seconds));
        info.wall_clock_ns = unix_seconds.map(|seconds| (seconds * 1e9) as i64);
        (1..=i64::MAX / SECOND_NS).contains(&cycles_per_second).then_some(clock)
    }

    #[inline]
    pub fn time_ns(self, cycle: u64) -> i64 {
        let (cycles, rate) = (cycle.wrapping_sub(self.start_cycle) as i64, self.cycles_per_second);
        (cycles / rate).saturating_mul(SECOND_NS).saturating_add(cycles % rate * SECOND_NS / rate)
    }

    /// `last` is the thread's previous stamp, in cycles since the start.
    pub fn stamp_ns(self, stamp: Stamp, last: &mut u64) -> i64 {
        self.time_ns(match stamp {
            Stamp::Cycle(cycle) => cycle,
            Stamp::SinceStart(cycles) => self.start_cycle.wrapping_add(cycles),
            Stamp::SinceLast(cycles) => {
                *last = last.wrapping_add(cycles);
                self.start_cycle.wrapping_add(*last)
            }
        })
    }
}
