//! What the scheduler did with one thread, as pages of packed intervals.
//!
//! An interval is a head byte and the varint of its length. The head's low three bits are its code. For a running thread
//! the rest is its processor; otherwise it says which varints follow: the waker's track, and the reason's name. Time in
//! which the state is unknown is an interval too, so that no start needs storing. Each page knows the totals before it,
//! which gives those of any range without a scan.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use crate::base::names::NameId;
use crate::base::varint;
use crate::timeline::{TimeRange, TrackId};

/// A view unpacks at most one page for each pixel. A page's own fields come to two bytes for each interval.
const PAGE_INTERVALS: u32 = 32;

const CODE_BITS: u8 = 3;
const PREEMPTED: u8 = 4;
const UNKNOWN: u8 = 5;
/// In place of a processor's number that is too great for the head, and follows as a varint.
const FAR_CPU: u8 = 31;
const WAKER_KINDS: u8 = 3;
const HAS_REASON: u8 = 4;
const IO_WAIT: u8 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum ThreadState {
    Running,
    /// Waiting for a processor.
    Runnable,
    Sleeping,
    /// In uninterruptible sleep, mostly for a device or a lock of the kernel.
    Blocked,
}

impl ThreadState {
    /// In the order of their numbers.
    pub const ALL: [Self; 4] = [Self::Running, Self::Runnable, Self::Sleeping, Self::Blocked];
}

/// What ended a sleep.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Waker {
    #[default]
    Unknown,
    /// A timer or a device.
    Interrupt,
    Thread {
        track: TrackId,
        /// The recording does not mark interrupts, so this thread may only have been on the processor that took one.
        may_be_bystander: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StateInterval {
    pub start_ns: i64,
    pub end_ns: i64,
    pub state: ThreadState,
    /// Only while it runs.
    pub cpu: Option<u32>,
    /// It is runnable because it was taken off its processor, not because it was woken.
    pub preempted: bool,
    pub waker: Waker,
    /// The kernel's function in which it waited, or empty.
    pub reason: NameId,
    pub io_wait: bool,
}

impl StateInterval {
    pub fn new(state: ThreadState, start_ns: i64, end_ns: i64) -> Self {
        let (waker, reason) = (Waker::Unknown, NameId::EMPTY);
        Self { start_ns, end_ns, state, cpu: None, preempted: false, waker, reason, io_wait: false }
    }

    pub fn duration_ns(&self) -> i64 {
        self.end_ns - self.start_ns
    }

    /// The length of its part within a range.
    pub fn within(&self, range: TimeRange) -> i64 {
        self.end_ns.min(range.to).saturating_sub(self.start_ns.max(range.from)).max(0)
    }
}

/// Nanoseconds in each state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StateTotals(pub [i64; 4]);

impl Index<ThreadState> for StateTotals {
    type Output = i64;

    fn index(&self, state: ThreadState) -> &i64 {
        &self.0[state as usize]
    }
}

impl IndexMut<ThreadState> for StateTotals {
    fn index_mut(&mut self, state: ThreadState) -> &mut i64 {
        &mut self.0[state as usize]
    }
}

impl StateTotals {
    pub fn sum(self) -> i64 {
        self.0.iter().sum()
    }

    /// The state that took most.
    pub fn largest(self) -> ThreadState {
        ThreadState::ALL.into_iter().reduce(|best, state| if self[state] > self[best] { state } else { best }).unwrap()
    }

    fn plus(self, other: Self, times: i64) -> Self {
        Self(std::array::from_fn(|state| self.0[state] + times * other.0[state]))
    }
}

/// One interval, or several that are each narrower than a bucket of a view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StateBlock {
    pub start_ns: i64,
    pub end_ns: i64,
    pub totals: StateTotals,
    pub is_merged: bool,
}

#[derive(Debug)]
struct Page {
    start_ns: i64,
    before: StateTotals,
    bytes: Box<[u8]>,
}

/// Intervals in time order, of which none overlap and none is empty.
#[derive(Debug, Default)]
pub struct States {
    pages: Vec<Page>,
    end_ns: i64,
    totals: StateTotals,
    count: u64,
    /// See [`TrackId::settled`].
    first_late_track: u32,
}

