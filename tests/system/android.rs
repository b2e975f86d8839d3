//! Binder calls, waits for locks, frames with their work, and the app under study.

use serde_json::json;
use tideroot::study::{EpisodeKind, Work};
use tideroot::trace::Trace;

use crate::pftrace_writer::*;
use crate::script::{kernel_text, marked, tid_of};
use crate::support::open;
use crate::tracks_as_text::{details, tracks};

fn send(time: i64, tid: u32, id: u32, reply: u32, flags: u32) -> String {
    format!(
        "{time} {tid} 0 binder_transaction: transaction={id} dest_node=1 dest_proc=2 dest_thread=0 reply={reply} flags={flags:#x} code=0x1f"
    )
}

fn receive(time: i64, tid: u32, id: u32) -> String {
    format!("{time} {tid} 0 binder_transaction_received: transaction={id}")
}

#[test]
fn a_call_without_reply_is_over_once_its_thread_goes_on() {
    let rows = [send(0, 1, 10, 0, 0), send(1, 2, 11, 0, 0), marked(3, 1, "B|1|next"), marked(9, 1, "E")];
    let calls: Vec<_> =
        tracks(&open(kernel_text(&rows))).into_iter().filter(|track| track.contains("binder")).collect();
    assert!(calls[0].ends_with("t1 binder: binder call without reply 0-3"), "{calls:?}");
    assert!(calls[1].ends_with("t2 binder: binder call without reply 1-"), "{calls:?}");
}

#[test]
fn binder_calls_nest_and_each_message_is_an_arrow() {
    let trace = open(kernel_text(&[
        send(0, 1, 10, 0, 0x10),
        receive(1, 2, 10),
        send(2, 2, 11, 0, 0x10),
        receive(3, 1, 11),
        send(4, 1, 12, 1, 0),
        receive(5, 2, 12),
        send(6, 2, 13, 1, 0),
        receive(7, 1, 13),
        receive(8, 2, 99),
        send(9, 1, 14, 0, 0x11),
        receive(10, 2, 14),
        send(11, 1, 15, 0, 0),
        "12 1 0 binder_return: cmd=0x7205 BR_DEAD_REPLY".into(),
        send(13, 1, 16, 0, 0),
    ]));
    let expected = [
        "Other threads | t1 binder: binder transaction 0-7, binder reply 3-4, binder transaction async 9-9, \
         binder transaction 11-12, binder call without reply 13-",
        "Other threads | t2 binder: binder reply 1-6, binder transaction 2-5, binder async rcv 10-10",
    ];
    assert_eq!(tracks(&trace), expected);
    assert_eq!(details(&trace, "binder async rcv").1, json!({ "code": 31, "caller tid": 1 }));
    let timeline = &trace.timeline;
    let starts = |flow: &tideroot::timeline::Flow| {
        [flow.from, flow.to].map(|end| timeline.slice(end.slice.unwrap()).unwrap().start_ns)
    };
    let mut arrows: Vec<_> = timeline.flows.all().iter().map(starts).collect();
    arrows.sort();
    assert_eq!(arrows, [[0, 1], [1, 0], [2, 3], [3, 2], [9, 10]]);
    let caller = timeline.calls.all()[0].caller.thread;
    let server_at = |time| timeline.calls.at(caller, time).map(|call| tid_of(&trace, call.server.thread));
    assert_eq!(
        (tid_of(&trace, caller), server_at(6), server_at(7), timeline.counts().thread_slices),
        (1, Some(2), None, 0)
    );
}

#[test]
fn a_wait_for_a_monitor_is_one_wait_with_its_owner() {
    let monitor = "B|1|monitor contention with owner t3 (182) at void a.Store.save(int)(Store.java:7) waiters=0 \
        blocking from boolean a.Store.has()(Store.java:9)";
    let trace = open(kernel_text(&[
        marked(0, 3, "I|1|here"),
        marked(1, 1, monitor),
        marked(2, 1, "B|1|Lock contention on a monitor lock (owner tid: 2)"),
        marked(3, 1, "E"),
        marked(4, 1, "E"),
        marked(5, 1, monitor),
        marked(6, 1, "E"),
        marked(7, 1, "B|1|Lock contention on thread list lock (owner tid: 0)"),
        marked(9, 3, "I|1|still"),
    ]));
    let waits = trace.study.lock_waits.iter().map(|wait| {
        let [lock, held, wanted] = [wait.lock, wait.held_in, wait.wanted_in].map(|name| trace.study.names.get(name));
        format!(
            "{}-{} {lock}|{held}|{wanted}|{:?}",
            wait.time.from,
            wait.time.to,
            wait.owner.map(|owner| tid_of(&trace, owner))
        )
    });
    let expected = [
        "1-4 a lock of Store|a.Store.save|a.Store.has|Some(2)",
        "5-6 a lock of Store|a.Store.save|a.Store.has|Some(3)",
        "7-9 the thread list lock|||None",
    ];
    assert_eq!(waits.collect::<Vec<_>>(), expected);
}

