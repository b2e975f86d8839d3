//! A snapshot's nodes and edges as the file gives them, in columns.

use std::borrow::Cow;
use std::ops::Range;

use hashbrown::HashMap;

use super::mostly_small::MostlySmall;
use super::strings::{Sought, Strings};
use crate::heap::{MAX_OBJECTS, Packed, Tally};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Hidden,
    /// A backing store. A JavaScript array is an `Object`.
    Array,
    String,
    Object,
    Code,
    Closure,
    RegExp,
    Number,
    Native,
    Synthetic,
    ConcatenatedString,
    SlicedString,
    Symbol,
    BigInt,
    ObjectShape,
    WasmObject,
    Unknown,
}

/// Each kind with its name in the file, and its class in DevTools where that is not the node's own name.
pub(super) const KINDS: [(Kind, &str, &str); 17] = [
    (Kind::Hidden, "hidden", "(system)"),
    (Kind::Array, "array", "(array)"),
    (Kind::String, "string", "(string)"),
    (Kind::Object, "object", "(object)"),
    (Kind::Code, "code", "(compiled code)"),
    (Kind::Closure, "closure", "Function"),
    (Kind::RegExp, "regexp", "RegExp"),
    (Kind::Number, "number", "(number)"),
    (Kind::Native, "native", "(native)"),
    (Kind::Synthetic, "synthetic", "(synthetic)"),
    (Kind::ConcatenatedString, "concatenated string", "(concatenated string)"),
    (Kind::SlicedString, "sliced string", "(sliced string)"),
    (Kind::Symbol, "symbol", "(symbol)"),
    (Kind::BigInt, "bigint", "(bigint)"),
    (Kind::ObjectShape, "object shape", "(object shape)"),
    (Kind::WasmObject, "wasm object", "(wasm object)"),
    (Kind::Unknown, "", "(unknown)"),
];

impl Kind {
    pub fn named(name: &str) -> Self {
        KINDS.iter().find(|kind| kind.1 == name).map_or(Self::Unknown, |kind| kind.0)
    }

    /// The class of its nodes, where their names do not give one.
    pub fn class(self) -> &'static str {
        KINDS[self as usize].2
    }

    /// Whether a node's name is that of its class.
    pub fn is_classed_by_name(self) -> bool {
        matches!(self, Self::Object | Self::Native)
    }
}

/// The name of an `Element` or `Hidden` edge is a plain number; that of any other is a string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum EdgeType {
    Context,
    Element,
    Property,
    Internal,
    Hidden,
    /// Restates a longer path. From the root it marks a global object of the program.
    Shortcut,
    Weak,
    /// Its target is not in the file.
    Dangling,
}

const TYPE_SHIFT: u32 = MAX_OBJECTS.count_ones();

impl EdgeType {
    pub const ALL: [Self; 8] = [
        Self::Context,
        Self::Element,
        Self::Property,
        Self::Internal,
        Self::Hidden,
        Self::Shortcut,
        Self::Weak,
        Self::Dangling,
    ];

    pub fn named(name: &str) -> Self {
        match name {
            "context" => Self::Context,
            "element" => Self::Element,
            "property" => Self::Property,
            "internal" => Self::Internal,
            "shortcut" => Self::Shortcut,
            "weak" => Self::Weak,
            _ => Self::Hidden,
        }
    }

    #[inline(always)]
    pub fn is_strong(self) -> bool {
        !matches!(self, Self::Weak | Self::Dangling)
    }

    #[inline(always)]
    pub fn pack(self, target: u32) -> u32 {
        (self as u32) << TYPE_SHIFT | target
    }

    #[inline(always)]
    pub fn unpack(edge: u32) -> (Self, usize) {
        let of_type = match edge >> TYPE_SHIFT {
            0 => Self::Context,
            1 => Self::Element,
            2 => Self::Property,
            3 => Self::Internal,
            4 => Self::Hidden,
            5 => Self::Shortcut,
            6 => Self::Weak,
            _ => Self::Dangling,
        };
        (of_type, edge as usize & MAX_OBJECTS)
    }
}

/// Where a function is defined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Place {
    pub script: u32,
    /// From zero, as is the column.
    pub line: u32,
    pub column: u32,
}

/// The engine's own objects have fewer links than this.
const SEARCHED_LINKS: usize = 1024;

