//! Which group of the last heap each group of an earlier heap has become. Addresses change, so names are compared.

use hashbrown::HashMap;

use super::grouper::EITHER_END;
use super::shapes::root_shape;
use crate::base::names::NameId;
use crate::base::steps::{Pace, in_chunks};
use crate::heap::{Above, ChainGroup, ChainGroups, Heap, ObjectId, RootKind, Via};

/// In the names of the last heap: the declaring type and field, or a packed via; and the shape.
type Step = (Result<(NameId, NameId), u32>, NameId);

/// In place of the index of a group, where there is more than one.
const SEVERAL: usize = usize::MAX;

#[derive(Clone, Copy)]
pub(super) struct Grouped<'a> {
    pub heap: &'a Heap,
    pub groups: &'a ChainGroups,
}

impl Grouped<'_> {
    pub fn shape(self, group: usize) -> NameId {
        self.groups.shapes.of(self.heap.type_id(self.groups.list[group].example))
    }

    fn step(self, group: usize) -> Step {
        let via = self.groups.list[group].via;
        let field = via.field().and_then(|field| self.heap.fields.get(field.0 as usize).copied());
        (field.ok_or(if let Via::Frame(_) = via { 0 } else { via.pack() }), self.shape(group))
    }
}

pub(super) struct Matcher<'a> {
    last: Grouped<'a>,
    by_step: HashMap<(Above, Step), usize>,
    roots: HashMap<(RootKind, &'a str), Above>,
}

/// By group of an earlier heap.
pub(super) struct Matches {
    pub groups: Vec<Option<usize>>,
    /// In the names of the last heap.
    pub shapes: Vec<Option<NameId>>,
}

impl<'a> Matcher<'a> {
    pub async fn new(last: Grouped<'a>, pace: &Pace) -> Self {
        let list = &last.groups.list;
        let mut matcher = Self { last, by_step: HashMap::with_capacity(list.len()), roots: HashMap::new() };
        in_chunks(list.len(), pace, &mut |range| {
            for index in range {
                let ChainGroup { above, via, is_run, .. } = list[index];
                matcher.by_step.insert((above, last.step(index)), index);
                if is_run {
                    matcher.by_step.insert((above, (Err(EITHER_END.pack()), last.shape(index))), index);
                }
                if let Above::Root(root) = above {
                    matcher.roots.insert(root_shape(last.heap, root, via), above);
                }
            }
        })
        .await;
        matcher
    }

    /// The shortest way to a shared object can differ between two dumps. So a group that finds no match from its root
    /// goes where its example went, if `ids_last`, or else to the one unmatched group that has its holder's type, its
    /// field and its type. Matching goes on below it.
    pub async fn matches(&self, earlier: Grouped<'_>, ids_last: bool, pace: &Pace) -> Matches {
        let (steps, count) = (self.translate(earlier, &pace.part(0.0, 0.3)).await, earlier.groups.list.len());
        let shapes: Vec<_> = steps.iter().map(|step| step.0).collect();
        let mut groups = vec![None; count];
        self.match_from_the_top(earlier, &steps, &mut groups, &|_| None, &pace.part(0.3, 0.6)).await;

        let mut is_taken = vec![false; self.last.groups.list.len()];
        groups.iter().flatten().for_each(|&group| is_taken[group] = true);
        let mut lone = HashMap::new();
        for (index, group) in self.last.groups.list.iter().enumerate().filter(|&(index, _)| !is_taken[index]) {
            let near = (group.parent().map(|parent| self.last.shape(parent)), self.last.step(index));
            lone.entry(near).and_modify(|lone| *lone = SEVERAL).or_insert(index);
        }
        let example_id = |group: usize| earlier.heap.id(earlier.groups.list[group].example);
        let unmatched = (0..count).filter(|&group| ids_last && groups[group].is_none());
        let survivors = find_ids(self.last.heap, unmatched.map(example_id), &pace.part(0.6, 0.8)).await;
        let elsewhere = |group: usize| {
            let survivor = survivors.get(&example_id(group)).and_then(|&object| self.last.groups.member_of(object?));
            survivor.filter(|&now| Some(self.last.shape(now)) == shapes[group]).or_else(|| {
                let near = (shapes[earlier.groups.list[group].parent()?], (steps[group].1?, shapes[group]?));
                lone.get(&near).copied().filter(|&lone| lone != SEVERAL)
            })
        };
        self.match_from_the_top(earlier, &steps, &mut groups, &elsewhere, &pace.part(0.8, 1.0)).await;
        Matches { groups, shapes }
    }

    /// The shape and field of each group, where the last heap has their names.
    async fn translate(&self, earlier: Grouped<'_>, pace: &Pace) -> Vec<Translated> {
        let (last, count) = (self.last, earlier.groups.list.len());
        let (mut names, mut shapes) = (HashMap::new(), HashMap::new());
        let mut steps = Vec::with_capacity(count);
        in_chunks(count, pace, &mut |range| {
            for (field, shape) in range.map(|group| earlier.step(group)) {
                let mut name =
                    |name| *names.entry(name).or_insert_with(|| last.heap.find_name(earlier.heap.name(name)));
                let field = field.map_or_else(|via| Some(Err(via)), |field| name(field.0).zip(name(field.1)).map(Ok));
                let named = || last.groups.shapes.named(last.heap, earlier.heap.name(shape));
                steps.push((*shapes.entry(shape).or_insert_with(named), field));
            }
        })
        .await;
        steps
    }

    async fn match_from_the_top(
        &self,
        earlier: Grouped<'_>,
        steps: &[Translated],
        matches: &mut [Option<usize>],
        elsewhere: &dyn Fn(usize) -> Option<usize>,
        pace: &Pace,
    ) {
        let below = |index: usize, matches: &[Option<usize>]| {
            let group = &earlier.groups.list[index];
            let above = match group.above {
                Above::Group(parent) => Above::Group(matches[parent as usize]? as u32),
                Above::Root(root) => *self.roots.get(&root_shape(earlier.heap, root, group.via))?,
                above => above,
            };
            let find = |field| self.by_step.get(&(above, (field, steps[index].0?))).copied();
            steps[index].1.and_then(find).or_else(|| find(Err(EITHER_END.pack())).filter(|_| group.is_run))
        };
        in_chunks(matches.len(), pace, &mut |range| {
            for index in range {
                matches[index] = matches[index].or_else(|| below(index, matches)).or_else(|| elsewhere(index));
            }
        })
        .await;
    }
}

type Translated = (Option<NameId>, Option<Result<(NameId, NameId), u32>>);

/// The objects that have these ids, in one pass.
pub(in crate::heap) async fn find_ids(
    heap: &Heap,
    ids: impl Iterator<Item = u64>,
    pace: &Pace,
) -> HashMap<u64, Option<ObjectId>> {
    let mut found: HashMap<_, _> = ids.map(|id| (id, None)).collect();
    let highest = found.keys().copied().max();
    in_chunks(highest.map_or(0, |_| heap.node_count()), pace, &mut |range| {
        for object in range.map(|object| ObjectId(object as u32)).filter(|&object| Some(heap.id(object)) <= highest) {
            found.get_mut(&heap.id(object)).into_iter().for_each(|place| *place = Some(object));
        }
    })
    .await;
    found
}
