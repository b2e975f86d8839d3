//! How a file is cut into blocks. All integers are little-endian.
//!
//! ```text
//! versions 4, 5  "Nettrace", u32 20, "!FastSerialization.1", objects, 01
//!   object       05 05 01, u32 version, u32 oldest reader, u32 length, name, 06, body, 06
//!   body         48 bytes for the trace; else u32 size, zeros up to a file offset divisible by 4, that many bytes
//! version 6      "Nettrace", u32 0, u32 major, u32 minor, blocks
//!   block        u24 size, u8 kind, that many bytes; kind 0 ends the file
//! ```

use std::ops::Range;

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits::MAX_RECORD_BYTES;
use crate::import::codec::bytes::Bytes;
use crate::source::Input;

const OBJECT_START: &[u8] = b"\x05\x05\x01";
const END_OF_OBJECT: u8 = 6;
const END_OF_OBJECTS: u8 = 1;
const TRACE_BYTES: usize = 48;
const MAX_TYPE_NAME_BYTES: u32 = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Trace,
    Events,
    Metadata,
    SequencePoint,
    Stacks,
    Threads,
    RemovedThreads,
    LabelLists,
    Unknown,
}

pub enum Frame<'a> {
    /// A block that the file ends in has as much of its body as there is.
    Block {
        kind: Kind,
        body: Bytes<'a>,
        is_cut: bool,
    },
    End,
    Damaged,
    /// The window holds no more.
    Wanting,
}

pub struct Framing {
    pub is_v6: bool,
    /// Looking for the next object after damage.
    is_lost: bool,
}

impl Framing {
    /// `None` if the window is too short.
    pub fn read(input: &mut Input) -> Result<Option<Self>> {
        let word = |at: usize| Bytes::new(input.window().get(at..)?).u32_le();
        let is_v6 = word(8) == Some(0);
        // Of versions 4 and 5, the oldest reader that the trace object allows.
        let Some(version) = word(16).and(word(if is_v6 { 12 } else { 39 })) else { return Ok(None) };
        if !(if is_v6 { 6..=6 } else { 0..=5 }).contains(&version) {
            let message = format!("this trace has format version {version}; only versions 4 to 6 are read");
            return Err(Error::new(ErrorKind::UnsupportedVersion, message).at(8));
        }
        input.consume(if is_v6 { 20 } else { 32 });
        Ok(Some(Self { is_v6, is_lost: false }))
    }

    /// The next thing in the window, which lies at `offset`, and where it is. The bytes up to its end are done with.
    pub fn next<'a>(&mut self, window: &'a [u8], offset: u64, at_end: bool) -> (Frame<'a>, Range<usize>) {
        let start = match self.is_lost.then(|| memchr::memmem::find(window, OBJECT_START)) {
            Some(None) => return (Frame::Wanting, 0..window.len().saturating_sub(OBJECT_START.len() - 1)),
            found => found.flatten().unwrap_or(0),
        };
        let mut bytes = Bytes::new(&window[start..]);
        let frame = match self.is_v6 {
            true => read_block(&mut bytes, at_end),
            false => read_object(&mut bytes, offset + start as u64, at_end),
        };
        let Some(frame) = frame else { return (Frame::Wanting, start..start) };
        self.is_lost = matches!(frame, Frame::Damaged);
        (frame, start..start + if self.is_lost { 1 } else { bytes.position() })
    }
}

fn read_block<'a>(bytes: &mut Bytes<'a>, at_end: bool) -> Option<Frame<'a>> {
    use Kind::*;
    let head = bytes.u32_le()?;
    let kinds = [Unknown, Trace, Events, Metadata, SequencePoint, Stacks, Threads, RemovedThreads, LabelLists];
    let kind = kinds.get(head as usize >> 24).copied().unwrap_or(Unknown);
    if head == 0 { Some(Frame::End) } else { read_body(bytes, kind, head as usize & 0xff_ffff, at_end) }
}

fn read_object<'a>(bytes: &mut Bytes<'a>, offset: u64, at_end: bool) -> Option<Frame<'a>> {
    if bytes.rest() == [END_OF_OBJECTS] {
        return at_end.then_some(Frame::End);
    } else if bytes.take(OBJECT_START.len())? != OBJECT_START {
        return Some(Frame::Damaged);
    }
    let (_versions, name_length) = (bytes.u64_le()?, bytes.u32_le()?);
    let kind = match bytes.take(name_length.min(MAX_TYPE_NAME_BYTES))? {
        b"Trace" => Kind::Trace,
        b"EventBlock" => Kind::Events,
        b"MetadataBlock" => Kind::Metadata,
        b"StackBlock" => Kind::Stacks,
        b"SPBlock" => Kind::SequencePoint,
        _ => return Some(Frame::Damaged),
    };
    let (_end_of_type, mut size) = (bytes.u8()?, TRACE_BYTES);
    if kind != Kind::Trace {
        size = bytes.u32_le()? as usize;
        bytes.take((offset + bytes.position() as u64).wrapping_neg() % 4)?;
    }
    if size > MAX_RECORD_BYTES {
        return Some(Frame::Damaged);
    }
    let frame = read_body(bytes, kind, size, at_end)?;
    match bytes.u8() {
        Some(END_OF_OBJECT) => Some(frame),
        Some(_) => Some(Frame::Damaged),
        None => at_end.then_some(frame),
    }
}

fn read_body<'a>(bytes: &mut Bytes<'a>, kind: Kind, size: usize, at_end: bool) -> Option<Frame<'a>> {
    let is_cut = at_end && bytes.rest().len() < size;
    let body = bytes.take(if is_cut { bytes.rest().len() } else { size })?;
    Some(Frame::Block { kind, body: Bytes::new(body), is_cut })
}
