//! A heap that arrives as a stream of objects and references, and whose types are named later.

use hashbrown::HashMap;

use super::habits::{TypeName, define_types};
use crate::base::memory;
use crate::base::steps::{Pace, in_chunks};
use crate::heap::{Address, Age, EdgeKind, Habit, HeapBuilder, ObjectId, Role, TypeId, Via};
use crate::import::Recording;

/// Address and offset, until the file has ended.
const REFERENCE_BYTES: u64 = 12;

/// Target and label, which the builder will need beside them.
const EDGE_BYTES: u64 = 8;

/// A dump leaves one part in this many of the spare memory, so that reading goes on behind one that had to step down.
const UNCLAIMED_PART: u64 = 7;

/// Arrays of these hold references, whatever is in them.
const BASE_CLASSES: [&str; 3] = ["System.Object", "System.Delegate", "System.Type"];

pub struct Dump {
    pub builder: HeapBuilder,
    pub bytes: u64,
    pointer_bytes: u32,
    type_ids: HashMap<u64, TypeId>,
    /// The file's id of each type, by `TypeId`.
    type_keys: Vec<u64>,
    /// `None` once they have been given up for want of memory.
    references: Option<References>,
}

#[derive(Default)]
struct References {
    /// Where those of each object end in `targets`.
    end_by_object: Vec<u32>,
    targets: Vec<u64>,
    /// Empty, or the byte offset of each in its holder.
    offsets: Vec<u32>,
}

impl Dump {
    pub fn new(time_ns: i64, pointer_bytes: u8, out: &mut Recording) -> Self {
        let mut builder = HeapBuilder::new(out.file, out.spare_bytes() - out.spare_bytes() / UNCLAIMED_PART);
        builder.info().time_ns = out.timeline.extend_to(time_ns).then_some(time_ns);
        builder.info().age = out.info.wall_clock_ns.map(|start_ns| Age::WallClock(start_ns.saturating_add(time_ns)));
        Self {
            builder,
            bytes: 0,
            pointer_bytes: pointer_bytes.into(),
            type_ids: HashMap::new(),
            type_keys: Vec::new(),
            references: Some(References::default()),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.type_keys.is_empty()
    }

    pub fn type_key(&self, object: ObjectId) -> u64 {
        self.type_keys[self.builder.heap().type_id(object).index()]
    }

    pub fn add_object(&mut self, address: u64, type_key: u64, bytes: u64) {
        let type_id = *self.type_ids.entry(type_key).or_insert_with(|| {
            self.type_keys.push(type_key);
            self.builder.add_type("", Habit::default())
        });
        self.bytes = self.bytes.saturating_add(bytes);
        match (self.builder.add_object(address, type_id, bytes), &mut self.references) {
            (Some(_), Some(References { end_by_object, .. })) => {
                end_by_object.push(end_by_object.last().copied().unwrap_or(0));
            }
            _ => self.references = None,
        }
    }

    /// Gives the latest object the next `count` references, which may come before or after.
    pub fn claim_references(&mut self, count: u64) {
        if let Some(end) = self.references.as_mut().and_then(|references| references.end_by_object.last_mut()) {
            *end = end.saturating_add(count.try_into().unwrap_or(u32::MAX));
        }
    }

    /// Either all references of a dump have an offset, or none has.
    pub fn add_reference(&mut self, target: u64, offset: Option<u32>) {
        let Some(references) = &mut self.references else { return };
        let count = references.targets.len();
        if count == references.targets.capacity() {
            let more = count / 2 + 64;
            if more as u64 * REFERENCE_BYTES + (count + more) as u64 * EDGE_BYTES > self.builder.free_bytes() {
                self.references = None;
                return self.builder.give_up_edges();
            }
            references.targets.reserve_exact(more);
            references.offsets.reserve_exact(if offset.is_some() { more } else { 0 });
        }
        references.targets.push(target);
        references.offsets.extend(offset);
    }

    /// For references that cannot be told from whom they come.
    pub fn forget_references(&mut self) {
        self.references.iter_mut().for_each(|references| references.targets.clear());
    }

    /// `name_of` takes the file's id of a type. Answers how many types it did not know.
    pub fn name_types(&mut self, name_of: &dyn Fn(u64) -> Option<TypeName>) -> u64 {
        let mut unnamed = 0;
        let name = |&key: &u64| {
            name_of(key).unwrap_or_else(|| {
                unnamed += 1;
                TypeName { name: format!("type {key:#x}"), module: key }
            })
        };
        let types: Vec<_> = self.type_keys.iter().map(name).collect();
        define_types(&mut self.builder, &types);
        unnamed
    }

    /// Turns references into edges, once the types are named.
    pub async fn add_edges(&mut self, pace: &Pace) {
        // Later dumps have used its allowance. The references are freed afterwards, so all that is free may be borrowed.
        self.builder.allow(memory::free_bytes());
        self.builder.seal_in_steps(pace).await;
        let Some(References { end_by_object, targets, offsets }) = self.references.take() else { return };
        self.builder.reserve_edges(targets.len() as u64);
        let count = targets.len().min(end_by_object.last().map_or(0, |&end| end as usize));
        let (mut holder, mut end, mut has_elements) = (ObjectId(0), 0, false);
        in_chunks(count, pace, &mut |range| {
            for index in range {
                if index == end {
                    while end_by_object[holder.index()] as usize <= index {
                        holder.0 += 1;
                    }
                    end = end_by_object[holder.index()] as usize;
                    has_elements = !offsets.is_empty() && self.is_array_of_references(holder, targets[index]);
                }
                if targets[index] != 0 {
                    let via = offsets.get(index).map_or(Via::None, |&offset| self.via(offset, has_elements));
                    self.builder.add_edge(holder, Address(targets[index]), via, EdgeKind::Strong);
                }
            }
        })
        .await;
    }

    /// Only Mono records offsets. Its arrays have a header of four words.
    fn via(&self, offset: u32, has_elements: bool) -> Via {
        let index = (offset / self.pointer_bytes).checked_sub(4).filter(|_| has_elements);
        index.map_or(Via::Offset(offset), Via::Element)
    }

    /// The size of a struct is not recorded, so an offset gives an index only where the elements are surely references.
    fn is_array_of_references(&mut self, holder: ObjectId, first_target: u64) -> bool {
        if self.builder.heap().habit(holder).role != Role::Array {
            return false;
        }
        let first = self.builder.find(Address(first_target));
        let heap = self.builder.heap();
        heap.type_name(holder).strip_suffix("[]").is_some_and(|element| {
            BASE_CLASSES.contains(&element) || first.is_some_and(|first| heap.type_name(first) == element)
        })
    }
}
