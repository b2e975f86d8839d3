//! The search for chains from the roots.
//!
//! It goes breadth first, one rank of roots after another. Once the queue has reached its limit, whatever the queued
//! objects lead to is walked depth first, which needs only a mark bit for each object and a stack as deep as the path.
//! A frame keeps its place among its object's edges, so a huge array costs one frame and is never scanned twice.

use std::ops::Range;

use fixedbitset::FixedBitSet;
use hashbrown::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::frontier::Frontier;
use crate::base::memory;
use crate::base::steps::{CHUNK, Pace, in_chunks};
use crate::heap::model::column::{NONE, ObjectMap, growth};
use crate::heap::{Edge, EdgeKind, FieldId, Heap, Hold, ObjectId, Role, RootKind, Via};

/// A reference by which an object is reached: an edge, or after the last edge, an entry of a root.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Link(pub u32);

impl Heap {
    pub fn hold_link(&self, hold: usize) -> Link {
        Link((self.edge_count() + hold) as u32)
    }

    /// `None` for an edge.
    #[inline]
    pub fn link_hold(&self, link: Link) -> Option<&Hold> {
        self.holds.get((link.0 as usize).checked_sub(self.edge_count())?)
    }

    #[inline]
    pub fn link_target(&self, link: Link) -> ObjectId {
        self.link_hold(link).map_or_else(|| self.edge(link.0).target(), |hold| hold.object)
    }

    pub fn link_via(&self, link: Link) -> Via {
        self.link_hold(link).map_or_else(|| self.shown_via(link.0), |hold| hold.via)
    }

    /// `None` for an entry of a root.
    pub fn link_source(&self, link: Link) -> Option<ObjectId> {
        self.link_hold(link).is_none().then(|| self.source(link.0))
    }

    /// The phrase for a reference by which the platform is known to keep objects too long.
    pub fn known_leak(&self, link: Link) -> Option<&'static str> {
        self.known_leak_in(self.link_via(link).field()?)
    }

    fn known_leak_in(&self, field: FieldId) -> Option<&'static str> {
        let (owner, name) = self.field(field);
        self.info.known_leaks.iter().find(|known| known.1 == name && known.0 == owner).map(|known| known.2)
    }

    pub fn link_kind(&self, link: Link) -> EdgeKind {
        self.link_hold(link).map_or_else(|| self.edge(link.0).kind(), |_| EdgeKind::Strong)
    }
}

/// What a search must not use, and whether it may use weak references.
#[derive(Debug, Default, PartialEq)]
pub struct Rules {
    pub follow_weak: bool,
    pub ignored_objects: Vec<ObjectId>,
    /// By [`FieldId`].
    pub ignored_fields: FixedBitSet,
    pub ignored_roots: Vec<RootKind>,
}

impl Rules {
    #[inline(never)]
    fn ignores(&self, via: Via) -> bool {
        via.field().is_some_and(|id| self.ignored_fields.contains(id.0 as usize))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "kebab-case", rename = "ObjectReach")]
pub enum Reach {
    Strong,
    /// Only weak, soft or phantom references lead to it.
    Weak,
    Unreachable,
}

/// What a search found.
pub struct Paths {
    links: ObjectMap,
    strong: FixedBitSet,
    weak: FixedBitSet,
    /// False if a chain came from the depth-first walk.
    pub shortest: bool,
    /// The walk went too deep for the budget, and was given up.
    pub lacked_memory: bool,
    /// Edges and objects looked at.
    pub work: u64,
}

impl Paths {
    /// Finds the shortest chain of every object.
    pub async fn to_all(heap: &Heap, rules: &Rules, pace: &Pace) -> Self {
        let frontier = Frontier::new(heap.node_count(), Some(vec![NONE; heap.node_count()]));
        let mut search = Search::new(heap, rules, &[], frontier);
        search.run(pace).await;
        let links = search.frontier.links.take().unwrap_or_default();
        search.into_paths(ObjectMap::Dense(links))
    }

