//! From files to a [`Trace`](crate::trace::Trace).
//!
//! A format is one module and one entry in `formats`: it recognises its leading bytes, then reads in steps.

mod align;
mod chrome_json;
pub mod codec;
mod dotnet;
mod foreign;
mod jvm;
mod loader;
mod perfetto;
mod unreal;
mod v8;

pub use loader::{LoadOptions, Loader, Wanted, load};

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::steps::Progress;
use crate::base::warnings::Warnings;
use crate::heap::Heaps;
use crate::source::Input;
use crate::timeline::TimelineBuilder;
use crate::trace::FileInfo;

/// How much of a file's start [`Format::recognise`] sees.
pub const SNIFFED_BYTES: usize = 64 << 10;

pub struct Format {
    /// As `summary` reports it.
    pub name: &'static str,
    /// Gets the first [`SNIFFED_BYTES`], or the whole of a shorter file.
    pub recognise: fn(&[u8]) -> bool,
    pub start: fn() -> Box<dyn Importer>,
    /// Whether it uses [`Input::stored`] or [`Input::restart_at`]; a compressed file is then spooled.
    pub revisits: bool,
}

/// The first to recognise a file reads it. Binary formats come before the text that they could be mistaken for.
fn formats() -> impl Iterator<Item = &'static Format> {
    [dotnet::FORMATS, jvm::FORMATS, unreal::FORMATS, perfetto::FORMATS, v8::FORMATS, chrome_json::FORMATS]
        .into_iter()
        .flatten()
}

/// A file's format, and how many bytes of other text come before the recording.
fn recognise(start: &[u8]) -> Option<(&'static Format, usize)> {
    let at = |offset: usize| Some((formats().find(|format| (format.recognise)(&start[offset..]))?, offset));
    let as_text = || Some((jvm::TEXT_FORMATS.iter().find(|format| (format.recognise)(start))?, 0));
    at(0).or_else(|| codec::json::recording_in_text(start).and_then(at)).or_else(as_text)
}

/// The refusal of a file that no format recognises, or that turns out not to be what it looked like.
fn unknown_format() -> Error {
    Error::new(ErrorKind::UnknownFormat, format!("this is not a recording in a known format. {}", foreign::WHAT_OPENS))
}

/// Where an importer puts what it reads.
pub struct Recording<'a> {
    /// This file's index in the trace.
    pub file: usize,
    pub info: &'a mut FileInfo,
    pub timeline: &'a mut TimelineBuilder,
    pub heaps: &'a mut Heaps,
    pub warnings: &'a mut Warnings,
    /// What the budget leaves for this file's heaps and the importer's own state, as of this step.
    pub memory_bytes: u64,
    /// The budget is spent and the input has been cut off here: keep what was read, as for a file that ends early.
    pub out_of_memory: bool,
}

pub trait Importer {
    /// Does a few milliseconds of work. Before each step the input's window has grown by a chunk, unless it is
    /// [at its end](Input::at_end); steps go on after that until the importer is done.
    ///
    /// Damage is a warning. An error is for a file of which nothing is readable, and fails the load.
    fn step(&mut self, input: &mut Input, out: &mut Recording) -> Result<Progress<()>>;

    /// The memory of state that grows with the file and has not been handed over yet.
    fn held_bytes(&self) -> u64 {
        0
    }
}
