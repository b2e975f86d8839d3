//! Processes and threads, whose names and families are learnt piecemeal and often only at the end of the file.

mod adopt;
mod holders;
mod lookup;
mod settle;

use holders::Life;

use super::index::{Index, find_or_add};
use crate::base::names::NameId;
use crate::base::text::lossy;
use crate::timeline::{CounterUnit, LabelId, TimelineBuilder, TrackGroupId, TrackId, TrackInfo, TrackKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ProcessId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ThreadId(u32);

impl ProcessId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl ThreadId {
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// In the order of their indexes.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..).map(Self)
    }
}

/// Groups that are no process.
#[derive(Clone, Copy)]
pub enum Section {
    Scheduling,
    Global,
    OtherThreads,
    Gpu,
    Processors,
    System,
}

/// Processes of which there are only counters come after everything else.
const IDLE_ORDER: i64 = i64::MAX;

/// The kernel keeps this much of a thread's name.
const KERNEL_NAME_BYTES: usize = 15;

pub struct Process {
    pub group: TrackGroupId,
    pub pid: i64,
    /// Busier processes are shown first.
    pub events: u64,
    machine: u64,
    name: NameId,
    labels: NameId,
    sort_index: i64,
    running_ns: i64,
    /// Another importer made its group, whose name and place stay as they are.
    is_adopted: bool,
}

pub struct Thread {
    pub track: TrackId,
    pub process: Option<ProcessId>,
    pub events: u64,
    /// Whether a track descriptor has taken `track` for its events.
    pub is_claimed: bool,
    /// The thread of the same process that started it.
    pub creator: Option<ThreadId>,
    pub tid: i64,
    life: Life,
    pub(super) running_ns: i64,
    name: NameId,
    is_adopted: bool,
    calls: Option<TrackId>,
    is_process_guessed: bool,
    samples: Option<TrackId>,
    /// Where its atrace marks go: `track`, unless they are kept apart from its track events.
    marks: Option<TrackId>,
    keeps_marks_apart: bool,
    /// Of its slices on the scheduling tracks.
    running: Option<LabelId>,
}

#[derive(Default)]
pub struct Processes {
    /// Whose packet is being read.
    pub machine: u64,
    /// Whether the tracks that it makes now are [late](TimelineBuilder::add_late_track).
    pub adds_late_tracks: bool,
    processes: Vec<Process>,
    threads: Vec<Thread>,
    process_by_pid: Index,
    /// By process and tid.
    thread_by_ids: Index,
    /// The latest with each tid, for the kernel's events, which name no process.
    thread_by_tid: Index,
    group_by_section: Index,
    track_by_key: Index,
    /// By process and name, of the first `indexed_threads`.
    thread_by_name: Index,
    indexed_threads: usize,
}

