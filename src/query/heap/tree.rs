//! The chains of many objects, merged into one tree.

use hashbrown::HashMap;

use super::Subject;
use super::objects::{ObjectsQuery, members};
use crate::base::steps::in_chunks;
use crate::heap::{Above, ChainGroup, ChainGroups, Heap, ObjectId, RootId, RootKind, Rules, Via, heaviest_first};
use crate::query::prelude::*;

/// Where chains have to be searched for, the tree is made of so many objects, evenly spread.
const MAX_SEARCHED: usize = 10_000;

#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(default, deny_unknown_fields)]
pub struct ChainTreeQuery {
    pub of: ObjectsQuery,
    /// The `node`s whose rows are to be shown without those below.
    pub collapsed: Vec<usize>,
    pub offset: Option<usize>,
    pub limit: Option<usize>,
}

#[derive(Debug, Serialize, Tsify)]
pub struct ChainTree {
    pub total: u64,
    /// From the roots down, each row before those that it holds, the heaviest first.
    pub rows: Vec<ChainTreeRow>,
    pub selected: usize,
    /// Fewer than `selected` if the memory limit allowed only a sample. `under` cannot be used then.
    pub merged: usize,
}

#[derive(Clone, Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct ChainTreeRow {
    pub node: usize,
    pub depth: usize,
    /// At depth 0 the root's label; below, the field, or `[…]` for items.
    pub label: String,
    /// At depth 0, unless the objects have no chain.
    pub root_kind: Option<RootKind>,
    /// Null for a root.
    #[serde(rename = "type")]
    pub type_name: Option<String>,
    pub own: bool,
    /// Some of these objects are held through others, as in a linked list.
    pub is_run: bool,
    /// The selected objects at this node and below it.
    pub count: u64,
    pub shallow_bytes: u64,
    /// What those objects retain. One that another of them retains adds nothing.
    pub retained_bytes: Option<u64>,
    /// Those of them that are at this node.
    pub here: u64,
    /// The heaviest of them.
    pub example: String,
    pub has_children: bool,
}

#[derive(Clone, Copy, Default)]
struct Totals {
    count: u64,
    here: u64,
    shallow_bytes: u64,
    retained_bytes: u64,
    example: Option<ObjectId>,
}

impl Totals {
    fn add(&mut self, heap: &Heap, other: Self) {
        self.count += other.count;
        self.shallow_bytes += other.shallow_bytes;
        self.retained_bytes += other.retained_bytes;
        self.example = other.example.into_iter().chain(self.example).max_by_key(|&object| heap.weight(object));
    }
}

impl Query for ChainTreeQuery {
    type Answer = ChainTree;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<ChainTree> {
        let subject = self.of.subject(trace)?;
        let tree = trace.cache.get(self.of.key(subject), whole_tree(subject, &self.of, pace)).await?;
        let mut hidden_below = usize::MAX;
        let mut is_shown = |row: &&ChainTreeRow| {
            let is_shown = row.depth <= hidden_below;
            if is_shown {
                hidden_below = if self.collapsed.contains(&row.node) { row.depth } else { usize::MAX };
            }
            is_shown
        };
        let shown: Vec<_> = tree.rows.iter().filter(&mut is_shown).collect();
        let page = Paging::new(self.offset, self.limit).rows(&shown, |&row| row.clone());
        Ok(ChainTree { total: page.total, rows: page.rows, selected: tree.selected, merged: tree.merged })
    }
}

/// Groups are nodes by their index; after them come the objects without a chain, then the roots.
fn node_above(groups: &ChainGroups, group: &ChainGroup) -> Option<usize> {
    match group.above {
        Above::Group(parent) => Some(parent as usize),
        Above::Nothing => Some(groups.list().len()),
        Above::Root(root) => Some(groups.list().len() + 1 + root.0 as usize),
        Above::Anything => None,
    }
}

/// By group, whether it is `node` or below it.
pub fn groups_under(groups: &ChainGroups, node: usize) -> Vec<bool> {
    let mut is_under = Vec::with_capacity(groups.list().len());
    for (index, group) in groups.list().iter().enumerate() {
        let is_next_to_it = index == node || node_above(groups, group) == Some(node);
        is_under.push(is_next_to_it || group.parent().is_some_and(|parent| is_under[parent]));
    }
    is_under
}

