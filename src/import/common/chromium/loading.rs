//! Navigations, the paints and events by which their loading is judged, and layout shifts.

use super::events::Kind;
use super::identity::is_top_frame;
use super::moment;
use super::process::{Process, millis};
use super::sheet::{Listing, MIDDLING_COLOR, Shape, Sheet};
use crate::base::text::duration;
use crate::study::page::{FCP_LIMITS_NS, LCP_LIMITS_NS, LayoutShift, Milestone, MilestoneKind};
use crate::study::{Remark, Study};
use crate::timeline::TimeRange;

const MILESTONE: &str = "page.loading";
const MILESTONE_KEYS: [&str; 3] = ["after (ms)", "url", "element"];

const SHIFT: &str = "page.layout-shift";
const SHIFT_KEYS: [&str; 3] = ["score", "follows input", "elements"];

/// In the order of their kinds.
const NAMES: [(MilestoneKind, &str); 5] = [
    (MilestoneKind::Navigation, "Navigation"),
    (MilestoneKind::FirstContentfulPaint, "First contentful paint"),
    (MilestoneKind::LargestContentfulPaint, "Largest contentful paint"),
    (MilestoneKind::ContentLoaded, "DOMContentLoaded"),
    (MilestoneKind::Load, "Load"),
];

pub struct Navigation {
    pub start_ns: i64,
    id: String,
    url: String,
}

/// Of the top frame, by start.
pub async fn navigations(process: &Process<'_>) -> Vec<Navigation> {
    let mut navigations = Vec::<Navigation>::new();
    for event in process.events(Kind::NavigationStart) {
        let args = process.args.read(event.slice.args).await;
        let [url, id] = args.data().pick(["documentLoaderURL", "navigationId"]).map(|value| value.text().into_owned());
        let is_new = id.is_empty() || navigations.last().is_none_or(|last| last.id != id);
        if is_new && is_top_frame(args.data()) && !url.is_empty() && !url.starts_with("about:") {
            navigations.push(Navigation { start_ns: event.slice.start_ns, id, url });
        }
    }
    navigations
}

/// Each milestone is drawn from the start of its navigation.
pub async fn draw_milestones(process: &Process<'_>, navigations: &[Navigation]) -> Sheet {
    let mut reached = vec![<[Option<(i64, String)>; NAMES.len()]>::default(); navigations.len()];
    for event in process.events(Kind::Milestone) {
        let (args, time_ns) = (process.args.read(event.slice.args).await, event.slice.start_ns);
        let [id, element] = args.data().pick(["navigationId", "nodeName"]);
        let Some(latest) = navigations.partition_point(|it| it.start_ns <= time_ns).checked_sub(1) else { continue };
        // A page still paints while the next is being fetched.
        let is_meant = |index: &usize| id.is_absent() || navigations[*index].id == id.text();
        let Some(index) = (latest.saturating_sub(1)..=latest).rfind(is_meant) else { continue };
        let (kind, is_withdrawn) = match process.name_of(event) {
            _ if !is_top_frame(args.data()) => continue,
            "firstContentfulPaint" => (MilestoneKind::FirstContentfulPaint, false),
            "MarkDOMContent" => (MilestoneKind::ContentLoaded, false),
            "MarkLoad" => (MilestoneKind::Load, false),
            name => (MilestoneKind::LargestContentfulPaint, name.ends_with("Invalidate")),
        };
        reached[index][kind as usize] = (!is_withdrawn).then(|| (time_ns, element.text().into_owned()));
    }
    let mut sheet = Sheet::new("Loading", MILESTONE, Shape::Nested);
    for (Navigation { start_ns: from, url, .. }, reached) in navigations.iter().zip(reached) {
        let last_ns = reached.iter().flatten().map(|milestone| milestone.0).max().unwrap_or(*from);
        sheet.add(NAMES[0].1, TimeRange { from: *from, to: last_ns }).text(MILESTONE_KEYS[1], url);
        for ((kind, name), milestone) in NAMES.into_iter().zip(reached) {
            let Some((to, element)) = milestone else { continue };
            let row = sheet.add(name, TimeRange { from: *from, to });
            row.millis(MILESTONE_KEYS[0], Some(to - from)).text(MILESTONE_KEYS[2], &element);
            match kind {
                MilestoneKind::FirstContentfulPaint => _ = row.rate(to - from, FCP_LIMITS_NS),
                MilestoneKind::LargestContentfulPaint => _ = row.rate(to - from, LCP_LIMITS_NS),
                _ => {}
            }
        }
    }
    sheet
}

/// With a study, a slow largest paint gets a remark.
pub fn list_milestones(listing: &Listing, mut study: Option<&mut Study>) -> Vec<Milestone> {
    let mut rows = Vec::new();
    for listed in listing.of_category(MILESTONE) {
        let Some(&(kind, _)) = NAMES.iter().find(|known| known.1 == listed.name) else { continue };
        let [after, url, element] = listed.args.all().pick(MILESTONE_KEYS);
        let (after_ns, about) = (millis(after).unwrap_or(0), url.or(element).text().into_owned());
        let lost_ns = after_ns - LCP_LIMITS_NS[0];
        if let Some(study) = study.as_mut().filter(|_| kind == MilestoneKind::LargestContentfulPaint && lost_ns > 0) {
            let element = if about.is_empty() { String::new() } else { format!(" ({about})") };
            let (after, good) = (duration(after_ns), duration(LCP_LIMITS_NS[0]));
            let sentence = format!("The largest content{element} was painted after {after}; up to {good} is good.");
            study.remarks.push(Remark { track: listed.slice.track, time: listed.time, lost_ns, sentence });
        }
        rows.push(Milestone { slice: listed.slice, kind, start_ns: listed.time.from, after_ns, about });
    }
    rows
}

pub async fn draw_shifts(process: &Process<'_>) -> Sheet {
    let mut sheet = Sheet::new("Layout shifts", SHIFT, Shape::Flat);
    for event in process.events(Kind::LayoutShift) {
        let args = process.args.read(event.slice.args).await;
        let [weighted, score, input, nodes] =
            args.data().pick(["weighted_score_delta", "score", "had_recent_input", "impacted_nodes"]);
        let Some(score) = weighted.or(score).float().filter(|score| score.is_finite()) else { continue };
        let row = sheet.add("Layout shift", moment(event.slice.start_ns)).number(SHIFT_KEYS[0], Some(score));
        row.flag(SHIFT_KEYS[1], input.is_true()).count(SHIFT_KEYS[2], Some(nodes.elements().count() as i64));
        row.color = (!input.is_true()).then_some(MIDDLING_COLOR);
    }
    sheet
}

pub fn list_shifts(listing: &Listing) -> Vec<LayoutShift> {
    let rows = listing.of_category(SHIFT).map(|listed| {
        let [score, input, elements] = listed.args.all().pick(SHIFT_KEYS);
        LayoutShift {
            slice: listed.slice,
            start_ns: listed.time.from,
            score: score.float().filter(|score| score.is_finite()).unwrap_or(0.0),
            follows_input: input.is_true(),
            elements: elements.integer().unwrap_or(0),
        }
    });
    rows.collect()
}
