//! Chrome's JSON events, carried inside track events.
//!
//! ```text
//! LegacyEvent   2 phase, 3 duration in µs, 6 id | 10 id within the process | 11 global id, 7 scope of the id,
//!               8 flow id, 13 flow direction (1 in, 2 out, 3 both), 12 binds to the enclosing slice,
//!               14 scope of an instant (1 global, 2 process), 18 other pid, 19 other tid
//! ```

use super::Index;
use super::clocks::MONOTONIC;
use super::merged::IdText;
use super::packets::Context;
use super::processes::{ProcessId, Section, ThreadId};
use super::tracks::{NodeId, Owner, Tracks};
use crate::import::Recording;
use crate::import::chrome_json::phases::{Event, Id, Phases};
use crate::import::codec::json::Value;
use crate::import::codec::protobuf::Field;
use crate::import::v8::profile::Profile;
use crate::timeline::{FlowRole, LabelId, TrackGroupId, TrackId, TrackKind};

#[derive(Clone, Copy)]
pub struct LegacyEvent<'a> {
    /// Zero if it only adds a flow to an ordinary event.
    pub phase: u8,
    pub flow: Option<(u64, FlowRole)>,
    message: Field<'a>,
}

impl<'a> LegacyEvent<'a> {
    pub fn of(message: Field<'a>) -> Self {
        let [phase, flow_id, direction] = message.pick([2, 8, 13]);
        let role = match direction.value {
            1 => Some(FlowRole::In),
            2 => Some(FlowRole::Out),
            3 => Some(FlowRole::Through),
            _ => None,
        };
        Self { phase: phase.value as u8, flow: role.map(|role| (flow_id.value, role)), message }
    }
}

/// Whose event it is.
#[derive(Clone, Copy)]
struct Author {
    group: TrackGroupId,
    process: Option<ProcessId>,
    thread: Option<ThreadId>,
}

#[derive(Default)]
pub struct Legacy {
    phases: Phases,
    profile_by_id: Index,
    profiles: Vec<(Profile, Option<TrackId>)>,
    profile_bytes: u64,
}

impl Legacy {
    /// `nodes` are the event's track and its writer's. Gives the track that it went to, unless it is of no track.
    pub fn add(
        &mut self,
        event: &LegacyEvent,
        label: LabelId,
        time_ns: i64,
        nodes: [NodeId; 2],
        tracks: &mut Tracks,
        context: &mut Context,
    ) -> Option<NodeId> {
        let [duration, id, local_id, global_id, scope, binds_enclosing, instant_scope, pid, tid] =
            event.message.pick([3, 6, 10, 11, 7, 12, 14, 18, 19]);
        let author = author(tracks.owner(nodes[0]).or(tracks.owner(nodes[1])), pid, tid, context);
        let id = id.or(local_id).or(global_id);
        match event.phase {
            b'M' => describe(author, label, context),
            b'C' => count(author.group, label, id, time_ns, context),
            b'P' => self.add_profile_chunk(author, label, id.value, context),
            b'N' | b'O' | b'D' | b'v' | b'V' | b'c' | b'(' | b')' | b'=' => {
                context.unread.note("object snapshots and contexts")
            }
            phase => {
                let node =
                    author.thread.filter(|_| tid.is_present()).map_or(nodes[0], |id| tracks.of_thread(id, context));
                let (text, scope) = (IdText::new(id.value, false), scope.text());
                let event = Event {
                    phase,
                    time_ns,
                    duration_ns: duration.unsigned().map(|us| (us as i64).saturating_mul(1000)),
                    label,
                    group: author.group,
                    track: tracks.track(node, context),
                    args: context.args.finish(),
                    instant_scope: [b't', b'g', b'p'].get(instant_scope.value as usize).copied().unwrap_or(b't'),
                    id: Id { scope: &scope, text: text.as_str(), local: local_id.is_present() },
                    binds_enclosing: binds_enclosing.value != 0,
                };
                if self.phases.add(context.timeline, &event) {
                    author.process.inspect(|&process| context.processes.process(process).events += 1);
                    return Some(node);
                }
                context.skip("Events of an unknown phase were skipped");
            }
        }
        None
    }

