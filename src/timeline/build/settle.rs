//! The end of loading: pairing, merging, and one clock for all files.

use super::builder::{FileDraft, Loading};
use super::pairs::Pairing;
use super::runs::{self, Parent, Runs};
use super::samples::{FlameChart, Sample};
use crate::base::limits::{CHART_GRACE_FRAMES, MAX_CHART_FRAMES_PER_SAMPLE};
use crate::base::sort;
use crate::base::steps::Pace;
use crate::base::warnings::{WarningKind, Warnings};
use crate::timeline::pages::track::Draft;
use crate::timeline::{Lane, TimeRange, Timeline, Track, TrackKind};

/// Frames that a flame chart opens between two looks at its memory.
const FRAMES_PER_PAUSE: u64 = 1 << 14;

const SMALL_TRACKS_PER_PAUSE: usize = 256;

const UNMATCHED_END: &str = "End events with no begin were skipped";

/// A file's place on the trace's clock.
#[derive(Clone, Copy)]
struct Clock {
    origin_ns: i64,
    /// On the file's clock.
    end_ns: i64,
}

/// What the flame charts of all tracks may still take.
struct ChartAllowance {
    bytes: u64,
    frames: u64,
}

impl Timeline {
    /// Makes everything readable. `origins_ns` has, for each file, the time on its clock at which the trace starts;
    /// none of its events is earlier. `spare_bytes` bounds the slices made from samples.
    pub async fn settle(&mut self, origins_ns: &[i64], spare_bytes: u64, warnings: &mut Warnings, pace: &Pace) {
        let Loading { files, extents, .. } = std::mem::take(&mut self.loading);
        let clock = |(extent, &origin_ns): (&Option<TimeRange>, &i64)| Clock {
            origin_ns,
            end_ns: extent.map_or(origin_ns, |extent| extent.to),
        };
        let clocks: Vec<_> = extents.iter().zip(origins_ns).map(clock).collect();
        self.duration_ns = clocks.iter().map(|clock| clock.end_ns - clock.origin_ns).max().unwrap_or(0);

        // The tables of a chart double as they grow, and merging copies them.
        let mut allowance = ChartAllowance { bytes: spare_bytes / 4, frames: CHART_GRACE_FRAMES };
        let share = 1.0 / self.tracks.len() as f64;
        for index in 0..self.tracks.len() {
            let Some(draft) = self.tracks[index].draft.take() else { continue };
            let file = self.group(self.tracks[index].group).file;
            warnings.set_file(Some(file));
            let pace = pace.part(index as f64 * share, (index + 1) as f64 * share);
            self.settle_track(index, *draft, clocks[file], &mut allowance, warnings, &pace).await;
            if index.is_multiple_of(SMALL_TRACKS_PER_PAUSE) {
                pace.pause(1.0).await;
            }
        }
        for (file, draft) in files.into_iter().enumerate() {
            warnings.set_file(Some(file));
            self.settle_file(draft, clocks[file], warnings, &pace.part(1.0, 1.0)).await;
        }
        warnings.set_file(None);
        self.flows.index();
        self.count_events();
    }

    async fn settle_track(
        &mut self,
        index: usize,
        mut draft: Draft,
        clock: Clock,
        allowance: &mut ChartAllowance,
        warnings: &mut Warnings,
        pace: &Pace,
    ) {
        let layout = self.layout;
        let mut sorted = Vec::new();
        if let Some(pairs) = draft.pairs {
            let (paired, unmatched) = pairs.finish(clock.end_ns, &mut self.pairing(), &pace.part(0.0, 0.0)).await;
            warnings.count(WarningKind::UnmatchedEnd, UNMATCHED_END, unmatched, None);
            sorted.extend(paired.finish(layout));
        }
        if !draft.samples.is_empty() {
            self.chart_samples(draft.samples, &mut draft.closed, allowance, warnings, pace).await;
        }
        draft.endless.iter().for_each(|span| draft.slices.add(span.unfinished(clock.end_ns), layout));
        sorted.extend(draft.slices.finish(layout));
        sorted.extend(draft.closed.finish(layout));
        let slices = runs::merge(sorted, layout, pace).await;
        let instants = runs::merge(draft.instants.finish(layout), layout, &pace.part(1.0, 1.0)).await;
        let track = &mut self.tracks[index];
        track.set_lanes(instants, slices, clock.origin_ns);
        if let Some(counter) = &mut track.counter {
            counter.settle(clock.origin_ns, &pace.part(1.0, 1.0)).await;
        }
    }

