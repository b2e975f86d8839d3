//! The nodes of a dump, as they are in the file.
//!
//! ```text
//! node    number (type << 1 | has size), the size if it is not the type's usual one, number of children,
//!         each child as its distance from this node
//! number  groups of 7 bits, most significant first; 0x80 means more, and 0x40 of the first byte is the sign
//! ```
//!
//! A node of size 0 is no object: it groups roots, or stands for an object that the dump refers to but left out.

use crate::base::names::{NameId, Names};
use crate::import::codec::bytes::Bytes;

pub struct FileType {
    pub name: NameId,
    pub usual_bytes: i32,
    pub module: NameId,
}

#[derive(Default)]
pub struct Graph {
    pub root: u32,
    pub names: Names,
    pub types: Vec<FileType>,
    pub offsets: Vec<u32>,
    pub blob: Vec<u8>,
    pub addresses: Vec<u64>,
    /// By type, how many objects each stands for. Empty unless the dump is a sample.
    pub multipliers: Vec<f32>,
}

#[derive(Clone, Copy)]
pub struct Node {
    pub type_index: u32,
    pub bytes: u32,
    pub children: Children,
}

/// A place in a node's list of children.
#[derive(Clone, Copy, Default)]
pub struct Children {
    pub parent: u32,
    position: usize,
    pub left: u32,
}

#[inline]
fn number(bytes: &mut Bytes) -> Option<i32> {
    let mut byte = bytes.u8()?;
    let mut value = i32::from((byte << 1) as i8 >> 1);
    for _ in 0..5 {
        if byte < 0x80 {
            return Some(value);
        }
        byte = bytes.u8()?;
        value = value << 7 | i32::from(byte & 0x7f);
    }
    None
}

impl Graph {
    /// `None` if it is missing or damaged.
    #[inline]
    pub fn node(&self, index: u32) -> Option<Node> {
        let offset = *self.offsets.get(index as usize)? as usize;
        let mut bytes = Bytes::new(self.blob.get(offset..)?);
        let head = number(&mut bytes)? as u32;
        let usual_bytes = self.types.get(head as usize >> 1)?.usual_bytes;
        let size = if head & 1 == 0 { usual_bytes } else { number(&mut bytes)? };
        let left = u32::try_from(number(&mut bytes)?).ok()?;
        let children = Children { parent: index, position: offset + bytes.position(), left };
        Some(Node { type_index: head >> 1, bytes: size.max(0) as u32, children })
    }

    #[inline]
    pub fn next_child(&self, children: &mut Children) -> Option<u32> {
        let mut bytes = Bytes::new(&self.blob[children.position..]);
        let left = std::mem::take(&mut children.left).checked_sub(1)?;
        let child = children.parent.wrapping_add_signed(number(&mut bytes)?);
        (children.position, children.left) = (children.position + bytes.position(), left);
        Some(child)
    }

    pub fn type_name(&self, node: Node) -> &str {
        self.names.get(self.types[node.type_index as usize].name)
    }
}
