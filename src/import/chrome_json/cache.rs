//! Remembers what a pair of raw texts stood for, so that a repeated name or thread is not decoded and interned again.
//!
//! It may forget: the slow way always gives the same answer.

use crate::import::json::scan;

const SLOTS_LOG2: u32 = 15;
const SLOTS: usize = 1 << SLOTS_LOG2;
const PROBES: usize = 4;

/// Past either of these, everything is forgotten.
const MAX_ENTRIES: usize = SLOTS / 2;
const MAX_TAIL_WORDS: usize = 1 << 19;

const LONGEST_TEXT_BYTES: usize = 1 << 10;

/// A text's length and its first words. Reading a fixed number of them takes no branch that depends on the length.
#[derive(Clone, Copy)]
struct Head<const WORDS: usize> {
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

/// A loop of up to four turns, written out so that its speed does not depend on the optimiser.
macro_rules! unrolled {
    ($index:ident < $count:ident => $body:expr) => {
        const { assert!($count <= 4) };
        unrolled!($index in [0 1 2 3] $count $body)
    };
    ($index:ident in [$($value:literal)*] $count:ident $body:expr) => {$(
        let $index = $value;
        if $index < $count {
            $body;
        }
    )*};
}

/// The word at `at`, or the last one. `text` is at least a word long.
#[inline(always)]
fn word_near(text: &[u8], at: usize) -> u64 {
    scan::word(text, at.min(text.len() - 8)).unwrap_or(0)
}

impl<const WORDS: usize> Head<WORDS> {
    #[inline(always)]
    fn of(text: &[u8]) -> Self {
        let mut words = [0; WORDS];
        if text.len() >= 8 {
            unrolled!(index < WORDS => words[index] = word_near(text, 8 * index));
        } else if let (Some(first), Some(last)) = (scan::array(text, 0), scan::array(text, text.len().wrapping_sub(4)))
        {
            words[0] = u64::from(u32::from_le_bytes(*first)) << 32 | u64::from(u32::from_le_bytes(*last));
        } else if let (Some(first), Some(last)) = (text.first(), text.last()) {
            words[0] = u64::from(*first) << 16 | u64::from(text[text.len() / 2]) << 8 | u64::from(*last);
        }
        Self { words, length: text.len() }
    }

    /// Zero if they are equal.
    #[inline(always)]
    fn difference(&self, other: &Self) -> u64 {
        let mut difference = (self.length ^ other.length) as u64;
        unrolled!(index < WORDS => difference |= self.words[index] ^ other.words[index]);
        difference
    }

    #[inline(always)]
    fn mix_into(&self, mut hash: u64) -> u64 {
        unrolled!(index < WORDS => hash = mix(hash, self.words[index]));
        hash
    }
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

    #[inline(always)]
    pub fn get_or(&mut self, a: &[u8], b: &[u8], work_out: impl FnOnce() -> u32) -> u32 {
        let heads = (Head::<A>::of(a), Head::<B>::of(b));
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
        self.entries.push(Entry { heads: (Head::of(a), Head::of(b)), first_tail_word: self.tails.len() as u32, value });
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
            assert_eq!(cache.get_or(a, b, work_out), value);
        }
        assert!(misses < 2 * pairs.len());
    }
}
