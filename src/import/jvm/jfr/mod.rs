//! Java Flight Recorder's files, from the JDK and from async-profiler. The wire layout is in [`wire`].
//!
//! A chunk's types and constants come after the events that use them, so one chunk at a time is held in memory and
//! walked three times: for its metadata, its constants, and its events.

mod chunk;
mod describe;
mod events;
mod locks;
mod metadata;
mod old_objects;
mod plan;
mod samples;
mod scrub;
mod tracks;
mod wire;

use chunk::{CONSTANTS_STEP_BYTES, Chunk};
use events::Events;
use metadata::Metadata;
pub use scrub::scrub;
use wire::{CHECKPOINT, HEADER_BYTES, Header, MAGIC, METADATA};

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::warnings::WarningKind;
use crate::import::{Format, Recording};
use crate::source::Input;

pub const FORMAT: Format = Format {
    name: "jfr",
    recognise: |start| start.starts_with(MAGIC),
    read: |input, out| Box::pin(read(input, out)),
    revisits: false,
};

/// The JDK's chunks are about 12 MB, async-profiler's 100 MB. Of a larger one this much is read.
const MAX_CHUNK_BYTES: u64 = 1 << 30;

/// What one step walks, looking for the metadata and reading events.
const SURVEY_STEP_BYTES: usize = 2 << 20;
const EVENTS_STEP_BYTES: usize = 16 << 10;

async fn read(input: &mut Input, out: &mut Recording<'_>) -> Result<()> {
    // The metadata is the previous chunk's, for one that was cut before its own.
    let (mut events, mut metadata) = (Events::default(), Metadata::default());
    // Why the first chunk was unreadable, which counts unless another is read.
    let (mut refusal, mut has_read_chunk) = (None, false);
    // Progress is made by a chunk's events, and stands still while its bytes are gathered.
    let (pace, mut done) = (out.pace.clone(), 0.0);
    out.pace = pace.part(0.0, 0.0);
    out.more(input).await;
    loop {
        while input.window().len() < HEADER_BYTES && out.more(input).await {}
        if input.window().is_empty() || out.out_of_memory && has_read_chunk {
            break;
        }
        let offset = input.offset();
        let Some(header) = read_header(input, out)? else {
            refusal.get_or_insert_with(|| Error::damaged("the recording's header is cut short or damaged", offset));
            break;
        };
        let bytes = gather(header.size, input, out).await;
        let mut chunk = Chunk::new(header, offset, bytes, metadata);
        out.pace = pace.part(done, input.progress());
        match survey(&mut chunk, out).await {
            Ok(()) => {
                has_read_chunk = true;
                read_constants(&mut chunk, out).await;
                read_events(&chunk, &mut events, input, out).await;
            }
            Err(error) => refusal = refusal.or(Some(error)),
        }
        (metadata, done) = (chunk.metadata, input.progress());
        out.pace = pace.part(done, done);
    }
    match refusal.filter(|_| !has_read_chunk) {
        Some(refusal) => return Err(refusal),
        None => events.end_file(out),
    }
    Ok(())
}

/// `None`, with a warning, if no chunk starts here.
fn read_header(input: &Input, out: &mut Recording) -> Result<Option<Header>> {
    let (window, offset) = (input.window(), input.offset());
    let (kind, cause) = match Header::read(window) {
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
            return Ok(Some(header));
        }
        _ if window.len() < HEADER_BYTES => (WarningKind::Truncated, "The recording ends inside a chunk's header"),
        _ => (WarningKind::Skipped, "What follows a chunk is not another, so the rest of the file was skipped"),
    };
    out.warnings.note(kind, cause, offset);
    Ok(None)
}

