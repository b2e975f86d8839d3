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

/// Reading a string takes up to this much for each character: as it is in the file, and as it is decoded.
const READ_BYTES_PER_CHAR: u64 = 8;

/// Strings with the same contents.
#[derive(Clone, Copy, Debug)]
pub struct Duplicates {
    pub first: ObjectId,
    pub count: u64,
    /// What all but the first retain.
    pub wasted_bytes: u64,
}

pub struct DuplicateList {
    /// In the order of their first copies.
    pub all: Vec<Duplicates>,
    /// Strings that the recording cut, or that are too long for the memory limit. Nothing says which are equal.
    pub uncompared: u64,
}

impl Heap {
    /// Gives the start of every string's text, in the order of the objects.
    pub async fn each_string(&self, pace: &Pace, visit: &mut dyn FnMut(ObjectId, &str)) {
        self.each_string_up_to(MAX_COMPARED_CHARS, pace, visit).await;
    }

    /// Gives every string's text if all of it is known, and otherwise `None`.
    async fn each_whole_string(&self, pace: &Pace, visit: &mut dyn FnMut(ObjectId, Option<&str>)) {
        let max_chars = max_read_chars();
        let mut visit_if_whole =
            |object, text: &str| visit(object, Some(text).filter(|text| self.is_whole(object, text, max_chars)));
        self.each_string_up_to(max_chars, pace, &mut visit_if_whole).await;
    }

    fn is_whole(&self, object: ObjectId, text: &str, max_chars: usize) -> bool {
        !self.is_cut(object) && (text.len() < max_chars || text.chars().count() < max_chars)
    }

    async fn each_string_up_to(&self, max_chars: usize, pace: &Pace, visit: &mut dyn FnMut(ObjectId, &str)) {
        let mut work = 0;
        for object in self.nodes() {
            work += 1;
            if self.habit(object).role == Role::Text && self.is_listed(object) {
                let text = self.text(object, max_chars);
                work += WORK_PER_READ + text.as_ref().map_or(0, String::len);
                text.inspect(|text| visit(object, text));
            }
            if work >= WORK_PER_STEP {
                work = 0;
                pace.pause(f64::from(object.0) / self.node_count() as f64).await;
            }
        }
    }

    /// The strings that equal this one, itself included.
    pub async fn copies_of(&self, original: ObjectId, pace: &Pace) -> Option<Vec<ObjectId>> {
        let (wanted, mut copies) = (self.text(original, max_read_chars())?, Vec::new());
        // One more character tells a longer string from it.
        let max_chars = wanted.chars().count() + 1;
        self.each_string_up_to(max_chars, pace, &mut |object, text| {
            copies.extend((text == wanted && self.is_whole(object, text, max_chars)).then_some(object));
        })
        .await;
        Some(copies)
    }

    pub async fn duplicate_strings(&self, pace: &Pace) -> Result<DuplicateList> {
        let strings = self.census().types().filter(|totals| totals.role == Role::Text);
        let count = strings.map(|totals| totals.tally.count).sum::<u64>().min(self.node_count() as u64);
        memory::need(count * STRING_BYTES)?;
        let hasher = DefaultHashBuilder::default();
        let (mut objects, mut hashes) = (Vec::with_capacity(count as usize), Vec::with_capacity(count as usize));
        let mut uncompared = 0;
        self.each_whole_string(&pace.part(0.0, 0.9), &mut |object, text| match text {
            Some(text) => {
                objects.push(object);
                hashes.push(hasher.hash_one(text));
            }
            None => uncompared += 1,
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
        Ok(DuplicateList { all, uncompared })
    }
}

fn max_read_chars() -> usize {
    (memory::free_bytes().max(memory::SMALL_BYTES) / READ_BYTES_PER_CHAR).min(i32::MAX as u64) as usize
}
