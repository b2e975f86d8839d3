//! Heap dumps in the provider `Microsoft-Windows-DotNETRuntime`, written by one thread during one collection.
//!
//! ```text
//! 15 types    u32 count, u16;             u64 id, u64 module, u32, u32, u8, UTF-16 name, u32 n, n × u64
//! 38 statics  u32 count, u64 domain, u16; u64, u64 object, u64 type, u32 flags, UTF-16 field
//! 16 roots    u32 index, u32 count, u16;  object, u8 kind, u32 flags, pointer
//! 17 pairs    the same;                   key, value, pointer: the entries of weak tables
//! 18 nodes    the same;                   address, u64 size, u64 type, u64 number of edges
//! 19 edges    the same;                   target, u32
//! ```
//!
//! Each node takes the next of the edges, and the two lists are cut into events independently. So after a gap in the
//! indexes of either, nothing says whose an edge is: those edges are dropped.

use hashbrown::HashMap;

use super::collections::{COLLECTION_ENDS, COLLECTION_STARTS};
use super::event::Event;
use crate::base::names::{NameId, Names};
use crate::base::warnings::WarningKind;
use crate::heap::{Address, EdgeKind, Root, Via};
use crate::import::Recording;
use crate::import::dotnet::dump::Dump;
use crate::import::dotnet::encodings::ReadEncodings;
use crate::import::dotnet::habits::TypeName;
use crate::import::dotnet::pacing::{ROOT_WORK, for_each};
use crate::import::dotnet::roots::{self, NamedRoots, StaticField};
use crate::import::dotnet::type_names::source_form;

pub const HEAP_COMMAND: &str = "dotnet-trace collect -p PID --providers Microsoft-Windows-DotNETRuntime:0x1980001:5";

const TYPES: u32 = 15;
const ROOTS: u32 = 16;
const PAIRS: u32 = 17;
const NODES: u32 = 18;
const EDGES: u32 = 19;
const STATICS: u32 = 38;

const PINNING: u32 = 1;
const WEAK: u32 = 2;
const REFERENCE_COUNTED: u32 = 8;
const PER_THREAD: u32 = 1;

const INCOMPLETE: &str =
    "Events of a heap dump are missing: its counts are lower bounds, and some chains are not there";

enum Hold {
    Root { object: u64, kind: u8, flags: u32 },
    Static { object: u64, type_key: u64, field: NameId, is_per_thread: bool },
    Pair { key: u64, value: u64 },
}

#[derive(Clone, Copy, Default)]
struct List {
    next_index: u32,
    has_gap: bool,
}

struct Walk {
    dump: Dump,
    holds: Vec<Hold>,
    /// Roots, pairs, nodes and edges.
    lists: [List; 4],
    claimed_edges: u64,
    edges: u64,
    has_lost_events: bool,
    latest_ns: i64,
}

#[derive(Default)]
struct Walker {
    walk: Option<Box<Walk>>,
    /// Events were lost since the last collection began, so a dump may lack its beginning.
    has_lost_events: bool,
}

#[derive(Default)]
pub struct BulkEvents {
    /// Name and module. They hold for the whole file, and can follow the nodes that use them.
    types: HashMap<u64, (NameId, u64)>,
    names: Names,
    walkers: HashMap<u64, Walker>,
    /// When a collection last began on any thread: with the server collector, not always on the one that walks.
    collection_ns: i64,
    closed: Vec<Walk>,
}

