//! The walk down the tree of chains that puts each object into its group.
//!
//! It goes depth first, so that all that one holder has comes together. In a big heap each jump misses the cache in every
//! column, so a member that lies far from its holder waits, and the walk goes on from those in the order of the objects.

use std::ops::Range;

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;

use super::grouper::{Grouper, ITEM, ONWARD};
use super::membership::{INNER, Membership};
use super::shapes::{DICTIONARY_ENTRIES, dictionary_values, is_undeclared, root_shape, value_row, weak_key};
use crate::base::names::NameId;
use crate::base::steps::{CHUNK, Pace, in_chunks};
use crate::heap::model::column::NONE;
use crate::heap::model::habits::is_inner;
use crate::heap::model::narrow::Narrow;
use crate::heap::{Above, ChainGroups, Heap, ObjectId, Paths, Role, TypeId, Via};

/// Set on the group of machinery that is compiled code or belongs to some.
const CODE: u32 = 1 << 29;

/// Set on the group of a class object, whose holder does not matter.
const UNHELD: u32 = 1 << 28;

const TABLE_SLOTS: usize = 64;

/// So many turns are remembered.
const TURN_BITS: u32 = 12;

/// The columns of a smaller heap stay in the cache.
const CACHED_OBJECTS: usize = 1 << 17;

/// An object that lies no further from its holder is likely to be in the cache.
const NEAR_OBJECTS: u32 = 256;

/// In the last sweep nothing waits, so that the time is linear however the chains run.
const SWEEPS: usize = 8;

/// A deeper stack is taken for a list whose links come before its items, and its last frames are searched for a repeat.
const DEEP_FRAMES: usize = 4096;
const REPEAT_FRAMES: usize = 8;

/// Groups the `targets` of a search with the objects on their chains, or without targets the whole heap.
pub(super) async fn group_objects(
    heap: &Heap,
    paths: &Paths,
    targets: Option<&[ObjectId]>,
    pace: &Pace,
) -> ChainGroups {
    let group_of = match targets {
        None => Membership::Dense(Narrow::zeroed(heap.node_count())),
        Some(_) => Membership::Sparse(HashMap::new()),
    };
    let mut walk = Walk {
        heap,
        paths,
        on_chains: paths.links_on_chains(heap, &pace.part(0.0, 0.1)).await,
        grouper: Grouper::new(heap, group_of),
        stack: Vec::new(),
        turns: vec![(Turn { group: NONE, holder_type: NONE, via: 0, of: NONE }, 0); 1 << TURN_BITS],
        waiting: FixedBitSet::with_capacity(heap.node_count()),
        may_wait: heap.node_count() > CACHED_OBJECTS,
        unswept: 0..0,
        work: 0,
        pause_at: 0,
    };
    let (mut first_roots, mut previous) = (HashMap::new(), None);
    for (index, hold) in heap.holds.iter().enumerate() {
        if walk.on_chains.contains(heap.hold_link(index).0 as usize) {
            let frame = if let Via::Frame(_) = hold.via { hold.via } else { Via::None };
            let (root, first_frame) = match previous {
                Some((place, first)) if place == (hold.root, frame) => first,
                _ => *first_roots.entry(root_shape(heap, hold.root, frame)).or_insert((hold.root, frame)),
            };
            previous = Some(((hold.root, frame), (root, first_frame)));
            if root != hold.root && heap.root(root).label != heap.root(hold.root).label {
                walk.grouper.groups.shared_roots.insert(root);
            }
            let is_named = hold.via.field().is_some() || matches!(hold.via, Via::Offset(_));
            walk.start(hold.object, Above::Root(root), if is_named { hold.via } else { first_frame }, hold.root.0);
            walk.run(pace).await;
        }
    }
    for sweep in 1..=SWEEPS {
        (walk.unswept, walk.may_wait) = (0..heap.node_count() as u32, walk.may_wait && sweep < SWEEPS);
        walk.run(pace).await;
    }
    in_chunks(targets.map_or(heap.node_count(), <[_]>::len), &pace.part(0.9, 1.0), &mut |range| {
        for object in range.map(|index| targets.map_or(ObjectId(index as u32), |targets| targets[index])) {
            if paths.link(object).is_none() && heap.is_counted(object) {
                walk.start(object, Above::Nothing, Via::None, 0);
            }
        }
    })
    .await;
    walk.grouper.groups
}

/// The rest of a range from its first number that is in the set. Empty if none is.
#[inline(always)]
fn from_first_one(set: &FixedBitSet, Range { mut start, end }: Range<u32>) -> Range<u32> {
    while start < end {
        let bits = set.as_slice()[(start / usize::BITS) as usize] >> (start % usize::BITS);
        if bits != 0 {
            return start + bits.trailing_zeros()..end;
        }
        start = (start / usize::BITS + 1) * usize::BITS;
    }
    end..end
}

