//! The walk backward from the target, breadth first, through the references that the program cannot clear.

use std::collections::VecDeque;

use hashbrown::{HashMap, HashSet};

use super::REFERENCE_BYTES;
use super::incoming::Incoming;
use super::release::Release;
use crate::base::error::Result;
use crate::base::memory;
use crate::base::steps::{CHUNK, Pace};
use crate::heap::{EdgeKind, Heap, Link, ObjectId, Role, Via};

/// How an object is tied to the target. The target's own has neither.
#[derive(Clone, Copy, Default)]
pub(super) struct Tie {
    /// Its next reference on the way.
    pub link: Option<Link>,
    /// The last captured variable on the way.
    pub variable: Option<Link>,
}

#[derive(Default)]
pub(super) struct Tied {
    pub objects: HashMap<ObjectId, Tie>,
    /// Edges to them, which are holders if they start from an object that is alive without them.
    pub entering: Vec<Link>,
    /// Memory was too short to go on from some of those edges.
    pub has_stopped: bool,
}

pub(super) struct Walk<'a> {
    heap: &'a Heap,
    pub release: Release<'a>,
    incoming: Incoming<'a>,
    tied: Tied,
    /// For each tied object that awaits its turn, the references to it.
    waiting: VecDeque<Vec<Link>>,
    pace: Pace,
}

impl<'a> Walk<'a> {
    pub fn new(heap: &'a Heap, pace: Pace) -> Self {
        let (release, incoming) = (Release::new(heap), Incoming::new(heap, pace.clone()));
        Self { heap, release, incoming, tied: Tied::default(), waiting: VecDeque::new(), pace }
    }

    pub async fn run(&mut self, target: ObjectId) -> Result<Tied> {
        self.incoming.start_over();
        self.tied.objects.insert(target, Tie::default());
        self.waiting.push_back(self.incoming.of(target).await.ok_or_else(memory::refusal)?);
        let mut work = 0;
        while let Some(links) = self.waiting.pop_front() {
            memory::need((self.tied.entering.len() + links.len()) as u64 * REFERENCE_BYTES)?;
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
        Ok(std::mem::take(&mut self.tied))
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
        let source = self.heap.source(link.0);
        if self.tied.objects.contains_key(&source) || self.is_echo(link, naming).await {
            return;
        }
        if self.release.is_possible(link) || self.release.is_permanent(source, &self.pace).await {
            return self.tied.entering.push(link);
        }
        let has_room = memory::need(self.tied.objects.len() as u64 * REFERENCE_BYTES).is_ok();
        let Some(above) = (if has_room { self.incoming.of(source).await } else { None }) else {
            self.tied.has_stopped = true;
            return self.tied.entering.push(link);
        };
        let below = self.tied.objects[&self.heap.link_target(link)];
        let variable = below.variable.or(self.release.is_variable_of_scope(link).then_some(link));
        self.tied.objects.insert(source, Tie { link: Some(link), variable });
        self.waiting.push_back(above);
    }

    /// Whether the link only shows how the engine keeps a property or element that its owner also names: in a slot, in
    /// a store such as V8's `elements`, or in a cell of that store. It goes when the property does.
    async fn is_echo(&mut self, link: Link, naming: &HashSet<ObjectId>) -> bool {
        let (heap, source) = (self.heap, self.heap.source(link.0));
        if naming.contains(&source) {
            return matches!(heap.link_via(link), Via::Internal(_));
        }
        let role = |object| heap.habit(object).role;
        let is_machinery = matches!(role(source), Role::Internal | Role::Code);
        if naming.is_empty() || !is_machinery || self.release.is_variable_of_scope(link) {
            return false;
        }
        let is_from_owner =
            |link: &Link| matches!(heap.link_via(*link), Via::Internal(_)) && naming.contains(&heap.source(link.0));
        let Some(above) = self.incoming.of(source).await else { return false };
        if role(source) == Role::Internal && above.iter().all(is_from_owner) {
            return true;
        }
        // Code refers to the cells that it reads, so a cell's store is one of several.
        let is_slot = |link: &&Link| matches!(heap.link_via(**link), Via::Element(_) | Via::None);
        for store in above.iter().filter(is_slot).map(|link| heap.source(link.0)) {
            if role(store) == Role::Internal
                && self.incoming.of(store).await.is_some_and(|above| above.iter().all(is_from_owner))
            {
                return true;
            }
        }
        false
    }
}
