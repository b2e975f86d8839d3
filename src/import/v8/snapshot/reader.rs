//! Reads a snapshot's arrays into a [`Graph`], within the memory budget.

use hashbrown::HashMap;

use super::budget::{self, Allowance, StringFloors};
use super::graph::{EdgeType, Graph, Kind, Place};
use super::header::{Header, NodeOffsets};
use super::strings::Keep;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::text::{byte_size, grouped};
use crate::base::warnings::WarningKind;
use crate::heap::{HeapInfo, MAX_OBJECTS};
use crate::import::Recording;
use crate::import::codec::json::{Document, Ending, IntegerScanner, Stop, Value};
use crate::source::Input;

/// The budget is asked again after this many strings.
const STRINGS_PER_CHECK: usize = 256;

/// Every instance has the place of its class, so most places are among a few.
const RECENT_PLACES: usize = 256;

/// Stores the whole records among some numbers, and answers how many numbers are left over.
type Store = fn(&mut Reader, &[u32]) -> usize;

struct Reader {
    graph: Graph,
    header: Header,
    /// The most that are stored.
    node_room: usize,
    edge_room: usize,
    /// For the classes of the nodes that are not.
    unstored_allowance: Option<Allowance>,
    nodes_read: u64,
    edges_read: u64,
    /// What the nodes' counts add up to.
    edges_expected: u64,
    /// Among the stored nodes.
    highest_name: u32,
    /// Into [`Graph::places`].
    place_indexes: HashMap<Place, u32>,
    /// In front of `place_indexes`.
    recent_places: [u32; RECENT_PLACES],
}

const JAVASCRIPT_CORE: &str = "this is a heap snapshot in JavaScriptCore's format, which Tideroot does not read; in Bun, \
    save one with v8.writeHeapSnapshot() or Bun.generateHeapSnapshot(\"v8\")";

pub(super) async fn read(input: &mut Input, out: &mut Recording<'_>) -> Result<(Graph, HeapInfo, Header)> {
    let (mut document, mut reader) = (Document::open(input, out).await, None::<Reader>);
    // Whether an array came before what it is read by.
    let mut is_reordered = false;
    while let Some((key, opening)) = document.next_member(out).await {
        let is_early = reader.as_ref().is_none_or(|reader| key == "edges" && reader.nodes_read == 0);
        is_reordered |= is_early && matches!(&*key, "nodes" | "edges" | "strings");
        if key == "type" && reader.is_none() {
            return Err(Error::new(ErrorKind::UnknownFormat, JAVASCRIPT_CORE));
        }
        match (reader.as_mut().filter(|_| opening == b'['), &*key) {
            (Some(reader), "nodes") if reader.nodes_read == 0 => {
                let size_place = reader.header.node.place(Header::SIZE_FIELD);
                reader.records(Reader::store_nodes, Some(size_place), &mut document, out).await;
                reader.count_undeclared(out.spare_bytes());
            }
            (Some(reader), "edges") => reader.records(Reader::store_edges, None, &mut document, out).await,
            (Some(reader), "locations") if reader.header.location.is_some() => {
                reader.records(Reader::store_locations, None, &mut document, out).await;
            }
            (Some(reader), "strings") => reader.strings(&mut document, out).await,
            _ => {
                let text = document.whole(out).await.filter(|_| key == "snapshot");
                reader = reader.or_else(|| Some(Reader::new(Header::read(Value(&text?))?, out.spare_bytes())));
            }
        }
    }
    let ending = document.ending();
    let fault = match reader {
        None => "the snapshot's header is damaged, or lacks a field that every snapshot has",
        Some(reader) if is_reordered && reader.header.node_count > 0 => {
            "the snapshot's parts are not in V8's order: snapshot, nodes, edges. Open it as it was saved"
        }
        Some(reader) if reader.graph.node_count() == 0 => "no object of the snapshot could be read",
        Some(reader) => return Ok(reader.finish(ending, out)),
    };
    Err(Error::damaged(fault, ending.offset))
}

