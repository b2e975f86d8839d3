//! Growth through three or more heaps that a leak and a healthy program would both show.

use super::weigh::{CROWD, LeakKind};

/// Why a pile that keeps growing is only said to have grown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ambiguity {
    /// The file has the capacity of a table and none of its entries, as for a V8 `Map` of small integers.
    HiddenFill,
    /// It lost old members in the last interval and none before, as a cache does on becoming full.
    Evicting,
    /// Only a stack holds it, and it is another object in each heap.
    Temporary,
    /// Its members do not retain what grew, and another pile leaks.
    Shared,
}

impl Ambiguity {
    pub fn sentence(self) -> &'static str {
        match self {
            Self::HiddenFill => "The file does not say how full it is, so only more rounds tell a leak from a cache.",
            Self::Evicting => "It has begun to drop old ones, as a full cache does.",
            Self::Temporary => "It is another object in each heap, and may be a temporary.",
            Self::Shared => "Others hold that memory too, so it may follow from the leak.",
        }
    }
}

/// How a table of which only the capacity is known makes room.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Table {
    /// By half again. As a queue, its capacity wanders by less than that.
    List,
    /// By doubling. Deleted entries keep their slots, so it may double once more after it has stopped filling.
    Hashed,
}

/// A gain of less than so many percent is no leap of any table.
const LEAP_PERCENT: i64 = 40;

/// A hashed table that is so many times as big has doubled twice.
const TWO_DOUBLINGS: i64 = 3;

/// What the sizes of `count` tables together say of their contents, given the `trend` of the sizes. `None` if nothing.
pub(super) fn trend_of_contents(table: Table, count: i64, sizes: &[i64], trend: LeakKind) -> Option<LeakKind> {
    let (heaps, last) = (sizes.len(), sizes[sizes.len() - 1]);
    // The heaps up to the one that shows the last leap.
    let until_leap = 1 + sizes.iter().position(|&size| size * (100 + LEAP_PERCENT) > last * 100)?;
    // Contents that gain the same in each round would have needed another leap by now.
    let is_settled = 2 * heaps >= until_leap * if table == Table::List { 3 } else { 4 };
    let still_leaps = trend == LeakKind::Leak && (count > 1 || until_leap == heaps);
    match table {
        // The leaps of many lists even out.
        Table::List if count > 1 => Some(trend),
        _ if is_settled => Some(LeakKind::Levelled),
        Table::List => still_leaps.then_some(trend),
        Table::Hashed => (still_leaps && last >= TWO_DOUBLINGS * sizes[1]).then_some(trend),
    }
}

/// Losses below one part in this many, of the newcomers or of later losses, are objects that happened to be in use.
const CHANCE_PART: i64 = 8;

/// From a pile's members in the last three heaps, and those that were born in the two intervals between.
pub(super) fn has_begun_to_evict(counts: [i64; 3], born: [i64; 2]) -> bool {
    let gained = [counts[1] - counts[0], counts[2] - counts[1]];
    let [lost_before, lost] = [born[0] - gained[0], born[1] - gained[1]];
    gained[1] < gained[0] && lost >= CROWD as i64 && lost * CHANCE_PART >= born[1] && lost > lost_before * CHANCE_PART
}

/// Members that retain less than one part in this many of their pile's bytes share the rest with others.
const SHARED_PART: u64 = 8;

pub(super) fn is_shared(retained_bytes: u64, bytes: u64) -> bool {
    retained_bytes * SHARED_PART < bytes
}
