//! Puts events on the timeline, samples into the profile, and old objects into heaps.

use super::chunk::{Chunk, Value};
use super::describe::Describer;
use super::locks::Locks;
use super::old_objects::OldObjects;
use super::plan::{COUNTERS, HEAP_USED, Plan, Section};
use super::samples::Samples;
use super::tracks::{Row, Tracks};
use crate::base::warnings::WarningKind;
use crate::heap::{Allocation, HeapBuilder};
use crate::import::Recording;
use crate::study::Stops;
use crate::timeline::{CounterUnit, LabelId, TimeRange, TrackKind};

/// Each dump of a recording adds a heap; later ones are left out.
const MAX_HEAPS: u32 = 1000;

const HOW_TO_RECORD: &str = "Record with `java -XX:StartFlightRecording=settings=profile,path-to-gc-roots=true,\
    filename=app.jfr`, or dump a running recording with `jcmd PID JFR.dump path-to-gc-roots=true filename=app.jfr`";

#[derive(Default)]
pub struct Events {
    tracks: Tracks,
    samples: Samples,
    locks: Locks,
    pid: Option<i64>,
    /// By the current chunk's types.
    plans: Vec<Option<(Plan, LabelId)>>,
    describer: Describer,
    /// The current chunk's start on the file's clock.
    chunk_ns: i64,
    old_objects: Option<OldObjects>,
    /// Whole, and yet to be finished.
    pub ended_heaps: Vec<HeapBuilder>,
    heaps: u32,
    has_chains: bool,
    has_jvm_facts: bool,
}

impl Events {
    pub fn begin_chunk(&mut self, chunk: &Chunk, chunk_ns: i64) {
        self.plans = vec![None; chunk.metadata.types.len()];
        (self.describer, self.chunk_ns) = (Describer::default(), chunk_ns);
        self.tracks.begin_chunk();
        self.samples.begin_chunk();
        self.locks.begin_chunk();
    }

    /// `None` for an event that is not as its chunk describes it, or lacks what its type is read for.
    pub fn read(&mut self, chunk: &Chunk, type_id: u64, payload: &[u8], out: &mut Recording) -> Option<()> {
        let of_type = chunk.metadata.find(type_id)?;
        let event = chunk.event(of_type, payload)?;
        let (plan, label) = *self.plans[of_type].get_or_insert_with(|| {
            let of_type = event.of_type();
            (Plan::of(of_type), out.timeline.label(&of_type.name, &of_type.category))
        });
        let start_ticks = event.integer_at("startTime")?;
        let start_ns = self.time_ns(chunk, start_ticks);
        match plan {
            Plan::Sample(kind) => {
                let added = self.samples.add(event, kind, start_ns, &mut self.tracks, out);
                if !kind.is_event() {
                    return added;
                }
            }
            Plan::Setting => drop(self.samples.read_setting(event)),
            Plan::Counters(first, count) => {
                (first..first + count).for_each(|index| self.add_counter_value(index, event, start_ns, out));
                return Some(());
            }
            Plan::OldObject | Plan::LiveObject => return self.add_old_object(event, plan, start_ns, out),
            Plan::DataLoss => {
                let cause = "The recorder's buffers overflowed and it dropped events; raise its `memorysize`";
                out.warnings.note(WarningKind::LostEvents, cause, None);
            }
            Plan::JvmInformation if !self.has_jvm_facts => {
                for (name, field) in [("JVM", "jvmVersion"), ("Program", "javaArguments")] {
                    out.info.facts.extend(event.text_at(field).map(|text| (name.to_owned(), text.into_owned())));
                }
                (self.pid, self.has_jvm_facts) = (event.integer_at("pid"), true);
            }
            _ => {}
        }
        let end_ns = event.integer_at("duration").map(|ticks| self.time_ns(chunk, start_ticks.saturating_add(ticks)));
        self.draw(event, plan, label, (start_ns, end_ns), out);
        Some(())
    }

    fn time_ns(&self, chunk: &Chunk, ticks: i64) -> i64 {
        self.chunk_ns.saturating_add(chunk.header.time_ns(ticks))
    }

