//! From the ids that a file gives its objects to their places in the columns.

use super::ObjectId;
use super::column::{Wide, held, in_chunks, in_chunks_backward};
use crate::steps::Pace;

/// For the millions of look-ups of a load. References mostly point nearby, so a sorted table beats a hash table.
pub(super) struct AddressIndex {
    /// The low half of each id's distance from `lowest`, which saves a look at the ids, and its object. In order of id.
    sorted: Vec<[u32; 2]>,
    /// Where each stretch of `1 << shift` addresses starts in `sorted`.
    first_in_bucket: Vec<u32>,
    lowest: u64,
    shift: u32,
}

impl AddressIndex {
    pub const BYTES_PER_OBJECT: u64 = 10;

    pub async fn new(ids: &Wide, pace: &Pace) -> Self {
        let (mut lowest, mut highest) = (u64::MAX, 0);
        in_chunks(ids.len(), &pace.part(0.0, 0.1), &mut |range| {
            range.map(|object| ids.get(object)).for_each(|id| (lowest, highest) = (lowest.min(id), highest.max(id)));
        })
        .await;
        let span = highest.saturating_sub(lowest);
        let shift = (span / (ids.len() as u64 / 2 + 2)).checked_ilog2().map_or(0, |bits| bits + 1);
        let bucket = |object: usize| ((ids.get(object) - lowest) >> shift) as usize;

        let mut first_in_bucket = vec![0; (span >> shift) as usize + 2];
        in_chunks(ids.len(), &pace.part(0.1, 0.3), &mut |range| {
            range.for_each(|object| first_in_bucket[bucket(object)] += 1)
        })
        .await;
        in_chunks(first_in_bucket.len() - 1, &pace.part(0.3, 0.35), &mut |range| {
            range.for_each(|index| first_in_bucket[index + 1] += first_in_bucket[index]);
        })
        .await;
        let mut sorted = vec![[0; 2]; ids.len()];
        in_chunks_backward(ids.len(), &pace.part(0.35, 0.7), &mut |range| {
            for object in range.rev() {
                first_in_bucket[bucket(object)] -= 1;
                sorted[first_in_bucket[bucket(object)] as usize] = [(ids.get(object) - lowest) as u32, object as u32];
            }
        })
        .await;
        in_chunks(first_in_bucket.len() - 1, &pace.part(0.7, 1.0), &mut |range| {
            for index in range {
                let objects = &mut sorted[first_in_bucket[index] as usize..first_in_bucket[index + 1] as usize];
                if objects.len() > 1 {
                    objects.sort_unstable_by_key(|&[_, object]| (ids.get(object as usize), object));
                }
            }
        })
        .await;
        Self { sorted, first_in_bucket, lowest, shift }
    }

    /// The first object with this id.
    #[inline]
    pub fn find(&self, ids: &Wide, id: u64) -> Option<ObjectId> {
        let distance = id.checked_sub(self.lowest)?;
        let &[start, end] = self.first_in_bucket.get(usize::try_from(distance >> self.shift).ok()?..)?.first_chunk()?;
        let entries = &self.sorted[start as usize..end as usize];
        let found = if self.shift <= u32::BITS {
            let low = distance as u32;
            entries.get(entries.partition_point(|entry| entry[0] < low)).filter(|entry| entry[0] == low)
        } else {
            let id_of = |entry: &[u32; 2]| ids.get(entry[1] as usize);
            entries.get(entries.partition_point(|entry| id_of(entry) < id)).filter(|entry| id_of(entry) == id)
        };
        found.map(|entry| ObjectId(entry[1]))
    }

    pub fn held_bytes(&self) -> u64 {
        held(&self.sorted) + held(&self.first_in_bucket)
    }
}

const ZONE_OBJECTS: usize = 4096;

/// For the few look-ups of a question: the lowest and highest id of each block of objects, which costs next to nothing.
#[derive(Default)]
pub(super) struct Zones(Vec<(u64, u64)>);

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
