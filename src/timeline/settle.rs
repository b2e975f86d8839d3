//! The end of loading: pairing, merging, and one clock for all files.

use super::builder::{FileDraft, Loading};
use super::pairs::Pairing;
use super::runs::{self, Parent, Runs};
use super::samples::{FlameChart, Sample};
use super::track::Draft;
use super::{Lane, TimeRange, Timeline, Track, TrackKind};
use crate::sort;
use crate::steps::Pace;
use crate::warnings::{WarningKind, Warnings};

/// What a packed slice takes, summaries included, with room to spare.
const SLICE_BYTES: u64 = 12;

const SMALL_TRACKS_PER_PAUSE: usize = 256;

const UNMATCHED_END: &str = "End events with no begin were skipped";

/// A file's place on the trace's clock.
#[derive(Clone, Copy)]
struct Clock {
    origin_ns: i64,
    /// On the file's clock.
    end_ns: i64,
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

        let mut spare_slices = spare_bytes / SLICE_BYTES;
        let share = 1.0 / self.tracks.len() as f64;
        for index in 0..self.tracks.len() {
            let Some(draft) = self.tracks[index].draft.take() else { continue };
            let file = self.group(self.tracks[index].group).file;
            warnings.set_file(Some(file));
            let pace = pace.part(index as f64 * share, (index + 1) as f64 * share);
            self.settle_track(index, *draft, clocks[file], &mut spare_slices, warnings, &pace).await;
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
        spare_slices: &mut u64,
        warnings: &mut Warnings,
        pace: &Pace,
    ) {
        let layout = self.layout;
        let mut sorted = Vec::new();
        if let Some(pairs) = draft.pairs {
            let (paired, unmatched) = pairs.finish(clock.end_ns, &mut self.pairing());
            warnings.count(WarningKind::UnmatchedEnd, UNMATCHED_END, unmatched, None);
            sorted.extend(paired.finish(layout));
        }
        if !self.chart_samples(draft.samples, &mut draft.closed, spare_slices) {
            let cause = "The flame chart of the CPU samples outgrew the memory budget and ends early";
            warnings.note(WarningKind::MemoryLimit, cause, None);
        }
        draft.endless.iter().for_each(|span| draft.slices.add(span.unfinished(clock.end_ns), layout));
        sorted.extend(draft.slices.finish(layout));
        sorted.extend(draft.closed.finish(layout));
        let slices = runs::merge(sorted, layout, pace).await;
        let instants = runs::merge(draft.instants.finish(layout), layout, &pace.part(1.0, 1.0)).await;
        let track = &mut self.tracks[index];
        track.set_lanes(instants, slices, clock.origin_ns);
        if let Some(counter) = &mut track.counter {
            counter.settle(clock.origin_ns);
        }
    }

    /// False if it ran out of room.
    fn chart_samples(&mut self, mut samples: Vec<Sample>, slices: &mut Runs, spare_slices: &mut u64) -> bool {
        self.counts.cpu_samples += samples.len() as u64;
        sort::by_numbers(&mut samples, |sample| (sample.time_ns, 0));
        let mut chart = FlameChart::default();
        let whole = samples.into_iter().all(|sample| {
            chart.add(sample, &self.stacks, &mut |span| {
                *spare_slices = spare_slices.saturating_sub(1);
                slices.add(span, self.layout);
            });
            *spare_slices > 0
        });
        chart.finish(&self.stacks, &mut |span| slices.add(span, self.layout));
        whole
    }

    async fn settle_file(&mut self, draft: FileDraft, clock: Clock, warnings: &mut Warnings, pace: &Pace) {
        let bad_time = "Events with an impossible time or a negative length were skipped";
        warnings.count(WarningKind::Skipped, bad_time, draft.bad_times, None);

        let (mut tracks, unmatched) = draft.asyncs.pair(clock.end_ns, &mut self.pairing());
        warnings.count(WarningKind::UnmatchedEnd, UNMATCHED_END, unmatched, None);
        sort::by(&mut tracks, |a, b| self.names.get(a.name).cmp(self.names.get(b.name)));
        for operations in tracks {
            let mut instants = Runs::new(Parent::FirstAdded);
            operations.instants.iter().for_each(|span| instants.add(*span, self.layout));
            let instants = runs::merge(instants.finish(self.layout), self.layout, pace).await;
            let mut track = Track::new(operations.group, operations.name, TrackKind::Async);
            track.set_lanes(instants, operations.lanes(self.layout), clock.origin_ns);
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