/// Makes room for `more`. The count in the header is reached in a few exact steps, none of which trusts it far.
fn reserve<T>(column: &mut Vec<T>, more: usize, declared: u64) {
    let needed = (column.len() + more) as u64;
    if needed > column.capacity() as u64 {
        let steps = std::iter::successors(Some(declared), |count| Some(count / 8));
        let capacity = steps.take_while(|&count| count >= needed).last().unwrap_or(needed + needed / 4);
        column.reserve_exact(capacity as usize - column.len());
    }
}

/// Fills `edges` and `names` from the records in `numbers`.
#[inline(never)]
fn pack_edges(header: &Header, node_count: u32, numbers: &[u32], edges: &mut [u32], names: &mut [u32]) {
    let (fields, offsets, types) = (header.edge, NodeOffsets::new(header.node), &header.edge_types[..]);
    let pack = |of_type: u32, offset: u32| match (types.get(of_type as usize), offsets.node(offset)) {
        (Some(of_type), Some(target)) if target < node_count => of_type.pack(target),
        _ => EdgeType::Dangling.pack(MAX_OBJECTS as u32),
    };
    for ((record, edge), name) in numbers.chunks_exact(fields.width).zip(edges).zip(names) {
        let field = |field| record[fields.place(field)];
        (*edge, *name) = (pack(field(0), field(2)), field(1));
    }
}

impl Reader {
    fn new(header: Header, spare_bytes: u64) -> Self {
        let [node_room, edge_room] = budget::room_for_graph(header.node_count, spare_bytes);
        let graph = Graph { has_edges: header.edge_count <= edge_room as u64, first_edge: vec![0], ..Graph::default() };
        Self {
            graph,
            header,
            node_room,
            edge_room,
            unstored_allowance: None,
            nodes_read: 0,
            edges_read: 0,
            edges_expected: 0,
            highest_name: 0,
            place_indexes: HashMap::new(),
            recent_places: [0; _],
        }
    }

    /// Hermes writes its header before it knows how many nodes and edges follow, and declares none.
    fn count_undeclared(&mut self, spare_bytes: u64) {
        if self.header.node_count == 0 && self.nodes_read > 0 {
            (self.header.node_count, self.header.edge_count) = (self.nodes_read, self.edges_expected);
            self.edge_room = budget::room_for_graph(self.nodes_read, spare_bytes)[1];
            self.graph.has_edges &= self.edges_expected <= self.edge_room as u64;
        }
    }

    /// Reads an array of numbers. `size_place` is where a record has a size, which can pass 32 bits.
    async fn records(
        &mut self,
        store: Store,
        size_place: Option<usize>,
        document: &mut Document<'_>,
        out: &mut Recording<'_>,
    ) {
        // Less than a record is left in `numbers` between scans.
        let (mut scanner, mut numbers) = (IntegerScanner::default(), Vec::new());
        document
            .items(out, &mut |cursor, _| {
                while !cursor.take(b']')? {
                    let end = scanner.scan(cursor.window, cursor.at, &mut numbers);
                    if end == std::mem::replace(&mut cursor.at, end) {
                        let number = Value(&cursor.value()?).integer().ok_or(Stop::Bad)?;
                        if Some(numbers.len()) == size_place && number >= u32::MAX.into() {
                            self.graph.sizes.large.insert(self.nodes_read as u32, number as u64);
                        }
                        // V8 has written large ids as negative numbers.
                        numbers.push(number.min(u32::MAX.into()) as u32);
                    }
                    let left = store(self, &numbers);
                    numbers.drain(..numbers.len() - left);
                }
                Ok(())
            })
            .await;
    }

