use serde_json::json;
use tideroot::import::LoadOptions;

use super::top;
use crate::support::{ask, column, open, try_open_with, warnings};

const TWO_EVENTS: &str = "# captured on a laptop
shop 7/7 [001]   10.000100:         50 page-faults/period=50/: 
\t   3f830 touch+0x0 (/opt/shop (deleted))

price worker 2 7/9 [001]   10.000200:    1000000 cpu-clock:u: 
\t    145e mix+0x24 (inlined)
\t    145e Table<int, long>::operator()+0x24 (/opt/shop)
\t   d44a2 [unknown] (/usr/lib/libc.so.6)

price worker 2 7/9 [000]   10.901200:    1000000 cpu-clock:u: 
\t   d44b7 [unknown] (/usr/lib/libc.so.6)
";

#[test]
fn each_event_is_a_measure_and_the_clock_comes_first() {
    for text in [TWO_EVENTS.to_owned(), TWO_EVENTS.replace('\t', "    "), TWO_EVENTS.replace('\n', "\r\n")] {
        let trace = open(text);
        let rows = [
            "cpu 2000000 nanoseconds",
            "[unknown] libc.so.6 1000000 2000000",
            "mix 1000000 1000000",
            "Table<int, long>::operator() 0 1000000",
        ];
        assert_eq!(top(&trace, json!({})), rows);
        assert_eq!(top(&trace, json!({ "measure": "page-faults" })), ["page-faults 50 count", "touch 50 50"]);
        assert_eq!(top(&trace, json!({ "measure": "samples", "labels": [["cpu", "0"]] }))[0], "samples 1 count");
    }
}

#[test]
fn a_sample_is_drawn_for_one_period_on_its_thread() {
    let slices = ask(&open(TWO_EVENTS), "slices", json!({ "kind": "samples", "name": "unknown" }));
    assert_eq!(column(&slices, "durationNs"), [1_000_000; 2]);
    assert_eq!(
        (&slices["rows"][0]["process"], &slices["rows"][0]["track"]),
        (&json!("shop (pid 7)"), &json!("price worker 2 9"))
    );
}

#[test]
fn a_cut_line_is_reported_and_names_no_function() {
    let trace = open(&TWO_EVENTS[..TWO_EVENTS.len() - 28]);
    assert_eq!((top(&trace, json!({})).len(), warnings(&trace, "truncated").len()), (4, 1));
    assert_eq!(warnings(&open(TWO_EVENTS.trim_end()), "truncated").len(), 0);
}

#[test]
fn a_load_that_resumes_leaves_out_earlier_samples() {
    let options = LoadOptions { keep_from_ns: Some(10_500_000_000), ..LoadOptions::default() };
    let trace = try_open_with(&[TWO_EVENTS.as_bytes()], options).unwrap();
    assert_eq!(top(&trace, json!({})), ["cpu 1000000 nanoseconds", "[unknown] libc.so.6 1000000 1000000"]);
    assert_eq!(ask(&trace, "summary", json!({}))["timeline"]["durationNs"], 1_000_000);
}

#[test]
fn without_stacks_a_sample_is_one_line() {
    let trace = open(
        "      shop 11957   987.5:    3 cpu_core/cycles/P:      558b7f581232 checksum+0x49 (/opt/shop)\n      shop 11957   987.6:    4 cpu_core/cycles/P:      558b7f581232 fib+0x1 (/opt/shop)\n",
    );
    assert_eq!(top(&trace, json!({})), ["cycles 7 count", "fib 4 4", "checksum 3 3"]);
}

#[test]
fn columns_can_be_missing_and_source_lines_added() {
    let trace = open(
        "java 25607 cycles: \n\tffff8 walk+0x2 (/a.so)\n  walk.c:12\n\njava 25607 cycles: \n\tffff9 walk+0x3 (/a.so)\n  walk.c:13\n",
    );
    assert_eq!(top(&trace, json!({})), ["cycles 2 count", "walk 2 2"]);
    assert_eq!(column(&ask(&trace, "lines", json!({ "key": 0 })), "line"), [12, 13]);
    let trace =
        open("cat 5 [000] 1.5: kmem:kmalloc: call_site=ffff bytes=8\n\tffff8 kmalloc+0x2 ([kernel.kallsyms])\n");
    assert_eq!(top(&trace, json!({})), ["kmem:kmalloc 1 count", "kmalloc 1 1"]);
}
