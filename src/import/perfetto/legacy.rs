//! Chrome's JSON events, carried inside track events.

use super::context::Context;
use super::index::{Index, find_or_add};
use super::merged::IdText;
use super::processes::{ProcessId, Section, ThreadId};
use super::schema::builtin_clock::MONOTONIC;
use super::schema::{flow_direction, instant_scope};
use super::tracks::{NodeId, Owner, Tracks};
use crate::import::Recording;
use crate::import::codec::json::Value;
use crate::import::codec::protobuf::{Field, pick};
use crate::import::common::trace_event::{Event, Id, Phases};
use crate::import::common::v8_profile::{Profile, add_to_tracks};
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
        pick! { message => phase = 2, bind_id = 8, flow_direction = 13 }
        let role = match flow_direction.value {
            flow_direction::IN => Some(FlowRole::In),
            flow_direction::OUT => Some(FlowRole::Out),
            flow_direction::INOUT => Some(FlowRole::Through),
            _ => None,
        };
        Self { phase: phase.value as u8, flow: role.map(|role| (bind_id.value, role)), message }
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
        pick! { event.message =>
            duration_us = 3, unscoped_id = 6, id_scope = 7, local_id = 10, global_id = 11, bind_to_enclosing = 12,
            instant_event_scope = 14, pid_override = 18, tid_override = 19
        }
        let author = author(tracks.owner(nodes[0]).or(tracks.owner(nodes[1])), pid_override, tid_override, context);
        let id = unscoped_id.or(local_id).or(global_id);
        match event.phase {
            b'M' => describe(author, label, context),
            b'C' => count(author.group, label, id, time_ns, context),
            b'P' => self.add_profile_chunk(author, label, id.value, context),
            b'N' | b'O' | b'D' | b'v' | b'V' | b'c' | b'(' | b')' | b'=' => {
                context.unread.note("object snapshots and contexts")
            }
            phase => {
                let node = author
                    .thread
                    .filter(|_| tid_override.is_present())
                    .map_or(nodes[0], |id| tracks.of_thread(id, context));
                let (text, scope) = (IdText::new(id.value, false), id_scope.text());
                let event = Event {
                    phase,
                    time_ns,
                    duration_ns: duration_us.unsigned().map(|us| (us as i64).saturating_mul(1000)),
                    label,
                    group: author.group,
                    track: tracks.track(node, context),
                    args: context.args.finish(),
                    instant_scope: match instant_event_scope.value {
                        instant_scope::GLOBAL => b'g',
                        instant_scope::PROCESS => b'p',
                        _ => b't',
                    },
                    id: Id { scope: &scope, text: text.as_str(), local: local_id.is_present() },
                    binds_enclosing: bind_to_enclosing.value != 0,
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
        let index =
            find_or_add(&mut self.profile_by_id, (author.group.0.into(), id), &mut self.profiles, Default::default);
        let (profile, track) = &mut self.profiles[index];
        let Context { timeline, processes, profile: builder, .. } = context;
        if track.is_none() || timeline.name_of(label) == "Profile" {
            *track = Some(match author.thread {
                Some(thread) => processes.samples_track(thread, timeline),
                None => processes.named_track(author.group, "CPU samples", TrackKind::Samples, timeline),
            });
        }
        let data = Value(context.args.finish()).get("data");
        profile.add_chunk(data, builder);
        // The chunk's own times are on V8's clock.
        let mut convert = |time_ns| context.clocks.trace_time(Some(MONOTONIC), time_ns);
        let [start, end] = data.pick(["startTime", "endTime"]).map(Value::micros_as_ns);
        profile.start_ns = start.map(&mut convert).or(profile.start_ns);
        profile.end_ns = end.map(&mut convert).or(profile.end_ns);
    }

    pub async fn finish(self, out: &mut Recording<'_>) {
        let profiles = self.profiles.into_iter().filter_map(|(profile, track)| Some((track?, profile)));
        add_to_tracks(profiles.collect(), out).await;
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
