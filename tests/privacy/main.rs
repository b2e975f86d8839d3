//! What is passed on holds none of the program's data, and still gives the same answers.
#![cfg(not(target_arch = "wasm32"))]

#[path = "../support/mod.rs"]
mod support;

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;

use serde_json::{Value, json};
use support::*;
use tideroot::import::{LoadOptions, Privacy};
use tideroot::source::{Memory, ReadAt};

/// Larger fixtures are scrubbed once, to save time.
const SMALL_BYTES: usize = 100_000;

fn try_scrub(files: &[&[u8]], chunk_bytes: usize) -> Option<Vec<Vec<u8>>> {
    let copies = Rc::new(RefCell::new(Vec::new()));
    let made = copies.clone();
    let privacy = Privacy::Scrub(Rc::new(move |_| {
        let copy = Memory::new([]);
        made.borrow_mut().push(copy.clone());
        Ok(copy)
    }));
    try_open_with(files, LoadOptions { privacy, chunk_bytes, ..LoadOptions::default() }).ok()?;
    Some(copies.take().iter().map(|copy| copy.read_range(0, usize::MAX).unwrap()).collect())
}

fn scrub(file: &[u8]) -> Vec<u8> {
    try_scrub(&[file], 1 << 18).unwrap().remove(0)
}

fn holds(bytes: &[u8], text: &str) -> bool {
    let wide: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    [text.as_bytes(), &wide].iter().any(|text| memchr::memmem::find(bytes, text).is_some())
}

fn fixtures() -> impl Iterator<Item = (String, Vec<u8>)> {
    let paths = files_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures"));
    let files = paths.into_iter().map(|path| (path.display().to_string(), std::fs::read(path).unwrap()));
    files.filter(|(_, bytes)| try_open(bytes).is_ok())
}

/// The figures of a trace that scrubbing must not change.
fn figures(files: &[&[u8]], options: LoadOptions) -> Value {
    let trace = try_open_with(files, options).unwrap();
    let summary = ask(&trace, "summary", json!({}));
    let pick = |rows: &Value, fields: &[&str]| -> Vec<Vec<Value>> {
        rows.as_array().unwrap().iter().map(|row| fields.iter().map(|field| row[field].clone()).collect()).collect()
    };
    let ask_rows = |command, fields: &[&str]| {
        let answer = tideroot::query::ask(&trace, command, json!({})).ok()?;
        Some((answer["verdict"].clone(), pick(&answer["rows"], fields)))
    };
    json!({
        "timeline": summary["timeline"],
        "heaps": pick(&summary["heaps"], &["objects", "bytes", "references", "weak", "unreachable", "nativeBytes"]),
        "stats": ask_rows("stats", &["count", "totalNs", "selfNs"]),
        "top": ask_rows("top", &["self", "cumulative"]),
        "objects": ask_rows("objects", &["id", "shallowBytes", "retainedBytes", "flag"]),
        "leaks": ask_rows("leaks", &["kind", "count", "bytes"]),
        "threads": ask_rows("threads", &["name", "state"]),
        "references": tideroot::query::ask(&trace, "references", json!({})).ok().map(|answer| {
            let tables = answer["tables"].as_array().unwrap().iter();
            tables.map(|table| pick(&table["rows"], &["count", "type", "elements", "unique"])).collect::<Vec<_>>()
        }),
    })
}

#[test]
fn every_fixture_gives_the_same_figures_without_its_values() {
    for (name, bytes) in fixtures() {
        let is_small = bytes.len() < SMALL_BYTES;
        let expected = figures(&[&bytes], LoadOptions::default());
        let copies = try_scrub(&[&bytes], 1 << 18).unwrap_or_else(|| panic!("{name}"));
        assert!(!is_small || try_scrub(&[&bytes], 997).as_ref() == Some(&copies), "{name} in small chunks");
        let copies: Vec<_> = copies.iter().map(Vec::as_slice).collect();
        let without = LoadOptions { privacy: Privacy::WithoutValues, ..LoadOptions::default() };
        let read_without = is_small.then(|| figures(&[&bytes], without));
        for found in read_without.into_iter().chain([figures(&copies, LoadOptions::default())]) {
            expected
                .as_object()
                .unwrap()
                .iter()
                .for_each(|(key, value)| assert_eq!(found[key], *value, "{name}: {key}"));
        }
    }
}

