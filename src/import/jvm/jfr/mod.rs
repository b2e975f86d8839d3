//! Java Flight Recorder's files, from the JDK and from async-profiler. The wire layout is in [`wire`].
//!
//! A chunk's types and constants come after the events that use them, so one chunk at a time is held in memory and
//! walked three times: for its metadata, its constants, and its events.

mod chunk;
mod describe;
mod events;
mod metadata;
mod old_objects;
mod plan;
mod tracks;
mod wire;

use std::ops::Range;

use chunk::{Checkpoint, Chunk};
use events::Events;
use metadata::Metadata;
use wire::{CHECKPOINT, HEADER_BYTES, Header, MAGIC, METADATA};

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::steps::Progress;
use crate::base::warnings::WarningKind;
use crate::import::codec::bytes::Bytes;
use crate::import::{Format, Importer, Recording};
use crate::source::Input;

pub const FORMAT: Format = Format {
    name: "jfr",
    recognise: |start| start.starts_with(MAGIC),
    read: |input, out| Box::pin(crate::import::in_steps(Flight::default(), input, out)),
    revisits: false,
};

/// The JDK's chunks are about 12 MB, async-profiler's 100 MB. Of a larger one this much is read.
const MAX_CHUNK_BYTES: u64 = 1 << 30;

/// What one step walks, in each of the three walks.
const SURVEY_STEP_BYTES: usize = 2 << 20;
const CONSTANTS_STEP_BYTES: usize = 256 << 10;
const EVENTS_STEP_BYTES: usize = 16 << 10;

#[derive(Default)]
struct Flight {
    /// `None` between chunks.
    open: Option<OpenChunk>,
    /// The previous chunk's, for one that was cut before its own.
    metadata: Metadata,
    events: Events,
    /// Why the first chunk was unreadable, until one has been read.
    refusal: Option<Error>,
    has_read_chunk: bool,
    /// The share of the file before the open chunk.
    done: f64,
}

struct OpenChunk {
    chunk: Chunk,
    walk: Walk,
    /// Where the walk has come to in the chunk.
    at: usize,
}

enum Walk {
    Gathering,
    /// With the payload of the latest metadata, which includes all before it.
    Survey(Option<Range<usize>>),
    Constants(Option<Checkpoint>),
    Events,
}

impl Importer for Flight {
    fn step(&mut self, input: &mut Input, out: &mut Recording) -> Result<Progress<()>> {
        let Some(mut open) = self.open.take() else { return self.next_chunk(input, out) };
        let is_open = match &mut open.walk {
            Walk::Gathering => open.gather(input, out),
            Walk::Survey(_) => self.survey(&mut open, out),
            Walk::Constants(_) => open.read_constants(out),
            Walk::Events => self.read_events(&mut open, out),
        };
        if !matches!(open.walk, Walk::Gathering) {
            input.hold();
        }
        let walked =
            if matches!(open.walk, Walk::Events) { open.at as f64 / open.chunk.bytes.len() as f64 } else { 0.0 };
        let done = self.done + (input.progress() - self.done) * walked;
        match is_open {
            true => self.open = Some(open),
            false => (self.metadata, self.done) = (open.chunk.metadata, done),
        }
        Ok(Progress::Working(done))
    }
}

impl Flight {
    fn next_chunk(&mut self, input: &mut Input, out: &mut Recording) -> Result<Progress<()>> {
        let (window, offset) = (input.window(), input.offset());
        if window.len() < HEADER_BYTES && !input.at_end() {
            return Ok(Progress::Working(self.done));
        }
        let (kind, cause) = match Header::read(window) {
            _ if window.is_empty() || out.out_of_memory && self.has_read_chunk => return self.finish(out),
            Some(Header { version: (major @ (0 | 3..), minor), .. }) if offset == 0 => {
                let origin = if major == 0 { ", from Oracle JDK 7 or 8" } else { "" };
                let message = format!("this is JFR format {major}.{minor}{origin}; Tideroot reads formats 1 and 2");
                return Err(Error::new(ErrorKind::UnsupportedVersion, message).at(MAGIC.len() as u64));
            }
            Some(header @ Header { version: (1 | 2, _), .. }) if header.has_clock() => {
                if offset == 0 {
                    out.info.facts.push(("Version".to_owned(), format!("{}.{}", header.version.0, header.version.1)));
                    out.info.wall_clock_ns = Some(header.start_ns);
                }
                let chunk = Chunk::new(header, offset, Vec::new(), std::mem::take(&mut self.metadata));
                self.open = Some(OpenChunk { chunk, walk: Walk::Gathering, at: HEADER_BYTES });
                input.hold();
                return Ok(Progress::Working(self.done));
            }
            _ if window.len() < HEADER_BYTES => (WarningKind::Truncated, "The recording ends inside a chunk's header"),
            _ => (WarningKind::Skipped, "What follows a chunk is not another, so the rest of the file was skipped"),
        };
        out.warnings.note(kind, cause, offset);
        self.refusal.get_or_insert_with(|| Error::damaged("the recording's header is cut short or damaged", offset));
        self.finish(out)
    }

    fn finish(&mut self, out: &mut Recording) -> Result<Progress<()>> {
        match self.refusal.take().filter(|_| !self.has_read_chunk) {
            Some(refusal) => return Err(refusal),
            None if out.out_of_memory => {}
            None => self.events.end_file(out),
        }
        Ok(Progress::Done(()))
    }

