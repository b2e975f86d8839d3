//! A place in a window of JSON that may end anywhere.

use std::borrow::Cow;

use jiter::{JiterErrorType, JsonErrorType as Fault};

use super::value::parser;
use super::{Value, lenient, scan};
use crate::base::limits::MAX_RECORD_BYTES;

/// Why reading cannot go on from a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The window ends too soon.
    Cut,
    /// It is not JSON, or not what the format has there.
    Bad,
}

/// A method that fails has moved past nothing but commas and space.
#[derive(Clone, Copy, Debug)]
pub struct Cursor<'a> {
    pub window: &'a [u8],
    pub at: usize,
    /// Of the window in the file.
    pub window_offset: u64,
    /// No more bytes will follow the window.
    pub at_end: bool,
}

impl<'a> Cursor<'a> {
    /// At the start of bytes that nothing follows.
    pub fn new(window: &'a [u8]) -> Self {
        Self { window, at: 0, window_offset: 0, at_end: true }
    }

    pub fn offset(&self) -> u64 {
        self.window_offset + self.at as u64
    }

    /// The next `count` bytes, or fewer at the end of the file. What is decided by them does not depend on the window.
    pub fn ahead(&self, count: usize) -> Result<&'a [u8], Stop> {
        let rest = &self.window[self.at..];
        rest.get(..count).or(self.at_end.then_some(rest)).ok_or(Stop::Cut)
    }

    /// Moves to the next token and gives its first byte. Commas count as space, since recorders leave stray ones.
    #[inline]
    pub fn peek(&mut self) -> Result<u8, Stop> {
        loop {
            let byte = *self.window.get(self.at).ok_or(Stop::Cut)?;
            if byte > b',' || (scan::SPACES | 1 << b',') >> byte & 1 == 0 {
                return Ok(byte);
            }
            self.at += 1;
        }
    }

    /// Moves past `bracket` if it comes next.
    #[inline]
    pub fn take(&mut self, bracket: u8) -> Result<bool, Stop> {
        let found = self.peek()? == bracket;
        self.at += usize::from(found);
        Ok(found)
    }

    /// The text of the next value, mended if need be.
    #[inline]
    pub fn value(&mut self) -> Result<Cow<'a, [u8]>, Stop> {
        self.peek()?;
        let Some(end) = scan::value_end(self.window, self.at) else { return self.parse_value() };
        Ok(Cow::Borrowed(&self.window[std::mem::replace(&mut self.at, end)..end]))
    }

    /// [`Self::value`] by the general parser alone.
    pub fn parse_value(&mut self) -> Result<Cow<'a, [u8]>, Stop> {
        self.peek()?;
        let rest = &self.window[self.at..];
        let (text, length) = parse(rest, self.at_end)
            .map_err(|stop| if rest.len() > MAX_RECORD_BYTES / 2 { Stop::Bad } else { stop })?;
        self.at += length;
        Ok(text)
    }

    /// A key and its colon, with the first byte of the value, where the cursor then stands.
    pub fn key(&mut self) -> Result<(String, u8), Stop> {
        if self.peek()? != b'"' {
            return Err(Stop::Bad);
        }
        let mut ahead = *self;
        let key = ahead.value()?;
        if !ahead.take(b':')? {
            return Err(Stop::Bad);
        }
        let opening = ahead.peek()?;
        *self = ahead;
        Ok((Value(&key).text().into_owned(), opening))
    }

    /// A key and its whole value.
    pub fn member(&mut self) -> Result<(String, Cow<'a, [u8]>), Stop> {
        self.peek()?;
        let mut ahead = *self;
        let member = (ahead.key()?.0, ahead.value()?);
        *self = ahead;
        Ok(member)
    }

    /// Hands on the elements of an array up to its closing bracket.
    pub fn elements(&mut self, each: &mut dyn FnMut(Value)) -> Result<(), Stop> {
        while !self.take(b']')? {
            each(Value(&self.value()?));
        }
        Ok(())
    }
}

fn parse(bytes: &[u8], at_end: bool) -> Result<(Cow<'_, [u8]>, usize), Stop> {
    let mut json = parser(bytes);
    let fault = match json.next_skip().map_err(|error| error.error_type) {
        // A number that touches the end may go on.
        Ok(()) if json.current_index() == bytes.len() && bytes[bytes.len() - 1].is_ascii_digit() => {
            return Err(Stop::Cut);
        }
        Ok(()) => return Ok((bytes[..json.current_index()].into(), json.current_index())),
        Err(JiterErrorType::JsonError(fault)) => fault,
        Err(JiterErrorType::WrongType { .. }) => return Err(Stop::Bad),
    };
    match fault {
        Fault::EofWhileParsingList
        | Fault::EofWhileParsingObject
        | Fault::EofWhileParsingString
        | Fault::EofWhileParsingValue
            if !at_end || !matches!(bytes[0], b'{' | b'[') =>
        {
            Err(Stop::Cut)
        }
        _ => lenient::read(bytes, at_end).map(|(json, length)| (json.into(), length)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sloppy_value_is_mended_and_any_part_of_it_is_cut() {
        let text = b"{\"a\":\"C:\\Users\\x\x01\",\"b\":[\"\\ud83d\\ude00\\ud83d\",-1.5e3,NaN,],}";
        let value = Cursor::new(text).value().unwrap();
        assert_eq!(Value(&value).get("a").text(), "C:\\Users\\x\u{1}");
        let elements: Vec<_> = Value(&value).get("b").elements().map(Value::text).collect();
        assert_eq!(elements, ["😀\u{fffd}", "-1.5e3", "NaN"]);
        (0..text.len()).for_each(|length| assert_eq!(Cursor::new(&text[..length]).value(), Err(Stop::Cut), "{length}"));
    }

    #[test]
    fn a_lost_quote_or_brace_is_noticed_at_the_next_record() {
        assert_eq!(Cursor::new(b"{\"a\":\"b},\n{\"c\":1},").value(), Err(Stop::Bad));
        assert_eq!(Cursor::new(b"{\"a\":\"\t\",\n{\"c\":1},").value(), Err(Stop::Bad));
    }
}
