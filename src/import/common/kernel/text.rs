//! The kernel's trace as text, as tracefs, atrace and trace-cmd print it, and the `ps` tables that systrace adds.

use super::atrace::Mark;
use super::drawing::Drawing;
use super::events::{Event, Message};
use super::line::{Line, nanoseconds};
use super::processes::Processes;
use super::{Kernel, Meter, Place};
use crate::base::memory;
use crate::base::text::lossy;
use crate::base::warnings::WarningKind;
use crate::import::Recording;
use crate::source::Input;
use crate::timeline::TimelineBuilder;

/// The kernel writes at most a page for an event. The rest of a longer line is passed over.
const MAX_LINE_BYTES: usize = 64 << 10;

/// About two milliseconds of reading.
const BLOCK_BYTES: usize = 256 << 10;

/// More kinds of unknown events are not named.
const NAMED_EVENTS: usize = 12;

const CLOCK_SYNC: &str = "trace_event_clock_sync: parent_ts=";
const LOST_EVENTS: &str = "The kernel's buffer overflowed and events were lost; record with a larger buffer";

/// Whether some whole line at the start of a text is the kernel's.
pub fn is_trace(start: &[u8]) -> bool {
    let is_telling = |line: &[u8]| line.starts_with(b"# tracer:") || Line::parse(&lossy(line)).is_some();
    start.split(|&byte| byte == b'\n').take_while(|line| !line.contains(&0)).any(is_telling)
}

/// The table of `ps` that lines belong to.
#[derive(Clone, Copy)]
enum Listing {
    Processes,
    Threads,
}

/// Takes text in pieces that may end anywhere.
#[derive(Default)]
pub struct Reader {
    kernel: Kernel,
    processes: Processes,
    partial_line: Vec<u8>,
    /// Added to every time.
    shift_ns: i64,
    listing: Option<Listing>,
    /// A processor's buffer begins with the next event.
    has_cpu_begun: bool,
    pub has_events: bool,
    /// Since the last event. Text before the first and after the last is the terminal's, and no loss.
    strange_lines: u64,
    unread_events: Vec<String>,
}

impl Reader {
    pub fn push(&mut self, mut bytes: &[u8], out: &mut Recording) {
        while let Some(end) = memchr::memchr(b'\n', bytes) {
            if self.partial_line.is_empty() {
                self.read_line(&lossy(&bytes[..end.min(MAX_LINE_BYTES)]), out);
            } else {
                self.keep(&bytes[..end]);
                let line = std::mem::take(&mut self.partial_line);
                self.read_line(&lossy(&line), out);
            }
            bytes = &bytes[end + 1..];
        }
        self.keep(bytes);
    }

    fn keep(&mut self, bytes: &[u8]) {
        self.partial_line.extend_from_slice(&bytes[..bytes.len().min(MAX_LINE_BYTES - self.partial_line.len())]);
    }

    /// Ends the input once what is spare would not finish what has been read.
    pub fn stop_if_spent(&self, input: &mut Input, out: &mut Recording) {
        if !out.out_of_memory && out.spare_bytes() <= self.kernel.bytes_to_finish() {
            out.stop_at_budget(input);
        }
    }

    fn read_line(&mut self, text: &str, out: &mut Recording) {
        let text = text.trim_ascii_end();
        let Some(line) = Line::parse(text).filter(|_| !text.starts_with('#')) else {
            return self.read_other(text.trim_ascii_start(), out);
        };
        let strange_lines = std::mem::take(&mut self.strange_lines) * u64::from(self.has_events);
        out.warnings.count(WarningKind::Skipped, "Lines that are no events were skipped", strange_lines, None);
        (self.has_events, self.listing) = (true, None);
        if self.read_event(&line, out.timeline).is_none() {
            out.warnings.note(WarningKind::Skipped, "Malformed events were skipped", None);
        }
    }

    fn read_other(&mut self, text: &str, out: &mut Recording) {
        let mut words = text.split_ascii_whitespace();
        match (words.next().unwrap_or_default(), words.next(), words.next()) {
            ("#####", Some("CPU"), _) => self.has_cpu_begun = true,
            ("#", Some("entries-in-buffer/entries-written:"), Some(counts)) => {
                let count =
                    |(kept, written): (&str, &str)| written.parse::<u64>().ok()?.checked_sub(kept.parse().ok()?);
                out.warnings.count(
                    WarningKind::LostEvents,
                    LOST_EVENTS,
                    counts.split_once('/').and_then(count).unwrap_or(0),
                    None,
                );
            }
            (cpu, Some(lost), count) if cpu.starts_with("CPU:") && lost.starts_with('[') => {
                let count = count.and_then(|count| count.parse().ok()).unwrap_or(1);
                out.warnings.count(WarningKind::LostEvents, LOST_EVENTS, count, None);
                if let Ok(number) = cpu["CPU:".len()..].parse() {
                    let cpu = self.kernel.cpu(number, &mut self.processes, out.timeline);
                    self.kernel.lose(cpu, out.timeline);
                }
            }
            ("USER", Some("PID"), Some("PPID")) => self.listing = Some(Listing::Processes),
            ("USER", Some("PID"), Some("TID")) => self.listing = Some(Listing::Threads),
            // The arrow begins each frame of a stack trace.
            ("" | "=>", ..) | ("PROCESS", Some("DUMP"), _) => {}
            _ if text.starts_with('#') => {}
            _ if self.listing.is_some() => _ = self.read_listed(text, out.timeline),
            _ => self.strange_lines += 1,
        }
    }

