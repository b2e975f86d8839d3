//! How much of a heap the program holds, and how much only finalizers, soft references or nothing at all.

use std::rc::Rc;

use super::Subject;
use crate::base::steps::in_chunks;
use crate::base::text::byte_size;
use crate::heap::{Held, Holding, ObjectId, Reach, Tally};
use crate::query::prelude::*;

/// Every dump has some garbage and a few soft caches of the runtime's. They get a sentence once they are most of the
/// heap, or at least this big and this share of it.
const NOTABLE_BYTES: u64 = 1 << 20;
const NOTABLE_SHARE: f64 = 0.05;

#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(default, deny_unknown_fields)]
pub struct HeldQuery {
    pub heap: Option<usize>,
}

/// There is one for each way in which some objects are held, the firmest first.
#[derive(Debug, Serialize, Tsify)]
pub struct HeldRow {
    pub held: Held,
    pub count: u64,
    /// Their shallow size.
    pub bytes: u64,
    /// Set where they explain a good part of the heap's size, which no leak would.
    pub sentence: Option<String>,
}

impl Query for HeldQuery {
    type Answer = Rows<HeldRow>;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Self::Answer> {
        let subject = Subject::new(trace, self.heap)?;
        let rows = trace.cache.get(subject.index, rows(subject, pace)).await?;
        let copy = |row: &HeldRow| HeldRow { sentence: row.sentence.clone(), ..*row };
        Ok(Rows { total: rows.len() as u64, rows: rows.iter().map(copy).collect() })
    }
}

impl Subject<'_> {
    pub async fn holding(self, pace: &Pace) -> Result<Rc<Holding>> {
        if !self.heap.has_edges() {
            return Err(self.left_out("chains"));
        }
        self.trace.cache.get(self.index, Holding::new(self.heap, pace)).await
    }
}

async fn rows(subject: Subject<'_>, pace: &Pace) -> Result<Vec<HeldRow>> {
    let heap = subject.heap;
    // Where references are missing, an object without a chain may well be alive.
    if !heap.has_edges() || !heap.has_all_chains() {
        return Ok(Vec::new());
    }
    let holding = subject.holding(&pace.part(0.0, 0.8)).await?;
    let mut tallies = [Tally::default(); Held::ALL.len()];
    // Nearly all objects are in the census already, so only the others are looked at.
    tallies[Held::Strong as usize] = heap.census().strong;
    in_chunks(heap.node_count(), &pace.part(0.8, 1.0), &mut |range| {
        for object in range.map(|at| ObjectId(at as u32)) {
            let (held, has_chain) = (holding.of(heap, object), heap.reach(object) == Some(Reach::Strong));
            let Some(held) = held.filter(|&held| !(has_chain && held == Held::Strong) && heap.is_counted(object))
            else {
                continue;
            };
            let Tally { count, bytes } = heap.scaled_tally(object);
            tallies[held as usize].count += count;
            tallies[held as usize].bytes += bytes;
            if has_chain {
                tallies[Held::Strong as usize].count -= count;
                tallies[Held::Strong as usize].bytes -= bytes;
            }
        }
    })
    .await;
    let mut rows = Vec::new();
    for (held, Tally { count, bytes }) in Held::ALL.into_iter().zip(tallies).filter(|(_, tally)| tally.count > 0) {
        let share = bytes as f64 / heap.census().all.bytes.max(1) as f64;
        let amount = format!("{} ({:.0}% of the heap)", byte_size(bytes), 100.0 * share);
        let sentence = match held {
            _ if share <= 0.5 && (share < NOTABLE_SHARE || bytes < NOTABLE_BYTES) => None,
            Held::Strong => None,
            Held::Finalizer => Some(format!("Only finalizers keep {amount}, until they have run.")),
            Held::Soft => Some(format!("Only soft references keep {amount}, until memory runs short.")),
            Held::Weak => Some(format!("Only weak references reach {amount}, which the collector may free.")),
            Held::Unreachable => Some(format!("{amount} is garbage that had not been collected yet.")),
        };
        rows.push(HeldRow { held, count, bytes, sentence });
    }
    Ok(rows)
}
