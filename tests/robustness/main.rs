//! Every fixture, damaged and in chunks; wrappers, variations, absurd questions and limits.
//!
//! `THOROUGH=100 cargo test --test robustness` does a hundred times the work, on whole files. `SEED` picks other damage.
#![cfg(not(target_arch = "wasm32"))]

#[path = "../support/mod.rs"]
mod support;

mod alignment;
mod budget;
mod checker;
mod damage;
mod fixtures;
mod options;
mod packing;
mod questions;
mod variations;
mod wrappers;
