//! The tracks of a recording, and the stacks and samples that go on them.

use hashbrown::HashMap;

use super::chunk::{Key, Value};
use super::plan::Section;
use crate::timeline::{LabelId, StackId, TimelineBuilder, TrackGroupId, TrackId, TrackKind};

/// Samples are held back until this many show how often they were taken.
const SAMPLE_BATCH: usize = 1 << 14;

/// The JDK's default, and the longest that common settings have.
const USUAL_INTERVAL_NS: i64 = 20_000_000;
const MAX_INTERVAL_NS: i64 = 50_000_000;

/// A thread has up to one track of each.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Row {
    Program,
    Runtime,
    Samples,
    NativeSamples,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Meaning {
    Thread,
    Stack,
    Label,
}

#[derive(Default)]
pub struct Tracks {
    groups: [Option<TrackGroupId>; 3],
    by_name: HashMap<&'static str, TrackId>,
    by_thread: HashMap<(i64, Row), TrackId>,
    /// What the current chunk's constants have turned into.
    id_by_constant: HashMap<(Meaning, Key), i64>,
    /// Those in Java code, and those in native code, which are taken at a rate of their own.
    samples: [Vec<(TrackId, i64, StackId)>; 2],
}

impl Tracks {
    pub fn group(&mut self, section: Section, timeline: &mut TimelineBuilder) -> TrackGroupId {
        *self.groups[section as usize].get_or_insert_with(|| {
            let group = timeline.add_group(["Memory", "Threads", "JVM"][section as usize]);
            timeline.group_mut(group).order = [section as i64, 0];
            group
        })
    }

    pub fn named(
        &mut self,
        section: Section,
        name: &'static str,
        kind: TrackKind,
        timeline: &mut TimelineBuilder,
    ) -> TrackId {
        let group = self.group(section, timeline);
        *self.by_name.entry(name).or_insert_with(|| timeline.add_track(group, name, kind))
    }

    pub fn has_row(&self, thread: Value, row: Row) -> bool {
        self.by_thread.contains_key(&(thread.thread_id(), row))
    }

    pub fn of_thread(&mut self, thread: Value, row: Row, timeline: &mut TimelineBuilder) -> TrackId {
        let id = self.remembered(Meaning::Thread, thread, |_| thread.thread_id());
        if let Some(&track) = self.by_thread.get(&(id, row)) {
            return track;
        }
        let (section, suffix, kind) = match row {
            Row::Program => (Section::Threads, "", TrackKind::Thread),
            Row::Runtime => (Section::Jvm, "", TrackKind::Runtime),
            Row::Samples => (Section::Threads, "", TrackKind::Samples),
            Row::NativeSamples => (Section::Threads, " (in native code)", TrackKind::Samples),
        };
        let group = self.group(section, timeline);
        let track = timeline.add_track(group, &(thread.thread_name() + suffix), kind);
        // Java threads in the order of their creation, then the JVM's own.
        timeline.track_mut(track).order = [if id > 0 { id } else { i64::MAX / 2 - id / 2 }, row as i64];
        self.by_thread.insert((id, row), track);
        track
    }

    pub fn stack(&mut self, trace: Value, timeline: &mut TimelineBuilder) -> StackId {
        let id = self.remembered(Meaning::Stack, trace, |tracks| {
            let mut labels: Vec<_> = trace.frames().map(|frame| tracks.label(frame, timeline)).collect();
            // The outer frames are missing, so what is left must not pass for a caller's work.
            if trace.integer_at("truncated") == Some(1) {
                labels.push(timeline.label("(truncated stack)", ""));
            }
            timeline.stacks.intern(labels.into_iter().rev()).0.into()
        });
        StackId(id as u32)
    }

    fn label(&mut self, frame: Value, timeline: &mut TimelineBuilder) -> LabelId {
        let method = frame.get("method");
        let mut label =
            || timeline.label(method.and_then(Value::method_name).as_deref().unwrap_or("(unknown method)"), "");
        match method {
            Some(method) => LabelId(self.remembered(Meaning::Label, method, |_| label().0.into()) as u32),
            None => label(),
        }
    }

    fn remembered(&mut self, meaning: Meaning, value: Value, compute: impl FnOnce(&mut Self) -> i64) -> i64 {
        let Some(key) = value.key.map(|key| (meaning, key)) else { return compute(self) };
        self.id_by_constant.get(&key).copied().unwrap_or_else(|| {
            let id = compute(self);
            self.id_by_constant.insert(key, id);
            id
        })
    }

    pub fn add_sample(
        &mut self,
        event: Value,
        time_ns: i64,
        in_native_code: bool,
        timeline: &mut TimelineBuilder,
    ) -> Option<()> {
        let thread = event.get("sampledThread").or_else(|| event.get("eventThread"))?;
        let track = self.of_thread(thread, if in_native_code { Row::NativeSamples } else { Row::Samples }, timeline);
        let stack = event.get("stackTrace").map_or(StackId::EMPTY, |trace| self.stack(trace, timeline));
        let samples = &mut self.samples[usize::from(in_native_code)];
        samples.push((track, time_ns, stack));
        if samples.len() == SAMPLE_BATCH {
            flush(samples, timeline);
        }
        Some(())
    }

    pub fn end_chunk(&mut self, timeline: &mut TimelineBuilder) {
        self.id_by_constant = HashMap::new();
        self.samples.iter_mut().for_each(|samples| flush(samples, timeline));
    }
}

/// A thread is sampled only while it runs, so a long gap is idle time: a sample then lasts one interval.
fn flush(samples: &mut Vec<(TrackId, i64, StackId)>, timeline: &mut TimelineBuilder) {
    samples.sort_unstable();
    let gap = |index: usize| {
        let next = samples.get(index + 1).filter(|next| next.0 == samples[index].0)?;
        Some(next.1.saturating_sub(samples[index].1))
    };
    let mut gaps: Vec<i64> = (0..samples.len()).filter_map(gap).filter(|&gap| gap > 0).collect();
    gaps.sort_unstable();
    let interval_ns = gaps.get(gaps.len() / 4).map_or(USUAL_INTERVAL_NS, |&gap| gap.min(MAX_INTERVAL_NS));
    for (index, &(track, time_ns, stack)) in samples.iter().enumerate() {
        let length_ns = gap(index).filter(|&gap| 2 * interval_ns > gap).unwrap_or(interval_ns);
        timeline.add_sample(track, stack, time_ns, time_ns.saturating_add(length_ns));
    }
    samples.clear();
}
