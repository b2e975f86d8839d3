//! What must hold for any bytes at all. The fuzz targets use this too.

use std::rc::Rc;

use tideroot::base::steps::Progress;
use tideroot::error::{ErrorKind, Result};
use tideroot::import::{LoadOptions, Loader};
use tideroot::source::{Memory, ReadAt};
use tideroot::trace::Trace;

use crate::questions::{Answer, ask_everything};
use tideroot::base::memory::peak_bytes;

/// What a load may hold: buffers and tables of fixed size, and a multiple of the input, which may be packed.
const FIXED_BYTES: u64 = 24 << 20;
const BYTES_PER_BYTE: u64 = 2000;

/// More steps than these, and some for each byte, are a hang.
const FIXED_STEPS: u64 = 100_000;
const STEPS_PER_BYTE: u64 = 100;

pub fn in_chunks(chunk_bytes: usize) -> LoadOptions {
    LoadOptions { chunk_bytes, ..LoadOptions::default() }
}

/// Loads the files and asks every kind of question.
///
/// Panics on a hang, on memory out of proportion to the input, and on a refusal that does not say where.
pub fn examine(files: &[&[u8]], options: LoadOptions) -> Result<Vec<Answer>> {
    examine_with(files, options, ask_everything)
}

/// The same with other questions, of which the summary is the first.
pub fn examine_with(files: &[&[u8]], options: LoadOptions, ask: fn(&Rc<Trace>) -> Vec<Answer>) -> Result<Vec<Answer>> {
    let size: u64 = files.iter().map(|bytes| bytes.len() as u64).sum();
    let (outcome, peak) = peak_bytes(|| load(files, options, size).map(|trace| ask(&trace)));
    assert!(peak <= FIXED_BYTES + BYTES_PER_BYTE * size, "{size} bytes of input took {peak} of memory");
    outcome.inspect_err(|error| match error.kind {
        ErrorKind::Empty | ErrorKind::UnknownFormat | ErrorKind::Limit => {}
        ErrorKind::UnsupportedVersion => assert!(error.format.is_some(), "no format in {error:?}"),
        ErrorKind::Damaged => assert!(error.format.is_some() && error.offset.is_some(), "no place in {error:?}"),
        ErrorKind::Unreadable | ErrorKind::Usage | ErrorKind::NotFound | ErrorKind::Partial => {
            panic!("a load ended with {error:?}")
        }
    })
}

fn load(files: &[&[u8]], options: LoadOptions, size: u64) -> Result<Rc<Trace>> {
    let mut loader = Loader::new(options);
    files.iter().for_each(|bytes| loader.add("file".to_owned(), Memory::new(*bytes) as Rc<dyn ReadAt>));
    for _ in 0..FIXED_STEPS + STEPS_PER_BYTE * size {
        match loader.step()? {
            Progress::Done(trace) => return Ok(trace),
            Progress::Working(done) => assert!((0.0..=1.0).contains(&done), "the progress is {done}"),
        }
    }
    panic!("the load does not end");
}

/// Panics at the first answer that differs.
pub fn assert_same(expected: &Result<Vec<Answer>>, found: &Result<Vec<Answer>>) {
    let (Ok(expected), Ok(found)) = (expected, found) else {
        return assert_eq!(expected.as_ref().err(), found.as_ref().err());
    };
    for (expected, found) in expected.iter().zip(found) {
        let (command, options) = (expected.command, &expected.options);
        assert!(expected == found, "{command} {options} differs:\n{:.1500}\n{:.1500}", expected.text(), found.text());
    }
    assert_eq!(expected.len(), found.len());
}

/// The format that the first file was read as.
pub fn format_of(outcome: &Result<Vec<Answer>>) -> Option<&str> {
    match outcome {
        Ok(answers) => answers[0].value.as_ref().ok()?["files"][0]["format"].as_str(),
        Err(error) => error.format,
    }
}
