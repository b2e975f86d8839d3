//! Processes and threads, whose names and families are learnt piecemeal and often only at the end of the file.

use super::index::{Index, find_or_add};
use super::schema::{process_descriptor, process_tree, tree_process};
use crate::base::names::NameId;
use crate::base::text::lossy;
use crate::import::codec::protobuf::{Field, pick};
use crate::timeline::{Label, LabelId, TimelineBuilder, TrackGroupId, TrackId, TrackInfo, TrackKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ProcessId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ThreadId(u32);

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

pub struct Process {
    pub group: TrackGroupId,
    pub pid: i64,
    /// Busier processes are shown first.
    pub events: u64,
    machine: u64,
    name: NameId,
    labels: NameId,
    sort_index: i64,
}

pub struct Thread {
    pub track: TrackId,
    pub process: Option<ProcessId>,
    pub events: u64,
    /// Whether a track descriptor has taken `track` for its events.
    pub is_claimed: bool,
    /// The thread of the same process that started it.
    pub creator: Option<ThreadId>,
    tid: i64,
    name: NameId,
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
    processes: Vec<Process>,
    threads: Vec<Thread>,
    process_by_pid: Index,
    /// By process and tid.
    thread_by_ids: Index,
    /// The latest with each tid, for the kernel's events, which name no process.
    thread_by_tid: Index,
    group_by_section: Index,
    track_by_key: Index,
}

impl Processes {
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
        TrackId(*self.track_by_key.entry(key).or_insert_with(|| timeline.add_track(group, name, kind).0))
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
            let (group, name) = (timeline.add_group(""), NameId::EMPTY);
            timeline.group_mut(group).pid = Some(pid);
            let process = Process { group, pid, events: 0, machine, name, labels: name, sort_index: 0 };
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
        let track = timeline.add_track(group, &format!("Thread {tid}"), TrackKind::Thread);
        let info = timeline.track_mut(track);
        (info.tid, info.order[1]) = (Some(tid), tid);
        self.thread_by_tid.insert((self.machine, tid as u64), self.threads.len() as u32);
        self.threads.push(Thread {
            track,
            process: None,
            events: 0,
            is_claimed: false,
            creator: None,
            tid,
            name: NameId::EMPTY,
            is_process_guessed: true,
            samples: None,
            marks: None,
            keeps_marks_apart: false,
            running: None,
        });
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
        if !name.is_empty() && timeline.names.get(thread.name).as_bytes() != name {
            thread.name = timeline.names.intern(&lossy(name));
            timeline.track_mut(thread.track).name = thread.name;
        }
    }

    /// The kernel cuts names to 15 bytes, so a longer one that starts the same is kept.
    #[inline]
    pub fn name_by_kernel(&mut self, id: ThreadId, name: &[u8], timeline: &mut TimelineBuilder) {
        if name.len() < 15 || !timeline.names.get(self.thread(id).name).as_bytes().starts_with(name) {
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

    pub fn describe_process(&mut self, descriptor: Field, timeline: &mut TimelineBuilder) -> ProcessId {
        pick! { descriptor => pid = 1, legacy_sort_index = 3, process_name = 6 }
        let id = self.by_pid(pid.int32(), timeline);
        let program =
            descriptor.each(process_descriptor::CMDLINE).next().filter(|_| !self.is_named(id)).unwrap_or_default();
        let labels =
            descriptor.each(process_descriptor::PROCESS_LABELS).map(Field::text).collect::<Vec<_>>().join(", ");
        let name = without_flags(if process_name.bytes.is_empty() { program } else { process_name });
        self.name_process(
            id,
            &name,
            &labels,
            legacy_sort_index.is_present().then(|| legacy_sort_index.int32()),
            timeline,
        );
        id
    }

    pub fn describe_thread(&mut self, descriptor: Field, timeline: &mut TimelineBuilder) -> ThreadId {
        pick! { descriptor => pid = 1, tid = 2, legacy_sort_index = 3, thread_name = 5 }
        let id = self.by_ids(pid.int32(), tid.value as i64, timeline);
        self.name_thread(id, thread_name.bytes, timeline);
        if legacy_sort_index.is_present() {
            timeline.track_mut(self.thread(id).track).order[0] = legacy_sort_index.int32();
        }
        id
    }

    pub fn read_tree(&mut self, tree: Field, timeline: &mut TimelineBuilder) {
        for process in tree.each(process_tree::PROCESSES) {
            let pid = process.get(tree_process::PID).int32();
            let id = self.by_pid(pid, timeline);
            let program = process.each(tree_process::CMDLINE).next().unwrap_or_default();
            self.name_process(id, &without_flags(program), "", None, timeline);
            self.by_ids(pid, pid, timeline);
        }
        for thread in tree.each(process_tree::THREADS) {
            pick! { thread => tid = 1, name = 2, tgid = 3 }
            let id = self.by_ids(tgid.int32(), tid.int32(), timeline);
            self.name_by_kernel(id, name.bytes, timeline);
        }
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
        let thread = self.thread(id);
        thread.events += 1;
        *thread
            .marks
            .get_or_insert_with(|| if thread.keeps_marks_apart { twin(thread.track, timeline) } else { thread.track })
    }

    /// Track events and atrace marks need not nest in each other. Marks that came earlier keep the track they are on.
    pub fn keep_marks_apart(&mut self, id: ThreadId, timeline: &mut TimelineBuilder) {
        let thread = self.thread(id);
        thread.keeps_marks_apart = true;
        if thread.marks == Some(thread.track) && !thread.is_claimed {
            thread.track = twin(thread.track, timeline);
        }
    }

    #[inline]
    pub fn running_label(&mut self, id: ThreadId, timeline: &mut TimelineBuilder) -> LabelId {
        let thread = self.thread(id);
        thread.running.unwrap_or_else(|| {
            let label = timeline.plain_label(&thread.title(timeline), "");
            *thread.running.insert(timeline.labels.reserve(label))
        })
    }

    /// Gives everything its final name and place.
    pub fn settle(&mut self, timeline: &mut TimelineBuilder) {
        for id in (0..self.threads.len() as u32).map(ThreadId) {
            let creator = self.thread(id).creator.filter(|_| self.thread(id).process.is_none());
            creator
                .and_then(|creator| self.thread(creator).process)
                .inspect(|&process| self.move_thread(id, process, timeline));
        }
        for thread in &self.threads {
            let Some(process) = thread.process.map(|id| &mut self.processes[id.0 as usize]) else { continue };
            process.events += thread.events;
            if process.name == NameId::EMPTY && process.pid == thread.tid {
                process.name = thread.name;
            }
        }
        for process in &self.processes {
            process.show(timeline);
            let busy = [process.sort_index, -(process.events as i64)];
            timeline.group_mut(process.group).order =
                if process.events == 0 { [IDLE_ORDER, process.pid] } else { busy };
        }
        let mut namesakes = Index::new();
        let key = |thread: &Thread| (thread.process.map_or(u64::MAX, |id| id.0.into()), thread.name.0.into());
        self.threads.iter().for_each(|thread| *namesakes.entry(key(thread)).or_default() += 1);
        for thread in &self.threads {
            let (title, group) = (thread.title(timeline), timeline.track_mut(thread.track).group);
            if namesakes[&key(thread)] > 1 {
                timeline.rename_track(thread.track, &title);
            }
            let marks = thread.marks.filter(|marks| *marks != thread.track);
            for (extra, what) in [(marks, "atrace"), (thread.samples, "CPU samples")] {
                let Some(extra) = extra else { continue };
                let name = timeline.track_mut(thread.track).name;
                timeline.rename_track(extra, &format!("{} {what}", timeline.names.get(name)));
                let track = timeline.track_mut(extra);
                (track.group, track.tid, track.beside) = (group, Some(thread.tid), Some(thread.track));
            }
            if let Some(label) = thread.running {
                let category = timeline.group(group).name;
                let running = Label { category, ..timeline.plain_label(&title, "") };
                timeline.labels.define(label, running);
            }
        }
    }
}

impl Process {
    fn show(&self, timeline: &mut TimelineBuilder) {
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
    pub fn title(&self, timeline: &TimelineBuilder) -> String {
        let name = if self.name == NameId::EMPTY { "Thread" } else { timeline.names.get(self.name) };
        format!("{name} {}", self.tid)
    }
}

/// An empty track with the same name and place.
fn twin(track: TrackId, timeline: &mut TimelineBuilder) -> TrackId {
    let TrackInfo { group, name, kind, tid, order, .. } = *timeline.track_mut(track);
    let id = timeline.add_track(group, "", kind);
    let twin = timeline.track_mut(id);
    (twin.name, twin.tid, twin.order) = (name, tid, order);
    id
}

fn on_machine(title: String, machine: u64) -> String {
    if machine == 0 { title } else { format!("{title} on machine {machine}") }
}

/// A program that rewrites its command line has all of it in the first part, and Chromium gives that as a name.
fn without_flags(command: Field) -> String {
    command.text().split(" --").next().unwrap_or_default().to_owned()
}
