//! The one error type. Its `kind` is part of the command line's JSON.

use serde::Serialize;
use tsify::Tsify;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Tsify)]
#[serde(rename_all = "kebab-case")]
pub enum ErrorKind {
    Empty,
    UnknownFormat,
    UnsupportedVersion,
    /// The format is known, but nothing in the file is readable.
    Damaged,
    /// The input is past one of the limits in `docs/limits.md`.
    Limit,
    /// The bytes could not be fetched.
    Unreadable,
    /// The question is malformed.
    Usage,
    /// The question names something that the trace does not hold.
    NotFound,
    /// The gate cannot pass a recording that is cut short or lost events.
    Partial,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Tsify, thiserror::Error)]
#[error("{message}")]
#[tsify(rename = "CoreError")]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    /// The format that the file was being read as.
    pub format: Option<&'static str>,
    /// Where reading failed, counted in unpacked bytes.
    pub offset: Option<u64>,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), format: None, offset: None }
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, message)
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::NotFound, message)
    }

    pub fn damaged(message: impl Into<String>, offset: u64) -> Self {
        Self::new(ErrorKind::Damaged, message).at(offset)
    }

    pub fn at(self, offset: u64) -> Self {
        Self { offset: Some(offset), ..self }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::new(ErrorKind::Unreadable, error.to_string())
    }
}
