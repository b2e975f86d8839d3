//! Budgets on types, of whose objects only the live ones count, and on the verdict.

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;

use super::limit::Budget;
use super::{Check, names};
use crate::base::disclosure::withholding_if;
use crate::base::memory;
use crate::base::steps::in_chunks;
use crate::heap::{Heap, ObjectId, Reach, Tally, TypeId, Verdict};
use crate::query::heap::{ChainAnswer, ChainQuery, ChainRoot, ChainStep, Leaks, LeaksQuery, Subject};
use crate::query::prelude::*;

/// The suspects among which a type that broke its budget is looked for.
const SEARCHED_SUSPECTS: usize = 200;

/// Two cannot tell a leak from a cache that fills.
const HEAPS_FOR_A_VERDICT: usize = 3;

#[derive(Debug, Serialize, Tsify)]
pub struct BlamedChain {
    root: Option<ChainRoot>,
    steps: Vec<ChainStep>,
    text: Vec<String>,
}

/// The heap that is judged, and the one that it is compared with.
#[derive(Clone, Copy)]
pub struct Heaps<'a> {
    trace: &'a OpenTrace,
    subject: Subject<'a>,
    base: Option<usize>,
    with_values: bool,
}

/// The live objects of some types.
#[derive(Default)]
struct Live {
    tally: Tally,
    /// Only if they were asked for.
    objects: Vec<ObjectId>,
    largest: Option<ObjectId>,
}

impl<'a> Heaps<'a> {
    pub fn new(trace: &'a OpenTrace, heap: Option<usize>, base: Option<usize>, with_values: bool) -> Result<Self> {
        Ok(Self { trace, subject: Subject::new(trace, heap)?, base, with_values })
    }

    /// Why the judged heap does not show all objects, where no warning says so.
    pub fn shortfall(self) -> Option<String> {
        self.subject.heap.info.sampled.then(|| format!("heap {} holds only samples", self.subject.index))
    }

    pub async fn judge(self, budget: Budget, name: &str, limit: i64, pace: &Pace) -> Result<Check> {
        let (heap, compares) = (self.subject.heap, matches!(budget, Budget::MaxGrowth | Budget::MaxGrowthBytes));
        let base = if compares { self.subject.base(self.base)? } else { self.subject };
        if compares && base.index == self.subject.index {
            return Err(Error::usage("there is no earlier heap to compare with: open two dumps together"));
        }
        let now = live(heap, name, budget == Budget::MaxBytes, &pace.part(0.0, 0.3)).await?;
        let before = match compares {
            true => live(base.heap, name, false, &pace.part(0.3, 0.6)).await?.tally,
            false => Tally::default(),
        };
        let actual = match budget {
            Budget::MaxBytes => heap.kept_together(&now.objects).max(now.tally.bytes) as i64,
            Budget::MaxGrowthBytes => now.tally.bytes as i64 - before.bytes as i64,
            _ => now.tally.count as i64 - before.count as i64,
        };
        let mut check = Check::new(budget, name, limit, actual, heap.info.file, self.trace);
        if !check.passed {
            check.chain =
                withholding_if(!self.with_values, self.blame(name, now.largest, base, &pace.part(0.6, 1.0))).await?;
        } else if now.tally.count == 0 && !self.known_types().any(|known| names::matches(name, &known)) {
            let suggestion =
                withholding_if(!self.with_values, async { names::suggestion(name, self.known_types(), pace).await })
                    .await;
            return Ok(check.missing(format!("no heap has a type named \"{name}\"{suggestion}")));
        } else if budget == Budget::MaxBytes && heap.dominators().is_none() {
            check.unseen = Some("this heap has no retained sizes, so only counts can be checked".to_owned());
        }
        Ok(check)
    }

    fn known_types(self) -> impl Iterator<Item = String> {
        let counted = |heap: &'a Heap| heap.census().types().map(|totals| heap.name(totals.name).to_owned());
        self.trace.heaps.all().iter().flat_map(move |heap| counted(heap).chain(heap.declared_types()))
    }

