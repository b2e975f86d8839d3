//! A loaded trace as text that a test can show in full.

use std::rc::Rc;

use serde_json::{Value, json};
use tideroot::import::LoadOptions;
use tideroot::timeline::{TimeRange, TrackKind};
use tideroot::trace::Trace;

use crate::support::{ask, fixture, try_open_with};

/// One line for each track, top to bottom: `group | track: a 0-5, mark @3`, or for a counter `group | track: 0=7`.
pub fn tracks(trace: &Trace) -> Vec<String> {
    let timeline = &trace.timeline;
    let line = |id| {
        let track = timeline.track(id).unwrap();
        let mut items = Vec::new();
        for (index, lane) in track.lanes().iter().enumerate() {
            items.extend(lane.iter().map(|slice| match (timeline.name_of(slice.label), slice.start_ns) {
                (name, start) if track.holds_instants(index) => format!("{name} @{start}"),
                (name, start) if slice.unfinished => format!("{name} {start}-"),
                (name, start) => format!("{name} {start}-{}", slice.end_ns),
            }));
        }
        let samples = track.counter().map_or(&[][..], |counter| counter.samples(TimeRange { from: 0, to: i64::MAX }));
        items.extend(samples.iter().map(|(time, value)| format!("{time}={value}")));
        let [group, name] = [timeline.group(track.group).name, track.name].map(|name| timeline.names.get(name));
        format!("{group} | {name}: {}", items.join(", "))
    };
    timeline.display_order().into_iter().map(line).collect()
}

pub fn kinds(trace: &Trace) -> Vec<TrackKind> {
    trace.timeline.display_order().into_iter().map(|id| trace.timeline.track(id).unwrap().kind).collect()
}

/// The category and the arguments of the first slice or instant with this name.
pub fn details(trace: &Trace, name: &str) -> (String, Value) {
    let timeline = &trace.timeline;
    let mut slices = timeline.tracks().flat_map(|(_, track)| track.lanes()).flat_map(|lane| lane.iter());
    let slice = slices.find(|slice| timeline.name_of(slice.label) == name).unwrap();
    let texts = timeline.args.reader().texts(slice.args);
    let members = texts.iter().flat_map(|text| serde_json::from_str::<serde_json::Map<_, _>>(text).unwrap());
    (timeline.names.get(timeline.labels.get(slice.label).category).to_owned(), Value::Object(members.collect()))
}

/// Each warning as `kind: message`.
pub fn all_warnings(trace: &Rc<Trace>) -> Vec<String> {
    let summary = ask(trace, "summary", json!({}));
    let line =
        |warning: &Value| format!("{}: {}", warning["kind"].as_str().unwrap(), warning["message"].as_str().unwrap());
    summary["warnings"].as_array().unwrap().iter().map(line).collect()
}

/// Everything that loading gives, with the file read in chunks of this size.
pub fn outcome(bytes: &[u8], chunk_bytes: usize) -> Result<Vec<String>, String> {
    let loaded = try_open_with(&[bytes], LoadOptions { chunk_bytes, ..LoadOptions::default() });
    loaded.map(|trace| [tracks(&trace), all_warnings(&trace)].concat()).map_err(|error| error.message)
}

/// The bytes cut at `cut` and with some replaced, as a property test chooses.
pub fn damaged(bytes: &[u8], cut: usize, changes: &[(usize, u8)]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    let length = bytes.len();
    changes.iter().for_each(|&(at, byte)| bytes[at % length] = byte);
    bytes.truncate(1 + cut % (2 * length));
    bytes
}

/// Fails unless the fixture is what its builder writes. With `UPDATE_FIXTURES` set it is written first.
pub fn assert_fixture(path: &str, bytes: &[u8]) {
    if std::env::var_os("UPDATE_FIXTURES").is_some() {
        std::fs::write(format!("{}/tests/fixtures/{path}", env!("CARGO_MANIFEST_DIR")), bytes).unwrap();
    }
    // Compared by content, since another version of a compressor may choose other bytes.
    assert!(outcome(&fixture(path), 1 << 20) == outcome(bytes, 1 << 20), "run with UPDATE_FIXTURES=1 to write {path}");
}
