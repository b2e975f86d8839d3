//! Fast reading of plain JSON, sixteen bytes at a time.
//!
//! Each function takes the place of a token's first byte and gives the place after it. `None` means only "ask the
//! general parser": the text is damaged, unusual, or within a few bytes of the window's end.

use super::lanes::Lanes;
use super::lenient::code_unit;

/// Longer runs of digits are left to the general parser.
const NUMBER_DIGITS: usize = 40;

/// A bit for each byte that is space. A `match` on them would become a jump through a table, which is slow in wasm.
pub(super) const SPACES: u64 = 1 << b' ' | 1 << b'\n' | 1 << b'\r' | 1 << b'\t';

const ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);
const POWERS_OF_TEN: [u64; 9] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];

#[inline(always)]
pub fn array<const N: usize>(bytes: &[u8], at: usize) -> Option<&[u8; N]> {
    bytes.get(at..at.wrapping_add(N))?.try_into().ok()
}

/// Eight bytes, the first one lowest.
#[inline(always)]
pub fn word(bytes: &[u8], at: usize) -> Option<u64> {
    array(bytes, at).copied().map(u64::from_le_bytes)
}

/// The first byte from `at` on that is not space, and its place.
#[inline(always)]
pub fn token(bytes: &[u8], mut at: usize) -> Option<(u8, usize)> {
    loop {
        let byte = *bytes.get(at)?;
        if byte > b' ' {
            return Some((byte, at));
        }
        if SPACES >> byte & 1 == 0 {
            return None;
        }
        at += 1;
    }
}

/// A bit for each of sixteen bytes that is not a plain part of a string.
#[inline(always)]
fn special_bytes(bytes: &[u8], at: usize) -> Option<u32> {
    let lanes = Lanes::load(array(bytes, at)?);
    Some(lanes.equal(b'"').or(lanes.equal(b'\\')).or(lanes.within(0, 0x1f)).bits())
}

/// [`string_end`] with no branch on the length up to 32 bytes, since that of a name is hard to predict.
#[inline(always)]
pub fn name_end(bytes: &[u8], at: usize) -> Option<usize> {
    let special = special_bytes(bytes, at + 1)? | special_bytes(bytes, at + 17)? << 16;
    let plain_until = at + special.trailing_zeros() as usize;
    if bytes.get(plain_until + 1) == Some(&b'"') { Some(plain_until + 2) } else { string_end(bytes, plain_until) }
}

#[inline(always)]
pub fn string_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    at += 1;
    loop {
        let special = special_bytes(bytes, at)?;
        if special == 0 {
            at += 16;
            continue;
        }
        at += special.trailing_zeros() as usize;
        if *bytes.get(at)? == b'"' {
            return Some(at + 1);
        }
        at = escape_end(bytes, at)?;
    }
}

