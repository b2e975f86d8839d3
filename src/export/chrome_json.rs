//! Writes a time range as Trace Event JSON, a piece at a time.
//!
//! A group becomes a process and each lane a thread, since other viewers drop slices that overlap on one thread.
//! Slices are cut at the range's edges, and times stay those of the trace. What the format cannot say is in members
//! of our own, which `import/chrome_json/saved.rs` lists.

mod samples;
mod study;
mod system;

use std::fmt::{self, Display, Write};
use std::ops::ControlFlow;

use serde::Serialize;
use serde::de::IgnoredAny;

use crate::import::{SavedProcess, SavedTrack};
use crate::study::page::Pages;
use crate::timeline::{
    Anchor, ArgsId, ArgsReader, Flow, PageTask, Slice, SliceEdge, TimeRange, Timeline, Track, TrackId, TrackKind,
};
use crate::trace::Trace;

/// A piece ends after the part that takes it past this size.
const PIECE_BYTES: usize = 256 << 10;

/// It also ends after this many parts, which may all have been empty.
const PIECE_PARTS: usize = 1024;

/// Counter samples or flows in one part. A lane's part is a page.
const EVENTS_PER_PART: usize = 2048;

/// Where the next piece begins. A track's counter comes after its last lane. After the last track come, as if they
/// were its lanes, the flows, the screenshots, the log, the calls, the study, each track's states and each series of samples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ExportCursor {
    /// An index into the exported tracks.
    pub track: usize,
    pub lane: usize,
    pub part: usize,
}

struct Micros(i64);

impl Display for Micros {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}.{:03}", self.0 / 1000, self.0 % 1000)
    }
}

fn quoted(text: &str) -> String {
    json(text)
}

fn json(value: &(impl Serialize + ?Sized)) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

struct Writer<'a> {
    timeline: &'a Timeline,
    trace: &'a Trace,
    range: TimeRange,
    tracks: &'a [TrackId],
    args: ArgsReader<'a>,
    text: String,
}

/// The text from `cursor` on, and where to go on if there is more. `tracks` are in the order of their ids.
pub fn export_piece(
    trace: &Trace,
    range: TimeRange,
    tracks: &[TrackId],
    mut cursor: ExportCursor,
) -> (String, Option<ExportCursor>) {
    let timeline = &trace.timeline;
    let mut writer = Writer { timeline, trace, range, tracks, args: timeline.args.reader(), text: String::new() };
    if cursor == ExportCursor::default() {
        // Every event can then begin with a comma.
        writer.text += r#"{"displayTimeUnit":"ns","traceEvents":[{"ph":"M","pid":0,"name":"process_sort_index","args":{"sort_index":0}}"#;
    }
    for _ in 0..PIECE_PARTS {
        let Some(next) = writer.part(cursor) else { return (writer.text + "\n]}\n", None) };
        cursor = next;
        if writer.text.len() >= PIECE_BYTES {
            break;
        }
    }
    (writer.text, Some(cursor))
}

