//! Count, total, self and longest time by name. Only finished slices count, each clipped to the range.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use hashbrown::HashMap;

use super::{LaneId, SliceSet};
use crate::base::error::Result;
use crate::base::memory;
use crate::base::names::NameId;
use crate::base::steps::Pace;
use crate::timeline::{PageTask, Slice, Timeline};

/// Sums stop at 292 years.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Total {
    pub count: u64,
    pub total_ns: i64,
    pub self_ns: i64,
    pub max_ns: i64,
}

impl Total {
    #[inline]
    fn of(duration_ns: i64) -> Self {
        Self { count: 1, total_ns: duration_ns, self_ns: duration_ns, max_ns: duration_ns }
    }

    #[inline]
    pub fn add(&mut self, other: Self) {
        self.count += other.count;
        self.total_ns = self.total_ns.saturating_add(other.total_ns);
        self.self_ns = self.self_ns.saturating_add(other.self_ns);
        self.max_ns = self.max_ns.max(other.max_ns);
    }

    pub fn mean_ns(&self) -> i64 {
        (self.total_ns as u64).checked_div(self.count).unwrap_or(0) as i64
    }
}

/// The names that occur, in the order of their ids.
pub type Totals = Vec<(NameId, Total)>;

/// The slices right above and right below those of one name. Their self times are not kept.
#[derive(Debug)]
pub struct Neighbours {
    /// The named slices by their parent's name.
    pub callers: Totals,
    /// The named slices that have no parent.
    pub outermost: Total,
    /// Their children.
    pub callees: Totals,
}

/// A task's totals are remembered if it has this many slices for each name, so they take about a byte a slice.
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
    /// Room for two tallies that between them hold each name once.
    fn need(timeline: &Timeline) -> Result<()> {
        memory::need(timeline.names.count() as u64 * size_of::<([u32; 2], NameId, Total)>() as u64)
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
        self.scan(pace, &mut |lane, task| {
            let key = task.own_pages().filter(|pages| pages.len() > 1).map(|pages| (lane, pages));
            let mut known = self.timeline.known_totals.lock();
            if let Some(known) = key.as_ref().and_then(|key| known.get(key)).filter(|known| self.holds(known)) {
                return all.add_all(&known.totals);
            }
            let (count, first_start_ns, last_end_ns) = self.tally(task, &mut part);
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
        Ok(all.finish())
    }

    fn holds(&self, known: &Known) -> bool {
        self.range.from <= known.first_start_ns && known.last_end_ns < self.range.to
    }

    /// The same as [`Self::totals`], on all cores, and remembering nothing.
    #[cfg(feature = "parallel")]
    pub fn totals_parallel(&self) -> Totals {
        let merge = |mut earlier: Tally, later: Tally| {
            earlier.add_all(&later.totals);
            earlier
        };
        self.fold_parallel(|| Tally::new(self.timeline), |tally, _, task| _ = self.tally(task, tally), merge).finish()
    }

    #[inline]
    pub(super) fn name_of(&self, slice: &Slice) -> NameId {
        self.timeline.labels.get(slice.label).name
    }

    /// Gives the number of slices seen, their first start and their last end.
    fn tally(&self, task: &PageTask, tally: &mut Tally) -> (usize, i64, i64) {
        let (mut seen, encloses) = ((0, i64::MAX, i64::MIN), task.encloses());
        // The stored self time is that of a whole slice. From any other, each child takes its part.
        let note = |slice: &Slice| (self.name_of(slice), !encloses(slice) && !slice.unfinished);
        task.for_each_noting(note, |slice, &(name, is_partial), parent| {
            seen = (seen.0 + 1, seen.1.min(slice.start_ns), seen.2.max(slice.end_ns));
            let duration_ns = self.range.clip(slice);
            if !slice.unfinished {
                let self_ns = if is_partial { duration_ns } else { slice.self_ns };
                tally.of(name).add(Total { self_ns, ..Total::of(duration_ns) });
            }
            if let Some(&(parent_name, true)) = parent {
                let self_ns = &mut tally.of(parent_name).self_ns;
                *self_ns = self_ns.saturating_sub(duration_ns);
            }
        });
        seen
    }

    pub async fn neighbours(&self, name: NameId, pace: &Pace) -> Result<Neighbours> {
        Tally::need(self.timeline)?;
        let (mut callers, mut callees, mut outermost) =
            (Tally::new(self.timeline), Tally::new(self.timeline), Total::default());
        let mut add = |slice: &Slice, ancestors: &[Slice]| {
            if slice.unfinished {
                return;
            }
            let (own, parent) = (self.name_of(slice), ancestors.last().map(|parent| self.name_of(parent)));
            let total = Total { self_ns: 0, ..Total::of(self.range.clip(slice)) };
            if own == name {
                parent.map_or(&mut outermost, |parent| callers.of(parent)).add(total);
            }
            if parent == Some(name) {
                callees.of(own).add(total);
            }
        };
        self.scan(pace, &mut |_, task| task.for_each(&mut add)).await;
        Ok(Neighbours { callers: callers.finish(), outermost, callees: callees.finish() })
    }
}
