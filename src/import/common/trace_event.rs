//! What each phase of a trace event means, whatever it was encoded in.

use hashbrown::HashMap;

use super::keyed::KeyWriter;
use crate::base::names::NameId;
use crate::timeline::{
    AsyncEvent, AsyncPhase, Binding, FlowRole, LabelId, TimelineBuilder, TrackGroupId, TrackId, TrackKind,
};

/// Ties the events of an async operation or a flow together.
#[derive(Clone, Copy, Debug, Default)]
pub struct Id<'a> {
    pub scope: &'a str,
    pub text: &'a str,
    /// It means something only within its process.
    pub local: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Event<'a> {
    pub phase: u8,
    pub time_ns: i64,
    pub duration_ns: Option<i64>,
    pub label: LabelId,
    /// Its process.
    pub group: TrackGroupId,
    /// Its thread.
    pub track: TrackId,
    /// A JSON object, or empty.
    pub args: &'a [u8],
    /// `p` for the process, `g` for the whole trace, anything else for the thread.
    pub instant_scope: u8,
    pub id: Id<'a>,
    /// A flow's finish belongs to the slice around it, not to the next one.
    pub binds_enclosing: bool,
}

#[derive(Debug, Default)]
pub struct Phases {
    keys: KeyWriter,
    /// Tracks for the instants of a process, and under `None` of the whole trace.
    instant_tracks: HashMap<Option<TrackGroupId>, TrackId>,
}

impl Phases {
    /// Adds a slice, an instant, an async event or a flow point. False for any other phase.
    pub fn add(&mut self, timeline: &mut TimelineBuilder, event: &Event) -> bool {
        let Event { time_ns, label, track, args, .. } = *event;
        match event.phase {
            b'X' => add_complete(timeline, track, label, time_ns, event.duration_ns, args),
            b'B' => timeline.add_begin(track, label, time_ns, args),
            b'E' => timeline.add_end(track, timeline.labels.get(label).name, time_ns, args),
            b'i' | b'I' | b'R' => {
                let track = self.instant_track(timeline, event);
                timeline.add_instant(track, label, time_ns, args);
            }
            b'b' | b'S' => self.add_async(timeline, event, AsyncPhase::Begin),
            b'e' | b'F' => self.add_async(timeline, event, AsyncPhase::End),
            b'n' | b'T' | b'p' => self.add_async(timeline, event, AsyncPhase::Instant),
            b's' => self.add_flow(timeline, event, FlowRole::Start, Binding::Enclosing),
            b't' => self.add_flow(timeline, event, FlowRole::Step, Binding::Enclosing),
            b'f' if event.binds_enclosing => self.add_flow(timeline, event, FlowRole::Finish, Binding::Enclosing),
            b'f' => self.add_flow(timeline, event, FlowRole::Finish, Binding::Next),
            _ => return false,
        }
        true
    }

    /// The other form of flow, where the slice itself carries the id.
    pub fn bind(
        &mut self,
        timeline: &mut TimelineBuilder,
        event: &Event,
        bind_id: &str,
        flow_in: bool,
        flow_out: bool,
    ) {
        let role = match (flow_in, flow_out) {
            (true, true) => FlowRole::Through,
            (true, false) => FlowRole::In,
            (false, true) => FlowRole::Out,
            (false, false) => return,
        };
        // No category has this number, so the key is that of no flow of the first form.
        let key = self.keys.write(&[u32::MAX], &[bind_id]);
        timeline.add_flow_point(key, role, event.track, event.time_ns, Binding::Starting(event.label));
    }

    fn add_async(&mut self, timeline: &mut TimelineBuilder, event: &Event, phase: AsyncPhase) {
        // Only the old phases keep operations with different names apart.
        let key = self.key(timeline, event, !matches!(event.phase, b'b' | b'e' | b'n'));
        let Event { time_ns, group, label, args, .. } = *event;
        timeline.add_async(&AsyncEvent { phase, time_ns, key, group, label, track: None, args });
    }

    fn add_flow(&mut self, timeline: &mut TimelineBuilder, event: &Event, role: FlowRole, binding: Binding) {
        let key = self.key(timeline, event, true);
        timeline.add_flow_point(key, role, event.track, event.time_ns, binding);
    }

    fn key(&mut self, timeline: &TimelineBuilder, event: &Event, with_name: bool) -> &str {
        let label = timeline.labels.get(event.label);
        let name = if with_name { label.name } else { NameId::EMPTY };
        let process = if event.id.local { event.group.0 + 1 } else { 0 };
        self.keys.write(&[label.category.0, name.0, process], &[event.id.scope, event.id.text])
    }

    fn instant_track(&mut self, timeline: &mut TimelineBuilder, event: &Event) -> TrackId {
        let (group, name) = match event.instant_scope {
            b'p' => (Some(event.group), "Process events"),
            b'g' => (None, "Global events"),
            _ => return event.track,
        };
        *self.instant_tracks.entry(group).or_insert_with(|| {
            let group = group.unwrap_or_else(|| {
                let group = timeline.add_group("Global");
                timeline.group_mut(group).order = [i64::MIN; 2];
                group
            });
            let track = timeline.add_track(group, name, TrackKind::Thread);
            timeline.track_mut(track).order = [i64::MIN; 2];
            track
        })
    }
}

/// A slice with no duration, or a negative one, was still running when the recording ended.
#[inline(always)]
pub fn add_complete(
    timeline: &mut TimelineBuilder,
    track: TrackId,
    label: LabelId,
    start_ns: i64,
    duration_ns: Option<i64>,
    args: &[u8],
) {
    match duration_ns {
        Some(duration_ns @ 0..) => {
            timeline.add_slice(track, label, start_ns, start_ns.saturating_add(duration_ns), args)
        }
        _ => timeline.add_unfinished_slice(track, label, start_ns, args),
    }
}
