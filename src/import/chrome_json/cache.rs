//! Remembers what a pair of raw texts stood for, so that a repeated name or thread is not decoded and interned again.
//!
//! It may forget: the slow way always gives the same answer.

use crate::import::codec::json::scan;

const SLOTS_LOG2: u32 = 15;
const SLOTS: usize = 1 << SLOTS_LOG2;
const PROBES: usize = 4;

/// Past either of these, everything is forgotten.
const MAX_ENTRIES: usize = SLOTS / 2;
const MAX_TAIL_WORDS: usize = 1 << 19;

const LONGEST_TEXT_BYTES: usize = 1 << 10;

/// A text's length and its first words, with zeros after its end.
#[derive(Clone, Copy)]
pub(super) struct Head<const WORDS: usize> {
    words: [u64; WORDS],
    length: usize,
}

struct Entry<const A: usize, const B: usize> {
    heads: (Head<A>, Head<B>),
    /// Where the rest of both texts starts in `tails`.
    first_tail_word: u32,
    value: u32,
}

/// `A` and `B` are the numbers of eight-byte words that most first and second texts fit in.
pub(super) struct PairCache<const A: usize, const B: usize> {
    /// Indexes into `entries`, and past its end when free.
    slots: Vec<u16>,
    entries: Vec<Entry<A, B>>,
    tails: Vec<u64>,
}

impl<const A: usize, const B: usize> Default for PairCache<A, B> {
    fn default() -> Self {
        Self { slots: vec![u16::MAX; SLOTS], entries: Vec::new(), tails: Vec::new() }
    }
}

const LONGEST_HEAD_BYTES: usize = 32;

/// The bytes from `LONGEST_HEAD_BYTES - n` on keep the first `n` bytes of a text.
static MASKS: [[u8; LONGEST_HEAD_BYTES]; 2] = [[0xff; LONGEST_HEAD_BYTES], [0; LONGEST_HEAD_BYTES]];

/// The word at `at`, or the last one. `text` is at least a word long.
#[inline(always)]
fn word_near(text: &[u8], at: usize) -> u64 {
    scan::word(text, at.min(text.len() - 8)).unwrap_or(0)
}

impl<const WORDS: usize> Head<WORDS> {
    /// A text that lies in `window` is read past its end and masked, which takes no branch on its length.
    #[inline(always)]
    pub fn of(text: &[u8], window: &[u8]) -> Self {
        let (kept, mut padded) = (text.len().min(8 * WORDS), None);
        let in_window = scan::array(window, text.as_ptr().addr().wrapping_sub(window.as_ptr().addr()));
        let bytes = match in_window {
            Some(bytes) => bytes,
            None if kept == 0 => &MASKS[1],
            None => padded.insert(with_zeros(&text[..kept])),
        };
        let mask = &MASKS.as_flattened()[LONGEST_HEAD_BYTES - kept..];
        let word = |bytes: &[u8], index: usize| scan::word(bytes, 8 * index).unwrap_or(0);
        Self { words: std::array::from_fn(|index| word(bytes, index) & word(mask, index)), length: text.len() }
    }

    /// Whether both are whole texts, and the same.
    #[inline(always)]
    pub fn is_same_whole(&self, other: &Self) -> bool {
        self.difference(other) == 0 && self.length <= 8 * WORDS
    }

    /// Zero if they are equal.
    #[inline(always)]
    fn difference(&self, other: &Self) -> u64 {
        (0..WORDS).fold((self.length ^ other.length) as u64, |all, index| all | self.words[index] ^ other.words[index])
    }

    #[inline(always)]
    fn mix_into(&self, hash: u64) -> u64 {
        self.words.into_iter().fold(hash, mix)
    }
}

#[cold]
fn with_zeros(text: &[u8]) -> [u8; LONGEST_HEAD_BYTES] {
    std::array::from_fn(|index| text.get(index).copied().unwrap_or(0))
}

