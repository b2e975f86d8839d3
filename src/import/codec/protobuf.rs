//! Protocol buffers, read in place.
//!
//! ```text
//! field   varint number << 3 | wire type, then by type: 0 varint, 1 eight bytes, 2 varint length and bytes, 5 four bytes
//! ```
//!
//! A field that is absent, or not of the expected type, reads as zero or empty.

use std::borrow::Cow;

use crate::base::text::lossy;

/// A module of constants for each message or enum: `numbers! { frame: u32 { NAME = 2, ADDRESS = 4 } }`.
macro_rules! numbers {
    ($($(#[$doc:meta])* $module:ident: $type:ty { $($name:ident = $number:literal),+ })*) => {$(
        $(#[$doc])* pub mod $module { $(pub const $name: $type = $number;)+ }
    )*};
}

/// Makes a variable of each field: `pick! { frame => name = 2, address = 4 }`.
macro_rules! pick {
    ($message:expr => $($name:ident = $number:literal),+) => { let [$($name),+] = $message.pick([$($number),+]); };
}

/// An array of field numbers that are needed in one place only: `named! { name = 2, address = 4 }`.
macro_rules! named {
    ($($name:tt = $number:literal),+) => { [$($number),+] };
}

pub(crate) use {named, numbers, pick};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WireType {
    #[default]
    Absent,
    Varint,
    Fixed64,
    Bytes,
    Fixed32,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Field<'a> {
    pub number: u32,
    pub wire: WireType,
    pub value: u64,
    pub bytes: &'a [u8],
}

impl<'a> Field<'a> {
    #[inline]
    pub fn is_present(self) -> bool {
        self.wire != WireType::Absent
    }

    #[inline]
    pub fn unsigned(self) -> Option<u64> {
        self.is_present().then_some(self.value)
    }

    /// An `int32`. Writers differ on whether they extend its sign.
    pub fn int32(self) -> i64 {
        (self.value as i32).into()
    }

    pub fn double(self) -> f64 {
        f64::from_bits(self.value)
    }

    pub fn text(self) -> Cow<'a, str> {
        lossy(self.bytes)
    }

    pub fn or(self, other: Self) -> Self {
        if self.is_present() { self } else { other }
    }

    pub fn fields(self) -> Fields<'a> {
        Fields::new(self.bytes)
    }

    /// The members of a repeated field of this message.
    pub fn each(self, number: u32) -> impl Iterator<Item = Self> {
        self.fields().filter(move |field| field.number == number)
    }

    /// The last field of this message with each number.
    #[inline]
    pub fn pick<const N: usize>(self, numbers: [u32; N]) -> [Self; N] {
        let mut picked = [Self::default(); N];
        pick_into(self.bytes, &numbers, &mut picked);
        picked
    }

    pub fn get(self, number: u32) -> Self {
        self.pick([number])[0]
    }

    /// One of a repeated number, or a packed run of them, each of the wire type `element`.
    #[inline]
    pub fn numbers(self, element: WireType) -> impl Iterator<Item = u64> {
        let (mut single, mut packed) = (self.unsigned().filter(|_| self.wire != WireType::Bytes), self.bytes);
        std::iter::from_fn(move || {
            single.take().or_else(|| {
                if element == WireType::Fixed64 { take_fixed64(&mut packed) } else { take_varint(&mut packed) }
            })
        })
    }

    /// All numbers of a repeated varint field of this message.
    pub fn varints(self, number: u32) -> impl Iterator<Item = u64> {
        self.each(number).flat_map(|field| field.numbers(WireType::Varint))
    }
}

pub fn message(bytes: &[u8]) -> Field<'_> {
    Field { wire: WireType::Bytes, bytes, ..Field::default() }
}

