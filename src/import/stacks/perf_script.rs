//! The text that `perf script` prints.
//!
//! ```text
//! thread name pid/tid [cpu] seconds: period event:        all but the name may be missing
//!     address symbol+0xoffset (library)                   innermost first; `(inlined)` can stand for the library
//!   file.c:12                                             with `-F +srcline`
//!                                                         a blank line
//! thread name tid seconds: period event: address symbol+0xoffset (library)      recorded without `-g`
//! ```

use hashbrown::HashMap;

use super::lines::{self, has_content};
use crate::base::error::Result;
use crate::base::warnings::WarningKind;
use crate::import::codec::json::Value;
use crate::import::{Format, Recording};
use crate::profile::{Code, FrameId, Sample, Sampling, Series, TagsId, Unit};
use crate::source::Input;
use crate::timeline::{TrackGroupId, TrackId, TrackKind};

pub(super) const FORMAT: Format =
    Format { name: "perf-script", recognise, read: |input, out| Box::pin(read(input, out)), revisits: false };

/// The events whose periods are nanoseconds of a running thread.
const CLOCKS: [&str; 2] = ["cpu-clock", "task-clock"];

#[derive(Clone, Copy, Default)]
struct Header<'a> {
    thread_name: &'a str,
    pid: Option<i64>,
    tid: i64,
    cpu: &'a str,
    time_ns: Option<i64>,
    period: Option<u64>,
    event: &'a str,
    /// The only frame, or a tracepoint's arguments.
    rest: &'a str,
}

fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

fn last_word(text: &str) -> (&str, &str) {
    text.trim_ascii_end().rsplit_once(' ').unwrap_or(("", text.trim_ascii_end()))
}

fn first_word(text: &str) -> (&str, &str) {
    text.trim_ascii_start().split_once(' ').unwrap_or((text.trim_ascii_start(), ""))
}

/// A thread's name can hold anything, so this finds the time and reads outwards from there.
fn header(line: &str) -> Option<Header<'_>> {
    let is_time =
        |word: &str| word.split_once('.').is_some_and(|(seconds, fraction)| is_number(seconds) && is_number(fraction));
    let mut colons = line
        .match_indices(':')
        .map(|(at, _)| (&line[..at], &line[at + 1..]))
        .filter(|(_, after)| after.is_empty() || after.starts_with(' '));
    let mut header = Header::default();
    let (mut before, mut after) =
        colons.clone().find(|(before, _)| is_time(last_word(before).1)).or_else(|| colons.next())?;
    if let (rest, time) = last_word(before)
        && is_time(time)
    {
        (before, header.time_ns) = (rest, Some(Value(time.as_bytes()).scaled(9)?));
        if let (period, rest) = first_word(after)
            && is_number(period)
        {
            (header.period, after) = (period.parse().ok(), rest);
        }
        if let (Some(event), rest) = (first_word(after).0.strip_suffix(':'), first_word(after).1) {
            (header.event, after) = (event, rest);
        }
    } else {
        (before, header.event) = last_word(before);
        if let (rest, period) = last_word(before)
            && is_number(period)
            && last_word(rest).1.ends_with(|last: char| last.is_ascii_digit() || last == ']')
        {
            (header.period, before) = (period.parse().ok(), rest);
        }
    }
    if let (rest, Some(cpu)) =
        (last_word(before).0, last_word(before).1.strip_prefix('[').and_then(|cpu| cpu.strip_suffix(']')))
        && is_number(cpu)
    {
        (before, header.cpu) = (rest, cpu);
    }
    let (name, ids) = last_word(before);
    let (pid, tid) = ids.split_once('/').map_or((None, ids), |(pid, tid)| (pid.parse().ok(), tid));
    Some(Header { thread_name: name.trim_ascii(), pid, tid: tid.parse().ok()?, rest: after.trim_ascii(), ..header })
}

/// The symbol without its offset, and the library. Both can hold spaces and parentheses.
fn frame(text: &str) -> Option<(&str, &str)> {
    let (address, rest) = first_word(text);
    u64::from_str_radix(address, 16).ok()?;
    let mut depth = 0;
    let opens =
        |&(_, letter): &(usize, char)| (depth += i32::from(letter == ')') - i32::from(letter == '('), depth == 0).1;
    let open = rest
        .char_indices()
        .rev()
        .find(opens)
        .map(|(at, _)| at)
        .filter(|&at| rest.ends_with(')') && (at == 0 || rest[..at].ends_with(' ')));
    let (symbol, library) = open.map_or((rest, ""), |at| (rest[..at].trim_ascii(), &rest[at + 1..rest.len() - 1]));
    let is_offset = |offset: &str| offset.bytes().all(|byte| byte.is_ascii_hexdigit());
    Some((symbol.rsplit_once("+0x").filter(|parts| is_offset(parts.1)).map_or(symbol, |parts| parts.0), library))
}

