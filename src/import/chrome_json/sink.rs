//! Puts events on the timeline.

use super::cache::PairCache;
use super::event::Event;
use super::frames::{self, Frames};
use super::samples::Samples;
use super::threads::{Thread, Threads};
use crate::base::warnings::WarningKind;
use crate::import::Recording;
use crate::import::codec::json::Value;
use crate::import::common::keyed::Keyed;
use crate::import::common::trace_event::{self, Id, Phases};
use crate::timeline::{Label, LabelId, TimelineBuilder, TrackId, TrackKind};

/// A shorter slice does not keep its CPU time, which would cost more memory than the slice itself.
const CPU_TIME_FROM_NS: i64 = 100_000;

#[derive(Default)]
pub(super) struct Sink {
    pub samples: Samples,
    threads: Threads,
    labels: PairCache<4, 2>,
    phases: Phases,
    frames: Frames,
    counters: Keyed<TrackId>,
    args_buffer: Vec<u8>,
    pub has_events: bool,
}

impl Sink {
    /// `offset` is where the event begins in the file, and `window` the bytes around it.
    #[inline(always)]
    pub fn add(&mut self, event: &Event, window: &[u8], offset: u64, out: &mut Recording) {
        let Some(time_ns) = event.time_ns.filter(|_| !matches!(event.phase, 0 | b'M')) else {
            return self.add_timeless(event, offset, out);
        };
        self.has_events = true;
        let timeline = &mut *out.timeline;
        let thread = self.threads.of_event(event, window, timeline);
        let label =
            LabelId(self.labels.get_or(event.name.0, event.category.0, window, || plain_label(event, timeline).0));
        let is_plain = event.color_name.0.is_empty() && event.bind_id.0.is_empty() && !keeps_cpu_time(event);
        match event.phase {
            b'X' if is_plain => {
                trace_event::add_complete(
                    timeline,
                    thread.track,
                    label,
                    time_ns,
                    event.duration_ns,
                    kept_args(event.args),
                );
            }
            _ => self.add_other(event, time_ns, thread, label, offset, out),
        }
    }

    #[inline(never)]
    fn add_other(
        &mut self,
        raw: &Event,
        time_ns: i64,
        thread: Thread,
        label: LabelId,
        offset: u64,
        out: &mut Recording,
    ) {
        let timeline = &mut *out.timeline;
        let (mut id, mut local) = (raw.id, false);
        if !raw.scoped_id.is_absent() {
            let [local_id, global_id] = raw.scoped_id.pick(["local", "global"]);
            (id, local) = (local_id.or(global_id).or(id), !local_id.is_absent());
        }
        let (id, scope) = (id.text(), raw.id_scope.text());
        let event = trace_event::Event {
            phase: raw.phase,
            time_ns,
            duration_ns: raw.duration_ns,
            label: colored(label, raw.color_name, timeline),
            group: thread.group,
            track: thread.track,
            args: with_cpu_time(raw, &mut self.args_buffer),
            instant_scope: raw.instant_scope,
            id: Id { scope: &scope, text: &id, local },
            binds_enclosing: raw.binds_enclosing,
        };
        if self.phases.add(timeline, &event) {
            if !raw.bind_id.is_absent() {
                self.phases.bind(timeline, &event, &raw.bind_id.text(), raw.flow_in, raw.flow_out);
            }
            if matches!(raw.phase, b'b' | b'e') && timeline.name_of(label) == frames::REPORTER {
                self.frames.add(&event, timeline);
            }
            return;
        }
        let unread = match raw.phase {
            b'C' => return self.add_counters(raw, time_ns, thread, &id, timeline),
            b'P' if matches!(timeline.name_of(label), "Profile" | "ProfileChunk") => {
                return self.samples.add_profile_event(raw, thread, &id, timeline);
            }
            // Clock syncs, contexts and linked ids say nothing of their own.
            b'c' | b'(' | b')' | b'=' => return,
            b'P' => "Samples written as single P events are not shown",
            b'N' | b'O' | b'D' => "Object snapshots and screenshots (phases N, O and D) are not shown",
            b'v' | b'V' => "Memory dumps (phases v and V) are not shown",
            phase => {
                let cause = format!("Events of the unknown phase \"{}\" were skipped", phase.escape_ascii());
                return out.warnings.note(WarningKind::Skipped, &cause, offset);
            }
        };
        out.warnings.note(WarningKind::Unsupported, unread, offset);
    }

    #[cold]
    fn add_timeless(&mut self, event: &Event, offset: u64, out: &mut Recording) {
        self.has_events |= event.phase != 0;
        match event.phase {
            b'M' => self.threads.describe(event, out.timeline),
            // Recorders end a list with `{}` to have no last comma.
            0 if *event == Event::default() => {}
            0 => out.warnings.note(WarningKind::Skipped, "Events with no phase were skipped", offset),
            _ => out.warnings.note(WarningKind::Skipped, "Events with no usable time were skipped", offset),
        }
    }

    /// Each number among the arguments is a series of its own.
    fn add_counters(&mut self, event: &Event, time_ns: i64, thread: Thread, id: &str, timeline: &mut TimelineBuilder) {
        let name = event.name.text();
        for (series, value) in event.args.members() {
            let Some(value) = value.float() else { continue };
            let track = *self.counters.get(&[thread.group.0], &[&name, id, &series], || {
                let id = if id.is_empty() { String::new() } else { format!(" [{id}]") };
                let series = if series == "value" || series == name { "" } else { &series };
                timeline.add_track(thread.group, format!("{name}{id} {series}").trim(), TrackKind::Counter)
            });
            timeline.add_counter_value(track, time_ns, value);
        }
    }

    /// Does the work that needs the whole file.
    pub async fn finish(mut self, out: &mut Recording<'_>) {
        out.pause(1.0).await;
        self.threads.tell_namesakes_apart(out.timeline);
        self.samples.finish(&mut self.threads, out).await;
    }
}

#[inline(never)]
fn plain_label(event: &Event, timeline: &mut TimelineBuilder) -> LabelId {
    timeline.label(&event.name.text(), &event.category.text())
}

fn colored(label: LabelId, color_name: Value, timeline: &mut TimelineBuilder) -> LabelId {
    match color_name.text() {
        name if name.is_empty() => label,
        name => {
            timeline.labels.intern(Label { color: Some(super::colors::color(&name)), ..timeline.labels.get(label) })
        }
    }
}

/// Empty unless they are an object with a member.
#[inline(always)]
fn kept_args(args: Value<'_>) -> &[u8] {
    match args.0 {
        [b'{', b'"', ..] => args.0,
        [b'{', members @ .., b'}'] if !members.trim_ascii_start().is_empty() => args.0,
        _ => &[],
    }
}

#[inline(always)]
fn keeps_cpu_time(event: &Event) -> bool {
    !event.cpu_duration.is_absent() && event.duration_ns >= Some(CPU_TIME_FROM_NS)
}

fn with_cpu_time<'a>(event: &Event<'a>, buffer: &'a mut Vec<u8>) -> &'a [u8] {
    let args = kept_args(event.args);
    if !keeps_cpu_time(event) {
        return args;
    }
    let (members, comma) = args.split_last().map_or((&b"{"[..], &b""[..]), |(_, members)| (members, b","));
    buffer.clear();
    for part in [members, comma, "\"CPU time (µs)\":".as_bytes(), event.cpu_duration.0, b"}"] {
        buffer.extend_from_slice(part);
    }
    buffer
}
