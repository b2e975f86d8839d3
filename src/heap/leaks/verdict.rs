//! The three steps together: one row for each leak, likeliest first, and what the rows amount to.

use super::by_type::types_as_piles;
use super::judge::Judge;
use super::ledger::Ledger;
use super::matching::Grouped;
use super::row::{Findings, Leak, Population};
use super::weigh::{LeakKind, OWN_WEIGHT, Verdict};
use crate::base::error::Result;
use crate::base::steps::Pace;
use crate::heap::{Heap, ObjectId, Reach, by_weight};

pub async fn find_leaks(heap: &Heap, population: Population<'_>, pace: &Pace) -> Result<Findings> {
    let earlier = if let Population::Since(earlier) = population { earlier } else { &[] };
    let (census, mut grouped) = (heap.census(), Vec::new());
    let dead_bytes = if heap.has_all_chains() { census.weak.bytes + census.unreachable.bytes } else { 0 };
    let live_bytes = (census.all.bytes + census.native_bytes).saturating_sub(dead_bytes);
    let is_comparable = |other: &Heap| other.paths().is_some() && other.lacks_vias == heap.lacks_vias;
    let heaps = earlier.iter().copied().chain([heap]);
    for (index, heap) in heaps.clone().enumerate().filter(|_| heaps.clone().all(is_comparable)) {
        let share = |index: usize| 0.7 * index as f64 / (earlier.len() + 1) as f64;
        grouped.extend(
            heap.groups(&pace.part(share(index), share(index + 1))).await.map(|groups| Grouped { heap, groups }),
        );
    }
    let is_by_type = grouped.len() <= earlier.len();
    let rows = match grouped.split_last() {
        Some((&last, before)) if !is_by_type => {
            let ledger = match population {
                Population::Whole => Ledger::of_one(last),
                Population::Since(_) => Ledger::of_growth(before, last, &pace.part(0.7, 0.85)).await?,
                Population::Objects(objects) => {
                    let is_alive =
                        |&object: &ObjectId| heap.reach(object) == Some(Reach::Strong) || !heap.has_all_chains();
                    Ledger::of_objects(last, &objects.iter().copied().filter(is_alive).collect::<Vec<_>>())
                }
            };
            Judge { last, ledger, population, live_bytes: live_bytes as i64 }.rows(&pace.part(0.85, 1.0)).await
        }
        _ => types_as_piles(heap, population, live_bytes),
    };
    let creeping =
        rows.iter().filter(|(leak, evidence)| leak.kind == LeakKind::Trivial && evidence.trend == Some(LeakKind::Leak));
    let creep_bytes = creeping.map(|(_, evidence)| evidence.bytes.max(0) as u64 / earlier.len() as u64).max();
    let rows = by_weight(&rows, |(leak, evidence)| {
        let leads = leak.kind == LeakKind::Suspect && evidence.is_much_idle(live_bytes as i64);
        evidence.weight() + if leads { OWN_WEIGHT * live_bytes as i64 } else { 0 }
    });
    // What the platform is known to leak comes after what the program can mend.
    let rank = |leak: &Leak| (leak.kind as i64).max(if leak.known_leak.is_some() { LeakKind::Leak as i64 } else { 0 });
    let leaks: Vec<_> = by_weight(&rows, |(leak, _)| -2 * rank(leak) - i64::from(leak.known_leak.is_some()))
        .into_iter()
        .map(|row| row.0)
        .collect();
    let verdict = match earlier.len() {
        _ if leaks.iter().any(|leak| leak.kind.is_leak()) => Verdict::Leak,
        0 => Verdict::Unknown,
        _ if leaks.iter().any(|leak| leak.kind == LeakKind::Grew) => Verdict::Grew,
        _ => Verdict::None,
    };
    Ok(Findings { verdict, leaks, live_bytes, creep_bytes: creep_bytes.unwrap_or(0), is_by_type })
}
