//! What stands out, and what does not.

use serde_json::{Value, json};
use tideroot::study::{EpisodeKind, Fault, Jank, Stops, Subject};
use tideroot::timeline::{TrackId, TrackKind};

use crate::scene::{MS, Scene, sentences};
use crate::support::{ask, column, open};

/// Forty turns of `loop`, in which `inner` takes 3 to 5 ms. Some turns end with a slice of so many more.
fn turns(scene: &mut Scene, thread: TrackId, extras: &[(i64, &str, i64)]) {
    for turn in 0..40 {
        let (at, end) = (turn * 200, turn * 200 + 3 + turn % 3);
        let extra = extras.iter().find(|extra| extra.0 == turn);
        let last = end + extra.map_or(0, |extra| extra.2);
        scene.add(thread, &[("loop", at, last), ("inner", at, last), ("work", at, end)]);
        extra.inspect(|extra| scene.add(thread, &[(extra.1, end, last)]));
    }
}

fn with_extras(extras: &[(i64, &str, i64)]) -> Vec<Value> {
    let mut scene = Scene::new(MS);
    let main = scene.thread("main", 1);
    turns(&mut scene, main, extras);
    sentences(&scene.finish())
}

#[test]
fn a_steady_trace_says_so() {
    let mut scene = Scene::new(MS);
    let main = scene.thread("main", 1);
    turns(&mut scene, main, &[]);
    let answer = ask(&scene.finish(), "findings", json!({}));
    assert_eq!(answer["total"], 0);
    assert!(answer["sentence"].as_str().unwrap().starts_with("Nothing stands out: no frame"));
}

#[test]
fn one_cause_is_one_finding_and_all_its_times_count() {
    let expected = [
        "loop at 1.4 s took 44 ms, 40 ms more than usual; save took 40 ms of that. \
         The same cause struck 2 more times, for another 60 ms.",
        "loop at 200 ms took 74 ms, 70 ms more than usual; load took 70 ms of that.",
    ];
    assert_eq!(with_extras(&[(1, "load", 70), (4, "save", 30), (7, "save", 40), (10, "save", 30)]), expected);
}

#[test]
fn having_nothing_to_do_is_no_finding_but_a_wait_within_the_work_is() {
    assert!(with_extras(&[(1, "EpollSelector.select", 150), (4, "Queue.get", 90)]).is_empty());
    assert!(with_extras(&[(1, "ServerSocket.accept", 150), (4, "accept4", 90)]).is_empty());
    for name in ["time.sleep", "Node.accept", "ConnectionQueue.get"] {
        assert_eq!(with_extras(&[(1, name, 150)]).len(), 1, "{name}");
    }
}

#[test]
fn slow_ones_do_not_hide_each_other_by_being_many() {
    for (turns, others) in [(Vec::from_iter((0..40).step_by(3)), 13), (Vec::from_iter(16..40), 23)] {
        let found = with_extras(&Vec::from_iter(turns.iter().map(|&turn| (turn, "query", 50))));
        let [sentence] = &found[..] else { panic!("{found:?}") };
        let end = format!(" of that. The same cause struck {others} more times");
        assert!(["; query took ", &end].iter().all(|part| sentence.as_str().unwrap().contains(part)), "{sentence}");
    }
}

/// One `request` after another, of these lengths in ms.
fn requests(lengths: impl Iterator<Item = i64>) -> (Scene, TrackId) {
    let mut scene = Scene::new(MS);
    let main = scene.thread("main", 1);
    (0..).zip(lengths).for_each(|(turn, ms)| scene.add(main, &[("request", turn * 1000, turn * 1000 + ms)]));
    (scene, main)
}

#[test]
fn those_that_are_too_many_to_look_into_still_count() {
    let (scene, _) = requests((0..5000).map(|turn| if turn % 5 == 0 { 35 } else { 5 }));
    let first = &ask(&scene.finish(), "findings", json!({}))["rows"][0];
    assert_eq!([&first["count"], &first["lostNs"]], [&json!(1000), &json!(30_000 * MS)]);
    assert!(first["sentence"].as_str().unwrap().ends_with("That happened about 999 more times, for another 30 s."));
}

#[test]
fn the_long_tail_of_many_is_chance() {
    // The quantiles of a logistic curve stand in for those of a normal one, and it is cut where 4,000 of those end.
    let quantile = |rank: i64| (((rank as f64 + 0.5) / (3999.5 - rank as f64)).ln() / 1.63).clamp(-3.5, 3.5);
    let (scene, _) = requests((0..4000).map(|turn| (20.0 * (0.5 * quantile(turn * 1237 % 4000)).exp()) as i64));
    assert!(sentences(&scene.finish()).is_empty());
}

#[test]
fn small_delays_all_over_are_the_machine_and_do_not_add_up() {
    let noise = (0..6).map(|index| (3 * index + 1, ["a", "b", "c"][index as usize % 3], 15));
    let found = with_extras(&Vec::from_iter(noise.chain([(31, "rebuild", 40)])));
    assert_eq!(found, ["loop at 6.2 s took 44 ms, 40 ms more than usual; rebuild took 40 ms of that."]);
}

