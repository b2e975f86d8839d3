//! `.heapsnapshot`, with the sizes, dominators and class names of Chrome DevTools.
//!
//! ```text
//! { "snapshot": { "meta": { "node_fields", "node_types", "edge_fields", "edge_types", "location_fields" },
//!                 "node_count", "edge_count" },
//!   "nodes": [ type, name, id, self_size, edge_count, detachedness, ... ],     fields as `meta` lists them
//!   "edges": [ type, name_or_index, to_node, ... ],         by node; to_node is an offset into "nodes"
//!   "locations": [ object_index, script_id, line, column, ... ],
//!   "strings": [ "...", ... ] }                             last, so no name is known until the end
//! ```

mod budget;
mod classes;
mod contents;
mod edges;
mod engine;
mod graph;
mod header;
mod keys;
mod link_names;
mod mostly_small;
mod node_names;
mod reader;
mod restore;
mod roles;
mod roots;
mod scopes;
mod scripts;
mod scrub;
mod shapes;
mod spread;
mod strings;
mod values;
mod variables;

use std::rc::Rc;

use crate::base::error::Result;
use crate::base::warnings::WarningKind;
use crate::heap::{HeapBuilder, HeapInfo, IdStyle, ObjectId};
use crate::import::codec::json::root_keys;
use crate::import::{Format, Recording};
use crate::source::Input;
use contents::Contents;
use engine::Engine;
use node_names::NodeNames;
use scripts::Scripts;
pub use scrub::{Pseudonyms, scrub};

pub(super) const FORMAT: Format =
    Format { name: "heapsnapshot", recognise, read: |input, out| Box::pin(read(input, out)), revisits: false };

/// Of the time that a file takes.
const READING_SHARE: f64 = 0.65;

fn recognise(start: &[u8]) -> bool {
    let (keys, holds) = (root_keys(start), |text: &str| memchr::memmem::find(start, text.as_bytes()).is_some());
    // JavaScriptCore's format is taken only to be refused by name.
    let is_javascript_core = keys.starts_with(&["version", "type", "nodes"].map(str::to_owned))
        && (holds("\"Inspector\"") || holds("\"GCDebugging\""));
    is_javascript_core || keys.iter().any(|key| key == "snapshot") && holds("\"node_fields\"")
}

async fn read(input: &mut Input, out: &mut Recording<'_>) -> Result<()> {
    let pace = out.pace.part(READING_SHARE, 1.0);
    out.pace = out.pace.part(0.0, READING_SHARE);
    let (mut graph, info, _) = reader::read(input, out).await?;
    pace.pause(0.0).await;
    let mut builder = HeapBuilder::new(out.file, out.spare_bytes());
    let engine = Engine::of(&graph);
    *builder.info() = HeapInfo {
        id_style: IdStyle::Number,
        hides_empty_objects: true,
        dominator_root: Some(ObjectId(graph.root)),
        age: engine.age(&graph),
        reuses_flagged: true,
        unrecorded: engine.unrecorded(&graph),
        ..info
    };

    let detached = spread::detached(&graph, &pace.part(0.0, 0.05)).await;
    let page_owned = spread::page_owned(&graph, &pace.part(0.05, 0.25)).await;
    let mut contents = Contents::before_sizes_move(&graph, &pace.part(0.25, 0.27)).await;
    spread::move_sizes_to_owners(&mut graph, &pace.part(0.27, 0.4)).await;
    let keys = keys::find(&graph, engine, &pace.part(0.4, 0.42)).await.keys;
    let shapes = shapes::name_plain_objects(&graph, engine, &keys, &pace.part(0.42, 0.45)).await;
    let (grouping, pages) = roots::add(&graph, &mut builder, &pace.part(0.45, 0.48)).await;
    let scripts = Scripts::of(&graph, &pages, &pace.part(0.48, 0.5)).await;
    let own_places = (0..graph.places.len()).filter(|&place| scripts.is_own(graph.places[place].script)).collect();
    let mut own_nodes = scopes::own(&graph, engine, &own_places, &pace.part(0.5, 0.53)).await;
    scopes::name_variables(&mut graph, &mut own_nodes, &pace.part(0.53, 0.55)).await;
    let built_ins = scopes::built_ins(&graph, &pace.part(0.55, 0.56)).await;
    let findings = classes::Findings { built_ins, engine, detached, grouping, shapes, own_places, own_nodes };
    let (definitions, has_all) = classes::add_objects(&graph, &findings, &mut builder, &pace.part(0.56, 0.7)).await;
    (contents.definitions, contents.source_maps) = (definitions, out.source_maps.clone());
    if !has_all || graph.lacks_classes {
        let cause = "The memory budget has no room for every class, so the others are listed as (object) or (native)";
        out.warnings.note(WarningKind::MemoryLimit, cause, None);
    }
    (graph.sizes, graph.detachedness, graph.place_by_node) = Default::default();
    drop(findings);
    if !edges::convert_edges(&mut graph, engine, &page_owned, &keys, &mut builder, &pace.part(0.7, 0.88)).await {
        out.warnings.note(
            WarningKind::MemoryLimit,
            "The memory budget has no room for the name of every reference",
            None,
        );
    }

    // What is freed here is room for the heap to pack the edges in.
    drop((graph.ids, page_owned, keys));
    contents.nodes = NodeNames::new(graph.kinds, graph.names, &pace.part(0.88, 0.9)).await;
    match graph.has_edges {
        true => builder.set_edges(graph.first_edge, graph.edges, graph.edge_names),
        false => builder.give_up_edges(),
    }
    contents.strings = graph.strings;
    graph.functions.sort_unstable();
    (contents.scripts, contents.places, contents.functions) = (scripts, graph.places, graph.functions);
    builder.set_values(Rc::new(contents));
    out.heaps.add(builder.finish(&pace.part(0.9, 1.0)).await);
    Ok(())
}