/// Without its modifiers and terms: `cycles:u`, `cpu_core/cycles/` and `page-faults/period=50/`. A tracepoint stays whole.
fn event_name(event: &str) -> &str {
    let is_modifier = |word: &str| word.len() <= 5 && word.chars().all(|letter| "ukhIGHpPSDWeb".contains(letter));
    let event = event.rsplit_once(':').filter(|parts| is_modifier(parts.1)).map_or(event, |parts| parts.0);
    let mut parts = event.split('/');
    let (first, second) = (parts.next().unwrap_or(event), parts.next().and_then(|terms| terms.split(',').next()));
    second.filter(|name| !name.is_empty() && !name.contains('=')).unwrap_or(first)
}

fn recognise(start: &[u8]) -> bool {
    let lines = lines::sniffed(start);
    let has_frame = |(at, line): (usize, &String)| {
        let below = lines.get(at + 1).filter(|next| next.starts_with(['\t', ' '])).map_or("", |next| next);
        header(line).is_some_and(|header| {
            [header.rest, below]
                .iter()
                .any(|text| frame(text).is_some_and(|frame| !frame.1.is_empty() || header.period.is_some()))
        })
    };
    let fits = |line: &&String| line.starts_with(['\t', ' ']) || header(line).is_some();
    lines.iter().enumerate().any(has_frame) && 4 * lines.iter().filter(fits).count() > 3 * lines.len()
}

struct Thread {
    tid: i64,
    pid: Option<i64>,
    name: String,
    /// By event.
    series: Vec<Series>,
}

/// A sample whose frames are still coming.
struct Open {
    thread: usize,
    event: usize,
    sample: Sample,
    period: f64,
}

#[derive(Default)]
struct Reader {
    /// Each with its first period.
    events: Vec<(String, Option<u64>)>,
    threads: Vec<Thread>,
    thread_by_tid: HashMap<i64, usize>,
    frame_by_line: HashMap<Box<str>, FrameId>,
    open: Option<Open>,
    /// Innermost first.
    frames: Vec<FrameId>,
}

/// A frame ends in its library, and a source line is one word that ends in a number.
fn is_whole(line: &[u8]) -> bool {
    let is_source_line = line.contains(&b':') && !line.contains(&b' ') && line.last().is_some_and(u8::is_ascii_digit);
    line.ends_with(b")") || is_source_line
}

async fn read(input: &mut Input, out: &mut Recording<'_>) -> Result<()> {
    let mut reader = Reader::default();
    lines::read(input, out, is_whole, &mut |line, offset, out| {
        if !reader.add_line(line, out) {
            out.warnings.note(WarningKind::Skipped, "A line that is neither a sample nor a frame was skipped", offset);
        }
    })
    .await;
    reader.close(out);
    reader.finish(out);
    Ok(())
}

impl Reader {
    /// Whether the line is understood.
    fn add_line(&mut self, line: &str, out: &mut Recording) -> bool {
        let is_inside = self.open.is_some() && line.starts_with(['\t', ' ']);
        if !has_content(line) {
            self.close(out);
        } else if is_inside && line.starts_with('\t') {
            return self.add_frame(line, out);
        } else if let Some(header) = header(line).filter(|header| !is_inside || header.time_ns.is_some()) {
            self.close(out);
            self.open(header, out);
        } else {
            // Pasting turns tabs into spaces.
            return is_inside && (self.add_frame(line, out) || self.add_source_line(line.trim_ascii(), out));
        }
        true
    }

    fn open(&mut self, header: Header, out: &mut Recording) {
        let name = Some(event_name(header.event)).filter(|name| !CLOCKS.contains(name)).unwrap_or("cpu");
        let name = if name.is_empty() { "events" } else { name };
        let event = self.events.iter().position(|event| event.0 == name).unwrap_or(self.events.len());
        self.events.extend((event == self.events.len()).then(|| (name.to_owned(), header.period)));
        let thread = *self.thread_by_tid.entry(header.tid).or_insert_with(|| {
            self.threads.push(Thread { tid: header.tid, pid: header.pid, name: String::new(), series: Vec::new() });
            self.threads.len() - 1
        });
        // A thread is renamed by `exec` and by itself, and the last name says most.
        header.thread_name.clone_into(&mut self.threads[thread].name);
        let cpu = header.cpu.parse::<u32>().map(|cpu| out.profile.tag(TagsId::default(), "cpu", &cpu.to_string()));
        let sample =
            Sample { time_ns: header.time_ns, tags: cpu.unwrap_or_default(), ..Sample::of(Default::default()) };
        self.open = Some(Open { thread, event, sample, period: header.period.unwrap_or(1) as f64 });
        // A tracepoint's arguments can begin like an address, but end in no library.
        if frame(header.rest).is_some_and(|frame| !frame.1.is_empty() || header.period.is_some()) {
            self.add_frame(header.rest, out);
        }
    }

