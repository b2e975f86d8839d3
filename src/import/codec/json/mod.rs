//! Reading JSON as it streams by.
//!
//! jiter is the parser that decides what is valid. [`scan`] reads a plain subset of the same grammar several times
//! faster, and leaves everything else to it. What is not valid gets a second, lenient reading.

mod cursor;
mod document;
mod embedded;
mod integers;
mod lanes;
mod lenient;
mod private;
pub mod scan;
mod value;

pub use cursor::{Cursor, Stop};
pub use document::{Document, Ending, is_event, root_keys};
pub use embedded::{recording_in_text, seek_trace};
pub use integers::IntegerScanner;
pub use private::{PrivateMembers, is_private_key};
pub use value::Value;
