//! Unreal's `.utrace`.

mod game;
mod streams;
pub mod utrace_writer;
