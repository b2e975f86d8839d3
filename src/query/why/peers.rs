//! The occurrences that one is compared with, and what is typical of them.

use hashbrown::HashMap;

use super::keys::{Key, Keys};
use super::occurrence::Occurrence;
use super::place::reference;
use super::weigh::{Node, Scale, Sum};
use crate::base::memory;
use crate::query::prelude::*;
use crate::timeline::analysis::{LaneId, Listed, SliceSet};
use crate::timeline::{PageTask, Slice, SliceRef, Timeline};

/// Fewer take too little memory to ask for.
const PEERS_PER_CHECK: usize = 1 << 16;

/// A median of fewer is one peer's chance.
const LEAST_READ: u64 = 3;

/// Keeping a peer's sum costs as much as passing over this many slices in a page.
const KEPT_SUM_COST: u64 = 4;

#[derive(Clone, Copy)]
pub struct Peer {
    pub slice: SliceRef,
    pub start_ns: i64,
    pub duration_ns: i64,
}

impl Peer {
    pub fn of(lane: LaneId, slice: &Slice) -> Self {
        Self { slice: reference(lane, slice), start_ns: slice.start_ns, duration_ns: slice.duration_ns() }
    }

    pub fn listed(&self, timeline: &Timeline) -> Option<Listed> {
        let lane = LaneId { track: self.slice.track, lane: self.slice.lane };
        timeline.slice(self.slice).map(|slice| Listed { lane, slice })
    }
}

/// The finished slices whose name has a key. `look` is shown each, finished or not, and may refuse it.
pub async fn find(
    slices: &SliceSet<'_>,
    keys: &Keys,
    key: Key,
    pace: &Pace,
    look: &mut dyn FnMut(LaneId, &Slice) -> bool,
) -> Result<Vec<Peer>> {
    let (mut peers, mut room) = (Vec::new(), Ok(()));
    let scan = &mut |lane: LaneId, task: &PageTask| {
        if peers.len() >= PEERS_PER_CHECK && room.is_ok() {
            room = memory::need(2 * size_of_val(&peers[..]) as u64);
        }
        task.for_each_noting(
            |_| (),
            |slice, _, _| {
                if keys.of_slice(slice.label, false) == key && room.is_ok() && look(lane, slice) {
                    peers.extend((!slice.unfinished).then(|| Peer::of(lane, slice)));
                }
            },
        );
    };
    slices.scan(pace, scan).await;
    room.map(|()| peers)
}

/// The lower middle one of `values` and `zeros` more.
pub fn median(values: &mut [i64], zeros: usize) -> i64 {
    let rank = ((values.len() + zeros).saturating_sub(1) / 2).checked_sub(zeros).filter(|_| !values.is_empty());
    rank.map_or(0, |rank| *values.select_nth_unstable(rank).1)
}

/// The first of those whose length is the median.
pub fn typical(peers: &[Peer]) -> Option<Peer> {
    let median_ns = median(&mut Vec::from_iter(peers.iter().map(|peer| peer.duration_ns)), 0);
    peers.iter().find(|peer| peer.duration_ns == median_ns).copied()
}

#[derive(Clone, Copy, Default)]
pub struct Usual {
    pub ns: i64,
    pub count: u64,
}

/// Medians over the peers, in which one that lacks a key or a node counts as 0.
#[derive(Default)]
pub struct Baseline {
    /// `None` without peers.
    pub typical: Option<Peer>,
    pub peers: u64,
    pub peers_read: u64,
    by_key: HashMap<u32, Usual>,
    by_node: HashMap<u32, Usual>,
}

/// The times and counts of those peers that have any.
type Columns = HashMap<u32, [Vec<i64>; 2]>;

impl Baseline {
    /// Reads peers from all over the list until they have cost `budget`.
    pub async fn new(scale: &mut Scale<'_>, peers: &[Peer], budget: u64, pace: &Pace) -> Result<Self> {
        let (mut by_key, mut by_node, mut read) = (Columns::new(), Columns::new(), 0);
        let (trace, until) = (scale.trace, scale.allowance(budget));
        for index in scattered(peers.len()) {
            if scale.cost >= until && read >= LEAST_READ {
                break;
            }
            let weights = scale.weigh(&Occurrence::new(trace, peers[index].into()), pace).await?;
            for (columns, sums) in [(&mut by_key, weights.by_key), (&mut by_node, weights.by_node)] {
                scale.cost += sums.len() as u64 * KEPT_SUM_COST;
                for (id, Sum { ns, count, .. }) in sums {
                    let [times, counts] = columns.entry(id).or_default();
                    times.push(ns);
                    counts.push(count.into());
                }
            }
            read += 1;
        }
        let medians = |columns: Columns| {
            let usual = |(id, mut column): (u32, [Vec<i64>; 2])| {
                let zeros = read as usize - column[0].len();
                let [ns, count] = column.each_mut().map(|values| median(values, zeros));
                (ns > 0 || count > 0).then_some((id, Usual { ns, count: count as u64 }))
            };
            columns.into_iter().filter_map(usual).collect()
        };
        let (by_key, by_node) = (medians(by_key), medians(by_node));
        Ok(Self { typical: typical(peers), peers: peers.len() as u64, peers_read: read, by_key, by_node })
    }

    pub fn typical_ns(&self) -> Option<i64> {
        self.typical.map(|peer| peer.duration_ns)
    }

    pub fn of_key(&self, key: Key) -> Usual {
        self.by_key.get(&key).copied().unwrap_or_default()
    }

    pub fn of_node(&self, node: Node) -> Usual {
        self.by_node.get(&node).copied().unwrap_or_default()
    }
}

/// Each number below `count` once. Steps of the golden ratio spread any first few evenly, and keep in step with no
/// rhythm of the program.
fn scattered(count: usize) -> impl Iterator<Item = usize> {
    let is_coprime = |&step: &u64| {
        let (mut a, mut b) = (step, count as u64);
        while b > 0 {
            (a, b) = (b, a % b);
        }
        a == 1
    };
    let step = ((count as f64 * 0.618_034) as u64..).find(is_coprime).unwrap_or(1);
    (0..count as u64).map(move |turn| (turn * step % count as u64) as usize)
}
