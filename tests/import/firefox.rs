//! The Firefox Profiler's formats.

use serde_json::{Value, json};

use crate::slices_as_text::{arguments, open, slices, top, tracks, warnings};
use crate::support::{fixture, open_all};

#[test]
fn samples_have_weights_and_cpu_time_and_markers_pair_by_name() {
    let trace = open(fixture("firefox/processed.json"));
    let samples = top(&trace, json!({ "measure": "samples" }));
    assert_eq!(samples, ["samples 7", "libc.so+0x10 5 5", "app+0x10 1 1", "main 0 6"]);
    assert_eq!(top(&trace, json!({ "measure": "cpu" }))[..2], ["cpu 1000000", "app+0x10 900000 900000"]);
    assert_eq!(slices(&trace)[..3], ["main: Read 6000-6000", "main: Load 0-5000", "main: Read 1000-2000"]);
    assert!(arguments(&trace).contains(&r#"{"type":"File","path":"a.txt"}"#.to_owned()));
    assert_eq!(warnings(&trace), [""; 0]);
}

#[test]
fn where_threads_wait_the_first_row_is_what_ran() {
    let mut file: Value = serde_json::from_slice(&fixture("firefox/processed.json")).unwrap();
    assert_eq!(top(&open(file.to_string()), json!({}))[..2], ["cpu 1000000", "app+0x10 900000 900000"]);
    // Busy throughout, and with no CPU time recorded.
    for used in [5000, 0] {
        file["threads"][0]["samples"]["threadCPUDelta"].as_array_mut().unwrap().fill(json!(used));
        assert_eq!(top(&open(file.to_string()), json!({}))[0], "samples 7");
    }
}

#[test]
fn older_versions_keep_their_tables_in_each_thread() {
    let mut file: Value = serde_json::from_slice(&fixture("firefox/processed.json")).unwrap();
    let mut tables = file.as_object_mut().unwrap().remove("shared").unwrap();
    tables["stackTable"] = json!({ "frame": [0, 1, 2], "prefix": [null, 0, 0] });
    tables["frameTable"].as_object_mut().unwrap().remove("lib");
    (tables["funcTable"]["resource"], tables["resourceTable"]) = (json!([-1, 1, 0]), json!({ "lib": [1, 0] }));
    file["threads"][0].as_object_mut().unwrap().append(tables.as_object_mut().unwrap());
    assert_eq!(top(&open(file.to_string()), json!({})), top(&open(fixture("firefox/processed.json")), json!({})));
}

#[test]
fn samplys_symbols_name_their_own_library_in_either_order() {
    let (profile, symbols) = (fixture("firefox/processed.json"), fixture("firefox/processed.syms.json"));
    for files in [[&profile[..], &symbols], [&symbols, &profile]] {
        assert_eq!(top(&open_all(&files), json!({ "measure": "samples" }))[1..3], ["libc.so+0x10 5 5", "decode 1 1"]);
    }
}

#[test]
fn a_child_process_of_gecko_has_its_own_start_and_libraries() {
    let trace = open(fixture("firefox/gecko.json"));
    assert_eq!(tracks(&trace), ["Parent (pid 1) / Parent", "Tab (pid 2) / Tab", "Tab (pid 2) / Tab samples"]);
    assert_eq!(slices(&trace)[1..3], ["Tab: checkout 11000-13000", "Tab samples: price 11000-13000"]);
    assert_eq!(top(&trace, json!({ "measure": "cpu" })), ["cpu 700", "libxul.so+0x10 700 700", "price 0 700"]);
}
