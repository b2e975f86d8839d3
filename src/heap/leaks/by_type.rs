//! The verdict where the chains of all objects did not fit into memory: each type is a pile.

use hashbrown::HashMap;

use super::row::{Leak, LeakMembers, MAX_PILES, Population};
use super::weigh::{Evidence, LeakKind, trend};
use crate::heap::{Heap, ObjectId, Role, Tally, by_weight};

/// Each with its evidence.
pub(super) fn types_as_piles(heap: &Heap, population: Population, live_bytes: u64) -> Vec<(Leak, Evidence)> {
    let earlier = if let Population::Since(earlier) = population { earlier } else { &[] };
    let pile = |example: ObjectId, now: Tally| {
        let name = heap.name(heap.row_of(example));
        let before = earlier.iter().map(|heap| heap.type_totals(name).map(|totals| totals.tally).unwrap_or_default());
        let history: Vec<_> = before.chain([now]).collect();
        let first = if earlier.is_empty() { Tally::default() } else { history[0] };
        let (count, habit) = (now.count as i64 - first.count as i64, heap.habit(example));
        let is_own = habit.own && habit.role == Role::Plain && (count > 1 || !earlier.is_empty());
        let evidence = Evidence {
            bytes: now.bytes as i64 - first.bytes as i64,
            count: Some(count),
            is_own,
            ..Evidence::default()
        };
        let kind = match earlier {
            _ if habit.role == Role::Code => return None,
            [] => LeakKind::Suspect,
            _ => trend(history.iter().map(|tally| tally.bytes as i64))?,
        };
        let is_trivial = !matches!(population, Population::Objects(_))
            && evidence.is_trivial(earlier.len() as i64, live_bytes as i64);
        let leak = Leak::new(if is_trivial { LeakKind::Trivial } else { kind }, LeakMembers::Type, example, history);
        Some((leak, Evidence { trend: Some(kind), ..evidence }))
    };
    let mut chosen = HashMap::new();
    if let Population::Objects(objects) = population {
        for &object in objects {
            let (_, tally) = chosen.entry(heap.row_of(object)).or_insert((object, Tally::default()));
            tally.add(Tally { count: 1, bytes: heap.own_bytes(object) });
        }
    }
    let types = heap.census().types().filter_map(|totals| match population {
        Population::Objects(_) => chosen.get(&totals.name).copied(),
        _ => Some((totals.largest?, totals.tally)),
    });
    let mut piles = Vec::new();
    for found in types.filter_map(|(example, now)| pile(example, now)) {
        piles.push(found);
        if piles.len() == 4 * MAX_PILES {
            piles = by_weight(&piles, |pile| pile.1.weight());
            piles.truncate(MAX_PILES);
        }
    }
    // A type's own size says nothing of what it holds, so the program's types come before the arrays that they may own.
    let own_bytes = piles.iter().map(|pile| pile.1.bytes).max().unwrap_or(0);
    piles.iter_mut().filter(|pile| pile.1.is_own).for_each(|pile| pile.1.bytes += own_bytes);
    piles
}
