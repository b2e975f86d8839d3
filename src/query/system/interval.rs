//! The state that a thread is in at one moment, and who ended it.

use crate::query::prelude::*;
use crate::timeline::{SliceRef, ThreadState, Timeline, TrackId, Waker};

#[derive(Debug, Deserialize, Tsify)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ThreadStateQuery {
    track: TrackId,
    time_ns: Ns,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct ThreadStateDetails {
    state: ThreadState,
    start_ns: Ns,
    end_ns: Ns,
    /// The thread itself, in the middle of the state.
    thread: ThreadMoment,
    /// Only while it runs.
    cpu: Option<u32>,
    /// It is runnable because it was taken off its processor.
    preempted: bool,
    /// The kernel's function in which it waited.
    reason: Option<String>,
    io_wait: bool,
    /// The thread that ended this sleep or, for a runnable thread, the sleep before.
    waker: Option<ThreadMoment>,
    /// The waker may only have been on the processor that took an interrupt: say "woken while it ran".
    may_be_bystander: bool,
    /// A timer or a device did it, so there is no waker.
    woken_by_interrupt: bool,
    /// The thread that serves the call in which this one waits, in the middle of that work.
    server: Option<ThreadMoment>,
}

/// A thread at one moment.
#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct ThreadMoment {
    track: TrackId,
    name: String,
    process: String,
    tid: Option<i64>,
    time_ns: Ns,
    /// The innermost that is open then.
    slice: Option<SliceRef>,
    slice_name: Option<String>,
}

impl ThreadMoment {
    fn of(timeline: &Timeline, id: TrackId, time_ns: i64) -> Option<Self> {
        let (track, open) = (timeline.track(id)?, timeline.slice_at(id, time_ns));
        Some(Self {
            track: id,
            name: timeline.names.get(track.name).to_owned(),
            process: timeline.names.get(timeline.group(track.group).name).to_owned(),
            tid: track.tid,
            time_ns: Ns(time_ns),
            slice: open.map(|open| open.0),
            slice_name: open.map(|open| timeline.name_of(open.1.label).to_owned()),
        })
    }
}

impl Query for ThreadStateQuery {
    type Answer = Option<ThreadStateDetails>;

    async fn answer(self, trace: &OpenTrace, _: &Pace) -> Result<Self::Answer> {
        Ok(details(&trace.timeline, trace.timeline.thread_of(self.track), self.time_ns.0))
    }
}

fn details(timeline: &Timeline, track: TrackId, time_ns: i64) -> Option<ThreadStateDetails> {
    let states = timeline.states_of(track)?;
    let interval = states.at(time_ns)?;
    let is_woken = interval.state == ThreadState::Runnable && !interval.preempted;
    let sleep = states.at(interval.start_ns - 1).filter(|_| is_woken).unwrap_or(interval);
    let (waker, may_be_bystander) = match sleep.waker {
        Waker::Thread { track, may_be_bystander } => {
            (ThreadMoment::of(timeline, track, sleep.end_ns), may_be_bystander)
        }
        _ => (None, false),
    };
    let middle_ns = interval.start_ns.midpoint(interval.end_ns);
    let call = timeline.calls.at(track, middle_ns).filter(|_| interval.state == ThreadState::Sleeping);
    let server = call.map(|call| call.server);
    Some(ThreadStateDetails {
        state: interval.state,
        start_ns: Ns(interval.start_ns),
        end_ns: Ns(interval.end_ns),
        thread: ThreadMoment::of(timeline, track, middle_ns)?,
        cpu: interval.cpu,
        preempted: interval.preempted,
        reason: Some(timeline.names.get(interval.reason).to_owned()).filter(|reason| !reason.is_empty()),
        io_wait: interval.io_wait,
        waker,
        may_be_bystander,
        woken_by_interrupt: sleep.waker == Waker::Interrupt,
        server: server.and_then(|side| ThreadMoment::of(timeline, side.thread, side.time.from.midpoint(side.time.to))),
    })
}
