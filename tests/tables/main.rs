//! The tables, read as SQL and Parquet read them, against what the other questions answer.
#![cfg(not(target_arch = "wasm32"))]

#[path = "../support/mod.rs"]
mod support;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use proptest::prelude::*;
use serde_json::{Value, json};
use support::{ask, fixture, open, open_all, seeded};
use tideroot::trace::Trace;

fn numbers(array: &Value) -> impl Iterator<Item = usize> {
    array.as_array().unwrap().iter().map(|number| number.as_u64().unwrap() as usize)
}

fn cells(column: &Value, rows: usize) -> Vec<Value> {
    let [values, validity, texts] =
        ["values", "validity", "texts"].map(|name| numbers(&column[name]).map(|byte| byte as u8).collect::<Vec<_>>());
    let offsets: Vec<_> = numbers(&column["offsets"]).collect();
    let text = |index: usize| json!(str::from_utf8(&texts[offsets[index]..offsets[index + 1]]).unwrap());
    let (short, long) =
        (|row: usize| u32::from_le_bytes(values.as_chunks().0[row]), |row: usize| values.as_chunks().0[row]);
    let cell = |row: usize| match column["type"].as_str().unwrap() {
        _ if validity[row / 8] >> (row % 8) & 1 == 0 => Value::Null,
        "integer" => json!(i64::from_le_bytes(long(row))),
        "number" => json!(f64::from_le_bytes(long(row))),
        "sliceId" => json!(short(row)),
        "boolean" => json!(values[row] == 1),
        "label" => text(short(row) as usize),
        _ => text(row),
    };
    (0..rows).map(cell).collect()
}

/// Each row as an object.
fn read(trace: &Rc<Trace>, table: &str, columns: &[&str]) -> Vec<Value> {
    let (mut rows, mut cursor) = (Vec::new(), Value::Null);
    loop {
        let columns = (!columns.is_empty()).then_some(columns);
        let batch = ask(trace, "tableBatch", json!({"table": table, "columns": columns, "cursor": cursor}));
        let (first, count) = (rows.len(), batch["rows"].as_u64().unwrap() as usize);
        rows.resize(first + count, json!({}));
        for column in batch["columns"].as_array().unwrap() {
            for (row, cell) in rows[first..].iter_mut().zip(cells(column, count)) {
                row[column["name"].as_str().unwrap()] = cell;
            }
        }
        cursor = batch["next"].clone();
        if cursor.is_null() {
            return rows;
        }
    }
}

fn events(events: Vec<Value>) -> Rc<Trace> {
    open(Value::from(events).to_string())
}

fn slice(name: &str, ts: u64, dur: u64) -> Value {
    json!({"ph": "X", "name": name, "pid": 1, "tid": 2, "ts": ts, "dur": dur})
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn every_slice_is_the_one_that_its_id_leads_to(spans in prop::collection::vec((0..3000u64, 0..300u64), 1..150)) {
        let trace = events(spans.iter().map(|&(ts, dur)| slice(&format!("n{}", ts % 7), ts, dur)).collect());
        let rows = read(&trace, "slice", &[]);
        prop_assert_eq!(rows.len(), spans.len());
        let lead = |id: &Value| if id.is_null() { Value::Null } else { ask(&trace, "tableSlice", json!({"id": id})) };
        for row in rows {
            let details = ask(&trace, "slice", json!({"slice": lead(&row["id"])}));
            for (column, field) in [("name", "name"), ("ts", "startNs"), ("self", "selfNs"), ("depth", "depth")] {
                prop_assert_eq!(&row[column], &details[field]);
            }
            prop_assert_eq!(&lead(&row["parent_id"]), &details["stack"][0]["slice"]);
        }
    }
}

#[test]
fn a_table_of_several_batches_has_each_row_once_and_only_the_columns_asked_for() {
    let children =
        (0..130_000).map(|index| format!(r#",{{"ph":"X","name":"in","pid":1,"tid":2,"ts":{index},"dur":1}}"#));
    let trace = open(format!("[{}{}]", slice("around", 0, 200_000), children.collect::<String>()));
    let first = ask(&trace, "tableBatch", json!({"table": "slice", "columns": ["unfinished"]}));
    assert!(!first["next"].is_null() && first["done"].as_f64().unwrap() < 1.0);
    let rows = read(&trace, "slice", &["parent_id", "id"]);
    assert_eq!((rows.len(), &rows[0]), (130_001, &json!({"id": 1, "parent_id": null})));
    assert!((2..).zip(&rows[1..]).all(|(id, row)| *row == json!({"id": id, "parent_id": 1})));
}

#[test]
fn arguments_keep_their_types_and_instants_have_a_table_of_their_own() {
    let args = json!({"a": {"b": [1.5, "7"]}, "big": 9007199254740993u64, "no": null, "yes": true});
    let trace =
        events(vec![slice("s", 0, 5), json!({"ph": "i", "name": "i", "pid": 1, "tid": 2, "ts": 1, "args": args})]);
    assert_eq!(read(&trace, "slice", &["name", "category"]), [json!({"name": "s", "category": null})]);
    let instants = read(&trace, "instant", &["id", "ts"]);
    assert_eq!(instants[0]["ts"], 1000);
    let row = |key, text: Value, number: Value| json!({"slice_id": instants[0]["id"], "key": key, "text": text, "number": number});
    let expected = [
        row("a.b[0]", json!(null), json!(1.5)),
        row("a.b[1]", json!("7"), json!(null)),
        row("big", json!("9007199254740993"), json!(9007199254740992.0)),
        row("no", json!(null), json!(null)),
        row("yes", json!("true"), json!(1.0)),
    ];
    assert_eq!(read(&trace, "arg", &["slice_id", "key", "text", "number"]), expected);
}

/// The distinct values of a column, without null.
fn values_of<'a>(rows: &'a [Value], column: &str) -> HashSet<&'a Value> {
    rows.iter().map(|row| &row[column]).filter(|value| !value.is_null()).collect()
}

