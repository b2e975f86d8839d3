//! What one recorded process puts on the timeline, whichever runtime it ran on.

use super::code::{Code, Stack};
use super::pacing::for_each;
use super::samples::Samples;
use super::threads::{ThreadIndex, Threads};
use crate::base::steps::Pace;
use crate::base::text::grouped;
use crate::import::codec::arguments::Arguments;
use crate::timeline::{CounterUnit, LabelId, StackId, TimelineBuilder, TrackGroupId, TrackId, TrackKind};

/// The innermost frames that an event's arguments show.
const SHOWN_FRAMES: usize = 64;

/// Where and when something happened.
#[derive(Clone, Copy)]
pub struct At {
    pub thread: ThreadIndex,
    pub time_ns: i64,
}

/// The tracks of the group "Memory", top to bottom.
pub struct MemoryTracks {
    pub heap_size: TrackId,
    pub live: TrackId,
    pub allocated: TrackId,
    pub pauses: TrackId,
    pub collections: TrackId,
    pub root_ranges: TrackId,
}

/// How much of each kind the recording holds.
#[derive(Default)]
pub struct Contents {
    pub calls: u64,
    pub allocations: u64,
    pub allocation_samples: u64,
    pub pauses: u64,
    pub compilations: u64,
    pub exceptions: u64,
    pub other_events: u64,
}

pub struct Process {
    id: u64,
    pub group: TrackGroupId,
    counter_group: TrackGroupId,
    pub memory: MemoryTracks,
    pub threads: Threads,
    pub code: Code,
    pub samples: Samples,
    pub contents: Contents,
    /// Instants whose arguments will show a stack.
    instants: Vec<(At, LabelId, Arguments, Stack)>,
}

impl MemoryTracks {
    fn new(timeline: &mut TimelineBuilder) -> Self {
        let group = timeline.add_group("Memory");
        let mut top = None;
        let mut add = |name, kind| {
            let track = timeline.add_track(group, name, kind);
            if kind == TrackKind::Counter {
                timeline.set_counter_unit(track, CounterUnit::Bytes);
            }
            timeline.track_mut(track).beside = top;
            top = top.or(Some(track));
            track
        };
        Self {
            heap_size: add("Heap size", TrackKind::Counter),
            live: add("Live at heap shots", TrackKind::Counter),
            allocated: add("Allocated so far", TrackKind::Counter),
            pauses: add("GC pauses", TrackKind::Runtime),
            collections: add("Collections", TrackKind::Runtime),
            root_ranges: add("Root ranges", TrackKind::Runtime),
        }
    }
}

impl Process {
    pub fn new(id: u64, timeline: &mut TimelineBuilder) -> Self {
        let memory = MemoryTracks::new(timeline);
        let group = timeline.add_group(&format!("Process {id}"));
        Self {
            id,
            group,
            counter_group: timeline.add_group("Counters"),
            memory,
            threads: Threads::new(group),
            code: Code::default(),
            samples: Samples::default(),
            contents: Contents::default(),
            instants: Vec::new(),
        }
    }

    /// Names the process after the last part of a program's path.
    pub fn name(&self, path: &str, timeline: &mut TimelineBuilder) {
        let program = path.rsplit(['/', '\\']).next().unwrap_or(path);
        timeline.rename_group(self.group, &format!("{program} (pid {})", self.id));
    }

    pub fn add_counter(&self, name: &str, unit: CounterUnit, timeline: &mut TimelineBuilder) -> TrackId {
        let track = timeline.add_track(self.counter_group, name, TrackKind::Counter);
        timeline.set_counter_unit(track, unit);
        track
    }

    /// Something that the runtime did on a thread until `end`.
    pub fn add_runtime_slice(
        &mut self,
        label: LabelId,
        start_ns: i64,
        end: At,
        args: &[u8],
        timeline: &mut TimelineBuilder,
    ) {
        let track = self.threads.side_track(end.thread, TrackKind::Runtime, timeline);
        timeline.add_closed_slice(track, label, start_ns, end.time_ns, args);
    }

    pub fn add_pause(&mut self, start_ns: i64, end_ns: i64, args: &[u8], timeline: &mut TimelineBuilder) {
        let label = timeline.label("GC pause", "gc");
        timeline.add_slice(self.memory.pauses, label, start_ns, end_ns, args);
        self.contents.pauses += 1;
    }

    /// Takes over `args`, which are started and not finished.
    pub fn add_instant(&mut self, at: At, label: LabelId, args: &mut Arguments, stack: Stack) {
        self.instants.push((at, label, std::mem::take(args), stack));
    }

    pub fn add_exception(
        &mut self,
        at: At,
        class: Option<&str>,
        args: &mut Arguments,
        stack: Stack,
        timeline: &mut TimelineBuilder,
    ) {
        let name = class.map_or_else(|| "throw".to_owned(), |class| format!("throw {class}"));
        self.add_instant(at, timeline.label(&name, "exception"), args, stack);
        self.contents.exceptions += 1;
    }

    /// `12 calls, 1 GC pause`.
    pub fn describe_contents(&self) -> String {
        let Contents { calls, allocations, allocation_samples, pauses, compilations, exceptions, other_events } =
            self.contents;
        let kinds = [
            (calls, "call"),
            (self.samples.count, "CPU sample"),
            (allocations, "allocation"),
            (allocation_samples, "allocation sample"),
            (pauses, "GC pause"),
            (compilations, "compiled method"),
            (exceptions, "exception"),
            (other_events, "EventSource event"),
        ];
        let phrase =
            |&(count, noun): &(u64, &str)| format!("{} {noun}{}", grouped(count), &"s"[..usize::from(count > 1)]);
        let phrases: Vec<_> = kinds.iter().filter(|kind| kind.0 > 0).map(phrase).collect();
        if phrases.is_empty() { "no calls, samples or collections".to_owned() } else { phrases.join(", ") }
    }

    pub async fn finish(&mut self, timeline: &mut TimelineBuilder, pace: &Pace) {
        self.threads.finish(timeline, pace).await;
        self.samples.finish(&mut self.threads, &mut self.code, timeline, pace).await;
        for_each(std::mem::take(&mut self.instants), pace, |(at, label, mut args, stack)| {
            let mut work = 4;
            let stack = self.code.resolve(stack, timeline, &mut work);
            if stack != StackId::EMPTY {
                args.key("stack").json(b"[");
                timeline
                    .stacks
                    .frames(stack)
                    .take(SHOWN_FRAMES)
                    .for_each(|frame| _ = args.text(timeline.name_of(frame)));
                args.close(b']');
            }
            work += args.written_bytes() / 32;
            timeline.add_instant(self.threads.track(at.thread), label, at.time_ns, args.finish());
            work
        })
        .await;
    }
}