    /// `USER PID TID NAME…`, or `USER PID PPID VSZ RSS WCHAN PC STATE NAME`, in which WCHAN can be blank.
    fn read_listed(&mut self, row: &str, timeline: &mut TimelineBuilder) -> Option<()> {
        let words: Vec<_> = row.split_ascii_whitespace().collect();
        let (pid, tid) = (words.get(1)?.parse().ok()?, words.get(2)?.parse().ok()?);
        if let Listing::Threads = self.listing? {
            let thread = self.processes.by_ids(pid, tid, timeline);
            let name = timeline.names.intern(&words[3..].join(" "));
            self.processes.name_if_unnamed(thread, name, timeline);
            return Some(());
        }
        let is_state = |word: &str| matches!(word.as_bytes(), [letter] if letter.is_ascii_alphabetic());
        let name = words.iter().skip(5).skip_while(|word| !is_state(word)).nth(1)?;
        let process = self.processes.by_pid(pid, timeline);
        self.processes.name_process(process, name.trim_matches(['[', ']']), "", None, timeline);
        Some(())
    }

    fn read_event(&mut self, line: &Line, timeline: &mut TimelineBuilder) -> Option<()> {
        let Self { kernel, processes, .. } = self;
        // Times have only microseconds, so the order of the lines must decide, across all processors.
        let place = Place { stream: kernel.stream((0, 0)), time_ns: line.time_ns + self.shift_ns };
        if std::mem::take(&mut self.has_cpu_begun) {
            kernel.begin_late(place.time_ns);
        }
        let (tid, writer) = (line.tid, i64::from(line.tid as i32));
        if tid != 0 {
            let thread = processes.at(writer, place.time_ns, timeline);
            processes.guess_process(thread, line.tgid.map_or(0, i64::from), timeline);
            if !processes.thread(thread).is_named() {
                processes.name_thread(thread, line.name.as_bytes(), timeline);
            }
        }
        let id = |key| line.number(key).map(|id| id as u32);
        let event = match line.event {
            "tracing_mark_write" | "0" | "print" => {
                let text = line.body.strip_prefix("tracing_mark_write: ").unwrap_or(line.body);
                return kernel.mark(place, writer, &Mark::of_text(text.as_bytes()), processes, timeline);
            }
            "sched_switch" => {
                let ((previous, previous_name), left, (next, name)) = line.switch()?;
                let cpu = kernel.cpu(line.cpu.into(), processes, timeline);
                kernel.hint(previous, previous_name.as_bytes(), timeline);
                kernel.switch(place, cpu, (Some(previous), left), (next, name.as_bytes()), processes, timeline);
                return Some(());
            }
            "sched_waking" | "sched_wakeup" | "sched_wakeup_new" => {
                let (woken, name) = line.woken()?;
                kernel.hint(woken, name.as_bytes(), timeline);
                Event::Wake { cpu: line.cpu, tid: woken, waker: Some(tid), origin: line.origin }
            }
            "sched_blocked_reason" => {
                let function = timeline.names.intern(line.value("caller=")?.split('+').next()?);
                Event::Reason { tid: id("pid=")?, function, io_wait: id("iowait=")? != 0 }
            }
            "task_newtask" => {
                let (new, name) = (id("pid=")? as i32, line.between("comm=", " clone_flags=")?);
                let flags = u64::from_str_radix(line.value("clone_flags=")?, 16).ok()?;
                kernel.start_task(place, writer, (new.into(), name.as_bytes()), flags, processes, timeline);
                return Some(());
            }
            "task_rename" => {
                let thread = processes.at(id("pid=").map_or(writer, i64::from), place.time_ns, timeline);
                processes.name_by_kernel(thread, line.between("newcomm=", " oom_score_adj=")?.as_bytes(), timeline);
                return Some(());
            }
            "binder_transaction" => {
                let message = Message::of(id("reply=")? != 0, line.number("flags=")?);
                Event::Send { tid, id: id("transaction=")?, message, code: id("code=")? }
            }
            "binder_transaction_received" => Event::Receive { tid, id: id("transaction=")? },
            "binder_return" => {
                Event::of_binder_return(tid, line.number("cmd=")?).inspect(|&event| kernel.add(place, event, timeline));
                return Some(());
            }
            "cpu_frequency" | "cpu_idle" => {
                let meter = if line.event == "cpu_idle" { Meter::CpuIdle } else { Meter::CpuFrequency };
                kernel.measure(
                    meter,
                    line.number("cpu_id=")?,
                    (place.time_ns, line.number("state=")?),
                    processes,
                    timeline,
                );
                return Some(());
            }
            other => {
                let name = other.split(' ').next()?;
                if self.unread_events.len() < NAMED_EVENTS && !self.unread_events.iter().any(|known| known == name) {
                    self.unread_events.push(name.to_owned());
                }
                return Some(());
            }
        };
        kernel.add(place, event, timeline);
        Some(())
    }

