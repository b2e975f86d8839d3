//! What the scheduler's events mean at their edges, and the questions about states.

use serde_json::json;
use tideroot::base::memory;
use tideroot::import::{LoadOptions, load};
use tideroot::source::Memory;

use crate::pftrace_writer::*;
use crate::script::{kernel_text, marked, states, switch, waking};
use crate::support::{ask, column, open, open_all, warnings};
use crate::tracks_as_text::tracks;

fn plain_switch(time: i64, previous: i64, state: i64, next: i64) -> Field {
    kernel_event(time, previous, 4, &[int(2, previous), int(4, state), int(6, next)])
}

#[test]
fn the_states_of_every_kernel_are_known_without_its_version() {
    let left_in = |state| {
        let events = [plain_switch(0, 0, 0, 7), plain_switch(1, 7, state, 0), plain_switch(2, 0, 0, 7)];
        states(&open(bundle(0, &events)))[0].trim_start_matches("7: running 0-1").to_owned()
    };
    let meanings: [(&[i64], _); 4] = [
        (&[0, 0x100, 0x800, 0x1000], ", preempted 1-2"),
        (&[1, 0x80, 0x402], ", sleeping 1-2"),
        (&[2, 0x82], ", blocked 1-2"),
        (&[4, 8, 0x10, 0x20, 0x40, 0x84, 0x200], ""),
    ];
    for (values, meaning) in meanings {
        values.iter().for_each(|&value| assert_eq!(left_in(value), meaning, "{value:#x}"));
    }
}

#[test]
fn the_first_waking_counts_and_its_writer_may_be_a_bystander() {
    let wake = |time, kind, writer| kernel_event(time, writer, kind, &[int(2, 7)]);
    let symbols = packet(&[msg(12, &[entry(26, 3, "wait_on_page")])]);
    let reason = kernel_event(5, 8, 18, &[int(1, 7), int(2, 3), int(3, 1)]);
    // The waking shares its nanosecond with the switch, and is read first.
    let other = bundle(1, &[wake(4, 20, 8), reason, wake(6, 17, 9), wake(9, 17, 9), wake(10, 20, 0)]);
    let own = [(0, 0, 0, 7), (2, 7, 2, 0), (8, 0, 0, 7), (10, 7, 1, 0), (12, 0, 0, 7)];
    let trace = open(
        [symbols, other, bundle(0, &own.map(|(time, from, state, to)| plain_switch(time, from, state, to)))].concat(),
    );
    let expected =
        "7: running 0-2, blocked 2-4 by 8? in wait_on_page for I/O, runnable 4-8, running 8-10, runnable 10-12";
    assert_eq!(states(&trace), [expected]);
}

#[test]
fn without_wakings_the_user_is_told_what_sleep_includes() {
    let trace = open(kernel_text(&[switch(0, 0, 7, "S", 0), switch(5, 0, 0, "R", 7)]));
    assert_eq!(states(&trace), ["7: sleeping 0-5"]);
    assert!(warnings(&trace, "not-recorded")[0].starts_with("Wake-ups were not recorded"));
}

#[test]
fn nothing_is_made_up_across_lost_events() {
    let after = |loss: &str, previous| {
        let rows = [
            switch(0, 0, 0, "R", 7),
            switch(2, 0, 7, "R", 8),
            loss.into(),
            switch(9, 0, previous, "R", 7),
            switch(11, 0, 7, "R", 8),
        ];
        states(&open(kernel_text(&rows))).pop().unwrap()
    };
    assert_eq!(after("", 8), "8: running 2-9, preempted 9-11");
    assert_eq!(after("CPU:0 [LOST 3 EVENTS]", 8), "8: preempted 9-11");
    assert!(after("", 0).starts_with("7:"), "thread 8 was not seen to stop");
    let gap = open(kernel_text(&[switch(0, 0, 0, "R", 7), switch(2, 0, 7, "R", 8), switch(9, 0, 5, "R", 7)]));
    assert_eq!(tracks(&gap)[0], "CPU scheduling | CPU 0: t7 7 0-2, t7 7 9-");
}

#[test]
fn a_thread_that_is_stuck_when_the_recording_ends_stays_in_its_state() {
    let ending = |loss: &str, second: &str| {
        let rows = [
            marked(0, 5, "B|5|lock"),
            switch(0, 0, 5, "S", 6),
            switch(1, 0, 6, "S", 7),
            switch(2, 0, 7, "D", 8),
            waking(3, 0, 8, 9),
            loss.into(),
        ];
        states(&open(kernel_text(&rows) + &kernel_text(&[waking(0, 0, 8, 4)]).replace("50.", second)))
    };
    let stuck = [
        "5: sleeping 0-3000000000",
        "6: running 0-1",
        "7: running 1-2, blocked 2-3000000000",
        "8: running 2-3000000000",
    ];
    assert_eq!(ending("", "53."), stuck);
    assert_eq!(ending("", "51."), ["6: running 0-1", "7: running 1-2"]);
    assert_eq!(ending("CPU:0 [LOST 3 EVENTS]", "53."), ["6: running 0-1", "7: running 1-2"]);
}

#[test]
fn no_wait_counts_before_every_processor_has_events() {
    let first = [(0, 0, 0, 7), (1, 7, 1, 0), (6, 0, 0, 7), (7, 7, 1, 0), (9, 0, 0, 7)];
    let first = bundle(0, &first.map(|(time, from, state, to)| plain_switch(time, from, state, to)));
    assert_eq!(
        states(&open([first, bundle(1, &[int(10, 5)])].concat())),
        ["7: running 0-1, running 6-7, sleeping 7-9"]
    );
}

