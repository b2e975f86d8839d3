//! Reading JSON as it streams by.
//!
//! jiter is the parser that decides what is valid. [`scan`] reads a plain subset of the same grammar several times
//! faster, and leaves everything else to it.

mod cursor;
mod document;
mod integers;
mod lanes;
mod repair;
pub mod scan;
mod value;

pub use cursor::{Cursor, Stop};
pub use document::{Document, Ending, recording_in_text, root_keys};
pub use integers::IntegerScanner;
pub use value::Value;
