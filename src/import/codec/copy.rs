//! The cleaned copy of a file, as it is written. All that goes into it passes the [`Masker`].

use std::io;
use std::rc::Rc;

use super::masking::Masker;
use crate::base::error::{Error, ErrorKind, Result};
use crate::source::Spool;

const PIECE_BYTES: usize = 1 << 20;

pub struct CleanCopy<'a> {
    pub masker: Masker,
    /// Called for the first bytes, so that a file that turns out to be no recording leaves nothing.
    create: &'a dyn Fn() -> io::Result<Rc<dyn Spool>>,
    spool: Option<io::Result<Rc<dyn Spool>>>,
    pending: Vec<u8>,
}

impl<'a> CleanCopy<'a> {
    pub fn new(create: &'a dyn Fn() -> io::Result<Rc<dyn Spool>>) -> Self {
        Self { masker: Masker::default(), create, spool: None, pending: Vec::new() }
    }

    #[inline]
    pub fn write(&mut self, bytes: &[u8]) {
        self.pending.extend_from_slice(bytes);
        self.flush_if_due();
    }

    pub fn write_zeros(&mut self, count: usize) {
        self.pending.resize(self.pending.len() + count, 0);
        self.flush_if_due();
    }

    #[inline]
    fn flush_if_due(&mut self) {
        if self.pending.len() >= PIECE_BYTES && self.pending.len() >= 2 * self.masker.reach_in_lines() {
            self.flush(self.masker.reach_in_lines());
        }
    }

    fn flush(&mut self, held_bytes: usize) {
        self.masker.mask(&mut self.pending);
        let count = self.pending.len() - held_bytes;
        if let Ok(spool) = self.spool.get_or_insert_with(self.create)
            && let Err(error) = spool.append(&self.pending[..count])
        {
            self.spool = Some(Err(error));
        }
        self.pending.drain(..count);
    }

    pub fn finish(mut self) -> Result<Rc<dyn Spool>> {
        self.flush(0);
        let failure = |error| Error::new(ErrorKind::Unreadable, format!("its cleaned copy could not be kept: {error}"));
        self.spool.unwrap_or_else(self.create).map_err(failure)
    }
}
