//! A list of numbers, those of rows or objects, that is sorted only where it is looked at.
//!
//! It is a quicksort that leaves alone every part outside the wanted page, and can pause in the middle of a split. The
//! first page of millions costs about one pass, and no key is stored.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::ops::Range;

use crate::base::steps::{CHUNK, Pace};

/// Parts up to this length are sorted in one go.
const SMALL_PART: usize = 1024;
const SAMPLES: usize = 63;

/// A total order of the numbers.
pub type Compare<'a> = &'a dyn Fn(u32, u32) -> Ordering;

#[inline(never)]
fn sort(items: &mut [u32], compare: Compare) {
    items.sort_unstable_by(|&a, &b| compare(a, b));
}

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

    /// `compare` must be the same in every call. Calls may interleave, and be dropped half way.
    pub async fn page(&self, page: Range<usize>, compare: Compare<'_>, pace: &Pace) -> Vec<u32> {
        let mut work = 0;
        while self.0.borrow_mut().advance(&page, compare) {
            work += CHUNK;
            pace.pause(work as f64 / (work + self.count() / 2) as f64).await;
        }
        self.0.borrow().items[page].to_vec()
    }
}

impl State {
    /// Answers whether there is more to do after a pause.
    fn advance(&mut self, page: &Range<usize>, compare: Compare) -> bool {
        if let Some(split) = self.split.take() {
            self.go_on(split, compare);
            return true;
        }
        let in_page = |part: &Range<usize>| part.start.max(page.start) < part.end.min(page.end);
        let Some(index) = self.unsorted.iter().rposition(in_page) else { return false };
        let part = self.unsorted.swap_remove(index);
        if part.len() <= SMALL_PART {
            sort(&mut self.items[part], compare);
        } else {
            let pivot = self.pick_pivot(&part, page, compare);
            self.items.swap(pivot, part.end - 1);
            self.split = Some(Split { boundary: part.start, next: part.start, part });
        }
        true
    }

    /// Cuts just beyond the page, on the side that leaves the least to sort.
    fn pick_pivot(&self, part: &Range<usize>, page: &Range<usize>, compare: Compare) -> usize {
        let stride = part.len() / SAMPLES;
        let place = |sample: usize| part.start + sample * stride + sample.wrapping_mul(0x9e37_79b9) % stride;
        let mut samples: [u32; SAMPLES] = std::array::from_fn(|sample| place(sample) as u32);
        sort(&mut samples, &|a, b| compare(self.items[a as usize], self.items[b as usize]));
        let sample_at = |at: usize| at.saturating_sub(part.start) / stride;
        let (before, after) = (sample_at(page.start).saturating_sub(2), sample_at(page.end) + 2);
        samples[(SAMPLES / 2).clamp(before, after).min(SAMPLES - 3)] as usize
    }

    fn go_on(&mut self, Split { part, mut boundary, next }: Split, compare: Compare) {
        let last = part.end - 1;
        let (pivot, until) = (self.items[last], last.min(next + CHUNK));
        for at in next..until {
            if compare(self.items[at], pivot).is_lt() {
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
