//! Puts events on the timeline.

use super::cache::PairCache;
use super::event::Event;
use super::frames::Frames;
use super::repeats::{Repeats, may_repeat};
use super::samples::Samples;
use super::saved;
use super::saved_study;
use super::saved_system::SavedSystem;
use super::threads::{Thread, Threads};
use crate::base::text::grouped;
use crate::base::warnings::WarningKind;
use crate::import::Recording;
use crate::import::codec::arguments::Arguments;
use crate::import::codec::json::Value;
use crate::import::common::chromium::{REPORTER, screenshots};
use crate::import::common::keyed::Keyed;
use crate::import::common::trace_event::{self, Id, Phases};
use crate::study::page::Screenshot;
use crate::timeline::{Label, LabelId, TimeRange, TimelineBuilder, TrackId, TrackKind};

/// The top bits of a cached label say what closer look its events need.
const LOOK_BITS: u32 = 7 << 29;
const MAY_REPEAT: u32 = 1 << 29;
const IS_REPORTER: u32 = 2 << 29;
const IS_SCREENSHOT: u32 = 3 << 29;
const IS_PROFILE: u32 = 4 << 29;

/// With more, the cache is no faster than the table of names.
const CACHED_LABELS: usize = 1 << 14;

/// Events that are no loss to the timeline, by their phases.
const NOT_SHOWN: [(&[u8], &str); 3] =
    [(b"P", "Single P events, not shown"), (b"NOD", "Object snapshots, not shown"), (b"vV", "Memory dumps, not shown")];

