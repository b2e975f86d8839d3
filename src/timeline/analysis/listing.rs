//! Any page of a sorted list of slices, without holding the list.
//!
//! One scan counts the slices in buckets of their sort key. A page is then found in the few buckets that hold it, and
//! for an order by time only their stretch of the trace is read. A crowded bucket is first counted again, more finely.

use std::collections::BinaryHeap;
use std::ops::Range;

use super::{LaneId, SliceSet};
use crate::base::steps::Pace;
use crate::timeline::{Slice, TimeRange};

const BUCKETS_LOG2: u32 = 14;

/// The most slices before a page that are sorted along with it.
const MAX_PASSED_OVER: u64 = 1 << 14;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize, tsify::Tsify)]
#[serde(rename_all = "camelCase")]
pub enum SliceOrder {
    /// Longer first at one start, so parents come before their children.
    #[default]
    Start,
    /// The reverse of `Start`.
    Latest,
    /// Shorter first at one end, so children come before their parents.
    End,
    /// Earlier first at one length.
    Longest,
    Shortest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Listed {
    pub lane: LaneId,
    pub slice: Slice,
}

/// The slices of a scope that pass a test, in an order. Remaining ties go by track and lane.
pub struct Listing<'a> {
    pub scope: &'a SliceSet<'a>,
    pub test: &'a dyn Fn(&Slice) -> bool,
    pub order: SliceOrder,
}

/// How many of a listing's slices come before each bucket of keys.
#[derive(Debug)]
pub struct Ranks {
    first_key: u128,
    shift: u32,
    /// With one more entry for the end of the last bucket.
    before: Vec<u64>,
}

impl Ranks {
    pub fn total(&self) -> u64 {
        self.before[self.before.len() - 1]
    }

    fn bucket_at(&self, rank: u64) -> usize {
        self.before.partition_point(|&before| before <= rank) - 1
    }

    fn first_key_of(&self, bucket: usize) -> u128 {
        self.first_key + ((bucket as u128) << self.shift)
    }
}

/// A slice's place in the whole order, then where it is kept.
type Entry = (u128, LaneId, u32, usize);

