//! The end of loading: pairing, merging, and one clock for all files.

use hashbrown::HashMap;

use super::asyncs::AsyncEvents;
use super::builder::{FileDraft, TimelineBuilder};
use super::draft::Draft;
use super::merge::{lay_out, merge};
use super::nest::Nester;
use super::pairs::Pairing;
use super::rounding;
use crate::base::steps::Pace;
use crate::base::warnings::{WarningKind, Warnings};
use crate::timeline::{
    Call, CallSide, Calls, Counter, Counts, Flow, Flows, Lane, TimeRange, Timeline, Track, TrackId, TrackInfo,
    TrackKind,
};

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
        let mut files = std::mem::take(&mut self.files);
        let clock = |(file, &origin_ns): (&FileDraft, &i64)| Clock {
            origin_ns,
            end_ns: file.extent().map_or(origin_ns, |extent| extent.to),
            has_rounded_lengths: file.has_rounded_lengths,
            starts_midway: file.starts_midway,
        };
        let clocks: Vec<_> = files.iter().zip(origins_ns).map(clock).collect();
        let (infos, drafts) = (std::mem::take(&mut self.tracks), std::mem::take(&mut self.drafts));
        let (mut tracks, early_count) = (Vec::with_capacity(infos.count()), infos.early.len());
        let share = 1.0 / infos.count() as f64;
        let (mut spare, mut runs) = (Nester::new(self.layout.page_edges), Vec::new());
        let drafts = drafts.early.into_iter().chain(drafts.late);
        for (index, (info, draft)) in infos.early.into_iter().chain(infos.late).zip(drafts).enumerate() {
            let file = self.group(info.group).file;
            warnings.set_file(Some(file));
            let pace = pace.part(index as f64 * share, (index + 1) as f64 * share);
            tracks.push(match draft {
                Some(draft) => {
                    self.finish_track(info, draft, clocks[file], (&mut spare, &mut runs), warnings, &pace).await
                }
                None => Track::new(info, Vec::new(), Vec::new(), 0),
            });
            if index.is_multiple_of(SMALL_TRACKS_PER_PAUSE) {
                pace.pause(1.0).await;
            }
        }
        let (pace, late_count) = (&pace.part(1.0, 1.0), tracks.len() - early_count);
        for (file, draft) in files.iter_mut().enumerate() {
            warnings.set_file(Some(file));
            let bad_time = "Events with an impossible time or a negative length were skipped";
            warnings.count(WarningKind::Skipped, bad_time, draft.bad_times, None);
            self.add_async_tracks(std::mem::take(&mut draft.asyncs), clocks[file], &mut tracks, warnings, pace).await;
        }
        warnings.set_file(None);
        tracks[early_count..].rotate_left(late_count);
        let first_late_track = (tracks.len() - late_count) as u32;
        for track in &mut tracks {
            track.info.beside = track.beside.map(|beside| beside.settled(first_late_track));
            let origin_ns = clocks[self.group(track.group).file].origin_ns;
            track.states.iter_mut().for_each(|states| states.settle(origin_ns, first_late_track));
        }
        let (mut flows, mut calls) = (Vec::new(), Vec::new());
        for (draft, clock) in files.into_iter().zip(&clocks) {
            join_tracks(draft, clock.origin_ns, first_late_track, &mut tracks, &mut flows, &mut calls);
            pace.pause(1.0).await;
        }
        self.place_logs(&tracks, &clocks, first_late_track);
        self.logs.sort(pace).await;
        let counts = Counts { flows: flows.len() as u64, ..count_events(&tracks) };
        let duration_ns = clocks.iter().map(|clock| clock.end_ns - clock.origin_ns).max().unwrap_or(0);
        let Self { names, labels, args, groups, layout, logs, .. } = self;
        Timeline {
            names,
            labels,
            args,
            flows: Flows::new(flows),
            calls: Calls::new(calls),
            logs,
            tracks,
            first_late_track,
            groups,
            counts,
            duration_ns,
            layout,
            known_totals: Default::default(),
        }
    }

    /// Puts each line on the trace's clock, and with its thread if that is shown.
    #[inline(never)]
    fn place_logs(&mut self, tracks: &[Track], clocks: &[Clock], first_late_track: u32) {
        let mut track_by_tid = HashMap::<(u64, u64), u32>::new();
        for (track, id) in tracks.iter().zip(0..).filter(|_| !self.logs.lines.is_empty()) {
            if let Some(tid) = track.tid.filter(|_| track.kind == TrackKind::Thread && !track.is_empty()) {
                track_by_tid.entry((self.group(track.group).file as u64, tid as u64)).or_insert(id);
            }
        }
        for line in &mut self.logs.lines {
            line.time_ns -= clocks[line.file as usize].origin_ns;
            let of_thread = || track_by_tid.get(&(line.file.into(), line.tid? as u64)).copied().map(TrackId);
            line.track = line.track.map(|track| track.settled(first_late_track)).or_else(of_thread);
        }
    }

    /// `spare` and `runs` are empty, and only save allocations.
    async fn finish_track(
        &mut self,
        info: TrackInfo,
        mut draft: Box<Draft>,
        clock: Clock,
        (spare, runs): (&mut Nester, &mut Vec<Vec<Lane>>),
        warnings: &mut Warnings,
        pace: &Pace,
    ) -> Track {
        let layout = self.layout;
        if let Some(pairs) = draft.pairs {
            let (paired, unmatched) = pairs.finish(clock.end_ns, &mut self.pairing(), &pace.part(0.0, 0.0)).await;
            clock.warn_of_unmatched(unmatched, warnings);
            paired.finish(layout, spare, runs);
        }
        draft.endless.iter().for_each(|span| draft.slices.add(span.unfinished(clock.end_ns), layout));
        draft.slices.finish(layout, spare, runs);
        draft.closed.finish(layout, spare, runs);
        let mut slices = merge(runs, layout, pace).await;
        if info.flat {
            slices = lay_out(slices, Nester::flat(layout.page_edges), &[], &pace.part(1.0, 1.0)).await;
        } else if clock.has_rounded_lengths {
            slices = rounding::mend(slices, layout, &pace.part(1.0, 1.0)).await;
        }
        draft.instants.finish(layout, spare, runs);
        let instants = merge(runs, layout, &pace.part(1.0, 1.0)).await;
        let mut track = Track::new(info, instants, slices, clock.origin_ns);
        track.states = draft.states;
        if !draft.counter_values.is_empty() {
            let pace = pace.part(1.0, 1.0);
            track.counter =
                Some(Counter::new(draft.counter_unit, draft.counter_values, clock.origin_ns, &pace).await.into());
        }
        track
    }

    async fn add_async_tracks(
        &mut self,
        events: AsyncEvents,
        clock: Clock,
        tracks: &mut Vec<Track>,
        warnings: &mut Warnings,
        pace: &Pace,
    ) {
        let (operations, unmatched) = events.pair(clock.end_ns, &mut self.pairing(), pace).await;
        clock.warn_of_unmatched(unmatched, warnings);
        operations.lay_out(&self.names, self.layout, clock.origin_ns, tracks, pace).await;
    }

    fn pairing(&mut self) -> Pairing<'_> {
        Pairing { labels: &self.labels, args: &mut self.args, layout: self.layout }
    }
}

/// Adds what lies between a file's finished tracks: lanes that move, arrows and calls.
#[inline(never)]
fn join_tracks(
    draft: FileDraft,
    origin_ns: i64,
    first_late_track: u32,
    tracks: &mut [Track],
    flows: &mut Vec<Flow>,
    calls: &mut Vec<Call>,
) {
    for &(lane, track) in &draft.lanes {
        let lane = &mut tracks[lane.index()];
        let slices = lane.lanes.split_off(usize::from(lane.has_instants));
        tracks[track.settled(first_late_track).index()].take_lanes(slices);
    }
    draft.flows.connect(tracks, &HashMap::from_iter(draft.lanes), origin_ns, first_late_track, flows);
    let settled = |side: CallSide| CallSide {
        thread: side.thread.settled(first_late_track),
        track: side.track.settled(first_late_track),
        time: TimeRange { from: side.time.from - origin_ns, to: side.time.to - origin_ns },
    };
    calls.extend(draft.calls.iter().map(|call| Call { caller: settled(call.caller), server: settled(call.server) }));
}

#[inline(never)]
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
