//! The program's own names for the objects of a chain, where the chain itself does not run through them.
//!
//! The shortest way to a library's object is often the library's own registry, while the program knows it by a variable.

use std::ops::Range;

use hashbrown::{HashMap, HashSet};

use super::matching::Grouped;
use super::names::Reference;
use crate::base::steps::{Pace, in_chunks};
use crate::heap::{Edge, Heap, ObjectId, Reach, Role};

/// A name further away than this says little about an object, and each step costs a pass over all references.
const MAX_STEPS: usize = 3;

/// An object with more referrers than this is shared by all and sundry.
const MAX_REFERRERS: usize = 6;

/// The sieve has so many places: few enough to stay in the fastest cache while all references go through it.
const SIEVE: usize = 1 << 14;

/// A few objects whose referrers are looked for.
struct Wanted {
    objects: HashSet<ObjectId>,
    sieve: Box<[bool; SIEVE]>,
}

impl Wanted {
    fn new(objects: HashSet<ObjectId>) -> Self {
        let mut sieve = Box::new([false; SIEVE]);
        objects.iter().for_each(|object| sieve[object.index() % SIEVE] = true);
        Self { objects, sieve }
    }

    /// The first of `edges` that leads to one of them.
    fn next_edge(&self, heap: &Heap, edges: &mut Range<usize>) -> Option<u32> {
        while edges.start < edges.end {
            edges.start += self.turned_away(&heap.edges[edges.clone()]);
            let edge = edges.next()? as u32;
            if self.objects.contains(&heap.edge(edge).target()) {
                return Some(edge);
            }
        }
        None
    }

    /// How many of the first edges the sieve rules out.
    #[inline(never)]
    fn turned_away(&self, edges: &[u32]) -> usize {
        let passes = |edge: u32| self.sieve[Edge(edge).target().index() % SIEVE];
        let mut count = 0;
        for &[a, b, c, d] in edges.as_chunks().0 {
            if passes(a) | passes(b) | passes(c) | passes(d) {
                break;
            }
            count += 4;
        }
        count + edges[count..].iter().take_while(|&&edge| !passes(edge)).count()
    }
}

#[derive(Default)]
pub(super) struct Aliases {
    names: HashMap<ObjectId, Reference>,
    /// Those that are not the program's.
    referrers: HashMap<ObjectId, Vec<ObjectId>>,
}

impl Aliases {
    pub async fn find(Grouped { heap, groups }: Grouped<'_>, mut objects: Vec<ObjectId>, pace: &Pace) -> Self {
        let (mut aliases, mut met) = (Self::default(), HashSet::new());
        let count = |object| groups.around(object).map_or(0, |group| groups.list[group].count);
        for step in 0..MAX_STEPS {
            let wanted = Wanted::new(objects.drain(..).filter(|&object| met.insert(object)).collect());
            let pace = pace.part(step as f64 / MAX_STEPS as f64, (step + 1) as f64 / MAX_STEPS as f64);
            in_chunks(if wanted.objects.is_empty() { 0 } else { heap.edge_count() }, &pace, &mut |mut edges| {
                while let Some(edge) = wanted.next_edge(heap, &mut edges) {
                    let reference = Reference::of(heap, heap.source(edge), edge);
                    let (Reference { holder, object, .. }, habit) = (reference, heap.habit(reference.holder));
                    // Many that point back at one are its items, not its name. A scope is counted with any of its closures.
                    let is_peer =
                        habit.role == Role::Internal || habit.role == Role::Class || count(holder) <= 2 * count(object);
                    let holds =
                        heap.edge(edge).kind().weakness().is_none() && heap.reach(holder) == Some(Reach::Strong);
                    if !is_peer || !holds || habit.role == Role::Code || holder == object {
                        continue;
                    }
                    if reference.is_own(heap) {
                        let name = aliases.names.entry(object).or_insert(reference);
                        if count(holder) < count(name.holder)
                            && name.is_standalone(heap) == reference.is_standalone(heap)
                            || reference.is_standalone(heap)
                                && !name.is_standalone(heap)
                                && count(holder) <= count(name.holder)
                        {
                            *name = reference;
                        }
                    } else if !habit.own && habit.role != Role::Grouping {
                        let referrers = aliases.referrers.entry(object).or_default();
                        referrers.extend(
                            (referrers.len() <= MAX_REFERRERS && !referrers.contains(&holder)).then_some(holder),
                        );
                    }
                }
            })
            .await;
            aliases
                .referrers
                .retain(|object, referrers| referrers.len() <= MAX_REFERRERS && !aliases.names.contains_key(object));
            objects.extend(aliases.referrers.values().flatten());
        }
        aliases
    }

    /// The nearest name that leads to the object, and the number of objects in between.
    pub fn nearest(&self, object: ObjectId) -> Option<(Reference, usize)> {
        let mut objects = vec![object];
        for between in 0..MAX_STEPS {
            if let Some(&name) = objects.iter().find_map(|object| self.names.get(object)) {
                return Some((name, between));
            }
            objects = objects.iter().filter_map(|object| self.referrers.get(object)).flatten().copied().collect();
        }
        None
    }
}
