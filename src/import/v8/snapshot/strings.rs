//! A snapshot's strings: the names of its nodes and edges, and the contents of the program's strings.

use std::borrow::Cow;

use crate::import::codec::json::Value;

/// What is kept of a string once there is no room for whole ones: enough for any ordinary name.
const SHORTENED_BYTES: usize = 48;

/// One allocation stays well below the 2 GiB that wasm32 allows.
const MAX_TEXT_BYTES: usize = 3 << 29;

#[derive(Debug, Default)]
pub(super) struct Strings {
    text: Vec<u8>,
    ends: Vec<u32>,
    pub shortened: u64,
}

impl Strings {
    /// Past `room_bytes` of text, long strings are shortened.
    #[inline]
    pub fn push(&mut self, string: Value, room_bytes: u64) {
        let decoded;
        let mut text = match string.0 {
            [b'"', plain @ .., b'"'] if !plain.contains(&b'\\') => plain,
            _ => {
                decoded = string.text();
                decoded.as_bytes()
            }
        };
        let length = self.text.len() + text.len();
        let is_short_of_room =
            length as u64 > room_bytes.min(MAX_TEXT_BYTES as u64 / 2) && text.len() > SHORTENED_BYTES;
        if length > MAX_TEXT_BYTES || (is_short_of_room && super::labels::weak_map_pair(text).is_none()) {
            text = &text[..if length > MAX_TEXT_BYTES { 0 } else { SHORTENED_BYTES }];
            self.shortened += 1;
        }
        if self.text.capacity() - self.text.len() < text.len() {
            self.text.reserve_exact(text.len() + self.text.len() / 4);
        }
        self.text.extend_from_slice(text);
        self.ends.push(self.text.len() as u32);
    }

    pub fn count(&self) -> usize {
        self.ends.len()
    }

    /// Empty for a string that is not in the file.
    #[inline]
    pub fn bytes(&self, index: u32) -> &[u8] {
        let Some(&end) = self.ends.get(index as usize) else { return &[] };
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.text[start as usize..end as usize]
    }

    pub fn get(&self, index: u32) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(index))
    }
}
