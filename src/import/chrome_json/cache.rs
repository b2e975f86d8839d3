//! Remembers what a pair of raw texts stood for, so that a repeated name or thread is not decoded and interned again.
//!
//! It may forget: the slow way always gives the same answer.

const SLOTS: usize = 1 << 14;
const PROBES: usize = 4;

/// Everything is forgotten once the texts take this many words.
const TEXT_WORDS: usize = 1 << 19;
const LONGEST_TEXT_BYTES: usize = 1 << 10;

#[derive(Clone, Copy, Default)]
struct Slot {
    /// Of both texts, plus one; zero in a free slot.
    lengths: u32,
    first_word: u32,
    hash: u32,
    value: u32,
}

pub(super) struct PairCache {
    slots: Box<[Slot; SLOTS]>,
    words: Vec<u64>,
}

impl Default for PairCache {
    fn default() -> Self {
        Self { slots: vec![Slot::default(); SLOTS].try_into().ok().expect("as many as asked for"), words: Vec::new() }
    }
}

/// Gives words that, with its length, determine `text`.
#[inline(always)]
fn each_word(text: &[u8], mut each: impl FnMut(u64)) {
    if let Some((_, last)) = text.split_last_chunk() {
        text[..text.len() - 1].as_chunks().0.iter().for_each(|chunk| each(u64::from_le_bytes(*chunk)));
        each(u64::from_le_bytes(*last));
    } else if let (Some(first), Some(last)) = (text.first_chunk(), text.last_chunk()) {
        each(u64::from(u32::from_le_bytes(*first)) << 32 | u64::from(u32::from_le_bytes(*last)));
    } else if let (Some(first), Some(last)) = (text.first(), text.last()) {
        each(u64::from(*first) << 16 | u64::from(text[text.len() / 2]) << 8 | u64::from(*last));
    }
}

impl PairCache {
    #[inline(always)]
    pub fn get_or(&mut self, a: &[u8], b: &[u8], work_out: impl FnOnce() -> u32) -> u32 {
        let mut hash = 0u64;
        let mut mix = |word: u64| hash = (hash.rotate_left(26) ^ word).wrapping_mul(0xf135_7aea_2e62_a9c5);
        each_word(a, &mut mix);
        each_word(b, &mut mix);
        let (home, hash) = ((hash >> 50) as usize, (hash >> 24) as u32);
        let lengths = (a.len().min(0xfff) << 12 | b.len().min(0xfff)) as u32 + 1;
        for probe in 0..PROBES {
            let slot = self.slots[(home + probe) % SLOTS];
            if slot.hash == hash && slot.lengths == lengths {
                let (mut stored, mut same) = (self.words[slot.first_word as usize..].iter(), true);
                let mut compare = |word| same &= stored.next() == Some(&word);
                each_word(a, &mut compare);
                each_word(b, &mut compare);
                if same {
                    return slot.value;
                }
            }
        }
        let value = work_out();
        self.insert(home, Slot { lengths, first_word: 0, hash, value }, [a, b]);
        value
    }

    #[cold]
    fn insert(&mut self, home: usize, slot: Slot, texts: [&[u8]; 2]) {
        if texts.iter().any(|text| text.len() > LONGEST_TEXT_BYTES) {
            return;
        }
        if self.words.len() > TEXT_WORDS {
            self.words.clear();
            self.slots.fill(Slot::default());
        }
        let free = (home..home + PROBES).map(|index| index % SLOTS).find(|&index| self.slots[index].lengths == 0);
        self.slots[free.unwrap_or(home)] = Slot { first_word: self.words.len() as u32, ..slot };
        texts.into_iter().for_each(|text| each_word(text, |word| self.words.push(word)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pair_never_gets_the_value_of_another() {
        let mut cache = PairCache::default();
        let mut pairs = Vec::new();
        for length in 0..40 {
            for changed in 0..=length {
                let text: Vec<u8> = (0..length).map(|index| u8::from(index == changed)).collect();
                pairs.extend((0..=length).map(|split| (text[..split].to_vec(), text[split..].to_vec())));
            }
        }
        assert!(pairs.len() > SLOTS);
        let mut misses = 0;
        for (value, (a, b)) in (0..).zip(&pairs).chain((0..).zip(&pairs)) {
            let work_out = || {
                misses += 1;
                value
            };
            assert_eq!(cache.get_or(a, b, work_out), value);
        }
        assert!(misses < 2 * pairs.len());
    }
}
