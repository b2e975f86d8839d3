//! Caches of soft references: no leak, since the collector empties them when it must, but they can fill a heap.

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;

use super::matching::Grouped;
use super::row::{Leak, LeakMembers};
use super::weigh::LeakKind;
use crate::base::steps::{Pace, in_chunks};
use crate::heap::{EdgeKind, Reach, Tally, by_weight};

/// A soft cache gets a row from one part in this many of the live heap. A runtime has small ones of its own.
const NOTABLE_PART: u64 = 20;

/// The members of a row are the references, and its bytes those of their referents.
pub(super) async fn soft_caches(
    Grouped { heap, groups }: Grouped<'_>,
    live_bytes: u64,
    pace: &Pace,
) -> Vec<(usize, Leak)> {
    let is_notable = |bytes: u64| bytes > live_bytes / NOTABLE_PART;
    let (mut by_group, mut met) = (HashMap::<usize, Tally>::new(), FixedBitSet::new());
    in_chunks(if is_notable(heap.census().weak.bytes) { heap.edge_count() } else { 0 }, pace, &mut |edges| {
        for edge in edges.map(|edge| edge as u32).filter(|&edge| heap.edge(edge).kind() == EdgeKind::Soft) {
            let (reference, referent) = (heap.source(edge), heap.edge(edge).target());
            met.grow(heap.node_count());
            let is_soft = heap.reach(reference) == Some(Reach::Strong) && heap.reach(referent) == Some(Reach::Weak);
            if let Some(group) = groups.member_of(reference).filter(|_| is_soft && !met.put(referent.index())) {
                by_group.entry(group).or_default().add(Tally { count: 1, bytes: heap.kept_bytes(referent) });
            }
        }
    })
    .await;
    let mut caches: Vec<_> = by_group.into_iter().filter(|(_, tally)| is_notable(tally.bytes)).collect();
    caches = by_weight(&caches, |&(group, _)| -(group as i64));
    let row = |(group, tally): (usize, Tally)| {
        let (members, example) = (LeakMembers::Groups(vec![group]), groups.list[group].example);
        (group, Leak::new(LeakKind::Soft, members, example, vec![tally]))
    };
    caches.into_iter().map(row).collect()
}
