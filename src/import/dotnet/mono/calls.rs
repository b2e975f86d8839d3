//! The methods that one thread has entered and not yet left.

use crate::import::dotnet::code::Code;
use crate::profile::{ProfileBuilder, StackId};
use crate::timeline::{LabelId, TimelineBuilder, TrackId};

/// How far down an exit looks for its method, when the exits above it are missing.
const SEARCHED_CALLS: usize = 128;

struct Call {
    method: u64,
    label: LabelId,
    start_ns: i64,
    /// Empty until it is asked for.
    stack: StackId,
}

/// Outermost first.
#[derive(Default)]
pub struct Calls(Vec<Call>);

impl Calls {
    #[inline]
    pub fn enter(&mut self, method: u64, label: LabelId, start_ns: i64) {
        self.0.push(Call { method, label, start_ns, stack: StackId::default() });
    }

    /// Answers how many calls it closed: one, unless records are missing.
    #[inline]
    pub fn leave(&mut self, method: u64, end_ns: i64, track: TrackId, timeline: &mut TimelineBuilder) -> u64 {
        let above = self.0.iter().rev().take(SEARCHED_CALLS).position(|call| call.method == method);
        let count = above.map_or(0, |above| above + 1);
        for call in self.0.drain(self.0.len() - count..).rev() {
            timeline.add_closed_slice(track, call.label, call.start_ns, end_ns, &[]);
        }
        count as u64
    }

    pub fn stack(&mut self, code: &mut Code, profile: &mut ProfileBuilder) -> StackId {
        let known = self.0.iter().rposition(|call| call.stack != StackId::default());
        let mut stack = known.map_or(StackId::default(), |known| self.0[known].stack);
        for call in &mut self.0[known.map_or(0, |known| known + 1)..] {
            stack = code.call(stack, call.label, profile);
            call.stack = stack;
        }
        stack
    }

    pub fn finish(self, track: TrackId, timeline: &mut TimelineBuilder) {
        self.0.iter().for_each(|call| timeline.add_unfinished_slice(track, call.label, call.start_ns, &[]));
    }
}
