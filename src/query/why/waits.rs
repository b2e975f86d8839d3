//! When an occurrence's threads were not running, and who kept them waiting.

use super::answer::{Party, Place, ThreadTimes, Wait, WaitState};
use super::occurrence::{Occurrence, Part};
use super::place::{self, length, shared};
use super::words::short;
use crate::base::names::{NameId, Names};
use crate::base::sort;
use crate::base::text::duration;
use crate::query::prelude::*;
use crate::study::LockWait;
use crate::timeline::{StateInterval, ThreadState, TimeRange, TrackId, Waker};
use crate::trace::Trace;

const INTERVALS_PER_PAUSE: usize = 1 << 15;

const MAX_CHAIN: usize = 8;

/// A thread's own wait goes on the chain if it took one part in this many of the time for which it was waited for.
const CHAINED_PART: i64 = 3;

/// Of the thread that does its first part. `None` if the recording knows none of its states then.
pub fn states(trace: &Trace, occurrence: &Occurrence) -> Option<ThreadTimes> {
    let (parts, mut times) = (occurrence.parts(), [0; 4]);
    let (thread, states) = (parts.first()?.track, trace.timeline.states_of(parts.first()?.track)?);
    for totals in parts.iter().filter(|part| part.track == thread).map(|part| states.totals(part.time)) {
        times.iter_mut().zip(ThreadState::ALL).for_each(|(ns, state)| *ns += totals[state]);
    }
    let [running_ns, runnable_ns, sleeping_ns, blocked_ns] = times.map(Ns);
    (times != [0; 4]).then_some(ThreadTimes { running_ns, runnable_ns, sleeping_ns, blocked_ns })
}

/// Longest first. Without the scheduler's events, they are the waits for locks.
pub async fn longest(trace: &Trace, occurrence: &Occurrence<'_>, limit: usize, pace: &Pace) -> Vec<Wait> {
    let (mut stalls, mut seen) = (Vec::<Stall>::new(), 0usize);
    let keep_longest = |stalls: &mut Vec<Stall>| {
        sort::by_numbers(stalls, |stall| (-length(stall.time), stall.time.from));
        stalls.truncate(limit);
    };
    for part in occurrence.parts() {
        for stall in stalls_of(trace, trace.timeline.thread_of(part.track), part.time) {
            stalls.push(stall);
            seen += 1;
            if seen.is_multiple_of(INTERVALS_PER_PAUSE) {
                keep_longest(&mut stalls);
                pace.pause(0.0).await;
            }
        }
    }
    keep_longest(&mut stalls);
    let mut waits = Vec::new();
    for stall in stalls {
        waits.push(stall.describe(trace));
        pace.pause(1.0).await;
    }
    waits
}

/// The longest wait for a lock, whole: the scheduler may show it as several, and as running while the thread spins.
pub fn longest_for_lock(trace: &Trace, occurrence: &Occurrence) -> Option<Wait> {
    let of_part = |part: &Part| {
        let (thread, time) = (trace.timeline.thread_of(part.track), part.time);
        trace.study.lock_waits_in(thread, time).iter().map(move |wait| Stall::new(thread, time, blocked(wait)))
    };
    Some(occurrence.parts().iter().flat_map(of_part).max_by_key(|stall| length(stall.time))?.describe(trace))
}

fn blocked(wait: &LockWait) -> StateInterval {
    StateInterval::new(ThreadState::Blocked, wait.time.from, wait.time.to)
}

/// A time in which a thread did not run.
#[derive(Clone, Copy)]
struct Stall {
    thread: TrackId,
    /// The part that is asked about.
    time: TimeRange,
    whole: StateInterval,
}

fn stalls_of(trace: &Trace, thread: TrackId, time: TimeRange) -> impl Iterator<Item = Stall> {
    let states = trace.timeline.states_of(thread);
    let locks = if states.is_none() { trace.study.lock_waits_in(thread, time) } else { &[] };
    let all = states.into_iter().flat_map(move |states| states.intervals(time)).chain(locks.iter().map(blocked));
    let stall = move |whole| Stall::new(thread, time, whole);
    all.filter(|interval| interval.state != ThreadState::Running).map(stall).filter(|stall| length(stall.time) > 0)
}

/// A thread that was waited for, in the time for which it was.
#[derive(Clone, Copy)]
struct Awaited {
    thread: TrackId,
    time: TimeRange,
    /// When it woke the other.
    woke_ns: Option<i64>,
}

impl Stall {
    fn new(thread: TrackId, within: TimeRange, whole: StateInterval) -> Self {
        Self { thread, time: shared(within, TimeRange { from: whole.start_ns, to: whole.end_ns }), whole }
    }

    fn is_asleep(&self) -> bool {
        self.whole.state != ThreadState::Runnable
    }

