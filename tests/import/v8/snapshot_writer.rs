//! Writes small heap snapshots.

use serde_json::json;

const NODE_TYPES: [&str; 10] =
    ["hidden", "array", "string", "object", "closure", "native", "synthetic", "concatenated string", "code", "symbol"];
const EDGE_TYPES: [&str; 7] = ["context", "element", "property", "internal", "hidden", "shortcut", "weak"];

/// Type, name, size, and edges of type, name and target. A node's id is its place; the first is the root.
/// `+` or `-` after the type marks it as attached or detached.
pub type Node<'a> = (&'a str, &'a str, u64, &'a [(&'a str, &'a str, u64)]);

pub fn snapshot(graph: &[Node]) -> String {
    located(graph, &[])
}

/// `places` are of functions and of objects' classes: node, script, line and column.
pub fn located(graph: &[Node], places: &[[u64; 4]]) -> String {
    let (mut nodes, mut edges, mut strings) = (Vec::new(), Vec::new(), Vec::new());
    let place = |list: &[&str], name: &str| list.iter().position(|listed| *listed == name).unwrap() as u64;
    let mut string = |text| {
        strings.extend((!strings.contains(&text)).then_some(text));
        place(&strings, text)
    };
    for (id, &(kind, name, size, node_edges)) in (0..).zip(graph) {
        let detachedness = u64::from(kind.ends_with('+')) + 2 * u64::from(kind.ends_with('-'));
        let kind = place(&NODE_TYPES, kind.trim_end_matches(['+', '-']));
        nodes.extend([kind, string(name), id, size, node_edges.len() as u64, detachedness]);
        for &(kind, name, target) in node_edges {
            let name = if matches!(kind, "element" | "hidden") { name.parse().unwrap() } else { string(name) };
            edges.extend([place(&EDGE_TYPES, kind), name, 6 * target]);
        }
    }
    let meta = json!({
        "node_fields": ["type", "name", "id", "self_size", "edge_count", "detachedness"], "node_types": [NODE_TYPES],
        "edge_fields": ["type", "name_or_index", "to_node"], "edge_types": [EDGE_TYPES],
        "location_fields": ["object_index", "script_id", "line", "column"],
    });
    let header = json!({"meta": meta, "node_count": graph.len(), "edge_count": edges.len() / 3});
    let places: Vec<_> =
        places.iter().flat_map(|&[node, script, line, column]| [6 * node, script, line, column]).collect();
    let [nodes, edges, places, strings] = [json!(nodes), json!(edges), json!(places), json!(strings)];
    format!(r#"{{"snapshot":{header},"nodes":{nodes},"edges":{edges},"locations":{places},"strings":{strings}}}"#)
}
