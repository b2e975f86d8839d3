//! Objects, their references, fields and roots. A part is a heap.

use super::schema::ColumnType::{Boolean, Integer, Label, Number, Text};
use super::schema::{Column, FILE, PLAIN_ITEMS_PER_STEP, Table, column, enumeration, word};
use super::{Source, Writer};
use crate::heap::{Heap, ObjectId, Reach, Role, Via};

/// As much as the page shows of a string. An ellipsis follows where there is more.
const MAX_TEXT_CHARS: usize = 10_000;

/// Each may have to be read from the file.
const OBJECTS_PER_STEP: usize = 256;

/// A header and eight bytes, aligned: no boxed number is larger.
const MAX_BOX_BYTES: u64 = 32;

const HEAP_NUMBER: Column = column("heap", Integer, "From 0. Ids are distinct within one heap");

fn of_each_heap(source: &Source, count: fn(&Heap) -> usize) -> Vec<usize> {
    source.heaps.all().iter().map(count).collect()
}

/// With the name of its file.
fn heap_at<'a>(source: &'a Source, part: usize) -> (&'a Heap, &'a str) {
    let heap = &source.heaps.all()[part];
    (heap, source.file_name(heap.info.file))
}

fn is_grouping(heap: &Heap, object: ObjectId) -> bool {
    heap.habit(object).role == Role::Grouping
}

fn text_of(heap: &Heap, object: ObjectId) -> Option<String> {
    let mut text = heap.text(object, MAX_TEXT_CHARS + 1)?;
    if text.chars().count() > MAX_TEXT_CHARS {
        text.pop();
        text.push('…');
    }
    Some(text)
}

pub const HEAP: Table = Table {
    name: "heap",
    about: "The heaps, oldest first",
    columns: &[
        column("heap", Integer, "From 0"),
        column("ts", Integer, "Nanoseconds from the trace's start, if it has a time"),
        column("sampled", Boolean, "Only some of its objects were recorded"),
        FILE,
    ],
    parts: |source| of_each_heap(source, |_| 1),
    items_per_step: 1,
    write: |source, part, _, out| {
        let (heap, file) = heap_at(source, part);
        let time_ns = heap.info.time_ns.and_then(|time_ns| source.files[heap.info.file].trace_time(time_ns));
        out.integer(part as i64).integer(time_ns).boolean(heap.info.sampled).file(file);
    },
};

pub const OBJECT: Table = Table {
    name: "object",
    about: "The objects of all heaps, garbage included",
    columns: &[
        HEAP_NUMBER,
        column("id", Text, "As other commands write it: 0xf04fe4f8, @83849"),
        enumeration(
            "type",
            |source, add| source.heaps.all().iter().flat_map(Heap::type_names).for_each(add),
            "In source form: byte[], a.B$C, class a.B",
        ),
        column("shallow", Integer, "Its own bytes"),
        column("retained", Integer, "The bytes that would go with it"),
        column("dominator_id", Text, "The object that retains it most closely"),
        column("reachable", Boolean, "A chain of strong references leads to it from a root"),
        column("length", Integer, "The number of an array's elements"),
        column("text", Text, "A string's contents, or the name of a thread, a function or an enum's constant"),
        FILE,
    ],
    parts: |source| of_each_heap(source, Heap::node_count),
    items_per_step: OBJECTS_PER_STEP,
    write: |source, part, objects, out| {
        let (heap, file) = heap_at(source, part);
        for object in objects.map(|index| ObjectId(index as u32)).filter(|&object| heap.is_counted(object)) {
            out.integer(part as i64).made_text(&|| Some(heap.id_text(object))).text(heap.type_name(object));
            out.integer(heap.shallow_bytes(object) as i64).integer(heap.retained_bytes(object).map(|it| it as i64));
            let above = || std::iter::successors(heap.dominator(object), |&above| heap.dominator(above));
            out.made_text(&|| above().find(|&above| !is_grouping(heap, above)).map(|above| heap.id_text(above)));
            let is_reached = heap.reach(object).map(|reach| reach == Reach::Strong);
            out.boolean(is_reached.filter(|&is_reached| is_reached || heap.has_all_chains()));
            let length = if out.is_wanted() { heap.length(object) } else { None };
            out.integer(length.map(|length| length as i64)).made_text(&|| text_of(heap, object)).file(file);
        }
    },
};

