//! The forms in which the kernel's text is written, saved and wrapped.

use proptest::prelude::*;
use serde_json::json;
use tideroot::import::LoadOptions;

use crate::pftrace_writer::zlib;
use crate::script::{kernel_text, marked, states, switch, waking};
use crate::support::{fixture, open, seeded, try_open, try_open_with, warnings};
use crate::tracks_as_text::{all_warnings, assert_fixture, damaged, tracks};

const SECTION: &str = "  <script class=\"trace-data\" type=\"application/text\">\n";

fn sample() -> String {
    String::from_utf8(fixture("ftrace/atrace.txt")).unwrap()
}

fn events() -> String {
    sample().split_once("TRACE:\n").unwrap().1.to_owned()
}

fn compressed() -> Vec<u8> {
    [b"TRACE:\n".into(), zlib(events().as_bytes()), b"stray\n".into()].concat()
}

fn page(sections: &[&str]) -> String {
    let viewer = format!("<!DOCTYPE html>\n<script>find('{}', 'var linuxPerfData');</script>\n", SECTION.trim());
    viewer + &sections.iter().flat_map(|section| [SECTION, section, "  </script>\n"]).collect::<String>() + "</html>\n"
}

fn with_returns(bytes: &[u8], ending: &str) -> Vec<u8> {
    bytes.split(|&byte| byte == b'\n').collect::<Vec<_>>().join(ending.as_bytes())
}

fn outcome(bytes: &[u8], chunk_bytes: usize) -> Vec<String> {
    let trace = try_open_with(&[bytes], LoadOptions { chunk_bytes, ..LoadOptions::default() }).unwrap();
    [tracks(&trace), states(&trace), all_warnings(&trace)].concat()
}

#[test]
fn a_recording_has_slices_states_calls_and_counters() {
    let expected = [
        "CPU scheduling | CPU 0: notes 900 0-1020000, notes 900 6400000-",
        "CPU scheduling | CPU 1: binder:400_1 401 1050000-1200000, binder:400_1 401 6100000-",
        "notes (pid 900) | Frames: Frame 100000-8000000",
        "notes (pid 900) | notes: Choreographer#doFrame 100000-8000000",
        "notes (pid 900) | notes binder: binder transaction 1000000-6410000",
        "notes (pid 900) | launch: launch 200000-7500000",
        "notes (pid 900) | queue: 7900000=2",
        "Process 400 | binder:400_1: read \"settings\" 1100000-6200000",
        "Process 400 | binder:400_1 binder: binder reply 1060000-6300000",
        "CPU counters | CPU 0 frequency (kHz): 7000000=1800000",
        "401: runnable 1010000-1050000, running 1050000-1200000, \
         blocked 1200000-6000000 by interrupt in wait_on_page for I/O, runnable 6000000-6100000",
        "900: running 0-1020000, sleeping 1020000-6310000 by 401, runnable 6310000-6400000",
    ];
    assert_eq!(outcome(sample().as_bytes(), 1 << 20), expected);
}

#[test]
fn every_way_of_saving_it_gives_the_same() {
    let escaped = events().replace('"', "\\\"").replace('\n', "\\n\\\n");
    let sync = "  dummy-0000  [000] 0.0: 0: trace_event_clock_sync: parent_ts=0.0\\n\";\n";
    let own_timing =
        r#"{"traceEvents": [{"ph": "i", "name": "stop", "ts": 9}], "metadata": {"clock-domain": "SYSTRACE"}}"#;
    let unadorned: String =
        events().lines().filter(|line| !line.starts_with('#')).map(|line| format!("{}\n", line.trim())).collect();
    let forms: [Vec<u8>; 7] = [
        sample().into(),
        sample().trim_end().into(),
        format!("Here is the trace:\n```\n{unadorned}```\n$ ").into(),
        compressed(),
        page(&[&events(), "cgroups\ncpuset 1 2\n", own_timing]).into(),
        format!("<html>\n<script>\n  var linuxPerfData = \"\\\n{escaped}{sync}</script></html>\n").into(),
        events()
            .lines()
            .map(|line| if line.starts_with('#') { String::new() } else { format!("12:00:01 I Trace: {line}\n") })
            .collect::<String>()
            .into(),
    ];
    let expected = outcome(sample().as_bytes(), 1 << 20);
    for (index, form) in forms.iter().enumerate() {
        for (ending, chunk_bytes) in [("\n", 7), ("\r\n", 1), ("\r\r\n", 1 << 20)] {
            assert_eq!(outcome(&with_returns(form, ending), chunk_bytes), expected, "form {index} with {ending:?}");
        }
    }
}

