//! From the ids that a file gives its objects to their places in the columns, for the millions of look-ups of a load.
//!
//! Dumps mostly list objects by rising address, so the objects of a stretch of addresses are mostly a stretch of the
//! columns, and need no table of their own.

use super::column::NONE;
use super::packed::Packed;
use super::ranking::sort_by_rank;
use crate::base::steps::{Pace, in_chunks, in_chunks_backward};
use crate::heap::ObjectId;

/// Set on the first of a bucket whose objects are listed in `scattered`.
const SCATTERED: u32 = 1 << 31;

/// A heap's regions can lie gigabytes apart, so buckets come in sections of `1 << SECTION_BITS`, made only where needed.
const SECTION_BITS: u32 = 10;

/// A map of bits may have one bucket for so few objects. Past that, the ids lie too far apart for it.
const MIN_OBJECTS_PER_MAP_BUCKET: u64 = 2;
/// A bucket that is searched spans at least so many objects on average.
const OBJECTS_PER_SEARCHED_BUCKET: u64 = 8;

#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
struct Bucket {
    /// In a map of bits, one for each aligned address; otherwise the number of objects.
    members: u64,
    /// An object, or a place in `scattered`.
    first: u32,
}

pub(in crate::heap) struct AddressIndex {
    /// The first bucket of each, or `NONE`.
    sections: Vec<u32>,
    /// Each for a stretch of `1 << shift` addresses.
    buckets: Vec<Bucket>,
    /// In order of id.
    scattered: Vec<u32>,
    lowest: u64,
    shift: u32,
    /// For a map of bits, the low bits in which all ids agree. A look-up then reads its bucket and nothing else.
    aligned_bits: Option<u32>,
}

impl AddressIndex {
    /// The least that it needs. Three times as many if the objects are in no order.
    pub const BYTES_PER_OBJECT: u64 = 2;

    pub async fn new(ids: &Packed, spare_bytes: u64, pace: &Pace) -> Self {
        let (mut lowest, mut highest, mut differing) = (u64::MAX, 0, 0);
        in_chunks(ids.len(), &pace.part(0.0, 0.2), &mut |range| {
            let (first, mut bounds) = (ids.get(0), (lowest, highest, differing));
            for id in range.map(|object| ids.get(object)) {
                bounds = (bounds.0.min(id), bounds.1.max(id), bounds.2 | id ^ first);
            }
            (lowest, highest, differing) = bounds;
        })
        .await;
        let (span, count) = (highest.saturating_sub(lowest), ids.len() as u64);
        let most = (spare_bytes / 2 / size_of::<Bucket>() as u64).min(count / MIN_OBJECTS_PER_MAP_BUCKET);
        let bits = differing.trailing_zeros().min(u32::BITS);
        let (aligned_bits, shift) = (Some(bits), bits + u64::BITS.ilog2());
        let mut index =
            Self { sections: Vec::new(), buckets: Vec::new(), scattered: Vec::new(), lowest, shift, aligned_bits };
        if !index.make_buckets(ids, span, most, &pace.part(0.2, 0.3)).await {
            let per_bucket = span / (count / OBJECTS_PER_SEARCHED_BUCKET + 2);
            (index.aligned_bits, index.shift) = (None, per_bucket.checked_ilog2().map_or(0, |bits| bits + 1));
            index.make_buckets(ids, span, u64::MAX, &pace.part(0.3, 0.3)).await;
        }
        let mut previous = 0;
        in_chunks(ids.len(), &pace.part(0.3, 0.6), &mut |range| {
            for object in range {
                let id = ids.get(object);
                index.enter(object as u32, id, id > std::mem::replace(&mut previous, id));
            }
        })
        .await;
        index.list_scattered(ids, &pace.part(0.6, 1.0)).await;
        index
    }

    /// False if there would be more than `most` buckets or sections.
    async fn make_buckets(&mut self, ids: &Packed, span: u64, most: u64, pace: &Pace) -> bool {
        let (lowest, shift, last) = (self.lowest, self.shift, span >> self.shift);
        if last >> SECTION_BITS > most {
            return false;
        }
        let mut sections = vec![NONE; (last >> SECTION_BITS) as usize + 1];
        in_chunks(ids.len(), pace, &mut |range| {
            range.for_each(|object| sections[((ids.get(object) - lowest) >> shift >> SECTION_BITS) as usize] = 0);
        })
        .await;
        let whole_sections = sections.iter().filter(|&&first| first != NONE).count().saturating_sub(1) as u64;
        let count = (whole_sections << SECTION_BITS) + last % (1 << SECTION_BITS) + 1;
        if count > most {
            return false;
        }
        let used = sections.iter_mut().filter(|first| **first != NONE);
        used.zip(0u32..).for_each(|(first, number)| *first = number << SECTION_BITS);
        (self.sections, self.buckets) = (sections, vec![Bucket::default(); count as usize]);
        true
    }

