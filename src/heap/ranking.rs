//! A list of objects that is sorted only where it is looked at.
//!
//! It is a quicksort that leaves alone every part outside the wanted page, and can pause in the middle of a split. The
//! first page of millions of objects costs about one pass, and no key is stored.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::ops::Range;

use super::ObjectId;
use super::column::{CHUNK, held};
use crate::steps::Pace;

/// Parts up to this length are sorted in one go.
const SMALL_PART: usize = 1024;
const SAMPLES: usize = 63;

type Rank = (Reverse<u64>, ObjectId);

/// The numbers below `count` by falling weight, equals in their own order. For lists that are short.
pub fn heaviest_first(count: usize, weight: &dyn Fn(usize) -> i64) -> Vec<usize> {
    let mut order: Vec<_> = (0..count).map(|index| (Reverse(weight(index)), index)).collect();
    order.sort_unstable();
    order.into_iter().map(|(_, index)| index).collect()
}

/// Highest key first; equal keys in the order of the objects.
pub struct Ranking(RefCell<State>);

struct State {
    objects: Vec<ObjectId>,
    /// Every object outside these parts is in its final place.
    unsorted: Vec<Range<usize>>,
    split: Option<Split>,
}

/// `part.start..boundary` ranks before the pivot, which waits at the part's end; `boundary..next` ranks after it.
struct Split {
    part: Range<usize>,
    boundary: usize,
    next: usize,
}

impl Ranking {
    pub fn new(objects: Vec<ObjectId>) -> Self {
        let all = 0..objects.len();
        Self(RefCell::new(State { unsorted: vec![all], objects, split: None }))
    }

    pub fn count(&self) -> usize {
        self.0.borrow().objects.len()
    }

    pub fn held_bytes(&self) -> u64 {
        held(&self.0.borrow().objects)
    }

    /// `key` must be the same in every call. Calls may interleave, and be dropped half way.
    pub async fn page(&self, page: Range<usize>, key: &dyn Fn(ObjectId) -> u64, pace: &Pace) -> Vec<ObjectId> {
        let mut work = 0;
        while self.0.borrow_mut().advance(&page, &|object| (Reverse(key(object)), object)) {
            work += CHUNK;
            pace.pause(work as f64 / (work + self.count() / 2) as f64).await;
        }
        self.0.borrow().objects[page].to_vec()
    }
}

impl State {
    /// Answers whether there is more to do after a pause.
    fn advance(&mut self, page: &Range<usize>, rank: &dyn Fn(ObjectId) -> Rank) -> bool {
        if let Some(split) = self.split.take() {
            self.go_on(split, rank);
            return true;
        }
        let in_page = |part: &Range<usize>| part.start.max(page.start) < part.end.min(page.end);
        let Some(index) = self.unsorted.iter().rposition(in_page) else { return false };
        let part = self.unsorted.swap_remove(index);
        if part.len() <= SMALL_PART {
            self.objects[part].sort_unstable_by_key(|&object| rank(object));
        } else {
            let pivot = self.pick_pivot(&part, page, rank);
            self.objects.swap(pivot, part.end - 1);
            self.split = Some(Split { boundary: part.start, next: part.start, part });
        }
        true
    }

    /// Cuts just beyond the page, on the side that leaves the least to sort.
    fn pick_pivot(&self, part: &Range<usize>, page: &Range<usize>, rank: &dyn Fn(ObjectId) -> Rank) -> usize {
        let stride = part.len() / SAMPLES;
        let place = |sample: usize| part.start + sample * stride + sample.wrapping_mul(0x9e37_79b9) % stride;
        let mut samples: [usize; SAMPLES] = std::array::from_fn(place);
        samples.sort_unstable_by_key(|&at| rank(self.objects[at]));
        let sample_at = |at: usize| at.saturating_sub(part.start) / stride;
        let (before, after) = (sample_at(page.start).saturating_sub(2), sample_at(page.end) + 2);
        samples[(SAMPLES / 2).clamp(before, after).min(SAMPLES - 3)]
    }

    fn go_on(&mut self, Split { part, mut boundary, next }: Split, rank: &dyn Fn(ObjectId) -> Rank) {
        let last = part.end - 1;
        let (pivot, until) = (rank(self.objects[last]), last.min(next + CHUNK));
        for at in next..until {
            if rank(self.objects[at]) < pivot {
                self.objects.swap(at, boundary);
                boundary += 1;
            }
        }
        if until < last {
            self.split = Some(Split { part, boundary, next: until });
        } else {
            self.objects.swap(boundary, last);
            self.unsorted.extend([boundary + 1..part.end, part.start..boundary]);
        }
    }
}
