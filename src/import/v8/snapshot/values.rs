//! What a snapshot says about its objects beyond their class: contents, names, and the keys of maps.

use hashbrown::{HashMap, HashSet};

use super::contents::{Contents, Defined, link};
use super::graph::Kind;
use super::roles::is_generator;
use crate::heap::{Heap, ObjectId, Restoration, Values, Via};
use crate::profile::source_map::origin::file_name;

/// The pieces of a concatenated string that are looked at.
const MAX_PIECES: usize = 4096;

/// V8 writes no more of a string than this many UTF-16 units, unless it was started with another limit.
const CUT_LENGTH: usize = 1024;

/// What a string takes beside its characters, at most.
const STRING_OVERHEAD_BYTES: usize = 64;

/// A function that was bound more often than this is left without a name.
const MAX_BINDINGS: usize = 8;

impl Contents {
    /// `onTick (server.js:12)`. A bound function goes by the one that it calls.
    fn function(&self, heap: &Heap, object: ObjectId) -> Option<String> {
        let function = called(heap, object);
        let defined = self.place(function).map(|place| self.defined(place));
        let name = defined.as_ref().and_then(|defined| defined.name.clone()).or_else(|| self.name(function))?;
        let name = if name.is_empty() { "(anonymous)".to_owned() } else { name };
        let name = if function == object { name } else { format!("bound {name}") };
        Some(match defined.filter(|defined| !defined.path.is_empty()) {
            Some(Defined { path, position, .. }) => {
                format!("{name} ({}:{})", file_name(&path), u64::from(position.line) + 1)
            }
            None => name,
        })
    }

    /// A suspended call and a timer of Node's are told apart by their functions.
    fn function_in(&self, heap: &Heap, object: ObjectId) -> Option<ObjectId> {
        let function = match self.strings.bytes(self.nodes.name(object)) {
            b"Timeout" => heap.follow(object, "_onTimeout"),
            b"Immediate" => heap.follow(object, "_onImmediate"),
            name if is_generator(name) => link(heap, object, "function"),
            _ => None,
        };
        function.filter(|&function| self.nodes.kind(function) == Kind::Closure)
    }

    fn concatenated(&self, heap: &Heap, object: ObjectId, max_chars: usize) -> String {
        let (mut text, mut pieces) = (String::new(), vec![object]);
        for step in 0.. {
            let Some(piece) = pieces.pop().filter(|_| text.len() / 4 < max_chars) else { break };
            match self.nodes.kind(piece) {
                Kind::ConcatenatedString if step < MAX_PIECES => {
                    pieces.extend(["second", "first"].iter().filter_map(|link| heap.follow(piece, link)));
                }
                Kind::String if !self.strings.is_left_out(self.nodes.name(piece)) => text.extend(self.name(piece)),
                _ if text.ends_with('…') => {}
                _ => text.push('…'),
            }
        }
        text
    }
}

/// The function that a bound one calls, or else the same.
fn called(heap: &Heap, function: ObjectId) -> ObjectId {
    let bindings = std::iter::successors(Some(function), |&bound| link(heap, bound, "bound_function"));
    bindings.take(MAX_BINDINGS).last().unwrap_or(function)
}

impl Values for Contents {
    fn text(&self, heap: &Heap, object: ObjectId, max_chars: usize) -> Option<String> {
        match self.nodes.kind(object) {
            Kind::String => self.name(object),
            Kind::ConcatenatedString => Some(self.concatenated(heap, object, max_chars)),
            Kind::Closure => self.function(heap, object),
            Kind::Number | Kind::BigInt => self.name(heap.follow(object, "value")?),
            Kind::Symbol => self.name(heap.follow(object, "name")?),
            Kind::Object => self.function(heap, self.function_in(heap, object)?),
            Kind::SlicedString => None,
            _ => self.name(object).filter(|name| !heap.type_name(object).ends_with(name.as_str())),
        }
    }

    fn is_named_by_code(&self, object: ObjectId) -> bool {
        matches!(self.nodes.kind(object), Kind::Closure | Kind::Object)
    }

    fn is_cut(&self, heap: &Heap, object: ObjectId) -> bool {
        let name = self.nodes.name(object);
        match self.nodes.kind(object) {
            Kind::String if self.strings.may_be_shortened(name) => true,
            Kind::String if self.strings.bytes(name).len() < STRING_OVERHEAD_BYTES => false,
            Kind::String => {
                let (units, bytes) = (self.strings.get(name).encode_utf16().count(), heap.shallow_bytes(object));
                // Of a string at the limit, only one with a byte for each character is known to be whole.
                let is_exact = (CUT_LENGTH as u64 + 12..=CUT_LENGTH as u64 + 16).contains(&bytes);
                units == CUT_LENGTH && !is_exact || bytes > (2 * units + STRING_OVERHEAD_BYTES) as u64
            }
            Kind::ConcatenatedString | Kind::SlicedString => true,
            _ => false,
        }
    }

    fn declared_types(&self, heap: &Heap) -> Vec<String> {
        let functions = heap.nodes().filter(|&node| self.nodes.kind(node) == Kind::Closure);
        let names: HashSet<u32> = functions.map(|function| self.nodes.name(function)).collect();
        let mapped = self.mapped.get().into_iter().flat_map(HashMap::values).filter_map(|defined| defined.name.clone());
        let built = names.into_iter().map(|name| self.strings.get(name).into_owned());
        built.chain(mapped).filter(|name| !name.is_empty()).collect()
    }

    fn source(&self, heap: &Heap, object: ObjectId) -> Option<(String, u32)> {
        let class = || self.definitions.iter().find(|class| class.0 == heap.type_id(object))?.1;
        let function = called(heap, self.function_in(heap, object).unwrap_or(object));
        let Defined { path, position, .. } = self.defined(self.place(function).or_else(class)?);
        Some((path, position.line.saturating_add(1)))
    }

    fn restore(&self, heap: &Heap) -> Restoration {
        self.restoration(heap)
    }

    fn key_of(&self, heap: &Heap, table: ObjectId, edge: u32) -> Option<ObjectId> {
        let (_, first_entry) = self.map_tables[self.map_tables.binary_search_by_key(&table.0, |table| table.0).ok()?];
        let Via::Element(slot) = heap.via(edge) else { return None };
        let key_slot = slot - slot.checked_sub(first_entry)? % 3;
        // A key that is a small integer has no edge.
        let near = heap.edges_of(table).start.max(edge.saturating_sub(1))..=edge;
        near.into_iter().find(|&edge| heap.via(edge) == Via::Element(key_slot)).map(|edge| heap.edge(edge).target())
    }
}
