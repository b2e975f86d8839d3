//! All that must be let go before an object is freed.
//!
//! Some references are not the program's to clear: a closure's scope, the fields of a library's classes. The
//! objects that lead to the target through such references alone are *tied* to it: while one lives, so does the target.
//! A *holder* is a reference to the target, or to an object tied to it, from a root or from an object that is alive
//! without any of them. So clearing all holders frees the target, and each one alone would keep it.
//!
//! That holds for any set of tied objects, so a walk that has to stop early still lists enough to free the target.

mod incoming;
mod release;

use std::collections::VecDeque;

use hashbrown::{HashMap, HashSet};
use incoming::Incoming;
use release::{MAX_SHARING_CLOSURES, Release};

use crate::base::error::Result;
use crate::base::memory;
use crate::base::steps::{CHUNK, Pace};
use crate::heap::{EdgeKind, Heap, Link, ObjectId, Paths, Reach, Role, RootId, RootKind, Rules, Via, by_weight};

/// Further holders are counted, but have no chain.
pub const MAX_LISTED_HOLDERS: usize = 10_000;

/// A reference that is looked at, with its entries in the tables that double.
const REFERENCE_BYTES: u64 = 96;

#[derive(Clone, Copy, Debug)]
pub struct Holder {
    pub link: Link,
    /// Those that are let go as one: an entry's key and value, the frames of one stack, repeats in a table of handles.
    pub references: usize,
}

pub struct Holders {
    /// The one on the object's own chain comes first, and roots last.
    pub listed: Vec<Holder>,
    pub total: usize,
    /// False if memory was too short to trace each holder up to a reference that the program can clear.
    pub is_traced: bool,
    tied: Ties,
    /// To the objects that the listed references start from.
    paths: Option<Paths>,
}

/// For each tied object its next reference toward the target, which itself has none.
type Ties = HashMap<ObjectId, Option<Link>>;

/// References that agree in this are one holder.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    Reference(Link),
    Entry(ObjectId, Option<ObjectId>),
    Stack(RootId),
    Handle(RootId, Via, ObjectId),
}

impl Holders {
    pub async fn find(heap: &Heap, object: ObjectId, pace: &Pace) -> Result<Self> {
        let mut walk = Walk::new(heap, object, pace.part(0.0, 0.3));
        walk.run(object).await?;
        let Walk { tied, entering, is_traced, .. } = walk;

        let rules = Rules { ignored_objects: tied.keys().copied().collect(), ..Rules::default() };
        let without = heap.search(&rules, &[], &pace.part(0.3, 0.7)).await?;
        let is_alive = |source: ObjectId| !tied.contains_key(&source) && without.reach(source) == Reach::Strong;
        let edges = entering.into_iter().filter(|link| is_alive(heap.source(link.0)));
        let holds = heap.holds().iter().enumerate().filter(|(_, hold)| tied.contains_key(&hold.object));
        memory::need(holds.clone().count() as u64 * REFERENCE_BYTES)?;
        let all = merged(heap, edges.chain(holds.map(|(index, _)| heap.hold_link(index))));
        drop(without);

        let on_chain = on_chain_of(heap, object, &tied);
        let mut listed = by_weight(&all, |holder| match heap.link_hold(holder.link) {
            _ if Some(holder.link) == on_chain => 2,
            Some(hold) => -i64::from(heap.root(hold.root).rank),
            None => heap.habit(heap.source(holder.link.0)).own.into(),
        });
        listed.truncate(MAX_LISTED_HOLDERS);
        let sources: Vec<_> = listed.iter().filter_map(|holder| heap.link_source(holder.link)).collect();
        let paths = match sources.is_empty() {
            true => None,
            false => Some(heap.search(&rules, &sources, &pace.part(0.7, 1.0)).await?),
        };
        Ok(Self { listed, total: all.len(), is_traced, tied, paths })
    }

    /// The chain that runs through this holder and no other, and the holder's step in it.
    pub fn chain(&self, heap: &Heap, holder: Holder) -> (Vec<Link>, usize) {
        let above = heap.link_source(holder.link).and_then(|source| self.paths.as_ref()?.chain(heap, source));
        let mut links = above.unwrap_or_default();
        let step = links.len();
        links.extend(std::iter::successors(Some(holder.link), |&link| self.tied[&heap.link_target(link)]));
        (links, step)
    }

    pub fn has_shortest_chains(&self) -> bool {
        self.paths.as_ref().is_none_or(|paths| paths.shortest)
    }
}

/// Where the object's own chain first meets what is tied to it.
fn on_chain_of(heap: &Heap, object: ObjectId, tied: &Ties) -> Option<Link> {
    heap.paths()?.chain(heap, object)?.into_iter().find(|&link| tied.contains_key(&heap.link_target(link)))
}

fn merged(heap: &Heap, links: impl Iterator<Item = Link>) -> Vec<Holder> {
    let (mut holders, mut places) = (Vec::new(), HashMap::new());
    for link in links {
        let place = *places.entry(identity(heap, link)).or_insert_with(|| {
            holders.push(Holder { link, references: 0 });
            holders.len() - 1
        });
        holders[place].references += 1;
    }
    holders
}

