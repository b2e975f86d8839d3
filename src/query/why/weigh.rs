//! Where an occurrence's time went, by name and by path of calls.
//!
//! Each moment of a part goes to one key: to a pause if the runtime had stopped the thread; else to the innermost
//! sampled function that began within the innermost slice; else to that slice. A function that was already running when
//! a slice began is its caller, and takes none of its time.

use std::ops::ControlFlow;

use hashbrown::HashMap;

use super::answer::Evidence;
use super::keys::{Key, Keys, is_large};
use super::occurrence::{Occurrence, Part};
use super::place::{self, length, reference, shared, time_of};
use super::threads::Threads;
use super::waiting;
use crate::base::memory;
use crate::query::prelude::*;
use crate::timeline::analysis::LaneId;
use crate::timeline::{Slice, SliceEdge, SliceRef, TimeRange, TrackKind};
use crate::trace::Trace;

/// A few milliseconds of work.
const PAGES_PER_PAUSE: usize = 16;

/// Beyond so many paths, only a slice that takes a noticeable part of the whole starts a new one.
const MAX_NODES: usize = 1 << 15;
const NOTICEABLE_PART: i64 = 1000;

/// Weighing a slice costs as much as passing over this many in a page.
const WEIGHED_SLICE_COST: u64 = 6;

const LARGE_TRACE_SAVING: u64 = 5;

/// What V8 samples while no script runs.
const NO_FUNCTION: [&str; 2] = ["(program)", "(idle)"];

pub type Node = u32;

/// Above all parts.
pub const TOP: Node = 0;

#[derive(Clone, Copy, Default)]
pub struct Sum {
    pub ns: i64,
    /// Of slices.
    pub count: u32,
    /// The slice that adds most, and how much.
    pub largest: Option<SliceRef>,
    largest_ns: i64,
}

impl Sum {
    #[inline]
    fn note(&mut self, slice: SliceRef, ns: i64) {
        if ns > self.largest_ns || self.largest.is_none() {
            (self.largest, self.largest_ns) = (Some(slice), ns);
        }
    }
}

pub struct Weights {
    /// Self times, in the order in which they first occur.
    pub by_key: Vec<(Key, Sum)>,
    /// Total times, each parent before its children.
    pub by_node: Vec<(Node, Sum)>,
}

/// Sums by number that can be emptied in the time that it took to fill them.
#[derive(Default)]
struct Tally {
    /// Zero, or one more than the index.
    places: Vec<u32>,
    sums: Vec<(u32, Sum)>,
}

impl Tally {
    #[inline]
    fn of(&mut self, id: u32) -> &mut Sum {
        let place = &mut self.places[id as usize];
        if *place == 0 {
            self.sums.push((id, Sum::default()));
            *place = self.sums.len() as u32;
        }
        &mut self.sums[*place as usize - 1].1
    }

    fn take(&mut self) -> Vec<(u32, Sum)> {
        self.sums.iter().for_each(|&(id, _)| self.places[id as usize] = 0);
        std::mem::take(&mut self.sums)
    }
}

/// The occurrences that one scale weighs share their nodes, and so can be compared.
pub struct Scale<'a> {
    pub trace: &'a Trace,
    pub keys: &'a Keys,
    pub threads: &'a Threads,
    /// Each node's parent and key.
    steps: Vec<(Node, Key)>,
    children: HashMap<u64, Node>,
    by_key: Tally,
    by_node: Tally,
    /// The work so far, in slices passed over.
    pub cost: u64,
    paused_at: u64,
}

/// A slice that the sweep is in.
#[derive(Clone, Copy)]
struct Open {
    key: Key,
    /// Its own or, if it was denied one, that of its nearest ancestor.
    node: Node,
    has_node: bool,
    start_ns: i64,
    /// Sampled functions that begin from then on are its callees.
    callees_from_ns: i64,
}

/// A slice of a track of samples.
#[derive(Clone, Copy)]
struct Sampled {
    id: SliceRef,
    key: Key,
    time: TimeRange,
    self_ns: i64,
    is_copy: bool,
}

/// A pass over one part, in time order.
struct Sweep {
    time: TimeRange,
    now_ns: i64,
    open: Vec<Open>,
    /// Apart from each other, the latest first.
    pauses: Vec<(TimeRange, Key)>,
    /// The sampled functions that are yet to begin, the latest first, and those that are running, outermost first.
    coming: Vec<Sampled>,
    running: Vec<Sampled>,
    /// Among them are copies of slices, which tell callers from callees better than times do.
    is_woven: bool,
    /// The nodes of the first few running functions, as seen from the innermost open slice.
    running_nodes: Vec<Option<Node>>,
}

