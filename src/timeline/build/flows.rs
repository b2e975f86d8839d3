//! Arrows between slices.

use std::collections::VecDeque;
use std::iter::Peekable;

use crate::base::names::{NameId, Names};
use crate::base::sort;
use crate::timeline::{LabelId, Slice, SliceId, TimeRange, Track, TrackId};

/// Lanes of a track in which a flow looks for its slice.
const SEARCHED_LANES: usize = 16;

/// Slices with one start among which a flow looks for its label.
const SEARCHED_DEPTHS: usize = 64;

const FLOWS_PER_BUCKET: usize = 4;

/// What a point does to the open flows of its key, in time order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FlowRole {
    /// Opens one more, behind those already open.
    Start,
    /// Draws an arrow from the oldest, which goes on from here.
    Step,
    /// Draws an arrow from the oldest and closes it.
    Finish,
    /// Becomes the only open one.
    Out,
    /// Draws an arrow from the oldest and leaves it as it is.
    In,
    /// `In`, then `Out`.
    Through,
}

/// Which slice of its track a point belongs to. With none, the arrow ends at the bare time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// The deepest that contains its time, ends included.
    Enclosing,
    /// The first that starts at or after its time.
    Next,
    /// The slice or instant with this label that starts at its time; failing that, the enclosing one.
    Starting(LabelId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Anchor {
    pub time_ns: i64,
    pub track: TrackId,
    pub row: u32,
    pub slice: Option<SliceId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flow {
    pub from: Anchor,
    pub to: Anchor,
}

impl Flow {
    /// Flows of one class are shorter than `1 << class` nanoseconds.
    fn class(&self) -> u32 {
        u64::BITS - self.to.time_ns.abs_diff(self.from.time_ns).leading_zeros()
    }
}

#[derive(Clone, Copy, Debug)]
struct Point {
    anchor: Anchor,
    key: NameId,
    role: FlowRole,
    binding: Binding,
}

/// One file's points.
#[derive(Debug, Default)]
pub(crate) struct FlowPoints {
    keys: Names,
    points: Vec<Point>,
}

impl FlowPoints {
    pub fn add(&mut self, key: &str, role: FlowRole, track: TrackId, time_ns: i64, binding: Binding) {
        let anchor = Anchor { time_ns, track, row: 0, slice: None };
        self.points.push(Point { anchor, key: self.keys.intern(key), role, binding });
    }

    /// Includes the room that the arrows will take.
    pub fn held_bytes(&self) -> u64 {
        self.keys.held_bytes()
            + (self.points.capacity() * size_of::<Point>() + self.points.len() * size_of::<Flow>()) as u64
    }

    /// Adds the arrows to `flows`, and counts the points that had no start. `tracks` are on the trace's clock.
    pub fn connect(mut self, tracks: &[Track], origin_ns: i64, flows: &mut Flows) -> u64 {
        self.points.iter_mut().for_each(|point| point.anchor.time_ns -= origin_ns);
        sort::by_numbers(&mut self.points, |point| (point.key.0.into(), point.anchor.time_ns));
        let mut by_place: Vec<_> = self.points.iter_mut().collect();
        sort::by_numbers(&mut by_place, |point| (point.anchor.track.0.into(), point.anchor.time_ns));
        for points in by_place.chunk_by_mut(|a, b| a.anchor.track == b.anchor.track) {
            bind(points, &tracks[points[0].anchor.track.index()]);
        }

        let (mut open, mut without_start) = (VecDeque::new(), 0);
        for points in self.points.chunk_by(|a, b| a.key == b.key) {
            open.clear();
            for &Point { anchor, role, .. } in points {
                if !matches!(role, FlowRole::Start | FlowRole::Out) {
                    flows.flows.extend(open.front().map(|&from| Flow { from, to: anchor }));
                    without_start += u64::from(open.is_empty() && role != FlowRole::Through);
                }
                match role {
                    FlowRole::Start => open.push_back(anchor),
                    FlowRole::Step => open.iter_mut().take(1).for_each(|oldest| *oldest = anchor),
                    FlowRole::Finish => drop(open.pop_front()),
                    FlowRole::Out | FlowRole::Through => open = VecDeque::from([anchor]),
                    FlowRole::In => {}
                }
            }
        }
        without_start
    }
}

/// Binds one track's points, which are in time order, in one sweep over each lane.
fn bind(points: &mut [&mut Point], track: &Track) {
    let mut best: Vec<Option<(i64, Anchor)>> = vec![None; points.len()];
    for (index, lane) in track.lanes().iter().enumerate().take(SEARCHED_LANES) {
        let mut sweep = Sweep { upcoming: lane.iter().peekable(), open: Vec::new() };
        for (point, best) in points.iter().zip(&mut best) {
            let Anchor { time_ns, track: id, .. } = point.anchor;
            let found = sweep.find(time_ns, point.binding, track.holds_instants(index));
            if let Some((misfit, slice)) = found.filter(|(misfit, _)| best.is_none_or(|best| *misfit < best.0)) {
                let (time_ns, row) = (time_ns.max(slice.start_ns), lane.first_row() + slice.depth);
                let slice = Some(SliceId { track: id, lane: index as u32, ordinal: slice.ordinal });
                *best = Some((misfit, Anchor { time_ns, track: id, row, slice }));
            }
        }
    }
    for (point, best) in points.iter_mut().zip(best) {
        point.anchor = best.map_or(point.anchor, |best| best.1);
    }
}

struct Sweep<I: Iterator> {
    upcoming: Peekable<I>,
    /// The slices that contain the latest time, outermost first.
    open: Vec<Slice>,
}

impl<I: Iterator<Item = Slice>> Sweep<I> {
    /// This lane's candidate, and how badly it fits, for choosing among lanes.
    fn find(&mut self, time_ns: i64, binding: Binding, instants: bool) -> Option<(i64, Slice)> {
        while let Some(slice) = self.upcoming.next_if(|slice| slice.start_ns <= time_ns) {
            self.open.truncate(slice.depth as usize);
            self.open.push(slice);
        }
        while self.open.pop_if(|slice| slice.end_ns < time_ns).is_some() {}
        let starting = &self.open[self.open.partition_point(|slice| slice.start_ns < time_ns)..];
        if let Binding::Starting(label) = binding
            && let Some(slice) = starting.iter().take(SEARCHED_DEPTHS).find(|slice| slice.label == label)
        {
            return Some((-1, *slice));
        }
        match binding {
            _ if instants => None,
            Binding::Next => starting.first().or(self.upcoming.peek()).map(|slice| (slice.start_ns, *slice)),
            _ => self.open.last().map(|slice| (slice.duration_ns(), *slice)),
        }
    }
}

/// The arrows of all files.
#[derive(Debug, Default)]
pub struct Flows {
    /// By class, then by start.
    flows: Vec<Flow>,
    /// Each flow under the slices at both of its ends.
    by_slice: Vec<(SliceId, u32)>,
}

impl Flows {
    pub(crate) fn index(&mut self) {
        sort::by_numbers(&mut self.flows, |flow| (flow.class().into(), flow.from.time_ns));
        let ends = |(flow, index): (&Flow, u32)| [flow.from.slice, flow.to.slice].map(|slice| Some((slice?, index)));
        self.by_slice = self.flows.iter().zip(0..).flat_map(ends).flatten().collect();
        let lane_and_ordinal = |slice: SliceId| i64::from(slice.lane) << 32 | i64::from(slice.ordinal);
        sort::by_numbers(&mut self.by_slice, |(slice, _)| (slice.track.0.into(), lane_and_ordinal(*slice)));
        self.by_slice.dedup();
    }

    pub fn all(&self) -> &[Flow] {
        &self.flows
    }

    /// The flows that leave or reach a slice.
    pub fn of_slice(&self, slice: SliceId) -> impl Iterator<Item = &Flow> {
        let first = self.by_slice.partition_point(|entry| entry.0 < slice);
        let entries = self.by_slice[first..].iter().take_while(move |entry| entry.0 == slice);
        entries.map(|entry| &self.flows[entry.1 as usize])
    }

    /// The flows that touch `range`. Of those with about the same length that start within one bucket of
    /// `1 << shift` nanoseconds, only the first few are given, so the cost depends on the buckets alone.
    pub fn view(&self, range: TimeRange, shift: u32) -> Vec<&Flow> {
        let mut shown = Vec::new();
        let mut rest = &self.flows[..];
        while let Some(class) = rest.first().map(Flow::class) {
            let (flows, longer) = rest.split_at(rest.partition_point(|flow| flow.class() == class));
            rest = longer;
            let count_before = |time_ns: i64| flows.partition_point(|flow| flow.from.time_ns < time_ns);
            let mut first = count_before(range.from.saturating_sub_unsigned(1 << class));
            while let Some(start_ns) = flows.get(first).map(|flow| flow.from.time_ns).filter(|&ns| ns < range.to) {
                // Left of the view, buckets grow with the flows' length, which bounds their number there too.
                let coarse_end = (start_ns | ((1 << class.saturating_sub(6).max(shift)) - 1)).saturating_add(1);
                let fine_end = (start_ns | ((1 << shift) - 1)).saturating_add(1);
                let end = count_before(if start_ns < range.from { coarse_end.min(range.from) } else { fine_end });
                shown.extend(
                    flows[first..end].iter().take(FLOWS_PER_BUCKET).filter(|flow| flow.to.time_ns >= range.from),
                );
                first = end;
            }
        }
        shown
    }
}
