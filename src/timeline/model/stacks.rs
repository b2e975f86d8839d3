//! Interned call stacks.

use hashbrown::HashMap;

use crate::timeline::LabelId;

/// A call stack, known by its innermost frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StackId(pub u32);

impl StackId {
    pub const EMPTY: Self = Self(0);
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub caller: StackId,
    pub label: LabelId,
    /// Frames in the stack, this one included.
    pub depth: u32,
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

    pub(crate) fn frame(&self, stack: StackId) -> Option<&Frame> {
        self.frames.get((stack.0 as usize).checked_sub(1)?)
    }

    pub(crate) fn depth(&self, stack: StackId) -> u32 {
        self.frame(stack).map_or(0, |frame| frame.depth)
    }
}
