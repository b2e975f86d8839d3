//! What every layer uses.

pub mod disclosure;
pub mod error;
pub mod limits;
pub mod memory;
pub mod names;
pub(crate) mod sort;
pub mod steps;
pub mod text;
pub(crate) mod varint;
pub mod warnings;
