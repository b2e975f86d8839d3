//! Encodings that several formats are written in.

pub mod arguments;
pub mod bytes;
pub mod copy;
pub mod json;
pub mod masking;
pub mod protobuf;
