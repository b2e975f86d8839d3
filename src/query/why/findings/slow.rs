//! Slow interactions, frames, tasks and outliers, gathered by their cause.

use super::{Field, Steady, outliers};
use crate::base::names::NameId;
use crate::base::sort;
use crate::base::text::{duration, grouped};
use crate::query::prelude::*;
use crate::query::why::answer::{Evidence, Finding, FindingKind};
use crate::query::why::choice::{self, QUICK_INTERACTION_NS};
use crate::query::why::comparison::Comparison;
use crate::query::why::explain::ran_for;
use crate::query::why::frames::{FrameList, REFRESH_NS};
use crate::query::why::keys::{Key, Keys};
use crate::query::why::occurrence::{Occurrence, Part};
use crate::query::why::peers::{self, Baseline, Peer};
use crate::query::why::place::{self, length, reference, shared};
use crate::query::why::spread::NOTICED_NS;
use crate::query::why::threads::Threads;
use crate::query::why::waiting;
use crate::query::why::weigh::Scale;
use crate::study::{Episode, EpisodeKind, Fault, Jank};
use crate::timeline::analysis::{Listed, SliceSet};
use crate::timeline::{PageTask, TimeRange, TrackId, TrackKind};
use crate::trace::Trace;

/// Of a task or an interaction, the time beyond this keeps the user waiting, by the web's own measure.
pub const QUICK_TASK_NS: i64 = 50_000_000;

/// Of the names with outliers, those that lost most are looked into.
const MAX_KINDS: usize = 16;

/// Of one kind, the worst are explained; and what that and reading their peers may each cost, in slices passed over.
const MAX_EXPLAINED: usize = 400;
const BUDGET: u64 = 1_000_000;

/// An outlier stands out if it alone lost [`NOTICED_NS`], or its kind lost one part in so many of the recording.
const NOTICED_PART: i64 = 200;

/// A scheduler takes a processor away for up to a few of its time slices. So many causes that lost less show that it did.
const JITTER_NS: i64 = 20_000_000;
const JITTERY_CAUSES: usize = 3;
const DWARFED_PART: i64 = 4;

/// Slices that are alike, of which some were slow.
struct Series {
    kind: FindingKind,
    /// Each with the time that it lost, the worst first.
    slow: Vec<(Listed, i64)>,
    /// What was lost by those that are too many to be looked up.
    further_losses: Vec<i64>,
    peers: Vec<Peer>,
    fence_ns: i64,
    /// Where `peers` are only some: their key and their tracks.
    sampled_from: Option<(Key, Vec<TrackId>)>,
}

impl Series {
    /// The worst of `lost` are looked up with `find`.
    fn new<T>(kind: FindingKind, mut lost: Vec<(T, i64)>, find: impl Fn(T) -> Option<Listed>, peers: Vec<Peer>) -> Self
    where
        T: Copy,
    {
        sort::by_numbers(&mut lost, |&(_, ns)| (-ns, 0));
        let slow = lost.iter().take(MAX_EXPLAINED).filter_map(|&(it, ns)| Some((find(it)?, ns))).collect();
        let further_losses = lost.iter().skip(MAX_EXPLAINED).map(|it| it.1).collect();
        Self { kind, slow, further_losses, peers, fence_ns: i64::MAX, sampled_from: None }
    }

    async fn baseline(&self, own: Listed, scale: &mut Scale<'_>, pace: &Pace) -> Result<Baseline> {
        let mut peers = self.peers.clone();
        peers.retain(|peer| peer.slice != reference(own.lane, &own.slice));
        Baseline::new(scale, &usual(peers, self.fence_ns), BUDGET, pace).await
    }
}

/// All peers, as `why` has it, unless most are slow: then only the quick ones tell what a slow one lost.
fn usual(mut peers: Vec<Peer>, fence_ns: i64) -> Vec<Peer> {
    if peers::typical(&peers).is_some_and(|typical| typical.duration_ns > fence_ns) {
        peers.retain(|peer| peer.duration_ns <= fence_ns);
    }
    peers
}

/// The slow ones of a series that have one cause.
struct Group {
    cause: Option<String>,
    series: usize,
    worst: (Listed, i64),
    /// What each of them lost.
    losses: Vec<i64>,
    /// The recorder itself calls them slow.
    is_judged: bool,
    is_unusual: bool,
    /// Some of `losses` were not looked into.
    is_estimate: bool,
}

impl Group {
    fn lost_ns(&self) -> i64 {
        self.losses.iter().sum()
    }
}

/// What is to blame for one slow slice.
#[derive(Default)]
struct Culprit {
    /// `None` if no one thing is.
    name: Option<String>,
    /// Its peers do without it.
    is_unusual: bool,
}