impl<'a> Scale<'a> {
    pub fn new(trace: &'a Trace, keys: &'a Keys, threads: &'a Threads) -> Result<Self> {
        memory::need(keys.count() as u64 * size_of::<(u32, Key, Sum)>() as u64)?;
        let tally = |count| Tally { places: vec![0; count], sums: Vec::new() };
        let (steps, by_key, by_node) = (vec![(TOP, keys.gap)], tally(keys.count()), tally(1));
        Ok(Self { trace, keys, threads, steps, children: HashMap::new(), by_key, by_node, cost: 0, paused_at: 0 })
    }

    /// In a large trace most of a question's time goes to finding the peers, so less is left for weighing them.
    pub fn allowance(&self, budget: u64) -> u64 {
        self.cost + if is_large(self.trace) { budget / LARGE_TRACE_SAVING } else { budget }
    }

    pub fn node_count(&self) -> usize {
        self.steps.len()
    }

    pub fn parent(&self, node: Node) -> Node {
        self.steps[node as usize].0
    }

    pub fn key(&self, node: Node) -> Key {
        self.steps[node as usize].1
    }

    /// A node and those above it, without the top.
    pub fn upwards(&self, node: Node) -> impl Iterator<Item = Node> {
        std::iter::successors(Some(node), |&node| Some(self.parent(node))).take_while(|&node| node != TOP)
    }

    pub async fn weigh(&mut self, occurrence: &Occurrence<'_>, pace: &Pace) -> Result<Weights> {
        self.by_node.of(TOP);
        for part in occurrence.parts() {
            self.sweep(part, pace).await?;
        }
        self.add_below(TOP, self.keys.unworked(), occurrence.unworked_ns());
        // A node is first touched after its parent, so one backward pass totals everything.
        for index in (1..self.by_node.sums.len()).rev() {
            let (node, Sum { ns, .. }) = self.by_node.sums[index];
            self.by_node.of(self.steps[node as usize].0).ns += ns;
        }
        Ok(Weights { by_key: self.by_key.take(), by_node: self.by_node.take() })
    }

    async fn pause(&mut self, cost: usize, pace: &Pace) {
        self.cost += cost as u64;
        if self.cost - self.paused_at >= 1 << 16 {
            self.paused_at = self.cost;
            pace.pause(0.0).await;
        }
    }

    async fn sweep(&mut self, part: &Part, pace: &Pace) -> Result<()> {
        let timeline = &self.trace.timeline;
        let track = place::track(timeline, part.track);
        let outside =
            Open { key: self.keys.gap, node: TOP, has_node: true, start_ns: i64::MIN, callees_from_ns: i64::MIN };
        let mut sweep = Sweep {
            time: part.time,
            now_ns: part.time.from,
            open: vec![outside],
            pauses: self.pauses(part),
            is_woven: self.threads.is_woven(part.track),
            coming: self.sampled_functions(part, pace).await?,
            running: Vec::new(),
            running_nodes: Vec::new(),
        };
        let is_sampled = track.kind == TrackKind::Samples;
        let root = part.root.map(|root| root.ordinal);
        let whole_lane = || place::slice_lanes(timeline, part.track).next().filter(|_| !track.flat).map(|lane| lane.0);
        if let Some(lane) = part.root.map(|root| LaneId { track: root.track, lane: root.lane }).or_else(whole_lane) {
            // A root's last children may have no length, and lie at its very end.
            let range = TimeRange { to: part.time.to + i64::from(root.is_some()), ..part.time };
            // The depth of a slice that is part of a pause, and is passed over with all below it.
            let mut hidden_depth = None;
            for task in place::lane(timeline, lane).task(range).split(PAGES_PER_PAUSE) {
                let flow = task.edges(|edge, slice, _| {
                    let is_root = root == Some(slice.ordinal);
                    match edge {
                        _ if root.is_some() && sweep.open.len() == 1 && !is_root => {}
                        SliceEdge::Enter if hidden_depth.is_some() => {}
                        SliceEdge::Enter => {
                            self.advance(&mut sweep, slice.start_ns);
                            if !is_root && sweep.is_paused_throughout(slice) {
                                hidden_depth = Some(slice.depth);
                            } else {
                                self.enter(&mut sweep, lane, slice, is_sampled);
                            }
                        }
                        SliceEdge::Exit if hidden_depth.is_some() => _ = hidden_depth.take_if(|at| *at == slice.depth),
                        SliceEdge::Exit => {
                            self.advance(&mut sweep, slice.end_ns);
                            sweep.open.pop();
                            sweep.running_nodes.clear();
                            if is_root {
                                return ControlFlow::Break(());
                            }
                        }
                    }
                    ControlFlow::Continue(())
                });
                self.pause(task.slices_to_read(), pace).await;
                if flow.is_break() {
                    break;
                }
            }
        }
        self.advance(&mut sweep, part.time.to);
        Ok(())
    }

