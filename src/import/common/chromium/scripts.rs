//! Draws a thread's JavaScript samples again, under the events that ran them and above the events that they caused.
//!
//! Events have exact times and samples do not, so a function never crosses an event's edge: it is around the event or in it.

use hashbrown::HashMap;

use super::events::{self, Kind};
use super::samples::Samples;
use crate::base::memory;
use crate::base::steps::{Pace, in_chunks};
use crate::profile::{Profile, ROOT};
use crate::timeline::{ArgsId, DerivedSlice, LabelId, Slice, TimeRange, Timeline, TrackGroupId, TrackId, TrackKind};

/// For each slice: a list that doubles, and its packed form. With a fourth of the free memory spent, the plain chart stays.
const SLICE_BYTES: u64 = 4 * 128;

/// A function is drawn again in every event that it runs in. Beyond this many times the slices, the plain chart stays.
const MAX_GROWTH: u64 = 32;

pub async fn draw_under_events(timeline: &mut Timeline, profile: &Profile, process: TrackGroupId, pace: &Pace) {
    let charts = timeline.tracks().filter(|(_, track)| track.group == process && track.kind == TrackKind::Samples);
    let charts: Vec<_> = charts.filter_map(|(id, track)| Some((id, track.beside?))).collect();
    for (index, &(chart, thread)) in charts.iter().enumerate() {
        let is_alone = charts.iter().enumerate().all(|(other, it)| other == index || it.1 != thread);
        if is_alone && let Some(slices) = weave(timeline, profile, [chart, thread], pace).await {
            timeline.fill_track(chart, slices, pace).await;
        }
    }
}

/// An event, and whether a script runs in it or below it.
type Placed = (Slice, bool);

/// `None` if the thread has no events of scripts, or there is no room.
async fn weave(
    timeline: &mut Timeline,
    profile: &Profile,
    [chart, thread]: [TrackId; 2],
    pace: &Pace,
) -> Option<Vec<DerivedSlice>> {
    let (kinds, track) = (events::kinds(timeline), timeline.track(thread)?);
    let lane = track.lanes().get(usize::from(track.holds_instants(0)))?;
    let given: u64 = timeline.track(chart)?.lanes().iter().chain([lane]).map(|lane| u64::from(lane.count())).sum();
    memory::need(given * SLICE_BYTES).ok()?;
    let (mut events, mut ancestors) = (Vec::<Placed>::with_capacity(lane.count() as usize), Vec::new());
    let mut slices = lane.iter();
    in_chunks(lane.count() as usize, pace, &mut |part| {
        for slice in slices.by_ref().take(part.len()) {
            ancestors.truncate(slice.depth as usize);
            ancestors.push(events.len());
            events.push((slice, false));
            if kinds[slice.label.index()] == Some(Kind::Script) {
                ancestors.iter().rev().all(|&index| !std::mem::replace(&mut events[index].1, true));
            }
        }
    })
    .await;
    drop(slices);
    let samples = Samples::of(profile, timeline, Some(thread));
    if !events.iter().any(|event| event.1) || samples.all.iter().all(|sample| sample.1 == ROOT) {
        return None;
    }
    let limit = (given * MAX_GROWTH).min(memory::free_bytes() / SLICE_BYTES) as usize;
    let mut weaver =
        Weaver { timeline, samples: &samples, kinds, labels: HashMap::new(), open: Vec::new(), drawn: Vec::new() };
    let (mut next_event, mut next_sample) = (events.iter().peekable(), samples.all.iter().peekable());
    in_chunks(events.len() + samples.all.len(), pace, &mut |part| {
        for _ in part {
            let sample_ns = next_sample.peek().map_or(i64::MAX, |sample| sample.0);
            match next_event.next_if(|event| event.0.start_ns <= sample_ns) {
                _ if weaver.drawn.len() > limit => break,
                Some(event) => weaver.enter(event),
                None => next_sample.next().into_iter().for_each(|&(time_ns, node)| weaver.sample(time_ns, node)),
            }
        }
    })
    .await;
    weaver.leave_events(0, i64::MAX);
    (weaver.drawn.len() <= limit).then_some(weaver.drawn)
}

