//! Loading and asking, as every integration test does it.
#![allow(dead_code, reason = "each test binary uses its own share")]

use std::io::Write;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::Value;
use tideroot::error::Result;
use tideroot::import::{LoadOptions, load};
use tideroot::source::Memory;
use tideroot::trace::Trace;

/// The bytes of a file under `tests/fixtures`.
pub fn fixture(path: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/fixtures/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.into_iter().flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Files get names that say nothing about their format.
pub fn try_open_with(files: &[&[u8]], options: LoadOptions) -> Result<Rc<Trace>> {
    load(files.iter().enumerate().map(|(index, bytes)| (format!("file{index}"), Memory::new(*bytes) as _)), options)
}

pub fn try_open(bytes: impl AsRef<[u8]>) -> Result<Rc<Trace>> {
    try_open_with(&[bytes.as_ref()], LoadOptions::default())
}

pub fn open(bytes: impl AsRef<[u8]>) -> Rc<Trace> {
    try_open(bytes).unwrap()
}

pub fn open_all(files: &[&[u8]]) -> Rc<Trace> {
    try_open_with(files, LoadOptions::default()).unwrap()
}

pub fn ask(trace: &Rc<Trace>, command: &str, options: Value) -> Value {
    tideroot::query::ask(trace, command, options).unwrap()
}

/// One field of every row of a list.
pub fn column(answer: &Value, field: &str) -> Vec<Value> {
    answer["rows"].as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

/// The messages of the warnings of one kind.
pub fn warnings(trace: &Rc<Trace>, kind: &str) -> Vec<String> {
    let summary = ask(trace, "summary", serde_json::json!({}));
    let of_kind = summary["warnings"].as_array().unwrap().iter().filter(|warning| warning["kind"] == kind);
    of_kind.map(|warning| warning["message"].as_str().unwrap().to_owned()).collect()
}

/// A property test's settings: the same cases on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
