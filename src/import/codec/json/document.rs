//! Walks the top level of a JSON file, member by member.

use super::{Cursor, Stop, Value};
use crate::base::warnings::WarningKind;
use crate::import::Recording;
use crate::source::Input;

/// A longer member is passed over unless it is read item by item.
const WHOLE_BYTES: usize = 1 << 20;

/// Reads on from the cursor. After [`Stop::Cut`] it is called again, with more bytes behind the place where it stopped.
type Scan<'a, T> = &'a mut dyn FnMut(&mut Cursor, &mut Recording) -> Result<T, Stop>;

/// Documents that follow each other are read as one.
pub struct Document<'a> {
    input: &'a mut Input,
    open_objects: u64,
    /// Why reading has ended, once it has.
    stop: Option<Stop>,
    is_closed: bool,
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
        Self { input, open_objects: 0, stop: None, is_closed: false }
    }

    /// The next key and the first byte of its value, which the caller must then read by [`Self::items`],
    /// [`Self::whole`] or [`Self::unwrap`]. An array that is the whole file has an empty key.
    pub async fn next_member(&mut self, out: &mut Recording<'_>) -> Option<(String, u8)> {
        if self.stop.is_some() {
            return None;
        }
        let mut open_objects = self.open_objects;
        let member = self.scan(out, &mut |cursor, _| next_key(cursor, &mut open_objects)).await;
        (self.open_objects, self.is_closed) = (open_objects, member.is_none() && open_objects == 0);
        member
    }

    /// Makes the members of an object count as top-level ones.
    pub fn unwrap(&mut self) {
        self.enter();
        self.open_objects += 1;
    }

    /// Moves past the opening bracket of an array or object.
    pub fn enter(&mut self) {
        self.input.consume(1);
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
        let (mut skipper, mut text) = (Skipper::default(), Vec::new());
        self.scan(out, &mut |cursor, _| {
            let (start, room) = (cursor.at, WHOLE_BYTES - text.len());
            let skipped = skipper.skip(cursor);
            text.extend_from_slice(&cursor.window[start..cursor.at.min(start + room)]);
            skipped
        })
        .await?;
        text.push(b' ');
        Some(Cursor::new(&text).value().unwrap_or_default().into_owned())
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

fn next_key(cursor: &mut Cursor, open_objects: &mut u64) -> Result<(String, u8), Stop> {
    loop {
        match (cursor.peek()?, *open_objects) {
            (b'{', 0) => *open_objects += 1,
            (b'[', 0) => return Ok((String::new(), b'[')),
            (_, 0) => return Err(Stop::Bad),
            (b'}', _) => *open_objects -= 1,
            _ => return cursor.key(),
        }
        cursor.at += 1;
    }
}

/// Finds the end of a value of any length by its quotes and brackets alone.
#[derive(Debug, Default)]
struct Skipper {
    depth: u64,
    in_string: bool,
    escaped: bool,
}

impl Skipper {
    fn skip(&mut self, cursor: &mut Cursor) -> Result<(), Stop> {
        loop {
            match *cursor.window.get(cursor.at).ok_or(Stop::Cut)? {
                _ if self.escaped => self.escaped = false,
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

/// Where a recording begins that was copied with text before it, such as log lines or a Markdown fence.
pub fn recording_in_text(start: &[u8]) -> Option<usize> {
    const TRIED_BRACES: usize = 64;
    const TELLING_KEYS: [&str; 4] = ["traceEvents", "ph", "snapshot", "nodes"];
    let is_recording = |at: &usize| root_keys(&start[*at..]).iter().any(|key| TELLING_KEYS.contains(&key.as_str()));
    let brace = memchr::memchr_iter(b'{', start).take(TRIED_BRACES).find(is_recording)?;
    let before = start[..brace].trim_ascii_end();
    (!before.contains(&0)).then(|| before.strip_suffix(b"[").map_or(brace, <[u8]>::len))
}
