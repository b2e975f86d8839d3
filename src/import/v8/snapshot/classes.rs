//! Gives each node its class in DevTools, and says how objects of that class behave in a chain.

use fixedbitset::FixedBitSet;
use hashbrown::{HashMap, HashSet};

use super::budget::Allowance;
use super::graph::{Graph, KINDS, Kind};
use super::shapes::Shapes;
use crate::base::steps::{Pace, in_chunks};
use crate::heap::{Habit, HeapBuilder, Role, TypeId};

const DETACHED: &str = "Detached ";

/// Native nodes with these names are parts of V8, Blink or Node that a script never sees.
const MACHINERY: &[&str] = &["system / ", "blink::", "cppgc::", "std::", "Node / ", "InternalNode", "internal"];

/// A hash table's slots are in no order that means anything to the program.
const TABLE: Role = Role::Entry { key: "" };

/// What earlier passes found out about the nodes.
pub(super) struct Findings {
    pub detached: FixedBitSet,
    pub grouping: FixedBitSet,
    pub shapes: Shapes,
    /// As in [`Graph::scripts`].
    pub own_scripts: HashSet<u32>,
}

/// What decides the class of an object or a native node.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ClassKey {
    name: u32,
    script: u32,
    kind: Kind,
    is_detached: bool,
}

#[derive(Clone, Copy)]
struct Class {
    id: TypeId,
    is_detached_dom: bool,
}

struct Classes<'a> {
    graph: &'a Graph,
    findings: &'a Findings,
    by_kind: [TypeId; KINDS.len()],
    by_key: HashMap<ClassKey, Class>,
    /// In front of `by_key`, by the low bits of the name.
    recent: [Option<(ClassKey, Class)>; 256],
    allowance: Allowance,
}

/// False if some classes had no room.
pub(super) async fn add_objects(graph: &Graph, findings: &Findings, builder: &mut HeapBuilder, pace: &Pace) -> bool {
    let mut add_type = |name: &str, role| builder.add_type(name, Habit { role, own: false });
    let by_kind = KINDS.map(|(kind, _, class)| add_type(class, role_of_kind(kind)));
    let table = add_type(KINDS[Kind::Array as usize].2, TABLE);
    let grouping = add_type(KINDS[Kind::Synthetic as usize].2, Role::Grouping);
    let by_shape: Vec<_> = findings.shapes.names.iter().map(|name| add_type(name, Role::Plain)).collect();
    let own_function = builder.add_type(KINDS[Kind::Closure as usize].2, Habit { role: Role::Closure, own: true });
    builder.reserve_objects(graph.node_count() as u64);
    let allowance = Allowance::of_what_is_free();
    let mut classes = Classes { graph, findings, by_kind, by_key: HashMap::new(), recent: [None; 256], allowance };
    let mut shaped = findings.shapes.objects.iter().peekable();
    in_chunks(graph.node_count(), pace, &mut |nodes| {
        for node in nodes {
            let (kind, name) = (graph.kinds[node], graph.names[node]);
            let script = graph.scripts.get(node).copied().unwrap_or(0);
            let plain = |id| Class { id, is_detached_dom: false };
            let shape = shaped.next_if(|shape| shape.0 as usize == node).map(|shape| by_shape[shape.1 as usize]);
            let class = match (kind, shape) {
                (_, Some(shape)) => plain(shape),
                (Kind::Object | Kind::Native, _) => {
                    let key = ClassKey { name, script, kind, is_detached: findings.detached.contains(node) };
                    classes.get(key, Some(node), builder)
                }
                (Kind::Closure, _) if findings.own_scripts.contains(&script) => plain(own_function),
                (Kind::Array, _) if graph.is_named(node, "") => plain(table),
                (Kind::Synthetic, _) if findings.grouping.contains(node) => plain(grouping),
                _ => plain(by_kind[kind as usize]),
            };
            let object = builder.add_object(graph.ids[node].into(), class.id, graph.size(node));
            if let Some(object) = object.filter(|_| class.is_detached_dom) {
                builder.flag(object, "detached DOM node");
            }
        }
    })
    .await;
    for (&(kind, name), &tally) in &graph.unstored {
        let id = match kind.is_classed_by_name() {
            true => classes.get(ClassKey { name, script: 0, kind, is_detached: false }, None, builder).id,
            false => by_kind[kind as usize],
        };
        builder.add_unstored(id, tally);
    }
    !classes.allowance.is_spent
}

fn role_of_kind(kind: Kind) -> Role {
    match kind {
        Kind::Hidden | Kind::Array | Kind::Code | Kind::ObjectShape | Kind::Synthetic => Role::Internal,
        Kind::String => Role::Text,
        Kind::Closure => Role::Closure,
        _ => Role::Plain,
    }
}

impl Classes<'_> {
    #[inline]
    fn get(&mut self, key: ClassKey, example: Option<usize>, builder: &mut HeapBuilder) -> Class {
        let slot = key.name as usize % self.recent.len();
        if let Some((_, class)) = self.recent[slot].filter(|recent| recent.0 == key) {
            return class;
        }
        let class = self.by_key.get(&key).copied().unwrap_or_else(|| self.add(key, example, builder));
        self.recent[slot] = Some((key, class));
        class
    }

    #[cold]
    fn add(&mut self, key: ClassKey, example: Option<usize>, builder: &mut HeapBuilder) -> Class {
        if !self.allowance.admits() {
            return Class { id: self.by_kind[key.kind as usize], is_detached_dom: false };
        }
        let name = self.graph.strings.get(key.name);
        // Older files have the word in the name instead of a field.
        let (is_detached, name) = match name.strip_prefix(DETACHED) {
            Some(rest) if key.kind == Kind::Native => (true, rest),
            _ => (key.is_detached, &*name),
        };
        let role = match name {
            _ if name.starts_with("system / ") || name == "EventListener" => Role::Internal,
            _ if key.kind == Kind::Native && MACHINERY.iter().any(|prefix| name.starts_with(prefix)) => Role::Internal,
            "Array" | "Map" | "Set" | "WeakMap" | "WeakSet" => Role::Collection,
            _ if example.is_some_and(|node| self.graph.follow(node, "table").is_some()) => Role::Collection,
            _ if is_binary_data(name) => Role::Array,
            _ => Role::Plain,
        };
        // An element is named by its start tag, attributes and all.
        let tag = name.split_once(' ').filter(|_| name.starts_with('<')).map(|(tag, _)| format!("{tag}>"));
        let class_name = [if is_detached { DETACHED } else { "" }, tag.as_deref().unwrap_or(name)].concat();
        let own = self.findings.own_scripts.contains(&key.script) && name != "Object";
        let id = if name.is_empty() {
            self.by_kind[key.kind as usize]
        } else {
            builder.add_type(&class_name, Habit { role, own })
        };
        *self.by_key.entry(key).or_insert(Class { id, is_detached_dom: is_detached && role != Role::Internal })
    }
}

fn is_binary_data(name: &str) -> bool {
    let is_typed_array =
        name.ends_with("Array") && ["Int", "Uint", "Float", "Big"].iter().any(|start| name.starts_with(start));
    is_typed_array || matches!(name, "ArrayBuffer" | "SharedArrayBuffer" | "Buffer" | "FastBuffer")
}
