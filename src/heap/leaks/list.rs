//! The list of likely leaks: flagged objects, then the suspects, or whole types where chains did not fit.

use super::suspects::{Measure, Suspect, TIER, flagged, suspects};
use crate::base::steps::Pace;
use crate::heap::model::column::fitting;
use crate::heap::{ChainGroups, Heap, ObjectId, Reach, Role, TypeTotals, by_weight, heaviest_first};

/// Which objects are looked at.
#[derive(Clone, Copy)]
pub enum Population<'a> {
    Whole,
    /// What has been added since this earlier heap.
    Since(&'a Heap),
    Objects(&'a [ObjectId]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LeakMembers {
    Group(usize),
    /// The backing stores and entries of a group's collections.
    Machinery(usize),
    Flagged(usize),
    /// All of the example's type.
    Type,
}

#[derive(Clone, Copy, Debug)]
pub struct Growth {
    pub count: i64,
    pub bytes: i64,
}

#[derive(Clone, Debug)]
pub struct Leak {
    pub members: LeakMembers,
    pub example: ObjectId,
    pub count: u64,
    pub bytes: u64,
    /// Otherwise `bytes` are those whose chain runs through the members.
    pub is_retained: bool,
    pub growth: Option<Growth>,
}

impl Leak {
    fn ranked_bytes(&self) -> i64 {
        self.growth.map_or(self.bytes as i64, |growth| growth.bytes)
    }
}

/// Likeliest first.
pub async fn find_leaks(heap: &Heap, population: Population<'_>, pace: &Pace) -> Vec<Leak> {
    let Some(groups) = heap.groups(&pace.part(0.0, 0.5)).await else { return by_type(heap, population) };
    let whole = Measure::of_heap(groups);
    let growth = match population {
        Population::Whole => None,
        Population::Objects(objects) => return among(heap, groups, objects),
        Population::Since(base) => match base.groups(&pace.part(0.5, 1.0)).await {
            Some(base_groups) => Some(Measure::of_growth(heap, groups, base, base_groups)),
            None => return by_type(heap, population),
        },
    };
    pace.pause(1.0).await;
    let bytes = whole.bytes_by_group(groups);
    let grown_bytes = growth.as_ref().map(|growth| growth.gains_by_group(groups));
    let leak = |group: usize| Leak {
        members: LeakMembers::Group(group),
        example: groups.list()[group].example,
        count: groups.list()[group].count,
        bytes: bytes[group] as u64,
        is_retained: whole.retained.is_some(),
        growth: growth
            .as_ref()
            .zip(grown_bytes.as_ref())
            .map(|(growth, bytes)| Growth { count: growth.counts[group], bytes: bytes[group] }),
    };

    let mut marked = Vec::new();
    for (group, objects) in flagged(heap, groups) {
        let (all, members) = (leak(group), LeakMembers::Flagged(group));
        let is_whole_group = objects.len() as u64 == all.count && groups.member_of(objects[0]).is_some();
        let bytes = if is_whole_group { all.bytes } else { heap.kept_together(&objects) };
        if all.growth.is_none_or(|growth| growth.count > 0) {
            marked.push(Leak { members, example: objects[0], count: objects.len() as u64, bytes, ..all });
        }
    }
    let mut leaks = by_weight(&marked, Leak::ranked_bytes);

    let mut is_told = vec![false; groups.list().len()];
    for leak in &marked {
        if let LeakMembers::Flagged(group) = leak.members {
            is_told[group] = leak.count >= groups.list()[group].count;
        }
    }
    for (index, group) in groups.list().iter().enumerate() {
        is_told[index] |= group.owner.is_some_and(|owner| is_told[owner]);
    }
    let suspects = suspects(heap, groups, growth.as_ref().unwrap_or(&whole), heap.info.sampled);
    leaks.extend(suspects.into_iter().filter(|suspect| !is_told[suspect.group]).map(|suspect| leak(suspect.group)));
    leaks
}

fn among(heap: &Heap, groups: &ChainGroups, objects: &[ObjectId]) -> Vec<Leak> {
    let is_alive = |&object: &ObjectId| heap.reach(object) == Some(Reach::Strong) || !heap.has_all_chains();
    let objects: Vec<ObjectId> = objects.iter().copied().filter(is_alive).collect();
    let mut found = vec![(None, 0); groups.list().len()];
    for (object, group) in objects.iter().filter_map(|&object| Some((object, groups.around(object)?))) {
        let (example, count) = &mut found[group];
        let rank = |&object: &ObjectId| (groups.member_of(object).is_some(), heap.weight(object));
        (*example, *count) = ([object].into_iter().chain(*example).max_by_key(rank), *count + 1);
    }
    let leak = |Suspect { group, count, bytes }| {
        let (example, machinery_count) = found[group];
        Some(Leak {
            members: if count > 0 { LeakMembers::Group(group) } else { LeakMembers::Machinery(group) },
            example: example?,
            count: if count > 0 { count as u64 } else { machinery_count },
            bytes: bytes as u64,
            is_retained: false,
            growth: None,
        })
    };
    suspects(heap, groups, &Measure::of_objects(heap, groups, &objects), true).into_iter().filter_map(leak).collect()
}

/// The program's own types first, as long as they are numerous or growing.
fn by_type(heap: &Heap, population: Population) -> Vec<Leak> {
    let leak = |totals: &TypeTotals| {
        let growth = if let Population::Since(base) = population {
            let before = base.type_totals(heap.name(totals.name)).map(|before| before.tally).unwrap_or_default();
            let (count, bytes) = (totals.tally.count as i64, totals.tally.bytes as i64);
            Some(Growth { count: count - before.count as i64, bytes: bytes - before.bytes as i64 })
        } else {
            None
        };
        let (count, bytes, example) = (totals.tally.count, totals.tally.bytes, totals.largest?);
        Some(Leak { members: LeakMembers::Type, example, count, bytes, is_retained: false, growth })
    };
    let types = heap.census().types().collect::<Vec<_>>();
    let largest = heaviest_first(types.len(), &|at| types[at].tally.bytes as i64).into_iter();
    let mut leaks: Vec<Leak> =
        largest.filter_map(|at| leak(types[at])).take(fitting(4 * size_of::<Leak>() as u64)).collect();
    if let Population::Objects(objects) = population {
        let mut by_row = hashbrown::HashMap::new();
        leaks.clear();
        for &object in objects {
            let index = *by_row.entry(heap.row_of(object)).or_insert_with(|| {
                let members = LeakMembers::Type;
                leaks.push(Leak { members, example: object, count: 0, bytes: 0, is_retained: false, growth: None });
                leaks.len() - 1
            });
            (leaks[index].count, leaks[index].bytes) =
                (leaks[index].count + 1, leaks[index].bytes + heap.own_bytes(object));
        }
    }
    leaks.retain(|leak| leak.growth.is_none_or(|growth| growth.bytes > 0));
    by_weight(&leaks, |leak| {
        let habit = heap.habit(leak.example);
        let is_likely = habit.own && habit.role == Role::Plain && (leak.count > 1 || leak.growth.is_some());
        i64::from(is_likely) * TIER + leak.ranked_bytes()
    })
}
