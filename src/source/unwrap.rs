//! The layers around a recording, each known by its first bytes.

use std::io::{self, BufReader, Read};

use flate2::bufread::DeflateDecoder;

use super::decoders::{Checked, Gzip, Utf16, Zstd};
use super::{Cursor, Member};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits::{
    EXPANSION_GRACE_BYTES, MAX_EXPANSION, MAX_REPACKED_EXPANSION, MAX_WRAPPERS, REPACKED_GRACE_BYTES,
};

/// Small enough that a decoder reads little past what it needs.
pub(super) const PACKED_BUFFER_BYTES: usize = 64 << 10;

pub(super) struct Unwrapped {
    pub reader: Box<dyn Read>,
    /// Whether the bytes differ from the file's.
    pub changed: bool,
    /// The innermost compression.
    pub compression: Option<&'static str>,
}

pub(super) fn unwrap(file: &Cursor, member: &Member) -> Result<Unwrapped> {
    let (start, packing, expansion) = (file.position.get(), member.packing, member.expansion);
    let metered = |reader, ratio, grace_bytes| Metered {
        reader,
        file: file.clone(),
        start,
        expansion,
        bytes: 0,
        ratio,
        grace_bytes,
    };
    let mut reader: Box<dyn Read> = Box::new(file.clone());
    let mut compression = packing.map(|_| "zip");
    if let Some(packing) = packing {
        if !packing.readable {
            let message = "it is encrypted or not packed with deflate; unpack the zip archive first";
            return Err(Error { format: compression, ..Error::new(ErrorKind::UnsupportedVersion, message) });
        }
        reader = Box::new(reader.take(packing.length));
        if packing.deflated {
            reader = Box::new(DeflateDecoder::new(BufReader::with_capacity(PACKED_BUFFER_BYTES, reader)));
        }
        reader = Box::new(Checked { reader, checksum: Default::default(), crc32: packing.crc32 });
    }
    for layers in 0..=MAX_WRAPPERS {
        let mut magic = Vec::new();
        reader.by_ref().take(4).read_to_end(&mut magic).map_err(|error| failure(error, compression).at(0))?;
        let from = |skip: usize, rest| Box::new(io::Cursor::new(magic[skip..].to_vec()).chain(rest)) as Box<dyn Read>;
        // A layer can be endless padding that unpacks to nothing, so what goes into it is limited too.
        let packed = |rest| {
            let limited = metered(from(0, rest), MAX_REPACKED_EXPANSION, REPACKED_GRACE_BYTES);
            BufReader::with_capacity(PACKED_BUFFER_BYTES, limited)
        };
        (reader, compression) = match magic[..] {
            [0x1f, 0x8b, ..] => (Box::new(Gzip::new(packed(reader))) as Box<dyn Read>, Some("gzip")),
            _ if is_zstd(&magic) => (Box::new(Zstd::new(packed(reader))) as _, Some("zstd")),
            [0xef, 0xbb, 0xbf, ..] => (from(3, reader), compression),
            [0xff, 0xfe, ..] => (Box::new(Utf16::new(from(2, reader), u16::from_le_bytes)) as _, compression),
            [0xfe, 0xff, ..] => (Box::new(Utf16::new(from(2, reader), u16::from_be_bytes)) as _, compression),
            _ => {
                let reader = Box::new(metered(from(0, reader), MAX_EXPANSION, EXPANSION_GRACE_BYTES));
                return Ok(Unwrapped { reader, changed: layers > 0 || packing.is_some(), compression });
            }
        };
    }
    Err(Error::new(ErrorKind::Limit, format!("it is packed more than {MAX_WRAPPERS} times over; unpack it first")))
}

/// Why a read through these layers failed.
pub(super) fn failure(error: io::Error, compression: Option<&'static str>) -> Error {
    let causes = error.get_ref().map(|cause| cause as &dyn std::error::Error);
    let own = std::iter::successors(causes, |cause| cause.source()).find_map(|cause| {
        let inner = cause.downcast_ref::<io::Error>().and_then(io::Error::get_ref);
        inner.map_or(cause, |inner| inner).downcast_ref::<Error>()
    });
    match (own, compression) {
        (Some(own), _) => Error { format: compression, ..own.clone() },
        (None, Some(name)) => {
            let message = format!("the {name} data is cut short or damaged ({error})");
            Error { format: compression, ..Error::new(ErrorKind::Damaged, message) }
        }
        (None, None) => error.into(),
    }
}

pub(super) fn is_zstd(magic: &[u8]) -> bool {
    matches!(magic, [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18])
}

/// Fails once it has given more than `grace_bytes`, and more than `ratio` bytes for each that was read from the file.
struct Metered {
    reader: Box<dyn Read>,
    file: Cursor,
    start: u64,
    /// See [`Member::expansion`].
    expansion: u64,
    bytes: u64,
    ratio: u64,
    grace_bytes: u64,
}

impl Read for Metered {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.bytes > self.grace_bytes
            && self.bytes / self.ratio > (self.file.position.get() - self.start) / self.expansion
        {
            let message =
                format!("it unpacks to more than {} times its size; if that is right, unpack it first", self.ratio);
            return Err(io::Error::other(Error::new(ErrorKind::Limit, message)));
        }
        self.reader.read(into).inspect(|&count| self.bytes += count as u64)
    }
}
