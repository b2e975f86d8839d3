//! A slice against its peers.

use std::collections::BTreeMap;

use proptest::prelude::*;
use serde_json::json;
use tideroot::study::Stops;
use tideroot::timeline::TrackKind;

use crate::scene::{MS, Scene, why};
use crate::support::{ask, open, seeded};

#[test]
fn the_excess_is_blamed_and_not_the_largest_name() {
    let mut scene = Scene::new(MS);
    let main = scene.thread("main", 1);
    for (at, path_ms) in (0..).step_by(100).zip([1, 1, 6, 1, 2]) {
        scene
            .add(main, &[("tick", at, at + 20 + path_ms), ("draw", at, at + 18), ("path", at + 18, at + 18 + path_ms)]);
    }
    let answer = why(&scene.finish(), "tick");
    assert_eq!(answer["sentence"], "tick at 200 ms took 26 ms, 5 ms more than usual; path took 5 ms of that.");
    let branches = answer["tree"].as_array().unwrap().iter();
    let tree: Vec<_> =
        branches.map(|it| json!([it["depth"], it["name"], it["totalNs"], it["typicalTotalNs"]])).collect();
    let expected = json!([[0, "tick", 26 * MS, 21 * MS], [1, "path", 6 * MS, MS], [1, "draw", 18 * MS, 18 * MS]]);
    assert_eq!(json!(tree), expected);
}

#[test]
fn time_that_is_spread_thinly_is_blamed_on_the_branch_that_holds_it() {
    let mut scene = Scene::new(MS);
    let main = scene.thread("main", 1);
    scene.add(main, &[("request", 0, 100), ("render", 5, 95), ("compile", 10, 90)]);
    scene.add(main, &[("a", 10, 40), ("b", 40, 60), ("c", 60, 75), ("d", 75, 90)]);
    let sentence = "request at 0 ns took 100 ms; compile took 80 ms of that: 30 ms in a and 20 ms in b.";
    assert_eq!(why(&scene.finish(), "request")["sentence"], sentence);
}

#[test]
fn a_counter_in_a_name_is_ignored_but_a_number_that_recurs_is_not() {
    let mut scene = Scene::new(MS);
    let main = scene.thread("main", 1);
    for step in 0..9 {
        let (at, end) = (step * 100, step * 100 + if step == 4 { 50 } else { 20 });
        let (name, upload) = (format!("step {step}"), format!("upload {}", 70 + step));
        scene.add(
            main,
            &[(&name, at, end), (&upload, at, at + 5), ("layer 1", at + 5, at + 15), ("layer 2", at + 15, end)],
        );
    }
    let answer = why(&scene.finish(), "step 4");
    assert_eq!([&answer["peers"], &answer["causes"][0]["name"]], [&json!(8), &json!("layer 2")]);
    let upload = answer["causes"].as_array().unwrap().iter().find(|cause| cause["name"] == "upload 74").unwrap();
    assert_eq!(upload["typicalSelfNs"], 5 * MS);
}

#[test]
fn samples_go_on_below_a_slice_but_a_caller_takes_none_of_its_time() {
    let mut scene = Scene::new(MS);
    let main = scene.thread("main", 1);
    let samples = scene.samples_beside(main);
    scene.add(main, &[("task", 0, 100), ("call", 1, 99), ("layout", 30, 90)]);
    scene.add(samples, &[("app.onKey", 2, 100), ("app.measure", 25, 92)]);
    let answer = why(&scene.finish(), "call");
    assert_eq!(
        answer["sentence"],
        "call at 1 ms took 98 ms; layout, under app.measure, took 60 ms of that, and app.onKey 30 ms."
    );
    assert_eq!(answer["causes"][1]["from"], "samples");
}

