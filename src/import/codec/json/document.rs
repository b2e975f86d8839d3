//! Walks the top level of a JSON file and hands each member to the format's reader.

use super::{Cursor, Stop, Value};
use crate::base::warnings::{WarningKind, Warnings};
use crate::import::Recording;
use crate::source::Input;

/// A longer member is passed over unless it is read item by item.
const WHOLE_BYTES: usize = 1 << 20;

/// How the value of a member is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plan {
    /// An array or object, by [`Sections::items`].
    Items,
    /// By [`Sections::whole`].
    Whole,
    /// An object whose members count as top-level ones.
    Unwrap,
}

pub trait Sections {
    /// `opening` is the value's first byte. An array that is the whole file has an empty key.
    fn plan(&mut self, key: &str, opening: u8) -> Plan;

    /// Reads on, up to and including the closing bracket.
    fn items(&mut self, cursor: &mut Cursor, out: &mut Recording) -> Result<(), Stop>;

    /// The value is absent if it is too long or not valid.
    fn whole(&mut self, key: &str, value: Value, out: &mut Recording);
}

#[derive(Debug, Default)]
enum State {
    #[default]
    Between,
    Items,
    Whole(String, Skipper, Vec<u8>),
}

#[derive(Debug, Default)]
pub struct Document {
    state: State,
    open_objects: u64,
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
    pub fn report(self, warnings: &mut Warnings) {
        let cause = match self.stop {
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

impl Document {
    /// For a file of items with no bracket around them.
    pub fn of_bare_items() -> Self {
        Self { state: State::Items, open_objects: 0 }
    }

    /// Reads what the window holds. Documents that follow each other are read as one.
    pub fn read(&mut self, input: &mut Input, sections: &mut dyn Sections, out: &mut Recording) -> Option<Ending> {
        let mut cursor =
            Cursor { window: input.window(), at: 0, window_offset: input.offset(), at_end: input.at_end() };
        let stop = loop {
            if let Err(stop) = self.advance(&mut cursor, sections, out) {
                break stop;
            }
        };
        let is_closed = matches!(self.state, State::Between) && self.open_objects == 0;
        let is_whole = is_closed && stop == Stop::Cut;
        let ending = Ending { stop: (!is_whole).then_some(stop), offset: cursor.offset(), is_closed };
        input.consume(cursor.at);
        (stop == Stop::Bad || input.at_end()).then_some(ending)
    }

    fn advance(&mut self, cursor: &mut Cursor, sections: &mut dyn Sections, out: &mut Recording) -> Result<(), Stop> {
        match &mut self.state {
            State::Between => return self.begin_member(cursor, sections),
            State::Items => sections.items(cursor, out)?,
            State::Whole(key, skipper, text) => {
                let start = cursor.at;
                let skipped = skipper.skip(cursor);
                let room = WHOLE_BYTES - text.len();
                text.extend_from_slice(&cursor.window[start..cursor.at.min(start + room)]);
                skipped?;
                text.push(b' ');
                sections.whole(key, Value(&Cursor::new(text).value().unwrap_or_default()), out);
            }
        }
        self.state = State::Between;
        Ok(())
    }

    fn begin_member(&mut self, cursor: &mut Cursor, sections: &mut dyn Sections) -> Result<(), Stop> {
        let (key, plan) = match (cursor.peek()?, self.open_objects) {
            (b'{', 0) => (String::new(), Plan::Unwrap),
            (b'[', 0) => (String::new(), sections.plan("", b'[')),
            (_, 0) => return Err(Stop::Bad),
            (b'}', _) => {
                cursor.at += 1;
                self.open_objects -= 1;
                return Ok(());
            }
            _ => {
                let (key, opening) = cursor.key()?;
                let plan = sections.plan(&key, opening);
                (key, plan)
            }
        };
        cursor.at += usize::from(plan != Plan::Whole);
        match plan {
            Plan::Items => self.state = State::Items,
            Plan::Whole => self.state = State::Whole(key, Skipper::default(), Vec::new()),
            Plan::Unwrap => self.open_objects += 1,
        }
        Ok(())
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
