//! Android's trace marks, which programs write as text into the kernel's trace and drivers as events of their own.
//!
//! ```text
//! B|pid|name    E|pid                                   a slice on the writing thread
//! S|pid|name|cookie    F|pid|name|cookie                an async slice
//! G|pid|track|name|cookie    H|pid|track|[name|]cookie  an async slice on a named track
//! I|pid|name    N|pid|track|name                        an instant on the thread, or on a named track
//! C|pid|name|value                                      a counter
//! ```

use super::context::Context;
use super::schema::ftrace_event::*;
use super::schema::{print_ftrace_event, zero_flag};
use super::waiting::add_waiting;
use crate::base::names::{NameId, Names};
use crate::base::text::lossy;
use crate::import::Recording;
use crate::import::codec::protobuf::{Field, named};
use crate::timeline::{AsyncEvent, AsyncPhase, CounterUnit, LabelId, TrackGroupId};

pub struct Mark<'a> {
    letter: u8,
    pid: i64,
    /// All after the pid.
    rest: &'a [u8],
    /// A driver's counter value, which is then not in `rest`.
    value: Option<f64>,
}

impl<'a> Mark<'a> {
    /// `None` for a kernel event of another kind.
    #[inline]
    pub fn of(event: Field<'a>) -> Option<Self> {
        let numbers = match event.number {
            PRINT => return Some(Self::of_text(event.get(print_ftrace_event::BUF).bytes)),
            ZERO => named! { pid = 3, name = 2, flag = 1, value = 4, _ = 0, _ = 0 },
            SDE_TRACING_MARK_WRITE => {
                named! { pid = 1, trace_name = 2, trace_type = 3, value = 4, _ = 0, trace_begin = 5 }
            }
            DPU_TRACING_MARK_WRITE => {
                named! { pid = 1, name = 4, type = 5, value = 6, trace_name = 2, trace_begin = 3 }
            }
            G2D_TRACING_MARK_WRITE => named! { pid = 1, name = 4, type = 5, value = 6, _ = 0, _ = 0 },
            MALI_TRACING_MARK_WRITE => named! { pid = 2, name = 1, type = 3, value = 4, _ = 0, _ = 0 },
            _ => return None,
        };
        let [pid, name, letter, value, older_name, is_begin] = event.pick(numbers);
        let letter = match (event.number, letter.value) {
            (ZERO, flags) if flags & zero_flag::BEGIN != 0 => b'B',
            (ZERO, flags) if flags & zero_flag::END != 0 => b'E',
            (ZERO, flags) if flags & zero_flag::COUNTER != 0 => b'C',
            (ZERO, _) => 0,
            (_, 0) if is_begin.value != 0 => b'B',
            (_, 0) => b'E',
            (_, letter) => letter as u8,
        };
        Some(Self { letter, pid: pid.int32(), rest: name.or(older_name).bytes, value: Some(value.value as i64 as f64) })
    }

    fn of_text(mut text: &'a [u8]) -> Self {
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
    #[inline]
    pub fn add(&mut self, mark: Mark, time_ns: i64, tid: i64, context: &mut Context) {
        let rest = lossy(mark.rest);
        let added = match mark.letter {
            b'B' | b'E' | b'I' => {
                let Context { processes, timeline, .. } = context;
                let thread = processes.by_tid(tid, timeline);
                // A driver writes the pid of whichever program it works for.
                processes.guess_process(thread, if mark.value.is_none() { mark.pid } else { 0 }, timeline);
                let track = processes.marks_track(thread, timeline);
                match (mark.letter != b'E').then(|| timeline.label(&rest, "")) {
                    Some(label) if mark.letter == b'B' => timeline.add_begin(track, label, time_ns, &[]),
                    Some(label) => timeline.add_instant(track, label, time_ns, &[]),
                    None => timeline.add_end(track, NameId::EMPTY, time_ns, &[]),
                }
                Some(())
            }
            b'C' => count(&mark, &rest, time_ns, context),
            b'S' | b'F' | b'G' | b'H' | b'N' => self.add_async(&mark, &rest, time_ns, context),
            // Anything may be written into the trace; clock syncs are.
            _ => Some(()),
        };
        if added.is_none() {
            context.skip("Malformed atrace marks were skipped");
        }
    }

    fn add_async(&mut self, mark: &Mark, rest: &str, time_ns: i64, context: &mut Context) -> Option<()> {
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
        let group = context.processes.active_group(mark.pid, context.timeline);
        let key = self.keys.intern(&format!("{}|{}|{cookie}|{}", group.0, track.is_some(), track.unwrap_or(name)));
        let (label, track) = (context.timeline.label(name, ""), track.map(|name| context.timeline.names.intern(name)));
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
fn count(mark: &Mark, rest: &str, time_ns: i64, context: &mut Context) -> Option<()> {
    fn name_and_value(text: &str) -> Option<(&str, f64)> {
        text.rsplit_once('|').and_then(|(name, value)| Some((name, value.trim().parse().ok()?)))
    }
    let written = || name_and_value(rest).or_else(|| name_and_value(rest.rsplit_once('|')?.0));
    let (name, value) = mark.value.map(|value| (rest, value)).or_else(written)?;
    let group = context.processes.active_group(mark.pid, context.timeline);
    context.count(group, name, CounterUnit::Plain, time_ns, value);
    Some(())
}
