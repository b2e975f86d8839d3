//! Contended locks, long pauses, and what the importer remarked.

use hashbrown::HashMap;

use super::Field;
use crate::base::names::NameId;
use crate::base::steps::in_chunks;
use crate::base::text::{byte_size, duration};
use crate::profile::analysis::{Quantity, SampleSet};
use crate::profile::{Key, ROOT};
use crate::query::prelude::*;
use crate::query::why::answer::{Finding, FindingKind, Place};
use crate::query::why::place::{self, length};
use crate::query::why::words::{counted, percent, short};
use crate::study::{Pause, Stops};
use crate::timeline::{TimeRange, TrackId};

/// One wait or pause stands out if it is long enough to be felt.
const FELT_NS: i64 = 50_000_000;

/// So do shorter ones that add up to this much, and to one part in so many of the recording. Every program with a
/// collector pays it one or two per cent.
const LEAST_SUM_NS: i64 = 10_000_000;
const LOCKED_PART: i64 = 100;
const PAUSED_PART: i64 = 50;

/// A function is named as what fills the heap if it allocates one part in this many.
const ALLOCATED_PART: f64 = 4.0;

const LOCK_MEASURE: &str = "delay";
const ALLOCATION_MEASURE: &str = "alloc_space";

/// Waits or pauses of one kind.
struct Sum {
    count: u64,
    ns: i64,
    /// The index of the longest, and its length.
    longest: (usize, i64),
}

#[derive(Default)]
struct Sums {
    /// In the order in which they first occur.
    all: Vec<Sum>,
    index_by_kind: HashMap<u64, u32>,
}

impl Sums {
    fn add(&mut self, kind: (u32, u32), index: usize, time: TimeRange) -> usize {
        let place = *self.index_by_kind.entry(u64::from(kind.0) << 32 | u64::from(kind.1)).or_insert_with(|| {
            self.all.push(Sum { count: 0, ns: 0, longest: (index, 0) });
            self.all.len() as u32 - 1
        });
        let sum = &mut self.all[place as usize];
        (sum.count, sum.ns) = (sum.count + 1, sum.ns.saturating_add(length(time)));
        if length(time) > sum.longest.1 {
            sum.longest = (index, length(time));
        }
        place as usize
    }

    fn largest(&self) -> Option<&Sum> {
        self.all.iter().min_by_key(|sum| -sum.ns)
    }
}

impl Sum {
    fn stands_out(&self, field: &Field, part: i64) -> bool {
        self.longest.1 >= FELT_NS || self.ns >= LEAST_SUM_NS.max(length(field.extent) / part)
    }

    fn times(&self) -> String {
        match self.count {
            1 => String::new(),
            count => format!(" ({}, the longest {})", counted(count, "time"), duration(self.longest.1)),
        }
    }
}

pub async fn locks(field: &Field<'_>, pace: &Pace) -> Vec<Finding> {
    let (trace, waits) = (field.trace, &field.trace.study.lock_waits);
    // For each lock, its waits by their holder.
    let (mut locks, mut holders) = (Sums::default(), Vec::<Sums>::new());
    in_chunks(waits.len(), &pace.part(1.0, 1.0), &mut |indexes| {
        for (index, wait) in indexes.map(|index| (index, &waits[index])).filter(|(_, wait)| field.has(wait.thread)) {
            let lock = locks.add((place::track(&trace.timeline, wait.thread).group.0, wait.lock.0), index, wait.time);
            holders.resize_with(locks.all.len(), Sums::default);
            if let Some(TrackId(owner)) = wait.owner {
                holders[lock].add((owner, 0), index, wait.time);
            }
        }
    })
    .await;
    let named = |words: &str, name: NameId| match name {
        NameId::EMPTY => String::new(),
        name => format!("{words} {}", short(trace.study.names.get(name))),
    };
    let finding = |(sum, holders): (&Sum, &Sums)| {
        let wait = &waits[sum.longest.0];
        let lock = trace.study.names.get(wait.lock).to_owned();
        let thread_name = |id| trace.timeline.names.get(place::track(&trace.timeline, id).name);
        let who = if sum.count == 1 { thread_name(wait.thread) } else { "Threads" };
        let (time, wanted_in) = (duration(sum.ns), named(" in", wait.wanted_in));
        let mut sentence = format!("{who} waited {time}{wanted_in} for {}{}", short(&lock), sum.times());
        if let Some(held) = holders.largest().filter(|held| held.ns > sum.ns / 2) {
            let first = &waits[held.longest.0];
            let owner = first.owner.unwrap_or(first.thread);
            let share = if held.ns < sum.ns / 100 * 99 {
                format!(" for {} of that,", percent(held.ns, sum.ns))
            } else {
                String::new()
            };
            let doing = place::slices_over(&trace.timeline, owner, first.time).pop();
            let doing = doing.map(|doing| format!(" ({})", short(trace.timeline.name_of(doing.slice.label))));
            let (held_in, doing) = (named(" in", first.held_in), doing.unwrap_or_default());
            sentence += format!("; {} held it{share}{held_in}{doing}", thread_name(owner)).trim_end_matches(',');
        }
        Finding {
            kind: FindingKind::Lock,
            sentence: sentence + ".",
            lost_ns: Ns(sum.ns),
            count: sum.count,
            place: Place::at(&trace.timeline, wait.thread, wait.time, &lock),
            cause: Some(lock),
            measure: trace.profile.find_measure(LOCK_MEASURE).map(|_| LOCK_MEASURE.to_owned()),
        }
    };
    locks.all.iter().zip(&holders).filter(|(sum, _)| sum.stands_out(field, LOCKED_PART)).map(finding).collect()
}