    fn pauses(&self, part: &Part) -> Vec<(TimeRange, Key)> {
        let (mut pauses, mut until_ns) = (Vec::new(), part.time.from);
        for pause in self.threads.pauses_in(self.trace, part) {
            let time = shared(pause.time, TimeRange { from: until_ns, ..part.time });
            if length(time) > 0 {
                until_ns = time.to;
                pauses.push((time, self.keys.of_pause(pause.name)));
            }
        }
        pauses.reverse();
        pauses
    }

    async fn sampled_functions(&mut self, part: &Part, pace: &Pace) -> Result<Vec<Sampled>> {
        let (timeline, mut functions) = (&self.trace.timeline, Vec::new());
        let samples = self.threads.samples_of(part.track);
        let Some((lane_id, lane)) = samples.and_then(|track| place::slice_lanes(timeline, track).next()) else {
            return Ok(functions);
        };
        memory::need(lane.task(part.time).slices_to_read() as u64 * 2 * size_of::<Sampled>() as u64)?;
        for task in lane.task(part.time).split(PAGES_PER_PAUSE) {
            task.for_each(|slice, _| {
                let (id, key) = (reference(lane_id, slice), self.keys.of_slice(slice.label, true));
                let is_copy = self.keys.evidence(key) != Evidence::Samples;
                if slice.depth > 0 || !NO_FUNCTION.contains(&timeline.name_of(slice.label)) {
                    functions.push(Sampled { id, key, time: time_of(slice), self_ns: slice.self_ns, is_copy });
                }
            });
            self.pause(task.slices_to_read(), pace).await;
        }
        self.cost += functions.len() as u64 * WEIGHED_SLICE_COST;
        functions.reverse();
        Ok(functions)
    }

    #[inline]
    fn child(&mut self, parent: Node, key: Key, is_noticeable: bool) -> Option<Node> {
        let step = u64::from(parent) << 32 | u64::from(key);
        self.children.get(&step).copied().or_else(|| {
            let node = (is_noticeable || self.steps.len() < MAX_NODES).then_some(self.steps.len() as Node)?;
            self.steps.push((parent, key));
            self.by_node.places.push(0);
            self.children.insert(step, node);
            Some(node)
        })
    }

    fn enter(&mut self, sweep: &mut Sweep, lane: LaneId, slice: &Slice, is_sampled: bool) {
        let (key, id) = (self.keys.of_slice(slice.label, is_sampled), reference(lane, slice));
        let ns = length(shared(time_of(slice), sweep.time));
        if sweep.is_woven {
            sweep.catch_up(|next| !next.is_copy);
        }
        let caller = if let [outside] = sweep.open[..] { outside } else { self.innermost(sweep) };
        let is_noticeable = ns > length(sweep.time) / NOTICEABLE_PART;
        let node = if caller.has_node || is_noticeable { self.child(caller.node, key, is_noticeable) } else { None };
        let (own, count) = (self.by_key.of(key), u32::from(self.keys.evidence(key) == Evidence::Slices));
        own.count += count;
        own.note(id, slice.self_ns.min(ns));
        if let Some(node) = node {
            let total = self.by_node.of(node);
            total.count += count;
            total.note(id, ns);
        }
        let has_samples = !(sweep.coming.is_empty() && sweep.running.is_empty());
        let callees_from_ns = match slice.depth {
            // The last sample before a wait is drawn on into it.
            _ if has_samples && waiting::is_wait(self.trace.timeline.name_of(slice.label)) => i64::MAX,
            // Samples cannot part one call from the next, and an outermost slice is better told by all of them.
            0 => i64::MIN,
            _ => slice.start_ns,
        };
        sweep.open.push(Open {
            key,
            node: node.unwrap_or(caller.node),
            has_node: node.is_some(),
            start_ns: slice.start_ns,
            callees_from_ns,
        });
        sweep.running_nodes.clear();
        self.cost += WEIGHED_SLICE_COST;
    }