pub(super) const ATTACHED: u8 = 1;
pub(super) const DETACHED: u8 = 2;

#[derive(Default)]
pub(super) struct Graph {
    pub root: u32,
    /// It is a copy without the program's data.
    pub is_scrubbed: bool,
    pub kinds: Vec<Kind>,
    pub names: Vec<u32>,
    pub ids: Packed,
    pub highest_odd_id: u32,
    pub sizes: MostlySmall,
    /// The nodes that the file marks, in rising order, each with [`ATTACHED`] or [`DETACHED`].
    pub detachedness: Vec<(u32, u8)>,
    /// No two are the same.
    pub places: Vec<Place>,
    /// For [`Graph::place_of`]: an index plus one, or zero. Empty in a file without locations.
    pub place_by_node: MostlySmall,
    /// The node of each function that has a place, and the index of that.
    pub functions: Vec<(u32, u32)>,
    /// The nodes for which there was no room, by kind and by the name of their class.
    pub unstored: HashMap<(Kind, u32), Tally>,
    /// Some of those are counted by kind alone.
    pub lacks_classes: bool,

    /// False if there was no room for them.
    pub has_edges: bool,
    /// One more than there are nodes. It passes the end of `edges` in a file that is cut short.
    pub first_edge: Vec<u32>,
    /// By [`EdgeType::pack`].
    pub edges: Vec<u32>,
    pub edge_names: Vec<u32>,
    pub strings: Strings,
}

impl Graph {
    pub fn node_count(&self) -> usize {
        self.kinds.len()
    }

    pub fn name(&self, node: usize) -> Cow<'_, str> {
        self.strings.get(self.names[node])
    }

    #[inline]
    pub fn is_named(&self, node: usize, name: &str) -> bool {
        self.strings.bytes(self.names[node]) == name.as_bytes()
    }

    #[inline]
    pub fn name_starts(&self, node: usize, start: &str) -> bool {
        self.strings.bytes(self.names[node]).starts_with(start.as_bytes())
    }

    /// The index of the place of a function, or of an object's constructor.
    #[inline]
    pub fn place_of(&self, node: usize) -> Option<u32> {
        (self.place_by_node.get(node) as u32).checked_sub(1)
    }

    #[inline(always)]
    pub fn edge_range(&self, node: usize) -> Range<usize> {
        let end = self.edges.len().min(self.first_edge[node + 1] as usize);
        end.min(self.first_edge[node] as usize)..end
    }

    /// The type, target and name of each.
    #[inline(always)]
    pub fn all_edges(&self, node: usize) -> impl Iterator<Item = (EdgeType, usize, u32)> {
        let range = self.edge_range(node);
        self.edges[range.clone()].iter().zip(&self.edge_names[range]).map(|(&edge, &name)| {
            let (of_type, target) = EdgeType::unpack(edge);
            (of_type, target, name)
        })
    }

    /// Those that keep their target alive.
    #[inline(always)]
    pub fn strong_edges(&self, node: usize) -> impl Iterator<Item = (EdgeType, usize, u32)> {
        self.all_edges(node).filter(|edge| edge.0.is_strong())
    }

    /// The target of the engine's link with this name.
    pub fn follow(&self, node: usize, link: &str) -> Option<usize> {
        self.edge_named(node, EdgeType::Internal, link)
    }

    /// As [`Self::follow`], for a link that is followed from many nodes.
    #[inline(always)]
    pub fn follow_sought(&self, node: usize, link: &Sought) -> Option<usize> {
        let is_link = |edge: &(EdgeType, usize, u32)| edge.0 == EdgeType::Internal && link.is(&self.strings, edge.2);
        self.strong_edges(node).take(SEARCHED_LINKS).find(is_link).map(|(_, target, _)| target)
    }

    pub fn edge_named(&self, node: usize, of_type: EdgeType, name: &str) -> Option<usize> {
        let is_wanted =
            |edge: &(EdgeType, usize, u32)| edge.0 == of_type && self.strings.bytes(edge.2) == name.as_bytes();
        self.strong_edges(node).take(SEARCHED_LINKS).find(is_wanted).map(|(_, target, _)| target)
    }

    /// Whether a child of the root is the program's own.
    pub fn is_user_root(&self, node: usize) -> bool {
        self.kinds[node] != Kind::Synthetic || self.is_named(node, "(Document DOM trees)")
    }
}
