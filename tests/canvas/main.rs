//! The questions of the drawn timeline, on timelines built by hand and at random.
#![cfg(not(target_arch = "wasm32"))]

mod build;
mod slices;
#[path = "../support/mod.rs"]
mod support;
mod views;
