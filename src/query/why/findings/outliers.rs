//! Slices that took far longer than the others of their name on their pool of threads, found in one pass.

use super::chance::{Chance, SlowSort};
use super::slow::QUICK_TASK_NS;
use super::{Field, Steady};
use crate::base::memory;
use crate::base::sort;
use crate::query::prelude::*;
use crate::query::why::explain::ran_for;
use crate::query::why::frames::{FrameList, REFRESH_NS};
use crate::query::why::keys::{Key, Keys};
use crate::query::why::occurrence::Occurrence;
use crate::query::why::peers::Peer;
use crate::query::why::place::{self, length, reference};
use crate::query::why::spread::{LEAST_EXCESS_NS, LEAST_REPEATS, NOTICED_NS};
use crate::query::why::threads::role;
use crate::query::why::waiting;
use crate::timeline::analysis::{LaneId, Listed, SliceSet};
use crate::timeline::{PageTask, SliceRef, TimeRange, TrackId, TrackKind};

/// Of each name. Quartiles of so many, chosen by chance, are good enough to draw a fence.
const KEPT_LENGTHS: usize = 255;

/// With more slices that are long enough to be outliers, only the longer ones are kept.
const MAX_LONG_SLICES: usize = 1 << 18;

/// A slice this many times the usual length is other work under the same name, as the tasks of a loop are. It counts
/// only if it could cost a frame, or took one part in so many of the recording.
const OTHER_SORT: i64 = 50;
const LARGE_PART: i64 = 20;

/// The slices of one name on one pool of threads.
pub struct Kind {
    pub key: Key,
    pub tracks: Vec<TrackId>,
    /// All of them, or [`KEPT_LENGTHS`].
    pub some: Vec<Peer>,
    pub is_whole: bool,
    pub fence_ns: i64,
    /// Each with its excess.
    pub outliers: Vec<(Listed, i64)>,
}

#[derive(Default)]
struct Lengths {
    count: u32,
    some: Vec<Peer>,
    /// Those that never end. One after which its thread begins another has only lost its end, and is not here.
    hanging: Vec<SliceRef>,
}

/// The kinds that have outliers.
pub async fn find(field: &Field<'_>, keys: &Keys, steady: &mut Steady, pace: &Pace) -> Result<Vec<Kind>> {
    let timeline = &field.trace.timeline;
    let frames = match field.studied {
        Some(studied) => studied.frame_list(field.trace, &pace.part(0.0, 0.0)).await?,
        None => None,
    };
    let pacing = frames.as_deref().filter(|_| !field.is_system_wide);
    // A recorder that knows of frames fills its async tracks with their stages and with lifetimes.
    let has_frames = frames.is_some();
    let is_work = |kind| kind == TrackKind::Thread || kind == TrackKind::Async && !has_frames && !field.is_system_wide;
    let tracks = timeline
        .tracks()
        .filter(|(_, track)| is_work(track.kind) && !track.repeats && !track.flat && field.has_group(track.group));
    let mut tracks: Vec<_> = tracks.map(|(id, it)| ((it.group, it.kind as u8, role(timeline, it)), id)).collect();
    sort::by(&mut tracks, |a, b| a.0.cmp(&b.0));

    memory::need(keys.count() as u64 * size_of::<(u32, Key, Lengths, [Peer; 4])>() as u64)?;
    let (mut places, mut kinds, mut done) = (vec![0; keys.count()], Vec::new(), 0);
    for pool in tracks.chunk_by(|a, b| a.0 == b.0) {
        let pace = pace.part(done as f64 / tracks.len() as f64, (done + pool.len()) as f64 / tracks.len() as f64);
        done += pool.len();
        let pool: Vec<_> = pool.iter().map(|track| track.1).collect();
        let mut survey =
            Survey { keys, places: &mut places, names: Vec::new(), long: Vec::new(), least_ns: LEAST_EXCESS_NS };
        let slices = SliceSet::new(timeline, TimeRange::ALL, pool.clone());
        slices.scan(&pace, &mut |lane, task| survey.add(lane, task)).await;
        steady.has_compared |= survey.names.iter().any(|(_, lengths)| lengths.count as usize >= LEAST_REPEATS);
        kinds.extend(survey.finish(field, &pool, pacing, steady));
    }
    Ok(kinds)
}

struct Survey<'a> {
    keys: &'a Keys,
    /// By key: zero, or one more than its index in `names`.
    places: &'a mut [u32],
    names: Vec<(Key, Lengths)>,
    /// Those of at least `least_ns`, lane by lane, parents first.
    long: Vec<Listed>,
    least_ns: i64,
}

