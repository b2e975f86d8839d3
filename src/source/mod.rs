//! Bytes in order and at any offset, with compression and text encodings taken off.

mod archive;
mod checksum;
mod decoders;
mod input;
mod unwrap;

use std::cell::RefCell;
use std::io::{self, Read, Seek, SeekFrom};
use std::rc::Rc;

pub use archive::{Archive, is_read_whole};
pub use decoders::Zstd;
pub use input::Input;

/// Bytes that live outside the core: a dropped file, a download, a spool.
pub trait ReadAt {
    /// The length, or while a download of unknown length runs, what has arrived.
    fn size(&self) -> u64;

    /// Reads some bytes; none means the end.
    fn read_at(&self, offset: u64, into: &mut [u8]) -> io::Result<usize>;

    /// Up to `length` bytes: fewer only at the end.
    fn read_range(&self, offset: u64, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; self.size().saturating_sub(offset).min(length as u64) as usize];
        let mut filled = 0;
        while filled < bytes.len() {
            match self.read_at(offset + filled as u64, &mut bytes[filled..])? {
                0 => break,
                count => filled += count,
            }
        }
        bytes.truncate(filled);
        Ok(bytes)
    }
}

/// Where unpacked bytes are kept for formats that come back to them.
pub trait Spool: ReadAt {
    fn append(&self, bytes: &[u8]) -> io::Result<()>;
}

pub type NewSpool = Rc<dyn Fn() -> io::Result<Rc<dyn Spool>>>;

/// Bytes in memory, as a file or as a spool.
#[derive(Debug, Default)]
pub struct Memory(RefCell<Vec<u8>>);

impl Memory {
    pub fn new(bytes: impl Into<Vec<u8>>) -> Rc<Self> {
        Rc::new(Self(RefCell::new(bytes.into())))
    }
}

impl ReadAt for Memory {
    fn size(&self) -> u64 {
        self.0.borrow().len() as u64
    }

    fn read_at(&self, offset: u64, into: &mut [u8]) -> io::Result<usize> {
        let start = offset.min(self.size()) as usize;
        (&self.0.borrow()[start..]).read(into)
    }
}

impl Spool for Memory {
    fn append(&self, bytes: &[u8]) -> io::Result<()> {
        // It stands in for a spool outside the core.
        crate::base::memory::uncharged(|| self.0.borrow_mut().extend_from_slice(bytes));
        Ok(())
    }
}

#[cfg(not(target_arch = "wasm32"))]
impl ReadAt for std::fs::File {
    fn size(&self) -> u64 {
        self.metadata().map_or(0, |metadata| metadata.len())
    }

    fn read_at(&self, offset: u64, into: &mut [u8]) -> io::Result<usize> {
        let mut file = self;
        file.seek(SeekFrom::Start(offset))?;
        file.read(into)
    }
}

/// One file to be read: a whole [`ReadAt`], or a member of the zip archive in it.
#[derive(Clone)]
pub struct Member {
    pub name: String,
    /// In milliseconds since 1970.
    pub modified_ms: Option<i64>,
    /// It came with a folder or an archive, and so need not be a recording.
    pub is_contained: bool,
    /// How many archives are around it.
    depth: usize,
    /// How many times those have grown in unpacking, which counts towards its own limit.
    expansion: u64,
    bytes: Rc<dyn ReadAt>,
    packing: Option<archive::Packing>,
}

impl Member {
    pub fn new(name: String, bytes: Rc<dyn ReadAt>) -> Self {
        Self { name, modified_ms: None, is_contained: false, depth: 0, expansion: 1, bytes, packing: None }
    }

    pub fn bytes(&self) -> &Rc<dyn ReadAt> {
        &self.bytes
    }

    pub fn is_archived(&self) -> bool {
        self.depth > 0
    }

    /// The bytes that it takes in the file.
    pub fn packed_size(&self) -> u64 {
        self.packing.map_or_else(|| self.bytes.size(), |packing| packing.length)
    }
}

/// Reads a [`ReadAt`] in order. Clones share their position, so that one can watch how far another has come.
#[derive(Clone)]
struct Cursor {
    bytes: Rc<dyn ReadAt>,
    position: Rc<std::cell::Cell<u64>>,
}

impl Cursor {
    fn new(bytes: Rc<dyn ReadAt>, position: u64) -> Self {
        Self { bytes, position: Rc::new(position.into()) }
    }
}

impl Read for Cursor {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read_at(self.position.get(), into)?;
        self.position.set(self.position.get() + count as u64);
        Ok(count)
    }
}

impl Seek for Cursor {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(delta) => self.bytes.size().checked_add_signed(delta),
            SeekFrom::Current(delta) => self.position.get().checked_add_signed(delta),
        };
        self.position.set(position.ok_or(io::ErrorKind::InvalidInput)?);
        Ok(self.position.get())
    }
}
