//! What the fields of some objects say: that an object should be dead, or owns more memory than the dump shows.

use super::classes::{Classes, Kind};
use super::habits::Origins;
use super::layout::Layout;
use super::reader::{Instance, Reader};
use crate::heap::{Habit, Heap, HeapBuilder, ObjectId, Renames, Revision, Role, Root, RootId, RootKind, Via};

const UNRECORDED: &str = "A class holds it, by a ClassValue or a cache of reflection. The JVM leaves the fields of classes \
    out of its dumps.";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Inspection {
    Activity,
    Fragment,
    WatchedReference,
    Cleaner,
    Arena,
    Finalizer,
    HeldByClass,
    StackChunk,
}

const INSPECTIONS: &[(Inspection, &[&str])] = &[
    (Inspection::Activity, &["android.app.Activity"]),
    (
        Inspection::Fragment,
        &["android.app.Fragment", "androidx.fragment.app.Fragment", "android.support.v4.app.Fragment"],
    ),
    (Inspection::WatchedReference, &["leakcanary.KeyedWeakReference", "com.squareup.leakcanary.KeyedWeakReference"]),
    (Inspection::Cleaner, &["sun.misc.Cleaner", "jdk.internal.ref.Cleaner", "java.nio.BufferCleaner$PhantomCleaner"]),
    (Inspection::Arena, &["jdk.internal.foreign.MemorySessionImpl", "jdk.internal.foreign.ResourceScopeImpl"]),
    (Inspection::Finalizer, &["java.lang.ref.Finalizer", "java.lang.ref.FinalizerReference"]),
    (
        Inspection::HeldByClass,
        &[
            "java.lang.ClassValue$ClassValueMap",
            "java.lang.Class$AnnotationData",
            "sun.reflect.annotation.AnnotationType",
            "sun.reflect.generics.repository.ClassRepository",
        ],
    ),
    (Inspection::StackChunk, &["jdk.internal.vm.StackChunk"]),
];

impl Inspection {
    pub fn of(classes: &Classes, class: usize) -> Option<Self> {
        INSPECTIONS.iter().find(|(_, names)| classes.descends_from(class, names)).map(|entry| entry.0)
    }

    /// Why the instance should be dead.
    fn flag(self, instance: &Instance) -> Option<&'static str> {
        match self {
            Self::Activity if instance.bits("mDestroyed")? != 0 => Some("destroyed Activity"),
            // One that has yet to be added has no manager either, but no callback of it has been called.
            Self::Fragment if instance.bits("mFragmentManager")? == 0 && instance.bits("mCalled") != Some(0) => {
                Some("destroyed Fragment")
            }
            _ => None,
        }
    }
}

pub struct Inspector<'a> {
    reader: &'a Reader,
    layout: Layout,
    finalizer_queue: Option<RootId>,
    /// In a damaged dump the lists of arenas can be cycles, or all the same list.
    allocations_left: usize,
}

impl<'a> Inspector<'a> {
    pub fn new(reader: &'a Reader, layout: Layout, heap: &Heap) -> Self {
        Self { reader, layout, finalizer_queue: None, allocations_left: heap.node_count() }
    }

    /// `None` where there is nothing to say.
    pub fn run(&mut self, inspection: Inspection, object: ObjectId, builder: &mut HeapBuilder) -> Option<()> {
        let instance = self.reader.instance(builder.heap(), object)?;
        match inspection {
            Inspection::Activity | Inspection::Fragment => builder.flag(object, inspection.flag(&instance)?),
            // At -1, LeakCanary is still giving the object time to be collected.
            Inspection::WatchedReference if instance.bits("retainedUptimeMillis") != Some(u64::MAX) => {
                let watched = instance.follow("referent", builder)?;
                if builder.heap().flag(watched).is_none() {
                    builder.flag(watched, "object watched by LeakCanary");
                }
            }
            Inspection::Cleaner => {
                let task = instance.follow("thunk", builder).or_else(|| instance.follow("action", builder))?;
                let (owner, bytes) = (instance.follow("referent", builder)?, self.freed_bytes(task, builder)?);
                builder.add_native_bytes(owner, bytes);
            }
            Inspection::Arena => {
                let list = instance.follow("resourceList", builder)?;
                let mut next = self.reader.instance(builder.heap(), list)?.follow("fst", builder)?;
                loop {
                    self.allocations_left = self.allocations_left.checked_sub(1)?;
                    let cleanup = self.reader.instance(builder.heap(), next)?;
                    if let Some(bytes) = cleanup.bits("val$byteSize").or_else(|| cleanup.bits("val$bytesSize")) {
                        builder.add_native_bytes(object, bytes);
                    }
                    next = cleanup.follow("next", builder)?;
                }
            }
            Inspection::Finalizer => {
                // HotSpot leaves a dead object in `referent`, and gives the reference a `next`.
                let has_died = instance.field("discovered").is_some() && instance.bits("next")? != 0;
                let dead = instance.follow(if has_died { "referent" } else { "zombie" }, builder)?;
                let add = || builder.add_root(Root::new(RootKind::Finalizer, "finalizer queue"));
                let queue = *self.finalizer_queue.get_or_insert_with(add);
                builder.hold(queue, dead, Via::None);
            }
            Inspection::HeldByClass => {
                builder.info().unrecorded.get_or_insert_with(|| (UNRECORDED.to_owned(), Vec::new())).1.push(object);
            }
            Inspection::StackChunk => {
                let (type_id, fields) = (builder.heap().type_id(object), builder.heap().shallow_bytes(object));
                builder.set_object(object, type_id, fields + self.layout.stack_bytes(instance.bits("size")? as u32));
            }
            Inspection::WatchedReference => {}
        }
        Some(())
    }

    /// What a cleaner's task would free.
    fn freed_bytes(&self, task: ObjectId, builder: &mut HeapBuilder) -> Option<u64> {
        let fields = self.reader.instance(builder.heap(), task)?;
        let size = match builder.heap().type_name(task) {
            "java.nio.DirectByteBuffer$Deallocator" => fields.bits("size")?,
            "libcore.util.NativeAllocationRegistry$CleanerThunk" => {
                let registry = fields.follow("this$0", builder)?;
                // The lowest bit marks an allocation of `malloc`.
                self.reader.instance(builder.heap(), registry)?.bits("size")? & !1
            }
            _ => return None,
        };
        (size as i64 > 0).then_some(size)
    }
}

/// Habits and flags by the original names: a shrinker renames the libraries in an app too.
pub fn revise(reader: &Reader, heap: &Heap, renames: &Renames) -> Revision {
    let (classes, mut revision) = (reader.classes.renamed(renames), Revision::default());
    let origins = Origins::new(&classes);
    for class in 0..classes.list.len() {
        let habit = origins.habit(class);
        revision.habits.push((Kind::Instances(class).type_id(), habit));
        revision.habits.push((Kind::ClassObject(class).type_id(), Habit { role: Role::Class, ..habit }));
    }
    let inspections: Vec<_> = (0..classes.list.len()).map(|class| Inspection::of(&classes, class)).collect();
    revision.flags.extend(heap.nodes().filter_map(|object| {
        let Kind::Instances(class) = Kind::of(heap.type_id(object)) else { return None };
        let inspection =
            inspections.get(class)?.filter(|it| matches!(it, Inspection::Activity | Inspection::Fragment))?;
        Some((object, inspection.flag(&reader.instance_among(&classes, heap, object)?)?))
    }));
    revision
}
