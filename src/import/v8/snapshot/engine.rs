//! Hermes and Bun write V8's format, each in its own dialect.

use fixedbitset::FixedBitSet;

use super::graph::{EdgeType, Graph, Kind};
use crate::base::steps::{Pace, in_chunks};
use crate::heap::{Age, ObjectId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Engine {
    V8,
    Hermes,
    Bun,
}

const BUN_OMITS: &str = "Bun records no references to the entries of a Map or Set, so what holds this object is not in \
    the file. It is alive: Bun collects garbage before it takes a snapshot.";

impl Engine {
    /// Each names its roots in its own way.
    pub fn of(graph: &Graph) -> Self {
        let children = |node| graph.strong_edges(node).map(|(_, child, _)| child);
        let is_hermes_root = |node| graph.kinds[node] == Kind::Synthetic && graph.is_named(node, "(IdentifierTable)");
        let mut tops = children(graph.root as usize);
        if tops.any(|top| graph.kinds[top] == Kind::Synthetic && children(top).any(is_hermes_root)) {
            Self::Hermes
        } else if children(graph.root as usize).any(|top| graph.is_named(top, "GlobalObject")) {
            Self::Bun
        } else {
            Self::V8
        }
    }

    /// Hermes lists properties after the class: `Object(id, name)`.
    pub fn class_name(self, name: &str) -> &str {
        match name.split_once('(') {
            Some((class, _)) if self == Self::Hermes && !class.is_empty() => class,
            _ => name,
        }
    }

    /// The link from a function to the scope that it was made in, and from that to the scope around it.
    pub fn scope_links(self) -> [&'static str; 2] {
        if self == Self::Hermes { ["environment", "parentEnvironment"] } else { ["context", "previous"] }
    }

    /// An object keeps its odd id for life, and a new one gets a higher. Even ids are the embedder's, in no order.
    pub fn age(self, graph: &Graph) -> Option<Age> {
        (self != Self::Bun).then_some(Age::LastId(graph.highest_odd_id.into()))
    }

    /// The objects whose holders the engine leaves out, and a sentence that says so.
    pub fn unrecorded(self, graph: &Graph) -> Option<(String, Vec<ObjectId>)> {
        let objects = (0..graph.node_count() as u32).map(ObjectId);
        (self == Self::Bun && graph.has_edges).then(|| (BUN_OMITS.to_owned(), objects.collect()))
    }

    /// The edges that only repeat a property. Hermes lists the first slots of an object beside their names.
    pub async fn repeated_edges(self, graph: &Graph, pace: &Pace) -> FixedBitSet {
        let mut repeated = FixedBitSet::new();
        in_chunks(if self == Self::Hermes { graph.node_count() } else { 0 }, pace, &mut |nodes| {
            for node in nodes {
                let links = graph.edge_range(node).take(HERMES_LEADING_LINKS);
                for edge in links.filter(|&edge| EdgeType::unpack(graph.edges[edge]).0 == EdgeType::Internal) {
                    let (target, name) = (EdgeType::unpack(graph.edges[edge]).1, graph.edge_names[edge]);
                    let is_twin = |(of_type, other, _)| of_type == EdgeType::Property && other == target;
                    if graph.strings.bytes(name).starts_with(b"directProp") && graph.strong_edges(node).any(is_twin) {
                        repeated.grow_and_insert(edge);
                    }
                }
            }
        })
        .await;
        repeated
    }
}

/// An object's slots come within this many of its edges.
const HERMES_LEADING_LINKS: usize = 16;
