use serde_json::json;
use tideroot::error::ErrorKind;

use super::top;
use crate::perfetto::pftrace_writer::{Field, int, msg, text};
use crate::support::{ask, column, gzip, open, try_open, warnings};

const STRINGS: [&str; 13] = [
    "",
    "wall",
    "microseconds",
    "objects",
    "count",
    "main",
    "hash",
    "alloc(int)",
    "route",
    "/cart",
    "/lib/libc.so.6",
    "alloc",
    "shop.go",
];

fn index(wanted: &str) -> i64 {
    STRINGS.iter().position(|text| *text == wanted).unwrap() as i64
}

fn sample(locations: &[i64], values: [i64; 2], route: Option<&str>) -> Field {
    let label = route.map(|route| msg(3, &[int(1, index("route")), int(2, index(route))]));
    let numbers = locations.iter().map(|&id| int(1, id)).chain(values.map(|value| int(2, value)));
    msg(2, &Vec::from_iter(numbers.chain(label)))
}

/// Location 1 is `main`; 1 << 40 is `hash` inlined into `alloc`; 3 has no name. The strings come last, as Go writes them.
fn profile(samples: &[Field], more: &[Field]) -> Vec<u8> {
    let types = [("wall", "microseconds"), ("objects", "count")]
        .map(|(name, unit)| msg(1, &[int(1, index(name)), int(2, index(unit))]));
    let functions = ["main", "hash", "alloc(int)"]
        .map(|name| msg(5, &[int(1, index(name)), int(2, index(name)), int(4, index("shop.go"))]));
    let line = |name, number| msg(4, &[int(1, index(name)), int(2, number)]);
    let places = [
        msg(4, &[int(1, 1), line("main", 3)]),
        msg(4, &[int(1, 1 << 40), line("hash", 7), line("alloc(int)", 9)]),
        msg(4, &[int(1, 3), int(2, 1), int(3, 0x1234)]),
        msg(3, &[int(1, 1), int(2, 0x1000), int(4, 0x10), int(5, index("/lib/libc.so.6"))]),
    ];
    [&types[..], samples, &functions, &places, more, &STRINGS.map(|string| text(6, string))].concat().concat()
}

fn shop(more: &[Field]) -> Vec<u8> {
    profile(
        &[sample(&[1 << 40, 1], [5, 1], Some("/cart")), sample(&[1], [-2, 4], None), sample(&[3, 1], [1, 0], None)],
        more,
    )
}

#[test]
fn the_last_type_is_the_default_and_inlined_calls_are_frames() {
    let trace = open(gzip(&shop(&[int(99, 1)])));
    assert_eq!(top(&trace, json!({})), ["objects 5 count", "main 4 5", "hash 1 1", "alloc(int) 0 1"]);
    assert_eq!(column(&ask(&trace, "sampleLabels", json!({})), "value"), ["", "/cart"]);
}

#[test]
fn times_become_nanoseconds_and_addresses_name_their_library() {
    let trace = open(shop(&[int(14, index("wall"))]));
    let rows = [
        "wall 4000 nanoseconds",
        "hash 5000 5000",
        "libc.so.6+0x244 1000 1000",
        "alloc(int) 0 5000",
        "main -2000 4000",
    ];
    assert_eq!(top(&trace, json!({})), rows);
    assert!(warnings(&trace, "not-recorded")[0].contains("pprof -proto"));
}

#[test]
fn frames_that_the_file_asks_to_drop_go_with_all_that_they_call() {
    assert_eq!(top(&open(shop(&[int(7, index("alloc"))])), json!({})), ["objects 5 count", "main 5 5"]);
    assert_eq!(top(&open(shop(&[int(7, index("alloc")), int(8, index("alloc"))])), json!({})).len(), 4);
}

#[test]
fn an_empty_profile_says_so_and_a_cut_one_keeps_what_it_can() {
    let trace = open(profile(&[], &[]));
    assert_eq!(top(&trace, json!({})), ["objects 0 count"]);
    assert!(warnings(&trace, "not-recorded")[0].contains("nothing was recorded"));
    let whole = shop(&[]);
    let trace = open(&whole[..whole.len() - 3]);
    assert_eq!((top(&trace, json!({}))[1].as_str(), warnings(&trace, "truncated").len()), ("main 4 5", 1));
    assert_eq!(try_open(&whole[..60]).err().unwrap().kind, ErrorKind::Damaged);
}
