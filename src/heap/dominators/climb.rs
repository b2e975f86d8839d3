//! From semidominators to dominators: a node's is the nearest of its parent's dominators, or the parent itself, that lies
//! at or above its semidominator.
//!
//! Climbing a step at a time is quadratic for a long list whose items are also in an index. So the walk is replayed with
//! the current node's dominators in a sorted array, which is searched. A step down cuts the array short and overwrites
//! one entry; the step back restores both.

use super::semi::Lowered;
use super::stack::SmallStack;
use super::walk::Found;
use crate::base::steps::{Pace, in_chunks};

/// Of the pair at an index: that node's dominator or, while the walk is at or below it, the entry that it overwrote.
const DOMINATOR: usize = 0;
/// The array's entry at that index.
const ENTRY: usize = 1;

/// Leaves each node's dominator as the first of its pair.
pub(super) async fn dominators(found: &mut Found, lowered: Lowered, pace: &Pace) {
    let (mut cuts, mut semidominators_left) = (SmallStack::default(), lowered.semidominators.len());
    let (mut place, mut work) = ((1, 1), 0);
    found.nodes[0] = [0; 2];
    in_chunks(2 * (found.nodes.len() - 1), pace, &mut |steps| {
        let (nodes, (mut node, mut length)) = (&mut found.nodes[..], place);
        for step in steps {
            if found.steps_down.contains(step) {
                let mut kept = length;
                if lowered.nodes.contains(node) {
                    semidominators_left -= 1;
                    let semidominator = lowered.semidominators.get(semidominators_left) as u32;
                    kept = entries_up_to(&nodes[..length], semidominator, &mut work);
                }
                cuts.push((length - kept) as u32);
                nodes[node][DOMINATOR] = std::mem::replace(&mut nodes[kept][ENTRY], node as u32);
                (node, length) = (node + 1, kept + 1);
            } else {
                let (left, dominator) = (nodes[length - 1][ENTRY] as usize, nodes[length - 2][ENTRY]);
                nodes[length - 1][ENTRY] = std::mem::replace(&mut nodes[left][DOMINATOR], dominator);
                length = length - 1 + cuts.pop().unwrap_or(0) as usize;
            }
        }
        place = (node, length);
    })
    .await;
    found.work += work;
}

/// Gallops back from the end, near which the answer mostly lies. The first entry is 0.
#[inline(always)]
fn entries_up_to(array: &[[u32; 2]], number: u32, work: &mut u64) -> usize {
    let (mut start, mut end, mut stride) = (array.len() - 1, array.len(), 1);
    while array[start][ENTRY] > number {
        (start, end, stride, *work) = (start.saturating_sub(stride), start, 2 * stride, *work + 1);
    }
    start + array[start..end].partition_point(|pair| pair[ENTRY] <= number)
}
