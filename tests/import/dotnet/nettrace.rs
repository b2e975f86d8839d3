//! The timeline of a `.nettrace`.

use serde_json::json;
use tideroot::error::ErrorKind;

use crate::dotnet::writers::nettrace::{FLAVOURS, MONO, Nettrace, RUNTIME, V4, V6};
use crate::dotnet::writers::{Fields, fields};
use crate::dotnet::{arguments, counter, instants, slices};
use crate::support::{ask, column, open, try_open, warnings};

#[test]
fn samples_are_named_by_the_rundown_whichever_address_of_a_method_they_hit() {
    for flavour in FLAVOURS {
        let mut file = Nettrace::new(flavour);
        file.sample(&[0x2010, 0x1010])
            .at(100)
            .sample(&[0x20ff, 0x1020])
            .sequence_point()
            .at(200)
            .sample(&[0x2100, 0x1020]);
        let trace =
            open(file.rundown(0x1000, "App.Program", "Main").rundown(0x2000, "App.Cache`1+Line[A]", "Get").finish());
        let expected = ["App.Program.Main 0-300", "App.Cache.Line<A>.Get 0-200", "0x2100 200-300"];
        assert_eq!(slices(&trace, "samples"), expected.map(|slice| format!("Main (samples): {slice}")), "{flavour:?}");
        assert_eq!(trace.files[0].wall_clock_ns, Some(1_704_067_200_000_000_000));
    }
}

#[test]
fn a_killed_process_leaves_addresses_and_advice() {
    let file = Nettrace::new(V4).sample(&[0x1010]).at(100).sample(&[0x1010]).finish();
    let trace = open(&file[..file.len() - 1]);
    assert_eq!(slices(&trace, "samples"), ["Main (samples): 0x1010 0-200"]);
    let advice = warnings(&trace, "not-recorded");
    assert!(advice[0].contains("no heap dump; it holds 2 CPU samples") && advice[0].ends_with("Runtime:0x1980001:5"));
    assert!(advice[1].contains("rundown") && advice[1].contains("dotnet-trace collect"));
    assert_eq!(warnings(&trace, "truncated").len(), 1);
}

#[test]
fn only_the_collectors_suspensions_are_pauses_even_where_another_thread_ends_them() {
    let mut file = Nettrace::new(V4);
    file.on(3).at(20).event(RUNTIME, 3, fields()).at(90).end_gc(1);
    file.on(2).at(5).event(RUNTIME, 9, fields().u32(0)).at(8).event(RUNTIME, 3, fields());
    file.on(1).at(0).event(RUNTIME, 9, fields().u32(1)).at(10).start_gc(1, true);
    file.at(30).event(RUNTIME, 9, fields().u32(1)).at(40).event(RUNTIME, 3, fields());
    let sizes = fields().each([1, 2, 4, 8], |body, size| body.u64(size).u64(999)).raw([0; 30]);
    let trace = open(file.event(RUNTIME, 4, sizes.clone()).at(50).event(RUNTIME, 4, sizes.u64(16).u64(999)).finish());
    let expected =
        ["GC pauses: GC pause 0-20", "Collections: Background GC of generation 2 10-90", "GC pauses: GC pause 30-40"];
    assert_eq!(slices(&trace, "runtime"), expected);
    assert_eq!(counter(&trace, "Heap size"), Some(("Memory, Bytes".into(), vec![15.0, 31.0])));
}

#[test]
fn compilations_are_slices_and_throws_have_their_stack() {
    let mut file = Nettrace::new(V4);
    file.event(RUNTIME, 145, fields().u64(0x1000)).at(7).event(RUNTIME, 143, Nettrace::method(0x1000, "App", "Run"));
    let trace =
        open(file.with_stack(&[0x1004]).event(RUNTIME, 80, fields().utf16("App.Oops").utf16("\"née\"")).finish());
    assert_eq!(slices(&trace, "runtime"), ["Main (runtime): JIT App.Run 0-7"]);
    assert_eq!(instants(&trace)[0]["name"], "throw App.Oops");
    assert_eq!(arguments(&trace, 0), json!({ "message": "\"née\"", "stack": ["App.Run"] }));
}

