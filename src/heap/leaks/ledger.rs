//! How many members and bytes each group of the last heap had in every heap.

use hashbrown::HashMap;

use super::matching::{Grouped, Matcher};
use super::weigh::CROWD;
use crate::base::error::Result;
use crate::base::memory;
use crate::base::names::NameId;
use crate::base::steps::{Pace, in_chunks};
use crate::heap::{Above, Age, ChainGroup, Heap, ObjectId, Role};

/// An array below this size is not asked how full it is.
const BUFFER_BYTES: u64 = 4 << 10;

/// What the matching of one group takes.
const MATCH_BYTES: u64 = 160;

#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    pub count: i64,
    pub bytes: i64,
    /// Of `bytes`, the room that a buffer has left.
    pub spare_bytes: i64,
    pub references: i64,
}

impl Entry {
    pub fn add(&mut self, other: Self) {
        self.count += other.count;
        self.bytes += other.bytes;
        self.spare_bytes += other.spare_bytes;
        self.references += other.references;
    }
}

pub(super) struct Ledger {
    /// By heap, oldest first, and then by group. With one heap, or chosen objects, the first is all zeros.
    columns: Vec<Vec<Entry>>,
    /// By group: a member that is new, or chosen, where the group's own example is not.
    examples: HashMap<usize, ObjectId>,
    /// By group, where ids last: the members that were born after the first heap and have outlived an interval.
    /// In a sampled heap, the samples.
    pub survivors: Vec<u32>,
    /// Where ids last, for each of the last two intervals and by group: the members at its end that were born in it.
    pub lately_born: Option<[Vec<u32>; 2]>,
}

fn entry(heap: &Heap, group: &ChainGroup) -> Entry {
    let is_buffer = group.habit.role == Role::Array && group.count < CROWD && group.bytes >= BUFFER_BYTES;
    let spare_bytes = || {
        let holder = heap.link_source(heap.paths()?.link(group.example)?)?;
        let (fill, length) = (heap.values.as_ref()?.fill(heap, holder)?, heap.length(group.example)?);
        Some((heap.shallow_bytes(group.example).checked_div(length)? * length.checked_sub(fill)?) as i64)
    };
    let count = heap.scaled(heap.type_id(group.example), group.count) as i64;
    Entry {
        count,
        bytes: group.bytes as i64,
        references: group.references.into(),
        spare_bytes: is_buffer.then(spare_bytes).flatten().unwrap_or(0),
    }
}

fn last_id(heap: &Heap) -> u64 {
    if let Some(Age::LastId(id)) = heap.info.age { id } else { u64::MAX }
}

/// The members of an earlier heap that have an id above `id`, by the one of `count` groups that theirs `matches`.
async fn born_since(earlier: Grouped<'_>, id: u64, matches: &[Option<usize>], count: usize, pace: &Pace) -> Vec<u32> {
    let (Grouped { heap, groups }, mut born) = (earlier, vec![0; count]);
    in_chunks(heap.node_count(), pace, &mut |range| {
        let young = range.map(|object| ObjectId(object as u32)).filter(|&object| heap.id(object) > id);
        young.filter_map(|object| matches[groups.member_of(object)?]).for_each(|group| born[group] += 1);
    })
    .await;
    born
}

impl Ledger {
    pub fn of_one(last: Grouped) -> Self {
        let now: Vec<_> = last.groups.list.iter().map(|group| entry(last.heap, group)).collect();
        let mut survivors = vec![0; now.len()];
        let samples = last.heap.samples.ones().filter_map(|sample| last.groups.around(ObjectId(sample as u32)));
        samples.for_each(|group| survivors[group] += 1);
        Self {
            columns: vec![vec![Entry::default(); now.len()], now],
            examples: HashMap::new(),
            survivors,
            lately_born: None,
        }
    }

    /// Machinery adds its bytes, but is not counted.
    pub fn of_objects(Grouped { heap, groups }: Grouped, objects: &[ObjectId]) -> Self {
        let zeros = vec![Entry::default(); groups.list.len()];
        let (mut now, mut examples) = (zeros.clone(), HashMap::new());
        for (&object, group) in objects.iter().filter_map(|object| Some((object, groups.around(*object)?))) {
            now[group].count += i64::from(groups.member_of(object).is_some());
            now[group].bytes += heap.own_bytes(object) as i64;
            let rank = |&object: &ObjectId| (groups.member_of(object).is_some(), heap.weight(object));
            let example = examples.entry(group).or_insert(object);
            *example = std::cmp::max_by_key(object, *example, rank);
        }
        Self { columns: vec![zeros, now], examples, survivors: vec![0; groups.list.len()], lately_born: None }
    }