    /// The event named `Profile` is on the profiled thread; the chunks are on the sampler's.
    fn add_profile_chunk(&mut self, author: Author, label: LabelId, id: u64, context: &mut Context) {
        let index = *self.profile_by_id.entry((author.group.0.into(), id)).or_insert_with(|| {
            self.profiles.push(Default::default());
            self.profiles.len() as u32 - 1
        });
        let (profile, track) = &mut self.profiles[index as usize];
        let Context { timeline, processes, .. } = context;
        if track.is_none() || timeline.name_of(label) == "Profile" {
            *track = Some(match author.thread {
                Some(thread) => processes.samples_track(thread, timeline),
                None => processes.named_track(author.group, "CPU samples", TrackKind::Samples, timeline),
            });
        }
        let data = Value(context.args.finish()).get("data");
        profile.add_chunk(timeline, data);
        // The chunk's own times are on V8's clock.
        let mut convert = |time_ns| context.clocks.trace_time(Some(MONOTONIC), time_ns);
        let [start, end] = data.pick(["startTime", "endTime"]).map(Value::micros_as_ns);
        profile.start_ns = start.map(&mut convert).or(profile.start_ns);
        profile.end_ns = end.map(&mut convert).or(profile.end_ns);
    }

    /// True once every profile has been handed to the timeline.
    pub fn finish_some(&mut self, out: &mut Recording) -> bool {
        self.profiles.pop_if(|(profile, track)| track.is_none_or(|track| profile.pour(out, track)));
        self.profiles.is_empty()
    }
}

fn author(owner: Option<Owner>, pid: Field, tid: Field, context: &mut Context) -> Author {
    let Context { processes, timeline, .. } = context;
    let (mut process, mut thread) = match owner {
        Some(Owner::Thread(thread)) => (processes.thread(thread).process, Some(thread)),
        Some(Owner::Process(process)) => (Some(process), None),
        None => (None, None),
    };
    if pid.is_present() {
        process = Some(processes.by_pid(pid.int32(), timeline));
    }
    if tid.is_present() {
        let pid = process.map_or(0, |process| processes.process(process).pid);
        thread = Some(processes.by_ids(pid, tid.int32(), timeline));
    }
    let group = process.map(|process| processes.process(process).group);
    Author { group: group.unwrap_or_else(|| processes.section(Section::Global, timeline)), process, thread }
}

fn describe(author: Author, label: LabelId, context: &mut Context) {
    let Context { processes, timeline, args, .. } = context;
    let [name, labels, sort_index] = Value(args.finish()).pick(["name", "labels", "sort_index"]);
    match (timeline.name_of(label), author.process, author.thread) {
        ("thread_name", _, Some(thread)) => processes.name_thread(thread, name.text().as_bytes(), timeline),
        ("thread_sort_index", _, Some(thread)) => {
            timeline.track_mut(processes.thread(thread).track).order[0] = sort_index.integer().unwrap_or(0);
        }
        ("process_name" | "process_labels" | "process_sort_index", Some(process), _) => {
            processes.name_process(process, &name.text(), &labels.text(), sort_index.integer(), timeline);
        }
        _ => {}
    }
}

/// Each numeric argument is a series.
fn count(group: TrackGroupId, label: LabelId, id: Field, time_ns: i64, context: &mut Context) {
    let Context { processes, timeline, args, .. } = context;
    let id = id.unsigned().map(|id| format!(" {id:#x}")).unwrap_or_default();
    for (series, value) in Value(args.finish()).members() {
        let Some(value) = value.float() else { continue };
        let name = format!("{}{id} {}", timeline.name_of(label), if series == "value" { "" } else { &series });
        let track = processes.named_track(group, name.trim_end(), TrackKind::Counter, timeline);
        timeline.add_counter_value(track, time_ns, value);
    }
}
