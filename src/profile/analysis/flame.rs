//! The boxes of a flame graph. Keys that are too narrow to see share a box.
//!
//! The inverted tree can be the square of the call tree's size, so it is never built. A box is instead a list of
//! strands, each a weight that stands at one node. Going down a row moves every strand to its node's children (top
//! down) or to its caller (bottom up), and groups them by key.

use std::collections::VecDeque;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::{Weight, Weighted};
use crate::base::sort;
use crate::base::steps::{CHUNK, Pace};
use crate::profile::ROOT;

/// A box is at least this fraction of the focused one.
const NARROWEST: f64 = 4000.0;

/// A merged box takes keys until it is this fraction of the focused one: wide enough for a label and a click, and narrow
/// enough that two zooms reach any one of a million keys.
const MERGED_WIDTH: f64 = 20.0;

/// Rows below the focused box.
const MAX_ROWS: u32 = 512;

const MAX_BOXES: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Outermost calls first, then what they called.
    TopDown,
    /// Keys by their own weight first, then who called them.
    BottomUp,
}

/// Which of the boxes below another one is.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize, Tsify)]
#[serde(untagged)]
pub enum FocusStep {
    /// The widest of that name.
    Name(String),
    Key(u32),
    /// The keys from one rank up to another, the widest being 0. They appear below it once it is on the focused path.
    Merged([u32; 2]),
}

#[derive(Clone, Copy)]
pub struct Naming<'a> {
    pub name_of: &'a dyn Fn(u32) -> &'a str,
    pub is_sought: &'a dyn Fn(u32) -> bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FlameBox {
    /// `None` for the first box, which stands for everything, and for merged ones.
    pub key: Option<u32>,
    /// For a merged box, those of its keys.
    pub ranks: Option<[u32; 2]>,
    /// The index of the box above it. The first box names itself.
    pub parent: u32,
    pub depth: u32,
    /// From the focused box's left edge.
    pub offset: f64,
    pub width: f64,
    pub total: Weight,
    /// Of the stacks that end at its keys.
    pub own: Weight,
    /// Whether one of its keys is sought.
    pub found: bool,
}

#[derive(Clone, Copy)]
struct Strand {
    at: u32,
    /// The node whose weight it carries.
    source: u32,
}

/// The strands of one key.
#[derive(Clone, Copy, Default)]
struct Bundle {
    key: u32,
    width: f64,
    total: Weight,
    own: Weight,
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

/// The keys of a box, with their ranks if it is a merged one.
type Members<'a> = (&'a [Bundle], Option<[u32; 2]>);

impl Weighted {
    /// The boxes from the top one down the path `focus`, then those below, row by row and widest first. The path is
    /// followed as far as it exists; the index of its last box comes with them.
    pub async fn flame(
        &self,
        direction: Direction,
        focus: &[FocusStep],
        naming: Naming<'_>,
        pace: &Pace,
    ) -> (Vec<FlameBox>, usize) {
        let (width, total, own) = (self.widths[0], self.totals[0], self.own[0]);
        let mut boxes = vec![FlameBox { width, total, own, ..FlameBox::default() }];
        let mut waiting = VecDeque::from([(0, vec![Strand { at: ROOT, source: ROOT }])]);
        let (mut focused, mut effort) = (0, Effort { pace, pieces: 0 });
        while let Some((index, strands)) = waiting.pop_front() {
            let above = boxes[index];
            let strands = if above.ranks.is_some() { strands } else { self.advance(direction, &strands) };
            let bundles = self.bundle(direction, &strands, &mut effort).await;
            let next = focus.get(index).filter(|_| index == focused).and_then(|step| follow(step, &bundles, naming));
            let mut below = match next {
                Some(next) => vec![next],
                None if above.depth - focused as u32 >= MAX_ROWS => Vec::new(),
                None => divide(&bundles, boxes[focused].width),
            };
            below.truncate((focused + MAX_BOXES).saturating_sub(boxes.len()));
            focused += usize::from(next.is_some());

            let (mut slot_by_key, mut offset) = (HashMap::new(), above.offset);
            for (members, ranks) in below {
                let (key, parent, depth) = (ranks.is_none().then(|| members[0].key), index as u32, above.depth + 1);
                let mut new = FlameBox { key, ranks, parent, depth, offset, ..FlameBox::default() };
                let slot = (next.is_some() || key.is_some()).then_some(waiting.len() as u32);
                waiting.extend(slot.map(|_| (boxes.len(), Vec::new())));
                for member in members {
                    slot_by_key.extend(slot.map(|slot| (member.key, slot)));
                    new.width += member.width;
                    new.total += member.total;
                    new.own += member.own;
                    new.found = new.found || (naming.is_sought)(member.key);
                    effort.spend().await;
                }
                offset += new.width;
                boxes.push(new);
            }
            for strand in strands {
                if let Some(&slot) = slot_by_key.get(&self.tree.key(strand.at)) {
                    waiting[slot as usize].1.push(strand);
                }
            }
        }
        (boxes, focused)
    }

