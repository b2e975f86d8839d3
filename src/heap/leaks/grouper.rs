//! The walk down the tree of chains that puts each object into its [`ChainGroup`].

use std::ops::Range;

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;

use crate::base::names::NameId;
use crate::base::steps::{CHUNK, Pace, in_chunks};
use crate::heap::chains::fold::MAX_PERIOD;
use crate::heap::model::column::{NONE, ObjectMap, fitting};
use crate::heap::model::habits::{Type, is_dictionary, is_inner, is_linked_both_ways};
use crate::heap::{Above, ChainGroup, ChainGroups, Heap, ObjectId, Paths, Role, RootId, Via};

/// Past this many, an object that would start a new group is counted with its holder, unless that holder is big.
const PLENTY_OF_GROUPS: usize = 1 << 17;
const MAX_GROUPS: usize = 1 << 19;
/// A group, its entry, and what is later measured of it, in tables that double.
const GROUP_BYTES: u64 = 400;
const BIG_HOLDER_BYTES: u64 = 64 << 10;

/// Set on the group of an object that is only machinery of its members.
pub(super) const INNER: u32 = 1 << 31;

/// Stands for either end of a doubly linked list. No edge has a frame as its via.
const EITHER_END: Via = Via::Frame(0);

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
        on_chains: paths.links_on_chains(heap, &pace.part(0.0, 0.1)).await,
        groups: ChainGroups { list: Vec::new(), group_of },
        example_weights: Vec::new(),
        by_step: HashMap::new(),
        stack: Vec::new(),
        max_groups: fitting(GROUP_BYTES).min(MAX_GROUPS),
        work: 0,
    };
    let mut first_roots = HashMap::new();
    for (index, hold) in heap.holds.iter().enumerate() {
        if grouper.on_chains.contains(heap.hold_link(index).0 as usize) {
            let root = heap.root(hold.root);
            let root: RootId = *first_roots.entry((root.kind, &root.label)).or_insert(hold.root);
            let is_named = hold.via.field().is_some() || matches!(hold.via, Via::Offset(_));
            grouper.place(hold.object, Above::Root(root), if is_named { hold.via } else { Via::None });
            while grouper.advance() {
                pace.pause(0.1 + 0.8 * grouper.work as f64 / heap.node_count() as f64).await;
            }
        }
    }
    in_chunks(targets.map_or(heap.node_count(), <[_]>::len), &pace.part(0.9, 1.0), &mut |range| {
        for object in range.map(|index| targets.map_or(ObjectId(index as u32), |targets| targets[index])) {
            if paths.link(object).is_none() && heap.is_counted(object) {
                grouper.place(object, Above::Nothing, Via::None);
            }
        }
    })
    .await;
    grouper.groups
}

/// An object whose edges are being gone through.
struct Frame {
    /// The first is on a chain.
    edges: Range<u32>,
    /// With the `INNER` bit.
    group: u32,
    role: Role,
    is_dictionary: bool,
}

struct Grouper<'a> {
    heap: &'a Heap,
    /// By link.
    on_chains: FixedBitSet,
    groups: ChainGroups,
    example_weights: Vec<u64>,
    by_step: HashMap<(Above, u32, NameId), u32>,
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
            let Frame { edges: Range { start: edge, end }, group, role, is_dictionary } = frame;
            // A frame goes before its last edge is followed, so that a long list needs no stack.
            self.stack.extend(self.rest_on_chains(edge + 1..end).map(|edges| Frame { edges, ..frame }));
            let (object, via) = (heap.edge(edge).target(), heap.via(edge));
            let shape = match via {
                Via::Variable(_) => via,
                Via::Pair(_) => Via::Pair(0),
                Via::Element(_) => Via::Element(0),
                _ if group & INNER != 0 || is_dictionary || role == Role::Array => Via::Element(0),
                _ => via,
            };
            match heap.habit(object).role {
                Role::Class => self.place(object, Above::Anything, Via::None),
                held if is_inner(role, via, held) => self.join(object, group | INNER),
                _ => self.place(object, Above::Group(group & !INNER), shape),
            }
        }
    }

    /// From the first of these edges that is on a chain.
    #[inline]
    fn rest_on_chains(&self, edges: Range<u32>) -> Option<Range<u32>> {
        Some(edges.clone().find(|&edge| self.on_chains.contains(edge as usize))?..edges.end)
    }

    #[inline(always)]
    fn place(&mut self, object: ObjectId, above: Above, via: Via) {
        let step = (above, via.pack(), self.heap.type_of(object).name);
        let group = self.by_step.get(&step).copied().unwrap_or_else(|| self.take_new_step(object, above, via));
        self.join(object, group);
    }

    /// The group for a step that has not been met yet: that of a run, a new one, or for want of room its holder's.
    #[cold]
    fn take_new_step(&mut self, object: ObjectId, above: Above, via: Via) -> u32 {
        let (heap, list) = (self.heap, &mut self.groups.list);
        let (of, parent) =
            (*heap.type_of(object), if let Above::Group(parent) = above { Some(parent as usize) } else { None });
        let is_big = |group: &ChainGroup| group.bytes.max(heap.kept_bytes(group.example)) >= BIG_HOLDER_BYTES;
        let is_full = list.len() >= self.max_groups;
        if let Some(parent) =
            parent.filter(|&parent| is_full || list.len() >= PLENTY_OF_GROUPS && !is_big(&list[parent]))
        {
            return parent as u32 | INNER;
        }
        // What has no holder to be counted with shares one last group.
        let (above, via, of) =
            if is_full { (Above::Nothing, Via::None, Type { name: NameId::EMPTY, ..of }) } else { (above, via, of) };
        if let Some(&rest) = self.by_step.get(&(above, via.pack(), of.name)) {
            return rest;
        }
        let is_two_way = of.habit.role == Role::Plain && is_linked_both_ways(heap, object);
        let repeats = |&index: &usize| {
            let is_self_linked = (of.habit.own || is_two_way) && Some(index) == parent;
            list[index].type_name == of.name && (list[index].via == via || is_self_linked)
        };
        let run = std::iter::successors(parent, |&index| list[index].parent()).take(MAX_PERIOD).find(repeats);
        run.inspect(|&run| list[run].is_run = true);
        let mut group = run.unwrap_or(list.len()) as u32;
        if is_two_way && run.is_none() && parent.is_some() {
            group = *self.by_step.entry((above, EITHER_END.pack(), of.name)).or_insert(group);
        }
        if group as usize == list.len() {
            self.example_weights.push(0);
            list.push(ChainGroup {
                above,
                via,
                type_name: of.name,
                habit: of.habit,
                count: 0,
                bytes: 0,
                retained_bytes: None,
                example: object,
                is_run: false,
                owner: parent,
            });
        }
        self.by_step.insert((above, via.pack(), of.name), group);
        group
    }

    #[inline]
    fn join(&mut self, object: ObjectId, group: u32) {
        let (heap, index) = (self.heap, (group & !INNER) as usize);
        self.work += 1;
        self.groups.group_of.set(object, group);
        let joined = &mut self.groups.list[index];
        joined.bytes += heap.own_bytes(object);
        if group & INNER == 0 {
            joined.count += 1;
            let weight = heap.weight(object);
            if weight > self.example_weights[index] {
                (joined.example, self.example_weights[index]) = (object, weight);
            }
        }
        if let Some(edges) = self.rest_on_chains(heap.edges_of(object)) {
            self.stack.push(Frame {
                edges,
                group,
                role: heap.habit(object).role,
                is_dictionary: is_dictionary(heap, object),
            });
        }
    }
}
