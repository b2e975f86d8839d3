//! What a snapshot says about its objects beyond their class: contents, names, and the keys of maps.

use hashbrown::{HashMap, HashSet};

use super::graph::{Graph, Kind, Place};
use super::strings::Strings;
use crate::base::steps::{Pace, in_chunks};
use crate::heap::{Heap, ObjectId, Values, Via};

/// The pieces of a concatenated string that are looked at.
const MAX_PIECES: usize = 4096;

/// The names that V8 has had for the link from a function's shared part to its script.
const SCRIPT_LINKS: [&str; 2] = ["script", "script_or_debug_info"];

#[derive(Default)]
pub(super) struct Contents {
    pub kinds: Vec<Kind>,
    pub names: Vec<u32>,
    pub strings: Strings,
    /// By node.
    functions: Vec<Place>,
    /// The name of each script, where one of its functions leads to it.
    script_names: HashMap<u32, Option<u32>>,
    /// By node, the table of each `Map` with the slot of its first entry.
    map_tables: Vec<(u32, u32)>,
}

impl Contents {
    /// Takes what it needs of the graph's edges and sizes. The public fields are for the caller to fill.
    pub async fn before_sizes_move(graph: &mut Graph, pace: &Pace) -> Self {
        let mut contents = Self { functions: std::mem::take(&mut graph.functions), ..Self::default() };
        contents.functions.sort_unstable_by_key(|place| place.node);
        in_chunks(contents.functions.len(), &pace.part(0.0, 0.5), &mut |range| {
            for place in &contents.functions[range] {
                let name = contents.script_names.entry(place.script).or_default();
                *name = name.or_else(|| {
                    let shared = graph.follow(place.node as usize, "shared")?;
                    Some(graph.names[SCRIPT_LINKS.iter().find_map(|link| graph.follow(shared, link))?])
                });
            }
        })
        .await;
        in_chunks(graph.node_count(), &pace.part(0.5, 1.0), &mut |nodes| {
            let tables = nodes.filter(|&node| graph.kinds[node] == Kind::Array && graph.is_named(node, ""));
            contents
                .map_tables
                .extend(tables.filter_map(|node| Some((node as u32, first_map_entry(graph.size(node))?))));
        })
        .await;
        contents
    }

    /// The scripts that are not the runtime's, numbered as in [`Graph::scripts`].
    pub fn own_scripts(&self, strings: &Strings) -> HashSet<u32> {
        let is_own = |script: &u32| {
            let name = self.script_name(*script, strings);
            !["node:", "internal/", "ext:", "extensions::", "native "].iter().any(|prefix| name.starts_with(prefix))
        };
        self.script_names.keys().copied().filter(is_own).map(|script| script.wrapping_add(1)).collect()
    }

    fn script_name(&self, script: u32, strings: &Strings) -> String {
        let name = self.script_names.get(&script).copied().flatten().map(|name| strings.get(name)).unwrap_or_default();
        name.strip_prefix("system / Script").unwrap_or(&name).trim_start_matches(" / ").to_owned()
    }

    fn name(&self, object: ObjectId) -> Option<String> {
        let name = *self.names.get(object.index())?;
        (!self.strings.is_left_out(name)).then(|| self.strings.get(name).into_owned())
    }

    /// `onTick (server.js:12)`
    fn function(&self, object: ObjectId, name: String) -> String {
        let name = if name.is_empty() { "(anonymous)".to_owned() } else { name };
        let Ok(index) = self.functions.binary_search_by_key(&object.0, |place| place.node) else { return name };
        let Place { script, line, .. } = self.functions[index];
        match self.script_name(script, &self.strings).rsplit(['/', '\\']).find(|part| !part.is_empty()) {
            Some(file) => format!("{name} ({file}:{})", u64::from(line) + 1),
            None => name,
        }
    }

    fn concatenated(&self, heap: &Heap, object: ObjectId, max_chars: usize) -> String {
        let (mut text, mut pieces) = (String::new(), vec![object]);
        for step in 0.. {
            let Some(piece) = pieces.pop().filter(|_| text.len() / 4 < max_chars) else { break };
            match self.kinds[piece.index()] {
                Kind::ConcatenatedString if step < MAX_PIECES => {
                    pieces.extend(["second", "first"].iter().filter_map(|link| heap.follow(piece, link)));
                }
                Kind::String if !self.strings.is_left_out(self.names[piece.index()]) => text.extend(self.name(piece)),
                _ if text.ends_with('…') => {}
                _ => text.push('…'),
            }
        }
        text
    }
}

/// The table of a `Map` is a header of two words, three counts, a power of two of buckets, and for each bucket two
/// entries of key, value and link. No other table has such a size, with words of either 4 or 8 bytes.
fn first_map_entry(table_bytes: u64) -> Option<u32> {
    let buckets = |word_bytes: u64| {
        let bucket_bytes =
            table_bytes.checked_sub(5 * word_bytes).filter(|bytes| bytes.is_multiple_of(7 * word_bytes))?;
        u32::try_from(bucket_bytes / (7 * word_bytes)).ok().filter(|buckets| buckets.is_power_of_two())
    };
    buckets(8).or_else(|| buckets(4)).map(|buckets| 3 + buckets)
}

impl Values for Contents {
    fn text(&self, heap: &Heap, object: ObjectId, max_chars: usize) -> Option<String> {
        match self.kinds.get(object.index())? {
            Kind::String => self.name(object),
            Kind::ConcatenatedString => Some(self.concatenated(heap, object, max_chars)),
            Kind::Closure => Some(self.function(object, self.name(object)?)),
            Kind::Number | Kind::BigInt => self.name(heap.follow(object, "value")?),
            Kind::Symbol => self.name(heap.follow(object, "name")?),
            Kind::Object | Kind::SlicedString => None,
            _ => self.name(object).filter(|name| !heap.type_name(object).ends_with(name.as_str())),
        }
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
