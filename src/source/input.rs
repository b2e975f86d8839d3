//! The window through which an importer sees its file.

use std::io::{self, Read};
use std::ops::Range;
use std::rc::Rc;

use super::unwrap::{PACKED_BUFFER_BYTES, failure, unwrap};
use super::{Cursor, Member, NewSpool, ReadAt, Spool};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits::MAX_RECORD_BYTES;
use crate::base::text::byte_size;

/// Unpacked bytes that have been read and not yet consumed.
///
/// The window can end anywhere. An importer consumes the whole records in it and leaves the rest, which is still
/// there, with more behind it, at the next step.
pub struct Input {
    reader: Box<dyn Read>,
    /// Watches the reader's place in the bytes underneath.
    cursor: Cursor,
    /// Where the file lies in those bytes; `None` for all of them.
    extent: Option<Range<u64>>,
    unpacked: bool,
    compression: Option<&'static str>,
    spool: Option<Rc<dyn Spool>>,
    buffer: Vec<u8>,
    window: Range<usize>,
    /// Of the window's first byte.
    offset: u64,
    /// Consumed, but not read yet.
    to_skip: u64,
    chunk_bytes: usize,
    ended: bool,
    end_is_shown: bool,
    failure: Option<Error>,
    spool_failure: Option<Error>,
}

impl Input {
    pub fn open(member: &Member, chunk_bytes: usize) -> Result<Self> {
        let extent = member.packing.map(|packing| packing.start..packing.start.saturating_add(packing.length));
        let cursor = Cursor::new(member.bytes.clone(), extent.as_ref().map_or(0, |extent| extent.start));
        let unwrapped = unwrap(&cursor, member)?;
        Ok(Self {
            reader: unwrapped.reader,
            cursor,
            extent,
            unpacked: unwrapped.changed,
            compression: unwrapped.compression,
            spool: None,
            buffer: Vec::new(),
            window: 0..0,
            offset: 0,
            to_skip: 0,
            chunk_bytes: chunk_bytes.max(1),
            ended: false,
            end_is_shown: false,
            failure: None,
            spool_failure: None,
        })
    }

    pub fn window(&self) -> &[u8] {
        &self.buffer[self.window.clone()]
    }

    /// The offset of the window's first byte in the unpacked file.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// Whether no more bytes will follow the window.
    pub fn at_end(&self) -> bool {
        self.ended
    }

    pub fn consume(&mut self, count: usize) {
        self.skip(count as u64);
    }

    /// Consumes `count` bytes, which may reach far past the window.
    pub fn skip(&mut self, count: u64) {
        let seen = count.min(self.window.len() as u64);
        self.window.start += seen as usize;
        self.to_skip = self.to_skip.saturating_add(count - seen);
        self.offset = self.offset.saturating_add(count);
    }

    /// Whether the file ended inside bytes that were skipped.
    pub fn ended_in_skip(&self) -> bool {
        self.ended && self.to_skip > 0
    }

    /// The share of the file that this pass has read.
    pub fn progress(&self) -> f64 {
        let extent = self.extent.clone().unwrap_or_else(|| 0..self.cursor.bytes.size());
        (self.cursor.position.get() - extent.start) as f64 / (extent.end - extent.start).max(1) as f64
    }

    /// The unpacked bytes read so far, at any offset. For formats that declare `revisits`.
    pub fn stored(&self) -> Rc<dyn ReadAt> {
        self.spool.clone().map_or_else(|| self.cursor.bytes.clone(), |spool| spool as Rc<dyn ReadAt>)
    }

    /// Starts another pass at `offset`, once the first has ended. For formats that declare `revisits`.
    pub fn restart_at(&mut self, offset: u64) {
        self.cursor = Cursor::new(self.stored(), offset);
        self.reader = Box::new(self.cursor.clone());
        (self.extent, self.spool, self.unpacked, self.compression) = (None, None, false, None);
        (self.window, self.offset, self.to_skip, self.ended) = (0..0, offset, 0, false);
        self.end_is_shown = false;
    }

    /// Makes [`Self::stored`] possible. Nothing may have been consumed yet.
    pub(crate) fn keep(&mut self, new_spool: &NewSpool) -> Result<()> {
        if self.unpacked {
            let spool = new_spool().map_err(no_room)?;
            spool.append(self.window()).map_err(no_room)?;
            self.spool = Some(spool);
        }
        Ok(())
    }

