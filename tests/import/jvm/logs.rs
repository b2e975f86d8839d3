//! Reference tables in logs.

use serde_json::{Value, json};
use tideroot::error::ErrorKind;

use crate::jvm::assert_same_in_any_chunks;
use crate::support::{ask, fixture, open, try_open, warnings};

const TABLE: &str = "JNI ERROR (app bug): global reference table overflow (max=12)global reference table dump:
  Last 2 entries (of 12):
    11: 0x12c85a30 java.lang.String \"3 of byte[]\"
    10: 0x12f93d18 double[] (2 elements)
  Summary:
        1 of java.lang.String
        7 of double[] (2 elements) (2 unique instances)
        4 of app.Player$1 (4 unique instances)";

fn tables(log: impl AsRef<[u8]>) -> Value {
    ask(&open(log), "references", json!({}))["tables"].clone()
}

/// Each table's kind, and each of its rows' count and unique instances.
fn outline(log: impl AsRef<[u8]>) -> Value {
    let rows = |table: &Value| {
        table["rows"].as_array().unwrap().iter().map(|row| json!([row["count"], row["unique"]])).collect::<Value>()
    };
    tables(log).as_array().unwrap().iter().map(|table| json!([table["kind"], rows(table)])).collect()
}

#[test]
fn a_table_is_ranked_with_its_limit_and_newest_entries() {
    let table = &tables(TABLE)[0];
    assert_eq!(outline(TABLE), json!([["global", [[7, 2], [4, 4], [1, 1]]]]));
    assert_eq!((&table["rows"][0]["type"], &table["rows"][0]["elements"]), (&json!("double[]"), &json!(2)));
    assert_eq!(
        (&table["overflowedAt"], &table["newest"][1]),
        (&json!(12), &json!("10: 0x12f93d18 double[] (2 elements)"))
    );
}

#[test]
fn no_prefix_changes_it_even_among_the_lines_of_others() {
    for prefix in [
        "01-25 15:45:48.11#  1886  2135 F app: java_vm_ext.cc:702] ",
        "F/art     ( 1886): ",
        "A/art: ",
        "2024-01-25 15:45:48.11# 1886-2135/com.example.app A/DEBUG: ",
        "01-25 15:45:48.11#: W/dalvikvm(1886): ",
        "2024-01-25 15:45:48.11#  1886-2135  app   com.example.app   A  ",
        "[2024-01-25T15:45:48.11#Z] > ",
    ] {
        let other = "01-25 15:45:48.114   612   700 I Wifi: 1 of scans";
        let line = |(index, line): (usize, &str)| {
            format!("{}{}\r\n{other}\n", prefix.replace('#', &index.to_string()), line.trim())
        };
        assert_eq!(tables(TABLE.lines().enumerate().map(line).collect::<String>()), tables(TABLE), "{prefix}");
    }
}

#[test]
fn the_fullest_copy_is_kept_however_deep_in_the_log() {
    let (noise, long_line) = ("I/Choreographer: Skipped 31 frames!\n".repeat(3000), "x".repeat(40_000));
    let cut = &TABLE[..TABLE.len() - 24];
    assert_eq!(tables(format!("{noise}{cut}\n{long_line}\n{TABLE}\n{cut}")), tables(TABLE));
    assert_same_in_any_chunks(format!("{long_line}\n{TABLE}").as_bytes(), &["summary", "references"]);
    assert_eq!(try_open(noise).err().unwrap().kind, ErrorKind::UnknownFormat);
}

#[test]
fn what_a_paste_lacks_is_said() {
    let trace = open(&TABLE[TABLE.find("Last").unwrap()..TABLE.len() - 24]);
    assert_eq!(warnings(&trace, "truncated"), ["The log is cut: a table's rows cover 8 of its 12 entries (at byte 0)"]);
    assert_eq!(warnings(&trace, "assumed").len(), 1);
}

#[test]
fn each_runtimes_wording_is_read() {
    let overflow = json!([["global", [[25721, 356], [25258, 2], [200, 200], [20, 17], [1, 1]]]]);
    let four = json!([["local", [[2, 2]]], ["monitors", []], ["global", [[12, 12]]], ["weak global", [[1, 1]]]]);
    for (name, expected) in [
        ("threadtime-interleaved", overflow.clone()),
        ("tombstone", overflow),
        ("crash-buffer-truncated", json!([["global", [[25721, 356], [25258, 2]]]])),
        ("android7-unsorted-crlf", json!([["local", [[508, 508], [2, 2], [1, 1]]]])),
        ("dalvik-brief", json!([["global", [[51190, 90], [6, 6], [4, 4]]]])),
        ("debug-four-tables", four),
    ] {
        assert_eq!(outline(fixture(&format!("jvm/{name}.txt"))), expected, "{name}");
    }
    let entry = tables(fixture("jvm/debug-four-tables.txt"))[0]["newest"][0].clone();
    assert!(
        entry
            .as_str()
            .unwrap()
            .ends_with("Referent allocated at:\n    java.lang.String java.lang.String.substring(int, int):2068")
    );
}

#[test]
fn android_studios_copy_and_export_give_the_same_table() {
    let lines: Vec<_> = TABLE.lines().collect();
    let messages = [lines[..6].join("\n"), lines[6..].join("\n")];
    for indent in ["", "          "] {
        let header = "2024-03-05 10:11:12.345  43-50  art  com.example  A  ";
        let copied =
            messages.each_ref().map(|text| format!("{header}{}\n", text.replace('\n', &format!("\n{indent}"))));
        assert_eq!(tables(copied.concat()), tables(TABLE));
    }
    let entry = |tid, message: &str| json!({ "header": { "tid": tid }, "message": message });
    let entries = [entry(50, &messages[0]), entry(51, "9 of byte[] (9 unique instances)"), entry(50, &messages[1])];
    let export = format!(r#"{{"metadata":{{"filter":""}},"logcatMessages":{}}}"#, json!(entries));
    assert_eq!(tables(&export), tables(TABLE));
    assert_same_in_any_chunks(export.as_bytes(), &["references"]);
}
