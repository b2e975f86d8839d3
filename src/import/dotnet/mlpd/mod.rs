//! The file of Mono's log profiler: a header, then buffers to the end. All integers are little-endian.
//!
//! ```text
//! header  01 5A 50 4D, u8 major, u8 minor, u8 data version, u8 pointer size, u64 start (Unix ms), u64 start (ns),
//!         u32 timer overhead, u32 flags, u32 process, u16 port, 3 × (u32 length, text): options, architecture, system
//! buffer  01 4C 50 4D, u32 length, u64 time, u64 pointer base, u64 object base, u64 thread, u64 method base, records
//! ```
//!
//! A buffer holds records of one thread and decodes on its own, so reading goes on at the next after any damage.

mod counters;
mod records;

use records::{Buffer, Log};

use super::encodings::ReadEncodings;
use super::mono::Advice;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits::MAX_RECORD_BYTES;
use crate::base::warnings::WarningKind;
use crate::import::codec::bytes::Bytes;
use crate::import::{Format, Recording};
use crate::source::Input;

pub const FORMAT: Format = Format {
    name: "mlpd",
    recognise: |start| start.starts_with(b"\x01ZPM"),
    read: |input, out| Box::pin(read(input, out)),
    revisits: false,
};

const BUFFER_MAGIC: &[u8] = b"\x01LPM";
const BUFFER_HEAD_BYTES: usize = 48;

/// The profiler listens on every interface and cannot be told not to, so the commands give it a network of its own.
const ADVICE: Advice = Advice {
    for_roots: "unshare -rn mono --profile=log:heapshot,gc,gcroot,gcmove,alloc,output=app.mlpd app.exe",
    for_names: "unshare -rn mono --profile=log:calls,jit,output=app.mlpd app.exe",
};

async fn read(input: &mut Input, out: &mut Recording<'_>) -> Result<()> {
    let mut log = loop {
        out.more(input).await;
        if let Some(log) = read_header(input, out)? {
            break log;
        }
    };
    // Looking for the next buffer after damage.
    let mut is_lost = false;
    loop {
        while read_buffer(&mut log, &mut is_lost, input, out) {}
        if input.at_end() {
            break;
        }
        out.more(input).await;
    }
    out.pace = out.pace.part(1.0, 1.0);
    let has_shots = log.mono.shots.has_any();
    log.process.finish(&|_| None, out).await;
    log.mono.finish(&mut log.process, &ADVICE, out).await;
    log.process.finish_allocations(out).await;
    if !has_shots {
        let (contents, command) = (log.process.describe_contents(), ADVICE.for_roots);
        let cause = format!("This log has no heap shot; it holds {contents}. To record heap shots: {command}");
        out.warnings.note(WarningKind::NotRecorded, &cause, None);
    }
    Ok(())
}

/// `None` if more bytes are needed.
fn read_header(input: &mut Input, out: &mut Recording) -> Result<Option<Log>> {
    if let Some(version) = input.window().get(6).filter(|version| !(16..=17).contains(*version)) {
        let message = format!("this Mono log has data version {version}; only versions 16 and 17 are read");
        return Err(Error::new(ErrorKind::UnsupportedVersion, message).at(6));
    }
    let mut bytes = Bytes::new(input.window());
    let mut read = || {
        let [.., version, pointer_bytes] = bytes.array::<8>()?;
        let (unix_ms, start_ns) = (bytes.u64_le()? as i64, bytes.u64_le()? as i64);
        bytes.take(8)?;
        let (process_id, _port) = (bytes.u32_le()?, bytes.u16_le()?);
        let mut facts = vec![("Data version".to_owned(), version.to_string())];
        for name in ["Profiler options", "Architecture", "System"] {
            let length = bytes.u32_le()?;
            facts.push((name.to_owned(), bytes.utf8(length.into())?.trim_end_matches('\0').to_owned()));
        }
        out.info.facts = facts;
        out.info.wall_clock_ns = unix_ms.checked_mul(1_000_000).and_then(|unix_ns| unix_ns.checked_sub(start_ns));
        Some(Log::new(process_id.into(), if pointer_bytes == 4 { 4 } else { 8 }, out.timeline))
    };
    match read() {
        Some(log) => {
            input.consume(bytes.position());
            Ok(Some(log))
        }
        None if input.at_end() => {
            Err(Error::damaged("the Mono log ends inside its header", input.window().len() as u64))
        }
        None => Ok(None),
    }
}

/// Answers whether to go on without more input.
fn read_buffer(log: &mut Log, is_lost: &mut bool, input: &mut Input, out: &mut Recording) -> bool {
    if *is_lost {
        let found = memchr::memmem::find(input.window(), BUFFER_MAGIC);
        input.consume(found.unwrap_or(input.window().len().saturating_sub(BUFFER_MAGIC.len() - 1)));
        *is_lost = found.is_none();
        return found.is_some();
    }
    let (window, offset) = (input.window(), input.offset());
    let note_cut = |out: &mut Recording| {
        if !out.out_of_memory {
            out.warnings.note(WarningKind::Truncated, "The log ends inside a buffer", offset + window.len() as u64);
        }
    };
    let Some((head, rest)) = window.split_first_chunk::<BUFFER_HEAD_BYTES>() else {
        if input.at_end() && !window.is_empty() {
            note_cut(out);
        }
        return false;
    };
    let word = |index: usize| u64::from_le_bytes(std::array::from_fn(|byte| head[8 * index + byte]));
    let length = (word(0) >> 32) as usize;
    if !head.starts_with(BUFFER_MAGIC) || length > MAX_RECORD_BYTES {
        out.warnings.note(WarningKind::Skipped, "Bytes that are no buffer were skipped", offset);
        log.lose_records(None, out.timeline);
        input.consume(1);
        *is_lost = true;
        return true;
    }
    if rest.len() < length && !input.at_end() {
        return false;
    }
    let bytes = Bytes::new(&rest[..length.min(rest.len())]);
    let (time, pointer_base, object_base, method) = (word(1), word(2), word(3), word(5));
    let read = log.read(Buffer { bytes, time, pointer_base, object_base, method }, word(4), out);
    // A damaged length can take in later buffers, so the search for the next starts at the fault.
    if rest.len() < length && memchr::memmem::find(&rest[read..], BUFFER_MAGIC).is_none() {
        note_cut(out);
        return false;
    }
    if read < length {
        let cause = "An unknown or damaged record was skipped, with the rest of its buffer";
        out.warnings.note(WarningKind::Skipped, cause, offset + (BUFFER_HEAD_BYTES + read) as u64);
        log.lose_records(Some(word(4)), out.timeline);
        *is_lost = true;
    }
    input.consume(BUFFER_HEAD_BYTES + read);
    true
}
