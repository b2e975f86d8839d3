//! Walks the top level of a JSON file, member by member.

use super::{Cursor, Stop, Value};
use crate::base::error::{Error, ErrorKind};
use crate::base::warnings::WarningKind;
use crate::import::{Recording, SNIFFED_BYTES};
use crate::source::Input;

/// A longer member is passed over unless it is read item by item.
const WHOLE_BYTES: usize = 1 << 20;

/// Reads on from the cursor. After [`Stop::Cut`] it is called again, with more bytes behind the place where it stopped.
type Scan<'a, T> = &'a mut dyn FnMut(&mut Cursor, &mut Recording) -> Result<T, Stop>;

/// Documents that follow each other are read as one.
pub struct Document<'a> {
    input: &'a mut Input,
    nesting: Nesting,
    /// Why reading has ended, once it has.
    stop: Option<Stop>,
    is_closed: bool,
}

#[derive(Clone, Copy, Default)]
struct Nesting {
    open: u64,
    /// See [`Document::expect_trace`].
    is_trace: bool,
    /// The events were found inside other members, so brackets may come between keys.
    is_wrapped: bool,
}

/// How a file ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ending {
    /// `None` at the end of a whole document.
    pub stop: Option<Stop>,
    pub offset: u64,
    /// Every bracket was closed by then.
    is_closed: bool,
}

impl Ending {
    /// The refusal of a profile in which no sample was found.
    pub fn without_samples(self, out: &Recording) -> Error {
        match self.stop {
            _ if out.out_of_memory => {
                Error::new(ErrorKind::Limit, "the memory budget is spent before the profile's samples")
            }
            Some(_) => Error::damaged("the profile breaks off before its samples", self.offset),
            None => Error::damaged("the profile holds no samples", self.offset),
        }
    }

    pub fn report(self, out: &mut Recording) {
        let warnings = &mut *out.warnings;
        let cause = match self.stop {
            // The file goes on, and the budget has a warning of its own.
            _ if out.out_of_memory => return,
            None => return,
            Some(_) if self.is_closed => {
                return warnings.note(WarningKind::Skipped, "Text after the end of the JSON was not read", self.offset);
            }
            Some(Stop::Cut) => "The file ends before its JSON does; what came before is kept",
            Some(Stop::Bad) => "The JSON is damaged, and the rest of the file was not read",
        };
        warnings.note(WarningKind::Truncated, cause, self.offset);
    }
}

impl<'a> Document<'a> {
    pub async fn open(input: &'a mut Input, out: &mut Recording<'_>) -> Self {
        out.more(input).await;
        Self { input, nesting: Nesting::default(), stop: None, is_closed: false }
    }

    /// From now on `traceEvents` counts as a top-level member however deep it lies, and whatever damage comes before it.
    /// An event that stands alone is a member with an empty key, which [`Self::scan`] must read.
    pub fn expect_trace(&mut self) {
        self.nesting.is_trace = true;
    }

    /// Whether reading ended at something that is no JSON.
    pub fn is_at_text(&self) -> bool {
        self.stop == Some(Stop::Bad)
    }

    /// Goes on where `seek` stops, which gives the number of objects that are open there.
    pub async fn resume(&mut self, out: &mut Recording<'_>, seek: Scan<'_, u64>) {
        self.stop = None;
        self.nesting.open = self.scan(out, seek).await.unwrap_or(0);
    }

    /// The next key and the first byte of its value, which the caller must then read by [`Self::items`],
    /// [`Self::whole`] or [`Self::unwrap`]. An array that is the whole file has an empty key.
    pub async fn next_member(&mut self, out: &mut Recording<'_>) -> Option<(String, u8)> {
        if self.stop.is_some() {
            return None;
        }
        let mut nesting = self.nesting;
        let member = self.scan(out, &mut |cursor, _| nesting.next_key(cursor)).await;
        (self.nesting, self.is_closed) = (nesting, member.is_none() && nesting.open == 0);
        member
    }

    /// Makes the members of an object count as top-level ones.
    pub fn unwrap(&mut self) {
        self.enter();
        self.nesting.open += 1;
    }

    /// Moves past the opening bracket of an array or object.
    pub fn enter(&mut self) {
        self.input.consume(1);
    }

    /// [`Self::next_member`] within an object that has been entered. `None` after its closing brace.
    pub async fn next_key(&mut self, out: &mut Recording<'_>) -> Option<(String, u8)> {
        self.scan(out, &mut |cursor, _| if cursor.take(b'}')? { Ok(None) } else { cursor.key().map(Some) }).await?
    }

    /// Enters the next object of an array that has been entered. False after its closing bracket.
    pub async fn next_object(&mut self, out: &mut Recording<'_>) -> bool {
        let next = self
            .scan(out, &mut |cursor, _| match cursor.take(b']')? {
                true => Ok(false),
                false => cursor.take(b'{')?.then_some(true).ok_or(Stop::Bad),
            })
            .await;
        next == Some(true)
    }

    /// Reads an array or object by `scan`, which goes up to and including the closing bracket.
    pub async fn items(&mut self, out: &mut Recording<'_>, scan: Scan<'_, ()>) {
        self.enter();
        self.scan(out, scan).await;
    }

    /// Reads an array.
    pub async fn elements(&mut self, out: &mut Recording<'_>, mut each: impl FnMut(Value, &mut Recording)) {
        self.items(out, &mut |cursor, out| cursor.elements(&mut |element| each(element, out))).await;
    }

