//! Threads, their frames, and what only each of them keeps.

use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::json;
use tideroot::base::steps::run;
use tideroot::heap::*;

use crate::sketch::{AMPLE_BYTES, Sketch, indexed, listed};
use crate::support::{ask, seeded};

fn add_thread(sketch: &mut Sketch, name: &str, frames: &[&str], locals: &[(u32, &str)]) {
    let own = sketch.builder.add_root(Root::new(RootKind::Thread, name));
    let frames = frames.iter().map(|&frame| frame.to_owned()).collect();
    let stack = sketch.builder.add_root(Root { frames, ..Root::new(RootKind::Stack, name) });
    let object = sketch.object(&format!("Thread#{name}"));
    sketch.builder.hold(own, object, Via::None);
    for &(frame, local) in locals {
        let local = sketch.object(local);
        sketch.builder.hold(stack, local, Via::Frame(frame));
    }
    let thread =
        Thread { name: name.to_owned(), roots: vec![own, stack], state: None, is_out_of_memory: name == "small" };
    sketch.builder.info().threads.push(thread);
}

#[test]
fn a_thread_has_its_frames_their_locals_and_what_only_it_keeps() {
    let mut sketch = Sketch::new(
        "<static> --> Pool=1 -first-> Thread#big=2 -locals-> Scratch=4 \n Pool -second-> Thread#small=8
         Request=100 -body-> byte[]=1000 \n Reply=200 -body-> byte[] \n Both=10000",
    );
    let frames = ["Object.wait(Native Method)", "Request.handle(Request.java:7)", "Thread.run(Thread.java:1)"];
    let locals = [(1, "Pool"), (1, "Request"), (1, "Reply"), (1, "Reply"), (2, "Both"), (99, "Scratch")];
    add_thread(&mut sketch, "big", &frames, &locals);
    add_thread(&mut sketch, "small", &frames[2..], &[(0, "Both")]);
    let trace = indexed(sketch.builder);

    let rows = &ask(&trace, "threads", json!({}))["rows"];
    assert_eq!(
        listed(rows, &["name", "outOfMemory", "retainedBytes", "depth", "place"]),
        ["small true 8 1 Thread.run(Thread.java:1)", "big false 1306 3 Request.handle(Request.java:7)"]
    );
    assert_eq!(
        listed(&rows[1]["frames"], &["own", "localCount", "retainedBytes"]),
        ["false 0 0", "true 3 300", "false 1 0", "false 1 4"]
    );
    assert_eq!(rows[1]["frames"][3]["name"], json!(null));
    assert_eq!(
        listed(&rows[1]["frames"][1]["locals"], &["type", "shared"]),
        ["Reply false", "Request false", "Pool true"]
    );
    assert_eq!(listed(&ask(&trace, "threads", json!({ "sort": "retained" }))["rows"], &["name"]), ["big", "small"]);
    assert_eq!(ask(&trace, "summary", json!({}))["heaps"][0]["outOfMemoryThread"], "small");
}

proptest! {
    #![proptest_config(seeded(200))]

    /// Roots 0 to 2 are the stacks of threads, and 3 is a static one. Object `n` has the size `1 << n`.
    #[test]
    fn a_thread_keeps_what_would_be_freed_without_it(edges in vec((0..30u32, 0..30u32), 0..50), holds in vec((0..4u32, 0..30u32), 0..8)) {
        let mut builder = HeapBuilder::new(0, AMPLE_BYTES);
        let of = builder.add_type("A", Habit::default());
        (0..30).for_each(|node| _ = builder.add_object(node + 1, of, 1 << node));
        edges.iter().for_each(|&(from, to)| builder.add_edge(ObjectId(from), ObjectId(to), Via::None, EdgeKind::Strong));
        for _ in 0..3 {
            let roots = vec![builder.add_root(Root::new(RootKind::Stack, "stack"))];
            builder.info().threads.push(Thread { roots, ..Thread::default() });
        }
        builder.add_root(Root::new(RootKind::Static, "statics"));
        holds.iter().for_each(|&(root, object)| builder.hold(RootId(root), ObjectId(object), Via::None));
        let reached = |ended: u32| {
            let held = holds.iter().filter(|hold| hold.0 != ended).fold(0u64, |set, hold| set | 1 << hold.1);
            (0..30).fold(held, |set, _| edges.iter().fold(set, |set, &(from, to)| set | (set >> from & 1) << to))
        };
        let trace = indexed(builder);
        let shares = run(async |pace| ThreadShares::new(&trace.heaps.all()[0], pace).await.unwrap());
        prop_assert_eq!(shares.bytes, (0..3).map(|thread| reached(u32::MAX) & !reached(thread)).collect::<Vec<_>>());
    }
}
