//! The pages of a trace, and how one of them did by the web's own measures.

use crate::base::sort;
use crate::query::prelude::*;
use crate::study::page::{
    CLS_LIMITS, FCP_LIMITS_NS, FrameCounts, INP_LIMITS_NS, Interaction, LCP_LIMITS_NS, LayoutShift, Milestone,
    MilestoneKind, Page,
};
use crate::timeline::SliceRef;

/// Shifts are one burst while they are less than this far apart, and the burst is shorter than that.
const BURST_GAP_NS: i64 = 1_000_000_000;
const BURST_NS: i64 = 5_000_000_000;

/// INP sets the longest interaction aside for every so many.
const INTERACTIONS_PER_OUTLIER: usize = 50;

#[derive(Debug, Deserialize, Tsify)]
#[serde(deny_unknown_fields)]
pub struct PageQuery {
    /// An index into `pages`.
    page: Option<usize>,
}

#[derive(Debug, Default, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct PageSummary {
    /// Empty for a trace of anything else. The rest is about the chosen one.
    pages: Vec<PageName>,
    /// One for each navigation, after one for what came before the first, if anything did.
    visits: Vec<PageVisit>,
    frames: FrameCounts,
    /// What its long tasks took beyond 50 ms each.
    blocking_ns: Ns,
    counts: PageCounts,
}

#[derive(Debug, Serialize, Tsify)]
pub struct PageName {
    url: String,
    group: u32,
    file: usize,
}

/// The rows of each list.
#[derive(Debug, Default, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct PageCounts {
    interactions: usize,
    long_tasks: usize,
    forced_layouts: usize,
    layout_shifts: usize,
    requests: usize,
    user_timings: usize,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct PageVisit {
    url: String,
    /// `None` if its navigation was not recorded.
    start_ns: Option<Ns>,
    fcp: Option<Vital>,
    lcp: Option<Vital>,
    cls: Option<Vital>,
    inp: Option<Vital>,
}

#[derive(Debug, Serialize, Tsify)]
pub struct Vital {
    /// Nanoseconds, or for CLS a score.
    value: f64,
    rating: VitalRating,
    /// The paint, the interaction, or the largest shift of the worst burst.
    slice: Option<SliceRef>,
    /// The element that was painted, or the type of the input.
    about: String,
}

#[derive(Clone, Copy, Debug, Serialize, Tsify)]
#[serde(rename_all = "kebab-case")]
pub enum VitalRating {
    Good,
    NeedsImprovement,
    Poor,
}

impl Vital {
    fn new(value: f64, limits: [f64; 2], slice: Option<SliceRef>, about: &str) -> Self {
        let ratings = [VitalRating::Good, VitalRating::NeedsImprovement, VitalRating::Poor];
        let rating = ratings[limits.iter().filter(|&&limit| value > limit).count()];
        Self { value, rating, slice, about: about.to_owned() }
    }

    fn of_time(ns: i64, limits_ns: [i64; 2], slice: SliceRef, about: &str) -> Self {
        Self::new(ns as f64, limits_ns.map(|ns| ns as f64), Some(slice), about)
    }
}

impl Query for PageQuery {
    type Answer = PageSummary;

    async fn answer(self, trace: &OpenTrace, _: &Pace) -> Result<PageSummary> {
        let pages = &trace.study.pages.pages;
        if pages.is_empty() && self.page.is_none() {
            return Ok(PageSummary::default());
        }
        let page = super::find_page(trace, self.page)?;
        let name = |page: &Page| PageName {
            url: page.url.clone(),
            group: page.process.0,
            file: trace.timeline.group(page.process).file,
        };
        Ok(PageSummary {
            pages: pages.iter().map(name).collect(),
            visits: visits(page),
            frames: page.frames,
            blocking_ns: Ns(page.long_tasks.iter().fold(0, |sum, task| sum.saturating_add(task.blocking_ns))),
            counts: PageCounts {
                interactions: page.interactions.len(),
                long_tasks: page.long_tasks.len(),
                forced_layouts: page.forced_layouts.len(),
                layout_shifts: page.layout_shifts.len(),
                requests: page.requests.len(),
                user_timings: page.user_timings.len(),
            },
        })
    }
}

