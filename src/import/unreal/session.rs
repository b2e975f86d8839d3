//! What events mean: the clock, frames, counters and regions here, the rest in the modules beside.

use hashbrown::HashMap;

use super::channels::Channels;
use super::clock::{Clock, Stamp};
use super::messages::Messages;
use super::schema::{Event, Meaning, slot};
use super::scopes::CpuScopes;
use super::threads::Threads;
use crate::base::names::NameId;
use crate::base::warnings::WarningKind;
use crate::import::Recording;
use crate::import::codec::arguments::Arguments;
use crate::study::Subject;
use crate::timeline::{AsyncEvent, AsyncPhase, CounterUnit, TimelineBuilder, TrackGroupId, TrackId, TrackKind};

pub const MALFORMED: &str = "Malformed events were skipped";

/// Loggers beyond this many are not named.
const NAMED_LOGGERS: usize = 16;

const FACTS: [(&str, &str); 7] = [
    ("Project", "ProjectName"),
    ("Program", "AppName"),
    ("Platform", "Platform"),
    ("Engine version", "EngineVersion"),
    ("Build", "BuildVersion"),
    ("Branch", "Branch"),
    ("Command line", "CommandLine"),
];

pub struct Session {
    pub clock: Clock,
    /// Holds the frames, the game thread and what belongs to no thread.
    main_group: TrackGroupId,
    threads: Threads,
    scopes: CpuScopes,
    messages: Messages,
    /// By frame type: the track, the number of frames begun, and the stream of the thread that began the last.
    frames: Vec<Option<(TrackId, u64, u16)>>,
    counter_group: TrackGroupId,
    counter_by_id: HashMap<u64, TrackId>,
    channels: Channels,
    unread_loggers: Vec<String>,
    args: Arguments,
}

impl Session {
    pub fn new(timeline: &mut TimelineBuilder) -> Self {
        let (main_group, counter_group) = (timeline.add_group("Unreal Engine"), timeline.add_group("Counters"));
        timeline.group_mut(main_group).order = [i64::MIN; 2];
        timeline.group_mut(counter_group).order = [i64::MAX; 2];
        Self {
            clock: Clock::ASSUMED,
            main_group,
            threads: Threads::new(main_group, timeline),
            scopes: CpuScopes::default(),
            messages: Messages::new(main_group, timeline),
            frames: Vec::new(),
            counter_group,
            counter_by_id: HashMap::new(),
            channels: Channels::default(),
            unread_loggers: Vec::new(),
            args: Arguments::default(),
        }
    }

    pub fn enter(&mut self, stream: u16, stamp: Stamp, timeline: &mut TimelineBuilder) {
        let thread = self.threads.get(stream, timeline);
        let time_ns = self.clock.stamp_ns(stamp, &mut thread.last_stamp);
        self.scopes.enter(thread, time_ns);
    }

    pub fn leave(&mut self, stream: u16, stamp: Stamp, timeline: &mut TimelineBuilder) {
        let thread = self.threads.get(stream, timeline);
        let time_ns = self.clock.stamp_ns(stamp, &mut thread.last_stamp);
        self.scopes.leave(thread, time_ns, timeline);
    }

    pub fn event(&mut self, stream: u16, event: Event, offset: u64, out: &mut Recording) {
        if self.apply(stream, event, out).is_none() {
            out.warnings.note(WarningKind::Skipped, MALFORMED, offset);
        }
    }

    /// `None` if the event lacks something.
    fn apply(&mut self, stream: u16, event: Event, out: &mut Recording) -> Option<()> {
        let (clock, timeline) = (self.clock, &mut *out.timeline);
        let time_ns = || event.integer("Cycle").map(|cycle| clock.time_ns(cycle));
        match event.kind.meaning {
            Meaning::Batch { version } => {
                let thread = self.threads.get(stream, timeline);
                self.scopes.batch(thread, &event.bytes("Data"), version, clock, timeline)?;
            }
            Meaning::Marker => self.scopes.name_marker(self.threads.get(stream, timeline), event, timeline),
            Meaning::EndThread => {
                self.scopes.end_thread(self.threads.get(stream, timeline), time_ns(), clock, timeline)
            }
            Meaning::TimerSpec => self.scopes.define_timer(event, timeline)?,
            Meaning::Metadata => self.scopes.define_metadata(event)?,
            Meaning::ThreadInfo => self.threads.describe(stream, event, timeline)?,
            Meaning::ThreadTiming => self.threads.get(stream, timeline).last_stamp = event.integer("BaseTimestamp")?,
            Meaning::ThreadGroupBegin => self.threads.begin_group(stream, &event.text("Name"), timeline),
            Meaning::ThreadGroupEnd => self.threads.end_group(stream, timeline),
            Meaning::BeginFrame | Meaning::EndFrame => self.frame(stream, event, time_ns()?, timeline)?,
            Meaning::BookmarkSpec | Meaning::LogSpec | Meaning::LogCategory => self.messages.define(event)?,
            Meaning::Bookmark | Meaning::Log => {
                let tid = self.threads.track_of(stream).and_then(|thread| timeline.track(thread).tid);
                self.messages.add(event, time_ns()?, tid, timeline)?;
            }
            Meaning::Channel => self.channels.describe(event),
            Meaning::RecorderMemory => self.channels.note_memory(event),
            Meaning::CounterSpec => {
                let track = self.counter(event.integer("Id")?, timeline);
                timeline.rename_track(track, &event.text("Name"));
                if event.integer("DisplayHint") == Some(1) {
                    timeline.set_counter_unit(track, CounterUnit::Bytes);
                }
            }
            Meaning::CounterValue => {
                let track = self.counter(event.integer("CounterId")?, timeline);
                timeline.add_counter_value(track, time_ns()?, event.number("Value")?);
            }
            Meaning::RegionBegin | Meaning::RegionEnd => self.region(event, timeline)?,
            Meaning::Session => self.describe(event, out),
            Meaning::Unread => self.note_unread(&event.kind.logger),
            Meaning::NewTrace | Meaning::Bookkeeping => {}
        }
        Some(())
    }

