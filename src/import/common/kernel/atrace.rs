//! Android's trace marks, which programs write as text into the kernel's trace and drivers as events of their own.
//!
//! ```text
//! B|pid|name    E|pid                                   a slice on the writing thread
//! S|pid|name|cookie    F|pid|name|cookie                an async slice
//! G|pid|track|name|cookie    H|pid|track|[name|]cookie  an async slice on a named track
//! I|pid|name    N|pid|track|name                        an instant on the thread, or on a named track
//! C|pid|name|value                                      a counter
//! ```

use super::events::Event;
use super::processes::Processes;
use super::waiting::add_waiting;
use crate::base::names::{NameId, Names};
use crate::base::text::lossy;
use crate::import::Recording;
use crate::timeline::{AsyncEvent, AsyncPhase, CounterUnit, LabelId, TimelineBuilder, TrackGroupId};

pub struct Mark<'a> {
    pub letter: u8,
    pub pid: i64,
    /// All after the pid.
    pub rest: &'a [u8],
    /// A driver's counter value, which is then not in `rest`.
    pub value: Option<f64>,
}

impl<'a> Mark<'a> {
    pub fn of_text(mut text: &'a [u8]) -> Self {
        while let [start @ .., b'\n' | 0] = text {
            text = start;
        }
        let mut parts = text.splitn(3, |byte| *byte == b'|');
        let letter = if let Some(&[letter]) = parts.next() { letter } else { 0 };
        let pid = parts.next().and_then(|digits| lossy(digits).parse().ok()).unwrap_or(0);
        Self { letter, pid, rest: parts.next().unwrap_or_default(), value: None }
    }
}

struct AsyncMark {
    time_ns: i64,
    key: NameId,
    phase: AsyncPhase,
    group: TrackGroupId,
    label: LabelId,
    track: Option<NameId>,
}

#[derive(Default)]
pub struct Atrace {
    keys: Names,
    /// They wait to be sorted, since a begin is ignored while one with its key is open.
    marks: Vec<AsyncMark>,
}

impl Atrace {
    /// Gives a thread's begin or end as an event. `None` if the mark is malformed.
    #[inline]
    pub fn add(
        &mut self,
        mark: &Mark,
        time_ns: i64,
        tid: i64,
        processes: &mut Processes,
        timeline: &mut TimelineBuilder,
    ) -> Option<Option<Event>> {
        let rest = lossy(mark.rest);
        match mark.letter {
            b'B' | b'E' | b'I' => {
                let thread = processes.at(tid, time_ns, timeline);
                // A driver writes the pid of whichever program it works for.
                processes.guess_process(thread, if mark.value.is_none() { mark.pid } else { 0 }, timeline);
                let track = processes.marks_track(thread, timeline);
                if mark.letter == b'E' {
                    timeline.add_end(track, NameId::EMPTY, time_ns, &[]);
                    return Some(Some(Event::End { tid: tid as u32 }));
                }
                let label = timeline.label(&rest, "");
                if mark.letter == b'B' {
                    timeline.add_begin(track, label, time_ns, &[]);
                    return Some(Some(Event::Begin { tid: tid as u32, label }));
                }
                timeline.add_instant(track, label, time_ns, &[]);
            }
            b'C' => count(mark, &rest, time_ns, processes, timeline)?,
            b'S' | b'F' | b'G' | b'H' | b'N' => self.add_async(mark, &rest, time_ns, processes, timeline)?,
            // Anything may be written into the trace; clock syncs are.
            _ => {}
        }
        Some(None)
    }

    fn add_async(
        &mut self,
        mark: &Mark,
        rest: &str,
        time_ns: i64,
        processes: &mut Processes,
        timeline: &mut TimelineBuilder,
    ) -> Option<()> {
        let (track, rest) = match mark.letter {
            b'S' | b'F' => (None, rest),
            _ => rest.split_once('|').map(|(track, rest)| (Some(track), rest))?,
        };
        let (phase, (name, cookie)) = match mark.letter {
            b'N' => (AsyncPhase::Instant, (rest, "")),
            b'S' | b'G' => (AsyncPhase::Begin, rest.rsplit_once('|')?),
            b'F' => (AsyncPhase::End, rest.rsplit_once('|')?),
            _ => (AsyncPhase::End, rest.rsplit_once('|').unwrap_or(("", rest))),
        };
        let group = processes.active_group(mark.pid, timeline);
        let key = self.keys.intern(&format!("{}|{}|{cookie}|{}", group.0, track.is_some(), track.unwrap_or(name)));
        let (label, track) = (timeline.label(name, ""), track.map(|name| timeline.names.intern(name)));
        self.marks.push(AsyncMark { time_ns, key, phase, group, label, track });
        Some(())
    }

    pub fn waiting_count(&self) -> usize {
        self.marks.len()
    }

    pub async fn finish(mut self, out: &mut Recording<'_>) {
        self.marks.sort_by_key(|mark| (mark.key, mark.time_ns));
        let mut open_key = None;
        add_waiting(self.marks.len(), out, &mut |index, timeline| {
            let AsyncMark { time_ns, key, phase, group, label, track } = self.marks[index];
            let was_open = std::mem::replace(&mut open_key, (phase == AsyncPhase::Begin).then_some(key)) == Some(key);
            if !(was_open && phase == AsyncPhase::Begin && track.is_none()) {
                let key = self.keys.get(key);
                timeline.add_async(&AsyncEvent { phase, time_ns, key, group, label, track, args: &[] });
            }
        })
        .await;
    }
}

/// A counter's name may hold bars, and a category may follow its value.
fn count(
    mark: &Mark,
    rest: &str,
    time_ns: i64,
    processes: &mut Processes,
    timeline: &mut TimelineBuilder,
) -> Option<()> {
    fn name_and_value(text: &str) -> Option<(&str, f64)> {
        text.rsplit_once('|').and_then(|(name, value)| Some((name, value.trim().parse().ok()?)))
    }
    let written = || name_and_value(rest).or_else(|| name_and_value(rest.rsplit_once('|')?.0));
    let (name, value) = mark.value.map(|value| (rest, value)).or_else(written)?;
    let group = processes.active_group(mark.pid, timeline);
    processes.count(group, name, CounterUnit::Plain, (time_ns, value), timeline);
    Some(())
}
