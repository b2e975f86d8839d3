//! The end of loading: pairing, merging, and one clock for all files.

use hashbrown::HashMap;

use super::builder::{FileDraft, TimelineBuilder};
use super::draft::Draft;
use super::nest::Nester;
use super::pairs::Pairing;
use super::rounding;
use super::runs::{self, Parent, Runs};
use crate::base::sort;
use crate::base::steps::Pace;
use crate::base::warnings::{WarningKind, Warnings};
use crate::timeline::{Counter, Counts, Flow, Flows, Lane, Timeline, Track, TrackInfo, TrackKind};

const SMALL_TRACKS_PER_PAUSE: usize = 256;

/// A file's place on the trace's clock, and how it keeps time.
#[derive(Clone, Copy)]
struct Clock {
    origin_ns: i64,
    /// On the file's clock.
    end_ns: i64,
    has_rounded_lengths: bool,
    starts_midway: bool,
}

impl Clock {
    fn warn_of_unmatched(self, ends: u64, warnings: &mut Warnings) {
        if !self.starts_midway {
            warnings.count(WarningKind::UnmatchedEnd, "End events with no begin were skipped", ends, None);
        }
    }
}

impl TimelineBuilder {
    /// `origins_ns` has, for each file, the time on its clock at which the trace starts; none of its events is earlier.
    pub async fn finish(mut self, origins_ns: &[i64], warnings: &mut Warnings, pace: &Pace) -> Timeline {
        let files = std::mem::take(&mut self.files);
        let clock = |(file, &origin_ns): (&FileDraft, &i64)| Clock {
            origin_ns,
            end_ns: file.extent.map_or(origin_ns, |extent| extent.to),
            has_rounded_lengths: file.has_rounded_lengths,
            starts_midway: file.starts_midway,
        };
        let clocks: Vec<_> = files.iter().zip(origins_ns).map(clock).collect();
        let (mut tracks, share) = (Vec::with_capacity(self.tracks.len()), 1.0 / self.tracks.len() as f64);
        for (index, info) in std::mem::take(&mut self.tracks).into_iter().enumerate() {
            let file = self.group(info.group).file;
            warnings.set_file(Some(file));
            let pace = pace.part(index as f64 * share, (index + 1) as f64 * share);
            tracks.push(match self.drafts[index].take() {
                Some(draft) => self.finish_track(info, *draft, clocks[file], warnings, &pace).await,
                None => Track::new(info, Vec::new(), Vec::new(), 0),
            });
            if index.is_multiple_of(SMALL_TRACKS_PER_PAUSE) {
                pace.pause(1.0).await;
            }
        }
        let mut flows = Vec::new();
        for (file, draft) in files.into_iter().enumerate() {
            warnings.set_file(Some(file));
            self.finish_file(draft, clocks[file], &mut tracks, &mut flows, warnings, &pace.part(1.0, 1.0)).await;
        }
        warnings.set_file(None);
        let counts = Counts { flows: flows.len() as u64, ..count_events(&tracks) };
        let duration_ns = clocks.iter().map(|clock| clock.end_ns - clock.origin_ns).max().unwrap_or(0);
        let (Self { names, labels, args, groups, layout, .. }, flows) = (self, Flows::new(flows));
        Timeline {
            names,
            labels,
            args,
            flows,
            tracks,
            groups,
            counts,
            duration_ns,
            layout,
            known_totals: Default::default(),
        }
    }

    async fn finish_track(
        &mut self,
        info: TrackInfo,
        mut draft: Draft,
        clock: Clock,
        warnings: &mut Warnings,
        pace: &Pace,
    ) -> Track {
        let layout = self.layout;
        let mut sorted = Vec::new();
        if let Some(pairs) = draft.pairs {
            let (paired, unmatched) = pairs.finish(clock.end_ns, &mut self.pairing(), &pace.part(0.0, 0.0)).await;
            clock.warn_of_unmatched(unmatched, warnings);
            sorted.extend(paired.finish(layout));
        }
        draft.endless.iter().for_each(|span| draft.slices.add(span.unfinished(clock.end_ns), layout));
        sorted.extend(draft.slices.finish(layout));
        sorted.extend(draft.closed.finish(layout));
        let mut slices = runs::merge(sorted, layout, pace).await;
        if info.flat {
            slices = runs::lay_out(slices, Nester::flat(layout.page_edges), |_, span| span, &pace.part(1.0, 1.0)).await;
        } else if clock.has_rounded_lengths {
            slices = rounding::mend(slices, layout, &pace.part(1.0, 1.0)).await;
        }
        let instants = runs::merge(draft.instants.finish(layout), layout, &pace.part(1.0, 1.0)).await;
        let mut track = Track::new(info, instants, slices, clock.origin_ns);
        if !draft.counter_values.is_empty() {
            let pace = pace.part(1.0, 1.0);
            track.counter =
                Some(Counter::new(draft.counter_unit, draft.counter_values, clock.origin_ns, &pace).await.into());
        }
        track
    }

    async fn finish_file(
        &mut self,
        draft: FileDraft,
        clock: Clock,
        tracks: &mut Vec<Track>,
        flows: &mut Vec<Flow>,
        warnings: &mut Warnings,
        pace: &Pace,
    ) {
        let bad_time = "Events with an impossible time or a negative length were skipped";
        warnings.count(WarningKind::Skipped, bad_time, draft.bad_times, None);

        let (mut asyncs, unmatched) = draft.asyncs.pair(clock.end_ns, &mut self.pairing(), pace).await;
        clock.warn_of_unmatched(unmatched, warnings);
        sort::by(&mut asyncs, |a, b| self.names.get(a.name).cmp(self.names.get(b.name)));
        tracks.reserve_exact(asyncs.len());
        for operations in asyncs {
            let mut instants = Runs::new(Parent::FirstAdded);
            operations.instants.iter().for_each(|span| instants.add(*span, self.layout));
            let instants = runs::merge(instants.finish(self.layout), self.layout, pace).await;
            let info = TrackInfo::new(operations.group, operations.name, TrackKind::Async);
            tracks.push(Track::new(info, instants, operations.lanes(self.layout, pace).await, clock.origin_ns));
        }
        pace.pause(1.0).await;

        for &(lane, track) in &draft.lanes {
            let lane = &mut tracks[lane.index()];
            let slices = lane.lanes.split_off(usize::from(lane.has_instants));
            tracks[track.index()].take_lanes(slices);
        }
        draft.flows.connect(tracks, &HashMap::from_iter(draft.lanes), clock.origin_ns, flows);
    }

    fn pairing(&mut self) -> Pairing<'_> {
        Pairing { labels: &self.labels, args: &mut self.args, layout: self.layout }
    }
}

fn count_events(tracks: &[Track]) -> Counts {
    let mut counts = Counts::default();
    for track in tracks {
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
    counts
}