    fn lock<'a>(&self, trace: &'a Trace) -> Option<&'a LockWait> {
        let mut waits = trace.study.lock_waits_in(self.thread, self.time).iter();
        waits.find(|wait| self.is_asleep() && 2 * length(shared(wait.time, self.time)) > length(self.time))
    }

    fn owner(&self, trace: &Trace) -> Option<Awaited> {
        Some(Awaited { thread: self.lock(trace)?.owner?, time: self.time, woke_ns: None })
    }

    fn server(&self, trace: &Trace) -> Option<Awaited> {
        let call = trace.timeline.calls.at(self.thread, self.time.from.midpoint(self.time.to))?;
        self.is_asleep().then_some(Awaited { thread: call.server.thread, time: call.server.time, woke_ns: None })
    }

    fn waker(&self) -> Option<Awaited> {
        let Waker::Thread { track, .. } = self.whole.waker else { return None };
        let time = TimeRange { to: self.whole.end_ns, ..self.time };
        Some(Awaited { thread: track, time, woke_ns: Some(self.whole.end_ns) })
    }

    fn awaited(&self, trace: &Trace) -> Option<Awaited> {
        self.owner(trace).or_else(|| self.server(trace)).or_else(|| self.waker())
    }

    fn chain(&self, trace: &Trace) -> Vec<Party> {
        let (mut chain, mut met, mut awaited) = (Vec::new(), vec![self.thread], self.awaited(trace));
        while let Some(Awaited { thread, time, .. }) = awaited.filter(|_| chain.len() < MAX_CHAIN) {
            met.push(thread);
            let is_long = |stall: &Stall| stall.is_asleep() && length(stall.time) * CHAINED_PART >= length(time);
            let stalls = stalls_of(trace, thread, time).take(INTERVALS_PER_PAUSE).filter(is_long);
            let longest = stalls.max_by_key(|stall| length(stall.time));
            awaited = longest.and_then(|stall| stall.awaited(trace)).filter(|next| !met.contains(&next.thread));
            chain.extend(awaited.map(|awaited| awaited.party(trace)));
        }
        chain
    }

    fn describe(&self, trace: &Trace) -> Wait {
        let (timeline, lock) = (&trace.timeline, self.lock(trace));
        let around = place::slices_over(timeline, self.thread, self.time).pop();
        let named = |names: &Names, id| (id != NameId::EMPTY).then(|| names.get(id).to_owned());
        let mut owner = self.owner(trace).map(|owner| owner.party(trace));
        if let Some((owner, held_in)) =
            owner.as_mut().zip(lock.and_then(|lock| named(&trace.study.names, lock.held_in)))
        {
            owner.doing = Some(held_in);
        }
        let mut wait = Wait {
            state: match self.whole.state {
                ThreadState::Sleeping => WaitState::Sleeping,
                ThreadState::Blocked => WaitState::Blocked,
                _ => WaitState::Runnable,
            },
            duration_ns: Ns(length(self.time)),
            place: Place::of_range(
                timeline,
                self.thread,
                self.time,
                around.map_or("", |it| timeline.name_of(it.slice.label)),
            ),
            text: String::new(),
            reason: named(&timeline.names, self.whole.reason),
            waker: self.waker().map(|waker| waker.party(trace)),
            server: self.server(trace).map(|server| server.party(trace)),
            lock: lock.map(|lock| trace.study.names.get(lock.lock).to_owned()),
            owner,
            chain: self.chain(trace),
        };
        wait.text = self.text(&wait);
        wait
    }

    fn text(&self, wait: &Wait) -> String {
        let time = duration(wait.duration_ns.0);
        let doing = |party: &Party, words: &str| {
            party.doing.as_ref().map_or(String::new(), |it| format!("{words} {}", short(it)))
        };
        if let Some(lock) = &wait.lock {
            let owner =
                wait.owner.as_ref().map(|owner| format!(", which {} held{}", owner.thread, doing(owner, " in")));
            let waker =
                wait.waker.as_ref().filter(|waker| wait.owner.as_ref().is_none_or(|owner| owner.tid != waker.tid));
            let waker = waker.map(|waker| format!(", until {} woke it", waker.thread));
            return format!(
                "waited {time} for {}{}{}",
                short(lock),
                owner.unwrap_or_default(),
                waker.unwrap_or_default()
            );
        } else if let Some(server) = &wait.server {
            return format!("waited {time} for an answer from {}{}", server.process, doing(server, ", which was in"));
        }
        let verb = match wait.state {
            WaitState::Runnable if self.whole.preempted => return format!("was preempted for {time}"),
            WaitState::Runnable => return format!("waited {time} for a CPU"),
            WaitState::Sleeping => "slept",
            WaitState::Blocked if self.whole.io_wait => "waited on I/O",
            WaitState::Blocked => "was blocked",
        };
        let reason = wait.reason.as_ref().map_or(String::new(), |reason| format!(" in {reason}"));
        let end = match (self.whole.waker, &wait.waker) {
            (Waker::Thread { may_be_bystander: true, .. }, Some(waker)) => {
                format!(" and was woken while {} ran{}", waker.thread, doing(waker, ""))
            }
            (_, Some(waker)) => format!(" until {} woke it{}", waker.thread, doing(waker, " from")),
            (Waker::Interrupt, _) => " until a timer or a device woke it".to_owned(),
            _ => String::new(),
        };
        format!("{verb} for {time}{reason}{end}")
    }
}

impl Awaited {
    fn party(self, trace: &Trace) -> Party {
        let (timeline, track) = (&trace.timeline, place::track(&trace.timeline, self.thread));
        let waking = self.woke_ns.and_then(|ns| Place::of_ref(timeline, timeline.slice_at(self.thread, ns)?.0));
        let slice =
            waking.or_else(|| Some(Place::of(timeline, &place::slices_over(timeline, self.thread, self.time).pop()?)));
        let thread = timeline.names.get(track.name);
        Party {
            tid: track.tid,
            thread: thread.to_owned(),
            process: timeline.names.get(timeline.group(track.group).name).to_owned(),
            doing: slice.as_ref().map(|slice| slice.name.clone()),
            place: slice
                .or_else(|| (!track.is_empty()).then(|| Place::of_range(timeline, self.thread, self.time, thread))),
        }
    }
}