    /// Finds chains for `targets` in one walk, with at most `queue_limit` objects queued. Stops once it has them all;
    /// without targets it walks the whole heap, to tell the [`Reach`] of each object.
    pub async fn to_some(heap: &Heap, rules: &Rules, targets: &[ObjectId], queue_limit: usize, pace: &Pace) -> Self {
        let mut search = Search::new(heap, rules, targets, Frontier::new(queue_limit.min(heap.node_count()), None));
        search.run(&pace.part(0.0, 0.9)).await;
        // A holder is queued before what it holds, so one backward pass completes every chain.
        let Search { frontier: Frontier { queue, .. }, wanted, found, .. } = &mut search;
        for (done, page) in queue.iter().rev().enumerate() {
            for &link in page.iter().rev() {
                if wanted.contains(heap.link_target(link).index()) {
                    found.insert(heap.link_target(link), link.0);
                    wanted.extend(heap.link_source(link).map(ObjectId::index));
                }
            }
            pace.pause(0.9 + 0.1 * done as f64 / queue.len() as f64).await;
        }
        let links = ObjectMap::Sparse(std::mem::take(found));
        search.into_paths(links)
    }

    #[inline]
    pub fn link(&self, object: ObjectId) -> Option<Link> {
        self.links.get(object).map(Link)
    }

    /// The set of links that are some object's last step.
    pub(in crate::heap) async fn links_on_chains(&self, heap: &Heap, pace: &Pace) -> FixedBitSet {
        let mut set = FixedBitSet::with_capacity(heap.edge_count() + heap.holds.len());
        match &self.links {
            ObjectMap::Sparse(links) => set.extend(links.values().map(|&link| link as usize)),
            ObjectMap::Dense(links) => {
                let mut add = |range: Range<usize>| {
                    links[range].iter().filter(|&&link| link != NONE).for_each(|&link| set.insert(link as usize));
                };
                in_chunks(links.len(), pace, &mut add).await;
            }
        }
        set
    }

    /// From the root down to the object.
    pub fn chain(&self, heap: &Heap, object: ObjectId) -> Option<Vec<Link>> {
        let mut links: Vec<_> =
            std::iter::successors(Some(self.link(object)?), |&link| self.link(heap.link_source(link)?)).collect();
        links.reverse();
        Some(links)
    }

    #[inline]
    pub fn reach(&self, object: ObjectId) -> Reach {
        match (self.strong.contains(object.index()), self.weak.contains(object.index())) {
            (true, _) => Reach::Strong,
            (false, true) => Reach::Weak,
            (false, false) => Reach::Unreachable,
        }
    }
}

/// A step of a chain in a hash table that has just doubled.
const KEPT_FRAME_BYTES: u64 = 32;

const WEAK_EDGES_PER_PAUSE: usize = 1 << 17;

/// Those of the edges from `first` on that are not strong and lead to an object without a mark.
fn weak_edges(heap: &Heap, first: usize, marks: &FixedBitSet, found: &mut Vec<u32>) {
    let is_wanted = |edge: Edge| edge.kind() != EdgeKind::Strong && !marks.contains(edge.target().index());
    let edges = &heap.edges[first..heap.edge_count().min(first + WEAK_EDGES_PER_PAUSE)];
    found.clear();
    found.extend((first as u32..).zip(edges).filter(|&(_, &edge)| is_wanted(Edge(edge))).map(|(index, _)| index));
}

struct Search<'a> {
    heap: &'a Heap,
    rules: &'a Rules,
    /// Objects that have been reached, or must not be entered.
    marks: FixedBitSet,
    /// The marks from before weak references were followed.
    strong: Option<FixedBitSet>,
    half_met_pairs: FixedBitSet,
    /// The fields of known leaks until their turn comes, and the edges that wait for it.
    late_fields: FixedBitSet,
    late_edges: Vec<u32>,

    frontier: Frontier,
    stack: Vec<(Link, Range<u32>)>,

    /// Targets, and queued objects on the chain of one.
    wanted: FixedBitSet,
    /// Targets yet to be reached; never zero in a search of the whole heap.
    missing: usize,
    has_targets: bool,
    found: HashMap<ObjectId, u32>,
    shortest: bool,
    lacked_memory: bool,
    work: u64,
}

