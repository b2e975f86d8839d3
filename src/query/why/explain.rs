//! The answer of `why`, and its sentence.

use std::ops::ControlFlow;

use super::answer::{Evidence, GpuTimes, Lateness, Phase, Place, Wait, WaitState, Why};
use super::comparison::{Blame, Comparison, Share};
use super::occurrence::Occurrence;
use super::place::{self, length, shared, time_of};
use super::{waits, words};
use crate::base::sort;
use crate::base::text::duration;
use crate::query::canvas::arguments;
use crate::query::prelude::*;
use crate::study::{EpisodeKind, Fault};
use crate::timeline::analysis::SliceSet;
use crate::timeline::{ArgsId, Slice, TrackKind};
use crate::trace::Trace;

/// The argument in which the timeline keeps the time for which a slice's thread ran.
const CPU_TIME: &str = "CPU time (µs)";

/// Arguments that number a frame.
const FRAME_NUMBERS: [&str; 4] = ["frame", "frameNumber", "frame_number", "frameIndex"];

/// Of the outermost slices whose CPU times are added up.
const MAX_TIMED_SLICES: usize = 1000;

/// A wait, or time off the CPU, is told if it is one part in this many of what is to be explained.
const TOLD_PART: i64 = 3;

impl Comparison<'_> {
    pub async fn explain(&self, limit: usize, pace: &Pace) -> Why {
        let (trace, occurrence) = (self.scale.trace, self.occurrence);
        let states = waits::states(trace, occurrence);
        let parts = occurrence.parts().iter();
        let mut pauses: Vec<_> = parts.flat_map(|part| self.scale.threads.pauses_in(trace, part)).collect();
        sort::by_numbers(&mut pauses, |pause| (-length(pause.time), pause.time.from));
        pauses.dedup_by_key(|pause| (pause.track, pause.time));
        let typical = self.baseline.typical.and_then(|peer| Place::of_ref(&trace.timeline, peer.slice));
        let mut why = Why {
            sentence: String::new(),
            slice: occurrence.whole.place(trace),
            peers: self.baseline.peers,
            typical_ns: self.baseline.typical_ns().map(Ns),
            typical,
            peers_read: self.baseline.peers_read,
            causes: self.causes(limit),
            tree: self.tree(),
            work: occurrence.work.iter().map(|part| part.place(trace)).collect(),
            jank: match occurrence.kind() {
                Some(EpisodeKind::Frame { jank: Some(jank), .. }) => {
                    Some(Lateness { fault: jank.fault, reason: trace.study.names.get(jank.reason).to_owned() })
                }
                _ => None,
            },
            phases: match occurrence.kind() {
                Some(EpisodeKind::Interaction { input_delay_ns, processing_ns, presentation_ns }) => {
                    [("input delay", input_delay_ns), ("processing", processing_ns), ("presentation", presentation_ns)]
                        .map(|(name, ns)| Phase { name, duration_ns: Ns(ns) })
                        .into()
                }
                _ => Vec::new(),
            },
            states,
            waits: waits::longest(trace, occurrence, limit.max(1), pace).await,
            pauses: pauses.into_iter().take(limit).map(|pause| Place::of_pause(trace, pause)).collect(),
            cpu_ns: states.is_none().then(|| cpu_ns(trace, occurrence)).flatten().map(Ns),
            gpu: gpu_times(trace, occurrence, pace).await,
        };
        why.sentence = self.sentence(&why);
        why.waits.truncate(limit);
        why
    }

    fn sentence(&self, why: &Why) -> String {
        let mut text = self.opening(why);
        if let Some(clause) = self.blamed(&self.blame()) {
            text += &format!("; {clause}");
        }
        text.push('.');
        for remark in [self.lateness(why), self.waiting(why), gpu_remark(why)].into_iter().flatten() {
            text += &format!(" {remark}.");
        }
        text
    }

    fn opening(&self, why: &Why) -> String {
        let (title, duration_ns) = (title(self.scale.trace, self.occurrence, &why.slice), why.slice.duration_ns.0);
        let took = match (why.slice.unfinished, why.slice.slice) {
            (true, _) => format!("had taken {} when the recording ended", duration(duration_ns)),
            (_, None) => format!("was followed for {}", duration(duration_ns)),
            _ => format!("took {}", duration(duration_ns)),
        };
        let against = match (self.excess_ns(), why.typical_ns) {
            _ if matches!(self.occurrence.kind(), Some(EpisodeKind::LongTask)) => String::new(),
            // The excess would read like the length again.
            (Some(excess_ns), Some(Ns(typical_ns))) if typical_ns < excess_ns / 100 => {
                format!(", where {} is usual", duration(typical_ns))
            }
            (Some(excess_ns), _) if why.peers == 1 => {
                let other = if why.phases.is_empty() { "other" } else { "quick one" };
                format!(", {} more than the only {other}", duration(excess_ns))
            }
            (Some(excess_ns), _) => format!(", {} more than usual", duration(excess_ns)),
            (_, Some(Ns(typical_ns))) => format!(", where {} is usual", duration(typical_ns)),
            _ => String::new(),
        };
        format!("{title} {took}{against}")
    }

    fn blamed(&self, blame: &Blame) -> Option<String> {
        let of = if self.excess_ns().is_some() || self.baseline.typical.is_none() { "of that" } else { "of it" };
        let Some(first) = blame.shares.first() else {
            return (self.weights.by_key.len() > 1).then(|| "no one name took much of that".to_owned());
        };
        let name = |share: &Share| match self.scale.keys.evidence(share.key) {
            Evidence::Gap if share.key == self.scale.keys.gap => "time outside any slice".to_owned(),
            Evidence::Gap => "waiting to begin and to be shown".to_owned(),
            _ if self.is_itself(share.node) && blame.within.is_empty() => "its own code".to_owned(),
            _ => share.name.clone(),
        };
        let is_bare = self.is_itself(first.node) || self.scale.keys.evidence(first.key) == Evidence::Gap;
        if is_bare && self.weights.by_key.len() == 1 {
            return None;
        }
        let caller = blame.caller.as_ref().map_or(String::new(), |caller| format!(", under {caller},"));
        let mut text = format!("{}{caller} took {} {of}", name(first), duration(first.ns));
        if let Some(second) = blame.shares.get(1) {
            text += &format!(", and {} {}", name(second), duration(second.ns));
        }
        let within: Vec<_> =
            blame.within.iter().map(|share| format!("{} in {}", duration(share.ns), share.name)).collect();
        if !within.is_empty() {
            text += &format!(": {}", within.join(" and "));
        } else if let Some(function) =
            self.most_sampled().filter(|_| self.is_itself(first.node) && blame.shares.len() == 1)
        {
            text += &format!(", and its few CPU samples are mostly in {function}");
        }
        Some(text)
    }

    fn lateness(&self, why: &Why) -> Option<String> {
        if let Some(Lateness { fault, reason }) = &why.jank {
            return match (fault, reason.is_empty()) {
                (Fault::Own, true) => None,
                (Fault::Own, false) => Some(format!("It was late: {reason}")),
                (Fault::Other, true) => Some("It was late through no fault of its process".to_owned()),
                (Fault::Other, false) => Some(format!("It was late through no fault of its process: {reason}")),
            };
        }
        let phase = why.phases.iter().max_by_key(|phase| phase.duration_ns)?;
        Some(format!("Its longest phase was {}, at {}", phase.name, duration(phase.duration_ns.0)))
    }

    fn waiting(&self, why: &Why) -> Option<String> {
        let is_told = |ns: i64| ns > 0 && ns >= self.explained_ns() / TOLD_PART;
        let for_lock = waits::longest_for_lock(self.scale.trace, self.occurrence);
        // A wait that has most of that for the lock says more: it knows its waker.
        let is_part =
            |wait: &&Wait| for_lock.as_ref().is_some_and(|lock| wait.duration_ns.0 < lock.duration_ns.0 / 10 * 9);
        let mut longest = why.waits.first().filter(|wait| !is_part(wait)).into_iter().chain(&for_lock);
        if let Some(Wait { text, place, .. }) = longest.find(|wait| is_told(wait.duration_ns.0)) {
            let thread = if place.track_id == why.slice.track_id { "Its thread" } else { &place.track };
            return Some(format!("{thread} {text}"));
        }
        if let Some(states) = why.states {
            let all = [(WaitState::Runnable, states.runnable_ns), (WaitState::Sleeping, states.sleeping_ns)];
            let (state, Ns(ns)) =
                all.into_iter().chain([(WaitState::Blocked, states.blocked_ns)]).max_by_key(|it| it.1)?;
            let verb = ["waited for a CPU", "slept", "was blocked"][state as usize];
            return is_told(ns).then(|| format!("In several waits its thread {verb} for {}", duration(ns)));
        }
        let cpu_ns = why.cpu_ns?.0;
        let is_off_cpu = is_told(why.slice.duration_ns.0 - cpu_ns) && cpu_ns < why.slice.duration_ns.0 / 3 * 2;
        is_off_cpu.then(|| format!("Its thread ran for only {}: it waited, or the machine was busy", duration(cpu_ns)))
    }
}