/// The empty slots of a table may refer to a marker of the runtime's. Only tables are worth looking through.
#[inline(never)]
fn filled_slots(heap: &Heap, edges: Range<u32>) -> u32 {
    let mut filled = 0;
    for edge in edges {
        filled += u32::from(!matches!(heap.habit(heap.edge(edge).target()).role, Role::Internal | Role::Code));
    }
    filled
}

#[inline(always)]
fn has_weak_edge(heap: &Heap, mut edges: Range<u32>) -> bool {
    edges.any(|edge| heap.edge(edge).kind().weakness().is_some())
}

/// An object whose edges are being gone through.
#[derive(Clone)]
struct Frame {
    /// The first is on a chain.
    edges: Range<u32>,
    /// With [`INNER`] and [`CODE`].
    group: u32,
    /// The object, or the one whose machinery it is.
    holder: ObjectId,
    object: ObjectId,
    of: TypeId,
    dictionary_values: Option<NameId>,
    has_weak_key: bool,
}

/// All that decides the group of what an object holds, unless that object is a dictionary or has a weak key.
#[derive(Clone, Copy, PartialEq)]
struct Turn {
    group: u32,
    holder_type: u32,
    /// Packed, without an element's index.
    via: u32,
    of: u32,
}

impl Turn {
    #[inline(always)]
    fn slot(self) -> usize {
        let mixed = self.group ^ self.holder_type.rotate_left(21) ^ self.via.rotate_left(14) ^ self.of.rotate_left(7);
        (mixed.wrapping_mul(0x9e37_79b1) >> (u32::BITS - TURN_BITS)) as usize
    }
}

struct Walk<'a> {
    heap: &'a Heap,
    paths: &'a Paths,
    /// By link.
    on_chains: FixedBitSet,
    grouper: Grouper<'a>,
    stack: Vec<Frame>,
    /// Recent turns by their slot, each with what [`Walk::decide`] gave.
    turns: Vec<(Turn, u32)>,
    /// Members that have their group, and have yet to join it and be gone through.
    waiting: FixedBitSet,
    may_wait: bool,
    unswept: Range<u32>,
    /// Objects met; one that has waited counts twice.
    work: usize,
    pause_at: usize,
}

