//! Bookmarks and log lines: instants whose text is a format, sent once, filled with each message's values.

use hashbrown::HashMap;

use super::printf;
use super::schema::{Event, Meaning};
use crate::base::warnings::WarningKind;
use crate::import::Recording;
use crate::import::codec::arguments::Arguments;
use crate::timeline::{Label, LogLevel, NewLog, TimelineBuilder, TrackGroupId, TrackId, TrackKind};

const VERBOSITIES: [&str; 8] = ["", "Fatal", "Error", "Warning", "Display", "Log", "Verbose", "VeryVerbose"];
const ERROR_COLOR: u32 = 0xb4_0000;
const WARNING_COLOR: u32 = 0xb4_7d00;

const MESSAGES_PER_STEP: usize = 4096;

/// Whether it is a log line, and the address that names its place in the program.
type CallSite = (bool, u64);

struct MessageSpec {
    format: String,
    source: String,
    category: Option<u64>,
    verbosity: u64,
}

struct Message {
    site: CallSite,
    time_ns: i64,
    tid: Option<i64>,
    values: Vec<u8>,
}

pub struct Messages {
    bookmarks: TrackId,
    log: TrackId,
    spec_by_site: HashMap<CallSite, MessageSpec>,
    category_by_address: HashMap<u64, String>,
    /// Messages that came before their format or category.
    early: Vec<Message>,
    args: Arguments,
}

fn site(event: Event) -> Option<CallSite> {
    let is_log = matches!(event.kind.meaning, Meaning::Log | Meaning::LogSpec);
    Some((is_log, event.integer(if is_log { "LogPoint" } else { "BookmarkPoint" })?))
}

/// By the places in [`VERBOSITIES`].
fn level(verbosity: u64) -> LogLevel {
    match verbosity {
        1 => LogLevel::Fatal,
        2 => LogLevel::Error,
        3 => LogLevel::Warn,
        6 => LogLevel::Debug,
        7 => LogLevel::Verbose,
        _ => LogLevel::Info,
    }
}

impl Messages {
    pub fn new(group: TrackGroupId, timeline: &mut TimelineBuilder) -> Self {
        Self {
            bookmarks: timeline.add_track(group, "Bookmarks", TrackKind::Runtime),
            log: timeline.add_track(group, "Log", TrackKind::Runtime),
            spec_by_site: HashMap::new(),
            category_by_address: HashMap::new(),
            early: Vec::new(),
            args: Arguments::default(),
        }
    }

    pub fn define(&mut self, event: Event) -> Option<()> {
        let category = event.integer("CategoryPointer");
        if event.kind.meaning == Meaning::LogCategory {
            self.category_by_address.insert(category?, event.text("Name"));
        } else {
            let (format, source) = (event.text("FormatString"), event.source("FileName"));
            let verbosity = event.integer("Verbosity").unwrap_or(0) & 15;
            self.spec_by_site.insert(site(event)?, MessageSpec { format, source, category, verbosity });
        }
        Some(())
    }

    pub fn add(&mut self, event: Event, time_ns: i64, tid: Option<i64>, timeline: &mut TimelineBuilder) -> Option<()> {
        let message = Message { site: site(event)?, time_ns, tid, values: event.bytes("FormatArgs").into_owned() };
        let has_category =
            |spec: &MessageSpec| spec.category.is_none_or(|at| self.category_by_address.contains_key(&at));
        if self.spec_by_site.get(&message.site).is_some_and(has_category) {
            return self.show(&message, timeline);
        }
        self.early.push(message);
        Some(())
    }

    /// `None` if its format is unknown.
    fn show(&mut self, message: &Message, timeline: &mut TimelineBuilder) -> Option<()> {
        let spec = self.spec_by_site.get(&message.site)?;
        let text = printf::fill(&spec.format, &printf::packed_values(&message.values));
        let category = spec.category.and_then(|at| self.category_by_address.get(&at)).map_or("", String::as_str);
        let color = match spec.verbosity {
            1 | 2 => Some(ERROR_COLOR),
            3 => Some(WARNING_COLOR),
            _ => None,
        };
        let label = Label { color, ..timeline.plain_label(&text, category) };
        let label = timeline.labels.intern(label);
        self.args.start();
        let verbosity = VERBOSITIES.get(spec.verbosity as usize).unwrap_or(&"");
        for (key, value) in [("verbosity", *verbosity), ("source", &spec.source)] {
            if !value.is_empty() {
                self.args.key(key).text(value);
            }
        }
        let track = if message.site.0 { self.log } else { self.bookmarks };
        timeline.add_instant(track, label, message.time_ns, self.args.finish());
        if message.site.0 {
            let (time_ns, tid, level) = (message.time_ns, message.tid, level(spec.verbosity));
            timeline.add_log(&NewLog {
                time_ns,
                level,
                tag: category,
                message: &text,
                pid: None,
                tid,
                track: Some(track),
            });
        }
        Some(())
    }

    pub async fn finish(mut self, out: &mut Recording<'_>) {
        for (index, message) in std::mem::take(&mut self.early).into_iter().enumerate() {
            if (index + 1) % MESSAGES_PER_STEP == 0 {
                out.pause(1.0).await;
                if out.spare_bytes() == 0 {
                    let cause = "The memory budget is spent, so messages that came before their text were left out";
                    return out.warnings.note(WarningKind::MemoryLimit, cause, None);
                }
            }
            if self.show(&message, out.timeline).is_none() {
                out.warnings.note(WarningKind::Skipped, "Bookmarks and log lines with no text were skipped", None);
            }
        }
    }
}
