//! A list of numbers, mostly those of objects, that is sorted only where it is looked at.
//!
//! It is a quicksort that leaves alone every part outside the wanted page, and can pause in the middle of a split. The
//! first page of millions costs about one pass, and no key is stored.

use std::cell::RefCell;
use std::ops::Range;

use crate::base::steps::{CHUNK, Pace};

/// Parts up to this length are sorted in one go.
const SMALL_PART: usize = 1024;
const SAMPLES: usize = 63;

/// Lowest first. The second half makes ranks distinct.
type Rank = (u64, u32);

/// Takes its key by reference, so that all its users share one copy of the sort's machine code.
#[inline(never)]
pub(in crate::heap) fn sort_by_rank(items: &mut [u32], rank: &dyn Fn(u32) -> Rank) {
    items.sort_unstable_by_key(|&item| rank(item));
}

/// `items` by falling weight, equals in their own order.
pub fn by_weight<T: Clone>(items: &[T], weight: impl Fn(&T) -> i64) -> Vec<T> {
    heaviest_first(items.len(), &|index| weight(&items[index])).into_iter().map(|index| items[index].clone()).collect()
}

/// The numbers below `count` by falling weight, equals in their own order. For lists that are short.
pub fn heaviest_first(count: usize, weight: &dyn Fn(usize) -> i64) -> Vec<usize> {
    let weights: Vec<i64> = (0..count).map(weight).collect();
    let mut order: Vec<u32> = (0..count as u32).collect();
    sort_by_rank(&mut order, &|index| (i64::MAX.abs_diff(weights[index as usize]), index));
    order.into_iter().map(|index| index as usize).collect()
}

/// Highest key first; equal keys in the order of the numbers.
pub struct Ranking(RefCell<State>);

struct State {
    items: Vec<u32>,
    /// Every item outside these parts is in its final place.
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
    pub fn new(items: Vec<u32>) -> Self {
        let all = 0..items.len();
        Self(RefCell::new(State { unsorted: vec![all], items, split: None }))
    }

    pub fn count(&self) -> usize {
        self.0.borrow().items.len()
    }

    /// `key` must be the same in every call. Calls may interleave, and be dropped half way.
    pub async fn page(&self, page: Range<usize>, key: &dyn Fn(u32) -> u64, pace: &Pace) -> Vec<u32> {
        let mut work = 0;
        while self.0.borrow_mut().advance(&page, &|item| (!key(item), item)) {
            work += CHUNK;
            pace.pause(work as f64 / (work + self.count() / 2) as f64).await;
        }
        self.0.borrow().items[page].to_vec()
    }
}

impl State {
    /// Answers whether there is more to do after a pause.
    fn advance(&mut self, page: &Range<usize>, rank: &dyn Fn(u32) -> Rank) -> bool {
        if let Some(split) = self.split.take() {
            self.go_on(split, rank);
            return true;
        }
        let in_page = |part: &Range<usize>| part.start.max(page.start) < part.end.min(page.end);
        let Some(index) = self.unsorted.iter().rposition(in_page) else { return false };
        let part = self.unsorted.swap_remove(index);
        if part.len() <= SMALL_PART {
            sort_by_rank(&mut self.items[part], rank);
        } else {
            let pivot = self.pick_pivot(&part, page, rank);
            self.items.swap(pivot, part.end - 1);
            self.split = Some(Split { boundary: part.start, next: part.start, part });
        }
        true
    }

    /// Cuts just beyond the page, on the side that leaves the least to sort.
    fn pick_pivot(&self, part: &Range<usize>, page: &Range<usize>, rank: &dyn Fn(u32) -> Rank) -> usize {
        let stride = part.len() / SAMPLES;
        let place = |sample: usize| part.start + sample * stride + sample.wrapping_mul(0x9e37_79b9) % stride;
        let mut samples: [u32; SAMPLES] = std::array::from_fn(|sample| place(sample) as u32);
        sort_by_rank(&mut samples, &|at| rank(self.items[at as usize]));
        let sample_at = |at: usize| at.saturating_sub(part.start) / stride;
        let (before, after) = (sample_at(page.start).saturating_sub(2), sample_at(page.end) + 2);
        samples[(SAMPLES / 2).clamp(before, after).min(SAMPLES - 3)] as usize
    }

    fn go_on(&mut self, Split { part, mut boundary, next }: Split, rank: &dyn Fn(u32) -> Rank) {
        let last = part.end - 1;
        let (pivot, until) = (rank(self.items[last]), last.min(next + CHUNK));
        for at in next..until {
            if rank(self.items[at]) < pivot {
                self.items.swap(at, boundary);
                boundary += 1;
            }
        }
        if until < last {
            self.split = Some(Split { part, boundary, next: until });
        } else {
            self.items.swap(boundary, last);
            self.unsorted.extend([boundary + 1..part.end, part.start..boundary]);
        }
    }
}
