//! Samples and their analysis, mostly against a slow twin that keeps each stack as a list.
#![cfg(not(target_arch = "wasm32"))]

mod chart;
mod export;
mod functions;
mod sketch;
#[path = "../support/mod.rs"]
mod support;
mod time;
mod twins;
