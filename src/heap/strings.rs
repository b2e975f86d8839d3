//! Questions about the contents of strings, which are read from the file as they are needed.

use std::hash::BuildHasher;

use fixedbitset::FixedBitSet;
use hashbrown::{DefaultHashBuilder, HashMap};

use super::{Heap, ObjectId, Role};
use crate::base::error::Result;
use crate::base::limits::MAX_COMPARED_CHARS;
use crate::base::memory;
use crate::base::steps::{Pace, in_chunks};

/// Between pauses, counted in bytes of text, with a price for each read.
const WORK_PER_STEP: usize = 1 << 18;
const WORK_PER_READ: usize = 256;

/// An object, its hash and its slots; and a row with its place in the table, both of which double.
const STRING_BYTES: u64 = 16;
const DUPLICATE_BYTES: u64 = 96;

/// Strings with the same contents.
#[derive(Clone, Copy, Debug)]
pub struct Duplicates {
    pub first: ObjectId,
    pub count: u64,
    /// What all but the first retain.
    pub wasted_bytes: u64,
}

impl Heap {
    /// Gives the start of every string's text, in the order of the objects.
    pub async fn each_string(&self, pace: &Pace, visit: &mut dyn FnMut(ObjectId, &str)) {
        let mut work = 0;
        for object in self.nodes() {
            work += 1;
            if self.habit(object).role == Role::Text && self.is_listed(object) {
                let text = self.text(object, MAX_COMPARED_CHARS);
                work += WORK_PER_READ + text.as_ref().map_or(0, String::len);
                text.inspect(|text| visit(object, text));
            }
            if work >= WORK_PER_STEP {
                work = 0;
                pace.pause(f64::from(object.0) / self.node_count() as f64).await;
            }
        }
    }

    /// Strings count as equal when their texts and sizes are: a recording may keep only the start of a long one.
    pub fn is_copy_of(&self, object: ObjectId, text: &str, (original, original_text): (ObjectId, &str)) -> bool {
        text == original_text && self.shallow_bytes(object) == self.shallow_bytes(original)
    }

    /// In the order of their first copies. Strings too long to be compared are left out.
    pub async fn duplicate_strings(&self, pace: &Pace) -> Result<Vec<Duplicates>> {
        let strings = self.census().types().filter(|totals| totals.role == Role::Text);
        let count = strings.map(|totals| totals.tally.count).sum::<u64>().min(self.node_count() as u64);
        memory::need(count * STRING_BYTES)?;
        let hasher = DefaultHashBuilder::default();
        let (mut objects, mut hashes) = (Vec::with_capacity(count as usize), Vec::with_capacity(count as usize));
        self.each_string(&pace.part(0.0, 0.9), &mut |object, text| {
            if text.len() < MAX_COMPARED_CHARS || text.chars().count() < MAX_COMPARED_CHARS {
                objects.push(object);
                hashes.push(hasher.hash_one((text, self.shallow_bytes(object))));
            }
        })
        .await;

        // Most strings are unique; two bits for each of many slots keep them out of the table.
        let slots = hashes.len().saturating_mul(16).max(1);
        let slot = |hash: u64| (hash % slots as u64) as usize;
        let (mut met, mut met_again) = (FixedBitSet::with_capacity(slots), FixedBitSet::with_capacity(slots));
        in_chunks(hashes.len(), &pace.part(0.9, 0.93), &mut |range| {
            met_again.extend(hashes[range].iter().map(|&hash| slot(hash)).filter(|&slot| met.put(slot)));
        })
        .await;
        memory::need(met_again.count_ones(..) as u64 * DUPLICATE_BYTES)?;
        let (mut all, mut by_hash) = (Vec::new(), HashMap::new());
        in_chunks(hashes.len(), &pace.part(0.93, 1.0), &mut |range| {
            for index in range.filter(|&index| met_again.contains(slot(hashes[index]))) {
                let place = *by_hash.entry(hashes[index]).or_insert_with(|| {
                    all.push(Duplicates { first: objects[index], count: 0, wasted_bytes: 0 });
                    all.len() - 1
                });
                let copies = &mut all[place];
                copies.wasted_bytes += if copies.count > 0 { self.kept_bytes(objects[index]) } else { 0 };
                copies.count += 1;
            }
        })
        .await;
        all.retain(|copies| copies.count > 1);
        Ok(all)
    }
}
