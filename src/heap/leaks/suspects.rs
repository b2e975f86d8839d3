//! Which groups of objects to name as leaks, and in which order.
//!
//! The same rules serve one heap, the growth between two, and the objects made in a range of time: only the [`Measure`]
//! differs. On each chain they pick the topmost numerous group of the program's own; failing that, the topmost numerous
//! group; failing that, the holder of whatever is big. "Under" means owned by: see [`ChainGroup::owner`].

use crate::heap::{Above, ChainGroup, ChainGroups, Heap, ObjectId, Role, by_weight};

/// Below this count a group gives way to a far more numerous one that makes up most of it.
const MANY: i64 = 10;
const FAR_MORE: i64 = 5;

/// Shares of all bytes, as divisors.
const BIG_OBJECT: i64 = 100;
const NOTABLE_GROUP: i64 = 1000;
const NOTABLE_OWN_GROUP: i64 = 10_000;
const DOMINANT: i64 = 3;

/// Among likely rows, the bytes of the program's own types weigh so many times those of the runtime's.
const OWN_WEIGHT: i64 = 4;

/// More than any weighted size.
pub const TIER: i64 = 1 << 58;

/// By group, how many objects and bytes count, and what they retain.
pub struct Measure {
    pub counts: Vec<i64>,
    pub bytes: Vec<i64>,
    pub retained: Option<Vec<i64>>,
    /// The count from which a group is numerous.
    min_count: i64,
}

impl Measure {
    pub fn of_heap(groups: &ChainGroups) -> Self {
        let list = groups.list();
        Self {
            counts: list.iter().map(|group| group.count as i64).collect(),
            bytes: list.iter().map(|group| group.bytes as i64).collect(),
            retained: list.iter().map(|group| group.retained_bytes.map(|bytes| bytes as i64)).collect(),
            min_count: 2,
        }
    }

    pub fn of_growth(heap: &Heap, groups: &ChainGroups, base_heap: &Heap, base: &ChainGroups) -> Self {
        let mut measure = Self { min_count: 1, ..Self::of_heap(groups) };
        measure.retained = measure.retained.filter(|_| base_heap.dominators().is_some());
        let (live, live_before) = (groups.live_by_type(heap), base.live_by_type(base_heap));
        for (index, matched) in groups.match_with(heap, base, base_heap).into_iter().enumerate() {
            let group = &groups.list()[index];
            // A new chain to a type that has not grown is another way to objects that were there before.
            let before = matched.map(|matched| &base.list()[matched]).or_else(|| {
                let name = heap.name(group.type_name);
                let (now, before) = (live.get(name)?, live_before.get(name)?);
                (now.count <= before.count && now.bytes <= before.bytes).then_some(group)
            });
            if let Some(before) = before {
                measure.counts[index] -= before.count as i64;
                measure.bytes[index] -= before.bytes as i64;
                if let Some(retained) = &mut measure.retained {
                    retained[index] -= before.retained_bytes.unwrap_or(0) as i64;
                }
            }
        }
        measure
    }

    /// What the members of each group retain; without retained sizes, the bytes of all whose chain runs through them.
    pub fn bytes_by_group(&self, groups: &ChainGroups) -> Vec<i64> {
        self.retained.clone().unwrap_or_else(|| groups.total_upward(self.bytes.clone()))
    }

    /// As [`Self::bytes_by_group`], for growth. A group can gain bytes and yet retain fewer, if some of what it held alone
    /// is now shared; then the gain is what counts.
    pub fn gains_by_group(&self, groups: &ChainGroups) -> Vec<i64> {
        let gains = self.bytes_by_group(groups).into_iter().zip(groups.total_upward(self.bytes.clone()));
        gains.map(|(retained, below)| if retained > 0 { retained } else { below }).collect()
    }

