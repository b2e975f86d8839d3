//! `jdk.OldObjectSample`: objects that were sampled when they were made and are still alive, each with the chain that
//! the JVM found. The samples of one dump of the recording make one heap.
//!
//! ```text
//! event      object, arrayElements, objectSize (newer), allocationTime, eventThread, stackTrace, root
//! OldObject  address, type, description, referrer
//! Reference  array (size, index) or field (name), object (the holder), skip
//! ```
//!
//! async-profiler's `profiler.LiveObject` has `objectClass` and `allocationSize`, but no address or chain.

use std::rc::Rc;

use hashbrown::{HashMap, HashSet};

use super::chunk::Value;
use crate::heap::{
    Age, Allocation, EdgeKind, Habit, Heap, HeapBuilder, IdStyle, ObjectId, Role, Root, RootId, RootKind, TypeId,
    Values, Via,
};
use crate::import::Recording;
use crate::import::common::java_types::{self, CLASS, PRIMITIVES};

/// The JVM keeps 200 steps. A damaged file can have a cycle.
const MAX_STEPS: usize = 1024;

/// The sizes of the JVM's default layout.
const ARRAY_HEADER_BYTES: u64 = 16;
const REFERENCE_BYTES: u8 = 4;

pub struct OldObjects {
    /// The start of its events, on the file's clock.
    pub time_ns: i64,
    builder: HeapBuilder,
    objects: HashMap<u64, ObjectId>,
    /// Holder and held; a root holds as `None`. Chains share their upper steps.
    steps: HashSet<(Option<ObjectId>, ObjectId)>,
    types: HashMap<String, TypeId>,
    roots: HashMap<String, RootId>,
    lengths: Lengths,
    has_sizes: bool,
}

/// Of arrays.
#[derive(Default)]
struct Lengths(HashMap<ObjectId, u64>);

impl Values for Lengths {
    fn text(&self, _heap: &Heap, _object: ObjectId, _max_chars: usize) -> Option<String> {
        None
    }

    fn length(&self, _heap: &Heap, object: ObjectId) -> Option<u64> {
        self.0.get(&object).copied()
    }
}

impl OldObjects {
    pub fn new(time_ns: i64, out: &Recording) -> Self {
        let (mut builder, lengths) = (HeapBuilder::new(out.file, out.spare_bytes()), Lengths::default());
        builder.info().age = out.info.wall_clock_ns.map(|start_ns| Age::WallClock(start_ns.saturating_add(time_ns)));
        let (objects, steps, types, roots) = Default::default();
        Self { time_ns, builder, objects, steps, types, roots, lengths, has_sizes: false }
    }

    /// `None` if the event has no object.
    pub fn add(&mut self, event: Value, allocation: Option<Allocation>) -> Option<()> {
        let sample = event.get("object")?;
        let object = self.object(sample)?;
        let length = count_at(event, "arrayElements");
        self.lengths.0.extend(length.map(|length| (object, length)));
        let recorded = count_at(event, "objectSize");
        self.has_sizes |= recorded.is_some();
        let heap = self.builder.heap();
        let bytes = recorded.or_else(|| Some(array_bytes(heap.type_name(object), length?))).unwrap_or(0);
        let is_new = !(heap.info.sampled && heap.is_counted(object));
        self.builder.set_object(object, heap.type_id(object), bytes);
        self.builder.add_sample(object);
        if let Some(allocation) = allocation.filter(|_| is_new) {
            self.builder.set_allocation(object, allocation);
        }
        if let Some((top, root)) = self.add_chain(sample).zip(event.get("root"))
            && self.steps.insert((None, top))
        {
            let root = self.root(root);
            self.builder.hold(root, top, Via::None);
        }
        Some(())
    }

    pub fn add_live(&mut self, event: Value, allocation: Option<Allocation>) -> Option<()> {
        let type_id = self.type_id(&event.get("objectClass")?.class_name()?, false);
        let number = self.builder.heap().node_count() as u64;
        let object = self.builder.add_object(number, type_id, count_at(event, "allocationSize")?)?;
        (self.builder.info().id_style, self.has_sizes) = (IdStyle::Number, true);
        self.builder.add_sample(object);
        allocation.inspect(|&allocation| self.builder.set_allocation(object, allocation));
        Some(())
    }

    /// Gives the object at the chain's top, or `None` if a step is missing.
    fn add_chain(&mut self, sample: Value) -> Option<ObjectId> {
        let mut held = sample;
        for _ in 0..MAX_STEPS {
            let object = self.object(held)?;
            let Some(reference) = held.get("referrer") else {
                // The key of a constant that was lost must not pass for the null that ends a chain.
                return held.member("referrer")?.is_null().then_some(object);
            };
            held = reference.get("object")?;
            let holder = self.object(held)?;
            if self.steps.insert((Some(holder), object)) {
                self.add_step(holder, reference, object);
            }
        }
        None
    }

