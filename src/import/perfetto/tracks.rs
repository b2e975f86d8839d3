//! The tree of track descriptors, and where on the timeline each one's events go.
//!
//! A descriptor may come after its events, so tracks are placed once more at the end. Recorders give each short
//! operation a uuid of its own: events wait until there are enough for a track, and those left share rows (`merged.rs`).

use super::context::Context;
use super::index::{Index, find_or_add};
use super::merged::{Entry, Merged, Placement, Waiting};
use super::processes::{ProcessId, Processes, Section, ThreadId};
use super::schema::{
    child_ordering, chrome_process_descriptor, counter_type, counter_unit, merge_behavior, process_descriptor,
    process_type, thread_descriptor,
};
use crate::base::names::NameId;
use crate::base::steps::in_chunks;
use crate::base::warnings::WarningKind;
use crate::import::Recording;
use crate::import::codec::protobuf::{Field, pick};
use crate::timeline::{CounterUnit, TimelineBuilder, TrackGroupId, TrackId, TrackKind};

/// With more events than this, a descriptor gets a track at once.
const MAX_WAITING_EVENTS: usize = 256;

/// How far up a track's owner is looked for, which also ends cycles.
const MAX_ANCESTORS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Process(ProcessId),
    Thread(ThreadId),
}

#[derive(Default)]
struct Node {
    parent: Option<NodeId>,
    owner: Option<Owner>,
    name: NameId,
    /// The time and name of its earliest named event.
    first: Option<(i64, NameId)>,
    has_children: bool,
    child_order: u8,
    rank: i32,
    /// Tracks share rows only with those that have the same.
    merge_key: u64,
    multiplier: Option<f64>,
    is_incremental: bool,
    unit: CounterUnit,
    /// Its own track, or its thread's.
    track: Option<TrackId>,
    counter: Option<TrackId>,
    /// The group that it heads, if it is a root with no owner.
    group: Option<TrackGroupId>,
    waiting: Vec<Waiting>,
    events: u64,
}

#[derive(Default)]
pub struct Tracks {
    nodes: Vec<Node>,
    /// By `(0, uuid)`, and by `(1, track)` for threads that older writers describe with no uuid.
    index: Index,
    waiting_events: usize,
}

impl Tracks {
    #[inline]
    pub fn node(&mut self, uuid: u64) -> NodeId {
        self.keyed((0, uuid))
    }

    #[inline(never)]
    fn keyed(&mut self, key: (u64, u64)) -> NodeId {
        NodeId(find_or_add(&mut self.index, key, &mut self.nodes, Node::default) as u32)
    }