    async fn strings(&mut self, document: &mut Document<'_>, out: &mut Recording<'_>) {
        let graph = &mut self.graph;
        // V8 numbers strings as it first uses them, so only the names of edges come after those of the nodes.
        let expected = (u64::from(self.highest_name) + 1).min((graph.node_count() + graph.edges.len()) as u64);
        let (floors, mut names) = (StringFloors::new(graph, expected, out.spare_bytes()), None);
        document.enter();
        loop {
            reserve(&mut graph.strings.ends, STRINGS_PER_CHECK, expected + STRINGS_PER_CHECK as u64);
            let (count, spare_bytes) = (graph.strings.count(), out.spare_bytes());
            let is_roomy = spare_bytes > floors.whole_bytes(expected.saturating_sub(count as u64));
            let keep = |floor_bytes| match spare_bytes > floor_bytes {
                true if is_roomy => Keep::Whole,
                true => Keep::Start,
                false => Keep::Nothing,
            };
            let (of_names, of_contents) = (keep(floors.names_bytes), keep(floors.contents_bytes));
            if of_names != of_contents && names.is_none() {
                let pace = out.pace.part(document.progress(), document.progress());
                names = Some(budget::naming_strings(graph, &pace).await);
            }
            let strings = &mut graph.strings;
            let has_more = document
                .scan(out, &mut |cursor, _| {
                    while strings.count() < count + STRINGS_PER_CHECK {
                        if cursor.take(b']')? {
                            return Ok(false);
                        }
                        let is_name = names.as_ref().is_some_and(|names| names.contains(strings.count()));
                        strings.push(Value(&cursor.value()?), if is_name { of_names } else { of_contents });
                    }
                    Ok(true)
                })
                .await;
            if has_more != Some(true) {
                return;
            }
        }
    }

    fn store_nodes(&mut self, numbers: &[u32]) -> usize {
        let (graph, header, fields) = (&mut self.graph, &self.header, self.header.node);
        let count = numbers.len() / fields.width;
        let more = count.min(self.node_room - graph.node_count());
        let (stored, unstored) = numbers.split_at(more * fields.width);
        let declared = header.node_count.min(self.node_room as u64);
        for column in [&mut graph.names, &mut graph.first_edge] {
            reserve(column, more, declared + 1);
        }
        reserve(&mut graph.kinds, more, declared);
        reserve(&mut graph.sizes.small, more, declared);

        let kind_of = |kind: u32| header.kinds.get(kind as usize).copied().unwrap_or(Kind::Unknown);
        let (first, mut edges) = (graph.node_count() as u32, self.edges_expected);
        graph.kinds.extend(fields.column(stored, 0).map(kind_of));
        graph.names.extend(fields.column(stored, 1));
        graph
            .sizes
            .small
            .extend(fields.column(stored, Header::SIZE_FIELD).map(|size| size.min(u16::MAX.into()) as u16));
        graph.first_edge.extend(fields.column(stored, 4).map(|count| {
            edges += u64::from(count);
            edges.min(u32::MAX.into()) as u32
        }));
        for (node, record) in (first..).zip(stored.chunks_exact(fields.width)) {
            let ([name, id, size], state) = (fields.three(record, 1), fields.get(record, 5) as u8);
            graph.ids.push(id.into());
            graph.highest_odd_id = graph.highest_odd_id.max(id * (id & 1));
            self.highest_name = self.highest_name.max(name);
            if size >= u16::MAX.into() {
                // One that passes 32 bits is there already.
                graph.sizes.large.entry(node).or_insert(size.into());
            }
            if state != 0 {
                graph.detachedness.push((node, state));
            }
        }

        for (node, record) in (self.nodes_read + more as u64..).zip(unstored.chunks_exact(fields.width)) {
            let ([kind, name, _], [size, edge_count, _]) = (fields.three(record, 0), fields.three(record, 3));
            let (kind, size) = (kind_of(kind), graph.sizes.large.get(&(node as u32)).copied().unwrap_or(size.into()));
            let allowance = self.unstored_allowance.get_or_insert_with(Allowance::of_what_is_free);
            let has_class =
                kind.is_classed_by_name() && (graph.unstored.contains_key(&(kind, name)) || allowance.admits());
            let tally = graph.unstored.entry((kind, if has_class { name } else { u32::MAX })).or_default();
            (tally.count, tally.bytes, graph.has_edges) = (tally.count + 1, tally.bytes.saturating_add(size), false);
            edges += u64::from(edge_count);
        }
        (self.nodes_read, self.edges_expected) = (self.nodes_read + count as u64, edges);
        numbers.len() % fields.width
    }