impl Walk<'_> {
    /// For an object that no other holds.
    fn start(&mut self, object: ObjectId, above: Above, via: Via, holder: u32) {
        let found = self.grouper.group_for(object, above, via).expect("only a group's own steps are refused");
        self.grouper.count(object, found, holder);
        self.grouper.groups.group_of.set(object, found);
        self.work += 1;
        let code = if self.heap.habit(object).role == Role::Code { CODE } else { 0 };
        let frame = self.join(object, self.heap.type_id(object), found | code, object);
        self.stack.extend(frame);
    }

    async fn run(&mut self, pace: &Pace) {
        while self.advance() {
            self.pause_at = self.work + CHUNK;
            pace.pause(0.1 + 0.8 * (self.work as f64 / (2 * self.heap.node_count()) as f64)).await;
        }
    }

    /// The frame on top of the stack, or else that of the sweep's next member from which chains go on.
    #[inline(always)]
    fn next_frame(&mut self) -> Option<Frame> {
        self.stack.pop().or_else(|| self.sweep())
    }

    #[inline(never)]
    fn sweep(&mut self) -> Option<Frame> {
        while self.work < self.pause_at {
            self.unswept = from_first_one(&self.waiting, self.unswept.clone());
            let object = ObjectId(self.unswept.next()?);
            self.waiting.remove(object.index());
            self.work += 1;
            let group = self.grouper.groups.group_of.get(object)?;
            if let Some(frame) = self.join(object, self.heap.type_id(object), group, object) {
                self.grouper.resume(group);
                return Some(frame);
            }
        }
        None
    }

    /// Answers whether there is more to do after a pause.
    #[inline(never)]
    fn advance(&mut self) -> bool {
        let heap = self.heap;
        let Some(mut frame) = self.next_frame() else { return self.work >= self.pause_at };
        while self.work < self.pause_at {
            let edge = frame.edges.start;
            frame.edges = from_first_one(&self.on_chains, edge + 1..frame.edges.end);
            let object = heap.edge(edge).target();
            let (of, via) = (heap.type_id(object), heap.vias.get(edge as usize).min(ITEM.pack()));
            let turn = Turn { group: frame.group, holder_type: frame.of.0, via, of: of.0 };
            let found = match self.turns[turn.slot()] {
                (known, found) if known == turn && frame.dictionary_values.is_none() && !frame.has_weak_key => found,
                _ => self.decide(frame.clone(), turn, object),
            };
            let (group, is_member) = (found & !(ONWARD | UNHELD), found & INNER == 0);
            let holder = if found & UNHELD == 0 { frame.holder.0 } else { 0 };
            let can_wait = is_member && self.grouper.count(object, found & !UNHELD, holder);
            self.grouper.groups.group_of.set(object, group & !CODE);
            self.work += 1;
            let below = if can_wait && self.may_wait && object.0.abs_diff(frame.object.0) > NEAR_OBJECTS {
                self.waiting.insert(object.index());
                None
            } else {
                self.join(object, of, group, if is_member { object } else { frame.holder })
            };
            // A frame goes before its last edge is followed, so that a long list needs no stack.
            match (below, frame.edges.is_empty()) {
                (Some(below), true) => frame = below,
                (Some(below), false) if self.stack.len() > DEEP_FRAMES && self.repeats(frame.of, frame.edges.len()) => {
                    self.stack.push(below);
                }
                (Some(below), false) => self.stack.push(std::mem::replace(&mut frame, below)),
                (None, true) => match self.next_frame() {
                    Some(next) => frame = next,
                    None => return self.work >= self.pause_at,
                },
                (None, false) => {}
            }
        }
        self.stack.push(frame);
        true
    }

    /// Whether an object of this type was just left at the same edge. Then its other edges should go first.
    #[cold]
    fn repeats(&self, of: TypeId, edges_left: usize) -> bool {
        self.stack.iter().rev().take(REPEAT_FRAMES).any(|frame| frame.of == of && frame.edges.len() == edges_left)
    }

    /// The group of an object that the frame's holds, with any of [`INNER`], [`CODE`], [`ONWARD`] and [`UNHELD`].
    #[inline(never)]
    fn decide(&mut self, frame: Frame, turn: Turn, object: ObjectId) -> u32 {
        let (heap, via, group) = (self.heap, Via::unpack(turn.via), frame.group & !(INNER | CODE));
        let in_code = frame.group & CODE != 0 && !matches!(via, Via::Variable(_));
        let found = match heap.habit(object).role {
            Role::Class if !self.grouper.groups.shapes.is_repeated_class(self.grouper.shape(object)) => {
                self.grouper.group_for(object, Above::Anything, Via::None).map(|found| found | UNHELD)
            }
            Role::Text | Role::Array if in_code => Some(group | INNER | CODE),
            held if is_inner(heap.habit(frame.object).role, via, held) => {
                Some(group | INNER | if in_code || held == Role::Code { CODE } else { 0 })
            }
            _ => self.grouper.group_for(object, Above::Group(group), self.erased(&frame, via, object)),
        };
        if let Some(found) = found.filter(|_| frame.dictionary_values.is_none() && !frame.has_weak_key) {
            self.turns[turn.slot()] = (turn, found);
        }
        found.unwrap_or(group | INNER)
    }

    /// The via without indexes and keys.
    fn erased(&self, frame: &Frame, via: Via, object: ObjectId) -> Via {
        let heap = self.heap;
        let is_key = |values| is_undeclared(heap, via) && value_row(heap, object) == values;
        match via {
            Via::Variable(_) => via,
            Via::Pair(_) => Via::Pair(0),
            _ if frame.group & CODE != 0 => Via::None,
            _ if frame.group & INNER != 0 => self.field_of_weak_key(frame.object, object).unwrap_or(ITEM),
            Via::Element(_) => ITEM,
            _ if heap.habit(frame.object).role == Role::Array || frame.dictionary_values.is_some_and(is_key) => ITEM,
            _ => via,
        }
    }

    /// Tells the value of one `ThreadLocal` from that of another.
    fn field_of_weak_key(&self, entry: ObjectId, value: ObjectId) -> Option<Via> {
        let (heap, link) = (self.heap, self.paths.link(weak_key(self.heap, entry)?)?);
        let holder = heap.link_source(link).filter(|&holder| holder != value)?;
        let is_field =
            matches!((heap.habit(holder).role, heap.link_via(link)), (Role::Plain | Role::Class, Via::Field(_)));
        is_field.then(|| heap.link_via(link))
    }

    /// Adds the object to its group's totals, and answers with its frame if chains go on from it.
    #[inline(always)]
    fn join(&mut self, object: ObjectId, of: TypeId, group: u32, holder: ObjectId) -> Option<Frame> {
        let (heap, groups) = (self.heap, &mut self.grouper.groups);
        let all = heap.edges_of(object);
        if group & CODE == 0 {
            let joined = &mut groups.list[(group & !INNER) as usize];
            joined.bytes += heap.own_bytes(object);
            joined.references +=
                if all.len() < TABLE_SLOTS { all.len() as u32 } else { filled_slots(heap, all.clone()) };
        }
        let edges = from_first_one(&self.on_chains, all.clone());
        if edges.is_empty() {
            return None;
        }
        let is_entry = matches!(heap.types[of.index()].habit.role, Role::Entry { key } if !key.is_empty());
        let has_weak_key = is_entry && has_weak_edge(heap, all.clone());
        let dictionary_values = if all.len() < DICTIONARY_ENTRIES { None } else { dictionary_values(heap, object) };
        Some(Frame { edges, group, holder, object, of, dictionary_values, has_weak_key })
    }
}
