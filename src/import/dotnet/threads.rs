//! The threads of a process. An id is used again once its thread has ended, so it names a thread only with a time.

use hashbrown::HashMap;

use super::pacing::{NAME_WORK, for_each};
use crate::base::steps::Pace;
use crate::timeline::{TimelineBuilder, TrackGroupId, TrackId, TrackKind};

/// The tracks that lie beside a thread's own, with what their names add to its name.
const SIDE_TRACKS: [(TrackKind, &str); 2] = [(TrackKind::Samples, "samples"), (TrackKind::Runtime, "runtime")];

/// An index into [`Threads`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ThreadIndex(pub usize);

struct Thread {
    name: String,
    track: TrackId,
    side_tracks: [Option<TrackId>; 2],
    ended_ns: Option<i64>,
}

pub struct Threads {
    group: TrackGroupId,
    list: Vec<Thread>,
    /// Oldest first.
    by_id: HashMap<u64, Vec<ThreadIndex>>,
    /// Id, time and name, for names that one thread gave another, whose own records may be yet to come.
    later_names: Vec<(u64, i64, String)>,
}

/// Mono's log knows threads by their addresses instead.
fn as_tid(id: u64) -> Option<i64> {
    (id >> 24 == 0).then_some(id as i64)
}

fn id_text(id: u64) -> String {
    as_tid(id).map_or_else(|| format!("{id:#x}"), |tid| tid.to_string())
}

/// Threads are met in the order in which their buffers filled, so the main one would often come last.
fn rank(name: &str) -> i64 {
    match name {
        "Main" => -1,
        "Finalizer" | ".NET Finalizer" => 1,
        _ if name.starts_with("Profiler ") => 2,
        _ => 0,
    }
}

impl Threads {
    pub fn new(group: TrackGroupId) -> Self {
        Self { group, list: Vec::new(), by_id: HashMap::new(), later_names: Vec::new() }
    }

    /// The thread that has this id at this point of its own records.
    pub fn current(&mut self, id: u64, timeline: &mut TimelineBuilder) -> ThreadIndex {
        self.by_id.get(&id).and_then(|all| all.last().copied()).unwrap_or_else(|| self.add(id, timeline))
    }

    /// `alias` is the id by which other records speak of the thread; mostly the same.
    pub fn start(&mut self, id: u64, alias: u64, timeline: &mut TimelineBuilder) {
        let current = self.current(id, timeline);
        let thread = if self.list[current.0].ended_ns.is_some() { self.add(id, timeline) } else { current };
        let known = self.by_id.entry(alias).or_default();
        if known.last() != Some(&thread) {
            known.push(thread);
        }
    }

    pub fn end(&mut self, id: u64, time_ns: i64) {
        if let Some(thread) = self.by_id.get(&id).and_then(|all| all.last()) {
            self.list[thread.0].ended_ns = Some(time_ns);
        }
    }

    /// The first thread of this id that had not ended by then, or else the last. For after the file's end.
    fn find(&self, id: u64, time_ns: i64) -> Option<ThreadIndex> {
        let all = self.by_id.get(&id)?;
        let ended = all.partition_point(|thread| self.list[thread.0].ended_ns.is_some_and(|end| end < time_ns));
        all.get(ended).or(all.last()).copied()
    }

    pub fn at(&mut self, id: u64, time_ns: i64, timeline: &mut TimelineBuilder) -> ThreadIndex {
        self.find(id, time_ns).unwrap_or_else(|| self.add(id, timeline))
    }

    /// Or its id, if it has none.
    pub fn name_at(&self, id: u64, time_ns: i64) -> String {
        let name = self.find(id, time_ns).map(|thread| &self.list[thread.0].name).filter(|name| !name.is_empty());
        name.cloned().unwrap_or_else(|| id_text(id))
    }

    /// `writer` is the thread in whose records the name stands.
    pub fn name(&mut self, id: u64, name: &str, writer: ThreadIndex, time_ns: i64, timeline: &mut TimelineBuilder) {
        if self.by_id.get(&id).and_then(|all| all.last()) == Some(&writer) {
            self.rename(writer, name, timeline);
        } else {
            self.later_names.push((id, time_ns, name.to_owned()));
        }
    }

    pub fn rename(&mut self, thread: ThreadIndex, name: &str, timeline: &mut TimelineBuilder) {
        let thread = &mut self.list[thread.0];
        if name.is_empty() || thread.name == name {
            return;
        }
        thread.name = name.to_owned();
        timeline.rename_track(thread.track, name);
        timeline.track_mut(thread.track).order[0] = rank(name);
        for (track, (_, suffix)) in thread.side_tracks.iter().zip(SIDE_TRACKS) {
            track.inspect(|&track| timeline.rename_track(track, &format!("{name} ({suffix})")));
        }
    }

    #[inline]
    pub fn track(&self, thread: ThreadIndex) -> TrackId {
        self.list[thread.0].track
    }

    /// The track of a thread's samples, or of what the runtime did on it.
    pub fn side_track(&mut self, thread: ThreadIndex, kind: TrackKind, timeline: &mut TimelineBuilder) -> TrackId {
        let (thread, side) = (&mut self.list[thread.0], usize::from(kind != TrackKind::Samples));
        *thread.side_tracks[side].get_or_insert_with(|| {
            let name = timeline.track_mut(thread.track).name;
            let name = format!("{} ({})", timeline.names.get(name), SIDE_TRACKS[side].1);
            let track = timeline.add_track(self.group, &name, SIDE_TRACKS[side].0);
            timeline.track_mut(track).beside = Some(thread.track);
            timeline.track_mut(track).tid = timeline.track(thread.track).tid;
            track
        })
    }

    pub async fn finish(&mut self, timeline: &mut TimelineBuilder, pace: &Pace) {
        for_each(std::mem::take(&mut self.later_names), pace, |(id, time_ns, name)| {
            let thread = self.at(id, time_ns, timeline);
            self.rename(thread, &name, timeline);
            NAME_WORK
        })
        .await;
    }

    fn add(&mut self, id: u64, timeline: &mut TimelineBuilder) -> ThreadIndex {
        let track = timeline.add_track(self.group, &format!("Thread {}", id_text(id)), TrackKind::Thread);
        timeline.track_mut(track).tid = as_tid(id);
        let thread = ThreadIndex(self.list.len());
        self.list.push(Thread { name: String::new(), track, side_tracks: [None; 2], ended_ns: None });
        self.by_id.entry(id).or_default().push(thread);
        thread
    }
}