impl Listing<'_> {
    /// Every time and length in the trace is less than `1 << time_bits`.
    fn time_bits(&self) -> u32 {
        i64::BITS - self.scope.timeline.duration_ns().leading_zeros()
    }

    #[inline]
    fn key(&self, slice: &Slice, time_bits: u32) -> u128 {
        let falling = |time_ns: i64| !time_ns & !(-1 << time_bits);
        let (major, minor) = match self.order {
            SliceOrder::Start | SliceOrder::Latest => (slice.start_ns, falling(slice.end_ns)),
            SliceOrder::End => (slice.end_ns, falling(slice.start_ns)),
            SliceOrder::Longest => (falling(slice.duration_ns()), slice.start_ns),
            SliceOrder::Shortest => (slice.duration_ns(), slice.start_ns),
        };
        (major as u128) << time_bits | minor as u128
    }

    /// Visits the listed slices whose key is in `keys`.
    async fn scan(&self, keys: Range<u128>, pace: &Pace, visit: &mut dyn FnMut(u128, LaneId, &Slice)) {
        let (time_bits, whole) = (self.time_bits(), self.scope.range);
        let (first_ns, last_ns) = ((keys.start >> time_bits) as i64, (keys.end.saturating_sub(1) >> time_bits) as i64);
        let range = match self.order {
            // Slices that start before the scope, or end after it, are found where they cross its edge.
            SliceOrder::Start | SliceOrder::Latest | SliceOrder::End => TimeRange {
                from: (first_ns - 1).max(whole.from).min(whole.to.saturating_sub(1)),
                to: last_ns.max(whole.from).saturating_add(1).min(whole.to),
            },
            SliceOrder::Longest | SliceOrder::Shortest => whole,
        };
        let range = if whole.from < whole.to { range } else { whole };
        let mut report = |lane, slice: &Slice| {
            if (self.test)(slice) {
                let key = self.key(slice, time_bits);
                if keys.contains(&key) {
                    visit(key, lane, slice);
                }
            }
        };
        self.scope.scan_range(range, pace, &mut |lane, task| task.for_each(|slice, _| report(lane, slice))).await;
    }

    /// Counts the whole listing. The result serves every page of it.
    pub async fn ranks(&self, pace: &Pace) -> Ranks {
        self.count(0, 2 * self.time_bits(), 0, pace).await
    }

    async fn count(&self, first_key: u128, key_bits: u32, before_first: u64, pace: &Pace) -> Ranks {
        let shift = key_bits.saturating_sub(BUCKETS_LOG2);
        let mut before = vec![0; (1 << (key_bits - shift)) + 1];
        let keys = first_key..first_key + (1 << key_bits);
        self.scan(keys, pace, &mut |key, _, _| before[((key - first_key) >> shift) as usize + 1] += 1).await;
        before[0] = before_first;
        (1..before.len()).for_each(|bucket| before[bucket] += before[bucket - 1]);
        Ranks { first_key, shift, before }
    }

    /// The keys of the bucket that holds `rank`, made small if it can be, and the number of slices before them.
    async fn locate(&self, ranks: &Ranks, rank: u64, pace: &Pace) -> (Range<u128>, u64) {
        let mut finer = None;
        loop {
            let ranks = finer.as_ref().unwrap_or(ranks);
            let bucket = ranks.bucket_at(rank);
            let (first_key, before) = (ranks.first_key_of(bucket), ranks.before[bucket]);
            if rank - before <= MAX_PASSED_OVER || ranks.shift == 0 {
                return (first_key..ranks.first_key_of(bucket + 1), before);
            }
            finer = Some(self.count(first_key, ranks.shift, before, pace).await);
        }
    }

    pub async fn page(&self, ranks: &Ranks, wanted: Range<u64>, pace: &Pace) -> Vec<Listed> {
        let from_back = |rank| ranks.total().saturating_sub(rank);
        let wanted =
            if self.order == SliceOrder::Latest { from_back(wanted.end)..from_back(wanted.start) } else { wanted };
        let end = wanted.end.min(ranks.total());
        if wanted.start >= end {
            return Vec::new();
        }
        let (first_keys, before) = self.locate(ranks, wanted.start, &pace.part(0.0, 0.0)).await;
        let keys = first_keys.start..ranks.first_key_of(ranks.bucket_at(end - 1) + 1);
        let (mut least, mut kept) = (BinaryHeap::<Entry>::new(), Vec::new());
        self.scan(keys, pace, &mut |key, lane, slice| {
            // Equal slices in one lane either nest or, having no length, follow each other.
            let child_first = self.order == SliceOrder::End && slice.duration_ns() > 0;
            let place = if child_first { !slice.ordinal } else { slice.ordinal };
            if (kept.len() as u64) < end - before {
                least.push((key, lane, place, kept.len()));
                kept.push(*slice);
            } else if let Some(mut last) = least.peek_mut().filter(|last| (key, lane, place, 0) < **last) {
                kept[last.3] = *slice;
                *last = (key, lane, place, last.3);
            }
        })
        .await;
        let last_first = std::iter::from_fn(|| least.pop()).take((end - wanted.start) as usize);
        let mut page: Vec<_> = last_first.map(|(_, lane, _, index)| Listed { lane, slice: kept[index] }).collect();
        if self.order != SliceOrder::Latest {
            page.reverse();
        }
        page
    }

    /// In [`SliceOrder::Start`], how many slices come before this one, which need not be listed itself.
    pub async fn rank_of(&self, ranks: &Ranks, sought: Listed, pace: &Pace) -> u64 {
        let place = (self.key(&sought.slice, self.time_bits()), sought.lane, sought.slice.ordinal);
        let bucket = (place.0 >> ranks.shift) as usize;
        let mut rank = ranks.before[bucket];
        let mut count = |key, lane, slice: &Slice| rank += u64::from((key, lane, slice.ordinal) < place);
        self.scan(ranks.first_key_of(bucket)..place.0 + 1, pace, &mut count).await;
        rank
    }

    /// In [`SliceOrder::Start`] or [`SliceOrder::End`], how many slices come before `time_ns`.
    pub async fn rank_at(&self, ranks: &Ranks, time_ns: i64, pace: &Pace) -> u64 {
        if time_ns > self.scope.timeline.duration_ns() {
            return ranks.total();
        }
        let key = (time_ns.max(0) as u128) << self.time_bits();
        let bucket = (key >> ranks.shift) as usize;
        let mut rank = ranks.before[bucket];
        self.scan(ranks.first_key_of(bucket)..key, pace, &mut |_, _, _| rank += 1).await;
        rank
    }
}
