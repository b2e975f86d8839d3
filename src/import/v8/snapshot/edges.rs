//! Turns the file's edges, in place, into the heap's: what each is called, and whether it retains.

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;

use super::budget::Allowance;
use super::engine::Engine;
use super::graph::{EdgeType, Graph, Kind};
use super::link_names::{cached_property, weak_map_pair, without_number};
use super::strings::Strings;
use crate::base::steps::{Pace, in_chunks};
use crate::heap::{Edge, EdgeKind, HeapBuilder, ObjectId, Via};

/// Remembers the packed [`Via`] of each string, as the name of the program's edges and of the engine's.
struct ViaByString<'a> {
    strings: &'a Strings,
    engine: Engine,
    /// The names of properties that may be data.
    keys: &'a FixedBitSet,
    /// Zero until known.
    known: Vec<[u32; 2]>,
    pairs: HashMap<&'a [u8], u32>,
    /// By pair.
    table_ids: Vec<u32>,
    allowance: Allowance,
}

impl ViaByString<'_> {
    #[inline(always)]
    fn get(&mut self, name: u32, is_internal: bool, builder: &mut HeapBuilder) -> u32 {
        match self.known.get(name as usize) {
            None => Via::None.pack(),
            Some(known) if known[usize::from(is_internal)] != 0 => known[usize::from(is_internal)],
            Some(_) => {
                let packed = self.work_out(name, is_internal, builder).pack();
                self.known[name as usize][usize::from(is_internal)] = packed;
                packed
            }
        }
    }

    /// An index from 2³¹ on is too large for [`Via::Element`].
    #[cold]
    fn large_index(&mut self, index: u32, builder: &mut HeapBuilder) -> u32 {
        let key = self.allowance.admits().then(|| builder.field("", &format!("[{index}]")));
        key.inspect(|&key| builder.mask_field(key)).map_or(Via::None, Via::Field).pack()
    }

    #[inline(never)]
    fn work_out(&mut self, name: u32, is_internal: bool, builder: &mut HeapBuilder) -> Via {
        let (bytes, text) = (self.strings.bytes(name), self.strings.get(name));
        let is_known = !self.strings.is_left_out(name);
        let mut field = |text: &str| (is_known && self.allowance.admits()).then(|| builder.field("", text));
        // These lead from an object to its class and back, whatever the program does.
        if !is_internal && !matches!(&*text, "__proto__" | "prototype" | "constructor") {
            let field = field(cached_property(&text).as_deref().unwrap_or(&text));
            field.filter(|_| self.keys.contains(name as usize)).inspect(|&key| builder.mask_field(key));
            return field.map_or(Via::None, Via::Field);
        }
        if let Some((shared, table_id)) = weak_map_pair(bytes) {
            return Via::Pair(*self.pairs.entry(shared).or_insert_with(|| {
                self.table_ids.push(table_id);
                self.table_ids.len() as u32 - 1
            }));
        }
        match text.parse() {
            Ok(slot) => Via::Element(slot),
            Err(_) => field(&String::from_utf8_lossy(without_number(bytes))).map_or(Via::None, Via::Internal),
        }
    }
}

/// False if some names of references had no room.
pub(super) async fn convert_edges(
    graph: &mut Graph,
    engine: Engine,
    page_owned: &FixedBitSet,
    keys: &FixedBitSet,
    builder: &mut HeapBuilder,
    pace: &Pace,
) -> bool {
    let repeated = engine.repeated_edges(graph, &pace.part(0.0, 0.0)).await;
    let strings = std::mem::take(&mut graph.strings);
    let known = vec![[0; 2]; if graph.has_edges { strings.count() } else { 0 }];
    let mut vias = ViaByString {
        strings: &strings,
        engine,
        keys,
        known,
        pairs: HashMap::new(),
        table_ids: Vec::new(),
        allowance: Allowance::of_what_is_free(),
    };
    // Edges that no node claims are dropped.
    let count = graph.edge_range(graph.node_count() - 1).end;
    graph.edges.truncate(count);
    let mut node = 0;
    // By edges, since one table can have millions.
    in_chunks(count, pace, &mut |mut edges| {
        while !edges.is_empty() {
            let end = edges.end.min(graph.first_edge[node + 1] as usize);
            convert(graph, node, edges.start..end, page_owned, &mut vias, builder);
            node += usize::from(end < edges.end);
            edges.start = end;
        }
    })
    .await;
    for index in repeated.ones() {
        graph.edges[index] = Edge::new(Edge(graph.edges[index]).target(), EdgeKind::DominanceOnly).0;
    }
    let has_all_names = !vias.allowance.is_spent;
    drop(vias);
    graph.strings = strings;
    has_all_names
}

#[inline(always)]
fn convert(
    graph: &mut Graph,
    node: usize,
    edges: std::ops::Range<usize>,
    page_owned: &FixedBitSet,
    vias: &mut ViaByString,
    builder: &mut HeapBuilder,
) {
    let is_root = node == graph.root as usize;
    let is_outside_page = !is_root && !page_owned.contains(node);
    // The edges of C++ objects are merely numbered.
    let has_elements = !matches!(graph.kinds[node], Kind::Native | Kind::Synthetic);
    // So are the variables of Hermes.
    let is_hermes_scope = vias.engine == Engine::Hermes && vias.strings.bytes(graph.names[node]) == b"Environment";
    for (edge, name) in graph.edges[edges.clone()].iter_mut().zip(&mut graph.edge_names[edges]) {
        let (of_type, target) = EdgeType::unpack(*edge);
        *name = match of_type {
            EdgeType::Element if has_elements && *name > i32::MAX as u32 => vias.large_index(*name, builder),
            EdgeType::Element if has_elements => Via::Element(*name).pack(),
            EdgeType::Element if vias.strings.bytes(graph.names[target]) == b"blink::EventTargetData" => {
                Via::Internal(builder.field("", "<listeners>")).pack()
            }
            EdgeType::Element | EdgeType::Hidden | EdgeType::Dangling => Via::None.pack(),
            EdgeType::Property => vias.get(*name, false, builder),
            EdgeType::Context => {
                Via::unpack(vias.get(*name, false, builder)).field().map_or(Via::None, Via::Variable).pack()
            }
            EdgeType::Internal if is_hermes_scope => Via::None.pack(),
            EdgeType::Internal | EdgeType::Shortcut | EdgeType::Weak => vias.get(*name, true, builder),
        };
        let retains = !(of_type == EdgeType::Shortcut && !is_root || is_outside_page && page_owned.contains(target));
        let kind = match Via::unpack(*name) {
            _ if !of_type.is_strong() => EdgeKind::Weak,
            // The key retains the value; the WeakMap does not.
            Via::Pair(pair) if retains && u64::from(vias.table_ids[pair as usize]) != graph.ids.get(node) => {
                EdgeKind::Pair
            }
            Via::Pair(_) => EdgeKind::PairChainOnly,
            _ if retains => EdgeKind::Strong,
            _ => EdgeKind::ChainOnly,
        };
        *edge = Edge::new(ObjectId(target as u32), kind).0;
    }
}
