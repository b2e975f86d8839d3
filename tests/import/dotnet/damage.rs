//! Every format in small chunks, cut, with bytes changed, and short of memory.

use serde_json::{Value, json};
use tideroot::error::ErrorKind;
use tideroot::import::LoadOptions;

use crate::dotnet::writers::workloads;
use crate::support::{ask, open, try_open, try_open_with, warnings};

fn files(events: u64) -> [Vec<u8>; 4] {
    [workloads::mlpd, workloads::nettrace, workloads::mono_nettrace, workloads::gcdump].map(|write| write(events))
}

fn outcome(file: &[u8], chunk_bytes: usize) -> Result<Value, String> {
    let trace = try_open_with(&[file], LoadOptions { chunk_bytes, ..LoadOptions::default() });
    trace.map(|trace| ask(&trace, "summary", json!({}))).map_err(|error| error.message)
}

#[test]
fn whole_files_give_no_warning_and_every_object_a_chain() {
    // More objects and references than one step of finishing takes.
    for (file, objects) in
        [(workloads::mlpd(120_000), 12_000), (workloads::nettrace(48_000), 12_000), (workloads::gcdump(40_000), 40_000)]
    {
        let summary = ask(&open(file), "summary", json!({}));
        assert_eq!(summary["warnings"], json!([]));
        let heap = &summary["heaps"][0];
        assert_eq!([&heap["objects"], &heap["unreachable"]["count"], &heap["dangling"]], [objects, 0, 0]);
    }
}

#[test]
fn changed_bytes_give_the_same_outcome_in_any_chunks() {
    for mut file in files(40) {
        for at in (0..file.len()).step_by(23) {
            let mask = [0xff, 0x01, 0x80, 0x40][at % 4];
            file[at] ^= mask;
            assert_eq!(outcome(&file, 1 + at % 7), outcome(&file, 1 << 13), "byte {at}");
            file[at] ^= mask;
        }
    }
}

#[test]
fn a_cut_file_says_so() {
    for file in files(40) {
        // A log has no end mark, and the last bytes of a dump are not read.
        let is_between_buffers = |length: usize| file[length..].starts_with(b"\x01LPM");
        for length in (30..file.len() - 24).step_by(13).filter(|&length| !is_between_buffers(length)) {
            match try_open(&file[..length]) {
                Ok(trace) => assert_eq!(warnings(&trace, "truncated").len(), 1, "length {length}"),
                Err(error) => {
                    assert!(error.kind == ErrorKind::Damaged && error.offset.is_some() && error.format.is_some())
                }
            }
        }
    }
}

#[test]
fn a_small_budget_keeps_what_fits_and_says_so() {
    for file in [workloads::mlpd(100_000), workloads::nettrace(40_000), workloads::gcdump(40_000)] {
        let options = LoadOptions { memory_bytes: 1_200_000, chunk_bytes: 4096, ..LoadOptions::default() };
        let trace = try_open_with(&[&file], options).unwrap();
        assert!(!warnings(&trace, "memory-limit").is_empty());
        assert!(!trace.timeline.is_empty() || !trace.heaps.is_empty());
    }
}
