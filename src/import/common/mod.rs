//! What several families of formats carry, Chrome's trace events, V8's CPU profiles, Java's types and the kernel's events, and what carries them.

pub mod call_tree;
pub mod chromium;
pub mod flutter;
pub mod gpu;
pub mod java_types;
pub mod kernel;
pub mod keyed;
pub mod trace_event;
pub mod v8_profile;
