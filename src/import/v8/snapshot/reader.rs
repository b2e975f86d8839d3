//! Reads a snapshot's arrays into a [`Graph`], within the memory budget.

use super::graph::{EdgeType, Graph, Kind, Place};
use super::header::Header;
use crate::base::text::{byte_size, grouped};
use crate::base::warnings::{WarningKind, Warnings};
use crate::heap::{HeapInfo, MAX_OBJECTS};
use crate::import::Recording;
use crate::import::codec::json::{Cursor, Ending, IntegerScanner, Plan, Sections, Stop, Value};

/// Its columns here and in the heap, which exist side by side for a while.
const NODE_BYTES: u64 = 40;
const EDGE_BYTES: u64 = 8;

#[derive(Clone, Copy, Default, PartialEq)]
enum Section {
    #[default]
    Nodes,
    Edges,
    Locations,
    Strings,
}

#[derive(Default)]
pub(super) struct Reader {
    pub graph: Graph,
    header: Option<Header>,
    section: Section,
    scanner: IntegerScanner,
    /// Less than a record is left here between scans.
    numbers: Vec<u32>,
    /// The most that are stored.
    node_room: usize,
    edge_room: usize,
    string_room_bytes: u64,
    nodes_read: u64,
    edges_read: u64,
    /// What the nodes' counts add up to.
    edges_expected: u64,
    /// Whether an array came before what it is read by.
    is_reordered: bool,
}

impl Sections for Reader {
    fn plan(&mut self, key: &str, opening: u8) -> Plan {
        let is_early = if key == "edges" { self.nodes_read == 0 } else { self.header.is_none() };
        self.is_reordered |= is_early && matches!(key, "nodes" | "edges" | "strings");
        let Some(header) = self.header.as_ref().filter(|_| opening == b'[') else { return Plan::Whole };
        self.numbers.clear();
        self.section = match key {
            "nodes" if self.nodes_read == 0 => Section::Nodes,
            "edges" => Section::Edges,
            "locations" if header.location.is_some() => Section::Locations,
            "strings" => Section::Strings,
            _ => return Plan::Whole,
        };
        Plan::Items
    }

    fn items(&mut self, cursor: &mut Cursor, _: &mut Recording) -> Result<(), Stop> {
        while !cursor.take(b']')? {
            if self.section == Section::Strings {
                self.graph.strings.push(Value(&cursor.value()?), self.string_room_bytes);
                continue;
            }
            let end = self.scanner.scan(cursor.window, cursor.at, &mut self.numbers);
            if end == std::mem::replace(&mut cursor.at, end) {
                self.add_number(Value(&cursor.value()?).integer().ok_or(Stop::Bad)?);
            }
            self.store_records();
        }
        Ok(())
    }

    fn whole(&mut self, key: &str, value: Value, out: &mut Recording) {
        if key != "snapshot" || self.header.is_some() {
            return;
        }
        self.header = Header::read(value);
        let Some(header) = &self.header else { return };
        // The rest is for the strings, which come last and name everything.
        let room_bytes = out.spare_bytes() / 8 * 5;
        let node_room = (room_bytes / NODE_BYTES).min(MAX_OBJECTS as u64);
        let edge_room = room_bytes.saturating_sub(header.node_count.saturating_mul(NODE_BYTES)) / EDGE_BYTES;
        (self.node_room, self.edge_room) = (node_room as usize, edge_room.min(MAX_OBJECTS as u64) as usize);
        self.graph.has_edges = header.edge_count <= self.edge_room as u64;
        let edge_bytes = if self.graph.has_edges { header.edge_count * EDGE_BYTES } else { 0 };
        let graph_bytes = header.node_count.min(node_room) * NODE_BYTES + edge_bytes;
        self.string_room_bytes = out.spare_bytes().saturating_sub(graph_bytes) / 3;
        self.graph.first_edge.push(0);
    }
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

impl Reader {
    /// A size can pass 32 bits. V8 has also written large ids as negative numbers.
    fn add_number(&mut self, number: i64) {
        let size_place = self.header.as_ref().map(|header| header.node.place(Header::SIZE_FIELD));
        if self.section == Section::Nodes && Some(self.numbers.len()) == size_place && number >= u32::MAX.into() {
            self.graph.huge_sizes.insert(self.nodes_read as u32, number as u64);
        }
        self.numbers.push(number.min(u32::MAX.into()) as u32);
    }

    fn store_records(&mut self) {
        let (Some(header), mut numbers) = (self.header.take(), std::mem::take(&mut self.numbers)) else { return };
        let left = match self.section {
            Section::Nodes => self.store_nodes(&header, &numbers),
            Section::Edges => self.store_edges(&header, &numbers),
            Section::Locations | Section::Strings => self.store_locations(&header, &numbers),
        };
        numbers.drain(..numbers.len() - left);
        (self.header, self.numbers) = (Some(header), numbers);
    }

