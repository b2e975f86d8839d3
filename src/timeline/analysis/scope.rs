//! A time range over some lanes, cut into tasks of a few milliseconds.

use crate::base::steps::Pace;
use crate::timeline::{Lane, PageTask, TimeRange, Timeline, TrackId};

/// About a millisecond of work. A long lane takes more, so that the totals of its tasks stay small beside it.
const PAGES_PER_TASK: usize = 16;
const PAGES_PER_LONG_LANES_TASK: usize = 64;
const LONG_LANE_PAGES: usize = 1024;

/// A task begins by rebuilding its stack, so it takes one more page for each this many depths of its lane.
const DEPTHS_PER_PAGE: usize = 1024;

/// What a lane costs even if none of it is in range, counted in slices.
const LANE_SLICES: usize = 16;

const SLICES_PER_PAUSE: usize = 1 << 14;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LaneId {
    pub track: TrackId,
    pub lane: u32,
}

#[derive(Clone)]
pub struct SliceSet<'a> {
    pub timeline: &'a Timeline,
    pub range: TimeRange,
    tracks: Vec<TrackId>,
    has_instants: bool,
}

impl<'a> SliceSet<'a> {
    /// The slices of these tracks.
    pub fn new(timeline: &'a Timeline, range: TimeRange, tracks: Vec<TrackId>) -> Self {
        Self { timeline, range, tracks, has_instants: false }
    }

    /// Their instants too.
    pub fn with_instants(self) -> Self {
        Self { has_instants: true, ..self }
    }

    /// Only those of some of its tracks.
    pub fn on_tracks(mut self, is_kept: &dyn Fn(TrackId) -> bool) -> Self {
        self.tracks.retain(|&track| is_kept(track));
        self
    }

    fn lanes(&self) -> impl Iterator<Item = LaneId> {
        let tracks = self.tracks.iter().filter_map(|&id| Some((id, self.timeline.track(id)?)));
        tracks.flat_map(|(id, track)| {
            let first = u32::from(track.has_instants && !self.has_instants);
            (first..track.lanes.len() as u32).map(move |lane| LaneId { track: id, lane })
        })
    }

    pub fn lane(&self, id: LaneId) -> &'a Lane {
        &self.timeline.tracks[id.track.index()].lanes[id.lane as usize]
    }

    fn tasks(&self, id: LaneId, range: TimeRange) -> impl Iterator<Item = PageTask<'a>> {
        let lane = self.lane(id);
        let pages = if lane.pages.len() > LONG_LANE_PAGES { PAGES_PER_LONG_LANES_TASK } else { PAGES_PER_TASK };
        lane.task(range).split(pages + lane.depths() as usize / DEPTHS_PER_PAGE)
    }

    /// Hands over every task, lane after lane and in time order, with pauses between.
    pub async fn scan(&self, pace: &Pace, run: &mut dyn FnMut(LaneId, &PageTask)) {
        self.scan_range(self.range, pace, run).await;
    }

    /// [`Self::scan`] over another range.
    pub(super) async fn scan_range(&self, range: TimeRange, pace: &Pace, run: &mut dyn FnMut(LaneId, &PageTask)) {
        let mut total = 0;
        for (index, id) in self.lanes().enumerate() {
            total += (self.lane(id).task(range).slices_to_read() + LANE_SLICES) as u64;
            if index.is_multiple_of(SLICES_PER_PAUSE) {
                pace.pause(0.0).await;
            }
        }
        let (mut done, mut paused_at) = (0, 0);
        for id in self.lanes() {
            for task in self.tasks(id, range).map(Some).chain([None]) {
                task.as_ref().inspect(|task| run(id, task));
                done += task.map_or(LANE_SLICES, |task| task.slices_to_read()) as u64;
                if done - paused_at >= SLICES_PER_PAUSE as u64 {
                    paused_at = done;
                    pace.pause(done as f64 / total as f64).await;
                }
            }
        }
    }

    /// Runs the tasks on rayon's pool. Each result is of consecutive tasks, and they are merged in order.
    #[cfg(feature = "parallel")]
    pub fn fold_parallel<T: Send>(
        &self,
        empty: impl Fn() -> T + Sync,
        run: impl Fn(&mut T, LaneId, &PageTask) + Sync,
        merge: impl Fn(T, T) -> T + Sync,
    ) -> T {
        use rayon::prelude::*;

        let tasks: Vec<_> =
            self.lanes().flat_map(|id| self.tasks(id, self.range).map(move |task| (id, task))).collect();
        // A result can be as big as the table of names, so there are only a few for each thread.
        let tasks_each = tasks.len().div_ceil(4 * rayon::current_num_threads()).max(1);
        let results = tasks.par_chunks(tasks_each).map(|tasks| {
            let mut result = empty();
            tasks.iter().for_each(|(id, task)| run(&mut result, *id, task));
            result
        });
        results.reduce_with(&merge).unwrap_or_else(&empty)
    }
}
