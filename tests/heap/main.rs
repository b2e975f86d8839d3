//! The heap layer, on heaps that the tests draw themselves.
#![cfg(not(target_arch = "wasm32"))]

mod browse;
mod budget;
mod chains;
mod columns;
mod dominators;
mod grouping;
mod holders;
mod leaks;
mod shapes;
mod sketch;
#[path = "../support/mod.rs"]
mod support;
mod threads;
mod time;
mod twins;
