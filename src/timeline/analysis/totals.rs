//! Count, total, self and longest time by name. Only finished slices count, each clipped to the range.

use super::Scope;
use crate::names::NameId;
use crate::steps::Pace;
use crate::timeline::{PageTask, Slice};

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

fn occurring(by_name: Vec<Total>) -> Totals {
    (0..).map(NameId).zip(by_name).filter(|(_, total)| total.count > 0).collect()
}

impl Scope<'_> {
    pub async fn totals(&self, pace: &Pace) -> Totals {
        let mut by_name = self.no_totals();
        self.scan(pace, &mut |_, task| self.add_totals(task, &mut by_name)).await;
        occurring(by_name)
    }

    /// The same as [`Self::totals`], on all cores.
    #[cfg(feature = "parallel")]
    pub fn totals_parallel(&self) -> Totals {
        let merge = |mut earlier: Vec<Total>, later: Vec<Total>| {
            earlier.iter_mut().zip(later).for_each(|(total, more)| total.add(more));
            earlier
        };
        occurring(self.fold_parallel(|| self.no_totals(), |by_name, _, task| self.add_totals(task, by_name), merge))
    }

    fn no_totals(&self) -> Vec<Total> {
        vec![Total::default(); self.timeline.names.count()]
    }

    #[inline]
    pub(super) fn name_of(&self, slice: &Slice) -> NameId {
        self.timeline.labels.get(slice.label).name
    }

    /// A slice's own self time is that of its whole length, so here each slice takes its part from its parent.
    fn add_totals(&self, task: &PageTask, by_name: &mut [Total]) {
        task.for_each(|slice, ancestors| {
            let duration_ns = self.range.clip(slice);
            if !slice.unfinished {
                by_name[self.name_of(slice).index()].add(Total::of(duration_ns));
            }
            if let Some(parent) = ancestors.last().filter(|parent| !parent.unfinished) {
                let self_ns = &mut by_name[self.name_of(parent).index()].self_ns;
                *self_ns = self_ns.saturating_sub(duration_ns);
            }
        });
    }

    pub async fn neighbours(&self, name: NameId, pace: &Pace) -> Neighbours {
        let (mut callers, mut callees, mut outermost) = (self.no_totals(), self.no_totals(), Total::default());
        let mut add = |slice: &Slice, ancestors: &[Slice]| {
            if slice.unfinished {
                return;
            }
            let (own, parent) = (self.name_of(slice), ancestors.last().map(|parent| self.name_of(parent)));
            let total = Total { self_ns: 0, ..Total::of(self.range.clip(slice)) };
            if own == name {
                parent.map_or(&mut outermost, |parent| &mut callers[parent.index()]).add(total);
            }
            if parent == Some(name) {
                callees[own.index()].add(total);
            }
        };
        self.scan(pace, &mut |_, task| task.for_each(&mut add)).await;
        Neighbours { callers: occurring(callers), outermost, callees: occurring(callees) }
    }
}
