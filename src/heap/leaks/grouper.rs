//! The walk down the tree of chains that puts each object into its [`ChainGroup`].

use std::hash::{Hash, Hasher};
use std::ops::Range;

use fixedbitset::FixedBitSet;
use hashbrown::{HashMap, HashSet};

use super::shapes::{Shapes, dictionary_values, is_linked_both_ways, is_undeclared, root_shape, value_row, weak_key};
use crate::base::names::NameId;
use crate::base::steps::{CHUNK, Pace, in_chunks};
use crate::heap::model::column::{NONE, ObjectMap, fitting};
use crate::heap::model::habits::is_inner;
use crate::heap::{Above, ChainGroup, ChainGroups, Heap, ObjectId, Paths, Role, Via};

/// Past this many, an object that would start a new group is counted with its holder, unless that holder is big.
const PLENTY_OF_GROUPS: usize = 1 << 17;
const MAX_GROUPS: usize = 1 << 19;
const BIG_HOLDER_BYTES: u64 = 64 << 10;

/// A group, its entry, and what is later measured of it, in tables that double.
const GROUP_BYTES: u64 = 400;

/// The longest cycle of steps that is recognised as a run.
const MAX_PERIOD: usize = 8;

/// Set on the group of an object that is only machinery of its members.
pub(super) const INNER: u32 = 1 << 31;

/// Set on a step that leads from a run back into it.
const ONWARD: u32 = 1 << 30;

/// Stands for either end of a doubly linked list. No edge has a frame as its via.
pub(super) const EITHER_END: Via = Via::Frame(0);

const TABLE_SLOTS: usize = 64;

const ITEM: Via = Via::Element(0);

/// Groups the `targets` of a search with the objects on their chains, or without targets the whole heap.
pub(super) async fn group_objects(
    heap: &Heap,
    paths: &Paths,
    targets: Option<&[ObjectId]>,
    pace: &Pace,
) -> ChainGroups {
    let group_of = match targets {
        None => ObjectMap::Dense(vec![NONE; heap.node_count()]),
        Some(_) => ObjectMap::Sparse(HashMap::new()),
    };
    let mut grouper = Grouper {
        heap,
        paths,
        on_chains: paths.links_on_chains(heap, &pace.part(0.0, 0.1)).await,
        groups: ChainGroups { list: Vec::new(), group_of, shapes: Shapes::new(heap), shared_roots: HashSet::new() },
        streaks: Vec::new(),
        by_step: HashMap::new(),
        stack: Vec::new(),
        max_groups: fitting(GROUP_BYTES).min(MAX_GROUPS),
        work: 0,
    };
    let (mut first_roots, mut previous) = (HashMap::new(), None);
    for (index, hold) in heap.holds.iter().enumerate() {
        if grouper.on_chains.contains(heap.hold_link(index).0 as usize) {
            let frame = if let Via::Frame(_) = hold.via { hold.via } else { Via::None };
            let (root, first_frame) = match previous {
                Some((place, first)) if place == (hold.root, frame) => first,
                _ => *first_roots.entry(root_shape(heap, hold.root, frame)).or_insert((hold.root, frame)),
            };
            previous = Some(((hold.root, frame), (root, first_frame)));
            if root != hold.root && heap.root(root).label != heap.root(hold.root).label {
                grouper.groups.shared_roots.insert(root);
            }
            let is_named = hold.via.field().is_some() || matches!(hold.via, Via::Offset(_));
            grouper.place(hold.object, Above::Root(root), if is_named { hold.via } else { first_frame }, hold.root.0);
            while grouper.advance() {
                pace.pause(0.1 + 0.8 * grouper.work as f64 / heap.node_count() as f64).await;
            }
        }
    }
    in_chunks(targets.map_or(heap.node_count(), <[_]>::len), &pace.part(0.9, 1.0), &mut |range| {
        for object in range.map(|index| targets.map_or(ObjectId(index as u32), |targets| targets[index])) {
            if paths.link(object).is_none() && heap.is_counted(object) {
                grouper.place(object, Above::Nothing, Via::None, 0);
            }
        }
    })
    .await;
    grouper.groups
}

/// The empty slots of a table may refer to a marker of the runtime's. Only tables are worth looking through.
#[inline]
fn references(heap: &Heap, object: ObjectId) -> u32 {
    let edges = heap.edges_of(object);
    let is_held = |&edge: &u32| !matches!(heap.habit(heap.edge(edge).target()).role, Role::Internal | Role::Code);
    (if edges.len() < TABLE_SLOTS { edges.len() } else { edges.filter(is_held).count() }) as u32
}

