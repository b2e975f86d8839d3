//! The synthetic nodes at the top of a snapshot become named roots.

use fixedbitset::FixedBitSet;

use super::graph::{EdgeType, Graph, Kind};
use super::link_names::without_number;
use crate::base::steps::Pace;
use crate::heap::{HeapBuilder, ObjectId, Root, RootKind, Via};

const NATIVE_CONTEXT: &str = "system / NativeContext";

/// Gives the nodes that only group others.
pub(super) async fn add(graph: &Graph, builder: &mut HeapBuilder, pace: &Pace) -> FixedBitSet {
    let top = graph.root as usize;
    let has_user_root = graph.strong_edges(top).any(|(_, node, _)| graph.is_user_root(node));
    let mut grouping = FixedBitSet::with_capacity(graph.node_count());
    grouping.insert(top);
    let (mut waiting, mut holds) = (vec![top], 0u32);
    while let Some(group) = waiting.pop() {
        let mut root = None;
        for (of_type, node, name) in graph.strong_edges(group) {
            if graph.kinds[node] == Kind::Synthetic && graph.size(node) == 0 {
                waiting.extend((!grouping.put(node)).then_some(node));
                continue;
            }
            let root = match group == top {
                true if graph.is_user_root(node) => builder.add_root(global_scope(&graph.name(node))),
                true => builder.add_root(named_root(&graph.name(node))),
                false => *root.get_or_insert_with(|| builder.add_root(named_root(&graph.name(group)))),
            };
            let name = if of_type == EdgeType::Internal { without_number(graph.strings.bytes(name)) } else { &[] };
            let via = match name {
                [] => Via::None,
                _ => Via::Internal(builder.field("", &String::from_utf8_lossy(name))),
            };
            builder.hold(root, ObjectId(node as u32), via);
            if !has_user_root && name == b"V8PerContextData::context_" {
                add_page(graph, node, builder);
            }
            holds += 1;
            if holds.is_multiple_of(1 << 14) {
                pace.pause(0.5).await;
            }
        }
    }
    grouping
}

/// Chromium names no global object at the top. It holds the context of each live frame and worker by a handle.
fn add_page(graph: &Graph, context: usize, builder: &mut HeapBuilder) {
    if graph.name(context).starts_with(NATIVE_CONTEXT) {
        let root = builder.add_root(global_scope(&graph.name(context)));
        // The context leads to the variables at the top of scripts, which are not properties of the global object.
        for node in graph.follow(context, "global_object").into_iter().chain([context]) {
            builder.hold(root, ObjectId(node as u32), Via::None);
        }
    }
}

/// `name` may end in ` / ` and a page's address.
fn global_scope(name: &str) -> Root {
    let address =
        name.strip_prefix(NATIVE_CONTEXT).unwrap_or(name).split_once(" / ").map(|(_, address)| address.trim());
    let address = address.filter(|address| !address.is_empty());
    Root::new(
        RootKind::Global,
        address.map_or("global scope".to_owned(), |address| format!("global scope of {address}")),
    )
}

fn named_root(name: &str) -> Root {
    let name = name.trim_matches(['(', ')']);
    let (kind, label) = match name {
        "Stack roots" => (RootKind::Stack, "stack"),
        "Handle scope" => (RootKind::Stack, "handle scope of native code"),
        "Document DOM trees" => (RootKind::Global, name),
        "Node / Environment" => (RootKind::Handle, "Node's environment"),
        "Global handles" | "Traced handles" => (RootKind::Handle, name),
        _ if name.starts_with("C++") || name == "Pending activities" => (RootKind::Handle, name),
        "" => (RootKind::Unknown, "unnamed root"),
        _ => (RootKind::Runtime, name),
    };
    Root::new(kind, label)
}
