//! The methods that one thread has entered and not yet left.

use crate::timeline::{LabelId, StackId, TimelineBuilder, TrackId};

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
        self.0.push(Call { method, label, start_ns, stack: StackId::EMPTY });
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

    pub fn stack(&mut self, timeline: &mut TimelineBuilder) -> StackId {
        let known = self.0.iter().rposition(|call| call.stack != StackId::EMPTY);
        let mut stack = known.map_or(StackId::EMPTY, |known| self.0[known].stack);
        for call in &mut self.0[known.map_or(0, |known| known + 1)..] {
            stack = timeline.stacks.call(stack, call.label);
            call.stack = stack;
        }
        stack
    }

    pub fn finish(self, track: TrackId, timeline: &mut TimelineBuilder) {
        self.0.iter().for_each(|call| timeline.add_unfinished_slice(track, call.label, call.start_ns, &[]));
    }
}
