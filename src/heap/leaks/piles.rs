//! Where objects gather: the groups that are more than a consequence of the group above them.
//!
//! If each of 100 sessions has a buffer, the sessions are the pile and the buffers are part of it. If one of them has
//! 10,000 messages, those are a pile of their own.

use hashbrown::HashMap;

use super::ambiguity::{Ambiguity, Table, has_begun_to_evict, trend_of_contents};
use super::ledger::{Entry, Ledger, is_live};
use super::matching::Grouped;
use super::weigh::{CROWD, LeakKind, trend};
use crate::heap::model::column::NONE;
use crate::heap::{Above, ObjectId, Role, RootKind, Via, by_weight};

/// A collection with less than this for each reference is measured by its references, as its table grows in leaps.
const SLOT_BYTES: i64 = 256;

/// The members of a crowd that is no more numerous have to gain one part in this many. Less is what longer numbers in
/// their strings, or chance, can add.
const SWELLING_PART: i64 = 8;

/// How far dominators are climbed from an object to a flagged one, and a big object's holders to the program's own.
const MAX_CLIMB: usize = 16;

/// A function that lies deeper in an item, and holds little of it, is not what the item is there for.
const LISTENER_STEPS: usize = 4;

/// A collection refers to its table among its first few references.
const TABLE_LINKS: usize = 16;

/// Code that lies so many lines further on in one script is not from the same source file.
const BUNDLED_LINES: u32 = 1000;

fn is_of_references(entry: Entry) -> bool {
    entry.references * SLOT_BYTES > entry.bytes
}

#[derive(Default)]
pub(super) struct Pile {
    /// Its items, heaviest first. A map has keys and values, and a list may have several types.
    pub tops: Vec<usize>,
    /// The group that the row is named after.
    pub subject: usize,
    /// The heaviest functions of the program among the items or below them.
    pub listener: Option<usize>,
    /// Functions that are likelier the program's than the subject and the listener are.
    pub bundled_listener: Option<usize>,
    /// A group below the subject that may be the real pile: one heap cannot tell.
    pub inner: Option<usize>,
    /// The flagged members of the subject, heaviest first.
    pub flagged: Vec<ObjectId>,
    /// By heap, the bytes of all its groups.
    pub bytes: Vec<i64>,
    /// `None` if it did not grow.
    pub trend: Option<LeakKind>,
    pub ambiguity: Option<Ambiguity>,
    /// Of a pile that keeps growing, only what does so counts: no two modules that are loaded hold the same.
    pub gained_bytes: i64,
    /// `None` if its objects only got bigger.
    pub gained_count: Option<i64>,
    /// See [`Ledger::survivors`].
    pub survivors: u64,
}

pub(super) struct Finder<'a> {
    pub last: Grouped<'a>,
    pub ledger: &'a Ledger,
    /// Otherwise the size of groups decides.
    pub by_growth: bool,
    pub with_flags: bool,
}

