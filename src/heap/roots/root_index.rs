//! Address ranges that are registered and unregistered over time, and which of them held a slot at a given moment.
//!
//! The ranges' bounds cut the address space into pieces, the leaves of a segment tree. Each range is filed under the
//! O(log n) nodes that tile it, and each node keeps its history: after every event, the range that answers for it. A
//! look-up climbs from a leaf and searches the history of each node that has one, which is a single node unless ranges
//! overlap.

use hashbrown::HashMap;

use crate::base::sort;
use crate::base::steps::{Pace, in_chunks, in_chunks_backward};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RootRange<T> {
    pub start: u64,
    pub size: u64,
    pub from_ns: i64,
    /// `None` if it is never unregistered.
    pub until_ns: Option<i64>,
    /// Whatever names the range.
    pub data: T,
}

/// Gathers events in any order. Those of equal time count in the order of the calls.
pub struct RootIndexBuilder<T> {
    ranges: Vec<RootRange<T>>,
    /// Time, start, and for a registration the range.
    events: Vec<(i64, u64, Option<u32>)>,
}

impl<T> Default for RootIndexBuilder<T> {
    fn default() -> Self {
        Self { ranges: Vec::new(), events: Vec::new() }
    }
}

impl<T> RootIndexBuilder<T> {
    /// A range that is still registered at the same start ends here: its unregistration was lost.
    pub fn register(&mut self, time_ns: i64, start: u64, size: u64, data: T) {
        self.events.push((time_ns, start, Some(self.ranges.len() as u32)));
        self.ranges.push(RootRange { start, size, from_ns: time_ns, until_ns: None, data });
    }

    /// An unknown start is ignored.
    pub fn unregister(&mut self, time_ns: i64, start: u64) {
        self.events.push((time_ns, start, None));
    }

    pub async fn finish(self, pace: &Pace) -> RootIndex<T> {
        let Self { mut ranges, mut events } = self;
        sort::in_steps(&mut events, |a, b| a.0.cmp(&b.0), &pace.part(0.0, 0.1)).await;
        let (mut changes, mut extents, mut open) = (Vec::new(), vec![[0; 2]; ranges.len()], HashMap::new());
        in_chunks(events.len(), &pace.part(0.1, 0.2), &mut |chunk| {
            for &(time_ns, start, registered) in &events[chunk] {
                if let Some(range) = open.remove(&start) {
                    let closed: &mut RootRange<T> = &mut ranges[range as usize];
                    closed.until_ns = Some(time_ns);
                    changes.push(Change { time_ns, range, opens: false });
                }
                if let Some(range) = registered {
                    open.insert(start, range);
                    extents[range as usize] = [start, start.saturating_add(ranges[range as usize].size)];
                    changes.push(Change { time_ns, range, opens: true });
                }
            }
        })
        .await;
        drop((events, open));
        RootIndex { tree: Tree::new(extents, changes, &pace.part(0.2, 1.0)).await, ranges }
    }
}

pub struct RootIndex<T> {
    ranges: Vec<RootRange<T>>,
    tree: Tree,
}

/// The answer of [`RootIndex::find`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RangeMatch {
    /// An index into [`RootIndex::ranges`].
    pub range: usize,
    /// The range had been unregistered by then.
    pub closed: bool,
}

impl<T> RootIndex<T> {
    /// In the order of the calls to `register`.
    pub fn ranges(&self) -> &[RootRange<T>] {
        &self.ranges
    }

    /// The newest range that was registered over `slot` at that time; failing that, the one unregistered last.
    pub fn find(&self, slot: u64, time_ns: i64) -> Option<RangeMatch> {
        self.tree.find(slot, time_ns).map(|change| RangeMatch { range: change.range as usize, closed: !change.opens })
    }
}

#[derive(Clone, Copy)]
struct Change {
    time_ns: i64,
    range: u32,
    opens: bool,
}

struct Tree {
    bounds: Vec<u64>,
    /// In order of time.
    changes: Vec<Change>,
    first_entry: Vec<usize>,
    /// A change that concerns the node, and the change that answers for the node from then on.
    history: Vec<(u32, u32)>,
}