impl Processes {
    /// Does `work` with late tracks.
    pub fn late<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let before = std::mem::replace(&mut self.adds_late_tracks, true);
        (work(self), self.adds_late_tracks = before).0
    }

    pub fn add_track(
        &self,
        group: TrackGroupId,
        name: &str,
        kind: TrackKind,
        timeline: &mut TimelineBuilder,
    ) -> TrackId {
        if self.adds_late_tracks {
            timeline.add_late_track(group, name, kind)
        } else {
            timeline.add_track(group, name, kind)
        }
    }

    /// Adds a value to the counter of this name in a group.
    pub fn count(
        &mut self,
        group: TrackGroupId,
        name: &str,
        unit: CounterUnit,
        (time_ns, value): (i64, f64),
        timeline: &mut TimelineBuilder,
    ) {
        let track = self.named_track(group, name, TrackKind::Counter, timeline);
        timeline.set_counter_unit(track, unit);
        timeline.add_counter_value(track, time_ns, value);
    }

    pub fn section(&mut self, section: Section, timeline: &mut TimelineBuilder) -> TrackGroupId {
        let machine = self.machine;
        TrackGroupId(*self.group_by_section.entry((machine, section as u64)).or_insert_with(|| {
            let (name, order) = match section {
                Section::Scheduling => ("CPU scheduling", i64::MIN),
                Section::Global => ("Global tracks", IDLE_ORDER - 5),
                Section::OtherThreads => ("Other threads", IDLE_ORDER - 4),
                Section::Gpu => ("GPU counters", IDLE_ORDER - 3),
                Section::Processors => ("CPU counters", IDLE_ORDER - 2),
                Section::System => ("System counters", IDLE_ORDER - 1),
            };
            let group = timeline.add_group(&on_machine(name.to_owned(), machine));
            timeline.group_mut(group).order[0] = order;
            group.0
        }))
    }

    /// The track of this name and kind in a group.
    pub fn named_track(
        &mut self,
        group: TrackGroupId,
        name: &str,
        kind: TrackKind,
        timeline: &mut TimelineBuilder,
    ) -> TrackId {
        let key = (u64::from(group.0) << 8 | kind as u64, timeline.names.intern(name).0.into());
        self.track_by_key.get(&key).map(|&track| TrackId(track)).unwrap_or_else(|| {
            let track = self.add_track(group, name, kind, timeline);
            self.track_by_key.insert(key, track.0);
            track
        })
    }

    pub fn process(&mut self, id: ProcessId) -> &mut Process {
        &mut self.processes[id.0 as usize]
    }

    pub fn thread(&mut self, id: ThreadId) -> &mut Thread {
        &mut self.threads[id.0 as usize]
    }

    pub fn by_pid(&mut self, pid: i64, timeline: &mut TimelineBuilder) -> ProcessId {
        let machine = self.machine;
        ProcessId(find_or_add(&mut self.process_by_pid, (machine, pid as u64), &mut self.processes, || {
            let group = timeline.add_group("");
            timeline.group_mut(group).pid = Some(pid);
            let process = Process::new(group, pid, machine);
            process.show(timeline);
            process
        }) as u32)
    }

    /// The group of a process in which something happened.
    pub fn active_group(&mut self, pid: i64, timeline: &mut TimelineBuilder) -> TrackGroupId {
        let process = self.by_pid(pid, timeline);
        self.process(process).events += 1;
        self.process(process).group
    }

    #[inline]
    pub fn by_tid(&mut self, tid: i64, timeline: &mut TimelineBuilder) -> ThreadId {
        let known = self.thread_by_tid.get(&(self.machine, tid as u64)).copied();
        known.map_or_else(|| self.add_thread(tid, timeline), ThreadId)
    }

    /// The same tid in two processes makes two threads.
    pub fn by_ids(&mut self, pid: i64, tid: i64, timeline: &mut TimelineBuilder) -> ThreadId {
        let process = self.by_pid(pid, timeline);
        if let Some(&known) = self.thread_by_ids.get(&(process.0.into(), tid as u64)) {
            return ThreadId(known);
        }
        let mut id = self.by_tid(tid, timeline);
        if !self.thread(id).is_process_guessed {
            id = self.add_thread(tid, timeline);
        }
        self.thread_by_ids.insert((process.0.into(), tid as u64), id.0);
        self.thread(id).is_process_guessed = false;
        self.move_thread(id, process, timeline);
        id
    }

    /// Holds until the file says where the thread really belongs.
    pub fn guess_process(&mut self, thread: ThreadId, pid: i64, timeline: &mut TimelineBuilder) {
        if self.thread(thread).process.is_none() && pid > 0 {
            let process = self.by_pid(pid, timeline);
            self.move_thread(thread, process, timeline);
        }
    }

    fn add_thread(&mut self, tid: i64, timeline: &mut TimelineBuilder) -> ThreadId {
        let group = self.section(Section::OtherThreads, timeline);
        let track = self.add_track(group, &format!("Thread {tid}"), TrackKind::Thread, timeline);
        let info = timeline.track_mut(track);
        (info.tid, info.order[1]) = (Some(tid), tid);
        let previous = self.thread_by_tid.insert((self.machine, tid as u64), self.threads.len() as u32);
        self.threads.push(Thread::new(track, tid, previous.map(ThreadId)));
        ThreadId(self.threads.len() as u32 - 1)
    }

    /// On Linux the main thread has the id of its process; it comes first.
    fn move_thread(&mut self, id: ThreadId, process: ProcessId, timeline: &mut TimelineBuilder) {
        let Process { group, pid, .. } = *self.process(process);
        let thread = self.thread(id);
        thread.process = Some(process);
        let track = timeline.track_mut(thread.track);
        (track.group, track.order[1]) = (group, if thread.tid == pid { i64::MIN } else { thread.tid });
    }

    pub fn name_thread(&mut self, id: ThreadId, name: &[u8], timeline: &mut TimelineBuilder) {
        let thread = self.thread(id);
        if !name.is_empty() && !thread.is_adopted && timeline.names.get(thread.name).as_bytes() != name {
            thread.name = timeline.names.intern(&lossy(name));
            timeline.track_mut(thread.track).name = thread.name;
        }
    }

    pub(super) fn name_if_unnamed(&mut self, id: ThreadId, name: NameId, timeline: &mut TimelineBuilder) {
        let thread = self.thread(id);
        if !thread.is_named() && name != NameId::EMPTY {
            (thread.name, timeline.track_mut(thread.track).name) = (name, name);
        }
    }

    /// The kernel cuts names to 15 bytes, so a longer one that starts the same is kept.
    #[inline]
    pub fn name_by_kernel(&mut self, id: ThreadId, name: &[u8], timeline: &mut TimelineBuilder) {
        if name.len() < KERNEL_NAME_BYTES || !timeline.names.get(self.thread(id).name).as_bytes().starts_with(name) {
            self.name_thread(id, name, timeline);
        }
    }

    /// What is empty or absent stays as it was.
    pub fn name_process(
        &mut self,
        id: ProcessId,
        name: &str,
        labels: &str,
        order: Option<i64>,
        timeline: &mut TimelineBuilder,
    ) {
        let process = self.process(id);
        for (known, text) in [(&mut process.name, name), (&mut process.labels, labels)] {
            if !text.is_empty() {
                *known = timeline.names.intern(text);
            }
        }
        process.sort_index = order.unwrap_or(process.sort_index);
        process.show(timeline);
    }

    pub fn is_named(&mut self, id: ProcessId) -> bool {
        self.process(id).name != NameId::EMPTY
    }

    pub fn samples_track(&mut self, id: ThreadId, timeline: &mut TimelineBuilder) -> TrackId {
        let thread = self.thread(id);
        thread.events += 1;
        *thread.samples.get_or_insert_with(|| {
            let group = timeline.track_mut(thread.track).group;
            timeline.add_track(group, "CPU samples", TrackKind::Samples)
        })
    }

    #[inline]
    pub fn marks_track(&mut self, id: ThreadId, timeline: &mut TimelineBuilder) -> TrackId {
        let Thread { marks, track, keeps_marks_apart, .. } = *self.thread(id);
        let marks = marks.unwrap_or_else(|| if keeps_marks_apart { self.twin(track, timeline) } else { track });
        let thread = self.thread(id);
        thread.events += 1;
        *thread.marks.insert(marks)
    }

    /// Binder calls need not nest in a thread's slices, and are no part of their depths and self times.
    pub(super) fn calls_track(&mut self, id: ThreadId, timeline: &mut TimelineBuilder) -> TrackId {
        let thread = self.thread(id);
        let group = timeline.track(thread.track).group;
        *thread.calls.get_or_insert_with(|| timeline.add_late_track(group, "", TrackKind::Runtime))
    }

    /// Track events and atrace marks need not nest in each other. Marks that came earlier keep the track they are on.
    pub fn keep_marks_apart(&mut self, id: ThreadId, timeline: &mut TimelineBuilder) {
        let thread = self.thread(id);
        thread.keeps_marks_apart = true;
        if thread.marks == Some(thread.track) && !thread.is_claimed {
            let track = thread.track;
            self.thread(id).track = self.twin(track, timeline);
        }
    }

    /// An empty track with the same name and place.
    fn twin(&self, track: TrackId, timeline: &mut TimelineBuilder) -> TrackId {
        let TrackInfo { group, name, kind, tid, order, .. } = *timeline.track(track);
        let id = self.add_track(group, "", kind, timeline);
        let twin = timeline.track_mut(id);
        (twin.name, twin.tid, twin.order) = (name, tid, order);
        id
    }

    #[inline]
    pub fn running_label(&mut self, id: ThreadId, timeline: &mut TimelineBuilder) -> LabelId {
        let thread = self.thread(id);
        thread.running.unwrap_or_else(|| {
            let label = timeline.plain_label(&thread.title(timeline), "");
            *thread.running.insert(timeline.labels.reserve(label))
        })
    }
}