impl States {
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The intervals of which some part lies in the range, whole and in order.
    pub fn intervals(&self, range: TimeRange) -> impl Iterator<Item = StateInterval> {
        let all = (self.page_at(range.from)..self.pages.len()).flat_map(|page| self.read(page));
        all.skip_while(move |next| next.end_ns <= range.from).take_while(move |next| next.start_ns < range.to)
    }

    pub fn at(&self, time_ns: i64) -> Option<StateInterval> {
        self.intervals(TimeRange { from: time_ns, to: time_ns.saturating_add(1) }).next()
    }

    /// Costs two pages, however long the range.
    pub fn totals(&self, range: TimeRange) -> StateTotals {
        self.totals_before(range.to).plus(self.totals_before(range.from.min(range.to)), -1)
    }

    /// What to draw in buckets of `1 << shift` nanoseconds: a few blocks for each. One that is wider than a bucket is a
    /// single interval, or several that start in one bucket.
    pub fn view(&self, range: TimeRange, shift: u32) -> Vec<StateBlock> {
        let (mut blocks, mut can_join) = (Vec::<StateBlock>::new(), false);
        let mut add = |block: StateBlock| {
            let is_small = block.is_merged || (block.end_ns - block.start_ns) >> shift == 0;
            match blocks.last_mut() {
                Some(last) if can_join && is_small && last.start_ns >> shift == block.start_ns >> shift => {
                    (last.end_ns, last.totals, last.is_merged) = (block.end_ns, last.totals.plus(block.totals, 1), true)
                }
                _ => blocks.push(block),
            }
            can_join = is_small;
        };
        let mut page = self.page_at(range.from);
        while page < self.pages.len() && self.pages[page].start_ns < range.to {
            let (start_ns, before) = self.border(page);
            if (self.border(page + 1).0 - start_ns) >> shift == 0 {
                let next = self.page_at(start_ns | ((1 << shift) - 1)).max(page + 1);
                let (end_ns, after) = self.border(next);
                add(StateBlock { start_ns, end_ns, totals: after.plus(before, -1), is_merged: true });
                page = next;
                continue;
            }
            for interval in self.read(page).filter(|interval| interval.within(range) > 0) {
                let mut totals = StateTotals::default();
                totals[interval.state] = interval.duration_ns();
                add(StateBlock { start_ns: interval.start_ns, end_ns: interval.end_ns, totals, is_merged: false });
            }
            page += 1;
        }
        blocks
    }

    /// The last page that starts no later, or else the first.
    fn page_at(&self, time_ns: i64) -> usize {
        self.pages.partition_point(|page| page.start_ns <= time_ns).saturating_sub(1)
    }

    /// Where a page starts, or the last one ends, and the totals until then.
    fn border(&self, page: usize) -> (i64, StateTotals) {
        self.pages.get(page).map_or((self.end_ns, self.totals), |page| (page.start_ns, page.before))
    }

    fn totals_before(&self, time_ns: i64) -> StateTotals {
        let (page, range) = (self.page_at(time_ns), TimeRange { from: i64::MIN, to: time_ns });
        let mut totals = self.border(page).1;
        self.read(page).for_each(|interval| totals[interval.state] += interval.within(range));
        totals
    }

    pub fn page_count(&self) -> usize {
        self.pages.len()
    }

    /// The intervals of one page.
    pub fn read(&self, page: usize) -> impl Iterator<Item = StateInterval> {
        let (mut now_ns, mut bytes) = self.pages.get(page).map_or((0, &[][..]), |page| (page.start_ns, &page.bytes));
        std::iter::from_fn(move || {
            loop {
                let (head, start_ns) = (*bytes.split_off_first()?, now_ns);
                now_ns += varint::take_uneven(&mut bytes) as i64;
                let (code, rest) = (head & ((1 << CODE_BITS) - 1), head >> CODE_BITS);
                if code == UNKNOWN {
                    continue;
                }
                let state = *ThreadState::ALL.get(usize::from(code)).unwrap_or(&ThreadState::Runnable);
                let mut interval = StateInterval::new(state, start_ns, now_ns);
                if state == ThreadState::Running {
                    interval.cpu = Some(if rest == FAR_CPU { varint::take(&mut bytes) as u32 } else { rest.into() });
                    return Some(interval);
                }
                interval.waker = match rest & WAKER_KINDS {
                    0 => Waker::Unknown,
                    1 => Waker::Interrupt,
                    kind => {
                        let track = TrackId((varint::take(&mut bytes) as u32).rotate_right(1));
                        Waker::Thread { track: track.settled(self.first_late_track), may_be_bystander: kind == 3 }
                    }
                };
                if rest & HAS_REASON != 0 {
                    interval.reason = NameId(varint::take(&mut bytes) as u32);
                }
                return Some(StateInterval { preempted: code == PREEMPTED, io_wait: rest & IO_WAIT != 0, ..interval });
            }
        })
    }

