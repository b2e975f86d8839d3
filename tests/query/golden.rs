//! One readable answer for each fixture, in `tests/snapshots`. After a change that is meant, run with
//! `INSTA_UPDATE=always` and read the difference.

use std::fmt::Write;
use std::path::Path;
use std::rc::Rc;

use serde_json::{Value, json};
use tideroot::trace::Trace;

use crate::support::{ask, files_in, try_open};

/// Enough of each list to see that its order and its figures are right.
const ROWS: usize = 12;

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), |text| text.escape_debug().to_string().replace("\\\"", "\""))
}

fn table(text: &mut String, title: &str, rows: &Value, fields: &str) {
    let rows = rows.as_array().map_or(&[][..], Vec::as_slice);
    if !rows.is_empty() {
        writeln!(text, "\n{title} ({})", fields.replace(' ', " | ")).unwrap();
    }
    for row in rows.iter().take(ROWS) {
        let cells: Vec<_> = fields.split(' ').map(|field| plain(&row[field])).collect();
        writeln!(text, "  {}", cells.join(" | ")).unwrap();
    }
}

fn describe(trace: &Rc<Trace>) -> String {
    let (mut text, summary) = (String::new(), ask(trace, "summary", json!({})));
    let rows = |command, options| tideroot::query::ask(trace, command, options).unwrap_or_default()["rows"].take();
    table(&mut text, "file", &summary["files"], "format");
    table(&mut text, "warnings", &summary["warnings"], "kind message");
    if summary["timeline"].is_object() {
        let counts = "durationNs threadSlices asyncSlices instants counterSamples flows cpuSamples";
        table(&mut text, "timeline", &json!([summary["timeline"]]), counts);
        let first = rows("slices", json!({ "kind": "all" }));
        table(&mut text, "first slices", &first, "startNs endNs depth unfinished process track name");
        table(&mut text, "findings", &rows("findings", json!({})), "sentence");
        table(&mut text, "states", &rows("states", json!({})), "runningNs runnableNs sleepingNs blockedNs track");
        table(&mut text, "logs", &rows("logs", json!({})), "timeNs level tag message");
        table(&mut text, "statistics", &rows("stats", json!({})), "count totalNs selfNs name");
    }
    table(&mut text, "measures", &summary["profile"]["measures"], "name unit sum samples");
    table(&mut text, "functions", &rows("top", json!({})), "self cumulative name source");
    table(&mut text, "heaps", &summary["heaps"], "objects bytes references sampled");
    table(&mut text, "types", &rows("types", json!({})), "count shallowBytes retainedBytes name");
    table(&mut text, "roots", &rows("roots", json!({})), "count kind label");
    let mut leaks = tideroot::query::ask(trace, "leaks", json!({ "limit": 3 })).unwrap_or_default();
    leaks["verdict"].as_str().inspect(|verdict| writeln!(text, "\nverdict: {verdict}").unwrap());
    let leaks = leaks["rows"].take();
    table(&mut text, "leaks", &leaks, "sentence");
    leaks[0]["text"].as_array().into_iter().flatten().for_each(|line| writeln!(text, "    {}", plain(line)).unwrap());
    let references = tideroot::query::ask(trace, "references", json!({})).unwrap_or_default();
    for references in references["tables"].as_array().into_iter().flatten() {
        let title = format!("{} references", plain(&references["kind"]));
        table(&mut text, &title, &references["rows"], "count unique elements type");
    }
    text.trim_start().to_owned()
}

#[test]
fn each_fixture_has_its_golden_answer() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    for path in ["tests/fixtures", "www/examples"].map(|folder| files_in(&root.join(folder))).concat() {
        let answer = match try_open(std::fs::read(&path).unwrap()) {
            Ok(trace) => describe(&trace),
            Err(error) => format!("refused: {error}"),
        };
        let family = path.parent().unwrap().file_name().unwrap();
        let folder = root.join("tests/snapshots").join(family);
        insta::with_settings!({ snapshot_path => folder, prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(path.file_name().unwrap().to_str().unwrap(), answer);
        });
    }
}