impl Process {
    fn new(group: TrackGroupId, pid: i64, machine: u64) -> Self {
        let name = NameId::EMPTY;
        Self { group, pid, events: 0, machine, name, labels: name, sort_index: 0, running_ns: 0, is_adopted: false }
    }

    fn show(&self, timeline: &mut TimelineBuilder) {
        if self.is_adopted {
            return;
        }
        let title = match (timeline.names.get(self.name), self.pid) {
            ("", pid) => on_machine(format!("Process {pid}"), self.machine),
            (name, pid) => on_machine(format!("{name} (pid {pid})"), self.machine),
        };
        let title =
            if self.labels == NameId::EMPTY { title } else { format!("{title}: {}", timeline.names.get(self.labels)) };
        timeline.rename_group(self.group, &title);
        timeline.group_mut(self.group).order = [self.sort_index, self.pid];
    }
}

impl Thread {
    fn new(track: TrackId, tid: i64, previous: Option<ThreadId>) -> Self {
        Self {
            track,
            process: None,
            events: 0,
            is_claimed: false,
            creator: None,
            tid,
            life: Life::after(previous),
            running_ns: 0,
            name: NameId::EMPTY,
            is_adopted: false,
            is_process_guessed: true,
            samples: None,
            calls: None,
            marks: None,
            keeps_marks_apart: false,
            running: None,
        }
    }

    pub(super) fn is_named(&self) -> bool {
        self.name != NameId::EMPTY
    }

    /// The track that has its atrace marks.
    pub(super) fn marked_track(&self) -> TrackId {
        self.marks.unwrap_or(self.track)
    }

    pub fn title(&self, timeline: &TimelineBuilder) -> String {
        let name = if self.name == NameId::EMPTY { "Thread" } else { timeline.names.get(self.name) };
        format!("{name} {}", self.tid)
    }
}

fn on_machine(title: String, machine: u64) -> String {
    if machine == 0 { title } else { format!("{title} on machine {machine}") }
}
