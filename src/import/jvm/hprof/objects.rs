//! The first pass: symbols, classes, roots, and every object's id and type.

use std::rc::Rc;

use hashbrown::HashMap;

use super::classes::{Classes, Kind};
use super::dumps::{DumpStart, DumpStarts};
use super::layout::{MAX_ALIGNMENT, Witness};
use super::reader::Places;
use super::records::{Head, IdSize, Record, Run, Shape, Visitor};
use super::roots::Roots;
use super::symbols::Symbols;
use crate::heap::{HeapBuilder, ObjectId, TypeId};

const WITNESSES_PER_TYPE: u64 = 4;
const ARRAY_WITNESSES: usize = 256;
const MAX_WITNESS_LENGTH: u32 = 1024;

pub struct Objects {
    /// Until the layout is known, an object's size is its [`Head::length`].
    pub builder: HeapBuilder,
    pub classes: Classes,
    /// Complete, if other dumps of the file share them.
    pub symbols: Rc<Symbols>,
    pub roots: Roots,
    pub places: Places,
    pub witnesses: Vec<Witness>,
    /// Objects that found no room, by type and by length modulo the alignment, which keeps their sizes exact: how many,
    /// and the rest of their lengths.
    pub unstored: HashMap<(TypeId, u32), (u64, u64)>,
    /// References in fields and elements, or a few more where an instance came before its class.
    pub reference_count: u64,
    pub repeated_classes: usize,
    pub dumps: DumpStarts,
    array_witnesses: usize,
    /// The symbol that names the current Android heap.
    space: u64,
}

impl Objects {
    pub fn new(ids: IdSize, symbols: Rc<Symbols>, file: usize, memory_bytes: u64) -> Self {
        let mut builder = HeapBuilder::new(file, memory_bytes);
        Self {
            classes: Classes::new(ids, &mut builder),
            builder,
            symbols,
            roots: Roots::default(),
            places: Places::default(),
            witnesses: Vec::new(),
            unstored: HashMap::new(),
            reference_count: 0,
            repeated_classes: 0,
            dumps: DumpStarts::default(),
            array_witnesses: 0,
            space: 0,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.builder.heap().node_count() == 0 && self.unstored.is_empty()
    }

    fn enter_space(&mut self, name: u64) {
        if std::mem::replace(&mut self.space, name) != name {
            self.builder.enter_space(&self.symbols.text(name).filter(|_| name != 0).unwrap_or_default());
        }
    }

    fn count_elements(&mut self, elements: &[u8]) {
        let ids = self.classes.ids;
        self.reference_count += elements.chunks_exact(ids.0.into()).filter(|id| ids.is_set(id, 0)).count() as u64;
    }

    /// `values` are an instance's fields, or as many of an array's first elements as are at hand.
    #[inline(always)]
    fn read_object(&mut self, head: Head, values: &[u8], offset: u64) {
        let ids = self.classes.ids;
        let (type_id, is_witness) = match head.shape {
            Shape::Primitives(index) => {
                let is_witness = self.array_witnesses < ARRAY_WITNESSES && head.length < 64;
                self.array_witnesses += usize::from(is_witness);
                (Kind::Primitives(index).type_id(), is_witness)
            }
            Shape::Instance { class } | Shape::Objects { class } => {
                let index = self.classes.index(class, &mut self.builder);
                let class = if let Shape::Instance { .. } = head.shape {
                    let class = self.classes.outlined(index, values.len());
                    self.reference_count += match class.outline.bytes {
                        Some(_) => {
                            class.outline.slots.iter().filter(|it| ids.is_set(values, it.offset as usize)).count()
                        }
                        None => values.len() / usize::from(ids.0),
                    } as u64;
                    class
                } else {
                    self.count_elements(values);
                    self.classes.list[index].is_array = true;
                    &mut self.classes.list[index]
                };
                class.instances += 1;
                (Kind::Instances(index).type_id(), class.instances <= WITNESSES_PER_TYPE)
            }
        };
        if let Some(object) = self.add(head.id, type_id, head.length) {
            self.places.add(object, offset, head.written_bytes(ids));
            if is_witness && head.length <= MAX_WITNESS_LENGTH {
                self.witnesses.push(Witness { id: head.id, type_id, length: head.length });
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, id: u64, type_id: TypeId, length: u32) -> Option<ObjectId> {
        if self.builder.has_room_for_object() {
            return self.builder.add_object(id, type_id, length.into());
        }
        self.add_unstored(type_id, length);
        None
    }

    #[cold]
    fn add_unstored(&mut self, type_id: TypeId, length: u32) {
        let tally = self.unstored.entry((type_id, length % MAX_ALIGNMENT)).or_default();
        *tally = (tally.0 + 1, tally.1 + u64::from(length - length % MAX_ALIGNMENT));
    }
}

impl Visitor for Objects {
    fn record(&mut self, record: Record, offset: u64) -> Option<()> {
        let ids = self.classes.ids;
        match record {
            Record::Object(head, fields) => self.read_object(head, fields, offset),
            Record::Elements(_, elements) => self.count_elements(elements),
            Record::Segment(follows_end, time_us) => {
                if follows_end {
                    self.dumps.add_candidate(DumpStart { offset, time_us });
                }
                self.enter_space(0);
            }
            Record::Space(name) => self.enter_space(name),
            Record::Root(root) => self.roots.add(root, &mut self.classes, &mut self.builder),
            Record::Class(record) => {
                self.dumps.add_class(&record);
                if let Some(class) = self.classes.define(&record, &mut self.builder) {
                    self.classes.list[class].object = self.add(record.id, Kind::ClassObject(class).type_id(), 0);
                } else {
                    self.repeated_classes += 1;
                }
            }
            names => Rc::get_mut(&mut self.symbols).map_or(Some(()), |symbols| symbols.read(ids, names))?,
        }
        Some(())
    }

    fn objects(&mut self, run: &mut Run) {
        run.for_each(|head, values, offset| self.read_object(head, values, offset));
    }
}