impl Writer<'_> {
    fn event(&mut self, fields: fmt::Arguments) {
        let _ = write!(self.text, ",\n{{{fields}}}");
    }

    fn part(&mut self, cursor: ExportCursor) -> Option<ExportCursor> {
        let next_part = ExportCursor { part: cursor.part.saturating_add(1), ..cursor };
        let Some(&id) = self.tracks.get(cursor.track) else {
            let next_lane = ExportCursor { lane: cursor.lane.saturating_add(1), part: 0, ..cursor };
            let has_part = match cursor.lane {
                0 => self.flows(cursor.part),
                1 => self.screenshot(cursor.part),
                2 => self.log(cursor.part),
                3 => self.calls(cursor.part),
                4 => self.study(cursor.part),
                lane => match self.tracks.get(lane - 5) {
                    Some(&id) => self.states(id, cursor.part),
                    None => self.samples(lane - 5 - self.tracks.len(), cursor.part)?,
                },
            };
            return Some(if has_part { next_part } else { next_lane });
        };
        let track = self.timeline.track(id)?;
        if (cursor.lane, cursor.part) == (0, 0) {
            self.process(cursor.track, track);
            self.track(id, track);
        }
        let Some(lane) = track.lanes().get(cursor.lane) else {
            let next_track = ExportCursor { track: cursor.track + 1, lane: 0, part: 0 };
            return Some(if self.counter(id, track, cursor.part) { next_part } else { next_track });
        };
        let Some(task) = lane.task(self.range).part(cursor.part) else {
            return Some(ExportCursor { lane: cursor.lane + 1, part: 0, ..cursor });
        };
        self.slices(id, track, cursor, &task);
        Some(next_part)
    }

    fn process(&mut self, index: usize, track: &Track) {
        let previous = index.checked_sub(1).and_then(|index| self.timeline.track(self.tracks[index]));
        if previous.is_none_or(|previous| previous.group != track.group) {
            let (pid, group) = (track.group.0 + 1, self.timeline.group(track.group));
            let saved = SavedProcess {
                name: self.timeline.names.get(group.name).to_owned(),
                order: group.order,
                pid: group.pid,
                page: self.trace.study.pages.pages.iter().find(|it| it.process == track.group).map(|it| it.url.clone()),
            };
            let name = quoted(&saved.name);
            self.event(format_args!(r#""ph":"M","pid":{pid},"name":"process_name","args":{{"name":{name}}}"#));
            self.event(format_args!(r#""ph":"M","pid":{pid},"name":"tideroot_process","args":{}"#, json(&saved)));
        }
    }

    fn track(&mut self, id: TrackId, track: &Track) {
        let saved = SavedTrack {
            name: self.timeline.names.get(track.name).to_owned(),
            kind: track.kind,
            order: track.order,
            tid: track.tid,
            beside: track.beside.map(|id| self.tid(id, 0)),
            repeats: track.repeats,
            flat: track.flat,
            unit: track.counter().map(|counter| counter.unit),
        };
        let thread = self.thread(id, track, 0);
        self.event(format_args!(r#""ph":"M",{thread},"name":"tideroot_track","args":{}"#, json(&saved)));
    }

    /// Instants share the thread of the first lane of slices.
    fn thread(&self, id: TrackId, track: &Track, lane: usize) -> String {
        let tid = self.tid(id, lane.saturating_sub(usize::from(track.has_instants)));
        format!(r#""pid":{},"tid":{tid}"#, track.group.0 + 1)
    }

    /// Ids lie above those of the processes, since a thread with its process's id is taken for the main one.
    fn tid(&self, id: TrackId, spare_lane: usize) -> u64 {
        spare_lane as u64 * self.timeline.tracks().len() as u64
            + self.timeline.groups.len() as u64
            + 1
            + u64::from(id.0)
    }

    fn slices(&mut self, id: TrackId, track: &Track, cursor: ExportCursor, task: &PageTask) {
        let (thread, is_instant) = (self.thread(id, track, cursor.lane), track.holds_instants(cursor.lane));
        let is_async = track.kind == TrackKind::Async && !is_instant;
        if cursor.part == 0 && cursor.lane > usize::from(track.has_instants) {
            let first = self.tid(id, 0);
            self.event(format_args!(r#""ph":"M",{thread},"name":"tideroot_lane","args":{{"of":{first}}}"#));
        }
        if cursor.part == 0 && !is_async {
            let name = quoted(self.timeline.names.get(track.name));
            self.event(format_args!(r#""ph":"M",{thread},"name":"thread_name","args":{{"name":{name}}}"#));
        }
        let operation = format!(r#""id2":{{"local":"0x{:x}{:08x}"}}"#, id.0 + 1, cursor.lane);
        let _ = task.edges::<()>(|edge, slice, _| {
            let start = Micros(slice.start_ns.max(self.range.from));
            // One that the range cuts is written with an end: Perfetto puts a bare begin inside whatever starts with it.
            let unfinished = slice.unfinished && slice.end_ns <= self.range.to;
            let mark = if slice.unfinished { r#","tideroot_unfinished":true"# } else { "" };
            let time = format_args!(r#""ts":{start},"dur":{}{mark}"#, Micros(self.range.clip(slice)));
            let phase = match edge {
                SliceEdge::Enter if is_async => format!(r#""b",{operation},{time}"#),
                SliceEdge::Enter if is_instant => format!(r#""i","s":"t","ts":{start}"#),
                SliceEdge::Enter if unfinished => format!(r#""B",{time}"#),
                SliceEdge::Enter => format!(r#""X",{time}"#),
                SliceEdge::Exit if is_async && !unfinished => {
                    format!(r#""e",{operation},"ts":{}"#, Micros(slice.end_ns.min(self.range.to)))
                }
                SliceEdge::Exit => return ControlFlow::Continue(()),
            };
            self.slice(&phase, &thread, slice, if edge == SliceEdge::Enter { slice.args } else { ArgsId::NONE });
            ControlFlow::Continue(())
        });
    }

    fn slice(&mut self, phase: &str, thread: &str, slice: &Slice, args: ArgsId) {
        let label = self.timeline.labels.get(slice.label);
        let [name, category] = [label.name, label.category].map(|name| quoted(self.timeline.names.get(name)));
        let color = label.color.map(|color| format!(r##","tideroot_color":"#{color:06x}""##)).unwrap_or_default();
        let args = self.args_field(args);
        self.event(format_args!(r#""ph":{phase},{thread},"name":{name},"cat":{category}{color}{args}"#));
    }

    /// Arguments that only a lenient parser reads, such as `NaN`, are kept as text.
    fn args_field(&mut self, id: ArgsId) -> String {
        let members = |json: String| {
            let inner = json.trim().strip_prefix('{').and_then(|json| json.strip_suffix('}'));
            match inner.filter(|_| serde_json::from_str::<IgnoredAny>(&json).is_ok()) {
                Some(inner) => inner.trim().to_owned(),
                None => format!(r#""text":{}"#, quoted(&json)),
            }
        };
        let members: Vec<_> = self.args.texts(id).into_iter().map(members).filter(|text| !text.is_empty()).collect();
        if members.is_empty() { String::new() } else { format!(r#","args":{{{}}}"#, members.join(",")) }
    }

    /// Whether there was such a part.
    fn counter(&mut self, id: TrackId, track: &Track, part: usize) -> bool {
        let Some(samples) = track.counter().map(|counter| counter.samples_holding(self.range)) else { return false };
        let Some(samples) = samples.chunks(EVENTS_PER_PART).nth(part) else { return false };
        let (thread, name) = (self.thread(id, track, 0), quoted(self.timeline.names.get(track.name)));
        for &(time_ns, value) in samples {
            let time = Micros(time_ns.max(self.range.from));
            self.event(format_args!(r#""ph":"C","ts":{time},{thread},"name":{name},"args":{{"value":{value:?}}}"#));
        }
        true
    }

    /// Whether there was such a part.
    fn flows(&mut self, part: usize) -> bool {
        let Some(flows) = self.timeline.flows.all().chunks(EVENTS_PER_PART).nth(part) else { return false };
        for (&Flow { from, to }, id) in flows.iter().zip(part * EVENTS_PER_PART + 1..) {
            if let Some((from, to)) = self.flow_end(from).zip(self.flow_end(to)) {
                self.event(format_args!(r#""ph":"s",{from},"id":{id},"name":"flow","cat":"flow""#));
                self.event(format_args!(r#""ph":"f","bp":"e",{to},"id":{id},"name":"flow","cat":"flow""#));
            }
        }
        true
    }

    /// Whether there is such a one. It is written if it shows in the range, and the main thread of its page is saved:
    /// who saves a few other tracks does not mean to pass on what was on the screen.
    fn screenshot(&mut self, index: usize) -> bool {
        let Pages { screenshots, pages, .. } = &self.trace.study.pages;
        let Some(shot) = screenshots.get(index) else { return false };
        let next = screenshots.get(index + 1).filter(|next| next.file == shot.file);
        let shows = shot.time_ns < self.range.to && next.is_none_or(|next| next.time_ns > self.range.from);
        let page = pages.iter().find(|page| self.timeline.group(page.process).file == shot.file);
        if shows && page.and_then(|page| page.main_thread).is_some_and(|id| self.tracks.binary_search(&id).is_ok()) {
            let (time, image) = (Micros(shot.time_ns.max(self.range.from)), &shot.base64);
            let head = r#""ph":"M","pid":0,"name":"tideroot_screenshot""#;
            self.event(format_args!(r#"{head},"ts":{time},"args":{{"snapshot":"{image}"}}"#));
        }
        true
    }

    /// Whether there was such a part. `None` if there is no such series.
    fn samples(&mut self, series: usize, part: usize) -> Option<bool> {
        let thread = match self.trace.profile.series().get(series)?.track {
            Some(id) if self.tracks.binary_search(&id).is_err() => return Some(false),
            Some(id) => self.thread(id, self.timeline.track(id)?, 0),
            None => r#""pid":0"#.to_owned(),
        };
        let Some(saved) = samples::part(&self.trace.profile, series, part, self.range) else { return Some(false) };
        if !saved.samples.is_empty() {
            self.event(format_args!(r#""ph":"M",{thread},"name":"tideroot_samples","args":{}"#, json(&saved)));
        }
        Some(true)
    }

    fn flow_end(&self, anchor: Anchor) -> Option<String> {
        let track = self.timeline.track(anchor.track).filter(|track| track.kind != TrackKind::Async)?;
        let in_range = (self.range.from..self.range.to).contains(&anchor.time_ns);
        (in_range && self.tracks.binary_search(&anchor.track).is_ok()).then(|| {
            let thread = self.thread(anchor.track, track, anchor.slice.map_or(0, |slice| slice.lane as usize));
            format!(r#""ts":{},{thread}"#, Micros(anchor.time_ns))
        })
    }
}
