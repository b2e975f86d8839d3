//! From the ids that a file gives its objects to their places in the columns.

use super::ObjectId;
use super::column::{Wide, held};

/// For the millions of look-ups of a load. References mostly point nearby, so a sorted table beats a hash table.
pub(super) struct AddressIndex {
    sorted: Vec<u32>,
    /// Where each stretch of `1 << shift` addresses starts in `sorted`.
    first_in_bucket: Vec<u32>,
    lowest: u64,
    shift: u32,
}

impl AddressIndex {
    pub const BYTES_PER_OBJECT: u64 = 6;

    pub fn new(ids: &Wide) -> Self {
        let all = || (0..ids.len()).map(|object| ids.get(object));
        let (lowest, highest) = all().fold((u64::MAX, 0), |(lowest, highest), id| (lowest.min(id), highest.max(id)));
        let span = highest.saturating_sub(lowest);
        let shift = (span / (ids.len() as u64 / 2 + 2)).checked_ilog2().map_or(0, |bits| bits + 1);
        let bucket = |id: u64| ((id - lowest) >> shift) as usize;

        let mut first_in_bucket = vec![0; (span >> shift) as usize + 2];
        all().for_each(|id| first_in_bucket[bucket(id)] += 1);
        (1..first_in_bucket.len()).for_each(|index| first_in_bucket[index] += first_in_bucket[index - 1]);
        let mut sorted = vec![0; ids.len()];
        for (object, id) in all().enumerate().rev() {
            first_in_bucket[bucket(id)] -= 1;
            sorted[first_in_bucket[bucket(id)] as usize] = object as u32;
        }
        for bounds in first_in_bucket.windows(2) {
            let objects = &mut sorted[bounds[0] as usize..bounds[1] as usize];
            objects.sort_unstable_by_key(|&object| (ids.get(object as usize), object));
        }
        Self { sorted, first_in_bucket, lowest, shift }
    }

    /// The first object with this id.
    #[inline]
    pub fn find(&self, ids: &Wide, id: u64) -> Option<ObjectId> {
        let bucket = usize::try_from(id.checked_sub(self.lowest)? >> self.shift).ok()?;
        let &[start, end] = self.first_in_bucket.get(bucket..)?.first_chunk()?;
        let objects = &self.sorted[start as usize..end as usize];
        let &object = objects.get(objects.partition_point(|&object| ids.get(object as usize) < id))?;
        (ids.get(object as usize) == id).then_some(ObjectId(object))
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
    pub fn new(ids: &Wide) -> Self {
        let mut zones = vec![(u64::MAX, 0); ids.len().div_ceil(ZONE_OBJECTS)];
        for object in 0..ids.len() {
            let zone = &mut zones[object / ZONE_OBJECTS];
            *zone = (zone.0.min(ids.get(object)), zone.1.max(ids.get(object)));
        }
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
