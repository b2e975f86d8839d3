//! The files in a zip archive.

use std::io::BufReader;
use std::rc::Rc;

use zip::{CompressionMethod, ZipArchive};

use super::unwrap::is_zstd;
use super::{Cursor, Member, ReadAt};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits::MAX_ARCHIVE_FILES;

/// The header of a first member, or the end record of an archive without any.
const MAGICS: [&[u8]; 2] = [b"PK\x03\x04", b"PK\x05\x06"];

#[derive(Clone, Copy)]
pub(super) struct Packing {
    pub start: u64,
    pub length: u64,
    pub deflated: bool,
    /// Neither encrypted nor packed in some other way.
    pub readable: bool,
    pub crc32: u32,
}

/// The files of a zip archive, or else the file itself.
///
/// Unless the `whole` file is at hand, the answer is `None` for those that cannot be read as they arrive: a zip
/// archive has its directory at the end, and zstd decodes megabytes ahead.
pub fn members(name: &str, bytes: &Rc<dyn ReadAt>, whole: bool) -> Result<Option<Vec<Member>>> {
    let magic = bytes.read_range(0, 4)?;
    let is_zip = MAGICS.contains(&&magic[..]);
    if !whole && (is_zip || is_zstd(&magic)) {
        Ok(None)
    } else if is_zip {
        directory(bytes).map(Some).map_err(|error| Error { format: Some("zip"), ..error })
    } else {
        Ok(Some(vec![Member { name: name.to_owned(), bytes: bytes.clone(), packing: None }]))
    }
}

fn directory(bytes: &Rc<dyn ReadAt>) -> Result<Vec<Member>> {
    let damaged = |error| Error::damaged(format!("the zip archive is cut short or damaged ({error})"), 0);
    let mut archive = ZipArchive::new(BufReader::new(Cursor::new(bytes.clone(), 0))).map_err(damaged)?;
    if archive.len() > MAX_ARCHIVE_FILES {
        return Err(Error::new(ErrorKind::Limit, format!("the zip archive holds more than {MAX_ARCHIVE_FILES} files")));
    }
    let mut members = Vec::new();
    for index in 0..archive.len() {
        let file = archive.by_index_raw(index).map_err(damaged)?;
        let name = file.name().map_err(damaged)?.into_owned();
        // The macOS Finder adds a shadow of each file.
        if file.is_dir() || name.starts_with("__MACOSX/") || name.ends_with(".DS_Store") {
            continue;
        }
        let method = file.compression();
        let deflated = method == CompressionMethod::DEFLATE;
        let readable = !file.encrypted() && (deflated || method == CompressionMethod::STORE);
        let start = file.data_start().unwrap_or_default();
        let packing = Packing { start, length: file.compressed_size(), deflated, readable, crc32: file.crc32() };
        members.push(Member { name, bytes: bytes.clone(), packing: Some(packing) });
    }
    // Members that share their bytes would multiply the expansion by their number.
    if members.iter().map(|member| u128::from(member.packed_size())).sum::<u128>() > bytes.size().into() {
        return Err(Error::damaged("the files in the zip archive are larger than the archive", 0));
    }
    if members.is_empty() {
        return Err(Error::new(ErrorKind::Empty, "the zip archive holds no files"));
    }
    Ok(members)
}
