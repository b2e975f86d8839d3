//! What the evidence about a pile amounts to.

use serde::Serialize;
use tsify::Tsify;

use super::ambiguity::Ambiguity;

/// From this many on, objects are a crowd and not a few individuals.
pub(super) const CROWD: u64 = 10;

/// An interval counts as growth if it has one part in this many of the average interval's. A cache that was full early
/// on still gains a few bytes.
const UNEVENNESS: i64 = 4;

/// What a leak gains in an interval at least: less is within the noise of a running program.
const INTERVAL_BYTES: i64 = 4 << 10;

/// A runtime fills tables of its own for as long as it warms up, and a pool takes on a member or two. So a pile in which
/// nothing is the program's, or one that gained less than a crowd, needs this many times the bytes.
const DOUBT: i64 = 8;

/// Below one part in this many of the live heap, a pile is trivial, unless it is known to keep a crowd for good.
const TRIVIAL_PART: i64 = 1000;

/// So many more objects in each interval are no accident, however big the heap is.
const STEADY_OBJECTS: i64 = 100;

/// In the order of rows, the program's bytes weigh so many times those of a library or the runtime.
pub(super) const OWN_WEIGHT: i64 = 4;

/// Objects that a program may keep on purpose after their use are the first suspects from this size and part of the heap on.
const IDLE_BYTES: i64 = 64 << 10;
const IDLE_PART: i64 = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Tsify)]
#[serde(rename_all = "lowercase", rename = "LeakVerdict")]
pub enum Verdict {
    /// Something keeps growing through three or more heaps, or an object that its runtime has finished with holds real
    /// memory.
    Leak,
    /// Something grew, and these heaps cannot tell whether it is a leak. Two never can.
    Grew,
    None,
    /// One heap.
    Unknown,
}

/// In the order of the rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum LeakKind {
    /// Its runtime has finished with it.
    Finished,
    /// It keeps growing.
    Leak,
    /// It grew between two heaps, or through more in a way that a healthy program could too.
    Grew,
    /// It is big, in one heap or among chosen objects.
    Suspect,
    /// It grew, but only at the end, or in a place that has a bound.
    Once,
    /// It grew, and then stopped.
    Levelled,
    /// Only soft references keep it.
    Soft,
    Trivial,
}

impl LeakKind {
    pub fn is_leak(self) -> bool {
        self <= Self::Leak
    }
}

/// `None` unless the last amount is above the first. It keeps growing if it grew in the last interval, and in most.
pub(super) fn trend(amounts: impl Iterator<Item = i64> + Clone) -> Option<LeakKind> {
    let (first, last) =
        (amounts.clone().next()?, amounts.clone().last().filter(|&last| Some(last) > amounts.clone().next())?);
    let intervals = amounts.clone().count() as i64 - 1;
    let grew =
        amounts.clone().zip(amounts.skip(1)).map(|(from, to)| UNEVENNESS * intervals * (to - from) >= last - first);
    Some(match (grew.clone().last()?, 2 * grew.filter(|&grew| grew).count() as i64 > intervals) {
        _ if intervals == 1 => LeakKind::Grew,
        (true, true) => LeakKind::Leak,
        (true, false) => LeakKind::Once,
        (false, _) => LeakKind::Levelled,
    })
}

#[derive(Clone, Copy, Default)]
pub(super) struct Evidence {
    /// `None` if it did not grow.
    pub trend: Option<LeakKind>,
    pub ambiguity: Option<Ambiguity>,
    pub is_flagged: bool,
    /// Gained; in one heap, held.
    pub bytes: i64,
    /// Objects, or `None` for a buffer.
    pub count: Option<i64>,
    /// Objects that were born in one interval and outlived the next; in a sampled heap, the samples.
    pub survivors: u64,
    /// Whether the program has a name or a type in it.
    pub is_own: bool,
}

impl Evidence {
    /// `intervals` is 0 for one heap.
    pub fn is_trivial(self, intervals: i64, live_bytes: i64) -> bool {
        let doubt = |is_sure: bool| if is_sure { 1 } else { DOUBT };
        if intervals == 0 {
            return self.bytes * TRIVIAL_PART < live_bytes * doubt(self.is_own && self.count > Some(1));
        }
        let is_crowd = self.count.is_none_or(|count| count >= CROWD as i64);
        let keeps_crowd = self.survivors >= CROWD || self.count >= Some(STEADY_OBJECTS * intervals);
        self.bytes < INTERVAL_BYTES * intervals * doubt(self.is_own && is_crowd)
            || self.bytes * TRIVIAL_PART < live_bytes && !(self.is_own && keeps_crowd)
    }

    /// Whether it is flagged objects that their runtime has finished with, and they hold real memory.
    pub fn is_finished(self, live_bytes: i64) -> bool {
        self.is_flagged && self.bytes * TRIVIAL_PART >= live_bytes
    }

    /// Whether it is flagged objects, and more than a page's templates and spare rows usually come to.
    pub fn is_much_idle(self, live_bytes: i64) -> bool {
        self.is_flagged && self.bytes >= IDLE_BYTES.max(live_bytes / IDLE_PART)
    }

    pub fn weight(self) -> i64 {
        self.bytes * if self.is_own { OWN_WEIGHT } else { 1 }
    }
}
