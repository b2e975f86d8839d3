//! The dominator tree with siblings of one type merged, so that a million small objects make one wide block.

use hashbrown::HashMap;

use crate::base::names::NameId;
use crate::base::steps::Pace;
use crate::heap::model::column::fitting;
use crate::heap::{Dominators, Heap, ObjectId, Role};

/// Whatever lies deeper, or comes after this many blocks, counts as part of its dominator.
const MAX_DEPTH: usize = 48;
const MAX_BLOCKS: usize = 1 << 18;

/// A block and its entry, in tables that double.
const BLOCK_BYTES: u64 = 256;

#[derive(Clone, Debug)]
pub struct Block {
    pub parent: u32,
    pub name: NameId,
    pub count: u64,
    pub retained_bytes: u64,
    /// The heaviest member; `None` for the top.
    pub example: Option<ObjectId>,
    /// Heaviest first.
    pub children: Vec<u32>,
}

/// Block 0 is the whole heap. An object dominated by one of its own type, as in a linked list, stays in that block.
pub struct Icicle {
    pub blocks: Vec<Block>,
}

impl Icicle {
    pub async fn new(heap: &Heap, dominators: &Dominators, pace: &Pace) -> Self {
        let block =
            |parent, name| Block { parent, name, count: 0, retained_bytes: 0, example: None, children: Vec::new() };
        let mut blocks = vec![block(0, NameId::EMPTY)];
        let mut by_step: HashMap<(u32, NameId), u32> = HashMap::new();
        // The blocks above the current object, each with the position at which it ends.
        let mut open: Vec<(u32, u32)> = Vec::new();
        let (mut skipped_until, fitting) = (0, fitting(BLOCK_BYTES));
        dominators
            .in_preorder(pace, &mut |object, span, bytes| {
                if span.start < skipped_until {
                    return;
                }
                while open.pop_if(|top| top.1 <= span.start).is_some() {}
                let parent = open.last().map_or(0, |top| top.0);
                if heap.habit(object).role == Role::Grouping {
                    blocks[0].retained_bytes += if parent == 0 { heap.own_bytes(object) } else { 0 };
                    return;
                }
                let name = heap.type_of(object).name;
                if parent != 0 && blocks[parent as usize].name == name {
                    blocks[parent as usize].count += 1;
                    return;
                }
                blocks[0].retained_bytes += if parent == 0 { bytes } else { 0 };
                blocks[0].count += u64::from(parent == 0);
                let has_room = open.len() < MAX_DEPTH
                    && blocks.len() < if parent == 0 { fitting } else { MAX_BLOCKS.min(fitting / 2) };
                if bytes == 0 || !has_room && !by_step.contains_key(&(parent, name)) {
                    skipped_until = span.end;
                    return;
                }
                let index = *by_step.entry((parent, name)).or_insert_with(|| {
                    blocks.push(block(parent, name));
                    blocks.len() as u32 - 1
                });
                let joined = &mut blocks[index as usize];
                (joined.count, joined.retained_bytes) = (joined.count + 1, joined.retained_bytes + bytes);
                if joined.example.is_none_or(|example| bytes > dominators.retained_bytes(example)) {
                    joined.example = Some(object);
                }
                open.push((index, span.end));
            })
            .await;
        for index in crate::heap::heaviest_first(blocks.len(), &|index| blocks[index].retained_bytes as i64) {
            if index != 0 {
                let parent = blocks[index].parent as usize;
                blocks[parent].children.push(index as u32);
            }
        }
        Self { blocks }
    }
}
