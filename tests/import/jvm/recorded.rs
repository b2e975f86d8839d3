//! Recordings of OpenJDK 17 with planted leaks. Sizes are those of `jcmd GC.class_histogram`, retained sizes Eclipse
//! MAT's, and times those of `jfr print`.

use serde_json::json;

use crate::jvm::{chain, tally};
use crate::support::{ask, column, fixture, open, open_all};

#[test]
fn a_pair_of_dumps_shows_what_was_planted() {
    let trace = open_all(&[&fixture("jvm/jdk17-before.hprof.gz"), &fixture("jvm/jdk17-after.hprof.gz")]);
    let first = &ask(&trace, "leaks", json!({}))["rows"][0];
    assert_eq!((&first["type"], &first["countDelta"]), (&json!("Leaks$InList"), &json!(20)));

    let sizes = ["Leaks$AllTypes", "Leaks$Node", "java.lang.Thread"].map(|name| tally(&trace, name));
    assert_eq!(sizes.map(|(count, bytes)| bytes / count), [72, 24, 368]);
    assert_eq!(column(&ask(&trace, "objects", json!({ "type": "Leaks$Diamond" })), "retainedBytes"), [200_104]);

    assert_eq!(chain(&trace, "Leaks$InHuge"), ["classes of the application", "Leaks.HUGE", "[999999]"]);
    assert_eq!(chain(&trace, "Leaks$OnStack"), ["stack of thread stack-holder"]);
    let local = chain(&trace, "Leaks$InLocal");
    assert!(
        local.len() == 2 && local[0] == "thread local-holder" && local[1].starts_with("threadLocals["),
        "{local:?}"
    );
    assert_eq!(ask(&trace, "chain", json!({ "type": "Leaks$SoftOnly" }))["reason"], "weak");

    let tables = ask(&trace, "references", json!({}))["tables"].clone();
    let token = tables[0]["rows"].as_array().unwrap().iter().find(|row| row["type"] == "Leaks$Token").unwrap();
    assert_eq!((&token["count"], &token["unique"]), (&json!(5), &json!(2)));
    assert_eq!((&tables[1]["kind"], &tables[1]["entries"]), (&json!("local"), &json!(12)));
}

#[test]
fn a_flight_recording_shows_what_was_planted() {
    let trace = open(fixture("jvm/jdk17-leaks.jfr.gz"));
    let stats = ask(&trace, "stats", json!({ "name": "demo." }));
    assert_eq!(column(&stats, "totalNs"), [2_319_083_855_u64, 1_882_035_030]);
    let pauses = ask(&trace, "stats", json!({ "kind": "runtime", "track": "GC pauses", "name": "GC Pause" }));
    assert_eq!(column(&pauses, "totalNs"), [166_932_031]);

    let ring = ask(&trace, "chain", json!({ "object": "0xffd98860" }));
    assert_eq!((&ring["staticField"], &ring["object"]["length"]), (&json!("Leaks.RING"), &json!(200_006)));
    assert_eq!(ring["allocation"]["stack"], json!(["Leaks.plant", "Leaks.main"]));
    assert_eq!(trace.warnings.iter().count(), 0);
}

#[test]
fn a_flight_recording_numbers_its_tracks_as_stored_links_do() {
    let trace = open(fixture("jvm/jdk17-leaks.jfr.gz"));
    let numbers: Vec<_> = trace.timeline.display_order().into_iter().map(|track| track.0).collect();
    // 17 and 30 were the samples in native code.
    let threads = [22, 16, 33, 32, 31, 1, 20, 21, 15, 14, 13, 9, 18, 8, 19, 29];
    assert_eq!(numbers[5..5 + threads.len()], threads);
}