#[derive(Default)]
pub(super) struct Sink {
    pub samples: Samples,
    threads: Threads,
    labels: PairCache<4, 2, CACHED_LABELS>,
    phases: Phases,
    frames: Frames,
    counters: Keyed<TrackId>,
    repeats: Repeats,
    saved_system: SavedSystem,
    not_shown: [u64; NOT_SHOWN.len()],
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
        let label = self.labels.get_or(event.name.0, event.category.0, window, || cached_label(event, timeline));
        let is_plain = event.color_name.0.is_empty() && event.bind_id.0.is_empty() && !thread.is_saved;
        match event.phase {
            b'X' if is_plain && label & LOOK_BITS == 0 => {
                add_complete(event, time_ns, thread.track, LabelId(label), timeline)
            }
            _ => self.add_other(event, time_ns, thread, label, offset, out),
        }
    }

    #[inline(never)]
    fn add_other(
        &mut self,
        raw: &Event,
        time_ns: i64,
        mut thread: Thread,
        cached_label: u32,
        offset: u64,
        out: &mut Recording,
    ) {
        let timeline = &mut *out.timeline;
        let (look, mut args, mut rest) = (cached_label & LOOK_BITS, kept_args(raw.args), None);
        let label = colored(LabelId(cached_label & !LOOK_BITS), raw.color_name, timeline);
        if look == IS_SCREENSHOT
            && raw.phase != b'X'
            && let Some(base64) = screenshots::image(raw.args)
        {
            out.study.pages.screenshots.push(Screenshot { file: out.file, time_ns, base64 });
            if raw.phase == b'O' {
                return;
            }
            let rest = rest.insert(Arguments::default());
            screenshots::write_rest(raw.args, true, rest);
            args = rest.finish();
        }
        if thread.is_saved && saved::add(raw, time_ns, thread.track, label, args, timeline) {
            return;
        } else if look == MAY_REPEAT && raw.phase == b'X' {
            thread.track = self.repeats.track_of(raw, thread.track, timeline);
        }
        let (mut id, mut local) = (raw.id, false);
        if !raw.scoped_id.is_absent() {
            let [local_id, global_id] = raw.scoped_id.pick(["local", "global"]);
            (id, local) = (local_id.or(global_id).or(id), !local_id.is_absent());
        }
        let (id, scope) = (id.text(), raw.id_scope.text());
        // webpack writes its whole profile into one instant.
        let is_profile = matches!(raw.phase, b'I' | b'i') && look == IS_PROFILE;
        if is_profile {
            self.samples.add_profile_event(raw, thread, &id, out.profile);
        }
        let args = if is_profile { &[] } else { args };
        let event = trace_event::Event {
            phase: raw.phase,
            time_ns,
            duration_ns: raw.duration_ns,
            label,
            group: thread.group,
            track: thread.track,
            args,
            instant_scope: raw.instant_scope,
            id: Id { scope: &scope, text: &id, local },
            binds_enclosing: raw.binds_enclosing,
        };
        if raw.phase == b'X' {
            add_complete(raw, time_ns, thread.track, label, timeline);
        }
        if raw.phase == b'X' || self.phases.add(timeline, &event) {
            if !raw.bind_id.is_absent() {
                self.phases.bind(timeline, &event, &raw.bind_id.text(), raw.flow_in, raw.flow_out);
            }
            if matches!(raw.phase, b'b' | b'e') && look == IS_REPORTER && !thread.is_saved {
                self.frames.add(&event, timeline);
            }
            return;
        }
        match raw.phase {
            b'C' => self.add_counters(raw, time_ns, thread, &id, timeline),
            b'P' if matches!(timeline.name_of(label), "Profile" | "ProfileChunk") => {
                self.samples.add_profile_event(raw, thread, &id, out.profile);
            }
            // Clock syncs, contexts and linked ids say nothing of their own.
            b'c' | b'(' | b')' | b'=' => {}
            phase => match NOT_SHOWN.iter().position(|(phases, _)| phases.contains(&phase)) {
                Some(kind) => self.not_shown[kind] += 1,
                None => {
                    let cause = format!("Events of the unknown phase \"{}\" were skipped", phase.escape_ascii());
                    out.warnings.note(WarningKind::Skipped, &cause, offset);
                }
            },
        }
    }

    #[cold]
    fn add_timeless(&mut self, event: &Event, offset: u64, out: &mut Recording) {
        self.has_events |= event.phase != 0;
        match event.phase {
            b'M' if event.name.text() == "tideroot_samples" => {
                let thread = (!event.tid.is_absent()).then(|| self.threads.get(event.pid, event.tid, out.timeline));
                self.samples.add_saved(event, thread.map(|thread| thread.track), offset, out);
            }
            b'M' if event.name.text() == "tideroot_screenshot" => {
                let shot = event.time_ns.zip(screenshots::image(event.args));
                out.study.pages.screenshots.extend(shot.map(|(time_ns, base64)| Screenshot {
                    file: out.file,
                    time_ns,
                    base64,
                }));
            }
            b'M' if event.name.text() == saved_study::NAME => {
                let rows = event.args.get("rows").elements();
                let damaged = rows.filter(|&row| saved_study::add(row, &mut self.threads, out).is_none()).count();
                let cause = "Saved frames, pauses or locks that are damaged were skipped";
                out.warnings.count(WarningKind::Skipped, cause, damaged as u64, offset);
            }
            b'M' if SavedSystem::NAMES.contains(&&*event.name.text()) => {
                if self.saved_system.add(event, &mut self.threads, out.timeline).is_none() {
                    out.warnings.note(
                        WarningKind::Skipped,
                        "Saved states, calls or logs that are damaged were skipped",
                        offset,
                    );
                }
            }
            b'M' => {
                // Chromium's recorder, which Node has too.
                if event.category.text() == "__metadata" {
                    out.timeline.expect_missing_begins();
                }
                self.threads.describe(event, out);
            }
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
        self.repeats.name_tracks(out.timeline);
        self.saved_system.finish(out.timeline);
        let not_shown = NOT_SHOWN.iter().zip(self.not_shown).filter(|(_, count)| *count > 0);
        out.info.facts.extend(not_shown.map(|(kind, count)| (kind.1.to_owned(), grouped(count))));
        self.samples.finish(&mut self.threads, out).await;
    }
}

/// With whether it has been seen before. Names that come only once would crowd the others out of the cache.
#[inline(never)]
fn cached_label(event: &Event, timeline: &mut TimelineBuilder) -> (u32, bool) {
    let (name, category) = (event.name.text(), event.category.text());
    let look = match &*name {
        _ if may_repeat(&name, &category) => MAY_REPEAT,
        REPORTER => IS_REPORTER,
        screenshots::NAME => IS_SCREENSHOT,
        "CpuProfile" => IS_PROFILE,
        _ => 0,
    };
    let known = timeline.labels.all().len();
    let label = timeline.label(&name, &category);
    (label.0 | look, label.index() < known)
}

#[inline(always)]
fn add_complete(event: &Event, from: i64, track: TrackId, label: LabelId, timeline: &mut TimelineBuilder) {
    let args = kept_args(event.args);
    match (event.duration_ns, event.cpu_ns) {
        (Some(duration_ns @ 0..), Some(cpu_ns @ 0..)) => {
            let time = TimeRange { from, to: from.saturating_add(duration_ns) };
            timeline.add_slice_with_cpu_time(track, label, time, cpu_ns, args);
        }
        _ => trace_event::add_complete(timeline, track, label, from, event.duration_ns, args),
    }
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
