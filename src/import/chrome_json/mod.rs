//! Chrome Trace Event JSON.
//!
//! ```text
//! [ event, ... ]                                        the closing bracket is often missing
//! { "traceEvents": [ event, ... ], "stackFrames": { id: frame }, "samples": [ sample ],
//!   "systemTraceEvents": the kernel's trace as text, anything else }
//! event event ...                                       JSON Lines
//! event = { "ph": phase, "name", "cat", "pid", "tid", "ts": µs, "dur": µs, "args": { ... }, ... }
//! ```

mod cache;
mod colors;
mod event;
mod facts;
mod frame_loop;
mod frames;
mod kernel_text;
mod paths;
mod repeats;
mod salvage;
mod samples;
mod saved;
mod saved_samples;
mod saved_study;
mod saved_system;
#[cfg(test)]
mod scanner_tests;
mod sink;
mod threads;
mod times;

use std::borrow::Cow;

use super::codec::json::{Cursor, Document, Stop, Value, is_event, root_keys, scan, seek_trace};
use super::{Format, Recording, SNIFFED_BYTES};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::warnings::WarningKind;
use crate::source::Input;
use event::Event;
pub use frame_loop::find_frame_loops;
use kernel_text::KernelText;
pub use saved::{SavedProcess, SavedTrack};
pub use saved_samples::SavedSamples;
use sink::Sink;
use times::Times;

pub(super) const NAME: &str = "chrome-json";

pub(super) const FORMATS: &[Format] =
    &[Format { name: NAME, recognise, read: |input, out| Box::pin(read(input, out, false)), revisits: false }];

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
    Cursor { at: cursor.at + 1, ..*cursor }.ahead(LOOKAHEAD_BYTES).map(is_event)
}

/// With `is_at_text`, other text of any length comes first.
pub(super) async fn read(input: &mut Input, out: &mut Recording<'_>, mut is_at_text: bool) -> Result<()> {
    let (mut document, mut reader) = (Document::open(input, out).await, Reader::new(out));
    let first_label = out.timeline.labels.all().len();
    document.expect_trace();
    out.timeline.note_rounded_lengths();
    loop {
        if is_at_text {
            let mut searched = 0;
            document.resume(out, &mut |cursor, _| seek_trace(cursor, &mut searched)).await;
        }
        reader.members(&mut document, out).await;
        is_at_text = document.is_at_text() && !reader.is_trace && !reader.sink.has_events;
        if !is_at_text {
            break;
        }
    }
    let mut ending = document.ending();
    match reader.damage {
        Some((offset, Stop::Cut)) => ending.offset = offset,
        Some((offset, Stop::Bad)) => {
            out.warnings.note(WarningKind::Skipped, "No event after a damaged one could be read", offset);
            ending.stop = None;
        }
        None if reader.is_left_open => ending.stop = None,
        None => {}
    }
    if !reader.is_trace && !reader.sink.has_events {
        if reader.is_array && !reader.has_elements {
            return Err(Error::new(ErrorKind::Empty, "the trace holds no events: nothing was recorded"));
        }
        let damaged = |(offset, _)| Error::damaged("the JSON breaks off before its first trace event", offset);
        return Err(reader.foreign.or(reader.damage.map(damaged)).unwrap_or_else(super::unknown_format));
    }
    ending.report(out);
    reader.times.finish(&mut reader.sink, out);
    if reader.has_bare_backslashes {
        paths::restore_backslashes(first_label, out).await;
    }
    reader.sink.finish(out).await;
    reader.kernel_text.finish(out).await;
    Ok(())
}

struct Reader {
    sink: Sink,
    times: Times,
    kernel_text: KernelText,
    /// Whether there was anything that only a trace has.
    is_trace: bool,
    /// Whether the root is an array, and whether anything was in a list of events.
    is_array: bool,
    has_elements: bool,
    /// The other program whose file this seems to be.
    foreign: Option<Error>,
    /// The file ended among events that need no closing bracket.
    is_left_open: bool,
    /// Whether a name had a backslash that was no escape.
    has_bare_backslashes: bool,
    /// While looking for the next event after one that is unreadable: where that began, and why.
    damage: Option<(u64, Stop)>,
}

