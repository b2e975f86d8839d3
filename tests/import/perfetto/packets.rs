//! Packets: framing, compression, sequences, clocks and damage.

use proptest::prelude::*;
use serde_json::json;
use tideroot::base::memory::peak_bytes;
use tideroot::base::steps::Progress;
use tideroot::error::ErrorKind;
use tideroot::import::{LoadOptions, Loader};
use tideroot::source::Memory;
use tideroot::timeline::Drawable;

use super::{android, heap_graphs, profiles, track_events};
use crate::perfetto::pftrace_writer::*;
use crate::support::{ask, open, seeded, try_open, try_open_with, warnings};
use crate::tracks_as_text::{all_warnings, assert_fixture, damaged, outcome, tracks};
use crate::workloads;

const A_AND_B: [&str; 1] = ["game (pid 7) | main: a 0-5, b 10-15"];

fn a() -> Field {
    [game(), slice(2, "a", 10, 15)].concat()
}

fn b() -> Field {
    slice(2, "b", 20, 25)
}

#[test]
fn compressed_packets_share_state_with_those_around_them() {
    let zstd = ruzstd::encoding::compress_to_vec(&b()[..], ruzstd::encoding::CompressionLevel::Fastest);
    for packed in [text(50, zlib(&b())), text(133, zstd)] {
        assert_eq!(outcome(&[a(), msg(1, &[packed])].concat(), 3).unwrap(), A_AND_B);
    }
    assert_eq!(tracks(&open([msg(1, &[text(50, zlib(&a()))]), b()].concat())), A_AND_B);
}

#[test]
fn a_damaged_compressed_packet_gives_what_it_can() {
    let packed = zlib(&a());
    let trace = open([msg(1, &[text(50, &packed[..packed.len() - 2])]), b()].concat());
    assert_eq!(tracks(&trace), A_AND_B);
    assert!(warnings(&trace, "skipped")[0].starts_with("Compressed packets are damaged"));
}

#[test]
fn a_cut_packet_is_reported_with_its_offset() {
    let whole = [a(), b()].concat();
    let trace = open([&whole[..], &b()[..9]].concat());
    assert_eq!(tracks(&trace), A_AND_B);
    assert!(warnings(&trace, "truncated")[0].ends_with(&format!("(at byte {})", whole.len())));
    assert_eq!(try_open(&game()[..6]).err().unwrap().kind, ErrorKind::Damaged);
}

#[test]
fn reading_resumes_after_garbage_and_after_a_false_length() {
    for garbage in [&b"\xff\x00garbage\n\x03abc"[..], b"\x0a\xff\xff\x03", b"\x0a\xff\xff\xff\xff\xff\x7f"] {
        let trace = open([a(), garbage.into(), b()].concat());
        assert_eq!(tracks(&trace), A_AND_B);
        assert_eq!(
            all_warnings(&trace),
            [format!("skipped: Damaged stretches of the file were skipped (at byte {})", a().len())]
        );
    }
}

#[test]
fn unread_data_is_a_fact_and_a_warning_only_if_nothing_else_is_there() {
    let others =
        [packet(&[text(999, "?")]), packet(&[text(998, "?")]), packet(&[text(84, "")]), packet(&[text(88, "")])];
    let trace = open([a(), others.concat(), b()].concat());
    assert_eq!(tracks(&trace), A_AND_B);
    let kinds = "packets of an unknown kind; statsd atoms; network packets";
    assert_eq!((&trace.files[0].facts[..], all_warnings(&trace).len()), (&[("Not shown".into(), kinds.into())][..], 0));
    assert!(warnings(&open(others.concat()), "unsupported")[0].ends_with(kinds));
}

/// Clears the state, and sets thread 2 as the default, a clock in microsecond deltas from `now_us`, and one name.
fn fresh_state(now_us: i64, name: &str) -> Field {
    let deltas = msg(1, &[int(1, 64), int(2, now_us), int(3, 1), int(4, 1000)]);
    packet(&[
        int(13, 1),
        msg(59, &[int(58, 64), msg(11, &[int(11, 2)])]),
        msg(12, &[entry(2, 1, name)]),
        msg(6, &[msg(1, &[int(1, 6), int(2, now_us * 1000)]), deltas]),
    ])
}

