//! Tells the names of fields from keys. A snapshot has both as the names of properties, and keys are the program's data.
//!
//! A name counts as a field's only with evidence that somebody wrote it: compiled code spells it, a variable or function
//! has it, or several instances of classes do.

use fixedbitset::FixedBitSet;

use super::graph::{EdgeType, Graph, Kind};
use super::strings::Sought;
use crate::base::steps::{Pace, in_chunks};

/// Tokens, hashes and ids are longer, or have more digits, than the names that people write.
const MAX_NAME_BYTES: usize = 48;
const MAX_DIGITS: usize = 3;

/// How far object literals are followed into each other.
const MAX_LITERAL_DEPTH: u32 = 4;

/// By string.
#[derive(Default)]
pub(super) struct Keys {
    /// The names of properties that may be data.
    pub keys: FixedBitSet,
    /// Among the names of properties and variables, those that the program also holds as a value.
    pub held: FixedBitSet,
}

/// Grows by one step each time that it is told a member.
struct Repeats {
    once: FixedBitSet,
    twice: FixedBitSet,
}

impl Repeats {
    fn new(count: usize) -> Self {
        Self { once: FixedBitSet::with_capacity(count), twice: FixedBitSet::with_capacity(count) }
    }

    #[inline(always)]
    fn add(&mut self, name: usize) {
        if self.once.put(name) {
            self.twice.insert(name);
        }
    }
}

pub(super) async fn find(graph: &Graph, pace: &Pace) -> Keys {
    let count = graph.strings.count();
    let set = || FixedBitSet::with_capacity(count);
    let (mut declared, mut spelled, mut held, mut of_functions) = (set(), set(), set(), set());
    let (mut properties, mut of_instances) = (Repeats::new(count), Repeats::new(count));
    let [object, pool] = ["Object", "(constant pool)"].map(Sought::new);
    let mut met = FixedBitSet::with_capacity(graph.node_count());
    in_chunks(graph.node_count(), &pace.part(0.0, 0.5), &mut |nodes| {
        for node in nodes {
            let (kind, name) = (graph.kinds[node], graph.names[node]);
            match kind {
                Kind::String | Kind::Number => continue,
                Kind::Closure if (name as usize) < count => declared.insert(name as usize),
                Kind::Code | Kind::Array if pool.is(&graph.strings, name) => {
                    spell(graph, node, MAX_LITERAL_DEPTH, &mut met, &mut spelled);
                }
                _ => {}
            }
            let is_instance = kind == Kind::Object && !object.is(&graph.strings, name);
            for (of_type, target, name) in graph.strong_edges(node).filter(|edge| (edge.2 as usize) < count) {
                if of_type == EdgeType::Property && graph.kinds[target] == Kind::Closure {
                    of_functions.insert(name as usize);
                }
                match of_type {
                    EdgeType::Context | EdgeType::Internal => declared.insert(name as usize),
                    EdgeType::Property if is_instance => of_instances.add(name as usize),
                    EdgeType::Property | EdgeType::Shortcut => properties.add(name as usize),
                    _ => {}
                }
            }
        }
    })
    .await;
    let mut keys = &properties.once | &of_instances.once;

    let is_name = |name: u32| keys.contains(name as usize) || declared.contains(name as usize);
    met.clear();
    met.extend((0..graph.node_count()).filter(|&node| graph.kinds[node] == Kind::String && is_name(graph.names[node])));
    in_chunks(graph.edges.len(), &pace.part(0.5, 1.0), &mut |edges| {
        for (of_type, target) in graph.edges[edges].iter().map(|&edge| EdgeType::unpack(edge)) {
            if met.contains(target) && matches!(of_type, EdgeType::Context | EdgeType::Property | EdgeType::Element) {
                held.insert(graph.names[target] as usize);
            }
        }
    })
    .await;

    // Hermes and Bun do not show their code.
    let shows_code = !spelled.is_clear();
    let is_field = |&name: &usize| {
        let text = graph.strings.bytes(name as u32);
        let is_common = of_instances.twice.contains(name) || !shows_code && properties.twice.contains(name);
        let is_likely = is_common || spelled.contains(name) || is_derived(text, of_functions.contains(name));
        is_written(text)
            && (declared.contains(name)
                || spelled.contains(name) && of_instances.once.contains(name)
                || is_likely && !held.contains(name))
    };
    let fields: Vec<_> = keys.ones().filter(is_field).collect();
    fields.into_iter().for_each(|name| keys.remove(name));
    Keys { keys, held }
}

/// Notes the strings that compiled code holds, itself or in its object literals.
fn spell(graph: &Graph, holder: usize, depth: u32, met: &mut FixedBitSet, spelled: &mut FixedBitSet) {
    for (_, node, _) in graph.strong_edges(holder) {
        let name = graph.names[node];
        // Older versions name neither literals nor anonymous functions, but only the latter have a script.
        let is_unnamed_literal = || graph.is_named(node, "") && graph.follow(node, "name_or_scope_info").is_none();
        match graph.kinds[node] {
            Kind::String if (name as usize) < spelled.len() => spelled.insert(name as usize),
            Kind::Code | Kind::Array | Kind::Hidden
                if depth > 0
                    && (graph.is_named(node, "system / ObjectBoilerplateDescription") || is_unnamed_literal())
                    && !met.put(node) =>
            {
                spell(graph, node, depth - 1, met, spelled);
            }
            _ => {}
        }
    }
}

/// The names that the engine gives to accessors and to properties under a symbol, which only code makes.
fn is_derived(name: &[u8], holds_function: bool) -> bool {
    name.starts_with(b"<symbol") || holds_function && (name.starts_with(b"get ") || name.starts_with(b"set "))
}

fn is_written(name: &[u8]) -> bool {
    let name = name.strip_prefix(b"get ").or(name.strip_prefix(b"set ")).unwrap_or(name);
    let symbol = name.strip_prefix(b"<symbol").and_then(|rest| rest.strip_suffix(b">"));
    let marks: &[u8] = if symbol.is_some() { b"_$#.: " } else { b"_$#" };
    let name = symbol.unwrap_or(name);
    name.len() <= MAX_NAME_BYTES
        && !name.first().is_some_and(u8::is_ascii_digit)
        && name.iter().filter(|byte| byte.is_ascii_digit()).count() <= MAX_DIGITS
        && name.iter().all(|byte| byte.is_ascii_alphanumeric() || marks.contains(byte))
}

/// Without the query and the fragment of an address in it, which can hold a token.
pub(super) fn without_query(name: &str) -> &str {
    let address = name.find("://").and_then(|start| Some(start + name[start..].find(['?', '#'])?));
    let is_in_path = |&at: &usize| name[..at].rsplit(' ').next().is_some_and(|word| word.contains(['/', '.']));
    let address = address.or_else(|| name.find('?').filter(is_in_path));
    let inline = name.find("data:").filter(|&at| at == 0 || name[..at].ends_with(' ')).map(|at| at + "data:".len());
    &name[..inline.or(address).unwrap_or(name.len())]
}