    fn add_frame(&mut self, line: &str, out: &mut Recording) -> bool {
        let line = line.trim_ascii_start();
        let known = self.frame_by_line.get(line).copied().or_else(|| {
            let (symbol, library) = frame(line)?;
            let library = if matches!(library, "inlined" | "[unknown]") { "" } else { library };
            // Without its library, all code that has no symbols would add up to one row.
            let unknown = format!("[unknown] {}", library.rsplit('/').next().unwrap_or_default());
            let name = if matches!(symbol, "" | "[unknown]") { unknown.trim_end() } else { symbol };
            Some(
                *self
                    .frame_by_line
                    .entry(line.into())
                    .or_insert(out.profile.frame(Code { library, ..Code::named(name) })),
            )
        });
        self.frames.extend(known);
        known.is_some()
    }

    /// `file:line`, or `library[address]` where there are no lines.
    fn add_source_line(&mut self, text: &str, out: &mut Recording) -> bool {
        let Some(last) = self.frames.last_mut() else { return false };
        if let Some((file, Ok(line))) =
            text.trim_end_matches(" (inlined)").rsplit_once(':').map(|(file, line)| (file, line.parse()))
        {
            let mut frame = out.profile.frame_of(*last);
            (frame.file, frame.line) = (out.profile.names.intern(file), line);
            *last = out.profile.intern(frame);
        }
        true
    }

    fn close(&mut self, out: &mut Recording) {
        let Some(Open { thread, event, sample, period }) = self.open.take() else { return };
        let (stack, series) = (out.profile.stack(self.frames.drain(..).rev()), &mut self.threads[thread].series);
        series.resize_with(series.len().max(event + 1), Series::default);
        series[event].push(Sample { stack, ..sample }, &[period, 1.0]);
    }

    /// The clock, or else the first event, is counted as `samples` and drawn.
    fn finish(self, out: &mut Recording) {
        let main = self.events.iter().position(|event| event.0 == "cpu").unwrap_or(0);
        let mut measure = |(name, period): &(String, Option<u64>)| match (name.as_str(), period) {
            ("cpu", Some(_)) => out.profile.measure(name, Unit::Nanoseconds),
            ("cpu" | "events", None) => out.profile.measure("samples", Unit::Count),
            _ => out.profile.measure(name, Unit::Count),
        };
        self.events.get(main).map(&mut measure);
        let measures: Vec<_> = self.events.iter().map(measure).collect();
        let samples = out.profile.measure("samples", Unit::Count);
        let mut groups = HashMap::new();
        for thread in &self.threads {
            groups.entry(thread.pid).or_insert_with(|| group(thread.pid, &self.threads, &self.thread_by_tid, out));
        }
        for thread in self.threads {
            let track = track(&thread, groups[&thread.pid], out);
            for (event, mut series) in thread.series.into_iter().enumerate().filter(|(_, series)| !series.is_empty()) {
                (series.measures, series.track) = (vec![measures[event]], Some(track));
                if event == main {
                    let (name, period) = &self.events[main];
                    let period_ns = period.filter(|_| name == "cpu").and_then(|period| period.try_into().ok());
                    series.sampling = Some(Sampling::WhileRunning { period_ns });
                    series.measures.extend((measures[main] != samples).then_some(samples));
                }
                out.profile.add_series(series, out.timeline);
            }
        }
    }
}

/// A process has the name of its first thread.
fn group(pid: Option<i64>, threads: &[Thread], by_tid: &HashMap<i64, usize>, out: &mut Recording) -> TrackGroupId {
    out.timeline.add_group(&match pid.map(|pid| (pid, by_tid.get(&pid))) {
        Some((pid, Some(&first))) => format!("{} (pid {pid})", threads[first].name),
        Some((pid, None)) => format!("Process {pid}"),
        None => "Threads".to_owned(),
    })
}

fn track(thread: &Thread, group: TrackGroupId, out: &mut Recording) -> TrackId {
    let track =
        out.timeline.add_track(group, format!("{} {}", thread.name, thread.tid).trim_start(), TrackKind::Samples);
    out.timeline.track_mut(track).order = [thread.tid, 0];
    track
}
