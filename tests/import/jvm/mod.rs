//! HPROF, JFR, mappings and reference table logs.

mod android;
mod holders;
mod hprof;
mod hprof_writer;
mod jfr;
mod jfr_weights;
mod jfr_writer;
mod logs;
mod recorded;
mod workloads;

use std::rc::Rc;

use crate::support::{ask, try_open_with};
use serde_json::{Value, json};
use tideroot::import::LoadOptions;
use tideroot::trace::Trace;

/// The folded chain of the largest instance of a type: its root's label, then the field of each line.
fn chain(trace: &Rc<Trace>, type_name: &str) -> Vec<String> {
    let answer = ask(trace, "chain", json!({ "type": type_name }));
    let vias = answer["lines"].as_array().unwrap().iter().map(|line| &line["via"]);
    let words = [&answer["root"]["label"]].into_iter().chain(vias).filter_map(Value::as_str);
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// The count and shallow bytes of a type.
fn tally(trace: &Rc<Trace>, type_name: &str) -> (u64, u64) {
    let row = &ask(trace, "types", json!({ "type": type_name }))["rows"][0];
    (row["count"].as_u64().unwrap_or(0), row["shallowBytes"].as_u64().unwrap_or(0))
}

fn object(trace: &Rc<Trace>, id: u64) -> Value {
    ask(trace, "object", json!({ "object": format!("{id:#x}") }))
}

/// Asserts that the answers do not depend on how the bytes arrive.
fn assert_same_in_any_chunks(bytes: &[u8], commands: &[&str]) {
    let answers = |chunk_bytes| {
        let trace = try_open_with(&[bytes], LoadOptions { chunk_bytes, ..LoadOptions::default() })?;
        Ok::<_, tideroot::error::Error>(
            commands.iter().map(|command| ask(&trace, command, json!({}))).collect::<Vec<_>>(),
        )
    };
    let whole = answers(1 << 20);
    for chunk_bytes in [1, 7, 100] {
        assert_eq!(answers(chunk_bytes), whole, "{} bytes in chunks of {chunk_bytes}", bytes.len());
    }
}
