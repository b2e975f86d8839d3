//! What the fields of some Android objects say: that an object should be dead, or that it owns native memory.

use super::classes::Classes;
use super::values::Reader;
use crate::heap::{HeapBuilder, ObjectId};

#[derive(Clone, Copy)]
pub enum Inspection {
    Activity,
    Fragment,
    WatchedReference,
    Cleaner,
}

const INSPECTIONS: &[(Inspection, &[&str])] = &[
    (Inspection::Activity, &["android.app.Activity"]),
    (
        Inspection::Fragment,
        &["android.app.Fragment", "androidx.fragment.app.Fragment", "android.support.v4.app.Fragment"],
    ),
    (Inspection::WatchedReference, &["leakcanary.KeyedWeakReference", "com.squareup.leakcanary.KeyedWeakReference"]),
    (Inspection::Cleaner, &["sun.misc.Cleaner"]),
];

impl Inspection {
    pub fn of(classes: &Classes, class: usize) -> Option<Self> {
        INSPECTIONS.iter().find(|(_, names)| classes.descends_from(class, names)).map(|entry| entry.0)
    }

    /// `None` where there is nothing to say.
    pub fn run(self, object: ObjectId, reader: &Reader, builder: &mut HeapBuilder) -> Option<()> {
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
                let is_allocation =
                    builder.heap().type_name(thunk) == "libcore.util.NativeAllocationRegistry$CleanerThunk";
                let thunk = is_allocation.then(|| reader.instance(builder.heap(), thunk))??;
                let registry = thunk.follow("this$0", builder)?;
                let size = reader.instance(builder.heap(), registry)?.bits("size")?;
                // The registry marks an allocation of `malloc` in the lowest bit.
                builder.add_native_bytes(owner, u64::try_from(size as i64).ok()? & !1);
            }
            _ => {}
        }
        Some(())
    }
}
