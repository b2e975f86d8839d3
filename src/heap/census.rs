//! The totals of a heap, by type and as a whole.

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;

use super::model::column::NONE;
use super::{Heap, ObjectId, Reach, Role, Tally, TypeId};
use crate::base::names::NameId;
use crate::base::steps::{Pace, in_chunks};

/// Firmness ranks above a weight, whose bytes stay far below this bit.
const FIRMNESS_SHIFT: u32 = 62;

#[derive(Clone, Copy, Debug, Default)]
pub struct TypeTotals {
    pub name: NameId,
    pub own: bool,
    pub role: Role,
    pub tally: Tally,
    pub native_bytes: u64,
    pub retained_bytes: Option<u64>,
    /// The first by [`Heap::weight`].
    pub largest: Option<ObjectId>,
    /// The same of those that have a chain, or else of those that are weakly held.
    firmest: Option<ObjectId>,
}

#[derive(Default)]
pub struct Census {
    pub all: Tally,
    pub native_bytes: u64,
    /// What has a chain, [scaled](Heap::scaled_tally).
    pub strong: Tally,
    pub weak: Tally,
    pub unreachable: Tally,
    pub spaces: Vec<(NameId, Tally)>,
    types: Vec<TypeTotals>,
    /// Indexes into `types`.
    type_by_name: Vec<u32>,
}

impl Tally {
    pub(super) fn add(&mut self, other: Self) {
        self.count += other.count;
        self.bytes += other.bytes;
    }
}

impl Census {
    /// The rows, and five numbers for each while they are counted.
    pub(super) fn bytes_for(heap: &Heap) -> u64 {
        (size_of::<TypeTotals>() as u64 + 32) * heap.types.len() as u64 + 4 * heap.names.count() as u64
    }

    /// Takes its memory at once, so that a later file cannot.
    pub(super) fn reserved(heap: &Heap) -> Self {
        Self { types: Vec::with_capacity(heap.types.len()), ..Self::default() }
    }

    pub(super) async fn count_all(self, heap: &Heap, pace: &Pace) -> Self {
        let mut census = Self { type_by_name: vec![NONE; heap.names.count()], ..self };
        let mut recorded = vec![Tally::default(); heap.scales.len()];
        in_chunks(if recorded.is_empty() { 0 } else { heap.node_count() }, &pace.part(0.0, 0.0), &mut |range| {
            for object in range.map(|object| ObjectId(object as u32)).filter(|&object| heap.is_counted(object)) {
                let one = Tally { count: 1, bytes: heap.shallow_bytes(object) };
                recorded.get_mut(heap.type_id(object).index()).into_iter().for_each(|tally| tally.add(one));
            }
        })
        .await;
        for (index, of) in heap.types.iter().enumerate().filter(|(_, of)| of.habit.role != Role::Grouping) {
            let row = &mut census.type_by_name[of.row.index()];
            if *row == NONE {
                *row = census.types.len() as u32;
                census.types.push(TypeTotals { name: of.row, role: of.habit.role, ..TypeTotals::default() });
            }
            let [stored, unstored] = [&recorded, &heap.unstored].map(|by| by.get(index).copied().unwrap_or_default());
            let rest = |stored: u64, unstored: u64| heap.scaled(TypeId(index as u32), stored + unstored) - stored;
            let unstored =
                Tally { count: rest(stored.count, unstored.count), bytes: rest(stored.bytes, unstored.bytes) };
            let totals = &mut census.types[*row as usize];
            totals.own |= of.habit.own && heap.name(of.row).starts_with(heap.name(of.name));
            totals.tally.add(unstored);
            census.all.add(unstored);
        }
        let row_by_type: Vec<u32> = heap.types.iter().map(|of| census.type_by_name[of.row.index()]).collect();
        let mut weights = vec![[0; 2]; census.types.len()];
        let mut listed = FixedBitSet::with_capacity(heap.dominators().map_or(0, |_| heap.node_count()));
        in_chunks(heap.node_count(), &pace.part(0.0, 0.4), &mut |range| {
            for object in range.map(|object| ObjectId(object as u32)) {
                if census.count(heap, object, &row_by_type, &mut weights) && object.index() < listed.len() {
                    listed.insert(object.index());
                }
            }
        })
        .await;
        census.count_spaces(heap);
        if let Some(dominators) = heap.dominators() {
            // Objects come in no order, so it reads as little of each as it can.
            let row_of = |object: ObjectId| {
                let row = row_by_type[heap.type_id(object).index()] as usize;
                listed.contains(object.index()).then_some(row)
            };
            let retained = dominators.retained_by_class(census.types.len(), row_of, &pace.part(0.4, 1.0)).await;
            census.types.iter_mut().zip(retained).for_each(|(totals, bytes)| totals.retained_bytes = Some(bytes));
        }
        census
    }

