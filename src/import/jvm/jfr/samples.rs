//! The events that sample stacks, and what each weighs.

use hashbrown::HashMap;

use super::chunk::{Key, Value};
use super::plan::{Plan, Sampled};
use super::tracks::{Row, Tracks};
use crate::base::sort;
use crate::import::Recording;
use crate::profile::{Code, Frame, FrameId, ProfileBuilder, Sample, Sampling, Series, StackId, TagsId, Unit};

/// What a thread parks on while it waits for a lock. Any other park is a wait for work or for a signal.
const LOCKS: [&str; 4] = [
    "java.util.concurrent.locks.ReentrantLock",
    "java.util.concurrent.locks.ReentrantReadWriteLock",
    "java.util.concurrent.locks.StampedLock",
    "java.util.concurrent.Semaphore",
];

#[derive(Default)]
pub struct Samples {
    /// What the current chunk's constants have turned into.
    stacks: HashMap<Key, StackId>,
    frames: HashMap<Key, FrameId>,
    tags: HashMap<(Sampled, Key), TagsId>,
    series: Vec<(Sampled, Series)>,
    index_by_thread: HashMap<(Sampled, i64), usize>,
    /// From the recording's settings.
    period_ns: Option<i64>,
    wall_period_ns: Option<i64>,
    /// async-profiler took its execution samples by the wall clock.
    is_by_wall_clock: bool,
}

impl Samples {
    pub fn begin_chunk(&mut self) {
        (self.stacks, self.frames, self.tags) = Default::default();
    }

    pub fn stack(&mut self, event: Value, profile: &mut ProfileBuilder) -> StackId {
        let Some(trace) = event.get("stackTrace") else { return StackId::default() };
        if let Some(&stack) = trace.key.and_then(|key| self.stacks.get(&key)) {
            return stack;
        }
        let mut frames: Vec<_> = trace.frames().map(|frame| self.frame(frame, profile)).collect();
        // The outer frames are missing, so what is left must not pass for a caller's work.
        if trace.integer_at("truncated") == Some(1) {
            frames.push(profile.frame(Code::named("(truncated stack)")));
        }
        let stack = profile.stack(frames.into_iter().rev());
        self.stacks.extend(trace.key.map(|key| (key, stack)));
        stack
    }

    fn frame(&mut self, frame: Value, profile: &mut ProfileBuilder) -> FrameId {
        let method = frame.get("method");
        let mut named =
            || profile.frame(Code::named(method.and_then(Value::method_name).as_deref().unwrap_or("(unknown method)")));
        let named = match method.and_then(|method| method.key) {
            Some(key) => *self.frames.entry(key).or_insert_with(named),
            None => named(),
        };
        let line = frame.integer_at("lineNumber").and_then(|line| line.try_into().ok()).unwrap_or(0);
        profile.intern(Frame { line, ..profile.frame_of(named) })
    }

    /// A `jdk.ActiveSetting`. The JDK writes `20 ms`, and async-profiler nanoseconds.
    pub fn read_setting(&mut self, event: Value) -> Option<()> {
        let (name, value) = (event.text_at("name")?, event.text_at("value")?);
        let (number, unit) = value.split_once(' ').unwrap_or((&value, "ns"));
        let scale = ["ns", "us", "ms", "s"].iter().position(|&known| known == unit).map(|at| 1000i64.pow(at as u32));
        let span_ns = number.parse::<i64>().ok().zip(scale).and_then(|(number, scale)| number.checked_mul(scale));
        let span_ns = span_ns.filter(|&span_ns| span_ns > 0);
        match &*name {
            "event" => self.is_by_wall_clock = value == "wall",
            "wall" => self.wall_period_ns = span_ns,
            // With a hardware event, async-profiler's interval counts that event.
            "interval" if self.is_by_wall_clock => self.period_ns = span_ns,
            "period" => {
                let metadata = &event.chunk.metadata;
                let of_type = &metadata.types[metadata.find(event.integer_at("id")? as u64)?];
                if Plan::of(of_type) == Plan::Sample(Sampled::Execution) {
                    self.period_ns = span_ns;
                }
            }
            _ => {}
        }
        Some(())
    }