    fn at(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id.0 as usize]
    }

    pub fn of_thread(&mut self, thread: ThreadId, context: &mut Context) -> NodeId {
        let track = context.processes.thread(thread).track;
        let id = self.keyed((1, track.0.into()));
        (self.at(id).owner, self.at(id).track) = (Some(Owner::Thread(thread)), Some(track));
        id
    }

    pub fn describe(&mut self, descriptor: Field, context: &mut Context) -> NodeId {
        pick! { descriptor =>
            uuid = 1, name = 2, process = 3, thread = 4, parent_uuid = 5, chrome_process = 6, counter = 8,
            disallow_merging_with_system_tracks = 9, static_name = 10, child_ordering = 11, sibling_order_rank = 12,
            atrace_name = 13, sibling_merge_behavior = 15, sibling_merge_key = 16, sibling_merge_key_int = 17
        }
        let name = name.or(static_name).or(atrace_name);
        let owner = owner(name, process, thread, chrome_process, context);
        let mut id = self.node(uuid.value);
        // Files that were joined may use one uuid for different threads.
        if self.at(id).owner.zip(owner).is_some_and(|(old, new)| old != new) {
            self.index.remove(&(0, uuid.value));
            id = self.node(uuid.value);
        }
        let parent = (parent_uuid.value != 0 && parent_uuid.value != uuid.value).then(|| self.node(parent_uuid.value));
        parent.inspect(|&parent| self.at(parent).has_children = true);

        let (node, names) = (self.at(id), &mut context.timeline.names);
        (node.parent, node.owner) = (parent.or(node.parent), owner.or(node.owner));
        (node.child_order, node.rank) = (child_ordering.value as u8, sibling_order_rank.value as i32);
        node.merge_key = match sibling_merge_behavior.value {
            merge_behavior::NONE => !u64::from(id.0),
            merge_behavior::BY_SIBLING_MERGE_KEY => {
                sibling_merge_key_int.unsigned().unwrap_or_else(|| names.intern(&sibling_merge_key.text()).0.into())
            }
            _ => 0,
        };
        pick! { counter => r#type = 1, unit = 3, unit_multiplier = 4, is_incremental = 5, unit_name = 6 }
        if counter.is_present() {
            let multiplier = (unit_multiplier.value > 1).then_some(unit_multiplier.value as i64 as f64);
            let scale = (multiplier, is_incremental.value != 0);
            if node.counter.is_some() && scale != (node.multiplier, node.is_incremental) {
                let cause = "A counter's scale is given only after its first values, which were taken as they are";
                context.warnings.note(WarningKind::Assumed, cause, context.offset);
            }
            (node.multiplier, node.is_incremental) = scale;
            node.unit = match (r#type.value, unit.value) {
                (counter_type::THREAD_TIME_NS, _) | (_, counter_unit::TIME_NS) => CounterUnit::Nanoseconds,
                (_, counter_unit::SIZE_BYTES) => CounterUnit::Bytes,
                _ => CounterUnit::Plain,
            };
        }
        node.name = match r#type.value {
            counter_type::THREAD_TIME_NS => names.intern("CPU time"),
            counter_type::THREAD_INSTRUCTION_COUNT => names.intern("Instructions"),
            _ if name.bytes.is_empty() => node.name,
            _ if unit_name.bytes.is_empty() => names.intern(&name.text()),
            _ => names.intern(&format!("{} ({})", name.text(), unit_name.text())),
        };
        if let Some(Owner::Thread(thread)) = owner.filter(|_| node.track.is_none()) {
            if disallow_merging_with_system_tracks.value != 0 {
                context.processes.keep_marks_apart(thread, context.timeline);
            }
            let thread = context.processes.thread(thread);
            if !std::mem::replace(&mut thread.is_claimed, true) {
                self.start_track(id, thread.track, context.timeline);
            }
        }
        id
    }

    fn ancestry(&self, id: NodeId) -> impl Iterator<Item = &Node> {
        let up = move |node: &&Node| node.parent.filter(|parent| *parent != id && node.owner.is_none());
        let first = Some(&self.nodes[id.0 as usize]);
        std::iter::successors(first, move |node| up(node).map(|id| &self.nodes[id.0 as usize])).take(MAX_ANCESTORS)
    }

    /// The nearest thread or process, from the track itself up.
    pub fn owner(&self, id: NodeId) -> Option<Owner> {
        self.ancestry(id).last()?.owner
    }

    #[inline(always)]
    pub fn add(&mut self, id: NodeId, time_ns: i64, entry: Entry, context: &mut Context) {
        let node = &mut self.nodes[id.0 as usize];
        node.events += 1;
        if let Entry::Begin(label) | Entry::Instant(label) = entry
            && node.first.is_none_or(|first| time_ns < first.0)
        {
            node.first = Some((time_ns, context.timeline.labels.get(label).name));
        }
        let args = if matches!(entry, Entry::Flow { .. }) { &[] } else { context.args.finish() };
        match node.track {
            Some(track) => entry.add_to(track, time_ns, args, context.timeline),
            None => self.keep_waiting(id, Waiting { time_ns, entry, args: args.into() }, context),
        }
    }

    #[inline(never)]
    fn keep_waiting(&mut self, id: NodeId, event: Waiting, context: &mut Context) {
        let node = &mut self.nodes[id.0 as usize];
        node.waiting.push(event);
        self.waiting_events += 1;
        if node.waiting.len() > MAX_WAITING_EVENTS {
            self.track(id, context);
        }
    }

    /// Gives it a track of its own if it has none.
    pub fn track(&mut self, id: NodeId, context: &mut Context) -> TrackId {
        self.at(id).track.unwrap_or_else(|| {
            let track = self.placement(id, context.processes, context.timeline).add_track(context.timeline);
            self.start_track(id, track, context.timeline);
            track
        })
    }

    fn start_track(&mut self, id: NodeId, track: TrackId, timeline: &mut TimelineBuilder) {
        self.at(id).track = Some(track);
        for Waiting { time_ns, entry, args } in std::mem::take(&mut self.at(id).waiting) {
            entry.add_to(track, time_ns, &args, timeline);
            self.waiting_events -= 1;
        }
    }

    /// `total` adds to the running value of an incremental counter. `name` serves if the track has none.
    #[inline]
    pub fn count(
        &mut self,
        id: NodeId,
        name: NameId,
        time_ns: i64,
        value: f64,
        total: impl FnOnce(f64) -> f64,
        context: &mut Context,
    ) {
        let track = self.at(id).counter.unwrap_or_else(|| {
            self.at(id).first.get_or_insert((time_ns, name));
            let row = self.placement(id, context.processes, context.timeline);
            *self.at(id).counter.insert(row.of_counter().add_track(context.timeline))
        });
        let node = self.at(id);
        let value = value * node.multiplier.unwrap_or(1.0);
        context.timeline.add_counter_value(track, time_ns, if node.is_incremental { total(value) } else { value });
    }

    /// Its name is the path down from its owner. A root with no owner heads a group if it has children.
    #[inline(never)]
    pub fn placement(&mut self, id: NodeId, processes: &mut Processes, timeline: &mut TimelineBuilder) -> Placement {
        let mut path: Vec<_> = self.ancestry(id).map(|node| node.name).collect();
        let top = self.ancestry(id).take(path.len() - 1).last().and_then(|node| node.parent).unwrap_or(id);
        let (is_top, first_name) = (path.len() == 1, self.at(id).first.map_or(NameId::EMPTY, |first| first.1));
        if path[0] == NameId::EMPTY && self.at(id).owner.is_none() {
            path[0] = first_name;
        }
        let (top, mut beside) = (self.at(top), None);
        let (group, top_name) = match top.owner {
            Some(Owner::Thread(thread)) => {
                let track = timeline.track_mut(*beside.insert(processes.thread(thread).track));
                (track.group, Some(track.name))
            }
            Some(Owner::Process(process)) => {
                (processes.process(process).group, is_top.then(|| timeline.names.intern("Process events")))
            }
            None if top.has_children && top.name != NameId::EMPTY => {
                let group = *top.group.get_or_insert_with(|| timeline.add_group(""));
                timeline.group_mut(group).name = top.name;
                (group, is_top.then_some(top.name))
            }
            None => (processes.section(Section::Global, timeline), path.last().copied()),
        };
        path.pop();
        let parts = top_name.iter().chain(path.iter().rev()).map(|name| timeline.names.get(*name));
        let name = parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" / ");
        let name = timeline.names.intern(if name.is_empty() { "Unnamed track" } else { &name });
        let kind = if beside.is_some() { TrackKind::Thread } else { TrackKind::Async };
        Placement { group, name, kind, beside, order: 0 }
    }

    /// Tells processes how busy they were.
    pub fn count_events(&self, processes: &mut Processes) {
        for (id, node) in (0..).zip(&self.nodes) {
            match self.owner(NodeId(id)) {
                Some(Owner::Thread(thread)) => processes.thread(thread).events += node.events,
                Some(Owner::Process(process)) => processes.process(process).events += node.events,
                None => {}
            }
        }
    }

    /// A descriptor counts as an event, since it too is placed at the end.
    pub fn waiting_count(&self) -> usize {
        self.waiting_events + self.nodes.len()
    }

    /// Places every track for good, and adds the events that still wait.
    pub async fn finish(&mut self, processes: &mut Processes, out: &mut Recording<'_>) {
        let (ids, mut merged) = (self.tree_order(out.timeline), Merged::default());
        in_chunks(ids.len(), &out.pace.part(1.0, 1.0), &mut |orders| {
            orders.for_each(|order| self.settle(ids[order], order as i64, &mut merged, processes, out.timeline));
        })
        .await;
        merged.finish(out).await;
    }

    fn settle(
        &mut self,
        id: NodeId,
        order: i64,
        merged: &mut Merged,
        processes: &mut Processes,
        timeline: &mut TimelineBuilder,
    ) {
        if self.at(id).track.or(self.at(id).counter).is_none() && self.at(id).waiting.is_empty() {
            return;
        }
        let (row, node) = (Placement { order, ..self.placement(id, processes, timeline) }, self.at(id));
        node.track.filter(|track| Some(*track) != row.beside).inspect(|&track| row.place(track, timeline));
        if let Some(counter) = node.counter {
            row.of_counter().place(counter, timeline);
            timeline.set_counter_unit(counter, node.unit);
        }
        merged.add(row, node.merge_key, std::mem::take(&mut node.waiting));
    }

    /// Parents before their children, and those as the parent asks. Members of cycles come last.
    fn tree_order(&self, timeline: &TimelineBuilder) -> Vec<NodeId> {
        let mut children = vec![Vec::new(); self.nodes.len() + 1];
        for (id, node) in self.nodes.iter().enumerate() {
            children[node.parent.map_or(self.nodes.len(), |parent| parent.0 as usize)].push(id);
        }
        let (mut order, mut pending) = (Vec::new(), vec![self.nodes.len()]);
        while let Some(id) = pending.pop() {
            let (child_order, mut siblings) =
                (self.nodes.get(id).map(|node| node.child_order), std::mem::take(&mut children[id]));
            siblings.sort_by_key(|&child| match (child_order, &self.nodes[child]) {
                (Some(child_ordering::LEXICOGRAPHIC), child) => (0, timeline.names.get(child.name)),
                (Some(child_ordering::CHRONOLOGICAL), child) => (child.first.map_or(i64::MAX, |first| first.0), ""),
                (_, child) => (child.rank.into(), ""),
            });
            order.extend(child_order.map(|_| id));
            pending.extend(siblings.into_iter().rev());
        }
        order.into_iter().chain(children.into_iter().flatten()).map(|id| NodeId(id as u32)).collect()
    }
}

/// Some writers name a thread or process only in the descriptor around it.
fn owner(name: Field, process: Field, thread: Field, chrome: Field, context: &mut Context) -> Option<Owner> {
    let Context { processes, timeline, .. } = context;
    let described = process.is_present().then(|| processes.describe_process(process, timeline));
    if thread.is_present() {
        let id = processes.describe_thread(thread, timeline);
        processes.name_thread(id, thread.get(thread_descriptor::THREAD_NAME).or(name).bytes, timeline);
        return Some(Owner::Thread(id));
    }
    let id = described?;
    let role = match chrome.get(chrome_process_descriptor::PROCESS_TYPE).value {
        process_type::BROWSER => "Browser",
        process_type::RENDERER => "Renderer",
        process_type::UTILITY => "Utility",
        process_type::ZYGOTE => "Zygote",
        process_type::GPU => "GPU Process",
        process_type::SERVICE_NETWORK => "Network service",
        _ => "",
    };
    let own_name = process.get(process_descriptor::PROCESS_NAME).text();
    if own_name.is_empty() || own_name.contains(" --type=") {
        processes.name_process(id, &if name.is_present() { name.text() } else { role.into() }, "", None, timeline);
    }
    Some(Owner::Process(id))
}
