//! Web pages in Chromium's traces, and the work of GPUs and games.
#![cfg(not(target_arch = "wasm32"))]

#[path = "../support/mod.rs"]
mod support;

#[allow(dead_code)]
#[path = "../import/perfetto/pftrace_writer.rs"]
mod pftrace_writer;

#[allow(dead_code)]
#[path = "../import/varint.rs"]
mod varint;

mod events;
mod gpus;
mod pages;
mod protobuf;
mod saving;
mod scripts;