    /// The chain that the suspects give for the type, since its largest instance need not be one that leaks.
    async fn blame(
        self,
        name: &str,
        largest: Option<ObjectId>,
        base: Subject<'_>,
        pace: &Pace,
    ) -> Result<Option<BlamedChain>> {
        let (heap, base) = (Some(self.subject.index), Some(base.index));
        let (all, brief, limit) = (Some(true), Some(true), Some(SEARCHED_SUSPECTS));
        let query = LeaksQuery { heap, base, all, brief, limit, ..Default::default() };
        // The budget has failed, whether or not there is room to find the suspects.
        let suspects = query.answer(self.trace, &pace.part(0.0, 0.8)).await.map_or(Vec::new(), |leaks| leaks.rows);
        let suspect = suspects.into_iter().find(|row| names::matches(name, &row.type_name)).map(|row| row.example.id);
        let Some(object) = suspect.or(largest.map(|object| self.subject.heap.id_text(object))) else { return Ok(None) };
        Ok(self.chain(object, &pace.part(0.8, 1.0)).await)
    }

    async fn chain(self, object: String, pace: &Pace) -> Option<BlamedChain> {
        let query = ChainQuery { heap: Some(self.subject.index), object: Some(object), ..Default::default() };
        let ChainAnswer { root, steps, text, .. } = query.answer(self.trace, pace).await.ok()?;
        Some(BlamedChain { root, steps, text })
    }

    pub async fn judge_leaks(self, pace: &Pace) -> Result<Check> {
        let (heap, base) = (Some(self.subject.index), self.base);
        let query =
            LeaksQuery { heap, base, limit: Some(1), with_values: Some(self.with_values), ..Default::default() };
        let Leaks { verdict, headline, heaps, rows, .. } = query.answer(self.trace, pace).await?;
        let leaks = verdict == Verdict::Leak;
        let mut check = Check::new(Budget::NoLeaks, "", 0, leaks.into(), self.subject.heap.info.file, self.trace);
        check.sentence = Some(headline);
        if let Some(row) = rows.into_iter().next().filter(|_| leaks) {
            (check.name, check.chain) =
                (row.type_name, Some(BlamedChain { root: row.root, steps: row.steps, text: row.text }));
        } else if !leaks && heaps.len() < HEAPS_FOR_A_VERDICT {
            let count = heaps.len();
            check.unseen =
                Some(format!("it takes {HEAPS_FOR_A_VERDICT} heaps to rule out a leak, and {count} can be weighed"));
        }
        Ok(check)
    }
}

/// Only what is known to be dead is taken from the census, which also counts objects that are not stored.
async fn live(heap: &Heap, name: &str, lists_objects: bool, pace: &Pace) -> Result<Live> {
    let (mut live, mut rows) = (Live::default(), FixedBitSet::new());
    let namesakes = heap.namesakes();
    let is_meant =
        |row| names::matches(name, row) || namesakes.get(row).is_some_and(|class| names::matches(name, class));
    for totals in heap.census().types().filter(|totals| is_meant(heap.name(totals.name))) {
        live.tally.count += totals.tally.count;
        live.tally.bytes += totals.tally.bytes;
        rows.grow_and_insert(totals.name.index());
    }
    if lists_objects {
        let most = live.tally.count.min(heap.node_count() as u64);
        // `kept_together` sorts a copy.
        memory::need(2 * most * size_of::<ObjectId>() as u64)?;
        live.objects.reserve_exact(most as usize);
    }
    let is_dead = |object| {
        let has_no_chain = heap.reach(object).is_some_and(|reach| reach != Reach::Strong);
        has_no_chain && heap.has_all_chains() && heap.unrecorded(object).is_none()
    };
    let mut dead = HashMap::<u32, Tally>::new();
    in_chunks(if rows.is_empty() { 0 } else { heap.node_count() }, pace, &mut |range| {
        let objects = range.map(|object| ObjectId(object as u32));
        for object in objects.filter(|&object| rows.contains(heap.row_of(object).index()) && heap.is_listed(object)) {
            if is_dead(object) {
                let dead = dead.entry(heap.type_id(object).0).or_default();
                (dead.count, dead.bytes) = (dead.count + 1, dead.bytes + heap.shallow_bytes(object));
            } else {
                live.objects.extend(lists_objects.then_some(object));
                live.largest = live.largest.filter(|&other| heap.weight(other) >= heap.weight(object)).or(Some(object));
            }
        }
    })
    .await;
    for (of, dead) in dead {
        live.tally.count = live.tally.count.saturating_sub(heap.scaled(TypeId(of), dead.count));
        live.tally.bytes = live.tally.bytes.saturating_sub(heap.scaled(TypeId(of), dead.bytes));
    }
    Ok(live)
}
