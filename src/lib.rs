//! Tideroot's core: streams traces and heap dumps into a paged timeline and a heap index, and answers questions
//! about them.
//!
//! ```
//! use serde_json::json;
//! use tideroot::import::{LoadOptions, load};
//! use tideroot::source::Memory;
//!
//! let file = Memory::new(r#"[{"ph": "X", "name": "Frame", "ts": 0, "dur": 16000},
//!                            {"ph": "X", "name": "Physics", "ts": 1000, "dur": 4000}]"#);
//! let trace = load([("game.json".to_owned(), file as _)], LoadOptions::default())?;
//!
//! let stats = tideroot::query::ask(&trace, "stats", json!({ "name": "Frame" }))?;
//! assert_eq!(stats["rows"][0]["selfNs"], 12_000_000);
//! # Ok::<(), tideroot::error::Error>(())
//! ```

pub mod base;
pub mod export;
pub mod heap;
pub mod import;
pub mod profile;
pub mod query;
pub mod source;
pub mod study;
pub mod timeline;
pub mod trace;
#[cfg(target_arch = "wasm32")]
pub mod web;

pub use base::error;

#[cfg(all(test, target_arch = "wasm32"))]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);
