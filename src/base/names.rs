//! Interned text: each distinct name is stored once and known by a `u32`.

use std::hash::{BuildHasher, Hasher};

use hashbrown::DefaultHashBuilder;

use crate::base::limits::MAX_NAME_BYTES;

/// Ids are dense and count from zero, which is the empty name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NameId(pub u32);

impl NameId {
    pub const EMPTY: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

const FEWEST_SLOTS: usize = 16;

/// Names that are hashed before any is placed, so that the processor waits for their slots together.
const REHASHED_AT_ONCE: usize = 64;

#[derive(Debug, Default)]
pub struct Names {
    /// All names, one after another.
    text: String,
    /// Of each name after the empty one.
    ends: Vec<usize>,
    /// A hash table with linear probing; zero is free. An id is less than their number, a power of two, and the bits
    /// above it come from the name's hash. So a new name costs one cache miss, and growing reads the text in order.
    slots: Vec<u32>,
    hasher: DefaultHashBuilder,
}

impl Names {
    /// Text past [`MAX_NAME_BYTES`] is replaced by an ellipsis.
    #[inline(never)]
    pub fn intern(&mut self, text: &str) -> NameId {
        if text.len() > MAX_NAME_BYTES {
            let kept = (0..=MAX_NAME_BYTES - '…'.len_utf8()).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0);
            return self.intern(&format!("{}…", &text[..kept]));
        }
        if self.ends.len() >= self.slots.len() / 4 * 3 && !text.is_empty() {
            self.grow();
        }
        self.search(text).unwrap_or_else(|(slot, mark)| {
            self.text.push_str(text);
            self.ends.push(self.text.len());
            self.slots[slot] = mark | self.ends.len() as u32;
            NameId(self.ends.len() as u32)
        })
    }

    #[inline(never)]
    pub fn find(&self, text: &str) -> Option<NameId> {
        if self.slots.is_empty() { text.is_empty().then_some(NameId::EMPTY) } else { self.search(text).ok() }
    }

    pub fn get(&self, id: NameId) -> &str {
        self.text.get(self.place(id)).unwrap_or_default()
    }

    /// One more than the highest id.
    pub fn count(&self) -> usize {
        self.ends.len() + 1
    }

    #[inline(always)]
    fn place(&self, id: NameId) -> std::ops::Range<usize> {
        let end_of = |id: usize| self.ends.get(id.wrapping_sub(1)).copied();
        end_of(id.index()).map_or(0..0, |end| end_of(id.index() - 1).unwrap_or(0)..end)
    }

    /// The first slot to try, and the bits above the id.
    #[inline(always)]
    fn home(&self, text: &[u8]) -> (usize, u32) {
        let mut hasher = self.hasher.build_hasher();
        hasher.write(text);
        let (hash, mask) = (hasher.finish(), self.slots.len() - 1);
        (hash as usize & mask, (hash >> 32) as u32 & !(mask as u32))
    }

    /// Fails with the slot that the name would get, and the bits above its id.
    #[inline(always)]
    fn search(&self, text: &str) -> Result<NameId, (usize, u32)> {
        if text.is_empty() {
            return Ok(NameId::EMPTY);
        }
        let ((mut slot, mark), mask) = (self.home(text.as_bytes()), self.slots.len() - 1);
        while self.slots[slot] != 0 {
            let id = NameId(self.slots[slot] ^ mark);
            if id.index() <= mask && is_same(&self.text.as_bytes()[self.place(id)], text.as_bytes()) {
                return Ok(id);
            }
            slot = (slot + 1) & mask;
        }
        Err((slot, mark))
    }

    #[cold]
    fn grow(&mut self) {
        let count = FEWEST_SLOTS.max(2 * std::mem::take(&mut self.slots).len());
        self.slots = vec![0; count];
        (1..self.count()).step_by(REHASHED_AT_ONCE).for_each(|first| self.rehash_from(first));
    }

    #[inline(never)]
    fn rehash_from(&mut self, first: usize) {
        let (ids, mut homes) = (first..self.count(), [(0, 0); REHASHED_AT_ONCE]);
        for (home, id) in homes.iter_mut().zip(ids.clone()) {
            *home = self.home(&self.text.as_bytes()[self.place(NameId(id as u32))]);
        }
        for (&(mut slot, mark), id) in homes.iter().zip(ids) {
            while self.slots[slot] != 0 {
                slot = (slot + 1) & (self.slots.len() - 1);
            }
            self.slots[slot] = mark | id as u32;
        }
    }
}

/// In wasm, `==` compares one byte at a time.
#[inline(always)]
fn is_same(a: &[u8], b: &[u8]) -> bool {
    let word = |bytes: &[u8; 8]| u64::from_ne_bytes(*bytes);
    a.len() == b.len()
        && match a.last_chunk().zip(b.last_chunk()) {
            Some(last) => {
                word(last.0) == word(last.1)
                    && a.as_chunks().0.iter().zip(b.as_chunks().0).all(|(a, b)| word(a) == word(b))
            }
            None => a.iter().zip(b).all(|(a, b)| a == b),
        }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_are_those_of_a_plain_map() {
        let (mut names, mut plain) = (Names::default(), std::collections::HashMap::from([(String::new(), 0)]));
        assert_eq!((names.find(""), names.find("a"), names.get(NameId(1))), (Some(NameId::EMPTY), None, ""));
        for round in 0..20_000usize {
            let number = (round * round % 4001).to_string();
            let text = ["é".repeat(round % 7), number.repeat(round % 3), "x".repeat(round % 2 * 9)].concat();
            assert_eq!(names.find(&text), plain.get(&text).copied().map(NameId));
            let next = plain.len() as u32;
            assert_eq!(names.intern(&text).0, *plain.entry(text).or_insert(next));
        }
        assert_eq!(names.count(), plain.len());
        plain.iter().for_each(|(text, &id)| assert_eq!(names.get(NameId(id)), text));
    }

    #[test]
    fn texts_differ_by_any_one_byte() {
        for length in 0..30 {
            let text = vec![1; length];
            assert!(is_same(&text, &text) && !is_same(&text, &vec![1; length + 1]));
            for changed in 0..length {
                assert!(!is_same(&text, &Vec::from_iter((0..length).map(|at| u8::from(at != changed)))));
            }
        }
    }
}
