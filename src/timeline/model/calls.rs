//! Calls in which one thread waits for another to answer, such as Android's binder transactions.

use crate::base::sort;
use crate::timeline::{TimeRange, TrackId};

/// How many of a thread's earlier calls are searched for one that is still open: calls seldom nest at all.
const SEARCHED_CALLS: usize = 64;

/// One thread's part in a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallSide {
    /// The thread's own track, which has its states.
    pub thread: TrackId,
    /// The track on which this part is a slice.
    pub track: TrackId,
    pub time: TimeRange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Call {
    /// From sending until the answer arrives.
    pub caller: CallSide,
    /// From receiving until answering.
    pub server: CallSide,
}

/// Those that were answered.
#[derive(Debug, Default)]
pub struct Calls(Vec<Call>);

impl Calls {
    pub(crate) fn new(mut calls: Vec<Call>) -> Self {
        sort::by_numbers(&mut calls, |call| (call.caller.thread.0.into(), call.caller.time.from));
        calls.shrink_to_fit();
        Self(calls)
    }

    /// By the caller's thread, then by start.
    pub fn all(&self) -> &[Call] {
        &self.0
    }

    /// The innermost call that a thread is waiting in at a moment.
    pub fn at(&self, thread: TrackId, time_ns: i64) -> Option<&Call> {
        let begun = self.0.partition_point(|call| (call.caller.thread, call.caller.time.from) <= (thread, time_ns));
        let earlier = self.0[..begun].iter().rev().take_while(|call| call.caller.thread == thread);
        earlier.take(SEARCHED_CALLS).find(|call| time_ns < call.caller.time.to)
    }
}