pub async fn find(field: &Field<'_>, steady: &mut Steady, pace: &Pace) -> Result<Vec<Finding>> {
    let trace = field.trace;
    let (keys, threads) = (Keys::of(trace, &pace.part(0.0, 0.2)).await?, Threads::of(trace, pace).await?);
    // In the order in which they claim a stall: the user knows it as the interaction, not as its frame or its task.
    let mut all = episodes(field, FindingKind::Interaction);
    all.extend(frames(field, &pace.part(0.2, 0.2)).await?);
    all.extend(episodes(field, FindingKind::Task));
    all.extend(main_thread_tasks(field, &pace.part(0.2, 0.2)).await);
    steady.has_compared |= field.studied.is_some_and(|studied| studied.frames.is_some());
    let mut kinds = outliers::find(field, &keys, steady, &pace.part(0.2, 0.5)).await?;
    let is_aside = |kind: &outliers::Kind| field.is_aside(kind.tracks[0]);
    sort::by_numbers(&mut kinds, |kind| (is_aside(kind).into(), -kind.outliers.iter().map(|it| it.1).sum::<i64>()));
    all.extend(kinds.into_iter().take(MAX_KINDS).map(|kind| Series {
        fence_ns: kind.fence_ns,
        sampled_from: (!kind.is_whole).then_some((kind.key, kind.tracks)),
        ..Series::new(FindingKind::Outlier, kind.outliers, Some, kind.some)
    }));

    let (mut groups, mut claimed, pace) = (Vec::new(), Vec::new(), &pace.part(0.5, 1.0));
    for (index, series) in all.iter().enumerate() {
        let mut scale = Scale::new(trace, &keys, &threads)?;
        gather(series, index, &mut scale, &mut claimed, &mut groups, &pace.part(0.0, 0.0)).await?;
    }
    drop_jitter(&mut groups);
    groups.retain(|group: &Group| {
        let is_noticed = group.worst.1 >= NOTICED_NS || group.lost_ns() >= length(field.extent) / NOTICED_PART;
        is_noticed || all[group.series].kind != FindingKind::Outlier
    });
    let is_aside = |group: &Group| field.is_aside(group.worst.0.lane.track);
    sort::by_numbers(&mut groups, |group| (is_aside(group).into(), -group.lost_ns()));

    let mut findings = Vec::new();
    for group in groups.into_iter().take(super::MAX_FINDINGS) {
        findings.push(finding(group, &mut all, &mut Scale::new(trace, &keys, &threads)?, pace).await?);
    }
    Ok(findings)
}

/// A busy machine delays whatever happens to run. So where several causes each lost a little, as little is chance; and
/// many small delays must not add up to hide one stall.
fn drop_jitter(groups: &mut Vec<Group>) {
    let is_chance = |group: &Group| !(group.is_judged || group.is_unusual && group.losses.len() >= JITTERY_CAUSES);
    let mut small: Vec<_> = groups.iter().filter(|it| is_chance(it)).map(|it| it.worst.1).collect();
    small.retain(|&ns| ns < JITTER_NS);
    sort::by_numbers(&mut small, |&ns| (-ns, 0));
    let common_ns = small.get(JITTERY_CAUSES - 1).map_or(0, |ns| 2 * ns);
    let dwarfed_ns = groups.iter().map(|group| group.worst.1 / DWARFED_PART).max().unwrap_or(0);
    let jitter_ns = JITTER_NS.min(common_ns.max(dwarfed_ns));
    groups.iter_mut().filter(|it| is_chance(it)).for_each(|group| group.losses.retain(|&ns| ns > jitter_ns));
    groups.retain(|group| !group.losses.is_empty());
}

/// The slow interactions or the long tasks, track by track.
fn episodes(field: &Field, kind: FindingKind) -> Vec<Series> {
    let trace = field.trace;
    let of_track = |episodes: &[Episode]| {
        let lost = episodes.iter().filter_map(|episode| match (episode.kind, kind) {
            (EpisodeKind::Interaction { .. }, FindingKind::Interaction) => Some((episode, QUICK_INTERACTION_NS)),
            (EpisodeKind::LongTask, FindingKind::Task) => Some((episode, QUICK_TASK_NS)),
            _ => None,
        });
        let lost = lost.filter(|&(episode, quick_ns)| length(episode.time) > quick_ns);
        let lost = lost.map(|(episode, _)| (episode, length(episode.time) - QUICK_TASK_NS)).collect();
        let find = |episode: &Episode| place::slice_with(&trace.timeline, episode.track, episode.time);
        Series::new(kind, lost, find, choice::quick_interactions(trace, episodes[0].track))
    };
    let by_track = trace.study.episodes.chunk_by(|a, b| a.track == b.track);
    by_track.filter(|episodes| field.has(episodes[0].track)).map(of_track).filter(|it| !it.slow.is_empty()).collect()
}