#[test]
fn names_may_hold_anything_and_columns_may_be_absent() {
    let text = "  a [1] b-7-904 (  900) [003] ..... 16384.000400: tracing_mark_write: B|900|x: y
       <...>-901 (-----) [000] 16384.000500: 0: I|900|old
      loader-901 [000] d..2 16384.000600: print:   tracing_mark_write: I|900|new
      loader-901 [000] 16384.000700: sched_switch:   loader:901 [120] D|K ==> kworker/0:1 x:12 [120]
 kworker/0:1 x-12 [000] 16384.000800: sched_wakeup:   loader:901 [120] CPU:000
 kworker/0:1 x-12 [000] 16384.000900: irq_handler_entry: irq=4
";
    let trace = open(text);
    let expected = [
        "CPU scheduling | CPU 0: kworker/0:1 x 12 300000-",
        "Process 900 | loader: old @100000, new @200000",
        "Process 900 | a [1] b-7: x: y 0-",
    ];
    assert_eq!(tracks(&trace), expected);
    assert_eq!(states(&trace), ["901: blocked 300000-400000 by 12?"]);
    assert_eq!(trace.files[0].facts, [("Kernel events not shown".into(), "irq_handler_entry".into())]);
}

#[test]
fn what_is_lost_or_cut_is_told() {
    let told = |text: &[u8], kind| warnings(&open(text), kind).join("");
    assert!(told(sample().replace("22/22", "22/30").as_bytes(), "lost-events").ends_with("(8 in all)"));
    assert!(told(sample().replace("[000] d..1", "???").as_bytes(), "skipped").starts_with("Lines that are no events"));
    assert!(told(sample().replace("next_pid=401", "next_pid=").as_bytes(), "skipped").starts_with("Malformed events"));
    let cut_in = |text: &str| text[..text.find("read \"se").unwrap() + 4].to_owned();
    assert_eq!(told(cut_in(&sample()).as_bytes(), "truncated"), "The text ends inside a line");
    assert!(told(cut_in(&page(&[&events()])).as_bytes(), "truncated").starts_with("The page ends inside its trace"));
    assert!(
        told(&compressed()[..compressed().len() - 60], "truncated").starts_with("The compressed text is cut short")
    );
    assert!(try_open("# tracer: nop\n#\n").err().unwrap().message.contains("holds no events"));
    assert!(try_open(page(&[])).err().unwrap().message.contains("this is a web page"));
}

#[test]
fn a_page_names_processes_by_its_process_dump() {
    let dump = "PROCESS DUMP
USER  PID  PPID  VSZ  RSS WCHAN  PC S NAME  COMM
system  400  1  1000  100  0 S system_server app_process64
u0_a7  900  1  1000  100 ep_poll 0 S com.example.notes app_process64
USER  PID  TID CMD
system  400  401 binder:400_1
";
    let page = page(&[dump, &events()]);
    assert_fixture("ftrace/systrace.html", page.as_bytes());
    assert_fixture("ftrace/atrace-z.bin", &compressed());
    let shown = tracks(&open(page));
    assert!(shown[3].starts_with("com.example.notes (pid 900) | notes:"), "{shown:?}");
    assert!(shown[7].starts_with("system_server (pid 400) | binder:400_1:"), "{shown:?}");
}

#[test]
fn text_beside_chrome_json_joins_its_threads_on_its_clock() {
    let sync = marked(0, 7, "trace_event_clock_sync: parent_ts=2.0");
    let text = kernel_text(&[sync, switch(1000, 0, 7, "S", 8), waking(3000, 0, 8, 7), switch(4000, 0, 8, "S", 7)]);
    let events = json!([
        { "ph": "M", "name": "thread_name", "pid": 7, "tid": 7, "args": { "name": "CrRendererMain" } },
        { "ph": "X", "name": "task", "pid": 7, "tid": 7, "ts": 2_000_000, "dur": 5 },
    ]);
    let in_page = page(&[&text, &json!({ "traceEvents": events }).to_string()]);
    for file in [in_page, json!({ "systemTraceEvents": text, "traceEvents": events }).to_string()] {
        let trace = open(file);
        assert_eq!(states(&trace), ["7: sleeping 1000-3000 by 8, runnable 3000-4000", "8: running 1000-4000"]);
        assert!(tracks(&trace)[1].ends_with("| CrRendererMain: task 0-5000"), "{:?}", tracks(&trace));
        assert_eq!(trace.timeline.tracks().filter(|(_, track)| track.tid == Some(7)).count(), 1);
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn damaged_text_gives_the_same_in_chunks_of_any_size(
        form in 0..3usize,
        cut in 0..10_000usize,
        changes in prop::collection::vec((0..10_000usize, prop::sample::select(&b"09 -:=|[(\n\xc3"[..])), 0..12),
    ) {
        let bytes = damaged(&[sample().into(), compressed(), page(&[&events()]).into()][form], cut, &changes);
        prop_assert_eq!(crate::tracks_as_text::outcome(&bytes, 13), crate::tracks_as_text::outcome(&bytes, 1 << 20));
    }
}
