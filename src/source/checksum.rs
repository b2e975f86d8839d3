//! The CRC-32 of gzip and zip. By tables, as wasm has no instruction for it, it takes half as long as inflating.
//!
//! Its polynomial divides `x^300 + x^155 + x^117 + x^89 + 1`, and so too that with `x^64` for `x`. So a word can be
//! cleared by adding it to the four that come [`DISTANCES`] after it, and the checksum stays. That clears all but the
//! last 300 words with nothing but XOR, and only those go through the tables.

const DISTANCES: [usize; 4] = [145, 183, 211, REACH];
const REACH: usize = 300;

/// No word of a block depends on another, so a block is done several words at a time.
const BLOCK: usize = 128;

/// When there are this many words, those out of reach are dropped.
const MOST_WORDS: usize = 2048;

/// Takes a checksum of zero to the all ones that it starts from.
const PREFIX: u64 = 0x9226_f562 << 32;

pub(super) struct Checksum {
    /// The latest words, each with all that has been added to it.
    words: Vec<u64>,
    /// Bytes that do not fill a word yet.
    rest: Vec<u8>,
    pub length: u64,
}

impl Default for Checksum {
    fn default() -> Self {
        let mut words = vec![0; REACH];
        words[REACH - 1] = PREFIX;
        Self { words, rest: Vec::new(), length: 0 }
    }
}

impl Checksum {
    pub fn add(&mut self, mut bytes: &[u8]) {
        self.length += bytes.len() as u64;
        if !self.rest.is_empty() {
            self.rest.extend(bytes.split_off(..bytes.len().min(8 - self.rest.len())).unwrap_or_default());
            let Ok(word) = self.rest[..].try_into() else { return };
            self.add_block(&[word]);
            self.rest.clear();
        }
        let (words, rest) = bytes.as_chunks();
        words.chunks(BLOCK).for_each(|block| self.add_block(block));
        self.rest.extend(rest);
    }

    #[inline(never)]
    fn add_block(&mut self, block: &[[u8; 8]]) {
        if self.words.len() >= MOST_WORDS {
            self.words.drain(..self.words.len() - REACH);
        }
        let (known, mut sums) = (self.words.len(), [0; BLOCK]);
        let [a, b, c, d] = DISTANCES.map(|distance| &self.words[known - distance..][..block.len()]);
        for (index, sum) in sums[..block.len()].iter_mut().enumerate() {
            *sum = u64::from_le_bytes(block[index]) ^ a[index] ^ b[index] ^ c[index] ^ d[index];
        }
        self.words.extend_from_slice(&sums[..block.len()]);
    }

    pub fn sum(&self) -> u32 {
        // The last words are not cleared, so what they added to each other is taken back.
        let last = &self.words[self.words.len() - REACH..];
        let mut bytes = Vec::with_capacity(8 * (REACH + 1));
        for (index, word) in last.iter().enumerate() {
            let added = DISTANCES.iter().filter_map(|&distance| index.checked_sub(distance));
            bytes.extend(added.fold(*word, |word, earlier| word ^ last[earlier]).to_le_bytes());
        }
        bytes.extend(&self.rest);
        // The library starts from all ones too, which this undoes.
        bytes[..4].iter_mut().for_each(|byte| *byte = !*byte);
        let mut crc = flate2::Crc::new();
        crc.update(&bytes);
        crc.sum()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn it_is_that_of_the_tables_however_the_bytes_are_cut() {
        let bytes =
            Vec::from_iter((0..60_000u32).map(|at| (at.wrapping_mul(at).wrapping_mul(0x9e37_79b1) >> 24) as u8));
        for (piece, length) in [(1, 2500), (3, 5000), (8, 3000), (13, 20_000), (1029, 60_000), (40_001, 60_000)] {
            let (mut ours, mut plain) = (super::Checksum::default(), flate2::Crc::new());
            assert_eq!(ours.sum(), 0);
            for piece in bytes[..length].chunks(piece) {
                ours.add(piece);
                plain.update(piece);
                assert_eq!((ours.sum(), ours.length as u32), (plain.sum(), plain.amount()));
            }
        }
    }
}
