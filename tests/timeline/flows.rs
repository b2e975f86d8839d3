//! Arrows: what they bind to, and which a view shows.

use std::rc::Rc;

use proptest::collection::vec;
use proptest::prelude::*;
use tideroot::timeline::{Anchor, Binding, Flow, FlowRole, TimeRange};
use tideroot::trace::Trace;

use crate::support::{seeded, warnings};
use crate::traces::{add_thread, build};

fn arrows(points: &[(FlowRole, i64, Binding)]) -> (Rc<Trace>, Vec<String>) {
    let trace = build(|timeline| {
        let track = add_thread(timeline, "main", &[("outer", 0, 50), ("inner", 10, 20), ("late", 70, 80)]);
        points
            .iter()
            .for_each(|&(role, time_ns, binding)| timeline.add_flow_point("key", role, track, time_ns, binding));
    });
    let end = |anchor: Anchor| {
        let slice = anchor.slice.and_then(|id| trace.timeline.slice(id));
        format!("{}@{}", slice.map_or("", |slice| trace.timeline.name_of(slice.label)), anchor.time_ns)
    };
    let mut arrows: Vec<_> =
        trace.timeline.flows.all().iter().map(|f| format!("{} > {}", end(f.from), end(f.to))).collect();
    arrows.sort();
    (trace, arrows)
}

#[test]
fn points_in_any_order_bind_to_the_deepest_or_the_next_slice() {
    use {Binding::*, FlowRole::*};
    let (_, arrows) =
        arrows(&[(Finish, 60, Next), (Start, 20, Enclosing), (Step, 55, Enclosing), (Step, 30, Enclosing)]);
    assert_eq!(arrows, ["@55 > late@70", "inner@20 > outer@30", "outer@30 > @55"]);
}

#[test]
fn a_reused_key_pairs_oldest_first_and_a_finish_without_a_start_draws_nothing() {
    let roles = [
        (FlowRole::Start, 1),
        (FlowRole::Start, 2),
        (FlowRole::Finish, 11),
        (FlowRole::Finish, 71),
        (FlowRole::Finish, 72),
    ];
    let (trace, arrows) = arrows(&roles.map(|(role, time_ns)| (role, time_ns, Binding::Enclosing)));
    assert_eq!(arrows, ["outer@1 > inner@11", "outer@2 > late@71"]);
    assert_eq!(warnings(&trace, "unmatched-end").len(), 0);
}

#[test]
fn an_end_that_ties_with_its_start_or_comes_just_before_it_is_still_its_end() {
    use FlowRole::*;
    let read = |points: &[(FlowRole, i64)]| {
        let trace = build(|timeline| {
            let [cpu, gpu] = ["cpu", "gpu"].map(|name| add_thread(timeline, name, &[]));
            for &(role, time_ns) in points {
                timeline.add_flow_point(
                    "key",
                    role,
                    if role == Start { cpu } else { gpu },
                    time_ns,
                    Binding::Enclosing,
                );
            }
        });
        Vec::from_iter(trace.timeline.flows.all().iter().map(|flow| (flow.from.time_ns, flow.to.time_ns)))
    };
    assert_eq!(read(&[(Finish, 5), (Start, 5)]), [(5, 5)]);
    assert_eq!(read(&[(Finish, 5), (Start, 6), (Finish, 30), (Start, 31)]), [(6, 5), (31, 30)]);
    assert_eq!(read(&[(Finish, 5), (Start, 30), (Finish, 31), (Start, 90)]), [(30, 31)]);
    assert_eq!(read(&[(Finish, 5), (Start, 6), (Finish, 30)]), [(6, 30)]);
    assert_eq!(read(&[(Finish, 5), (Start, 1_000_000_000)]), []);
}

fn with_flows(flows: &[(i64, i64)]) -> Rc<Trace> {
    build(|timeline| {
        let track = add_thread(timeline, "main", &[("a", 0, 300), ("b", 100, 200), ("c", 400, 900)]);
        for (key, &(start_ns, length_ns)) in flows.iter().enumerate() {
            timeline.add_flow_point(&key.to_string(), FlowRole::Start, track, start_ns, Binding::Enclosing);
            timeline.add_flow_point(
                &key.to_string(),
                FlowRole::Finish,
                track,
                start_ns + length_ns,
                Binding::Enclosing,
            );
        }
    })
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_close_view_and_a_slice_have_exactly_their_flows(
        flows in vec((0..1000i64, prop_oneof![0..9i64, 0..900i64]), 0..60),
        (from, length) in (0..1000i64, 1..300i64),
    ) {
        let trace = with_flows(&flows);
        let (flows, range) = (&trace.timeline.flows, TimeRange { from, to: from + length });
        let touching = flows.all().iter().filter(|flow| flow.from.time_ns < range.to && flow.to.time_ns >= from);
        prop_assert_eq!(flows.view(range, 0), touching.collect::<Vec<_>>());
        for slice in flows.all().iter().filter_map(|flow| flow.to.slice) {
            let is_its = |flow: &&Flow| [flow.from.slice, flow.to.slice].contains(&Some(slice));
            prop_assert!(flows.of_slice(slice).eq(flows.all().iter().filter(is_its)));
        }
    }
}

#[test]
fn a_far_view_of_many_flows_costs_its_buckets() {
    let trace = with_flows(&Vec::from_iter((0..16_384).map(|start_ns| (start_ns, 5))));
    assert_eq!(trace.timeline.flows.view(TimeRange::ALL, 10).len(), 16 * 4);
}