    /// The text of a value, which is empty if it is too long or not valid. `None` if the file ends in it.
    pub async fn whole(&mut self, out: &mut Recording<'_>) -> Option<Vec<u8>> {
        // The value is read as a member, since a lenient reading goes by what is around it.
        let (mut skipper, mut text) =
            (Skipper { seeks_events: self.nesting.is_trace, ..Skipper::default() }, b"{\"\":".to_vec());
        let skipped = self
            .scan(out, &mut |cursor, _| {
                let (start, room) = (cursor.at, WHOLE_BYTES - text.len());
                let skipped = skipper.skip(cursor);
                text.extend_from_slice(&cursor.window[start..cursor.at.min(start + room)]);
                skipped
            })
            .await;
        if skipper.is_at_events && !skipper.in_string {
            (self.nesting.open, self.nesting.is_wrapped) = (self.nesting.open + skipper.depth, true);
        }
        text.extend(skipped.map(|()| b'}'));
        let member = Cursor::new(&text).value().ok();
        // A string that ends in a backslash has run on to the end of the file, over the last brace.
        if self.nesting.is_trace && skipped.is_none() && member.is_some() && self.nesting.open == 1 {
            (self.stop, self.nesting.open) = (None, 0);
        }
        self.stop.is_none().then(|| Value(&member.unwrap_or_default()).get("").0.into())
    }

    /// `None` if reading has ended.
    pub async fn scan<T>(&mut self, out: &mut Recording<'_>, scan: Scan<'_, T>) -> Option<T> {
        while self.stop.is_none() {
            let input = &mut *self.input;
            let mut cursor =
                Cursor { window: input.window(), at: 0, window_offset: input.offset(), at_end: input.at_end() };
            let outcome = scan(&mut cursor, out);
            input.consume(cursor.at);
            match outcome {
                Ok(result) => return Some(result),
                Err(Stop::Cut) if !input.at_end() => _ = out.more(input).await,
                Err(stop) => self.stop = Some(stop),
            }
        }
        None
    }

    pub fn progress(&self) -> f64 {
        self.input.progress()
    }

    /// To be asked when no member is left.
    pub fn ending(self) -> Ending {
        let Self { input, stop, is_closed, .. } = self;
        Ending { stop: stop.filter(|&stop| !is_closed || stop == Stop::Bad), offset: input.offset(), is_closed }
    }
}

impl Nesting {
    fn next_key(&mut self, cursor: &mut Cursor) -> Result<(String, u8), Stop> {
        loop {
            match (cursor.peek()?, self.open) {
                (b'{', 0) if self.is_trace && is_event(cursor.ahead(SNIFFED_BYTES)?) => {
                    return Ok((String::new(), b'{'));
                }
                (b'{', 0) => self.open += 1,
                (b'[', 0) => return Ok((String::new(), b'[')),
                (_, 0) => return Err(Stop::Bad),
                (b'}', _) => self.open -= 1,
                (b'{' | b'[', _) if self.is_wrapped => self.open += 1,
                (b']', _) if self.is_wrapped => self.open -= 1,
                _ => return cursor.key(),
            }
            cursor.at += 1;
        }
    }
}

/// Finds the end of a value of any length by its quotes and brackets alone.
#[derive(Debug, Default)]
struct Skipper {
    depth: u64,
    in_string: bool,
    escaped: bool,
    /// It stops early at the key of a trace's events.
    seeks_events: bool,
    is_at_events: bool,
}

impl Skipper {
    fn skip(&mut self, cursor: &mut Cursor) -> Result<(), Stop> {
        loop {
            match *cursor.window.get(cursor.at).ok_or(Stop::Cut)? {
                _ if self.escaped => self.escaped = false,
                b'"' if self.seeks_events && is_at_events(cursor)? => {
                    self.is_at_events = true;
                    return Ok(());
                }
                b'"' => self.in_string = !self.in_string,
                byte if self.in_string => self.escaped = byte == b'\\',
                b',' | b'}' | b']' if self.depth == 0 => return Ok(()),
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' if self.depth == 1 => {
                    cursor.at += 1;
                    return Ok(());
                }
                b'}' | b']' => self.depth -= 1,
                _ => {}
            }
            cursor.at += 1;
        }
    }
}

/// The keys of the object that `start` begins with, as far as it goes.
pub fn root_keys(start: &[u8]) -> Vec<String> {
    let (mut cursor, mut keys) = (Cursor::new(start), Vec::new());
    let mut going = cursor.take(b'{') == Ok(true);
    while going && let Ok((key, _)) = cursor.key() {
        keys.push(key);
        going = Skipper::default().skip(&mut cursor).is_ok();
    }
    keys
}

/// Whether `start` begins with a trace event.
pub fn is_event(start: &[u8]) -> bool {
    root_keys(start).iter().any(|key| key == "ph")
}

/// Whether the key of a trace's events is at the cursor. No valid string can hold these bytes.
pub(super) fn is_at_events(cursor: &Cursor) -> Result<bool, Stop> {
    let value =
        cursor.ahead(64)?.strip_prefix(b"\"traceEvents\"").and_then(|rest| rest.trim_ascii_start().strip_prefix(b":"));
    Ok(matches!(value.map(<[u8]>::trim_ascii_start), Some([b'[' | b'{', ..])))
}
