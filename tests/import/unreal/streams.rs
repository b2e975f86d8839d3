use proptest::prelude::*;
use serde_json::json;
use tideroot::error::ErrorKind;
use tideroot::timeline::TrackKind;

use crate::support::{open, seeded, try_open, warnings};
use crate::tracks_as_text::{all_warnings, assert_fixture, damaged, details, kinds, outcome, tracks};
use crate::unreal::utrace_writer::Value::*;
use crate::unreal::utrace_writer::{START_CYCLE, Utrace, cycle};
use crate::varint::varint;

fn nested_scopes(protocol: u8) -> Utrace {
    let mut file = Utrace::new(protocol);
    file.timers(&["Tick", "Physics"]).batch(2, &[(0, Some(0)), (20, Some(1)), (30, None)]);
    file.enter(2, 10).event(2, "Cpu.LoadObject", &[("AssetPath", Wide("/Game/Bäume")), ("Retries", I32(-2))]);
    file.leave(2, 40).batch(2, &[(50, None)]);
    file
}

const NESTED: [&str; 1] = ["Unreal Engine | GameThread: Tick 0-50, LoadObject 10-40, Physics 20-30"];

/// A little of everything.
fn everything() -> Utrace {
    let mut file = nested_scopes(7);
    file.grouped_thread(3, "Render", "RenderThread", 48).batch(3, &[(5, Some(1)), (9, None)]);
    file.frame(2, 0, 0, 50).frame(3, 1, 5, 9).frame(2, 0, 50, 60);
    file.event(1, "Diagnostics.Session2", &[("Platform", Ansi("Win64")), ("ProjectName", Wide("Shooter"))]);
    file.event(1, "Misc.BookmarkSpec", &[("BookmarkPoint", U64(7)), ("FormatString", Wide("Wave %d"))]);
    file.event(2, "Misc.Bookmark", &[cycle(1), ("BookmarkPoint", U64(7)), ("FormatArgs", Bytes(vec![1, 0x41, 3]))]);
    let spec = [("LogPoint", U64(7)), ("CategoryPointer", U64(9)), ("Line", I32(4)), ("Verbosity", U8(3))];
    let texts = [("FileName", Ansi("Source/Net.cpp")), ("FormatString", Wide("Lost %s"))];
    file.event(1, "Logging.LogMessageSpec", &[&spec[..], &texts].concat());
    file.event(1, "Logging.LogCategory", &[("CategoryPointer", U64(9)), ("Name", Ansi("LogNet"))]);
    let values = ("FormatArgs", Bytes(b"\x01\xc1host\0".into()));
    file.event(3, "Logging.LogMessage", &[("LogPoint", U64(7)), cycle(2), values]);
    file.event(1, "Counters.Spec", &[("Id", U32(1)), ("DisplayHint", U8(0)), ("Name", Ansi("Score"))]);
    file.event(2, "Counters.SetValueInt", &[cycle(3), ("Value", U64(-4i64 as u64)), ("CounterId", U32(1))]);
    file.event(3, "Counters.SetValueFloat", &[cycle(6), ("Value", F64(0.5)), ("CounterId", U32(1))]);
    file.event(2, "Misc.RegionBegin", &[cycle(0), ("RegionName", Wide("Loading"))]);
    file.event(2, "Misc.RegionBeginWithId", &[("CycleAndId", cycle(4).1), ("RegionName", Wide("Streaming"))]);
    file.event(3, "Misc.RegionEnd", &[cycle(8), ("RegionName", Wide("Loading"))]);
    file.event(3, "Misc.RegionEndWithId", &[cycle(12), ("RegionId", cycle(4).1)]);
    file
}

const EVERYTHING: [&str; 8] = [
    "Shooter | Game frames: Game frame 0-50, Game frame 50-60",
    "Shooter | Rendering frames: Rendering frame 5-9",
    "Shooter | Bookmarks: Wave 3 @1",
    "Shooter | Log: Lost host @2",
    "Shooter | GameThread: Tick 0-50, LoadObject 10-40, Physics 20-30",
    "Shooter | Regions: Loading 0-8, Streaming 4-12",
    "Render | RenderThread: Physics 5-9",
    "Counters | Score: 3=-4, 6=0.5",
];

#[test]
fn batch_and_marker_scopes_nest_by_time_in_every_protocol() {
    for protocol in 5..=7 {
        let trace = open(nested_scopes(protocol).bytes());
        assert_eq!(tracks(&trace), NESTED);
        assert_eq!(details(&trace, "LoadObject").1, json!({ "AssetPath": "/Game/Bäume", "Retries": -2 }));
        assert_eq!(details(&trace, "Physics").0, "Game.cpp:11");
    }
}

