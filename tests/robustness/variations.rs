//! Text files as editors, shells and other programs save them again.

use serde_json::Value;

use crate::checker::{assert_same, examine, in_chunks};
use crate::packing::utf16;
use crate::support::{fixture, try_open};

const JSON: [&str; 4] =
    ["chrome/every-phase.json", "chrome/flows.json", "chrome/sort-and-colour.json", "v8/negative-delta.cpuprofile"];
const SNAPSHOT: &str = "v8/small.heapsnapshot";
const LOGS: [&str; 5] = [
    "jvm/dalvik-brief.txt",
    "jvm/debug-four-tables.txt",
    "jvm/threadtime-interleaved.txt",
    "jvm/tombstone.txt",
    "jvm/mapping.txt",
];

fn text_of(path: &str) -> String {
    String::from_utf8(fixture(path)).unwrap()
}

/// Warnings give offsets, exports and searches quote arguments as written, and labels and functions are numbered as they
/// come.
fn assert_read_alike(clean: &str, varied: &[u8]) {
    // A mapping shows only in the names of a dump.
    let dump = fixture("jvm/synthetic.hprof");
    let read = |bytes: &[u8]| {
        let files: &[&[u8]] = if clean.contains(" -> ") { &[bytes, &dump] } else { &[bytes] };
        let mut answers = examine(files, in_chunks(61)).unwrap();
        for warning in answers[0].value.as_mut().unwrap()["warnings"].as_array_mut().unwrap() {
            warning["message"].take();
        }
        let numbered = ["export", "search", "view", "labels", "calls", "lines", "profileFlame", "profileExport"];
        answers.retain(|answer| !numbered.contains(&answer.command));
        for top in answers.iter_mut().filter(|answer| answer.command == "top").flat_map(|top| &mut top.value) {
            top["rows"].as_array_mut().unwrap().iter_mut().for_each(|row| _ = row["key"].take());
        }
        Ok(answers)
    };
    assert_same(&read(clean.as_bytes()), &read(varied));
}

#[test]
fn encodings_and_line_ends_change_nothing() {
    for path in JSON.into_iter().chain(LOGS).chain([SNAPSHOT]) {
        let clean = text_of(path).replace("java.lang.String", "größe.字符串😀").replace("main", "größe字😀");
        let crlf = clean.replace('\n', "\r\n");
        for varied in [
            format!("\u{feff}{clean}").into_bytes(),
            format!("\n\n{clean}\n \n").into_bytes(),
            clean.trim_end().into(),
            utf16(&crlf, u16::to_le_bytes),
            utf16(&clean, u16::to_be_bytes),
            crlf.into_bytes(),
        ] {
            println!("{path}: {:?}", &varied[..8]);
            assert_read_alike(&clean, &varied);
        }
    }
}

struct Style {
    space: &'static str,
    reverses_keys: bool,
    escapes_all: bool,
}

fn written(value: &Value, style: &Style, keeps_order: bool) -> String {
    let space = style.space;
    let list = |items: Vec<String>| format!("{space}{}{space}", items.join(&format!("{space},{space}")));
    match value {
        Value::String(text) if style.escapes_all => {
            format!("\"{}\"", text.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect::<String>())
        }
        Value::Array(items) => {
            format!("[{}]", list(items.iter().map(|item| written(item, style, keeps_order)).collect()))
        }
        Value::Object(members) => {
            // Arguments are shown in the order of the file.
            let member = |(key, value): (&String, &Value)| {
                let value = written(value, style, keeps_order || key == "args");
                format!("{}{space}:{space}{value}", Value::from(key.as_str()))
            };
            let mut members: Vec<_> = members.iter().map(member).collect();
            if style.reverses_keys && !keeps_order {
                members.reverse();
            }
            format!("{{{}}}", list(members))
        }
        _ => value.to_string(),
    }
}

#[test]
fn indentation_key_order_and_escapes_change_nothing() {
    for path in JSON {
        let value: Value = serde_json::from_str(&text_of(path).replace("main", "größe字😀")).unwrap();
        let plain = Style { space: "", reverses_keys: false, escapes_all: false };
        let clean = written(&value, &plain, false);
        for style in [
            Style { space: "\r\n\t ", ..plain },
            Style { reverses_keys: true, ..plain },
            Style { escapes_all: true, ..plain },
        ] {
            let varied = written(&value, &style, false);
            println!("{path}: {varied:.60}");
            assert_read_alike(&clean, varied.as_bytes());
        }
    }
}

/// Its arrays are far too large to keep until it is known how to read them.
#[test]
fn a_snapshot_takes_any_style_but_is_refused_in_another_order() {
    let value: Value = serde_json::from_str(&text_of(SNAPSHOT)).unwrap();
    let style = Style { space: "\r\n\t ", reverses_keys: true, escapes_all: false };
    let in_order = |keys: [&str; 5]| {
        format!("{{{}}}", keys.map(|key| format!("\"{key}\" : {}", written(&value[key], &style, false))).join(","))
    };
    assert_read_alike(&text_of(SNAPSHOT), in_order(["snapshot", "nodes", "edges", "locations", "strings"]).as_bytes());
    for keys in [
        ["edges", "locations", "nodes", "snapshot", "strings"],
        ["snapshot", "edges", "nodes", "locations", "strings"],
        ["strings", "snapshot", "nodes", "edges", "locations"],
    ] {
        assert!(try_open(in_order(keys)).err().unwrap().message.contains("not in V8's order"));
    }
}

#[test]
fn ids_may_be_written_as_floats() {
    let clean = text_of("chrome/every-phase.json");
    let ids = [r#""pid":1"#, r#""tid":1"#, r#""id":2"#, r#""sf":2"#, r#""parent":1"#];
    let varied = ids.iter().fold(clean.clone(), |text, id| {
        assert!(text.contains(id), "{id}");
        text.replace(id, &format!("{id}.0"))
    });
    // One event keeps its integer, and must stay on its thread.
    assert_read_alike(&clean, varied.replacen(r#""tid":1.0"#, r#""tid":1"#, 3).as_bytes());
}

#[test]
fn colours_and_nuls_in_a_log_change_nothing() {
    for path in &LOGS[..4] {
        let clean = text_of(path);
        for (before, after) in [("\x1b[38;5;196m", "\x1b[0m\n"), ("", "\n\0\0")] {
            let varied: Vec<_> = clean.lines().flat_map(|line| [before, line, after]).collect();
            assert_read_alike(&clean, varied.concat().as_bytes());
        }
    }
}
