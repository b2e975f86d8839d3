//! Grouped rows against a plain loop over every slice, and the slices that they lead to.

use std::collections::BTreeMap;
use std::rc::Rc;

use proptest::prelude::*;
use serde_json::{Value, json};
use tideroot::timeline::{Slice, TimeRange, TimelineBuilder, TrackKind};
use tideroot::trace::Trace;

use crate::support::{ask, column, open, open_all, seeded};
use crate::traces::{RandomTrace, add_track, build_files, parents, random_trace, touches};

/// Names end in a serial number, and most slices have a category and the argument `a.b`.
fn build(given: &RandomTrace) -> Rc<Trace> {
    let fill = |timeline: &mut TimelineBuilder| {
        let tracks = ["first", "second"].map(|name| add_track(timeline, name, TrackKind::Thread));
        for (index, slice) in given.slices.iter().enumerate() {
            let label = timeline.label(&format!("{} {}", slice.name, index % 2), ["", "x", "y"][index % 3]);
            let args = if index % 5 > 0 { format!(r#"{{"a":{{"b":{}}}}}"#, index % 7 % 3) } else { String::new() };
            match slice.end_ns {
                Some(end_ns) => timeline.add_slice(tracks[slice.track], label, slice.start_ns, end_ns, args.as_bytes()),
                None => timeline.add_unfinished_slice(tracks[slice.track], label, slice.start_ns, args.as_bytes()),
            }
        }
    };
    build_files(given.layout, 0, &[&fill])
}

type Key = (String, Option<String>);

#[derive(Default)]
struct Expected {
    lengths_ns: Vec<i64>,
    total_ns: i64,
    self_ns: i64,
}

fn slow_rows(trace: &Trace, range: TimeRange, by: &str, fold: bool, sought: &str) -> BTreeMap<Key, Expected> {
    let timeline = &trace.timeline;
    let clipped = |slice: &Slice| (slice.end_ns.min(range.to) - slice.start_ns.max(range.from)).max(0);
    let mut rows = BTreeMap::<Key, Expected>::new();
    for (_, track) in timeline.tracks() {
        let key_of = |slice: &Slice| {
            let name = timeline.name_of(slice.label);
            let args = timeline.args.reader().texts(slice.args).pop();
            let value = match by {
                "track" => Some(timeline.names.get(track.name).to_owned()),
                "category" => Some(timeline.names.get(timeline.labels.get(slice.label).category).to_owned()),
                _ => args.map(|args| serde_json::from_str::<Value>(&args).unwrap()["a"]["b"].to_string()),
            };
            let shown = if fold { name.replace(['0', '1'], "#") } else { name.to_owned() };
            name.contains(sought).then_some((shown, value.filter(|value| !value.is_empty())))
        };
        for slices in track.lanes().iter().map(|lane| Vec::from_iter(lane.iter())) {
            let (parents, keys) = (parents(&slices), Vec::from_iter(slices.iter().map(key_of)));
            for (index, slice) in slices.iter().enumerate().filter(|(_, slice)| touches(range, slice)) {
                let Some(key) = keys[index].clone() else { continue };
                let is_inner =
                    std::iter::successors(parents[index], |&up| parents[up]).any(|up| keys[up] == keys[index]);
                let children = slices.iter().zip(&parents).filter(|(_, parent)| **parent == Some(index));
                let row = rows.entry(key).or_default();
                row.lengths_ns.push(clipped(slice));
                row.total_ns += if is_inner { 0 } else { clipped(slice) };
                row.self_ns += clipped(slice) - children.map(|(child, _)| clipped(child)).sum::<i64>();
            }
        }
    }
    let valued: Vec<_> = rows.keys().filter(|key| key.1.is_some()).map(|key| key.0.clone()).collect();
    rows.retain(|key, _| by != "args.a.b" || valued.contains(&key.0));
    rows
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn grouped_rows_are_those_of_a_plain_loop_and_lead_to_their_slices(
        given in random_trace(),
        by in prop::sample::select(vec!["args.a.b", "track", "category"]),
        fold: bool,
        sought in prop::sample::select(vec!["", "", "a", " 1"]),
    ) {
        let (trace, range) = (build(&given), given.range);
        let with = |more: Value| {
            let mut options = json!({ "fromNs": range.from, "toNs": range.to, "fold": fold });
            options["search"] = json!({ "text": sought, "field": "name" });
            options.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
            options
        };
        let (answer, mut expected) = (ask(&trace, "stats", with(json!({ "by": by, "limit": 99 }))), slow_rows(&trace, range, by, fold, sought));
        for row in answer["rows"].as_array().unwrap() {
            let key = (row["name"].as_str().unwrap().to_owned(), row["group"].as_str().map(str::to_owned));
            let Expected { mut lengths_ns, total_ns, self_ns } = expected.remove(&key).unwrap();
            lengths_ns.sort();
            let count = lengths_ns.len();
            let figures = ["count", "totalNs", "selfNs", "sumNs", "maxNs"].map(|field| row[field].as_i64().unwrap());
            prop_assert_eq!(figures, [count as i64, total_ns, self_ns, lengths_ns.iter().sum(), lengths_ns[count - 1]]);
            for percent in [50, 95, 99] {
                let (exact, found) = (lengths_ns[(count * percent).div_ceil(100) - 1], row[format!("p{percent}Ns")].as_i64().unwrap());
                prop_assert!(lengths_ns.contains(&found) && (exact..=exact + exact / 1000).contains(&found));
            }
            let of_row = with(json!({ "exactName": key.0, "where": { "key": by, "value": key.1 } }));
            prop_assert_eq!(&ask(&trace, "slices", of_row.clone())["total"], &row["count"]);
            prop_assert_eq!(&ask(&trace, "histogram", of_row)["count"], &row["count"]);
        }
        prop_assert!(expected.is_empty());
    }
}

fn groups(trace: &Rc<Trace>, by: &str) -> Vec<Value> {
    column(&ask(trace, "stats", json!({ "by": by, "sort": "group" })), "group")
}

#[test]
fn every_path_that_is_shown_can_be_grouped_by() {
    let begin =
        r#"{"id":1,"a":{"x":0},"a.b":"dot\u0074ed", "list": [{"url": "u"}, [7]],"big":18446744073709551615,"e":""}"#;
    let trace = open(format!(
        r#"[{{"ph":"B","name":"n","pid":1,"tid":1,"ts":0,"args":{begin}}},{{"ph":"E","pid":1,"tid":1,"ts":5,"args":{{"id":2}}}}]"#
    ));
    let args = ask(&trace, "slices", json!({ "args": true }))["rows"][0]["args"].take();
    let shown = json!({
        "id": "2", "a.x": "0", "a.b": "dotted", "list[0].url": "u", "list[1][0]": "7", "big": "18446744073709551615", "e": "",
    });
    assert_eq!(args, shown);
    let paths = ask(&trace, "argumentPaths", json!({}));
    assert_eq!(paths, Value::from_iter(shown.as_object().unwrap().keys().cloned()));
    for (path, value) in shown.as_object().unwrap() {
        assert_eq!(groups(&trace, &format!("args.{path}")), std::slice::from_ref(value), "{path}");
    }
    assert_eq!(groups(&trace, "args.a"), [r#"{"x":0}"#]);

    let answer = ask(&trace, "stats", json!({ "by": "args.i" }));
    assert_eq!(answer["total"], 0);
    assert!(answer["note"].as_str().unwrap().contains("e, id, list[0].url"));
    assert!(tideroot::query::ask(&trace, "stats", json!({ "by": "route" })).unwrap_err().message.contains("args.PATH"));
}

#[test]
fn files_processes_and_very_long_values_are_groups_too() {
    let file = |process: &str, text: String| {
        json!([
            { "ph": "M", "name": "process_name", "pid": 1, "args": { "name": process } },
            { "ph": "X", "name": "n", "pid": 1, "tid": 1, "ts": 0, "dur": 1, "args": { "text": text } },
        ])
        .to_string()
    };
    let trace = open_all(&[file("client", "é".repeat(9000)).as_bytes(), file("server", "é".into()).as_bytes()]);
    assert_eq!(groups(&trace, "file"), ["file0", "file1"]);
    for by in ["file", "process", "args.text"] {
        let found = groups(&trace, by)
            .into_iter()
            .map(|value| ask(&trace, "slices", json!({ "where": { "key": by, "value": value } })));
        assert_eq!(Vec::from_iter(found.map(|slices| slices["total"].clone())), [1, 1], "{by}");
    }
}

#[test]
fn samples_are_grouped_by_their_files_and_still_count_samples() {
    let profile = |samples: usize| {
        let node =
            |id, name, children| json!({ "id": id, "callFrame": { "functionName": name }, "children": children });
        let nodes = [node(1, "(root)", json!([2])), node(2, "work", json!([]))];
        json!({ "nodes": nodes, "startTime": 0, "endTime": 10 * samples + 10, "samples": vec![2; samples], "timeDeltas": vec![10; samples] })
            .to_string()
    };
    let trace = open_all(&[profile(3).as_bytes(), profile(5).as_bytes()]);
    let answer = ask(&trace, "stats", json!({ "by": "file", "name": "work" }));
    assert_eq!(
        (column(&answer, "group"), column(&answer, "count")),
        (vec![json!("file1"), json!("file0")], vec![json!(5), json!(3)])
    );
    assert!(tideroot::query::ask(&trace, "stats", json!({ "by": "category" })).is_err());
    let row = ask(&trace, "diff", json!({ "before": [0] }))["rows"][0].take();
    assert_eq!((&row["name"], &row["countDelta"], &row["length"]), (&json!("work"), &json!(2), &Value::Null));
}