#[test]
fn copies_of_slices_among_the_samples_tell_a_caller_that_began_with_its_callee() {
    let event = |name, ts, dur| json!({ "ph": "X", "name": name, "cat": "devtools.timeline", "pid": 1, "tid": 1, "ts": ts, "dur": dur });
    let frame = |name| json!({ "functionName": name, "url": "app.js", "lineNumber": 0, "columnNumber": 0 });
    let nodes = json!([{ "id": 1, "callFrame": { "functionName": "(root)" } }, { "id": 2, "parent": 1, "callFrame": frame("onKey") }, { "id": 3, "parent": 2, "callFrame": frame("measure") }]);
    let chunk = json!({ "cpuProfile": { "nodes": nodes, "samples": [2, 3, 3, 2, 1] }, "timeDeltas": [1000, 20_000, 30_000, 29_000, 10_000] });
    let profile = |name, data| json!({ "ph": "P", "name": name, "id": "0x1", "pid": 1, "tid": 1, "ts": 0, "args": { "data": data } });
    let page = json!({ "frames": [{ "frame": "F", "url": "https://shop.example/", "processId": 1 }] });
    let events = json!([
        { "ph": "I", "name": "TracingStartedInBrowser", "pid": 2, "tid": 2, "ts": 0, "args": { "data": page } },
        { "ph": "M", "name": "thread_name", "pid": 1, "tid": 1, "args": { "name": "CrRendererMain" } },
        event("RunTask", 0, 100_000),
        event("FunctionCall", 1000, 89_000),
        event("Layout", 20_000, 60_000),
        event("Paint", 92_000, 8000),
        profile("Profile", json!({ "startTime": 0 })),
        profile("ProfileChunk", chunk),
    ]);
    let answer = why(&open(events.to_string()), "RunTask");
    let causes = answer["causes"].as_array().unwrap().iter().take(3);
    let causes = Vec::from_iter(causes.map(|cause| json!([cause["name"], cause["selfNs"]])));
    assert_eq!(json!(causes), json!([["Layout", 60 * MS], ["onKey", 29 * MS], ["Paint", 8 * MS]]));
    assert!(
        answer["sentence"].as_str().unwrap().contains("Layout, under measure (app.js:1),"),
        "{}",
        answer["sentence"]
    );
}

#[test]
fn cpu_time_tells_of_waiting_and_peers_keep_to_the_thread_that_is_asked_for() {
    let event = |tid, ts, dur, tdur| json!({ "ph": "X", "name": "job", "pid": 1, "tid": tid, "ts": ts, "dur": dur, "tdur": tdur });
    let trace =
        open(json!([event(1, 0, 90_000, 9000), event(2, 0, 5000, 5000), event(2, 6000, 4000, 4000)]).to_string());
    let sentence = why(&trace, "job")["sentence"].as_str().unwrap().to_owned();
    assert!(sentence.ends_with("Its thread ran for only 9 ms: it waited, or the machine was busy."), "{sentence}");
    let answer = ask(&trace, "why", json!({ "name": "job", "tid": 2 }));
    assert_eq!([&answer["peers"], &answer["typicalNs"], &answer["cpuNs"]], [1, 4 * MS, 5 * MS]);
}

#[test]
fn of_very_many_peers_only_some_are_read_and_the_median_length_is_exact() {
    let event =
        |index: i64| json!({ "ph": "X", "name": "job", "pid": 1, "tid": 1, "ts": index * 30_000, "dur": index });
    let answer = why(&open(json!(Vec::from_iter((1..=20_000).map(event))).to_string()), "job");
    assert_eq!([&answer["peers"], &answer["typicalNs"]], [19_999, 10_000_000]);
    assert!(answer["peersRead"].as_u64().unwrap() < 4000);
    assert!(answer["causes"][0]["typicalSelfNs"].as_i64().unwrap().abs_diff(10_000_000) < 100_000);
}

/// A name, a start, an end and a depth.
type Nested = (&'static str, i64, i64, usize);

/// Each step waits, and then enters a name or leaves the innermost slice.
fn nested(names: &'static [&'static str]) -> impl Strategy<Value = Vec<Nested>> {
    prop::collection::vec((0..5i64, prop::option::of(prop::sample::select(names))), 0..90).prop_map(|steps| {
        let (mut all, mut open, mut now) = (Vec::<Nested>::new(), Vec::new(), 0);
        for (wait, name) in steps.into_iter().chain([(0, None); 90]) {
            now += wait;
            if let Some(name) = name {
                all.push((name, now, now, open.len()));
                open.push(all.len() - 1);
            } else if let Some(index) = open.pop() {
                // With no length, it is not defined whose child a slice is.
                now = now.max(all[index].1 + 1);
                all[index].2 = now;
            }
        }
        all
    })
}

