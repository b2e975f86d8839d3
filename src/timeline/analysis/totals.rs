//! Count, total, self and longest time by name. Each slice is clipped to the range; an unfinished one lasts to the end
//! of its file.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use hashbrown::HashMap;

use super::recursion::Recursion;
use super::{LaneId, Listed, Matches, SliceSet};
use crate::base::error::Result;
use crate::base::memory;
use crate::base::names::NameId;
use crate::base::steps::Pace;
use crate::timeline::{PageTask, Slice, Timeline};

/// Sums stop at 292 years.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Total {
    pub count: u64,
    /// How many of them never end.
    pub unfinished: u64,
    /// The time that they cover: one that lies below another of them adds nothing.
    pub total_ns: i64,
    /// All their lengths added up.
    pub sum_ns: i64,
    pub self_ns: i64,
    pub max_ns: i64,
}

impl Total {
    /// Without a self time.
    #[inline(always)]
    pub(super) fn of(slice: &Slice, duration_ns: i64, is_inner: bool) -> Self {
        let (unfinished, total_ns) = (slice.unfinished.into(), if is_inner { 0 } else { duration_ns });
        Self { count: 1, unfinished, total_ns, sum_ns: duration_ns, self_ns: 0, max_ns: duration_ns }
    }

    #[inline(always)]
    pub fn add(&mut self, other: Self) {
        self.count += other.count;
        self.unfinished += other.unfinished;
        self.total_ns = self.total_ns.saturating_add(other.total_ns);
        self.sum_ns = self.sum_ns.saturating_add(other.sum_ns);
        self.self_ns = self.self_ns.saturating_add(other.self_ns);
        self.max_ns = self.max_ns.max(other.max_ns);
    }

    pub fn mean_ns(&self) -> i64 {
        (self.sum_ns as u64).checked_div(self.count).unwrap_or(0) as i64
    }
}

/// The names that occur, in the order of their ids.
pub type Totals = Vec<(NameId, Total)>;

/// The slices right above and right below those of one name. Their self times are not kept.
#[derive(Debug)]
pub struct Neighbours {
    /// The named slices by their parent's name.
    pub callers: Totals,
    /// Their children.
    pub callees: Totals,
    /// All the named slices.
    pub own: Total,
}

/// For a [`Recursion`] of one row.
const ONLY_ROW: NameId = NameId(0);

/// A task's totals are remembered if it has this many slices for each name, so they take under two bytes a slice.
const SLICES_PER_REMEMBERED_NAME: usize = 32;

/// Until so many tasks are remembered, a quarter of that is enough.
const FEW_TASKS: usize = 256;

/// The totals of earlier tasks that no range clipped. With them, a new range costs little more than its two edges.
#[derive(Default)]
pub(in crate::timeline) struct KnownTotals(Mutex<HashMap<(LaneId, Range<usize>), Known>>);

struct Known {
    first_start_ns: i64,
    last_end_ns: i64,
    totals: Totals,
}

impl KnownTotals {
    fn lock(&self) -> MutexGuard<'_, HashMap<(LaneId, Range<usize>), Known>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Totals by name that can be emptied in the time that it took to fill them.
struct Tally {
    /// Zero for a name that has not occurred, or else one more than its index.
    place_by_name: Vec<u32>,
    totals: Totals,
}

impl Tally {
    /// Room for two tallies that between them hold each name once, and for their [`Recursion`]s.
    fn need(timeline: &Timeline) -> Result<()> {
        memory::need(timeline.names.count() as u64 * size_of::<([u32; 4], NameId, Total)>() as u64)
    }

    fn new(timeline: &Timeline) -> Self {
        Self { place_by_name: vec![0; timeline.names.count()], totals: Vec::new() }
    }

    #[inline(always)]
    fn of(&mut self, name: NameId) -> &mut Total {
        let names = self.place_by_name.len();
        let place = &mut self.place_by_name[name.index()];
        if *place == 0 {
            if self.totals.len() == self.totals.capacity() {
                self.totals.reserve_exact(self.totals.len().clamp(16, names - self.totals.len() + 16));
            }
            self.totals.push((name, Total::default()));
            *place = self.totals.len() as u32;
        }
        &mut self.totals[*place as usize - 1].1
    }

    fn add_all(&mut self, totals: &Totals) {
        totals.iter().for_each(|&(name, total)| self.of(name).add(total));
    }

    fn clear(&mut self) {
        self.totals.drain(..).for_each(|(name, _)| self.place_by_name[name.index()] = 0);
    }