impl<'a> Search<'a> {
    fn new(heap: &'a Heap, rules: &'a Rules, targets: &[ObjectId], frontier: Frontier) -> Self {
        let mut wanted = FixedBitSet::with_capacity(heap.node_count());
        wanted.extend(targets.iter().map(|target| target.index()));
        Self {
            heap,
            rules,
            marks: FixedBitSet::with_capacity(heap.node_count()),
            strong: None,
            half_met_pairs: FixedBitSet::new(),
            late_fields: (0..if heap.info.known_leaks.is_empty() { 0 } else { heap.fields.len() })
                .filter(|&field| heap.known_leak_in(FieldId(field as u32)).is_some())
                .collect(),
            late_edges: Vec::new(),
            frontier,
            stack: Vec::new(),
            missing: wanted.count_ones(..).max(1),
            has_targets: !targets.is_empty(),
            wanted,
            found: HashMap::new(),
            shortest: true,
            lacked_memory: false,
            work: 0,
        }
    }

    async fn run(&mut self, pace: &Pace) {
        let (heap, rules) = (self.heap, self.rules);
        let is_grouping: Vec<bool> = heap.types.iter().map(|of| of.habit.role == Role::Grouping).collect();
        in_chunks(
            if is_grouping.contains(&true) { heap.node_count() } else { 0 },
            &pace.part(0.0, 0.0),
            &mut |nodes| {
                self.marks.extend(nodes.filter(|&node| is_grouping[heap.type_ids.get(node) as usize]));
            },
        )
        .await;
        self.marks.extend(rules.ignored_objects.iter().map(|object| object.index()));
        let usable = || {
            let holds =
                heap.holds.iter().enumerate().map(|(index, hold)| (heap.hold_link(index), hold, heap.root(hold.root)));
            holds.filter(|(_, hold, root)| !rules.ignored_roots.contains(&root.kind) && !rules.ignores(hold.via))
        };
        // Marked from the start, so that no better rank enters them.
        let mut threads: HashSet<ObjectId> = usable()
            .filter(|(_, hold, root)| root.kind == RootKind::Thread && !self.marks.put(hold.object.index()))
            .map(|(_, hold, _)| hold.object)
            .collect();
        let ranks: FixedBitSet = heap.roots.iter().map(|root| usize::from(root.rank)).collect();
        for rank in ranks.ones() {
            if rank >= RootKind::Finalizer.rank().into() {
                self.follow_known_leaks(pace).await;
            }
            // All are marked before any is walked, so that no chain runs through another root of the rank.
            let fresh: Vec<Link> = usable()
                .filter(|(_, _, root)| usize::from(root.rank) == rank)
                .filter(|(_, hold, root)| match root.kind {
                    RootKind::Thread => threads.remove(&hold.object),
                    _ => !self.marks.put(hold.object.index()),
                })
                .map(|(link, ..)| link)
                .collect();
            for link in fresh {
                self.enter(link, heap.link_target(link));
                if !self.stack.is_empty() {
                    self.exhaust(pace).await;
                }
            }
            self.exhaust(pace).await;
        }
        self.follow_known_leaks(pace).await;
        if self.missing > 0 {
            self.follow_weak_references(pace).await;
        }
    }

    /// A holder that the program can do something about comes before one of the platform's known leaks.
    async fn follow_known_leaks(&mut self, pace: &Pace) {
        self.late_fields = FixedBitSet::new();
        for edge in std::mem::take(&mut self.late_edges) {
            self.try_edge(edge);
            self.exhaust(pace).await;
        }
    }

    /// Only marks: no chain is kept from here on.
    async fn follow_weak_references(&mut self, pace: &Pace) {
        let heap = self.heap;
        let strong = self.marks.clone();
        self.strong = Some(strong.clone());
        let ignored: FixedBitSet = self.rules.ignored_objects.iter().map(|object| object.index()).collect();
        let mut candidates = Vec::new();
        for first in (0..if strong.is_full() { 0 } else { heap.edge_count() }).step_by(WEAK_EDGES_PER_PAUSE) {
            weak_edges(heap, first, &self.marks, &mut candidates);
            for &edge in &candidates {
                let source = heap.source(edge);
                if strong.contains(source.index()) && !ignored.contains(source.index()) {
                    self.try_edge(edge);
                    self.exhaust(pace).await;
                }
            }
            pace.pause(1.0).await;
        }
    }

