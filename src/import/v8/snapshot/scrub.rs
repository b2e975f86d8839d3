//! Writes a snapshot again from its graph: the same nodes, edges and sizes, and only those strings that name code.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::io::Write;

use fixedbitset::FixedBitSet;
use hashbrown::{DefaultHashBuilder, HashMap, HashSet};

use super::engine::Engine;
use super::graph::{EdgeType, Graph, KINDS, Kind};
use super::keys::{self, Keys, without_query};
use super::link_names::weak_map_pair;
use super::scripts::Scripts;
use super::strings::Sought;
use super::{reader, scopes};
use crate::base::error::Result;
use crate::base::names::{NameId, Names};
use crate::base::steps::{Pace, in_chunks};
use crate::base::warnings::WarningKind;
use crate::heap::is_sparse_index;
use crate::import::Recording;
use crate::import::codec::copy::CleanCopy;
use crate::source::Input;

const NODE_WIDTH: u64 = 6;

/// In the order of [`EdgeType`].
const EDGE_TYPES: &str = r#"["context","element","property","internal","hidden","shortcut","weak"]"#;

/// So short a name of a variable is no secret, though the program holds the same string.
const MINIFIED_BYTES: usize = 2;

/// A property is called the same in every snapshot, or chains could not be compared. The first to have it decides.
#[derive(Default)]
pub struct Pseudonyms {
    hasher: DefaultHashBuilder,
    /// By the hash of the name. Zero keeps it.
    numbers: HashMap<u64, u32>,
    count: u32,
}

impl Pseudonyms {
    fn of<'a>(&mut self, name: Cow<'a, str>, is_key: bool) -> Cow<'a, str> {
        let number = *self.numbers.entry(self.hasher.hash_one(&name)).or_insert_with(|| {
            self.count += u32::from(is_key);
            if is_key { self.count } else { 0 }
        });
        // Blame tells the program's globals from the runtime's by their first letter.
        let mark = if name.starts_with(char::is_alphabetic) { "" } else { "_" };
        if number == 0 { name } else { format!("{mark}key#{number}").into() }
    }
}

/// What a string is used for, which decides how much of it stays.
#[derive(Clone, Copy)]
enum Use {
    Name,
    Property,
    Link,
}

/// The strings of the copy.
struct Table<'a> {
    graph: &'a Graph,
    engine: Engine,
    keys: &'a Keys,
    pseudonyms: &'a mut Pseudonyms,
    strings: Names,
    /// By old string and use: the new index plus one, or zero.
    known: Vec<[u32; 3]>,
    pairs: HashMap<&'a [u8], usize>,
}

impl Table<'_> {
    fn get(&mut self, old: u32, purpose: Use) -> u32 {
        let Some(known) = self.known.get(old as usize) else { return 0 };
        if known[purpose as usize] == 0 {
            let new = self.clean(old, purpose);
            self.known[old as usize][purpose as usize] = self.strings.intern(&new).0 + 1;
        }
        self.known[old as usize][purpose as usize] - 1
    }

    fn clean(&mut self, old: u32, purpose: Use) -> String {
        let text = self.graph.strings.get(old);
        match purpose {
            Use::Property => self.pseudonyms.of(text, self.keys.keys.contains(old as usize)).into(),
            // The name of a pair quotes its key and its value.
            Use::Link => match weak_map_pair(self.graph.strings.bytes(old)) {
                Some((shared, table)) => {
                    let (count, order) = (self.pairs.len(), text.split_once(" / ").map_or("1", |parts| parts.0));
                    let (pair, order) = (self.pairs.entry(shared).or_insert(count), order.parse().unwrap_or(1u32));
                    format!(
                        "{order} / part of key (key @{pair}) -> value (value @{pair}) pair in WeakMap (table @{table})"
                    )
                }
                None => text.into(),
            },
            // An element is named by its start tag, attributes and all.
            Use::Name => {
                match text.trim_start_matches("Detached ").strip_prefix('<').and_then(|tag| tag.split_once(' ')) {
                    Some((_, attributes)) => format!("{}>", &text[..text.len() - attributes.len() - 1]),
                    None => without_query(&text).to_owned(),
                }
            }
        }
    }

    fn of_node(&mut self, node: usize, names_code: bool) -> u32 {
        let (graph, kind) = (self.graph, self.graph.kinds[node]);
        match kind {
            Kind::String if !names_code => 0,
            Kind::RegExp | Kind::Unknown => 0,
            Kind::ConcatenatedString | Kind::SlicedString => self.strings.intern(kind.class()).0,
            Kind::Number | Kind::BigInt | Kind::Symbol => self.strings.intern(KINDS[kind as usize].1).0,
            Kind::Object if self.engine == Engine::Hermes => {
                self.strings.intern(self.engine.class_name(&graph.name(node))).0
            }
            _ => self.get(graph.names[node], Use::Name),
        }
    }
}