#[test]
fn frames_bookmarks_log_regions_and_counters_get_their_tracks() {
    let trace = open(everything().bytes());
    assert_eq!(tracks(&trace), EVERYTHING);
    assert_eq!(kinds(&trace)[..2], [TrackKind::Frames; 2]);
    assert_eq!(
        details(&trace, "Lost host"),
        ("LogNet".into(), json!({ "verbosity": "Warning", "source": "Net.cpp:4" }))
    );
    assert_eq!(trace.files[0].facts[1], ("Platform".into(), "Win64".into()));
    assert_eq!(all_warnings(&trace), [""; 0]);
    assert_fixture("unreal/everything.utrace", &everything().bytes());
}

#[test]
fn events_may_precede_their_declaration_their_names_and_the_clock() {
    for order in [[3, 2, 1, 0], [0, 3, 2, 1], [1, 3, 0, 2]] {
        for packet_bytes in [1, 7, 100] {
            let mut file = everything();
            file.packet_bytes = packet_bytes;
            assert_eq!(outcome(&file.in_order(&order), 1 << 20).unwrap(), EVERYTHING);
        }
    }
}

#[test]
fn a_field_may_come_in_several_blocks() {
    let mut file = Utrace::new(7);
    file.aux_bytes = 3;
    file.timers(&["A long name"]).batch(2, &[(0, Some(0)), (9, None)]);
    assert_eq!(tracks(&open(file.bytes())), ["Unreal Engine | GameThread: A long name 0-9"]);
}

#[test]
fn cycles_convert_exactly_after_days_at_three_gigahertz() {
    let (mut file, week_s) = (Utrace::bare(7), 7 * 86_400);
    file.clock(2, 3_000_000_000).timers(&["Tick"]).batch(2, &[(0, Some(0))]);
    file.batch(2, &[(week_s * 3_000_000_000 + 3, None)]);
    assert_eq!(tracks(&open(file.bytes())), ["Other threads | Thread 2: Tick 0-604800000000001"]);
}

#[test]
fn a_capture_from_the_middle_of_a_run_counts_stray_ends_and_marks_open_scopes() {
    let mut file = Utrace::new(7);
    file.timers(&["Tick"]).batch(2, &[(0, None), (0, Some(0)), (5, Some(0)), (8, None)]).batch(3, &[(1, Some(0))]);
    let trace = open(file.event(3, "CpuProfiler.EndThread", &[cycle(4)]).bytes());
    assert_eq!(tracks(&trace), ["Unreal Engine | GameThread: Tick 0-, Tick 5-8", "Other threads | Thread 3: Tick 1-4"]);
    assert_eq!(trace.files[0].facts, [("Scopes that began before the recording".into(), "1".into())]);
}

#[test]
fn metadata_names_a_scope() {
    let mut file = Utrace::new(7);
    file.event(
        1,
        "CpuProfiler.MetadataSpec",
        &[("Id", U32(4)), ("Name", Ansi("Pass")), ("NameFormat", Wide("Pass %d"))],
    );
    let metadata = |id| [("Id", U32(id)), ("SpecId", U32(4)), ("Metadata", Bytes(vec![7]))];
    let records = [START_CYCLE << 2 | 1, 3, 6 << 2, 1, 5, 4 << 2];
    file.event(2, "CpuProfiler.Metadata", &metadata(1));
    file.event(2, "CpuProfiler.EventBatchV3", &[("Data", Bytes(records.into_iter().flat_map(varint).collect()))]);
    let trace = open(file.event(3, "CpuProfiler.Metadata", &metadata(2)).bytes());
    assert_eq!(tracks(&trace), ["Unreal Engine | GameThread: Pass 0-6, Pass 6-10"]);
    assert_eq!(details(&trace, "Pass").1, json!({ "text": "Pass 7" }));
}

#[test]
fn a_coroutines_scopes_end_when_it_is_suspended_and_leave_those_around_it_alone() {
    let (begin, end) = (|delta: u64, timer: u64| vec![delta << 2 | 1, timer << 1], |delta: u64| vec![delta << 2]);
    let (resume, suspend) = (|open| vec![1 << 2 | 3, 9, open], |open| vec![1 << 2 | 2, open]);
    let records = [begin(START_CYCLE, 0), resume(0), begin(1, 1), suspend(1), resume(1), end(1), suspend(0), end(1)];
    let data = Bytes(records.concat().into_iter().flat_map(varint).collect());
    let trace =
        open(Utrace::new(7).timers(&["Tick", "Load"]).event(2, "CpuProfiler.EventBatchV3", &[("Data", data)]).bytes());
    let slices = "Tick 0-7, Coroutine 1-3, Load 2-3, Coroutine 4-6, (resumed scope) 4-5";
    assert_eq!(tracks(&trace), [format!("Unreal Engine | GameThread: {slices}")]);
}

