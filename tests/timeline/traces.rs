//! Traces that are built without a file.

use std::rc::Rc;

use proptest::collection::vec;
use proptest::prelude::*;
use tideroot::base::steps::run;
use tideroot::timeline::{Lane, Layout, Slice, TimeRange, TimelineBuilder, TrackId, TrackKind};
use tideroot::trace::{FileInfo, Trace};

/// Each file is filled by its own function, and starts at its own zero.
pub fn build_files(layout: Layout, origin_ns: i64, files: &[&dyn Fn(&mut TimelineBuilder)]) -> Rc<Trace> {
    let mut trace = Trace::default();
    let mut timeline = TimelineBuilder::with_layout(layout);
    for fill in files {
        trace.files.push(FileInfo::default());
        timeline.begin_file(None);
        timeline.extend_to(origin_ns);
        fill(&mut timeline);
    }
    let origins = vec![origin_ns; files.len()];
    trace.timeline = run(async |pace| timeline.finish(&origins, &mut trace.warnings, pace).await);
    Rc::new(trace)
}

pub fn build(fill: impl Fn(&mut TimelineBuilder)) -> Rc<Trace> {
    build_files(Layout::default(), 0, &[&fill])
}

pub fn add_track(timeline: &mut TimelineBuilder, name: &str, kind: TrackKind) -> TrackId {
    let group = timeline.add_group("process");
    timeline.add_track(group, name, kind)
}

/// A thread with slices given as name, start and end.
pub fn add_thread(timeline: &mut TimelineBuilder, name: &str, slices: &[(&str, i64, i64)]) -> TrackId {
    let track = add_track(timeline, name, TrackKind::Thread);
    for &(name, start_ns, end_ns) in slices {
        let label = timeline.label(name, "");
        timeline.add_slice(track, label, start_ns, end_ns, b"");
    }
    track
}

pub fn lanes(trace: &Trace) -> impl Iterator<Item = &Lane> {
    trace.timeline.tracks().flat_map(|(_, track)| track.lanes())
}

pub fn touches(range: TimeRange, slice: &Slice) -> bool {
    let TimeRange { from, to } = range;
    match slice.duration_ns() {
        0 => from <= slice.start_ns && slice.start_ns < to,
        _ => slice.start_ns.max(from) < slice.end_ns.min(to),
    }
}

/// For each slice of a lane, the index of its parent.
pub fn parents(slices: &[Slice]) -> Vec<Option<usize>> {
    (0..slices.len()).map(|index| slices[..index].iter().rposition(|other| other.depth < slices[index].depth)).collect()
}

pub const NAMES: [&str; 4] = ["a", "ab", "B", "c"];

#[derive(Clone, Copy, Debug)]
pub struct Given {
    pub track: usize,
    pub name: &'static str,
    pub start_ns: i64,
    /// `None` if it never ends.
    pub end_ns: Option<i64>,
}

#[derive(Clone, Debug)]
pub struct RandomTrace {
    pub slices: Vec<Given>,
    pub layout: Layout,
    pub origin_ns: i64,
    /// Often on the edges of slices, and sometimes empty or outside the trace.
    pub range: TimeRange,
}

impl RandomTrace {
    /// Every third slice has its index as an argument.
    pub fn build(&self) -> Rc<Trace> {
        let fill = |timeline: &mut TimelineBuilder| {
            let tracks = ["first", "second"].map(|name| add_track(timeline, name, TrackKind::Thread));
            for (index, given) in self.slices.iter().enumerate() {
                let (track, label) = (tracks[given.track], timeline.label(given.name, ""));
                let (start_ns, args) = (given.start_ns + self.origin_ns, args_of(index).unwrap_or_default());
                match given.end_ns {
                    Some(end_ns) => {
                        timeline.add_slice(track, label, start_ns, end_ns + self.origin_ns, args.as_bytes())
                    }
                    None => timeline.add_unfinished_slice(track, label, start_ns, args.as_bytes()),
                }
            }
        };
        build_files(self.layout, self.origin_ns, &[&fill])
    }
}

pub fn args_of(index: usize) -> Option<String> {
    index.is_multiple_of(3).then(|| format!(r#"{{"index":{index}}}"#))
}

pub fn tiny_layout() -> impl Strategy<Value = Layout> {
    let page_edges = prop_oneof![1..6u32, 6..60u32];
    (page_edges, 1..40usize).prop_map(|(page_edges, batch_slices)| Layout { page_edges, batch_slices })
}

/// Starts and lengths: a walk that enters and leaves, so deep or flat, with many equal times.
fn nested_spans() -> impl Strategy<Value = Vec<(i64, i64)>> {
    (30..75u32, vec((0..100u32, prop_oneof![4 => 0..3i64, 1 => 0..30i64]), 0..400)).prop_map(|(entering, steps)| {
        let (mut spans, mut open, mut now) = (Vec::new(), Vec::new(), 0);
        for (roll, wait) in steps {
            match open.pop_if(|_| roll >= entering) {
                Some(start) => spans.push((start, now - start)),
                None => open.push(now),
            }
            now += wait;
        }
        spans.extend(open.into_iter().map(|start| (start, now - start)));
        spans
    })
}

fn spans() -> impl Strategy<Value = Vec<(i64, i64)>> {
    let overlapping =
        vec((prop_oneof![1 => Just(0), 9 => 0..400i64], prop_oneof![0..3i64, 0..40i64, 0..400i64]), 0..150);
    let staircase = (17..60i64).prop_map(|steps| (0..3 * steps).map(|step| (3 * step, 3 * steps)).collect());
    prop_oneof![
        2 => nested_spans(),
        1 => nested_spans().prop_shuffle(),
        2 => overlapping,
        1 => staircase,
    ]
}

pub fn random_trace() -> impl Strategy<Value = RandomTrace> {
    let details = vec((0..8usize, 0..NAMES.len(), 0..40u32), 400);
    let scale = prop_oneof![3 => Just(1), 1 => Just(1000), 1 => Just(1i64 << 32)];
    let origin_ns = prop_oneof![Just(0), -1000..1000i64, Just(1_700_000_000_000_000_001)];
    let range = prop_oneof![1 => Just(None), 4 => (-5..500i64, prop_oneof![0..3i64, 0..500i64]).prop_map(Some)];
    (spans(), details, scale, tiny_layout(), origin_ns, range).prop_map(
        |(spans, details, scale, layout, origin_ns, range)| {
            let given = |((start, length), (track, name, ends)): ((i64, i64), (usize, usize, u32))| Given {
                track: track / 7,
                name: NAMES[name],
                start_ns: start * scale,
                end_ns: (ends > 0).then_some((start + length) * scale),
            };
            let range = range
                .map_or(TimeRange::ALL, |(from, length)| TimeRange { from: from * scale, to: (from + length) * scale });
            RandomTrace { slices: spans.into_iter().zip(details).map(given).collect(), layout, origin_ns, range }
        },
    )
}