/// In a trace of the whole system, each outermost slice on the main thread of a program that draws keeps it from drawing.
async fn main_thread_tasks(field: &Field<'_>, pace: &Pace) -> Option<Series> {
    let thread = field.studied.filter(|studied| field.is_system_wide && studied.frames.is_some())?.main_thread?;
    let mut slow = Vec::new();
    let scan = &mut |lane, task: &PageTask| {
        task.for_each(|&slice, _| {
            let is_long = slice.depth == 0 && !slice.unfinished && slice.duration_ns() > QUICK_TASK_NS;
            slow.extend(is_long.then_some((Listed { lane, slice }, slice.duration_ns() - QUICK_TASK_NS)));
        });
    };
    SliceSet::new(&field.trace.timeline, TimeRange::ALL, vec![thread]).scan(pace, scan).await;
    Some(Series::new(FindingKind::Task, slow, Some, Vec::new()))
}

/// A series for each track of frames, the studied one first.
async fn frames(field: &Field<'_>, pace: &Pace) -> Result<Vec<Series>> {
    let timeline = &field.trace.timeline;
    let studied = field.studied.and_then(|studied| Some((studied.frames?, studied.frame_name)));
    let tracks = timeline.tracks().filter(|&(id, track)| track.kind == TrackKind::Frames && field.has(id));
    let mut all = Vec::new();
    for (id, name) in studied.into_iter().chain(tracks.map(|(id, _)| (id, None)).filter(|&it| Some(it) != studied)) {
        let list = FrameList::of(field.trace, id, name, pace).await?;
        let peers: Vec<_> = list.finished().map(|frame| frame.peer).collect();
        let typical_ns = peers::typical(&usual(peers.clone(), list.fence_ns)).map_or(0, |peer| peer.duration_ns);
        let lost = list.finished().filter(|frame| frame.is_slow).map(|frame| {
            let duration_ns = frame.peer.duration_ns;
            let usual_ns = if frame.jank.is_some() { typical_ns.min(REFRESH_NS) } else { typical_ns };
            // A late frame that is no longer than the others kept the last one on the screen for another refresh.
            (frame.peer, if duration_ns > usual_ns { duration_ns - usual_ns } else { duration_ns.min(REFRESH_NS) })
        });
        let series = Series::new(FindingKind::Frame, lost.collect(), |frame| frame.listed(timeline), peers);
        all.push(Series { fence_ns: list.fence_ns, ..series });
    }
    Ok(all)
}

/// Adds each slow one to the group of its cause, unless its time is `claimed` by one before it.
async fn gather(
    series: &Series,
    index: usize,
    scale: &mut Scale<'_>,
    claimed: &mut Vec<(TrackId, TimeRange)>,
    groups: &mut Vec<Group>,
    pace: &Pace,
) -> Result<()> {
    let (mut baseline, mut until) = (None, u64::MAX);
    // Of each that was looked into, its group if it has one.
    let mut outcomes = Vec::new();
    for &(slow, lost_ns) in series.slow.iter() {
        if scale.cost >= until {
            break;
        }
        let outcome = outcomes.len();
        outcomes.push(None);
        let occurrence = &Occurrence::new(scale.trace, slow.into());
        let parts = || occurrence.parts().iter().chain([&occurrence.whole]);
        let overlap = |&(track, time): &(TrackId, TimeRange)| {
            let same = parts().filter(|part| part.track == track || is_one_span(scale.trace, part, track, time));
            same.map(|part| length(shared(part.time, time))).max().unwrap_or(0)
        };
        if claimed.iter().map(overlap).sum::<i64>() > lost_ns / 2 {
            // A task that has been told must not come back as an outlier.
            claimed.extend(
                occurrence.work.iter().filter(|_| series.kind == FindingKind::Task).map(|it| (it.track, it.time)),
            );
            continue;
        }
        let weights = &scale.weigh(occurrence, pace).await?;
        if baseline.is_none() {
            baseline = Some(series.baseline(slow, scale, pace).await?);
            until = scale.allowance(2 * BUDGET);
        }
        let Some(baseline) = &baseline else { continue };
        let Some(Culprit { name: cause, is_unusual }) =
            culprit(&Comparison { scale, occurrence, weights, baseline }, series.kind)
        else {
            continue;
        };
        let is_judged = series.kind == FindingKind::Task
            || occurrence.kind().is_some_and(|kind| !matches!(kind, EpisodeKind::Frame { jank: None, .. }));
        // Frames overlap on their own track without sharing any work.
        let own = if occurrence.work.is_empty() { std::slice::from_ref(&occurrence.whole) } else { &occurrence.work };
        claimed.extend(own.iter().map(|part| (part.track, part.time)));
        let known = groups.iter().position(|group| group.cause == cause && (cause.is_some() || group.series == index));
        outcomes[outcome] = Some(known.unwrap_or(groups.len()));
        match known.map(|known| &mut groups[known]) {
            Some(group) => {
                group.losses.push(lost_ns);
                (group.is_judged, group.is_unusual) = (group.is_judged || is_judged, group.is_unusual && is_unusual);
                if lost_ns > group.worst.1 {
                    (group.series, group.worst) = (index, (slow, lost_ns));
                }
            }
            None => groups.push(Group {
                cause,
                series: index,
                worst: (slow, lost_ns),
                losses: vec![lost_ns],
                is_judged,
                is_unusual,
                is_estimate: false,
            }),
        }
    }
    // The rest are lesser ones, so they are shared out as the lesser half of those were.
    let rest = series.slow[outcomes.len()..].iter().map(|slow| &slow.1).chain(&series.further_losses);
    for (&lost_ns, outcome) in rest.zip(outcomes[outcomes.len() / 2..].iter().cycle()) {
        if let Some(group) = outcome.map(|index| &mut groups[index]) {
            group.losses.push(lost_ns);
            group.is_estimate = true;
        }
    }
    Ok(())
}

