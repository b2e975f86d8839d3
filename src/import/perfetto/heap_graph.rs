//! Android's Java heap graphs: objects and references, without values.
//!
//! A dump is the packets of one writer up to the first that is not `continued`. Its types and field names come last, so
//! its packets are kept until the file ends, and then gone through three times: for names, objects and references.

use hashbrown::HashMap;

use super::context::Context;
use super::index::Index;
use super::java_classes::{Classes, Purpose};
use super::processes::{ProcessId, Processes};
use super::schema::{heap_graph, heap_graph_object, heap_graph_root, heap_type, root_type};
use crate::base::steps::Pace;
use crate::base::warnings::WarningKind;
use crate::heap::{Address, Age, EdgeKind, HeapBuilder, ObjectId, Role, Root, RootId, RootKind, Via};
use crate::import::Recording;
use crate::import::codec::protobuf::{Field, message, pick};
use crate::import::common::java_types::KNOWN_LEAKS;

const NO_VALUES: &str = "not recorded: no text of strings, names of threads or state of activities";

const TYPES_PER_PAUSE: usize = 512;

struct Dump {
    process: ProcessId,
    time_ns: Option<i64>,
    packets: Vec<Box<[u8]>>,
    next_index: u64,
    has_ended: bool,
    has_gaps: bool,
}

#[derive(Default)]
pub struct HeapGraphs {
    dumps: Vec<Dump>,
    /// The one under way, by writer.
    open: Index,
}

impl HeapGraphs {
    pub fn read(&mut self, graph: Field, context: &mut Context) {
        pick! { graph => pid = 1, continued = 5, index = 6 }
        // A writer that starts again has given up its dump.
        let open = self.open.remove(&context.writer).filter(|_| index.unsigned() != Some(0));
        let place = open.unwrap_or_else(|| {
            let process = context.processes.by_pid(pid.int32(), context.timeline);
            let time_ns = context.stamp.and_then(|_| context.time_ns());
            self.dumps.push(Dump {
                process,
                time_ns,
                packets: Vec::new(),
                next_index: 0,
                has_ended: false,
                has_gaps: false,
            });
            self.dumps.len() as u32 - 1
        });
        let dump = &mut self.dumps[place as usize];
        dump.has_gaps |= index.unsigned().is_some_and(|index| index != dump.next_index);
        (dump.next_index, dump.has_ended) = (index.value.wrapping_add(1), continued.value == 0);
        dump.packets.push(graph.bytes.into());
        if !dump.has_ended {
            self.open.insert(context.writer, place);
        }
    }

    /// Whether there were any.
    pub async fn finish(self, processes: &mut Processes, out: &mut Recording<'_>) -> bool {
        let (count, pace) = (self.dumps.len(), out.pace.part(1.0, 1.0));
        for (done, dump) in self.dumps.into_iter().enumerate() {
            let mut builder = HeapBuilder::new(out.file, out.spare_bytes() / (count - done) as u64);
            let group = processes.process(dump.process).group;
            let (title, info) = (out.timeline.names.get(out.timeline.group(group).name), builder.info());
            info.process = group.0;
            info.facts = vec![("Process".into(), title.into()), ("Values".into(), NO_VALUES.into())];
            info.time_ns = dump.time_ns.filter(|&time_ns| out.timeline.extend_to(time_ns));
            info.age =
                out.info.wall_clock_ns.zip(info.time_ns).map(|(zero, ns)| Age::WallClock(zero.saturating_add(ns)));
            (info.renamable, info.known_leaks) = (true, KNOWN_LEAKS);
            if !dump.has_ended || dump.has_gaps {
                info.incomplete = Some("Only part of the dump was read, so objects and references are missing.".into());
                let kind = if dump.has_gaps { WarningKind::LostEvents } else { WarningKind::Truncated };
                let cause = "Part of a Java heap graph is missing, and so are objects, names and chains";
                out.warnings.count(kind, cause, (!out.out_of_memory).into(), None);
            }
            let mut graph = Graph::new(builder);
            graph.fill(dump.packets, &pace).await;
            out.heaps.add(graph.builder.finish(&pace).await);
        }
        count > 0
    }
}

