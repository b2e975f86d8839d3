//! The boxes of a flame graph. Those too narrow to see are merged into one.
//!
//! The inverted tree can be the square of the call tree's size, so it is never built. A box is instead a list of
//! strands, each a weight that stands at one node. Going down a row moves every strand to its node's children (top
//! down) or to its caller (bottom up), and groups them by key.

use std::collections::VecDeque;

use hashbrown::HashMap;

use super::{Weight, Weighted};
use crate::base::sort;
use crate::base::steps::{CHUNK, Pace};
use crate::profile::ROOT;

/// A box is at least this fraction of the focused one.
const NARROWEST: f64 = 4000.0;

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

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FlameBox {
    /// `None` for the first box, which stands for everything, and for merged ones.
    pub key: Option<u32>,
    /// The number of keys that it stands for, if they are too narrow to be shown.
    pub merged: u32,
    /// The index of the box above it. The first box names itself.
    pub parent: u32,
    pub depth: u32,
    /// From the focused box's left edge.
    pub offset: f64,
    pub width: f64,
    pub total: Weight,
    /// The part with no box below it.
    pub own: Weight,
}

#[derive(Clone, Copy)]
struct Strand {
    at: u32,
    /// The node whose weight it carries.
    source: u32,
}

impl FlameBox {
    fn absorb(&mut self, other: Self) {
        self.width += other.width;
        self.total += other.total;
        self.own += other.own;
    }
}

impl Weighted {
    /// The boxes from the top one down the path `focus`, then those below, row by row and widest first. The path is
    /// followed as far as it exists; the index of its last box comes with them.
    pub async fn flame(&self, direction: Direction, focus: &[u32], pace: &Pace) -> (Vec<FlameBox>, usize) {
        let (width, total, own) = (self.widths[0], self.totals[0], self.own[0]);
        let mut boxes = vec![FlameBox { width, total, own, ..FlameBox::default() }];
        let mut waiting = VecDeque::from([(0, vec![Strand { at: ROOT, source: ROOT }])]);
        let (mut focused, mut unpaused) = (0, 0);
        while let Some((index, strands)) = waiting.pop_front() {
            let (above, strands) = (boxes[index], self.advance(direction, &strands));
            let mut below = self.bundle(direction, &strands, &mut unpaused, pace).await;
            let on_path = focus.get(index).filter(|_| index == focused).copied();
            let mut rest = FlameBox::default();
            if on_path.is_some() && below.iter().any(|next| next.key == on_path) {
                below.retain(|next| next.key == on_path);
                focused += 1;
            } else {
                let is_deepest = above.depth - focused as u32 >= MAX_ROWS;
                let room = if is_deepest { 0 } else { (focused + MAX_BOXES).saturating_sub(boxes.len()) };
                let narrowest = boxes[focused].width / NARROWEST;
                let mut narrow: Vec<_> = below.extract_if(.., |next| next.width < narrowest).collect();
                sort::by(&mut below, |a, b| b.width.total_cmp(&a.width).then(a.key.cmp(&b.key)));
                narrow.extend(below.drain(room.min(below.len())..));
                narrow.iter().for_each(|&next| rest.absorb(next));
                rest.merged = narrow.len() as u32;
                below.extend((rest.merged > 0 && rest.width >= narrowest).then_some(rest));
            }

            let (mut slot_by_key, mut offset) = (HashMap::new(), above.offset);
            for next in below {
                if let Some(key) = next.key {
                    slot_by_key.insert(key, waiting.len() as u32);
                    waiting.push_back((boxes.len(), Vec::new()));
                }
                boxes.push(FlameBox { parent: index as u32, depth: above.depth + 1, offset, ..next });
                offset += next.width;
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
                self.leaves().filter(|leaf| leaf.0 != ROOT).map(|leaf| from(leaf.0)).collect()
            }
            (Direction::BottomUp, _) => {
                let callers = strands.iter().map(|strand| Strand { at: self.tree.parent(strand.at), ..*strand });
                callers.filter(|strand| strand.at != ROOT).collect()
            }
        }
    }

    /// A box for each key of the strands.
    async fn bundle(
        &self,
        direction: Direction,
        strands: &[Strand],
        unpaused: &mut usize,
        pace: &Pace,
    ) -> Vec<FlameBox> {
        let (mut boxes, mut slot_by_key) = (Vec::new(), HashMap::new());
        for &Strand { at, source } in strands {
            let (key, source) = (self.tree.key(at), source as usize);
            let slot = *slot_by_key.entry(key).or_insert_with(|| {
                boxes.push(FlameBox { key: Some(key), ..FlameBox::default() });
                boxes.len() as u32 - 1
            });
            let own = self.own[source];
            let (width, total, own) = match direction {
                Direction::TopDown => (self.widths[source], self.totals[source], own),
                Direction::BottomUp if self.tree.parent(at) == ROOT => (own.width(), own, own),
                Direction::BottomUp => (own.width(), own, Weight::default()),
            };
            boxes[slot as usize].absorb(FlameBox { width, total, own, ..FlameBox::default() });
            *unpaused += 1;
            if unpaused.is_multiple_of(CHUNK) {
                pace.pause(1.0).await;
            }
        }
        boxes
    }
}