fn interned_slice(gap_us: i64, length_us: i64) -> Field {
    let edge = |delta, event: &[Field]| packet(&[int(13, 2), int(8, delta), msg(11, event)]);
    [edge(gap_us, &[int(9, BEGIN), int(10, 1)]), edge(length_us, &[int(9, END)])].concat()
}

fn incremental() -> Field {
    let after_loss = [packet(&[int(42, 1)]), interned_slice(1, 1)].concat();
    let first = [fresh_state(100, "a"), interned_slice(0, 2), interned_slice(1, 2)].concat();
    [game(), first, after_loss, fresh_state(200, "b"), interned_slice(0, 7)].concat()
}

#[test]
fn ids_and_deltas_start_afresh_when_state_is_cleared_and_are_not_trusted_after_a_loss() {
    let trace = open(incremental());
    assert_eq!(tracks(&trace), ["game (pid 7) | main: a 0-2000, a 3000-5000, b 100000-107000"]);
    let lost = warnings(&trace, "lost-events");
    assert!(lost[0].starts_with("The recorder lost packets (at byte") && lost[1].contains("(2 in all"), "{lost:?}");
}

#[test]
fn the_first_packet_of_a_sequence_reports_no_loss() {
    let trace = open([packet(&[int(10, 9), int(42, 1)]), a(), b()].concat());
    assert_eq!(all_warnings(&trace), [""; 0]);
}

#[test]
fn overwritten_chunks_are_reported() {
    let stats = |chunks| packet(&[msg(35, &[msg(1, &[int(3, chunks)])])]);
    assert!(warnings(&open([a(), stats(2), stats(5)].concat()), "lost-events")[0].ends_with("(5 in all)"));
}

fn instant_on(clock: i64, time: i64, name: &str) -> Field {
    packet(&[int(8, time), int(58, clock), msg(11, &[int(9, INSTANT), int(11, 2), text(23, name)])])
}

#[test]
fn clocks_convert_by_the_latest_snapshot_and_by_way_of_another() {
    let snapshots =
        [snapshot(&[(6, 1000), (3, 0), (1, 5000)]), snapshot(&[(6, 2100), (3, 100)]), snapshot(&[(200, 50), (3, 10)])];
    let events = [
        instant_on(6, 1000, "boot"),
        instant_on(3, 99, "awake"),
        instant_on(3, 101, "woken"),
        instant_on(200, 52, "own"),
    ];
    let trace = open([game(), snapshots.concat(), events.concat()].concat());
    assert_eq!(tracks(&trace), ["game (pid 7) | main: boot @0, own @12, awake @99, woken @1101"]);
    assert_eq!(trace.files[0].wall_clock_ns, Some(4000));
    assert_eq!(all_warnings(&trace), [""; 0]);
}

#[test]
fn only_a_second_clock_with_no_snapshot_is_a_warning() {
    let alone = [game(), instant_on(3, 1 << 60, "a"), instant_on(3, (1 << 60) + 1, "b")].concat();
    assert_eq!(outcome(&alone, 64).unwrap(), ["game (pid 7) | main: a @0, b @1"]);
    assert_eq!(warnings(&open([alone, instant_on(5, 1 << 60, "c")].concat()), "assumed").len(), 1);
}

#[test]
fn another_machine_has_its_own_processes_and_clocks() {
    let remote = |fields: &[Field]| packet(&[int(98, 5), fields.concat()]);
    let thread = remote(&[msg(60, &[int(1, 9), msg(4, &[int(1, 7), int(2, 7)])])]);
    let trace =
        open([a(), thread, remote(&[int(8, 12), msg(11, &[int(9, INSTANT), int(11, 9), text(23, "x")])])].concat());
    assert_eq!(tracks(&trace), ["game (pid 7) | main: a 0-5", "Process 7 on machine 5 | Thread 7: x @2"]);
    assert_eq!(warnings(&trace, "assumed").len(), 1);
}