#[test]
fn the_tables_of_each_format_agree_with_its_summary_and_with_each_other() {
    let paths = [
        "chrome/every-phase.json",
        "chrome/flows.json",
        "dotnet/synthetic-server.gcdump",
        "dotnet/synthetic-server.mlpd",
        "dotnet/synthetic-server.nettrace",
        "jvm/art-handmade.hprof.gz",
        "jvm/synthetic.hprof",
        "jvm/synthetic.jfr",
        "perfetto/android.pftrace",
        "perfetto/heap-graph.pftrace",
        "stacks/go-heap.pb.gz",
        "unreal/synthetic-game.utrace",
        "v8/report.cpuprofile",
        "v8/small.heapsnapshot",
    ];
    for path in paths {
        let trace = open(fixture(path));
        let (summary, schema) = (ask(&trace, "summary", json!({})), ask(&trace, "tables", json!({})));
        let mut tables = HashMap::new();
        for table in schema.as_array().unwrap() {
            let name = table["name"].as_str().unwrap();
            let rows = read(&trace, name, &[]);
            assert!(rows.is_empty() || table["isEmpty"] == false, "{path}: {name}");
            for column in table["columns"].as_array().unwrap().iter().map(|column| column["name"].as_str().unwrap()) {
                let Value::Array(labels) = ask(&trace, "tableLabels", json!({"table": name, "column": column})) else {
                    continue;
                };
                assert!(values_of(&rows, column).is_subset(&labels.iter().collect()), "{path}: {name}.{column}");
            }
            tables.insert(name, rows);
        }
        let count = |field: &str| summary["timeline"][field].as_u64().unwrap_or(0) as usize;
        let threads: Vec<_> = tables["track"].iter().filter(|track| track["kind"] == "thread").cloned().collect();
        let threads = values_of(&threads, "id");
        let on_threads = tables["slice"].iter().filter(|slice| threads.contains(&slice["track_id"])).count();
        assert_eq!(on_threads, count("threadSlices"), "{path}");
        assert_eq!(
            (tables["counter"].len(), tables["flow"].len()),
            (count("counterSamples"), count("flows")),
            "{path}"
        );
        let heaps = summary["heaps"].as_array().unwrap();
        let objects: u64 = heaps.iter().map(|heap| heap["objects"].as_u64().unwrap()).sum();
        assert_eq!(tables["object"].len() as u64, objects, "{path}");

        let mut keys =
            vec![("slice", "parent_id", "slice"), ("frame", "slice_id", "slice"), ("sample", "stack_id", "stack")];
        if heaps.iter().all(|heap| heap["sampled"] == false) {
            keys.extend(["owner_id", "owned_id"].map(|column| ("reference", column, "object")));
            keys.extend([
                ("object", "dominator_id", "object"),
                ("field", "object_id", "object"),
                ("root", "object_id", "object"),
            ]);
        }
        for (table, column, target) in keys {
            let ids = values_of(&tables[target], "id");
            assert!(values_of(&tables[table], column).is_subset(&ids), "{path}: {table}.{column}");
        }
    }
}

#[test]
fn samples_and_stacks_give_the_figures_of_top_in_each_of_two_files_with_the_same_stacks() {
    let trace = open_all(&[b"main;bake;heat 5\nmain;bake 2\nmain;sell 1\n", b"main;bake;heat 30\n"]);
    let (samples, stacks) = (read(&trace, "sample", &[]), read(&trace, "stack", &[]));
    let through = |function: &str| -> f64 {
        let frames = stacks.iter().filter(|frame| frame["function"] == function);
        let joined = frames.flat_map(|frame| samples.iter().filter(|sample| sample["stack_id"] == frame["id"]));
        joined.map(|sample| sample["value"].as_f64().unwrap()).sum()
    };
    assert_eq!([through("main"), through("bake"), through("heat")], [38.0, 37.0, 35.0]);
    assert!(stacks.iter().all(|frame| (frame["depth"] == 0) == (frame["function"] == "main")));
    assert_eq!(samples.last().map(|sample| [&sample["function"], &sample["file"]]).unwrap(), ["heat", "file1"]);
}

#[test]
fn the_turns_of_a_loop_are_frames_with_their_own_numbers_or_counted() {
    for first in [None, Some(700)] {
        let turn = |turn: i64| {
            let args = first.map_or(json!({}), |first| json!({ "frame": first + turn }));
            let slice = |name, dur| json!({ "ph": "X", "name": name, "ts": turn * 100, "dur": dur, "args": args });
            [slice("Frame", 50), slice("Draw", 30), slice("Frame", 10)]
        };
        let frames = read(&events((0..10).flat_map(turn).collect()), "frame", &["number", "ts", "dur"]);
        let row = |turn: i64| json!({ "number": first.unwrap_or(0) + turn, "ts": turn * 100_000, "dur": 50_000 });
        assert_eq!(frames, Vec::from_iter((0..10).map(row)));
    }
}