pub const REFERENCE: Table = Table {
    name: "reference",
    about: "What each object refers to",
    columns: &[
        HEAP_NUMBER,
        column("owner_id", Text, "The object that holds it"),
        column("owned_id", Text, "The object that is held"),
        column("field", Label, "The field, or [index]; null where the file does not say"),
        enumeration(
            "strength",
            |_, add| ["strong", "weak", "soft", "phantom"].into_iter().for_each(add),
            "strong, weak, soft or phantom",
        ),
        FILE,
    ],
    parts: |source| of_each_heap(source, Heap::edge_count),
    items_per_step: PLAIN_ITEMS_PER_STEP,
    write: |source, part, edges, out| {
        let (heap, file) = heap_at(source, part);
        let mut owner = heap.source(edges.start as u32);
        let mut owner_id = None;
        for index in edges.start as u32..edges.end as u32 {
            while heap.edges_of(owner).end <= index {
                (owner.0, owner_id) = (owner.0 + 1, None);
            }
            let edge = heap.edge(index);
            if is_grouping(heap, owner) || is_grouping(heap, edge.target()) {
                continue;
            }
            out.integer(part as i64).text(owner_id.get_or_insert_with(|| heap.id_text(owner)));
            out.made_text(&|| Some(heap.id_text(edge.target()))).made_text(&|| heap.via_text(heap.via(index)));
            out.text(edge.kind().weakness().unwrap_or("strong")).file(file);
        }
    },
};

/// A number or a boolean that is an object of its own, as a literal.
fn boxed_value(heap: &Heap, object: ObjectId) -> Option<String> {
    let has_fields = || heap.edges_of(object).any(|edge| matches!(heap.via(edge), Via::Field(_)));
    if heap.habit(object).role == Role::Closure || heap.shallow_bytes(object) > MAX_BOX_BYTES || has_fields() {
        return None;
    }
    heap.text(object, MAX_TEXT_CHARS).filter(|text| text.parse::<f64>().is_ok() || text.parse::<bool>().is_ok())
}

fn write_fields(source: &Source, part: usize, object: ObjectId, out: &mut Writer) {
    let (heap, file) = heap_at(source, part);
    let mut row = |name: &str, value: &str, is_string: bool| {
        out.integer(part as i64).made_text(&|| Some(heap.id_text(object))).text(name);
        if is_string { out.text(value).number(None) } else { out.literal(value) }.file(file);
    };
    for field in heap.field_values(object) {
        match field.value.strip_prefix('\'').and_then(|quoted| quoted.strip_suffix('\'')) {
            Some(character) => row(&field.name, character, true),
            None => row(&field.name, &field.value, false),
        }
    }
    for edge in heap.edges_of(object) {
        let (Via::Field(field) | Via::Variable(field)) = heap.via(edge) else { continue };
        let target = heap.edge(edge).target();
        let is_string = heap.habit(target).role == Role::Text;
        if let Some(value) = if is_string { text_of(heap, target) } else { boxed_value(heap, target) } {
            row(heap.field(field).1, &value, is_string);
        }
    }
}

pub const FIELD: Table = Table {
    name: "field",
    about: "Fields that hold a primitive, a boxed number, a string or null, where the file has their values",
    columns: &[
        HEAP_NUMBER,
        column("object_id", Text, "Its object; for a static field, the class"),
        column("name", Label, "Without its class"),
        column("text", Text, "A string, true or false, or the digits of a number from 2^53 up"),
        column("number", Number, "A number; 1 for true, 0 for false"),
        FILE,
    ],
    parts: |source| of_each_heap(source, Heap::node_count),
    items_per_step: OBJECTS_PER_STEP,
    write: |source, part, objects, out| {
        let heap = &source.heaps.all()[part];
        for object in objects.map(|index| ObjectId(index as u32)).filter(|&object| heap.is_counted(object)) {
            write_fields(source, part, object, out);
        }
    },
};

pub const ROOT: Table = Table {
    name: "root",
    about: "What holds objects from outside the heap",
    columns: &[
        HEAP_NUMBER,
        column("object_id", Text, "The object that is held"),
        column("kind", Label, "As the command roots names it"),
        column("label", Label, "Such as static of a.B"),
        FILE,
    ],
    parts: |source| of_each_heap(source, |heap| heap.holds().len()),
    items_per_step: PLAIN_ITEMS_PER_STEP,
    write: |source, part, holds, out| {
        let (heap, file) = heap_at(source, part);
        for hold in heap.holds()[holds].iter().filter(|hold| !is_grouping(heap, hold.object)) {
            let root = heap.root(hold.root);
            out.integer(part as i64).made_text(&|| Some(heap.id_text(hold.object)));
            out.made_text(&|| word(&root.kind)).text(&root.label).file(file);
        }
    },
};
