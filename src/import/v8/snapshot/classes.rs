//! Gives each node its class in DevTools, and says how objects of that class behave in a chain.

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;

use super::budget::Allowance;
use super::engine::Engine;
use super::graph::{EdgeType, Graph, KINDS, Kind};
use super::keys::without_query;
use super::roles;
use super::shapes::Shapes;
use crate::base::steps::{Pace, in_chunks};
use crate::heap::{Habit, HeapBuilder, Role, TypeId};

const DETACHED: &str = "Detached ";

/// What earlier passes found out about the nodes.
pub(super) struct Findings {
    pub engine: Engine,
    pub detached: FixedBitSet,
    pub grouping: FixedBitSet,
    pub shapes: Shapes,
    /// By [`Graph::places`].
    pub own_places: FixedBitSet,
    /// The program's own functions and scopes.
    pub own_nodes: FixedBitSet,
    pub built_ins: FixedBitSet,
}

/// The classes that scripts define, each with an index into [`Graph::places`], and the built-in ones that a script may
/// have a namesake of.
pub(super) type Definitions = Vec<(TypeId, Option<u32>)>;

/// What decides the class of a node that is known by its name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ClassKey {
    name: u32,
    place: Option<u32>,
    kind: Kind,
    is_detached: bool,
    is_own_scope: bool,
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
    /// For a type, another of the same name that is machinery.
    machinery: HashMap<TypeId, TypeId>,
    definitions: Definitions,
    allowance: Allowance,
}

