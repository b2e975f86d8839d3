//! The Perfetto and Unreal importers, and the naming of formats that are not read.
#![cfg(not(target_arch = "wasm32"))]

#[path = "../support/mod.rs"]
mod support;

mod android;
mod perfetto;
mod pftrace_writer;
mod reading;
mod recognition;
mod track_events;
mod unreal;
mod unreal_game;
mod utrace_writer;
mod varint;
mod workloads;
