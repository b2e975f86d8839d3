//! Events of a program's or a library's `EventSource`: operations that start and stop, counters, and instants.

use hashbrown::HashMap;

use super::event::Event;
use super::metadata::{OPCODE_START, OPCODE_STOP};
use super::payload::Payload;
use crate::base::names::NameId;
use crate::import::dotnet::process::Process;
use crate::timeline::{AsyncEvent, AsyncPhase, CounterUnit, LogLevel, NewLog, TimelineBuilder, TrackId};

/// Passes on the events and activities of other sources, whose names are in the payload.
const BRIDGE: &str = "Microsoft-Diagnostics-DiagnosticSource";

/// Passes on what a program logs through `ILogger`, whose levels these are, from 0.
const LOGGING: &str = "Microsoft-Extensions-Logging";
const LEVELS: [LogLevel; 6] =
    [LogLevel::Verbose, LogLevel::Debug, LogLevel::Info, LogLevel::Warn, LogLevel::Error, LogLevel::Fatal];

#[derive(Default)]
pub struct EventSources {
    counters: HashMap<NameId, TrackId>,
}

impl EventSources {
    pub fn read(&mut self, event: Event, process: &mut Process, timeline: &mut TimelineBuilder) {
        let (name, provider) = (event.metadata.name.as_str(), event.metadata.provider_name.as_str());
        let mut payload = Payload::read(&event.metadata.fields, event.payload.rest());
        process.contents.other_events += 1;
        if name == "EventCounters" && self.add_counter_value(&event, &payload, process, timeline).is_some() {
            return;
        }
        // Version 4 has no opcodes; `EventSource` itself derives them from these endings.
        let (phase, name) = match (event.opcode, name.strip_suffix("Start"), name.strip_suffix("Stop")) {
            (0 | OPCODE_START, Some(stem), _) if !stem.is_empty() => (AsyncPhase::Begin, stem),
            (0 | OPCODE_STOP, _, Some(stem)) if !stem.is_empty() => (AsyncPhase::End, stem),
            _ => (AsyncPhase::Instant, name),
        };
        let bridged = |field| payload.text(field).filter(|text| provider == BRIDGE && !text.is_empty());
        let event_name = bridged("EventName").map(|name| name.trim_end_matches(".Start").trim_end_matches(".Stop"));
        let name = bridged("ActivityName").or(event_name).unwrap_or(name).to_owned();
        let label = timeline.label(&name, bridged("SourceName").unwrap_or(provider));
        let span = payload.value_of("SpanId").filter(|_| provider == BRIDGE).map(str::to_owned);
        if provider == LOGGING && name == "FormattedMessage" {
            add_log(&event, &payload, process, timeline);
        }
        let args = payload.args.finish();
        if phase == AsyncPhase::Instant {
            let thread = event.at(process, timeline).thread;
            return timeline.add_instant(process.threads.track(thread), label, event.time_ns, args);
        }
        // Activity ids are recorded only with the provider of tasks on; without one, an operation keeps to its thread.
        let thread_id = if event.activity == 0 { event.thread_id } else { 0 };
        let (high, low) = ((event.activity >> 64) as u64, event.activity as u64);
        let span =
            span.filter(|id| id.contains(|digit| digit != '0')).unwrap_or_else(|| format!("{thread_id} {high} {low}"));
        let key = &format!("{} {span} {provider} {name}", process.group.0);
        let (time_ns, group) = (event.time_ns, process.group);
        timeline.add_async(&AsyncEvent { phase, time_ns, key, group, label, track: None, args });
    }

    fn add_counter_value(
        &mut self,
        event: &Event,
        payload: &Payload,
        process: &Process,
        timeline: &mut TimelineBuilder,
    ) -> Option<()> {
        let value = payload.float("Mean").or_else(|| payload.float("Increment"))?;
        let name = payload.text("DisplayName").filter(|name| !name.is_empty()).or_else(|| payload.text("Name"))?;
        let (unit, scale) = match payload.text("DisplayUnits") {
            Some("B") => (CounterUnit::Bytes, 1.0),
            Some("MB") => (CounterUnit::Bytes, 1e6),
            Some("ms") => (CounterUnit::Nanoseconds, 1e6),
            _ => (CounterUnit::Plain, 1.0),
        };
        let name = format!("{name} ({})", event.metadata.provider_name);
        let known = self.counters.entry(timeline.names.intern(&name));
        let track = *known.or_insert_with(|| process.add_counter(&name, unit, timeline));
        timeline.add_counter_value(track, event.time_ns, value * scale);
        Some(())
    }
}

fn add_log(event: &Event, payload: &Payload, process: &mut Process, timeline: &mut TimelineBuilder) {
    let thread = event.at(process, timeline).thread;
    let track = process.threads.track(thread);
    timeline.add_log(&NewLog {
        time_ns: event.time_ns,
        level: payload.float("Level").and_then(|level| LEVELS.get(level as usize).copied()).unwrap_or(LogLevel::Info),
        tag: payload.text("LoggerName").unwrap_or_default(),
        message: payload.text("FormattedMessage").unwrap_or_default(),
        pid: timeline.group(process.group).pid,
        tid: timeline.track(track).tid,
        track: Some(track),
    });
}
