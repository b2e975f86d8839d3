//! Slices made from begins and ends, and from async events.

use proptest::collection::vec;
use proptest::prelude::*;
use tideroot::base::names::NameId;
use tideroot::timeline::{AsyncEvent, AsyncPhase, TimelineBuilder, TrackKind};
use tideroot::trace::Trace;

use crate::support::{seeded, warnings};
use crate::traces::{NAMES, add_track, build, build_files, lanes, tiny_layout};

#[derive(Clone, Copy, Debug)]
struct Half {
    time_ns: i64,
    is_begin: bool,
    /// Empty for an end that gives none.
    name: &'static str,
}

/// Name, start, end and whether it is unfinished.
type Paired<'a> = (&'a str, i64, i64, bool);

fn halves() -> impl Strategy<Value = Vec<Half>> {
    let half = (0..60i64, any::<bool>(), 0..2 * NAMES.len()).prop_map(|(time_ns, is_begin, name)| {
        let name = if is_begin { NAMES[name / 2] } else { NAMES.get(name).copied().unwrap_or("") };
        Half { time_ns, is_begin, name }
    });
    (vec(half, 0..120), any::<bool>()).prop_map(|(mut halves, in_order)| {
        if in_order {
            halves.sort_by_key(|half| half.time_ns);
        }
        halves
    })
}

fn slow_pairs(mut halves: Vec<Half>, file_end_ns: i64) -> Vec<Paired<'static>> {
    halves.sort_by_key(|half| half.time_ns);
    let (mut open, mut paired) = (Vec::<Half>::new(), Vec::new());
    let has = |is_begin, name| halves.iter().any(|half| (half.is_begin, half.name) == (is_begin, name));
    for &half in &halves {
        let may_close = |begin: &Half| half.name.is_empty() || !has(true, half.name) && !has(false, begin.name);
        let innermost = open.last().filter(|begin| may_close(begin)).map(|_| open.len() - 1);
        if half.is_begin {
            open.push(half);
        } else if let Some(closed) = open.iter().rposition(|begin| begin.name == half.name).or(innermost) {
            let begin = open.remove(closed);
            paired.push((begin.name, begin.time_ns, half.time_ns, false));
        }
    }
    paired.extend(open.iter().map(|begin| (begin.name, begin.time_ns, file_end_ns, true)));
    sorted(paired)
}

fn sorted(mut paired: Vec<Paired>) -> Vec<Paired> {
    paired.sort();
    paired
}

fn kept(trace: &Trace) -> Vec<Paired<'_>> {
    let slices = lanes(trace).flat_map(|lane| lane.iter());
    sorted(slices.map(|s| (trace.timeline.name_of(s.label), s.start_ns, s.end_ns, s.unfinished)).collect())
}

fn add_halves(timeline: &mut TimelineBuilder, halves: &[Half]) {
    let track = add_track(timeline, "main", TrackKind::Thread);
    for half in halves {
        let (label, name) = (timeline.label(half.name, ""), timeline.names.intern(half.name));
        match half.is_begin {
            true => timeline.add_begin(track, label, half.time_ns, b""),
            false => timeline.add_end(track, name, half.time_ns, b""),
        }
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn begins_and_ends_pair_in_time_order(halves in halves(), layout in tiny_layout()) {
        let trace = build_files(layout, 0, &[&|timeline| add_halves(timeline, &halves)]);
        let expected = slow_pairs(halves.clone(), trace.timeline.duration_ns());
        let unmatched = halves.iter().filter(|h| !h.is_begin).count() - expected.iter().filter(|p| !p.3).count();
        prop_assert_eq!(kept(&trace), expected);
        prop_assert_eq!(trace.warnings.iter().map(|warning| warning.count).sum::<u64>(), unmatched as u64);
    }

    #[test]
    fn async_events_pair_by_key_and_operations_never_nest(keys in vec(halves(), 1..4), layout in tiny_layout()) {
        let trace = build_files(layout, 0, &[&|timeline| {
            let group = timeline.add_group("process");
            for (key, halves) in NAMES.into_iter().zip(&keys) {
                for half in halves {
                    let phase = if half.is_begin { AsyncPhase::Begin } else { AsyncPhase::End };
                    let (label, time_ns) = (timeline.label(half.name, key), half.time_ns);
                    timeline.add_async(&AsyncEvent { phase, time_ns, key, group, label, track: None, args: b"" });
                }
            }
        }]);
        let expected = keys.into_iter().flat_map(|halves| slow_pairs(halves, trace.timeline.duration_ns()));
        prop_assert_eq!(kept(&trace), sorted(expected.collect()));
        let key_of = |slice: &tideroot::timeline::Slice| trace.timeline.labels.get(slice.label).category;
        for lane in lanes(&trace) {
            for slice in lane.iter() {
                prop_assert!(lane.with_ancestors(slice.ordinal).iter().all(|outer| key_of(outer) == key_of(&slice)));
            }
        }
    }
}

#[test]
fn the_arguments_of_a_begin_and_its_end_are_both_kept() {
    let trace = build(|timeline| {
        let (track, label) = (add_track(timeline, "main", TrackKind::Thread), timeline.label("load", ""));
        timeline.add_begin(track, label, 0, br#"{"url":"a"}"#);
        timeline.add_end(track, NameId::EMPTY, 5, br#"{"status":200}"#);
    });
    let slice = lanes(&trace).next().unwrap().slice(0).unwrap();
    assert_eq!(trace.timeline.args.reader().texts(slice.args), [r#"{"url":"a"}"#, r#"{"status":200}"#]);
}

#[test]
fn nothing_nests_on_a_flat_track() {
    let trace = build(|timeline| {
        let track = crate::traces::add_thread(timeline, "ranges", &[("a", 0, 9), ("b", 2, 4), ("c", 5, 6)]);
        timeline.track_mut(track).flat = true;
    });
    assert_eq!(Vec::from_iter(lanes(&trace).map(|lane| (lane.count(), lane.depths()))), [(1, 1), (2, 1)]);
}

#[test]
fn impossible_times_are_counted_and_skipped() {
    let trace = build(|timeline| {
        let (track, label) = (add_track(timeline, "main", TrackKind::Thread), timeline.label("a", ""));
        timeline.add_slice(track, label, 9, 3, b"");
        timeline.add_slice(track, label, 0, i64::MAX, b"");
        timeline.add_begin(track, label, i64::MIN, b"");
        timeline.add_slice(track, label, 1, 2, b"");
    });
    assert_eq!(kept(&trace), [("a", 1, 2, false)]);
    assert!(warnings(&trace, "skipped")[0].contains("(3 in all)"));
}
