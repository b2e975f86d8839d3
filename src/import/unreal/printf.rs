//! Fills C-style formats with recorded values.
//!
//! ```text
//! packed values   u8 count, a type byte for each, then the values
//! type byte       bits 6-7: 1 integer, 2 float, 3 string ending in a zero; bits 0-5: the size of it or of a character
//! ```

use super::schema::{decode, float, integer};
use crate::base::limits::MAX_NAME_BYTES;
use crate::import::codec::bytes::Bytes;

/// Widths and precisions beyond this are cut to it.
const MAX_WIDTH: usize = 128;

#[derive(Debug)]
pub enum Value {
    /// Only the format says whether it has a sign.
    Integer {
        unsigned: u64,
        signed: i64,
    },
    Float(f64),
    Text(String),
}

/// As many values as are whole.
pub fn packed_values(packed: &[u8]) -> Vec<Value> {
    let mut bytes = Bytes::new(packed);
    let kinds = bytes.u8().and_then(|count| bytes.take(count)).unwrap_or_default();
    let take = |kind: &u8| match (kind >> 6, usize::from(kind & 63)) {
        (1, size) => {
            bytes.take(size).map(|b| Value::Integer { unsigned: integer(b, false), signed: integer(b, true) as i64 })
        }
        (2, size) => bytes.take(size).map(|bytes| Value::Float(float(bytes))),
        (3, size @ (1 | 2 | 4)) => {
            let length = bytes.rest().chunks_exact(size).position(|unit| unit.iter().all(|byte| *byte == 0))?;
            bytes.take((length + 1) * size).map(|bytes| Value::Text(decode(bytes, size)))
        }
        _ => None,
    };
    kinds.iter().map_while(take).collect()
}

/// The numbers and strings of a run of CBOR items, with arrays flattened.
pub fn cbor_values(cbor: &[u8]) -> Vec<Value> {
    let mut bytes = Bytes::new(cbor);
    let take = || loop {
        let head = bytes.u8()?;
        let argument = match head & 31 {
            size @ 24..=27 => bytes.take(1 << (size - 24))?.iter().fold(0, |value, &byte| value << 8 | u64::from(byte)),
            small => small.into(),
        };
        let whole = |value: u64| Value::Integer { unsigned: value, signed: value as i64 };
        return Some(match head {
            0x00..0x20 => whole(argument),
            0x20..0x40 => whole(!argument),
            0x40..0x80 => Value::Text(decode(bytes.take(argument)?, 1)),
            0xf4 | 0xf5 => whole((head & 1).into()),
            0xfa => Value::Float(f32::from_bits(argument as u32).into()),
            0xfb => Value::Float(f64::from_bits(argument)),
            _ => continue,
        });
    };
    std::iter::from_fn(take).take(u8::MAX.into()).collect()
}

/// A conversion for which no value is left stays as it is written.
pub fn fill(format: &str, values: &[Value]) -> String {
    let (mut text, mut rest, mut values) = (String::new(), format, values.iter());
    while let Some((before, after)) = rest.split_once('%').filter(|_| text.len() <= MAX_NAME_BYTES) {
        text.push_str(before);
        let (options, tail) =
            after.split_at(after.find(|c| !"-+ #.*0123456789lhzjtLI".contains(c)).unwrap_or(after.len()));
        let mut letters = tail.chars();
        let conversion = letters.next();
        rest = letters.as_str();
        if conversion == Some('%') {
            text.push('%');
        } else if let Some(converted) = conversion.and_then(|letter| convert(options, letter, &mut values)) {
            text.push_str(&converted);
        } else {
            text.push('%');
            rest = after;
        }
    }
    text + rest
}

fn convert(options: &str, conversion: char, values: &mut std::slice::Iter<Value>) -> Option<String> {
    let options = options.split(char::is_alphabetic).next()?;
    let (flags, sizes) = options.split_at(options.find(|c| !"-+ #0".contains(c)).unwrap_or(options.len()));
    let mut size = |digits: &str| match digits {
        "*" => {
            values.next().map(|value| if let Value::Integer { unsigned, .. } = value { *unsigned as usize } else { 0 })
        }
        _ => Some(digits.parse().unwrap_or(0)),
    };
    let (width, precision) = match sizes.split_once('.') {
        Some((width, precision)) => (size(width)?, Some(size(precision)?)),
        None => (size(sizes)?, None),
    };
    let (width, digits) = (width.min(MAX_WIDTH), precision.unwrap_or(6).min(MAX_WIDTH));
    let text = match (values.next()?, conversion) {
        (Value::Text(text), _) => text.chars().take(precision.unwrap_or(usize::MAX)).collect(),
        (Value::Float(value), 'f' | 'F') => format!("{value:.digits$}"),
        (Value::Float(value), _) => value.to_string(),
        (Value::Integer { signed, .. }, 'd' | 'i') => signed.to_string(),
        (Value::Integer { unsigned, .. }, 'x' | 'p') => format!("{unsigned:x}"),
        (Value::Integer { unsigned, .. }, 'X') => format!("{unsigned:X}"),
        (Value::Integer { unsigned, .. }, 'c') => char::from_u32(*unsigned as u32).unwrap_or('\u{fffd}').into(),
        (Value::Integer { unsigned, .. }, _) => unsigned.to_string(),
    };
    Some(match text.strip_prefix('-') {
        _ if flags.contains('-') => format!("{text:<width$}"),
        _ if !flags.contains('0') => format!("{text:>width$}"),
        Some(magnitude) => format!("-{magnitude:0>0$}", width.saturating_sub(1)),
        None => format!("{text:0>width$}"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conversions_take_their_sign_width_and_precision_from_the_format() {
        let packed = [&[5, 0x44, 0x44, 0x41, 0x88, 0xc2][..], &[0xff; 8], &[10], &2.5f64.to_le_bytes(), b"h\0i\0\0\0"];
        let text = fill("%04d %u 0x%02llX %.2f%% [%-3s] %s", &packed_values(&packed.concat()));
        assert_eq!(text, "-001 4294967295 0x0A 2.50% [hi ] %s");
    }

    #[test]
    fn cbor_gives_integers_strings_and_floats() {
        let cbor = b"\x84\x19\x01\x00\x22\x62ok\xfa\x3f\xc0\0\0";
        assert_eq!(fill("%u %d %s %g", &cbor_values(cbor)), "256 -3 ok 1.5");
    }

    #[test]
    fn a_starred_precision_is_a_value_of_its_own() {
        assert_eq!(fill("%.*s 100%", &cbor_values(b"\x02\x64four")), "fo 100%");
    }
}
