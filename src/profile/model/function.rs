//! Frames, and the functions that they are in.

use crate::base::names::NameId;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FrameId(pub u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FunctionId(pub u32);

/// A place in the code. See [`Code`](crate::profile::Code) for the fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Frame {
    pub name: NameId,
    pub file: NameId,
    pub library: NameId,
    pub build_id: NameId,
    pub line: u32,
    pub definition: Option<(u32, u32)>,
    pub address: Option<u64>,
    /// For a frame with a definition, the recording that gave it.
    pub(crate) recording: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Function {
    pub name: NameId,
    pub file: NameId,
    /// Its line and column, from 1; zero where unknown.
    pub definition: (u32, u32),
    pub library: NameId,
    pub package: NameId,
}

/// What a node of a call tree stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Function(FunctionId),
    /// A package, or the value of a tag.
    Name(NameId),
}

impl From<u32> for Key {
    fn from(key: u32) -> Self {
        if key & 1 == 0 { Self::Function(FunctionId(key >> 1)) } else { Self::Name(NameId(key >> 1)) }
    }
}

impl From<Key> for u32 {
    fn from(key: Key) -> Self {
        match key {
            Key::Function(function) => function.0 << 1,
            Key::Name(name) => name.0 << 1 | 1,
        }
    }
}