    /// Like the next two, it answers how many numbers are left over.
    fn store_nodes(&mut self, header: &Header, numbers: &[u32]) -> usize {
        let (graph, fields) = (&mut self.graph, header.node);
        let count = numbers.len() / fields.width;
        let more = count.min(self.node_room - graph.node_count());
        let (stored, unstored) = numbers.split_at(more * fields.width);
        let declared = header.node_count.min(self.node_room as u64);
        for column in [&mut graph.names, &mut graph.ids, &mut graph.sizes, &mut graph.first_edge] {
            reserve(column, more, declared + 1);
        }
        reserve(&mut graph.kinds, more, declared);
        reserve(&mut graph.detachedness, more, declared);

        let kind_of = |kind: u32| header.kinds.get(kind as usize).copied().unwrap_or(Kind::Unknown);
        graph.kinds.extend(fields.column(stored, 0).map(kind_of));
        for (column, field) in [(&mut graph.names, 1), (&mut graph.ids, 2), (&mut graph.sizes, Header::SIZE_FIELD)] {
            column.extend(fields.column(stored, field));
        }
        let mut edges = self.edges_expected;
        graph.first_edge.extend(fields.column(stored, 4).map(|count| {
            edges += u64::from(count);
            edges.min(u32::MAX.into()) as u32
        }));
        graph.detachedness.extend(fields.column(stored, 5).map(|state| state as u8));

        for (node, record) in (self.nodes_read + more as u64..).zip(unstored.chunks_exact(fields.width)) {
            let ([kind, name, _], [size, edge_count, _]) = (fields.three(record, 0), fields.three(record, 3));
            let (kind, size) = (kind_of(kind), graph.huge_sizes.get(&(node as u32)).copied().unwrap_or(size.into()));
            let tally = graph.unstored.entry((kind, if kind.is_classed_by_name() { name } else { 0 })).or_default();
            (tally.count, tally.bytes, graph.has_edges) = (tally.count + 1, tally.bytes.saturating_add(size), false);
            edges += u64::from(edge_count);
        }
        (self.nodes_read, self.edges_expected) = (self.nodes_read + count as u64, edges);
        numbers.len() % fields.width
    }

    fn store_edges(&mut self, header: &Header, numbers: &[u32]) -> usize {
        let (graph, fields) = (&mut self.graph, header.edge);
        let count = numbers.len() / fields.width;
        self.edges_read += count as u64;
        if graph.has_edges && self.edges_read <= self.edge_room as u64 {
            reserve(&mut graph.edges, count, header.edge_count);
            reserve(&mut graph.edge_names, count, header.edge_count);
            let (width, node_count, types) =
                (header.node.width as u32, graph.node_count() as u32, &header.edge_types[..]);
            // Multiplying by it divides the multiples of the width exactly.
            let reciprocal = (1u64 << 32).div_ceil(width.into());
            graph.edge_names.extend(fields.column(numbers, 1));
            graph.edges.extend(numbers.chunks_exact(fields.width).map(move |record| {
                let [of_type, _, offset] = fields.three(record, 0);
                let target = ((u64::from(offset) * reciprocal) >> 32) as u32;
                match types.get(of_type as usize) {
                    Some(of_type) if target < node_count && target.wrapping_mul(width) == offset => {
                        of_type.pack(target)
                    }
                    _ => EdgeType::Dangling.pack(MAX_OBJECTS as u32),
                }
            }));
        } else {
            (graph.has_edges, graph.edges, graph.edge_names) = (false, Vec::new(), Vec::new());
        }
        numbers.len() % fields.width
    }

    fn store_locations(&mut self, header: &Header, numbers: &[u32]) -> usize {
        let (graph, Some(fields)) = (&mut self.graph, header.location) else { return 0 };
        graph.scripts.resize(graph.kinds.len(), 0);
        for [offset, script, line] in numbers.chunks_exact(fields.width).map(|record| fields.three(record, 0)) {
            let node = offset / header.node.width as u32;
            let Some(&kind) = graph.kinds.get(node as usize) else { continue };
            graph.scripts[node as usize] = script.wrapping_add(1);
            if kind == Kind::Closure && graph.has_edges {
                graph.functions.push(Place { node, script, line });
            }
        }
        numbers.len() % fields.width
    }

    /// Says what the file lacks. The error is why nothing of it is usable.
    pub fn finish(
        mut self,
        ending: Ending,
        info: &mut HeapInfo,
        warnings: &mut Warnings,
    ) -> Result<Graph, &'static str> {
        let header = self.header.ok_or("the snapshot's header is damaged, or lacks a field that every snapshot has")?;
        if self.is_reordered && header.node_count > 0 {
            return Err("the snapshot's parts are not in V8's order: snapshot, nodes, edges. Open it as it was saved");
        } else if self.graph.node_count() == 0 {
            return Err("no object of the snapshot could be read");
        }
        ending.report(warnings);
        self.graph.root = if (header.root as usize) < self.graph.node_count() { header.root } else { 0 };

        let counts =
            [("objects", self.nodes_read, header.node_count), ("references", self.edges_read, self.edges_expected)];
        if let Some((what, found, expected)) = counts.into_iter().find(|(_, found, expected)| found != expected) {
            let (found, expected) = (grouped(found), grouped(expected));
            let cause = format!(
                "The snapshot has {found} {what} instead of {expected}, so chains and retained sizes may be wrong or missing"
            );
            warnings.note(
                if ending.stop.is_some() { WarningKind::Truncated } else { WarningKind::Skipped },
                &cause,
                None,
            );
            info.incomplete = Some(format!("{cause}."));
        }
        let strings = &self.graph.strings;
        let unnamed = self.graph.names.iter().filter(|&&name| name as usize >= strings.count()).count();
        let cause = "Objects whose names are missing from the file are listed only by kind";
        warnings.count(WarningKind::Assumed, cause, unnamed as u64, None);
        warnings.count(WarningKind::MemoryLimit, "Long strings were shortened to save memory", strings.shortened, None);
        if header.has_allocation_stacks {
            warnings.note(WarningKind::Unsupported, "The snapshot's allocation stacks are not shown", None);
        }
        if header.extra_native_bytes > 0 {
            info.facts.push(("Native memory of no object".to_owned(), byte_size(header.extra_native_bytes)));
        }
        Ok(self.graph)
    }
}
