//! Thread states, calls and the log of a saved range. `import/chrome_json/saved_system.rs` gives their form.

use super::{EVENTS_PER_PART, Micros, Writer, json, quoted};
use crate::timeline::{CallSide, TimeRange, TrackId, Waker};

impl Writer<'_> {
    /// A track's `pid` and `tid` in the file, if it is saved.
    pub(super) fn ids(&self, id: TrackId) -> Option<String> {
        let track = self.timeline.track(id).filter(|_| self.tracks.binary_search(&id).is_ok())?;
        Some(format!("[{},{}]", track.group.0 + 1, self.tid(id, 0)))
    }

    pub(super) fn clipped(&self, from: i64, to: i64) -> Option<TimeRange> {
        Some(TimeRange { from: from.max(self.range.from), to: to.min(self.range.to) }).filter(|it| it.from < it.to)
    }

    pub(super) fn list(&mut self, name: &str, thread: &str, rows: &[String]) {
        if !rows.is_empty() {
            self.event(format_args!(r#""ph":"M",{thread},"name":"{name}","args":{{"rows":[{}]}}"#, rows.join(",")));
        }
    }

    /// Whether there was such a page.
    pub(super) fn states(&mut self, id: TrackId, page: usize) -> bool {
        let Some(track) = self.timeline.track(id) else { return false };
        let Some(states) = track.states().filter(|states| page < states.page_count()) else { return false };
        let rows = states.read(page).filter_map(|interval| {
            let TimeRange { from, to } = self.clipped(interval.start_ns, interval.end_ns)?;
            let (waker, may_be_bystander) = match interval.waker {
                // Beyond the range, nobody has ended it yet.
                _ if to < interval.end_ns => (None, false),
                Waker::Unknown => (None, false),
                Waker::Interrupt => (Some("\"interrupt\"".to_owned()), false),
                Waker::Thread { track, may_be_bystander } => (self.ids(track), may_be_bystander),
            };
            let flags =
                u8::from(interval.preempted) | u8::from(interval.io_wait) << 1 | u8::from(may_be_bystander) << 2;
            let (state, cpu, waker) = (interval.state as u8, json(&interval.cpu), waker.as_deref().unwrap_or("null"));
            let reason = quoted(self.timeline.names.get(interval.reason));
            Some(format!("[{from},{to},{state},{cpu},{flags},{waker},{reason}]"))
        });
        let rows: Vec<_> = rows.collect();
        self.list("tideroot_states", &self.thread(id, track, 0), &rows);
        true
    }

    /// Whether there was such a part.
    pub(super) fn calls(&mut self, part: usize) -> bool {
        let Some(calls) = self.timeline.calls.all().chunks(EVENTS_PER_PART).nth(part) else { return false };
        let side = |side: CallSide| {
            let TimeRange { from, to } = self.clipped(side.time.from, side.time.to)?;
            Some(format!("[{},{},{from},{to}]", self.ids(side.thread)?, self.ids(side.track)?))
        };
        let rows = calls.iter().filter_map(|call| Some(format!("[{},{}]", side(call.caller)?, side(call.server)?)));
        let rows: Vec<_> = rows.collect();
        self.list("tideroot_calls", r#""pid":0"#, &rows);
        true
    }

    /// Whether there was such a part. A line goes with its track, and one without a track only with all tracks.
    pub(super) fn log(&mut self, part: usize) -> bool {
        let (timeline, logs) = (self.timeline, &self.timeline.logs);
        let Some(lines) = logs.all()[logs.within(self.range)].chunks(EVENTS_PER_PART).nth(part) else { return false };
        let saves_all = timeline.tracks().filter(|(_, track)| !track.is_empty()).count() == self.tracks.len();
        for line in lines {
            let track = line.track.and_then(|track| self.ids(track));
            if track.is_some() || saves_all {
                let (time, track) = (Micros(line.time_ns), track.as_deref().unwrap_or("null"));
                let [tag, message] = [timeline.names.get(line.tag), logs.message(line)].map(quoted);
                let (level, pid, tid) = (json(&line.level), json(&line.pid), json(&line.tid));
                let args = format_args!(r#""level":{level},"tag":{tag},"message":{message},"pid":{pid},"tid":{tid}"#);
                let head = r#""ph":"M","pid":0,"name":"tideroot_log""#;
                self.event(format_args!(r#"{head},"ts":{time},"args":{{{args},"track":{track}}}"#));
            }
        }
        true
    }
}
