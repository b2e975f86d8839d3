//! Slices merged by their path of names.

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;

use super::SliceSet;
use crate::base::error::Result;
use crate::base::names::NameId;
use crate::base::steps::Pace;
use crate::timeline::Slice;

/// Stands for the names that a crowded tree has no room to tell apart.
pub const OTHER_NAMES: NameId = NameId(u32::MAX);

/// A crowded tree keeps the names that take at least this fraction of all time: a pixel, after zooming in thirty times.
const SMALLEST_KEPT: i64 = 1 << 16;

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
    /// Whether there were too many paths, so that some count as [`OTHER_NAMES`].
    pub truncated: bool,
}

struct Builder {
    tree: CallTree,
    max_calls: usize,
    call_by_path: HashMap<(u32, NameId), u32>,
    /// The call of each open slice, after the root; `None` if it counts as its caller's own time.
    open: Vec<Option<u32>>,
}

impl Builder {
    fn new(max_calls: usize) -> Self {
        let tree = CallTree { calls: vec![Call::default()], truncated: false };
        Self { tree, max_calls, call_by_path: HashMap::new(), open: vec![Some(ROOT)] }
    }

    /// A lane's tasks come in order, so a slice's ancestors are always the latest ones that were added.
    #[inline]
    fn add(&mut self, slice: &Slice, name: NameId, duration_ns: i64) {
        self.open.truncate(slice.depth as usize + 1);
        let parent = self.open.last().copied().flatten();
        let call = parent.and_then(|parent| self.child(parent, name));
        self.open.push(call);
        if let Some((parent, call)) = parent.zip(call) {
            let call = &mut self.tree.calls[call as usize];
            call.count += 1;
            call.has_unfinished |= slice.unfinished;
            call.total_ns = call.total_ns.saturating_add(duration_ns);
            call.self_ns = call.self_ns.saturating_add(duration_ns);
            let parent = &mut self.tree.calls[parent as usize];
            parent.self_ns = parent.self_ns.saturating_sub(duration_ns);
        }
    }

    /// Once the tree is full, each of its named calls can still get one child for all that it has not met yet.
    #[inline]
    fn child(&mut self, parent: u32, mut name: NameId) -> Option<u32> {
        if let Some(&call) = self.call_by_path.get(&(parent, name)) {
            return Some(call);
        }
        let calls = &mut self.tree.calls;
        if calls.len() > self.max_calls {
            self.tree.truncated = true;
            if calls[parent as usize].name == OTHER_NAMES {
                return None;
            }
            name = OTHER_NAMES;
        }
        Some(*self.call_by_path.entry((parent, name)).or_insert_with(|| {
            let call = calls.len() as u32;
            let next_sibling = std::mem::replace(&mut calls[parent as usize].first_child, call);
            calls.push(Call { name, parent, next_sibling, ..Call::default() });
            call
        }))
    }
}

impl SliceSet<'_> {
    /// With more than `max_calls` paths it starts again without the smallest names, so that they do not take the room
    /// of a large one that comes late.
    pub async fn call_tree(&self, max_calls: usize, pace: &Pace) -> Result<CallTree> {
        let mut builder = Builder::new(max_calls);
        self.scan(&pace.part(0.0, 0.9), &mut |_, task| {
            if !builder.tree.truncated {
                task.for_each(|slice, _| builder.add(slice, self.name_of(slice), self.range.clip(slice)));
            }
        })
        .await;
        if !builder.tree.truncated {
            return Ok(builder.tree);
        }
        builder = Builder::new(max_calls);
        builder.tree.truncated = true;
        let kept = self.large_names(&pace.part(0.9, 0.95)).await?;
        let mut add = |slice: &Slice, _: &[Slice]| {
            let name = Some(self.name_of(slice)).filter(|name| kept.contains(name.index()));
            builder.add(slice, name.unwrap_or(OTHER_NAMES), self.range.clip(slice));
        };
        self.scan(&pace.part(0.95, 1.0), &mut |_, task| task.for_each(&mut add)).await;
        Ok(builder.tree)
    }

    async fn large_names(&self, pace: &Pace) -> Result<FixedBitSet> {
        let totals = self.totals(pace).await?;
        let all_ns = totals.iter().fold(0, |all_ns: i64, (_, total)| all_ns.saturating_add(total.self_ns));
        let large = totals.iter().filter(|(_, total)| total.total_ns > all_ns / SMALLEST_KEPT);
        Ok(large.map(|(name, _)| name.index()).collect())
    }
}
