//! A trace as tables, for SQL and Parquet.
//!
//! A table is read in batches of columns, laid out as Arrow has them. Its rows come from _parts_, such as lanes or
//! heaps, and within those from _items_, such as pages or objects. A cursor is a part and an item, so nothing is kept
//! between two batches.

mod batch;
mod heaps;
mod numbering;
mod samples;
mod schema;
mod slices;
mod system;
mod tracks;

use std::collections::BTreeSet;

use batch::{BatchColumn, Writer};
use numbering::Source;
use schema::{Column, ColumnType, Table};

use crate::query::prelude::*;
use crate::timeline::SliceRef;

commands! { TableCommands:
    "tables": TablesQuery => Vec<TableSchema>,
    "tableBatch": TableBatchQuery => TableBatch,
    "tableLabels": TableLabelsQuery => TableLabels,
    "tableSlice": TableSliceQuery => SliceRef,
}

const TABLES: &[&Table] = &[
    &slices::SLICE,
    &slices::INSTANT,
    &slices::ARG,
    &tracks::TRACK,
    &tracks::COUNTER,
    &tracks::FLOW,
    &slices::FRAME,
    &system::THREAD_STATE,
    &system::LOG,
    &samples::SAMPLE,
    &samples::STACK,
    &samples::SAMPLE_LABEL,
    &heaps::HEAP,
    &heaps::OBJECT,
    &heaps::REFERENCE,
    &heaps::FIELD,
    &heaps::ROOT,
];

/// A batch ends soon after it has reached either.
const BATCH_ROWS: usize = 100_000;
const BATCH_TEXT_BYTES: usize = 8 << 20;

/// An enumeration travels whole with each result, so a column with more values is better off as plain text.
const MAX_LABELS: usize = 60_000;

fn find_table(name: &str) -> Result<&'static Table> {
    let table = TABLES.iter().find(|table| table.name == name);
    table.copied().ok_or_else(|| Error::not_found(format!("there is no table \"{name}\"")))
}

#[derive(Debug, Deserialize, Tsify)]
#[serde(deny_unknown_fields)]
pub struct TablesQuery {}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct TableSchema {
    name: &'static str,
    about: &'static str,
    /// The trace has nothing that its rows could come from. One that is not marked may have no rows either.
    is_empty: bool,
    columns: Vec<ColumnSchema>,
}

#[derive(Debug, Serialize, Tsify)]
pub struct ColumnSchema {
    name: &'static str,
    #[serde(rename = "type")]
    of_type: ColumnType,
    about: &'static str,
}

impl Query for TablesQuery {
    type Answer = Vec<TableSchema>;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Self::Answer> {
        let source = Source::new(trace, pace).await?;
        let column = |&Column { name, of_type, about, .. }: &Column| ColumnSchema { name, of_type, about };
        let describe = |table: &&Table| TableSchema {
            name: table.name,
            about: table.about,
            is_empty: (table.parts)(&source).iter().all(|&items| items == 0),
            columns: table.columns.iter().map(column).collect(),
        };
        Ok(TABLES.iter().map(describe).collect())
    }
}

#[derive(Debug, Deserialize, Tsify)]
#[serde(deny_unknown_fields)]
pub struct TableBatchQuery {
    table: String,
    /// All, unless given.
    columns: Option<Vec<String>>,
    /// The `next` of the batch before.
    cursor: Option<[usize; 2]>,
}

#[derive(Debug, Serialize, Tsify)]
pub struct TableBatch {
    rows: usize,
    /// In the table's order.
    columns: Vec<BatchColumn>,
    next: Option<[usize; 2]>,
    /// The share of the table that has been read.
    done: f64,
}

impl Query for TableBatchQuery {
    type Answer = TableBatch;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<TableBatch> {
        let table = find_table(&self.table)?;
        for name in self.columns.iter().flatten() {
            table.column(name)?;
        }
        let is_wanted = |name: &str| self.columns.as_ref().is_none_or(|names| names.iter().any(|it| it == name));
        let mut out = Writer::new(table.columns, &is_wanted);
        let source = Source::new(trace, pace).await?;
        let parts = (table.parts)(&source);
        let [mut part, mut item] = self.cursor.unwrap_or_default();
        while let Some(&items) = parts.get(part) {
            if item >= items {
                (part, item) = (part + 1, 0);
                continue;
            }
            if out.rows() >= BATCH_ROWS || out.text_bytes() >= BATCH_TEXT_BYTES {
                break;
            }
            let end = items.min(item + table.items_per_step);
            (table.write)(&source, part, item..end, &mut out);
            item = end;
            pace.pause(out.rows() as f64 / BATCH_ROWS as f64).await;
        }
        let sum = |parts: &[usize]| parts.iter().map(|&items| items as f64).sum::<f64>();
        let next = (part < parts.len()).then_some([part, item]);
        let done = next.map_or(1.0, |_| (sum(&parts[..part]) + item as f64) / sum(&parts));
        Ok(TableBatch { rows: out.rows(), columns: out.finish(), next, done })
    }
}

/// All that a column can hold, in order, where that is known without reading it and is not too much.
#[derive(Debug, Deserialize, Tsify)]
#[serde(deny_unknown_fields)]
pub struct TableLabelsQuery {
    table: String,
    column: String,
}

#[derive(Debug, Serialize, Tsify)]
pub struct TableLabels(Option<Vec<String>>);

impl Query for TableLabelsQuery {
    type Answer = TableLabels;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Self::Answer> {
        let Some(list) = find_table(&self.table)?.column(&self.column)?.labels else { return Ok(TableLabels(None)) };
        let mut labels = BTreeSet::new();
        list(&Source::new(trace, pace).await?, &mut |label| {
            if labels.len() <= MAX_LABELS && !labels.contains(label) {
                labels.insert(label.to_owned());
            }
        });
        Ok(TableLabels((labels.len() <= MAX_LABELS).then(|| labels.into_iter().collect())))
    }
}

/// The slice or instant that has this id in the tables.
#[derive(Debug, Deserialize, Tsify)]
#[serde(deny_unknown_fields)]
pub struct TableSliceQuery {
    id: u32,
}

impl Query for TableSliceQuery {
    type Answer = SliceRef;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<SliceRef> {
        let slice = Source::new(trace, pace).await?.slice_with_id(self.id);
        slice.ok_or_else(|| Error::not_found(format!("this trace has no slice {}", self.id)))
    }
}