    /// Machinery adds its bytes, but is not counted.
    pub fn of_objects(heap: &Heap, groups: &ChainGroups, objects: &[ObjectId]) -> Self {
        let zeros = vec![0; groups.list().len()];
        let mut measure = Self { counts: zeros.clone(), bytes: zeros, retained: None, min_count: 1 };
        for (&object, group) in objects.iter().filter_map(|object| Some((object, groups.around(*object)?))) {
            measure.counts[group] += i64::from(groups.member_of(object).is_some());
            measure.bytes[group] += heap.own_bytes(object) as i64;
        }
        measure
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Suspect {
    pub group: usize,
    pub count: i64,
    pub bytes: i64,
}

/// Closures and arrays are named after the program's types, but are never the thing to look for.
fn is_own(group: &ChainGroup) -> bool {
    group.habit.own && !matches!(group.habit.role, Role::Closure | Role::Array)
}

/// Likeliest first. With `keep_all`, nothing that was measured is too small or too loosely held for a row.
pub fn suspects(heap: &Heap, groups: &ChainGroups, measure: &Measure, keep_all: bool) -> Vec<Suspect> {
    let list = groups.list();
    let below = groups.total_upward(measure.bytes.clone());
    let total: i64 = measure.bytes.iter().map(|&bytes| bytes.max(0)).sum();
    let floor = |share: i64| if keep_all { 1 } else { (total / share).max(1) };
    let may_lack_chain = keep_all || heap.info.sampled;
    let mut picker = Picker { heap, list, measure, below, is_row: vec![false; list.len()], may_lack_chain };

    picker.pick_numerous(&|index| is_own(&list[index]));
    let own_rows = (0..list.len()).map(|index| if picker.is_row[index] { picker.below[index] } else { 0 });
    let (own_below, below) = (groups.total_upward(own_rows.collect()), picker.below.clone());
    // A delegate or closure that holds the program's objects is only the way to them.
    let is_carrier = |index: usize| list[index].habit.role == Role::Closure && own_below[index] > 0;
    // A runtime has a few of everything, so its own groups must be crowds.
    let min_crowd = if measure.min_count == 1 || keep_all { 1 } else { MANY };
    picker.pick_numerous(&|index| {
        let is_notable = measure.counts[index] >= min_crowd && below[index] >= floor(NOTABLE_GROUP);
        is_notable && 2 * own_below[index] < below[index] && !is_carrier(index)
    });
    picker.pick_big(floor(BIG_OBJECT), &is_carrier);

    let mut under_own = vec![false; list.len()];
    let mut rows = Vec::new();
    for (index, group) in list.iter().enumerate() {
        under_own[index] = group.habit.own || group.parent().is_some_and(|parent| under_own[parent]);
        if picker.is_row[index] {
            let bytes = measure.retained.as_ref().map_or(below[index], |retained| retained[index]);
            let is_likely = match (is_own(group), under_own[index]) {
                (true, _) => measure.min_count == 1 || bytes >= floor(NOTABLE_OWN_GROUP),
                (false, true) => bytes >= floor(BIG_OBJECT),
                (false, false) => bytes >= total / DOMINANT,
            };
            let weight = if is_likely && is_own(group) { OWN_WEIGHT * bytes } else { bytes };
            let tier = 2 * i64::from(group.above != Above::Nothing) + i64::from(is_likely);
            rows.push((tier * TIER + weight, Suspect { group: index, count: measure.counts[index], bytes }));
        }
    }
    by_weight(&rows, |row| row.0).into_iter().map(|row| row.1).collect()
}

struct Picker<'a> {
    heap: &'a Heap,
    list: &'a [ChainGroup],
    measure: &'a Measure,
    /// The measured bytes of each group and all below it.
    below: Vec<i64>,
    is_row: Vec<bool>,
    may_lack_chain: bool,
}

impl Picker<'_> {
    fn may_be_row(&self, index: usize) -> bool {
        self.may_lack_chain || self.list[index].above != Above::Nothing
    }

