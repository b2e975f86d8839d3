//! Events as Chromium writes them, with times in milliseconds, and answers as short text.

use std::rc::Rc;

use serde_json::{Value, json};
use tideroot::trace::Trace;

use crate::support::{ask, open};

pub const PAGE: u32 = 30;

pub fn event(phase: &str, name: &str, ms: f64, args: Value) -> Value {
    json!({ "ph": phase, "name": name, "cat": "devtools.timeline", "pid": PAGE, "tid": PAGE, "ts": ms * 1e3, "args": args })
}

pub fn with(mut event: Value, members: Value) -> Value {
    event.as_object_mut().unwrap().extend(members.as_object().unwrap().clone());
    event
}

pub fn slice(name: &str, from: f64, to: f64) -> Value {
    with(event("X", name, from, json!({})), json!({ "dur": (to - from) * 1e3 }))
}

pub fn instant(name: &str, ms: f64, data: Value) -> Value {
    event("I", name, ms, json!({ "data": data }))
}

pub fn in_process(pid: u32, event: Value) -> Value {
    with(event, json!({ "pid": pid, "tid": pid }))
}

pub fn renderer(pid: u32) -> Vec<Value> {
    let names = [("process_name", "Renderer"), ("thread_name", "CrRendererMain")];
    let mut events = names.map(|(kind, name)| event("M", kind, 0.0, json!({ "name": name }))).to_vec();
    events.push(slice("RunTask", 0.0, 0.5));
    events.into_iter().map(|event| in_process(pid, event)).collect()
}

/// The browser says that the page is in [`PAGE`].
pub fn recording(events: Vec<Value>) -> Rc<Trace> {
    let frame = json!({ "frame": "F", "url": "https://shop.test/", "processId": PAGE, "isOutermostMainFrame": true });
    let started = in_process(10, instant("TracingStartedInBrowser", 0.0, json!({ "frames": [frame] })));
    open(json!([vec![started], renderer(PAGE), events].concat()).to_string())
}

/// A chunk of samples, each a time and its functions, outermost first.
pub fn samples(samples: &[(f64, &[&str])]) -> Vec<Value> {
    let (mut paths, mut nodes) =
        (vec![Vec::new()], vec![json!({ "id": 0, "callFrame": { "functionName": "(root)" } })]);
    let (mut ids, mut deltas, mut last_ms) = (Vec::new(), Vec::new(), 0.0);
    for &(ms, stack) in samples {
        let mut parent = 0;
        for depth in 1..=stack.len() {
            parent = paths.iter().position(|path| *path == stack[..depth]).unwrap_or_else(|| {
                let name = stack[depth - 1];
                let url = if name.starts_with('(') { "" } else { "app.js" };
                nodes.push(
                    json!({ "id": paths.len(), "parent": parent, "callFrame": { "functionName": name, "url": url } }),
                );
                paths.push(stack[..depth].to_vec());
                paths.len() - 1
            });
        }
        ids.push(parent);
        deltas.push((ms - std::mem::replace(&mut last_ms, ms)) * 1e3);
    }
    let chunk = json!({ "data": { "cpuProfile": { "nodes": nodes, "samples": ids }, "timeDeltas": deltas } });
    vec![event("P", "Profile", 0.0, json!({})), event("P", "ProfileChunk", 0.0, chunk)]
}

/// Some fields of each row of a list; times in milliseconds.
pub fn rows(trace: &Rc<Trace>, list: &str, fields: &[&str]) -> Vec<String> {
    let cell = |row: &Value, field: &str| match &row[field] {
        Value::String(text) => text.clone(),
        Value::Number(ns) if field.ends_with("Ns") => (ns.as_f64().unwrap() / 1e6).to_string(),
        other => other.to_string(),
    };
    let answer = ask(trace, "pageList", json!({ "list": list }));
    let line = |row: &Value| fields.iter().map(|field| cell(row, field)).collect::<Vec<_>>().join(" ");
    answer["rows"].as_array().unwrap().iter().map(line).collect()
}

/// The slices of a track, lane by lane, indented by their depth.
pub fn drawn(trace: &Trace, name: &str) -> Vec<String> {
    let timeline = &trace.timeline;
    let tracks = timeline.tracks().filter(|(_, track)| timeline.names.get(track.name) == name);
    let slices = tracks.flat_map(|(_, track)| track.lanes()).flat_map(|lane| lane.iter());
    let line = |slice: tideroot::timeline::Slice| {
        let (indent, [from, to]) =
            (" ".repeat(slice.depth as usize), [slice.start_ns, slice.end_ns].map(|ns| ns as f64 / 1e6));
        format!("{indent}{} {from}-{to}", timeline.name_of(slice.label))
    };
    slices.map(line).collect()
}
