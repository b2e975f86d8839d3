//! Mono's `.mlpd`, `.nettrace` and `.gcdump`.

mod damage;
mod gcdump;
mod mlpd;
mod mlpd_heaps;
mod nettrace;
mod nettrace_heaps;
mod recordings;
mod writers;

use std::rc::Rc;

use crate::support::ask;
use serde_json::{Value, json};
use tideroot::timeline::TimeRange;
use tideroot::trace::Trace;

fn rows(answer: &Value) -> &[Value] {
    answer["rows"].as_array().unwrap()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// Each as `track: name start-end`.
fn slices(trace: &Rc<Trace>, kind: &str) -> Vec<String> {
    let line =
        |row: &Value| format!("{}: {} {}-{}", text(&row["track"]), text(&row["name"]), row["startNs"], row["endNs"]);
    rows(&ask(trace, "slices", json!({ "kind": kind }))).iter().map(line).collect()
}

/// The details of every instant, track by track.
fn instants(trace: &Rc<Trace>) -> Vec<Value> {
    let tracks = trace.timeline.tracks().filter(|(_, track)| track.holds_instants(0));
    let ids = tracks.flat_map(|(id, track)| (0..track.lanes()[0].count()).map(move |ordinal| (id.0, ordinal)));
    ids.map(|(track, ordinal)| {
        ask(trace, "slice", json!({ "slice": { "track": track, "lane": 0, "ordinal": ordinal } }))
    })
    .collect()
}

/// The arguments of an instant, by its place among [`instants`].
fn arguments(trace: &Rc<Trace>, index: usize) -> Value {
    let lanes =
        trace.timeline.tracks().filter(|(_, track)| track.holds_instants(0)).map(|(_, track)| &track.lanes()[0]);
    let mut all = lanes.flat_map(|lane| (0..lane.count()).map(|ordinal| lane.slice(ordinal).unwrap()));
    serde_json::from_str(&trace.timeline.args.reader().texts(all.nth(index).unwrap().args)[0]).unwrap()
}

/// A counter's group and unit, and its values.
fn counter(trace: &Rc<Trace>, name: &str) -> Option<(String, Vec<f64>)> {
    let timeline = &trace.timeline;
    let (_, track) = timeline.tracks().find(|(_, track)| timeline.names.get(track.name) == name)?;
    let (group, counter) = (timeline.names.get(timeline.group(track.group).name), track.counter()?);
    let values = counter.samples(TimeRange { from: 0, to: i64::MAX }).iter().map(|sample| sample.1).collect();
    Some((format!("{group}, {:?}", counter.unit), values))
}

/// `root → type → type`, or the reason why there is none.
fn chain(trace: &Rc<Trace>, heap: usize, type_name: &str) -> String {
    let chain = ask(trace, "chain", json!({ "heap": heap, "type": type_name }));
    let Some(root) = chain["root"]["label"].as_str() else { return text(&chain["reason"]).to_owned() };
    chain["steps"].as_array().unwrap().iter().fold(root.to_owned(), |line, step| line + " → " + text(&step["type"]))
}