#[test]
fn payloads_are_read_by_the_descriptions_of_all_three_versions() {
    let mut file = Nettrace::new(V4);
    let point = fields().u32(1).u32(2).u32(9).utf16("x").u32(14).utf16("y").utf16("at");
    file.describe("App", 1, "Moved", fields().u32(3).u32(18).utf16("who").raw(point).u32(17).utf16("id"));
    file.event("App", 1, fields().utf16("Zoë").u32(-3i32 as u32).raw(0.5f64.to_le_bytes()).each(0..16, Fields::u8));
    let array = fields().utf16("sizes").u32(19).u32(8);
    let tag = fields().u32(1).u32(array.0.len() as u32 + 4).raw(array);
    file.describe("App", 2, "Sized", fields().u32(0).u32(tag.0.len() as u32).u8(2).raw(tag));
    file.at(1).event("App", 2, fields().u16(2).u16(7).u16(8)).at(2).event("App", 2, fields().u16(2).u8(7));
    let trace = open(file.finish());
    assert_eq!(
        arguments(&trace, 0),
        json!({ "who": "Zoë", "at": { "x": -3, "y": 0.5 }, "id": "03020100-0504-0706-0809-0a0b0c0d0e0f" })
    );
    assert_eq!(arguments(&trace, 1), json!({ "sizes": [7, 8] }));
    assert_eq!(arguments(&trace, 2), json!({ "payloadBytes": 3, "payloadStart": "020007" }));

    let types: [(&str, &[u8]); 4] =
        [("delta", &[20]), ("name", &[24, 23]), ("flags", &[22, 26, 2, 0]), ("tail", &[25, 6])];
    let details = fields().u16(4).each(types, |body, (name, of)| body.sized(fields().counted_utf8(name).raw(of)));
    let payload = fields().u8(5).u16(6).u16(3).raw([1, 0]).u16(11).u16(1).raw("ab\0");
    let trace = open(Nettrace::new(V6).describe("App", 1, "Mixed", details).event("App", 1, payload).finish());
    assert_eq!(arguments(&trace, 0), json!({ "delta": -3, "name": "ab", "flags": [true, false], "tail": [97] }));
}

#[test]
fn a_boolean_takes_four_bytes_or_one() {
    let mut file = Nettrace::new(V4);
    file.describe("App", 1, "Flat", fields().u32(2).u32(3).utf16("flag").u32(9).utf16("count"));
    let trace =
        open(file.event("App", 1, fields().u32(1).u32(7)).at(1).event("App", 1, fields().u8(1).u32(7)).finish());
    (0..2).for_each(|index| assert_eq!(arguments(&trace, index), json!({ "flag": true, "count": 7 })));
}

#[test]
fn descriptions_that_are_endless_or_too_deep_show_the_payload_as_bytes() {
    let empty_structs = fields().each(0..8, |of, _| of.u8(22)).u8(1).u16(0).each([u16::MAX; 8], Fields::u16);
    for of in [empty_structs, fields().raw([19; 50_000]).u8(6)] {
        let details = fields().u16(1).sized(fields().counted_utf8("x").raw(of));
        let trace = open(Nettrace::new(V6).describe("App", 1, "Odd", details).event("App", 1, fields().u8(1)).finish());
        assert_eq!(arguments(&trace, 0)["payloadStart"], "01");
    }
}

#[test]
fn operations_pair_by_activity_across_threads() {
    for flavour in FLAVOURS {
        let mut file = Nettrace::new(flavour);
        file.describe("Http", 1, "RequestStart", fields().u32(0)).describe("Http", 2, "RequestStop", fields().u32(0));
        file.with_activity(1).event("Http", 1, fields()).at(10).with_activity(2).event("Http", 1, fields());
        file.on(2).at(20).with_activity(1).event("Http", 2, fields()).at(50).with_activity(2).event(
            "Http",
            2,
            fields(),
        );
        assert_eq!(
            slices(&open(file.finish()), "async"),
            ["Request: Request 0-20", "Request: Request 10-50"],
            "{flavour:?}"
        );
    }
}

#[test]
fn activities_have_their_own_names_and_pair_by_span() {
    const BRIDGE: &str = "Microsoft-Diagnostics-DiagnosticSource";
    let texts = || fields().u32(3).each(["ActivityName", "Key", "Value"], |body, name| body.u32(18).utf16(name));
    let activity = |span| fields().utf16("order").utf16("SpanId").utf16(span);
    let mut file = Nettrace::new(V4);
    file.describe(BRIDGE, 1, "ActivityStart", texts()).describe(BRIDGE, 2, "ActivityStop", texts());
    file.event(BRIDGE, 1, activity("a")).at(10).event(BRIDGE, 1, activity("b"));
    file.on(2).at(20).event(BRIDGE, 2, activity("a")).at(50).event(BRIDGE, 2, activity("b"));
    assert_eq!(slices(&open(file.finish()), "async"), ["order: order 0-20", "order: order 10-50"]);
}

#[test]
fn event_counters_become_counters_with_their_unit() {
    let inner = fields().u32(3).u32(18).utf16("Name").u32(14).utf16("Mean").u32(18).utf16("DisplayUnits");
    let details = fields().u32(1).u32(1).u32(1).u32(1).raw(inner).utf16("Payload").utf16("");
    let payload = fields().utf16("working-set").raw(2.5f64.to_le_bytes()).utf16("MB");
    let trace = open(Nettrace::new(V4).describe("App", 3, "EventCounters", details).event("App", 3, payload).finish());
    assert_eq!(counter(&trace, "working-set (App)"), Some(("Counters, Bytes".into(), vec![2_500_000.0])));
}

