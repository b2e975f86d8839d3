//! Slice arguments: JSON text, compressed in blocks and left alone until asked for.
//!
//! An entry is the varint `length << 1` and its text; or a `1` and the ids of two entries to be merged; or
//! `CPU time << 2 | 3` before a length and a text.

use std::io::Write;

use fixedbitset::FixedBitSet;

use crate::base::varint;

const BLOCK_BYTES: usize = 32 << 10;

/// Compressing the first of them would save too little memory to be worth its time.
const PLAIN_BYTES: u64 = if cfg!(test) { 2 * BLOCK_BYTES as u64 } else { 24 << 20 };

/// An entry's offset in the uncompressed blocks, plus one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct ArgsId(pub(crate) u64);

impl ArgsId {
    pub const NONE: Self = Self(0);
}

/// Some entries, as a bit for every two bytes of text: no entry is shorter.
#[derive(Debug, Default)]
pub(crate) struct ArgsSet {
    /// Empty where a stretch has no member.
    stretches: Vec<FixedBitSet>,
}

impl ArgsSet {
    const STRETCH_BITS: u64 = 1 << 14;

    fn place(id: ArgsId) -> (usize, usize) {
        ((id.0 / 2 / Self::STRETCH_BITS) as usize, (id.0 / 2 % Self::STRETCH_BITS) as usize)
    }

    fn insert(&mut self, id: ArgsId) {
        let (stretch, bit) = Self::place(id);
        self.stretches.resize_with(self.stretches.len().max(stretch + 1), FixedBitSet::new);
        self.stretches[stretch].grow(Self::STRETCH_BITS as usize);
        self.stretches[stretch].insert(bit);
    }

    #[inline]
    pub fn contains(&self, id: ArgsId) -> bool {
        let (stretch, bit) = Self::place(id);
        self.stretches.get(stretch).is_some_and(|bits| bits.contains(bit))
    }
}

#[derive(Debug)]
struct Block {
    start: u64,
    length: usize,
    packed: Box<[u8]>,
}

#[derive(Debug, Default)]
pub struct ArgsStore {
    blocks: Vec<Block>,
    open: Vec<u8>,
    open_start: u64,
}

enum Entry<'a> {
    Text(&'a [u8]),
    Merged([ArgsId; 2]),
}

/// A text with a CPU time is written out in `buffer`.
fn take_entry<'a, 'b: 'a>(bytes: &mut &'b [u8], buffer: &'a mut Vec<u8>) -> Entry<'a> {
    match varint::take(bytes) {
        1 => Entry::Merged([ArgsId(varint::take(bytes)), ArgsId(varint::take(bytes))]),
        head if head & 1 == 1 => {
            let (cpu_ns, length) = (head >> 2, varint::take(bytes) as usize >> 1);
            buffer.clear();
            match bytes.split_off(..length).unwrap_or_default() {
                [members @ .., b'}'] => buffer.extend(members.iter().chain(b",")),
                _ => buffer.push(b'{'),
            }
            let _ = match cpu_ns % 1000 {
                0 => write!(buffer, r#""CPU time (µs)":{}}}"#, cpu_ns / 1000),
                _ => write!(buffer, r#""CPU time (µs)":{}}}"#, cpu_ns as f64 / 1e3),
            };
            Entry::Text(buffer)
        }
        head => Entry::Text(bytes.split_off(..(head >> 1) as usize).unwrap_or_default()),
    }
}

/// Remembers the block that it last unpacked, since neighbouring slices share blocks.
pub struct ArgsReader<'a> {
    store: &'a ArgsStore,
    unpacked: Option<(usize, Vec<u8>)>,
}

impl ArgsStore {
    #[inline]
    pub(crate) fn add(&mut self, json: &[u8]) -> ArgsId {
        if json.is_empty() {
            return ArgsId::NONE;
        }
        let id = self.next_id();
        varint::put(&mut self.open, (json.len() as u64) << 1);
        self.open.extend_from_slice(json);
        id
    }

    /// As text, the time would take more memory than its slice.
    #[inline]
    pub(crate) fn add_with_cpu_time(&mut self, json: &[u8], cpu_ns: u64) -> ArgsId {
        let id = self.next_id();
        varint::put(&mut self.open, cpu_ns << 2 | 3);
        varint::put(&mut self.open, (json.len() as u64) << 1);
        self.open.extend_from_slice(json);
        id
    }

    pub(crate) fn merge(&mut self, earlier: ArgsId, later: ArgsId) -> ArgsId {
        if earlier == ArgsId::NONE || later == ArgsId::NONE {
            return earlier.max(later);
        }
        let id = self.next_id();
        [1, earlier.0, later.0].into_iter().for_each(|value| varint::put(&mut self.open, value));
        id
    }

    fn next_id(&mut self) -> ArgsId {
        if self.open.len() >= BLOCK_BYTES {
            let packed: Box<[u8]> = match self.open_start < PLAIN_BYTES {
                true => self.open.as_slice().into(),
                false => lz4_flex::block::compress(&self.open).as_slice().into(),
            };
            self.blocks.push(Block { start: self.open_start, length: self.open.len(), packed });
            self.open_start += self.open.len() as u64;
            self.open.clear();
        }
        ArgsId(self.open_start + self.open.len() as u64 + 1)
    }

    pub fn reader(&self) -> ArgsReader<'_> {
        ArgsReader { store: self, unpacked: None }
    }

    pub(crate) fn block_count(&self) -> usize {
        self.blocks.len() + 1
    }

    /// Adds the entries of one block whose text passes `test`. Blocks must be given in order: then `matches` already
    /// holds the parts of a merged entry.
    pub(crate) fn find_in_block(&self, block: usize, test: &mut dyn FnMut(&[u8]) -> bool, matches: &mut ArgsSet) {
        let (mut reader, mut buffer) = (self.reader(), Vec::new());
        let (start, mut rest) = reader.block(block);
        let end = start + rest.len() as u64;
        while !rest.is_empty() {
            let id = ArgsId(end - rest.len() as u64 + 1);
            let found = match take_entry(&mut rest, &mut buffer) {
                Entry::Text(text) => test(text),
                Entry::Merged(parts) => parts.iter().any(|part| matches.contains(*part)),
            };
            if found {
                matches.insert(id);
            }
        }
    }
}

