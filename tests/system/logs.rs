//! Android's log, and the question about logs.

use serde_json::{Value, json};

use crate::pftrace_writer::*;
use crate::support::{ask, column, open};
use crate::tracks_as_text::assert_fixture;

fn sample() -> Field {
    let line = |time: i64, tid, priority, tag: &str, rest: Field| {
        msg(
            1,
            &[int(2, 7), int(3, tid), int(5, 5_000_000_000 + time * 1_000_000), text(6, tag), int(7, priority), rest],
        )
    };
    let lines = [
        line(9, 8, 6, "Net", text(8, "Timeout after 5 s\n\tat Client.get\n")),
        line(2, 7, 3, "Cache", text(8, "miss")),
        line(
            4,
            7,
            0,
            "am_pss",
            [msg(9, &[text(1, "Pid"), int(2, 7)]), msg(9, &[text(1, "Name"), text(4, "game")])].concat(),
        ),
        line(7, 7, 5, "Cache", text(8, "network is slow")),
    ];
    [snapshot(&[(6, 0), (1, 5_000_000_000)]), game(), slice(2, "load", 0, 10_000_000), packet(&[msg(39, &lines)])]
        .concat()
}

#[test]
fn lines_are_on_the_traces_clock_in_order_and_with_their_threads() {
    assert_fixture("perfetto/log.pftrace", &sample());
    let all = ask(&open(sample()), "logs", json!({}));
    assert_eq!(column(&all, "timeNs"), [2_000_000, 4_000_000, 7_000_000, 9_000_000]);
    assert_eq!(column(&all, "level"), ["debug", "info", "warn", "error"]);
    assert_eq!(
        column(&all, "message"),
        ["miss", "Pid=7 Name=game", "network is slow", "Timeout after 5 s\n\tat Client.get"]
    );
    assert_eq!(column(&all, "track"), [json!("main"), json!("main"), json!("main"), Value::Null]);
}

#[test]
fn filters_and_the_range_combine() {
    let trace = open(sample());
    let listed = |options| column(&ask(&trace, "logs", options), "index");
    assert_eq!(listed(json!({ "level": "warn" })), [2, 3]);
    assert_eq!(listed(json!({ "text": "NET" })), [2, 3]);
    assert_eq!(listed(json!({ "tag": "net" })), [3]);
    assert_eq!(listed(json!({ "tid": 7, "fromNs": 4_000_000, "toNs": 9_000_000, "offset": 1 })), [2]);
    assert_eq!(listed(json!({ "tag": "Cache", "toNs": 7_000_000 })), [0]);
}