/// `from-to verdict: tid@start …`
fn frames(trace: &Trace) -> Vec<String> {
    let frame = |episode: &tideroot::study::Episode| {
        let EpisodeKind::Frame { jank, .. } = episode.kind else { panic!("{episode:?} is no frame") };
        let verdict =
            jank.map_or(String::new(), |jank| format!(" {:?} {}", jank.fault, trace.study.names.get(jank.reason)));
        let work = episode.work.iter().map(|work| match *work {
            Work::Slice { thread, start_ns } => format!(" {}@{start_ns}", tid_of(trace, thread)),
            Work::Span { .. } => panic!("{work:?} is no slice"),
        });
        format!("{}-{}{verdict}:{}", episode.time.from, episode.time.to, work.collect::<String>())
    };
    trace.study.episodes.iter().map(frame).collect()
}

fn subject(trace: &Trace) -> Option<i64> {
    trace.timeline.group(trace.study.subjects.first()?.process).pid
}

fn surface_frame(pid: i64, token: i64, (start, end): (i64, i64), jank: i64) -> Field {
    let edge = |time, kind, fields: &[Field]| {
        packet(&[int(8, time), msg(76, &[msg(kind, &[int(1, start), fields.concat()])])])
    };
    [edge(start, 4, &[int(2, token), int(4, pid), int(9, jank)]), edge(end, 5, &[])].concat()
}

#[test]
fn a_frames_work_is_found_by_its_token_in_its_own_process() {
    let slice = |tid, start, name: &str| {
        [mark(start, tid, &format!("B|{}|{name}", tid / 10 * 10)), mark(start + 1, tid, "E")].concat()
    };
    let marks = [
        slice(10, 0, "Choreographer#doFrame 70"),
        slice(11, 3, "DrawFrames 70"),
        slice(20, 2, "Choreographer#doFrame 70"),
        slice(10, 20, "Choreographer#doFrame - resynced to 71 in 2.0ms"),
    ];
    let file = [
        surface_frame(10, 70, (1, 9), 64 | 128),
        surface_frame(10, 71, (20, 29), 128),
        surface_frame(20, 70, (2, 8), 16),
        bundle(0, &marks),
    ];
    let trace = open(file.concat());
    let expected =
        ["1-9 Own app deadline missed: 10@0 11@3", "20-29:", "2-8 Other SurfaceFlinger CPU deadline missed: 20@2"];
    assert_eq!((frames(&trace), subject(&trace)), (expected.map(String::from).into(), Some(10)));

    let named = |pid, name: &str| packet(&[msg(2, &[msg(1, &[int(1, pid), text(3, name)])])]);
    assert_eq!(subject(&open([file.concat(), named(10, "com.android.systemui")].concat())), Some(20));
    let config = packet(&[msg(33, &[msg(2, &[msg(1, &[msg(100, &[text(3, "my.app")])])])])]);
    assert_eq!(subject(&open([config, file.concat(), named(20, "my.app")].concat())), Some(20));
}

#[test]
fn without_a_frame_timeline_a_frame_lasts_until_it_has_been_rendered() {
    let trace = open(kernel_text(&[
        marked(0, 10, "B|10|Choreographer#doFrame"),
        marked(4, 11, "B|10|DrawFrame"),
        marked(5, 10, "E"),
        marked(9, 11, "E"),
        marked(16, 10, "B|10|Choreographer#doFrame"),
        marked(18, 10, "E"),
        marked(20, 11, "B|10|DrawFrame"),
        marked(22, 11, "E"),
    ]));
    assert_eq!((frames(&trace), subject(&trace)), (vec!["0-9: 10@0 11@4".into(), "16-18: 10@16".into()], Some(10)));
    assert_eq!(tracks(&trace)[0], "t10 (pid 10) | Frames: Frame 0-9, Frame 16-18");
}

#[test]
fn the_marks_of_three_more_drivers_are_slices() {
    let [begin, end] = [b'B', b'E'].map(i64::from);
    let events = [
        kernel_event(0, 5, 484, &[text(2, "commit"), int(4, begin)]),
        kernel_event(1, 5, 467, &[text(4, "capture"), int(2, begin)]),
        kernel_event(2, 5, 80, &[text(2, "flush"), int(3, 1)]),
        kernel_event(3, 5, 80, &[text(2, "flush"), int(3, 0)]),
        kernel_event(4, 5, 467, &[int(2, end)]),
        kernel_event(5, 5, 484, &[int(4, end)]),
    ];
    assert_eq!(tracks(&open(bundle(0, &events))), ["Other threads | Thread 5: commit 0-5, capture 1-4, flush 2-3"]);
}