/// An async slice is on no thread, so it is the same work as a slice of its process that has nearly the same time.
fn is_one_span(trace: &Trace, part: &Part, track: TrackId, time: TimeRange) -> bool {
    let [a, b] = [part.track, track].map(|id| place::track(&trace.timeline, id));
    let is_same_time = length(shared(part.time, time)) > length(part.time).max(length(time)) / 5 * 4;
    is_same_time && a.group == b.group && [a.kind, b.kind].contains(&TrackKind::Async)
}

/// `None` for an outlier that only had nothing to do.
fn culprit(comparison: &Comparison, kind: FindingKind) -> Option<Culprit> {
    let (Comparison { scale, occurrence, baseline, .. }, &Scale { trace, keys, .. }) = (comparison, comparison.scale);
    let named = |name: NameId| Some(trace.study.names.get(name).to_owned()).filter(|name| !name.is_empty());
    if let Some(EpisodeKind::Frame { jank: Some(Jank { fault: Fault::Other, reason }), .. }) = occurrence.kind() {
        return Some(Culprit { name: named(reason), is_unusual: true });
    }
    for part in occurrence.parts() {
        let mut waits = trace.study.lock_waits_in(part.track, part.time).iter();
        if let Some(wait) = waits.find(|wait| length(shared(wait.time, part.time)) > comparison.explained_ns() / 2) {
            return Some(Culprit { name: named(wait.lock), is_unusual: true });
        }
    }
    let Some(first) = comparison.blame().shares.into_iter().next() else { return Some(Culprit::default()) };
    let is_under = |is: fn(&str) -> bool| scale.upwards(first.node).any(|node| is(&keys.name(trace, scale.key(node))));
    let is_idle = is_under(waiting::is_idle)
        && !is_under(waiting::is_pool)
        && !ran_for(trace, occurrence, comparison.explained_ns());
    let name = (keys.evidence(first.key) != Evidence::Gap).then(|| keys.name(trace, first.key).into_owned());
    let is_unusual = name.is_some() && baseline.of_node(first.node).ns == 0;
    (!is_idle || kind != FindingKind::Outlier).then_some(Culprit { name, is_unusual })
}

async fn finding(group: Group, all: &mut [Series], scale: &mut Scale<'_>, pace: &Pace) -> Result<Finding> {
    let (series, (worst, worst_ns)) = (&mut all[group.series], group.worst);
    if let Some((key, tracks)) = series.sampled_from.take() {
        // What the sentence calls usual is what `why` says of the same slice.
        let slices = SliceSet::new(&scale.trace.timeline, TimeRange::ALL, tracks);
        series.peers = peers::find(&slices, scale.keys, key, pace, &mut |_, _| true).await?;
    }
    let occurrence = &Occurrence::new(scale.trace, worst.into());
    let weights = &scale.weigh(occurrence, pace).await?;
    let baseline = &series.baseline(worst, scale, pace).await?;
    let why = Comparison { scale, occurrence, weights, baseline }.explain(0, pace).await;
    let (mut sentence, count, lost_ns) = (why.sentence, group.losses.len() as u64, group.lost_ns());
    if count > 1 {
        let what = if group.cause.as_ref().is_some_and(|cause| *cause != why.slice.name) {
            "The same cause struck"
        } else {
            "That happened"
        };
        let again = if count == 2 { "once more".to_owned() } else { format!("{} more times", grouped(count - 1)) };
        let about = if group.is_estimate { "about " } else { "" };
        sentence += &format!(" {what} {about}{again}, for another {}.", duration(lost_ns - worst_ns));
    }
    let (kind, cause) = (series.kind, group.cause);
    Ok(Finding { kind, sentence, lost_ns: Ns(lost_ns), count, place: why.slice, cause, measure: None })
}
