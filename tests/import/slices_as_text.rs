//! A loaded timeline as lines of text, with times in microseconds from its start.

use std::rc::Rc;

use serde_json::{Value, json};
use tideroot::import::LoadOptions;
use tideroot::trace::Trace;

use crate::support::{ask, try_open_with};

/// `process / track`, top to bottom.
pub fn tracks(trace: &Trace) -> Vec<String> {
    let timeline = &trace.timeline;
    let tracks = timeline.display_order().into_iter().map(|id| timeline.track(id).unwrap());
    let name = |id| timeline.names.get(id);
    tracks.map(|track| format!("{} / {}", name(timeline.group(track.group).name), name(track.name))).collect()
}

/// `track: name start-end`, with a dot before the name for each level of depth, and `…` for no end.
pub fn slices(trace: &Trace) -> Vec<String> {
    let (timeline, mut lines) = (&trace.timeline, Vec::new());
    for track in timeline.display_order().into_iter().map(|id| timeline.track(id).unwrap()) {
        for slice in track.lanes().iter().flat_map(|lane| lane.iter()) {
            let (track, name) = (timeline.names.get(track.name), timeline.name_of(slice.label));
            let end = if slice.unfinished { "…".to_owned() } else { (slice.end_ns as f64 / 1e3).to_string() };
            lines.push(format!(
                "{track}: {}{name} {}-{end}",
                ".".repeat(slice.depth as usize),
                slice.start_ns as f64 / 1e3
            ));
        }
    }
    lines
}

pub fn arguments(trace: &Trace) -> Vec<String> {
    let slices = trace.timeline.tracks().flat_map(|(_, track)| track.lanes()).flat_map(|lane| lane.iter());
    slices.map(|slice| trace.timeline.args.reader().texts(slice.args).concat()).collect()
}

/// Opens a file whole, and checks that small chunks give the same.
pub fn open(bytes: impl AsRef<[u8]>) -> Rc<Trace> {
    let in_chunks =
        |chunk_bytes| try_open_with(&[bytes.as_ref()], LoadOptions { chunk_bytes, ..Default::default() }).unwrap();
    let outcome = |trace: &Rc<Trace>| (slices(trace), arguments(trace), ask(trace, "summary", json!({})));
    let whole = in_chunks(1 << 20);
    [1, 7, 200].into_iter().for_each(|size| assert_eq!(outcome(&in_chunks(size)), outcome(&whole), "chunks of {size}"));
    whole
}

/// `kind: message`
pub fn warnings(trace: &Trace) -> Vec<String> {
    trace.warnings.iter().map(|warning| format!("{:?}: {}", warning.kind, warning.message())).collect()
}

/// The measure with its sum, then each function with its own and its cumulative weight.
pub fn top(trace: &Rc<Trace>, options: Value) -> Vec<String> {
    let (top, text) = (ask(trace, "top", options), |value: &Value| value.as_str().unwrap().to_owned());
    let row = |row: &Value| format!("{} {} {}", text(&row["name"]), row["self"], row["cumulative"]);
    let heading = format!("{} {}", text(&top["measure"]), top["sum"]);
    [heading].into_iter().chain(top["rows"].as_array().unwrap().iter().map(row)).collect()
}
