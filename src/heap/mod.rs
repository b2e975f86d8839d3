//! Object graphs, their roots, and why each object is alive.
//!
//! An importer fills a [`HeapBuilder`] for each heap and gives it to [`Heaps::add`]. All that is particular to a runtime
//! arrives as data: the [`Habit`] of each type, the [`EdgeKind`] of each edge, the rank of each [`Root`].

mod age;
mod breakdown;
mod build;
mod census;
mod chains;
mod dominators;
mod early_types;
mod held;
mod holders;
mod index;
mod leaks;
mod model;
mod roots;
mod strings;
mod threads;

use std::rc::Rc;

pub use breakdown::{Breakdown, GroupBy, TypeGroup};
pub use build::builder::{Address, HeapBuilder, Target};
pub use census::{Census, TypeTotals};
pub use chains::fold::{Chain, Line};
pub use chains::search::{Link, Paths, Reach, Rules};
pub use dominators::icicle::{Block, Icicle};
pub use dominators::tree::Dominators;
pub use early_types::{EarlyType, EarlyTypes};
pub use held::{Held, Holding};
pub use holders::{Holder, Holders, MAX_LISTED_HOLDERS};
pub use index::Detail;
pub use leaks::blame::Blame;
pub use leaks::groups::{Above, ChainGroup, ChainGroups};
pub use leaks::names::short_type_name;
pub use leaks::row::{Findings, Leak, LeakMembers, Population};
pub use leaks::verdict::find_leaks;
pub use leaks::weigh::{LeakKind, Verdict};
pub use model::edge::{Edge, EdgeKind, FieldId, MAX_OBJECTS, ObjectId, Via};
pub use model::graph::{Allocation, Heap, Tally};
pub use model::habits::{Habit, Role, TypeId};
pub use model::info::{Age, HeapInfo, IdStyle, Thread};
pub use model::masks::{HIDDEN_KEY, is_sparse_index};
pub use model::packed::Packed;
pub use model::ranking::{by_weight, heaviest_first};
pub use model::renames::Renames;
pub use model::restore::{Definition, Restoration};
pub use model::root::{Hold, Root, RootId, RootKind, RootSpan, TableKind};
pub use model::values::{FieldValue, Revision, Values};
pub use roots::references::{ReferenceGroup, ReferenceTable};
pub use roots::root_index::{RangeMatch, RootIndex, RootIndexBuilder, RootRange};
pub use strings::{DuplicateList, Duplicates};
pub use threads::{ThreadShares, holds_by_thread};

use crate::base::steps::Pace;
use crate::base::warnings::{WarningKind, Warnings};

/// The heaps of a trace.
#[derive(Default)]
pub struct Heaps {
    heaps: Vec<Heap>,
    tables: Vec<ReferenceTable>,
    pub renames: Renames,
}

impl Heaps {
    pub fn add(&mut self, heap: Heap) {
        let order = |heap: &Heap| (heap.info.file, heap.info.time_ns);
        self.heaps.insert(self.heaps.partition_point(|other| order(other) <= order(&heap)), heap);
    }

    /// Adds a table that comes without a heap, as from a log.
    pub fn add_table(&mut self, mut table: ReferenceTable) {
        table.rank();
        self.tables.push(table);
    }

    /// Oldest first where they tell their [`Age`]; otherwise in the order of their files and then by time.
    pub fn all(&self) -> &[Heap] {
        &self.heaps
    }

    /// The tables that came without a heap.
    pub fn tables(&self) -> &[ReferenceTable] {
        &self.tables
    }

    /// Whether the files gave nothing for the heap views to show.
    pub fn is_empty(&self) -> bool {
        self.heaps.is_empty() && self.tables.is_empty()
    }

    /// From now on none gives any of the program's data.
    pub fn withhold_values(&mut self, clean_name: fn(&mut String)) {
        for heap in &mut self.heaps {
            heap.info.lacks_values = true;
            heap.info.threads.iter_mut().for_each(|thread| clean_name(&mut thread.name));
            heap.roots.iter_mut().for_each(|root| clean_name(&mut root.label));
        }
    }

    /// Called once, after the last file.
    pub async fn index(mut self, warnings: &mut Warnings, pace: &Pace) -> Self {
        self.rename(warnings);
        model::restore::restore_all(&mut self.heaps);
        self.heaps = age::oldest_first(self.heaps, &pace.part(0.0, 0.0)).await;
        index::index_all(&mut self.heaps, warnings, pace).await;
        self
    }

    fn rename(&mut self, warnings: &mut Warnings) {
        if self.renames.is_empty() {
            return;
        }
        let renames = Rc::new(std::mem::take(&mut self.renames));
        let mut matched = false;
        for heap in self.heaps.iter_mut().filter(|heap| heap.info.renamable) {
            matched |= heap.rename(&renames);
        }
        for row in self.tables.iter_mut().flat_map(|table| &mut table.rows) {
            if let Some(original) = renames.type_name(&row.type_name) {
                (row.type_name, matched) = (original, true);
            }
        }
        if !matched && (self.heaps.iter().any(|heap| heap.info.renamable) || !self.tables.is_empty()) {
            warnings.note(WarningKind::Skipped, "The mapping names no type of the files opened with it", None);
        }
    }
}