    /// A sample takes a few bytes of its file however deep its stack is, so the chart can be far larger than the file.
    async fn chart_samples(
        &mut self,
        mut samples: Vec<Sample>,
        slices: &mut Runs,
        allowance: &mut ChartAllowance,
        warnings: &mut Warnings,
        pace: &Pace,
    ) {
        self.counts.cpu_samples += samples.len() as u64;
        allowance.bytes += size_of_val(&samples[..]) as u64 / 4;
        allowance.frames += MAX_CHART_FRAMES_PER_SAMPLE * samples.len() as u64;
        sort::in_steps(&mut samples, |a, b| a.time_ns.cmp(&b.time_ns), &pace.part(0.0, 0.0)).await;
        let (mut chart, mut frames_since_pause, mut is_full) = (FlameChart::default(), 0, false);
        for sample in samples {
            if is_full {
                let cause = "The flame chart of the CPU samples outgrew the memory budget and ends early";
                warnings.note(WarningKind::MemoryLimit, cause, None);
                break;
            } else if allowance.frames == 0 {
                let cause = format!(
                    "The flame chart of the CPU samples ends early: they change by over {MAX_CHART_FRAMES_PER_SAMPLE} \
                     frames each"
                );
                warnings.note(WarningKind::Skipped, &cause, None);
                break;
            }
            let frames = chart.add(sample, &self.stacks, &mut |span| slices.add(span, self.layout)) as u64;
            allowance.frames = allowance.frames.saturating_sub(frames);
            frames_since_pause += frames;
            if frames_since_pause >= FRAMES_PER_PAUSE {
                (frames_since_pause, is_full) = (0, slices.held_bytes() >= allowance.bytes);
                pace.pause(0.0).await;
            }
        }
        chart.finish(&self.stacks, &mut |span| slices.add(span, self.layout));
        allowance.bytes = allowance.bytes.saturating_sub(slices.held_bytes());
    }

    async fn settle_file(&mut self, draft: FileDraft, clock: Clock, warnings: &mut Warnings, pace: &Pace) {
        let bad_time = "Events with an impossible time or a negative length were skipped";
        warnings.count(WarningKind::Skipped, bad_time, draft.bad_times, None);

        let (mut tracks, unmatched) = draft.asyncs.pair(clock.end_ns, &mut self.pairing(), pace).await;
        warnings.count(WarningKind::UnmatchedEnd, UNMATCHED_END, unmatched, None);
        sort::by(&mut tracks, |a, b| self.names.get(a.name).cmp(self.names.get(b.name)));
        for operations in tracks {
            let mut instants = Runs::new(Parent::FirstAdded);
            operations.instants.iter().for_each(|span| instants.add(*span, self.layout));
            let instants = runs::merge(instants.finish(self.layout), self.layout, pace).await;
            let mut track = Track::new(operations.group, operations.name, TrackKind::Async);
            track.set_lanes(instants, operations.lanes(self.layout, pace).await, clock.origin_ns);
            self.tracks.push(track);
        }
        pace.pause(1.0).await;

        let without_start = draft.flows.connect(&self.tracks, clock.origin_ns, &mut self.flows);
        warnings.count(WarningKind::UnmatchedEnd, "Flow events with no start draw no arrow", without_start, None);
    }

    fn pairing(&mut self) -> Pairing<'_> {
        Pairing { labels: &self.labels, args: &mut self.args, layout: self.layout }
    }

    fn count_events(&mut self) {
        let counts = &mut self.counts;
        counts.flows = self.flows.all().len() as u64;
        for track in &self.tracks {
            let (instants, slices) = track.lanes.split_at(usize::from(track.has_instants));
            let count = |lanes: &[Lane]| lanes.iter().map(|lane| u64::from(lane.count())).sum::<u64>();
            counts.instants += count(instants);
            counts.counter_samples += track.counter().map_or(0, |counter| counter.samples.len() as u64);
            match track.kind {
                TrackKind::Thread => counts.thread_slices += count(slices),
                TrackKind::Async => counts.async_slices += count(slices),
                _ => {}
            }
        }
    }
}