    /// Answers whether it [is listed](Heap::is_listed).
    #[inline(always)]
    fn count(&mut self, heap: &Heap, object: ObjectId, row_by_type: &[u32], weights: &mut [[u64; 2]]) -> bool {
        let (one, native_bytes) = (Tally { count: 1, bytes: heap.shallow_bytes(object) }, heap.native_bytes(object));
        if !heap.is_counted(object) {
            self.all.bytes += if heap.info.sampled { 0 } else { one.bytes };
            return false;
        }
        let (row, is_listed) = (row_by_type[heap.type_id(object).index()] as usize, heap.is_listed(object));
        let (reach, weight) = (heap.reach(object), heap.weight(object));
        self.all.add(one);
        self.native_bytes += native_bytes;
        match reach {
            Some(Reach::Strong) if heap.scales.is_empty() => self.strong.add(one),
            Some(Reach::Strong) => self.strong.add(heap.scaled_tally(object)),
            Some(Reach::Weak) => self.weak.add(one),
            Some(Reach::Unreachable) if heap.unrecorded(object).is_none() => self.unreachable.add(one),
            _ => {}
        }
        if is_listed {
            let totals = &mut self.types[row];
            totals.tally.add(one);
            totals.native_bytes += native_bytes;
            let ([heaviest, firmest], rank) = (&mut weights[row], heap.firmness(object) << FIRMNESS_SHIFT | weight);
            if totals.largest.is_none() || weight > *heaviest {
                (totals.largest, *heaviest) = (Some(object), weight);
            }
            if totals.firmest.is_none() || rank > *firmest {
                (totals.firmest, *firmest) = (Some(object), rank);
            }
        }
        is_listed
    }

    fn count_spaces(&mut self, heap: &Heap) {
        let mut by_name = HashMap::new();
        let ends = heap.spaces.iter().skip(1).map(|run| run.0.0).chain([heap.node_count() as u32]);
        for (&(first, name), end) in heap.spaces.iter().zip(ends).filter(|(run, _)| run.1 != NameId::EMPTY) {
            let index = *by_name.entry(name).or_insert_with(|| {
                self.spaces.push((name, Tally::default()));
                self.spaces.len() - 1
            });
            let bytes = (first.0..end).map(|object| heap.shallow_bytes(ObjectId(object))).sum();
            self.spaces[index].1.add(Tally { count: (end - first.0).into(), bytes });
        }
    }

    /// The types that have objects.
    pub fn types(&self) -> impl Iterator<Item = &TypeTotals> {
        self.types.iter().filter(|totals| totals.tally.count > 0)
    }
}

impl Heap {
    /// `None` if no object is counted under this name.
    pub fn type_totals(&self, name: &str) -> Option<&TypeTotals> {
        let census = self.census();
        let row = *census.type_by_name.get(self.find_name(name)?.index())?;
        census.types.get(row as usize).filter(|totals| totals.tally.count > 0)
    }

    /// The first by [`Self::firmness`], then by [`Self::weight`], of the listed objects of this name. `None` also where
    /// the name stands for several rows.
    pub fn firmest_of(&self, name: &str) -> Option<ObjectId> {
        let totals = self.type_totals(name)?;
        totals.firmest.filter(|_| self.types.iter().all(|of| of.name != totals.name || of.row == totals.name))
    }

    /// Highest for an object with a chain, lowest for garbage. A sample is alive whether or not it has a chain.
    #[inline(always)]
    pub fn firmness(&self, object: ObjectId) -> u64 {
        match self.reach(object).filter(|_| !self.info.sampled) {
            Some(Reach::Strong) => 2,
            Some(Reach::Weak) => 1,
            _ => 0,
        }
    }

    /// The object with those that it stands for in a sample.
    pub fn scaled_tally(&self, object: ObjectId) -> Tally {
        let of = self.type_id(object);
        Tally { count: self.scaled(of, 1), bytes: self.scaled(of, self.shallow_bytes(object)) }
    }

    /// Orders objects by what they keep; among equals, those with a chain weigh more.
    #[inline(always)]
    pub fn weight(&self, object: ObjectId) -> u64 {
        2 * self.kept_bytes(object) + u64::from(self.reach(object) == Some(Reach::Strong))
    }

    /// Its retained size, or its own where there is none.
    #[inline]
    pub fn kept_bytes(&self, object: ObjectId) -> u64 {
        self.retained_bytes(object).unwrap_or_else(|| self.own_bytes(object))
    }

    /// What some objects keep, no byte counted twice.
    pub fn kept_together(&self, objects: &[ObjectId]) -> u64 {
        match self.dominators() {
            Some(dominators) => dominators.retained_together(objects),
            None => objects.iter().map(|&object| self.own_bytes(object)).sum(),
        }
    }
}
