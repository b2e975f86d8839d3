//! What the verdict says of one leak.

use super::ambiguity::Ambiguity;
use super::blame::Blame;
use super::weigh::{LeakKind, Verdict};
use crate::heap::{Heap, ObjectId, Tally};

/// Nobody reads further, and each has to be blamed.
pub(super) const MAX_PILES: usize = 200;

/// Which objects are looked at.
#[derive(Clone, Copy)]
pub enum Population<'a> {
    Whole,
    /// What has been added through these earlier heaps, of which there is at least one. Oldest first.
    Since(&'a [&'a Heap]),
    Objects(&'a [ObjectId]),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LeakMembers {
    Groups(Vec<usize>),
    /// The backing stores and entries of the groups' collections.
    Machinery(Vec<usize>),
    Flagged(Vec<usize>),
    /// All of the example's type.
    Type,
}

#[derive(Clone, Debug)]
pub struct Leak {
    pub kind: LeakKind,
    /// Why three heaps leave its kind in doubt.
    pub ambiguity: Option<Ambiguity>,
    pub members: LeakMembers,
    pub example: ObjectId,
    /// For each heap that was weighed, the members, and the bytes of all that belongs to the pile.
    pub history: Vec<Tally>,
    /// What the members retain.
    pub retained_bytes: Option<u64>,
    /// `None` where the example's chain has to speak for itself.
    pub blame: Option<Blame>,
    pub known_leak: Option<&'static str>,
    /// The number of threads that it is spread over, or 0.
    pub threads: u64,
}

impl Leak {
    /// With nothing known of its chain.
    pub(super) fn new(kind: LeakKind, members: LeakMembers, example: ObjectId, history: Vec<Tally>) -> Self {
        let (ambiguity, retained_bytes, blame, known_leak) = (None, None, None, None);
        Self { kind, ambiguity, members, example, history, retained_bytes, blame, known_leak, threads: 0 }
    }

    pub fn now(&self) -> Tally {
        self.history.last().copied().unwrap_or_default()
    }
}

pub struct Findings {
    pub verdict: Verdict,
    /// Likeliest first.
    pub leaks: Vec<Leak>,
    pub live_bytes: u64,
    /// The most that a trivial pile which keeps growing gains in an interval.
    pub creep_bytes: u64,
    /// The chains of all objects did not fit, or cannot be compared, so each row is a whole type.
    pub is_by_type: bool,
}