fn gpu_remark(why: &Why) -> Option<String> {
    let GpuTimes { idle_ns: Ns(idle_ns), .. } = why.gpu.filter(|gpu| gpu.busy_ns.0 > 0)?;
    Some(format!("The GPU was idle for {} ({})", duration(idle_ns), words::percent(idle_ns, why.slice.duration_ns.0)))
}

/// What a sentence calls it.
fn title(trace: &Trace, occurrence: &Occurrence, place: &Place) -> String {
    let (name, at) = (words::short(&place.name), duration(place.start_ns.0));
    let argument = || {
        let is_frame = occurrence.is_frame || name.eq_ignore_ascii_case("frame");
        frame_number(trace, occurrence.whole.args).filter(|_| is_frame)
    };
    match occurrence.kind() {
        Some(EpisodeKind::Interaction { .. }) => format!("The {name} interaction at {at}"),
        Some(EpisodeKind::LongTask) => format!("The long task at {at}"),
        Some(EpisodeKind::Frame { number: Some(number), .. }) => format!("{name} {number}"),
        _ => argument().map_or_else(|| format!("{name} at {at}"), |number| format!("{name} {number}")),
    }
}

/// As the program gave it in an argument.
pub fn frame_number(trace: &Trace, args: ArgsId) -> Option<u64> {
    argument(trace, args, &FRAME_NUMBERS)?.parse().ok()
}

