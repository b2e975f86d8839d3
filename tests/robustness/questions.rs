//! Asks a trace every kind of question, following each answer to the slices and objects that it names.

use std::rc::Rc;

use serde_json::{Value, json};
use tideroot::error::{ErrorKind, Result};
use tideroot::query::{Job, OpenTrace};
use tideroot::trace::Trace;

/// How many items of a list are followed.
const FOLLOWED: usize = 3;

/// The tables of a larger heap would take most of the time.
const TABLED_OBJECTS: u64 = 2000;

#[derive(Debug, PartialEq)]
pub struct Answer {
    pub command: &'static str,
    pub options: Value,
    pub value: Result<Value>,
}

impl Answer {
    pub fn text(&self) -> String {
        self.value.as_ref().map_or_else(ToString::to_string, ToString::to_string)
    }
}

struct Interview {
    trace: Rc<OpenTrace>,
    answers: Vec<Answer>,
}

/// The first answer is the summary.
pub fn ask_everything(trace: &Rc<Trace>) -> Vec<Answer> {
    let mut interview = Interview { trace: OpenTrace::new(trace.clone()), answers: Vec::new() };
    let summary = interview.ask("summary", json!({}));
    if let Some(end) = summary["timeline"]["durationNs"].as_f64() {
        interview.canvas(end + 1.0);
        interview.analysis();
        interview.causes(end + 1.0);
        interview.page();
    }
    if summary["profile"].is_object() {
        interview.profile();
    }
    let heaps = summary["heaps"].as_array().map_or(0, Vec::len);
    (heaps.saturating_sub(2)..heaps).for_each(|heap| interview.heap(heap));
    if summary["heaps"].as_array().into_iter().flatten().all(|heap| heap["objects"].as_u64() < Some(TABLED_OBJECTS)) {
        interview.tables();
    }
    interview.try_ask("references", json!({}));
    interview.try_ask("diff", json!({}));
    interview.try_ask("check", json!({ "maxTotal": ["*=1ms"], "allowPartial": true }));
    interview.answers
}

/// A few items, spread over a list.
fn some(list: &Value) -> impl Iterator<Item = &Value> {
    let items = list.as_array().map_or(&[][..], Vec::as_slice);
    items.iter().step_by(items.len().div_ceil(FOLLOWED).max(1))
}

impl Interview {
    /// For a question that any trace must answer.
    fn ask(&mut self, command: &'static str, options: Value) -> Value {
        let value = self.try_ask(command, options);
        let answer = self.answers.last().unwrap();
        assert!(answer.value.is_ok(), "{command} {} was refused: {}", answer.options, answer.text());
        value
    }

    /// For one that needs something which the trace may lack. A refusal reads as `null`.
    fn try_ask(&mut self, command: &'static str, options: Value) -> Value {
        let value = self.trace.start::<Value>(command, &options).and_then(Job::finish);
        if let Err(error) = &value {
            let malformed = error.message.starts_with("wrong options") || error.message.starts_with("there is no com");
            let expected = matches!(error.kind, ErrorKind::NotFound | ErrorKind::Usage | ErrorKind::Limit);
            assert!(expected && !malformed, "{command} {options} ended with {error:?}");
        }
        self.answers.push(Answer { command, options, value: value.clone() });
        value.unwrap_or_default()
    }

    fn canvas(&mut self, end: f64) {
        let tracks = self.ask("tracks", json!({}));
        let ids = tracks["ids"].as_array().unwrap();
        let bands: Vec<_> = ids.iter().take(40).map(|id| json!({ "track": id, "firstRow": 0, "rows": 4 })).collect();
        let view = self.ask("view", json!({ "fromNs": 0, "toNs": end, "pixels": 16, "bands": bands, "maxFlows": 8 }));
        self.ask("labels", json!({ "ids": some(&view["blocks"]["labels"]).collect::<Vec<_>>() }));
        let search = json!({ "text": "a" });
        self.ask("view", json!({ "fromNs": end / 2.0, "toNs": end, "pixels": 4, "bands": bands, "search": search }));
        self.ask("overview", json!({ "fromNs": 0, "toNs": end, "pixels": 8 }));
        self.ask("stateStrips", json!({ "tracks": ids[..ids.len().min(40)], "fromNs": 0, "toNs": end, "pixels": 8 }));
        for track in some(&tracks["ids"]) {
            self.try_ask("threadState", json!({ "track": track, "timeNs": (end / 2.0).floor() }));
            self.try_ask("why", json!({ "trackId": track }));
            self.try_ask("frames", json!({ "track": track, "pixels": 8 }));
            self.ask("pick", json!({ "track": track, "row": 0, "fromNs": 0, "toNs": end }));
        }
    }

