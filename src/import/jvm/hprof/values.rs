//! Fields, strings and arrays, read from the file when they are asked for.

use std::ops::Range;

use super::classes::Kind;
use super::inspections::revise;
use super::reader::Reader;
use super::records::{Value, ValueType};
use crate::heap::{FieldValue, Heap, ObjectId, Renames, Revision, Role, Values};
use crate::import::codec::bytes::Bytes;
use crate::import::common::java_types::PRIMITIVES;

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

/// What buffers call the number of elements that they have in use.
pub const FILL_FIELDS: [&str; 5] = ["count", "size", "elementCount", "length", "position"];

impl Reader {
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
        self.classes.list.get(class)?;
        if heap.habit(object).role == Role::Text {
            return self.string(heap, object, max_chars);
        }
        let (_, name) = CAPTIONS.iter().find(|(owner, _)| self.classes.descends_from(class, &[owner]))?;
        match self.instance(heap, object)?.field(name)? {
            value if value.of_type == ValueType::Object => self.string(heap, referent(heap, object, value)?, max_chars),
            value => Some(literal(value)),
        }
    }

    fn fill(&self, heap: &Heap, holder: ObjectId) -> Option<u64> {
        let instance = self.instance(heap, holder)?;
        let count =
            FILL_FIELDS.iter().find_map(|name| instance.field(name).filter(|it| it.of_type == ValueType::INT))?;
        // A builder of UTF-16 keeps two bytes for each character.
        Some(count.bits << u8::from(instance.bits("coder") == Some(1)))
    }

    fn revise(&self, heap: &Heap, renames: &Renames) -> Revision {
        revise(self, heap, renames)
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
        if self.classes.lists_fields_backward() {
            values.chunk_by_mut(|one, next| one.owner == next.owner).for_each(<[_]>::reverse);
        }
        values
    }

    fn elements(&self, heap: &Heap, object: ObjectId, range: Range<u64>) -> Vec<String> {
        let Some((element, bytes)) = self.primitives(heap, object, range) else { return Vec::new() };
        let mut bytes = Bytes::new(&bytes);
        std::iter::from_fn(|| Value::read(element, self.classes.ids, &mut bytes)).map(literal).collect()
    }
}
