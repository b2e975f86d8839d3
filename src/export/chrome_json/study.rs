//! What importers said of the program under study. `import/chrome_json/saved_study.rs` gives its form.

use super::{EVENTS_PER_PART, Writer, json, quoted};
use crate::base::names::NameId;
use crate::study::{Episode, EpisodeKind, Fault, LockWait, Pause, Stops, Work};
use crate::timeline::{TimeRange, TrackId};

impl Writer<'_> {
    /// Whether there was such a part.
    pub(super) fn study(&mut self, part: usize) -> bool {
        let (study, first) = (&self.trace.study, part.saturating_mul(EVENTS_PER_PART));
        let frames = study.episodes.iter().skip(first).take(EVENTS_PER_PART).filter_map(|it| self.frame(it));
        let pauses = study.pauses.iter().skip(first).take(EVENTS_PER_PART).filter_map(|it| self.pause(it));
        let waits = study.lock_waits.iter().skip(first).take(EVENTS_PER_PART).filter_map(|it| self.lock_wait(it));
        let mut rows = if part == 0 { self.roles() } else { Vec::new() };
        rows.extend(frames.chain(pauses).chain(waits));
        self.list("tideroot_study", r#""pid":0"#, &rows);
        first < study.episodes.len().max(study.pauses.len()).max(study.lock_waits.len())
    }

    fn roles(&self) -> Vec<String> {
        let (study, mut rows) = (&self.trace.study, Vec::new());
        rows.extend(study.subjects.iter().filter_map(|subject| {
            let is_own = |&&id: &&TrackId| self.timeline.track(id).is_some_and(|it| it.group == subject.process);
            let any = self.ids(*self.tracks.iter().find(is_own)?)?;
            Some(format!(r#"["subject",{any},{}]"#, self.ids_or_null(subject.main_thread)))
        }));
        let thread =
            |&(frames, thread)| Some(format!(r#"["frameThread",{},{}]"#, self.ids(frames)?, self.ids(thread)?));
        rows.extend(study.frame_threads.iter().filter_map(thread));
        let name = |name| quoted(self.timeline.names.get(name));
        let frame_loop = |&(thread, of)| Some(format!(r#"["frameLoop",{},{}]"#, self.ids(thread)?, name(of)));
        rows.extend(study.frame_loops.iter().filter_map(frame_loop));
        rows.extend(study.sloped_counters.iter().filter_map(|&id| Some(format!(r#"["sloped",{}]"#, self.ids(id)?))));
        rows
    }

    fn ids_or_null(&self, id: Option<TrackId>) -> String {
        id.and_then(|id| self.ids(id)).unwrap_or_else(|| "null".to_owned())
    }

    fn span(&self, track: TrackId, time: TimeRange) -> Option<String> {
        let TimeRange { from, to } = self.clipped(time.from, time.to)?;
        Some(format!("{},{from},{to}", self.ids(track)?))
    }

    fn word(&self, name: NameId) -> String {
        quoted(self.trace.study.names.get(name))
    }

    /// Interactions and long tasks are listed again from their tracks.
    fn frame(&self, episode: &Episode) -> Option<String> {
        let EpisodeKind::Frame { number, jank, is_dropped } = episode.kind else { return None };
        let jank =
            jank.map_or("null".to_owned(), |it| format!("[{},{}]", it.fault == Fault::Own, self.word(it.reason)));
        let work = episode.work.iter().filter_map(|work| match *work {
            Work::Slice { thread, start_ns } => {
                Some(format!("[{},{}]", self.ids(thread)?, start_ns.max(self.range.from)))
            }
            Work::Span { thread, time } => Some(format!("[{}]", self.span(thread, time)?)),
        });
        let (span, work) = (self.span(episode.track, episode.time)?, work.collect::<Vec<_>>().join(","));
        Some(format!(r#"["frame",{span},{},{jank},{is_dropped},[{work}]]"#, json(&number)))
    }

    fn pause(&self, pause: &Pause) -> Option<String> {
        let stops = match pause.stops {
            Stops::Thread => r#""thread""#.to_owned(),
            Stops::All => r#""all""#.to_owned(),
            Stops::Process(group) => {
                let is_own = |&&id: &&TrackId| self.timeline.track(id).is_some_and(|it| it.group == group);
                self.ids(*self.tracks.iter().find(is_own)?)?
            }
        };
        Some(format!(r#"["pause",{},{},{stops}]"#, self.span(pause.track, pause.time)?, self.word(pause.name)))
    }

    fn lock_wait(&self, wait: &LockWait) -> Option<String> {
        let [lock, held_in, wanted_in] = [wait.lock, wait.held_in, wait.wanted_in].map(|name| self.word(name));
        let (span, owner) = (self.span(wait.thread, wait.time)?, self.ids_or_null(wait.owner));
        Some(format!(r#"["lock",{span},{lock},{owner},{held_in},{wanted_in}]"#))
    }
}
