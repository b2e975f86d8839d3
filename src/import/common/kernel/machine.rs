//! One machine's kernel, as its events are read.

use super::atrace::{Atrace, Mark};
use super::drawing::Drawing;
use super::events::{Event, Events, Left, Stream};
use super::index::{Index, find_or_add};
use super::processes::{Processes, Section, ThreadId};
use super::replay::Replay;
use super::waiting::WAITING_EVENT_BYTES;
use crate::base::limits::MAX_TIME_NS;
use crate::base::text::lossy;
use crate::base::warnings::WarningKind;
use crate::import::Recording;
use crate::timeline::{LabelId, TimelineBuilder, TrackId, TrackKind};

const CLONE_THREAD: u64 = 0x10000;
const LEFT_IDLE: u64 = u32::MAX as u64;

/// What an event's states take beyond the packed event, which is freed meanwhile. A switch ends two.
const STATE_BYTES: u64 = 10;

/// A binder message's slice, its two ends of an arrow and its share of a call.
const MESSAGE_BYTES: u64 = 640;

/// A track and a state machine for a thread that may be new.
const THREAD_BYTES: u64 = 1024;

struct Cpu {
    number: u32,
    track: TrackId,
    running: Option<(i64, ThreadId, LabelId)>,
    latest_switch: Option<Place>,
}

/// Where and when an event was written.
#[derive(Clone, Copy)]
pub struct Place {
    pub stream: Stream,
    pub time_ns: i64,
}

/// A value that each processor has.
#[derive(Clone, Copy)]
pub enum Meter {
    CpuFrequency,
    CpuIdle,
    GpuFrequency,
}

#[derive(Default)]
pub struct Kernel {
    events: Events,
    atrace: Atrace,
    cpus: Vec<Cpu>,
    cpu_by_number: Index,
    track_by_meter: Index,
    /// By tid: a name for a thread that may get no other.
    hints: Index,
    complete_from_ns: Option<i64>,
    messages: u64,
    has_sleeps: bool,
    has_wakings: bool,
}

impl Kernel {
    /// Events of one stream should come in time order. Any pair of numbers names one.
    pub fn stream(&mut self, key: (u64, u64)) -> Stream {
        self.events.stream(key)
    }

    /// The place of a processor, for [`Self::switch`] and [`Self::lose`].
    pub fn cpu(&mut self, number: u64, processes: &mut Processes, timeline: &mut TimelineBuilder) -> usize {
        find_or_add(&mut self.cpu_by_number, (number, 0), &mut self.cpus, || {
            let group = processes.section(Section::Scheduling, timeline);
            let track = processes.add_track(group, &format!("CPU {number}"), TrackKind::Cpu, timeline);
            timeline.track_mut(track).order[0] = number as i64;
            Cpu { number: number as u32, track, running: None, latest_switch: None }
        })
    }

    /// Keeps an event for the end of the file.
    #[inline]
    pub fn add(&mut self, place: Place, event: Event, timeline: &TimelineBuilder) {
        if (timeline.keep_from_ns().max(-MAX_TIME_NS)..=MAX_TIME_NS).contains(&place.time_ns) {
            self.has_wakings |= matches!(event, Event::Wake { .. });
            self.messages += u64::from(matches!(event, Event::Send { .. }));
            self.events.add(place.stream, place.time_ns, event);
        }
    }

    /// Says what a thread is called, without giving it a track.
    #[inline]
    pub fn hint(&mut self, tid: u32, name: &[u8], timeline: &mut TimelineBuilder) {
        if !name.is_empty() {
            self.hints.entry((tid.into(), 0)).or_insert_with(|| timeline.names.intern(&lossy(name)).0);
        }
    }

    /// Says that one processor's events begin only now, since its earlier ones were overwritten.
    pub fn begin_late(&mut self, time_ns: i64) {
        self.complete_from_ns = self.complete_from_ns.max(Some(time_ns));
    }

    /// Says that events of a processor are missing after those so far.
    pub fn lose(&mut self, cpu: usize, timeline: &TimelineBuilder) {
        let Cpu { number, latest_switch, .. } = self.cpus[cpu];
        self.cpus[cpu].running = None;
        // Just after the switch, since of two events with one time a loss comes first.
        latest_switch.inspect(|&place| {
            self.add(Place { time_ns: place.time_ns.saturating_add(1), ..place }, Event::Loss { cpu: number }, timeline)
        });
    }