/// A heap in the making.
struct Graph {
    builder: HeapBuilder,
    classes: Classes,
    roots: HashMap<&'static str, RootId>,
    /// Of the object met last in this pass: its id, the part of the heap that it is in, and how many came before it.
    last_id: u64,
    space: u64,
    count: u32,
    reference_count: u64,
    /// Native bytes by registry, registries by thunk, and each cleaner's referent and thunk.
    native_bytes: HashMap<u64, u64>,
    registries: HashMap<u64, u64>,
    cleaners: Vec<(u64, u64)>,
}

impl Graph {
    fn new(builder: HeapBuilder) -> Self {
        let (classes, roots, native_bytes, registries, cleaners) = Default::default();
        Self {
            builder,
            classes,
            roots,
            last_id: 0,
            space: 0,
            count: 0,
            reference_count: 0,
            native_bytes,
            registries,
            cleaners,
        }
    }

    async fn fill(&mut self, packets: Vec<Box<[u8]>>, pace: &Pace) {
        let mut types = Vec::new();
        for packet in &packets {
            types.extend(self.classes.read(message(packet), &mut self.builder));
            pace.pause(0.0).await;
        }
        for batch in types.chunks(TYPES_PER_PAUSE) {
            batch.iter().for_each(|&id| self.classes.settle(id, &mut self.builder));
            pace.pause(0.0).await;
        }
        for packet in &packets {
            message(packet).each(heap_graph::OBJECTS).for_each(|object| self.add_object(object));
            message(packet).each(heap_graph::ROOTS).for_each(|root| self.add_roots(root));
            pace.pause(0.0).await;
        }
        self.builder.seal_in_steps(pace).await;
        if !self.builder.reserve_edges(self.reference_count) {
            return;
        }
        self.last_id = 0;
        for packet in packets {
            message(&packet).each(heap_graph::OBJECTS).for_each(|object| self.add_references(object));
            pace.pause(0.0).await;
        }
        for (referent, thunk) in std::mem::take(&mut self.cleaners) {
            let bytes = self.registries.get(&thunk).and_then(|registry| self.native_bytes.get(registry));
            if let Some((owner, &bytes)) = self.builder.find(Address(referent)).zip(bytes) {
                self.builder.add_native_bytes(owner, bytes);
            }
        }
    }

    /// A delta counts from the object before, across packets.
    fn next_id(&mut self, id: Field, id_delta: Field) -> u64 {
        self.last_id = id.unsigned().unwrap_or(self.last_id.wrapping_add(id_delta.value));
        self.last_id
    }

    fn add_object(&mut self, object: Field) {
        pick! { object =>
            id = 1, type_id = 2, self_size = 3, id_delta = 7, native_allocation_registry_size_field = 8, heap_type_delta = 9
        }
        let id = self.next_id(id, id_delta);
        if let Some(space) = heap_type_delta.unsigned() {
            self.space = space;
            self.builder.enter_space(match space {
                heap_type::APP => "app",
                heap_type::ZYGOTE => "zygote",
                heap_type::BOOT_IMAGE => "image",
                _ => "",
            });
        }
        let class = self.classes.get(type_id.value, &mut self.builder);
        let (role, added) =
            (class.role, self.builder.add_object(id, class.id, self_size.unsigned().unwrap_or(class.object_bytes)));
        self.reference_count +=
            object.varints(heap_graph_object::REFERENCE_OBJECT_ID).filter(|&id| id != 0).count() as u64;
        // The lowest bit marks an allocation of `malloc`.
        if let bytes @ 1.. = native_allocation_registry_size_field.value as i64 & !1 {
            self.native_bytes.insert(id, bytes as u64);
        }
        // What the process inherited is never collected, and no root is listed for it.
        if let Some(object) = added.filter(|_| matches!(self.space, heap_type::ZYGOTE | heap_type::BOOT_IMAGE)) {
            let root = match role {
                Role::Class => self.root(RootKind::Class, "system classes"),
                _ => self.root(RootKind::Runtime, "objects of the zygote and the boot image"),
            };
            self.builder.hold(root, object, Via::None);
        }
    }