#[inline(never)]
fn escape_end(bytes: &[u8], at: usize) -> Option<usize> {
    match bytes.get(at..)? {
        [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => Some(at + 2),
        rest => code_unit(rest).filter(|unit| !(0xd800..0xe000).contains(unit)).map(|_| at + 6),
    }
}

/// How many of a word's bytes are digits before one is not.
#[inline(always)]
fn leading_digits(word: u64) -> usize {
    let values = word ^ ZEROS;
    ((values | values.wrapping_add(0x7676_7676_7676_7676)) & 0x8080_8080_8080_8080).trailing_zeros() as usize / 8
}

/// The number that a word's first `count` bytes spell; `count` is from 1 to 8.
#[inline(always)]
pub(super) fn decimal(word: u64, count: usize) -> u64 {
    let digits = (word & 0x0f0f_0f0f_0f0f_0f0f) << (64 - 8 * count);
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul(10_000 << 32 | 1) >> 32
}

/// Past one digit or more.
#[inline(always)]
fn digits_end(bytes: &[u8], start: usize) -> Option<usize> {
    let mut at = start;
    loop {
        let count = leading_digits(word(bytes, at)?);
        at += count;
        if count < 8 {
            return (at > start && at - start <= NUMBER_DIGITS).then_some(at);
        }
    }
}

/// Up to eight digits. The caller checks what follows them.
#[inline(always)]
pub fn short_integer_end(bytes: &[u8], at: usize) -> Option<usize> {
    let word = word(bytes, at)?;
    let count = leading_digits(word);
    (count == 1 || (count > 1 && word as u8 != b'0')).then_some(at + count)
}

/// A number without an exponent.
#[inline(always)]
fn number_end(bytes: &[u8], at: usize) -> Option<usize> {
    let start = at + usize::from(*bytes.get(at)? == b'-');
    let mut end = digits_end(bytes, start)?;
    if bytes[start] == b'0' && end > start + 1 {
        return None;
    }
    if *bytes.get(end)? == b'.' {
        end = digits_end(bytes, end + 1)?;
    }
    (*bytes.get(end)? | 0x20 != b'e').then_some(end)
}

/// Microseconds of up to sixteen whole digits, as nanoseconds. The caller checks what follows them.
#[inline(always)]
pub fn micros_as_ns(bytes: &[u8], at: usize) -> Option<(i64, usize)> {
    let first = word(bytes, at)?;
    let mut count = leading_digits(first);
    if count == 0 || (first as u8 == b'0' && count > 1) {
        return None;
    }
    let mut micros = decimal(first, count);
    if count == 8 {
        let second = word(bytes, at + 8)?;
        let more = leading_digits(second);
        if more > 0 {
            micros = micros * POWERS_OF_TEN[more] + decimal(second, more);
            count += more;
        }
    }
    let (mut ns, mut end) = (micros * 1000, at + count);
    if *bytes.get(end)? == b'.' {
        let fraction = word(bytes, end + 1)?;
        let count = leading_digits(fraction);
        end = if (1..8).contains(&count) { end + 1 + count } else { digits_end(bytes, end + 1)? };
        let digits = fraction & (u64::MAX >> (64 - 8 * count));
        ns += (digits & 15) * 100 + (digits >> 8 & 15) * 10 + (digits >> 16 & 15) + u64::from(digits >> 24 & 15 >= 5);
    }
    Some((ns.try_into().ok()?, end))
}

#[inline(always)]
pub fn value_end(bytes: &[u8], at: usize) -> Option<usize> {
    let byte = *bytes.get(at)?;
    if byte == b'"' {
        string_end(bytes, at)
    } else if (b'-'..=b'9').contains(&byte) {
        number_end(bytes, at)
    } else {
        nested_end(bytes, at)
    }
}

/// Past the colon that follows a key.
#[inline(always)]
pub fn colon_end(bytes: &[u8], key_end: usize) -> Option<usize> {
    token(bytes, key_end).filter(|(byte, _)| *byte == b':').map(|(_, at)| at + 1)
}

/// Any value, up to 63 brackets deep.
#[inline(never)]
pub fn nested_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    // Below a leading one, a bit for each open bracket, the innermost lowest: set for an object.
    let mut open = 1u64;
    loop {
        let mut byte;
        (byte, at) = token(bytes, at)?;
        if open > 1 && open & 1 == 1 {
            if byte != b'"' {
                return None;
            }
            (byte, at) = token(bytes, colon_end(bytes, string_end(bytes, at)?)?)?;
        }
        at = if byte == b'"' {
            string_end(bytes, at)?
        } else if byte <= b'9' {
            number_end(bytes, at)?
        } else if byte | 0x20 == b'{' {
            let (next, next_at) = token(bytes, at + 1)?;
            if next != byte + 2 {
                (open, at) = (open.checked_mul(2)? | u64::from(byte == b'{'), next_at);
                continue;
            }
            next_at + 1
        } else {
            let word = word(bytes, at)?;
            let is = |text: &[u8; 8], length: usize| (word ^ u64::from_le_bytes(*text)) << (64 - 8 * length) == 0;
            at + if is(b"true    ", 4) || is(b"null    ", 4) { 4 } else { is(b"false   ", 5).then_some(5)? }
        };
        loop {
            if open == 1 {
                return Some(at);
            }
            (byte, at) = token(bytes, at)?;
            at += 1;
            if byte == b',' {
                break;
            } else if byte != if open & 1 == 1 { b'}' } else { b']' } {
                return None;
            }
            open >>= 1;
        }
    }
}
