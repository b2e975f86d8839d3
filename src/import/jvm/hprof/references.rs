//! The second pass: the references of each object. It meets the objects in the order in which the first numbered them.

use std::rc::Rc;

use super::classes::Kind;
use super::reader::Reader;
use super::records::{Head, Record, Run, Shape, ValueType, Visitor};
use crate::base::warnings::{WarningKind, Warnings};
use crate::heap::{Address, EdgeKind, HeapBuilder, ObjectId, Via};

/// In the order of [`Class::links`](super::classes::Class::links).
const CLASS_LINKS: [&str; 4] = ["<super>", "<loader>", "<signers>", "<protection domain>"];

pub struct References {
    pub builder: HeapBuilder,
    reader: Reader,
    class_label: Via,
    link_labels: [Via; 4],
    /// The objects that have been met.
    count: u32,
    /// Whether the references fit into memory.
    pub has_room: bool,
    /// Instances whose fields are not those of their class.
    misfits: u64,
}

impl References {
    /// `count` is the number of references in fields and elements; `None` if some objects found no room.
    pub fn new(mut builder: HeapBuilder, reader: Reader, count: Option<u64>) -> Self {
        let of_classes = reader.classes.list.iter().map(|class| {
            (class.statics.len() + CLASS_LINKS.len()) as u64 + if class.is_permanent { 0 } else { class.instances }
        });

        let has_room = count.is_some_and(|count| builder.reserve_edges(count + of_classes.sum::<u64>()));
        let class_label = Via::Internal(builder.field("", "<class>"));
        let link_labels = CLASS_LINKS.map(|name| Via::Internal(builder.field("", name)));
        Self { builder, reader, class_label, link_labels, count: 0, has_room, misfits: 0 }
    }

    /// `values` are an instance's fields, or as many of an array's first elements as are at hand.
    #[inline(always)]
    fn read_object(&mut self, head: Head, values: &[u8]) {
        let object = ObjectId(self.count);
        self.count = self.count.saturating_add(1);
        if matches!(head.shape, Shape::Primitives(_)) || object.index() >= self.builder.heap().node_count() {
            return;
        }
        let Kind::Instances(index) = Kind::of(self.builder.heap().type_id(object)) else { return };
        let (ids, classes, builder) = (self.reader.classes.ids, &mut self.reader.classes, &mut self.builder);
        let Some(class) = classes.list.get(index) else { return };
        let class_object = class.object.filter(|_| !class.is_permanent);
        if matches!(head.shape, Shape::Instance { .. }) && class.is_defined {
            let class = classes.outlined(index, values.len());
            for slot in &class.outline.slots {
                let target = ids.at(values, slot.offset as usize);
                if target != 0 {
                    let kind = if slot.is_referent { class.referent } else { EdgeKind::Strong };
                    builder.add_edge(object, Address(target), slot.label, kind);
                }
            }
            self.misfits += u64::from(class.outline.bytes.is_none());
        }
        if let Some(class_object) = class_object {
            builder.add_edge(object, class_object, self.class_label, EdgeKind::Strong);
        }
        if let Shape::Objects { .. } = head.shape {
            self.read_elements(0, values);
        }
    }

    /// Of the latest array, from the index `first` on.
    #[inline(never)]
    fn read_elements(&mut self, first: u32, elements: &[u8]) {
        let array = ObjectId(self.count - 1);
        for (id, index) in self.reader.classes.ids.all(elements).zip(first..u32::MAX) {
            if id != 0 {
                self.builder.add_edge(array, Address(id), Via::Element(index), EdgeKind::Strong);
            }
        }
    }

    /// A class that is written twice counts once.
    fn read_class(&mut self, id: u64) {
        let (object, classes) = (ObjectId(self.count), &self.reader.classes);
        let class = classes.find(id).map(|index| &classes.list[index]);
        let Some(class) = class.filter(|class| class.object == Some(object)) else { return };
        let statics = class.statics.iter().filter(|(field, _)| field.value.of_type == ValueType::Object);
        let statics = statics.map(|(field, label)| (field.value.bits, *label));
        for (target, label) in statics.chain(class.links.into_iter().zip(self.link_labels)) {
            if target != 0 {
                self.builder.add_edge(object, Address(target), label, EdgeKind::Strong);
            }
        }
        self.count += 1;
    }

    pub fn finish(mut self, warnings: &mut Warnings) -> HeapBuilder {
        let cause = "An instance's fields are not those of its class, so its references may be wrong";
        warnings.count(WarningKind::Skipped, cause, self.misfits, None);
        // The pass was left out, failed, or stopped at the memory budget.
        if (self.count as usize) < self.builder.heap().node_count() {
            self.builder.give_up_edges();
        }
        self.builder.set_values(Rc::new(self.reader));
        self.builder
    }
}

impl Visitor for References {
    fn record(&mut self, record: Record, _offset: u64) -> Option<()> {
        match record {
            Record::Object(head, fields) => self.read_object(head, fields),
            Record::Elements(first, elements) => self.read_elements(first, elements),
            Record::Class(record) => self.read_class(record.id),
            _ => {}
        }
        Some(())
    }

    fn objects(&mut self, run: &mut Run) {
        run.for_each(|head, values, _| self.read_object(head, values));
    }
}
