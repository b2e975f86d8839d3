//! Processes and threads. Their ids are compared as text, and a thread is known by both.

use super::cache::{Head, PairCache};
use super::event::Event;
use super::saved::{SavedProcess, SavedTrack};
use crate::base::names::{NameId, Names};
use crate::base::sort;
use crate::import::Recording;
use crate::import::codec::json::Value;
use crate::import::common::keyed::Keyed;
use crate::timeline::{TimelineBuilder, TrackGroupId, TrackId, TrackKind};

/// An entry is small beside its thread, but many spellings of one id must not fill the memory.
const CACHED_THREADS: usize = 1 << 18;

#[derive(Clone, Copy, Debug)]
pub(super) struct Thread {
    pub group: TrackGroupId,
    pub track: TrackId,
    /// In `Threads::ids`.
    tid: NameId,
    /// It is a track of a saved range.
    pub is_saved: bool,
}

#[derive(Debug)]
struct Process {
    group: TrackGroupId,
    name: String,
    labels: String,
}

#[derive(Default)]
pub(super) struct Threads {
    /// Recorders write many events of one thread in a row.
    latest: Option<(Head<1>, Head<1>, Thread)>,
    cache: PairCache<1, 1, CACHED_THREADS>,
    processes: Keyed<Process>,
    threads: Keyed<Thread>,
    ids: Names,
    /// The first thread with each of `ids`.
    thread_by_tid: Vec<Option<Thread>>,
}

impl Threads {
    #[inline(always)]
    pub fn of_event(&mut self, event: &Event, window: &[u8], timeline: &mut TimelineBuilder) -> Thread {
        let (pid, tid) = (Head::of(event.pid.0, window), Head::of(event.tid.0, window));
        match self.latest {
            Some(latest) if latest.0.is_same_whole(&pid) && latest.1.is_same_whole(&tid) => latest.2,
            _ => {
                let index = self.look_up(event.pid, event.tid, window, timeline);
                let thread = self.threads.items[index];
                self.latest.insert((pid, tid, thread)).2
            }
        }
    }

    pub fn get(&mut self, pid: Value, tid: Value, timeline: &mut TimelineBuilder) -> Thread {
        let index = self.look_up(pid, tid, &[], timeline);
        self.threads.items[index]
    }

    #[inline(never)]
    fn look_up(&mut self, pid: Value, tid: Value, window: &[u8], timeline: &mut TimelineBuilder) -> usize {
        let Self { cache, processes, threads, ids, thread_by_tid, .. } = self;
        let work_out = || {
            let pid = pid.or(Value(b"0"));
            let group = process(processes, pid, timeline).group;
            let tid = tid.or(pid);
            let index = threads.index(&[group.0], &[&tid.text()], || {
                let thread = new_thread(group, pid, tid, ids, timeline);
                thread_by_tid.resize(ids.count(), None);
                thread_by_tid[thread.tid.index()].get_or_insert(thread);
                thread
            });
            (index as u32, true)
        };
        cache.get_or(pid.0, tid.0, window, work_out) as usize
    }

    /// For samples, which name no process.
    pub fn get_by_tid(&mut self, tid: Value, timeline: &mut TimelineBuilder) -> Thread {
        let known = self.ids.find(&tid.text()).and_then(|id| *self.thread_by_tid.get(id.index())?);
        known.unwrap_or_else(|| self.get(Value(b"\"Unknown process\""), tid, timeline))
    }