#[inline(always)]
fn mix(hash: u64, word: u64) -> u64 {
    (hash.rotate_left(26) ^ word).wrapping_mul(0xf135_7aea_2e62_a9c5)
}

impl<const A: usize, const B: usize> PairCache<A, B> {
    /// Gives the words that the heads leave out.
    #[inline(always)]
    fn each_tail_word(a: &[u8], b: &[u8], mut each: impl FnMut(u64)) {
        let mut tail = |text: &[u8], mut at: usize| {
            while at < text.len() {
                each(word_near(text, at));
                at += 8;
            }
        };
        tail(a, 8 * A);
        tail(b, 8 * B);
    }

    /// `window` only makes it faster, if the texts lie in it.
    #[inline(always)]
    pub fn get_or(&mut self, a: &[u8], b: &[u8], window: &[u8], work_out: impl FnOnce() -> u32) -> u32 {
        let heads = (Head::<A>::of(a, window), Head::<B>::of(b, window));
        let mut hash = heads.1.mix_into(heads.0.mix_into(0));
        let has_tail = a.len() > 8 * A || b.len() > 8 * B;
        if has_tail {
            Self::each_tail_word(a, b, |word| hash = mix(hash, word));
        }
        let home = (hash >> (u64::BITS - SLOTS_LOG2)) as usize;
        for probe in 0..PROBES {
            let Some(entry) = self.entries.get(usize::from(self.slots[(home + probe) % SLOTS])) else { break };
            if heads.0.difference(&entry.heads.0) | heads.1.difference(&entry.heads.1) == 0
                && (!has_tail || self.has_same_tail(entry, a, b))
            {
                return entry.value;
            }
        }
        let value = work_out();
        self.insert(home, a, b, value);
        value
    }

    fn has_same_tail(&self, entry: &Entry<A, B>, a: &[u8], b: &[u8]) -> bool {
        let (mut stored, mut same) = (self.tails[entry.first_tail_word as usize..].iter(), true);
        Self::each_tail_word(a, b, |word| same &= stored.next() == Some(&word));
        same
    }

    #[cold]
    fn insert(&mut self, home: usize, a: &[u8], b: &[u8], value: u32) {
        if a.len().max(b.len()) > LONGEST_TEXT_BYTES {
            return;
        }
        if self.entries.len() == MAX_ENTRIES || self.tails.len() > MAX_TAIL_WORDS {
            *self = Self::default();
        }
        let free = (home..home + PROBES).map(|slot| slot % SLOTS).find(|&slot| self.slots[slot] == u16::MAX);
        self.slots[free.unwrap_or(home)] = self.entries.len() as u16;
        self.entries.push(Entry {
            heads: (Head::of(a, &[]), Head::of(b, &[])),
            first_tail_word: self.tails.len() as u32,
            value,
        });
        Self::each_tail_word(a, b, |word| self.tails.push(word));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pair_never_gets_the_value_of_another() {
        let mut cache = PairCache::<2, 1>::default();
        let mut pairs = Vec::new();
        for length in 0..40 {
            for changed in 0..=length {
                let text: Vec<u8> = (0..length).map(|index| u8::from(index == changed)).collect();
                pairs.extend((0..=length).map(|split| (text[..split].to_vec(), text[split..].to_vec())));
            }
        }
        assert!(pairs.len() > MAX_ENTRIES);
        let mut misses = 0;
        for (value, (a, b)) in (0..).zip(&pairs).chain((0..pairs.len() as u32).zip(&pairs).rev()) {
            let work_out = || {
                misses += 1;
                value
            };
            // What follows a text in its window is no part of it.
            let window = [a, b, &[value as u8; 40][..]].concat();
            let (a, b) = window[..a.len() + b.len()].split_at(a.len());
            assert_eq!(cache.get_or(a, b, if value % 3 == 0 { &[] } else { &window }, work_out), value);
        }
        assert!(misses < 2 * pairs.len());
    }
}
