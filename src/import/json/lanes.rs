//! Tests on sixteen bytes at once: SIMD in wasm, and arithmetic on one wide integer elsewhere.
//!
//! The bytes to look for lie within ASCII. `bits` gives one bit for each byte that passed, the first byte's lowest.

pub(super) use platform::Lanes;

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod platform {
    use std::arch::wasm32::{u8x16_bitmask, u8x16_eq, u8x16_le, u8x16_splat, u8x16_sub, v128, v128_load, v128_or};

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
}