pub async fn pauses(field: &Field<'_>, pace: &Pace) -> Vec<Finding> {
    let (trace, pauses, mut kinds) = (field.trace, &field.trace.study.pauses, Sums::default());
    for (index, pause) in pauses.iter().enumerate().filter(|(_, pause)| field.has(pause.track)) {
        kinds.add((pause.track.0, pause.name.0), index, pause.time);
    }
    kinds.all.retain(|sum| sum.stands_out(field, PAUSED_PART));
    let allocator = if kinds.all.is_empty() { None } else { allocator(field, &pace.part(1.0, 1.0)).await };
    let finding = |sum: &Sum| {
        let pause: &Pause = &pauses[sum.longest.0];
        let (name, share) = (trace.study.names.get(pause.name), percent(sum.ns, length(field.extent)));
        let whom = if pause.stops == Stops::Thread { "its thread" } else { "the program" };
        let filler = allocator.as_ref().map_or(String::new(), |allocator| format!("; {allocator}"));
        Finding {
            kind: FindingKind::Pause,
            sentence: format!(
                "{name} stopped {whom} for {}{}, {share} of the recording{filler}.",
                duration(sum.ns),
                sum.times()
            ),
            lost_ns: Ns(sum.ns),
            count: sum.count,
            place: Place::of_pause(trace, pause),
            cause: Some(name.to_owned()),
            measure: allocator.as_ref().map(|_| ALLOCATION_MEASURE.to_owned()),
        }
    };
    kinds.all.iter().map(finding).collect()
}

/// The program's own function under which most was allocated, in words.
async fn allocator(field: &Field<'_>, pace: &Pace) -> Option<String> {
    let profile = &field.trace.profile;
    let quantity = Quantity::Measure(profile.find_measure(ALLOCATION_MEASURE)?);
    let series = (0..profile.series().len()).filter(|&index| profile.series()[index].file() == field.file).collect();
    let set = SampleSet { quantity, series, range: TimeRange::ALL, tags: Vec::new() };
    let (tree, mut by_node) = (&profile.tree, vec![0.0; profile.tree.count()]);
    profile
        .scan(&set, pace, |_, stack, _, weight| {
            by_node[profile.node_by_stack[stack.0 as usize] as usize] += weight.value
        })
        .await;
    let (total, mut by_function) = (by_node.iter().sum::<f64>(), vec![0.0; profile.functions.len()]);
    in_chunks(tree.count(), pace, &mut |from_last| {
        for node in from_last.map(|index| tree.count() - 1 - index).filter(|&node| node != ROOT as usize) {
            match tree.key(node as u32).into() {
                _ if by_node[node] == 0.0 => {}
                key @ Key::Function(function) if !profile.is_platform(key) => {
                    by_function[function.0 as usize] += by_node[node]
                }
                _ => by_node[tree.parent(node as u32) as usize] += by_node[node],
            }
        }
    })
    .await;
    let (function, bytes) = by_function.into_iter().enumerate().max_by(|a, b| a.1.total_cmp(&b.1))?;
    let name = short(profile.names.get(profile.functions[function].name));
    let (share, all) = (percent(bytes as i64, total as i64), byte_size(total as u64));
    (bytes > total / ALLOCATED_PART && !name.starts_with("0x"))
        .then(|| format!("{name} made {share} of the {all} that were allocated"))
}

pub fn remarks<'a>(field: &'a Field) -> impl Iterator<Item = Finding> + 'a {
    let trace = field.trace;
    let own = trace.study.remarks.iter().filter(|remark| place::file_of(&trace.timeline, remark.track) == field.file);
    own.map(|remark| Finding {
        kind: FindingKind::Remark,
        sentence: remark.sentence.clone(),
        lost_ns: Ns(remark.lost_ns),
        count: 1,
        place: Place::at(&trace.timeline, remark.track, remark.time, ""),
        cause: None,
        measure: None,
    })
}
