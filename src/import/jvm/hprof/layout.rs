//! Shallow sizes, which a HotSpot dump does not record.
//!
//! Ids are addresses and most objects have a neighbour right behind them, so the gaps between ids show which of the
//! JVM's object layouts was in use.

use super::classes::{Class, Classes, Field, Kind, is_invented};
use super::records::ValueType;
use crate::heap::{Address, HeapBuilder, TypeId};
use crate::import::common::java_types::{CLASS, PRIMITIVES};

/// The widest gap that is measured.
const MAX_GAP_BYTES: u64 = 1024;

/// The most that `-XX:ObjectAlignmentInBytes` can be.
pub const MAX_ALIGNMENT: u32 = 256;

/// Room for the fields that HotSpot adds to a class object.
const HIDDEN_CLASS_BYTES: u64 = 64;

/// Room for the one or two that it adds to another object.
const HIDDEN_FIELD_BYTES: u64 = 16;

/// HotSpot pads these, or adds fields that the dump leaves out. Their subclasses are measured too.
const PADDED_CLASSES: &[&str] = &[
    CLASS,
    "java.lang.ClassLoader",
    "java.lang.InternalError",
    "java.lang.Module",
    "java.lang.StackFrameInfo",
    "java.lang.Thread",
    "java.lang.invoke.CallSite",
    "java.lang.invoke.MemberName",
    "java.lang.invoke.MethodHandleNatives$CallSiteContext",
    "java.lang.invoke.ResolvedMethodName",
    "java.util.concurrent.ConcurrentHashMap$CounterCell",
    "java.util.concurrent.ForkJoinPool",
    "java.util.concurrent.ForkJoinPool$WorkQueue",
    "java.util.concurrent.atomic.Striped64$Cell",
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fields {
    /// Since JDK 15 a subclass fills the holes that its ancestors left.
    Packed,
    ByClass,
    /// Android records each class's instance size.
    Recorded,
}

#[derive(Clone, Copy)]
pub struct Layout {
    name: &'static str,
    header: u64,
    array_header: u64,
    reference: u64,
    alignment: u64,
    fields: Fields,
    /// Whether gaps are sizes. Collectors that leave garbage in place leave wider ones.
    is_compacted: bool,
}

const fn layout(name: &'static str, header: u64, array_header: u64, reference: u64, fields: Fields) -> Layout {
    Layout { name, header, array_header, reference, alignment: 8, fields, is_compacted: false }
}

/// The likeliest first: it wins a tie.
const LAYOUTS_64: &[Layout] = &[
    layout("default", 12, 16, 4, Fields::Packed),
    layout("default", 12, 16, 4, Fields::ByClass),
    layout("wide references", 12, 16, 8, Fields::Packed),
    layout("compact headers", 8, 12, 4, Fields::Packed),
    layout("compact headers, wide references", 8, 12, 8, Fields::Packed),
    layout("wide references and headers", 16, 24, 8, Fields::ByClass),
    layout("wide references and headers", 16, 24, 8, Fields::Packed),
    layout("wide references and headers", 16, 20, 8, Fields::Packed),
    layout("wide headers", 16, 24, 4, Fields::Packed),
    layout("wide headers", 16, 20, 4, Fields::Packed),
];
const LAYOUTS_32: &[Layout] =
    &[layout("32-bit", 8, 12, 4, Fields::ByClass), layout("32-bit", 8, 12, 4, Fields::Packed)];
const ART: Layout = layout("ART", 8, 12, 4, Fields::Recorded);
const DALVIK: Layout = layout("Dalvik", 8, 16, 4, Fields::Recorded);

/// A small object whose gap is measured.
#[derive(Clone, Copy)]
pub struct Witness {
    pub id: u64,
    pub type_id: TypeId,
    pub length: u32,
}

impl Witness {
    /// The distance to the next object, if one is near.
    pub fn gap(self, builder: &mut HeapBuilder) -> Option<u64> {
        gap_within(builder, self.id, 8, MAX_GAP_BYTES)
    }
}

/// By index in [`PADDED_CLASSES`].
pub struct Padding(Vec<u64>);

fn padded_ancestor(classes: &Classes, class: usize) -> Option<usize> {
    classes.ancestry(class).find_map(|ancestor| PADDED_CLASSES.iter().position(|&name| name == classes.name(ancestor)))
}

fn gap_within(builder: &mut HeapBuilder, id: u64, least: u64, most: u64) -> Option<u64> {
    (least..=most).step_by(8).find(|gap| builder.find(Address(id.wrapping_add(*gap))).is_some())
}

impl Layout {
    /// `None` for a dump that is not Android's. `hprof-conv` changes the version, but leaves the sizes.
    pub fn of_android(classes: &Classes, has_android_version: bool) -> Option<Self> {
        let object = classes.named("java.lang.Object");
        let has_sizes = classes.ids.0 == 4 && object.is_some_and(|object| object.recorded_bytes > 0);
        let is_dalvik = object.is_some_and(|object| object.fields.is_empty());
        (has_android_version || has_sizes).then_some(if is_dalvik { DALVIK } else { ART })
    }

    /// The layout that explains most of the gaps, and how many that is.
    pub fn fitting(classes: &Classes, gaps: &[(Witness, u64)]) -> (Self, usize) {
        // So few objects could share a wider alignment by chance.
        let id_bits = if gaps.len() < 32 { 8 } else { gaps.iter().fold(0, |bits, gap| bits | gap.0.id) };
        let alignment = (1 << id_bits.trailing_zeros().min(MAX_ALIGNMENT.ilog2())).max(8);
        let candidates = if classes.ids.0 == 8 { LAYOUTS_64 } else { LAYOUTS_32 };
        let mut best = (Self { alignment, ..candidates[0] }, 0);
        for layout in candidates.iter().map(|&layout| Self { alignment, ..layout }) {
            let fits =
                |(witness, gap): &&(Witness, u64)| layout.rule(classes, witness.type_id).bytes(witness.length) == *gap;
            let votes = gaps.iter().filter(fits).count();
            if votes > best.1 {
                best = (layout, votes);
            }
        }
        let is_padded = |witness: &Witness| match Kind::of(witness.type_id) {
            Kind::Instances(class) => classes.descends_from(class, PADDED_CLASSES),
            _ => false,
        };
        let misfits = gaps.len() - best.1;
        let explained = gaps.iter().filter(|(witness, _)| is_padded(witness)).count();
        best.0.is_compacted = misfits <= explained + gaps.len() / 50;
        best
    }

    pub fn describe(&self) -> String {
        let Self { name, header, array_header, reference, alignment, .. } = self;
        format!(
            "{name}: header {header}, array header {array_header}, reference {reference}, alignment {alignment} bytes"
        )
    }

    pub fn is_android(&self) -> bool {
        self.fields == Fields::Recorded
    }

    /// The size of a type by the layout alone. That of a class object is the size of its statics.
    fn rule(&self, classes: &Classes, type_id: TypeId) -> SizeRule {
        let array = |element: u64| (self.array_header.next_multiple_of(element), element);
        let (fixed, element) = match Kind::of(type_id) {
            Kind::Primitives(index) => array(PRIMITIVES[usize::from(index)].1.into()),
            Kind::Instances(class) if classes.list[class].is_array => array(self.reference),
            // Without its class, the bytes of an instance's fields in the file must do.
            Kind::Instances(class) if !classes.list[class].is_defined => (self.header, 1),
            Kind::Instances(class) => (self.instance_bytes(classes, class), 0),
            Kind::ClassObject(class) => {
                let statics = classes.list[class].statics.iter().map(|entry| &entry.0);
                let real = statics.filter(|field| !is_invented(classes.names.get(field.name)));
                (real.map(|field| self.field_bytes(field)).sum(), 0)
            }
        };
        SizeRule { fixed, element, alignment: self.alignment }
    }

    /// For a heap with garbage between its objects: the bytes that each of the padded classes adds, where two of its
    /// instances or of its subclasses' agree on the least that any shows.
    pub fn padding(&self, classes: &Classes, gaps: &[(Witness, u64)]) -> Padding {
        let mut extras = vec![Vec::new(); PADDED_CLASSES.len()];
        for (witness, gap) in gaps.iter().filter(|_| !self.is_compacted) {
            if let Kind::Instances(class) = Kind::of(witness.type_id)
                && let Some(padded) = padded_ancestor(classes, class)
            {
                let extra = gap.saturating_sub(self.rule(classes, witness.type_id).bytes(0));
                let most = match PADDED_CLASSES[padded] {
                    CLASS => HIDDEN_CLASS_BYTES,
                    // These keep fields on cache lines of their own.
                    name if name == "java.lang.Thread" || name.starts_with("java.util.concurrent.") => MAX_GAP_BYTES,
                    _ => HIDDEN_FIELD_BYTES,
                };
                extras[padded].extend((extra <= most).then_some(extra));
            }
        }
        let agreed = |mut extras: Vec<u64>| {
            extras.sort_unstable();
            extras.get(1).filter(|&second| second - extras[0] <= self.alignment).map_or(0, |_| extras[0])
        };
        Padding(extras.into_iter().map(agreed).collect())
    }

    /// As [`Self::rule`], corrected by measurement where the JVM keeps more than it dumps. `least_gap` is that behind the
    /// type's witnesses; `class_bytes` the size of an instance of `java.lang.Class`.
    pub fn measured_rule(
        &self,
        classes: &Classes,
        type_id: TypeId,
        least_gap: Option<u64>,
        class_bytes: u64,
        padding: &Padding,
        builder: &mut HeapBuilder,
    ) -> SizeRule {
        let mut rule = self.rule(classes, type_id);
        let measured = match Kind::of(type_id) {
            Kind::ClassObject(class) => {
                rule.fixed += class_bytes;
                let least = rule.bytes(0);
                gap_within(builder, classes.list[class].id, least, least + HIDDEN_CLASS_BYTES)
            }
            Kind::Instances(class) => least_gap.filter(|_| classes.descends_from(class, PADDED_CLASSES)),
            Kind::Primitives(_) => None,
        };
        rule.fixed += match Kind::of(type_id) {
            Kind::ClassObject(_) => padding.0[0],
            Kind::Instances(class) => padded_ancestor(classes, class).map_or(0, |padded| padding.0[padded]),
            Kind::Primitives(_) => 0,
        };
        rule.fixed = rule.fixed.max(measured.filter(|_| self.is_compacted).unwrap_or(0));
        rule
    }

    pub fn instance_bytes(&self, classes: &Classes, class: usize) -> u64 {
        let recorded = classes.list[class].recorded_bytes;
        if self.is_android() && recorded > 0 {
            return recorded.into();
        }
        let ancestry: Vec<&Class> = classes.ancestry(class).collect();
        ancestry.iter().rev().fold(self.header, |offset, class| {
            let [ones, twos, fours, eights] = class.primitive_counts.map(u64::from);
            let references = u64::from(class.reference_count) * self.reference;
            let narrow = ones + 2 * twos + 4 * fours;
            let mut start = offset;
            if self.fields == Fields::ByClass {
                // Narrow fields fill the hole before the class's first 8-byte field, as far as there are any.
                start = start.next_multiple_of(self.reference);
                if !start.is_multiple_of(8) && eights > 0 {
                    start += 4u64.saturating_sub(narrow + references);
                }
            }
            start + narrow + 8 * eights + references
        })
    }

    /// The frames of a parked virtual thread, with a bit for each place where a reference could be.
    pub fn stack_bytes(&self, words: u32) -> u64 {
        let bytes = 8 * u64::from(words);
        (bytes + (bytes / self.reference).div_ceil(8)).next_multiple_of(self.alignment)
    }

    fn field_bytes(&self, field: &Field) -> u64 {
        match field.value.of_type {
            ValueType::Object => self.reference,
            ValueType::Primitive(index) => PRIMITIVES[usize::from(index)].1.into(),
        }
    }
}

/// The size of one type's objects.
#[derive(Clone, Copy)]
pub struct SizeRule {
    fixed: u64,
    pub element: u64,
    /// A power of two.
    alignment: u64,
}

impl SizeRule {
    #[inline]
    pub fn bytes(self, length: u32) -> u64 {
        (self.fixed + u64::from(length) * self.element + self.alignment - 1) & !(self.alignment - 1)
    }
}
