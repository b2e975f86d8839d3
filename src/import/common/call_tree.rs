//! Frames that name their callers by id, in any order.

use hashbrown::HashMap;

use crate::base::warnings::{WarningKind, Warnings};
use crate::timeline::{LabelId, StackId, TimelineBuilder};

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    is_defined: bool,
    /// `None` for a root that is not shown.
    label: Option<LabelId>,
    caller: Option<i64>,
    stack: Option<StackId>,
    is_on_path: bool,
}

#[derive(Debug, Default)]
pub struct CallTree {
    nodes: HashMap<i64, Node>,
    unknown_frames: u64,
}

impl CallTree {
    pub fn define(&mut self, id: i64, label: Option<LabelId>) {
        let node = self.nodes.entry(id).or_default();
        (node.is_defined, node.label) = (true, label);
    }

    pub fn set_caller(&mut self, id: i64, caller: i64) {
        self.nodes.entry(id).or_default().caller = Some(caller);
    }

    /// To be asked once all frames are known. A cycle of callers is cut where it closes.
    pub fn stack(&mut self, id: i64, timeline: &mut TimelineBuilder) -> StackId {
        let (mut path, mut next, mut stack) = (Vec::new(), Some(id), StackId::EMPTY);
        while let Some(id) = next {
            let node = self.nodes.entry(id).or_default();
            if node.stack.is_some() || std::mem::replace(&mut node.is_on_path, true) {
                stack = node.stack.unwrap_or(stack);
                break;
            }
            path.push(id);
            next = node.caller;
        }
        for id in path.into_iter().rev() {
            let node = self.nodes.entry(id).or_default();
            if !node.is_defined {
                self.unknown_frames += 1;
                node.label = Some(timeline.label("(unknown)", ""));
            }
            stack = node.label.map_or(stack, |label| timeline.stacks.call(stack, label));
            node.stack = Some(stack);
        }
        stack
    }

    pub fn report(&self, warnings: &mut Warnings) {
        let cause = "Sampled functions that the file does not describe are shown as (unknown)";
        warnings.count(WarningKind::Assumed, cause, self.unknown_frames, None);
    }
}
