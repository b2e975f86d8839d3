//! Reading a time range of a lane, whole or split into tasks that are independent of each other.

use std::ops::{ControlFlow, Range};

use super::cells::Buckets;
use super::lane::PageReader;
use super::summary::Gathered;
use crate::timeline::{Cell, Lane, Slice, TimeRange};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SliceEdge {
    Enter,
    Exit,
}

/// A run of the pages that a time range touches.
///
/// However a task is split, its parts, taken in order, report exactly what it reports: each slice once, with its true
/// end, depth and self time. A part owns the edges in its pages; the first also enters the slices that are open when
/// it begins, and the last exits those that are open when it ends. A visitor stops its task by breaking.
#[derive(Clone, Debug)]
pub struct PageTask<'a> {
    lane: &'a Lane,
    range: TimeRange,
    pages: Range<usize>,
    is_first: bool,
    is_last: bool,
}

impl Lane {
    /// The one task that covers `range`.
    pub fn task(&self, range: TimeRange) -> PageTask<'_> {
        let pages_before = |time| self.pages.partition_point(|page| page.first_ns < time);
        let end = if range.from < range.to { pages_before(range.to) } else { 0 };
        let pages = pages_before(range.from).saturating_sub(1).min(end)..end;
        PageTask { lane: self, range, pages, is_first: true, is_last: true }
    }

    /// `range` widened to whole buckets of `1 << shift` nanoseconds.
    pub fn on_grid(&self, range: TimeRange, shift: u32) -> TimeRange {
        let (origin, mask) = (i128::from(self.origin_ns), (1i128 << shift) - 1);
        let floor = |time: i128| (((time + origin) & !mask) - origin).clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        TimeRange { from: floor(range.from.into()), to: floor(i128::from(range.to) + mask) }
    }

    /// What a view of `range` draws at these depths, with buckets of `1 << shift` nanoseconds: the slices that cross
    /// its left edge, then the cells of those that start in it.
    pub fn gathered(&self, range: TimeRange, shift: u32, depths: Range<u32>) -> Gathered<'_> {
        let range = self.on_grid(range, shift);
        let mut gathered = self.nothing_gathered(range, shift, depths);
        let _ = self.task(TimeRange { to: range.from.saturating_add(1), ..range }).by_start(|slice, _| {
            if slice.start_ns >= range.from {
                return ControlFlow::Break(());
            }
            gathered.last_grid().add(slice.into());
            ControlFlow::Continue(())
        });
        self.task(range).gather(gathered)
    }

    /// The cells of [`Self::gathered`], by depth and then by start.
    pub fn view(&self, range: TimeRange, shift: u32, depths: Range<u32>) -> Vec<Cell> {
        let mut cells = Vec::new();
        self.gathered(range, shift, depths).each(&mut |cell| cells.push(*cell));
        cells
    }

    fn nothing_gathered(&self, range: TimeRange, shift: u32, depths: Range<u32>) -> Gathered<'_> {
        let depths = depths.start..depths.end.min(self.depths);
        Gathered::new(Buckets { shift, depths, origin_ns: self.origin_ns }, range)
    }
}

impl<'a> PageTask<'a> {
    pub fn page_count(&self) -> usize {
        self.pages.len()
    }

    /// The slices that start in its pages, whether in range or not: the measure of its cost.
    pub fn slices_to_read(&self) -> usize {
        let before = |page: usize| self.lane.pages.get(page).map_or(self.lane.count, |page| page.first_ordinal);
        (before(self.pages.end) - before(self.pages.start)) as usize
    }

