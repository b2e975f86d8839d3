//! The Linux kernel's trace and what Android writes into it, whether it comes as protobuf or as text.
//!
//! A reader hands each event to a [`Kernel`]. Slices and counters go to the timeline at once, so that they are drawn while
//! loading. What needs the events of all processors in order (states, binder calls, waits for locks) is packed, and
//! replayed when the file ends.

pub mod atrace;
mod binder;
pub mod drawing;
pub mod events;
pub mod index;
mod line;
mod locks;
mod machine;
mod marks;
pub mod processes;
mod replay;
mod scheduler;
pub mod text;
pub mod waiting;

pub use machine::{Kernel, Meter, Place};