fn argument(trace: &Trace, args: ArgsId, keys: &[&str]) -> Option<String> {
    let rows = arguments::flatten(&trace.timeline.args.reader().texts(args)).rows;
    rows.into_iter().find(|(key, _)| keys.contains(&key.as_str())).map(|(_, value)| value)
}

/// Whether the recording shows that its thread was running for most of an excess, whatever the names say.
pub fn ran_for(trace: &Trace, occurrence: &Occurrence, excess_ns: i64) -> bool {
    let running_ns = waits::states(trace, occurrence).map(|states| states.running_ns.0);
    running_ns.or_else(|| cpu_ns(trace, occurrence)).is_some_and(|ns| occurrence.duration_ns() - ns < excess_ns / 2)
}

/// `None` unless slices that have a CPU time cover nearly all of it.
fn cpu_ns(trace: &Trace, occurrence: &Occurrence) -> Option<i64> {
    let [part] = occurrence.parts() else { return None };
    let mut slices = Vec::from_iter(part.root.map(|_| (part.args, length(part.time))));
    if part.root.is_none() {
        let task = place::slice_lanes(&trace.timeline, part.track).next()?.1.task(part.time);
        // A slice may begin a moment before the work that it does.
        let is_inside = |slice: &Slice| length(shared(time_of(slice), part.time)) >= slice.duration_ns() / 100 * 99;
        let _ = task.by_start(|slice, above| {
            slices.extend(
                (is_inside(slice) && !above.last().is_some_and(is_inside)).then_some((slice.args, slice.duration_ns())),
            );
            if slices.len() < MAX_TIMED_SLICES { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
    }
    let (mut cpu_ns, mut covered_ns) = (0.0, 0);
    for (args, duration_ns) in slices {
        if let Some(micros) = argument(trace, args, &[CPU_TIME]).and_then(|text| text.parse::<f64>().ok()) {
            (cpu_ns, covered_ns) = (cpu_ns + micros * 1e3, covered_ns + duration_ns);
        }
    }
    (covered_ns > 0 && covered_ns >= occurrence.duration_ns() / 10 * 9).then_some(cpu_ns.round() as i64)
}

/// Of the busiest GPU that works for its process.
async fn gpu_times(trace: &Trace, occurrence: &Occurrence<'_>, pace: &Pace) -> Option<GpuTimes> {
    let (track, time) = (place::track(&trace.timeline, occurrence.whole.track), occurrence.whole.time);
    let mut most_ns = None;
    for gpu in trace.study.gpus.iter().filter(|gpu| gpu.process == track.group && track.kind != TrackKind::Runtime) {
        let mut busy_ns = 0;
        let slices = SliceSet::new(&trace.timeline, time, vec![gpu.busy]);
        slices.scan(pace, &mut |_, task| task.for_each(|slice, _| busy_ns += time.clip(slice))).await;
        most_ns = most_ns.max(Some(busy_ns));
    }
    most_ns.map(|busy_ns| GpuTimes { busy_ns: Ns(busy_ns), idle_ns: Ns(length(time) - busy_ns) })
}
