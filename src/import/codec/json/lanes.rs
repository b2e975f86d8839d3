//! Tests on sixteen bytes at once: SIMD in wasm, and arithmetic on one wide integer elsewhere.
//!
//! The bytes to look for lie within ASCII. `bits` gives one bit for each byte that passed, the first byte's lowest.
//! `closing_decimals` gives the number that the digits at the end of each of four words spell.

pub(super) use platform::{Lanes, closing_decimals};

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod platform {
    use std::arch::wasm32::*;

    #[derive(Clone, Copy)]
    pub struct Lanes(v128);

    impl Lanes {
        #[inline(always)]
        pub fn load(bytes: &[u8; 16]) -> Self {
            // SAFETY: the reference covers sixteen bytes, and this load needs no alignment.
            Self(unsafe { v128_load(bytes.as_ptr().cast()) })
        }

        #[inline(always)]
        pub fn equal(self, byte: u8) -> Self {
            Self(u8x16_eq(self.0, u8x16_splat(byte)))
        }

        #[inline(always)]
        pub fn within(self, low: u8, high: u8) -> Self {
            Self(u8x16_le(u8x16_sub(self.0, u8x16_splat(low)), u8x16_splat(high - low)))
        }

        #[inline(always)]
        pub fn or(self, other: Self) -> Self {
            Self(v128_or(self.0, other.0))
        }

        #[inline(always)]
        pub fn bits(self) -> u32 {
            u8x16_bitmask(self.0).into()
        }
    }

    #[inline(always)]
    pub fn closing_decimals(words: &[[u8; 8]; 4]) -> [u32; 4] {
        let groups_of_four = |first: [u8; 8], second: [u8; 8]| {
            let values = u8x16_sub(u64x2(u64::from_le_bytes(first), u64::from_le_bytes(second)), u8x16_splat(b'0'));
            // Every byte up to the last that is no digit.
            let mut before = u8x16_gt(values, u8x16_splat(9));
            before = v128_or(before, u64x2_shr(before, 8));
            before = v128_or(before, u64x2_shr(before, 16));
            before = v128_or(before, u64x2_shr(before, 32));
            let pairs = u16x8_shr(u16x8_mul(v128_andnot(values, before), u16x8_splat(10 << 8 | 1)), 8);
            i32x4_dot_i16x8(pairs, u32x4_splat(1 << 16 | 100))
        };
        let fours = i16x8_narrow_i32x4(groups_of_four(words[0], words[1]), groups_of_four(words[2], words[3]));
        // SAFETY: both types are sixteen bytes, of which any value is valid.
        unsafe { std::mem::transmute(i32x4_dot_i16x8(fours, u32x4_splat(1 << 16 | 10_000))) }
    }
}

#[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
mod platform {
    const ONES: u128 = u128::MAX / 255;

    /// Multiplying by it gathers the top bits of eight bytes in the highest byte.
    const GATHER: u64 = 0x0002_0408_1020_4081;

    /// A test leaves its result in the top bit of each byte.
    #[derive(Clone, Copy)]
    pub struct Lanes(u128);

    impl Lanes {
        #[inline(always)]
        pub fn load(bytes: &[u8; 16]) -> Self {
            Self(u128::from_le_bytes(*bytes))
        }

        #[inline(always)]
        pub fn equal(self, byte: u8) -> Self {
            self.within(byte, byte)
        }

        #[inline(always)]
        pub fn within(self, low: u8, high: u8) -> Self {
            let low_bits = self.0 & (0x7f * ONES);
            let (from_low, past_high) =
                (low_bits + u128::from(0x80 - low) * ONES, low_bits + u128::from(0x7f - high) * ONES);
            Self(from_low & !past_high & !self.0 & (0x80 * ONES))
        }

        #[inline(always)]
        pub fn or(self, other: Self) -> Self {
            Self(self.0 | other.0)
        }

        #[inline(always)]
        pub fn bits(self) -> u32 {
            let (first, second) = ((self.0 as u64).wrapping_mul(GATHER), ((self.0 >> 64) as u64).wrapping_mul(GATHER));
            (first >> 56 | second >> 56 << 8) as u32
        }
    }

    #[inline(always)]
    pub fn closing_decimals(words: &[[u8; 8]; 4]) -> [u32; 4] {
        words.map(|bytes| {
            let digits = Lanes(u64::from_le_bytes(bytes).into()).within(b'0', b'9').bits() as u8;
            match digits.leading_ones() as usize {
                0 => 0,
                count => {
                    crate::import::codec::json::scan::decimal(u64::from_le_bytes(bytes) >> (64 - 8 * count), count)
                        as u32
                }
            }
        })
    }
}
