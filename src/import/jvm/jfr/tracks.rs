//! The tracks of a recording.

use hashbrown::HashMap;

use super::chunk::{Key, Value};
use super::plan::Section;
use crate::timeline::{TimelineBuilder, TrackGroupId, TrackId, TrackKind};

/// A thread has up to one track of each.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Row {
    Program,
    Runtime,
    Samples,
    /// Never drawn. It takes a number all the same, since links name tracks by their numbers.
    NativeSamples,
}

#[derive(Default)]
pub struct Tracks {
    groups: [Option<TrackGroupId>; 3],
    by_name: HashMap<&'static str, TrackId>,
    by_thread: HashMap<(i64, Row), TrackId>,
    /// Of the current chunk's threads.
    id_by_constant: HashMap<Key, i64>,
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

    pub fn existing(&self, thread_id: i64, row: Row) -> Option<TrackId> {
        self.by_thread.get(&(thread_id, row)).copied()
    }

    /// Events whose thread is missing from the recording share one.
    pub fn of_thread(&mut self, thread: Option<Value>, row: Row, timeline: &mut TimelineBuilder) -> TrackId {
        let id = match thread {
            Some(thread @ Value { key: Some(key), .. }) => {
                *self.id_by_constant.entry(key).or_insert_with(|| thread.thread_id())
            }
            thread => thread.map_or(0, Value::thread_id),
        };
        if let Some(track) = self.existing(id, row) {
            return track;
        }
        let (section, kind) = match row {
            Row::Program => (Section::Threads, TrackKind::Thread),
            Row::Runtime => (Section::Jvm, TrackKind::Runtime),
            Row::Samples | Row::NativeSamples => (Section::Threads, TrackKind::Samples),
        };
        let group = self.group(section, timeline);
        let track =
            timeline.add_track(group, &thread.map_or_else(|| "Unknown thread".to_owned(), Value::thread_name), kind);
        // Java threads in the order of their creation, then the JVM's own.
        timeline.track_mut(track).order = [if id > 0 { id } else { i64::MAX / 2 - id / 2 }, row as i64];
        if row != Row::Runtime {
            timeline.track_mut(track).tid = thread.and_then(|it| it.integer_at("osThreadId")).filter(|&tid| tid > 0);
        }
        self.by_thread.insert((id, row), track);
        track
    }

    /// Ties each thread's samples to its slices.
    pub fn finish(&self, pid: Option<i64>, timeline: &mut TimelineBuilder) {
        for (&(id, _), &samples) in self.by_thread.iter().filter(|((_, row), _)| *row == Row::Samples) {
            timeline.track_mut(samples).beside = self.existing(id, Row::Program);
        }
        self.groups[Section::Threads as usize].inspect(|&threads| timeline.group_mut(threads).pid = pid);
    }

    pub fn begin_chunk(&mut self) {
        self.id_by_constant = HashMap::new();
    }
}