    pub(crate) fn is_spooled(&self) -> bool {
        self.spool.is_some()
    }

    /// Takes back the sniffed bytes, so that the importer meets them in chunks like all others.
    pub(crate) fn deliver_sniffed_in_chunks(&mut self) {
        if self.chunk_bytes < self.window.len() && self.failure.is_none() {
            let rest = std::mem::replace(&mut self.reader, Box::new(io::empty()));
            self.reader = Box::new(io::Cursor::new(self.window().to_vec()).chain(rest));
            (self.window, self.ended) = (0..0, false);
        }
    }

    /// Ends this pass with what has been read.
    pub(crate) fn cut_off(&mut self) {
        self.ended = true;
    }

    /// Whether the importer has already been shown the window at its end. From now on it has.
    pub(crate) fn show_end(&mut self) -> bool {
        std::mem::replace(&mut self.end_is_shown, self.ended)
    }

    /// Why reading ended before the file did.
    pub(crate) fn take_failure(&mut self) -> Option<Error> {
        self.failure.take()
    }

    /// Fails if unpacked bytes could not be kept. The file is not at fault, so what was read of it must not be used.
    pub(crate) fn check_spool(&mut self) -> Result<()> {
        self.spool_failure.take().map_or(Ok(()), Err)
    }

    /// The bytes of `file` that the next [`Self::fill`] may read.
    pub(crate) fn wanted(&self, file: &Rc<dyn ReadAt>) -> Option<Range<u64>> {
        let position = self.cursor.position.get();
        // UTF-16 takes twice the bytes, and each decoder has a buffer.
        let reach = if self.unpacked { 2 * self.fill_bytes() + 4 * PACKED_BUFFER_BYTES } else { self.fill_bytes() };
        (!self.ended && Rc::ptr_eq(file, &self.cursor.bytes)).then_some(position..position + reach as u64)
    }

    /// The window doubles while a record outgrows it, so that retrying the record stays linear.
    fn fill_bytes(&self) -> usize {
        self.chunk_bytes.max(self.window.len()).min((MAX_RECORD_BYTES + 1).saturating_sub(self.window.len()))
    }

    /// Reads one more chunk.
    pub(crate) fn fill(&mut self) {
        self.fill_by(self.fill_bytes());
    }

    pub(crate) fn fill_by(&mut self, count: usize) {
        if !self.ended
            && let Err(error) = self.try_fill(count)
        {
            self.ended = true;
            self.failure = Some(error.at(self.offset.saturating_add(self.window.len() as u64) - self.to_skip));
        }
    }

    fn try_fill(&mut self, count: usize) -> Result<()> {
        if self.window.len() > MAX_RECORD_BYTES {
            let message = format!("one record is larger than {}", byte_size(MAX_RECORD_BYTES as u64));
            return Err(Error::new(ErrorKind::Limit, message));
        }
        self.buffer.copy_within(self.window.clone(), 0);
        self.window = 0..self.window.len();
        let end = self.window.end + count;
        if self.buffer.len() < end {
            self.buffer.reserve_exact(end - self.buffer.len());
            self.buffer.resize(end, 0);
        }
        let first_new = self.window.end;
        let read = self.read_until(end);
        if let Some(Err(error)) =
            self.spool.as_ref().map(|spool| spool.append(&self.buffer[first_new..self.window.end]))
        {
            (self.spool_failure, self.ended, self.window.end) = (Some(no_room(error)), true, first_new);
        }
        let skipped = self.to_skip.min(self.window.len() as u64);
        self.window.start += skipped as usize;
        self.to_skip -= skipped;
        read.map_err(|error| failure(error, self.compression))
    }

    fn read_until(&mut self, end: usize) -> io::Result<()> {
        while self.window.end < end && !self.ended {
            let count = self.reader.read(&mut self.buffer[self.window.end..end])?;
            self.window.end += count;
            self.ended = count == 0;
        }
        Ok(())
    }
}

fn no_room(error: io::Error) -> Error {
    Error::new(ErrorKind::Unreadable, format!("its unpacked bytes could not be kept: {error}"))
}
