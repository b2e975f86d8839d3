//! What each kind of trace event becomes.

use tideroot::timeline::Counts;

use crate::slices_as_text::{arguments, open, slices, tracks, warnings};
use crate::support::fixture;

#[test]
fn slices_nest_whatever_their_order_and_ties() {
    let trace = open(
        r#"[{"ph":"X","name":"child","ts":0,"dur":10}, {"ph":"X","name":"parent","ts":0,"dur":30},
            {"ph":"B","name":"late","ts":60}, {"ph":"E","ts":70},
            {"ph":"B","name":"zero","ts":40}, {"ph":"E","ts":40},
            {"ph":"X","name":"running","ts":65}, {"ph":"X","name":"negative","ts":66,"dur":-1}]"#,
    );
    let expected = ["parent 0-30", ".child 0-10", "zero 40-40", "late 60-70", ".running 65-…", "..negative 66-…"];
    assert_eq!(slices(&trace), expected.map(|slice| format!("Thread 0: {slice}")));
}

#[test]
fn times_since_1970_keep_their_nanoseconds() {
    let trace = open(
        r#"[{"ph":"X","name":"a","ts":1700000000000000.001,"dur":0.100},
            {"ph":"X","name":"b","ts":"1700000000000000.1014","dur":1e3}]"#,
    );
    assert_eq!(slices(&trace), ["Thread 0: a 0-0.1", "Thread 0: b 0.1-1000.1"]);
    assert_eq!(trace.files[0].origin_ns, Some(1_700_000_000_000_000_001));
}

#[test]
fn a_thread_is_its_pid_and_tid_as_text() {
    let ids = [
        r#"1,"tid":0"#,
        r#""1","tid":"0""#,
        "1",
        r#"2,"tid":0"#,
        r#"1,"tid":18446744073709551615"#,
        r#""gpu","tid":"stream 7""#,
    ];
    let events = ids.map(|ids| format!(r#"{{"ph":"i","name":"a","ts":1,"pid":{ids}}}"#));
    let expected = [
        "Process 1 / Thread 1",
        "Process 1 / Thread 0",
        "Process 1 / Thread 18446744073709551615",
        "Process 2 / Thread 0",
        "gpu / stream 7",
    ];
    assert_eq!(tracks(&open(format!("[{}]", events.join(",")))), expected);
}

#[test]
fn metadata_applies_wherever_it_stands_and_namesakes_get_their_ids() {
    let trace = open(
        r#"[{"ph":"i","ts":5,"pid":1,"tid":2}, {"ph":"i","ts":5,"pid":1,"tid":3}, {"ph":"i","ts":5,"pid":9},
            {"ph":"M","name":"thread_name","pid":1,"tid":2,"ts":-1,"args":{"name":"worker"}},
            {"ph":"M","name":"thread_name","pid":1,"tid":3,"args":{"name":"worker"}},
            {"ph":"M","name":"process_labels","pid":9,"args":{"labels":"News"}},
            {"ph":"M","name":"process_name","pid":9,"args":{"name":"Renderer"}},
            {"ph":"M","name":"process_sort_index","pid":9,"args":{"sort_index":-5}}]"#,
    );
    assert_eq!(tracks(&trace), ["Renderer (pid 9): News / Thread 9", "Process 1 / worker 2", "Process 1 / worker 3"]);
    assert_eq!(trace.timeline.duration_ns(), 0);
}

#[test]
fn sort_indexes_and_colours_are_the_authors() {
    let trace = open(fixture("chrome/sort-and-colour.json"));
    assert_eq!(tracks(&trace), ["first", "middle", "last"].map(|name| format!("Process 1 / {name}")));
    let colors: Vec<_> = trace.timeline.labels.all().iter().filter_map(|label| label.color).collect();
    assert_eq!(colors, [0xb40000, 0x007d00, 0xdddddd]);
}

#[test]
fn instants_go_to_their_scope() {
    let trace = open(
        r#"[{"ph":"i","name":"t","ts":0}, {"ph":"I","name":"p","s":"p","ts":1}, {"ph":"i","name":"g","s":"g","ts":2},
            {"ph":"R","name":"mark","ts":3}]"#,
    );
    assert_eq!(
        slices(&trace),
        ["Global events: g 2-2", "Process events: p 1-1", "Thread 0: t 0-0", "Thread 0: mark 3-3"]
    );
}

#[test]
fn async_events_pair_by_category_scope_and_id() {
    let trace = open(
        r#"[{"ph":"b","name":"local","cat":"c","pid":1,"ts":0,"id2":{"local":1}},
            {"ph":"b","name":"global","cat":"c","pid":1,"ts":1,"id":1},
            {"ph":"b","name":"inner","cat":"c","pid":1,"ts":2,"id":"1"},
            {"ph":"e","cat":"c","pid":2,"ts":3,"id2":{"local":1}},
            {"ph":"e","cat":"d","pid":1,"ts":3,"id":1}, {"ph":"e","cat":"c","scope":"s","pid":1,"ts":3,"id":1},
            {"ph":"e","cat":"c","pid":2,"ts":4,"id2":{"global":1}}, {"ph":"e","cat":"c","pid":1,"ts":5,"id":1},
            {"ph":"S","name":"old","cat":"c","pid":1,"ts":6,"id":1}, {"ph":"T","name":"old","cat":"c","pid":1,"ts":7,"id":1},
            {"ph":"F","name":"old","cat":"c","pid":1,"ts":8,"id":1}]"#,
    );
    assert_eq!(
        slices(&trace),
        ["global: global 1-5", "global: .inner 2-4", "local: local 0-…", "old: old 7-7", "old: old 6-8"]
    );
    assert_eq!(warnings(&trace), ["UnmatchedEnd: End events with no begin were skipped (3 in all)"]);
}

