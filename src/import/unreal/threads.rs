//! Threads and the groups that they are shown in. A thread's id is that of its stream.

use hashbrown::HashMap;

use super::schema::{Event, slot};
use super::scopes::OpenCpuScopes;
use crate::timeline::{TimelineBuilder, TrackGroupId, TrackId, TrackKind};

struct Thread {
    scopes: OpenCpuScopes,
    /// The group of the threads that this one describes next.
    open_group: Option<TrackGroupId>,
}

pub struct Threads {
    threads: Vec<Option<Thread>>,
    main_group: TrackGroupId,
    ungrouped: TrackGroupId,
    group_by_name: HashMap<String, TrackGroupId>,
}

impl Threads {
    pub fn new(main_group: TrackGroupId, timeline: &mut TimelineBuilder) -> Self {
        let ungrouped = timeline.add_group("Other threads");
        timeline.group_mut(ungrouped).order = [i64::MAX, 0];
        Self { threads: Vec::new(), main_group, ungrouped, group_by_name: HashMap::new() }
    }

    fn thread(&mut self, id: u16, timeline: &mut TimelineBuilder) -> &mut Thread {
        slot(&mut self.threads, id).get_or_insert_with(|| {
            let track = timeline.add_track(self.ungrouped, &format!("Thread {id}"), TrackKind::Thread);
            Thread { scopes: OpenCpuScopes::new(track), open_group: None }
        })
    }

    pub fn get(&mut self, id: u16, timeline: &mut TimelineBuilder) -> &mut OpenCpuScopes {
        &mut self.thread(id, timeline).scopes
    }

    /// `None` for a stream that has shown no sign of being a thread.
    pub fn track_of(&self, id: u16) -> Option<TrackId> {
        Some(self.threads.get(usize::from(id))?.as_ref()?.scopes.track)
    }

    pub fn all(&mut self) -> impl Iterator<Item = &mut OpenCpuScopes> {
        self.threads.iter_mut().flatten().map(|thread| &mut thread.scopes)
    }

    pub fn begin_group(&mut self, stream: u16, name: &str, timeline: &mut TimelineBuilder) {
        let group = *self.group_by_name.entry_ref(name).or_insert_with(|| {
            let group = timeline.add_group(name);
            timeline.group_mut(group).order = [i64::MAX - 1, 0];
            group
        });
        self.thread(stream, timeline).open_group = Some(group);
    }

    pub fn end_group(&mut self, stream: u16, timeline: &mut TimelineBuilder) {
        self.thread(stream, timeline).open_group = None;
    }

    /// Threads are ordered by their sort hint, and groups by that of their first thread. The game thread's is negative.
    pub fn describe(&mut self, stream: u16, info: Event, timeline: &mut TimelineBuilder) -> Option<()> {
        let id = info.integer("ThreadId").map_or(Ok(stream), u16::try_from).ok()?;
        let (name, hint) = (info.text("Name"), info.integer("SortHint").unwrap_or(0) as i64);
        let (group, track) = (self.thread(stream, timeline).open_group, self.get(id, timeline).track);
        if let Some(group) = group {
            let order = &mut timeline.group_mut(group).order[0];
            *order = hint.min(*order);
        }
        if !name.is_empty() {
            timeline.rename_track(track, &name);
        }
        let track = timeline.track_mut(track);
        track.group = group.or((hint < 0 || name == "GameThread").then_some(self.main_group)).unwrap_or(track.group);
        track.order = [hint, id.into()];
        track.tid = info.integer("SystemId").filter(|&tid| tid != 0).map(|tid| tid as i64).or(track.tid);
        Some(())
    }
}