    /// Moves it to the clock and the track numbers of the finished timeline.
    pub(crate) fn settle(&mut self, origin_ns: i64, first_late_track: u32) {
        self.pages.iter_mut().for_each(|page| page.start_ns -= origin_ns);
        (self.end_ns, self.first_late_track) = (self.end_ns - origin_ns, first_late_track);
    }

    pub(crate) fn extent(&self) -> Option<TimeRange> {
        self.pages.first().map(|page| TimeRange { from: page.start_ns, to: self.end_ns })
    }
}

#[derive(Debug, Default)]
pub struct StatesWriter {
    states: States,
    /// Those of the last page.
    bytes: Vec<u8>,
    intervals_in_page: u32,
}

impl StatesWriter {
    /// Intervals come in time order. One that is empty, or begins before the last has ended, is dropped.
    #[inline]
    pub fn add(&mut self, interval: &StateInterval) {
        let StateInterval { start_ns, end_ns, state, .. } = *interval;
        let is_first = self.states.pages.is_empty();
        if end_ns <= start_ns || !is_first && start_ns < self.states.end_ns {
            return;
        }
        if is_first || self.intervals_in_page == PAGE_INTERVALS {
            self.close_page();
            self.states.pages.push(Page { start_ns, before: self.states.totals, bytes: Box::default() });
        } else if start_ns > self.states.end_ns {
            self.bytes.push(UNKNOWN);
            varint::put(&mut self.bytes, (start_ns - self.states.end_ns) as u64);
        }
        let (rest, extras) = match (state, interval.cpu.unwrap_or(0)) {
            (ThreadState::Running, cpu) if cpu < FAR_CPU.into() => (cpu as u8, [None, None]),
            (ThreadState::Running, cpu) => (FAR_CPU, [Some(cpu), None]),
            _ => {
                let (kind, waker) = match interval.waker {
                    Waker::Unknown => (0, None),
                    Waker::Interrupt => (1, None),
                    // The top bit of a late track's id would take five bytes.
                    Waker::Thread { track, may_be_bystander } => {
                        (2 + u8::from(may_be_bystander), Some(track.0.rotate_left(1)))
                    }
                };
                let reason = Some(interval.reason.0).filter(|_| interval.reason != NameId::EMPTY);
                let flags = (u8::from(reason.is_some()) * HAS_REASON) | (u8::from(interval.io_wait) * IO_WAIT);
                (kind | flags, [waker, reason])
            }
        };
        let code = if interval.preempted && state == ThreadState::Runnable { PREEMPTED } else { state as u8 };
        self.bytes.push(rest << CODE_BITS | code);
        varint::put_uneven(&mut self.bytes, (end_ns - start_ns) as u64);
        extras.into_iter().flatten().for_each(|extra| varint::put(&mut self.bytes, extra.into()));
        self.states.totals[state] += end_ns - start_ns;
        self.states.end_ns = end_ns;
        self.states.count += 1;
        self.intervals_in_page += 1;
    }

    fn close_page(&mut self) {
        let pages = &mut self.states.pages;
        if let Some(page) = pages.last_mut() {
            page.bytes = self.bytes.as_slice().into();
        }
        // Doubling would leave room unused on every thread at once.
        if pages.len() == pages.capacity() {
            pages.reserve_exact(pages.len() / 4 + 1);
        }
        self.bytes.clear();
        self.intervals_in_page = 0;
    }

    pub fn finish(mut self) -> States {
        self.close_page();
        self.states.pages.shrink_to_fit();
        self.states
    }
}
