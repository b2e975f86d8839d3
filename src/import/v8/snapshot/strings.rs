//! A snapshot's strings: the names of its nodes and edges, and the contents of the program's strings.

use std::borrow::Cow;
use std::cell::Cell;

use super::link_names::weak_map_pair;
use crate::import::codec::json::Value;

/// What is kept of a string once there is no room for whole ones: enough for any ordinary name.
pub(super) const SHORTENED_BYTES: usize = 48;

/// Text lies in blocks, since one growing vector would leave holes as large as itself in wasm's memory.
const BLOCK_BYTES: usize = 1 << 16;

/// The end of the last one still fits in 32 bits.
const MAX_BLOCKS: usize = u32::MAX as usize / BLOCK_BYTES;

/// How much of a string there is room for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Keep {
    Whole,
    Start,
    Nothing,
}

#[derive(Debug, Default)]
pub(super) struct Strings {
    /// No string spans two. One that is longer than a block has its own, and counts as just filling it.
    blocks: Vec<Vec<u8>>,
    /// As if each earlier block were full.
    pub ends: Vec<u32>,
    first_left_out: Option<u32>,
    pub shortened: u64,
    pub left_out: u64,
}

impl Strings {
    #[inline]
    pub fn push(&mut self, string: Value, keep: Keep) {
        let decoded;
        let mut text = match string.0 {
            [b'"', plain @ .., b'"'] if !plain.contains(&b'\\') => plain,
            _ => {
                decoded = string.text();
                decoded.as_bytes()
            }
        };
        if text.is_empty() || keep == Keep::Nothing || self.blocks.len() == MAX_BLOCKS {
            if !text.is_empty() {
                self.first_left_out.get_or_insert(self.ends.len() as u32);
                self.left_out += 1;
            }
            return self.ends.push(self.ends.last().copied().unwrap_or(0));
        }
        // The name of a pair says what retains what.
        if keep == Keep::Start && text.len() > SHORTENED_BYTES && weak_map_pair(text).is_none() {
            text = &text[..SHORTENED_BYTES];
            self.shortened += 1;
        }
        if self.blocks.last().is_none_or(|block| block.len() + text.len() > BLOCK_BYTES) {
            self.blocks.push(Vec::with_capacity(BLOCK_BYTES.max(text.len())));
        }
        let last = self.blocks.len() - 1;
        self.blocks[last].extend_from_slice(text);
        self.ends.push((last * BLOCK_BYTES + self.blocks[last].len().min(BLOCK_BYTES)) as u32);
    }

    /// An empty string that comes after one that was left out counts as such too.
    pub fn is_left_out(&self, index: u32) -> bool {
        self.first_left_out.is_some_and(|first| index >= first) && self.bytes(index).is_empty()
    }

    /// Whether only its start was kept, for want of memory.
    pub fn may_be_shortened(&self, index: u32) -> bool {
        self.shortened > 0 && self.bytes(index).len() == SHORTENED_BYTES
    }

    /// Whether any string holds this text.
    pub fn contains(&self, text: &str) -> bool {
        let finder = memchr::memmem::Finder::new(text);
        self.blocks.iter().any(|block| finder.find(block).is_some())
    }

    pub fn count(&self) -> usize {
        self.ends.len()
    }

    /// Empty for a string that is not in the file.
    #[inline]
    pub fn bytes(&self, index: u32) -> &[u8] {
        let Some(&end) = self.ends.get(index as usize) else { return &[] };
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        if start == end {
            return &[];
        }
        let block = (end as usize - 1) / BLOCK_BYTES;
        let [start, end] = [start, end].map(|at| (at as usize).saturating_sub(block * BLOCK_BYTES));
        if end == BLOCK_BYTES { &self.blocks[block][start..] } else { &self.blocks[block][start..end] }
    }

    pub fn get(&self, index: u32) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(index))
    }
}

/// A text that many nodes or edges are asked for. A file lists no string twice, so once met it is known by its index.
pub(super) struct Sought<'a> {
    text: &'a str,
    index: Cell<Option<u32>>,
}

impl<'a> Sought<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, index: Cell::new(None) }
    }

    #[inline(always)]
    pub fn is(&self, strings: &Strings, index: u32) -> bool {
        if self.index.get().is_none() && strings.bytes(index) == self.text.as_bytes() {
            self.index.set(Some(index));
        }
        self.index.get() == Some(index)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_of_any_length_come_back_whatever_lies_before_them() {
        let lengths = [0, 1, BLOCK_BYTES - 1, BLOCK_BYTES, BLOCK_BYTES + 1];
        for case in 0..lengths.len().pow(3) {
            let texts = [("a", 1), ("b", 5), ("c", 25)].map(|(letter, digit)| letter.repeat(lengths[case / digit % 5]));
            let mut strings = Strings::default();
            texts.iter().for_each(|text| strings.push(Value(format!("\"{text}\"").as_bytes()), Keep::Whole));
            assert!((0..).zip(&texts).all(|(index, text)| strings.get(index) == *text), "{case}");
        }
    }
}