    /// `None` if the event lacks its weight.
    pub fn add(
        &mut self,
        event: Value,
        mut kind: Sampled,
        time_ns: i64,
        tracks: &mut Tracks,
        out: &mut Recording,
    ) -> Option<()> {
        let count = event.integer_at("samples").map_or(1, |count| count.clamp(1, u32::MAX.into()) as u32);
        let (weight, key, tagged) = match kind {
            Sampled::Execution | Sampled::Native | Sampled::Wall => {
                let state = event.get("state").filter(|_| self.is_by_wall_clock || kind == Sampled::Wall);
                (count.into(), "state", state)
            }
            Sampled::CpuTime => (event.span_ns_at("samplingPeriod")?, "", None),
            Sampled::Allocation => (event.integer_at("weight")?, "class", event.get("objectClass")),
            Sampled::Buffer => (
                event.integer_at("tlabSize").or_else(|| event.integer_at("allocationSize"))?,
                "class",
                event.get("objectClass"),
            ),
            Sampled::Monitor => (event.span_ns_at("duration")?, "monitor", event.get("monitorClass")),
            Sampled::Park | Sampled::Lock => {
                let blocker = event.get("parkedClass").and_then(Value::class_name).unwrap_or_default();
                kind = if LOCKS.iter().any(|lock| blocker.starts_with(lock)) { Sampled::Lock } else { Sampled::Park };
                (event.span_ns_at("duration")?, "monitor", event.get("parkedClass"))
            }
        };
        let tags = tagged.map_or(TagsId::default(), |value| {
            let name = || if key == "state" { state_name(value) } else { value.class_name() };
            let mut tag = || name().map_or(TagsId::default(), |name| out.profile.tag(TagsId::default(), key, &name));
            match value.key {
                Some(constant) => *self.tags.entry((kind, constant)).or_insert_with(tag),
                None => tag(),
            }
        });
        let sample = Sample { tags, count, ..Sample::at(time_ns, self.stack(event, out.profile)) };
        let thread = event.get("sampledThread").or_else(|| event.get("eventThread"));
        let index = *self.index_by_thread.entry((kind, thread.map_or(0, Value::thread_id))).or_insert_with(|| {
            let mut series = Series::default();
            let row = match kind {
                Sampled::Native => Row::NativeSamples,
                _ if kind.is_event() => Row::Program,
                _ => Row::Samples,
            };
            series.track = Some(tracks.of_thread(thread, row, out.timeline));
            let wait = [(Sampled::Monitor, "monitor"), (Sampled::Lock, "park")].into_iter().find(|wait| wait.0 == kind);
            for (key, value) in wait.map(|wait| ("wait", wait.1)).into_iter().chain([("process", &*out.info.name)]) {
                series.tags.push((out.profile.names.intern(key), out.profile.names.intern(value)));
            }
            self.series.push((kind, series));
            self.series.len() - 1
        });
        self.series[index].1.push(sample, &[weight as f64, count.into()]);
        Some(())
    }

    pub fn has_running_stacks(&self) -> bool {
        self.series.iter().any(|(kind, _)| *kind <= Sampled::Wall)
    }

    /// A thread's CPU samples, by time.
    pub fn running_stacks(&self, thread_id: i64) -> Vec<(i64, StackId)> {
        let kinds = [Sampled::Execution, Sampled::CpuTime, Sampled::Wall].into_iter();
        let all = kinds.filter_map(|kind| Some(&self.series[*self.index_by_thread.get(&(kind, thread_id))?].1));
        let mut samples: Vec<_> =
            all.flat_map(|it| it.times_ns.iter().copied().zip(it.stacks.iter().copied())).collect();
        sort::by_numbers(&mut samples, |sample| (sample.0, 0));
        samples
    }

    /// Which events count, and as what, depends on which others the file has.
    pub fn finish(mut self, tracks: &Tracks, out: &mut Recording) {
        // Selecting a thread's flame chart selects its samples in native code too.
        for (&(_, thread), &index) in self.index_by_thread.iter().filter(|((kind, _), _)| *kind == Sampled::Native) {
            let track = &mut self.series[index].1.track;
            *track = tracks.existing(thread, Row::Samples).or(*track);
        }
        let has = |kind| self.series.iter().any(|entry| entry.0 == kind);
        let counted = [Sampled::Execution, Sampled::CpuTime, Sampled::Wall].into_iter().find(|&kind| has(kind));
        // Each of the two kinds describes all allocation.
        let has_buffers = has(Sampled::Buffer);
        self.series.retain(|entry| !(has_buffers && entry.0 == Sampled::Allocation));
        self.series.sort_by_key(|entry| (Some(entry.0) != counted, entry.0));
        for (kind, mut series) in self.series {
            let period_ns = match kind {
                Sampled::Wall => self.wall_period_ns.or(self.period_ns.filter(|_| self.is_by_wall_clock)),
                Sampled::Execution => self.period_ns,
                _ => None,
            };
            // The second weight is the count. It is asked for first, which makes it the default.
            let count = (Some(kind) == counted).then(|| out.profile.measure("samples", Unit::Count));
            series.sampling = count.map(|_| Sampling::WhileRunning { period_ns });
            let wall_ns = period_ns.filter(|_| kind == Sampled::Wall || self.is_by_wall_clock);
            let (name, unit) = match kind {
                _ if wall_ns.is_some() => ("wall", Unit::Nanoseconds),
                Sampled::Wall if count.is_none() => ("wall_samples", Unit::Count),
                Sampled::Execution | Sampled::Wall => ("samples", Unit::Count),
                Sampled::CpuTime => ("cpu", Unit::Nanoseconds),
                Sampled::Native => ("native_samples", Unit::Count),
                Sampled::Allocation | Sampled::Buffer => ("alloc_space", Unit::Bytes),
                Sampled::Monitor | Sampled::Lock => ("delay", Unit::Nanoseconds),
                Sampled::Park => ("parked", Unit::Nanoseconds),
            };
            series.scale(0, wall_ns.unwrap_or(1) as f64);
            let measure = out.profile.measure(name, unit);
            series.measures = [measure].into_iter().chain(count.filter(|&count| count != measure)).collect();
            out.profile.add_series(series, out.timeline);
        }
    }
}

/// `STATE_SLEEPING` as `sleeping`.
fn state_name(state: Value) -> Option<String> {
    let name = state.text().or_else(|| state.text_at("name"))?;
    Some(name.trim_start_matches("STATE_").to_lowercase())
}
