//! Finds the edges that are captured variables of mapped scripts, and asks the maps for their names.

use hashbrown::{HashMap, HashSet};

use super::contents::{Contents, link};
use super::graph::Kind;
use super::roles::NATIVE_CONTEXT;
use crate::heap::{Heap, ObjectId, Role, Via};
use crate::profile::source_map::{Built, Match, Slot, Slots, Variables};

/// Deeper than people nest functions.
const MAX_SCOPES: usize = 64;

/// A scope starts with two words of its own and two links.
const SCOPE_HEADER_WORDS: u64 = 4;

/// A function takes up to eight words.
const MAX_COMPRESSED_FUNCTION_BYTES: u64 = 8 * 4;

/// The scripts that have a map, by their ids.
pub(super) type Matches<'a> = HashMap<u32, Match<'a>>;

impl Contents {
    /// The scopes that a function holds, innermost first.
    pub(super) fn scopes_of<'a>(&'a self, heap: &'a Heap, function: ObjectId) -> impl Iterator<Item = ObjectId> + 'a {
        let is_scope =
            |scope: &ObjectId| !self.strings.bytes(self.nodes.name(*scope)).starts_with(NATIVE_CONTEXT.as_bytes());
        let scopes = std::iter::successors(link(heap, function, "context"), |&scope| link(heap, scope, "previous"));
        scopes.take(MAX_SCOPES).take_while(is_scope)
    }

    fn slots(&self, heap: &Heap, scope: ObjectId, layout: ObjectId, word_bytes: u64) -> Slots {
        let held: HashMap<&str, ObjectId> =
            variables(heap, scope).map(|(edge, name)| (name, heap.edge(edge).target())).collect();
        // The layout lists the names first, also of variables that hold a small integer and so have no edge.
        let listed =
            heap.edges_of(layout).filter(|&edge| heap.via(edge) == Via::None).map(|edge| heap.edge(edge).target());
        let mut listed: Vec<_> =
            listed.filter(|name| self.nodes.kind(*name) == Kind::String).filter_map(|name| self.name(name)).collect();
        let words = SCOPE_HEADER_WORDS + u64::from(link(heap, scope, "extension").is_some());
        listed.truncate((heap.shallow_bytes(scope) / word_bytes).saturating_sub(words) as usize);
        let is_ordered = held.len() <= listed.len() && held.keys().all(|name| listed.iter().any(|other| other == name));
        let names = if is_ordered { listed } else { held.keys().map(|&name| name.to_owned()).collect() };
        let slot = |name: String| {
            let function = held.get(&*name).filter(|&&held| self.name(held).as_ref() == Some(&name));
            // A parameter may be given a function from elsewhere that has the same short name.
            let function = function.filter(|&&function| self.scopes_of(heap, function).any(|outer| outer == scope));
            let holds = function.and_then(|&function| self.defined(self.place(function)?).name);
            Slot { holds: holds.filter(|name| !name.is_empty()), name }
        };
        // The engine keeps `this` and private members in slots too.
        let is_written = |name: &String| {
            !name.is_empty() && !name.starts_with(['.', '#']) && !matches!(&**name, "this" | "arguments")
        };
        Slots { slots: names.into_iter().filter(is_written).map(slot).collect(), is_ordered }
    }
}

fn variables(heap: &Heap, scope: ObjectId) -> impl Iterator<Item = (u32, &str)> {
    heap.edges_of(scope).filter_map(|edge| match heap.via(edge) {
        Via::Variable(field) => Some((edge, heap.field(field).1)),
        _ => None,
    })
}

/// `built` describes the function at a place.
pub(super) fn restored<'a>(
    contents: &Contents,
    heap: &Heap,
    matches: &Matches,
    built: &dyn Fn(u32) -> Built<'a>,
) -> Vec<(u32, String)> {
    let by_script: HashMap<u32, Variables> = matches.iter().map(|(&id, found)| (id, Variables::new(found))).collect();
    let smallest = contents.functions.iter().map(|&(function, _)| heap.shallow_bytes(ObjectId(function))).min();
    let word_bytes = if smallest.is_some_and(|bytes| bytes <= MAX_COMPRESSED_FUNCTION_BYTES) { 4 } else { 8 };
    // All scopes that one stretch of code makes share a layout.
    let (mut slots, mut layouts) = (HashMap::<ObjectId, Slots>::new(), HashMap::<ObjectId, ObjectId>::new());
    // By layout and built name. `None` where functions disagree.
    let mut names = HashMap::<(ObjectId, String), Option<String>>::new();
    let mut asked = HashSet::new();
    for &(function, place) in &contents.functions {
        let Some(variables) = by_script.get(&contents.places[place as usize].script) else { continue };
        let is_first = asked.insert(place);
        let mut chain = Vec::new();
        for scope in contents.scopes_of(heap, ObjectId(function)) {
            if !is_first && layouts.contains_key(&scope) {
                break;
            }
            let Some(layout) = layouts.get(&scope).copied().or_else(|| link(heap, scope, "scope_info")) else { break };
            layouts.insert(scope, layout);
            slots.entry(layout).or_insert_with(|| contents.slots(heap, scope, layout, word_bytes));
            chain.push(layout);
        }
        if is_first {
            let scopes: Vec<_> = chain.iter().map(|layout| &slots[layout]).collect();
            for (layout, found) in chain.iter().zip(variables.names(built(place), &scopes)) {
                for (slot, name) in slots[layout].slots.iter().zip(found).filter(|(_, name)| name.is_some()) {
                    let known = names.entry((*layout, slot.name.clone())).or_insert_with(|| name.clone());
                    known.take_if(|known| Some(&*known) != name.as_ref());
                }
            }
        }
    }
    let mut renamed = Vec::new();
    for (&scope, &layout) in &layouts {
        // The value of a variable may lie in a cell, whose edge has the same name.
        let cells = variables(heap, scope).map(|(edge, _)| heap.edge(edge).target());
        let cells = cells.filter(|&cell| heap.habit(cell).role == Role::Internal);
        for (edge, name) in [scope].into_iter().chain(cells).flat_map(|holder| variables(heap, holder)) {
            renamed.extend(names.get(&(layout, name.to_owned())).cloned().flatten().map(|name| (edge, name)));
        }
    }
    renamed.sort_unstable();
    renamed
}