#[test]
fn a_pause_is_told_once() {
    let mut scene = Scene::new(MS);
    let (main, memory) = (scene.thread("main", 1), scene.track("GC", TrackKind::Runtime));
    turns(&mut scene, main, &[(1, "work", 80)]);
    for (from, to) in [(204, 284), (1100, 1180)] {
        scene.study.add_collection(memory, scene.time(from, to), Stops::All);
    }
    let sentence =
        "Garbage collection stopped the program for 160 ms (2 times, the longest 80 ms), 2% of the recording.";
    assert_eq!(sentences(&scene.finish()), [sentence]);
}

#[test]
fn a_stall_is_the_interaction_and_not_again_its_frame_or_its_task() {
    let mut scene = Scene::new(MS);
    let main = scene.thread("main", 1);
    let (frames, inputs) = (scene.track("Frames", TrackKind::Frames), scene.track("Inputs", TrackKind::Runtime));
    let jank = Some(Jank { fault: Fault::Own, reason: scene.study.names.intern("") });
    scene.episode(main, ("task", 10, 490), EpisodeKind::LongTask, main);
    scene.add(main, &[("search", 20, 480)]);
    scene.episode(frames, ("Frame", 5, 500), EpisodeKind::Frame { number: None, jank, is_dropped: false }, main);
    let phases =
        EpisodeKind::Interaction { input_delay_ns: 10 * MS, processing_ns: 480 * MS, presentation_ns: 10 * MS };
    scene.episode(inputs, ("keypress", 0, 500), phases, main);
    let sentence = "The keypress interaction at 0 ns took 500 ms; search took 460 ms of that. \
        Its longest phase was processing, at 480 ms.";
    assert_eq!(sentences(&scene.finish()), [sentence]);
}

#[test]
fn the_worst_frame_is_the_janky_one_and_drops_are_no_peers() {
    let mut scene = Scene::new(MS);
    let (main, frames) = (scene.thread("main", 1), scene.track("Frames", TrackKind::Frames));
    let missed = Some(Jank { fault: Fault::Own, reason: scene.study.names.intern("deadline missed") });
    // The third and the fourth overlap.
    let all = [(0, 4, None), (20, 36, None), (40, 49, missed), (47, 48, None), (60, 64, None), (80, 99, None)];
    for (number, (from, to, jank)) in (1..).zip(all) {
        let kind = EpisodeKind::Frame { number: Some(number), jank, is_dropped: number == 6 };
        scene.episode(frames, ("Frame", from, to), kind, main);
        scene.add(main, &[("draw", from, from + 1)]);
    }
    scene.add(main, &[("inflate", 41, 47)]);
    let trace = scene.finish();
    let answer = ask(&trace, "why", json!({}));
    let sentence = "Frame 3 took 9 ms, 5 ms more than usual; inflate took 5 ms of that. It was late: deadline missed.";
    assert_eq!([&answer["sentence"], &answer["peers"]], [&json!(sentence), &json!(4)]);
    assert_eq!(sentences(&trace), [sentence]);
    let strip = ask(&trace, "frames", json!({ "track": frames.0, "pixels": 100 }));
    assert_eq!([&strip["count"], &strip["slow"], &strip["dropped"]], [5, 1, 1]);
    assert_eq!(column(&json!({ "rows": strip["worst"] }), "slow")[..2], [true, false]);
    assert_eq!(ask(&trace, "summary", json!({}))["timeline"]["subject"]["framesTrack"], frames.0);
}

#[test]
fn a_frame_that_is_slower_but_in_time_loses_nothing() {
    let game = |slow_ms: i64| {
        let mut scene = Scene::new(MS);
        let main = scene.thread("main", 1);
        for frame in 0..40 {
            scene.add(main, &[("Frame", frame * 20, frame * 20 + if frame == 39 { slow_ms } else { 3 })]);
        }
        scene.study.subjects.push(Subject { process: scene.process, main_thread: Some(main) });
        scene.study.frame_loops.push((main, scene.timeline.names.intern("Frame")));
        sentences(&scene.finish())
    };
    assert!(game(18).is_empty());
    assert_eq!(game(22), ["Frame at 780 ms took 22 ms, 19 ms more than usual."]);
}

#[test]
fn a_hang_stands_out_and_a_lost_end_does_not() {
    let unended_at = |ms: i64| {
        let turns =
            (0..20).map(|turn| json!({ "ph": "X", "name": "request", "ts": turn * 10_000, "dur": 5000, "tid": 1 }));
        let begin = json!({ "ph": "B", "name": "request", "ts": ms * 1000, "tid": 1 });
        let last = json!({ "ph": "X", "name": "tick", "ts": 5_200_000, "dur": 0, "tid": 2 });
        sentences(&open(Value::from_iter(turns.chain([begin, last])).to_string()))
    };
    assert_eq!(unended_at(200), ["request at 200 ms had taken 5 s when the recording ended, where 5 ms is usual."]);
    assert!(unended_at(107).is_empty());
}
