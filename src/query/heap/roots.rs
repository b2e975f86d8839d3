//! The roots of a heap, by kind and by range.

use hashbrown::HashMap;

use super::Subject;
use super::objects::Selection;
use super::rows::RootSpanRow;
use crate::base::memory;
use crate::base::steps::in_chunks;
use crate::base::text::Needle;
use crate::heap::{Heap, RootId, RootKind};
use crate::query::prelude::*;
use crate::query::table::{Field, Table, rows_where};

#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(default, deny_unknown_fields)]
pub struct RootsQuery {
    pub heap: Option<usize>,
    pub kind: Option<RootKind>,
    /// A part of the label, in any case.
    pub name: Option<String>,
    #[serde(flatten)]
    pub table: Table,
}

#[derive(Debug, Serialize, Tsify)]
pub struct Roots {
    pub total: u64,
    pub rows: Vec<RootRow>,
    /// Of all roots, whatever was asked for, in the order in which chains prefer them.
    pub kinds: Vec<RootKindRow>,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct RootRow {
    pub kind: RootKind,
    pub label: String,
    /// Its entries; an object may be in several.
    pub count: u64,
    /// What is retained by the objects whose chain is one of these entries.
    pub retained_bytes: Option<u64>,
    pub frames: Vec<String>,
    pub span: Option<RootSpanRow>,
    pub select: Selection,
}

#[derive(Clone, Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct RootKindRow {
    pub kind: RootKind,
    pub roots: u64,
    pub count: u64,
    pub retained_bytes: Option<u64>,
}

/// Its totals and its identity, in tables that double.
const ROOT_BYTES: u64 = 160;

#[derive(Clone, Copy)]
struct RootTotals {
    id: RootId,
    count: u64,
    retained_bytes: u64,
}

struct RootList {
    rows: Vec<RootTotals>,
    kinds: Vec<RootKindRow>,
}

impl Query for RootsQuery {
    type Answer = Roots;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Roots> {
        let subject = Subject::new(trace, self.heap)?;
        let (heap, list) = (subject.heap, async { RootList::new(subject.heap, &pace.part(0.0, 0.5)).await });
        let RootList { rows, kinds } = &*trace.cache.get(subject.index, list).await?;
        let (root, needle) =
            (|at: usize| heap.root(rows[at].id), Needle::new(self.name.as_deref().unwrap_or_default()));
        let is_wanted = |at| self.kind.is_none_or(|kind| kind == root(at).kind) && needle.is_in(&root(at).label);
        let fields = [
            Field::Number("retainedBytes", &|at| rows[at].retained_bytes as i64),
            Field::Number("count", &|at| rows[at].count as i64),
            Field::Number("kind", &|at| root(at).kind as i64),
            Field::Text("label", &|at| &root(at).label),
        ];
        let row = |at: usize| RootRow {
            kind: root(at).kind,
            label: root(at).label.clone(),
            count: rows[at].count,
            retained_bytes: heap.dominators().map(|_| rows[at].retained_bytes),
            frames: root(at).frames.clone(),
            span: subject.span_row(rows[at].id),
            select: Selection::Root(rows[at].id.0),
        };
        let page =
            self.table.page(&rows_where(rows.len(), is_wanted)?, &fields, &fields, row, &pace.part(0.5, 1.0)).await?;
        Ok(Roots { total: page.total, rows: page.rows, kinds: kinds.clone() })
    }
}

impl RootList {
    async fn new(heap: &Heap, pace: &Pace) -> Result<Self> {
        memory::need(heap.roots().len() as u64 * ROOT_BYTES)?;
        let (mut rows, mut kinds) = (root_totals(heap, pace).await, Vec::<RootKindRow>::new());
        rows.retain(|totals| totals.count > 0);
        for totals in &rows {
            let (root, retained_bytes) = (heap.root(totals.id), heap.dominators().map(|_| 0));
            let at = kinds.partition_point(|row| row.kind < root.kind);
            if kinds.get(at).is_none_or(|row| row.kind != root.kind) {
                kinds.insert(at, RootKindRow { kind: root.kind, roots: 0, count: 0, retained_bytes });
            }
            (kinds[at].roots, kinds[at].count) = (kinds[at].roots + 1, kinds[at].count + totals.count);
            kinds[at].retained_bytes = kinds[at].retained_bytes.map(|bytes| bytes + totals.retained_bytes);
        }
        Ok(Self { rows, kinds })
    }
}

/// By root. Roots of one identity are counted under the first.
async fn root_totals(heap: &Heap, pace: &Pace) -> Vec<RootTotals> {
    let (mut by_identity, mut totals) = (HashMap::new(), Vec::new());
    in_chunks(heap.roots().len(), &pace.part(0.0, 0.5), &mut |range| {
        for index in range {
            let id = *by_identity.entry(heap.roots()[index].identity()).or_insert(RootId(index as u32));
            totals.push(RootTotals { id, count: 0, retained_bytes: 0 });
        }
    })
    .await;
    in_chunks(heap.holds().len(), &pace.part(0.5, 1.0), &mut |range| {
        for (index, hold) in range.clone().zip(&heap.holds()[range]) {
            let first = totals[hold.root.0 as usize].id.0 as usize;
            totals[first].count += 1;
            if heap.paths().is_some_and(|paths| paths.link(hold.object) == Some(heap.hold_link(index))) {
                totals[first].retained_bytes += heap.retained_bytes(hold.object).unwrap_or(0);
            }
        }
    })
    .await;
    totals
}