pub async fn scrub(
    input: &mut Input,
    out: &mut Recording<'_>,
    pseudonyms: &mut Pseudonyms,
    copy: &mut CleanCopy<'_>,
) -> Result<()> {
    let pace = out.pace.clone();
    out.pace = pace.part(0.0, 0.4);
    let (mut graph, _, header) = reader::read(input, out).await?;
    out.out_of_memory |= out.warnings.iter().any(|warning| warning.kind == WarningKind::MemoryLimit);
    if out.out_of_memory {
        return Ok(());
    }
    // The names of some variables are only among the strings, so they move to their edges.
    let mut own = FixedBitSet::with_capacity(graph.node_count());
    scopes::name_variables(&mut graph, &mut own, &pace.part(0.4, 0.45)).await;
    let engine = Engine::of(&graph);
    let (graph, keys) = (&graph, &keys::find(&graph, engine, &pace.part(0.45, 0.5)).await);
    let code_strings = code_strings(graph, keys, &pace.part(0.5, 0.55)).await;
    let known = vec![[0; 3]; graph.strings.count()];
    let mut table = Table { graph, engine, keys, pseudonyms, strings: Names::default(), known, pairs: HashMap::new() };

    let kinds = serde_json::Value::from_iter(KINDS.map(|kind| kind.1));
    let head = format!(
        r#"{{"snapshot":{{"meta":{{"node_fields":["type","name","id","self_size","edge_count","detachedness"],"node_types":[{kinds},"string","number","number","number","number"],"edge_fields":["type","name_or_index","to_node"],"edge_types":[{EDGE_TYPES},"string_or_number","node"],"location_fields":["object_index","script_id","line","column"]}},"node_count":{},"edge_count":{},"root_index":{},"extra_native_bytes":{},"trace_function_count":0,"scrubbed":true}},"#,
        header.node_count,
        header.edge_count,
        u64::from(graph.root) * NODE_WIDTH,
        header.extra_native_bytes,
    );
    copy.write(head.as_bytes());
    let mut marks = graph.detachedness.iter().peekable();
    write_array("nodes", graph.node_count(), copy, &pace.part(0.55, 0.7), &mut |node, list| {
        let edges = graph.first_edge[node + 1] - graph.first_edge[node];
        let (kind, name) = (graph.kinds[node] as u64, table.of_node(node, code_strings.contains(node)));
        let (id, detachedness) =
            (graph.ids.get(node), marks.next_if(|mark| mark.0 as usize == node).map_or(0, |mark| mark.1));
        list.add(&[kind, name.into(), id, graph.sizes.get(node), edges.into(), detachedness.into()]);
    })
    .await;
    write_array("edges", graph.node_count(), copy, &pace.part(0.7, 0.93), &mut |node, list| {
        write_edges(node, &mut table, list);
    })
    .await;
    write_array("locations", graph.node_count(), copy, &pace.part(0.93, 0.95), &mut |node, list| {
        if let Some(place) = graph.place_of(node).map(|place| graph.places[place as usize]) {
            list.add(&[node as u64 * NODE_WIDTH, place.script.into(), place.line.into(), place.column.into()]);
        }
    })
    .await;
    copy.write(b"\n\"trace_function_infos\":[],\"trace_tree\":[],\"samples\":[],\"strings\":[\"\"");
    in_chunks(table.strings.count(), &pace.part(0.95, 1.0), &mut |indexes| {
        for index in indexes.filter(|&index| index > 0) {
            let text = serde_json::Value::from(table.strings.get(NameId(index as u32)));
            copy.write(format!(",\n{text}").as_bytes());
        }
    })
    .await;
    copy.write(b"]}\n");
    Ok(())
}

