//! How an importer fills a [`Heap`].
//!
//! ```
//! use tideroot::heap::*;
//!
//! let mut builder = HeapBuilder::new(0, 1 << 30);
//! let node = builder.add_type("app.Node", Habit { role: Role::Plain, own: true });
//! let next = Via::Field(builder.field("app.Node", "next"));
//! let first = builder.add_object(0x1000, node, 24).unwrap();
//! builder.add_edge(first, Address(0x2000), next, EdgeKind::Strong);
//! builder.add_object(0x2000, node, 24);
//! let statics = builder.add_root(Root::new(RootKind::Static, "static of app.Main"));
//! builder.hold(statics, Address(0x1000), Via::None);
//! # let _ = async move |heaps: &mut Heaps, pace: &tideroot::base::steps::Pace| {
//! heaps.add(builder.finish(pace).await);
//! # };
//! ```
//!
//! A format that is read once names targets by [`Address`], and they are resolved at the end. One that is read twice
//! adds its objects, calls [`HeapBuilder::seal`], then adds its edges, which are resolved at once and cost about 5 bytes each.
//! One that numbers its objects passes an [`ObjectId`], or hands over whole columns.

use std::rc::Rc;

use hashbrown::HashMap;

use super::edge_list::{EdgeList, NewEdge};
use crate::base::memory;
use crate::base::names::NameId;
use crate::base::steps::{Pace, in_chunks, run};
use crate::heap::model::address::AddressIndex;
use crate::heap::model::column::growth;
use crate::heap::model::habits::Type;
use crate::heap::model::packed::BLOCK;
use crate::heap::{
    Allocation, Census, EdgeKind, FieldId, Habit, Heap, HeapInfo, Hold, MAX_OBJECTS, ObjectId, Root, RootId, Tally,
    TypeId, Values, Via, by_weight,
};

/// All sizes of a heap together stay below this, so that no sum overflows or loses digits in JavaScript.
const MAX_TOTAL_BYTES: u64 = 1 << 52;

/// The most that id, type and size can take. They usually take four.
const MAX_OBJECT_BYTES: u64 = 20;

/// Edges are stored so many at a time, so that the cache misses of their look-ups overlap.
const BATCH_EDGES: usize = 128;

/// An object by the id that the file gives it. It need not have been added yet.
#[derive(Clone, Copy, Debug)]
pub struct Address(pub u64);

/// An [`Address`] or an [`ObjectId`]. A target that is never added is counted as dangling; leave null references out.
#[derive(Clone, Copy, Debug)]
pub enum Target {
    Address(u64),
    Object(ObjectId),
}

impl From<Address> for Target {
    fn from(address: Address) -> Self {
        Self::Address(address.0)
    }
}

impl From<ObjectId> for Target {
    fn from(object: ObjectId) -> Self {
        Self::Object(object)
    }
}

/// At its memory limit it gives up the edges' vias, then the edges, and then only counts further objects by type.
/// [`Heaps::index`](crate::heap::Heaps::index) warns of each.
pub struct HeapBuilder {
    heap: Heap,
    /// What it leaves free of the budget.
    kept_free_bytes: u64,
    total_bytes: u64,
    field_ids: HashMap<(NameId, NameId), FieldId>,
    /// `None` once they have been given up.
    edges: Option<EdgeList>,
    batch: Vec<NewEdge>,
    holds: Vec<(RootId, Target, Via)>,
    addresses: Option<AddressIndex>,
    is_full: bool,
}

impl HeapBuilder {
    /// `file` is the index of the file in the trace; `memory_bytes` is what this builder may hold.
    pub fn new(file: usize, memory_bytes: u64) -> Self {
        Self {
            heap: Heap { info: HeapInfo { file, ..HeapInfo::default() }, ..Heap::default() },
            kept_free_bytes: memory::free_bytes().saturating_sub(memory_bytes),
            total_bytes: 0,
            field_ids: HashMap::new(),
            edges: Some(EdgeList::default()),
            batch: Vec::new(),
            holds: Vec::new(),
            addresses: None,
            is_full: false,
        }
    }

    /// For a builder that waited while other things were read: it may now take `memory_bytes` more.
    pub fn allow(&mut self, memory_bytes: u64) {
        self.kept_free_bytes = memory::free_bytes().saturating_sub(memory_bytes);
    }

    pub fn info(&mut self) -> &mut HeapInfo {
        &mut self.heap.info
    }

    /// The objects and types so far. Edges and roots are not in it yet.
    pub fn heap(&self) -> &Heap {
        &self.heap
    }

    /// Types of one name share a row.
    pub fn add_type(&mut self, name: &str, habit: Habit) -> TypeId {
        let name = self.heap.names.intern(name);
        self.heap.types.push(Type { name, row: name, habit, is_classless: false });
        TypeId(self.heap.types.len() as u32 - 1)
    }

