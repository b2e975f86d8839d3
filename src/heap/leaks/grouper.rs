//! Which [`ChainGroup`] a step of a chain leads to, and the tally of each group's members.

use hashbrown::{HashMap, HashSet};

use super::membership::{Membership, NARROW_GROUPS};
use super::shapes::{Shapes, is_linked_both_ways};
use crate::base::memory;
use crate::base::names::NameId;
use crate::heap::model::column::{NONE, fitting};
use crate::heap::{Above, ChainGroup, ChainGroups, Heap, ObjectId, Role, Via};

/// Past this many, an object that would start a new group is counted with its holder, unless that holder is big.
const PLENTY_OF_GROUPS: usize = 1 << 17;
const MAX_GROUPS: usize = 1 << 19;
const BIG_HOLDER_BYTES: u64 = 64 << 10;

/// A group, its entry, and what is later measured of it, in tables that double.
const GROUP_BYTES: u64 = 400;

/// The longest cycle of steps that is recognised as a run.
const MAX_PERIOD: usize = 8;

/// So many members of each group are gone through at once, which shows whether it is part of a run.
const PROBED_MEMBERS: u64 = 256;

/// Set on a step that leads from a run back into it.
pub(super) const ONWARD: u32 = 1 << 30;

/// Stands for either end of a doubly linked list. No edge has a frame as its via.
pub(super) const EITHER_END: Via = Via::Frame(0);

pub(super) const ITEM: Via = Via::Element(0);

/// The members that a group has had in a row from one holder. The walk is depth first, so they come together.
#[derive(Clone, Copy)]
struct Streak {
    holder: u32,
    length: u32,
    /// Members lead on to a run at or above their group, whose streak then has to stay that of their holder.
    is_in_cycle: bool,
}

/// From a group or a root, by a packed via, to a shape.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Step(Above, u32, NameId);

pub(super) struct Grouper<'a> {
    heap: &'a Heap,
    pub groups: ChainGroups,
    streaks: Vec<Streak>,
    by_step: HashMap<Step, u32>,
    max_groups: usize,
}

impl<'a> Grouper<'a> {
    pub fn new(heap: &'a Heap, group_of: Membership) -> Self {
        let can_widen = matches!(group_of, Membership::Sparse(_)) || memory::need(2 * heap.node_count() as u64).is_ok();
        let groups =
            ChainGroups { list: Vec::new(), group_of, shapes: Shapes::new(heap), shared_roots: HashSet::new() };
        // One more takes what finds no room.
        let max_groups = fitting(GROUP_BYTES).min(if can_widen { MAX_GROUPS } else { NARROW_GROUPS - 1 });
        Self { heap, groups, streaks: Vec::new(), by_step: HashMap::new(), max_groups }
    }

    #[inline]
    pub fn shape(&self, object: ObjectId) -> NameId {
        self.groups.shapes.of(self.heap.type_id(object))
    }

    /// The same for every object of this shape, perhaps with [`ONWARD`]. `None` if there is no room for another group,
    /// so that the object has to count with the group above.
    pub fn group_for(&mut self, object: ObjectId, above: Above, via: Via) -> Option<u32> {
        let step = Step(above, via.pack(), self.shape(object));
        self.by_step.get(&step).copied().or_else(|| self.take_new_step(object, above, via))
    }

    /// `holder` is any number that tells one holder from the next. Answers whether what the object holds may come later.
    #[inline(always)]
    pub fn count(&mut self, object: ObjectId, found: u32, holder: u32) -> bool {
        let index = (found & !ONWARD) as usize;
        let (group, streak) = (&mut self.groups.list[index], &mut self.streaks[index]);
        if found & ONWARD == 0 && streak.holder != holder {
            (streak.holder, streak.length, group.holders) = (holder, 0, group.holders + 1);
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
        group.count > PROBED_MEMBERS && !streak.is_in_cycle
    }

    /// Before what a member holds comes, out of its turn. Should a run start there after all, it is one holder's.
    #[inline(always)]
    pub fn resume(&mut self, group: u32) {
        if self.groups.list[group as usize].holders > 1 {
            self.streaks[group as usize].length = 1;
        }
    }

    /// The group for a step that has not been met yet: that of a run, or a new one.
    #[cold]
    fn take_new_step(&mut self, object: ObjectId, above: Above, via: Via) -> Option<u32> {
        let (heap, list) = (self.heap, &self.groups.list);
        let parent = if let Above::Group(parent) = above { Some(parent as usize) } else { None };
        let is_big = |group: &ChainGroup| group.bytes.max(heap.kept_bytes(group.example)) >= BIG_HOLDER_BYTES;
        let is_full = list.len() >= self.max_groups;
        if parent.is_some_and(|at| is_full || list.len() >= PLENTY_OF_GROUPS && !is_big(&list[at])) {
            return None;
        }
        if is_full {
            // What has no holder to be counted with shares one last group.
            let rest = Step(Above::Nothing, Via::Frame(0).pack(), NameId::EMPTY);
            let group = self.by_step.get(&rest).copied().unwrap_or_else(|| self.add(object, Above::Nothing, Via::None));
            return Some(*self.by_step.entry(rest).or_insert(group));
        }
        let (shape, is_two_way) = (self.shape(object), is_linked_both_ways(heap, object));
        let group = if let Some(run) = parent.and_then(|parent| self.run(parent, via, object, is_two_way)) {
            self.groups.list[run].is_run = true;
            let cycle = self.groups.upward(parent.unwrap_or(run)).take_while(|&group| group >= run);
            cycle.for_each(|group| self.streaks[group].is_in_cycle = true);
            run as u32 | ONWARD
        } else if is_two_way && parent.is_some() && heap.habit(object).role == Role::Plain {
            let either = Step(above, EITHER_END.pack(), shape);
            let group = self.by_step.get(&either).copied().unwrap_or_else(|| self.add(object, above, via));
            *self.by_step.entry(either).or_insert(group)
        } else {
            self.add(object, above, via)
        };
        self.by_step.insert(Step(above, via.pack(), shape), group);
        Some(group)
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
        self.streaks.push(Streak { holder: NONE, length: 0, is_in_cycle: false });
        self.streaks.len() as u32 - 1
    }
}