/// The strings that are the addresses of scripts, or that a scope's layout lists as its variables.
async fn code_strings(graph: &Graph, keys: &Keys, pace: &Pace) -> FixedBitSet {
    let scripts = Scripts::of(graph, &[], &pace.part(0.0, 0.0)).await;
    let addresses: HashSet<_> = graph.places.iter().map(|place| scripts.name(place.script).as_bytes()).collect();
    let (mut strings, layout) = (FixedBitSet::with_capacity(graph.node_count()), Sought::new("system / ScopeInfo"));
    in_chunks(graph.node_count(), pace, &mut |nodes| {
        for node in nodes.filter(|&node| graph.kinds[node] == Kind::Code) {
            let is_layout = layout.is(&graph.strings, graph.names[node]);
            for (_, held, _) in graph.strong_edges(node).filter(|edge| graph.kinds[edge.1] == Kind::String) {
                let (name, text) = (graph.names[held] as usize, graph.strings.bytes(graph.names[held]));
                let is_variable = is_layout && (text.len() <= MINIFIED_BYTES || !keys.held.contains(name));
                if is_variable || addresses.contains(text) {
                    strings.insert(held);
                }
            }
        }
    })
    .await;
    strings
}

fn write_edges(node: usize, table: &mut Table, list: &mut List) {
    let (graph, range) = (table.graph, table.graph.edge_range(node));
    // An object's numbered properties are keys too, such as the ids of users.
    let is_far = |(of_type, _, index)| of_type == EdgeType::Element && is_sparse_index(index, range.len());
    let is_keyed =
        graph.kinds[node] == Kind::Object && (!graph.is_named(node, "Array") || graph.strong_edges(node).any(is_far));
    let mut elements = 0..;
    for edge in range {
        let ((of_type, target), old) = (EdgeType::unpack(graph.edges[edge]), graph.edge_names[edge]);
        let name = match of_type {
            EdgeType::Element if is_keyed => elements.next().unwrap_or(0),
            EdgeType::Element | EdgeType::Hidden => old,
            EdgeType::Dangling => 0,
            EdgeType::Property => table.get(old, Use::Property),
            EdgeType::Shortcut if !is_numbered(graph.strings.bytes(old)) => table.get(old, Use::Property),
            EdgeType::Context | EdgeType::Internal | EdgeType::Shortcut | EdgeType::Weak => table.get(old, Use::Link),
        };
        list.add(&match of_type {
            EdgeType::Dangling => [EdgeType::Hidden as u64, 0, graph.node_count() as u64 * NODE_WIDTH],
            _ => [of_type as u64, name.into(), target as u64 * NODE_WIDTH],
        });
    }
}

/// As the root's shortcuts are, and those to the arguments of a bound function.
fn is_numbered(name: &[u8]) -> bool {
    name.strip_prefix(b"bound_argument_").unwrap_or(name).iter().all(u8::is_ascii_digit)
}

/// The numbers of a JSON array.
#[derive(Default)]
struct List {
    text: Vec<u8>,
    has_any: bool,
}

impl List {
    fn add(&mut self, record: &[u64]) {
        for number in record {
            let comma = if std::mem::replace(&mut self.has_any, true) { "," } else { "" };
            _ = write!(self.text, "{comma}{number}");
        }
        self.text.push(b'\n');
    }
}

async fn write_array(
    name: &str,
    count: usize,
    copy: &mut CleanCopy<'_>,
    pace: &Pace,
    add: &mut dyn FnMut(usize, &mut List),
) {
    copy.write(format!("\n\"{name}\":[").as_bytes());
    let mut list = List::default();
    in_chunks(count, pace, &mut |nodes| {
        nodes.for_each(|node| add(node, &mut list));
        copy.write(&list.text);
        list.text.clear();
    })
    .await;
    copy.write(b"],");
}