fn identity(heap: &Heap, link: Link) -> Identity {
    if let Some(hold) = heap.link_hold(link) {
        return match heap.root(hold.root).kind {
            RootKind::Stack => Identity::Stack(hold.root),
            _ => Identity::Handle(hold.root, hold.via, hold.object),
        };
    }
    let source = heap.source(link.0);
    match heap.habit(source).role {
        Role::Entry { key } if !key.is_empty() => Identity::Entry(source, None),
        _ => match heap.values.as_ref().and_then(|values| values.key_of(heap, source, link.0)) {
            Some(key) => Identity::Entry(source, Some(key)),
            None => Identity::Reference(link),
        },
    }
}

/// Goes backward from the target, breadth first, through the references that the program cannot clear.
struct Walk<'a> {
    heap: &'a Heap,
    release: Release<'a>,
    incoming: Incoming<'a>,
    tied: Ties,
    /// For each tied object that awaits its turn, the references to it.
    waiting: VecDeque<Vec<Link>>,
    /// References to tied objects that may prove to be holders.
    entering: Vec<Link>,
    is_traced: bool,
    pace: Pace,
}

impl<'a> Walk<'a> {
    fn new(heap: &'a Heap, object: ObjectId, pace: Pace) -> Self {
        Self {
            heap,
            release: Release::new(heap),
            incoming: Incoming::new(heap, pace.clone()),
            tied: [(object, None)].into_iter().collect(),
            waiting: VecDeque::new(),
            entering: Vec::new(),
            is_traced: true,
            pace,
        }
    }

    async fn run(&mut self, object: ObjectId) -> Result<()> {
        self.waiting.push_back(self.incoming.of(object).await.ok_or_else(memory::refusal)?);
        let mut work = 0;
        while let Some(links) = self.waiting.pop_front() {
            memory::need((self.entering.len() + links.len()) as u64 * REFERENCE_BYTES)?;
            let is_named = |link: &&Link| self.release.is_named_by_program(**link);
            let naming: HashSet<ObjectId> =
                links.iter().filter(is_named).map(|link| self.heap.source(link.0)).collect();
            for link in self.without_weak_tables(links) {
                self.follow(link, &naming).await;
                work += 1;
                if work % CHUNK == 0 {
                    self.pace.pause(1.0).await;
                }
            }
        }
        Ok(())
    }

    /// A weak table's value is tied to its key, if the table is alive too. The table itself is no holder.
    fn without_weak_tables(&self, mut links: Vec<Link>) -> Vec<Link> {
        let (heap, mut halves, mut keys) = (self.heap, HashMap::new(), Vec::new());
        let likeness = |link: &Link| (heap.link_kind(*link) == EdgeKind::Pair, !self.release.starts_in_store(*link));
        links.retain(|&link| match (heap.link_kind(link), heap.link_via(link)) {
            (EdgeKind::Pair | EdgeKind::PairChainOnly, Via::Pair(pair)) => {
                keys.extend(halves.insert(pair, link).map(|other| std::cmp::max_by_key(link, other, likeness)));
                false
            }
            (kind, _) => kind != EdgeKind::PairChainOnly,
        });
        links.extend(keys);
        links
    }

    /// `naming` has the objects that refer to the link's target by a name or index of the program's.
    async fn follow(&mut self, link: Link, naming: &HashSet<ObjectId>) {
        let (heap, source) = (self.heap, self.heap.source(link.0));
        if self.tied.contains_key(&source) || self.is_echo(link, naming).await {
            return;
        }
        if self.release.is_possible(link) {
            return self.entering.push(link);
        }
        let has_room = memory::need(self.tied.len() as u64 * REFERENCE_BYTES).is_ok();
        let Some(above) = (if has_room { self.incoming.of(source).await } else { None }) else {
            self.is_traced = false;
            return self.entering.push(link);
        };
        let closures = above.iter().filter(|link| heap.habit(heap.source(link.0)).role == Role::Closure);
        if self.release.is_variable_of_scope(link) && closures.count() > MAX_SHARING_CLOSURES {
            return self.entering.push(link);
        }
        self.tied.insert(source, Some(link));
        self.waiting.push_back(above);
    }

    /// Whether the link only shows how the engine keeps a property or element that its owner also names, as V8's
    /// `elements` do. It goes when that does.
    async fn is_echo(&mut self, link: Link, naming: &HashSet<ObjectId>) -> bool {
        let (heap, source) = (self.heap, self.heap.source(link.0));
        if naming.contains(&source) {
            return matches!(heap.link_via(link), Via::Internal(_));
        }
        if naming.is_empty() || heap.habit(source).role != Role::Internal || self.release.is_variable_of_scope(link) {
            return false;
        }
        let is_from_owner =
            |link: &Link| matches!(heap.link_via(*link), Via::Internal(_)) && naming.contains(&heap.source(link.0));
        self.incoming.of(source).await.is_some_and(|above| above.iter().all(is_from_owner))
    }
}
