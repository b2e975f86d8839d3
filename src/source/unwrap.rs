//! The layers around a recording, each known by its first bytes.

use std::io::{self, BufRead, BufReader, Read};

use flate2::CrcReader;
use flate2::bufread::{DeflateDecoder, MultiGzDecoder};
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

use super::archive::Packing;
use crate::error::{Error, ErrorKind, Result};
use crate::limits::MAX_WRAPPERS;

/// Small enough that a decoder reads little past what it needs.
pub(super) const PACKED_BUFFER_BYTES: usize = 64 << 10;

pub(super) struct Unwrapped {
    pub reader: Box<dyn Read>,
    /// Whether the bytes differ from the file's.
    pub changed: bool,
}

pub(super) fn unwrap(file: impl Read + 'static, packing: Option<Packing>) -> Result<Unwrapped> {
    let mut reader: Box<dyn Read> = Box::new(file);
    if let Some(packing) = packing {
        reader = Box::new(reader.take(packing.length));
        if packing.deflated {
            reader = Box::new(DeflateDecoder::new(buffered(reader)));
        }
        reader = Box::new(Checked { reader: CrcReader::new(reader), crc32: packing.crc32 });
    }
    for layers in 0..=MAX_WRAPPERS {
        let mut magic = Vec::new();
        let unpacking_failed = |error| Error::damaged(format!("nothing could be unpacked ({error})"), 0);
        let changed = layers > 0 || packing.is_some();
        let read = reader.by_ref().take(4).read_to_end(&mut magic);
        read.map_err(|error| if changed { unpacking_failed(error) } else { error.into() })?;
        let from = |skip: usize, rest| io::Cursor::new(magic[skip..].to_vec()).chain(rest);
        reader = match magic[..] {
            [0x1f, 0x8b, ..] => Box::new(MultiGzDecoder::new(buffered(from(0, reader)))),
            _ if is_zstd(&magic) => Box::new(Zstd::new(buffered(from(0, reader)))),
            [0xef, 0xbb, 0xbf, ..] => Box::new(from(3, reader)),
            [0xff, 0xfe, ..] => Box::new(Utf16::new(from(2, reader), u16::from_le_bytes)),
            [0xfe, 0xff, ..] => Box::new(Utf16::new(from(2, reader), u16::from_be_bytes)),
            _ => return Ok(Unwrapped { reader: Box::new(from(0, reader)), changed }),
        };
    }
    Err(Error::new(ErrorKind::Limit, format!("it is packed more than {MAX_WRAPPERS} times over; unpack it first")))
}

pub(super) fn is_zstd(magic: &[u8]) -> bool {
    matches!(magic, [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18])
}

fn buffered<R: Read>(reader: R) -> BufReader<R> {
    BufReader::with_capacity(PACKED_BUFFER_BYTES, reader)
}

/// Fails at the end if the archive's checksum differs.
struct Checked<R> {
    reader: CrcReader<R>,
    crc32: u32,
}

impl<R: Read> Read for Checked<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        match self.reader.read(into)? {
            0 if self.reader.crc().sum() != self.crc32 => Err(io::Error::other("the checksum does not match")),
            count => Ok(count),
        }
    }
}

/// Any number of zstd frames, skippable ones among them.
pub struct Zstd<R> {
    packed: R,
    frame: FrameDecoder,
}

impl<R: BufRead> Zstd<R> {
    pub fn new(packed: R) -> Self {
        Self { packed, frame: FrameDecoder::new() }
    }
}

impl<R: BufRead> Read for Zstd<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        while self.frame.can_collect() == 0 {
            if !self.frame.is_finished() {
                self.frame
                    .decode_blocks(&mut self.packed, BlockDecodingStrategy::UptoBlocks(1))
                    .map_err(io::Error::other)?;
                continue;
            }
            if self.frame.get_checksum_from_data().is_some_and(|sum| Some(sum) != self.frame.get_calculated_checksum())
            {
                return Err(io::Error::other("the checksum does not match"));
            }
            if self.packed.fill_buf()?.is_empty() {
                return Ok(0);
            }
            match self.frame.reset(&mut self.packed) {
                Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame { length, .. })) => {
                    io::copy(&mut self.packed.by_ref().take(length.into()), &mut io::sink())?;
                }
                result => result.map_err(io::Error::other)?,
            }
        }
        self.frame.read(into)
    }
}

/// UTF-16, as PowerShell saves text, read as UTF-8.
struct Utf16<R> {
    units: R,
    unit_of: fn([u8; 2]) -> u16,
    /// Half a character from the end of the last block.
    carried: Vec<u8>,
    text: io::Cursor<Vec<u8>>,
}

impl<R> Utf16<R> {
    fn new(units: R, unit_of: fn([u8; 2]) -> u16) -> Self {
        Self { units, unit_of, carried: Vec::new(), text: io::Cursor::default() }
    }
}

impl<R: Read> Read for Utf16<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.text.fill_buf()?.is_empty() {
            let mut bytes = std::mem::take(&mut self.carried);
            let full =
                self.units.by_ref().take(PACKED_BUFFER_BYTES as u64).read_to_end(&mut bytes)? == PACKED_BUFFER_BYTES;
            let mut units: Vec<u16> = bytes.as_chunks().0.iter().map(|pair| (self.unit_of)(*pair)).collect();
            if units.pop_if(|last| full && (0xd800..0xdc00).contains(last)).is_some() {
                self.carried = bytes.split_off(bytes.len() - 2);
            }
            self.text = io::Cursor::new(String::from_utf16_lossy(&units).into_bytes());
        }
        self.text.read(into)
    }
}
