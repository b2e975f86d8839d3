//! Thread states, binder calls, locks, frames and logs, from Perfetto's protobuf and from the kernel's text.
#![cfg(not(target_arch = "wasm32"))]

#[allow(dead_code, reason = "it is shared with the importers' tests")]
#[path = "../import/perfetto/pftrace_writer.rs"]
mod pftrace_writer;
#[path = "../support/mod.rs"]
mod support;
#[allow(dead_code, reason = "it is shared with the importers' tests")]
#[path = "../import/tracks_as_text.rs"]
mod tracks_as_text;
#[allow(dead_code, reason = "it is shared with the importers' tests")]
#[path = "../import/varint.rs"]
mod varint;

mod android;
mod logs;
mod pages;
mod script;
mod simulation;
mod states;
mod text;
