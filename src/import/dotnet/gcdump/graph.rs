//! The nodes of a dump, turned into a heap.
//!
//! ```text
//! node    number (type << 1 | has size), the size if it is not the type's usual one, number of children,
//!         each child as its distance from this node
//! number  groups of 7 bits, most significant first; 0x80 means more, and 0x40 of the first byte is the sign
//! ```
//!
//! A node of size 0 is no object: it groups roots, or stands for an object that the dump refers to but left out.

use super::groups;
use crate::base::names::{NameId, Names};
use crate::base::steps::Progress;
use crate::base::text::grouped;
use crate::base::warnings::WarningKind;
use crate::heap::{EdgeKind, Habit, HeapBuilder, IdStyle, ObjectId, Role, TypeId, Via};
use crate::import::Recording;
use crate::import::codec::bytes::Bytes;
use crate::import::dotnet::STEP_ITEMS;
use crate::import::dotnet::habits::{TypeName, define_types};
use crate::import::dotnet::type_names::repair;

/// Whole dumps refer to a few objects that they do not describe.
const TOLERATED_UNDESCRIBED: u64 = 100;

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
}

#[derive(Clone, Copy)]
pub struct Node {
    type_index: u32,
    pub bytes: u32,
    pub children: Children,
}

/// A place in a node's list of children.
#[derive(Clone, Copy, Default)]
pub struct Children {
    parent: u32,
    position: usize,
    left: u32,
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

/// Nodes keep their numbers as objects; those that are no objects get a type that is counted nowhere.
pub struct Building {
    pub builder: HeapBuilder,
    no_object: TypeId,
    next_object: u32,
    next_holder: u32,
    children: Children,
    /// Each edge takes a byte of the blob. Only nodes that overlap could have more.
    edges_left: usize,
    damaged: u64,
    undescribed: u64,
}

impl Building {
    pub fn new(graph: &Graph, memory_bytes: u64, file: usize) -> Self {
        let mut builder = HeapBuilder::new(file, memory_bytes);
        let name = |of: &FileType| TypeName { name: repair(graph.names.get(of.name)), module: of.module.0.into() };
        let types: Vec<_> = graph.types.iter().map(name).collect();
        types.iter().for_each(|_| _ = builder.add_type("", Habit::default()));
        define_types(&mut builder, &types);
        let no_object = builder.add_type("(no object)", Habit { role: Role::Grouping, own: false });
        builder.reserve_objects(graph.offsets.len() as u64);
        if graph.addresses.len() != graph.offsets.len() {
            builder.info().id_style = IdStyle::Number;
        }
        let (children, edges_left) = (Children::default(), graph.blob.len());
        Self { builder, no_object, next_object: 0, next_holder: 0, children, edges_left, damaged: 0, undescribed: 0 }
    }

    pub fn step(&mut self, graph: &Graph, out: &mut Recording) -> Progress<()> {
        let count = graph.offsets.len() as u32;
        if self.next_object < count {
            self.add_objects(graph, count);
        } else if self.next_holder < count || self.children.left > 0 {
            self.add_edges(graph, count);
        } else {
            let has_roots = groups::add_roots(graph, &mut self.builder);
            self.report(has_roots, out);
            return Progress::Done(());
        }
        Progress::Working((f64::from(self.next_object) + 2.0 * f64::from(self.next_holder)) / (3.0 * f64::from(count)))
    }

    fn add_objects(&mut self, graph: &Graph, count: u32) {
        let has_addresses = self.builder.info().id_style == IdStyle::Address;
        for index in (self.next_object..count).take(STEP_ITEMS) {
            let node = graph.node(index);
            self.damaged += u64::from(node.is_none());
            self.undescribed += u64::from(node.is_some_and(|node| node.bytes == 0 && node.type_index == 0));
            let object = node.filter(|node| node.bytes > 0);
            let (type_id, bytes) = object.map_or((self.no_object, 0), |node| (TypeId(node.type_index), node.bytes));
            let id = if has_addresses { graph.addresses[index as usize] } else { index.into() };
            self.builder.add_object(id, type_id, bytes.into());
            self.next_object += 1;
        }
    }

    fn add_edges(&mut self, graph: &Graph, count: u32) {
        for _ in 0..2 * STEP_ITEMS {
            if let Some(child) = graph.next_child(&mut self.children).filter(|_| self.edges_left > 0) {
                self.edges_left -= 1;
                let (heap, child) = (self.builder.heap(), ObjectId(child));
                if child.index() < heap.node_count() && heap.type_id(child) != self.no_object {
                    self.builder.add_edge(ObjectId(self.children.parent), child, Via::None, EdgeKind::Strong);
                }
            } else if self.next_holder < count {
                let holder = graph.node(self.next_holder).filter(|node| node.bytes > 0);
                self.children = holder.map_or_else(Children::default, |node| node.children);
                self.next_holder += 1;
            } else {
                self.children.left = 0;
                return;
            }
        }
    }

    fn report(&mut self, has_roots: bool, out: &mut Recording) {
        let (kind, cause) = if self.damaged > 0 {
            let count = grouped(self.damaged);
            (
                WarningKind::Skipped,
                format!("{count} objects of the dump are missing or damaged, so some chains are not there"),
            )
        } else if self.undescribed > TOLERATED_UNDESCRIBED {
            let loss = format!("The dump refers to {} objects that it left out", grouped(self.undescribed));
            let cause = "the recorder lost events or stopped at its limit of 10 million objects";
            (
                WarningKind::LostEvents,
                format!("{loss}: {cause}. Counts are lower bounds, and some chains are not there"),
            )
        } else if !has_roots {
            let cause = "The dump has objects but no roots, so no chains. To record them: dotnet-gcdump collect -p PID";
            (WarningKind::NotRecorded, cause.to_owned())
        } else {
            return;
        };
        out.warnings.note(kind, &cause, None);
        self.builder.info().incomplete = Some(cause);
    }
}