    fn frame(&mut self, stream: u16, event: Event, time_ns: i64, timeline: &mut TimelineBuilder) -> Option<()> {
        let kind = u8::try_from(event.integer("FrameType")?).ok()?;
        let name = ["Game frame", "Rendering frame"].get(usize::from(kind)).unwrap_or(&"Other frame");
        let (track, begun, thread) = slot(&mut self.frames, kind.into()).get_or_insert_with(|| {
            let track = timeline.add_track(self.main_group, &format!("{name}s"), TrackKind::Frames);
            timeline.track_mut(track).order = [kind.into(), 0];
            (track, 0, stream)
        });
        if event.kind.meaning == Meaning::BeginFrame {
            let label = timeline.label(name, "");
            timeline.add_begin(*track, label, time_ns, self.args.start().key("frame").unsigned(*begun).finish());
            (*begun, *thread) = (*begun + 1, stream);
        } else {
            timeline.add_end(*track, NameId::EMPTY, time_ns, &[]);
        }
        Some(())
    }

    fn counter(&mut self, id: u64, timeline: &mut TimelineBuilder) -> TrackId {
        let new_track = || timeline.add_track(self.counter_group, &format!("Counter {id}"), TrackKind::Counter);
        *self.counter_by_id.entry(id).or_insert_with(new_track)
    }

    /// Regions pair by their id, which is the cycle at which they began, or else by name.
    fn region(&mut self, event: Event, timeline: &mut TimelineBuilder) -> Option<()> {
        let (name, id) = (event.text("RegionName"), event.integer("CycleAndId").or(event.integer("RegionId")));
        let region = AsyncEvent {
            phase: if event.kind.meaning == Meaning::RegionBegin { AsyncPhase::Begin } else { AsyncPhase::End },
            time_ns: self.clock.time_ns(event.integer("Cycle").or(event.integer("CycleAndId"))?),
            key: &id.map_or_else(|| format!("name {name}"), |id| format!("id {id}")),
            group: self.main_group,
            label: timeline.label(&name, &event.text("Category")),
            track: Some(timeline.names.intern("Regions")),
            args: &[],
        };
        timeline.add_async(&region);
        Some(())
    }

    fn describe(&mut self, event: Event, out: &mut Recording) {
        let facts = FACTS.iter().map(|(name, field)| ((*name).to_owned(), event.text(field).trim().to_owned()));
        out.info.facts = facts.filter(|(_, value)| !value.is_empty()).collect();
        if let Some(title) = ["ProjectName", "AppName"].map(|field| event.text(field)).iter().find(|t| !t.is_empty()) {
            out.timeline.rename_group(self.main_group, title);
        }
    }

    fn note_unread(&mut self, logger: &str) {
        if self.unread_loggers.len() < NAMED_LOGGERS && !self.unread_loggers.iter().any(|known| known == logger) {
            self.unread_loggers.push(logger.to_owned());
        }
    }

    pub async fn finish(mut self, out: &mut Recording<'_>) {
        self.scopes.finish(self.threads.all(), out);
        self.messages.finish(out).await;
        self.channels.add_facts(out.info);
        let thread_of = |frames: &Option<(TrackId, u64, u16)>| {
            Some((frames.as_ref()?.0, self.threads.track_of(frames.as_ref()?.2)?))
        };
        out.study.frame_threads.extend(self.frames.iter().filter_map(thread_of));
        let game_thread = self.frames.first().and_then(thread_of).map(|(_, thread)| thread);
        out.study.subjects.push(Subject { process: self.main_group, main_thread: game_thread });
        let loggers: Vec<_> = self.unread_loggers.iter().map(|logger| in_plain_words(logger)).collect();
        // Nearly every trace holds some, so it is a warning only where it explains an empty timeline.
        if !loggers.is_empty() && out.timeline.extent(out.file).is_none() {
            let cause = format!("The trace holds only events that Tideroot does not show: {}", loggers.join(", "));
            out.warnings.note(WarningKind::Unsupported, &cause, None);
        } else if !loggers.is_empty() {
            out.info.facts.push(("Not shown".into(), loggers.join(", ")));
        }
    }
}

fn in_plain_words(logger: &str) -> &str {
    match logger {
        "GpuProfiler" => "GPU timings",
        "Memory" => "memory allocations",
        "LLM" => "memory tags",
        "TaskTrace" => "tasks",
        "NetTrace" => "network packets",
        "LoadTime" => "asset loading",
        "PlatformFile" => "file activity",
        "SlateTrace" => "Slate widgets",
        "RenderTrace" => "render commands",
        other => other,
    }
}
