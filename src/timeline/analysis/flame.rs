//! The boxes of a flame graph. Names that are too narrow to see share a box.
//!
//! The inverted tree can be the square of the call tree's size, so it is never built. A box is instead a list of
//! strands, each a weight that stands at one call. Going down a row moves every strand to its call's children (top
//! down) or to its caller (bottom up), and groups them by name.

use std::cmp::Reverse;
use std::collections::VecDeque;

use hashbrown::HashMap;

use super::CallTree;
use super::call_tree::ROOT;
use crate::base::names::NameId;
use crate::base::sort;
use crate::base::steps::{CHUNK, Pace};

/// A box is at least this fraction of the focused one.
const NARROWEST: i64 = 4000;

/// A merged box takes names until it is this fraction of the focused one: wide enough for a label and a click, and
/// narrow enough that three zooms reach any one of a million names.
const MERGED_WIDTH: i64 = 20;

/// Rows below the focused box.
const MAX_ROWS: u32 = 512;

const MAX_BOXES: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Outermost slices first, then what they called.
    TopDown,
    /// Names by their self time first, then who called them.
    BottomUp,
}

/// Which of the boxes below another one is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FlameStep {
    Name(NameId),
    /// The names from one rank up to another, the widest being 0. They appear below it once it is on the focused path.
    Merged(u32, u32),
}

impl Default for FlameStep {
    fn default() -> Self {
        Self::Name(NameId::EMPTY)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FlameBox {
    pub step: FlameStep,
    /// The index of the box above it. The first box, which stands for everything, names itself.
    pub parent: u32,
    pub depth: u32,
    /// From the focused box's left edge.
    pub offset_ns: i64,
    pub total_ns: i64,
    /// The part with no box below it, however narrow. A merged box has none.
    pub self_ns: i64,
    /// Bottom up, the calls of the first row's name that came this way.
    pub count: u64,
    /// Whether any of the slices counted never ends.
    pub has_unfinished: bool,
    /// Whether its name, or one of its names, is sought.
    pub found: bool,
}

#[derive(Clone, Copy)]
struct Strand {
    at: u32,
    /// The call whose time it carries.
    source: u32,
}

#[derive(Clone, Copy)]
struct Bundle {
    name: NameId,
    total_ns: i64,
    count: u64,
    has_unfinished: bool,
}

/// Pauses after every so many small pieces of work.
struct Effort<'a> {
    pace: &'a Pace,
    pieces: usize,
}

impl Effort<'_> {
    async fn spend(&mut self) {
        self.pieces += 1;
        if self.pieces.is_multiple_of(CHUNK) {
            self.pace.pause(1.0).await;
        }
    }
}

impl CallTree {
    /// The boxes from the top one down the path `focus`, then those below, row by row and widest first. The path is
    /// followed as far as it exists; the index of its last box comes with them.
    pub async fn flame(
        &self,
        direction: Direction,
        focus: &[FlameStep],
        is_sought: &dyn Fn(NameId) -> bool,
        pace: &Pace,
    ) -> (Vec<FlameBox>, usize) {
        let total_ns = -self.calls[ROOT as usize].self_ns.max(-i64::MAX);
        let mut boxes = vec![FlameBox { total_ns, ..FlameBox::default() }];
        let mut waiting = VecDeque::from([(0, vec![Strand { at: ROOT, source: ROOT }])]);
        let (mut focused, mut effort) = (0, Effort { pace, pieces: 0 });
        while let Some((index, strands)) = waiting.pop_front() {
            let above = &mut boxes[index];
            let strands = if let FlameStep::Name(_) = above.step { self.advance(direction, &strands) } else { strands };
            let bundles = self.bundle(direction, &strands, &mut effort).await;
            above.self_ns = bundles.iter().fold(above.total_ns, |rest, bundle| (rest - bundle.total_ns).max(0));
            let above = *above;

            let next = focus.get(index).filter(|_| index == focused).and_then(|&step| follow(step, &bundles));
            let mut shown = match next {
                Some(next) => vec![next],
                None if above.depth - focused as u32 >= MAX_ROWS => Vec::new(),
                None => divide(&bundles, boxes[focused].total_ns),
            };
            shown.truncate((focused + MAX_BOXES).saturating_sub(boxes.len()));
            focused += usize::from(next.is_some());

            let (mut slot_by_name, mut offset_ns) = (HashMap::new(), above.offset_ns);
            for (step, members) in shown {
                let (parent, depth) = (index as u32, above.depth + 1);
                let mut new = FlameBox { step, parent, depth, offset_ns, ..FlameBox::default() };
                let slot = (next.is_some() || matches!(step, FlameStep::Name(_))).then_some(waiting.len());
                waiting.extend(slot.map(|_| (boxes.len(), Vec::new())));
                for member in members {
                    slot_by_name.extend(slot.map(|slot| (member.name, slot as u32)));
                    new.total_ns = new.total_ns.saturating_add(member.total_ns);
                    new.count += member.count;
                    new.has_unfinished |= member.has_unfinished;
                    new.found = new.found || is_sought(member.name);
                    effort.spend().await;
                }
                offset_ns = offset_ns.saturating_add(new.total_ns);
                boxes.push(new);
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

    /// Widest first.
    async fn bundle(&self, direction: Direction, strands: &[Strand], effort: &mut Effort<'_>) -> Vec<Bundle> {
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
            effort.spend().await;
        }
        drop(slot_by_name);
        let key = |bundle: &Bundle| (Reverse(bundle.total_ns), bundle.name);
        sort::in_steps(&mut bundles, |a, b| key(a).cmp(&key(b)), &effort.pace.part(1.0, 1.0)).await;
        bundles
    }
}

/// The box that a step of the focused path leads to, with its names.
fn follow(step: FlameStep, bundles: &[Bundle]) -> Option<(FlameStep, &[Bundle])> {
    let members = match step {
        FlameStep::Name(name) => std::slice::from_ref(bundles.iter().find(|bundle| bundle.name == name)?),
        FlameStep::Merged(first, end) => bundles.get(first as usize..end as usize)?,
    };
    (!members.is_empty()).then_some((step, members))
}

/// The boxes of a row, each with its names, when `whole_ns` fills the width.
fn divide(bundles: &[Bundle], whole_ns: i64) -> Vec<(FlameStep, &[Bundle])> {
    let narrowest_ns = (whole_ns / NARROWEST).max(1);
    let (mut boxes, mut first, mut merged_ns) = (Vec::new(), 0, 0i64);
    let timed = bundles.partition_point(|bundle| bundle.total_ns > 0);
    for (bundle, end) in bundles[..timed].iter().zip(1..) {
        merged_ns = merged_ns.saturating_add(bundle.total_ns);
        let step = if bundle.total_ns >= narrowest_ns {
            FlameStep::Name(bundle.name)
        } else if merged_ns >= if end == timed { narrowest_ns } else { whole_ns / MERGED_WIDTH } {
            FlameStep::Merged(first as u32, end as u32)
        } else {
            continue;
        };
        boxes.push((step, &bundles[first..end]));
        (first, merged_ns) = (end, 0);
    }
    boxes
}