impl ArgsReader<'_> {
    /// The JSON texts behind `id`: none, one, or those of a begin and of its end, which wins where both have a key.
    pub fn texts(&mut self, id: ArgsId) -> Vec<String> {
        let mut texts = Vec::new();
        let mut wanted = vec![id];
        while let Some(id) = wanted.pop().filter(|id| *id != ArgsId::NONE) {
            let offset = id.0 - 1;
            let store = self.store;
            let (start, bytes) = self.block(store.blocks.partition_point(|b| b.start + b.length as u64 <= offset));
            match take_entry(&mut &bytes[(offset - start) as usize..], &mut Vec::new()) {
                Entry::Text(text) => texts.push(String::from_utf8_lossy(text).into_owned()),
                Entry::Merged([earlier, later]) => wanted.extend([later, earlier]),
            }
        }
        texts
    }

    fn block(&mut self, index: usize) -> (u64, &[u8]) {
        let Some(block) = self.store.blocks.get(index) else { return (self.store.open_start, &self.store.open) };
        if block.start < PLAIN_BYTES {
            return (block.start, &block.packed);
        }
        self.unpacked.take_if(|(unpacked, _)| *unpacked != index);
        let unpack = || lz4_flex::block::decompress(&block.packed, block.length).expect("a block that we packed");
        (block.start, &self.unpacked.get_or_insert_with(|| (index, unpack())).1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_are_read_and_found_across_blocks() {
        let mut store = ArgsStore::default();
        let text = |n: usize| format!(r#"{{"n":{n},"pad":"{}"}}"#, "x".repeat(n % 300));
        let ids: Vec<_> = (0..2000).map(|n| store.add(text(n).as_bytes())).collect();
        let merged = store.merge(ids[7], ids[1900]);
        assert!(store.block_count() > 5);

        let mut reader = store.reader();
        (0..2000).rev().for_each(|n| assert_eq!(reader.texts(ids[n]), [text(n)]));
        assert_eq!(reader.texts(merged), [text(7), text(1900)]);

        let mut matches = ArgsSet::default();
        let mut is_seven = |json: &[u8]| json.starts_with(br#"{"n":7,"#);
        (0..store.block_count()).for_each(|block| store.find_in_block(block, &mut is_seven, &mut matches));
        let found: Vec<_> = ids.iter().copied().chain([merged]).filter(|id| matches.contains(*id)).collect();
        assert_eq!(found, [ids[7], merged]);
    }
}
