//! Puts the files of a trace on one clock, and tells their order of age.
//!
//! Files form clusters, within which they keep their distance; each cluster starts at zero. A file without events,
//! such as a heap dump, gets its place from the wall clock of the first recording that has one.

use std::ops::Range;

use crate::base::limits::MAX_TIME_NS;
use crate::base::sort;
use crate::timeline::{TimeRange, TimelineBuilder};
use crate::trace::{Align, Alignment, FileInfo};

const SECOND_NS: i128 = 1_000_000_000;

/// Times from 2010 to 2100 count from 1970: no other clock has run for so long.
const SINCE_1970_NS: Range<i128> = 1_262_304_000 * SECOND_NS..4_102_444_800 * SECOND_NS;

/// After a gap of more than a second and this many times their length, files are separate runs: on one axis each would
/// be a sliver.
const GAP_PER_LENGTH: i128 = 10;

/// Unnamed clocks are the same one if they read this many times what lies between them, which is seldom chance.
const READING_PER_SPAN: i128 = 100;

/// Clocks of one name that put zero further apart than this on the wall clock are of different boots.
const SAME_BOOT_NS: u64 = 1_000_000_000;

/// Files that were written closer together than this were copied or unpacked, which says nothing of their age.
const COPIED_WITHIN_MS: i64 = 2000;

/// The time that a file or a cluster covers.
#[derive(Clone, Copy)]
struct Span {
    from: i128,
    to: i128,
    /// Without the gaps between files.
    length: i128,
    clock: Option<&'static str>,
}

impl Span {
    fn join(self, other: Self) -> Self {
        let (from, to) = (self.from.min(other.from), self.to.max(other.to));
        Self { from, to, length: (self.length + other.length).min(to - from), ..self }
    }

    fn gap(self, other: Self) -> i128 {
        self.from.max(other.from) - self.to.min(other.to)
    }

    fn is_near(self, other: Self) -> bool {
        self.gap(other) <= SECOND_NS.max(GAP_PER_LENGTH * (self.length + other.length))
    }

    fn shares_clock(self, other: Self) -> bool {
        let both = self.join(other);
        self.clock.zip(other.clock).map_or((both.to - both.from) * READING_PER_SPAN <= both.from, |(a, b)| a == b)
    }
}

/// A file with events.
#[derive(Clone, Copy)]
struct Timed {
    file: usize,
    own: Span,
    wall_clock_ns: Option<i64>,
}

impl Timed {
    /// On the wall clock where it can be.
    fn span(self) -> Span {
        let Some(shift) = self.wall_clock_ns.map(i128::from) else { return self.own };
        Span { from: self.own.from + shift, to: self.own.to + shift, clock: Some("wall"), ..self.own }
    }
}

