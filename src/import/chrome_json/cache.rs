//! Remembers what a pair of raw texts stood for, so that a repeated name or thread is not decoded and interned again.
//!
//! It may forget: the slow way always gives the same answer.

use crate::import::codec::json::scan;

const FEWEST_SLOTS: usize = 1 << 10;
const SLOTS_PER_ENTRY: usize = 4;
const PROBES: usize = 8;

/// Past this, everything is forgotten.
const MAX_TAIL_WORDS: usize = 1 << 19;

const LONGEST_TEXT_BYTES: usize = 1 << 10;

/// A text's length and its first words, with zeros after its end.
#[derive(Clone, Copy)]
pub(super) struct Head<const WORDS: usize> {
    words: [u64; WORDS],
    length: usize,
}

/// That of a name and a category takes 64 bytes, as a line of the processor's cache does.
#[repr(align(32))]
struct Entry<const A: usize, const B: usize> {
    words: ([u64; A], [u64; B]),
    lengths: [u16; 2],
    /// Where the rest of both texts starts in `tails`.
    first_tail_word: u32,
    hash: u32,
    value: u32,
}

/// `A` and `B` are the numbers of eight-byte words that most first and second texts fit in. Past `MOST` entries,
/// everything is forgotten.
pub(super) struct PairCache<const A: usize, const B: usize, const MOST: usize> {
    /// Indexes into `entries`, and past its end when free.
    slots: Vec<u32>,
    entries: Vec<Entry<A, B>>,
    tails: Vec<u64>,
}

impl<const A: usize, const B: usize, const MOST: usize> Default for PairCache<A, B, MOST> {
    fn default() -> Self {
        Self { slots: vec![u32::MAX; FEWEST_SLOTS], entries: Vec::new(), tails: Vec::new() }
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

    /// The products do not wait for each other.
    #[inline(always)]
    fn hash(&self, factors: &[u64]) -> u64 {
        (0..WORDS)
            .fold(0, |sum, index| sum ^ self.words[index].wrapping_mul(factors[index]).rotate_left(7 * index as u32))
    }
}

const FACTORS: [u64; 8] = [
    0xf135_7aea_2e62_a9c5,
    0x9e37_79b9_7f4a_7c15,
    0xbf58_476d_1ce4_e5b9,
    0x94d0_49bb_1331_11eb,
    0xff51_afd7_ed55_8ccd,
    0xc4ce_b9fe_1a85_ec53,
    0xd6e8_feb8_6659_fd93,
    0xa076_1d64_78bd_642f,
];

#[cold]
fn with_zeros(text: &[u8]) -> [u8; LONGEST_HEAD_BYTES] {
    std::array::from_fn(|index| text.get(index).copied().unwrap_or(0))
}

#[inline(always)]
fn mix(hash: u64, word: u64) -> u64 {
    (hash.rotate_left(26) ^ word).wrapping_mul(0xf135_7aea_2e62_a9c5)
}

impl<const A: usize, const B: usize, const MOST: usize> PairCache<A, B, MOST> {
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

    /// `window` only makes it faster, if the texts lie in it. `work_out` also says whether to remember its value.
    #[inline(always)]
    pub fn get_or(&mut self, a: &[u8], b: &[u8], window: &[u8], work_out: impl FnOnce() -> (u32, bool)) -> u32 {
        let heads = (Head::<A>::of(a, window), Head::<B>::of(b, window));
        let mut hash = mix(heads.0.hash(&FACTORS), heads.1.hash(&FACTORS[A..]));
        let has_tail = a.len() > 8 * A || b.len() > 8 * B;
        if has_tail {
            Self::each_tail_word(a, b, |word| hash = mix(hash, word));
        }
        let hash = (hash >> 32) as u32;
        for probe in 0..PROBES {
            let Some(entry) = self.entries.get(self.slots[self.slot(hash, probe)] as usize) else { break };
            let first = Head { words: entry.words.0, length: entry.lengths[0].into() };
            let second = Head { words: entry.words.1, length: entry.lengths[1].into() };
            if heads.0.difference(&first) | heads.1.difference(&second) == 0
                && (!has_tail || self.has_same_tail(entry, a, b))
            {
                return entry.value;
            }
        }
        let (value, is_kept) = work_out();
        if is_kept {
            let (words, lengths) = ((heads.0.words, heads.1.words), [a.len() as u16, b.len() as u16]);
            self.insert(Entry { words, lengths, first_tail_word: 0, hash, value }, a, b);
        }
        value
    }

    /// By the hash's highest bits, which depend on all of the text.
    #[inline(always)]
    fn slot(&self, hash: u32, probe: usize) -> usize {
        (((u64::from(hash) * self.slots.len() as u64) >> 32) as usize + probe) & (self.slots.len() - 1)
    }

    fn has_same_tail(&self, entry: &Entry<A, B>, a: &[u8], b: &[u8]) -> bool {
        let (mut stored, mut same) = (self.tails[entry.first_tail_word as usize..].iter(), true);
        Self::each_tail_word(a, b, |word| same &= stored.next() == Some(&word));
        same
    }

    #[inline(never)]
    fn insert(&mut self, entry: Entry<A, B>, a: &[u8], b: &[u8]) {
        if a.len().max(b.len()) > LONGEST_TEXT_BYTES {
            return;
        }
        if self.entries.len() == MOST || self.tails.len() > MAX_TAIL_WORDS {
            self.slots.fill(u32::MAX);
            self.entries.clear();
            self.tails.clear();
        } else if self.entries.len() * SLOTS_PER_ENTRY == self.slots.len() {
            self.slots = vec![u32::MAX; 2 * self.slots.len()];
            (0..self.entries.len()).for_each(|index| self.place(index));
        }
        self.entries.push(Entry { first_tail_word: self.tails.len() as u32, ..entry });
        self.place(self.entries.len() - 1);
        Self::each_tail_word(a, b, |word| self.tails.push(word));
    }

    fn place(&mut self, index: usize) {
        let slot = |probe| self.slot(self.entries[index].hash, probe);
        let slot = (0..PROBES).map(slot).find(|&slot| self.slots[slot] == u32::MAX).unwrap_or(slot(0));
        self.slots[slot] = index as u32;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MAX_ENTRIES: usize = 1 << 14;

    #[test]
    fn a_pair_never_gets_the_value_of_another() {
        let mut cache = PairCache::<2, 1, MAX_ENTRIES>::default();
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
                (value, true)
            };
            // What follows a text in its window is no part of it.
            let window = [a, b, &[value as u8; 40][..]].concat();
            let (a, b) = window[..a.len() + b.len()].split_at(a.len());
            assert_eq!(cache.get_or(a, b, if value % 3 == 0 { &[] } else { &window }, work_out), value);
        }
        assert!(misses < 2 * pairs.len());
    }
}