    /// For a type whose name comes after its objects.
    pub fn define_type(&mut self, id: TypeId, name: &str, habit: Habit) {
        let name = self.heap.names.intern(name);
        self.heap.types[id.index()] = Type { name, row: name, habit, is_classless: false };
    }

    /// Counts a type in the row of another name, as `class a.B` under `java.lang.Class`.
    pub fn list_under(&mut self, id: TypeId, row: &str) {
        self.heap.types[id.index()].row = self.heap.names.intern(row);
    }

    /// For the type of object literals, such as `Object` or `{id, name}`. All such objects are grouped as one type, and
    /// are known by the name that holds them.
    pub fn mark_classless(&mut self, id: TypeId) {
        self.heap.types[id.index()].is_classless = true;
    }

    /// Says that each recorded object of a type stands for so many, in totals by type and in retained sizes.
    pub fn weigh_type(&mut self, id: TypeId, scale: f32) {
        self.heap.scales.resize(self.heap.types.len(), 1.0);
        self.heap.scales[id.index()] = scale.max(1.0);
    }

    /// `owner` is the declaring type as the file names it, or empty. Costs three hash look-ups, so keep the result.
    pub fn field(&mut self, owner: &str, name: &str) -> FieldId {
        let field = (self.heap.names.intern(owner), self.heap.names.intern(name));
        *self.field_ids.entry(field).or_insert_with(|| {
            self.heap.fields.push(field);
            FieldId(self.heap.fields.len() as u32 - 1)
        })
    }

    /// Says that the field's name may be a key, and so the program's data.
    pub fn mask_field(&mut self, field: FieldId) {
        self.heap.masks.keys.grow_and_insert(self.heap.fields[field.0 as usize].1.index());
    }

    /// Gives a type's name without the program's data in it.
    pub fn mask_type(&mut self, id: TypeId, mask: &str) {
        let (name, mask) = (self.heap.types[id.index()].name, self.heap.names.intern(mask));
        self.heap.masks.others.extend((name != mask).then_some((name, mask)));
    }

    /// Whether the next object would be stored.
    #[inline]
    pub fn has_room_for_object(&mut self) -> bool {
        if self.heap.node_count().is_multiple_of(BLOCK) && !self.is_full {
            self.is_full = !self.has_room_for_block();
        }
        !self.is_full
    }

    /// Whether another block of objects fits, with room left to find them all by address.
    #[inline(never)]
    fn has_room_for_block(&mut self) -> bool {
        let (count, block_bytes) = (self.heap.node_count() + BLOCK, BLOCK as u64 * MAX_OBJECT_BYTES);
        self.keep_edges_if_room(block_bytes);
        count <= MAX_OBJECTS && block_bytes + count as u64 * AddressIndex::BYTES_PER_OBJECT <= self.free_bytes()
    }

    /// Objects are numbered in the order of the calls. `None`, from then on, means that memory has run out: the object
    /// is only counted, under the type and size given here.
    #[inline]
    pub fn add_object(&mut self, id: u64, type_id: TypeId, bytes: u64) -> Option<ObjectId> {
        let count = self.heap.node_count();
        if !self.has_room_for_object() {
            self.add_unstored(type_id, Tally { count: 1, bytes });
            return None;
        }
        let bytes = self.admit(bytes);
        self.addresses = None;
        self.heap.ids.push(id);
        self.heap.sizes.push(bytes);
        self.heap.type_ids.push(type_id.0);
        Some(ObjectId(count as u32))
    }

    /// Counts objects for which the importer itself has no room. The heap then has types only.
    pub fn add_unstored(&mut self, type_id: TypeId, tally: Tally) {
        let bytes = self.admit(tally.bytes);
        self.edges = None;
        self.heap.unstored.resize(self.heap.types.len(), Tally::default());
        let total = &mut self.heap.unstored[type_id.index()];
        *total = Tally { count: total.count + tally.count, bytes: total.bytes + bytes };
    }

    /// Corrects an object, for formats that tell its type or size later. A new size costs about a microsecond.
    pub fn set_object(&mut self, object: ObjectId, type_id: TypeId, bytes: u64) {
        self.heap.type_ids.set(object.index(), type_id.0);
        if bytes != self.heap.shallow_bytes(object) {
            self.set_sizes(object, &[bytes]);
        }
    }

    /// Corrects the sizes of the objects from `first` on.
    pub fn set_sizes(&mut self, first: ObjectId, bytes: &[u64]) {
        self.total_bytes -= (first.index()..first.index() + bytes.len()).map(|at| self.heap.sizes.get(at)).sum::<u64>();
        let admitted: Vec<u64> = bytes.iter().map(|&bytes| self.admit(bytes)).collect();
        self.heap.sizes.replace(first.index(), &admitted);
    }

