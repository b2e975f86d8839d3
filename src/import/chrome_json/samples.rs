//! CPU samples: V8's `Profile`, `ProfileChunk` and `CpuProfile` events, and the top-level `samples` with their `stackFrames`.

use std::collections::BTreeMap;

use super::event::Event;
use super::saved_samples::SavedSamples;
use super::threads::{Thread, Threads};
use crate::base::names::Names;
use crate::base::warnings::WarningKind;
use crate::import::Recording;
use crate::import::codec::json::{Cursor, Stop, Value};
use crate::import::common::call_tree::CallTree;
use crate::import::common::keyed::Keyed;
use crate::import::common::v8_profile::{Profile, SAMPLES_PER_STEP, add_to_tracks, cpu_series};
use crate::profile::{Code, ProfileBuilder, Sample, Sampling, Series};
use crate::timeline::{TimelineBuilder, TrackId, TrackKind};

#[derive(Default)]
struct ThreadSamples {
    /// As they are written in the file; the process is usually absent.
    pid: Vec<u8>,
    tid: Vec<u8>,
    /// Times and innermost frames.
    samples: Vec<(i64, u32)>,
}

#[derive(Default)]
pub(super) struct Samples {
    /// Each with its thread, and when its `Profile` event says that it began.
    profiles: Keyed<(Thread, Option<i64>, Profile)>,
    saved: BTreeMap<usize, Series>,
    frame_ids: Names,
    frames: CallTree,
    threads: Keyed<ThreadSamples>,
    without_time: u64,
}

impl Samples {
    pub fn add_profile_event(&mut self, event: &Event, thread: Thread, id: &str, builder: &mut ProfileBuilder) {
        // One that holds a whole profile has no id.
        let own = if event.phase == b'P' { 0 } else { self.profiles.items.len() as u32 + 1 };
        let (profiled, start_ns, profile) =
            self.profiles.get(&[thread.group.0, own], &[id], || (thread, None, Profile::default()));
        // Chunks come from the sampler's own thread.
        if event.name.text() == "Profile" {
            (*profiled, *start_ns) = (thread, event.time_ns);
        }
        profile.add_chunk(event.args.get("data"), builder);
        profile.start_ns = profile.start_ns.or(event.time_ns);
    }

    pub fn add_saved(&mut self, event: &Event, track: Option<TrackId>, offset: u64, out: &mut Recording) {
        let saved = serde_json::from_slice::<SavedSamples>(event.args.0).ok();
        if saved.and_then(|saved| saved.add(track, &mut self.saved, out)).is_none() {
            out.warnings.note(WarningKind::Skipped, "Saved samples that are damaged were skipped", offset);
        }
    }

    /// Reads `stackFrames` up to and including the closing brace.
    pub fn add_frames(&mut self, cursor: &mut Cursor, profile: &mut ProfileBuilder) -> Result<(), Stop> {
        while !cursor.take(b'}')? {
            let (id, frame) = cursor.member()?;
            let [name, category, parent] = Value(&frame).pick(["name", "category", "parent"]);
            let id = self.frame_ids.intern(&id).0.into();
            self.frames
                .define(id, Some(profile.frame(Code { library: &category.text(), ..Code::named(&name.text()) })));
            if !parent.is_absent() {
                self.frames.set_caller(id, self.frame_ids.intern(&parent.as_id().text()).0.into());
            }
        }
        Ok(())
    }

    /// `power` of ten turns its time into nanoseconds.
    pub fn add_sample(&mut self, sample: Value, power: i64) {
        let [time, pid, tid, frame] = sample.pick(["ts", "pid", "tid", "sf"]).map(Value::as_id);
        let Some(time_ns) = time.scaled(power) else { return self.without_time += 1 };
        let make = || ThreadSamples { pid: pid.0.into(), tid: tid.0.into(), ..ThreadSamples::default() };
        let thread = self.threads.get(&[], &[&pid.text(), &tid.text()], make);
        thread.samples.push((time_ns, self.frame_ids.intern(&frame.text()).0));
    }

    pub async fn finish(mut self, threads: &mut Threads, out: &mut Recording<'_>) {
        let mut tracks = BTreeMap::new();
        let profiles = self.profiles.items.into_iter().map(|(thread, start_ns, mut profile)| {
            // V8's own times are on the monotonic clock, which need not be the trace's.
            start_ns.inspect(|&start_ns| profile.move_to(start_ns));
            (*tracks.entry(thread.track).or_insert_with(|| track_beside(thread, out.timeline)), profile)
        });
        add_to_tracks(profiles.collect(), out).await;
        for ThreadSamples { pid, tid, samples } in self.threads.items {
            let thread = match (Value(&pid), Value(&tid)) {
                (pid, tid) if pid.is_absent() => threads.get_by_tid(tid, out.timeline),
                (pid, tid) => threads.get(pid, tid, out.timeline),
            };
            let track = track_beside(thread, out.timeline);
            let mut series = cpu_series(track, Sampling::WhileRunning { period_ns: None }, out.profile);
            for samples in samples.chunks(SAMPLES_PER_STEP) {
                samples.iter().for_each(|&(time_ns, frame)| {
                    series.push(Sample::at(time_ns, self.frames.stack(frame.into(), out.profile)), &[1.0]);
                });
                out.pause(1.0).await;
            }
            out.profile.add_series(series, out.timeline);
        }
        self.saved.into_values().for_each(|series| out.profile.add_series(series, out.timeline));
        out.warnings.count(WarningKind::Skipped, "Samples with no time were skipped", self.without_time, None);
    }
}

fn track_beside(thread: Thread, timeline: &mut TimelineBuilder) -> TrackId {
    let name = timeline.track_mut(thread.track).name;
    let name = format!("{} samples", timeline.names.get(name));
    let track = timeline.add_track(thread.group, &name, TrackKind::Samples);
    let tid = timeline.track(thread.track).tid;
    (timeline.track_mut(track).beside, timeline.track_mut(track).tid) = (Some(thread.track), tid);
    track
}
