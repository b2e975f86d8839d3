//! Writes a synthetic recording for benchmarks: `cargo run --release --example make_input -- FORMAT EVENTS OUT`.
#![allow(dead_code, reason = "the tests' writers can do more than is needed here")]

use std::fs::File;
use std::io::{BufWriter, Error, Result, Write};

#[path = "../tests/import/jvm"]
mod jvm {
    mod jfr_writer;
    pub mod workloads;
}

#[path = "../tests/import/perfetto"]
mod perfetto {
    pub mod pftrace_writer;
}

#[path = "../tests/import/unreal"]
mod unreal {
    pub mod utrace_writer;
}

#[path = "../tests/import/varint.rs"]
mod varint;
#[path = "../tests/import/workloads.rs"]
mod workloads;

#[path = "../tests/import/dotnet/writers/mod.rs"]
mod dotnet;

type Writer = fn(u64, &mut dyn Write) -> Result<()>;

const FORMATS: &[(&str, Writer)] = &[
    ("jfr", jvm::workloads::jfr),
    ("perfetto", workloads::track_events),
    ("perfetto-system", workloads::system_trace),
    ("utrace", workloads::utrace),
    ("mlpd", |events, out| out.write_all(&dotnet::workloads::mlpd(events))),
    ("nettrace", |events, out| out.write_all(&dotnet::workloads::nettrace(events))),
    ("nettrace-mono", |events, out| out.write_all(&dotnet::workloads::mono_nettrace(events))),
    ("gcdump", |events, out| out.write_all(&dotnet::workloads::gcdump(events))),
];

fn main() -> Result<()> {
    let names: Vec<_> = FORMATS.iter().map(|format| format.0).collect();
    let usage = || Error::other(format!("usage: make_input {} EVENTS OUT", names.join("|")));
    let [format, events, path] = std::env::args().skip(1).collect::<Vec<_>>().try_into().map_err(|_| usage())?;
    let (_, write) = FORMATS.iter().find(|known| known.0 == format).ok_or_else(usage)?;
    let events = events.parse().map_err(|_| usage())?;
    let mut out = BufWriter::new(File::create(path)?);
    write(events, &mut out)?;
    out.flush()
}
