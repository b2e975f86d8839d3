//! Binds the points of flows to slices, and joins them into arrows.

use std::collections::VecDeque;

use hashbrown::HashMap;

use crate::base::names::{NameId, Names};
use crate::base::sort;
use crate::timeline::pages::lane::PageReader;
use crate::timeline::{Anchor, Flow, LabelId, Slice, SliceRef, Track, TrackId};

/// Lanes of a track in which a flow looks for its slice.
const SEARCHED_LANES: usize = 16;

/// Slices with one start among which a flow looks for its label.
const SEARCHED_DEPTHS: usize = 64;

/// For each point: the keys of a sort, its best anchor, and its share of an arrow and of their index.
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
    time_ns: i64,
    track: TrackId,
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
        self.points.push(Point { time_ns, track, key: self.keys.intern(key), role, binding });
    }

    pub fn bytes_to_connect(&self) -> u64 {
        self.points.len() as u64 * CONNECTING_BYTES
    }

    /// Adds the arrows to `flows`. `tracks` are on the trace's clock, and `moved` gives the track that took one's lanes.
    ///
    /// A point with no start is no fault: recorders write them for work that was handed over unrecorded.
    pub fn connect(
        self,
        tracks: &[Track],
        moved: &HashMap<TrackId, TrackId>,
        origin_ns: i64,
        first_late_track: u32,
        flows: &mut Vec<Flow>,
    ) {
        let Self { keys, mut points } = self;
        drop(keys);
        for point in &mut points {
            let track = moved.get(&point.track).unwrap_or(&point.track).settled(first_late_track);
            (point.time_ns, point.track) = (point.time_ns - origin_ns, track);
        }
        // Points stay in the file's order, which is near that of both sorts.
        let point = |index: &u32| &points[*index as usize];
        let unbound = |&Point { time_ns, track, .. }| Anchor { time_ns, track, row: 0, slice: None };
        let mut anchors: Vec<_> = points.iter().map(unbound).collect();
        let by_place = sort::order_by_numbers(points.len(), &|at| (points[at].track.0.into(), points[at].time_ns));
        for order in by_place.chunk_by(|a, b| point(a).track == point(b).track) {
            bind(&points, order, &tracks[point(&order[0]).track.index()], &mut anchors);
        }
        drop(by_place);
        let (mut of_key, mut open) = (Vec::new(), VecDeque::new());
        flows.reserve(points.iter().filter(|point| !matches!(point.role, FlowRole::Start | FlowRole::Out)).count());
        let by_key = sort::order_by_numbers(points.len(), &|at| (points[at].key.0.into(), 0));
        for order in by_key.chunk_by(|a, b| point(a).key == point(b).key) {
            list_stops(&points, order, &mut of_key);
            draw_arrows(&of_key, &anchors, &mut open, flows);
        }
    }
}

/// A point among those of its key.
struct Stop {
    time_ns: i64,
    track: TrackId,
    role: FlowRole,
    index: u32,
}

/// Fills `stops` with these points of one key, in the order in which they happened.
#[inline(never)]
fn list_stops(points: &[Point], indexes: &[u32], stops: &mut Vec<Stop>) {
    stops.clear();
    stops.extend(indexes.iter().map(|&index| {
        let Point { time_ns, track, role, .. } = points[index as usize];
        Stop { time_ns, track, role, index }
    }));
    sort::by_numbers(stops, |stop| (stop.time_ns, 0));
    put_starts_first(stops);
}

/// `open` only saves an allocation.
#[inline(never)]
fn draw_arrows(stops: &[Stop], anchors: &[Anchor], open: &mut VecDeque<u32>, flows: &mut Vec<Flow>) {
    open.clear();
    for &Stop { role, index, .. } in stops {
        if let Some(&from) = open.front().filter(|_| !matches!(role, FlowRole::Start | FlowRole::Out)) {
            flows.push(Flow { from: anchors[from as usize], to: anchors[index as usize] });
        }
        match role {
            FlowRole::Start => open.push_back(index),
            FlowRole::Step => open.iter_mut().take(1).for_each(|oldest| *oldest = index),
            FlowRole::Finish => drop(open.pop_front()),
            FlowRole::Out | FlowRole::Through => {
                open.clear();
                open.push_back(index);
            }
            FlowRole::In => {}
        }
    }
}

