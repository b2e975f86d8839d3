//! Parts of a trace as files for other programs.

pub mod chrome_json;
