//! Fields, strings and arrays, read from the file when they are asked for.

use std::ops::Range;

use super::blocks::Blocks;
use super::classes::{Class, Classes, Field, Kind};
use super::records::{Head, MAX_HEAD_BYTES, Shape, Value, ValueType};
use crate::heap::{Address, FieldValue, Heap, HeapBuilder, ObjectId, Role, Values};
use crate::import::codec::bytes::Bytes;
use crate::import::jvm::type_names::PRIMITIVES;

/// How far apart the noted places are at most.
const STRIDE_BYTES: u64 = 1024;

const MAX_THREAD_NAME_CHARS: usize = 256;

/// Types whose instances are told apart by one field.
const CAPTIONS: &[(&str, &str)] = &[
    ("java.lang.Thread", "name"),
    ("java.lang.Enum", "name"),
    ("java.lang.Number", "value"),
    ("java.lang.Boolean", "value"),
    ("java.lang.Character", "value"),
    ("java.lang.Throwable", "detailMessage"),
    ("java.io.File", "path"),
];

/// Where objects lie in the file. Only the first of each short unbroken run is noted; the rest are found by reading on.
#[derive(Default)]
pub struct Places {
    objects: Vec<ObjectId>,
    offsets: Vec<u64>,
    run: Range<u64>,
}

impl Places {
    #[inline]
    pub fn add(&mut self, object: ObjectId, offset: u64, written_bytes: u64) {
        if offset != self.run.end || offset - self.run.start > STRIDE_BYTES {
            self.objects.push(object);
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
    fn fields(&self) -> impl Iterator<Item = (&'a Class, &'a Field, Value)> {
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
    fn locate(&self, heap: &Heap, object: ObjectId) -> Option<(Head, u64)> {
        let run = self.places.objects.partition_point(|&first| first <= object).checked_sub(1)?;
        let (start, ids) = (self.places.offsets[run], self.classes.ids);
        let bytes = self.file.read(start, STRIDE_BYTES as usize + MAX_HEAD_BYTES);
        let mut bytes = Bytes::new(&bytes);
        for _earlier in self.places.objects[run].0..object.0 {
            let head = Head::read(bytes.u8()?, ids, &mut bytes)?;
            bytes.take(head.value_bytes)?;
        }
        let head = Head::read(bytes.u8()?, ids, &mut bytes).filter(|head| head.id == heap.id(object))?;
        Some((head, start + bytes.position() as u64))
    }

    pub fn instance(&self, heap: &Heap, object: ObjectId) -> Option<Instance<'_>> {
        let (head, offset) = self.locate(heap, object)?;
        let Shape::Instance { class } = head.shape else { return None };
        let bytes = self.file.read(offset, head.length as usize);
        Some(Instance { classes: &self.classes, class: self.classes.find(class)?, bytes })
    }

    /// The type and bytes of those elements of a primitive array that lie in `range`.
    fn primitives(&self, heap: &Heap, array: ObjectId, range: Range<u64>) -> Option<(ValueType, Vec<u8>)> {
        let (head, offset) = self.locate(heap, array)?;
        let Shape::Primitives(index) = head.shape else { return None };
        let width = u64::from(PRIMITIVES[usize::from(index)].1);
        let [start, end] = [range.start, range.end].map(|index| index.saturating_mul(width).min(head.value_bytes));
        let length = usize::try_from(end.saturating_sub(start)).ok()?;
        Some((ValueType::Primitive(index), self.file.read(offset + start, length)))
    }

    /// The text of `array`, which is the `value` of `string` or stands alone.
    fn characters(&self, heap: &Heap, string: Option<&Instance>, array: ObjectId, max_chars: usize) -> Option<String> {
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

    fn string(&self, heap: &Heap, object: ObjectId, max_chars: usize) -> Option<String> {
        let string = self.instance(heap, object);
        let array = string.as_ref().map_or(Some(object), |string| referent(heap, object, string.field("value")?))?;
        self.characters(heap, string.as_ref(), array, max_chars)
    }
}

/// The object that a field of `holder` refers to.
fn referent(heap: &Heap, holder: ObjectId, field: Value) -> Option<ObjectId> {
    heap.edges_of(holder).map(|edge| heap.edge(edge).target()).find(|&target| heap.id(target) == field.bits)
}

/// As it would be written in source.
fn literal(Value { of_type, bits }: Value) -> String {
    let ValueType::Primitive(index) = of_type else {
        return if bits == 0 { "null".to_owned() } else { format!("{bits:#x} (not in the dump)") };
    };
    match PRIMITIVES[usize::from(index)] {
        ("boolean", _) => (bits != 0).to_string(),
        ("char", _) => {
            char::from_u32(bits as u32).map_or_else(|| format!("'\\u{bits:04x}'"), |char| format!("{char:?}"))
        }
        ("float", _) => format!("{:?}", f32::from_bits(bits as u32)),
        ("double", _) => format!("{:?}", f64::from_bits(bits)),
        (_, width) => ((bits << (64 - 8 * width)) as i64 >> (64 - 8 * width)).to_string(),
    }
}

impl Values for Reader {
    fn text(&self, heap: &Heap, object: ObjectId, max_chars: usize) -> Option<String> {
        let Kind::Instances(class) = Kind::of(heap.type_id(object)) else { return None };
        if heap.habit(object).role == Role::Text {
            return self.string(heap, object, max_chars);
        }
        let (_, name) = CAPTIONS.iter().find(|(owner, _)| self.classes.descends_from(class, &[owner]))?;
        match self.instance(heap, object)?.field(name)? {
            value if value.of_type == ValueType::Object => self.string(heap, referent(heap, object, value)?, max_chars),
            value => Some(literal(value)),
        }
    }

    fn length(&self, heap: &Heap, object: ObjectId) -> Option<u64> {
        (heap.habit(object).role == Role::Array).then(|| Some(self.locate(heap, object)?.0.length.into()))?
    }

    fn fields(&self, heap: &Heap, object: ObjectId) -> Vec<FieldValue> {
        let fields: Vec<_> = match Kind::of(heap.type_id(object)) {
            Kind::ClassObject(class) => {
                let class = &self.classes.list[class];
                class.statics.iter().map(|(field, _)| (class, field, field.value)).collect()
            }
            _ => self.instance(heap, object).map(|instance| instance.fields().collect()).unwrap_or_default(),
        };
        // Edges are in the order of the fields, so a reference that is not the next edge has none.

        let mut targets = heap.edges_of(object).map(|edge| heap.id(heap.edge(edge).target())).peekable();
        let mut values = Vec::new();
        for (class, field, value) in fields {
            let name = self.classes.names.get(field.name);
            let is_reference = value.of_type == ValueType::Object && value.bits != 0;
            let is_edge = is_reference && (!heap.has_edges() || targets.next_if_eq(&value.bits).is_some());
            if !is_edge && !name.starts_with("shadow$_") {
                let owner = self.classes.name(class).to_owned();
                values.push(FieldValue { owner, name: name.to_owned(), value: literal(value) });
            }
        }
        values
    }

    fn elements(&self, heap: &Heap, object: ObjectId, range: Range<u64>) -> Vec<String> {
        let Some((element, bytes)) = self.primitives(heap, object, range) else { return Vec::new() };
        let mut bytes = Bytes::new(&bytes);
        std::iter::from_fn(|| Value::read(element, self.classes.ids, &mut bytes)).map(literal).collect()
    }
}