    pub async fn of_growth(earlier: &[Grouped<'_>], last: Grouped<'_>, pace: &Pace) -> Result<Self> {
        let (list, heaps) = (&last.groups.list, earlier.len() as u64 + 1);
        memory::need(list.len() as u64 * (MATCH_BYTES + heaps * size_of::<Entry>() as u64))?;
        let mut ids_last = true;
        for other in earlier {
            ids_last = ids_last && last.heap.keeps_ids_of(other.heap, &pace.part(0.0, 0.0)).await;
        }
        let (mut ledger, matcher) = (Self::of_one(last), Matcher::new(last, &pace.part(0.0, 0.1)).await);
        let mut by_shape: HashMap<NameId, i64> = HashMap::new();
        let mut born_before = None;
        ledger.columns.remove(0);
        for (index, &other) in earlier.iter().enumerate() {
            let share = |index: usize| 0.1 + 0.8 * index as f64 / earlier.len() as f64;
            let matches = matcher.matches(other, ids_last, &pace.part(share(index), share(index + 1))).await;
            let mut column = vec![Entry::default(); list.len()];
            for (at, group) in other.groups.list.iter().enumerate() {
                if let Some(now) = matches.groups[at].map(|now| &mut column[now]) {
                    now.add(entry(other.heap, group));
                }
                if let Some(shape) =
                    matches.shapes[at].filter(|_| index == 0 && !ids_last && is_live(other.heap, group))
                {
                    *by_shape.entry(shape).or_default() -= group.count as i64;
                }
            }
            ledger.columns.insert(index, column);
            if ids_last && index > 0 && index + 1 == earlier.len() {
                let (since, pace) = (last_id(earlier[index - 1].heap), pace.part(0.9, 0.9));
                born_before = Some(born_since(other, since, &matches.groups, list.len(), &pace).await);
            }
        }

        let born = ledger.find_newcomers(earlier, last, ids_last, &pace.part(0.9, 1.0)).await;
        let born_last = || born.iter().zip(&ledger.survivors).map(|(born, survivors)| born - survivors).collect();
        ledger.lately_born = born_before.map(|before| [before, born_last()]);
        for (at, group) in list.iter().enumerate().filter(|(_, group)| !ids_last && is_live(last.heap, group)) {
            *by_shape.entry(last.shape(at)).or_default() += group.count as i64;
        }
        // Objects that were there before and have only come by another chain are no growth.
        for group in 0..list.len() {
            let new =
                if ids_last { born[group].into() } else { by_shape.get(&last.shape(group)).copied().unwrap_or(0) };
            let gained = list[group].count as i64 - ledger.first(group).count;
            if gained > 0 && 2 * new < gained {
                let now = ledger.now(group);
                ledger.columns.iter_mut().for_each(|column| column[group] = now);
            }
        }
        Ok(ledger)
    }

    /// By group, how many members are younger than the first heap, as far as ids or times of allocation tell.
    async fn find_newcomers(
        &mut self,
        earlier: &[Grouped<'_>],
        last: Grouped<'_>,
        ids_last: bool,
        pace: &Pace,
    ) -> Vec<u32> {
        let (Grouped { heap, groups }, first) = (last, earlier[0].heap);
        let (first_id, outlived_id) = (last_id(first), last_id(earlier[earlier.len() - 1].heap));
        let first_ns =
            first.info.time_ns.filter(|_| first.info.file == heap.info.file && !heap.allocations().is_empty());
        let is_new = |object: ObjectId| match ids_last {
            true => heap.id(object) > first_id,
            false => heap.allocation(object).is_some_and(|made| Some(made.time_ns) > first_ns),
        };
        let mut born = vec![0u32; groups.list.len()];
        in_chunks(if ids_last || first_ns.is_some() { heap.node_count() } else { 0 }, pace, &mut |range| {
            for object in range.map(|object| ObjectId(object as u32)).filter(|&object| is_new(object)) {
                let Some(group) = groups.member_of(object) else { continue };
                born[group] += 1;
                self.survivors[group] += u32::from(ids_last && heap.id(object) <= outlived_id);
                if born[group].is_power_of_two() && !is_new(groups.list[group].example) {
                    self.examples.insert(group, object);
                }
            }
        })
        .await;
        born
    }

    pub fn heaps(&self) -> usize {
        self.columns.len()
    }

    pub fn series(&self, group: usize) -> impl Iterator<Item = Entry> + Clone {
        self.columns.iter().map(move |column| column[group])
    }

    pub fn first(&self, group: usize) -> Entry {
        self.columns[0][group]
    }

    pub fn now(&self, group: usize) -> Entry {
        self.columns[self.columns.len() - 1][group]
    }

    pub fn more(&self, group: usize) -> i64 {
        self.now(group).count - self.first(group).count
    }

    pub fn example(&self, last: Grouped, group: usize) -> ObjectId {
        self.examples.get(&group).copied().unwrap_or(last.groups.list[group].example)
    }
}

/// Where the file lacks chains, an object without one may be alive.
pub(super) fn is_live(heap: &Heap, group: &ChainGroup) -> bool {
    group.above != Above::Nothing || !heap.has_all_chains()
}