    /// Says that all objects are in. Addresses are resolved now and from now on, which halves the cost of an edge.
    #[inline]
    pub fn seal(&mut self) {
        if self.addresses.is_none() {
            run(async |pace| self.seal_in_steps(pace).await);
        }
    }

    pub async fn seal_in_steps(&mut self, pace: &Pace) {
        if self.addresses.is_none() {
            self.store_batch();
            self.keep_edges_if_room(self.heap.node_count() as u64 * AddressIndex::BYTES_PER_OBJECT);
            let addresses = AddressIndex::new(&self.heap.ids, self.free_bytes(), &pace.part(0.0, 0.5)).await;
            let addresses = self.addresses.insert(addresses);
            if let Some(edges) = &mut self.edges {
                edges.resolve(|address| addresses.find(&self.heap.ids, address), &pace.part(0.5, 1.0)).await;
            }
        }
    }

    /// Seals the builder, so it must not alternate with `add_object`.
    #[inline]
    pub fn find(&mut self, target: impl Into<Target>) -> Option<ObjectId> {
        match target.into() {
            Target::Object(object) => (object.index() < self.heap.node_count()).then_some(object),
            Target::Address(address) => {
                self.seal();
                self.addresses.as_ref()?.find(&self.heap.ids, address)
            }
        }
    }

    /// Makes exact room for this many more edges. False means that they do not fit, and all edges are given up.
    pub fn reserve_edges(&mut self, count: u64) -> bool {
        self.store_batch();
        self.make_room_for_edges(count)
    }

    fn make_room_for_edges(&mut self, count: u64) -> bool {
        let objects = self.heap.node_count();
        let wanted_bytes =
            |edges: &Option<EdgeList>| edges.as_ref().map_or(0, |edges| edges.bytes_to_reserve(objects, count));
        if wanted_bytes(&self.edges) > self.free_bytes() {
            self.edges.iter_mut().for_each(EdgeList::give_up_vias);
        }
        self.keep_edges_if_room(wanted_bytes(&self.edges));
        self.edges.as_mut().map(|edges| edges.reserve(count as usize)).is_some()
    }

    /// Edges are cheapest in the order of `from`; a few may come late.
    #[inline(always)]
    pub fn add_edge(&mut self, from: ObjectId, to: impl Into<Target>, via: Via, kind: EdgeKind) {
        self.batch.push(NewEdge::new(from, to.into(), via, kind));
        if self.batch.len() == BATCH_EDGES {
            self.store_batch();
        }
    }

    #[inline(never)]
    fn store_batch(&mut self) {
        let (batch, ids, objects) = (&mut self.batch, &self.heap.ids, self.heap.node_count());
        let is_kept = |new: &NewEdge| new.from.index() < objects && (new.is_resolved() || self.addresses.is_none());
        if let Some(addresses) = &self.addresses {
            batch.iter_mut().for_each(|new| new.resolve(|address| addresses.find(ids, address)));
        }
        let count = batch.len();
        batch.retain(is_kept);
        if let Some(edges) = self.edges.as_ref().filter(|_| count > 0) {
            self.heap.dangling += (count - batch.len()) as u64;
            let wanted = edges.wanted_room(batch.len());
            // The last few, which have their room, are no reason to give up all the others.
            if wanted > 0 || count == BATCH_EDGES {
                self.make_room_for_edges(wanted as u64);
            }
        }
        self.edges.iter_mut().for_each(|edges| edges.extend(&self.batch));
        self.batch.clear();
    }

    /// Takes all edges at once, after which no other may be added. Those of object `n` are `first_edge[n]..first_edge[n + 1]`; `edges` holds
    /// [`Edge`](crate::heap::Edge) values and `vias` the results of [`Via::pack`], or nothing.
    pub fn set_edges(&mut self, first_edge: Vec<u32>, edges: Vec<u32>, vias: Vec<u32>) {
        self.edges = self.edges.take().map(|_| EdgeList::from_columns(first_edge, edges, vias));
        self.keep_edges_if_room(0);
    }

    /// For an importer that has no room to read the edges.
    pub fn give_up_edges(&mut self) {
        self.edges = None;
    }

    pub fn add_root(&mut self, root: Root) -> RootId {
        self.heap.roots.push(root);
        RootId(self.heap.roots.len() as u32 - 1)
    }

    /// For a root whose name comes later.
    pub fn root_mut(&mut self, root: RootId) -> &mut Root {
        &mut self.heap.roots[root.0 as usize]
    }

