//! Weights, symbols and heapprofd.

use std::rc::Rc;

use serde_json::json;
use tideroot::trace::Trace;

use crate::perfetto::pftrace_writer::*;
use crate::support::{ask, open, open_all, warnings};

/// `name self cumulative` for each function.
fn top(trace: &Rc<Trace>, measure: &str) -> Vec<String> {
    let answer = ask(trace, "top", json!({ "measure": measure }));
    let line = |row: &serde_json::Value| {
        format!(
            "{} {} {}",
            row["name"].as_str().unwrap(),
            row["self"].as_f64().unwrap(),
            row["cumulative"].as_f64().unwrap()
        )
    };
    answer["rows"].as_array().unwrap().iter().map(line).collect()
}

/// In these tables of strings, frames, stacks and mappings: stack 1 is `shop::run`, and in stack 2 that calls an address.
fn tables([functions, paths, builds]: [u64; 3], [frames, stacks, mappings]: [u64; 3]) -> Field {
    [
        entry(functions, 1, "_ZN4shop3runEv"),
        entry(paths, 2, "libshop.so"),
        msg(builds, &[int(1, 3), text(2, [0xab, 0x12])]),
        msg(mappings, &[int(1, 1), int(2, 3), int(7, 2)]),
        msg(frames, &[int(1, 1), int(2, 1), int(3, 1)]),
        msg(frames, &[int(1, 2), int(3, 1), int(4, 0x40)]),
        msg(stacks, &[int(1, 1), int(2, 1)]),
        msg(stacks, &[int(1, 2), packed(2, &[1, 2])]),
    ]
    .concat()
}

fn interned() -> Field {
    packet(&[msg(12, &[tables([5, 17, 16], [6, 7, 19])])])
}

fn symbols(path: &str, build_id: &str) -> Field {
    let lines = ["grow", "_ZN4shop6decodeEi"].map(|name| msg(2, &[text(1, name)])).concat();
    msg(1, &[msg(61, &[text(1, path), text(2, build_id), msg(3, &[int(1, 0x40), lines])])])
}

#[test]
fn symbols_apply_from_any_file_and_only_to_their_own_build() {
    let every_millisecond = packet(&[msg(59, &[msg(12, &[msg(1, &[int(2, 1000)])])])]);
    let sample = |time| packet(&[int(8, time), msg(66, &[int(2, 7), int(3, 7), int(4, 2)])]);
    let recording = [every_millisecond, interned(), sample(0), sample(5_000_000)].concat();
    assert_eq!(top(&open(&recording), "cpu"), ["libshop.so+0x40 2000000 2000000", "shop::run 0 2000000"]);
    for own in [symbols("/moved/renamed.so", "AB-12"), symbols(&("/lib".repeat(20_000) + "/libshop.so"), "")] {
        let trace = open_all(&[&own, &recording]);
        assert_eq!(top(&trace, "samples"), ["grow 2 2", "shop::decode 0 2", "shop::run 0 2"]);
        assert!(!trace.files[0].is_recording() && trace.files[1].is_recording());
    }
    assert_eq!(top(&open_all(&[&recording, &symbols("/libshop.so", "ffff")]), "samples")[0], "libshop.so+0x40 2 2");
}

/// Each sample is a stack, and the bytes allocated and freed so far.
fn samples(heap: &str, samples: &[(i64, i64, i64)]) -> Field {
    let samples =
        samples.iter().map(|&(stack, allocated, freed)| msg(2, &[int(1, stack), int(2, allocated), int(3, freed)]));
    packet(&[msg(37, &[msg(5, &[int(1, 7), text(11, heap), samples.flatten().collect()]), int(6, 1)])])
}

fn end_of_dump() -> Field {
    packet(&[msg(37, &[])])
}

pub fn sample() -> Field {
    let first = [samples("libc.malloc", &[(1, 100, 100), (2, 50, 10)]), interned(), end_of_dump()].concat();
    [first, samples("libc.malloc", &[(2, 80, 20)]), end_of_dump()].concat()
}

#[test]
fn heap_samples_are_running_totals_whose_stacks_come_later() {
    let whole = sample();
    let trace = open(&whole);
    assert_eq!(top(&trace, "inuse_space"), ["libshop.so+0x40 60 60", "shop::run 0 60"]);
    assert_eq!(top(&trace, "alloc_space"), ["shop::run 100 180", "libshop.so+0x40 80 80"]);
    assert_eq!(trace.warnings.iter().count(), 0);

    let cut = open([whole, samples("libc.malloc", &[(2, 999, 0)])].concat());
    assert_eq!((top(&cut, "inuse_space"), warnings(&cut, "truncated").len()), (top(&trace, "inuse_space"), 1));
}

#[test]
fn java_allocations_are_not_added_to_native_ones() {
    let dump = [samples("libc.malloc", &[(1, 5, 0)]), samples("com.android.art", &[(1, 70, 0)]), end_of_dump()];
    let trace = open([interned(), dump.concat()].concat());
    assert_eq!([top(&trace, "alloc_space"), top(&trace, "java_alloc_space")], [["shop::run 5 5"], ["shop::run 70 70"]]);
}

#[test]
fn android_10_keeps_its_tables_in_the_dump_and_trouble_is_reported() {
    let overran = msg(5, &[int(1, 7), int(7, 1)]);
    let trace = open([samples("", &[(1, 8, 0)]), packet(&[msg(37, &[tables([1; 3], [2, 3, 4]), overran])])].concat());
    assert_eq!(top(&trace, "inuse_space"), ["shop::run 8 8"]);
    assert!(warnings(&trace, "lost-events")[0].contains("buffer overflowed"));
}
