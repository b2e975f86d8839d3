//! What is kept of a snapshot beside its heap: names, the places of functions, and the layout of maps.

use std::cell::OnceCell;

use hashbrown::HashMap;

use super::classes::Definitions;
use super::graph::{Graph, Kind, Place};
use super::node_names::NodeNames;
use super::scripts::Scripts;
use super::strings::Strings;
use crate::base::steps::{Pace, in_chunks};
use crate::heap::{Heap, ObjectId, Via};
use crate::profile::source_map::{Position, SourceMaps};

/// A function or class as its author knows it.
pub(super) struct Defined {
    /// `None` where no map names it.
    pub name: Option<String>,
    pub path: String,
    pub position: Position,
    pub own: bool,
}

#[derive(Default)]
pub(super) struct Contents {
    pub nodes: NodeNames,
    pub strings: Strings,
    pub scripts: Scripts,
    pub places: Vec<Place>,
    pub definitions: Definitions,
    pub source_maps: SourceMaps,
    /// What the maps say of the places that they cover, once every file is read.
    pub mapped: OnceCell<HashMap<u32, Defined>>,
    /// As in [`Graph::functions`], by node.
    pub functions: Vec<(u32, u32)>,
    /// By node, the table of each `Map` with the slot of its first entry.
    pub map_tables: Vec<(u32, u32)>,
}

impl Contents {
    /// Takes what it needs of the graph's sizes. The public fields are for the caller to fill.
    pub async fn before_sizes_move(graph: &Graph, pace: &Pace) -> Self {
        let mut map_tables = Vec::new();
        in_chunks(graph.node_count(), pace, &mut |nodes| {
            let tables = nodes.filter(|&node| graph.kinds[node] == Kind::Array && graph.is_named(node, ""));
            map_tables.extend(tables.filter_map(|node| Some((node as u32, first_map_entry(graph.sizes.get(node))?))));
        })
        .await;
        Self { map_tables, ..Self::default() }
    }

    pub fn name(&self, object: ObjectId) -> Option<String> {
        let name = self.nodes.name(object);
        (!self.strings.is_left_out(name)).then(|| self.strings.get(name).into_owned())
    }

    /// An index into `places`.
    pub fn place(&self, function: ObjectId) -> Option<u32> {
        let index = self.functions.binary_search_by_key(&function.0, |function| function.0).ok()?;
        Some(self.functions[index].1)
    }

    /// `place` is an index into `places`.
    pub fn defined(&self, place: u32) -> Defined {
        let Place { script, line, column } = self.places[place as usize];
        match self.mapped.get().and_then(|mapped| mapped.get(&place)) {
            Some(it) => Defined { name: it.name.clone(), path: it.path.clone(), ..*it },
            None => Defined {
                name: None,
                path: self.scripts.name(script).to_owned(),
                position: Position { line, column },
                own: self.scripts.is_own(script),
            },
        }
    }
}

/// The target of the engine's link with this name.
pub(super) fn link(heap: &Heap, object: ObjectId, name: &str) -> Option<ObjectId> {
    let is_named = |&edge: &u32| matches!(heap.via(edge), Via::Internal(field) if heap.field(field).1 == name);
    heap.edges_of(object).find(is_named).map(|edge| heap.edge(edge).target())
}

/// The table of a `Map` is a header of two words, three counts, a power of two of buckets, and for each bucket two
/// entries of key, value and link. No other table has such a size, with words of either 4 or 8 bytes.
fn first_map_entry(table_bytes: u64) -> Option<u32> {
    let buckets = |word_bytes: u64| {
        let bucket_bytes =
            table_bytes.checked_sub(5 * word_bytes).filter(|bytes| bytes.is_multiple_of(7 * word_bytes))?;
        u32::try_from(bucket_bytes / (7 * word_bytes)).ok().filter(|buckets| buckets.is_power_of_two())
    };
    buckets(8).or_else(|| buckets(4)).map(|buckets| 3 + buckets)
}
