//! What a saved range says of the program under study. Tracks and times are as in `saved_system.rs`.
//!
//! ```text
//! { "ph": "M", "name": "tideroot_study", "args": { "rows": [ row, ... ] } }
//! row = [ "subject", a track of the process, main thread ] | [ "frameThread", frames, thread ]
//!     | [ "frameLoop", thread, name ] | [ "sloped", counter ]
//!     | [ "frame", track, start, end, number, null | [ its own fault, reason ], dropped, [ work, ... ] ]
//!     | [ "pause", track, start, end, name, "thread" | "all" | a track of the process that it stops ]
//!     | [ "lock", thread, start, end, lock, owner, held in, wanted in ]
//! work = [ thread, start ] | [ thread, start, end ]
//! ```

use super::saved_system::{parts, time, track};
use super::threads::Threads;
use crate::import::Recording;
use crate::import::codec::json::Value;
use crate::study::{Episode, EpisodeKind, Fault, Jank, LockWait, Pause, Stops, Subject, Work};

pub(super) const NAME: &str = "tideroot_study";

/// `None` for a damaged row.
pub(super) fn add(row: Value, threads: &mut Threads, out: &mut Recording) -> Option<()> {
    let (timeline, study) = (&mut *out.timeline, &mut *out.study);
    let [kind, first, second, third, a, b, c, d] = parts(row);
    let own = track(first, threads, timeline)?;
    match &*kind.text() {
        "subject" => {
            let process = timeline.track_mut(own).group;
            // Of several files that were saved as one, the first says which it is.
            if study.subjects.iter().all(|subject| timeline.group(subject.process).file != out.file) {
                study.subjects.push(Subject { process, main_thread: track(second, threads, timeline) });
            }
        }
        "frameThread" => study.frame_threads.push((own, track(second, threads, timeline)?)),
        "frameLoop" => study.frame_loops.push((own, timeline.names.intern(&second.text()))),
        "sloped" => study.sloped_counters.push(own),
        "frame" => {
            let [is_own, reason] = parts(b);
            let fault = if is_own.is_true() { Fault::Own } else { Fault::Other };
            let jank = (!reason.is_absent()).then(|| Jank { fault, reason: study.names.intern(&reason.text()) });
            let number = a.integer().and_then(|number| number.try_into().ok());
            let work = d.elements().map(|work| {
                let [thread, from, to] = parts(work);
                let thread = track(thread, threads, timeline)?;
                Some(match to.is_absent() {
                    true => Work::Slice { thread, start_ns: time(from, from)?.from },
                    false => Work::Span { thread, time: time(from, to)? },
                })
            });
            let (kind, work) =
                (EpisodeKind::Frame { number, jank, is_dropped: c.is_true() }, work.collect::<Option<_>>()?);
            study.episodes.push(Episode { track: own, time: time(second, third)?, kind, work });
        }
        "pause" => {
            let stops = match track(b, threads, timeline) {
                Some(track) => Stops::Process(timeline.track_mut(track).group),
                None if b.text() == "all" => Stops::All,
                None => Stops::Thread,
            };
            study.pauses.push(Pause {
                track: own,
                time: time(second, third)?,
                name: study.names.intern(&a.text()),
                stops,
            });
        }
        "lock" => {
            let [lock, held_in, wanted_in] = [a, c, d].map(|name| study.names.intern(&name.text()));
            let (time, owner) = (time(second, third)?, track(b, threads, timeline));
            study.lock_waits.push(LockWait { thread: own, time, lock, owner, held_in, wanted_in });
        }
        _ => return None,
    }
    Some(())
}