    /// Applies a metadata event.
    pub fn describe(&mut self, event: &Event, out: &mut Recording) {
        let timeline = &mut *out.timeline;
        let [name, labels, sort_index] = event.args.pick(["name", "labels", "sort_index"]);
        let (name, sort_index) = (name.text(), sort_index.integer().unwrap_or(0));
        match &*event.name.text() {
            "thread_name" if !name.is_empty() => {
                let thread = self.get(event.pid, event.tid, timeline);
                timeline.rename_track(thread.track, &name);
            }
            "thread_sort_index" => {
                let thread = self.get(event.pid, event.tid, timeline);
                timeline.track_mut(thread.track).order[0] = sort_index;
            }
            kind @ ("process_name" | "process_labels" | "process_sort_index") => {
                let pid = event.pid.or(Value(b"0"));
                let process = process(&mut self.processes, pid, timeline);
                match kind {
                    "process_name" => process.name = name.into_owned(),
                    "process_labels" => process.labels = labels.text().into_owned(),
                    _ => timeline.group_mut(process.group).order[0] = sort_index,
                }
                timeline.rename_group(process.group, &process.title(pid));
            }
            "tideroot_process" => {
                let Ok(SavedProcess { name, order, pid, page }) = serde_json::from_slice(event.args.0) else { return };
                let group = process(&mut self.processes, event.pid, timeline).group;
                timeline.rename_group(group, &name);
                (timeline.group_mut(group).order, timeline.group_mut(group).pid) = (order, pid);
                out.study.pages.saved.insert(group, page);
            }
            "tideroot_track" => {
                let Ok(saved) = serde_json::from_slice::<SavedTrack>(event.args.0) else { return };
                let id = self.saved(event, timeline).track;
                let beside =
                    saved.beside.map(|tid| self.get(event.pid, Value(tid.to_string().as_bytes()), timeline).track);
                timeline.rename_track(id, &saved.name);
                saved.unit.inspect(|&unit| timeline.set_counter_unit(id, unit));
                let track = timeline.track_mut(id);
                (track.kind, track.order, track.beside) = (saved.kind, saved.order, beside);
                (track.repeats, track.flat, track.tid) = (saved.repeats, saved.flat, saved.tid);
            }
            "tideroot_lane" => {
                let track = self.get(event.pid, event.args.get("of"), timeline).track;
                self.saved(event, timeline).track = timeline.add_lane(track);
            }
            _ => {}
        }
    }

    fn saved(&mut self, event: &Event, timeline: &mut TimelineBuilder) -> &mut Thread {
        let index = self.look_up(event.pid, event.tid, &[], timeline);
        (self.latest, self.threads.items[index].is_saved) = (None, true);
        &mut self.threads.items[index]
    }

    /// Adds the id to the names that several threads of a process share.
    pub fn tell_namesakes_apart(&self, timeline: &mut TimelineBuilder) {
        let key = |(index, thread): (usize, &Thread)| (thread.group.0, timeline.track_mut(thread.track).name.0, index);
        let mut keys: Vec<_> =
            self.threads.items.iter().enumerate().filter(|(_, thread)| !thread.is_saved).map(key).collect();
        sort::by_numbers(&mut keys, |&(group, name, _)| (group.into(), name.into()));
        for &(_, name, index) in keys.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).filter(|same| same.len() > 1).flatten()
        {
            let thread = self.threads.items[index];
            let name = format!("{} {}", timeline.names.get(NameId(name)), self.ids.get(thread.tid));
            timeline.rename_track(thread.track, &name);
        }
    }
}

impl Process {
    fn title(&self, pid: Value) -> String {
        let title = match (self.name.as_str(), pid.integer()) {
            ("", _) => default_name("Process", pid),
            (name, Some(pid)) if !name.contains("(pid ") => format!("{name} (pid {pid})"),
            (name, _) => name.to_owned(),
        };
        if self.labels.is_empty() { title } else { format!("{title}: {}", self.labels) }
    }
}

fn process<'a>(processes: &'a mut Keyed<Process>, pid: Value, timeline: &mut TimelineBuilder) -> &'a mut Process {
    processes.get(&[], &[&pid.text()], || {
        let group = timeline.add_group(&default_name("Process", pid));
        timeline.group_mut(group).order = [0, pid.integer().unwrap_or(i64::MAX)];
        timeline.group_mut(group).pid = pid.integer();
        Process { group, name: String::new(), labels: String::new() }
    })
}

fn new_thread(group: TrackGroupId, pid: Value, tid: Value, ids: &mut Names, timeline: &mut TimelineBuilder) -> Thread {
    let track = timeline.add_track(group, &default_name("Thread", tid), TrackKind::Thread);
    // On Linux the main thread has the id of its process.
    let place = if tid.text() == pid.text() { i64::MIN } else { tid.integer().unwrap_or(i64::MAX) };
    (timeline.track_mut(track).order, timeline.track_mut(track).tid) = ([0, place], tid.integer());
    Thread { group, track, tid: ids.intern(&tid.text()), is_saved: false }
}

/// An id that is not a number serves as the name.
fn default_name(kind: &str, id: Value) -> String {
    let text = id.text();
    if id.float().is_some() || text.is_empty() { format!("{kind} {text}").trim_end().to_owned() } else { text.into() }
}