    /// Repeats are kept: a reference table counts them.
    pub fn hold(&mut self, root: RootId, object: impl Into<Target>, via: Via) {
        if self.holds.len() == self.holds.capacity() {
            // Each is copied when it is resolved.
            let more = growth(self.holds.len());
            let entry_bytes = size_of::<(RootId, Target, Via)>() + size_of::<Hold>();
            self.keep_edges_if_room(more as u64 * entry_bytes as u64);
            if self.edges.is_none() && self.free_bytes() < more as u64 * entry_bytes as u64 {
                return;
            }
            self.holds.reserve_exact(more);
        }
        self.holds.push((root, object.into(), via));
    }

    /// Marks an object that ought to be dead, which makes it a suspect. `reason` reads like `destroyed Activity`.
    pub fn flag(&mut self, object: ObjectId, reason: &str) {
        self.heap.flags.insert(object, self.heap.names.intern(reason));
    }

    /// Gives an object its [`Values::text`] without a reader.
    pub fn note(&mut self, object: ObjectId, text: &str) {
        self.heap.notes.insert(object, self.heap.names.intern(text));
    }

    /// Memory outside the heap that the object owns. It counts in retained sizes.
    pub fn add_native_bytes(&mut self, object: ObjectId, bytes: u64) {
        self.heap.has_native_size.grow_and_insert(object.index());
        *self.heap.native_sizes.entry(object).or_default() += self.admit(bytes);
    }

    /// Names the part of the heap, such as `zygote`, that holds the objects added from now on. Empty names none.
    pub fn enter_space(&mut self, name: &str) {
        let (first, name) = (ObjectId(self.heap.node_count() as u32), self.heap.names.intern(name));
        self.heap.spaces.pop_if(|run| run.0 == first);
        if self.heap.spaces.last().map_or(NameId::EMPTY, |run| run.1) != name {
            self.heap.spaces.push((first, name));
        }
    }

    /// At most once for each object.
    pub fn set_allocation(&mut self, object: ObjectId, allocation: Allocation) {
        self.heap.allocations.push((object, allocation));
    }

    /// Makes the heap a sampled one, in which only samples are counted. Add the steps of their recorded chains as
    /// ordinary objects, edges and roots.
    pub fn add_sample(&mut self, object: ObjectId) {
        self.heap.info.sampled = true;
        self.heap.samples.grow_and_insert(object.index());
    }

    /// Says that the edge between the two stands for a stretch of `count` objects that the recording left out.
    pub fn skip(&mut self, holder: ObjectId, object: ObjectId, count: u64) {
        self.heap.skips.insert((holder, object), count.min(u32::MAX.into()));
    }

    pub fn set_values(&mut self, values: Rc<dyn Values>) {
        self.heap.values = Some(values);
    }

    pub async fn finish(mut self, pace: &Pace) -> Heap {
        self.store_batch();
        let holds_addresses = self.holds.iter().any(|hold| matches!(hold.1, Target::Address(_)));
        if holds_addresses || self.edges.as_ref().is_some_and(EdgeList::has_addresses) {
            self.seal_in_steps(&pace.part(0.0, 0.6)).await;
        }
        let holds = std::mem::take(&mut self.holds);
        let mut resolved = Vec::with_capacity(holds.len());
        in_chunks(holds.len(), &pace.part(0.6, 0.65), &mut |range| {
            resolved.extend(
                holds[range].iter().filter_map(|&(root, to, via)| Some(Hold { root, object: self.find(to)?, via })),
            );
        })
        .await;
        let Self { mut heap, edges, .. } = { self };
        if heap.unstored.is_empty() {
            heap.dangling += (holds.len() - resolved.len()) as u64;
        }
        heap.holds = resolved;
        if let Some(edges) = edges {
            edges.finish(&mut heap, &pace.part(0.65, 1.0)).await;
        }
        heap.info.dominator_root = heap.info.dominator_root.filter(|root| root.index() < heap.node_count());
        if !heap.allocations.is_sorted_by_key(|entry| entry.0) {
            heap.allocations = by_weight(&heap.allocations, |entry| -i64::from(entry.0.0));
        }
        heap.reserve_census();
        heap
    }

    /// What it may still take, with room left to count each of its types.
    pub fn free_bytes(&self) -> u64 {
        memory::free_bytes().saturating_sub(self.kept_free_bytes + Census::bytes_for(&self.heap))
    }

    /// The names of references are given up before the references.
    fn keep_edges_if_room(&mut self, wanted_bytes: u64) {
        let lacks_room = |builder: &Self| wanted_bytes.max(1) > builder.free_bytes();
        if lacks_room(self) {
            self.edges.iter_mut().for_each(EdgeList::give_up_vias);
        }
        if lacks_room(self) {
            self.edges = None;
        }
    }

    #[inline]
    fn admit(&mut self, bytes: u64) -> u64 {
        let bytes = bytes.min(MAX_TOTAL_BYTES - self.total_bytes);
        self.total_bytes += bytes;
        bytes
    }
}
