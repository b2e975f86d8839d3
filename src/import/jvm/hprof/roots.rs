//! The roots of a dump, gathered under one name for each kind and thread.

use hashbrown::HashMap;

use super::classes::Classes;
use super::records::{RootRecord, RootTag};
use super::symbols::Symbols;
use super::values::Reader;
use crate::base::steps::Pace;
use crate::heap::{Address, HeapBuilder, Root, RootId, RootKind, TableKind, Via};
use crate::import::jvm::type_names::without_address;

/// Stacks are left out once the text of all frames has reached this.
const MAX_FRAME_BYTES: usize = 64 << 20;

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
    /// Those that wait for the name of their thread.
    of_threads: Vec<(RootId, u32)>,
    threads: HashMap<u32, RootRecord>,
}

impl Roots {
    pub fn add(&mut self, record: RootRecord, classes: &mut Classes, builder: &mut HeapBuilder) {
        let RootRecord { tag, object, thread, place } = record;
        if tag == RootTag::Thread {
            self.threads.insert(thread, record);
        }
        let Some(root) = self.id(tag, thread, builder).filter(|_| object != 0) else { return };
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
                self.of_threads.push((id, thread));
            }
            id
        }))
    }

    /// Completes the labels of threads' roots, and gives them their stacks.
    pub async fn name_threads(&self, reader: &Reader, symbols: &Symbols, builder: &mut HeapBuilder, pace: &Pace) {
        let mut frame_bytes = 0;
        for (index, &(root, serial)) in self.of_threads.iter().enumerate() {
            let thread = self.threads.get(&serial);
            let object = thread.and_then(|thread| builder.find(Address(thread.object)));
            let name = object.and_then(|object| reader.thread_name(object, builder));
            let root = builder.root_mut(root);
            root.label += &format!("thread {}", name.unwrap_or_else(|| format!("#{serial}")));
            if let Some(thread) = thread {
                let frames = symbols.frames(reader.classes.ids, thread.place).take_while(|frame| {
                    frame_bytes += frame.len() + size_of::<String>();
                    frame_bytes < MAX_FRAME_BYTES
                });
                root.frames = frames.collect();
            }
            if index % 16 == 15 {
                pace.pause(index as f64 / self.of_threads.len() as f64).await;
            }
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
