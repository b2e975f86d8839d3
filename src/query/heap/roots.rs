//! The roots of a heap, by kind and by range.

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::Subject;
use super::objects::Selection;
use super::order::{Cell, Column, sorted};
use super::rows::RootSpanRow;
use crate::base::error::Result;
use crate::base::steps::{Pace, in_chunks};
use crate::base::text::Needle;
use crate::heap::{Heap, Root, RootId, RootKind};
use crate::query::{Paging, Query};
use crate::trace::Trace;

#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(default)]
pub struct RootsQuery {
    pub heap: Option<usize>,
    pub kind: Option<RootKind>,
    /// A part of the label, in any case.
    pub name: Option<String>,
    pub sort: Option<String>,
    pub ascending: Option<bool>,
    pub offset: Option<usize>,
    pub limit: Option<usize>,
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

    async fn answer(self, trace: &Trace, pace: &Pace) -> Result<Roots> {
        let subject = Subject::new(trace, self.heap)?;
        let key = format!("{} {:?} {:?} {:?} {:?}", subject.index, self.kind, self.name, self.sort, self.ascending);
        let list = trace.memo.get_sized(key, |_| 1 << 24, self.list(subject.heap, pace)).await?;
        let page = Paging::new(self.offset, self.limit).rows(&list.rows, |totals| {
            let root = subject.heap.root(totals.id);
            RootRow {
                kind: root.kind,
                label: root.label.clone(),
                count: totals.count,
                retained_bytes: subject.heap.dominators().map(|_| totals.retained_bytes),
                frames: root.frames.clone(),
                span: subject.span_row(totals.id),
                select: Selection::Root(totals.id.0),
            }
        });
        Ok(Roots { total: page.total, rows: page.rows, kinds: list.kinds.clone() })
    }
}

impl RootsQuery {
    async fn list(&self, heap: &Heap, pace: &Pace) -> Result<RootList> {
        let columns: &[Column<(RootTotals, &Root)>] = &[
            ("retainedBytes", |row| row.0.retained_bytes.into()),
            ("count", |row| row.0.count.into()),
            ("kind", |row| (row.1.kind as u64).into()),
            ("label", |row| Cell::Text(&row.1.label)),
        ];
        let (needle, mut rows, mut kinds) =
            (Needle::new(self.name.as_deref().unwrap_or_default()), Vec::new(), Vec::<RootKindRow>::new());
        for totals in root_totals(heap, &pace.part(0.0, 0.3)).await.into_iter().filter(|totals| totals.count > 0) {
            let (root, retained_bytes) = (heap.root(totals.id), heap.dominators().map(|_| 0));
            let at = kinds.partition_point(|row| row.kind < root.kind);
            if kinds.get(at).is_none_or(|row| row.kind != root.kind) {
                kinds.insert(at, RootKindRow { kind: root.kind, roots: 0, count: 0, retained_bytes });
            }
            (kinds[at].roots, kinds[at].count) = (kinds[at].roots + 1, kinds[at].count + totals.count);
            kinds[at].retained_bytes = kinds[at].retained_bytes.map(|bytes| bytes + totals.retained_bytes);
            if self.kind.is_none_or(|kind| kind == root.kind) && needle.is_in(&root.label) {
                rows.push((totals, root));
            }
        }
        let rows =
            sorted(&rows, columns, self.sort.as_deref(), self.ascending == Some(true), &pace.part(0.3, 1.0)).await?;
        Ok(RootList { rows: rows.into_iter().map(|row| row.0).collect(), kinds })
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
