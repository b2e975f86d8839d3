//! What the fields of some objects say: that an object should be dead, or owns more memory than the dump shows.

use super::classes::Classes;
use super::layout::Layout;
use super::values::Reader;
use crate::heap::{HeapBuilder, ObjectId};

#[derive(Clone, Copy)]
pub enum Inspection {
    Activity,
    Fragment,
    WatchedReference,
    Cleaner,
    StackChunk,
}

const INSPECTIONS: &[(Inspection, &[&str])] = &[
    (Inspection::Activity, &["android.app.Activity"]),
    (
        Inspection::Fragment,
        &["android.app.Fragment", "androidx.fragment.app.Fragment", "android.support.v4.app.Fragment"],
    ),
    (Inspection::WatchedReference, &["leakcanary.KeyedWeakReference", "com.squareup.leakcanary.KeyedWeakReference"]),
    (Inspection::Cleaner, &["sun.misc.Cleaner", "jdk.internal.ref.Cleaner"]),
    (Inspection::StackChunk, &["jdk.internal.vm.StackChunk"]),
];

impl Inspection {
    pub fn of(classes: &Classes, class: usize) -> Option<Self> {
        INSPECTIONS.iter().find(|(_, names)| classes.descends_from(class, names)).map(|entry| entry.0)
    }

    /// `None` where there is nothing to say.
    pub fn run(self, object: ObjectId, reader: &Reader, layout: Layout, builder: &mut HeapBuilder) -> Option<()> {
        let instance = reader.instance(builder.heap(), object)?;
        match self {
            Self::Activity if instance.bits("mDestroyed")? != 0 => builder.flag(object, "destroyed Activity"),
            // One that has yet to be added has no manager either, but no callback of it has been called.
            Self::Fragment if instance.bits("mFragmentManager")? == 0 && instance.bits("mCalled") != Some(0) => {
                builder.flag(object, "destroyed Fragment");
            }
            // At -1, LeakCanary is still giving the object time to be collected.
            Self::WatchedReference if instance.bits("retainedUptimeMillis") != Some(u64::MAX) => {
                let watched = instance.follow("referent", builder)?;
                if builder.heap().flag(watched).is_none() {
                    builder.flag(watched, "object watched by LeakCanary");
                }
            }
            Self::Cleaner => {
                let (owner, thunk) = (instance.follow("referent", builder)?, instance.follow("thunk", builder)?);
                let bytes = native_bytes(thunk, reader, builder)?;
                builder.add_native_bytes(owner, bytes);
            }
            Self::StackChunk => {
                let (type_id, fields) = (builder.heap().type_id(object), builder.heap().shallow_bytes(object));
                builder.set_object(object, type_id, fields + layout.stack_bytes(instance.bits("size")? as u32));
            }
            _ => {}
        }
        Some(())
    }
}

/// What a cleaner's task would free.
fn native_bytes(thunk: ObjectId, reader: &Reader, builder: &mut HeapBuilder) -> Option<u64> {
    let fields = reader.instance(builder.heap(), thunk)?;
    let size = match builder.heap().type_name(thunk) {
        "java.nio.DirectByteBuffer$Deallocator" => fields.bits("size")?,
        "libcore.util.NativeAllocationRegistry$CleanerThunk" => {
            let registry = fields.follow("this$0", builder)?;
            // The lowest bit marks an allocation of `malloc`.
            reader.instance(builder.heap(), registry)?.bits("size")? & !1
        }
        _ => return None,
    };
    (size as i64 > 0).then_some(size)
}