/// Self times by name, found moment by moment.
fn weigh_slowly(
    own: usize,
    slices: &[Nested],
    functions: &[Nested],
    pauses: &[(i64, i64)],
) -> BTreeMap<&'static str, i64> {
    let (_, from, to, depth) = slices[own];
    let below = || slices[own..=own].iter().chain(slices[own + 1..].iter().take_while(move |slice| slice.3 > depth));
    let mut times = BTreeMap::new();
    for now in from..to {
        let is_open = |slice: &&Nested| (slice.1..slice.2).contains(&now);
        let slice = below().filter(is_open).last().unwrap();
        let callee = functions.iter().rfind(is_open).filter(|function| function.1 >= slice.1 || slice.3 == 0);
        let is_paused = pauses.iter().any(|&(start, end)| (start..end).contains(&now) && (from < start || end < to));
        *times.entry(if is_paused { "Garbage collection" } else { callee.unwrap_or(slice).0 }).or_default() += 1;
    }
    times
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn causes_agree_with_counting_every_moment(
        slices in nested(&["a", "b", "c"]),
        functions in prop_oneof![Just(Vec::new()), nested(&["f", "g"])],
        pauses in prop::collection::vec((0..40i64, 1..9i64), 0..5),
    ) {
        let alike = Vec::from_iter((0..slices.len()).filter(|&index| slices[index].0 == "a"));
        let length = |index: usize| slices[index].2 - slices[index].1;
        let Some(&own) = alike.iter().min_by_key(|&&index| -length(index)) else { return Ok(()) };
        let pauses = Vec::from_iter((0..).zip(pauses).map(|(turn, (at, ns))| (turn * 50 + at, turn * 50 + at + ns)));
        let mut scene = Scene::new(1);
        let (main, memory) = (scene.thread("main", 1), scene.track("GC", TrackKind::Runtime));
        let samples = scene.samples_beside(main);
        for (track, all) in [(main, &slices), (samples, &functions)] {
            scene.add(track, &Vec::from_iter(all.iter().map(|slice| (slice.0, slice.1, slice.2))));
        }
        pauses.iter().for_each(|&(from, to)| scene.study.add_collection(memory, scene.time(from, to), Stops::All));
        let answer = why(&scene.finish(), "a");

        let weigh = |index| weigh_slowly(index, &slices, &functions, &pauses);
        let peers = Vec::from_iter(alike.iter().copied().filter(|&index| index != own));
        let median = |of: &dyn Fn(usize) -> i64| {
            let mut values = Vec::from_iter(peers.iter().map(|&peer| of(peer)));
            values.sort();
            values.get(values.len().saturating_sub(1) / 2).copied()
        };
        prop_assert_eq!(&answer["peers"], peers.len());
        prop_assert_eq!(answer["typicalNs"].as_i64(), median(&length));
        let usual = |name| median(&|peer| weigh(peer).get(name).copied().unwrap_or(0)).unwrap_or(0);
        let expected = BTreeMap::from_iter(weigh(own).into_iter().map(|(name, ns)| (name, json!([ns, usual(name)]))));
        let causes = answer["causes"].as_array().unwrap();
        let timed = causes.iter().filter(|cause| cause["selfNs"] != 0);
        let found = timed.map(|it| (it["name"].as_str().unwrap(), json!([it["selfNs"], it["typicalSelfNs"]])));
        prop_assert_eq!(BTreeMap::from_iter(found), expected);
        prop_assert!(causes.is_sorted_by_key(|cause| -cause["excessNs"].as_i64().unwrap()));
        prop_assert_eq!(&answer["tree"][0]["totalNs"], length(own));
    }
}
