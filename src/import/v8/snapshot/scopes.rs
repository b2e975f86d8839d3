//! Where variables live: which scopes are the program's own, and what the cells are called that hold some variables.

use fixedbitset::FixedBitSet;

use super::engine::Engine;
use super::graph::{EdgeType, Graph, Kind};
use super::roles::{NATIVE_CONTEXT, is_generator};
use super::strings::Sought;
use crate::base::steps::{Pace, in_chunks};

const MODULE: &str = "system / SourceTextModule";
const EXPORT_CELL: &str = "system / Cell";
/// Since V8 14, a variable that optimised code depends on has one.
const VARIABLE_CELL: &str = "system / ContextCell";

/// The program's own functions, and the scopes around them. `own_places` is by [`Graph::places`].
pub(super) async fn own(graph: &Graph, engine: Engine, own_places: &FixedBitSet, pace: &Pace) -> FixedBitSet {
    let (mut own, [inner, outer]) =
        (FixedBitSet::with_capacity(graph.node_count()), engine.scope_links().map(Sought::new));
    let is_own = |node| graph.place_of(node).is_some_and(|place| own_places.contains(place as usize));
    in_chunks(if own_places.is_clear() { 0 } else { graph.node_count() }, pace, &mut |nodes| {
        for node in nodes {
            let is_function = graph.kinds[node] == Kind::Closure;
            if is_function && graph.place_of(node).is_none() {
                own.set(node, graph.follow(node, "bound_function").is_some_and(is_own));
            } else if is_own(node) && (is_function || is_generator(graph.strings.bytes(graph.names[node]))) {
                own.insert(node);
                let mut scope = graph.follow_sought(node, &inner);
                while let Some(at) = scope.filter(|&at| !own.contains(at) && !graph.name_starts(at, NATIVE_CONTEXT)) {
                    own.insert(at);
                    scope = graph.follow_sought(at, &outer);
                }
            }
        }
    })
    .await;
    own
}

/// The functions that every context starts with, and their prototypes. They are part of the context: a program that
/// keeps twelve contexts keeps twelve things, not thousands.
pub(super) async fn built_ins(graph: &Graph, pace: &Pace) -> FixedBitSet {
    let mut built_ins = FixedBitSet::with_capacity(graph.node_count());
    in_chunks(if graph.places.is_empty() { 0 } else { graph.node_count() }, pace, &mut |nodes| {
        for function in nodes.filter(|&node| graph.kinds[node] == Kind::Closure && graph.place_of(node).is_none()) {
            if graph.follow(function, "context").is_some_and(|scope| graph.name_starts(scope, NATIVE_CONTEXT)) {
                built_ins.insert(function);
                built_ins.extend(graph.edge_named(function, EdgeType::Property, "prototype"));
            }
        }
    })
    .await;
    built_ins
}

/// Names the variables that V8 does not: those of blocks, and those that lie in cells. A cell is as much the program's
/// own as its scope.
pub(super) async fn name_variables(graph: &mut Graph, own: &mut FixedBitSet, pace: &Pace) {
    let has_variable_cells = graph.strings.contains(VARIABLE_CELL);
    let extension = Sought::new("extension");
    in_chunks(graph.node_count(), pace, &mut |nodes| {
        for scope in nodes {
            let is_instance = graph.kinds[scope] != Kind::Object || graph.place_of(scope).is_some();
            if is_instance || !graph.name_starts(scope, "system / Context") {
                continue;
            }
            name_block_variables(graph, scope);
            let mut cells = Vec::new();
            for edge in graph.edge_range(scope) {
                let ((of_type, target), name) = (EdgeType::unpack(graph.edges[edge]), graph.edge_names[edge]);
                match of_type {
                    EdgeType::Context if has_variable_cells && graph.is_named(target, VARIABLE_CELL) => {
                        cells.push((target, name));
                    }
                    EdgeType::Internal if extension.is(&graph.strings, name) && graph.name_starts(target, MODULE) => {
                        cells.extend(exports(graph, target));
                    }
                    _ => {}
                }
            }
            for (cell, name) in cells {
                own.set(cell, own.contains(scope));
                // In a scrubbed snapshot the string is gone, and the value has its name already.
                if !graph.strings.bytes(name).is_empty() {
                    name_value(graph, cell, name);
                }
            }
        }
    })
    .await;
}

/// The variables of a block or a loop are merely numbered, passing over any that holds a small integer. If none was
/// passed over, the numbers are places in the list of names in the scope's layout.
fn name_block_variables(graph: &mut Graph, scope: usize) {
    let of_type = |edge: usize| EdgeType::unpack(graph.edges[edge]).0;
    let last = graph.edge_range(scope).next_back().filter(|&edge| of_type(edge) == EdgeType::Hidden);
    let Some(last) = last.filter(|_| graph.edge_range(scope).all(|edge| of_type(edge) != EdgeType::Context)) else {
        return;
    };
    let listed = graph.follow(scope, "scope_info").into_iter().flat_map(|layout| graph.strong_edges(layout));
    let listed = listed.filter(|edge| edge.0 == EdgeType::Hidden && graph.kinds[edge.1] == Kind::String);
    let count = graph.edge_names[last] as usize;
    let names: Vec<u32> = listed.map(|edge| graph.names[edge.1]).take(count.saturating_add(2)).collect();
    for edge in graph.edge_range(scope).filter(|_| names.len().checked_sub(1) == Some(count)) {
        let (of_type, target) = EdgeType::unpack(graph.edges[edge]);
        if let Some(&name) = names.get(graph.edge_names[edge] as usize).filter(|_| of_type == EdgeType::Hidden) {
            (graph.edges[edge], graph.edge_names[edge]) = (EdgeType::Context.pack(target as u32), name);
        }
    }
}

/// The cells of the variables that a module exports, with their names. Its first array is a table of names and cells,
/// which may also pass on those of other modules, and its second lists the cells that are its own.
fn exports(graph: &Graph, module: usize) -> Vec<(usize, u32)> {
    let items = |array| graph.strong_edges(array).map(|(_, item, _)| item);
    let mut arrays = items(module).filter(|&part| graph.kinds[part] == Kind::Array);
    let (Some(table), Some(list)) = (arrays.next(), arrays.next()) else { return Vec::new() };
    let cells: hashbrown::HashSet<_> = items(list).filter(|&cell| graph.is_named(cell, EXPORT_CELL)).collect();
    let entries = items(table).zip(items(table).skip(1));
    let entries = entries.filter(|(name, cell)| graph.kinds[*name] == Kind::String && cells.contains(cell));
    let mut named: Vec<_> = entries.map(|(name, cell)| (cell, graph.names[name])).collect();
    // Of several names for one cell the last stays.
    named.sort_by_key(|&(_, name)| graph.strings.bytes(name) != b"default");
    named
}

fn name_value(graph: &mut Graph, cell: usize, name: u32) {
    let is_value = |&edge: &usize| {
        let (of_type, target) = EdgeType::unpack(graph.edges[edge]);
        of_type.is_strong()
            && !matches!(graph.kinds[target], Kind::Code | Kind::ObjectShape)
            && !graph.name_starts(target, "system / ")
    };
    if let Some(edge) = graph.edge_range(cell).find(is_value) {
        graph.edges[edge] = EdgeType::Context.pack(EdgeType::unpack(graph.edges[edge]).1 as u32);
        graph.edge_names[edge] = name;
    }
}