impl Finder<'_> {
    /// The `limit` heaviest.
    pub fn piles(&self, limit: usize) -> Vec<Pile> {
        let (list, mut flagged) = (&self.last.groups.list, self.flagged());
        let mut top_of = self.tops(&flagged);
        // By group, what it and the groups folded into it have gained.
        let gain = |group: usize| self.ledger.now(group).bytes - self.ledger.first(group).bytes;
        let mut below: Vec<i64> =
            (0..list.len()).map(|group| if top_of[group] == NONE { 0 } else { gain(group) }).collect();
        for group in (0..list.len()).rev().filter(|&group| ![NONE, group as u32].contains(&top_of[group])) {
            list[group].parent().inspect(|&parent| below[parent] += below[group]);
        }

        // The items of one container are one pile, and the container belongs to it.
        let mut head_of: Vec<u32> = top_of.clone();
        for group in (0..list.len()).filter(|&group| self.is_item(group)) {
            let container = list[group].parent().unwrap_or(group);
            if top_of[group] == group as u32 && (self.by_growth || list[group].count > 1) {
                head_of[group] = container as u32 | CONTAINER;
                let is_free =
                    top_of[container] == NONE || top_of[container] == container as u32 && !self.is_crowd(container);
                if is_free && !flagged.contains_key(&container) {
                    (top_of[container], head_of[container]) = (container as u32, container as u32 | CONTAINER);
                }
            }
        }
        let is_top = |group: usize| top_of[group] == group as u32;
        let slot = |group: usize| {
            let head = head_of[top_of[group] as usize];
            2 * (head & !CONTAINER) as usize + usize::from(head & CONTAINER != 0)
        };
        let in_piles = || (0..list.len()).filter(|&group| top_of[group] != NONE);
        let mut weights = vec![0; 2 * list.len()];
        for group in in_piles() {
            weights[slot(group)] += self.weight(group) + if flagged.contains_key(&group) { FLAGGED_WEIGHT } else { 0 };
        }
        let mut slots: Vec<usize> = (0..weights.len()).filter(|&slot| weights[slot] > 0).collect();
        if slots.len() > limit {
            slots.select_nth_unstable_by_key(limit, |&slot| (-weights[slot], slot));
            slots.truncate(limit);
            slots.sort_unstable();
        }
        let (mut places, mut members) = (vec![NONE; weights.len()], vec![Vec::new(); slots.len()]);
        (0..).zip(&slots).for_each(|(place, &slot)| places[slot] = place);
        for group in in_piles() {
            members.get_mut(places[slot(group)] as usize).into_iter().for_each(|members| members.push(group));
        }
        let mut describe = |(slot, members): (usize, Vec<usize>)| {
            let is_container = |group: usize| slot == 2 * group + 1;
            let tops: Vec<_> = members.iter().copied().filter(|&group| is_top(group) && !is_container(group)).collect();
            let tops = by_weight(&tops, |&top| below[top]);
            (!tops.is_empty()).then(|| self.describe(tops, &members, &below, &mut flagged))
        };
        slots.into_iter().zip(members).filter_map(&mut describe).collect()
    }

    /// By group, the top of the pile that it is in.
    fn tops(&self, flagged: &HashMap<usize, Vec<ObjectId>>) -> Vec<u32> {
        let Grouped { heap, groups } = self.last;
        let mut is_leaving = vec![false; groups.list.len()];
        // By group: whether it or one above it in its pile is the program's own, and whether one is flagged.
        let (mut top_of, mut marks) = (vec![NONE; groups.list.len()], vec![(false, false); groups.list.len()]);
        for (index, group) in groups.list.iter().enumerate().filter(|(_, group)| is_live(heap, group)) {
            // What awaits its finalizer is on its way out, unless a backlog has built up.
            let is_dying = |root| heap.root(root).kind == RootKind::Finalizer && group.count < CROWD;
            is_leaving[index] = group
                .parent()
                .map_or(matches!(group.above, Above::Root(root) if is_dying(root)), |parent| is_leaving[parent]);
            if is_leaving[index] {
                continue;
            }
            let is_flagged = !flagged.is_empty() && flagged.contains_key(&index);
            let folds = |&parent: &usize| {
                let (under_own, under_flagged) = marks[parent];
                let is_part = || self.dominators(group.example).any(|above| top_of[above] == top_of[parent]);
                top_of[parent] != NONE
                    && match self.by_growth {
                        true => {
                            self.is_explained(index, parent)
                                || under_flagged && self.ledger.more(index) <= 0 && is_part()
                        }
                        false => {
                            self.is_shared_out(index, parent, under_own) || under_flagged && (is_flagged || is_part())
                        }
                    }
            };
            let parent = group.parent().filter(folds);
            let starts = || match self.by_growth {
                true => self.ledger.more(index) > 0 || self.swells(index) || is_flagged && !heap.info.reuses_flagged,
                false => true,
            };
            top_of[index] = parent.map_or_else(|| if starts() { index as u32 } else { NONE }, |parent| top_of[parent]);
            let above = parent.map_or((false, false), |parent| marks[parent]);
            marks[index] = (above.0 || group.habit.own, above.1 || is_flagged);
        }
        top_of
    }

    fn dominators(&self, object: ObjectId) -> impl Iterator<Item = usize> {
        let (heap, groups) = (self.last.heap, self.last.groups);
        std::iter::successors(heap.dominator(object), move |&above| heap.dominator(above))
            .take(MAX_CLIMB)
            .filter_map(move |above| groups.around(above))
    }

    /// Samples are taken in proportion to the bytes allocated, so their number says more than their own sizes.
    fn weight(&self, group: usize) -> i64 {
        match self.last.heap.info.sampled && !self.by_growth {
            true => self.ledger.survivors[group].into(),
            false => {
                (self.ledger.now(group).bytes - self.ledger.first(group).bytes).max(self.ledger.more(group)).max(0)
            }
        }
    }

    fn is_item(&self, group: usize) -> bool {
        let group = &self.last.groups.list[group];
        matches!(group.via, Via::Element(_) | Via::Pair(_)) && group.parent().is_some()
    }

    fn is_crowd(&self, group: usize) -> bool {
        if self.by_growth { self.ledger.more(group) > 1 } else { self.last.groups.list[group].count > 1 }
    }

    /// Whether no one holder has most of the members.
    fn is_spread(&self, group: usize) -> bool {
        let group = &self.last.groups.list[group];
        3 * u64::from(group.widest) <= 2 * group.count
    }

    /// Whether a group grew because there are more of its holders.
    fn is_explained(&self, group: usize, parent: usize) -> bool {
        let ledger = self.ledger;
        let part = |group: usize| ledger.more(group) as f64 / ledger.now(group).count.max(1) as f64;
        let keeps_growing = |group: usize| self.count_trend(group) == Some(LeakKind::Leak);
        let is_pair = ledger.now(group).count <= 1 && ledger.now(parent).count == 1;
        ledger.more(parent) > 0
            && (self.is_spread(group) || is_pair)
            && 2.0 * part(parent) >= part(group)
            && (keeps_growing(parent) || !keeps_growing(group))
    }

    /// Whether, in one heap, a group is what each of its holders has. Holders give way to a crowd that each of them
    /// holds if they are few; and if they are not the program's, whenever they are fewer than a list that each holds.
    fn is_shared_out(&self, group: usize, parent: usize, under_own: bool) -> bool {
        let list = &self.last.groups.list;
        let (holders, crowd) = (list[parent].count, list[group].count / u64::from(list[group].holders.max(1)));
        let is_listed = matches!(list[parent].habit.role, Role::Collection | Role::Array);
        let gives_way = crowd >= CROWD && (holders < CROWD || !under_own && is_listed && holders < crowd);
        self.is_spread(group) && holders > 1 && !gives_way
    }

    /// Whether members that are no more numerous have grown, as a string or an array of numbers does.
    fn swells(&self, group: usize) -> bool {
        let (first, now) = (self.ledger.first(group), self.ledger.now(group));
        let is_notable = now.count < CROWD as i64 || (now.bytes - first.bytes) * SWELLING_PART >= now.bytes;
        now.bytes > first.bytes
            && is_notable
            && (!is_of_references(now) || now.references > first.references || first.count == 0)
    }

    /// A field holds one object, so while its holders get no more numerous it can only fill up.
    fn is_bounded(&self, group: usize) -> bool {
        let (list, of) = (&self.last.groups.list, &self.last.groups.list[group]);
        let is_level =
            |parent: usize| self.count_trend(parent) != Some(LeakKind::Leak) && list[parent].count >= of.count;
        of.via.field().is_some() && of.widest == 1 && !of.is_run && of.parent().is_some_and(is_level)
    }

    fn count_trend(&self, group: usize) -> Option<LeakKind> {
        trend(self.ledger.series(group).map(|entry| entry.count))
    }

    /// For a group that has grown without gaining references: how its members make room, if they are tables.
    fn table(&self, group: usize) -> Option<Table> {
        let (heap, example) = (self.last.heap, self.last.groups.list[group].example);
        let is_slots = |edge| matches!(heap.habit(heap.edge(edge).target()).role, Role::Entry { .. });
        match heap.habit(example).role {
            Role::Collection if heap.edges_of(example).take(TABLE_LINKS).any(is_slots) => Some(Table::Hashed),
            Role::Collection => Some(Table::List),
            _ => heap.type_of(example).is_classless.then_some(Table::Hashed),
        }
    }

    /// For a pile that keeps growing, what the ages of its items have against calling it a leak.
    fn ambiguity_of_ages(&self, tops: &[usize], counts: &[i64]) -> Option<Ambiguity> {
        let Grouped { heap, groups } = self.last;
        let (&counts, lately_born) = (counts.last_chunk::<3>()?, self.ledger.lately_born.as_ref()?);
        let born = lately_born.each_ref().map(|born| tops.iter().map(|&top| i64::from(born[top])).sum());
        let root = groups.list[groups.upward(tops[0]).last()?].above;
        let is_on_stack = matches!(root, Above::Root(root) if heap.root(root).kind == RootKind::Stack);
        if is_on_stack && counts[2] <= counts[0] && counts[2] < CROWD as i64 && born[1] == counts[2] {
            return Some(Ambiguity::Temporary);
        }
        has_begun_to_evict(counts, born).then_some(Ambiguity::Evicting)
    }

    /// By group, the objects that their runtime marks as finished with. One that only waits for its finalizer is on its way out.
    fn flagged(&self) -> HashMap<usize, Vec<ObjectId>> {
        let (Grouped { heap, groups }, mut by_group) = (self.last, HashMap::<_, Vec<_>>::new());
        for &object in heap.flags.keys().filter(|_| self.with_flags) {
            groups.around(object).inspect(|&group| by_group.entry(group).or_default().push(object));
        }
        let mut is_kept = Vec::with_capacity(groups.list.len());
        for group in groups.list.iter().filter(|_| !by_group.is_empty()) {
            is_kept.push(match group.above {
                Above::Group(parent) => is_kept[parent as usize],
                Above::Root(root) => heap.root(root).kind != RootKind::Finalizer,
                above => above == Above::Anything,
            });
        }
        by_group.retain(|&group, _| is_kept[group]);
        by_group
    }

    fn describe(
        &self,
        tops: Vec<usize>,
        members: &[usize],
        below: &[i64],
        flagged: &mut HashMap<usize, Vec<ObjectId>>,
    ) -> Pile {
        let (Grouped { heap, groups }, ledger) = (self.last, self.ledger);
        let (list, top) = (&groups.list, tops[0]);
        let total = |groups: &mut dyn Iterator<Item = &usize>, of: fn(Entry) -> i64| {
            let mut sums = vec![0; ledger.heaps()];
            groups.for_each(|&group| {
                sums.iter_mut().zip(ledger.series(group)).for_each(|(sum, entry)| *sum += of(entry))
            });
            sums
        };
        let gain = |amounts: &[i64]| amounts[amounts.len() - 1] - amounts[0];
        let (bytes, counts) =
            (total(&mut members.iter(), |entry| entry.bytes), total(&mut tops.iter(), |entry| entry.count));
        let is_table = is_of_references(ledger.now(top));
        let fill = total(
            &mut tops.iter(),
            if is_table { |entry| entry.references } else { |entry| entry.bytes - entry.spare_bytes },
        );
        let gained_count = Some(gain(&counts)).filter(|&count| count > 0);
        let counted = if heap.info.sampled { members } else { &tops };
        let survivors = counted.iter().map(|&group| u64::from(ledger.survivors[group])).sum();
        let mut pile = Pile { gained_bytes: gain(&bytes), gained_count, survivors, ..Pile::default() };
        pile.trend = trend(if gained_count.is_some() { &counts } else { &fill }.iter().copied());
        if pile.trend == Some(LeakKind::Leak) && gained_count.is_some() && self.is_bounded(top) {
            pile.trend = Some(LeakKind::Once);
        } else if pile.trend == Some(LeakKind::Leak) && gained_count.is_some() {
            let is_steady = |&&group: &&usize| group < top || self.count_trend(group) == Some(LeakKind::Leak);
            pile.gained_bytes = gain(&total(&mut members.iter().filter(is_steady), |entry| entry.bytes));
        }
        let is_opaque = gained_count.is_none() && !is_table && ledger.heaps() > 2;
        if let Some((table, trend)) = self.table(top).zip(pile.trend).filter(|_| is_opaque) {
            let of_contents = trend_of_contents(table, ledger.now(top).count, &fill, trend);
            pile.trend = of_contents.or(pile.trend);
            pile.ambiguity = of_contents.is_none().then_some(Ambiguity::HiddenFill);
        } else if pile.trend == Some(LeakKind::Leak) {
            pile.ambiguity = self.ambiguity_of_ages(&tops, &counts);
        }

        // The heaviest of the topmost groups that `accepts` takes and that are a fair part of the items.
        let items = ledger.more(top).max(1);
        let topmost = |accepts: &dyn Fn(usize) -> bool| {
            let is_fair = |group: usize| 4 * ledger.more(group) >= items || 4 * below[group] >= below[top];
            let is_wanted = |&group: &usize| {
                accepts(group) && is_fair(group) && groups.upward(group).any(|above| tops.contains(&above))
            };
            let mut best =
                members.iter().copied().filter(is_wanted).max_by_key(|&group| (below[group], usize::MAX - group))?;
            for above in groups.upward(best).take_while(|above| members.binary_search(above).is_ok()) {
                best = if is_wanted(&above) { above } else { best };
            }
            Some(best)
        };
        let own =
            topmost(&|group| list[group].habit.own && matches!(list[group].habit.role, Role::Plain | Role::Collection));
        let marked = match heap.info.reuses_flagged {
            true => topmost(&|group| flagged.contains_key(&group)),
            false => members
                .iter()
                .copied()
                .filter(|group| flagged.contains_key(group))
                .max_by_key(|&group| (below[group], usize::MAX - group)),
        };
        pile.subject = marked.or(own).unwrap_or_else(|| self.owner_of_big(top, bytes[bytes.len() - 1]));
        let is_near = |group: usize| groups.upward(group).take(LISTENER_STEPS).any(|above| tops.contains(&above));
        let is_function = |group: usize| list[group].habit.own && list[group].habit.role == Role::Closure;
        pile.listener = topmost(&|group| is_function(group) && (is_near(group) || 4 * below[group] >= below[top]));
        // Where a program and its libraries are one script, the bundler has put the program last.
        let place = |group: usize| heap.defined_at(list[group].example);
        if let Some((script, line)) =
            pile.listener.into_iter().chain([pile.subject]).filter_map(place).min_by_key(|place| place.1)
        {
            let is_late = |group: usize| {
                place(group).is_some_and(|late| late.0 == script && late.1 >= line.saturating_add(BUNDLED_LINES))
            };
            pile.bundled_listener = topmost(&|group| is_function(group) && is_late(group));
        }
        if let Some(objects) = flagged.remove(&pile.subject) {
            pile.flagged =
                by_weight(&by_weight(&objects, |object| -i64::from(object.0)), |&object| heap.weight(object) as i64);
        }
        let is_deeper = |&group: &usize| {
            let is_crowd = list[group].count >= CROWD * list[pile.subject].count
                && list[group].parent().is_some_and(|container| 2 * below[container] >= below[top]);
            is_crowd && groups.upward(group).any(|above| above == pile.subject)
        };
        pile.inner = match pile.subject < top && !members.contains(&pile.subject) {
            true => Some(top),
            false => members.iter().copied().find(is_deeper).filter(|_| !self.by_growth && pile.flagged.is_empty()),
        };
        Pile { tops, bytes, ..pile }
    }

    /// In one heap, a few big objects stand for the nearest holder of the program's own that is little more than they.
    fn owner_of_big(&self, top: usize, bytes: i64) -> usize {
        let (heap, list) = (self.last.heap, &self.last.groups.list);
        let is_little_more = |&group: &usize| {
            let kept = heap.kept_bytes(list[group].example) * list[group].count;
            group == top || list[group].count == list[top].count && 2 * kept as i64 <= 3 * bytes
        };
        let mut holders = self.last.groups.upward(top).take(MAX_CLIMB).take_while(is_little_more);
        let owner = holders.find(|&group| list[group].habit.own && list[group].habit.role == Role::Plain);
        owner.filter(|_| !self.by_growth && !list[top].is_run && list[top].count < CROWD).unwrap_or(top)
    }
}

/// Set on a group's number to stand for the pile of its items.
const CONTAINER: u32 = 1 << 31;

/// Flagged objects are looked at whatever their size.
const FLAGGED_WEIGHT: i64 = 1 << 30;
