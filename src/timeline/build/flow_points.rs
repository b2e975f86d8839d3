//! Binds the points of flows to slices, and joins them into arrows.

use std::collections::VecDeque;
use std::iter::Peekable;

use hashbrown::HashMap;

use crate::base::names::{NameId, Names};
use crate::base::sort;
use crate::timeline::{Anchor, Flow, LabelId, Slice, SliceRef, Track, TrackId};

/// Lanes of a track in which a flow looks for its slice.
const SEARCHED_LANES: usize = 16;

/// Slices with one start among which a flow looks for its label.
const SEARCHED_DEPTHS: usize = 64;

/// For each point: the keys of two sorts, its best anchor, and its share of an arrow in a list that doubles.
const CONNECTING_BYTES: u64 = 160;

/// How far the clock of a flow's end, such as a GPU's, may lag behind that of its start.
const MAX_SKEW_NS: i64 = 10_000_000;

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

    pub fn bytes_to_connect(&self) -> u64 {
        self.points.len() as u64 * CONNECTING_BYTES
    }

    /// Adds the arrows to `flows`. `tracks` are on the trace's clock, and `moved` gives the track that took one's lanes.
    ///
    /// A point with no start is no fault: recorders write them for work that was handed over unrecorded.
    pub fn connect(
        mut self,
        tracks: &[Track],
        moved: &HashMap<TrackId, TrackId>,
        origin_ns: i64,
        first_late_track: u32,
        flows: &mut Vec<Flow>,
    ) {
        for Point { anchor, .. } in &mut self.points {
            let track = moved.get(&anchor.track).unwrap_or(&anchor.track).settled(first_late_track);
            (anchor.time_ns, anchor.track) = (anchor.time_ns - origin_ns, track);
        }
        sort::by_numbers(&mut self.points, |point| (point.key.0.into(), point.anchor.time_ns));
        self.points.chunk_by_mut(|a, b| a.key == b.key).for_each(put_starts_first);
        let mut by_place: Vec<_> = self.points.iter_mut().collect();
        sort::by_numbers(&mut by_place, |point| (point.anchor.track.0.into(), point.anchor.time_ns));
        for points in by_place.chunk_by_mut(|a, b| a.anchor.track == b.anchor.track) {
            bind(points, &tracks[points[0].anchor.track.index()]);
        }

        let mut open = VecDeque::new();
        for points in self.points.chunk_by(|a, b| a.key == b.key) {
            open.clear();
            for &Point { anchor, role, .. } in points {
                if !matches!(role, FlowRole::Start | FlowRole::Out) {
                    flows.extend(open.front().map(|&from| Flow { from, to: anchor }));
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
    }
}

/// Mends the time order of one key's points where they tie, or where an end that nothing leads to comes just before a
/// start on another track: nearer to it than the point that would otherwise end that start's flow.
fn put_starts_first(points: &mut [Point]) {
    use FlowRole::{Finish, In, Out, Start, Through};
    for tied in points.chunk_by_mut(|a, b| a.anchor.time_ns == b.anchor.time_ns) {
        if tied.len() > 1 && tied.iter().any(|point| point.role == Start) {
            sort::by_numbers(tied, |point| (i64::from(point.role == Finish) - i64::from(point.role == Start), 0));
        }
    }
    let count = |role| points.iter().filter(|point| point.role == role).count();
    if count(Finish) > count(Start) + count(Out) {
        // Some starts were not recorded, so an end without one needs no other reason.
        return;
    }
    let mut open = 0u64;
    for index in 0..points.len() {
        if let [end, start, later @ ..] = &mut points[index..]
            && open == 0
            && end.anchor.track != start.anchor.track
            && !matches!(end.role, Start | Out | Through)
            && matches!(start.role, Start | Out)
        {
            let ahead_ns = later.first().filter(|next| end.role != FlowRole::Step && !matches!(next.role, Start | Out));
            let ahead_ns = ahead_ns.map_or(i64::MAX, |next| next.anchor.time_ns - start.anchor.time_ns);
            if start.anchor.time_ns - end.anchor.time_ns <= ahead_ns.min(MAX_SKEW_NS) {
                std::mem::swap(end, start);
            }
        }
        open = match points[index].role {
            Start => open + 1,
            Finish => open.saturating_sub(1),
            Out | Through => 1,
            FlowRole::Step | In => open,
        };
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
                let slice = Some(SliceRef { track: id, lane: index as u32, ordinal: slice.ordinal });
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
