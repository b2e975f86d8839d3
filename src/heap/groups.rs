//! Objects grouped by the way they are held: the tree of all chains, with equal steps merged.
//!
//! Two objects are in one group if their holders are, and they have the same type and field. Array indexes and map keys
//! do not count, the machinery of a collection belongs to the collection's group, and a run such as `next → next` stays
//! in one group. A class object starts a tree of its own, because the way to it differs from dump to dump.

use std::ops::Range;

use hashbrown::HashMap;

use super::column::{CHUNK, NONE, ObjectMap, in_chunks};
use super::habits::{is_dictionary, is_inner};
use super::{Habit, Heap, Label, Link, ObjectId, Paths, Role, RootId};
use crate::names::NameId;
use crate::steps::Pace;

/// Past this many, an object that would start a new group is counted with its holder, unless that holder is big.
const PLENTY_OF_GROUPS: usize = 1 << 17;
const MAX_GROUPS: usize = 1 << 19;
const BIG_HOLDER_BYTES: u64 = 64 << 10;

/// The longest cycle of steps that is recognised as a run.
pub(super) const MAX_PERIOD: usize = 4;

/// Set on the group of an object that is only machinery of its members.
const INNER: u32 = 1 << 31;

/// What holds the members of a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Above {
    Group(u32),
    /// The first root of its kind and label.
    Root(RootId),
    /// The members are class objects, however they are reached.
    Anything,
    /// They have no chain.
    Nothing,
}

#[derive(Clone, Debug)]
pub struct Group {
    pub above: Above,
    /// Every element counts as element 0.
    pub via: Label,
    pub type_name: NameId,
    pub habit: Habit,
    pub count: u64,
    /// Of the members and their machinery.
    pub bytes: u64,
    pub retained_bytes: Option<u64>,
    /// The heaviest member.
    pub example: ObjectId,
    /// Some members are held through others.
    pub is_run: bool,
}

impl Group {
    pub fn parent(&self) -> Option<usize> {
        if let Above::Group(parent) = self.above { Some(parent as usize) } else { None }
    }
}

pub struct Groups {
    /// Parents come before their children.
    list: Vec<Group>,
    group_of: ObjectMap,
}

impl Groups {
    pub(super) async fn of_all(heap: &Heap, paths: &Paths, pace: &Pace) -> Self {
        Self::covering(heap, paths, None, pace).await
    }

    async fn covering(heap: &Heap, paths: &Paths, targets: Option<&[ObjectId]>, pace: &Pace) -> Self {
        let is_dense = targets.is_none();
        let group_of =
            if is_dense { ObjectMap::Dense(vec![NONE; heap.node_count()]) } else { ObjectMap::Sparse(HashMap::new()) };
        let groups = Self { list: Vec::new(), group_of };
        let mut grouper = Grouper { heap, paths, groups, by_step: HashMap::new(), stack: Vec::new(), work: 0 };
        let mut first_roots = HashMap::new();
        let roots = heap
            .roots
            .iter()
            .zip(0..)
            .map(|(root, id)| *first_roots.entry((root.kind, &root.label)).or_insert(RootId(id)));
        let roots: Vec<RootId> = roots.collect();
        for (index, hold) in heap.holds.iter().enumerate() {
            if paths.link(hold.object) == Some(heap.hold_link(index)) {
                let via = if hold.label.field().is_some() || matches!(hold.label, Label::Offset(_)) {
                    hold.label
                } else {
                    Label::None
                };
                grouper.place(hold.object, Above::Root(roots[hold.root.0 as usize]), via);
                while grouper.advance() {
                    pace.pause(0.7 * grouper.work as f64 / (heap.edge_count() + heap.node_count()) as f64).await;
                }
            }
        }
        in_chunks(targets.map_or(heap.node_count(), <[_]>::len), &pace.part(0.7, 0.75), &mut |range| {
            for object in range.map(|index| targets.map_or(ObjectId(index as u32), |targets| targets[index])) {
                if paths.link(object).is_none() && heap.is_counted(object) {
                    grouper.place(object, Above::Nothing, Label::None);
                }
            }
        })
        .await;
        let mut groups = grouper.groups;
        if let Some(dominators) = heap.dominators().filter(|_| is_dense) {
            let retained = dominators
                .retained_by_class(groups.list.len(), &|object| groups.member_of(object), &pace.part(0.75, 1.0))
                .await;
            groups.list.iter_mut().zip(retained).for_each(|(group, bytes)| group.retained_bytes = Some(bytes));
        }
        groups
    }

    /// The groups of the chains that a search has found for `targets`.
    pub async fn of_some(heap: &Heap, paths: &Paths, targets: &[ObjectId], pace: &Pace) -> Self {
        Self::covering(heap, paths, Some(targets), pace).await
    }

    pub fn list(&self) -> &[Group] {
        &self.list
    }

    /// The group of an object, or of the collection or closure whose machinery it is.
    #[inline]
    pub fn around(&self, object: ObjectId) -> Option<usize> {
        self.group_of.get(object).map(|group| (group & !INNER) as usize)
    }

    /// `None` for machinery.
    #[inline]
    pub fn member_of(&self, object: ObjectId) -> Option<usize> {
        self.group_of.get(object).filter(|group| group & INNER == 0).map(|group| group as usize)
    }

    /// Adds the value of each group to those above it.
    pub fn total_upward(&self, mut values: Vec<i64>) -> Vec<i64> {
        for (index, group) in self.list.iter().enumerate().rev() {
            if let Some(parent) = group.parent() {
                values[parent] += values[index];
            }
        }
        values
    }

