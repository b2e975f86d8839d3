//! A slice as readers see it, and ranges of time.

use crate::timeline::{ArgsId, LabelId};

/// From `from` up to, but not including, `to`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimeRange {
    pub from: i64,
    pub to: i64,
}

impl TimeRange {
    pub const ALL: Self = Self { from: i64::MIN, to: i64::MAX };

    /// The least range that holds both.
    pub fn union(self, other: Self) -> Self {
        Self { from: self.from.min(other.from), to: self.to.max(other.to) }
    }

    /// Whether some of the slice lies in the range. One of no length does if its moment does.
    #[inline]
    pub fn touches(self, slice: &Slice) -> bool {
        slice.start_ns < self.to && (slice.end_ns > self.from || slice.start_ns >= self.from)
    }

    /// The length of a touching slice's part within the range.
    #[inline]
    pub fn clip(self, slice: &Slice) -> i64 {
        slice.end_ns.min(self.to) - slice.start_ns.max(self.from)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Slice {
    pub start_ns: i64,
    /// For an unfinished slice, the end of its file.
    pub end_ns: i64,
    /// The time outside its children.
    pub self_ns: i64,
    pub args: ArgsId,
    pub label: LabelId,
    pub depth: u32,
    /// Its place in the lane, by start.
    pub ordinal: u32,
    pub unfinished: bool,
}

impl Slice {
    #[inline]
    pub fn duration_ns(&self) -> i64 {
        self.end_ns - self.start_ns
    }
}
