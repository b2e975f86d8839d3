//! Gives each object its size. Two kinds of array are not what the dump says, and the object before them tells.

use std::ops::Range;

use super::classes::{Classes, Kind};
use super::layout::{Layout, SizeRule};
use super::records::ValueType;
use crate::heap::{Habit, HeapBuilder, ObjectId, Role, TypeId};

/// G1's regions are multiples of this. An array of more than half a region starts one, and has its last to itself.
const REGION_BYTES: u64 = 1 << 20;

/// Of a string of ART, whose characters follow these.
const STRING_HEAD_BYTES: u64 = 16;

pub struct Sizes {
    /// By type.
    pub rules: Vec<SizeRule>,
    is_android: bool,
    /// The id, type and size of the object before.
    previous: (u64, TypeId, u64),
    string: Option<TypeId>,
    filler: Option<TypeId>,
}

impl Sizes {
    pub fn new(rules: Vec<SizeRule>, layout: Layout, classes: &Classes) -> Self {
        let string = classes.named("java.lang.String").and_then(|class| classes.find(class.id));
        let string = string.map(|class| Kind::Instances(class).type_id());
        Self { rules, is_android: layout.is_android(), previous: (0, TypeId(0), 0), string, filler: None }
    }

    /// Objects come in their order, each with its length in place of its size.
    pub fn set(&mut self, objects: Range<usize>, builder: &mut HeapBuilder) {
        let bytes: Vec<u64> = objects.clone().map(|object| self.of(ObjectId(object as u32), builder)).collect();
        builder.set_sizes(ObjectId(objects.start as u32), &bytes);
    }

    /// A filler gets its type too.
    #[inline]
    fn of(&mut self, object: ObjectId, builder: &mut HeapBuilder) -> u64 {
        let heap = builder.heap();
        let (id, type_id, length) = (heap.id(object), heap.type_id(object), heap.shallow_bytes(object));
        let rule = self.rules[type_id.index()];
        let mut bytes = rule.bytes(length as u32);
        let (start, previous_type, previous_bytes) = std::mem::replace(&mut self.previous, (id, type_id, bytes));
        if let Kind::Primitives(element) = Kind::of(type_id) {
            let distance = id.wrapping_sub(start);
            if self.is_android {
                // ART invents the array, at the address of the characters inside the string.
                if Some(previous_type) == self.string
                    && previous_bytes == STRING_HEAD_BYTES
                    && distance <= STRING_HEAD_BYTES
                {
                    bytes = (length * rule.element).next_multiple_of(8);
                }
            } else if ValueType::Primitive(element) == ValueType::INT
                && previous_bytes >= REGION_BYTES / 2
                && distance == previous_bytes
                && (start | id.wrapping_add(bytes)).is_multiple_of(REGION_BYTES)
            {
                let add = || builder.add_type("(unused end of a region)", Habit { role: Role::Grouping, own: false });
                let filler = *self.filler.get_or_insert_with(add);
                builder.set_object(object, filler, 0);
                bytes = 0;
            }
        }
        bytes
    }
}