    /// For each group, the group of another heap that is held in the same way. Only names are compared.
    pub fn match_with(&self, heap: &Heap, other: &Self, other_heap: &Heap) -> Vec<Option<usize>> {
        let by_step: HashMap<_, usize> = other
            .list
            .iter()
            .enumerate()
            .map(|(index, group)| (step_by_name(other_heap, group, group.parent()), index))
            .collect();
        let mut matches: Vec<Option<usize>> = Vec::with_capacity(self.list.len());
        for group in &self.list {
            let found = match group.parent().map(|parent| matches[parent]) {
                Some(None) => None,
                parent => by_step.get(&step_by_name(heap, group, parent.flatten())).copied(),
            };
            matches.push(found);
        }
        matches
    }
}

type StepByName<'a> = (Option<usize>, Option<&'a str>, Result<(&'a str, &'a str), Label>, &'a str);

fn step_by_name<'a>(heap: &'a Heap, group: &Group, parent: Option<usize>) -> StepByName<'a> {
    let root = match group.above {
        Above::Root(root) => Some(heap.root(root).label.as_str()),
        Above::Nothing => Some(""),
        Above::Group(_) | Above::Anything => None,
    };
    (parent, root, group.via.field().map(|field| heap.field(field)).ok_or(group.via), heap.name(group.type_name))
}

/// An object whose edges are being gone through.
struct Frame {
    edges: Range<u32>,
    /// With the `INNER` bit.
    group: u32,
    role: Role,
    is_dictionary: bool,
}

struct Grouper<'a> {
    heap: &'a Heap,
    paths: &'a Paths,
    groups: Groups,
    by_step: HashMap<(Above, u32, NameId), u32>,
    stack: Vec<Frame>,
    work: usize,
}

impl Grouper<'_> {
    /// Answers whether there is more to do after a pause.
    fn advance(&mut self) -> bool {
        let heap = self.heap;
        while let Some(frame) = self.stack.last_mut() {
            let (next, Frame { group, role, is_dictionary, .. }) = (frame.edges.next(), &*frame);
            let (group, role, is_dictionary) = (*group, *role, *is_dictionary);
            // Popped before its last edge is followed, so that a long list needs no stack.
            if frame.edges.is_empty() {
                self.stack.pop();
            }
            if let Some(edge) = next.filter(|&edge| self.paths.link(heap.edge(edge).target()) == Some(Link(edge))) {
                let (object, label) = (heap.edge(edge).target(), heap.label(edge));
                let via = match label {
                    Label::Variable(_) => label,
                    Label::Pair(_) => Label::Pair(0),
                    Label::Element(_) => Label::Element(0),
                    _ if group & INNER != 0 || is_dictionary || role == Role::Array => Label::Element(0),
                    _ => label,
                };
                match heap.habit(object).role {
                    Role::Class => self.place(object, Above::Anything, Label::None),
                    held if is_inner(role, label, held) => self.join(object, group | INNER),
                    _ => self.place(object, Above::Group(group & !INNER), via),
                }
            }
            self.work += 1;
            if self.work.is_multiple_of(CHUNK) {
                return true;
            }
        }
        false
    }

    fn place(&mut self, object: ObjectId, above: Above, via: Label) {
        let of = *self.heap.type_of(object);
        let step = (above, via.pack(), of.name);
        if let Some(&group) = self.by_step.get(&step) {
            return self.join(object, group);
        }
        let list = &mut self.groups.list;
        let parent = if let Above::Group(parent) = above { Some(parent as usize) } else { None };
        let is_big = |group: &Group| group.bytes.max(self.heap.kept_bytes(group.example)) >= BIG_HOLDER_BYTES;
        let has_room = |parent: usize| list.len() < if is_big(&list[parent]) { MAX_GROUPS } else { PLENTY_OF_GROUPS };
        if let Some(parent) = parent.filter(|&parent| !has_room(parent)) {
            return self.join(object, parent as u32 | INNER);
        }
        let repeats = |&index: &usize| {
            list[index].type_name == of.name && (list[index].via == via || of.habit.own && Some(index) == parent)
        };
        let run = std::iter::successors(parent, |&index| list[index].parent()).take(MAX_PERIOD).find(repeats);
        let group = run.unwrap_or(list.len());
        match run {
            Some(run) => list[run].is_run = true,
            None => list.push(Group {
                above,
                via,
                type_name: of.name,
                habit: of.habit,
                count: 0,
                bytes: 0,
                retained_bytes: None,
                example: object,
                is_run: false,
            }),
        }
        self.by_step.insert(step, group as u32);
        self.join(object, group as u32);
    }

    #[inline]
    fn join(&mut self, object: ObjectId, group: u32) {
        let heap = self.heap;
        self.groups.group_of.set(object, group);
        let joined = &mut self.groups.list[(group & !INNER) as usize];
        joined.bytes += heap.own_bytes(object);
        if group & INNER == 0 {
            joined.count += 1;
            if heap.weight(object) > heap.weight(joined.example) {
                joined.example = object;
            }
        }
        let (edges, role) = (heap.edges_of(object), heap.habit(object).role);
        if !edges.is_empty() && joined.above != Above::Nothing {
            let is_dictionary = is_dictionary(heap, object);
            self.stack.push(Frame { edges, group, role, is_dictionary });
        }
    }
}
