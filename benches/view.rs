//! Times views and questions on a big ordinary trace, then on shapes that invite quadratic cost:
//! `cargo bench --bench view -- 100000000`.

#[path = "support/timelines.rs"]
mod timelines;

use std::hint::black_box;
use std::rc::Rc;

use serde_json::{Value, json};
use tideroot::base::steps::Progress;
use tideroot::base::text::{byte_size, grouped};
use tideroot::query::OpenTrace;
use tideroot::timeline::{TimeRange, Timeline, TimelineBuilder};
use timelines::{Random, add_calls, add_threads, build, count_argument, timed};

const VIEW_PIXELS: i64 = 2000;
const VIEW_ROWS: u32 = 60;
const NAME: &str = "call 1";

fn main() {
    let slices = count_argument(5_000_000);
    measure("Calls on 8 threads", |timeline| add_calls(timeline, slices));
    measure("A million threads", |timeline| {
        let label = timeline.label(NAME, "");
        for track in add_threads(timeline, 1_000_000) {
            timeline.add_slice(track, label, track.0.into(), 2_000_000, b"");
        }
    });
    let one_thread = |spans: &mut dyn Iterator<Item = (i64, i64)>, timeline: &mut TimelineBuilder| {
        let (track, label) = (add_threads(timeline, 1)[0], timeline.label(NAME, ""));
        spans.for_each(|(start_ns, end_ns)| timeline.add_slice(track, label, start_ns, end_ns, b""));
    };
    measure("A million overlapping slices", |timeline| {
        one_thread(&mut (0..1_000_000).map(|start_ns| (start_ns, start_ns + 1_000_000)), timeline);
    });
    measure("Ten stacks 100,000 deep", |timeline| {
        let stack = |base: i64| (0..100_000).rev().map(move |depth| (base + depth, base + 200_000 - depth));
        one_thread(&mut (0..10).flat_map(|index| stack(index * 200_000)), timeline);
    });
    measure("Slices in random order", |timeline| {
        let mut random = Random(2);
        one_thread(
            &mut (0..5_000_000).map(|_| random.below(1 << 40)).map(|start_ns| (start_ns, start_ns + 99)),
            timeline,
        );
    });
}

fn measure(title: &str, fill: impl FnOnce(&mut TimelineBuilder)) {
    let ((trace, held_bytes), build_ms) = timed(|| build(fill));
    let trace = OpenTrace::new(trace);
    let slices = trace.timeline.counts().thread_slices;
    println!("\n{title}: {} slices built in {build_ms:.0} ms, {}", grouped(slices), byte_size(held_bytes));

    let mut random = Random(3);
    let mut views_ms: Vec<_> = (0..1000).map(|_| timed(|| view(&trace.timeline, &mut random)).1).collect();
    views_ms.sort_by(f64::total_cmp);
    println!(
        "  {:<22}median {:.2} ms, p99 {:.2} ms, worst {:.2} ms",
        "view", views_ms[500], views_ms[990], views_ms[999]
    );

    let third_ns = trace.timeline.duration_ns() / 3;
    for (title, command, options) in [
        ("statistics", "stats", json!({})),
        ("  then of a range", "stats", json!({ "fromNs": third_ns, "toNs": 2 * third_ns })),
        ("histogram", "histogram", json!({ "exactName": NAME })),
        ("callers", "neighbours", json!({ "exactName": NAME, "relation": "callers" })),
        ("flame graph", "flame", json!({})),
        ("  then bottom up", "flame", json!({ "bottomUp": true })),
        ("search", "search", json!({ "text": NAME })),
        (
            "  then dimming",
            "view",
            json!({ "fromNs": 0, "toNs": 0, "pixels": 1, "bands": [], "search": { "text": NAME } }),
        ),
        ("first slices", "slices", json!({})),
        ("  then the middle", "slices", json!({ "offset": slices / 2 })),
        ("longest slices", "slices", json!({ "order": "longest" })),
    ] {
        let (longest_step_ms, total_ms) = timed(|| ask(&trace, command, options));
        println!("  {title:<22}{total_ms:.1} ms, longest step {longest_step_ms:.1} ms");
    }
}

/// One screen of rows, at a random place and zoom.
fn view(timeline: &Timeline, random: &mut Random) {
    let length_ns = (timeline.duration_ns() >> random.below(20)).max(VIEW_PIXELS);
    let from = random.below(timeline.duration_ns() - length_ns + 1);
    let (range, shift) = (TimeRange { from, to: from + length_ns }, (length_ns / VIEW_PIXELS).ilog2());
    let mut rows_left = VIEW_ROWS;
    for (_, track) in timeline.tracks().take(VIEW_ROWS as usize) {
        for (_, lane) in track.lanes_on(0..rows_left) {
            black_box(lane.view(range, shift, 0..rows_left - lane.first_row()));
        }
        rows_left = rows_left.saturating_sub(track.rows());
    }
}

/// Gives the longest step in milliseconds.
fn ask(trace: &Rc<OpenTrace>, command: &str, options: Value) -> f64 {
    let mut job = trace.start::<Value>(command, &options).expect("a known command");
    let mut longest_ms = 0.0;
    loop {
        let (progress, step_ms) = timed(|| job.step());
        longest_ms = step_ms.max(longest_ms);
        if let Progress::Done(answer) = progress {
            black_box(answer.expect("an answer"));
            return longest_ms;
        }
    }
}
