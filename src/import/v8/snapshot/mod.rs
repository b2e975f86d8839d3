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

mod classes;
mod graph;
mod header;
mod labels;
mod reader;
mod roots;
mod shapes;
mod spread;
mod strings;
mod values;

use std::rc::Rc;

use crate::base::error::{Error, Result};
use crate::base::steps::{Pace, Progress, Steps};
use crate::heap::{Heap, HeapBuilder, IdStyle, ObjectId};
use crate::import::codec::json::{Document, root_keys};
use crate::import::{Format, Importer, Recording};
use crate::source::Input;
use graph::Graph;
use reader::Reader;
use values::Contents;

pub(super) const FORMAT: Format = Format {
    name: "heapsnapshot",
    recognise,
    read: |input, out| Box::pin(crate::import::in_steps(Snapshot::default(), input, out)),
    revisits: false,
};

/// Of the time that a file takes.
const READING_SHARE: f64 = 0.65;

fn recognise(start: &[u8]) -> bool {
    root_keys(start).iter().any(|key| key == "snapshot") && memchr::memmem::find(start, b"\"node_fields\"").is_some()
}

#[derive(Default)]
struct Snapshot {
    document: Document,
    reader: Reader,
    /// Once the file is read.
    building: Option<Steps<'static, Heap>>,
}

impl Importer for Snapshot {
    fn step(&mut self, input: &mut Input, out: &mut Recording) -> Result<Progress<()>> {
        match self.building.as_mut().map(Steps::step) {
            Some(Progress::Working(done)) => {
                return Ok(Progress::Working(READING_SHARE + done * (1.0 - READING_SHARE)));
            }
            Some(Progress::Done(heap)) => {
                out.heaps.add(heap);
                return Ok(Progress::Done(()));
            }
            None => {}
        }
        if let Some(ending) = self.document.read(input, &mut self.reader, out) {
            let mut builder = HeapBuilder::new(out.file, out.spare_bytes());
            let graph = std::mem::take(&mut self.reader).finish(ending, builder.info(), out.warnings);
            let graph = graph.map_err(|message| Error::damaged(message, ending.offset))?;
            self.building = Some(Steps::new(|pace| build(graph, builder, pace)));
        }
        Ok(Progress::Working(READING_SHARE * input.progress()))
    }
}

async fn build(mut graph: Graph, mut builder: HeapBuilder, pace: Pace) -> Heap {
    let info = builder.info();
    (info.id_style, info.hides_empty_objects, info.dominator_root) =
        (IdStyle::Number, true, Some(ObjectId(graph.root)));

    let detached = spread::detached(&graph, &pace.part(0.0, 0.05)).await;
    let page_owned = spread::page_owned(&graph, &pace.part(0.05, 0.25)).await;
    let mut contents = Contents::before_sizes_move(&mut graph, &pace.part(0.25, 0.3)).await;
    spread::move_sizes_to_owners(&mut graph, &pace.part(0.3, 0.45)).await;
    let shapes = shapes::name_plain_objects(&graph, &pace.part(0.45, 0.5)).await;
    let grouping = roots::add(&graph, &mut builder, &pace.part(0.5, 0.55)).await;
    let traits = classes::Traits { detached, grouping, shapes, own_scripts: contents.own_scripts(&graph.strings) };
    classes::add_objects(&graph, &traits, &mut builder, &pace.part(0.55, 0.7)).await;
    labels::convert_edges(&mut graph, &page_owned, &mut builder, &pace.part(0.7, 0.9)).await;

    match graph.has_edges {
        true => builder.set_edges(graph.first_edge, graph.edges, graph.edge_names),
        false => builder.give_up_edges(),
    }
    (contents.kinds, contents.names, contents.strings) = (graph.kinds, graph.names, graph.strings);
    builder.set_values(Rc::new(contents));
    builder.finish(&pace.part(0.9, 1.0)).await
}
