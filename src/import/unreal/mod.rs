//! Unreal Engine's `.utrace`: transport 4, protocols 5 to 7. All integers are little-endian.
//!
//! ```text
//! header   "2CRT", u16 length, metadata | "ECRT";  then u8 transport, u8 protocol
//! packet   u16 size (with these four bytes), u16 tag, payload
//! tag      bits 0-13 stream, bit 14 debug build, bit 15 the payload is u16 unpacked size and an LZ4 block
//! ```
//!
//! Payloads join into streams (`streams.rs`) of events, whose layout the file itself declares (`schema.rs`).

mod channels;
mod clock;
mod messages;
mod printf;
mod schema;
mod scopes;
mod scrub;
mod session;
mod streams;
mod threads;

use super::codec::bytes::Bytes;
use super::{Format, Recording};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::warnings::WarningKind;
use crate::source::Input;
pub(super) use scrub::scrub;
use streams::Streams;

pub(super) const FORMATS: &[Format] =
    &[Format { name: "utrace", recognise, read: |input, out| Box::pin(read(input, out)), revisits: false }];

const TRANSPORT: u8 = 4;
const PROTOCOLS: std::ops::RangeInclusive<u8> = 5..=7;

const STREAM_BITS: u16 = 0x3fff;
const DEBUG_BUILD: u16 = 0x4000;
const PACKED: u16 = 0x8000;

/// The magic is four letters, so a header's small numbers have to tell it from text.
fn recognise(start: &[u8]) -> bool {
    matches!(start.first_chunk(), Some(b"2CRT" | b"ECRT" | b"TRC2" | b"TRCE"))
        && start.iter().skip(4).take(2).any(|&byte| byte < b'\t')
}

async fn read(input: &mut Input, out: &mut Recording<'_>) -> Result<()> {
    let protocol = loop {
        out.more(input).await;
        if let Some(protocol) = read_header(input)? {
            break protocol;
        }
    };
    let (mut streams, mut unpacked) = (Streams::new(protocol, out.timeline), Vec::new());
    let cut = loop {
        let (mut bytes, offset) = (Bytes::new(input.window()), input.offset());
        // A header that is cut counts as a packet that is cut.
        let (size, tag) = bytes.u16_le().zip(bytes.u16_le()).unwrap_or((u16::MAX, 0));
        if tag & DEBUG_BUILD != 0 && streams.is_empty() {
            let message = "its packets carry the marks of a debug build of the trace library";
            return Err(Error::new(ErrorKind::UnsupportedVersion, message).at(offset));
        }
        let Some(payload_bytes) = size.checked_sub(4).filter(|_| tag & DEBUG_BUILD == 0) else {
            break Some("Reading stopped at a damaged packet");
        };
        if let Some(payload) = bytes.take(payload_bytes) {
            let payload = if tag & PACKED == 0 { Some(payload) } else { unpack(payload, &mut unpacked) };
            streams.append(tag & STREAM_BITS, payload, offset, out);
            input.consume(size.into());
            streams.read_ready(offset, input, out).await;
        } else if !out.more(input).await {
            break (!input.window().is_empty()).then_some("The file ends inside a packet");
        }
        if out.out_of_memory {
            break None;
        }
    };
    cut.inspect(|cause| out.warnings.note(WarningKind::Truncated, cause, input.offset()));
    streams.finish(cut.is_some(), input, out).await
}

/// The protocol, once the whole header is in the window.
fn read_header(input: &mut Input) -> Result<Option<u8>> {
    let unsupported = |message: String| Err(Error::new(ErrorKind::UnsupportedVersion, message).at(0));
    let mut bytes = Bytes::new(input.window());
    let metadata = match bytes.array().as_ref() {
        Some(b"2CRT") => bytes.u16_le().and_then(|length| bytes.take(length)),
        Some(b"ECRT") => Some(&[][..]),
        Some(_) => return unsupported("it was recorded on a big-endian machine".into()),
        None => None,
    };
    match metadata.and_then(|_| bytes.array()) {
        Some([TRANSPORT, protocol]) if PROTOCOLS.contains(&protocol) => {
            input.consume(bytes.position());
            Ok(Some(protocol))
        }
        Some([transport, protocol]) => unsupported(format!(
            "it has protocol {protocol} and transport {transport}; Tideroot reads protocols {} to {} on transport \
             {TRANSPORT}, which Unreal Engine 5 writes",
            PROTOCOLS.start(),
            PROTOCOLS.end()
        )),
        None if input.at_end() => Err(Error::damaged("the file ends inside its header", 0)),
        None => Ok(None),
    }
}

fn unpack<'a>(payload: &[u8], into: &'a mut Vec<u8>) -> Option<&'a [u8]> {
    let mut bytes = Bytes::new(payload);
    into.resize(bytes.u16_le()?.into(), 0);
    let length = lz4_flex::block::decompress_into(bytes.rest(), into).ok()?;
    (length == into.len()).then_some(into)
}
