//! What the fuzz targets share: the checker of `tests/robustness`. `npm run fuzz` seeds and runs them.

#[path = "../../tests/robustness/checker.rs"]
mod checker;
#[path = "../../tests/robustness/questions.rs"]
mod questions;

use std::rc::Rc;

use checker::{assert_same, examine, examine_with, format_of, in_chunks};
use libfuzzer_sys::Corpus;
use questions::Answer;
use tideroot::trace::Trace;

/// Asking everything costs far more than loading, so it is done for one input in this many.
const FULL_CHECK_EVERY: usize = 32;

fn ask_summary(trace: &Rc<Trace>) -> Vec<Answer> {
    let (command, options) = ("summary", serde_json::json!({}));
    vec![Answer { command, value: tideroot::query::ask(trace, command, options.clone()), options }]
}

/// Only inputs of `format` are kept, so that a target stays on its parser.
pub fn parser(format: &str, bytes: &[u8]) -> Corpus {
    if format_of(&examine_with(&[bytes], in_chunks(1 << 16), ask_summary)) != Some(format) {
        return Corpus::Reject;
    }
    let sum: usize = bytes.iter().map(|&byte| usize::from(byte)).sum();
    if sum.is_multiple_of(FULL_CHECK_EVERY) {
        assert_same(&examine(&[bytes], in_chunks(1 << 16)), &examine(&[bytes], in_chunks(1 + sum % 61)));
    }
    if sum % FULL_CHECK_EVERY == 1 {
        let privacy = tideroot::import::Privacy::WithoutValues;
        let _ = examine_with(&[bytes], tideroot::import::LoadOptions { privacy, ..in_chunks(1 << 16) }, ask_summary);
    }
    Corpus::Keep
}

/// For gzip, zstd, zip and UTF-16 around any format.
pub fn wrappers(bytes: &[u8]) -> Corpus {
    if !matches!(bytes, [0x1f, 0x8b, ..] | [0x28 | 0xef | 0xfe | 0xff, ..] | [0x50..=0x5f, b'K' | 0x2a, ..]) {
        return Corpus::Reject;
    }
    let _ = examine_with(&[bytes], in_chunks(1 + bytes.len() % 509), ask_summary);
    Corpus::Keep
}
