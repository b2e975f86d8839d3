//! An event with all that its row refers to.

use super::metadata::Metadata;
use crate::import::codec::bytes::Bytes;
use crate::import::dotnet::encodings::ReadEncodings;
use crate::import::dotnet::process::{At, Process};
use crate::timeline::TimelineBuilder;

pub struct Event<'a> {
    pub metadata: &'a Metadata,
    pub time_ns: i64,
    pub thread_id: u64,
    /// Innermost first.
    pub stack: &'a [u64],
    pub activity: u128,
    pub opcode: u8,
    pub pointer_bytes: u8,
    pub payload: Bytes<'a>,
}

impl Event<'_> {
    pub fn at(&self, process: &mut Process, timeline: &mut TimelineBuilder) -> At {
        At { thread: process.threads.current(self.thread_id, timeline), time_ns: self.time_ns }
    }

    #[inline]
    pub fn pointer(&mut self) -> Option<u64> {
        self.payload.pointer(self.pointer_bytes)
    }
}