    fn store_edges(&mut self, numbers: &[u32]) -> usize {
        let (graph, header, fields) = (&mut self.graph, &self.header, self.header.edge);
        let count = numbers.len() / fields.width;
        self.edges_read += count as u64;
        if graph.has_edges && self.edges_read <= self.edge_room as u64 {
            reserve(&mut graph.edges, count, header.edge_count);
            reserve(&mut graph.edge_names, count, header.edge_count);
            let known = graph.edges.len();
            graph.edges.resize(known + count, 0);
            graph.edge_names.resize(known + count, 0);
            let node_count = graph.kinds.len() as u32;
            pack_edges(header, node_count, numbers, &mut graph.edges[known..], &mut graph.edge_names[known..]);
        } else {
            (graph.has_edges, graph.edges, graph.edge_names) = (false, Vec::new(), Vec::new());
        }
        numbers.len() % fields.width
    }

    fn store_locations(&mut self, numbers: &[u32]) -> usize {
        let (graph, header, Some(fields)) = (&mut self.graph, &self.header, self.header.location) else { return 0 };
        graph.place_by_node.small.resize(graph.kinds.len(), 0);
        let offsets = NodeOffsets::new(header.node);
        for record in numbers.chunks_exact(fields.width) {
            let Some(node) = offsets.node(fields.get(record, 0)) else { continue };
            let Some(&kind) = graph.kinds.get(node as usize) else { continue };
            let [script, line, column] = fields.three(record, 1);
            let recent = &mut self.recent_places[(line ^ column) as usize % RECENT_PLACES];
            if graph.places.get(*recent as usize) != Some(&Place { script, line, column }) {
                *recent = *self.place_indexes.entry(Place { script, line, column }).or_insert_with_key(|&place| {
                    graph.places.push(place);
                    graph.places.len() as u32 - 1
                });
            }
            let place = *recent;
            graph.place_by_node.set(node as usize, u64::from(place) + 1);
            if kind == Kind::Closure && graph.has_edges {
                graph.functions.push((node, place));
            }
        }
        numbers.len() % fields.width
    }

    /// Says what the file lacks, and what had no room.
    fn finish(mut self, ending: Ending, out: &mut Recording) -> (Graph, HeapInfo, Header) {
        ending.report(out);
        let (header, warnings, mut info) =
            (self.header, &mut *out.warnings, HeapInfo { file: out.file, ..HeapInfo::default() });
        self.graph.root = if (header.root as usize) < self.graph.node_count() { header.root } else { 0 };

        let counts =
            [("objects", self.nodes_read, header.node_count), ("references", self.edges_read, self.edges_expected)];
        if let Some((what, found, expected)) = counts.into_iter().find(|(_, found, expected)| found != expected) {
            let (found, expected) = (grouped(found), grouped(expected));
            let (kind, subject) = match ending.stop {
                _ if out.out_of_memory => (WarningKind::MemoryLimit, "The part that was read"),
                Some(_) => (WarningKind::Truncated, "The snapshot"),
                None => (WarningKind::Skipped, "The snapshot"),
            };
            let cause = format!(
                "{subject} has {found} {what} instead of {expected}, so chains and retained sizes may be wrong or missing"
            );
            warnings.note(kind, &cause, None);
            info.incomplete = Some(format!("{cause}."));
        }
        let strings = &self.graph.strings;
        if self.highest_name as usize >= strings.count() {
            let unnamed = self.graph.names.iter().filter(|&&name| name as usize >= strings.count()).count();
            let (kind, why) = match out.out_of_memory {
                true => (WarningKind::MemoryLimit, "were not read"),
                false => (WarningKind::Assumed, "are missing from the file"),
            };
            warnings.count(kind, &format!("Objects whose names {why} are listed only by kind"), unnamed as u64, None);
        }
        self.graph.lacks_classes = self.unstored_allowance.is_some_and(|allowance| allowance.is_spent);
        warnings.count(
            WarningKind::MemoryLimit,
            "The text of strings was left out to save memory",
            strings.left_out,
            None,
        );
        warnings.count(WarningKind::MemoryLimit, "Long strings were shortened to save memory", strings.shortened, None);
        if header.has_allocation_stacks {
            warnings.note(WarningKind::Unsupported, "The snapshot's allocation stacks are not shown", None);
        }
        if header.extra_native_bytes > 0 {
            info.facts.push(("Native memory of no object".to_owned(), byte_size(header.extra_native_bytes)));
        }
        (info.lacks_values, self.graph.is_scrubbed) = (header.is_scrubbed, header.is_scrubbed);
        (self.graph, info, header)
    }
}