    /// Sorts in place: each name in turn changes places with the total that stands where it belongs.
    fn finish(mut self) -> Totals {
        let mut sorted = 0;
        for name in 0..self.place_by_name.len() {
            if let Some(place) = (self.place_by_name[name] as usize).checked_sub(1) {
                self.place_by_name[self.totals[sorted].0.index()] = place as u32 + 1;
                self.totals.swap(sorted, place);
                sorted += 1;
            }
        }
        self.totals
    }
}

impl SliceSet<'_> {
    pub async fn totals(&self, pace: &Pace) -> Result<Totals> {
        Tally::need(self.timeline)?;
        let (mut all, mut part) = (Tally::new(self.timeline), Tally::new(self.timeline));
        // At once: growing by copies can outrun wasm's address space, and other questions run between the steps.
        all.totals.try_reserve_exact(self.timeline.names.count()).map_err(|_| memory::refusal())?;
        let mut recursion = Recursion::new(self.timeline.names.count());
        self.scan(pace, &mut |lane, task| {
            let key = task.own_pages().filter(|pages| pages.len() > 1).map(|pages| (lane, pages));
            let mut known = self.timeline.known_totals.lock();
            if let Some(known) = key.as_ref().and_then(|key| known.get(key)).filter(|known| self.holds(known)) {
                return all.add_all(&known.totals);
            }
            let (count, first_start_ns, last_end_ns) = self.tally(task, &mut part, &mut recursion);
            all.add_all(&part.totals);
            let slices_per_name = SLICES_PER_REMEMBERED_NAME / if known.len() < FEW_TASKS { 4 } else { 1 };
            let is_worth_it = count == task.slices_to_read() && count >= part.totals.len() * slices_per_name;
            if let Some(key) = key.filter(|_| is_worth_it) {
                let found = Known { first_start_ns, last_end_ns, totals: part.totals.clone() };
                known.extend(self.holds(&found).then_some((key, found)));
            }
            part.clear();
        })
        .await;
        all.totals.shrink_to_fit();
        Ok(all.finish())
    }

    fn holds(&self, known: &Known) -> bool {
        self.range.from <= known.first_start_ns && known.last_end_ns < self.range.to
    }

    /// The same as [`Self::totals`], on all cores, and remembering nothing.
    #[cfg(feature = "parallel")]
    pub fn totals_parallel(&self) -> Totals {
        type Worker = (Tally, Recursion);
        let empty = || (Tally::new(self.timeline), Recursion::new(self.timeline.names.count()));
        let merge = |mut earlier: Worker, later: Worker| {
            earlier.0.add_all(&later.0.totals);
            earlier
        };
        self.fold_parallel(empty, |(tally, recursion), _, task| _ = self.tally(task, tally, recursion), merge)
            .0
            .finish()
    }

    #[inline]
    pub fn name_of(&self, slice: &Slice) -> NameId {
        self.timeline.labels.get(slice.label).name
    }

    /// Gives the number of slices seen, their first start and their last end.
    fn tally(&self, task: &PageTask, tally: &mut Tally, recursion: &mut Recursion) -> (usize, i64, i64) {
        let (mut seen, encloses) = ((0, i64::MAX, i64::MIN), task.encloses());
        // The task before may have been remembered, or have run on another core.
        for slice in task.opening_stack() {
            recursion.enter(&slice, Some(self.name_of(&slice)));
        }
        // The stored self time is that of a whole slice. From any other, each child takes its part.
        let note = |slice: &Slice| (self.name_of(slice), !encloses(slice));
        task.for_each_noting(note, |slice, &(name, is_partial), parent| {
            seen = (seen.0 + 1, seen.1.min(slice.start_ns), seen.2.max(slice.end_ns));
            let duration_ns = self.range.clip(slice);
            let self_ns = if is_partial { duration_ns } else { slice.self_ns };
            tally.of(name).add(Total { self_ns, ..Total::of(slice, duration_ns, recursion.enter(slice, Some(name))) });
            if let Some(&(parent_name, true)) = parent {
                let self_ns = &mut tally.of(parent_name).self_ns;
                *self_ns = self_ns.saturating_sub(duration_ns);
            }
        });
        seen
    }

    /// The slices whose label matches as one row, without a self time, and the first of the longest of them.
    pub async fn total_of(&self, matches: &Matches, pace: &Pace) -> Option<(Total, Listed)> {
        let (mut total, mut longest, mut recursion) = (Total::default(), None, Recursion::new(1));
        self.scan(pace, &mut |lane, task| {
            task.for_each(|slice, _| {
                let is_counted = matches.includes(slice);
                let is_inner = recursion.enter(slice, is_counted.then_some(ONLY_ROW));
                if is_counted {
                    let duration_ns = self.range.clip(slice);
                    if longest.is_none() || duration_ns > total.max_ns {
                        longest = Some(Listed { lane, slice: *slice });
                    }
                    total.add(Total::of(slice, duration_ns, is_inner));
                }
            });
        })
        .await;
        longest.map(|longest| (total, longest))
    }

    pub async fn neighbours(&self, is_named: &dyn Fn(&Slice) -> bool, pace: &Pace) -> Result<Neighbours> {
        Tally::need(self.timeline)?;
        let side = || (Tally::new(self.timeline), Recursion::new(self.timeline.names.count()));
        let (mut callers, mut callees, mut own) = (side(), side(), (Total::default(), Recursion::new(1)));
        let mut add = |slice: &Slice, ancestors: &[Slice]| {
            let (is_own, parent) = (is_named(slice), ancestors.last());
            let total = |is_inner| Total::of(slice, self.range.clip(slice), is_inner);
            let caller = parent.filter(|_| is_own).map(|parent| self.name_of(parent));
            let callee = parent.is_some_and(is_named).then(|| self.name_of(slice));
            for ((tally, recursion), row) in [(&mut callers, caller), (&mut callees, callee)] {
                let is_inner = recursion.enter(slice, row);
                row.inspect(|&row| tally.of(row).add(total(is_inner)));
            }
            let is_inner = own.1.enter(slice, is_own.then_some(ONLY_ROW));
            if is_own {
                own.0.add(total(is_inner));
            }
        };
        self.scan(pace, &mut |_, task| task.for_each(&mut add)).await;
        Ok(Neighbours { callers: callers.0.finish(), callees: callees.0.finish(), own: own.0 })
    }
}
