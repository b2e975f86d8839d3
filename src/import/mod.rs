//! From files to a [`Trace`](crate::trace::Trace).
//!
//! A format is one module and one entry in `formats`: it recognises its leading bytes, then reads it in an async function.

mod align;
mod chrome_json;
pub mod codec;
mod common;
mod dotnet;
mod firefox;
mod foreign;
mod ftrace;
mod jvm;
mod loader;
mod perfetto;
mod recording;
mod scrubbing;
mod source_map;
mod speedscope;
mod stacks;
mod unreal;
mod v8;

use std::pin::Pin;

pub(crate) use chrome_json::{SavedProcess, SavedSamples, SavedTrack};
pub use loader::{LoadOptions, Loader, load};
pub use recording::{Recording, Wanted};
pub use scrubbing::{NewCopy, Privacy};

use crate::base::error::{Error, ErrorKind, Result};
use crate::source::{Input, Member, Memory};

/// How much of a file's start [`Format::recognise`] sees.
pub const SNIFFED_BYTES: usize = 64 << 10;

pub type Reading<'a> = Pin<Box<dyn Future<Output = Result<()>> + 'a>>;

pub struct Format {
    /// As `summary` reports it.
    pub name: &'static str,
    /// Gets the first [`SNIFFED_BYTES`], or the whole of a shorter file.
    pub recognise: fn(&[u8]) -> bool,
    /// Damage is a warning. An error is for a file of which nothing is readable, and fails the load.
    pub read: for<'a> fn(&'a mut Input, &'a mut Recording) -> Reading<'a>,
    /// Whether it uses [`Input::stored`] or [`Input::restart_at`]; a compressed file is then spooled.
    pub revisits: bool,
}

/// The first to recognise a file reads it. Binary formats come before the text that they could be mistaken for.
fn formats() -> impl Iterator<Item = &'static Format> {
    [
        dotnet::FORMATS,
        jvm::FORMATS,
        unreal::FORMATS,
        stacks::FORMATS,
        perfetto::FORMATS,
        common::flutter::FORMATS,
        speedscope::FORMATS,
        firefox::FORMATS,
        v8::FORMATS,
        source_map::FORMATS,
        chrome_json::FORMATS,
        ftrace::PAGE_FORMATS,
    ]
    .into_iter()
    .flatten()
}

/// A file's format, and how many bytes of other text come before the recording.
fn recognise(start: &[u8]) -> Option<(&'static Format, usize)> {
    let at = |offset: usize| Some((formats().find(|format| (format.recognise)(&start[offset..]))?, offset));
    let texts = || stacks::TEXT_FORMATS.iter().chain(BEFORE_LOGS).chain([&LONG_LOG, REFERENCE_LOG]);
    let as_text = || Some((texts().find(|format| (format.recognise)(start))?, 0));
    let as_kernel_text = || (ftrace::TEXT_FORMAT.recognise)(start).then_some((ftrace::TEXT_FORMAT, 0));
    at(0).or_else(as_kernel_text).or_else(|| codec::json::recording_in_text(start).and_then(at)).or_else(as_text)
}

const BEFORE_LOGS: &[Format] = jvm::TEXT_FORMATS.split_last().unwrap().1;
/// It takes any text, so it is tried last.
const REFERENCE_LOG: &Format = jvm::TEXT_FORMATS.split_last().unwrap().0;

/// A text that goes on past what was sniffed is searched for a trace, and then for reference tables.
const LONG_LOG: Format = Format {
    name: chrome_json::NAME,
    recognise: |start| start.len() >= SNIFFED_BYTES && !start.contains(&0),
    read: |input, out| Box::pin(read_long_log(input, out)),
    revisits: true,
};

async fn read_long_log(input: &mut Input, out: &mut Recording<'_>) -> Result<()> {
    let pace = out.pace.part(0.5, 1.0);
    out.pace = out.pace.part(0.0, 0.5);
    match chrome_json::read(input, out, true).await {
        Err(error) if error.kind == ErrorKind::UnknownFormat => {
            (out.info.format, out.info.facts, out.pace) = (REFERENCE_LOG.name, Vec::new(), pace);
            input.restart_at(0);
            (REFERENCE_LOG.read)(input, out).await
        }
        outcome => outcome,
    }
}

/// Reads Chrome JSON that lies inside a file of another family.
async fn read_embedded_json(json: Vec<u8>, out: &mut Recording<'_>) -> Result<()> {
    let mut input = Input::open(&Member::new(String::new(), Memory::new(json)), LoadOptions::default().chunk_bytes)?;
    out.pace = out.pace.part(1.0, 1.0);
    chrome_json::read(&mut input, out, false).await
}

/// The refusal of a file that no format recognises, or that turns out not to be what it looked like.
fn unknown_format() -> Error {
    Error::new(ErrorKind::UnknownFormat, format!("this is not a recording in a known format. {}", foreign::WHAT_OPENS))
}