#[test]
fn a_tid_that_is_used_again_is_another_thread() {
    let first = [switch(0, 0, 0, "R", 7), marked(1, 7, "B|7|old"), marked(2, 7, "E")];
    let second = |at| {
        [switch(at, 0, 0, "R", 7).replace("t7", "heir"), marked(at + 1, 7, "I|7|new"), switch(at + 2, 0, 7, "S", 0)]
    };
    let birth = "5 9 1 task_newtask: pid=7 comm=heir clone_flags=1200000 oom_score_adj=0".to_owned();
    let announced = open(kernel_text(&[&first[..], &[switch(3, 0, 7, "S", 0), birth], &second(6)].concat()));
    assert_eq!(states(&announced), ["7: running 0-3", "7: runnable 5-6, running 6-8"]);
    assert_eq!(tracks(&announced)[1..], ["t7 (pid 7) | t7: old 1-2", "t7 (pid 7) | heir: new @7"]);

    let after_death = open(kernel_text(&[&first[..], &[switch(3, 0, 7, "X", 0)], &second(900_000_000)].concat()));
    assert_eq!(states(&after_death), ["7: running 0-3", "7: running 900000000-900000002"]);
}

#[test]
fn tracks_that_links_may_name_keep_their_numbers() {
    let old = [mark(0, 7, "B|7|draw"), mark(1, 7, "S|7|load|1"), mark(8, 7, "E")];
    let new = [
        kernel_event(1, 5, 484, &[int(1, 5), text(2, "commit"), int(4, b'B'.into())]),
        kernel_event(1, 7, 20, &[text(1, "woken"), int(2, 6)]),
        kernel_event(2, 7, 50, &[int(1, 1), int(7, 1)]),
    ];
    let later = bundle(0, &[plain_switch(3, 7, 1, 9), plain_switch(4, 9, 1, 6)]);
    let names = |file: &[u8]| {
        let trace = open_all(&[file, file]);
        let timeline = &trace.timeline;
        timeline
            .tracks()
            .map(|(_, track)| (timeline.group(track.group).file, track.tid, track.kind))
            .collect::<Vec<_>>()
    };
    let before = names(&[bundle(0, &old), later.clone()].concat());
    let after = names(&[bundle(0, &[new.concat(), old.concat()]), later].concat());
    assert_eq!((&after[..before.len()], after.len() - before.len()), (&before[..], 4));
}

#[test]
fn a_long_recording_keeps_to_the_budget_and_to_the_states_that_were_read() {
    let round = |round: i64| {
        let (mut deltas, tids) = (vec![70_000; 1000], (0..1000).map(|index| 1 + index % 50).collect::<Vec<_>>());
        deltas[0] = round * 70_000_000;
        bundle(0, &[msg(4, &[packed(1, &deltas), packed(2, &[0; 1000]), packed(3, &tids)])])
    };
    let (file, memory_bytes) = (Memory::new((0..300).flat_map(round).collect::<Vec<_>>()), 6 << 20);
    let options = LoadOptions { memory_bytes, chunk_bytes: 1 << 15, ..LoadOptions::default() };
    let (trace, peak_bytes) = memory::peak_bytes(|| load([("long".into(), file as _)], options).unwrap());
    let told = warnings(&trace, "memory-limit");
    assert!(peak_bytes <= memory_bytes && told.len() == 1, "{peak_bytes} bytes, {told:?}");
    let running = column(&ask(&trace, "states", json!({})), "runningNs");
    assert_eq!(running.iter().filter_map(|ns| ns.as_i64()).sum::<i64>(), trace.timeline.duration_ns());
}

#[test]
fn the_questions_give_totals_strips_and_the_waker_at_work() {
    let trace = open(kernel_text(&[
        switch(0, 0, 0, "R", 7),
        switch(0, 1, 0, "R", 8),
        switch(10, 0, 7, "S", 0),
        marked(20, 8, "B|8|unlock"),
        waking(30, 1, 8, 7),
        marked(31, 8, "E"),
        switch(35, 0, 0, "R", 7),
        switch(40, 1, 8, "S", 0),
    ]));
    let all = ask(&trace, "states", json!({}));
    assert_eq!(
        (column(&all, "tid"), column(&all, "runningNs")),
        (vec![json!(8), json!(7)], vec![json!(40), json!(10)])
    );
    let row = &ask(&trace, "states", json!({ "tid": 7, "fromNs": 5, "toNs": 32 }))["rows"][0];
    assert_eq!(["runningNs", "sleepingNs", "runnableNs"].map(|field| &row[field]), [5, 20, 2]);

    let strips = |pixels| {
        ask(&trace, "stateStrips", json!({ "tracks": [row["trackId"]], "fromNs": 0, "toNs": 64, "pixels": pixels }))
    };
    assert_eq!((&strips(64)["states"], &strips(64)["endNs"]), (&json!([0, 2, 1]), &json!([10.0, 30.0, 35.0])));
    assert_eq!((&strips(1)["states"], &strips(1)["shares"]), (&json!([2]), &json!([73, 36, 146, 0])));

    for time in [12, 33] {
        let waker = &ask(&trace, "threadState", json!({ "track": row["trackId"], "timeNs": time }))["waker"];
        assert_eq!((&waker["tid"], &waker["timeNs"], &waker["sliceName"]), (&json!(8), &json!(30), &json!("unlock")));
    }
}
