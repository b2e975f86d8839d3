//! Encodings that the formats of this family share.

use crate::import::codec::bytes::Bytes;

pub trait ReadEncodings: Sized {
    /// LEB128, sign-extended. Sums of these wrap, so it is given as its two's complement.
    fn signed_varint(&mut self) -> Option<u64>;

    /// An address of 4 or 8 bytes.
    fn pointer(&mut self, bytes: u8) -> Option<u64>;

    /// UTF-16 up to a 16-bit NUL.
    fn utf16(&mut self) -> Option<String>;

    /// `length` bytes of UTF-8.
    fn utf8(&mut self, length: u64) -> Option<String>;

    /// UTF-8 after its length as a varint.
    fn counted_utf8(&mut self) -> Option<String>;

    /// The bytes that a u16 counts.
    fn sized(&mut self) -> Option<Self>;
}

impl ReadEncodings for Bytes<'_> {
    #[inline]
    fn signed_varint(&mut self) -> Option<u64> {
        let start = self.position();
        let value = self.varint()?;
        let unused_bits = 64usize.saturating_sub(7 * (self.position() - start));
        Some(((value << unused_bits) as i64 >> unused_bits) as u64)
    }

    #[inline]
    fn pointer(&mut self, bytes: u8) -> Option<u64> {
        if bytes == 4 { self.u32_le().map(u64::from) } else { self.u64_le() }
    }

    fn utf16(&mut self) -> Option<String> {
        let mut units = Vec::new();
        loop {
            match self.u16_le()? {
                0 => return Some(String::from_utf16_lossy(&units)),
                unit => units.push(unit),
            }
        }
    }

    fn utf8(&mut self, length: u64) -> Option<String> {
        self.take(length).map(|text| String::from_utf8_lossy(text).into_owned())
    }

    fn counted_utf8(&mut self) -> Option<String> {
        let length = self.varint()?;
        self.utf8(length)
    }

    fn sized(&mut self) -> Option<Self> {
        let size = self.u16_le()?;
        self.take(size).map(Self::new)
    }
}
