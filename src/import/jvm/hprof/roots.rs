//! The roots of a dump, gathered under one name for each kind and thread.

use hashbrown::HashMap;

use super::classes::Classes;
use super::records::{RootRecord, RootTag};
use super::threads::Threads;
use crate::base::steps::{Pace, in_chunks};
use crate::heap::{Address, HeapBuilder, Root, RootId, RootKind, TableKind, Via};
use crate::import::common::java_types::{CLASS, without_address};

/// Slots of one block of HotSpot's handles are at most this far apart; two blocks are further.
const MAX_SLOT_GAP_BYTES: u64 = 32;

/// The JVM never unloads what these have loaded, though its dump lists only the boot loader's classes as roots.
const BUILT_IN_LOADERS: &[&str] = &[
    "jdk.internal.loader.ClassLoaders$AppClassLoader",
    "jdk.internal.loader.ClassLoaders$PlatformClassLoader",
    "sun.misc.Launcher$AppClassLoader",
    "sun.misc.Launcher$ExtClassLoader",
];

#[derive(Default)]
pub struct Roots {
    /// By tag and thread.
    ids: HashMap<(u8, u32), RootId>,
    pub threads: Threads,
    /// Object and handle. They wait until the program's can be told from the JVM's.
    jni_globals: Vec<(u64, u64)>,
}

impl Roots {
    pub fn add(&mut self, record: RootRecord, classes: &mut Classes, builder: &mut HeapBuilder) {
        let RootRecord { tag, object, handle, thread, place } = record;
        if tag == RootTag::Thread {
            self.threads.add_object(record);
        }
        let Some(root) = self.id(tag, thread, builder).filter(|_| object != 0) else { return };
        if tag == RootTag::JniGlobal {
            return self.jni_globals.push((object, handle));
        }
        let label = if tag == RootTag::Thread || place == u32::MAX { Via::None } else { Via::Frame(place) };
        builder.hold(root, Address(object), label);
        if tag == RootTag::StickyClass {
            let class = classes.index(object, builder);
            classes.list[class].is_permanent = true;
        }
    }

    fn id(&mut self, tag: RootTag, thread: u32, builder: &mut HeapBuilder) -> Option<RootId> {
        let (kind, label) = match tag {
            RootTag::Unknown => (RootKind::Unknown, "roots of an unknown kind"),
            RootTag::JniGlobal => (RootKind::JniGlobal, "JNI global references"),
            RootTag::JniLocal => (RootKind::JniLocal, "JNI locals of "),
            RootTag::Stack => (RootKind::Stack, "stack of "),
            RootTag::StickyClass => (RootKind::Class, "system classes"),
            RootTag::Monitor => (RootKind::Stack, "monitors in use"),
            RootTag::Thread => (RootKind::Thread, ""),
            RootTag::InternedString => (RootKind::Runtime, "interned strings"),
            RootTag::Finalizing => (RootKind::Finalizer, "objects being finalized"),
            RootTag::Debugger => (RootKind::Handle, "the debugger"),
            RootTag::Internal => (RootKind::Runtime, "the runtime's own tables"),
            RootTag::JniMonitor => (RootKind::JniLocal, "JNI monitors of "),
            RootTag::Unreachable => return None,
        };
        Some(*self.ids.entry((tag as u8, thread)).or_insert_with(|| {
            let mut root = Root::new(kind, label);
            if tag == RootTag::JniMonitor {
                root.table = Some(TableKind::Monitors);
            }
            let id = builder.add_root(root);
            if matches!(tag, RootTag::JniLocal | RootTag::Stack | RootTag::Thread | RootTag::JniMonitor) {
                self.threads.add_root(thread, id);
            }
            id
        }))
    }

    /// Newer JVMs write their own handles as JNI globals, after the real ones. Those begin with the block that has the
    /// classes of the primitive types, and go on to the errors that the JVM makes in advance.
    pub async fn hold_jni_globals(&mut self, builder: &mut HeapBuilder, pace: &Pace) {
        let globals = std::mem::take(&mut self.jni_globals);
        let (mut last_primitive, mut own_block) = (None, None);
        in_chunks(globals.len(), &pace.part(0.0, 0.5), &mut |range| {
            for index in range {
                match builder.find(Address(globals[index].0)).map(|object| builder.heap().type_name(object)) {
                    Some(CLASS) => last_primitive = Some(index),
                    Some("java.lang.OutOfMemoryError[]") => own_block = own_block.or(last_primitive),
                    _ => {}
                }
            }
        })
        .await;
        let starts_block =
            |&index: &usize| !(1..=MAX_SLOT_GAP_BYTES).contains(&globals[index].1.wrapping_sub(globals[index - 1].1));
        // Android writes no handles.
        let first_own = own_block.filter(|&index| globals[index].1 != 0);
        let first_own = first_own.map_or(globals.len(), |index| (1..=index).rfind(starts_block).unwrap_or(0));
        for (tag, globals) in [(RootTag::JniGlobal, &globals[..first_own]), (RootTag::Internal, &globals[first_own..])]
        {
            let Some(root) = globals.first().and_then(|_| self.id(tag, 0, builder)) else { continue };
            in_chunks(globals.len(), &pace.part(1.0, 1.0), &mut |range| {
                globals[range].iter().for_each(|&(object, _)| builder.hold(root, Address(object), Via::None));
            })
            .await;
        }
    }

    /// Holds a HotSpot class that can never be unloaded. A dump that was cut before its roots has all its classes held.
    pub fn hold_if_permanent(&mut self, index: usize, is_cut: bool, classes: &mut Classes, builder: &mut HeapBuilder) {
        let class = &classes.list[index];
        let Some(object) = class.object.filter(|_| !class.is_permanent) else { return };
        let loader = builder.find(Address(class.loader)).map(|loader| builder.heap().type_name(loader));
        let is_built_in = loader.is_some_and(|loader| BUILT_IN_LOADERS.contains(&loader));
        let is_hidden = without_address(classes.name(class)).is_some();
        let (key, label) = if is_cut && !self.ids.contains_key(&(RootTag::StickyClass as u8, 0)) {
            (1, "loaded classes, in place of the roots that are cut off")
        } else if class.loader == 0 && !is_hidden {
            (0, "system classes")
        } else if is_built_in && !is_hidden {
            (2, "classes of the application")
        } else {
            return;
        };
        let root = self.ids.entry((RootTag::StickyClass as u8, key));
        let root = *root.or_insert_with(|| builder.add_root(Root::new(RootKind::Class, label)));
        builder.hold(root, object, Via::None);
        classes.list[index].is_permanent = true;
    }
}
