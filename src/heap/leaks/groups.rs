//! Objects grouped by the way they are held: the tree of all chains, with equal steps merged.
//!
//! Two objects are in one group if their holders are, and they have the same type and field. Array indexes and map keys
//! do not count, the machinery of a collection belongs to the collection's group, and a run such as `next → next` stays
//! in one group. A class object starts a tree of its own, because the way to it differs from dump to dump.

use super::grouper::{INNER, group_objects};
use crate::base::names::NameId;
use crate::base::steps::Pace;
use crate::heap::model::column::ObjectMap;
use crate::heap::{Habit, Heap, ObjectId, Paths, RootId, Via};

/// How far the dominators of an example are climbed through machinery.
const MAX_CLIMB: usize = 64;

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
pub struct ChainGroup {
    pub above: Above,
    /// Every element counts as element 0.
    pub via: Via,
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
    /// The earlier group that keeps the members alive. That is its parent, unless the chain merely passes through it,
    /// as it does through one of many timers to the module that they all refer to.
    pub owner: Option<usize>,
}

impl ChainGroup {
    pub fn parent(&self) -> Option<usize> {
        if let Above::Group(parent) = self.above { Some(parent as usize) } else { None }
    }
}

pub struct ChainGroups {
    /// Parents come before their children.
    pub(super) list: Vec<ChainGroup>,
    pub(super) group_of: ObjectMap,
}

impl ChainGroups {
    pub(in crate::heap) async fn of_all(heap: &Heap, paths: &Paths, pace: &Pace) -> Self {
        let mut groups = group_objects(heap, paths, None, &pace.part(0.0, 0.75)).await;
        let Some(dominators) = heap.dominators() else { return groups };
        let (count, pace) = (groups.list.len(), pace.part(0.75, 1.0));
        let retained = dominators.retained_by_class(count, |object| groups.member_of(object), &pace).await;
        for (index, bytes) in retained.into_iter().enumerate() {
            (groups.list[index].owner, groups.list[index].retained_bytes) =
                (groups.find_owner(heap, index), Some(bytes));
        }
        groups
    }

    /// The groups of the chains that a search has found for `targets`.
    pub async fn of_some(heap: &Heap, paths: &Paths, targets: &[ObjectId], pace: &Pace) -> Self {
        group_objects(heap, paths, Some(targets), pace).await
    }

    /// The heaviest member stands for all.
    fn find_owner(&self, heap: &Heap, index: usize) -> Option<usize> {
        let (parent, mut object) = (self.list[index].parent()?, self.list[index].example);
        for _ in 0..MAX_CLIMB {
            object = heap.dominator(object)?;
            if let Some(owner) = self.member_of(object).filter(|&owner| owner < index) {
                return Some(owner);
            }
        }
        Some(parent)
    }

    pub fn list(&self) -> &[ChainGroup] {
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

    /// Adds the value of each group to its owners.
    pub fn total_upward(&self, mut values: Vec<i64>) -> Vec<i64> {
        for (index, group) in self.list.iter().enumerate().rev() {
            if let Some(owner) = group.owner {
                values[owner] += values[index];
            }
        }
        values
    }
}