/// Mends the time order of one key's points where they tie, or where an end that nothing leads to comes just before a
/// start on another track: nearer to it than the point that would otherwise end that start's flow.
fn put_starts_first(points: &mut [Stop]) {
    use FlowRole::{Finish, In, Out, Start, Through};
    for tied in points.chunk_by_mut(|a, b| a.time_ns == b.time_ns) {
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
            && end.track != start.track
            && !matches!(end.role, Start | Out | Through)
            && matches!(start.role, Start | Out)
        {
            let ahead_ns = later.first().filter(|next| end.role != FlowRole::Step && !matches!(next.role, Start | Out));
            let ahead_ns = ahead_ns.map_or(i64::MAX, |next| next.time_ns - start.time_ns);
            if start.time_ns - end.time_ns <= ahead_ns.min(MAX_SKEW_NS) {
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

/// Binds the points of one track, which `order` lists by time, in one sweep over each lane.
fn bind(points: &[Point], order: &[u32], track: &Track, anchors: &mut [Anchor]) {
    let names_a_label = order.iter().any(|&index| matches!(points[index as usize].binding, Binding::Starting(_)));
    let (mut misfits, mut reader) = (vec![i64::MAX; order.len()], PageReader::default());
    for (index, lane) in track.lanes().iter().enumerate().take(SEARCHED_LANES) {
        let holds_instants = track.holds_instants(index);
        if holds_instants && !names_a_label {
            continue;
        }
        let (lane_index, first_row, misfits) = (index as u32, lane.first_row(), &mut misfits[..]);
        let mut sweep =
            Sweep { points, order, misfits, anchors, lane_index, first_row, holds_instants, done: 0, open: Vec::new() };
        for page in 0..lane.pages.len() {
            if sweep.done < order.len() {
                sweep.pass(reader.read(lane, page));
            }
        }
        sweep.bind_until(None);
    }
}

struct Sweep<'a> {
    points: &'a [Point],
    order: &'a [u32],
    /// For each of `order`, how badly its anchor fits, for choosing among lanes.
    misfits: &'a mut [i64],
    anchors: &'a mut [Anchor],
    lane_index: u32,
    first_row: u32,
    holds_instants: bool,
    /// How many of `order` have seen this lane.
    done: usize,
    /// The latest slice, below its ancestors.
    open: Vec<Slice>,
}

impl Sweep<'_> {
    #[inline(never)]
    fn pass(&mut self, slices: &[Slice]) {
        let mut next_ns = i64::MIN;
        for slice in slices {
            if next_ns < slice.start_ns {
                next_ns = self.bind_until(Some(slice));
            }
            self.open.truncate(slice.depth as usize);
            self.open.push(*slice);
        }
    }

    /// Binds the points before the `upcoming` slice, and gives the time of the next.
    #[inline(never)]
    fn bind_until(&mut self, upcoming: Option<&Slice>) -> i64 {
        while let Some(&index) = self.order.get(self.done) {
            let Point { time_ns, track, binding, .. } = self.points[index as usize];
            if upcoming.is_some_and(|slice| slice.start_ns <= time_ns) {
                return time_ns;
            }
            while self.open.pop_if(|slice| slice.end_ns < time_ns).is_some() {}
            if let Some((misfit, slice)) = self.find(time_ns, binding, upcoming)
                && misfit < self.misfits[self.done]
            {
                let (time_ns, row) = (time_ns.max(slice.start_ns), self.first_row + slice.depth);
                let slice = Some(SliceRef { track, lane: self.lane_index, ordinal: slice.ordinal });
                (self.misfits[self.done], self.anchors[index as usize]) =
                    (misfit, Anchor { time_ns, track, row, slice });
            }
            self.done += 1;
        }
        i64::MAX
    }

    /// This lane's candidate, and how badly it fits.
    fn find<'a>(&'a self, time_ns: i64, binding: Binding, upcoming: Option<&'a Slice>) -> Option<(i64, &'a Slice)> {
        let starting = || &self.open[self.open.partition_point(|slice| slice.start_ns < time_ns)..];
        if let Binding::Starting(label) = binding
            && let Some(slice) = starting().iter().take(SEARCHED_DEPTHS).find(|slice| slice.label == label)
        {
            return Some((-1, slice));
        }
        match binding {
            _ if self.holds_instants => None,
            Binding::Next => starting().first().or(upcoming).map(|slice| (slice.start_ns, slice)),
            _ => self.open.last().map(|slice| (slice.duration_ns(), slice)),
        }
    }
}
