//! Questions as the page and the command line ask them.
#![cfg(not(target_arch = "wasm32"))]

#[path = "../support/mod.rs"]
mod support;

mod canvas;
mod early_types;
mod gate;
mod golden;
mod table;