#[test]
fn older_writers_name_their_thread_and_count_microseconds_in_the_event() {
    let thread = packet(&[int(41, 1), msg(44, &[int(1, 7), int(2, 8), text(5, "old"), int(6, 500)])]);
    let edge = |delta, phase: u8| packet(&[msg(11, &[int(1, delta), text(23, "a"), msg(6, &[int(2, phase.into())])])]);
    assert_eq!(tracks(&open([thread, edge(1, b'B'), edge(4, b'E')].concat())), ["Process 7 | old: a 0-4000"]);
}

fn long_trace(slices: i64) -> Field {
    [game(), (0..slices).flat_map(|index| slice(2, "work", 10 * index, 10 * index + 5)).collect()].concat()
}

#[test]
fn slices_are_drawn_before_one_big_compressed_packet_has_been_read() {
    let mut loader = Loader::new(LoadOptions::default());
    loader.add("trace".into(), Memory::new(msg(1, &[text(50, zlib(&long_trace(40_000)))])));
    let mut drawn_ns = Vec::new();
    let trace = loop {
        if let Progress::Done(trace) = loader.step().unwrap() {
            break trace;
        }
        drawn_ns
            .extend(loader.preview(|timeline| timeline.refresh_preview().then(|| timeline.duration_ns())).flatten());
    };
    assert!(drawn_ns[0] < trace.timeline.duration_ns() / 2);
    assert_eq!(trace.timeline.counts().thread_slices, 40_000);
}

#[test]
fn at_the_memory_budget_what_was_read_is_kept() {
    let options = LoadOptions { memory_bytes: 200 << 10, chunk_bytes: 4096, ..LoadOptions::default() };
    let trace = try_open_with(&[&long_trace(40_000)], options).unwrap();
    assert!((1..40_000).contains(&trace.timeline.counts().thread_slices));
    assert_eq!((warnings(&trace, "memory-limit").len(), warnings(&trace, "truncated").len()), (1, 0));
}

#[test]
fn the_budget_holds_inside_a_compressed_packet_and_for_events_that_wait_for_the_end() {
    const BUDGET_BYTES: u64 = 8 << 20;
    let own_tracks = (0..60_000).flat_map(|index| slice(100 + index, "work", 10 * index, 10 * index + 5)).collect();
    let own_names = (0..60_000).flat_map(|index| slice(2, &format!("{index:0200}"), index, index + 1)).collect();
    for packets in [own_tracks, own_names] {
        let file = msg(1, &[text(50, zlib(&[game(), packets].concat()))]);
        let options = LoadOptions { memory_bytes: BUDGET_BYTES, ..LoadOptions::default() };
        let (trace, peak_bytes) = peak_bytes(|| try_open_with(&[&file], options).unwrap());
        assert!(trace.timeline.duration_ns() > 5000);
        assert!(peak_bytes < BUDGET_BYTES * 3 / 2, "{peak_bytes}");
        assert_eq!(warnings(&trace, "memory-limit").len(), 1);
    }
}