async fn whole_tree(subject: Subject<'_>, of: &ObjectsQuery, pace: &Pace) -> Result<ChainTree> {
    let (heap, mut set) = (subject.heap, of.selected(subject, &pace.part(0.0, 0.2)).await?);
    let selected = set.count_ones(..);
    let searched;
    let groups = match heap.groups(&pace.part(0.2, 0.6)).await {
        Some(groups) => groups,
        None if !heap.has_edges() => return Err(subject.left_out("chains")),
        None => {
            let all = members(&set, &pace.part(0.2, 0.25)).await?;
            let sample: Vec<_> =
                all.into_iter().step_by(selected.div_ceil(MAX_SEARCHED).max(1)).map(ObjectId).collect();
            let paths = heap.search(&Rules::default(), &sample, &pace.part(0.25, 0.55)).await?;
            searched = ChainGroups::of_some(heap, &paths, &sample, &pace.part(0.55, 0.6)).await;
            set = std::rc::Rc::new(sample.into_iter().map(ObjectId::index).collect());
            &searched
        }
    };

    let mut totals = vec![Totals::default(); groups.list().len()];
    let (merged, mut objects) = (set.count_ones(..), set.ones().map(|object| ObjectId(object as u32)));
    in_chunks(merged, &pace.part(0.6, 0.8), &mut |range| {
        for (object, group) in
            objects.by_ref().take(range.len()).filter_map(|object| Some((object, groups.around(object)?)))
        {
            let (shallow_bytes, example) = (heap.shallow_bytes(object), Some(object));
            totals[group].add(heap, Totals { count: 1, shallow_bytes, example, ..Totals::default() });
            totals[group].here += 1;
        }
    })
    .await;
    if let Some(dominators) = heap.dominators() {
        let group_of = |object: ObjectId| set.contains(object.index()).then(|| groups.around(object)).flatten();
        let retained = dominators.retained_by_topmost(totals.len(), group_of, &pace.part(0.8, 1.0)).await;
        totals.iter_mut().zip(retained).for_each(|(totals, bytes)| totals.retained_bytes = bytes);
    }
    let rows = lay_out(heap, groups, totals);
    Ok(ChainTree { total: rows.len() as u64, rows, selected, merged })
}

fn lay_out(heap: &Heap, groups: &ChainGroups, mut totals: Vec<Totals>) -> Vec<ChainTreeRow> {
    let list = groups.list();
    totals.resize(list.len() + 1 + heap.roots().len(), Totals::default());
    for (index, group) in list.iter().enumerate().rev() {
        if let Some(above) = node_above(groups, group) {
            let below = totals[index];
            totals[above].add(heap, below);
        }
    }
    let nodes: Vec<usize> = (0..totals.len()).filter(|&node| totals[node].count > 0).collect();
    let weight = |at: usize| totals[nodes[at]].retained_bytes.max(totals[nodes[at]].shallow_bytes) as i64;
    let mut children: HashMap<Option<usize>, Vec<usize>> = HashMap::new();
    for node in heaviest_first(nodes.len(), &weight).into_iter().rev().map(|at| nodes[at]) {
        children.entry(list.get(node).and_then(|group| node_above(groups, group))).or_default().push(node);
    }

    let mut rows = Vec::with_capacity(nodes.len());
    let mut waiting: Vec<_> = children.remove(&None).into_iter().flatten().map(|node| (node, 0)).collect();
    while let Some((node, depth)) = waiting.pop() {
        let (of, group, below) = (totals[node], list.get(node), children.remove(&Some(node)).unwrap_or_default());
        let (label, root_kind) = match (group, node.checked_sub(list.len() + 1)) {
            (Some(group), _) if group.above == Above::Anything => ("statics".to_owned(), Some(RootKind::Static)),
            (Some(ChainGroup { via: Via::Element(_), .. }), _) => ("[…]".to_owned(), None),
            (Some(group), _) => (heap.via_phrase(group.via), None),
            (None, Some(root)) => {
                (groups.root_label(heap, RootId(root as u32)).to_owned(), Some(heap.roots()[root].kind))
            }
            (None, None) if heap.has_all_chains() => ("no strong chain".to_owned(), None),
            (None, None) => ("no recorded chain".to_owned(), None),
        };
        rows.push(ChainTreeRow {
            node,
            depth,
            label,
            root_kind,
            type_name: group.map(|group| heap.name(group.type_name).to_owned()),
            own: group.is_some_and(|group| group.habit.own),
            is_run: group.is_some_and(|group| group.is_run),
            count: of.count,
            shallow_bytes: of.shallow_bytes,
            retained_bytes: heap.dominators().map(|_| of.retained_bytes),
            here: of.here,
            example: of.example.map(|object| heap.id_text(object)).unwrap_or_default(),
            has_children: !below.is_empty(),
        });
        waiting.extend(below.into_iter().map(|child| (child, depth + 1)));
    }
    rows
}
