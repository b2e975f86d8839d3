//! A GPU's busy time and launches, and the frames of games.

use serde_json::{Value, json};

use crate::events::*;
use crate::support::{fixture, open};

#[test]
fn each_kernel_is_joined_to_its_launch_whatever_the_flows_say() {
    let call = |category, id: u32, event| with(event, json!({ "cat": category, "args": { "correlation": id } }));
    let on_gpu = |stream: u32, event| with(event, json!({ "pid": 0, "tid": stream }));
    let flow = |phase, id: u32, ms| with(event(phase, "ac2g", ms, json!({})), json!({ "id": id, "bp": "e" }));
    let events: Vec<Value> = vec![
        slice("ProfilerStep#1", 0.0, 100.0),
        // The GPU's clock is 30 ms behind.
        call("cuda_runtime", 1, slice("cudaLaunchKernel", 40.0, 41.0)),
        on_gpu(7, call("kernel", 1, slice("gemm", 10.0, 30.0))),
        on_gpu(7, flow("f", 1, 10.0)),
        flow("s", 1, 40.0),
        call("cuda_runtime", 2, slice("cudaGraphLaunch", 15.0, 16.0)),
        on_gpu(8, call("kernel", 2, slice("relu", 20.0, 35.0))),
        on_gpu(8, call("gpu_memcpy", 2, slice("copy", 60.0, 70.0))),
        flow("s", 2, 15.0),
        on_gpu(8, flow("f", 2, 20.0)),
        on_gpu(8, call("cuda_sync", 3, slice("Stream Sync", 75.0, 90.0))),
    ];
    let trace = open(json!(events).to_string());
    let timeline = &trace.timeline;
    let name =
        |anchor: tideroot::timeline::Anchor| timeline.name_of(timeline.slice(anchor.slice.unwrap()).unwrap().label);
    let mut arrows: Vec<_> = timeline.flows.all().iter().map(|flow| [name(flow.from), name(flow.to)]).collect();
    arrows.sort_unstable();
    assert_eq!(arrows, [["cudaGraphLaunch", "copy"], ["cudaGraphLaunch", "relu"], ["cudaLaunchKernel", "gemm"]]);
    assert_eq!(drawn(&trace, "GPU busy"), ["GPU busy 10-35", "GPU busy 60-70"]);
    assert_eq!(Vec::from_iter(trace.study.gpus.iter().map(|gpu| timeline.group(gpu.process).pid)), [Some(PAGE.into())]);
}

#[test]
fn the_track_of_annotations_moves_no_track_that_links_know() {
    let annotation = with(slice("step", 0.0, 9.0), json!({ "cat": "gpu_user_annotation" }));
    let trace = open(json!([annotation, with(slice("later", 1.0, 2.0), json!({ "tid": 2 }))]).to_string());
    let names: Vec<_> = trace.timeline.tracks().map(|(_, track)| trace.timeline.names.get(track.name)).collect();
    assert_eq!(names, ["Thread 30", "Thread 2", "Thread 30 annotations"]);
}

#[test]
fn many_slices_with_the_name_of_a_frame_are_a_loop() {
    let loops = |count: u32| {
        let frames = (0..count).map(f64::from).map(|at| with(slice("Frame", at, at + 0.5), json!({ "tid": 2 })));
        let trace = open(json!(frames.chain([slice("Load", 0.0, 9.0)]).collect::<Vec<_>>()).to_string());
        Vec::from_iter(trace.study.frame_loops.iter().map(|(thread, _)| trace.timeline.track(*thread).unwrap().tid))
    };
    assert_eq!([loops(3), loops(20)], [vec![], vec![Some(2)]]);
}

#[test]
fn the_work_of_a_game_frame_is_on_the_thread_that_began_it() {
    let trace = open(fixture("unreal/synthetic-game.utrace"));
    let name = |id| trace.timeline.names.get(trace.timeline.track(id).unwrap().name);
    let (frames, thread) = trace.study.frame_threads[0];
    assert_eq!([name(frames), name(thread)], ["Game frames", "GameThread"]);
}