/// The distinct bounds in order, and for each extent the leaves that it spans.
async fn cut_into_leaves(extents: Vec<[u64; 2]>, pace: &Pace) -> (Vec<u64>, Vec<[usize; 2]>) {
    let mut ends: Vec<(u64, usize)> = extents.into_flattened().into_iter().zip(0..).collect();
    sort::in_steps(&mut ends, |a, b| a.0.cmp(&b.0), &pace.part(0.0, 0.9)).await;
    let (mut bounds, mut spans) = (Vec::new(), vec![[0; 2]; ends.len() / 2]);
    in_chunks(ends.len(), &pace.part(0.9, 1.0), &mut |chunk| {
        for &(address, end) in &ends[chunk] {
            if bounds.last() != Some(&address) {
                bounds.push(address);
            }
            spans[end / 2][end % 2] = bounds.len() - 1;
        }
    })
    .await;
    (bounds, spans)
}

impl Tree {
    async fn new(extents: Vec<[u64; 2]>, changes: Vec<Change>, pace: &Pace) -> Self {
        let (bounds, spans) = cut_into_leaves(extents, &pace.part(0.0, 0.3)).await;
        let leaves = bounds.len();
        let each_node = |change: &Change, visit: &mut dyn FnMut(usize)| {
            let [mut left, mut right] = spans[change.range as usize].map(|leaf| leaves + leaf);
            while left < right {
                if left % 2 == 1 {
                    visit(left);
                }
                if right % 2 == 1 {
                    visit(right - 1);
                }
                (left, right) = (left.div_ceil(2), right / 2);
            }
        };

        let mut first_entry = vec![0; 2 * leaves + 1];
        in_chunks(changes.len(), &pace.part(0.3, 0.5), &mut |chunk| {
            changes[chunk].iter().for_each(|change| each_node(change, &mut |node| first_entry[node] += 1));
        })
        .await;
        (1..first_entry.len()).for_each(|node| first_entry[node] += first_entry[node - 1]);
        let mut history = vec![(0, 0); first_entry[2 * leaves]];
        let mut closed_by = vec![u32::MAX; spans.len()];
        in_chunks_backward(changes.len(), &pace.part(0.5, 0.8), &mut |chunk| {
            for (index, change) in chunk.rev().map(|index| (index as u32, &changes[index])) {
                if !change.opens {
                    closed_by[change.range as usize] = index;
                }
                each_node(change, &mut |node| {
                    first_entry[node] -= 1;
                    history[first_entry[node]].0 = index;
                });
            }
        })
        .await;

        let (mut node, mut opened) = (0, Vec::<u32>::new());
        in_chunks(history.len(), &pace.part(0.8, 1.0), &mut |chunk| {
            for entry in chunk {
                while first_entry[node + 1] <= entry {
                    node += 1;
                    opened.clear();
                }
                let (now, answer) = &mut history[entry];
                if changes[*now as usize].opens {
                    opened.push(*now);
                }
                while opened.pop_if(|top| closed_by[changes[*top as usize].range as usize] <= *now).is_some() {}
                *answer = opened.last().copied().unwrap_or(*now);
            }
        })
        .await;
        Self { bounds, changes, first_entry, history }
    }

    fn find(&self, slot: u64, time_ns: i64) -> Option<Change> {
        let leaf = self.bounds.len() + self.bounds.partition_point(|&bound| bound <= slot).checked_sub(1)?;
        let happened = self.changes.partition_point(|change| change.time_ns <= time_ns) as u32;
        let answers = std::iter::successors(Some(leaf), |&node| (node > 1).then_some(node / 2)).filter_map(|node| {
            let history = &self.history[self.first_entry[node]..self.first_entry[node + 1]];
            history[..history.partition_point(|entry| entry.0 < happened)].last().map(|entry| entry.1 as usize)
        });
        answers.max_by_key(|&change| (self.changes[change].opens, change)).map(|change| self.changes[change])
    }
}
