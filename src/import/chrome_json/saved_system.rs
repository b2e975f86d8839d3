//! Thread states, calls and the log of a saved range. Times within arguments are nanoseconds.
//!
//! ```text
//! { "ph": "M", "name": "tideroot_states", "pid", "tid", "args": { "rows": [ state, ... ] } }
//! { "ph": "M", "name": "tideroot_calls", "args": { "rows": [ [ side, side ], ... ] } }
//! { "ph": "M", "name": "tideroot_log", "ts", "args": { "level", "tag", "message", "pid", "tid", "track" } }
//! state = [ start, end, its number, cpu, flags, waker, reason ]    flags: 1 preempted, 2 I/O, 4 perhaps a bystander
//! waker = null | "interrupt" | track        side = [ thread, track, start, end ]        track = [ pid, tid ]
//! ```

use std::collections::BTreeMap;

use super::event::Event;
use super::threads::Threads;
use crate::base::limits::MAX_TIME_NS;
use crate::import::codec::json::Value;
use crate::timeline::{
    Call, CallSide, NewLog, StateInterval, StatesWriter, ThreadState, TimeRange, TimelineBuilder, TrackId, Waker,
};

#[derive(Default)]
pub(super) struct SavedSystem {
    states: BTreeMap<TrackId, StatesWriter>,
}

pub(super) fn parts<const N: usize>(array: Value<'_>) -> [Value<'_>; N] {
    let mut elements = array.elements();
    std::array::from_fn(|_| elements.next().unwrap_or_default())
}

pub(super) fn track(ids: Value, threads: &mut Threads, timeline: &mut TimelineBuilder) -> Option<TrackId> {
    let [pid, tid] = parts(ids);
    (!tid.is_absent()).then(|| threads.get(pid, tid, timeline).track)
}

pub(super) fn time(from: Value, to: Value) -> Option<TimeRange> {
    let time = TimeRange { from: from.integer()?, to: to.integer()? };
    (0 <= time.from && time.from <= time.to && time.to <= MAX_TIME_NS).then_some(time)
}

impl SavedSystem {
    pub const NAMES: [&str; 3] = ["tideroot_states", "tideroot_calls", "tideroot_log"];

    /// `None` at the first part that is damaged.
    pub fn add(&mut self, event: &Event, threads: &mut Threads, timeline: &mut TimelineBuilder) -> Option<()> {
        let (name, mut rows) = (event.name.text(), event.args.get("rows").elements());
        if name == Self::NAMES[0] {
            let writer = self.states.entry(threads.get(event.pid, event.tid, timeline).track).or_default();
            rows.try_for_each(|row| state(row, threads, timeline).map(|interval| writer.add(&interval)))
        } else if name == Self::NAMES[1] {
            rows.try_for_each(|row| {
                let [caller, server] = parts(row).map(|side| {
                    let [thread, own, from, to] = parts(side);
                    let (thread, track) = (track(thread, threads, timeline)?, track(own, threads, timeline)?);
                    Some(CallSide { thread, track, time: time(from, to)? })
                });
                timeline.add_call(Call { caller: caller?, server: server? });
                Some(())
            })
        } else {
            let [level, tag, message, pid, tid, ids] =
                event.args.pick(["level", "tag", "message", "pid", "tid", "track"]);
            let (time_ns, level) = (event.time_ns?, serde_json::from_slice(level.0).ok()?);
            let (pid, tid, track) = (pid.integer(), tid.integer(), track(ids, threads, timeline));
            timeline.add_log(&NewLog { time_ns, level, tag: &tag.text(), message: &message.text(), pid, tid, track });
            Some(())
        }
    }

    pub fn finish(self, timeline: &mut TimelineBuilder) {
        self.states.into_iter().for_each(|(track, writer)| timeline.set_states(track, writer.finish()));
    }
}

fn state(row: Value, threads: &mut Threads, timeline: &mut TimelineBuilder) -> Option<StateInterval> {
    let [from, to, state, cpu, flags, waker, reason] = parts(row);
    let (time, flags) = (time(from, to)?, flags.integer()?);
    let state = *ThreadState::ALL.get(usize::try_from(state.integer()?).ok()?)?;
    Some(StateInterval {
        cpu: cpu.integer().and_then(|cpu| cpu.try_into().ok()),
        preempted: flags & 1 != 0,
        io_wait: flags & 2 != 0,
        waker: match track(waker, threads, timeline) {
            Some(track) => Waker::Thread { track, may_be_bystander: flags & 4 != 0 },
            None if waker.is_string() => Waker::Interrupt,
            None => Waker::Unknown,
        },
        reason: timeline.names.intern(&reason.text()),
        ..StateInterval::new(state, time.from, time.to)
    })
}
