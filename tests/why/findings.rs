//! What stands out, and what does not.

use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};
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
    // From some time on: always, for a while, and in every other turn.
    for turns in [Vec::from_iter(16..40), Vec::from_iter(10..24), Vec::from_iter((20..40).step_by(2))] {
        let others = turns.len() - 1;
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
    let (scene, _) = requests((0..10_000).map(|turn| if turn % 10 == 0 { 35 } else { 5 }));
    let first = &ask(&scene.finish(), "findings", json!({}))["rows"][0];
    assert_eq!([&first["count"], &first["lostNs"]], [&json!(1000), &json!(30_000 * MS)]);
    assert!(first["sentence"].as_str().unwrap().ends_with("That happened about 999 more times, for another 30 s."));
}

/// Between 0 and 1, and the same in every run.
fn chances(seed: u8) -> impl FnMut() -> f64 {
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
    move || (f64::from(random.next_u32()) + 0.5) / 2f64.powi(32)
}

fn log_normal(deviation: f64, chance: &mut dyn FnMut() -> f64) -> f64 {
    (deviation * (-2.0 * chance().ln()).sqrt() * (std::f64::consts::TAU * chance()).cos()).exp()
}

type Lengths = fn(&mut dyn FnMut() -> f64) -> f64;

/// In ms: tails, with and without a fixed part, and then mixtures of routes.
const STEADY: [Lengths; 8] = [
    |chance| 7.0 - 5.0 * chance().ln(),
    |chance| 50.0 - 20.0 * chance().ln(),
    |chance| 20.0 * log_normal(0.5, chance),
    |chance| 20.0 + 5.0 * log_normal(1.0, chance),
    |chance| log_normal(0.1, chance) * if chance() < 0.5 { 5.0 } else { 20.0 },
    |chance| log_normal(0.3, chance) * if chance() < 0.8 { 5.0 } else { 60.0 },
    |chance| log_normal(0.05, chance) * if chance() < 0.8 { 10.0 } else { 22.0 },
    |chance| log_normal(0.1, chance) * [2.0, 2.0, 15.0, 15.0, 90.0][(chance() * 5.0) as usize],
];

#[test]
fn tails_and_common_sorts_are_chance_and_a_spike_among_them_is_not() {
    let mut alarms = Vec::new();
    for (shape, length) in STEADY.into_iter().enumerate() {
        for (seed, count) in [(1, 200), (2, 200), (3, 3000), (4, 5000)] {
            let chance = &mut chances(seed);
            let mut lengths = Vec::from_iter((0..count).map(|_| length(chance) as i64));
            if !sentences(&requests(lengths.iter().copied()).0.finish()).is_empty() {
                alarms.push((shape, seed));
            }
            lengths[100] = 990;
            let found = sentences(&requests(lengths.into_iter()).0.finish());
            let first = found.first().and_then(Value::as_str).unwrap_or_default();
            assert!(first.starts_with("request at 100 s took 990 ms"), "{shape} {seed}: {found:?}");
        }
    }
    // The fence is drawn for one recording in a hundred, from an estimate.
    assert!(alarms.len() <= 1, "{alarms:?}");
}

#[test]
fn two_routes_are_told_as_such_with_all_that_is_below_them() {
    let mut scene = Scene::new(MS);
    let main = scene.thread("main", 1);
    for at in (0..200).map(|turn| turn * 100) {
        if at % 400 == 0 {
            scene.add(main, &[("request", at, at + 60), ("query", at, at + 55)]);
        } else {
            scene.add(main, &[("request", at, at + 12)]);
            (0..5).for_each(|part| scene.add(main, &[("query", at + 2 * part, at + 2 * part + 2)]));
        }
    }
    let sentence =
        "Nothing stands out: request is of two sorts from start to end. 25% take about 60 ms, and the rest 12 ms.";
    assert_eq!(ask(&scene.finish(), "findings", json!({}))["sentence"], sentence);
}

#[test]
fn timeouts_and_one_slow_worker_stand_out_however_common() {
    let (scene, _) = requests((0..200).map(|turn| if turn % 4 == 0 { 900 } else { 5 }));
    assert_eq!(ask(&scene.finish(), "findings", json!({}))["rows"][0]["count"], 50);

    let mut scene = Scene::new(MS);
    for (tid, ms) in [(1, 5), (2, 40), (3, 5), (4, 5)] {
        let worker = scene.thread(&format!("worker-{tid}"), tid);
        (0..50).for_each(|turn| scene.add(worker, &[("request", turn * 100 + tid, turn * 100 + tid + ms)]));
    }
    let first = &ask(&scene.finish(), "findings", json!({}))["rows"][0];
    assert_eq!([&first["count"], &first["place"]["tid"]], [50, 2]);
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

#[test]
fn what_ran_is_no_wait_whatever_its_name() {
    let found = |names: &[&str], cpu_us: i64| {
        let turn = |turn: i64| {
            let (dur, tdur) = if turn == 9 { (400_000, cpu_us) } else { (2000, 2000) };
            names
                .iter()
                .map(move |name| json!({ "ph": "X", "name": name, "ts": turn * 500_000, "dur": dur, "tdur": tdur }))
        };
        sentences(&open(Value::from_iter((0..20).flat_map(turn)).to_string())).len()
    };
    for names in [&["request", "runIdleCallback"][..], &["applySleepSchedule"]] {
        assert_eq!([found(names, 390_000), found(names, 2000)], [1, 0], "{names:?}");
    }
}
