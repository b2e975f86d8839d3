//! The files in a zip or tar archive.

use std::cell::Cell;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::rc::Rc;

use zip::{CompressionMethod, ZipArchive};

use super::unwrap::is_zstd;
use super::{Cursor, Member, ReadAt};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits::MAX_ARCHIVE_FILES;
use crate::base::text::lossy;

/// The header of a first member, or the end record of an archive without any.
const ZIP_MAGICS: [&[u8]; 2] = [b"PK\x03\x04", b"PK\x05\x06"];

/// POSIX's and GNU's.
const TAR_MAGICS: [&[u8]; 2] = [b"ustar\0", b"ustar  \0"];
const TAR_MAGIC_OFFSET: usize = 257;
const TAR_BLOCK_BYTES: u64 = 512;

/// Archives inside each other. A build server zips the tar archive that a job leaves.
const MAX_DEPTH: usize = 3;

/// The headers of one file in a tar archive, with its long name and attributes, are read whole.
const MAX_TAR_HEADER_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy)]
pub(super) struct Packing {
    pub start: u64,
    pub length: u64,
    pub deflated: bool,
    /// Neither encrypted nor packed in some other way.
    pub readable: bool,
    pub crc32: u32,
}

/// Whether a file that starts so cannot be read as it arrives: zstd decodes megabytes ahead.
pub fn is_read_whole(bytes: &dyn ReadAt) -> Result<bool> {
    Ok(is_zstd(&bytes.read_range(0, 4)?))
}

#[derive(Clone, Copy)]
pub enum Archive {
    Zip,
    Tar,
}

impl Archive {
    pub fn recognise(start: &[u8]) -> Option<Self> {
        let has = |magics: [&[u8]; 2], at| {
            magics.iter().any(|magic| start.get(at..).is_some_and(|rest| rest.starts_with(magic)))
        };
        has(ZIP_MAGICS, 0).then_some(Self::Zip).or(has(TAR_MAGICS, TAR_MAGIC_OFFSET).then_some(Self::Tar))
    }

    /// The files in `bytes`, which are those of `outer` unpacked, and why the list ends early if it does.
    pub fn members(self, outer: &Member, bytes: Rc<dyn ReadAt>) -> Result<(Vec<Member>, Option<Error>)> {
        if outer.depth == MAX_DEPTH {
            return Err(Error::new(ErrorKind::Limit, format!("it lies inside {MAX_DEPTH} archives; unpack it first")));
        }
        let expansion = outer.expansion.saturating_mul(bytes.size() / outer.packed_size().max(1)).max(outer.expansion);
        let whole =
            Member { is_contained: true, depth: outer.depth + 1, expansion, ..Member::new(String::new(), bytes) };
        let mut members = Vec::new();
        let (format, damage) = match self {
            Self::Zip => ("zip", list_zip(&whole, &mut members).err()),
            Self::Tar => ("tar", list_tar(&whole, &mut members).err()),
        };
        members.retain(|member| !is_macos_shadow(&member.name));
        let refuse = |error| Err(Error { format: Some(format), ..error });
        match damage {
            Some(error) if members.is_empty() || matches!(self, Self::Zip) || error.kind != ErrorKind::Damaged => {
                refuse(error)
            }
            None if members.is_empty() => {
                refuse(Error::new(ErrorKind::Empty, format!("the {format} archive holds no files")))
            }
            damage => Ok((members, damage)),
        }
    }
}

/// macOS adds one for each file and folder.
fn is_macos_shadow(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or_default();
    path.starts_with("__MACOSX/") || name.starts_with("._") || name == ".DS_Store"
}

fn check_count(count: usize) -> Result<()> {
    let too_many = || Error::new(ErrorKind::Limit, format!("the archive holds more than {MAX_ARCHIVE_FILES} files"));
    if count > MAX_ARCHIVE_FILES { Err(too_many()) } else { Ok(()) }
}