    fn add_step(&mut self, holder: ObjectId, reference: Value, object: ObjectId) {
        let array = reference.get("array");
        self.lengths.0.extend(array.and_then(|array| Some((holder, count_at(array, "size")?))));
        let index = array.and_then(|array| u32::try_from(array.integer_at("index")?).ok());
        let field = reference.get("field").and_then(|field| field.text_at("name"));
        let label = index.map(Via::Element).or_else(|| {
            let owner = self.builder.heap().type_name(holder);
            let owner = owner.strip_prefix("class ").unwrap_or(owner).to_owned();
            Some(Via::Field(self.builder.field(&owner, &field?)))
        });
        self.builder.add_edge(holder, object, label.unwrap_or(Via::None), EdgeKind::Strong);
        if let Some(skipped @ 1..) = count_at(reference, "skip") {
            self.builder.skip(holder, object, skipped);
        }
    }

    fn object(&mut self, old: Value) -> Option<ObjectId> {
        let address = old.integer_at("address")? as u64;
        if !self.objects.contains_key(&address) {
            let name = old.get("type").and_then(Value::class_name).unwrap_or_else(|| "(unknown class)".to_owned());
            let description = old.text_at("description").unwrap_or_default();
            let class = description.strip_prefix("Class Name: ").filter(|_| name == CLASS).map(java_types::source_form);
            let type_id = self.type_id(class.as_ref().unwrap_or(&name), class.is_some());
            let object = self.builder.add_object(address, type_id, 0)?;
            if class.is_none() && !description.is_empty() {
                self.builder.note(object, description.strip_prefix("Thread Name: ").unwrap_or(&description));
            }
            self.objects.insert(address, object);
        }
        self.objects.get(&address).copied()
    }

    fn type_id(&mut self, name: &str, is_class_object: bool) -> TypeId {
        *self.types.entry(format!("{is_class_object} {name}")).or_insert_with(|| {
            let (id, own) = (self.builder.add_type("", Habit::default()), java_types::is_own(name));
            // No string's text is recorded.
            let role = Some(java_types::role(name)).filter(|&role| role != Role::Text).unwrap_or_default();
            match is_class_object {
                true => java_types::define_class_object(&mut self.builder, id, name, own),
                false => java_types::define_instances(&mut self.builder, id, name, Habit { role, own }),
            }
            id
        })
    }

    fn root(&mut self, root: Value) -> RootId {
        let [system, slot, description] =
            ["system", "type", "description"].map(|name| root.text_at(name).unwrap_or_default());
        let thread =
            description.strip_prefix("Thread Name: ").map_or("a thread".to_owned(), |name| format!("thread {name}"));
        let (kind, label) = match (&*system, &*slot) {
            (_, "Stack Variable" | "Handle Area") => (RootKind::Stack, format!("stack of {thread}")),
            (_, "Local JNI Handle") => (RootKind::JniLocal, format!("JNI locals of {thread}")),
            ("JNI Global" | "Global JNI Handles", _) => (RootKind::JniGlobal, "JNI global references".to_owned()),
            ("Class Loader Data" | "System Dictionary", _) => (RootKind::Class, "loaded classes".to_owned()),
            ("Threads" | "Thread OopStorage", _) => (RootKind::Thread, thread),
            ("" | "<unknown>", _) => (RootKind::Unknown, "roots of an unknown kind".to_owned()),
            _ => (RootKind::Runtime, format!("the JVM's {system}")),
        };
        // A few samples say nothing of how full a JNI table is.
        let root = Root { table: None, ..Root::new(kind, &label) };
        *self.roots.entry(label).or_insert_with(|| self.builder.add_root(root))
    }

    pub fn has_chains(&self) -> bool {
        !self.roots.is_empty()
    }

    pub fn finish(mut self, follows_chains: bool) -> HeapBuilder {
        let why_no_chain = match self.has_chains() {
            true => "The JVM recorded no chain: only soft references hold the object, or the search gave up first.",
            false if self.objects.is_empty() => "async-profiler records where live objects were made, but no chains.",
            false if follows_chains => {
                "These samples were dumped without path-to-gc-roots=true; an earlier heap has chains."
            }
            false => "These samples were dumped without path-to-gc-roots=true, so they have no chains.",
        };
        let sizes = match self.has_sizes {
            true => "recorded for samples, not for the steps of their chains",
            false => "not recorded by this JDK; arrays are estimated from their lengths, other objects count as 0",
        };
        let info = self.builder.info();
        (info.time_ns, info.sampled, info.renamable) = (Some(self.time_ns), true, true);
        info.incomplete = Some(why_no_chain.to_owned());
        info.facts.push(("Sizes".to_owned(), sizes.to_owned()));
        self.builder.set_values(Rc::new(self.lengths));
        self.builder
    }
}

/// A negative count means that none applies.
fn count_at(value: Value, name: &str) -> Option<u64> {
    value.integer_at(name)?.try_into().ok()
}

fn array_bytes(type_name: &str, length: u64) -> u64 {
    let primitive = PRIMITIVES.iter().find(|primitive| type_name.strip_suffix("[]") == Some(primitive.0));
    let width = primitive.map_or(REFERENCE_BYTES, |primitive| primitive.1);
    (ARRAY_HEADER_BYTES + length.min(u32::MAX.into()) * u64::from(width)).next_multiple_of(8)
}
