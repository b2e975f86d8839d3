//! Object graphs, their roots, and why each object is alive.
//!
//! An importer fills a [`HeapBuilder`] for each heap and gives it to [`Heaps::add`]. All that is particular to a runtime
//! arrives as data: the [`Habit`] of each type, the [`EdgeKind`] of each edge, the rank of each [`Root`].

mod address;
mod blame;
mod builder;
mod census;
mod column;
mod dominators;
mod edge;
mod edge_list;
mod fold;
mod frontier;
mod graph;
mod grouper;
mod groups;
mod habits;
mod icicle;
mod index;
mod leaks;
mod matching;
mod ranking;
mod references;
mod referrers;
mod renames;
mod root_index;
mod roots;
mod search;
mod strings;
mod suspects;
mod values;
mod walk;

use std::rc::Rc;

pub use blame::Blame;
pub use builder::{Address, HeapBuilder, Target};
pub use census::{Census, TypeTotals};
pub use dominators::Dominators;
pub use edge::{Edge, EdgeKind, FieldId, MAX_OBJECTS, ObjectId, Via};
pub use fold::{Chain, Line};
pub use graph::{Allocation, Heap, HeapInfo, IdStyle, Tally};
pub use groups::{Above, ChainGroup, ChainGroups};
pub use habits::{Habit, Role, TypeId};
pub use icicle::{Block, Icicle};
pub use index::Detail;
pub use leaks::{Growth, Leak, LeakMembers, Population, find_leaks};
pub use ranking::{Ranking, by_weight, heaviest_first};
pub use references::{ReferenceGroup, ReferenceTable, TableKind};
pub use renames::Renames;
pub use root_index::{RangeMatch, RootIndex, RootIndexBuilder, RootRange};
pub use roots::{Hold, Root, RootId, RootKind, RootSpan};
pub use search::{Link, Paths, Reach, Rules};
pub use strings::Duplicates;
pub use values::{FieldValue, Values};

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
    /// Takes a [`HeapBuilder`], or the result of its `finish`.
    pub fn add(&mut self, heap: impl Into<Heap>) {
        let heap = heap.into();
        let order = |heap: &Heap| (heap.info.file, heap.info.time_ns);
        self.heaps.insert(self.heaps.partition_point(|other| order(other) <= order(&heap)), heap);
    }

    /// Adds a table that comes without a heap, as from a log.
    pub fn add_table(&mut self, mut table: ReferenceTable) {
        table.rank();
        self.tables.push(table);
    }

    /// In the order of their files and then by time.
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

    /// Called once, after the last file.
    pub async fn index(mut self, warnings: &mut Warnings, pace: &Pace) -> Self {
        self.rename(warnings);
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
        if !matched {
            warnings.note(WarningKind::Skipped, "The mapping names no type of the files opened with it", None);
        }
    }
}