/// The bytes of a chunk, its header included.
async fn gather(size: u64, input: &mut Input, out: &mut Recording<'_>) -> Vec<u8> {
    // A chunk that was still being written may not have its size yet.
    let size = if size > HEADER_BYTES as u64 { size } else { u64::MAX };
    let (mut bytes, wanted) = (Vec::new(), size.min(MAX_CHUNK_BYTES) as usize);
    loop {
        let count = input.window().len().min(wanted - bytes.len());
        if bytes.len() + count > bytes.capacity() {
            // Unused room must not crowd out the events.
            let ahead = (out.spare_bytes() / 2).min(bytes.len() as u64) as usize;
            bytes.reserve_exact(count.max(ahead).min(wanted - bytes.len()));
        }
        bytes.extend_from_slice(&input.window()[..count]);
        input.consume(count);
        if bytes.len() == wanted || !out.more(input).await {
            break;
        }
    }
    if (bytes.len() as u64) < size && !out.out_of_memory {
        let cause = match bytes.len() == wanted {
            true => "A chunk is larger than 1 GiB, so its end was left out",
            false => "The recording is cut short or unfinished, so its last events and names may be missing",
        };
        out.warnings.note(WarningKind::Truncated, cause, input.offset());
        input.skip((size - bytes.len() as u64).min(u64::MAX / 2));
    }
    bytes
}

/// Reads the latest metadata, which includes all before it, and drops the bytes from the first event that is not whole.
async fn survey(chunk: &mut Chunk, out: &mut Recording<'_>) -> Result<()> {
    let (mut at, mut until, mut latest) = (HEADER_BYTES, 0, None);
    while at >= until {
        out.pause(0.0).await;
        until = at + SURVEY_STEP_BYTES;
        let step = std::iter::from_fn(|| if at < until { chunk.next_event(&mut at) } else { None });
        latest = step.filter(|event| event.0 == METADATA).last().or(latest);
    }
    let (is_whole, end) = (chunk.bytes.len() as u64 == chunk.header.size, chunk.offset + at as u64);
    if at < chunk.bytes.len() && is_whole {
        let cause = "An event's size is damaged, so the rest of its chunk was skipped";
        out.warnings.note(WarningKind::Skipped, cause, end);
    }
    // Without its own, only the metadata of a chunk that was cut may be taken for the same as before.
    match latest.and_then(|(_, payload)| Metadata::read(&chunk.bytes[payload])) {
        Some(metadata) => chunk.metadata = metadata,
        None if !chunk.metadata.types.is_empty() && !is_whole => {}
        None => {
            out.warnings.note(WarningKind::Skipped, "A chunk without readable metadata was skipped", chunk.offset);
            let message = "the metadata that describes the recording's events is cut off or damaged";
            return Err(Error::damaged(message, end));
        }
    }
    chunk.bytes.truncate(at);
    Ok(())
}

async fn read_constants(chunk: &mut Chunk, out: &mut Recording<'_>) {
    let (mut at, mut paused_at) = (HEADER_BYTES, 0);
    while let Some((type_id, payload)) = chunk.next_event(&mut at) {
        if type_id == CHECKPOINT && chunk.read_checkpoint(payload, &out.pace).await.is_none() {
            let cause = "Damaged constants were skipped, so names, stacks and chains may be missing";
            out.warnings.note(WarningKind::Skipped, cause, chunk.offset + at as u64);
        }
        if at - paused_at >= CONSTANTS_STEP_BYTES {
            paused_at = at;
            out.pause(0.0).await;
        }
    }
}

async fn read_events(chunk: &Chunk, events: &mut Events, input: &mut Input, out: &mut Recording<'_>) {
    events.begin_chunk(chunk, chunk.header.start_ns.saturating_sub(out.info.wall_clock_ns.unwrap_or(0)));
    let (mut at, mut has_more) = (HEADER_BYTES, true);
    while has_more {
        if !out.out_of_memory && out.spare_bytes() == 0 {
            out.stop_at_budget(input);
        }
        has_more = !out.out_of_memory && read_some_events(chunk, &mut at, events, out).is_some();
        if !has_more {
            events.end_heap();
        }
        let done = at as f64 / chunk.bytes.len() as f64;
        for builder in events.ended_heaps.drain(..) {
            out.heaps.add(builder.finish(&out.pace.part(done, done)).await);
        }
        out.pause(done).await;
    }
}

/// `None` at the chunk's end.
fn read_some_events(chunk: &Chunk, at: &mut usize, events: &mut Events, out: &mut Recording) -> Option<()> {
    let until = *at + EVENTS_STEP_BYTES;
    while *at < until {
        let offset = chunk.offset + *at as u64;
        let (type_id, payload) = chunk.next_event(at)?;
        if type_id > CHECKPOINT && events.read(chunk, type_id, &chunk.bytes[payload], out).is_none() {
            out.warnings.note(WarningKind::Skipped, "An event that is unknown or incomplete was skipped", offset);
        }
    }
    Some(())
}
