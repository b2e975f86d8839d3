//! What the fuzz targets share: the checker of `tests/trust`. `npm run fuzz` seeds and runs them.

#[path = "../../tests/trust/allocator.rs"]
mod allocator;
#[path = "../../tests/trust/checker.rs"]
mod checker;
#[path = "../../tests/trust/questions.rs"]
mod questions;

use checker::{assert_same, examine, format_of, in_chunks};
use libfuzzer_sys::Corpus;

/// Checks one input, whole and in small chunks. Only inputs of `format` are kept, so that a target stays on its parser.
pub fn parser(format: &str, bytes: &[u8]) -> Corpus {
    let whole = examine(&[bytes], in_chunks(1 << 16));
    if format_of(&whole) != Some(format) {
        return Corpus::Reject;
    }
    // Reading in chunks doubles the cost, so a share of the inputs must do.
    if bytes.len().is_multiple_of(4) {
        assert_same(&whole, &examine(&[bytes], in_chunks(1 + bytes.len() % 61)));
    }
    Corpus::Keep
}

/// The same for gzip, zstd, zip and UTF-16 around any format.
pub fn wrappers(bytes: &[u8]) -> Corpus {
    if !matches!(bytes, [0x1f, 0x8b, ..] | [0x28 | 0xef | 0xfe | 0xff, ..] | [0x50..=0x5f, b'K' | 0x2a, ..]) {
        return Corpus::Reject;
    }
    let _ = examine(&[bytes], in_chunks(1 + bytes.len() % 509));
    Corpus::Keep
}
