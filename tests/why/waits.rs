//! Who kept a thread waiting.

use serde_json::json;
use tideroot::base::names::NameId;
use tideroot::study::LockWait;
use tideroot::timeline::ThreadState::{self, Runnable, Running, Sleeping};
use tideroot::timeline::{Call, CallSide, StateInterval, StatesWriter, TrackId, Waker};

use crate::scene::{MS, Scene, sentences, why};

/// Each state lasts until the next, and may be ended by a thread.
fn set_states(scene: &mut Scene, thread: TrackId, states: &[(ThreadState, i64, Option<TrackId>)]) {
    let (mut writer, mut from) = (StatesWriter::default(), 0);
    for &(state, to, waker) in states {
        let waker = waker.map_or(Waker::Unknown, |track| Waker::Thread { track, may_be_bystander: false });
        writer.add(&StateInterval { waker, ..StateInterval::new(state, from * MS, to * MS) });
        from = to;
    }
    scene.timeline.set_states(thread, writer.finish());
}

#[test]
fn a_wait_leads_to_its_waker_and_on_to_whom_that_waited_for() {
    let mut scene = Scene::new(MS);
    let [main, worker, disk] = [("main", 1), ("worker", 2), ("disk", 3)].map(|(name, tid)| scene.thread(name, tid));
    scene.add(main, &[("open", 5, 60), ("thumbnail", 8, 55)]);
    scene.add(worker, &[("decode", 11, 51)]);
    scene.add(disk, &[("read", 12, 46)]);
    set_states(
        &mut scene,
        main,
        &[(Running, 10, None), (Sleeping, 50, Some(worker)), (Runnable, 53, None), (Running, 70, None)],
    );
    set_states(&mut scene, worker, &[(Running, 12, None), (Sleeping, 45, Some(disk)), (Running, 70, None)]);
    let answer = why(&scene.finish(), "open");
    assert_eq!(
        answer["states"],
        json!({ "runningNs": 12 * MS, "runnableNs": 3 * MS, "sleepingNs": 40 * MS, "blockedNs": 0 })
    );
    let [sleep, queue] = [0, 1].map(|index| &answer["waits"][index]);
    assert!(
        answer["sentence"].as_str().unwrap().ends_with("Its thread slept for 40 ms until worker woke it from decode.")
    );
    assert_eq!([&sleep["place"]["name"], &sleep["chain"][0]["place"]["name"]], ["thumbnail", "read"]);
    assert_eq!(queue["text"], "waited 3 ms for a CPU");
}

#[test]
fn a_call_leads_to_its_server() {
    let mut scene = Scene::new(MS);
    let [main, server] = [("main", 1), ("binder", 2)].map(|(name, tid)| scene.thread(name, tid));
    scene.add(main, &[("layout", 0, 30)]);
    scene.add(server, &[("relayout", 6, 24)]);
    set_states(&mut scene, main, &[(Running, 5, None), (Sleeping, 25, Some(server)), (Running, 30, None)]);
    let side = |thread, from, to| CallSide { thread, track: thread, time: scene.time(from, to) };
    let call = Call { caller: side(main, 4, 26), server: side(server, 5, 25) };
    scene.timeline.add_call(call);
    let text = "waited 20 ms for an answer from app, which was in relayout";
    assert_eq!(why(&scene.finish(), "layout")["waits"][0]["text"], text);
}

#[test]
fn a_lock_is_one_finding_that_names_its_holder() {
    let mut scene = Scene::new(MS);
    let [first, second, holder] =
        [("http-1", 1), ("http-2", 2), ("cron", 3)].map(|(name, tid)| scene.thread(name, tid));
    scene.add(holder, &[("refresh", 0, 100)]);
    scene.add(second, &[("request", 15, 105)]);
    let (lock, unknown) = (scene.study.names.intern("the rates"), NameId::EMPTY);
    for (thread, from, to) in [(first, 10, 100), (second, 20, 101)] {
        let (time, owner) = (scene.time(from, to), Some(holder));
        scene.study.lock_waits.push(LockWait { thread, time, lock, owner, held_in: unknown, wanted_in: unknown });
    }
    let trace = scene.finish();
    assert_eq!(why(&trace, "request")["waits"][0]["text"], "waited 81 ms for the rates, which cron held in refresh");
    assert_eq!(
        sentences(&trace),
        ["Threads waited 171 ms for the rates (2 times, the longest 90 ms); cron held it (refresh)."]
    );
}
