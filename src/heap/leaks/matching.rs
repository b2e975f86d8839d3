//! Which group of one heap is which of another. Only names are compared: addresses change between dumps.

use hashbrown::HashMap;

use crate::heap::{Above, ChainGroup, ChainGroups, Heap, Tally, Via};

/// The group above, or the root's label; the field, or the packed via; the type.
type Step<'a> = (Option<usize>, Option<&'a str>, Result<(&'a str, &'a str), u32>, &'a str);

/// In place of the index of a group, where there is more than one.
const SEVERAL: usize = usize::MAX;

fn step<'a>(heap: &'a Heap, group: &ChainGroup, parent: Option<usize>) -> Step<'a> {
    let root = match group.above {
        Above::Root(root) => Some(heap.root(root).label.as_str()),
        Above::Nothing => Some(""),
        Above::Group(_) | Above::Anything => None,
    };
    let via = group.via.field().map(|field| heap.field(field)).ok_or(group.via.pack());
    (parent, root, via, heap.name(group.type_name))
}

impl ChainGroups {
    /// For each group, the group of another heap that is held in the same way.
    ///
    /// The shortest way to a shared object can differ between two dumps. So of the groups that find no match from
    /// their roots, two are matched if they alone have their field and type, and matching goes on below them.
    pub fn match_with(&self, heap: &Heap, other: &Self, other_heap: &Heap) -> Vec<Option<usize>> {
        let steps =
            other.list.iter().enumerate().map(|(index, group)| (step(other_heap, group, group.parent()), index));
        let by_step: HashMap<Step, usize> = steps.collect();
        let from_the_top = |anchors: &[Option<usize>]| {
            let mut matches: Vec<Option<usize>> = Vec::with_capacity(self.list.len());
            for (group, &anchor) in self.list.iter().zip(anchors) {
                let found = match group.parent().map(|parent| matches[parent]) {
                    Some(None) => None,
                    parent => by_step.get(&step(heap, group, parent.flatten())).copied(),
                };
                matches.push(found.or(anchor));
            }
            matches
        };
        let mut anchors = vec![None; self.list.len()];
        let exact = from_the_top(&anchors);
        let mut is_taken = vec![false; other.list.len()];
        exact.iter().flatten().for_each(|&index| is_taken[index] = true);
        let theirs = other.lone_by_field(other_heap, &|index| is_taken[index]);
        for (field, index) in self.lone_by_field(heap, &|index| exact[index].is_some()) {
            if index != SEVERAL {
                anchors[index] = theirs.get(&field).copied().filter(|&theirs| theirs != SEVERAL);
            }
        }
        from_the_top(&anchors)
    }

    /// The unmatched groups that a field or variable holds, by their step alone.
    fn lone_by_field<'a>(&self, heap: &'a Heap, is_matched: &dyn Fn(usize) -> bool) -> HashMap<Step<'a>, usize> {
        let mut by_field = HashMap::new();
        for (index, group) in self.list.iter().enumerate().filter(|&(index, _)| !is_matched(index)) {
            if matches!(group.via, Via::Field(_) | Via::Variable(_)) {
                by_field.entry(step(heap, group, None)).and_modify(|lone| *lone = SEVERAL).or_insert(index);
            }
        }
        by_field
    }

    /// By type, the members of all groups that have a chain, with their machinery.
    pub(super) fn live_by_type<'a>(&self, heap: &'a Heap) -> HashMap<&'a str, Tally> {
        let mut by_type: HashMap<&str, Tally> = HashMap::new();
        for group in self.list.iter().filter(|group| group.above != Above::Nothing) {
            by_type
                .entry(heap.name(group.type_name))
                .or_default()
                .add(Tally { count: group.count, bytes: group.bytes });
        }
        by_type
    }
}
