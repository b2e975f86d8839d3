//! What several families of formats carry, Chrome's trace events and V8's CPU profiles, and what carries them.

pub mod call_tree;
pub mod flutter;
pub mod keyed;
pub mod trace_event;
pub mod v8_profile;