    fn draw(&mut self, event: Value, plan: Plan, label: LabelId, times_ns: (i64, Option<i64>), out: &mut Recording) {
        let ((start_ns, mut end_ns), timeline) = (times_ns, &mut *out.timeline);
        let track = match (plan, event.get("eventThread")) {
            (Plan::Collector(name), _) => self.tracks.named(Section::Memory, name, TrackKind::Runtime, timeline),
            (Plan::Program | Plan::Call | Plan::Sample(_), thread @ Some(_)) => {
                self.tracks.of_thread(thread, Row::Program, timeline)
            }
            (Plan::Runtime | Plan::CollectorTask, thread @ Some(_)) => {
                self.tracks.of_thread(thread, Row::Runtime, timeline)
            }
            _ => {
                end_ns = end_ns.filter(|&end_ns| end_ns != start_ns);
                self.tracks.named(Section::Jvm, "Events", TrackKind::Runtime, timeline)
            }
        };
        let name = match plan {
            Plan::Collector(_) | Plan::CollectorTask => event.text_at("name"),
            Plan::Call => event.get("method").and_then(Value::method_name).map(Into::into),
            _ => None,
        };
        let label = name.map_or(label, |name| timeline.label(&name, &event.of_type().name));
        let arguments = self.describer.arguments(event);
        // An event is written when it ends, so children come before their parents.
        match end_ns {
            Some(end_ns) => timeline.add_closed_slice(track, label, start_ns, end_ns, arguments),
            None => timeline.add_instant(track, label, start_ns, arguments),
        }
        let Some(time) = end_ns.map(|to| TimeRange { from: start_ns, to }) else { return };
        match plan {
            // Its levels are the steps within it.
            Plan::Collector(_) if event.of_type().name.ends_with("GCPhasePause") => {
                out.study.add_collection(track, time, Stops::All);
            }
            Plan::Program | Plan::Sample(_) => self.locks.add(event, track, time, &mut out.study.names),
            _ => {}
        }
    }

    fn add_counter_value(&mut self, index: usize, event: Value, time_ns: i64, out: &mut Recording) {
        let (counter, timeline) = (&COUNTERS[index], &mut *out.timeline);
        let value = counter.path.iter().try_fold(event, |value, name| value.get(name)).and_then(Value::float);
        let Some(value) = value else { return };
        let track = self.tracks.named(counter.section, counter.track, TrackKind::Counter, timeline);
        timeline.track_mut(track).order = [index as i64, 0];
        if counter.section == Section::Memory {
            timeline.set_counter_unit(track, CounterUnit::Bytes);
        }
        if counter.track == HEAP_USED && !out.study.sloped_counters.contains(&track) {
            out.study.sloped_counters.push(track);
        }
        timeline.add_counter_value(track, time_ns, value * counter.scale);
    }

    fn add_old_object(&mut self, event: Value, plan: Plan, time_ns: i64, out: &mut Recording) -> Option<()> {
        // async-profiler writes its objects once in a chunk, each with a time of its own.
        if plan == Plan::OldObject && self.old_objects.as_ref().is_some_and(|heap| heap.time_ns != time_ns) {
            self.end_heap();
        }
        if self.heaps == MAX_HEAPS {
            let cause = format!("Old objects were left out after the first {MAX_HEAPS} dumps of the recording");
            out.warnings.note(WarningKind::Skipped, &cause, None);
            return Some(());
        }
        out.timeline.extend_to(time_ns).then_some(())?;
        let allocation = self.allocation(event, out);
        let heap = self.old_objects.get_or_insert_with(|| OldObjects::new(time_ns, out));
        if plan == Plan::OldObject { heap.add(event, allocation) } else { heap.add_live(event, allocation) }
    }

    fn allocation(&mut self, event: Value, out: &mut Recording) -> Option<Allocation> {
        let timeline = &mut *out.timeline;
        let time_ns = self.time_ns(event.chunk, event.integer_at("allocationTime")?);
        timeline.extend_to(time_ns).then_some(())?;
        let track = event.get("eventThread").map(|thread| {
            let is_shown = self.tracks.existing(thread.thread_id(), Row::Program).is_some();
            let track = self.tracks.of_thread(Some(thread), Row::Program, timeline);
            // An empty track is hidden, and the object would have no place.
            if !is_shown {
                let label = timeline.label("Old object allocated", &event.of_type().name);
                timeline.add_instant(track, label, time_ns, &[]);
            }
            track.0
        });
        let stack = event.get("stackTrace").map(|_| self.samples.stack(event, out.profile).0);
        Some(Allocation { time_ns, track, stack })
    }

    pub fn end_heap(&mut self) {
        if let Some(heap) = self.old_objects.take() {
            (self.heaps, self.has_chains) = (self.heaps + 1, self.has_chains || heap.has_chains());
            self.ended_heaps.push(heap.finish(self.has_chains));
        }
    }

    /// Also says what the recording lacks for finding leaks.
    pub fn end_file(mut self, out: &mut Recording) {
        let is_about_time = self.samples.has_running_stacks();
        self.locks.finish(&mut self.tracks, &self.samples, out);
        self.tracks.finish(self.pid, out.timeline);
        self.samples.finish(&self.tracks, out);
        let lack = match (self.heaps, self.has_chains) {
            (0, _) if is_about_time => {
                return out.info.facts.push(("Leaks".to_owned(), format!("No old-object samples. {HOW_TO_RECORD}")));
            }
            (0, _) => "This recording has events but no old-object samples, so it cannot show leaks",
            (_, false) => "This recording has old-object samples, but not the chains that keep them alive",
            (_, true) => return,
        };
        out.warnings.note(WarningKind::NotRecorded, &format!("{lack}. {HOW_TO_RECORD}"), None);
    }
}
