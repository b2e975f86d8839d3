//! The payload of an event that describes its own fields, as arguments.

use super::metadata::{Extent, Field, Type};
use crate::import::codec::arguments::Arguments;
use crate::import::codec::bytes::Bytes;
use crate::import::dotnet::encodings::ReadEncodings;

const UTF16_UNIT: u8 = 4;
const UTF8_UNIT: u8 = 23;

/// Bytes of arguments for each byte of payload, and beyond that. Arrays of empty structs could make them endless.
const MAX_GROWTH: usize = 64;
const GRACE_BYTES: usize = 1024;

/// How much of a payload without a description is shown.
const SHOWN_BYTES: usize = 64;

#[derive(Default)]
pub struct Payload<'a> {
    /// Started, and not finished.
    pub args: Arguments,
    /// The fields at any depth that hold a text, and those that hold a floating-point number.
    texts: Vec<(&'a str, String)>,
    floats: Vec<(&'a str, f64)>,
    whole: &'a [u8],
    boolean_bytes: usize,
}

impl<'a> Payload<'a> {
    /// A boolean takes four bytes, but one in the events of `EventSource.Write`, whose description is the same. The
    /// reading that uses up the payload is the right one; failing that, a later version of the event has appended to it.
    pub fn read(fields: &'a [Field], whole: &'a [u8]) -> Self {
        let attempt = |(boolean_bytes, must_use_all): (usize, bool)| {
            let (mut payload, mut bytes) = (Self { whole, boolean_bytes, ..Self::default() }, Bytes::new(whole));
            payload.args.start();
            payload.add_fields(fields, &mut bytes)?;
            (bytes.is_empty() || !must_use_all && !fields.is_empty()).then_some(payload)
        };
        [(4, true), (1, true), (4, false)].into_iter().find_map(attempt).unwrap_or_else(|| {
            let mut payload = Self::default();
            payload.args.start().key("payloadBytes").unsigned(whole.len() as u64);
            payload.args.key("payloadStart").text(&hex(&whole[..whole.len().min(SHOWN_BYTES)]));
            payload
        })
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.texts.iter().find(|field| field.0 == name).map(|field| field.1.as_str())
    }

    /// The text after `key`, in a list of keys and values.
    pub fn value_of(&self, key: &str) -> Option<&str> {
        self.texts.windows(2).find(|pair| pair[0].1 == key && pair[1].0 == "Value").map(|pair| pair[1].1.as_str())
    }

    pub fn float(&self, name: &str) -> Option<f64> {
        self.floats.iter().find(|field| field.0 == name).map(|field| field.1)
    }

    fn add_fields(&mut self, fields: &'a [Field], bytes: &mut Bytes) -> Option<()> {
        fields.iter().try_for_each(|field| {
            self.args.key(&field.name);
            self.add_value(&field.name, &field.of, bytes)
        })
    }

    /// Recurses no deeper than the description, whose depth is limited.
    fn add_value(&mut self, name: &'a str, of: &'a Type, bytes: &mut Bytes) -> Option<()> {
        if self.args.written_bytes() > self.whole.len().saturating_mul(MAX_GROWTH).saturating_add(GRACE_BYTES) {
            return None;
        }
        match of {
            Type::Plain(code) => self.add_plain(name, *code, bytes),
            Type::Struct(fields) => {
                self.args.json(b"{");
                self.add_fields(fields, bytes).map(|()| _ = self.args.close(b'}'))
            }
            Type::Array(Extent::Counted, element) => self.add_array(name, element, Some(bytes.u16_le()?), bytes),
            Type::Array(Extent::Fixed(count), element) => self.add_array(name, element, Some(*count), bytes),
            Type::Array(extent, element) => {
                let (position, size) = (bytes.u16_le()?, bytes.u16_le()?);
                let mut from = Bytes::new(if matches!(extent, Extent::Relative) { bytes.rest() } else { self.whole });
                from.take(position)?;
                self.add_array(name, element, None, &mut Bytes::new(from.take(size)?))
            }
        }
    }

    /// Without a count, the elements fill `bytes`.
    fn add_array(&mut self, name: &'a str, element: &'a Type, count: Option<u16>, bytes: &mut Bytes) -> Option<()> {
        if let &Type::Plain(code @ (UTF16_UNIT | UTF8_UNIT)) = element {
            let unit_bytes = if code == UTF8_UNIT { 1 } else { 2 };
            let units = bytes.take(count.map_or(bytes.rest().len(), |count| usize::from(count) * unit_bytes))?;
            let ended = [units, &[0, 0]].concat();
            let mut text = Bytes::new(&ended);
            let text =
                if code == UTF8_UNIT { String::from_utf8_lossy(text.until_nul()?).into() } else { text.utf16()? };
            self.add_text(name, text);
            return Some(());
        }
        self.args.json(b"[");
        for _ in 0..count.unwrap_or(u16::MAX) {
            if count.is_none() && bytes.is_empty() {
                break;
            }
            self.add_value(name, element, bytes)?;
        }
        self.args.close(b']');
        Some(())
    }

    fn add_plain(&mut self, name: &'a str, code: u8, bytes: &mut Bytes) -> Option<()> {
        let args = &mut self.args;
        match code {
            3 => args.flag(bytes.take(self.boolean_bytes)?.iter().any(|&byte| byte != 0)),
            26 => args.flag(bytes.u8()? != 0),
            5 => args.signed((bytes.u8()? as i8).into()),
            6 => args.unsigned(bytes.u8()?.into()),
            7 => args.signed((bytes.u16_le()? as i16).into()),
            8 => args.unsigned(bytes.u16_le()?.into()),
            9 => args.signed((bytes.u32_le()? as i32).into()),
            10 => args.unsigned(bytes.u32_le()?.into()),
            // The second is a time, in steps of 100 ns since 1601.
            11 | 16 => args.signed(bytes.u64_le()? as i64),
            12 => args.unsigned(bytes.u64_le()?),
            20 => args.signed(bytes.varint().map(|zigzag| (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))?),
            21 => args.unsigned(bytes.varint()?),
            13 | 14 => {
                let value = if code == 13 { bytes.f32_le()?.into() } else { bytes.f64_le()? };
                self.floats.push((name, value));
                args.float(value)
            }
            UTF16_UNIT => args.text(&String::from_utf16_lossy(&[bytes.u16_le()?])),
            UTF8_UNIT => args.text(&bytes.utf8(1)?),
            17 => {
                let (a, b, c) = (bytes.u32_le()?, bytes.u16_le()?, bytes.u16_le()?);
                args.text(&format!("{a:08x}-{b:04x}-{c:04x}-{}-{}", hex(bytes.take(2)?), hex(bytes.take(6)?)))
            }
            18 => return bytes.utf16().map(|text| self.add_text(name, text)),
            _ => return None,
        };
        Some(())
    }

    fn add_text(&mut self, name: &'a str, text: String) {
        self.args.text(&text);
        self.texts.push((name, text));
    }
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