#[test]
fn cut_and_damaged_files_are_cleaned_or_refused() {
    let mut cleaned = 0;
    for (_, bytes) in fixtures().filter(|(_, bytes)| bytes.len() < SMALL_BYTES) {
        let bytes = scrub(&bytes);
        for part in 1..6 {
            let at = bytes.len() * part / 6;
            let changed = [&bytes[..at], &[0xff, 0x7f, 0], &bytes[at..]].concat();
            for copy in [&bytes[..at], &changed].into_iter().filter_map(|file| try_scrub(&[file], 1 << 18)).flatten() {
                cleaned += usize::from(try_open(copy).is_ok());
            }
        }
    }
    assert!(cleaned > 100, "{cleaned}");
}

#[test]
fn a_trace_loses_its_command_line_environment_and_accounts() {
    let file = br#"{"metadata": {"command_line": "app --token hunter2", "env": {"KEY": "hunter2"}, "cpus": "eight"},
        "traceEvents": [{"ph": "X", "name": "load /home/hunter2/a.js", "ts": 0, "dur": 5, "args": {"route": "/docs"}}]}"#;
    let copy = scrub(&gzip(file));
    assert!(!holds(&copy, "hunter2") && holds(&copy, "eight") && holds(&copy, "/docs"));
    assert_eq!(column(&ask(&open(&copy), "stats", json!({})), "name"), ["load /home/xxxxxxx/a.js"]);
}

#[test]
fn no_fixture_keeps_the_arguments_of_its_command_line() {
    let mut checked = 0;
    for (name, bytes) in fixtures() {
        let facts = open(&bytes).files.iter().flat_map(|file| file.facts.clone()).collect::<Vec<_>>();
        for (_, line) in
            facts.iter().filter(|fact| matches!(&*fact.0, "Command line" | "Program") && fact.1.contains(' '))
        {
            assert!(!holds(&scrub(&bytes), line), "{name}: {line}");
            checked += 1;
        }
    }
    assert!(checked >= 2, "{checked}");
}

#[test]
fn a_perfetto_trace_keeps_only_the_program_of_a_command_line() {
    let field = |number: u8, bytes: &[u8]| [&[number << 3 | 2, bytes.len() as u8], bytes].concat();
    let words = [field(3, b"/bin/shop -u hunter2"), field(3, b"--key=hunter2")].concat();
    let tree = field(1, &field(2, &field(1, &[&[0x08, 7], &words[..]].concat())));
    let metadata = field(1, &field(5, &field(2, &[field(1, b"command_line"), field(2, b"hunter2")].concat())));
    let mut packer = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::best());
    std::io::Write::write_all(&mut packer, &tree).unwrap();
    let packed = packer.finish().unwrap();
    let packed = field(1, &[&[0x92, 0x03, packed.len() as u8], &packed[..]].concat());
    let copy = scrub(&[tree, metadata, packed].concat());
    assert!(!holds(&copy, "hunter2"));
    assert_eq!(memchr::memmem::find_iter(&copy, b"/bin/shop").count(), 2);
}

#[test]
fn a_reference_table_loses_the_log_around_it_and_the_strings_that_it_quotes() {
    let log = "I/app: password is hunter2\nglobal reference table dump:\n  Last 1 entries (of 1):\n    \
        0: 0x12f93d18 java.lang.String \"hunter2\"\n  Summary:\n    1 of java.lang.String\n";
    let copy = scrub(log.as_bytes());
    assert!(!holds(&copy, "hunter2"));
    assert_eq!(ask(&open(copy), "references", json!({}))["tables"][0]["rows"][0]["type"], "java.lang.String");
}

#[test]
fn what_only_looks_like_a_recording_is_not_copied() {
    for text in
        [r#"{"apiKey": "hunter2"}"#, r#"[{"key": "hunter2"}]"#, "<!doctype html><p>hunter2</p></html>", "hunter2"]
    {
        assert_eq!(try_scrub(&[text.as_bytes()], 1 << 18), None, "{text}");
    }
}

#[test]
fn each_log_keeps_only_its_own_tables() {
    let log = |of: &str| format!("global reference table dump:\n  Summary:\n    1 of {of}\n");
    let copies = try_scrub(&[log("a.First").as_bytes(), log("a.Second").as_bytes()], 1 << 18).unwrap();
    assert!(holds(&copies[1], "a.Second") && !holds(&copies[1], "a.First"));
}