    async fn exhaust(&mut self, pace: &Pace) {
        while self.advance() {
            pace.pause(self.work as f64 / (self.heap.edge_count() + self.heap.node_count()) as f64).await;
        }
    }

    /// Answers whether there is more to do after a pause.
    fn advance(&mut self) -> bool {
        let pause_at = self.work + 2 * CHUNK as u64;
        while self.missing > 0 {
            let edge = if let Some((_, edges)) = self.stack.last_mut() {
                self.work += 1;
                edges.next().or_else(|| self.stack.pop().and(None))
            } else if let Some(edge) = self.frontier.next_edge() {
                Some(edge)
            } else {
                match self.frontier.read_on(self.heap, &self.marks) {
                    0 => break,
                    work => self.work += work as u64,
                }
                None
            };
            edge.inspect(|&edge| self.try_edge(edge));
            if self.work >= pause_at {
                return true;
            }
        }
        self.stack.clear();
        false
    }

    #[inline(always)]
    fn try_edge(&mut self, edge: u32) {
        let (heap, rules) = (self.heap, self.rules);
        let target = heap.edge(edge).target();
        if self.marks.contains(target.index()) || !rules.ignored_fields.is_empty() && rules.ignores(heap.via(edge)) {
            return;
        }
        if !self.late_fields.is_empty()
            && heap.via(edge).field().is_some_and(|id| self.late_fields.contains(id.0 as usize))
        {
            return self.late_edges.push(edge);
        }
        let follows = match heap.edge(edge).kind() {
            EdgeKind::Strong | EdgeKind::ChainOnly => true,
            _ if rules.follow_weak || self.strong.is_some() => true,
            EdgeKind::Pair | EdgeKind::PairChainOnly => self.completes_pair(edge),
            _ => false,
        };
        if follows {
            self.marks.insert(target.index());
            self.enter(Link(edge), target);
        }
    }

    #[inline(never)]
    fn completes_pair(&mut self, edge: u32) -> bool {
        let Via::Pair(pair) = self.heap.via(edge) else { return self.heap.edge(edge).kind().retains() };
        self.half_met_pairs.grow(pair as usize + 1);
        self.half_met_pairs.put(pair as usize)
    }

    #[inline(always)]
    fn enter(&mut self, link: Link, object: ObjectId) {
        let keeps_chains = self.strong.is_none();
        let is_target = keeps_chains && self.wanted.contains(object.index());
        self.missing = self.missing.saturating_sub(is_target.into());
        if keeps_chains && self.frontier.room > 0 {
            self.frontier.push(link);
        } else {
            self.descend(link, object, is_target);
        }
    }

    #[inline(never)]
    fn descend(&mut self, link: Link, object: ObjectId, is_target: bool) {
        if self.strong.is_some() || !self.has_targets {
            // Nobody asks for the path, so a long list needs no stack.
            self.stack.pop_if(|(_, edges)| edges.start == edges.end);
        } else if self.stack.len() == self.stack.capacity() {
            let more = growth(self.stack.len());
            if memory::need((self.stack.len() + more) as u64 * KEPT_FRAME_BYTES).is_err() {
                return (self.lacked_memory, self.missing) = (true, 0);
            }
            self.stack.reserve_exact(more);
        }
        self.stack.push((link, self.heap.edges_of(object)));
        if is_target {
            self.keep_stack();
        }
    }

    /// Stops at the first frame that an earlier target has kept, so that many targets cost linear time.
    fn keep_stack(&mut self) {
        self.shortest = false;
        for &(link, _) in self.stack.iter().rev() {
            if self.found.insert(self.heap.link_target(link), link.0).is_some() {
                return;
            }
        }
        self.wanted.extend(self.heap.link_source(self.stack[0].0).map(ObjectId::index));
    }

    fn into_paths(self, links: ObjectMap) -> Paths {
        let (strong, weak) = match self.strong {
            Some(strong) => (strong, self.marks),
            None => (self.marks, FixedBitSet::new()),
        };
        Paths { links, strong, weak, shortest: self.shortest, lacked_memory: self.lacked_memory, work: self.work }
    }
}