    /// `previous` has the tid of the thread that stops, if the file tells, and what it is left in.
    #[inline]
    pub fn switch(
        &mut self,
        place: Place,
        cpu: usize,
        (previous, left): (Option<u32>, Left),
        (next, name): (u32, &[u8]),
        processes: &mut Processes,
        timeline: &mut TimelineBuilder,
    ) {
        let (time_ns, cpu) = (place.time_ns, &mut self.cpus[cpu]);
        // If another thread stops than the one that was seen to start, switches between are missing.
        let mut stops = |thread| previous.is_none_or(|tid| processes.thread(thread).tid as u32 == tid);
        if let Some((start_ns, thread, label)) = cpu.running.take().filter(|running| stops(running.1)) {
            let args: &[u8] = match left {
                Left::Preempted => br#"{"then":"preempted"}"#,
                Left::Sleeping => br#"{"then":"sleeping"}"#,
                Left::Blocked => br#"{"then":"in uninterruptible sleep"}"#,
                Left::Other | Left::Dead => &[],
            };
            timeline.add_slice(cpu.track, label, start_ns, time_ns, args);
            if left == Left::Dead {
                processes.end_thread(thread, time_ns);
            }
        }
        if next != 0 {
            let thread = processes.at((next as i32).into(), time_ns, timeline);
            processes.name_by_kernel(thread, name, timeline);
            cpu.running = Some((time_ns, thread, processes.running_label(thread, timeline)));
        }
        cpu.latest_switch = Some(place);
        self.has_sleeps |= matches!(left, Left::Sleeping | Left::Blocked);
        let cpu = cpu.number;
        self.add(place, Event::Switch { cpu, previous, left, next }, timeline);
    }

    /// `None` if the mark is malformed.
    #[inline]
    pub fn mark(
        &mut self,
        place: Place,
        tid: i64,
        mark: &Mark,
        processes: &mut Processes,
        timeline: &mut TimelineBuilder,
    ) -> Option<()> {
        let edge = self.atrace.add(mark, place.time_ns, tid, processes, timeline)?;
        edge.inspect(|&edge| self.add(place, edge, timeline));
        Some(())
    }

    /// A thread is started by the one with `creator_tid`.
    pub fn start_task(
        &mut self,
        place: Place,
        creator_tid: i64,
        (tid, name): (i64, &[u8]),
        clone_flags: u64,
        processes: &mut Processes,
        timeline: &mut TimelineBuilder,
    ) {
        let thread = processes.start_thread(tid, place.time_ns, timeline);
        processes.name_by_kernel(thread, name, timeline);
        if clone_flags & CLONE_THREAD == 0 {
            processes.by_ids(tid, tid, timeline);
        } else {
            processes.thread(thread).creator = Some(processes.at(creator_tid, place.time_ns, timeline));
        }
        self.add(place, Event::Birth { tid: tid as u32 }, timeline);
    }

    pub fn measure(
        &mut self,
        meter: Meter,
        number: u64,
        (time_ns, value): (i64, u64),
        processes: &mut Processes,
        timeline: &mut TimelineBuilder,
    ) {
        let track = *self.track_by_meter.entry((meter as u64, number)).or_insert_with(|| {
            let (section, name) = match meter {
                Meter::CpuFrequency => (Section::Processors, format!("CPU {number} frequency (kHz)")),
                Meter::CpuIdle => (Section::Processors, format!("CPU {number} idle state")),
                Meter::GpuFrequency => (Section::Gpu, format!("GPU {number} frequency (kHz)")),
            };
            let group = processes.section(section, timeline);
            let track = processes.add_track(group, &name, TrackKind::Counter, timeline);
            timeline.track_mut(track).order = [meter as i64 + 1, number as i64];
            track.0
        });
        timeline.add_counter_value(TrackId(track), time_ns, if value == LEFT_IDLE { -1.0 } else { value as f64 });
    }

    /// What [`Self::replay`] and [`Self::finish`] will need.
    pub fn bytes_to_finish(&self) -> u64 {
        self.events.count() * STATE_BYTES
            + self.events.bytes_for_runs()
            + self.messages * MESSAGE_BYTES
            + self.hints.len() as u64 * THREAD_BYTES
            + self.atrace.waiting_count() as u64 * WAITING_EVENT_BYTES
    }

    /// Derives states, calls and waits. It comes before the processes settle, since it can add threads.
    pub async fn replay(&mut self, processes: &mut Processes, drawing: &mut Drawing, out: &mut Recording<'_>) {
        for Cpu { track, running, .. } in &self.cpus {
            running.inspect(|&(start_ns, _, label)| out.timeline.add_unfinished_slice(*track, label, start_ns, &[]));
        }
        if self.has_sleeps && !self.has_wakings {
            let cause = "Wake-ups were not recorded, so time spent sleeping includes the wait for a processor after it; \
                record the event sched/sched_waking";
            out.warnings.note(WarningKind::NotRecorded, cause, None);
        }
        let was_late = std::mem::replace(&mut processes.adds_late_tracks, true);
        let replay = Replay::new(processes, drawing, &self.hints, self.complete_from_ns.unwrap_or(i64::MIN));
        replay.run(std::mem::take(&mut self.events), out).await;
        processes.adds_late_tracks = was_late;
    }

    pub async fn finish(self, out: &mut Recording<'_>) {
        self.atrace.finish(out).await;
    }
}
