//! Several writers, clocks and machines in one trace.

use crate::perfetto::pftrace_writer::*;
use crate::support::{open, open_all};
use crate::tracks_as_text::{all_warnings, tracks};

const REALTIME: i64 = 1;
const MONOTONIC: i64 = 3;
const BOOTTIME: i64 = 6;
const NOW_NS: i64 = 1_800_000_000_000_000_000;

#[test]
fn marks_pair_apart_from_track_events_if_the_thread_says_so_before_or_after_them() {
    let thread = track(2, &[msg(4, &[int(1, 7), int(2, 7), text(5, "main")]), int(9, 1)]);
    let marks = bundle(0, &[mark(10, 7, "B|7|inflate"), mark(90, 7, "E|7")]);
    let task = slice(2, "task", 0, 20);
    for packets in [[&thread[..], &marks, &task], [&marks, &thread, &task], [&task, &marks, &thread]] {
        let expected = ["main (pid 7) | main: task 0-20", "main (pid 7) | main atrace: inflate 10-90"];
        assert_eq!(tracks(&open(packets.concat())), expected);
    }
}

#[test]
fn an_event_without_a_track_is_on_the_thread_that_its_writer_described() {
    let describe =
        |writer| packet(&[int(10, writer), msg(60, &[int(1, writer), msg(4, &[int(1, 7), int(2, writer)])])]);
    let event = |writer, time, kind| packet(&[int(10, writer), int(8, time), msg(11, &[int(9, kind), text(23, "a")])]);
    let events = [event(8, 0, BEGIN), event(9, 2, BEGIN), event(8, 5, END), event(9, 9, END)].concat();
    let trace = open([describe(8), describe(9), events].concat());
    assert_eq!(tracks(&trace), ["Process 7 | Thread 8: a 0-5", "Process 7 | Thread 9: a 2-9"]);
}

#[test]
fn the_kernels_own_clock_is_tied_to_boot_time_by_its_bundles() {
    let first = bundle(0, &[mark(110, 7, "B|7|paint"), int(5, 3), int(6, 100), int(7, 5000)]);
    let second = bundle(1, &[mark(130, 7, "E|7"), int(5, 3)]);
    let trace = open([game(), slice(2, "frame", 5000, 5050), first, second].concat());
    assert_eq!(tracks(&trace), ["game (pid 7) | main: frame 0-50, paint 10-30"]);
    assert_eq!(all_warnings(&trace), [""; 0]);
}

#[test]
fn a_second_machine_is_placed_by_its_exchanges_with_the_host_or_else_by_the_wall_clock() {
    let remote = |fields: &[Field]| packet(&[int(10, 2), int(98, 5), fields.concat()]);
    let clock = |id, time| msg(1, &[int(1, id), int(2, time)]);
    // The guest is 4,000 behind, and a message takes 10 each way.
    let exchange = |time| msg(1, &[msg(2, &[clock(BOOTTIME, time)]), msg(3, &[clock(BOOTTIME, time + 4010)])]);
    let own_clocks = |wall| remote(&[msg(6, &[clock(BOOTTIME, 1000), clock(MONOTONIC, 700), clock(REALTIME, wall)])]);
    let synchronised = [own_clocks(0), remote(&[msg(107, &[exchange(900), exchange(920)])])].concat();
    for ties in [synchronised, own_clocks(NOW_NS)] {
        let host = [snapshot(&[(BOOTTIME, 5000), (REALTIME, NOW_NS)]), game(), slice(2, "frame", 5000, 5050)].concat();
        let thread = remote(&[msg(60, &[int(1, 9), msg(4, &[int(1, 7), int(2, 7)])])]);
        let instant =
            remote(&[int(8, 720), int(58, MONOTONIC), msg(11, &[int(9, INSTANT), int(11, 9), text(23, "x")])]);
        let trace = open([host, ties, thread, instant].concat());
        assert_eq!(tracks(&trace)[1], "Process 7 on machine 5 | Thread 7: x @20");
        assert_eq!((all_warnings(&trace).len(), trace.files[0].wall_clock_ns), (0, Some(NOW_NS - 5000)));
    }
}

#[test]
fn files_on_the_boot_clock_share_it_whether_or_not_each_has_a_snapshot() {
    let system = [snapshot(&[(BOOTTIME, 0), (REALTIME, NOW_NS)]), game(), slice(2, "boot", 100, 900)].concat();
    let instant = packet(&[int(8, 1000), int(58, BOOTTIME), msg(11, &[int(9, INSTANT), int(11, 2), text(23, "x")])]);
    let trace = open_all(&[&[game(), instant].concat(), &system]);
    assert_eq!(trace.files[0].extent.unwrap().from, 900);
}
