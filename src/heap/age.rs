//! Which of several heaps is the older, whatever the order of their files.

use super::leaks::matching::find_ids;
use super::{Age, Heap, ObjectId, Role, by_weight};
use crate::base::steps::Pace;

/// So many functions are compared to tell whether two heaps are of one process.
const SAMPLES: usize = 64;
const NAME_CHARS: usize = 64;

impl Heap {
    /// Whether it was taken later from the same process as `earlier`, and ids mean the same objects in both.
    pub(super) async fn keeps_ids_of(&self, earlier: &Heap, pace: &Pace) -> bool {
        let (Some(Age::LastId(before)), Some(Age::LastId(now))) = (earlier.info.age, self.info.age) else {
            return false;
        };
        let is_old_function =
            |&object: &ObjectId| self.habit(object).role == Role::Closure && self.id(object) <= before;
        // The first functions are the runtime's, and may have the same ids in every process.
        let stretch = self.node_count().div_ceil(SAMPLES).max(1);
        let starts = (0..self.node_count()).step_by(stretch);
        let functions = starts.filter_map(|start| {
            (start..self.node_count().min(start + stretch.min(1 << 12)))
                .map(|at| ObjectId(at as u32))
                .find(is_old_function)
        });
        let functions: Vec<_> = functions.collect();
        let found = find_ids(earlier, functions.iter().map(|&object| self.id(object)), pace).await;
        let is_same = |&&object: &&ObjectId| {
            found[&self.id(object)].is_some_and(|old| {
                earlier.habit(old).role == Role::Closure
                    && earlier.text(old, NAME_CHARS) == self.text(object, NAME_CHARS)
            })
        };
        before <= now && 8 * functions.iter().filter(is_same).count() > 7 * functions.len()
    }
}

/// Heaps stay in the order of their files unless all tell their age in the same way. Ids tell it only within a process.
pub(super) async fn oldest_first(heaps: Vec<Heap>, pace: &Pace) -> Vec<Heap> {
    let ages: Option<Vec<_>> = heaps.iter().map(|heap| heap.info.age).collect();
    let Some(ages) = ages.filter(|ages| !ages.is_sorted()) else { return heaps };
    let order = by_weight(&(0..heaps.len()).collect::<Vec<_>>(), |&at| match ages[at] {
        Age::WallClock(time_ns) => !time_ns,
        Age::LastId(id) => !(id as i64),
    });
    for pair in order.windows(2) {
        let are_clocks = matches!((ages[pair[0]], ages[pair[1]]), (Age::WallClock(_), Age::WallClock(_)));
        if !are_clocks && !heaps[pair[1]].keeps_ids_of(&heaps[pair[0]], pace).await {
            return heaps;
        }
    }
    let mut heaps: Vec<_> = heaps.into_iter().map(Some).collect();
    order.into_iter().filter_map(|at| heaps[at].take()).collect()
}