/// An object whose edges are being gone through.
struct Frame {
    /// The first is on a chain.
    edges: Range<u32>,
    /// With the `INNER` bit.
    group: u32,
    /// The object, or the one whose machinery it is.
    holder: ObjectId,
    object: ObjectId,
    dictionary_values: Option<NameId>,
    is_code: bool,
}

/// The members that a group has had in a row from one holder. The walk is depth first, so they come together.
#[derive(Clone, Copy)]
struct Streak {
    holder: u32,
    length: u32,
}

/// From a group or a root, by a packed via, to a shape.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Step(Above, u32, NameId);

/// As one number, since a step is looked up for each object.
impl Hash for Step {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        let above = match self.0 {
            Above::Group(group) => group,
            Above::Root(root) => !root.0,
            Above::Anything | Above::Nothing => NONE,
        };
        state.write_u64((u64::from(above) << 40) ^ ((self.2.index() as u64) << 20) ^ u64::from(self.1));
    }
}

struct Grouper<'a> {
    heap: &'a Heap,
    paths: &'a Paths,
    /// By link.
    on_chains: FixedBitSet,
    groups: ChainGroups,
    streaks: Vec<Streak>,
    by_step: HashMap<Step, u32>,
    stack: Vec<Frame>,
    max_groups: usize,
    /// Objects met.
    work: usize,
}