impl Survey<'_> {
    fn add(&mut self, lane: LaneId, task: &PageTask) {
        task.for_each_noting(
            |_| (),
            |slice, _, _| {
                let key = self.keys.of_slice(slice.label, false);
                let place = &mut self.places[key as usize];
                if *place == 0 {
                    self.names.push((key, Lengths::default()));
                    *place = self.names.len() as u32;
                }
                let lengths = &mut self.names[*place as usize - 1].1;
                if slice.duration_ns() >= self.least_ns {
                    self.long.push(Listed { lane, slice: *slice });
                }
                lengths.hanging.pop_if(|open| open.track == lane.track);
                if slice.unfinished {
                    return lengths.hanging.push(reference(lane, slice));
                }
                lengths.count = lengths.count.saturating_add(1);
                if lengths.some.len() < KEPT_LENGTHS {
                    lengths.some.push(Peer::of(lane, slice));
                } else if let Some(kept) = lengths.some.get_mut(below(lengths.count)) {
                    *kept = Peer::of(lane, slice);
                }
            },
        );
        while self.long.len() > MAX_LONG_SLICES {
            self.least_ns *= 2;
            self.long.retain(|long| long.slice.duration_ns() >= self.least_ns);
        }
    }

    fn finish(
        mut self,
        field: &Field,
        tracks: &[TrackId],
        frames: Option<&FrameList>,
        steady: &mut Steady,
    ) -> Vec<Kind> {
        // Before its first frame a program loads, and does most things for the first time.
        let from_ns = frames.and_then(|list| list.frames.first()).map_or(i64::MIN, |first| first.start_ns);
        // Where late frames are known, what made none late matters only if it is a long task.
        let period_ns = frames.map_or(0, |list| if list.is_judged { QUICK_TASK_NS } else { list.period_ns });
        let index_of = |long: &Listed| self.places[self.keys.of_slice(long.slice.label, false) as usize] as usize - 1;
        let mut longest = vec![Vec::new(); self.names.len()];
        for long in self.long.iter().filter(|long| !long.slice.unfinished) {
            longest[index_of(long)].push(long.slice.duration_ns());
        }
        // By index in `names`: once known, what chance gives it and whether it reads like a wait; and its outliers.
        let mut judged = vec![(None, Vec::new()); self.names.len()];
        // The slow slices around the one at hand, each with its excess.
        let mut around: Vec<(Listed, i64)> = Vec::new();
        for &long in self.long.iter().filter(|long| long.slice.end_ns > from_ns && long.slice.duration_ns() > period_ns)
        {
            let index = index_of(&long);
            let ((key, lengths), (chance, outliers)) = (&self.names[index], &mut judged[index]);
            // Async work is often given up without a word.
            let is_on_thread = place::track(&field.trace.timeline, long.lane.track).kind == TrackKind::Thread;
            if long.slice.unfinished && !(is_on_thread && lengths.hanging.contains(&reference(long.lane, &long.slice)))
            {
                continue;
            }
            let known: &Option<(Chance, bool)> = chance.get_or_insert_with(|| {
                let (timeline, name) = (&field.trace.timeline, self.keys.name(field.trace, *key));
                let category = timeline.names.get(timeline.labels.get(long.slice.label).category);
                let chance = Chance::of(&lengths.some, &mut longest[index], lengths.count as usize);
                let mut chance = chance.filter(|_| !waiting::is_lifetime(&name, category))?;
                let is_wait = waiting::is_wait(&name);
                chance.slow_sort =
                    chance.slow_sort.filter(|_| !is_wait).inspect(|sort| note_sorts(steady, &name, sort));
                Some((chance, is_wait))
            });
            let Some((Chance { spread, slow_sort }, is_wait)) = *known else { continue };
            around.retain(|(outer, _)| outer.lane == long.lane && long.slice.start_ns < outer.slice.end_ns);
            if long.slice.duration_ns() <= spread.fence_ns {
                // What makes a slice one of the slow sort is as common as that, however rare among those of its name.
                let sort = slow_sort.filter(|sort| long.slice.duration_ns() > sort.above_ns);
                around.extend(sort.map(|sort| (long, long.slice.duration_ns() - sort.quick_ns)));
                continue;
            }
            let excess_ns = long.slice.duration_ns() - spread.median_ns;
            let is_of_another_sort = spread.median_ns < excess_ns / OTHER_SORT;
            if is_of_another_sort && excess_ns < REFRESH_NS.min(length(field.extent) / LARGE_PART)
                || is_wait && !ran_for(field.trace, &Occurrence::new(field.trace, long.into()), excess_ns)
            {
                continue;
            }
            // An outlier that made its ancestor one is that one's cause, and no finding of its own.
            if around.iter().all(|&(_, outer_ns)| outer_ns < excess_ns / 2) {
                outliers.push((long, excess_ns));
                around.push((long, excess_ns));
            }
        }
        self.names.iter().for_each(|(key, _)| self.places[*key as usize] = 0);
        let named = self.names.drain(..).zip(judged).filter(|(_, (_, outliers))| !outliers.is_empty());
        let kinds = named.filter_map(|((key, Lengths { count, some, .. }), (chance, outliers))| {
            let (is_whole, fence_ns) = (count as usize == some.len(), chance??.0.spread.fence_ns);
            Some(Kind { key, tracks: tracks.to_vec(), is_whole, fence_ns, some, outliers })
        });
        kinds.collect()
    }
}

fn note_sorts(steady: &mut Steady, name: &str, sort: &SlowSort) {
    let is_slowest = steady.sorts.as_ref().is_none_or(|(_, known)| sort.slow_ns > known.slow_ns);
    if is_slowest && sort.slow_ns - sort.quick_ns >= NOTICED_NS {
        steady.sorts = Some((name.to_owned(), *sort));
    }
}

/// A number below `count` that looks like chance, and is the same in every run.
#[inline]
fn below(count: u32) -> usize {
    let mixed = u64::from(count).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 32;
    ((mixed * u64::from(count)) >> 32) as usize
}