impl BulkEvents {
    /// Leaves the payload of any other event as it is.
    pub fn read(&mut self, event: &mut Event, out: &mut Recording) -> Option<()> {
        match event.metadata.event_id {
            id @ (COLLECTION_STARTS | COLLECTION_ENDS) => {
                self.close(event.thread_id);
                self.walkers.remove(&event.thread_id);
                if id == COLLECTION_STARTS {
                    self.collection_ns = self.collection_ns.max(event.time_ns);
                }
            }
            TYPES => {
                let bytes = &mut event.payload;
                let (count, _) = (bytes.u32_le()?, bytes.u16_le()?);
                for _ in 0..count {
                    let (id, module, _) = (bytes.u64_le()?, bytes.u64_le()?, bytes.take(9)?);
                    let (name, arguments) = (bytes.utf16()?, bytes.u32_le()?);
                    bytes.take(8 * u64::from(arguments))?;
                    if !name.is_empty() {
                        self.types.insert(id, (self.names.intern(&source_form(&name)), module));
                    }
                }
            }
            STATICS => {
                let (count, _) = (event.payload.u32_le()?, event.payload.take(10)?);
                for _ in 0..count {
                    let bytes = &mut event.payload;
                    let (_id, object, type_key) = (bytes.u64_le()?, bytes.u64_le()?, bytes.u64_le()?);
                    let (is_per_thread, field) =
                        (bytes.u32_le()? & PER_THREAD != 0, self.names.intern(&bytes.utf16()?));
                    let hold = Hold::Static { object, type_key, field, is_per_thread };
                    self.walk(event, None, out).holds.extend((object != 0).then_some(hold));
                }
            }
            id @ ROOTS..=EDGES => {
                let (index, count, _) = (event.payload.u32_le()?, event.payload.u32_le()?, event.payload.u16_le()?);
                let list = (id - ROOTS) as usize;
                let walk = self.walk(event, Some((list, index)), out);
                walk.lists[list].has_gap |= index != walk.lists[list].next_index;
                walk.lists[list].next_index = index.wrapping_add(1);
                let read = (0..count).try_for_each(|_| walk.read_entry(id, event));
                walk.lists[list].has_gap |= read.is_none();
                read?;
            }
            _ => {}
        }
        Some(())
    }

    /// The dump that an event belongs to, given its list and its index in that.
    fn walk(&mut self, event: &Event, place: Option<(usize, u32)>, out: &mut Recording) -> &mut Walk {
        let is_over = |walk: &Walk| {
            let follows_collection = walk.latest_ns < self.collection_ns && self.collection_ns <= event.time_ns;
            follows_collection || place.is_some_and(|(list, index)| index < walk.lists[list].next_index)
        };
        if self.walkers.get(&event.thread_id).and_then(|walker| walker.walk.as_deref()).is_some_and(is_over) {
            self.close(event.thread_id);
        }
        let walker = self.walkers.entry(event.thread_id).or_default();
        let walk = walker.walk.get_or_insert_with(|| {
            Box::new(Walk {
                dump: Dump::new(event.time_ns, event.pointer_bytes, out),
                holds: Vec::new(),
                lists: Default::default(),
                claimed_edges: 0,
                edges: 0,
                has_lost_events: std::mem::take(&mut walker.has_lost_events),
                latest_ns: 0,
            })
        });
        walk.latest_ns = event.time_ns;
        walk
    }

    fn close(&mut self, thread_id: u64) {
        let walk = self.walkers.get_mut(&thread_id).and_then(|walker| walker.walk.take());
        if let Some(walk) = walk.filter(|walk| !walk.dump.is_empty()) {
            self.closed.push(*walk);
        }
    }

    pub fn lose_events(&mut self, thread_id: u64) {
        let walker = self.walkers.entry(thread_id).or_default();
        walker.has_lost_events = true;
        walker.walk.iter_mut().for_each(|walk| walk.has_lost_events = true);
    }

    pub fn has_heap(&self) -> bool {
        !self.closed.is_empty()
            || self.walkers.values().flat_map(|walker| &walker.walk).any(|walk| !walk.dump.is_empty())
    }

