//! Call stacks, and the flame chart that samples of them suggest.

use hashbrown::HashMap;

use super::runs::Span;
use crate::timeline::{ArgsId, LabelId};

/// A call stack, known by its innermost frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StackId(pub u32);

impl StackId {
    pub const EMPTY: Self = Self(0);
}

#[derive(Clone, Copy, Debug)]
struct Frame {
    caller: StackId,
    label: LabelId,
    /// Frames in the stack, this one included.
    depth: u32,
}

/// Interned stacks: equal stacks have equal ids, and a stack's id is greater than its caller's.
#[derive(Debug, Default)]
pub struct Stacks {
    frames: Vec<Frame>,
    id_by_call: HashMap<(StackId, LabelId), StackId>,
}

impl Stacks {
    /// The stack in which `caller` has called `label`.
    pub fn call(&mut self, caller: StackId, label: LabelId) -> StackId {
        let depth = self.depth(caller) + 1;
        *self.id_by_call.entry((caller, label)).or_insert_with(|| {
            self.frames.push(Frame { caller, label, depth });
            StackId(self.frames.len() as u32)
        })
    }

    /// The stack of these frames, outermost first.
    pub fn intern(&mut self, frames: impl IntoIterator<Item = LabelId>) -> StackId {
        frames.into_iter().fold(StackId::EMPTY, |caller, label| self.call(caller, label))
    }

    /// Innermost first.
    pub fn frames(&self, stack: StackId) -> impl Iterator<Item = LabelId> {
        std::iter::successors(self.frame(stack), |frame| self.frame(frame.caller)).map(|frame| frame.label)
    }

    fn frame(&self, stack: StackId) -> Option<&Frame> {
        self.frames.get((stack.0 as usize).checked_sub(1)?)
    }

    fn depth(&self, stack: StackId) -> u32 {
        self.frame(stack).map_or(0, |frame| frame.depth)
    }

    pub(crate) fn held_bytes(&self) -> u64 {
        self.frames.capacity() as u64 * 12 + self.id_by_call.capacity() as u64 * 16
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample {
    pub time_ns: i64,
    /// It lasts until the next sample, but not past this.
    pub until_ns: i64,
    pub stack: StackId,
}

/// Turns samples, given in time order, into slices: a frame stays open while consecutive stacks share it.
#[derive(Debug, Default)]
pub(crate) struct FlameChart {
    /// Outermost first, each with its start.
    open: Vec<(StackId, i64)>,
    until_ns: i64,
}

impl FlameChart {
    /// `closed` gets children before their parents. Gives the number of frames that the sample opens.
    pub fn add(&mut self, sample: Sample, stacks: &Stacks, closed: &mut impl FnMut(Span)) -> usize {
        if self.until_ns < sample.time_ns {
            self.finish(stacks, closed);
        }
        let mut new_frames = Vec::new();
        let mut shared = sample.stack;
        while let Some(frame) = stacks.frame(shared) {
            if self.open.get(frame.depth as usize - 1).is_some_and(|(open, _)| *open == shared) {
                break;
            }
            new_frames.push((shared, sample.time_ns));
            shared = frame.caller;
        }
        self.close_to(stacks.depth(shared), sample.time_ns, stacks, closed);
        self.open.extend(new_frames.iter().rev());
        self.until_ns = sample.until_ns;
        new_frames.len()
    }

    pub fn finish(&mut self, stacks: &Stacks, closed: &mut impl FnMut(Span)) {
        self.close_to(0, self.until_ns, stacks, closed);
    }

    fn close_to(&mut self, depth: u32, end_ns: i64, stacks: &Stacks, closed: &mut impl FnMut(Span)) {
        // A frame that was seen for no time would not nest in a caller that ends with it, and pass for a root.
        for (stack, start_ns) in self.open.drain(depth as usize..).rev().filter(|open| open.1 < end_ns) {
            stacks.frame(stack).inspect(|frame| closed(Span::finished(start_ns, end_ns, frame.label, ArgsId::NONE)));
        }
    }
}