#[test]
fn processes_that_use_one_async_id_each_end_their_own() {
    let event = |(phase, pid, ts)| format!(r#"{{"ph":"{phase}","name":"get","id":1,"pid":{pid},"ts":{ts}}}"#);
    let events = [("b", 1, 0), ("e", 2, 5), ("b", 2, 10), ("e", 1, 20), ("e", 2, 500)].map(event);
    assert_eq!(slices(&open(format!("[{}]", events.join(",")))), ["get: get 0-20", "get: get 10-500"]);
}

#[test]
fn a_stray_end_closes_nothing_but_ends_may_have_names_of_their_own() {
    let read = |events: &[(&str, &str)]| {
        let event = |(ts, (phase, name)): (u32, &(_, _))| format!(r#"{{"ph":"{phase}","name":"{name}","ts":{ts}}}"#);
        slices(&open((0..).zip(events).map(event).collect::<Vec<_>>().join("\n")))
    };
    assert_eq!(read(&[("B", "query"), ("E", "warmup"), ("E", "query")]), ["Thread 0: query 0-2"]);
    assert_eq!(read(&[("B", "a"), ("E", "done"), ("B", "b"), ("E", "done")]), ["Thread 0: a 0-1", "Thread 0: b 2-3"]);
}

#[test]
fn both_forms_of_flow_join_their_slices() {
    let trace = open(fixture("chrome/flows.json"));
    let timeline = &trace.timeline;
    let name =
        |anchor: tideroot::timeline::Anchor| timeline.name_of(timeline.slice(anchor.slice.unwrap()).unwrap().label);
    let mut arrows: Vec<_> = timeline.flows.all().iter().map(|flow| (name(flow.from), name(flow.to))).collect();
    arrows.sort();
    assert_eq!(arrows, [("post", "run"), ("reply", "done"), ("run", "reply")]);
}

#[test]
fn each_number_of_a_counter_event_is_a_series() {
    let trace = open(
        r#"[{"ph":"C","name":"heap","ts":0,"args":{"used":1,"free":"2.5","unit":"MB","odd":NaN}},
            {"ph":"C","name":"heap","ts":1,"tid":7,"args":{"used":3}},
            {"ph":"C","name":"queue","ts":1,"id":"0x2","args":{"value":4}}]"#,
    );
    assert_eq!(tracks(&trace), ["heap used", "heap free", "queue [0x2]"].map(|name| format!("Process 0 / {name}")));
    assert_eq!(trace.timeline.counts().counter_samples, 4);
}

#[test]
fn chromiums_frames_get_a_track_without_the_idle_ones() {
    let reporter = |id, state, start, end| {
        let common = format!(r#""name":"PipelineReporter","id2":{{"local":{id}}}"#);
        format!(
            r#"{{"ph":"b",{common},"ts":{start},"args":{{"frame_reporter":{{"state":"STATE_{state}"}}}}}},
               {{"ph":"e",{common},"ts":{end}}}"#
        )
    };
    let events =
        [reporter(1, "PRESENTED_ALL", 0, 10), reporter(2, "NO_UPDATE_DESIRED", 16, 17), reporter(1, "DROPPED", 33, 80)];
    let trace = open(format!("[{}]", events.join(",")));
    assert_eq!(slices(&trace)[..2], ["Frames: Frame 0-10", "Frames: Dropped frame 33-80"]);
    assert_eq!((trace.timeline.counts().async_slices, trace.timeline.counts().thread_slices), (3, 0));
}

#[test]
fn arguments_are_kept_with_the_cpu_time() {
    let trace = open(
        r#"[{"ph":"X","ts":0,"dur":1,"tdur":0.5,"args":{ }}, {"ph":"X","ts":1,"dur":1,"args":null},
            {"ph":"X","ts":2,"dur":200,"tdur":50}, {"ph":"X","ts":300,"dur":200,"tdur":60,"args":{"a":[1]}}]"#,
    );
    assert_eq!(
        arguments(&trace),
        [r#"{"CPU time (µs)":0.5}"#, "", r#"{"CPU time (µs)":50}"#, r#"{"a":[1],"CPU time (µs)":60}"#]
    );
}

#[test]
fn other_members_are_facts_and_unread_data_is_named() {
    let trace = open(format!(
        r#"{{"metadata":{{"os":"Linux"}},"systemTraceEvents":"{}","traceEvents":[{{"ph":"O","ts":0}},{{"ph":"Z","ts":0}}],
            "baseTimeNanoseconds":1700000000000000001,"device":{{"name":"A100"}}}}"#,
        r#"] \" } \\"#.repeat(7500)
    ));
    let fact = |name: &str, value: &str| (name.to_owned(), value.to_owned());
    assert_eq!(
        trace.files[0].facts,
        [fact("os", "Linux"), fact("device.name", "A100"), fact("Object snapshots, not shown", "1")]
    );
    assert_eq!(trace.files[0].wall_clock_ns, Some(1_700_000_000_000_000_001));
    let kinds: Vec<_> = warnings(&trace).iter().map(|warning| warning[..30].to_owned()).collect();
    assert_eq!(kinds, ["Skipped: Events of the unknown", "Unsupported: The systemTraceEv"]);
}

#[test]
fn one_file_may_hold_every_kind_of_event() {
    let trace = open(fixture("chrome/every-phase.json"));
    let expected =
        Counts { thread_slices: 2, async_slices: 2, instants: 2, counter_samples: 2, flows: 1, cpu_samples: 0 };
    assert_eq!((trace.timeline.counts(), trace.profile.cpu_samples(), warnings(&trace)), (expected, 6, vec![]));
}
