//! Asks the core one question natively: `cargo run --example ask -- stats '{"limit": 3}' trace.json`.

use std::fs::File;
use std::process::ExitCode;
use std::rc::Rc;

use serde_json::{Value, json};
use tideroot::error::{Error, Result};
use tideroot::import::{LoadOptions, load};

fn answer(arguments: &[String]) -> Result<Value> {
    let [command, options, paths @ ..] = arguments else {
        return Err(Error::usage("usage: ask COMMAND OPTIONS FILE..."));
    };
    let options: Value = serde_json::from_str(options).map_err(|error| Error::usage(error.to_string()))?;
    let mut files = Vec::new();
    for path in paths {
        files.push((path.clone(), Rc::new(File::open(path)?) as _));
    }
    tideroot::query::ask(&load(files, LoadOptions::default())?, command, options)
}

fn main() -> ExitCode {
    let outcome = answer(&std::env::args().skip(1).collect::<Vec<_>>());
    let status = ExitCode::from(if outcome.is_ok() { 0 } else { 2 });
    println!("{}", outcome.unwrap_or_else(|error| json!({ "error": error })));
    status
}
