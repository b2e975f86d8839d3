//! Objects grouped by the way they are held: the tree of all chains, with equal steps merged.
//!
//! Two objects are in one group if their holders are, and they have the same [shape](super::shapes) and field. The
//! machinery of a collection belongs to the collection's group, and a run such as `next → next` stays in one group. A
//! class object starts a tree of its own, because the way to it differs from dump to dump, unless it is one of many copies.

use hashbrown::HashSet;

use super::membership::{INNER, Membership};
use super::shapes::Shapes;
use super::walk::group_objects;
use crate::base::names::NameId;
use crate::base::steps::Pace;
use crate::heap::{Habit, Heap, ObjectId, Paths, RootId, RootKind, Via};

/// What holds the members of a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Above {
    Group(u32),
    /// The first root of its shape.
    Root(RootId),
    /// The members are class objects, however they are reached.
    Anything,
    /// They have no chain.
    Nothing,
}

#[derive(Clone, Debug)]
pub struct ChainGroup {
    pub above: Above,
    /// Every element counts as element 0. The value of a weak key has the field that holds the key.
    pub via: Via,
    /// That of the example.
    pub type_name: NameId,
    pub habit: Habit,
    pub count: u64,
    /// Of the members and their machinery, compiled code aside.
    pub bytes: u64,
    /// Those that they and their machinery make, whether on a chain or not.
    pub references: u32,
    /// A member from the later half of those that one holder has most of; of a run, its head.
    pub example: ObjectId,
    /// Some members are held through others.
    pub is_run: bool,
    /// The most members that one holder has.
    pub widest: u32,
    pub holders: u32,
}

impl ChainGroup {
    pub fn parent(&self) -> Option<usize> {
        if let Above::Group(parent) = self.above { Some(parent as usize) } else { None }
    }
}

pub struct ChainGroups {
    /// Parents come before their children.
    pub(super) list: Vec<ChainGroup>,
    pub(super) group_of: Membership,
    pub(super) shapes: Shapes,
    /// Roots that stand for those of other threads too.
    pub(super) shared_roots: HashSet<RootId>,
}

impl ChainGroups {
    pub(in crate::heap) async fn of_all(heap: &Heap, paths: &Paths, pace: &Pace) -> Self {
        group_objects(heap, paths, None, pace).await
    }

    /// The groups of the chains that a search has found for `targets`.
    pub async fn of_some(heap: &Heap, paths: &Paths, targets: &[ObjectId], pace: &Pace) -> Self {
        group_objects(heap, paths, Some(targets), pace).await
    }

    pub fn list(&self) -> &[ChainGroup] {
        &self.list
    }

    /// The group of an object, or of the collection or closure whose machinery it is.
    #[inline(always)]
    pub fn around(&self, object: ObjectId) -> Option<usize> {
        self.group_of.get(object).map(|group| (group & !INNER) as usize)
    }

    /// `None` for machinery.
    #[inline(always)]
    pub fn member_of(&self, object: ObjectId) -> Option<usize> {
        self.group_of.get(object).filter(|group| group & INNER == 0).map(|group| group as usize)
    }

    /// The label of an [`Above::Root`].
    pub fn root_label<'a>(&self, heap: &'a Heap, root: RootId) -> &'a str {
        match heap.root(root).kind {
            _ if !self.shared_roots.contains(&root) => &heap.root(root).label,
            RootKind::Thread => "threads",
            RootKind::ThreadStatic => "thread statics",
            RootKind::JniLocal => "JNI locals of threads",
            _ => "stacks of threads",
        }
    }

    /// A group and those above it.
    pub(super) fn upward(&self, group: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(group), |&group| self.list[group].parent())
    }

    /// The topmost group from which on a chain is about as numerous as `group`: the items that its members belong to.
    pub(super) fn items_above(&self, group: usize) -> usize {
        let is_alike =
            |&above: &usize| self.list[above].count > 1 && 2 * self.list[above].count >= self.list[group].count;
        self.upward(group).take_while(is_alike).last().unwrap_or(group)
    }
}
