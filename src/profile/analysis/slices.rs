//! Slices merged by their path of names, as a weighted call tree whose keys are the ids of the timeline's names.

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;

use super::{Weight, Weighted};
use crate::base::error::Result;
use crate::base::steps::{Pace, in_chunks};
use crate::profile::{Paths, ROOT};
use crate::timeline::Slice;
use crate::timeline::analysis::SliceSet;

/// The key of the names that a crowded tree has no room to tell apart.
pub const OTHER_NAMES: u32 = u32::MAX;

/// A crowded tree keeps the names that take at least this fraction of all time: a pixel, after zooming in thirty times.
const SMALLEST_KEPT: i64 = 1 << 16;

#[derive(Debug)]
pub struct SliceTree {
    /// A node's own weight is its self time, and the number of its slices.
    pub weighted: Weighted,
    /// Whether there were too many paths, so that some count as [`OTHER_NAMES`].
    pub truncated: bool,
}

#[derive(Default)]
struct Call {
    parent: u32,
    key: u32,
    own: Weight,
}

struct Builder {
    calls: Vec<Call>,
    max_calls: usize,
    is_full: bool,
    call_by_path: HashMap<(u32, u32), u32>,
    /// The call of each open slice, after the root; `None` if it counts as its caller's own time.
    open: Vec<Option<u32>>,
}

impl Builder {
    fn new(max_calls: usize) -> Self {
        let (calls, open) = (vec![Call::default()], vec![Some(ROOT)]);
        Self { calls, max_calls, is_full: false, call_by_path: HashMap::new(), open }
    }

    /// With `kept`, other names share a key. Without, it gives up once it is full.
    async fn add_all(&mut self, slices: &SliceSet<'_>, is_base: bool, kept: Option<&FixedBitSet>, pace: &Pace) {
        let key_of = |slice: &Slice| match slices.name_of(slice) {
            name if kept.is_none_or(|kept| kept.contains(name.index())) => name.0,
            _ => OTHER_NAMES,
        };
        slices
            .scan(pace, &mut |_, task| {
                if kept.is_some() || !self.is_full {
                    task.for_each(|slice, _| self.add(slice, key_of(slice), slices.range.clip(slice) as f64, is_base));
                }
            })
            .await;
    }

    /// A lane's tasks come in order, so a slice's ancestors are always the latest ones that were added.
    #[inline]
    fn add(&mut self, slice: &Slice, key: u32, duration_ns: f64, is_base: bool) {
        self.open.truncate(slice.depth as usize + 1);
        let parent = self.open.last().copied().flatten();
        let call = parent.and_then(|parent| self.child(parent, key));
        self.open.push(call);
        if let Some((parent, call)) = parent.zip(call) {
            let (value, base) = if is_base { (0.0, duration_ns) } else { (duration_ns, 0.0) };
            let (count, unfinished) = (u32::from(!is_base), slice.unfinished);
            self.calls[call as usize].own += Weight { value, base, count, unfinished };
            self.calls[parent as usize].own += Weight { value: -value, base: -base, ..Weight::default() };
        }
    }

    /// Once the tree is full, each of its named calls can still get one child for all that it has not met yet.
    #[inline]
    fn child(&mut self, parent: u32, mut key: u32) -> Option<u32> {
        if let Some(&call) = self.call_by_path.get(&(parent, key)) {
            return Some(call);
        }
        if self.calls.len() > self.max_calls {
            self.is_full = true;
            if self.calls[parent as usize].key == OTHER_NAMES {
                return None;
            }
            key = OTHER_NAMES;
        }
        Some(*self.call_by_path.entry((parent, key)).or_insert_with(|| {
            self.calls.push(Call { parent, key, own: Weight::default() });
            self.calls.len() as u32 - 1
        }))
    }

    async fn finish(self, shares: bool, pace: &Pace) -> Result<Weighted> {
        let (calls, mut paths) = (self.calls, Paths::default());
        drop(self.call_by_path);
        // Each call is a new path, so the two have the same number.
        in_chunks(calls.len() - 1, pace, &mut |range| {
            calls[1..][range].iter().for_each(|call| _ = paths.child(call.parent, call.key));
        })
        .await;
        let (tree, node_by_call) = paths.into_tree();
        let all = calls[ROOT as usize].own;
        let factor = if shares && all.base != 0.0 { all.value / all.base } else { 1.0 };
        let mut own = Weighted::empty_weights(&tree)?;
        for (call, node) in calls.into_iter().zip(node_by_call).skip(1) {
            own[node as usize] = Weight { base: call.own.base * factor, ..call.own };
        }
        Ok(Weighted::new(tree.into(), own, pace).await)
    }
}

impl SliceTree {
    /// `sides` has the slices, and in a comparison then those of its base, which `shares` scales to the same time.
    ///
    /// With more than `max_calls` paths it starts again without the smallest names, so that they do not take the room
    /// of a large one that comes late.
    pub async fn new(sides: &[SliceSet<'_>], shares: bool, max_calls: usize, pace: &Pace) -> Result<Self> {
        let (mut builder, share) = (Builder::new(max_calls), 0.9 / sides.len() as f64);
        for (side, slices) in sides.iter().enumerate() {
            builder.add_all(slices, side > 0, None, &pace.part(side as f64 * share, (side + 1) as f64 * share)).await;
        }
        let (truncated, pace) = (builder.is_full, pace.part(0.9, 0.9));
        if truncated {
            builder = Builder::new(max_calls);
            let kept = large_names(sides, &pace).await?;
            for (side, slices) in sides.iter().enumerate() {
                builder.add_all(slices, side > 0, Some(&kept), &pace).await;
            }
        }
        Ok(Self { weighted: builder.finish(shares, &pace).await?, truncated })
    }
}

async fn large_names(sides: &[SliceSet<'_>], pace: &Pace) -> Result<FixedBitSet> {
    let mut names = FixedBitSet::new();
    for slices in sides {
        let totals = slices.totals(pace).await?;
        let all_ns = totals.iter().fold(0, |all_ns: i64, (_, total)| all_ns.saturating_add(total.self_ns));
        let large = totals.iter().filter(|(_, total)| total.total_ns > all_ns / SMALLEST_KEPT);
        names.extend(large.map(|(name, _)| name.index()));
    }
    Ok(names)
}