    fn advance(&self, direction: Direction, strands: &[Strand]) -> Vec<Strand> {
        let from = |node| Strand { at: node, source: node };
        match (direction, strands[0].at) {
            (Direction::TopDown, at) => {
                self.tree.children(at).filter(|&node| self.widths[node as usize] > 0.0).map(from).collect()
            }
            (Direction::BottomUp, ROOT) => {
                // A slice with no time of its own is counted all the same.
                let counts = |&node: &u32| self.own[node as usize] != Weight::default();
                (1..self.tree.count() as u32).filter(counts).map(from).collect()
            }
            (Direction::BottomUp, _) => {
                let callers = strands.iter().map(|strand| Strand { at: self.tree.parent(strand.at), ..*strand });
                callers.filter(|strand| strand.at != ROOT).collect()
            }
        }
    }

    /// Widest first.
    async fn bundle(&self, direction: Direction, strands: &[Strand], effort: &mut Effort<'_>) -> Vec<Bundle> {
        let (mut bundles, mut slot_by_key) = (Vec::new(), HashMap::new());
        for &Strand { at, source } in strands {
            let (key, source) = (self.tree.key(at), source as usize);
            let slot = *slot_by_key.entry(key).or_insert_with(|| {
                bundles.push(Bundle { key, ..Bundle::default() });
                bundles.len() as u32 - 1
            });
            let own = self.own[source];
            let (width, total, own) = match direction {
                Direction::TopDown => (self.widths[source], self.totals[source], own),
                Direction::BottomUp if self.tree.parent(at) == ROOT => (own.width(), own, own),
                Direction::BottomUp => (own.width(), own, Weight::default()),
            };
            let bundle = &mut bundles[slot as usize];
            bundle.width += width;
            bundle.total += total;
            bundle.own += own;
            effort.spend().await;
        }
        drop(slot_by_key);
        let order = |a: &Bundle, b: &Bundle| b.width.total_cmp(&a.width).then(a.key.cmp(&b.key));
        sort::in_steps(&mut bundles, order, &effort.pace.part(1.0, 1.0)).await;
        bundles.truncate(bundles.partition_point(|bundle| bundle.width > 0.0));
        bundles
    }
}

/// The box that a step of the focused path leads to.
fn follow<'a>(step: &FocusStep, bundles: &'a [Bundle], naming: Naming) -> Option<Members<'a>> {
    let found = match *step {
        FocusStep::Name(ref name) => bundles.iter().find(|bundle| (naming.name_of)(bundle.key) == name),
        FocusStep::Key(key) => bundles.iter().find(|bundle| bundle.key == key),
        FocusStep::Merged([first, end]) => {
            return Some((bundles.get(first as usize..end as usize).filter(|_| first < end)?, Some([first, end])));
        }
    };
    found.map(|bundle| (std::slice::from_ref(bundle), None))
}

/// The boxes of a row, when `whole` fills the width.
fn divide(bundles: &[Bundle], whole: f64) -> Vec<Members<'_>> {
    let (narrowest, mut boxes, mut first, mut merged) = (whole / NARROWEST, Vec::new(), 0, 0.0);
    for (bundle, end) in bundles.iter().zip(1..) {
        merged += bundle.width;
        let is_wide = bundle.width >= narrowest;
        if is_wide || merged >= if end == bundles.len() { narrowest } else { whole / MERGED_WIDTH } {
            boxes.push((&bundles[first..end], (!is_wide).then_some([first as u32, end as u32])));
            (first, merged) = (end, 0.0);
        }
    }
    boxes
}
