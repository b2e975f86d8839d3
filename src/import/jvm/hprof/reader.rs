//! Finds instances and arrays in the file again.

use std::ops::Range;

use super::blocks::Blocks;
use super::classes::{Class, Classes, Field};
use super::records::{Head, MAX_HEAD_BYTES, Shape, Value, ValueType};
use crate::heap::{Address, Heap, HeapBuilder, ObjectId, Packed};
use crate::import::codec::bytes::Bytes;
use crate::import::common::java_types::PRIMITIVES;

/// How far apart the noted places are at most: some forty objects, which take less time to pass than a read takes.
const STRIDE_BYTES: u64 = 2048;

const MAX_THREAD_NAME_CHARS: usize = 256;

/// Where objects lie in the file. Only the first of each short unbroken run is noted; the rest are found by reading on.
#[derive(Default)]
pub struct Places {
    objects: Packed,
    offsets: Packed,
    run: Range<u64>,
}

impl Places {
    #[inline]
    pub fn add(&mut self, object: ObjectId, offset: u64, written_bytes: u64) {
        if offset != self.run.end || offset - self.run.start > STRIDE_BYTES {
            self.objects.push(object.0.into());
            self.offsets.push(offset);
            self.run.start = offset;
        }
        self.run.end = offset + written_bytes;
    }
}

pub struct Reader {
    pub classes: Classes,
    places: Places,
    file: Blocks,
}

/// An instance with its fields as they are in the file.
pub struct Instance<'a> {
    classes: &'a Classes,
    class: usize,
    bytes: Vec<u8>,
}

impl<'a> Instance<'a> {
    /// Each with the class that declares it, from the instance's own class upward.
    pub fn fields(&self) -> impl Iterator<Item = (&'a Class, &'a Field, Value)> {
        let mut bytes = Bytes::new(&self.bytes);
        let fields = self.classes.ancestry(self.class).flat_map(|class| class.fields.iter().map(move |it| (class, it)));
        fields.map_while(move |(class, field)| {
            Some((class, field, Value::read(field.value.of_type, self.classes.ids, &mut bytes)?))
        })
    }

    /// The topmost field of this name: the runtime's, where a subclass hides it.
    pub fn field(&self, name: &str) -> Option<Value> {
        let name = self.classes.names.find(name)?;
        self.fields().filter(|(_, field, _)| field.name == name).last().map(|(.., value)| value)
    }

    pub fn bits(&self, name: &str) -> Option<u64> {
        self.field(name).map(|value| value.bits)
    }

    /// For use while loading, when the heap has no edges yet.
    pub fn follow(&self, name: &str, builder: &mut HeapBuilder) -> Option<ObjectId> {
        builder.find(Address(self.bits(name).filter(|&id| id != 0)?))
    }
}

impl Reader {
    pub fn new(classes: Classes, places: Places, file: Blocks) -> Self {
        Self { classes, places, file }
    }

    /// An instance or array, and the offset of its values.
    pub fn locate(&self, heap: &Heap, object: ObjectId) -> Option<(Head, u64)> {
        let run = self.places.objects.count_up_to(object.0.into()).checked_sub(1)?;
        let (start, ids) = (self.places.offsets.get(run), self.classes.ids);
        let bytes = self.file.read(start, STRIDE_BYTES as usize + MAX_HEAD_BYTES);
        let mut bytes = Bytes::new(&bytes);
        for _earlier in self.places.objects.get(run)..object.0.into() {
            let head = Head::read(bytes.u8()?, ids, &mut bytes)?;
            bytes.take(head.value_bytes)?;
        }
        let head = Head::read(bytes.u8()?, ids, &mut bytes).filter(|head| head.id == heap.id(object))?;
        Some((head, start + bytes.position() as u64))
    }

    pub fn instance(&self, heap: &Heap, object: ObjectId) -> Option<Instance<'_>> {
        self.instance_among(&self.classes, heap, object)
    }

    /// `classes` are the dump's, under any names.
    pub fn instance_among<'a>(&self, classes: &'a Classes, heap: &Heap, object: ObjectId) -> Option<Instance<'a>> {
        let (head, offset) = self.locate(heap, object)?;
        let Shape::Instance { class } = head.shape else { return None };
        let bytes = self.file.read(offset, head.length as usize);
        Some(Instance { classes, class: classes.find(class)?, bytes })
    }

    /// The type and bytes of those elements of a primitive array that lie in `range`.
    pub fn primitives(&self, heap: &Heap, array: ObjectId, range: Range<u64>) -> Option<(ValueType, Vec<u8>)> {
        let (head, offset) = self.locate(heap, array)?;
        let Shape::Primitives(index) = head.shape else { return None };
        let width = u64::from(PRIMITIVES[usize::from(index)].1);
        let [start, end] = [range.start, range.end].map(|index| index.saturating_mul(width).min(head.value_bytes));
        let length = usize::try_from(end.saturating_sub(start)).ok()?;
        Some((ValueType::Primitive(index), self.file.read(offset + start, length)))
    }

    /// The text of `array`, which is the `value` of `string` or stands alone.
    pub fn characters(
        &self,
        heap: &Heap,
        string: Option<&Instance>,
        array: ObjectId,
        max_chars: usize,
    ) -> Option<String> {
        let number = |name| string.and_then(|string| string.bits(name));
        // Until JDK 7 and in Dalvik a string is a slice of a shared array. ART's `count` means something else.
        let (start, count) = number("offset").zip(number("count")).unwrap_or((0, u64::MAX));
        // A character takes up to four bytes of an array of bytes.
        let end = start.saturating_add(count.min((max_chars as u64).saturating_mul(4)));
        let (element, bytes) = self.primitives(heap, array, start..end)?;
        let unit: fn([u8; 2]) -> u16 = match element {
            ValueType::CHAR => u16::from_be_bytes,
            _ if number("coder") == Some(1) => u16::from_le_bytes,
            _ => return Some(bytes.iter().take(max_chars).map(|&byte| char::from(byte)).collect()),
        };
        Some(String::from_utf16_lossy(&bytes.as_chunks().0.iter().map(|&pair| unit(pair)).collect::<Vec<_>>()))
    }

    /// For use while loading. A virtual thread usually has only a number.
    pub fn thread_name(&self, object: ObjectId, builder: &mut HeapBuilder) -> Option<String> {
        let thread = self.instance(builder.heap(), object)?;
        let name = thread.follow("name", builder).and_then(|name| {
            let string = self.instance(builder.heap(), name);
            let array = string.as_ref().map_or(Some(name), |string| string.follow("value", builder))?;
            self.characters(builder.heap(), string.as_ref(), array, MAX_THREAD_NAME_CHARS)
        });
        name.filter(|name| !name.is_empty()).or_else(|| Some(format!("#{}", thread.bits("tid")?)))
    }
}
