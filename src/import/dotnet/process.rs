//! What one recorded process puts on the timeline, whichever runtime it ran on.

use super::code::{Code, names_of};
use super::pacing::for_each;
use super::samples::Samples;
use super::threads::{ThreadIndex, Threads};
use crate::base::names::NameId;
use crate::base::text::grouped;
use crate::import::Recording;
use crate::import::codec::arguments::Arguments;
use crate::profile::StackId;
use crate::study::{LockWait, Stops};
use crate::timeline::{CounterUnit, LabelId, TimeRange, TimelineBuilder, TrackGroupId, TrackId, TrackKind};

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
    instants: Vec<(At, LabelId, Arguments, StackId)>,
    pauses: Vec<TimeRange>,
    lock_waits: Vec<(ThreadIndex, TimeRange)>,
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
        let tracks = Self {
            heap_size: add("Heap size", TrackKind::Counter),
            live: add("Live at heap shots", TrackKind::Counter),
            allocated: add("Allocated so far", TrackKind::Counter),
            pauses: add("GC pauses", TrackKind::Runtime),
            collections: add("Collections", TrackKind::Runtime),
            root_ranges: add("Root ranges", TrackKind::Runtime),
        };
        // Ranges are lifetimes that only happen to overlap.
        timeline.track_mut(tracks.root_ranges).flat = true;
        tracks
    }
}

impl Process {
    pub fn new(id: u64, timeline: &mut TimelineBuilder) -> Self {
        let memory = MemoryTracks::new(timeline);
        let group = timeline.add_group(&format!("Process {id}"));
        timeline.group_mut(group).pid = id.try_into().ok();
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
            pauses: Vec::new(),
            lock_waits: Vec::new(),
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
        self.pauses.push(TimeRange { from: start_ns, to: end_ns });
    }

    /// The runtimes name neither the lock nor its holder.
    pub fn add_lock_wait(&mut self, start_ns: i64, end: At, timeline: &mut TimelineBuilder) {
        self.add_runtime_slice(timeline.label("Lock contention", "lock"), start_ns, end, &[], timeline);
        self.lock_waits.push((end.thread, TimeRange { from: start_ns, to: end.time_ns }));
    }

    /// Takes over `args`, which are started and not finished.
    pub fn add_instant(&mut self, at: At, label: LabelId, args: &mut Arguments, stack: StackId) {
        self.instants.push((at, label, std::mem::take(args), stack));
    }

    pub fn add_exception(
        &mut self,
        at: At,
        class: Option<&str>,
        args: &mut Arguments,
        stack: StackId,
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

    /// Names threads and frames. `shared` names the addresses of code that another process has described.
    pub async fn finish<'a>(&mut self, shared: &dyn Fn(u64) -> Option<&'a str>, out: &mut Recording<'_>) {
        for time in self.pauses.drain(..) {
            out.study.add_collection(self.memory.pauses, time, Stops::Process(self.group));
        }
        let (lock, unknown) = (out.study.names.intern("a lock"), NameId::EMPTY);
        out.study.lock_waits.extend(self.lock_waits.drain(..).map(|(thread, time)| LockWait {
            thread: self.threads.track(thread),
            time,
            lock,
            owner: None,
            held_in: unknown,
            wanted_in: unknown,
        }));
        self.threads.finish(out.timeline, &out.pace).await;
        self.code.name_frames(shared, out).await;
        self.samples.finish_samples(&mut self.threads, out).await;
        for_each(std::mem::take(&mut self.instants), &out.pace, |(at, label, mut args, stack)| {
            if stack != StackId::default() {
                args.key("stack").json(b"[");
                names_of(stack, out.profile).take(SHOWN_FRAMES).for_each(|name| _ = args.text(name));
                args.close(b']');
            }
            let work = 4 + args.written_bytes() / 16;
            out.timeline.add_instant(self.threads.track(at.thread), label, at.time_ns, args.finish());
            work
        })
        .await;
    }

    /// For after [`Self::finish`], once classes have their names too.
    pub async fn finish_allocations(&mut self, out: &mut Recording<'_>) {
        let is_every_object = self.contents.allocation_samples == 0;
        self.samples.finish_allocations(is_every_object, &self.threads, &mut self.code, out).await;
    }
}
