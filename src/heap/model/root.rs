//! What keeps objects alive from outside the heap.

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use crate::heap::{ObjectId, Via};

/// In order of rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "kebab-case")]
pub enum RootKind {
    Static,
    Class,
    Global,
    /// Holds a thread's own object, which no chain from a better rank enters.
    Thread,
    ThreadStatic,
    Handle,
    JniGlobal,
    Runtime,
    Unknown,
    Stack,
    JniLocal,
    Finalizer,
}

impl RootKind {
    /// Chains start at the lowest rank that has one.
    pub fn rank(self) -> u8 {
        match self {
            Self::Static | Self::Class | Self::Global => 1,
            Self::Thread | Self::ThreadStatic => 2,
            Self::Handle | Self::JniGlobal => 3,
            Self::Runtime | Self::Unknown => 4,
            Self::Stack | Self::JniLocal => 5,
            Self::Finalizer => 6,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Tsify)]
#[serde(rename_all = "lowercase", rename = "ReferenceTableKind")]
pub enum TableKind {
    Global,
    Local,
    #[serde(rename = "weak global")]
    WeakGlobal,
    Monitors,
    #[serde(rename = "pinned array")]
    PinnedArray,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RootId(pub u32);

/// One named holder of any number of objects: a class's statics, a thread's stack, a table of handles.
#[derive(Clone, Debug)]
pub struct Root {
    pub kind: RootKind,
    /// A phrase that stands alone, and is the same in every heap of a process: `static of Leaks.Registry`.
    pub label: String,
    /// That of the kind, unless the importer knows better.
    pub rank: u8,
    /// A thread's stack, innermost first.
    pub frames: Vec<String>,
    pub span: Option<RootSpan>,
    /// The reference table that its entries belong to. `Local` roots of one label make one table.
    pub table: Option<TableKind>,
}

impl Root {
    pub fn new(kind: RootKind, label: impl Into<String>) -> Self {
        let table = match kind {
            RootKind::JniGlobal => Some(TableKind::Global),
            RootKind::JniLocal => Some(TableKind::Local),
            _ => None,
        };
        Self { kind, label: label.into(), rank: kind.rank(), frames: Vec::new(), span: None, table }
    }

    /// Roots that agree in this are listed as one.
    pub fn identity(&self) -> (RootKind, &str, Option<(u64, i64)>) {
        (self.kind, &self.label, self.span.map(|span| (span.start, span.from_ns)))
    }
}

/// The address range behind a root, and when it was registered, on the file's clock.
#[derive(Clone, Copy, Debug)]
pub struct RootSpan {
    pub start: u64,
    pub size: u64,
    pub from_ns: i64,
    pub until_ns: Option<i64>,
    /// The timeline track on which the importer drew it.
    pub track: Option<u32>,
}

/// One entry of a root.
#[derive(Clone, Copy, Debug)]
pub struct Hold {
    pub root: RootId,
    pub object: ObjectId,
    pub via: Via,
}
