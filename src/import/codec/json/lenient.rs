//! The second reading of a value that is not JSON: what a recorder meant that writes its file with `printf`.
//!
//! - A string that does not read as JSON was pasted in as it is. Its backslashes are backslashes, and it ends at the
//!   first quote after which the JSON can go on.
//! - A number was printed in the user's locale.
//! - Any other bare word is text, a missing value is null, and a comma too many is none.
//!
//! It gives up at the first sign of a lost quote or brace, which would make it run on into the next record.

use super::Stop;
use super::value::parser;

/// As in the general parser.
const MAX_DEPTH: usize = 200;

/// JSON for the string, object or array that `bytes` starts with, and its length in `bytes`.
pub(super) fn read(bytes: &[u8], at_end: bool) -> Result<(Vec<u8>, usize), Stop> {
    let new = |grouping| Lenient { bytes, at_end, at: 0, open: Vec::new(), json: Vec::new(), grouping };
    let mut reading = new(None);
    reading.value()?;
    // Only a long number shows that the mark in a short one groups digits.
    if reading.grouping.is_some() {
        reading = new(reading.grouping);
        reading.value()?;
    }
    if is_json(&reading.json) { Ok((reading.json, reading.at)) } else { Err(Stop::Bad) }
}

fn is_json(text: &[u8]) -> bool {
    let mut json = parser(text);
    json.next_skip().is_ok() && json.finish().is_ok()
}

struct Lenient<'a> {
    bytes: &'a [u8],
    at_end: bool,
    at: usize,
    /// The brackets that are still to come.
    open: Vec<u8>,
    json: Vec<u8>,
    /// What stands between thousands.
    grouping: Option<u8>,
}

impl Lenient<'_> {
    fn value(&mut self) -> Result<(), Stop> {
        while self.json.is_empty() || !self.open.is_empty() {
            let byte;
            (byte, self.at) = self.token(self.at)?;
            let previous = self.json.last().copied();
            let is_key = self.in_object() && previous != Some(b':');
            match (previous, byte) {
                (Some(b':'), b',' | b'}' | b']') => self.json.extend(b"null"),
                (Some(b','), b',') => self.at += 1,
                (None | Some(b'{' | b'['), b',' | b':') => return Err(Stop::Bad),
                (_, b',' | b':') => self.copy(byte),
                (_, b'}' | b']') if self.open.pop() == Some(byte) => {
                    self.json.pop_if(|last| *last == b',');
                    self.copy(byte);
                }
                (_, b'}' | b']') => return Err(Stop::Bad),
                (Some(last), _) if !b"{[,:".contains(&last) => return Err(Stop::Bad),
                (_, b'"') => self.string(is_key || self.open.is_empty())?,
                (_, b'{' | b'[') if !is_key && self.open.len() < MAX_DEPTH => {
                    self.open.push(if byte == b'{' { b'}' } else { b']' });
                    self.copy(byte);
                }
                (Some(_), _) if !is_key => self.word()?,
                _ => return Err(Stop::Bad),
            }
        }
        Ok(())
    }

    fn in_object(&self) -> bool {
        self.open.last() == Some(&b'}')
    }

    fn copy(&mut self, byte: u8) {
        self.json.push(byte);
        self.at += 1;
    }

    /// The first byte from `at` on that is no space, and its place.
    fn token(&self, at: usize) -> Result<(u8, usize), Stop> {
        let rest = self.bytes[at..].trim_ascii_start();
        Ok((*rest.first().ok_or(Stop::Cut)?, self.bytes.len() - rest.len()))
    }

    /// With `ends_as_json`, nothing around the string can show where else it would end.
    fn string(&mut self, ends_as_json: bool) -> Result<(), Stop> {
        let start = self.at + 1;
        let closing = match self.unescaped_quote(start) {
            Ok(quote) if ends_as_json || self.goes_on_after(quote)? => Some(quote),
            Err(stop) if ends_as_json || !self.at_end => return Err(stop),
            _ => None,
        };
        let end = closing.map_or_else(|| self.end_of_pasted(start), Ok)?;
        let (text, known) = (&self.bytes[start..end], self.json.len());
        self.at = end + 1;
        if closing.is_none() || !put_escaped(text, &mut self.json) {
            self.json.truncate(known);
            put_verbatim(text, closing.is_some(), &mut self.json);
        }
        Ok(())
    }

    fn unescaped_quote(&self, mut at: usize) -> Result<usize, Stop> {
        loop {
            at += self.bytes.get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)).ok_or(Stop::Cut)?;
            if self.bytes[at] == b'"' {
                return Ok(at);
            }
            at += 2;
        }
    }

    fn is_key_at(&self, quote: usize) -> Result<bool, Stop> {
        Ok(self.token(self.unescaped_quote(quote + 1)? + 1)?.0 == b':')
    }

    /// Whether what follows this quote can follow a value.
    fn goes_on_after(&self, quote: usize) -> Result<bool, Stop> {
        let (byte, at) = self.token(quote + 1)?;
        if byte != b',' && Some(&byte) != self.open.last() {
            return Ok(false);
        }
        match (byte, self.token(at + 1)) {
            (b',', _) if !self.in_object() => Ok(true),
            (b',', Ok((b'"', quote))) => self.is_key_at(quote),
            (b',', next) => Ok(matches!(next?.0, b',' | b'}')),
            (_, Ok((next, next_at))) => Ok(b",}]{".contains(&next) || self.bytes[at..next_at].contains(&b'\n')),
            (_, Err(stop)) => self.at_end.then_some(true).ok_or(stop),
        }
    }

    /// The closing quote of a string in which nothing was escaped.
    fn end_of_pasted(&self, start: usize) -> Result<usize, Stop> {
        let (mut quotes, mut braces, mut has_lines) = (0u64, 0u64, false);
        for (at, &byte) in (start..).zip(&self.bytes[start..]) {
            let before = || self.bytes[start..at].trim_ascii_end();
            let has_run_on = match byte {
                // JSON that was pasted into the string can go on too.
                b'"' if (quotes % 2 == 0 || braces == 0) && self.goes_on_after(at)? => return Ok(at),
                b'"' => braces == 0 && before().ends_with(b",") && self.is_key_at(at)?,
                b'{' => quotes > 0 && braces == 0 && (before().ends_with(b"}") || before().ends_with(b"},")),
                _ => false,
            };
            (quotes, has_lines) = (quotes + u64::from(byte == b'"'), has_lines || byte == b'\n');
            braces = (braces + u64::from(byte == b'{')).saturating_sub(u64::from(byte == b'}'));
            if has_run_on || has_lines && quotes > 0 {
                return Err(Stop::Bad);
            }
        }
        Err(Stop::Cut)
    }

    fn word(&mut self) -> Result<(), Stop> {
        let rest = &self.bytes[self.at..];
        let is_number = matches!(rest, [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..]);
        let mut length = 0;
        loop {
            match rest[length..] {
                [] | [b','] => return Err(Stop::Cut),
                // No key begins with a digit.
                [b',', b'0'..=b'9', ..] if is_number && self.in_object() => {}
                [b',' | b'}' | b']' | b'\n' | b'\r', ..] => break,
                [b'"' | b'{' | b'[' | 0, ..] => return Err(Stop::Bad),
                _ => {}
            }
            length += 1;
        }
        self.at += length;
        let word = rest[..length].trim_ascii_end();
        let json = match word {
            b"True" | b"False" => word.to_ascii_lowercase(),
            b"None" => b"null".into(),
            _ if is_number => self.without_locale(word),
            _ => word.into(),
        };
        match is_json(&json) {
            true => self.json.extend(json),
            false => put_verbatim(word, false, &mut self.json),
        }
        Ok(())
    }

    fn without_locale(&mut self, number: &[u8]) -> Vec<u8> {
        // Of several marks, the first is no decimal one.
        let mut marks = number.iter().copied().filter(|byte| b",.".contains(byte));
        let (first, second) = (marks.next(), marks.next());
        let is_group = |group: &[u8]| group.len() == 3 && group.iter().all(u8::is_ascii_digit);
        let groups_digits = second.is_some() && number.split(|byte| b",.".contains(byte)).nth(1).is_some_and(is_group);
        self.grouping = self.grouping.or(first.filter(|_| groups_digits));
        let digits = number.iter().copied().filter(|&byte| Some(byte) != self.grouping);
        digits.map(|byte| if byte == b',' { b'.' } else { byte }).collect()
    }
}

