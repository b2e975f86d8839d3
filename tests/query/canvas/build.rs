//! Timelines with tiny pages, so that a few slices cross many borders.

use std::rc::Rc;

use proptest::prelude::*;
use serde_json::{Value, json};
use tideroot::base::steps;
use tideroot::timeline::{Layout, Slice, TimelineBuilder, TrackId, TrackKind};
use tideroot::trace::Trace;

/// A name, a start and an end.
pub type Span = (&'static str, i64, i64);

/// A file that is still being read.
pub fn loading(fill: impl FnOnce(&mut TimelineBuilder)) -> TimelineBuilder {
    let mut timeline = TimelineBuilder::with_layout(Layout { page_edges: 4, batch_slices: 8 });
    timeline.begin_file(None);
    fill(&mut timeline);
    timeline
}

/// A file whose clock is the trace's.
pub fn loaded(fill: impl FnOnce(&mut TimelineBuilder)) -> Rc<Trace> {
    let mut trace = Trace::default();
    trace.timeline = steps::run(async |pace| loading(fill).finish(&[0], &mut trace.warnings, pace).await);
    Rc::new(trace)
}

/// Adds a track in a group of its own.
pub fn add_track(timeline: &mut TimelineBuilder, group: &str, name: &str, kind: TrackKind, spans: &[Span]) -> TrackId {
    let group = timeline.add_group(group);
    let track = timeline.add_track(group, name, kind);
    for &(name, start_ns, end_ns) in spans {
        let label = timeline.label(name, "");
        timeline.add_slice(track, label, start_ns, end_ns, b"");
    }
    track
}

pub fn one_thread(spans: &[Span]) -> Rc<Trace> {
    loaded(|timeline| _ = add_track(timeline, "app", "main", TrackKind::Thread, spans))
}

/// Short, empty and long slices that nest or overlap.
pub fn any_spans() -> impl Strategy<Value = Vec<Span>> {
    let span = (prop::sample::select(&["a", "b", "c"]), 0..600i64, prop_oneof![0..3i64, 0..12i64, 0..400i64]);
    prop::collection::vec(span.prop_map(|(name, start, length)| (name, start, start + length)), 1..120)
}

/// Every slice of the first track with its reference and its row, lane by lane.
pub fn placed_slices(trace: &Trace) -> Vec<(Value, u32, Slice)> {
    let lanes = trace.timeline.track(TrackId(0)).unwrap().lanes().iter().enumerate();
    let slices = lanes.flat_map(|(index, lane)| {
        let reference = move |slice: Slice| json!({ "track": 0, "lane": index, "ordinal": slice.ordinal });
        lane.iter().map(move |slice| (reference(slice), lane.first_row() + slice.depth, slice))
    });
    slices.collect()
}

pub fn numbers(column: &Value) -> Vec<f64> {
    column.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

pub fn texts(packed: &Value) -> Vec<String> {
    let bytes: Vec<u8> = numbers(&packed["bytes"]).into_iter().map(|byte| byte as u8).collect();
    let mut start = 0;
    let text = |end: f64| String::from_utf8(bytes[std::mem::replace(&mut start, end as usize)..end as usize].to_vec());
    numbers(&packed["ends"]).into_iter().map(text).map(Result::unwrap).collect()
}
