//! Frames that name their callers by id, in any order.

use hashbrown::HashMap;

use crate::profile::{FrameId, ProfileBuilder, StackId};

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    is_defined: bool,
    /// `None` for a root that is not shown.
    frame: Option<FrameId>,
    caller: Option<i64>,
    /// Its own and its caller's.
    stacks: Option<[StackId; 2]>,
    is_on_path: bool,
}

#[derive(Debug, Default)]
pub struct CallTree {
    nodes: HashMap<i64, Node>,
}

impl CallTree {
    pub fn define(&mut self, id: i64, frame: Option<FrameId>) {
        let node = self.nodes.entry(id).or_default();
        (node.is_defined, node.frame) = (true, frame);
    }

    pub fn set_caller(&mut self, id: i64, caller: i64) {
        self.nodes.entry(id).or_default().caller = Some(caller);
    }

    /// To be asked once all frames are known. A cycle of callers is cut where it closes.
    pub fn stack(&mut self, id: i64, profile: &mut ProfileBuilder) -> StackId {
        let (mut path, mut next, mut stack) = (Vec::new(), Some(id), StackId::default());
        while let Some(id) = next {
            let node = self.nodes.entry(id).or_default();
            if node.stacks.is_some() || std::mem::replace(&mut node.is_on_path, true) {
                stack = node.stacks.map_or(stack, |[own, _]| own);
                break;
            }
            path.push(id);
            next = node.caller;
        }
        for id in path.into_iter().rev() {
            let (node, caller) = (self.nodes.entry(id).or_default(), stack);
            let frame = if node.is_defined { node.frame } else { Some(profile.reserve_frame()) };
            stack = frame.map_or(caller, |frame| profile.call(caller, frame));
            node.stacks = Some([stack, caller]);
        }
        stack
    }

    /// [`Self::stack`], with the innermost function at a line, unless that is zero.
    pub fn stack_at(&mut self, id: i64, line: u32, profile: &mut ProfileBuilder) -> StackId {
        let stack = self.stack(id, profile);
        let Some(&Node { frame: Some(frame), stacks: Some([_, caller]), .. }) =
            self.nodes.get(&id).filter(|_| line > 0)
        else {
            return stack;
        };
        let mut frame = profile.frame_of(frame);
        frame.line = line;
        let frame = profile.intern(frame);
        profile.call(caller, frame)
    }
}