    /// Finds the metadata, and drops the bytes from the first event that is not whole. Like the other walks, it
    /// answers whether the chunk has more to do.
    fn survey(&mut self, open: &mut OpenChunk, out: &mut Recording) -> bool {
        let (until, mut latest) = (open.at + SURVEY_STEP_BYTES, None);
        while open.at < until
            && let Some((type_id, payload)) = open.next_event()
        {
            latest = if type_id == METADATA { Some(payload) } else { latest };
        }
        if let Walk::Survey(earlier) = &mut open.walk {
            latest = latest.or(earlier.take());
        }
        if open.at >= until {
            open.walk = Walk::Survey(latest);
            return true;
        }
        let chunk = &mut open.chunk;
        if open.at < chunk.bytes.len() && chunk.bytes.len() as u64 == chunk.header.size {
            let cause = "An event's size is damaged, so the rest of its chunk was skipped";
            out.warnings.note(WarningKind::Skipped, cause, chunk.offset + open.at as u64);
        }
        // Without its own, only the metadata of a chunk that was cut may be taken for the same as before.
        match latest.and_then(|payload| Metadata::read(&chunk.bytes[payload])) {
            Some(metadata) => chunk.metadata = metadata,
            None if !chunk.metadata.types.is_empty() && chunk.bytes.len() as u64 != chunk.header.size => {}
            None => {
                out.warnings.note(WarningKind::Skipped, "A chunk without readable metadata was skipped", chunk.offset);
                let message = "the metadata that describes the recording's events is cut off or damaged";
                self.refusal.get_or_insert_with(|| Error::damaged(message, chunk.offset + open.at as u64));
                return false;
            }
        }
        chunk.bytes.truncate(open.at);
        self.has_read_chunk = true;
        self.events.begin_chunk(chunk, chunk.header.start_ns.saturating_sub(out.info.wall_clock_ns.unwrap_or(0)));
        (open.walk, open.at) = (Walk::Constants(None), HEADER_BYTES);
        true
    }

    fn read_events(&mut self, open: &mut OpenChunk, out: &mut Recording) -> bool {
        let until = open.at + EVENTS_STEP_BYTES;
        while open.at < until {
            let offset = open.chunk.offset + open.at as u64;
            let Some((type_id, payload)) = open.next_event().filter(|_| !out.out_of_memory) else {
                self.events.end_chunk(out);
                return false;
            };
            if type_id > CHECKPOINT && self.events.read(&open.chunk, type_id, &open.chunk.bytes[payload], out).is_none()
            {
                out.warnings.note(WarningKind::Skipped, "An event that is unknown or incomplete was skipped", offset);
            }
        }
        true
    }
}

impl OpenChunk {
    fn gather(&mut self, input: &mut Input, out: &mut Recording) -> bool {
        let (bytes, size) = (&mut self.chunk.bytes, self.chunk.header.size);
        // A chunk that was still being written may not have its size yet.
        let size = if size > HEADER_BYTES as u64 { size } else { u64::MAX };
        let wanted = size.min(MAX_CHUNK_BYTES) as usize;
        let count = input.window().len().min(wanted - bytes.len());
        if bytes.len() + count > bytes.capacity() {
            bytes.reserve_exact(count.max(bytes.len()).min(wanted - bytes.len()));
        }
        bytes.extend_from_slice(&input.window()[..count]);
        input.consume(count);
        if bytes.len() < wanted && !input.at_end() {
            return true;
        }
        if (bytes.len() as u64) < size && !out.out_of_memory {
            let cause = match bytes.len() == wanted {
                true => "A chunk is larger than 1 GiB, so its end was left out",
                false => "The recording is cut short or unfinished, so its last events and names may be missing",
            };
            out.warnings.note(WarningKind::Truncated, cause, input.offset());
            input.skip((size - bytes.len() as u64).min(u64::MAX / 2));
        }
        self.walk = Walk::Survey(None);
        true
    }

    /// The type and payload of the event at `at`, which moves past it.
    fn next_event(&mut self) -> Option<(u64, Range<usize>)> {
        let mut bytes = Bytes::new(&self.chunk.bytes[self.at..]);
        let (type_id, payload) = wire::event(&mut bytes)?;
        self.at += bytes.position();
        Some((type_id, self.at - payload.len()..self.at))
    }

    fn read_constants(&mut self, out: &mut Recording) -> bool {
        let Walk::Constants(checkpoint) = &mut self.walk else { return true };
        let (mut checkpoint, mut budget_bytes) = (checkpoint.take(), CONSTANTS_STEP_BYTES);
        while budget_bytes > 0 {
            let has_more = match &mut checkpoint {
                Some(checkpoint) => self.chunk.read_constants(checkpoint, &mut budget_bytes),
                None => {
                    budget_bytes -= 1;
                    match self.next_event() {
                        Some((CHECKPOINT, payload)) => {
                            checkpoint = self.chunk.open_checkpoint(payload);
                            checkpoint.as_ref().map(|_| true)
                        }
                        Some(_) => Some(false),
                        None => {
                            (self.walk, self.at) = (Walk::Events, HEADER_BYTES);
                            return true;
                        }
                    }
                }
            };
            if has_more.is_none() {
                let cause = "Damaged constants were skipped, so names, stacks and chains may be missing";
                out.warnings.note(WarningKind::Skipped, cause, self.chunk.offset + self.at as u64);
            }
            checkpoint = checkpoint.filter(|_| has_more == Some(true));
        }
        self.walk = Walk::Constants(checkpoint);
        true
    }
}
