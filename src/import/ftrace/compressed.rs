//! What `atrace -z` writes: `TRACE:`, a line break and a zlib stream. Bytes after the stream mean nothing.
//!
//! An old `adb shell` puts one or two carriage returns before every line feed, inside the stream too.

use flate2::{Decompress, FlushDecompress, Status};

use crate::base::warnings::WarningKind;
use crate::import::Recording;
use crate::import::common::kernel::text::Reader;
use crate::source::Input;

const HEADING: &[u8] = b"TRACE:";

/// Only a line or two of progress come before the heading.
const MAX_PREAMBLE_BYTES: usize = 4096;

const UNPACKED_CHUNK_BYTES: usize = 256 << 10;

pub struct Compressed {
    /// Before each line feed.
    added_returns: usize,
}

impl Compressed {
    /// Where the stream starts.
    pub fn find(start: &[u8]) -> Option<(usize, Self)> {
        let heading = memchr::memmem::find(&start[..start.len().min(MAX_PREAMBLE_BYTES)], HEADING)?;
        let rest = &start[heading + HEADING.len()..];
        let added_returns = rest.iter().take(2).take_while(|&&byte| byte == b'\r').count();
        let is_zlib = matches!(rest[added_returns..], [b'\n', 0x78, 0x01 | 0x5e | 0x9c | 0xda, ..]);
        is_zlib.then_some((heading + HEADING.len() + added_returns + 1, Self { added_returns }))
    }

    pub async fn read(self, reader: &mut Reader, input: &mut Input, out: &mut Recording<'_>) {
        let (mut stream, mut text) = (Decompress::new(true), Vec::with_capacity(UNPACKED_CHUNK_BYTES));
        'file: loop {
            let packed = self.take_mended(input);
            let mut rest = &packed[..];
            while !out.out_of_memory {
                let before = stream.total_in();
                text.clear();
                let status = stream.decompress_vec(rest, &mut text, FlushDecompress::None);
                rest = &rest[(stream.total_in() - before) as usize..];
                reader.push(&text, out);
                match status {
                    Ok(Status::StreamEnd) => return,
                    Err(_) => break 'file,
                    Ok(_) if text.len() < text.capacity() && stream.total_in() == before => break,
                    Ok(_) => reader.stop_if_spent(input, out),
                }
                out.pause(input.progress()).await;
            }
            if input.at_end() {
                break;
            }
            out.more(input).await;
        }
        if !out.out_of_memory {
            out.warnings.note(WarningKind::Truncated, "The compressed text is cut short or damaged", None);
        }
    }

    /// Consumes the window, but for returns whose line feed may follow.
    fn take_mended(&self, input: &mut Input) -> Vec<u8> {
        let is_return = |byte: &&u8| **byte == b'\r';
        let trailing = |bytes: &[u8]| bytes.iter().rev().take(self.added_returns).take_while(is_return).count();
        let window = input.window();
        let length = window.len() - if input.at_end() { 0 } else { trailing(window) };
        let mut mended = Vec::with_capacity(length);
        for piece in window[..length].split_inclusive(|&byte| byte == b'\n') {
            match piece.strip_suffix(b"\n") {
                Some(line) => mended.extend(line[..line.len() - trailing(line)].iter().chain(b"\n")),
                None => mended.extend_from_slice(piece),
            }
        }
        input.consume(length);
        mended
    }
}