#[test]
fn processes_of_one_file_keep_their_own_symbols() {
    let mut file = Nettrace::new(V6);
    file.describe("Universal.Events", 1, "cpu", fields()).describe("Universal.System", 5, "ProcessSymbol", fields());
    file.describe("Universal.System", 1, "ProcessCreate", fields());
    for (index, name) in [(1, "web"), (2, "db")] {
        file.declare_thread(index, 50 + index, "io").event(
            "Universal.System",
            1,
            fields().u8(0).sized(fields().raw(name)),
        );
        file.at(index).with_stack(&[0x40]).event("Universal.Events", 1, fields().u8(1));
        file.event("Universal.System", 5, fields().raw([0, 0, 0x30, 0x40]).sized(fields().raw(format!("{name}_main"))));
    }
    let answer = ask(&open(file.finish()), "slices", json!({ "kind": "samples" }));
    assert_eq!(column(&answer, "name"), ["web_main", "db_main"]);
    assert_eq!(column(&answer, "process"), ["web (pid 51)", "db (pid 52)"]);
}

#[test]
fn a_symbol_holds_for_every_process_with_its_mapping() {
    let mut file = Nettrace::new(V6);
    file.describe("Universal.Events", 1, "cpu", fields()).describe("Universal.System", 5, "ProcessSymbol", fields());
    file.describe("Universal.System", 4, "ProcessMapping", fields());
    for (index, mapping) in [(1, 7), (2, 8), (3, 7)] {
        file.declare_thread(index, 50 + index, "io").event("Universal.System", 4, fields().raw([mapping, 0x20, 0x60]));
        file.at(index).with_stack(&[0x40]).event("Universal.Events", 1, fields().u8(1));
    }
    file.event("Universal.System", 5, fields().raw([0, 7, 0x30, 0x40]).sized(fields().raw("copy")));
    let answer = ask(&open(file.finish()), "slices", json!({ "kind": "samples" }));
    assert_eq!(column(&answer, "name"), ["copy", "0x40", "copy"]);
}

#[test]
fn waiting_is_apart_from_running_and_ticks_weigh_their_bytes() {
    let mut file = Nettrace::new(V4);
    file.sample(&[0x1010]);
    for time in [100, 200] {
        file.at(time).with_stack(&[0x2010]).event("Microsoft-DotNETCore-SampleProfiler", 0, fields().u32(1));
        let tick = fields().raw([0; 10]).u64(100_000).u64(1).utf16("App.Row");
        file.with_stack(&[0x1010]).event("Microsoft-Windows-DotNETRuntime", 10, tick);
    }
    let trace = open(file.finish());
    let first = |measure: Option<&str>| {
        let row = ask(&trace, "top", json!({ "measure": measure }))["rows"][0].clone();
        (row["name"].as_str().unwrap().to_owned(), row["self"].as_f64().unwrap())
    };
    let expected = [("0x1010", 1.0), ("0x2010", 2.0), ("0x1010", 200_000.0)].map(|(name, sum)| (name.to_owned(), sum));
    assert_eq!([None, Some("native_samples"), Some("alloc_space")].map(first), expected);
}

#[test]
fn lost_events_are_counted_from_gaps_and_from_sequence_points() {
    for flavour in FLAVOURS {
        let mut file = Nettrace::new(flavour);
        [false, true, true, false, true].into_iter().for_each(|is_lost| _ = file.losing(is_lost).sample(&[1]));
        let trace = open(file.sequence_point().sample(&[1]).finish());
        assert!(warnings(&trace, "lost-events")[0].contains("(3 in all"), "{flavour:?}");
    }
}

#[test]
fn monos_calls_take_their_names_from_the_profiler_or_else_the_rundown() {
    let mut file = Nettrace::new(V4);
    file.on(7).event(MONO, 57, fields().u64(0xabc)).event(MONO, 29, fields().u64(1)).at(5).event(
        MONO,
        29,
        fields().u64(2),
    );
    file.at(6).event(MONO, 31, fields().u64(2)).at(9).event(MONO, 32, fields().u64(1));
    file.on(8).event(MONO, 61, fields().u64(0xabc).utf16("UI"));
    file.event(MONO, 62, fields().u64(1).utf16("App").utf16("Run").utf16("void(int)"));
    let trace = open(file.rundown(1, "App", "Run").rundown(2, "App", "Draw").finish());
    assert_eq!(slices(&trace, "thread"), ["UI: App:Run (int) 0-9", "UI: App.Draw 5-6"]);
}

#[test]
fn a_damaged_block_is_passed_over_and_a_later_version_refused() {
    let mut file = Nettrace::new(V4).sample(&[1]).end_block().at(5).sample(&[1]).finish();
    let first_block = memchr::memmem::find(&file, b"EventBlock").unwrap();
    file[first_block + 11] += 1;
    let trace = open(file);
    assert_eq!((trace.profile.cpu_samples(), warnings(&trace, "skipped").len()), (1, 1));

    let mut file = Nettrace::new(V6).finish();
    file[12] = 7;
    assert_eq!(try_open(file).err().unwrap().kind, ErrorKind::UnsupportedVersion);
}