    /// Cuts it before every page whose number is a multiple of `pages_each`, so that ranges which overlap have most
    /// of their parts in common.
    pub fn split(self, pages_each: usize) -> impl DoubleEndedIterator<Item = PageTask<'a>> {
        let (Range { start, end }, pages_each) = (self.pages.clone(), pages_each.max(1));
        let blocks = if start < end { start / pages_each..end.div_ceil(pages_each) } else { 0..0 };
        blocks.map(move |block| self.narrowed(start.max(block * pages_each)..end.min((block + 1) * pages_each)))
    }

    /// One of the parts that it has when split into single pages.
    pub fn part(&self, index: usize) -> Option<Self> {
        self.pages.clone().nth(index).map(|page| self.narrowed(page..page + 1))
    }

    fn narrowed(&self, pages: Range<usize>) -> Self {
        let is_first = self.is_first && pages.start == self.pages.start;
        let is_last = self.is_last && pages.end == self.pages.end;
        Self { pages, is_first, is_last, ..*self }
    }

    /// Tells whether one of its slices is wholly in range and has all its children in this task too.
    pub(crate) fn encloses(&self) -> impl Fn(&Slice) -> bool {
        let first_ordinal = self.lane.pages.get(self.pages.start).map_or(0, |page| page.first_ordinal);
        let next_ns = self.lane.pages.get(self.pages.end).map_or(i64::MAX, |page| page.first_ns);
        let (from, to) = (self.range.from, self.range.to.min(next_ns));
        move |slice| slice.ordinal >= first_ordinal && from <= slice.start_ns && slice.end_ns < to
    }

    /// Its pages, unless it also enters slices that start before them.
    pub(crate) fn own_pages(&self) -> Option<Range<usize>> {
        (!self.is_first || self.pages.start == 0).then(|| self.pages.clone())
    }

    /// The slices that are open when its first page begins, outermost first, whether in range or not.
    pub fn opening_stack(&self) -> Vec<Slice> {
        if self.pages.is_empty() { Vec::new() } else { self.lane.opening_stack(self.pages.start) }
    }

    /// The enters and exits of the slices in range, in time order, each with the slice's ancestors.
    #[inline]
    pub fn edges<B>(&self, mut visit: impl FnMut(SliceEdge, &Slice, &[Slice]) -> ControlFlow<B>) -> ControlFlow<B> {
        let mut report = |edge, slice: &Slice, ancestors: &[Slice]| match self.range.touches(slice) {
            true => visit(edge, slice, ancestors),
            false => ControlFlow::Continue(()),
        };
        let mut stack = self.opening_stack();
        if self.is_first {
            (0..stack.len()).try_for_each(|depth| report(SliceEdge::Enter, &stack[depth], &stack[..depth]))?;
        }
        let mut reader = PageReader::default();
        for page in self.pages.clone() {
            let leaves_all = self.is_last && page + 1 == self.pages.end;
            let closing_depth = if leaves_all { 0 } else { self.lane.depth_under(self.lane.pages[page].closing) };
            let mut slices = reader.read(self.lane, page).iter();
            loop {
                let next = slices.next();
                let depth = next.map_or(closing_depth, |slice| slice.depth) as usize;
                while let Some((slice, ancestors)) = stack.split_last().filter(|_| stack.len() > depth) {
                    report(SliceEdge::Exit, slice, ancestors)?;
                    stack.pop();
                }
                let Some(slice) = next else { break };
                report(SliceEdge::Enter, slice, &stack)?;
                stack.push(*slice);
            }
        }
        ControlFlow::Continue(())
    }

    /// Parents before their children: the enters of [`Self::edges`], without the cost of finding the exits.
    #[inline]
    pub fn by_start<B>(&self, mut visit: impl FnMut(&Slice, &[Slice]) -> ControlFlow<B>) -> ControlFlow<B> {
        let mut stack = self.opening_stack();
        for depth in (0..stack.len()).filter(|&depth| self.is_first && self.range.touches(&stack[depth])) {
            visit(&stack[depth], &stack[..depth])?;
        }
        let mut reader = PageReader::default();
        for page in self.pages.clone() {
            for slice in reader.read(self.lane, page) {
                stack.truncate(slice.depth as usize);
                if self.range.touches(slice) {
                    visit(slice, &stack)?;
                }
                stack.push(*slice);
            }
        }
        ControlFlow::Continue(())
    }

    /// Children before their parents.
    pub fn by_end<B>(&self, mut visit: impl FnMut(&Slice, &[Slice]) -> ControlFlow<B>) -> ControlFlow<B> {
        self.edges(|edge, slice, ancestors| match edge {
            SliceEdge::Enter => ControlFlow::Continue(()),
            SliceEdge::Exit => visit(slice, ancestors),
        })
    }

    /// [`Self::by_start`] to the end.
    #[inline]
    pub fn for_each(&self, mut visit: impl FnMut(&Slice, &[Slice])) {
        let _ = self.by_start::<()>(|slice, ancestors| {
            visit(slice, ancestors);
            ControlFlow::Continue(())
        });
    }

    /// [`Self::for_each`] for a visitor that needs only something small of each parent, which `note` gives. That saves
    /// copying every slice to a stack.
    #[inline]
    pub(crate) fn for_each_noting<T>(&self, note: impl Fn(&Slice) -> T, mut visit: impl FnMut(&Slice, &T, Option<&T>)) {
        let (mut notes, mut reader, opening) = (Vec::new(), PageReader::default(), self.opening_stack());
        let mut take = |slices: &[Slice], is_own: bool| {
            for slice in slices {
                notes.truncate(slice.depth as usize);
                let noted = note(slice);
                if is_own && self.range.touches(slice) {
                    visit(slice, &noted, notes.last());
                }
                notes.push(noted);
            }
        };
        for page in [None].into_iter().chain(self.pages.clone().map(Some)) {
            take(page.map_or(&opening, |page| reader.read(self.lane, page)), page.is_some() || self.is_first);
        }
    }

    /// The slices that start in its pages and its range, at a level of detail. The range must be
    /// [on the grid](Lane::on_grid). A bucket that two parts share is reported by both, each with its own slices.
    pub fn cells(&self, shift: u32, depths: Range<u32>) -> Gathered<'a> {
        self.gather(self.lane.nothing_gathered(self.range, shift, depths))
    }

    fn gather(&self, mut into: Gathered<'a>) -> Gathered<'a> {
        let start = if self.is_first { 0 } else { self.pages.start };
        let end = if self.is_last { self.lane.pages.len() } else { self.pages.end };
        self.lane.gather(self.pages.clone(), start..end, &mut into);
        into
    }
}
