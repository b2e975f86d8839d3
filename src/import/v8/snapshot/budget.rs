//! What is kept of a snapshot that does not fit.
//!
//! Objects come first, then references, then the names of both, then retained sizes, and last the program's strings.

use fixedbitset::FixedBitSet;

use super::graph::{EdgeType, Graph, Kind};
use super::strings::SHORTENED_BYTES;
use crate::base::memory;
use crate::base::steps::{Pace, in_chunks};
use crate::heap::MAX_OBJECTS;

/// A node's columns in the [`Graph`].
const NODE_BYTES: u64 = 17;
/// Its columns in the heap, which are filled while those still exist.
const OBJECT_BYTES: u64 = 10;
/// Set aside for each node, since the strings come last and nothing says how long they are.
const NAMES_BYTES: u64 = 16;
/// Its target and name, and the name once more as the heap packs it.
const EDGE_BYTES: u64 = 10;
/// What each string is as the name of an edge, while the edges are converted.
const VIA_BYTES: u64 = 8;
/// What the search for dominators holds for each object, and for each reference.
const DOMINATOR_BYTES: (u64, u64) = (13, 3);

/// How many nodes can be stored, and how many edges beside `node_count` nodes.
pub(super) fn room_for_graph(node_count: u64, spare_bytes: u64) -> [usize; 2] {
    let node_bytes = NODE_BYTES + OBJECT_BYTES + NAMES_BYTES;
    let edge_room = spare_bytes.saturating_sub(node_count.saturating_mul(node_bytes)) / EDGE_BYTES;
    [spare_bytes / node_bytes, edge_room].map(|room| room.min(MAX_OBJECTS as u64) as usize)
}

/// The spare bytes that strings must leave to later work.
pub(super) struct StringFloors {
    pub names_bytes: u64,
    pub contents_bytes: u64,
}

impl StringFloors {
    pub fn new(graph: &Graph, string_count: u64, spare_bytes: u64) -> Self {
        let (nodes, edges) = (graph.node_count() as u64, graph.edges.len() as u64);
        let names_bytes = nodes * OBJECT_BYTES + if graph.has_edges { string_count * VIA_BYTES } else { 0 };
        let with_dominators = nodes * (OBJECT_BYTES + DOMINATOR_BYTES.0) + edges * DOMINATOR_BYTES.1;
        let can_have_dominators = graph.has_edges && with_dominators < spare_bytes;
        // Contents also leave room for the names that come after them.
        let contents_bytes = if can_have_dominators { with_dominators } else { 0 };
        Self { names_bytes, contents_bytes: contents_bytes.max(names_bytes + nodes * NAMES_BYTES) }
    }

    /// Strings stay whole while the start of each one that is still to come would fit.
    pub fn whole_bytes(&self, strings_to_come: u64) -> u64 {
        self.contents_bytes + strings_to_come * SHORTENED_BYTES as u64
    }
}

/// The strings that name a class, or anything in a chain.
pub(super) async fn naming_strings(graph: &Graph, pace: &Pace) -> FixedBitSet {
    let mut names = FixedBitSet::new();
    // Each string takes four bytes at least, so none past this one will be read.
    let limit = graph.strings.count() + memory::free_bytes().min(u32::MAX.into()) as usize / 4;
    let mut mark = |name: u32| {
        if (name as usize) < limit {
            names.grow(names.len().max((name as usize + 1).next_power_of_two()));
            names.insert(name as usize);
        }
    };
    graph.unstored.keys().for_each(|&(_, name)| mark(name));
    let is_named = |kind: Kind| kind.is_classed_by_name() || graph.has_edges && kind != Kind::String;
    in_chunks(graph.node_count(), pace, &mut |nodes| {
        nodes.filter(|&node| is_named(graph.kinds[node])).for_each(|node| mark(graph.names[node]));
    })
    .await;
    let has_name =
        |edge: &usize| !matches!(EdgeType::unpack(graph.edges[*edge]).0, EdgeType::Element | EdgeType::Hidden);
    in_chunks(graph.edges.len(), pace, &mut |edges| {
        edges.filter(has_name).for_each(|edge| mark(graph.edge_names[edge]))
    })
    .await;
    names
}

/// Room for hash tables whose size the file decides. A table that doubles holds three times its old size for a moment,
/// so they may take a third of what is free.
pub(super) struct Allowance {
    floor_bytes: u64,
    pub is_spent: bool,
}

impl Allowance {
    pub fn of_what_is_free() -> Self {
        Self { floor_bytes: memory::free_bytes() / 3 * 2, is_spent: false }
    }

    /// Whether there is room for one more entry.
    pub fn admits(&mut self) -> bool {
        self.is_spent |= memory::free_bytes() <= self.floor_bytes;
        !self.is_spent
    }
}
