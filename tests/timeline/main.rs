//! The timeline and its analysis, mostly against slow twins on random traces with tiny pages.
#![cfg(not(target_arch = "wasm32"))]

mod analysis;
mod counters;
mod export;
mod flame;
mod flows;
mod pages;
mod pairing;
mod queries;
mod shapes;
#[path = "../support/mod.rs"]
mod support;
mod tasks;
mod traces;
