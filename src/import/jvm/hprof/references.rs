//! The second pass: the references of each object. It meets the objects in the order in which the first numbered them.

use std::rc::Rc;

use super::classes::Kind;
use super::reader::Reader;
use super::records::{Head, Record, Shape, ValueType};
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

    #[inline]
    pub fn read(&mut self, record: Record) {
        match record {
            Record::Object(head, fields) => {
                if (self.count as usize) < self.builder.heap().node_count() {
                    self.read_object(ObjectId(self.count), head, fields);
                }
                self.count = self.count.saturating_add(1);
            }
            Record::Elements(first, elements) => {
                let array = ObjectId(self.count - 1);
                for (id, index) in self.reader.classes.ids.all(elements).zip(first..u32::MAX) {
                    if id != 0 {
                        self.builder.add_edge(array, Address(id), Via::Element(index), EdgeKind::Strong);
                    }
                }
            }
            Record::Class(record) => self.read_class(record.id),
            _ => {}
        }
    }

    #[inline]
    fn read_object(&mut self, object: ObjectId, head: Head, fields: &[u8]) {
        let Kind::Instances(index) = Kind::of(self.builder.heap().type_id(object)) else { return };
        let (classes, builder) = (&self.reader.classes, &mut self.builder);
        // The type of fillers is no class.
        let Some(class) = classes.list.get(index) else { return };
        if matches!(head.shape, Shape::Instance { .. }) && class.is_defined {
            let fits = classes.references(index, fields, |slot, target| {
                let kind = if slot.is_referent { class.referent } else { EdgeKind::Strong };
                builder.add_edge(object, Address(target), slot.label, kind);
            });
            self.misfits += u64::from(!fits);
        }
        if let Some(class_object) = class.object.filter(|_| !class.is_permanent) {
            builder.add_edge(object, class_object, self.class_label, EdgeKind::Strong);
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