#[inline(never)]
fn pick_into<'a>(bytes: &'a [u8], numbers: &[u32], picked: &mut [Field<'a>]) {
    let mut fields = Fields::new(bytes);
    while let Some(field) = fields.next_inlined() {
        if let Some(index) = numbers.iter().position(|number| *number == field.number) {
            picked[index] = field;
        }
    }
}

/// Ends at the first field that is malformed or cut.
#[derive(Clone, Copy)]
pub struct Fields<'a> {
    rest: &'a [u8],
}

impl<'a> Fields<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes }
    }

    /// After the last field, what is left over: nothing in a whole message.
    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    /// Takes the next field if it is a varint with this number. Guessing fields in their usual order is much faster than
    /// dispatching on each. It may decline any field, so the caller must also handle it from [`Iterator::next`].
    #[inline(always)]
    pub fn expect_varint(&mut self, number: u32) -> Option<u64> {
        let mut rest = self.after_tag(number << 3)?;
        let value = take_varint(&mut rest)?;
        self.rest = rest;
        Some(value)
    }

    /// [`Self::expect_varint`] for a string or a message.
    #[inline(always)]
    pub fn expect_bytes(&mut self, number: u32) -> Option<&'a [u8]> {
        let mut rest = self.after_tag(number << 3 | 2)?;
        let length = usize::try_from(take_varint(&mut rest)?).ok()?;
        let bytes = rest.split_off(..length)?;
        self.rest = rest;
        Some(bytes)
    }

    #[inline(always)]
    fn after_tag(&self, tag: u32) -> Option<&'a [u8]> {
        match self.rest {
            [only, rest @ ..] if tag < 0x80 && u32::from(*only) == tag => Some(rest),
            [low, high, rest @ ..]
                if (0x80..0x4000).contains(&tag) && (*low, *high) == (tag as u8 | 0x80, (tag >> 7) as u8) =>
            {
                Some(rest)
            }
            _ => None,
        }
    }

    /// [`Iterator::next`] for the few loops that every event goes through.
    #[inline(always)]
    pub fn next_inlined(&mut self) -> Option<Field<'a>> {
        let mut rest = self.rest;
        let tag = u32::try_from(take_varint(&mut rest)?).ok().filter(|tag| *tag >= 8)?;
        let (wire, value, bytes) = match tag & 7 {
            0 => (WireType::Varint, take_varint(&mut rest)?, &[][..]),
            2 => {
                let length = usize::try_from(take_varint(&mut rest)?).ok()?;
                (WireType::Bytes, 0, rest.split_off(..length)?)
            }
            1 => (WireType::Fixed64, take_fixed64(&mut rest)?, &[][..]),
            5 => (WireType::Fixed32, u32::from_le_bytes(*rest.split_off(..4)?.first_chunk()?).into(), &[][..]),
            _ => return None,
        };
        self.rest = rest;
        Some(Field { number: tag >> 3, wire, value, bytes })
    }
}

impl<'a> Iterator for Fields<'a> {
    type Item = Field<'a>;

    fn next(&mut self) -> Option<Field<'a>> {
        self.next_inlined()
    }
}

fn take_fixed64(bytes: &mut &[u8]) -> Option<u64> {
    Some(u64::from_le_bytes(*bytes.split_off(..8)?.first_chunk()?))
}

/// Most varints are one or two bytes, and only those are inlined.
#[inline(always)]
pub fn take_varint(bytes: &mut &[u8]) -> Option<u64> {
    let value;
    (value, *bytes) = match *bytes {
        [byte @ ..0x80, rest @ ..] => ((*byte).into(), rest),
        [low, high @ ..0x80, rest @ ..] => (u64::from(low & 0x7f) | u64::from(*high) << 7, rest),
        _ => long_varint(bytes)?,
    };
    Some(value)
}

#[inline(never)]
fn long_varint(bytes: &[u8]) -> Option<(u64, &[u8])> {
    let mut reader = super::bytes::Bytes::new(bytes);
    Some((reader.varint()?, bytes.get(reader.position()..)?))
}
