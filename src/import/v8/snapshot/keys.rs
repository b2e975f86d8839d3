//! Tells the names of fields from keys. A snapshot has both as the names of properties, and keys are the program's data.
//!
//! A name counts as a field's only with evidence that somebody wrote it: compiled code or the engine spells it, or a
//! variable or function has it. How many objects have it is none, since one word of data can be set on any number.

use fixedbitset::FixedBitSet;
use hashbrown::HashSet;

use super::engine::Engine;
use super::graph::{EdgeType, Graph, Kind};
use super::strings::Sought;
use crate::base::steps::{Pace, in_chunks};

/// Tokens, hashes and ids are longer, or have more digits, than the names that people write.
const MAX_NAME_BYTES: usize = 48;
const MAX_DIGITS: usize = 3;

/// How far object literals are followed into each other.
const MAX_LITERAL_DEPTH: u32 = 4;

/// The roots whose strings were there before the program ran.
const ENGINE_ROOTS: [&str; 4] =
    ["(Read-only roots)", "(Eternal handles)", "(Startup object cache)", "(Shareable object cache)"];

/// The names that chains and classes are worked out from, whatever code the snapshot shows.
const BUILT_IN_NAMES: [&[u8]; 4] = [b"__proto__", b"prototype", b"constructor", b"<symbol>"];

// What a string is met as.
const PROPERTY: u8 = 1;
const INSTANCE_PROPERTY: u8 = 2;
/// The name of a variable, a function or one of the engine's links.
const DECLARED: u8 = 4;
const SPELLED: u8 = 8;
/// The contents of a string in the heap.
const CONTENTS: u8 = 16;
/// Those of one that the program holds as a value.
const HELD: u8 = 32;

/// By string. A scrubbed snapshot has none of either.
#[derive(Default)]
pub(super) struct Keys {
    /// The names of properties that may be data.
    pub keys: FixedBitSet,
    /// Among the names of properties and variables, those that the program also holds as a value.
    pub held: FixedBitSet,
}

/// By string, all that it is met as.
struct Uses(Vec<u8>);

impl Uses {
    #[inline(always)]
    fn add(&mut self, name: u32, usage: u8) {
        if let Some(uses) = self.0.get_mut(name as usize) {
            *uses |= usage;
        }
    }

    #[inline(always)]
    fn has(&self, name: u32, any_of: u8) -> bool {
        self.0.get(name as usize).is_some_and(|uses| uses & any_of != 0)
    }
}

pub(super) async fn find(graph: &Graph, engine: Engine, pace: &Pace) -> Keys {
    if graph.is_scrubbed {
        return Keys::default();
    }
    let mut uses = uses_as_names(graph, &pace.part(0.0, 0.5)).await;
    add_uses_as_values(graph, &mut uses, &pace.part(0.5, 0.9)).await;
    let has_evidence = |name: u32| {
        // Hermes shows no code, but leaves its names in the bytecode: only a key that was made has a string in the heap.
        let is_spelled = uses.has(name, SPELLED) || engine == Engine::Hermes && !uses.has(name, CONTENTS);
        uses.has(name, DECLARED) || is_spelled && (uses.has(name, INSTANCE_PROPERTY) || !uses.has(name, HELD))
    };
    let (count, mut written) = (uses.0.len(), HashSet::from(BUILT_IN_NAMES));
    in_chunks(count, &pace.part(0.9, 0.95), &mut |names| {
        let known = names.map(|name| name as u32).filter(|&name| has_evidence(name));
        written.extend(known.map(|name| graph.strings.bytes(name)).filter(|text| is_written(text)));
    })
    .await;
    let [mut keys, mut held] = [(); 2].map(|()| FixedBitSet::with_capacity(count));
    in_chunks(count, &pace.part(0.95, 1.0), &mut |names| {
        for name in names.map(|name| name as u32) {
            held.set(name as usize, uses.has(name, HELD) && uses.has(name, PROPERTY | DECLARED));
            if uses.has(name, PROPERTY) {
                keys.set(name as usize, !is_field(graph.strings.bytes(name), &written));
            }
        }
    })
    .await;
    Keys { keys, held }
}

