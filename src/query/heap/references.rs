//! The reference tables of native code, from logs and from a heap's roots.

use std::rc::Rc;

use hashbrown::HashMap;

use super::Subject;
use super::objects::Selection;
use crate::base::text::grouped;
use crate::heap::{ReferenceTable, TableKind, by_weight};
use crate::query::prelude::*;

/// A table gets a verdict once a type has this many entries.
const MIN_SUSPICIOUS_ENTRIES: u64 = 5;

#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(default, deny_unknown_fields)]
pub struct ReferencesQuery {
    pub heap: Option<usize>,
    /// Which rows of each table to give; by default all.
    pub offset: Option<usize>,
    pub limit: Option<usize>,
}

#[derive(Debug, Serialize, Tsify)]
pub struct ReferenceSummary {
    /// Those of logs, then those of the heap.
    pub tables: Vec<ReferenceTableRow>,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct ReferenceTableRow {
    pub kind: TableKind,
    pub label: Option<String>,
    pub entries: u64,
    /// Entries that no row accounts for: the log was cut, or they are cleared weak references.
    pub unlisted: u64,
    pub overflowed_at: Option<u64>,
    /// Whether one object is registered again and again, or new ones are never released.
    pub verdict: Option<String>,
    pub total: u64,
    pub rows: Vec<ReferenceGroupRow>,
    /// The rows with arrays of all lengths added up.
    pub types: Vec<ReferenceTypeRow>,
    pub newest: Vec<String>,
}

#[derive(Debug, Serialize, Tsify)]
pub struct ReferenceGroupRow {
    pub count: u64,
    #[serde(rename = "type")]
    pub type_name: String,
    pub elements: u64,
    pub unique: u64,
    /// Null for a table from a log.
    pub select: Option<Selection>,
}

#[derive(Clone, Debug, Serialize, Tsify)]
pub struct ReferenceTypeRow {
    pub count: u64,
    #[serde(rename = "type")]
    pub type_name: String,
    pub unique: u64,
    /// The number of rows that were added up.
    pub rows: u64,
}

impl Query for ReferencesQuery {
    type Answer = ReferenceSummary;

    async fn answer(self, trace: &OpenTrace, _: &Pace) -> Result<ReferenceSummary> {
        let paging = Paging::new(self.offset, self.limit.or(Some(usize::MAX)));
        let mut tables: Vec<_> = trace.heaps.tables().iter().map(|table| table_row(table, None, paging)).collect();
        if tables.is_empty() || self.heap.is_some() || !trace.heaps.all().is_empty() {
            let of_heap = tables_of(Subject::new(trace, self.heap)?).await?;
            tables.extend(of_heap.iter().enumerate().map(|(index, table)| table_row(table, Some(index), paging)));
        }
        Ok(ReferenceSummary { tables })
    }
}

pub(super) async fn tables_of(subject: Subject<'_>) -> Result<Rc<Vec<ReferenceTable>>> {
    subject.trace.cache.get(subject.index, async { subject.heap.reference_tables() }).await
}

fn table_row(table: &ReferenceTable, index_in_heap: Option<usize>, paging: Paging) -> ReferenceTableRow {
    let types = totals_by_type(table);
    let rows = paging.range(table.rows.len()).map(|index| ReferenceGroupRow {
        count: table.rows[index].count,
        type_name: table.rows[index].type_name.clone(),
        elements: table.rows[index].elements,
        unique: table.rows[index].unique,
        select: index_in_heap.map(|table| Selection::ReferenceRow([table, index])),
    });
    ReferenceTableRow {
        kind: table.kind,
        label: table.label.clone(),
        entries: table.entries,
        unlisted: table.rows.iter().fold(table.entries, |left, row| left.saturating_sub(row.count)),
        overflowed_at: table.overflowed_at,
        verdict: types.first().filter(|top| top.count >= MIN_SUSPICIOUS_ENTRIES).map(verdict),
        total: table.rows.len() as u64,
        rows: rows.collect(),
        types: paging.rows(&types, Clone::clone).rows,
        newest: table.newest.clone(),
    }
}

fn totals_by_type(table: &ReferenceTable) -> Vec<ReferenceTypeRow> {
    let (mut types, mut by_name) = (Vec::new(), HashMap::new());
    for row in &table.rows {
        let index = *by_name.entry(row.type_name.as_str()).or_insert_with(|| {
            types.push(ReferenceTypeRow { count: 0, type_name: row.type_name.clone(), unique: 0, rows: 0 });
            types.len() - 1
        });
        let ReferenceTypeRow { count, unique, rows, .. } = &mut types[index];
        *rows += 1;
        (*count, *unique) = (count.saturating_add(row.count), unique.saturating_add(row.unique));
    }
    by_weight(&types, |row| row.count as i64)
}

fn verdict(top: &ReferenceTypeRow) -> String {
    let (name, count, unique) = (&top.type_name, grouped(top.count), grouped(top.unique));
    match top.unique {
        1 => format!("{count} entries are one {name}: the same object is registered again and again."),
        _ if top.unique <= top.count / 2 => {
            format!("{count} entries are only {unique} {name} objects: the same ones are registered again and again.")
        }
        _ => format!(
            "{count} entries are {unique} different {name} objects: if that grows, new ones are never released."
        ),
    }
}