fn list_zip(whole: &Member, members: &mut Vec<Member>) -> Result<()> {
    let bytes = &whole.bytes;
    let damaged = |error| Error::damaged(format!("the zip archive is cut short or damaged ({error})"), 0);
    let mut archive = ZipArchive::new(BufReader::new(Cursor::new(bytes.clone(), 0))).map_err(damaged)?;
    check_count(archive.len())?;
    for index in 0..archive.len() {
        let file = archive.by_index_raw(index).map_err(damaged)?;
        let name = file.name().map_err(damaged)?.into_owned();
        if file.is_dir() {
            continue;
        }
        let method = file.compression();
        let deflated = method == CompressionMethod::DEFLATE;
        let readable = !file.encrypted() && (deflated || method == CompressionMethod::STORE);
        let start = file.data_start().unwrap_or_default();
        let packing = Packing { start, length: file.compressed_size(), deflated, readable, crc32: file.crc32() };
        members.push(Member { name, packing: Some(packing), ..whole.clone() });
    }
    // Members that share their bytes would multiply the expansion by their number.
    if members.iter().map(|member| u128::from(member.packed_size())).sum::<u128>() > bytes.size().into() {
        return Err(Error::damaged("the files in the zip archive are larger than the archive", 0));
    }
    Ok(())
}

fn list_tar(whole: &Member, members: &mut Vec<Member>) -> Result<()> {
    let (size, cursor) = (whole.bytes.size(), Cursor::new(whole.bytes.clone(), 0));
    let damaged = |why: &str, at| Error::damaged(format!("the tar archive is cut short or damaged ({why})"), at);
    let allowance = Cell::new(MAX_TAR_HEADER_BYTES);
    let mut archive = tar::Archive::new(Rationed { cursor: cursor.clone(), allowance: &allowance });
    let mut end = 0;
    for (index, entry) in archive.entries_with_seek()?.enumerate() {
        // The library's own message quotes the damaged bytes.
        let entry = entry.map_err(|_| damaged("a header is unreadable", end))?;
        allowance.set(MAX_TAR_HEADER_BYTES);
        // Folders and links are entries too.
        check_count(members.len().max(index / 4))?;
        let (kind, start) = (entry.header().entry_type(), entry.raw_file_position());
        end = start.saturating_add(entry.size());
        if kind.is_dir() || kind.is_pax_global_extensions() {
            continue;
        }
        // A link has no bytes of its own, and is passed over.
        let link = if kind.is_symlink() || kind.is_hard_link() { " (a link)" } else { "" };
        let name = format!("{}{link}", lossy(&entry.path_bytes()).trim_start_matches("./"));
        let modified_ms =
            entry.header().mtime().ok().and_then(|seconds| i64::try_from(seconds).ok()?.checked_mul(1000));
        if kind.is_gnu_sparse() {
            return Err(Error::new(
                ErrorKind::UnsupportedVersion,
                format!("{name} is stored with holes; unpack the archive first"),
            ));
        }
        let bytes = Rc::new(Part { whole: whole.bytes.clone(), range: start.min(size)..end.min(size) });
        members.push(Member { name, modified_ms, bytes, ..whole.clone() });
    }
    // A whole archive ends with a block of zeros, which the library has just read.
    let is_whole = (end.saturating_add(TAR_BLOCK_BYTES)..=size).contains(&cursor.position.get());
    if is_whole { check_count(members.len()) } else { Err(damaged("its end is missing", size)) }
}

/// Ends once the allowance has been read. Seeking is free.
struct Rationed<'a> {
    cursor: Cursor,
    allowance: &'a Cell<u64>,
}

impl Read for Rationed<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = self.cursor.by_ref().take(self.allowance.get()).read(into)?;
        self.allowance.set(self.allowance.get() - count as u64);
        Ok(count)
    }
}

impl Seek for Rationed<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.cursor.seek(to)
    }
}

/// A file that is stored as it is.
struct Part {
    whole: Rc<dyn ReadAt>,
    range: Range<u64>,
}

impl ReadAt for Part {
    fn size(&self) -> u64 {
        self.range.end - self.range.start
    }

    fn read_at(&self, offset: u64, into: &mut [u8]) -> io::Result<usize> {
        match self.size().saturating_sub(offset).min(into.len() as u64) as usize {
            0 => Ok(0),
            count => self.whole.read_at(self.range.start + offset, &mut into[..count]),
        }
    }
}