    fn root(&mut self, kind: RootKind, label: &'static str) -> RootId {
        *self.roots.entry(label).or_insert_with(|| self.builder.add_root(Root::new(kind, label)))
    }

    fn add_roots(&mut self, roots: Field) {
        let root = match roots.get(heap_graph_root::ROOT_TYPE).value {
            root_type::JNI_GLOBAL => self.root(RootKind::JniGlobal, "JNI global references"),
            root_type::JNI_LOCAL => self.root(RootKind::JniLocal, "JNI locals of all threads"),
            root_type::JAVA_FRAME | root_type::NATIVE_STACK => self.root(RootKind::Stack, "stacks of all threads"),
            root_type::STICKY_CLASS => self.root(RootKind::Class, "system classes"),
            root_type::THREAD_BLOCK | root_type::THREAD_OBJECT => self.root(RootKind::Thread, "threads"),
            root_type::MONITOR_USED | root_type::JNI_MONITOR => self.root(RootKind::Stack, "monitors in use"),
            root_type::INTERNED_STRING => self.root(RootKind::Runtime, "interned strings"),
            root_type::FINALIZING | root_type::REFERENCE_CLEANUP => {
                self.root(RootKind::Finalizer, "objects being finalized")
            }
            root_type::DEBUGGER => self.root(RootKind::Handle, "the debugger"),
            root_type::VM_INTERNAL => self.root(RootKind::Runtime, "the runtime's own tables"),
            _ => self.root(RootKind::Unknown, "roots of an unknown kind"),
        };
        for id in roots.varints(heap_graph_root::OBJECT_IDS).filter(|&id| id != 0) {
            self.builder.hold(root, Address(id), Via::None);
        }
    }

    fn add_references(&mut self, object: Field) {
        pick! { object => id = 1, type_id = 2, reference_field_id = 4, reference_field_id_base = 6, id_delta = 7 }
        let (id, from) = (self.next_id(id, id_delta), ObjectId(self.count));
        self.count += 1;
        let Some(class) = self.classes.ancestry(type_id.value).next() else { return };
        let mut own_fields = object.varints(heap_graph_object::REFERENCE_FIELD_ID);
        let mut class_fields = self.classes.fields_of(type_id.value);
        let (mut referent, mut thunk, mut has_run) = (None, None, false);
        for (index, target) in (0..).zip(object.varints(heap_graph_object::REFERENCE_OBJECT_ID)) {
            let field = if reference_field_id.is_present() { own_fields.next() } else { class_fields.next() };
            if target == 0 {
                continue;
            }
            // Despite its name, the base is that of the objects' ids.
            let target = target.wrapping_add(reference_field_id_base.value);
            let unnamed = if class.role == Role::Array { Via::Element(index) } else { Via::None };
            let (via, purpose) = field.and_then(|id| self.classes.field(id)).unwrap_or((unnamed, Purpose::Plain));
            match purpose {
                Purpose::Plain => {}
                Purpose::Referent => referent = Some(target),
                Purpose::Thunk => thunk = Some(target),
                Purpose::Registry => _ = self.registries.insert(id, target),
                Purpose::NextCleaner => has_run = target == id,
            }
            let kind = if purpose == Purpose::Referent { class.referent } else { EdgeKind::Strong };
            self.builder.add_edge(from, Address(target), via, kind);
        }
        self.cleaners.extend(referent.zip(thunk).filter(|_| !has_run));
        for target in object.varints(heap_graph_object::RUNTIME_INTERNAL_OBJECT_ID).filter(|&id| id != 0) {
            let via = Via::Internal(self.builder.field("", "<runtime>"));
            self.builder.add_edge(from, Address(target), via, EdgeKind::Strong);
        }
    }
}
