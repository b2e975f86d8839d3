//! From the ids that a file gives its objects to their places in the columns.

use super::column::Wide;
use super::ranking::sort_by_rank;
use crate::base::steps::{Pace, in_chunks};
use crate::heap::ObjectId;

/// Set on the count of a bucket whose objects are listed in `scattered`.
const SCATTERED: u32 = 1 << 31;

/// For the millions of look-ups of a load. Dumps mostly list objects by rising address, so the objects of a stretch of
/// addresses are mostly a stretch of the columns, and need no table of their own.
pub(in crate::heap) struct AddressIndex {
    /// For each stretch of `1 << shift` addresses, its first object or place in `scattered`, and its count.
    buckets: Vec<[u32; 2]>,
    /// In order of id.
    scattered: Vec<u32>,
    lowest: u64,
    shift: u32,
}

impl AddressIndex {
    /// Three times as many if the objects are in no order.
    pub const BYTES_PER_OBJECT: u64 = 2;

    pub async fn new(ids: &Wide, pace: &Pace) -> Self {
        let (mut lowest, mut highest) = (u64::MAX, 0);
        in_chunks(ids.len(), &pace.part(0.0, 0.2), &mut |range| {
            range.map(|object| ids.get(object)).for_each(|id| (lowest, highest) = (lowest.min(id), highest.max(id)));
        })
        .await;
        let span = highest.saturating_sub(lowest);
        let shift = (span / (ids.len() as u64 / 4 + 2)).checked_ilog2().map_or(0, |bits| bits + 1);
        let bucket = |object: usize| ((ids.get(object) - lowest) >> shift) as usize;

        let mut buckets = vec![[0; 2]; (span >> shift) as usize + 1];
        in_chunks(ids.len(), &pace.part(0.2, 0.6), &mut |range| {
            for object in range {
                let [first, count] = &mut buckets[bucket(object)];
                if *count == 0 {
                    *first = object as u32;
                } else if *first + *count != object as u32 || ids.get(object) < ids.get(object - 1) {
                    *count |= SCATTERED;
                }
                *count += 1;
            }
        })
        .await;
        let mut total = 0;
        in_chunks(buckets.len(), &pace.part(0.6, 0.65), &mut |range| {
            for [first, count] in buckets[range].iter_mut().filter(|bucket| bucket[1] & SCATTERED != 0) {
                total += *count & !SCATTERED;
                *first = total;
            }
        })
        .await;
        let mut scattered = vec![0; total as usize];
        in_chunks(if total == 0 { 0 } else { ids.len() }, &pace.part(0.65, 0.9), &mut |range| {
            for object in range {
                if let [first, (SCATTERED..)] = &mut buckets[bucket(object)] {
                    *first -= 1;
                    scattered[*first as usize] = object as u32;
                }
            }
        })
        .await;
        in_chunks(buckets.len(), &pace.part(0.9, 1.0), &mut |range| {
            for &[first, count] in buckets[range].iter().filter(|bucket| bucket[1] & SCATTERED != 0) {
                let objects = &mut scattered[first as usize..][..(count & !SCATTERED) as usize];
                sort_by_rank(objects, &|object| (ids.get(object as usize), object));
            }
        })
        .await;
        Self { buckets, scattered, lowest, shift }
    }

    /// The first object with this id.
    #[inline]
    pub fn find(&self, ids: &Wide, id: u64) -> Option<ObjectId> {
        let distance = id.checked_sub(self.lowest)?;
        let &[first, count] = self.buckets.get(usize::try_from(distance >> self.shift).ok()?)?;
        let object_at = |place: u32| if count & SCATTERED == 0 { place } else { self.scattered[place as usize] };
        // Within a narrow bucket the low halves decide, which saves a look at the high ones.
        let is_narrow = self.shift <= u32::BITS;
        let key_at = |place: u32| match object_at(place) as usize {
            object if is_narrow => ids.low[object].wrapping_sub(self.lowest as u32).into(),
            object => ids.get(object),
        };
        let key = if is_narrow { distance & u64::from(u32::MAX) } else { id };
        let (mut place, mut left) = (first, count & !SCATTERED);
        while left > 1 {
            place += if key_at(place + left / 2 - 1) < key { left / 2 } else { 0 };
            left -= left / 2;
        }
        (left == 1 && key_at(place) == key).then(|| ObjectId(object_at(place)))
    }
}

const ZONE_OBJECTS: usize = 4096;

/// For the few look-ups of a question: the lowest and highest id of each block of objects, which costs next to nothing.
#[derive(Default)]
pub(in crate::heap) struct Zones(Vec<(u64, u64)>);

impl Zones {
    pub async fn new(ids: &Wide, pace: &Pace) -> Self {
        let mut zones = vec![(u64::MAX, 0); ids.len().div_ceil(ZONE_OBJECTS)];
        in_chunks(ids.len(), pace, &mut |range| {
            for object in range {
                let zone = &mut zones[object / ZONE_OBJECTS];
                *zone = (zone.0.min(ids.get(object)), zone.1.max(ids.get(object)));
            }
        })
        .await;
        Self(zones)
    }

    pub fn find(&self, ids: &Wide, id: u64) -> Option<ObjectId> {
        let blocks = ids.low.chunks(ZONE_OBJECTS).zip(&self.0).enumerate();
        blocks
            .filter(|(_, (low, zone))| (zone.0..=zone.1).contains(&id) && low.contains(&(id as u32)))
            .flat_map(|(block, (low, _))| block * ZONE_OBJECTS..block * ZONE_OBJECTS + low.len())
            .find(|&object| ids.get(object) == id)
            .map(|object| ObjectId(object as u32))
    }
}