/// Also answers whether every class had room.
pub(super) async fn add_objects(
    graph: &Graph,
    findings: &Findings,
    builder: &mut HeapBuilder,
    pace: &Pace,
) -> (Definitions, bool) {
    let mut add_type = |name: &str, role| builder.add_type(name, Habit { role, own: false });
    let by_kind = KINDS.map(|(kind, _, class)| add_type(class, roles::of_kind(kind)));
    let table = add_type(Kind::Array.class(), roles::TABLE);
    let grouping = add_type(Kind::Synthetic.class(), Role::Grouping);
    let by_shape: Vec<_> = findings.shapes.names.iter().map(|(name, _)| add_type(name, Role::Plain)).collect();
    for (&shape, (_, mask)) in by_shape.iter().zip(&findings.shapes.names) {
        builder.mark_classless(shape);
        builder.mask_type(shape, mask);
    }
    let own_function = builder.add_type(Kind::Closure.class(), Habit { role: Role::Closure, own: true });
    let (by_key, definitions, allowance) = (HashMap::new(), Vec::new(), Allowance::of_what_is_free());
    let mut classes = Classes {
        machinery: HashMap::new(),
        graph,
        findings,
        by_kind,
        by_key,
        recent: [None; 256],
        definitions,
        allowance,
    };
    let mut shaped = findings.shapes.objects.iter().peekable();
    in_chunks(graph.node_count(), pace, &mut |nodes| {
        for node in nodes {
            let (kind, name, is_own) = (graph.kinds[node], graph.names[node], findings.own_nodes.contains(node));
            let plain = |id| Class { id, is_detached_dom: false };
            let shape = shaped.next_if(|shape| shape.0 as usize == node).map(|shape| by_shape[shape.1 as usize]);
            let class = match (kind, shape) {
                (_, Some(shape)) => plain(shape),
                (Kind::Object | Kind::Native | Kind::Hidden, _) => {
                    let (place, is_detached) = (graph.place_of(node), findings.detached.contains(node));
                    classes.get(ClassKey { name, place, kind, is_detached, is_own_scope: is_own }, Some(node), builder)
                }
                // The cell of an exported variable can pass for part of an object's layout.
                (Kind::ObjectShape, _) if is_own => {
                    let key = ClassKey { name, place: None, kind, is_detached: false, is_own_scope: true };
                    classes.get(key, Some(node), builder)
                }
                (Kind::Closure, _) if is_own => plain(own_function),
                (Kind::Array, _) if graph.is_named(node, "") => plain(table),
                (Kind::Synthetic, _) if findings.grouping.contains(node) => plain(grouping),
                _ => plain(by_kind[kind as usize]),
            };
            let id = if findings.built_ins.contains(node) { classes.as_machinery(class.id, builder) } else { class.id };
            let object = builder.add_object(graph.ids.get(node), id, graph.sizes.get(node));
            if let Some(object) = object.filter(|_| class.is_detached_dom) {
                builder.flag(object, "detached DOM node");
            }
        }
    })
    .await;
    for (&(kind, name), &tally) in &graph.unstored {
        let key = ClassKey { name, place: None, kind, is_detached: false, is_own_scope: false };
        let id = if kind.is_classed_by_name() { classes.get(key, None, builder).id } else { by_kind[kind as usize] };
        builder.add_unstored(id, tally);
    }
    (classes.definitions, !classes.allowance.is_spent)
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
            _ => (key.is_detached, self.findings.engine.class_name(&name)),
        };
        let is_classless = key.kind == Kind::Object && name == "Object";
        let is_generator = key.kind == Kind::Object && roles::is_generator(name.as_bytes());
        let definition = key.place.filter(|_| !is_classless && !is_generator);
        let built_in = roles::of_built_in(self.findings.engine, key.kind, name).filter(|_| definition.is_none());
        let own = key.is_own_scope || definition.is_some_and(|place| self.findings.own_places.contains(place as usize));
        let role = match built_in {
            Some(role) => role,
            None if !own && roles::is_bounded_record(name) => Role::Code,
            None if is_generator && key.place.is_some() => Role::Closure,
            None if roles::is_binary_data(name) => Role::Array,
            None if !is_classless && example.is_some_and(|node| self.extends_collection(node)) => Role::Collection,
            None => Role::Plain,
        };
        // An element is named by its start tag, attributes and all.
        let tag = name.split_once(' ').filter(|_| name.starts_with('<')).map(|(tag, _)| format!("{tag}>"));
        let id = match key.kind.is_classed_by_name() && !name.is_empty() {
            true => {
                let class_name = [if is_detached { DETACHED } else { "" }, tag.as_deref().unwrap_or(name)].concat();
                let id = builder.add_type(&class_name, Habit { role, own });
                builder.mask_type(id, without_query(&class_name));
                id
            }
            false => builder.add_type(key.kind.class(), Habit { role, own }),
        };
        if is_classless {
            builder.mark_classless(id);
        }
        // Other objects without a place may be the prototypes of a class that has one.
        let is_built_in = built_in == Some(Role::Collection) || key.kind == Kind::Native && role == Role::Plain;
        self.definitions.extend((definition.is_some() || is_built_in).then_some((id, definition)));
        let is_detached_dom = is_detached && role == Role::Plain;
        *self.by_key.entry(key).or_insert(Class { id, is_detached_dom })
    }

    fn as_machinery(&mut self, id: TypeId, builder: &mut HeapBuilder) -> TypeId {
        *self.machinery.entry(id).or_insert_with(|| {
            let name = builder.heap().type_names().nth(id.index()).unwrap_or_default().to_owned();
            builder.add_type(&name, Habit { role: Role::Internal, own: false })
        })
    }

    /// A `Map` or `Set` has a table, and the prototypes of an array end in one that is itself an `Array`.
    fn extends_collection(&self, object: usize) -> bool {
        const DEEPEST_CLASS: usize = 16;
        let prototype = |&node: &usize| self.graph.edge_named(node, EdgeType::Property, "__proto__");
        let mut ancestors = std::iter::successors(Some(object), prototype).take(DEEPEST_CLASS).skip(1);
        self.graph.follow(object, "table").is_some() || ancestors.any(|node| self.graph.is_named(node, "Array"))
    }
}
