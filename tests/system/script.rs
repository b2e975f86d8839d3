//! Kernel events as short lines of text, and states as text.

use tideroot::timeline::{TimeRange, Track, TrackId, Waker};
use tideroot::trace::Trace;

/// Each row is `TIME TID CPU EVENT: BODY`, with the time in nanoseconds. A thread is named `t` and its tid.
pub fn kernel_text(rows: &[impl AsRef<str>]) -> String {
    let line = |row: &str| {
        let [time, tid, cpu, rest] = row.splitn(4, ' ').collect::<Vec<_>>()[..] else { return format!("{row}\n") };
        let Ok(time) = time.parse::<u32>() else { return format!("{row}\n") };
        let (flags, rest) = rest.strip_prefix("irq ").map_or(("d..2", rest), |rest| ("d.h2", rest));
        format!("{:>16}-{tid:<5} [{cpu:0>3}] {flags} 50.{time:09}: {rest}\n", format!("t{tid}"))
    };
    rows.iter().map(|row| line(row.as_ref())).collect()
}

pub fn switch(time: i64, cpu: u32, previous: u32, state: &str, next: u32) -> String {
    format!(
        "{time} {previous} {cpu} sched_switch: prev_comm=t{previous} prev_pid={previous} prev_prio=120 \
         prev_state={state} ==> next_comm=t{next} next_pid={next} next_prio=120"
    )
}

pub fn waking(time: i64, cpu: u32, waker: u32, tid: u32) -> String {
    format!("{time} {waker} {cpu} sched_waking: comm=t{tid} pid={tid} prio=120 target_cpu=000")
}

pub fn marked(time: i64, tid: u32, mark: &str) -> String {
    format!("{time} {tid} 0 tracing_mark_write: {mark}")
}

pub fn tid_of(trace: &Trace, track: TrackId) -> i64 {
    trace.timeline.track(track).unwrap().tid.unwrap()
}

/// One line for each thread, by tid: `7: running 0-5, sleeping 5-9 by 8`. A question mark follows a possible bystander.
pub fn states(trace: &Trace) -> Vec<String> {
    let mut threads: Vec<&Track> =
        trace.timeline.tracks().map(|track| track.1).filter(|track| track.states().is_some()).collect();
    threads.sort_by_key(|track| track.tid);
    let line = |track: &Track| {
        let intervals = track.states().unwrap().intervals(TimeRange::ALL).map(|interval| {
            let state =
                if interval.preempted { "preempted".into() } else { format!("{:?}", interval.state).to_lowercase() };
            let waker = match interval.waker {
                Waker::Unknown => String::new(),
                Waker::Interrupt => " by interrupt".into(),
                Waker::Thread { track, may_be_bystander } => {
                    format!(" by {}{}", tid_of(trace, track), if may_be_bystander { "?" } else { "" })
                }
            };
            let reason = trace.timeline.names.get(interval.reason);
            let reason = if reason.is_empty() { String::new() } else { format!(" in {reason}") };
            let io = if interval.io_wait { " for I/O" } else { "" };
            format!("{state} {}-{}{waker}{reason}{io}", interval.start_ns, interval.end_ns)
        });
        format!("{}: {}", track.tid.unwrap(), intervals.collect::<Vec<_>>().join(", "))
    };
    threads.into_iter().map(line).collect()
}
