//! Why a slice was slow, and what stands out, on timelines built by hand and at random.
#![cfg(not(target_arch = "wasm32"))]

#[path = "../support/mod.rs"]
mod support;

mod causes;
mod findings;
mod scene;
mod waits;