fn put_byte(byte: u8, json: &mut Vec<u8>) {
    match byte {
        b'"' | b'\\' => json.extend([b'\\', byte]),
        ..0x20 => json.extend(format!("\\u{byte:04x}").bytes()),
        _ => json.push(byte),
    }
}

fn put_verbatim(text: &[u8], has_escaped_quotes: bool, json: &mut Vec<u8>) {
    json.push(b'"');
    for (at, &byte) in text.iter().enumerate() {
        if !(has_escaped_quotes && text[at..].starts_with(b"\\\"")) {
            put_byte(byte, json);
        }
    }
    json.push(b'"');
}

/// Mends control characters and halves of surrogate pairs. False at an escape that JSON lacks.
fn put_escaped(mut text: &[u8], json: &mut Vec<u8>) -> bool {
    json.push(b'"');
    while let Some(&byte) = text.first() {
        let (length, replacement): (usize, Option<&[u8]>) = match text {
            [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => (2, None),
            [b'\\', ..] => match (code_unit(text), text.get(6..).and_then(code_unit)) {
                (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (12, None),
                (Some(0xd800..0xe000), _) => (6, Some(b"\\ufffd")),
                (Some(_), _) => (6, None),
                (None, _) => return false,
            },
            _ => {
                put_byte(byte, json);
                (1, Some(b""))
            }
        };
        json.extend_from_slice(replacement.unwrap_or(&text[..length]));
        text = &text[length..];
    }
    json.push(b'"');
    true
}

/// Of the `\uXXXX` that `bytes` starts with.
pub(super) fn code_unit(bytes: &[u8]) -> Option<u32> {
    let digits = bytes.strip_prefix(b"\\u")?.get(..4)?;
    digits.iter().try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)?))
}
