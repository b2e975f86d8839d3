//! Sampled call stacks, from Linux perf and from Chromium's own profiler.

use super::context::Context;
use super::index::{Index, find_or_add};
use super::processes::ThreadId;
use super::schema::builtin_clock::MONOTONIC;
use super::schema::streaming_profile_packet::{CALLSTACK_IID, TIMESTAMP_DELTA_US};
use super::sequence::Sequence;
use super::stacks;
use super::tracks::{Owner, Tracks};
use crate::base::warnings::WarningKind;
use crate::import::Recording;
use crate::import::codec::protobuf::{Field, pick};
use crate::profile::{Sample, Sampling, Series, Unit};

#[derive(Clone, Copy)]
enum Sampler {
    /// It samples a thread while that runs. The period is unknown if it counts something other than time.
    Perf { period_ns: Option<i64> },
    /// It samples sleeping threads too, but pauses now and then.
    Chromium,
}

#[derive(Default)]
pub struct Samples {
    series: Vec<(Sampler, Series)>,
    /// By track and sampler.
    index: Index,
}

impl Samples {
    pub fn read_perf(&mut self, sample: Field, sequence: &Sequence, context: &mut Context) -> Option<()> {
        pick! { sample => pid = 2, tid = 3, callstack_iid = 4, kernel_records_lost = 17, producer_event = 19 }
        if kernel_records_lost.is_present() || producer_event.is_present() {
            let cause = "The kernel lost CPU samples";
            context.warnings.count(WarningKind::LostEvents, cause, kernel_records_lost.value, context.offset);
            return None;
        }
        if !callstack_iid.is_present() {
            context.unread.stackless_samples += 1;
            return None;
        }
        let (time_ns, thread) =
            (context.time_ns()?, context.processes.by_ids(pid.int32(), tid.int32(), context.timeline));
        let sampler = Sampler::Perf { period_ns: sequence.sample_period_ns };
        self.add(thread, callstack_iid.value, time_ns, sampler, sequence, context);
        Some(())
    }

    pub fn read_streaming(
        &mut self,
        profile: Field,
        sequence: &mut Sequence,
        tracks: &Tracks,
        context: &mut Context,
    ) -> Option<()> {
        let Some(Owner::Thread(thread)) = sequence.home.and_then(|home| tracks.owner(home)) else {
            context.skip("CPU samples of an unknown thread were skipped");
            return None;
        };
        let mut since_packet_ns = 0i64;
        for (callstack, delta_us) in profile.varints(CALLSTACK_IID).zip(profile.varints(TIMESTAMP_DELTA_US)) {
            let delta_ns = (delta_us as i64).saturating_mul(1000);
            since_packet_ns = since_packet_ns.saturating_add(delta_ns);
            let time_ns = match sequence.advance_us(delta_us as i64) {
                Some(time_us) => context.clocks.trace_time(Some(MONOTONIC), time_us.saturating_mul(1000)),
                None => context.time_ns()?.saturating_add(since_packet_ns),
            };
            self.add(thread, callstack, time_ns, Sampler::Chromium, sequence, context);
        }
        Some(())
    }

    fn add(
        &mut self,
        thread: ThreadId,
        callstack: u64,
        time_ns: i64,
        sampler: Sampler,
        sequence: &Sequence,
        context: &mut Context,
    ) {
        let Some(stack) = stacks::stack(callstack, sequence, context.profile) else {
            return context.skip("CPU samples whose call stack is missing were skipped");
        };
        let track = context.processes.samples_track(thread, context.timeline);
        let (kind, period_ns) = match sampler {
            Sampler::Perf { period_ns } => (period_ns.unwrap_or(0) as u64, period_ns),
            Sampler::Chromium => (u64::MAX, None),
        };
        let index = find_or_add(&mut self.index, (track.0.into(), kind), &mut self.series, || {
            let mut series = Series::default();
            (series.track, series.sampling) = (Some(track), Some(Sampling::WhileRunning { period_ns }));
            (sampler, series)
        });
        let weights = [1.0, period_ns.unwrap_or(0) as f64];
        self.series[index].1.push(Sample::at(time_ns, stack), &weights[..1 + usize::from(period_ns.is_some())]);
    }

    pub fn count(&self) -> usize {
        self.series.iter().map(|(_, series)| series.len()).sum()
    }

    pub fn finish(self, out: &mut Recording) {
        for (sampler, mut series) in self.series {
            let mut cpu = None;
            match sampler {
                Sampler::Perf { period_ns } => cpu = period_ns.map(|_| out.profile.measure("cpu", Unit::Nanoseconds)),
                Sampler::Chromium => series.duration_measure = Some(out.profile.measure("wall", Unit::Nanoseconds)),
            }
            series.measures = [out.profile.measure("samples", Unit::Count)].into_iter().chain(cpu).collect();
            out.profile.add_series(series, out.timeline);
        }
    }
}