/// Those of a list by start that start in a time.
fn between<T>(rows: &[T], start_ns: fn(&T) -> i64, from: i64, to: i64) -> &[T] {
    let later = &rows[rows.partition_point(|row| start_ns(row) < from)..];
    &later[..later.partition_point(|row| start_ns(row) < to)]
}

fn visits(page: &Page) -> Vec<PageVisit> {
    let navigations = page.milestones.iter().filter(|milestone| milestone.kind == MilestoneKind::Navigation);
    let starts: Vec<_> = [None].into_iter().chain(navigations.map(Some)).collect();
    let start_of = |navigation: &Option<&Milestone>| navigation.map_or(i64::MIN, |navigation| navigation.start_ns);
    let mut visits = Vec::new();
    for (index, navigation) in starts.iter().enumerate() {
        let (from, to) = (start_of(navigation), starts.get(index + 1).map_or(i64::MAX, start_of));
        let shifts = between(&page.layout_shifts, |shift| shift.start_ns, from, to);
        let interactions = between(&page.interactions, |interaction| interaction.start_ns, from, to);
        let paint = |kind, limits_ns| {
            let paint = between(&page.milestones, |it| it.start_ns, from, to).iter().find(|it| it.kind == kind)?;
            Some(Vital::of_time(paint.after_ns, limits_ns, paint.slice, &paint.about))
        };
        let fcp = paint(MilestoneKind::FirstContentfulPaint, FCP_LIMITS_NS);
        if navigation.is_some() || starts.len() == 1 || !shifts.is_empty() || !interactions.is_empty() {
            let own_url = if starts.len() == 1 { &page.url } else { "" };
            visits.push(PageVisit {
                url: navigation.map_or(own_url, |navigation| &navigation.about).to_owned(),
                start_ns: navigation.map(|navigation| Ns(navigation.start_ns)),
                // Shifts are in the category of paints: without either, a score of 0 would be a guess.
                cls: (fcp.is_some() || !page.layout_shifts.is_empty()).then(|| cls(shifts)),
                fcp,
                lcp: paint(MilestoneKind::LargestContentfulPaint, LCP_LIMITS_NS),
                inp: inp(interactions),
            });
        }
    }
    visits
}

/// The sum of the worst burst.
fn cls(shifts: &[LayoutShift]) -> Vital {
    struct Burst<'a> {
        first_ns: i64,
        last_ns: i64,
        sum: f64,
        largest: &'a LayoutShift,
    }
    let (mut burst, mut worst) = (None::<Burst>, (0.0, None));
    for shift @ &LayoutShift { start_ns, score, .. } in shifts.iter().filter(|shift| !shift.follows_input) {
        burst.take_if(|burst| start_ns - burst.last_ns >= BURST_GAP_NS || start_ns - burst.first_ns >= BURST_NS);
        let burst = burst.get_or_insert(Burst { first_ns: start_ns, last_ns: start_ns, sum: 0.0, largest: shift });
        (burst.last_ns, burst.sum) = (start_ns, burst.sum + score);
        burst.largest = if score > burst.largest.score { shift } else { burst.largest };
        if burst.sum > worst.0 {
            worst = (burst.sum, Some(burst.largest.slice));
        }
    }
    Vital::new(worst.0, CLS_LIMITS, worst.1, "")
}

fn inp(interactions: &[Interaction]) -> Option<Vital> {
    let mut longest_first: Vec<_> = interactions.iter().collect();
    sort::by_numbers(&mut longest_first, |interaction| (-interaction.duration_ns, 0));
    let chosen = longest_first.get(interactions.len() / INTERACTIONS_PER_OUTLIER)?;
    Some(Vital::of_time(chosen.duration_ns, INP_LIMITS_NS, chosen.slice, &chosen.name))
}