async fn uses_as_names(graph: &Graph, pace: &Pace) -> Uses {
    let by_type = |property: u8| {
        EdgeType::ALL.map(|of_type| match of_type {
            EdgeType::Context | EdgeType::Internal => DECLARED,
            EdgeType::Property => property,
            EdgeType::Shortcut => PROPERTY,
            _ => 0,
        })
    };
    let usages = [PROPERTY, PROPERTY | INSTANCE_PROPERTY].map(by_type);
    let (mut uses, mut met) = (Uses(vec![0; graph.strings.count()]), FixedBitSet::with_capacity(graph.node_count()));
    let [object, pool] = ["Object", "(constant pool)"].map(Sought::new);
    in_chunks(graph.node_count(), pace, &mut |nodes| {
        for node in nodes {
            let (kind, name) = (graph.kinds[node], graph.names[node]);
            match kind {
                Kind::String => uses.add(name, CONTENTS),
                Kind::Closure => uses.add(name, DECLARED),
                Kind::Code | Kind::Array if pool.is(&graph.strings, name) => {
                    spell(graph, node, MAX_LITERAL_DEPTH, &mut met, &mut uses);
                }
                Kind::Synthetic if ENGINE_ROOTS.iter().any(|root| graph.is_named(node, root)) => {
                    spell(graph, node, 0, &mut met, &mut uses);
                }
                _ => {}
            }
            let usages = &usages[usize::from(kind == Kind::Object && !object.is(&graph.strings, name))];
            graph.all_edges(node).for_each(|(of_type, _, name)| uses.add(name, usages[of_type as usize]));
        }
    })
    .await;
    uses
}

async fn add_uses_as_values(graph: &Graph, uses: &mut Uses, pace: &Pace) {
    let is_name =
        |&node: &usize| graph.kinds[node] == Kind::String && uses.has(graph.names[node], PROPERTY | DECLARED | SPELLED);
    let mut names = FixedBitSet::with_capacity(graph.node_count());
    in_chunks(graph.node_count(), &pace.part(0.0, 0.3), &mut |nodes| {
        nodes.filter(is_name).for_each(|it| names.insert(it))
    })
    .await;
    in_chunks(graph.edges.len(), &pace.part(0.3, 1.0), &mut |edges| {
        for (of_type, target) in graph.edges[edges].iter().map(|&edge| EdgeType::unpack(edge)) {
            if names.contains(target) && matches!(of_type, EdgeType::Context | EdgeType::Property | EdgeType::Element) {
                uses.add(graph.names[target], HELD);
            }
        }
    })
    .await;
}

/// Notes the strings that compiled code or the engine holds: itself, in object literals or as the descriptions of symbols.
fn spell(graph: &Graph, holder: usize, depth: u32, met: &mut FixedBitSet, uses: &mut Uses) {
    for (_, node, _) in graph.strong_edges(holder) {
        let name = graph.names[node];
        // Older versions name neither literals nor anonymous functions, but only the latter have a script.
        let is_unnamed_literal = || graph.is_named(node, "") && graph.follow(node, "name_or_scope_info").is_none();
        match graph.kinds[node] {
            Kind::String => uses.add(name, SPELLED),
            Kind::Symbol => graph.follow(node, "name").into_iter().for_each(|it| uses.add(graph.names[it], SPELLED)),
            Kind::Code | Kind::Array | Kind::Hidden
                if depth > 0
                    && (graph.is_named(node, "system / ObjectBoilerplateDescription") || is_unnamed_literal())
                    && !met.put(node) =>
            {
                spell(graph, node, depth - 1, met, uses);
            }
            _ => {}
        }
    }
}

/// The name of an accessor, or of a property under a symbol, is data if the word inside it is.
fn is_field(name: &[u8], written: &HashSet<&[u8]>) -> bool {
    let key = name.strip_prefix(b"get ").or(name.strip_prefix(b"set ")).unwrap_or(name);
    match key.strip_prefix(b"<symbol ").and_then(|rest| rest.strip_suffix(b">")) {
        // Blink's own, which chains show as `document` and the like.
        Some(description) if description.starts_with(b"Window#") && description.ends_with(b"CachedAccessor") => true,
        Some(description) => written.contains(description),
        None => written.contains(key) && !key.iter().any(|byte| SYMBOL_MARKS.contains(byte)),
    }
}

/// What the description of a symbol may have beside the characters of an identifier: `nodejs.util.inspect.custom`.
const SYMBOL_MARKS: &[u8] = b".: ";

fn is_written(name: &[u8]) -> bool {
    name.len() <= MAX_NAME_BYTES
        && !name.first().is_some_and(u8::is_ascii_digit)
        && name.iter().filter(|byte| byte.is_ascii_digit()).count() <= MAX_DIGITS
        && name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_$#".contains(byte) || SYMBOL_MARKS.contains(byte))
}

/// Without the query and the fragment of an address in it, which can hold a token.
pub(super) fn without_query(name: &str) -> &str {
    let address = name.find("://").and_then(|start| Some(start + name[start..].find(['?', '#'])?));
    let is_in_path = |&at: &usize| name[..at].rsplit(' ').next().is_some_and(|word| word.contains(['/', '.']));
    let address = address.or_else(|| name.find('?').filter(is_in_path));
    let inline = name.find("data:").filter(|&at| at == 0 || name[..at].ends_with(' ')).map(|at| at + "data:".len());
    &name[..inline.or(address).unwrap_or(name.len())]
}
