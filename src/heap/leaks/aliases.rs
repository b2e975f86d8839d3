//! The program's own names for the objects of a chain, where the chain itself does not run through them.
//!
//! The shortest way to a library's object is often the library's own registry, while the program knows it by a variable.

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;

use super::matching::Grouped;
use super::names::Reference;
use crate::base::steps::{Pace, in_chunks};
use crate::heap::{ObjectId, Reach, Role};

/// A name further away than this says little about an object, and each step costs a pass over all references.
const MAX_STEPS: usize = 3;

/// An object with more referrers than this is shared by all and sundry.
const MAX_REFERRERS: usize = 6;

#[derive(Default)]
pub(super) struct Aliases {
    names: HashMap<ObjectId, Reference>,
    /// Those that are not the program's.
    referrers: HashMap<ObjectId, Vec<ObjectId>>,
}

impl Aliases {
    pub async fn find(Grouped { heap, groups }: Grouped<'_>, mut objects: Vec<ObjectId>, pace: &Pace) -> Self {
        let (mut aliases, mut met) = (Self::default(), FixedBitSet::with_capacity(heap.node_count()));
        let count = |object| groups.around(object).map_or(0, |group| groups.list[group].count);
        for step in 0..MAX_STEPS {
            let mut wanted = FixedBitSet::with_capacity(heap.node_count());
            wanted.extend(objects.drain(..).map(ObjectId::index).filter(|&object| !met.put(object)));
            let pace = pace.part(step as f64 / MAX_STEPS as f64, (step + 1) as f64 / MAX_STEPS as f64);
            let mut holder = 0;
            in_chunks(if wanted.is_clear() { 0 } else { heap.edge_count() }, &pace, &mut |edges| {
                for edge in
                    edges.map(|edge| edge as u32).filter(|&edge| wanted.contains(heap.edge(edge).target().index()))
                {
                    holder += heap.first_edge[holder + 1..].partition_point(|&first| first <= edge);
                    let reference = Reference::of(heap, ObjectId(holder as u32), edge);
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
