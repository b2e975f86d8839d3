//! The `snapshot` member, which says how the rest is laid out. It differs between versions of V8.

use super::graph::{EdgeType, Kind};
use crate::import::codec::json::Value;

/// Where the wanted fields are in a record of `width` numbers. One that is absent is past the end.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fields {
    pub width: usize,
    places: [usize; 6],
}

impl Fields {
    /// The first `required` of `names` must be there.
    fn new(listed: Value, names: &[&str], required: usize) -> Option<Self> {
        let mut places = [usize::MAX; 6];
        for (place, name) in places.iter_mut().zip(names) {
            *place = listed.elements().position(|field| field.text() == *name).unwrap_or(usize::MAX);
        }
        (!places[..required].contains(&usize::MAX)).then(|| Self { width: listed.elements().count(), places })
    }

    pub fn place(&self, field: usize) -> usize {
        self.places[field]
    }

    /// Zero for a field that is absent.
    #[inline(always)]
    pub fn get(&self, record: &[u32], field: usize) -> u32 {
        if self.places[field] < record.len() { record[self.places[field]] } else { 0 }
    }

    /// One field of each whole record.
    #[inline(always)]
    pub fn column<'a>(&self, numbers: &'a [u32], field: usize) -> impl Iterator<Item = u32> + use<'a> {
        let place = self.places[field];
        numbers.chunks_exact(self.width).map(move |record| record.get(place).copied().unwrap_or(0))
    }

    #[inline(always)]
    pub fn three(&self, record: &[u32], first: usize) -> [u32; 3] {
        [self.get(record, first), self.get(record, first + 1), self.get(record, first + 2)]
    }
}

/// The file names a node by where its record starts among the numbers of all.
#[derive(Clone, Copy)]
pub(super) struct NodeOffsets {
    width: u32,
    /// Multiplying by it divides the multiples of the width exactly.
    reciprocal: u64,
}

impl NodeOffsets {
    pub fn new(node: Fields) -> Self {
        Self { width: node.width as u32, reciprocal: (1u64 << 32).div_ceil(node.width as u64) }
    }

    /// `None` inside a record.
    #[inline(always)]
    pub fn node(self, offset: u32) -> Option<u32> {
        let node = ((u64::from(offset) * self.reciprocal) >> 32) as u32;
        (node.wrapping_mul(self.width) == offset).then_some(node)
    }
}

#[derive(Debug)]
pub(super) struct Header {
    /// Type, name, id, size, edge count, detachedness.
    pub node: Fields,
    /// Type, name, target.
    pub edge: Fields,
    /// Node, script, line, column.
    pub location: Option<Fields>,
    pub kinds: Vec<Kind>,
    pub edge_types: Vec<EdgeType>,
    pub node_count: u64,
    pub edge_count: u64,
    pub root: u32,
    pub extra_native_bytes: u64,
    pub has_allocation_stacks: bool,
    pub is_scrubbed: bool,
}

impl Header {
    pub const SIZE_FIELD: usize = 3;

    pub fn read(snapshot: Value) -> Option<Self> {
        let meta = snapshot.get("meta");
        let node_fields = ["type", "name", "id", "self_size", "edge_count", "detachedness"];
        let node = Fields::new(meta.get("node_fields"), &node_fields, 5)?;
        let edge = Fields::new(meta.get("edge_fields"), &["type", "name_or_index", "to_node"], 3)?;
        let names = |key, place| Some(meta.get(key).elements().nth(place)?.elements().map(Value::text));
        let number = |key| snapshot.get(key).integer().unwrap_or(0).max(0) as u64;
        Some(Self {
            node,
            edge,
            location: Fields::new(meta.get("location_fields"), &["object_index", "script_id", "line", "column"], 3),
            kinds: names("node_types", node.place(0))?.map(|name| Kind::named(&name)).collect(),
            edge_types: names("edge_types", edge.place(0))?.map(|name| EdgeType::named(&name)).collect(),
            node_count: number("node_count"),
            edge_count: number("edge_count"),
            root: number("root_index") as u32 / node.width as u32,
            extra_native_bytes: number("extra_native_bytes"),
            has_allocation_stacks: number("trace_function_count") > 0,
            is_scrubbed: snapshot.get("scrubbed").0 == b"true",
        })
    }
}
