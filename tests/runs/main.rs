//! Grouped statistics, and runs against runs.
#![cfg(not(target_arch = "wasm32"))]

mod comparing;
mod grouping;
mod intervals;
#[path = "../support/mod.rs"]
mod support;
#[path = "../timeline/traces.rs"]
#[allow(dead_code, reason = "the timeline's tests use the rest")]
mod traces;
