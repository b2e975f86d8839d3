//! CPU samples: V8's `Profile` and `ProfileChunk` events, and the top-level `samples` with their `stackFrames`.

use super::event::Event;
use super::threads::{Thread, Threads};
use crate::base::names::Names;
use crate::base::warnings::WarningKind;
use crate::import::Recording;
use crate::import::codec::json::{Cursor, Stop, Value};
use crate::import::common::call_tree::CallTree;
use crate::import::common::keyed::Keyed;
use crate::import::common::v8_profile::{Profile, SAMPLES_PER_STEP};
use crate::timeline::{TimelineBuilder, TrackId, TrackKind};

/// How long a sample lasts on a thread that has no other.
const LONE_SAMPLE_NS: i64 = 1_000_000;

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
    profiles: Keyed<(Thread, Profile)>,
    frame_ids: Names,
    frames: CallTree,
    threads: Keyed<ThreadSamples>,
    last_ns: Option<i64>,
    without_time: u64,
}

impl Samples {
    pub fn add_profile_event(&mut self, event: &Event, thread: Thread, id: &str, timeline: &mut TimelineBuilder) {
        let (profiled, profile) = self.profiles.get(&[thread.group.0], &[id], || (thread, Profile::default()));
        // Chunks come from the sampler's own thread.
        if event.name.text() == "Profile" {
            *profiled = thread;
            profile.start_ns = event.time_ns;
        }
        profile.add_chunk(timeline, event.args.get("data"));
        profile.start_ns = profile.start_ns.or(event.time_ns);
    }

    /// Reads `stackFrames` up to and including the closing brace.
    pub fn add_frames(&mut self, cursor: &mut Cursor, timeline: &mut TimelineBuilder) -> Result<(), Stop> {
        while !cursor.take(b'}')? {
            let (id, frame) = cursor.member()?;
            let [name, category, parent] = Value(&frame).pick(["name", "category", "parent"]);
            let id = self.frame_ids.intern(&id).0.into();
            self.frames.define(id, Some(timeline.label(&name.text(), &category.text())));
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
        self.last_ns = self.last_ns.max(Some(time_ns));
    }

    /// Moves the samples to the timeline.
    pub async fn finish(mut self, threads: &mut Threads, out: &mut Recording<'_>) {
        for (thread, profile) in self.profiles.items.into_iter().rev() {
            profile.add_to_track(track_beside(thread, out.timeline), out).await;
        }
        for ThreadSamples { pid, tid, samples } in self.threads.items.into_iter().rev() {
            let thread = match (Value(&pid), Value(&tid)) {
                (pid, tid) if pid.is_absent() => threads.get_by_tid(tid, out.timeline),
                (pid, tid) => threads.get(pid, tid, out.timeline),
            };
            let (track, longest_ns) = (track_beside(thread, out.timeline), usual_gap_ns(&samples).saturating_mul(2));
            for samples in samples.rchunks(SAMPLES_PER_STEP) {
                samples.iter().for_each(|&(time_ns, frame)| {
                    let stack = self.frames.stack(frame.into(), out.timeline);
                    let until_ns = time_ns.saturating_add(longest_ns).min(self.last_ns.unwrap_or(time_ns));
                    out.timeline.add_sample(track, stack, time_ns, until_ns);
                });
                out.pause(1.0).await;
            }
        }
        out.warnings.count(WarningKind::Skipped, "Samples with no time were skipped", self.without_time, None);
        self.frames.report(out.warnings);
    }
}

/// The median time between samples. A much longer gap means that the thread was not running.
fn usual_gap_ns(samples: &[(i64, u32)]) -> i64 {
    let gaps =
        samples.windows(2).take(SAMPLES_PER_STEP).map(|pair| pair[1].0.saturating_sub(pair[0].0).saturating_abs());
    let mut gaps: Vec<i64> = gaps.filter(|gap| *gap > 0).collect();
    gaps.sort_unstable();
    gaps.get(gaps.len().saturating_sub(1) / 2).copied().unwrap_or(LONE_SAMPLE_NS / 2)
}

fn track_beside(thread: Thread, timeline: &mut TimelineBuilder) -> TrackId {
    let name = timeline.track_mut(thread.track).name;
    let name = format!("{} samples", timeline.names.get(name));
    let track = timeline.add_track(thread.group, &name, TrackKind::Samples);
    timeline.track_mut(track).beside = Some(thread.track);
    track
}