impl Grouper<'_> {
    /// Answers whether there is more to do after a pause.
    fn advance(&mut self) -> bool {
        let heap = self.heap;
        loop {
            if self.work.is_multiple_of(CHUNK / 4) {
                self.work += 1;
                return true;
            }
            let Some(frame) = self.stack.pop() else { return false };
            let Frame { edges: Range { start: edge, end }, group, holder, .. } = frame;
            // A frame goes before its last edge is followed, so that a long list needs no stack.
            self.stack.extend(self.rest_on_chains(edge + 1..end).map(|edges| Frame { edges, ..frame }));
            let (object, via, role) = (heap.edge(edge).target(), heap.via(edge), heap.habit(frame.object).role);
            let in_code = frame.is_code && !matches!(via, Via::Variable(_));
            match heap.habit(object).role {
                Role::Class if !self.groups.shapes.is_repeated_class(self.shape(object)) => {
                    self.place(object, Above::Anything, Via::None, 0);
                }
                Role::Text | Role::Array if in_code => self.join(object, group | INNER, holder, true),
                held if is_inner(role, via, held) => {
                    self.join(object, group | INNER, holder, in_code || held == Role::Code)
                }
                _ => self.place(object, Above::Group(group & !INNER), self.erased(&frame, via, object), holder.0),
            }
        }
    }

    /// The via without indexes and keys.
    #[inline]
    fn erased(&self, frame: &Frame, via: Via, object: ObjectId) -> Via {
        let heap = self.heap;
        let is_key = |values| is_undeclared(heap, via) && value_row(heap, object) == values;
        match via {
            Via::Variable(_) => via,
            Via::Pair(_) => Via::Pair(0),
            _ if frame.is_code => Via::None,
            _ if frame.group & INNER != 0 => self.field_of_weak_key(frame.object, object).unwrap_or(ITEM),
            Via::Element(_) => ITEM,
            _ if heap.habit(frame.object).role == Role::Array || frame.dictionary_values.is_some_and(is_key) => ITEM,
            _ => via,
        }
    }

    /// Tells the value of one `ThreadLocal` from that of another.
    #[inline]
    fn field_of_weak_key(&self, entry: ObjectId, value: ObjectId) -> Option<Via> {
        let (heap, link) = (self.heap, self.paths.link(weak_key(self.heap, entry)?)?);
        let holder = heap.link_source(link).filter(|&holder| holder != value)?;
        let is_field =
            matches!((heap.habit(holder).role, heap.link_via(link)), (Role::Plain | Role::Class, Via::Field(_)));
        is_field.then(|| heap.link_via(link))
    }

    /// From the first of these edges that is on a chain.
    #[inline]
    fn rest_on_chains(&self, edges: Range<u32>) -> Option<Range<u32>> {
        Some(edges.clone().find(|&edge| self.on_chains.contains(edge as usize))?..edges.end)
    }

    #[inline]
    fn shape(&self, object: ObjectId) -> NameId {
        self.groups.shapes.of(self.heap.type_id(object))
    }

    /// `holder` is any number that tells one holder from the next.
    #[inline(always)]
    fn place(&mut self, object: ObjectId, above: Above, via: Via, holder: u32) {
        let step = Step(above, via.pack(), self.shape(object));
        let found = self.by_step.get(&step).copied().unwrap_or_else(|| self.take_new_step(object, above, via));
        if found & INNER != 0 {
            return self.join(object, found, ObjectId(holder), false);
        }
        let index = (found & !ONWARD) as usize;
        let (group, streak) = (&mut self.groups.list[index], &mut self.streaks[index]);
        if found & ONWARD == 0 && streak.holder != holder {
            (*streak, group.holders) = (Streak { holder, length: 0 }, group.holders + 1);
        }
        (streak.length, group.count) = (streak.length + 1, group.count + 1);
        group.widest = group.widest.max(streak.length);
        let is_typical = match group.widest {
            1 => group.count.is_power_of_two(),
            widest => streak.length == widest && widest.is_power_of_two(),
        };
        if is_typical && !group.is_run {
            let of = self.heap.type_of(object);
            (group.example, group.type_name, group.habit) = (object, of.name, of.habit);
        }
        self.join(object, index as u32, object, false);
    }

    /// The group for a step that has not been met yet: that of a run, a new one, or for want of room its holder's.
    #[cold]
    fn take_new_step(&mut self, object: ObjectId, above: Above, via: Via) -> u32 {
        let (heap, list) = (self.heap, &self.groups.list);
        let parent = if let Above::Group(parent) = above { Some(parent as usize) } else { None };
        let is_big = |group: &ChainGroup| group.bytes.max(heap.kept_bytes(group.example)) >= BIG_HOLDER_BYTES;
        let is_full = list.len() >= self.max_groups;
        if let Some(parent) = parent.filter(|&at| is_full || list.len() >= PLENTY_OF_GROUPS && !is_big(&list[at])) {
            return parent as u32 | INNER;
        }
        if is_full {
            // What has no holder to be counted with shares one last group.
            let rest = Step(Above::Nothing, Via::Frame(0).pack(), NameId::EMPTY);
            let group = self.by_step.get(&rest).copied().unwrap_or_else(|| self.add(object, Above::Nothing, Via::None));
            return *self.by_step.entry(rest).or_insert(group);
        }
        let (shape, is_two_way) = (self.shape(object), is_linked_both_ways(heap, object));
        let group = if let Some(run) = parent.and_then(|parent| self.run(parent, via, object, is_two_way)) {
            self.groups.list[run].is_run = true;
            run as u32 | ONWARD
        } else if is_two_way && parent.is_some() && heap.habit(object).role == Role::Plain {
            let either = Step(above, EITHER_END.pack(), shape);
            let group = self.by_step.get(&either).copied().unwrap_or_else(|| self.add(object, above, via));
            *self.by_step.entry(either).or_insert(group)
        } else {
            self.add(object, above, via)
        };
        self.by_step.insert(Step(above, via.pack(), shape), group);
        group
    }

    /// The group further up that a step from `parent` comes round to.
    fn run(&self, parent: usize, via: Via, object: ObjectId, is_two_way: bool) -> Option<usize> {
        let (heap, list) = (self.heap, &self.groups.list);
        let habit = heap.habit(object);
        let is_link = habit.role == Role::Plain && (habit.own || is_two_way);
        if is_link && heap.type_id(list[parent].example) == heap.type_id(object) {
            return Some(parent);
        }
        // Lists within the items of lists are no run, so an item's step counts only if its holder's repeats too.
        let step = |group: usize| (list[group].via, self.shape(list[group].example));
        let holders_agree = |above: usize| match via {
            ITEM => step(above) == step(parent),
            _ => step(above).1 == step(parent).1,
        };
        let repeats = |&group: &usize| {
            step(group) == (via, self.shape(object)) && list[group].parent().is_some_and(holders_agree)
        };
        self.groups.upward(parent).take(MAX_PERIOD).find(repeats)
    }

    fn add(&mut self, example: ObjectId, above: Above, via: Via) -> u32 {
        let (type_name, habit) = (self.heap.type_of(example).name, self.heap.habit(example));
        let (count, bytes, widest, holders) = (0, 0, 0, 0);
        self.groups.list.push(ChainGroup {
            above,
            via,
            type_name,
            habit,
            count,
            bytes,
            references: 0,
            example,
            is_run: false,
            widest,
            holders,
        });
        self.streaks.push(Streak { holder: NONE, length: 0 });
        self.streaks.len() as u32 - 1
    }

    #[inline]
    fn join(&mut self, object: ObjectId, group: u32, holder: ObjectId, is_code: bool) {
        let heap = self.heap;
        self.work += 1;
        self.groups.group_of.set(object, group);
        if !is_code && heap.habit(object).role != Role::Code {
            let joined = &mut self.groups.list[(group & !INNER) as usize];
            joined.bytes += heap.own_bytes(object);
            joined.references += references(heap, object);
        }
        if let Some(edges) = self.rest_on_chains(heap.edges_of(object)) {
            let (dictionary_values, is_code) =
                (dictionary_values(heap, object), is_code || heap.habit(object).role == Role::Code);
            self.stack.push(Frame { edges, group, holder, object, dictionary_values, is_code });
        }
    }
}