    pub async fn finish(mut self, is_cut: bool, out: &mut Recording<'_>) {
        let mut threads: Vec<u64> = self.walkers.keys().copied().collect();
        threads.sort_unstable();
        for thread_id in threads {
            if is_cut {
                self.lose_events(thread_id);
            }
            self.close(thread_id);
        }
        let type_of =
            |key| self.types.get(&key).map(|&(name, module)| TypeName { name: self.names.get(name).into(), module });
        for mut walk in self.closed {
            let unnamed_types = walk.dump.name_types(&type_of);
            walk.report(unnamed_types, out);
            walk.dump.add_edges(&out.pace).await;
            let (mut named_roots, statics_name_class) = (NamedRoots::default(), walk.statics_name_their_class());
            let mut builder = walk.dump.builder;
            for_each(walk.holds, &out.pace, |hold| {
                let (root, object) = match hold {
                    Hold::Static { object, type_key, field, is_per_thread } => {
                        let class = type_of(type_key).filter(|_| statics_name_class).map(|of| of.name);
                        let field = StaticField { class: class.as_deref(), name: self.names.get(field), is_per_thread };
                        named_roots.hold_static(&mut builder, &field, Address(object).into());
                        return ROOT_WORK;
                    }
                    // MonoVM gives the value as its own key.
                    Hold::Pair { key, value } if key == value => (roots::weak_table(), value),
                    Hold::Pair { key, value } => {
                        if let Some(key) = builder.find(Address(key)) {
                            builder.add_edge(key, Address(value), Via::Pair(0), EdgeKind::Strong);
                        }
                        return ROOT_WORK;
                    }
                    Hold::Root { object, kind, flags } => (root_of(kind, flags), object),
                };
                let root = named_roots.id(&mut builder, root);
                builder.hold(root, Address(object), Via::None);
                ROOT_WORK
            })
            .await;
            out.heaps.add(builder.finish(&out.pace).await);
        }
    }
}

fn root_of(kind: u8, flags: u32) -> Root {
    match kind {
        0 => roots::unnamed_stack(),
        1 => roots::finalizer_queue(),
        2 if flags & REFERENCE_COUNTED != 0 => roots::native_peer(),
        2 => roots::handle(flags & PINNING != 0),
        _ => roots::runtime_table(""),
    }
}

impl Walk {
    #[inline]
    fn read_entry(&mut self, id: u32, event: &mut Event) -> Option<()> {
        let (object, has_gap) = (event.pointer()?, self.lists[(id - ROOTS) as usize].has_gap);
        match id {
            NODES => {
                let (bytes, type_key, edges) =
                    (event.payload.u64_le()?, event.payload.u64_le()?, event.payload.u64_le()?);
                self.dump.add_object(object, type_key, bytes);
                if !has_gap {
                    self.dump.claim_references(edges);
                    self.claimed_edges = self.claimed_edges.saturating_add(edges);
                }
            }
            EDGES => {
                let _field = event.payload.u32_le()?;
                if !has_gap {
                    self.dump.add_reference(object, None);
                    self.edges += 1;
                }
            }
            PAIRS => {
                let (value, _id) = (event.pointer()?, event.pointer()?);
                self.holds.extend((object != 0 && value != 0).then_some(Hold::Pair { key: object, value }));
            }
            _ => {
                let (kind, flags, _id) = (event.payload.u8()?, event.payload.u32_le()?, event.pointer()?);
                self.holds.extend((object != 0 && flags & WEAK == 0).then_some(Hold::Root { object, kind, flags }));
            }
        }
        Some(())
    }

    fn statics_name_their_class(&mut self) -> bool {
        let dump = &mut self.dump;
        roots::statics_name_their_class(&mut self.holds.iter().filter_map(|hold| {
            let &Hold::Static { object, type_key, .. } = hold else { return None };
            dump.builder.find(Address(object)).map(|object| dump.type_key(object) == type_key)
        }))
    }

    fn report(&mut self, unnamed_types: u64, out: &mut Recording) {
        let (kind, cause) = if self.has_lost_events || self.lists.iter().any(|list| list.has_gap) {
            (WarningKind::LostEvents, INCOMPLETE.to_owned())
        } else if self.claimed_edges != self.edges {
            self.dump.forget_references();
            let cause = "The objects and references of a heap dump do not match, so its references were left out";
            (WarningKind::LostEvents, cause.to_owned())
        } else if self.holds.is_empty() {
            let cause = format!("A heap dump has objects but no roots, so no chains. To record them: {HEAP_COMMAND}");
            (WarningKind::NotRecorded, cause)
        } else {
            let cause = format!("Types of a heap dump have no name. To record the names: {HEAP_COMMAND}");
            return out.warnings.count(WarningKind::NotRecorded, &cause, unnamed_types, None);
        };
        out.warnings.note(kind, &cause, None);
        self.dump.builder.info().incomplete = Some(cause);
    }
}