impl Reader {
    fn new(out: &Recording) -> Self {
        let (sink, times) = (Sink::default(), Times::new(out));
        Self {
            sink,
            times,
            kernel_text: KernelText::default(),
            is_trace: false,
            is_array: false,
            has_elements: false,
            foreign: None,
            is_left_open: false,
            has_bare_backslashes: false,
            damage: None,
        }
    }

    async fn members(&mut self, document: &mut Document<'_>, out: &mut Recording<'_>) {
        while let Some((key, opening)) = document.next_member(out).await {
            self.is_trace |= matches!(&*key, "traceEvents" | "systemTraceEvents" | "stackFrames");
            let (samples, power) = (&mut self.sink.samples, self.times.power);
            match (&*key, opening) {
                ("" | "traceEvents", b'[') | ("", b'{') => {
                    if opening == b'[' {
                        self.is_array |= key.is_empty();
                        document.enter();
                    }
                    let is_closed = document.scan(out, &mut |cursor, out| self.events(cursor, out)).await.is_some();
                    self.is_left_open = key.is_empty() && !is_closed;
                }
                ("stackFrames", b'{') => {
                    document.items(out, &mut |cursor, out| samples.add_frames(cursor, out.profile)).await;
                }
                ("systemTraceEvents", b'"') => {
                    document.enter();
                    document.scan(out, &mut |cursor, _| self.kernel_text.read_string(cursor)).await;
                }
                ("samples", b'[') => document.elements(out, |sample, _| samples.add_sample(sample, power)).await,
                _ => {
                    let Some(text) = document.whole(out).await else { break };
                    self.foreign = self.foreign.take().or_else(|| facts::refusal(&key, Value(&text)));
                    facts::add(&key, Value(&text), out);
                }
            }
        }
    }

    #[inline(never)]
    fn events(&mut self, cursor: &mut Cursor, out: &mut Recording) -> std::result::Result<(), Stop> {
        loop {
            if self.damage.is_some() {
                self.recover(cursor, out)?;
            }
            if scan::array(cursor.window, cursor.at) == Some(b",\n{") {
                cursor.at += 2;
            } else if cursor.peek()? == b']' && !event_follows(cursor)? {
                cursor.at += 1;
                return Ok(());
            }
            let offset = cursor.offset();
            let mut event = Event::default();
            match event.scan(cursor.window, cursor.at) {
                Some(end) if event.time_ns != Some(0) && self.times.is_plain() => {
                    cursor.at = end;
                    self.sink.add(&event, cursor.window, offset, out);
                }
                _ => self.parse_event(cursor, out)?,
            }
        }
    }

    /// For an event that the scanner leaves: as JSON, then leniently, then without its arguments.
    #[inline(never)]
    fn parse_event(&mut self, cursor: &mut Cursor, out: &mut Recording) -> std::result::Result<(), Stop> {
        let (start, offset, is_object) = (cursor.at, cursor.offset(), cursor.peek()? == b'{');
        self.has_elements = true;
        let text = match if is_object { cursor.parse_value() } else { Err(Stop::Bad) } {
            Ok(text) => text,
            Err(Stop::Cut) if !cursor.at_end => return Err(Stop::Cut),
            Err(stop) => {
                let Some((text, length)) = (if is_object { salvage::without_arguments(cursor)? } else { None }) else {
                    self.damage = Some((offset, stop));
                    cursor.at += 1;
                    return Ok(());
                };
                cursor.at += length;
                text.into()
            }
        };
        if let Cow::Owned(text) = &text {
            let (name, written) = (Value(text).get("name").0, &cursor.window[start..cursor.at]);
            self.has_bare_backslashes |=
                name.windows(2).any(|pair| pair == br"\\") && memchr::memmem::find(written, name).is_none();
        }
        self.times.add(&text, offset, &mut self.sink, out);
        Ok(())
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
