//! JavaScript samples under the events that ran them.

use proptest::prelude::*;
use serde_json::json;
use tideroot::timeline::{Slice, TrackKind};

use crate::events::*;
use crate::support::{ask, seeded};

#[test]
fn functions_lie_in_their_events_and_around_the_layouts_that_they_forced() {
    let stacks: [(f64, &[&str]); 8] = [
        (5.0, &["(program)"]),
        (12.0, &["buy", "sum"]),
        (25.0, &["buy", "fit"]),
        (32.0, &["(garbage collector)"]),
        (38.0, &["buy"]),
        (47.0, &["log"]),
        (65.0, &["(idle)"]),
        (90.0, &["(idle)"]),
    ];
    let events = vec![
        slice("RunTask", 10.0, 70.0),
        slice("FunctionCall", 10.0, 40.0),
        slice("Layout", 20.0, 30.0),
        slice("FunctionCall", 45.0, 50.0),
        slice("Paint", 55.0, 60.0),
        slice("RunTask", 80.0, 85.0),
    ];
    let trace = recording([events, samples(&stacks)].concat());
    let expected = [
        "RunTask 10-70",
        " FunctionCall 10-40",
        "  buy 12-40",
        "   sum 12-20",
        "   fit 20-38",
        "    Layout 20-30",
        " FunctionCall 45-50",
        "  log 47-50",
    ];
    assert_eq!(drawn(&trace, "CrRendererMain samples"), expected);
    assert_eq!(rows(&trace, "forcedLayouts", &["name", "source"]), ["fit app.js"]);
    assert_eq!(ask(&trace, "summary", json!({}))["timeline"]["cpuSamples"], 8);
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn each_sample_is_drawn_with_its_whole_stack_and_events_keep_their_times(
        steps in prop::collection::vec((0..5usize, prop::collection::vec(prop::sample::select(vec!["a", "b"]), 1..4)), 1..40),
    ) {
        // Events have their edges at whole milliseconds, and samples in between.
        let (mut events, mut open, mut stacks) = (vec![slice("FunctionCall", 100.0, 101.0)], Vec::new(), Vec::new());
        for (at, (step, stack)) in (1..).map(f64::from).zip(&steps) {
            match ["RunTask", "FunctionCall", "Layout"].get(*step) {
                Some(name) => open.push((name, at)),
                None => events.extend(open.pop().map(|(name, from)| slice(name, from, at))),
            }
            stacks.push((at + 0.5, &stack[..]));
        }
        events.extend(open.iter().map(|&(name, from)| slice(name, from, 50.0)));
        let trace = recording([events, samples(&[&stacks[..], &[(60.0, &["(idle)"])]].concat())].concat());
        let of_kind = |kind| trace.timeline.tracks().filter(move |(_, track)| track.kind == kind).flat_map(|(_, track)| track.lanes());
        let chart: Vec<_> = of_kind(TrackKind::Samples).collect();
        prop_assert_eq!(chart.len(), 1);
        let name = |slice: &Slice| trace.timeline.name_of(slice.label);
        for (ms, stack) in stacks {
            let ns = (ms * 1e6) as i64;
            let around = chart[0].iter().filter(|slice| (slice.start_ns..slice.end_ns).contains(&ns) && name(slice).len() == 1);
            let functions: Vec<_> = around.map(|slice| name(&slice)).collect();
            prop_assert_eq!(&functions[..], stack, "at {}", ms);
        }
        let recorded: Vec<_> = of_kind(TrackKind::Thread).flat_map(|lane| lane.iter()).map(|it| (it.label, it.start_ns, it.end_ns)).collect();
        for event in chart[0].iter().filter(|slice| name(slice).len() > 1) {
            prop_assert!(recorded.contains(&(event.label, event.start_ns, event.end_ns)));
        }
    }
}
