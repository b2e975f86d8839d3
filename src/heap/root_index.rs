//! Address ranges that are registered and unregistered over time, and which of them held a slot at a given moment.
//!
//! The ranges' bounds cut the address space into pieces, the leaves of a segment tree. Each range is filed under the
//! O(log n) nodes that tile it, and each node keeps its history: after every event, the range that answers for it. A
//! look-up climbs from a leaf and searches the history of each node that has one, which is a single node unless ranges
//! overlap.

use hashbrown::HashMap;

use super::by_weight;
use super::column::held;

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

    pub fn held_bytes(&self) -> u64 {
        held(&self.ranges) + held(&self.events)
    }

    pub fn finish(self) -> RootIndex<T> {
        let Self { mut ranges, mut events } = self;
        if !events.is_sorted_by_key(|event| event.0) {
            events = by_weight(&events, |event| !event.0);
        }
        let mut changes = Vec::new();
        let mut open = HashMap::new();
        for (time_ns, start, registered) in events {
            if let Some(range) = open.remove(&start) {
                let closed: &mut RootRange<T> = &mut ranges[range as usize];
                closed.until_ns = Some(time_ns);
                changes.push(Change { time_ns, range, opens: false });
            }
            if let Some(range) = registered {
                open.insert(start, range);
                changes.push(Change { time_ns, range, opens: true });
            }
        }
        let extents: Vec<_> =
            ranges.iter().map(|range| [range.start, range.start.saturating_add(range.size)]).collect();
        RootIndex { tree: Tree::new(&extents, changes), ranges }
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

impl Tree {
    fn new(extents: &[[u64; 2]], changes: Vec<Change>) -> Self {
        let mut bounds = extents.as_flattened().to_vec();
        bounds.sort_unstable();
        bounds.dedup();
        let leaves = bounds.len();
        let each_node = |change: &Change, visit: &mut dyn FnMut(usize)| {
            let leaf = |address| leaves + bounds.partition_point(|&bound| bound < address);
            let [mut left, mut right] = extents[change.range as usize].map(leaf);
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
        changes.iter().for_each(|change| each_node(change, &mut |node| first_entry[node] += 1));
        (1..first_entry.len()).for_each(|node| first_entry[node] += first_entry[node - 1]);
        let mut history = vec![(0, 0); first_entry[2 * leaves]];
        let mut closed_by = vec![u32::MAX; extents.len()];
        for (index, change) in changes.iter().enumerate().rev() {
            if !change.opens {
                closed_by[change.range as usize] = index as u32;
            }
            each_node(change, &mut |node| {
                first_entry[node] -= 1;
                history[first_entry[node]].0 = index as u32;
            });
        }

        let mut opened: Vec<u32> = Vec::new();
        for node in first_entry.windows(2) {
            opened.clear();
            for (now, answer) in &mut history[node[0]..node[1]] {
                if changes[*now as usize].opens {
                    opened.push(*now);
                }
                while opened.pop_if(|top| closed_by[changes[*top as usize].range as usize] <= *now).is_some() {}
                *answer = opened.last().copied().unwrap_or(*now);
            }
        }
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
