//! The roots of a dump: a tree of nodes without size, whose leaves hold objects.
//!
//! ```text
//! [.NET Roots] ─ [static vars] ─ [static var Type.field]
//!              ─ [local vars]
//!              ─ [other roots] ─ [strong Handles], [FinalizerQueue], [Dependent Handles], …
//! ```
//!
//! The names differ between writers; mono-gcdump uses those of Mono's root ranges.

use fixedbitset::FixedBitSet;

use super::graph::{Graph, Node};
use crate::heap::{HeapBuilder, ObjectId, Root, RootKind, Via};
use crate::import::dotnet::roots::{self, NamedRoots, StaticField};
use crate::import::dotnet::type_names::{repair, split_last};

struct RootNode<'a> {
    name: &'a str,
    is_per_thread: bool,
    objects: Vec<u32>,
}

impl RootNode<'_> {
    /// The type and field of `[static var Type.field]`.
    fn static_field(&self) -> Option<(String, &str)> {
        let (_, field) = self.name.strip_suffix(']')?.split_once("static var ")?;
        let (class, field) = split_last(field);
        Some((repair(class), field))
    }

    /// `None` for weak handles.
    fn root(&self) -> Option<Root> {
        let (name, lower) = (self.name.trim_matches(['[', ']']), self.name.to_ascii_lowercase());
        let has = |words: &[&str]| words.iter().any(|word| lower.contains(word));
        Some(match () {
            _ if has(&["dependent", "ephemeron"]) => roots::weak_table(),
            _ if has(&["com/", "refcount", "toggle", "[ccw"]) => roots::native_peer(),
            _ if has(&["weak"]) => return None,
            _ if has(&["finaliz"]) => roots::finalizer_queue(),
            _ if has(&["other"]) => roots::runtime_table(""),
            _ if has(&["handle stack"]) => roots::runtime_table(name),
            _ if has(&["handle"]) => roots::handle(has(&["pinn"])),
            _ if has(&["local var", "stack"]) => roots::unnamed_stack(),
            _ if has(&["threadstatic", "thread static"]) => {
                Root::new(RootKind::ThreadStatic, "thread static of a thread")
            }
            _ if has(&["static"]) => Root::new(RootKind::Static, "static of a class"),
            _ => roots::runtime_table(name),
        })
    }
}

/// Answers whether there were any.
pub fn add_roots(graph: &Graph, builder: &mut HeapBuilder) -> bool {
    let root_nodes = find_root_nodes(graph);
    let names_class = roots::statics_name_their_class(&mut root_nodes.iter().filter_map(|root_node| {
        let object = graph.node(*root_node.objects.first()?)?;
        Some(root_node.static_field()?.0 == repair(graph.type_name(object)))
    }));
    let mut named_roots = NamedRoots::default();
    for root_node in &root_nodes {
        let objects = root_node.objects.iter().map(|&object| ObjectId(object));
        if let Some((class, name)) = root_node.static_field() {
            let class = Some(class.as_str()).filter(|class| names_class && !class.is_empty());
            let field = StaticField { class, name, is_per_thread: root_node.is_per_thread };
            objects.for_each(|object| named_roots.hold_static(builder, &field, object.into()));
        } else if let Some(root) = root_node.root() {
            let root = named_roots.id(builder, root);
            objects.for_each(|object| builder.hold(root, object, Via::None));
        }
    }
    !root_nodes.is_empty()
}

/// Those that hold objects.
fn find_root_nodes(graph: &Graph) -> Vec<RootNode<'_>> {
    let mut is_met = FixedBitSet::with_capacity(graph.offsets.len());
    let mut waiting: Vec<(Node, bool)> = graph.node(graph.root).map(|root| (root, false)).into_iter().collect();
    let (mut root_nodes, mut edges_left) = (Vec::new(), graph.blob.len());
    while let Some((mut node, is_under_thread)) = waiting.pop() {
        let name = graph.type_name(node);
        let is_per_thread = is_under_thread || name.starts_with("[thread static");
        let mut objects = Vec::new();
        while let Some(index) = graph.next_child(&mut node.children).filter(|_| edges_left > 0) {
            edges_left -= 1;
            match graph.node(index) {
                Some(child) if child.bytes > 0 => objects.push(index),
                Some(child) if !is_met.put(index as usize) => waiting.push((child, is_per_thread)),
                _ => {}
            }
        }
        if !objects.is_empty() {
            root_nodes.push(RootNode { name, is_per_thread, objects });
        }
    }
    root_nodes
}
