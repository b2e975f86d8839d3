//! Chrome JSON, CPU profiles and heap snapshots.
#![cfg(not(target_arch = "wasm32"))]

#[path = "../support/mod.rs"]
mod support;

mod damage;
mod events;
mod profiles;
mod reading;
mod snapshot_writer;
mod snapshots;
