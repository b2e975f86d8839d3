//! Chrome JSON as people and dying processes leave it.

use tideroot::error::ErrorKind;

use crate::slices_as_text::{arguments, open, slices, warnings};
use crate::support::{fixture, try_open};

const A: &str = r#"{"ph":"X","name":"a","ts":10,"dur":5}"#;
const B: &str = r#"{"ph":"X","name":"b","ts":20,"dur":5}"#;
const BOTH: [&str; 2] = ["Thread 0: a 0-5", "Thread 0: b 10-15"];

#[test]
fn every_container_gives_the_same_slices() {
    let files = [
        format!("[{A},{B}]"),
        format!("\u{feff}\r\n[\r\n\t{A} ,\r\n\t{B}\r\n]\r\n"),
        format!(r#"{{"traceEvents":[,{A},,{B},{{}},],}}"#),
        format!(r#"{{"other":[[],"]"],"n":1,"trace\u0045vents" : [{A},{B}],"z":null}}"#),
        format!("{A}\n{B}\n"),
        format!("{{\"version\":1}}\n{A}\n{B}"),
        format!("[{A},{B}"),
        format!("[{A},{B},\n"),
        format!(r#"{{"traceEvents":{{"traceEvents":[{A},{B}],"metadata":{{}}}}}}"#),
        format!(r#"{{"id":1,"result":{{"runs":[{{"traceEvents":[{A}]}},{{"traceEvents":[{B}]}}]}},"ok":true}}"#),
        format!(r#"{{"dir":"C:\runs\","traceEvents":[{A},{B}],"name":"C:\runs\"}}"#),
        format!(r#"{{"other":{{"size":"5" disk"}},"traceEvents":[{A},{B}]}}"#),
        format!(r#"{{"rate":1,5,"traceEvents":[{A},{B}]}}"#),
        format!("[{A}]\n{{\"traceEvents\":[{B}]}}"),
        format!(r#"[{A},{{"dur":5,"ts":20,"n\u0061me":"\u0062","ph" : "\u0058"}}]"#),
    ];
    for file in files {
        let trace = open(&file);
        assert_eq!((slices(&trace), warnings(&trace)), (BOTH.map(String::from).to_vec(), vec![]), "{file}");
    }
}

#[test]
fn a_file_cut_anywhere_keeps_its_whole_events() {
    let file = format!(r#"{{"traceEvents":[{A},{B},{{"ph":"P","args":{{"nodes":[{{"id":1}},{{"id":2}}]}}}}]}}"#);
    let whole_after = |event| file.find(event).unwrap() + A.len();
    for length in whole_after(A)..file.len() {
        let trace = open(&file[..length]);
        assert_eq!(slices(&trace), BOTH[..1 + usize::from(length >= whole_after(B))], "{length}");
        assert!(warnings(&trace).last().unwrap().starts_with("Truncated"), "{length}");
    }
    let expected = "Truncated: The file ends before its JSON does; what came before is kept (at byte 39)";
    assert_eq!(warnings(&open(format!("[{A},{}", &B[..20]))), [expected]);
}

#[test]
fn a_damaged_event_costs_only_itself() {
    let too_deep = format!(r#"{{"ph":"X","args":{}{}}}"#, "[".repeat(300), "]".repeat(300));
    let damaged = [
        r#"{"ph":"X","name":"lost quote,"ts":1}"#,
        r#"{"ph":"X","args":{"lost":"brace"}"#,
        r#"{"ph":"X","args":{"open":["#,
        r#"{"ph":"X","na"#,
        "\0\0\0\0",
        "null",
        &too_deep,
    ];
    for event in damaged {
        let trace = open(format!("[{A},\n{event},\n{B}]"));
        assert_eq!(slices(&trace), BOTH, "{event}");
        assert_eq!(
            warnings(&trace),
            [
                "Skipped: JSON that is damaged, nested over 200 deep or over 64 MiB in one event was skipped (at byte 40)"
            ]
        );
    }
}

#[test]
fn sloppy_strings_are_mended() {
    let trace = open(b"[{\"ph\":\"X\",\"name\":\"\t\xff\\ud800\",\"ts\":0,\"dur\":1,\"args\":{\"a\":\"\n\",},}]");
    assert_eq!(slices(&trace), ["Thread 0: \t\u{fffd}\u{fffd} 0-1"]);
    assert_eq!(arguments(&trace), [r#"{"a":"\u000a"}"#]);
}

#[test]
fn events_without_a_usable_time_are_counted() {
    let trace = open(fixture("chrome/bad-values.json"));
    assert_eq!(slices(&trace), ["Thread 1: a\u{1}z 0-5", "Thread 1: b 10-15"]);
    assert_eq!(warnings(&trace), ["Skipped: Events with no usable time were skipped (at byte 70)"]);
}

#[test]
fn other_json_is_refused_and_named_where_it_is_known() {
    let files = [
        (r#"{"name":"package","version":"1.0.0"}"#, "not a recording"),
        (r#"[{"id":1},{"id":2}]"#, "not a recording"),
        (r#"{"log":{"entries":[]}}"#, "HTTP archive"),
    ];
    for (file, words) in files {
        let error = try_open(file).err().unwrap();
        assert_eq!(error.kind, ErrorKind::UnknownFormat);
        assert!(error.message.contains(words), "{error}");
    }
}

#[test]
fn a_real_trace_reads_the_same_through_the_scanner_and_the_parser() {
    // Chunks of a few bytes end too soon after each event for the scanner.
    let trace = open(fixture("chrome/tsc.json"));
    assert_eq!((slices(&trace).len(), warnings(&trace)), (291, vec![]));
}

#[test]
fn text_around_a_pasted_trace_is_passed_over() {
    let files = [
        (format!("[12:00:01] wrote {{2}} events: {{\"traceEvents\":[{A},{B}]}}\n"), 0),
        (format!("$ cat trace.json\n[\n {A},\n {B}]"), 0),
        (format!("// run 7\n{A}\n{B}\n"), 0),
        (format!("{}[{A},{B}]", "{'loss': 0.9} {\"step\": 1}\n".repeat(100)), 0),
        (format!("{}[{A},{B}]", "[info] the \"ph\" is 7\n".repeat(4000)), 0),
        (format!("{{\"level\":3}}\nready\n{{\"traceEvents\":[{A},{B}]}}"), 0),
        (format!("```json\n[{A},{B}]\n```\n"), 1),
    ];
    for (file, warning_count) in files {
        let trace = open(&file);
        assert_eq!(
            (slices(&trace), warnings(&trace).len()),
            (BOTH.map(String::from).to_vec(), warning_count),
            "{file}"
        );
    }
    let refusal = try_open("a log with {\"level\": 3} in it").err().unwrap();
    assert_eq!((refusal.kind, refusal.format), (ErrorKind::UnknownFormat, None));
}

#[test]
fn a_stray_bracket_does_not_end_the_events() {
    for file in [format!("[{A}],{B}"), format!("{{\"traceEvents\":[{A},]\n{B}]}}")] {
        let trace = open(&file);
        assert_eq!(slices(&trace), BOTH, "{file}");
        assert!(warnings(&trace)[0].contains("damaged"), "{file}");
    }
}