struct Open {
    /// In `drawn`.
    index: usize,
    /// The innermost function so far, which may be further up.
    node: u32,
    /// `None` for a function.
    event: Option<Slice>,
    /// It is a script's event, or below one.
    in_script: bool,
    holds_function: bool,
}

struct Weaver<'a> {
    timeline: &'a mut Timeline,
    samples: &'a Samples<'a>,
    kinds: Vec<Option<Kind>>,
    /// By a function's key.
    labels: HashMap<u32, LabelId>,
    /// Outermost first.
    open: Vec<Open>,
    /// Parents before their children.
    drawn: Vec<DerivedSlice>,
}

impl Weaver<'_> {
    fn innermost(&self) -> (u32, bool) {
        self.open.last().map_or((ROOT, false), |open| (open.node, open.in_script))
    }

    fn calls(&self, caller: u32, node: u32) -> bool {
        (caller..self.samples.profile.tree.end(caller)).contains(&node)
    }

    fn common_caller(&self, a: u32, b: u32) -> u32 {
        self.samples.profile.tree.upwards(a).find(|&caller| self.calls(caller, b)).unwrap_or(ROOT)
    }

    fn sample(&mut self, time_ns: i64, node: u32) {
        self.leave_events(u32::MAX, time_ns);
        self.run(node, time_ns);
    }

    fn enter(&mut self, &(event, runs_script): &Placed) {
        self.leave_events(event.depth, event.start_ns);
        let ((current, in_script), time) = (self.innermost(), TimeRange { from: event.start_ns, to: event.end_ns });
        let mut inside = self.samples.within(time).iter().map(|sample| sample.1).filter(|&node| node != ROOT);
        let caller = match inside.next() {
            _ if !in_script => ROOT,
            None => current,
            // Its callers are in all its samples. What it called may be too, so for a script they must have been seen before.
            Some(first) => {
                let callers = if runs_script { self.common_caller(current, first) } else { first };
                inside.fold(callers, |common, node| self.common_caller(common, node))
            }
        };
        self.run(caller, time.from);
        let in_script = in_script || self.kinds[event.label.index()] == Some(Kind::Script);
        let (index, node) = (self.drawn.len(), self.innermost().0);
        self.open.push(Open { index, node, event: Some(event), in_script, holds_function: false });
        self.drawn.push(DerivedSlice { time, label: event.label, args: ArgsId::NONE, unfinished: event.unfinished });
    }

    /// Makes the functions below the innermost event those that lead to `node`.
    fn run(&mut self, node: u32, time_ns: i64) {
        while self.open.last().is_some_and(|open| open.event.is_none() && !self.calls(open.node, node)) {
            self.close(time_ns);
        }
        let ((current, in_script), profile) = (self.innermost(), self.samples.profile);
        let new: Vec<_> = profile.tree.upwards(node).take_while(|&node| !self.calls(node, current)).collect();
        for node in new.into_iter().rev() {
            let key = profile.tree.key(node);
            let label = *self.labels.entry(key).or_insert_with(|| {
                let function = self.samples.function(key);
                self.timeline.add_label(&function.name, &function.source, None)
            });
            self.open.push(Open { index: self.drawn.len(), node, event: None, in_script, holds_function: true });
            let time = TimeRange { from: time_ns, to: time_ns };
            self.drawn.push(DerivedSlice { time, label, args: ArgsId::NONE, unfinished: false });
        }
    }

    /// Closes the events of this depth or more, and those that have ended, with the functions in them.
    fn leave_events(&mut self, depth: u32, time_ns: i64) {
        while let Some((place, event)) = self.open.iter().enumerate().rev().find_map(|(at, it)| Some((at, it.event?)))
            && (event.depth >= depth || depth == u32::MAX && event.end_ns <= time_ns)
        {
            (place..self.open.len()).for_each(|_| self.close(event.end_ns));
        }
    }

    /// A function that was seen for no time is left out, and so is an event with no function above or below it.
    fn close(&mut self, end_ns: i64) {
        let Some(open) = self.open.pop() else { return };
        let time = &mut self.drawn[open.index].time;
        time.to = end_ns;
        let is_kept = if open.event.is_some() { open.holds_function || open.node != ROOT } else { time.from < end_ns };
        if !is_kept {
            self.drawn.truncate(open.index);
        } else if let Some(parent) = self.open.last_mut() {
            parent.holds_function |= open.holds_function;
        }
    }
}