fn samples() -> [(&'static str, Field); 5] {
    let compressed = msg(1, &[text(50, zlib(&incremental()))]);
    [
        ("track-events", track_events::sample()),
        ("android", android::sample()),
        ("compressed-incremental", compressed),
        ("heap-graph", heap_graphs::sample()),
        ("heapprofd", profiles::sample()),
    ]
}

#[test]
fn the_benchmark_inputs_hold_the_slices_asked_for() {
    for write in [workloads::track_events, workloads::system_trace, workloads::utrace] {
        let mut bytes = Vec::new();
        write(3 * workloads::SLICES_PER_BURST, &mut bytes).unwrap();
        let trace = open(bytes);
        assert_eq!(trace.timeline.counts().thread_slices, 3 * workloads::SLICES_PER_BURST);
        assert_eq!(trace.losses().count(), 0, "{:?}", all_warnings(&trace));
    }
}

#[test]
fn the_fixtures_are_what_the_tests_write() {
    for (name, bytes) in samples() {
        assert_fixture(&format!("perfetto/{name}.pftrace"), &bytes);
        assert_eq!(ask(&open(bytes), "summary", json!({}))["files"][0]["format"], "perfetto");
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn damaged_files_read_alike_in_any_chunks(
        sample in 0..5usize,
        cut: usize,
        changes in prop::collection::vec(any::<(usize, u8)>(), 0..6),
        chunk in 1..200usize,
    ) {
        let bytes = damaged(&samples()[sample].1, cut, &changes);
        prop_assert_eq!(outcome(&bytes, chunk), outcome(&bytes, 1 << 20));
    }
}

#[test]
fn fields_and_interned_ids_may_come_in_any_order() {
    let names = |entries: &[(i64, &str)]| {
        packet(&[msg(12, &entries.iter().map(|&(id, name)| entry(2, id, name)).collect::<Vec<_>>())])
    };
    let instant = |time: i64, id, turn: usize| {
        let mut event = [int(10, id), int(9, INSTANT), int(11, 2)];
        event.rotate_left(turn % 3);
        let mut fields = [int(8, time), int(13, 2), msg(11, &event), int(3, 9999), int(10, 1), int(79, 7)];
        fields.rotate_left(turn);
        msg(1, &fields)
    };
    let first = [names(&[(3, "c"), (1, "a"), (0, "none")]), instant(0, 3, 0), instant(1, 1, 1), instant(2, 2, 2)];
    let second = [names(&[(2, "b"), (3, "d"), (1, "e")]), instant(3, 1, 3), instant(4, 2, 4), instant(5, 3, 5)];
    let trace = open([game(), first.concat(), second.concat()].concat());
    assert_eq!(tracks(&trace), ["game (pid 7) | main: c @0, a @1, (name lost) @2, e @3, b @4, d @5"]);
}

proptest! {
    #![proptest_config(seeded(200))]

    /// A field that nothing reads takes every packet out of its run.
    #[test]
    fn a_run_of_events_reads_as_each_would_alone(
        has_cpu_time: bool,
        events in prop::collection::vec((0..40u8, 0..4i64, 0..4i64, 0..3i64, 0..3usize, 0..5usize), 1..60),
    ) {
        let start = |writer: i64| {
            let defaults = [int(11, 1 + writer), if has_cpu_time { int(31, 20) } else { Vec::new() }];
            let names = [entry(1, 1, "cat"), entry(1, 2, "dog"), entry(2, 1, "a"), entry(2, 2, "b")];
            packet(&[int(10, writer), int(13, 1), msg(59, &[msg(11, &defaults)]), msg(12, &names)])
        };
        let file = |unread: Field| {
            let cpu_time = track(20, &[int(5, 2), msg(8, &[int(1, 1), int(5, 1)])]);
            let (mut bytes, mut writer) = ([game(), thread(3, 7, 8, "other"), cpu_time, start(2), start(1)].concat(), 1);
            for (time, &(chance, kind, name, category, extras, turn)) in (0..).zip(&events) {
                let mut event = [int(3, category), int(10, name), int(9, kind), int(12, 5).repeat(extras), Vec::new()];
                event.rotate_left(turn);
                match chance {
                    0 => bytes.extend(start(writer)),
                    1 => bytes.extend(packet(&[int(10, writer), int(42, 1)])),
                    2..5 => writer = 3 - writer,
                    _ => {}
                }
                let (time, flags) = (if chance == 5 { Vec::new() } else { int(8, time) }, 2 + i64::from(chance == 6));
                bytes.extend(packet(&[time, int(13, flags), msg(11, &event), int(10, writer), unread.clone()]));
            }
            let trace = open(bytes);
            let categories = trace.timeline.labels.all().iter().map(|label| trace.timeline.names.get(label.category));
            (tracks(&trace), all_warnings(&trace), categories.collect::<String>())
        };
        // Of one length, so that warnings give the same offsets.
        prop_assert_eq!(file(int(79, 1)), file(int(999, 1)));
    }
}
