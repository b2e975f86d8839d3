//! Chrome JSON, CPU profiles and heap snapshots. The scanner's tests also run in wasm, where it uses SIMD.

mod scanner;

#[cfg(not(target_arch = "wasm32"))]
#[path = "../support/mod.rs"]
mod support;

#[cfg(not(target_arch = "wasm32"))]
#[path = "."]
mod native {
    mod damage;
    mod events;
    mod profiles;
    mod reading;
    mod snapshot_writer;
    mod snapshots;
}

#[cfg(target_arch = "wasm32")]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);
