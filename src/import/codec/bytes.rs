//! Checked reading of binary records. Every method gives `None` where the bytes run out.

/// A place in a slice.
#[derive(Clone, Copy, Debug)]
pub struct Bytes<'a> {
    rest: &'a [u8],
    length: usize,
}

macro_rules! numbers {
    ($($type:ident: $le:ident $be:ident),*) => {$(
        #[inline]
        pub fn $le(&mut self) -> Option<$type> {
            self.array().map($type::from_le_bytes)
        }

        #[inline]
        pub fn $be(&mut self) -> Option<$type> {
            self.array().map(reversed).map($type::from_le_bytes)
        }
    )*};
}

/// Wasm has no instruction that reverses a number's bytes, and its shuffle takes a fifth of the steps of shifts and masks.
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
#[inline(always)]
fn reversed<const N: usize>(bytes: [u8; N]) -> [u8; N] {
    use std::arch::wasm32::{i8x16_shuffle, u64x2_extract_lane, u64x2_splat};
    let mut word = [0; 8];
    word[..N].copy_from_slice(&bytes);
    let lanes = u64x2_splat(u64::from_le_bytes(word));
    let lanes = i8x16_shuffle::<7, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 12, 11, 10, 9, 8>(lanes, lanes);
    let word = (u64x2_extract_lane::<0>(lanes) >> (64 - 8 * N)).to_le_bytes();
    std::array::from_fn(|at| word[at])
}

#[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
#[inline(always)]
fn reversed<const N: usize>(mut bytes: [u8; N]) -> [u8; N] {
    bytes.reverse();
    bytes
}

impl<'a> Bytes<'a> {
    #[inline]
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, length: bytes.len() }
    }

    /// Where `part`, which was read from `whole`, lies in it. `None` if it is empty.
    pub fn range_in(whole: &[u8], part: &[u8]) -> Option<std::ops::Range<usize>> {
        let start = part.as_ptr().addr().checked_sub(whole.as_ptr().addr())?;
        (!part.is_empty() && start + part.len() <= whole.len()).then(|| start..start + part.len())
    }

    /// How many bytes have been read.
    #[inline]
    pub fn position(&self) -> usize {
        self.length - self.rest.len()
    }

    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    /// `count` may come straight from the file.
    #[inline]
    pub fn take(&mut self, count: impl TryInto<usize>) -> Option<&'a [u8]> {
        self.rest.split_off(..count.try_into().ok()?)
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (first, rest) = self.rest.split_first_chunk()?;
        self.rest = rest;
        Some(*first)
    }

    #[inline]
    pub fn u8(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    numbers!(u16: u16_le u16_be, u32: u32_le u32_be, u64: u64_le u64_be, f32: f32_le f32_be, f64: f64_le f64_be);

    /// Unsigned LEB128 of up to ten bytes.
    #[inline]
    pub fn varint(&mut self) -> Option<u64> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.u8()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(value);
            }
        }
        None
    }

    /// The bytes before the next NUL, which is consumed too.
    pub fn until_nul(&mut self) -> Option<&'a [u8]> {
        let text = self.take(memchr::memchr(0, self.rest)?)?;
        self.u8().map(|_| text)
    }
}
