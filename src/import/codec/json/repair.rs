//! Mends what hand-written recorders get wrong: raw control characters, bare backslashes and halves of surrogate
//! pairs in strings, and a comma before a closing bracket.

use super::Stop;

/// A mended copy of the string, object or array that `bytes` starts with, and its length in `bytes`.
///
/// It gives up at the first sign of a lost quote or brace, which would make it run on through the file.
pub(super) fn repair(bytes: &[u8]) -> Result<(Vec<u8>, usize), Stop> {
    let (mut mended, mut open, mut at) = (Vec::new(), Vec::new(), 0);
    let mut previous = 0;
    loop {
        let byte = *bytes.get(at).ok_or(Stop::Cut)?;
        at += 1;
        match byte {
            _ if byte.is_ascii_whitespace() => continue,
            b',' | b':' | b'}' | b']' => {}
            _ if previous == b'"' => return Err(Stop::Bad),
            b'{' | b'[' if open.last() == Some(&b'{') && previous != b':' => return Err(Stop::Bad),
            b'{' | b'[' if open.len() > usize::from(u8::MAX) => return Err(Stop::Bad),
            b'{' | b'[' => open.push(byte),
            _ => {}
        }
        if matches!(byte, b'}' | b']') {
            open.pop();
            mended.pop_if(|last| *last == b',');
        }
        mended.push(byte);
        if byte == b'"' {
            at = repair_string(bytes, at, &mut mended).ok_or(Stop::Cut)?;
        }
        if open.is_empty() {
            return Ok((mended, at));
        }
        previous = byte;
    }
}

/// Copies up to and including the closing quote.
fn repair_string(bytes: &[u8], mut at: usize, mended: &mut Vec<u8>) -> Option<usize> {
    loop {
        let rest = &bytes[at..];
        let (length, replacement): (usize, Option<&[u8]>) = match rest {
            [] | [b'\\'] => return None,
            [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => (2, None),
            [b'\\', ..] => match (code_unit(rest), rest.get(6..).and_then(code_unit)) {
                (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (12, None),
                (Some(0xd800..0xe000), _) => (6, Some(b"\\ufffd")),
                (Some(_), _) => (6, None),
                (None, _) => (1, Some(b"\\\\")),
            },
            [control @ ..0x20, ..] => {
                mended.extend(format!("\\u{control:04x}").bytes());
                (1, Some(b""))
            }
            _ => (1, None),
        };
        mended.extend_from_slice(replacement.unwrap_or(&rest[..length]));
        at += length;
        if rest[0] == b'"' {
            return Some(at);
        }
    }
}

/// Of the `\uXXXX` that `bytes` starts with.
pub(super) fn code_unit(bytes: &[u8]) -> Option<u32> {
    let digits = bytes.strip_prefix(b"\\u")?.get(..4)?;
    digits.iter().try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)?))
}
