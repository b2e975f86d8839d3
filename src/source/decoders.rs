//! Readers that take off one layer each. All give what is readable before they fail.

use std::io::{self, BufRead, Read};

use flate2::bufread::{DeflateDecoder, GzDecoder};
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

use super::checksum::Checksum;
use super::unwrap::PACKED_BUFFER_BYTES;
use crate::base::error::{Error, ErrorKind};
use crate::base::text::byte_size;

/// Fails at the end if the archive's checksum differs.
pub(super) struct Checked<R> {
    pub reader: R,
    pub checksum: Checksum,
    pub crc32: u32,
}

impl<R: Read> Read for Checked<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(into)?;
        self.checksum.add(&into[..count]);
        if count == 0 && self.checksum.sum() != self.crc32 { Err(wrong_checksum()) } else { Ok(count) }
    }
}

fn wrong_checksum() -> io::Error {
    io::Error::other("the checksum does not match")
}

/// Any number of gzip members. Zeros between or after them are padding, as tapes and `dd` leave it.
pub(super) struct Gzip<R> {
    member: DeflateDecoder<R>,
    /// `None` before a member's header.
    checksum: Option<Checksum>,
}

impl<R: BufRead> Gzip<R> {
    pub fn new(packed: R) -> Self {
        Self { member: DeflateDecoder::new(packed), checksum: None }
    }

    /// Whether there is another. The library reads its header, but not the rest: [`Checksum`] is faster than its own.
    fn start_member(&mut self) -> io::Result<bool> {
        if !skip_zeros(self.member.get_mut())? {
            return Ok(false);
        }
        let mut header = GzDecoder::new(self.member.get_mut());
        if header.header().is_none() {
            return header.read(&mut []).map(|_| false);
        }
        self.member.reset_data();
        self.checksum = Some(Checksum::default());
        Ok(true)
    }
}

impl<R: BufRead> Read for Gzip<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        while !into.is_empty()
            && (self.checksum.is_some() || self.start_member()?)
            && let Some(checksum) = &mut self.checksum
        {
            let count = self.member.read(into)?;
            checksum.add(&into[..count]);
            if count > 0 {
                return Ok(count);
            }
            let (expected, mut trailer) = (checksum.length << 32 | u64::from(checksum.sum()), [0; 8]);
            self.member.get_mut().read_exact(&mut trailer).map_err(|error| match error.kind() {
                // Its own words speak of a buffer.
                kind @ io::ErrorKind::UnexpectedEof => kind.into(),
                _ => error,
            })?;
            if u64::from_le_bytes(trailer) != expected {
                return Err(wrong_checksum());
            }
            self.checksum = None;
        }
        Ok(0)
    }
}

/// Whether other bytes follow them.
fn skip_zeros(bytes: &mut dyn BufRead) -> io::Result<bool> {
    loop {
        let buffer = bytes.fill_buf()?;
        match buffer.iter().take_while(|&&byte| byte == 0).count() {
            0 => return Ok(!buffer.is_empty()),
            zeros => bytes.consume(zeros),
        }
    }
}

/// An empty last block, and four bytes in case the frame has a checksum.
const END_OF_FRAME: &[u8] = &[1, 0, 0, 0, 0, 0, 0];

/// Any number of zstd frames, skippable ones among them.
pub struct Zstd<R> {
    packed: R,
    frame: FrameDecoder,
    /// Reported once the blocks before it have been read.
    failure: Option<io::Error>,
}

impl<R: BufRead> Zstd<R> {
    pub fn new(packed: R) -> Self {
        Self { packed, frame: FrameDecoder::new(), failure: None }
    }

    fn decode_block(&mut self) {
        let one_block = || BlockDecodingStrategy::UptoBlocks(1);
        if let Err(error) = self.frame.decode_blocks(&mut self.packed, one_block()) {
            self.failure = Some(io::Error::other(error));
            // The decoder holds back a window of megabytes until its frame ends.
            self.frame.decode_blocks(END_OF_FRAME, one_block()).ok();
        }
    }

    /// Whether there is another.
    fn start_frame(&mut self) -> io::Result<bool> {
        if self.frame.get_checksum_from_data().is_some_and(|sum| Some(sum) != self.frame.get_calculated_checksum()) {
            return Err(wrong_checksum());
        }
        if !skip_zeros(&mut self.packed)? {
            return Ok(false);
        }
        // A decoder that is used again sets aside the whole window that a frame asks for; a new one grows.
        self.frame = FrameDecoder::new();
        match self.frame.reset(&mut self.packed) {
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame { length, .. })) => {
                if io::copy(&mut self.packed.by_ref().take(length.into()), &mut io::sink())? < length.into() {
                    return Err(io::ErrorKind::UnexpectedEof.into());
                }
            }
            Err(FrameDecoderError::WindowSizeTooBig { requested, max }) => {
                let (requested, max) = (byte_size(requested), byte_size(max));
                let message = format!("it needs a zstd window of {requested}, and the most is {max}; unpack it first");
                return Err(io::Error::other(Error::new(ErrorKind::Limit, message)));
            }
            result => result.map_err(io::Error::other)?,
        }
        Ok(true)
    }
}

impl<R: BufRead> Read for Zstd<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        while self.frame.can_collect() == 0 {
            if let Some(failure) = self.failure.take() {
                return Err(failure);
            } else if !self.frame.is_finished() {
                self.decode_block();
            } else if !self.start_frame()? {
                return Ok(0);
            }
        }
        self.frame.read(into)
    }
}

/// UTF-16, as PowerShell saves text, read as UTF-8.
pub(super) struct Utf16<R> {
    units: R,
    unit_of: fn([u8; 2]) -> u16,
    /// Half a character from the end of the last block.
    carried: Vec<u8>,
    text: io::Cursor<Vec<u8>>,
    /// Reported once the text before it has been read.
    failure: Option<io::Error>,
}

impl<R> Utf16<R> {
    pub fn new(units: R, unit_of: fn([u8; 2]) -> u16) -> Self {
        Self { units, unit_of, carried: Vec::new(), text: io::Cursor::default(), failure: None }
    }
}

impl<R: Read> Read for Utf16<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.text.fill_buf()?.is_empty() && self.failure.is_none() {
            let mut bytes = std::mem::take(&mut self.carried);
            let read = self.units.by_ref().take(PACKED_BUFFER_BYTES as u64).read_to_end(&mut bytes);
            let full = matches!(read, Ok(PACKED_BUFFER_BYTES));
            self.failure = read.err();
            let mut units: Vec<u16> = bytes.as_chunks().0.iter().map(|pair| (self.unit_of)(*pair)).collect();
            if units.pop_if(|last| full && (0xd800..0xdc00).contains(last)).is_some() {
                self.carried = bytes.split_off(bytes.len() - 2);
            }
            self.text = io::Cursor::new(String::from_utf16_lossy(&units).into_bytes());
        }
        match self.text.read(into)? {
            0 => self.failure.take().map_or(Ok(0), Err),
            count => Ok(count),
        }
    }
}
