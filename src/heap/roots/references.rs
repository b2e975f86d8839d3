//! Tables of references that native code holds, grouped by type and array length.

use hashbrown::HashMap;

use crate::base::error::Result;
use crate::base::memory;
use crate::heap::{Heap, ObjectId, Role, TableKind, by_weight};

/// An entry in its row and in the table that finds the row.
const ENTRY_BYTES: u64 = 64;

#[derive(Clone, Debug)]
pub struct ReferenceTable {
    pub kind: TableKind,
    /// Whose table it is, if there can be several.
    pub label: Option<String>,
    /// The number of entries. A cut log has more than its rows add up to.
    pub entries: u64,
    /// The limit that it ran into, if it overflowed.
    pub overflowed_at: Option<u64>,
    /// In any order; [`Heaps::add_table`](crate::heap::Heaps::add_table) ranks them.
    pub rows: Vec<ReferenceGroup>,
    /// The newest entries, newest first, a line or more of text each.
    pub newest: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct ReferenceGroup {
    pub type_name: String,
    /// The length of the arrays; 0 for other objects.
    pub elements: u64,
    /// Entries of the table.
    pub count: u64,
    /// Distinct objects.
    pub unique: u64,
    /// Those objects, where the table comes from a heap.
    pub objects: Vec<ObjectId>,
}

impl ReferenceTable {
    pub fn new(kind: TableKind) -> Self {
        Self { kind, label: None, entries: 0, overflowed_at: None, rows: Vec::new(), newest: Vec::new() }
    }

    /// Most entries first, then most repeats of the same object.
    pub(in crate::heap) fn rank(&mut self) {
        let by_repeats = by_weight(&self.rows, |row| -saturated(row.unique));
        self.rows = by_weight(&by_repeats, |row| saturated(row.count));
    }
}

/// A log can claim any count.
fn saturated(count: u64) -> i64 {
    count.try_into().unwrap_or(i64::MAX)
}

impl Heap {
    /// The tables that the roots make up: those of the whole process first, then the fullest.
    pub fn reference_tables(&self) -> Result<Vec<ReferenceTable>> {
        let entries = self.holds.iter().filter(|hold| self.root(hold.root).table.is_some());
        memory::need(entries.count() as u64 * ENTRY_BYTES)?;
        let mut tables: Vec<ReferenceTable> = Vec::new();
        let (mut table_by_name, mut row_by_group, mut row_by_object) = (HashMap::new(), HashMap::new(), HashMap::new());
        let class_row = self.types.iter().find(|of| of.habit.role == Role::Class).map(|of| of.row);
        for hold in &self.holds {
            let root = self.root(hold.root);
            let Some(kind) = root.table else { continue };
            let label = (kind == TableKind::Local).then_some(&root.label);
            let index = *table_by_name.entry((kind, label)).or_insert_with(|| {
                tables.push(ReferenceTable { label: label.cloned(), ..ReferenceTable::new(kind) });
                tables.len() - 1
            });
            let ReferenceTable { rows, entries, .. } = &mut tables[index];
            let row = *row_by_object.entry((index, hold.object)).or_insert_with(|| {
                let role = self.habit(hold.object).role;
                let elements = if role == Role::Array { self.length(hold.object).unwrap_or(0) } else { 0 };
                // Two types of one name stay apart, but all class objects are one group.
                let exact_type = (Some(self.row_of(hold.object)) != class_row).then(|| self.type_id(hold.object));
                let row = *row_by_group.entry((index, exact_type, elements)).or_insert_with(|| {
                    let type_name = self.name(self.row_of(hold.object)).to_owned();
                    rows.push(ReferenceGroup { type_name, elements, ..ReferenceGroup::default() });
                    rows.len() - 1
                });
                rows[row].unique += 1;
                rows[row].objects.push(hold.object);
                row
            });
            rows[row].count += 1;
            *entries += 1;
        }
        tables.iter_mut().for_each(ReferenceTable::rank);
        Ok(by_weight(&tables, |table| table.entries as i64 + (i64::from(table.label.is_none()) << 32)))
    }
}
