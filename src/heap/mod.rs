//! Object graphs, their roots, and why each object is alive.

use crate::steps::Pace;
use crate::warnings::Warnings;

/// The heaps of a trace.
#[derive(Default)]
pub struct Heaps {}

impl Heaps {
    /// Whether the files gave nothing for the heap views to show.
    pub fn is_empty(&self) -> bool {
        true
    }

    pub fn held_bytes(&self) -> u64 {
        0
    }

    /// Called once, after the last file. `memory_bytes` is what the heaps may hold in all.
    pub async fn index(self, _memory_bytes: u64, _warnings: &mut Warnings, _pace: &Pace) -> Self {
        self
    }
}
