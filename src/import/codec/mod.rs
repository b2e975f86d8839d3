//! Encodings that several formats are written in.

pub mod arguments;
pub mod bytes;
pub mod json;
pub mod protobuf;