    /// The bucket of the id at this distance from the lowest. Past the last bucket if there is none.
    #[inline(always)]
    fn bucket_at(&self, distance: u64) -> usize {
        let stretch = distance >> self.shift;
        let first = usize::try_from(stretch >> SECTION_BITS).ok().and_then(|section| self.sections.get(section));
        (first.copied().unwrap_or(NONE) | (stretch % (1 << SECTION_BITS)) as u32) as usize
    }

    #[inline(always)]
    fn count(&self, members: u64) -> u32 {
        if self.aligned_bits.is_some() { members.count_ones() } else { members as u32 }
    }

    #[inline(always)]
    fn enter(&mut self, object: u32, id: u64, has_risen: bool) {
        let (distance, at) = (id - self.lowest, self.bucket_at(id - self.lowest));
        let Bucket { members, first } = self.buckets[at];
        let first = match members {
            0 => object,
            _ if has_risen && first + self.count(members) == object => first,
            _ => SCATTERED,
        };
        let members = self.aligned_bits.map_or_else(|| members + 1, |bits| members | bit_of(distance, bits));
        self.buckets[at] = Bucket { members, first };
    }

    async fn list_scattered(&mut self, ids: &Packed, pace: &Pace) {
        let mut total = 0;
        in_chunks(self.buckets.len(), &pace.part(0.0, 0.1), &mut |range| {
            for at in range {
                if let Bucket { members, first: SCATTERED } = self.buckets[at] {
                    // A bucket that is searched is filled from its end.
                    let end = total + self.count(members);
                    self.buckets[at].first |= if self.aligned_bits.is_some() { total } else { end };
                    total = end;
                }
            }
        })
        .await;
        self.scattered = vec![0; total as usize];
        // Backward, so that of several objects with one id the first stays.
        in_chunks_backward(if total == 0 { 0 } else { ids.len() }, &pace.part(0.1, 0.8), &mut |range| {
            for object in range.rev() {
                let distance = ids.get(object) - self.lowest;
                let at = self.bucket_at(distance);
                let bucket = &mut self.buckets[at];
                if bucket.first & SCATTERED != 0 {
                    bucket.first -= u32::from(self.aligned_bits.is_none());
                    let before = self.aligned_bits.map_or(0, |bits| bucket.members & (bit_of(distance, bits) - 1));
                    self.scattered[((bucket.first & !SCATTERED) + before.count_ones()) as usize] = object as u32;
                }
            }
        })
        .await;
        in_chunks(
            if self.aligned_bits.is_some() { 0 } else { self.buckets.len() },
            &pace.part(0.8, 1.0),
            &mut |range| {
                for bucket in self.buckets[range].iter().filter(|bucket| bucket.first & SCATTERED != 0) {
                    let objects =
                        &mut self.scattered[(bucket.first & !SCATTERED) as usize..][..bucket.members as usize];
                    sort_by_rank(objects, &|object| (ids.get(object as usize), object));
                }
            },
        )
        .await;
    }

    /// The first object with this id.
    #[inline(always)]
    pub fn find(&self, ids: &Packed, id: u64) -> Option<ObjectId> {
        let distance = id.checked_sub(self.lowest)?;
        let bucket = *self.buckets.get(self.bucket_at(distance))?;
        let Some(bits) = self.aligned_bits else { return self.search(ids, id, bucket) };
        let bit = bit_of(distance, bits);
        (bucket.members & bit != 0 && distance.trailing_zeros() >= bits)
            .then(|| self.member(bucket, (bucket.members & (bit - 1)).count_ones()))
    }

    #[inline(always)]
    fn member(&self, Bucket { first, .. }: Bucket, rank: u32) -> ObjectId {
        let place = (first & !SCATTERED) + rank;
        ObjectId(if first & SCATTERED == 0 { place } else { self.scattered[place as usize] })
    }

    #[inline(never)]
    fn search(&self, ids: &Packed, id: u64, bucket: Bucket) -> Option<ObjectId> {
        let id_at = |rank: u32| ids.get(self.member(bucket, rank).index());
        let (mut rank, mut left) = (0, bucket.members as u32);
        while left > 1 {
            rank += if id_at(rank + left / 2 - 1) < id { left / 2 } else { 0 };
            left -= left / 2;
        }
        (left == 1 && id_at(rank) == id).then(|| self.member(bucket, rank))
    }
}

#[inline(always)]
fn bit_of(distance: u64, aligned_bits: u32) -> u64 {
    1 << ((distance >> aligned_bits) % u64::from(u64::BITS))
}
