//! The boxes of a flame graph that are wide enough to see.
//!
//! The inverted tree can be the square of the call tree's size, so it is never built. A box is instead a list of
//! strands, each a weight that stands at one call. Going down a row moves every strand to its call's children (top
//! down) or to its caller (bottom up), and groups them by name.

use std::collections::VecDeque;

use hashbrown::HashMap;

use super::CallTree;
use super::call_tree::ROOT;
use crate::base::names::NameId;
use crate::base::sort;
use crate::base::steps::Pace;

/// A box is at least this fraction of the focused one.
const NARROWEST: i64 = 4000;

/// Rows below the focused box.
const MAX_ROWS: u32 = 512;

const MAX_BOXES: usize = 20_000;

const STRANDS_PER_PAUSE: usize = 1 << 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Outermost slices first, then what they called.
    TopDown,
    /// Names by their self time first, then who called them.
    BottomUp,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FlameBox {
    pub name: NameId,
    /// The index of the box above it. The first box, which stands for everything, names itself.
    pub parent: u32,
    pub depth: u32,
    /// From the focused box's left edge.
    pub offset_ns: i64,
    pub total_ns: i64,
    /// The part with no box below it, however narrow.
    pub self_ns: i64,
    /// Bottom up, the calls of the first row's name that came this way.
    pub count: u64,
    /// Whether any of the slices counted never ends.
    pub has_unfinished: bool,
}

#[derive(Clone, Copy)]
struct Strand {
    at: u32,
    /// The call whose time it carries.
    source: u32,
}

struct Bundle {
    name: NameId,
    total_ns: i64,
    count: u64,
    has_unfinished: bool,
}

impl CallTree {
    /// The boxes from the top one down the path `focus`, then those below, row by row and widest first. The path is
    /// followed as far as it exists; the index of its last box comes with them.
    pub async fn flame(&self, direction: Direction, focus: &[NameId], pace: &Pace) -> (Vec<FlameBox>, usize) {
        let total_ns = -self.calls[ROOT as usize].self_ns.max(-i64::MAX);
        let mut boxes = vec![FlameBox { total_ns, ..FlameBox::default() }];
        let mut waiting = VecDeque::from([(0, vec![Strand { at: ROOT, source: ROOT }])]);
        let (mut focused, mut unpaused) = (0, 0);
        while let Some((index, strands)) = waiting.pop_front() {
            let strands = self.advance(direction, &strands);
            let bundles = self.bundle(direction, &strands, &mut unpaused, pace).await;
            let above = &mut boxes[index];
            above.self_ns = bundles.iter().fold(above.total_ns, |rest, bundle| (rest - bundle.total_ns).max(0));
            let above = *above;

            let on_path = focus.get(index).filter(|_| index == focused);
            let next = bundles.iter().position(|bundle| Some(&bundle.name) == on_path);
            let narrowest_ns = (boxes[focused].total_ns / NARROWEST).max(1);
            let mut shown: Vec<_> = match next {
                Some(next) => vec![&bundles[next]],
                None if above.depth - focused as u32 >= MAX_ROWS => Vec::new(),
                None => bundles.iter().filter(|bundle| bundle.total_ns >= narrowest_ns).collect(),
            };
            sort::by_numbers(&mut shown, |bundle| (!bundle.total_ns, bundle.name.0.into()));
            shown.truncate((focused + MAX_BOXES).saturating_sub(boxes.len()));
            focused += usize::from(next.is_some());

            let (mut slot_by_name, mut offset_ns) = (HashMap::new(), above.offset_ns);
            for &Bundle { name, total_ns, count, has_unfinished } in shown {
                slot_by_name.insert(name, waiting.len() as u32);
                waiting.push_back((boxes.len(), Vec::new()));
                let (parent, depth) = (index as u32, above.depth + 1);
                boxes.push(FlameBox { name, parent, depth, offset_ns, total_ns, self_ns: 0, count, has_unfinished });
                offset_ns = offset_ns.saturating_add(total_ns);
            }
            for strand in strands {
                if let Some(&slot) = slot_by_name.get(&self.calls[strand.at as usize].name) {
                    waiting[slot as usize].1.push(strand);
                }
            }
        }
        (boxes, focused)
    }

    fn advance(&self, direction: Direction, strands: &[Strand]) -> Vec<Strand> {
        let own = |call| Strand { at: call, source: call };
        let some = |call: u32| (call != ROOT).then_some(call);
        match (direction, strands[0].at) {
            (Direction::TopDown, at) => {
                let first = some(self.calls[at as usize].first_child);
                std::iter::successors(first, |&call| some(self.calls[call as usize].next_sibling)).map(own).collect()
            }
            (Direction::BottomUp, ROOT) => (1..self.calls.len() as u32).map(own).collect(),
            (Direction::BottomUp, _) => {
                let caller =
                    |strand: &Strand| Some(Strand { at: some(self.calls[strand.at as usize].parent)?, ..*strand });
                strands.iter().filter_map(caller).collect()
            }
        }
    }

    async fn bundle(&self, direction: Direction, strands: &[Strand], unpaused: &mut usize, pace: &Pace) -> Vec<Bundle> {
        let (mut bundles, mut slot_by_name) = (Vec::new(), HashMap::new());
        for strand in strands {
            let (name, source) = (self.calls[strand.at as usize].name, &self.calls[strand.source as usize]);
            let slot = *slot_by_name.entry(name).or_insert_with(|| {
                bundles.push(Bundle { name, total_ns: 0, count: 0, has_unfinished: false });
                bundles.len() as u32 - 1
            });
            let bundle = &mut bundles[slot as usize];
            let weight_ns = if direction == Direction::TopDown { source.total_ns } else { source.self_ns.max(0) };
            bundle.total_ns = bundle.total_ns.saturating_add(weight_ns);
            bundle.count += source.count;
            bundle.has_unfinished |= source.has_unfinished;
            *unpaused += 1;
            if unpaused.is_multiple_of(STRANDS_PER_PAUSE) {
                *unpaused = 0;
                pace.pause(1.0).await;
            }
        }
        bundles
    }
}
