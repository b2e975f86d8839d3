//! The framing of a recording. It is chunks back to back, each with its own types and constants.
//!
//! ```text
//! chunk   "FLR\0", u2 major, u2 minor, then big-endian i8s: size, offset of the last checkpoint, offset of the metadata,
//!         start in ns since 1970, duration, start in ticks, ticks per second; u4 flags; events
//! event   size (counting itself), type, payload. Type 0 is metadata, 1 a checkpoint of constants
//! number  7 bits a byte, low bits first; a ninth byte gives all its 8
//! string  u1 kind: 0 null, 1 empty, 2 key of a constant, 3 n UTF-8 bytes, 4 n UTF-16 numbers, 5 n Latin-1 bytes
//! ```

use std::borrow::Cow;

use crate::import::codec::bytes::Bytes;

pub const MAGIC: &[u8] = b"FLR\0";
pub const HEADER_BYTES: usize = 68;

pub const METADATA: u64 = 0;
pub const CHECKPOINT: u64 = 1;

#[derive(Clone, Copy)]
pub struct Header {
    pub version: (u16, u16),
    /// Less than a header while the chunk is being written.
    pub size: u64,
    pub start_ns: i64,
    start_ticks: i64,
    ticks_per_second: i64,
}

impl Header {
    pub fn read(bytes: &[u8]) -> Option<Self> {
        let mut bytes = Bytes::new(bytes.get(..HEADER_BYTES)?.strip_prefix(MAGIC)?);
        let version = (bytes.u16_be()?, bytes.u16_be()?);
        let [size, _, _, start_ns, _, start_ticks, ticks_per_second] =
            [(); 7].map(|()| bytes.u64_be().unwrap_or(0) as i64);
        Some(Self { version, size: size as u64, start_ns, start_ticks, ticks_per_second })
    }

    pub fn has_clock(&self) -> bool {
        self.ticks_per_second > 0
    }

    pub fn span_ns(&self, ticks: i64) -> i64 {
        match self.ticks_per_second {
            1_000_000_000 => ticks,
            rate => {
                (i128::from(ticks) * 1_000_000_000 / i128::from(rate)).clamp(i64::MIN.into(), i64::MAX.into()) as i64
            }
        }
    }

    /// From the chunk's start.
    pub fn time_ns(&self, ticks: i64) -> i64 {
        self.span_ns(ticks.saturating_sub(self.start_ticks))
    }
}

#[inline]
pub fn number(bytes: &mut Bytes) -> Option<u64> {
    let mut value = 0;
    for shift in (0..56).step_by(7) {
        let byte = bytes.u8()?;
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(value);
        }
    }
    Some(value | u64::from(bytes.u8()?) << 56)
}

/// The type and payload of the next event.
pub fn event<'a>(bytes: &mut Bytes<'a>) -> Option<(u64, &'a [u8])> {
    let mut ahead = *bytes;
    let mut event = Bytes::new(bytes.take(number(&mut ahead)?)?);
    number(&mut event)?;
    Some((number(&mut event)?, event.rest()))
}

/// A string that has not been decoded.
#[derive(Clone, Copy)]
pub enum Text<'a> {
    Null,
    Constant(u64),
    Utf8(&'a [u8]),
    Utf16(&'a [u8]),
    Latin1(&'a [u8]),
}

impl<'a> Text<'a> {
    pub fn read(bytes: &mut Bytes<'a>) -> Option<Self> {
        Some(match bytes.u8()? {
            0 => Self::Null,
            1 => Self::Utf8(&[]),
            2 => Self::Constant(number(bytes)?),
            3 => Self::Utf8(number(bytes).and_then(|length| bytes.take(length))?),
            4 => {
                let (count, units) = (number(bytes)?, bytes.rest());
                (0..count).try_for_each(|_| number(bytes).map(drop))?;
                Self::Utf16(&units[..units.len() - bytes.rest().len()])
            }
            5 => Self::Latin1(number(bytes).and_then(|length| bytes.take(length))?),
            _ => return None,
        })
    }

    /// At most `most` bytes or UTF-16 units of it. `None` if it is null or a key.
    pub fn decode(self, most: usize) -> Option<Cow<'a, str>> {
        match self {
            Self::Null | Self::Constant(_) => None,
            Self::Utf8(bytes) => Some(simd_cesu8::mutf8::decode_lossy(&bytes[..bytes.len().min(most)])),
            Self::Latin1(bytes) => Some(bytes.iter().take(most).map(|&byte| char::from(byte)).collect()),
            Self::Utf16(bytes) => {
                let mut bytes = Bytes::new(bytes);
                let units: Vec<_> =
                    std::iter::from_fn(|| number(&mut bytes).map(|unit| unit as u16)).take(most).collect();
                Some(String::from_utf16_lossy(&units).into())
            }
        }
    }
}