    /// The slice or the sampled function that the present moment goes to.
    #[inline]
    fn innermost(&mut self, sweep: &mut Sweep) -> Open {
        let open = sweep.open[sweep.open.len() - 1];
        let first = sweep.first_callee(&open);
        let Some(&Sampled { key, .. }) = sweep.running[first..].last() else { return open };
        for (index, function) in sweep.running.iter().enumerate().skip(sweep.running_nodes.len()) {
            let parent = sweep.running_nodes.last().copied().flatten().unwrap_or(open.node);
            let (ns, is_callee) = (length(shared(function.time, sweep.time)), index >= first);
            let is_noticeable = ns > length(sweep.time) / NOTICEABLE_PART;
            let node = is_callee.then(|| self.child(parent, function.key, is_noticeable)).flatten();
            node.inspect(|&node| self.by_node.of(node).note(function.id, ns));
            sweep.running_nodes.push(node.or(is_callee.then_some(parent)));
        }
        let node = sweep.running_nodes.last().copied().flatten().unwrap_or(open.node);
        Open { key, node, has_node: self.key(node) == key, ..open }
    }

    /// Gives out the time up to `until_ns`, in which no slice begins or ends.
    #[inline]
    fn advance(&mut self, sweep: &mut Sweep, until_ns: i64) {
        let until_ns = until_ns.min(sweep.time.to);
        while sweep.now_ns < until_ns {
            let now_ns = sweep.now_ns;
            let mut next_ns = sweep.catch_up(|_| true).min(until_ns);
            let Open { key, node, .. } = self.innermost(sweep);
            match sweep.pauses.last() {
                Some(&(pause, key)) if pause.from <= now_ns => {
                    next_ns = next_ns.min(pause.to);
                    // Where a pause strikes is chance, so the tree has it once, right below the outermost slice.
                    self.add_below(sweep.open.get(1).map_or(TOP, |open| open.node), key, next_ns - now_ns);
                    sweep.pauses.pop_if(|pause| pause.0.to == next_ns);
                }
                pause => {
                    next_ns = pause.map_or(next_ns, |pause| next_ns.min(pause.0.from));
                    if key == self.keys.gap {
                        self.add_below(TOP, key, next_ns - now_ns);
                    } else {
                        self.by_node.of(node).ns += next_ns - now_ns;
                        let own = self.by_key.of(key);
                        own.ns += next_ns - now_ns;
                        let function = sweep.running.last().filter(|_| key != sweep.open[sweep.open.len() - 1].key);
                        function.inspect(|function| own.note(function.id, function.self_ns));
                    }
                }
            }
            sweep.now_ns = next_ns;
        }
    }

    fn add_below(&mut self, parent: Node, key: Key, ns: i64) {
        if ns > 0 {
            let node = self.child(parent, key, true).unwrap_or(parent);
            self.by_node.of(node).ns += ns;
            self.by_key.of(key).ns += ns;
        }
    }
}

impl Sweep {
    /// Ends and begins sampled functions up to now, and gives the next time at which one does.
    #[inline]
    fn catch_up(&mut self, may_begin: fn(&Sampled) -> bool) -> i64 {
        let now_ns = self.now_ns;
        while self.running.pop_if(|last| last.time.to <= now_ns).is_some() {}
        self.running_nodes.truncate(self.running.len());
        while let Some(function) = self.coming.pop_if(|next| next.time.from <= now_ns && may_begin(next)) {
            self.running.extend((function.time.to > now_ns).then_some(function));
        }
        let next_start_ns = self.coming.last().map_or(i64::MAX, |next| next.time.from);
        self.running.last().map_or(next_start_ns, |last| last.time.to.min(next_start_ns))
    }

    /// The running functions from this index on were called within `open`.
    #[inline]
    fn first_callee(&self, open: &Open) -> usize {
        match self.is_woven.then(|| self.running.iter().rposition(|function| function.is_copy)).flatten() {
            Some(at) if (self.running[at].key, self.running[at].time.from) == (open.key, open.start_ns) => at + 1,
            None if !self.is_woven || self.open.len() == 1 => {
                self.running.partition_point(|function| function.time.from < open.callees_from_ns)
            }
            _ => self.running.len(),
        }
    }

    #[inline]
    fn is_paused_throughout(&self, slice: &Slice) -> bool {
        let time = shared(time_of(slice), self.time);
        self.pauses.last().is_some_and(|(pause, _)| pause.from <= time.from && time.to <= pause.to)
    }
}
