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
mod walk;

use hashbrown::{HashMap, HashSet};
use walk::{Tied, Walk};

use crate::base::error::Result;
use crate::base::memory;
use crate::base::steps::Pace;
use crate::heap::{Heap, Link, ObjectId, Paths, Reach, Role, RootId, RootKind, Rules, Via, by_weight};

/// Further holders are counted, but have no chain.
pub const MAX_LISTED_HOLDERS: usize = 10_000;

/// Where more holders than this all run through one captured variable, that variable is the thing to clear.
const MAX_HOLDERS_OF_VARIABLE: usize = 8;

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
    tied: Tied,
    /// To the objects that the listed references start from.
    paths: Option<Paths>,
}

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
        let mut walk = Walk::new(heap, pace.part(0.0, 0.3));
        let mut tied = walk.run(object).await?;
        let mut all = holders_of(heap, &tied, &pace.part(0.3, 0.6)).await?;
        walk.release.shared_variables = shared_variables(heap, &tied, &all);
        if !walk.release.shared_variables.is_empty() {
            tied = walk.run(object).await?;
            all = holders_of(heap, &tied, &pace.part(0.6, 0.8)).await?;
        }
        drop(walk);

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
            false => Some(heap.search(&without(&tied), &sources, &pace.part(0.8, 1.0)).await?),
        };
        Ok(Self { listed, total: all.len(), is_traced: !tied.has_stopped, tied, paths })
    }

    /// The chain that runs through this holder and no other, and the holder's step in it.
    pub fn chain(&self, heap: &Heap, holder: Holder) -> (Vec<Link>, usize) {
        let above = heap.link_source(holder.link).and_then(|source| self.paths.as_ref()?.chain(heap, source));
        let mut links = above.unwrap_or_default();
        let step = links.len();
        links.extend(std::iter::successors(Some(holder.link), |&link| self.tied.objects[&heap.link_target(link)].link));
        (links, step)
    }

    pub fn has_shortest_chains(&self) -> bool {
        self.paths.as_ref().is_none_or(|paths| paths.shortest)
    }
}

fn without(tied: &Tied) -> Rules {
    Rules { ignored_objects: tied.objects.keys().copied().collect(), ..Rules::default() }
}

async fn holders_of(heap: &Heap, tied: &Tied, pace: &Pace) -> Result<Vec<Holder>> {
    let rest = heap.search(&without(tied), &[], pace).await?;
    let is_alive = |source: ObjectId| !tied.objects.contains_key(&source) && rest.reach(source) == Reach::Strong;
    let holds = heap.holds().iter().enumerate().filter(|(_, hold)| tied.objects.contains_key(&hold.object));
    memory::need(holds.clone().count() as u64 * REFERENCE_BYTES)?;

    // .NET keeps statics in arrays that handles pin. A dump shows such a slot beside the static root that names it.
    let held_by =
        |kind| heap.holds().iter().filter(move |hold| heap.root(hold.root).kind == kind).map(|hold| hold.object);
    let statics: HashSet<_> = held_by(RootKind::Static).filter(|object| tied.objects.contains_key(object)).collect();
    let pinned: HashSet<_> =
        held_by(RootKind::Handle).filter(|&object| heap.habit(object).role == Role::Array).collect();
    let is_static_slot =
        |link: Link| statics.contains(&heap.link_target(link)) && pinned.contains(&heap.source(link.0));

    let edges = tied.entering.iter().copied().filter(|&link| is_alive(heap.source(link.0)) && !is_static_slot(link));
    Ok(merged(heap, edges.chain(holds.map(|(index, _)| heap.hold_link(index)))))
}

fn shared_variables(heap: &Heap, tied: &Tied, holders: &[Holder]) -> HashSet<Link> {
    let mut counts = HashMap::<Link, usize>::new();
    for variable in holders.iter().filter_map(|holder| tied.objects[&heap.link_target(holder.link)].variable) {
        *counts.entry(variable).or_default() += 1;
    }
    counts.into_iter().filter(|&(_, count)| count > MAX_HOLDERS_OF_VARIABLE).map(|(variable, _)| variable).collect()
}

/// Where the object's own chain first meets what is tied to it.
fn on_chain_of(heap: &Heap, object: ObjectId, tied: &Tied) -> Option<Link> {
    heap.paths()?.chain(heap, object)?.into_iter().find(|&link| tied.objects.contains_key(&heap.link_target(link)))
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
