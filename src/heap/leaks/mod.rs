//! From the chains of all objects to a list of leaks.

pub(super) mod blame;
mod grouper;
pub(super) mod groups;
pub(super) mod list;
mod matching;
mod suspects;