    fn analysis(&mut self) {
        self.ask("sliceKinds", json!({}));
        self.ask("slices", json!({ "kind": "all", "order": "end", "limit": 5 }));
        let longest = self.ask("slices", json!({ "kind": "all", "order": "longest", "limit": 20 }));
        for row in some(&longest["rows"]) {
            let slice = json!({ "track": row["trackId"], "lane": row["lane"], "ordinal": row["ordinal"] });
            self.ask("slice", json!({ "slice": slice }));
            self.ask("why", json!({ "slice": slice }));
            self.ask("children", json!({ "slice": slice }));
            for to in ["parent", "child", "next", "previous"] {
                self.ask("step", json!({ "slice": slice, "to": to }));
            }
        }
        if let Some(name) = longest["rows"][0].get("name") {
            self.ask("histogram", json!({ "kind": "all", "exactName": name }));
            self.try_ask("runDetails", json!({ "before": [0], "exactName": name }));
            self.ask("neighbours", json!({ "kind": "all", "exactName": name, "relation": "callees" }));
        }
        self.ask("stats", json!({ "kind": "all" }));
        let paths = self.ask("argumentPaths", json!({ "kind": "all" }));
        let by = paths[0].as_str().map_or("track".to_owned(), |path| format!("args.{path}"));
        self.ask("stats", json!({ "kind": "all", "by": by, "fold": true, "search": { "text": "a" } }));
        self.ask("slices", json!({ "args": true, "where": { "key": "category", "value": null }, "limit": 5 }));
        self.try_ask("diffRuns", json!({ "before": [0] }));
        self.ask("flame", json!({ "kind": "all" }));
        self.ask("flame", json!({ "bottomUp": true }));
        self.ask("search", json!({ "text": "1", "limit": 5 }));
        self.try_ask("diffTime", json!({}));
        self.ask("export", json!({}));
    }

    fn causes(&mut self, end: f64) {
        self.ask("findings", json!({}));
        self.try_ask("why", json!({}));
        self.try_ask("states", json!({ "toNs": (end / 2.0).floor(), "limit": 5 }));
        self.try_ask("logs", json!({ "level": "debug", "limit": 5 }));
    }

    fn page(&mut self) {
        if self.try_ask("page", json!({})).is_object() {
            for list in ["interactions", "longTasks", "forcedLayouts", "layoutShifts", "requests", "userTimings"] {
                self.try_ask("pageList", json!({ "list": list, "limit": 5 }));
            }
        }
        self.ask("filmstrip", json!({}));
        self.try_ask("screenshot", json!({ "index": 0 }));
    }

    /// The first batch of each.
    fn tables(&mut self) {
        for table in self.ask("tables", json!({})).as_array().unwrap().iter().filter(|it| it["isEmpty"] == false) {
            self.try_ask("tableBatch", json!({ "table": table["name"] }));
            self.try_ask("tableLabels", json!({ "table": table["name"], "column": "file" }));
        }
        self.try_ask("tableSlice", json!({ "id": 1 }));
    }

    fn profile(&mut self) {
        let (top, steps) =
            (self.ask("top", json!({ "limit": 9 })), json!([{ "hide": { "name": "a" } }, "foldRecursion"]));
        for row in some(&top["rows"]) {
            self.ask("calls", json!({ "key": row["key"], "relation": "callers", "limit": 5 }));
            self.ask("lines", json!({ "key": row["key"], "limit": 5 }));
        }
        let labels = self.ask("sampleLabels", json!({ "limit": 5 }));
        self.ask("profileFlame", json!({ "bottomUp": true, "steps": ["groupByPackage"], "groupBy": labels["label"] }));
        self.try_ask("top", json!({ "fromNs": 1000, "base": { "toNs": 1000 }, "shares": true, "steps": steps }));
        for format in ["pprof", "folded", "svg"] {
            self.ask("profileExport", json!({ "format": format, "samples": {} }));
        }
    }

    fn heap(&mut self, heap: usize) {
        let types = self.ask("types", json!({ "heap": heap }));
        self.try_ask("types", json!({ "heap": heap, "by": "package", "limit": 5 }));
        self.try_ask("threads", json!({ "heap": heap, "limit": 2 }));
        self.try_ask("held", json!({ "heap": heap }));
        self.try_ask("diffHeaps", json!({ "heap": heap }));
        self.try_ask("leaks", json!({ "heap": heap, "limit": 3 }));
        self.try_ask("leaks", json!({ "heap": heap, "fromNs": 0, "toNs": 1e12, "limit": 3 }));
        self.try_ask("dominators", json!({ "heap": heap, "limit": 5 }));
        self.try_ask("icicle", json!({ "heap": heap, "width": 16 }));
        self.try_ask("references", json!({ "heap": heap }));
        self.try_ask("strings", json!({ "heap": heap, "limit": 5 }));
        self.try_ask("allocations", json!({ "heap": heap, "pixels": 8 }));
        self.try_ask("objects", json!({ "heap": heap, "search": "a", "limit": 2 }));
        let roots = self.try_ask("roots", json!({ "heap": heap, "limit": 5 }));
        if let Some(select) = roots["rows"][0].get("select") {
            self.try_ask("chainTree", json!({ "of": { "heap": heap, "select": select }, "limit": 5 }));
        }
        for row in some(&types["rows"]) {
            self.ask("heapHistory", json!({ "heap": heap, "type": row["name"] }));
            let objects = self.try_ask("objects", json!({ "heap": heap, "type": row["name"], "limit": 1 }));
            let Some(object) = objects["rows"][0].get("id") else { continue };
            self.try_ask("object", json!({ "heap": heap, "object": object }));
            self.try_ask("source", json!({ "heap": heap, "object": object }));
            for command in ["chain", "holders", "referents", "referrers", "elements", "dominators"] {
                self.try_ask(command, json!({ "heap": heap, "object": object, "limit": 5 }));
            }
            self.try_ask("chain", json!({ "heap": heap, "object": object, "ignoreObjects": [], "followWeak": true }));
        }
    }
}
