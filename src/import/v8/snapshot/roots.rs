//! The synthetic nodes at the top of a snapshot become named roots.

use fixedbitset::FixedBitSet;
use hashbrown::HashSet;

use super::graph::{EdgeType, Graph, Kind};
use super::keys::without_query;
use super::link_names::without_number;
use super::roles::NATIVE_CONTEXT;
use crate::base::steps::Pace;
use crate::heap::{HeapBuilder, ObjectId, Root, RootKind, Via};

/// The handle by which Chromium holds the context of each live frame and worker.
const PAGE_HANDLE: &[u8] = b"V8PerContextData::context_";

/// Gives the nodes that only group others, and the addresses of the pages.
pub(super) async fn add(graph: &Graph, builder: &mut HeapBuilder, pace: &Pace) -> (FixedBitSet, Vec<String>) {
    let top = graph.root as usize;
    let has_user_root = graph.strong_edges(top).any(|(_, node, _)| graph.is_user_root(node));
    let mut grouping = FixedBitSet::with_capacity(graph.node_count());
    grouping.insert(top);
    let (mut waiting, mut holds) = (vec![top], 0u32);
    // Where the top names no global object, handles lead to them.
    let (mut pages, mut others) = (Vec::new(), Vec::new());
    while let Some(group) = waiting.pop() {
        let mut root = None;
        for (of_type, node, name) in graph.strong_edges(group) {
            if graph.kinds[node] == Kind::Synthetic && graph.sizes.get(node) == 0 {
                waiting.extend((!grouping.put(node)).then_some(node));
                continue;
            }
            if group == top && graph.is_user_root(node) {
                pages.push(node);
                continue;
            }
            let root = match group == top {
                true => builder.add_root(named_root(&graph.name(node))),
                false => *root.get_or_insert_with(|| builder.add_root(named_root(&graph.name(group)))),
            };
            let name = if of_type == EdgeType::Internal { without_number(graph.strings.bytes(name)) } else { &[] };
            let via = match name {
                [] => Via::None,
                _ => Via::Internal(builder.field("", &String::from_utf8_lossy(name))),
            };
            builder.hold(root, ObjectId(node as u32), via);
            let is_context = || graph.name_starts(node, NATIVE_CONTEXT);
            match name {
                _ if has_user_root => {}
                PAGE_HANDLE if is_context() => pages.push(node),
                // Deno's handles have no names. The other is Hermes's.
                b"" if graph.is_named(group, "(Global handles)") && is_context() => others.push(node),
                b"global_" => others.push(node),
                _ => {}
            }
            holds += 1;
            if holds.is_multiple_of(1 << 14) {
                pace.pause(0.5).await;
            }
        }
    }
    let mut globals = if pages.is_empty() { others } else { pages };
    let mut met = HashSet::new();
    globals.retain(|&node| met.insert(node));
    (grouping, globals.into_iter().filter_map(|node| add_global_scope(graph, node, builder)).collect())
}

/// `node` is a global object or its context, whose name may end in ` / ` and a page's address. Gives the address.
fn add_global_scope(graph: &Graph, node: usize, builder: &mut HeapBuilder) -> Option<String> {
    let name = graph.name(node);
    let address = name
        .strip_prefix(NATIVE_CONTEXT)
        .unwrap_or(&name)
        .split_once(" / ")
        .map(|(_, rest)| without_query(rest).trim());
    let address = address.filter(|address| !address.is_empty());
    let label = address.map_or("global scope".to_owned(), |address| format!("global scope of {address}"));
    let root = builder.add_root(Root::new(RootKind::Global, label));
    // A context leads to the variables at the top of scripts, which are not properties of the global object.
    let global = graph.follow(node, "global_object").filter(|_| name.starts_with(NATIVE_CONTEXT));
    global.into_iter().chain([node]).for_each(|held| builder.hold(root, ObjectId(held as u32), Via::None));
    address.map(str::to_owned)
}

fn named_root(name: &str) -> Root {
    let name = name.trim_matches(['(', ')']);
    let (kind, label) = match name {
        "Stack roots" | "Registers" => (RootKind::Stack, "stack"),
        "Handle scope" | "GCScopes" => (RootKind::Stack, "handle scope of native code"),
        "Document DOM trees" => (RootKind::Global, name),
        "Node / Environment" => (RootKind::Handle, "Node's environment"),
        "Global handles" | "Traced handles" => (RootKind::Handle, name),
        _ if name.starts_with("C++") || name == "Pending activities" => (RootKind::Handle, name),
        "" => (RootKind::Unknown, "unnamed root"),
        _ => (RootKind::Runtime, name),
    };
    Root::new(kind, label)
}
