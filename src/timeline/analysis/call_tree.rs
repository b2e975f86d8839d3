//! Slices merged by their path of names. Unfinished slices count too, since their children need a parent.

use hashbrown::HashMap;

use super::SliceSet;
use crate::base::names::NameId;
use crate::base::steps::Pace;
use crate::timeline::Slice;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Call {
    pub name: NameId,
    pub parent: u32,
    /// [`ROOT`] for none.
    pub first_child: u32,
    pub next_sibling: u32,
    pub count: u64,
    pub total_ns: i64,
    pub self_ns: i64,
    pub has_unfinished: bool,
}

/// The call above the outermost slices.
pub(super) const ROOT: u32 = 0;

#[derive(Debug)]
pub struct CallTree {
    pub(super) calls: Vec<Call>,
    /// Whether paths were left out for lack of room. Their time counts as their caller's own.
    pub truncated: bool,
}

struct Builder {
    tree: CallTree,
    max_calls: usize,
    call_by_path: HashMap<(u32, NameId), u32>,
    /// The call of each open slice, after the root; `None` if it was left out.
    open: Vec<Option<u32>>,
}

impl Builder {
    /// Opens a slice below the innermost open one, and gives their two calls.
    #[inline]
    fn enter(&mut self, name: NameId) -> Option<(u32, u32)> {
        let parent = self.open.last().copied().flatten();
        let call = parent.and_then(|parent| self.child(parent, name));
        self.open.push(call);
        parent.zip(call)
    }

    #[inline]
    fn child(&mut self, parent: u32, name: NameId) -> Option<u32> {
        if let Some(&call) = self.call_by_path.get(&(parent, name)) {
            return Some(call);
        }
        let calls = &mut self.tree.calls;
        if calls.len() > self.max_calls {
            self.tree.truncated = true;
            return None;
        }
        let call = calls.len() as u32;
        let next_sibling = std::mem::replace(&mut calls[parent as usize].first_child, call);
        calls.push(Call { name, parent, next_sibling, ..Call::default() });
        self.call_by_path.insert((parent, name), call);
        Some(call)
    }
}

impl SliceSet<'_> {
    pub async fn call_tree(&self, max_calls: usize, pace: &Pace) -> CallTree {
        let tree = CallTree { calls: vec![Call::default()], truncated: false };
        let mut builder = Builder { tree, max_calls, call_by_path: HashMap::new(), open: vec![Some(ROOT)] };
        // A lane's tasks come in order, so a slice's ancestors are always the latest ones that were entered.
        let mut add = |slice: &Slice, _: &[Slice]| {
            builder.open.truncate(slice.depth as usize + 1);
            if let Some((parent, call)) = builder.enter(self.name_of(slice)) {
                let (calls, duration_ns) = (&mut builder.tree.calls, self.range.clip(slice));
                let call = &mut calls[call as usize];
                call.count += 1;
                call.has_unfinished |= slice.unfinished;
                call.total_ns = call.total_ns.saturating_add(duration_ns);
                call.self_ns = call.self_ns.saturating_add(duration_ns);
                let parent = &mut calls[parent as usize];
                parent.self_ns = parent.self_ns.saturating_sub(duration_ns);
            }
        };
        self.scan(pace, &mut |_, task| task.for_each(&mut add)).await;
        builder.tree
    }
}