/// Gives the order of age, as in `Trace::files_by_age`, and how the files came to lie.
pub(super) fn place(
    files: &mut [FileInfo],
    timeline: &TimelineBuilder,
    align: Align,
) -> (Vec<usize>, Option<Alignment>) {
    let timed = files.iter().enumerate().filter_map(|(file, info)| {
        let extent = if align == Align::Overlap { timeline.extent_for_old_links(file) } else { timeline.extent(file) };
        let (from, to) = extent.map(|extent| (extent.from.into(), extent.to.into()))?;
        let own = Span { from, to, length: to - from, clock: info.clock };
        Some(Timed { file, own, wall_clock_ns: info.wall_clock_ns })
    });
    let mut timed: Vec<_> = timed.collect();
    if align != Align::Overlap {
        infer_wall_clocks(&mut timed, align);
    }
    let key = |timed: &Timed| (timed.wall_clock_ns.is_some(), timed.span().from, timed.span().to, timed.file);
    sort::by(&mut timed, |a, b| key(a).cmp(&key(b)));

    let (mut cluster, mut clusters) = (None::<(bool, Span)>, 0);
    for file in &timed {
        let (on_wall, span) = (file.wall_clock_ns.is_some(), file.span());
        let joined = cluster.filter(|&(wall, earlier)| {
            let keeps_distance = match align {
                Align::Auto => earlier.gap(span) <= 0 || earlier.is_near(span) && earlier.shares_clock(span),
                Align::Clock => true,
                Align::Start => false,
                Align::Overlap => earlier.gap(span) <= 0,
            };
            keeps_distance && wall == on_wall && span.to - earlier.from <= MAX_TIME_NS.into()
        });
        clusters += usize::from(joined.is_none());
        let whole = joined.map_or(span, |(_, earlier)| earlier.join(span));
        cluster = Some((on_wall, whole));
        let info = &mut files[file.file];
        info.origin_ns = Some((file.own.from - (span.from - whole.from)) as i64);
        info.extent = Some(TimeRange { from: (span.from - whole.from) as i64, to: (span.to - whole.from) as i64 });
        info.wall_clock_ns = file.wall_clock_ns;
    }

    let start_on_wall = files.iter().find_map(|file| file.wall_clock_ns?.checked_add(file.origin_ns?));
    for file in files.iter_mut().filter(|file| file.origin_ns.is_none()) {
        file.origin_ns = start_on_wall.zip(file.wall_clock_ns).and_then(|(start, zero)| start.checked_sub(zero));
    }
    let alignment = (timed.len() > 1).then_some(match clusters {
        1 => Alignment::Clock,
        _ if clusters == timed.len() => Alignment::Start,
        _ => Alignment::Mixed,
    });
    (by_age(&timed, files), alignment)
}

/// Files on one clock all take the wall clock of the first that has one, so that their distance is exact.
fn infer_wall_clocks(timed: &mut [Timed], align: Align) {
    for file in timed.iter_mut().filter(|file| SINCE_1970_NS.contains(&file.own.from)) {
        file.wall_clock_ns.get_or_insert(0);
    }
    let lenders: Vec<_> = timed.iter().filter_map(|file| Some((file.own, file.wall_clock_ns?))).collect();
    for file in timed.iter_mut().filter(|file| file.wall_clock_ns.is_none() || file.own.clock.is_some()) {
        let lender = lenders.iter().find(|&&(span, zero_ns)| {
            let is_same_boot = match file.wall_clock_ns {
                Some(own_ns) => own_ns.abs_diff(zero_ns) <= SAME_BOOT_NS,
                None => align == Align::Clock || span.is_near(file.own),
            };
            is_same_boot && span.shares_clock(file.own)
        });
        file.wall_clock_ns = lender.map(|lender| lender.1).or(file.wall_clock_ns);
    }
}

/// By a clock that all share, else by when the files were written, else as they were given. `timed` is sorted by time.
fn by_age(timed: &[Timed], files: &[FileInfo]) -> Vec<usize> {
    let mut with_events: Vec<_> = timed.iter().map(|timed| timed.file).collect();
    if !timed.windows(2).all(|pair| pair[0].span().shares_clock(pair[1].span())) {
        sort_by_writing(&mut with_events, files);
    }
    let mut others: Vec<_> =
        (0..files.len()).filter(|&file| files[file].extent.is_none() && files[file].is_recording()).collect();
    if others.iter().all(|&file| files[file].wall_clock_ns.is_some()) {
        sort::by(&mut others, |&a, &b| files[a].wall_clock_ns.cmp(&files[b].wall_clock_ns));
    } else {
        sort_by_writing(&mut others, files);
    }
    [with_events, others].concat()
}

fn sort_by_writing(order: &mut [usize], files: &[FileInfo]) {
    let written = || order.iter().map(|&file| files[file].modified_ms);
    let spread_ms = written().max().flatten().zip(written().min().flatten()).map(|(a, b)| a.saturating_sub(b));
    let is_telling = spread_ms > Some(COPIED_WITHIN_MS);
    let key = |file: usize| (files[file].modified_ms.filter(|_| is_telling), file);
    sort::by(order, |&a, &b| key(a).cmp(&key(b)));
}