    /// The kernel ends every line, but a copy of its text need not. Only some events show by their form that they are whole.
    fn read_last_line(&mut self, out: &mut Recording) {
        let bytes = std::mem::take(&mut self.partial_line);
        let text = lossy(&bytes);
        let is_whole = |line: &Line| {
            line.body == "E"
                || line.body.starts_with("E|")
                || line.value("next_prio=").or(line.value("target_cpu=")).is_some()
        };
        if bytes.ends_with(b"\r") || Line::parse(&text).is_some_and(|line| is_whole(&line)) {
            self.read_line(&text, out);
        } else if !out.out_of_memory && self.has_events && text.contains('-') {
            out.warnings.note(WarningKind::Truncated, "The text ends inside a line", None);
        }
    }

    pub async fn finish(mut self, out: &mut Recording<'_>) {
        self.read_last_line(out);
        let (Self { mut kernel, mut processes, unread_events, .. }, mut drawing) = (self, Drawing::default());
        kernel.replay(&mut processes, &mut drawing, out).await;
        processes.settle(out.timeline);
        drawing.finish(&mut processes, out);
        kernel.finish(out).await;
        let kinds = unread_events.join(", ");
        if !kinds.is_empty() && out.timeline.extent(out.file).is_none() {
            let cause = format!("The trace holds only events that Tideroot does not show: {kinds}");
            out.warnings.note(WarningKind::Unsupported, &cause, None);
        } else if !kinds.is_empty() {
            out.info.facts.push(("Kernel events not shown".into(), kinds));
        }
    }
}

/// Text that lies inside another recording. It waits for the end of that, and then joins its threads by their tids.
#[derive(Default)]
pub struct Embedded {
    blocks: Vec<Vec<u8>>,
}

impl Embedded {
    pub fn push(&mut self, bytes: &[u8]) {
        for piece in bytes.chunks(BLOCK_BYTES) {
            match self.blocks.last_mut().filter(|block| block.len() + piece.len() <= BLOCK_BYTES) {
                Some(block) => block.extend_from_slice(piece),
                None => self.blocks.push(piece.to_vec()),
            }
        }
    }

    /// Call once the file's own threads and processes have their ids and names. All tracks that it adds are late.
    pub async fn finish(self, out: &mut Recording<'_>) {
        if self.blocks.is_empty() {
            return;
        }
        let mut reader = Reader { processes: Processes::adopting(out.timeline), ..Reader::default() };
        if out.timeline.extent(out.file).is_some() {
            reader.shift_ns = self.lead_of_parent_clock().unwrap_or(0);
        } else {
            out.timeline.expect_missing_begins();
        }
        for block in self.blocks {
            let held_bytes = memory::held_bytes();
            reader.push(&{ block }, out);
            // The text alone may have spent the budget, and reading it mostly frees more than it takes.
            let has_grown =
                memory::held_bytes() > held_bytes || reader.kernel.bytes_to_finish() > memory::free_bytes() / 2;
            if has_grown && out.spare_bytes() <= reader.kernel.bytes_to_finish() {
                let cause = "The memory budget is spent, so the rest of the kernel's events were left out";
                out.warnings.note(WarningKind::MemoryLimit, cause, None);
                reader.partial_line.clear();
                break;
            }
            out.pause(1.0).await;
        }
        reader.finish(out).await;
    }

    /// A recorder writes the time of the other recording's clock into the kernel's trace, when it starts or stops.
    fn lead_of_parent_clock(&self) -> Option<i64> {
        let ends = [self.blocks.first()?.clone(), self.blocks[self.blocks.len().saturating_sub(2)..].concat()];
        ends.iter().flat_map(|text| text.split(|&byte| byte == b'\n')).find_map(|text| {
            let line = Line::parse(str::from_utf8(text).ok()?.trim_ascii_end())?;
            let parent_ns =
                nanoseconds(line.body.strip_prefix(CLOCK_SYNC)?).filter(|&ns| ns != 0 && line.time_ns != 0)?;
            Some(parent_ns - line.time_ns)
        })
    }
}
