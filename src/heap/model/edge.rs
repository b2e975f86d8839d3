//! A reference from one object to another, as 32 bits for its target and 32 for its via.

/// An object's place in its heap's columns: objects are numbered from 0 in the order in which they were added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId(pub u32);

impl ObjectId {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

const KIND_SHIFT: u32 = 29;

/// The most objects that one heap can hold.
pub const MAX_OBJECTS: usize = (1 << KIND_SHIFT) - 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EdgeKind {
    Strong,
    /// Followed by chains, but retains nothing.
    ChainOnly,
    /// Retains its target, but is no step of a strong chain.
    DominanceOnly,
    Weak,
    Soft,
    Phantom,
    /// One of the two edges to a weak table's value, from its key and from the table, which share a [`Via::Pair`].
    /// Chains follow whichever they meet second. It retains the value.
    Pair,
    /// As `Pair`, but it retains nothing.
    PairChainOnly,
}

impl EdgeKind {
    #[inline(always)]
    pub fn retains(self) -> bool {
        const RETAINING: u32 =
            1 << EdgeKind::Strong as u32 | 1 << EdgeKind::DominanceOnly as u32 | 1 << EdgeKind::Pair as u32;
        RETAINING >> self as u32 & 1 == 1
    }

    /// The word for a reference that does not keep its target alive.
    pub fn weakness(self) -> Option<&'static str> {
        match self {
            Self::Weak => Some("weak"),
            Self::Soft => Some("soft"),
            Self::Phantom => Some("phantom"),
            _ => None,
        }
    }
}

/// A target and an [`EdgeKind`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge(pub u32);

impl Edge {
    /// A target past [`MAX_OBJECTS`] dangles.
    #[inline]
    pub fn new(target: ObjectId, kind: EdgeKind) -> Self {
        Self(target.0.min(MAX_OBJECTS as u32) | (kind as u32) << KIND_SHIFT)
    }

    /// One of the same kind to another target.
    #[inline]
    pub(in crate::heap) fn to(self, target: ObjectId) -> Self {
        Self(self.0 & !(MAX_OBJECTS as u32) | Self::new(target, EdgeKind::Strong).0)
    }

    #[inline]
    pub fn target(self) -> ObjectId {
        ObjectId(self.0 & MAX_OBJECTS as u32)
    }

    #[inline(always)]
    pub fn kind(self) -> EdgeKind {
        match self.0 >> KIND_SHIFT {
            0 => EdgeKind::Strong,
            1 => EdgeKind::ChainOnly,
            2 => EdgeKind::DominanceOnly,
            3 => EdgeKind::Weak,
            4 => EdgeKind::Soft,
            5 => EdgeKind::Phantom,
            6 => EdgeKind::Pair,
            _ => EdgeKind::PairChainOnly,
        }
    }
}

/// A name with the type that declares it, from [`HeapBuilder::field`](crate::heap::HeapBuilder::field).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FieldId(pub u32);

/// How an object, or a root, holds another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Via {
    /// The file does not say.
    None,
    /// A field, static field or property of the program.
    Field(FieldId),
    /// A link of the runtime's own, such as `<class>`, `<loader>` or `table`.
    Internal(FieldId),
    /// A variable that a closure captured.
    Variable(FieldId),
    Element(u32),
    /// A field known only by its offset in bytes.
    Offset(u32),
    /// See [`EdgeKind::Pair`]. Pairs are numbered from 0 by the importer.
    Pair(u32),
    /// For a root: an index into its `frames`.
    Frame(u32),
}

pub(super) const ELEMENT_BIT: u32 = 1 << 31;
const TAG_SHIFT: u32 = 28;

impl Via {
    /// A number too large to be packed gives [`Via::None`], which is 0.
    #[inline]
    pub fn pack(self) -> u32 {
        let (tag, number) = match self {
            Self::None => return 0,
            Self::Element(index) => return if index < ELEMENT_BIT { ELEMENT_BIT | index } else { 0 },
            Self::Field(field) => (1, field.0),
            Self::Internal(field) => (2, field.0),
            Self::Variable(field) => (3, field.0),
            Self::Offset(bytes) => (4, bytes),
            Self::Pair(pair) => (5, pair),
            Self::Frame(frame) => (6, frame),
        };
        if number >> TAG_SHIFT == 0 { tag << TAG_SHIFT | number } else { 0 }
    }

    #[inline]
    pub fn unpack(packed: u32) -> Self {
        let number = packed & ((1 << TAG_SHIFT) - 1);
        match packed >> TAG_SHIFT {
            1 => Self::Field(FieldId(number)),
            2 => Self::Internal(FieldId(number)),
            3 => Self::Variable(FieldId(number)),
            4 => Self::Offset(number),
            5 => Self::Pair(number),
            6 => Self::Frame(number),
            8.. => Self::Element(packed & !ELEMENT_BIT),
            _ => Self::None,
        }
    }

    pub fn field(self) -> Option<FieldId> {
        match self {
            Self::Field(field) | Self::Internal(field) | Self::Variable(field) => Some(field),
            _ => None,
        }
    }
}