    /// Picks the topmost numerous groups that `accepts` takes and that are not under a row.
    fn pick_numerous(&mut self, accepts: &dyn Fn(usize) -> bool) {
        let (list, counts) = (self.list, &self.measure.counts);
        let mut wanted = vec![false; list.len()];
        // By group, the bytes and count of the heaviest crowd below it.
        let mut heaviest_crowd: Vec<Option<(i64, i64)>> = vec![None; list.len()];
        for (index, group) in list.iter().enumerate().rev() {
            let gives_way = heaviest_crowd[index].is_some_and(|(bytes, count)| {
                let is_few = counts[index] < MANY || self.is_lopsided(group);
                is_few && count >= FAR_MORE * counts[index] && 2 * bytes >= self.below[index]
            });
            // A class that has been loaded is no leak; one that is loaded again and again is.
            let min_count = if group.habit.role == Role::Class { 2 } else { self.measure.min_count };
            wanted[index] = counts[index] >= min_count && self.may_be_row(index) && accepts(index) && !gives_way;
            let crowd = match heaviest_crowd[index] {
                _ if wanted[index] && counts[index] >= MANY => Some((self.below[index], counts[index])),
                Some((_, count)) if group.habit.role == Role::Closure => Some((self.below[index], count)),
                crowd => crowd,
            };
            if let Some(owner) = group.owner {
                heaviest_crowd[owner] = heaviest_crowd[owner].max(crowd);
            }
        }
        let mut covered = vec![false; list.len()];
        for (index, group) in list.iter().enumerate() {
            let is_under_row = group.owner.is_some_and(|owner| covered[owner]);
            self.is_row[index] |= wanted[index] && !is_under_row;
            covered[index] = is_under_row || self.is_row[index];
        }
    }

    /// Whether one member retains most of what all do, as one service among many may.
    fn is_lopsided(&self, group: &ChainGroup) -> bool {
        let retained = self.heap.retained_bytes(group.example).zip(group.retained_bytes);
        !group.is_run && retained.is_some_and(|(heaviest, all)| 2 * heaviest > all)
    }

    /// Picks the lowest holders of at least `min_bytes` that no row accounts for.
    fn pick_big(&mut self, min_bytes: i64, is_carrier: &dyn Fn(usize) -> bool) {
        let list = self.list;
        let mut covered = self.is_row.clone();
        (0..list.len()).for_each(|index| covered[index] |= list[index].owner.is_some_and(|owner| covered[owner]));
        let mut loose = self.measure.bytes.clone();
        for (index, group) in list.iter().enumerate().rev().filter(|&(index, _)| !covered[index] && !is_carrier(index))
        {
            let holder = group.owner.filter(|&owner| list[owner].habit.role != Role::Class);
            let belongs_to_holder = !is_own(group)
                && holder.is_some_and(|holder| {
                    let is_most_of_own = is_own(&list[holder]) && 10 * loose[index] >= 7 * self.below[holder];
                    is_most_of_own || matches!(group.habit.role, Role::Array | Role::Text)
                });
            if loose[index] >= min_bytes && !belongs_to_holder && self.may_be_row(index) {
                // One that mostly holds other rows, as a global object does, tells nothing new.
                self.is_row[index] = 3 * loose[index] >= 2 * self.below[index];
            } else if let Some(owner) = group.owner {
                loose[owner] += loose[index];
            }
        }
    }
}

/// By group, the objects that their runtime marks as finished with, the heaviest first. Only the topmost on each chain
/// count: a detached tree is one leak, not one for each of its nodes.
pub fn flagged(heap: &Heap, groups: &ChainGroups) -> Vec<(usize, Vec<ObjectId>)> {
    let list = groups.list();
    let mut by_group = vec![Vec::new(); list.len()];
    for &object in heap.flags.keys() {
        if let Some(group) = groups.around(object).filter(|&group| list[group].above != Above::Nothing) {
            by_group[group].push(object);
        }
    }
    let (mut rows, mut covered) = (Vec::new(), vec![false; list.len()]);
    for (group, objects) in by_group.into_iter().enumerate() {
        covered[group] = list[group].parent().is_some_and(|parent| covered[parent]);
        if !covered[group] && !objects.is_empty() {
            let objects =
                by_weight(&by_weight(&objects, |object| -i64::from(object.0)), |&object| heap.weight(object) as i64);
            covered[group] = true;
            rows.push((group, objects));
        }
    }
    rows
}