#[test]
fn before_protocol_7_a_marker_counts_from_the_one_before_and_the_first_from_its_threads_base() {
    let mut file = Utrace::new(6);
    file.frame(2, 0, 0, 1).event(2, "$Trace.ThreadTiming", &[("BaseTimestamp", U64(900))]);
    file.enter(2, 100).event(2, "Cpu.Load", &[]).leave(2, 400).enter(2, 500).event(2, "Cpu.Spawn", &[]).leave(2, 550);
    assert_eq!(tracks(&open(file.bytes()))[1], "Unreal Engine | GameThread: Load 1000-1300, Spawn 1400-1450");
}

#[test]
fn events_that_are_not_shown_are_named() {
    let mut file = nested_scopes(7);
    file.event(2, "GpuProfiler.Frame", &[("Data", Bytes(vec![1]))]).event(2, "MyPlugin.Ping", &[]);
    let trace = open(file.bytes());
    assert_eq!(tracks(&trace), NESTED);
    assert_eq!(trace.files[0].facts, [("Not shown".into(), "GPU timings, MyPlugin".into())]);
    assert_eq!(all_warnings(&trace), [""; 0]);
}

#[test]
fn other_versions_are_refused_by_their_number() {
    let headers: [(&[u8], _); 4] = [
        (b"2CRT\0\0\x04\x08", "protocol 8"),
        (b"ECRT\x03\x04", "protocol 4 and transport 3"),
        (b"TRC2\0\0\x04\x07", "big-endian"),
        (b"2CRT\0\0\x04\x07\x0c\0\0\x40", "debug build"),
    ];
    for (header, reason) in headers {
        let error = try_open(header).err().unwrap();
        assert_eq!(error.kind, ErrorKind::UnsupportedVersion);
        assert!(error.message.contains(reason), "{}", error.message);
    }
    assert_eq!(try_open("TRCE: a line of text").err().unwrap().kind, ErrorKind::UnknownFormat);
}

#[test]
fn damage_on_one_thread_spares_the_others() {
    for (bytes, warning) in [([4, 0], "skipped: A packet is damaged"), ([0xff; 2], "skipped: An event's type is never")]
    {
        let mut file = nested_scopes(7);
        let trace = open(file.raw(3, &bytes).batch(3, &[(0, Some(0)), (1, None)]).in_order(&[0, 1, 3, 2]));
        assert_eq!(tracks(&trace), NESTED);
        assert!(all_warnings(&trace)[0].starts_with(warning), "{:?}", all_warnings(&trace));
    }
}

#[test]
fn a_cut_file_keeps_what_came_before() {
    let whole = nested_scopes(7).bytes();
    let longer = nested_scopes(7).batch(3, &[(0, Some(0)), (1, None)]).bytes();
    let trace = open(&longer[..longer.len() - 1]);
    assert_eq!(tracks(&trace), NESTED);
    assert_eq!(all_warnings(&trace), [format!("truncated: The file ends inside a packet (at byte {})", whole.len())]);
}

#[test]
fn a_missing_clock_is_assumed_and_said() {
    let trace = open(Utrace::bare(7).timers(&["Tick"]).batch(2, &[(0, Some(0)), (3, None)]).bytes());
    assert_eq!(tracks(&trace), ["Other threads | Thread 2: Tick 0-300"]);
    assert_eq!(warnings(&trace, "assumed").len(), 1);
}

#[test]
fn a_long_stream_that_waited_for_its_clock_is_read_whole() {
    let mut file = Utrace::bare(7);
    file.timers(&["Tick"]);
    for start in (0..2000).map(|batch| 400 * batch) {
        let scopes = (start..start + 400).step_by(2).flat_map(|time| [(time, Some(0)), (time + 1, None)]);
        file.batch(2, &scopes.collect::<Vec<_>>());
    }
    assert_eq!(open(file.bytes()).timeline.counts().thread_slices, 400_000);
}

proptest! {
    #![proptest_config(seeded(250))]

    #[test]
    fn damaged_files_read_alike_in_any_chunks(cut: usize, changes in prop::collection::vec(any::<(usize, u8)>(), 0..4), chunk in 1..200usize) {
        let mut file = everything();
        file.packet_bytes = 64;
        let bytes = damaged(&file.bytes(), cut, &changes);
        prop_assert_eq!(outcome(&bytes, chunk), outcome(&bytes, 1 << 20));
    }
}
