//! Chrome Trace Event JSON.
//!
//! ```text
//! [ event, ... ]                                        the closing bracket is often missing
//! { "traceEvents": [ event, ... ], "stackFrames": { id: frame }, "samples": [ sample ], anything else }
//! event event ...                                       JSON Lines
//! event = { "ph": phase, "name", "cat", "pid", "tid", "ts": µs, "dur": µs, "args": { ... }, ... }
//! ```

mod cache;
mod colors;
mod event;
mod facts;
mod frames;
mod samples;
#[cfg(test)]
mod scanner_tests;
mod sink;
mod threads;

use super::codec::json::{Cursor, Document, Stop, Value, root_keys};
use super::{Format, Recording, SNIFFED_BYTES};
use crate::base::error::{Error, Result};
use crate::base::warnings::WarningKind;
use crate::source::Input;
use event::Event;
use sink::Sink;

const NAME: &str = "chrome-json";

pub(super) const FORMATS: &[Format] = &[
    Format {
        name: NAME,
        recognise: is_event_lines,
        read: |input, out| Box::pin(read(input, out, true)),
        revisits: false,
    },
    Format { name: NAME, recognise, read: |input, out| Box::pin(read(input, out, false)), revisits: false },
];

fn is_event_lines(start: &[u8]) -> bool {
    root_keys(start).iter().any(|key| key == "ph")
}

/// Any JSON object may be a trace, since its events can come after a long preamble.
fn recognise(start: &[u8]) -> bool {
    let mut cursor = Cursor::new(start);
    match cursor.take(b'[') {
        Ok(true) if cursor.take(b'{') == Ok(true) => matches!(cursor.peek(), Ok(b'"' | b'}') | Err(_)),
        Ok(true) => matches!(cursor.peek(), Ok(b']') | Err(_)) && start.len() < SNIFFED_BYTES,
        _ => !root_keys(start).is_empty(),
    }
}

/// Whether the bracket at the cursor is a stray one, in the middle of the events.
fn event_follows(cursor: &Cursor) -> std::result::Result<bool, Stop> {
    const LOOKAHEAD_BYTES: usize = 4096;
    let rest = &cursor.window[cursor.at + 1..];
    rest.get(..LOOKAHEAD_BYTES).or(cursor.at_end.then_some(rest)).map(is_event_lines).ok_or(Stop::Cut)
}

/// With `is_lines`, events stand alone, so the file may end after any of them.
async fn read(input: &mut Input, out: &mut Recording<'_>, is_lines: bool) -> Result<()> {
    let (mut document, mut reader) = (Document::open(input, out).await, Reader::default());
    // Whether there was anything that only a trace has, and the other program whose file this seems to be.
    let (mut is_trace, mut foreign) = (false, None);
    if is_lines {
        document.scan(out, &mut |cursor, out| reader.events(cursor, out)).await;
    }
    while let Some((key, opening)) = document.next_member(out).await {
        is_trace |= matches!(&*key, "traceEvents" | "systemTraceEvents" | "stackFrames");
        let samples = &mut reader.sink.samples;
        match (&*key, opening) {
            ("" | "traceEvents", b'[') => document.items(out, &mut |cursor, out| reader.events(cursor, out)).await,
            ("stackFrames", b'{') => {
                document.items(out, &mut |cursor, out| samples.add_frames(cursor, out.timeline)).await;
            }
            ("samples", b'[') => document.elements(out, |sample, _| samples.add_sample(sample)).await,
            _ => {
                let Some(text) = document.whole(out).await else { break };
                foreign = foreign.or_else(|| facts::refusal(&key, Value(&text)));
                facts::add(&key, Value(&text), out);
            }
        }
    }
    let mut ending = document.ending();
    match reader.damage {
        Some((offset, Stop::Cut)) => ending.offset = offset,
        Some((offset, Stop::Bad)) => {
            out.warnings.note(WarningKind::Skipped, "No event after a damaged one could be read", offset);
            ending.stop = None;
        }
        None if is_lines => ending.stop = None,
        None => {}
    }
    if !is_trace && !reader.sink.has_events {
        let damaged = |(offset, _)| Error::damaged("the JSON breaks off before its first trace event", offset);
        return Err(foreign.or(reader.damage.map(damaged)).unwrap_or_else(super::unknown_format));
    }
    ending.report(out);
    reader.sink.finish(out).await;
    Ok(())
}

#[derive(Default)]
struct Reader {
    sink: Sink,
    /// While looking for the next event after one that is unreadable: where that began, and why.
    damage: Option<(u64, Stop)>,
}

impl Reader {
    #[inline(never)]
    fn events(&mut self, cursor: &mut Cursor, out: &mut Recording) -> std::result::Result<(), Stop> {
        loop {
            if self.damage.is_some() {
                self.recover(cursor, out)?;
            }
            if cursor.peek()? == b']' && !event_follows(cursor)? {
                cursor.at += 1;
                return Ok(());
            }
            let offset = cursor.offset();
            let mut event = Event::default();
            if let Some(end) = event.scan(cursor.window, cursor.at) {
                cursor.at = end;
                self.sink.add(&event, cursor.window, offset, out);
                continue;
            }
            let is_object = cursor.peek()? == b'{';
            match if is_object { cursor.parse_value() } else { Err(Stop::Bad) } {
                Ok(text) => self.add_parsed(&text, offset, out),
                Err(Stop::Cut) if !cursor.at_end => return Err(Stop::Cut),
                Err(stop) => {
                    self.damage = Some((offset, stop));
                    cursor.at += 1;
                }
            }
        }
    }

    #[inline(never)]
    fn add_parsed(&mut self, text: &[u8], offset: u64, out: &mut Recording) {
        self.sink.add(&Event::parse(Value(text)), text, offset, out);
    }

    /// Moves to the next object that is an event.
    fn recover(&mut self, cursor: &mut Cursor, out: &mut Recording) -> std::result::Result<(), Stop> {
        loop {
            let rest = &cursor.window[cursor.at..];
            cursor.at += memchr::memchr(b'{', rest).unwrap_or(rest.len());
            cursor.peek()?;
            let mut ahead = *cursor;
            match ahead.value() {
                Ok(text) if Event::parse(Value(&text)).phase != 0 => break,
                Ok(_) => *cursor = ahead,
                Err(Stop::Cut) if !cursor.at_end => return Err(Stop::Cut),
                Err(_) => cursor.at += 1,
            }
        }
        let offset = self.damage.take().map(|(offset, _)| offset);
        let cause = "JSON that is damaged, nested over 200 deep or over 64 MiB in one event was skipped";
        out.warnings.note(WarningKind::Skipped, cause, offset);
        Ok(())
    }
}
