//! The frames of a track with the verdict on each, and which process and frames are under study.

use std::rc::Rc;

use super::keys::Keys;
use super::peers::{self, Peer};
use super::place::{self, length, time_of};
use super::spread::Spread;
use crate::base::names::NameId;
use crate::base::{memory, sort};
use crate::query::prelude::*;
use crate::study::{EpisodeKind, Fault, Jank};
use crate::timeline::analysis::SliceSet;
use crate::timeline::{LabelId, PageTask, TimeRange, TrackGroupId, TrackId, TrackKind};
use crate::trace::Trace;

/// Of a display at 60 Hz.
pub const REFRESH_NS: i64 = 16_666_667;

/// A little over that of 30 Hz.
const SLOWEST_PERIOD_NS: i64 = 35_000_000;

/// What a recording was made for.
#[derive(Clone, Copy)]
pub struct Studied {
    pub process: TrackGroupId,
    pub main_thread: Option<TrackId>,
    /// Its own, unless only another process has janky frames.
    pub frames: Option<TrackId>,
    /// Where the frames are those slices of a thread that have this name.
    pub frame_name: Option<NameId>,
}

impl Studied {
    /// As its importer says, or else the process with most frames. Without `file`, of the first that has one.
    pub fn of(trace: &Trace, file: Option<usize>) -> Option<Self> {
        let timeline = &trace.timeline;
        let is_chosen = |group| file.is_none_or(|file| timeline.group(group).file == file);
        let frame_tracks = || {
            let has_frames = |id| place::slice_lanes(timeline, id).next().is_some();
            timeline.tracks().filter(move |(id, track)| track.kind == TrackKind::Frames && has_frames(*id))
        };
        let subject = trace.study.subjects.iter().find(|subject| is_chosen(subject.process));
        let process = subject.map(|subject| subject.process).or_else(|| {
            let count = |id| place::slice_lanes(timeline, id).map(|(_, lane)| i64::from(lane.count())).sum::<i64>();
            let tracks = frame_tracks().filter(|(_, track)| is_chosen(track.group));
            Some(tracks.min_by_key(|(id, track)| (timeline.group(track.group).file, -count(*id)))?.1.group)
        })?;
        let own = frame_tracks().filter(|(_, track)| track.group == process);
        let frames = own.min_by_key(|(_, track)| track.order).map(|(id, _)| id);
        // The frame that a user saw stutter matters more than whose it was.
        let in_file = |id| place::file_of(timeline, id) == timeline.group(process).file;
        let janky = trace.study.episodes.iter().filter(|episode| episode.is_own_jank() && in_file(episode.track));
        let frames = janky.max_by_key(|it| (Some(it.track) == frames, length(it.time))).map(|it| it.track).or(frames);
        let mut loops = trace.study.frame_loops.iter();
        let named = loops.find(|(thread, _)| frames.is_none() && place::track(timeline, *thread).group == process);
        Some(Self {
            process,
            main_thread: subject.and_then(|subject| subject.main_thread),
            frames: frames.or(named.map(|named| named.0)),
            frame_name: named.map(|named| named.1),
        })
    }

    pub async fn frame_list(&self, trace: &OpenTrace, pace: &Pace) -> Result<Option<Rc<FrameList>>> {
        let Some(track) = self.frames else { return Ok(None) };
        FrameList::of(trace, track, self.frame_name, pace).await.map(Some)
    }
}

#[derive(Clone, Copy)]
pub struct JudgedFrame {
    pub peer: Peer,
    pub start_ns: i64,
    pub unfinished: bool,
    pub jank: Option<Jank>,
    pub is_slow: bool,
}

impl JudgedFrame {
    /// Greater is worse: the program's own jank comes first, and then length decides.
    pub fn badness(&self) -> (bool, i64) {
        (self.jank.is_some_and(|jank| jank.fault == Fault::Own), self.peer.duration_ns)
    }
}

pub struct FrameList {
    /// Those that were shown.
    pub frames: Vec<JudgedFrame>,
    pub dropped: u64,
    pub typical_ns: i64,
    /// From one frame's start to the next, as a rule. Work that takes no longer delays nothing.
    pub period_ns: i64,
    /// A longer one is slow, unless the recorder calls any janky.
    pub fence_ns: i64,
    /// The recorder says of each whether it was late.
    pub is_judged: bool,
}

impl FrameList {
    /// All slices of a track of frames. Of another track, the outermost slices, or the outermost with `name`.
    pub async fn of(trace: &OpenTrace, track: TrackId, name: Option<NameId>, pace: &Pace) -> Result<Rc<Self>> {
        trace.cache.get((track, name), Self::new(trace, track, name, pace)).await
    }

    async fn new(trace: &OpenTrace, id: TrackId, name: Option<NameId>, pace: &Pace) -> Result<Self> {
        let timeline = &trace.timeline;
        let are_all_frames = place::track(timeline, id).kind == TrackKind::Frames;
        // `doFrame 17` stands for its whole series.
        let keys = match name {
            Some(_) => Some(Keys::of(trace, &pace.part(0.0, 0.5)).await?),
            None => None,
        };
        let key_of = |label| keys.as_ref().map(|keys| keys.of_slice(label, false));
        let label = timeline.labels.all().iter().position(|label| Some(label.name) == name);
        let wanted = label.and_then(|label| key_of(LabelId(label as u32)));

        let (mut frames, mut dropped, mut is_judged, mut room) = (Vec::new(), 0, false, Ok(()));
        let mut open_depth = None;
        let scan = &mut |lane, task: &PageTask| {
            room = std::mem::replace(&mut room, Ok(())).and(memory::need(2 * size_of_val(&frames[..]) as u64));
            task.for_each(|slice, _| {
                // A frame inside a frame would count the same time twice.
                open_depth.take_if(|depth| slice.depth <= *depth || are_all_frames);
                if open_depth.is_some() || key_of(slice.label) != wanted || room.is_err() {
                    return;
                }
                open_depth = Some(slice.depth);
                let jank = match trace.study.episode_at(id, time_of(slice)).map(|episode| episode.kind) {
                    Some(EpisodeKind::Frame { is_dropped: true, .. }) => return dropped += 1,
                    Some(EpisodeKind::Frame { jank, .. }) => (is_judged = true, jank).1,
                    _ => None,
                };
                let (peer, unfinished) = (Peer::of(lane, slice), slice.unfinished);
                frames.push(JudgedFrame { peer, start_ns: slice.start_ns, unfinished, jank, is_slow: jank.is_some() });
            });
        };
        SliceSet::new(timeline, TimeRange::ALL, vec![id]).scan(pace, scan).await;
        room?;

        let mut starts: Vec<_> = frames.iter().map(|frame| frame.start_ns).collect();
        sort::by_numbers(&mut starts, |&ns| (ns, 0));
        let mut gaps: Vec<_> = starts.windows(2).map(|pair| pair[1] - pair[0]).collect();
        // A program that draws only now and then has no more time than one at 60 Hz.
        let period_ns = Some(peers::median(&mut gaps, 0)).filter(|&ns| ns <= SLOWEST_PERIOD_NS).unwrap_or(REFRESH_NS);
        let mut lengths: Vec<_> =
            frames.iter().filter(|frame| !frame.unfinished).map(|frame| frame.peer.duration_ns).collect();
        let (count, mut fence_ns) = (lengths.len(), i64::MAX);
        if let Some(spread) = Spread::of(&mut lengths, count).filter(|_| frames.iter().all(|it| it.jank.is_none())) {
            // A recorder that could have called it janky did not, so it takes a missed refresh.
            fence_ns = spread.fence_ns.max(if is_judged { REFRESH_NS } else { period_ns });
            frames.iter_mut().for_each(|frame| frame.is_slow = frame.peer.duration_ns > fence_ns);
        }
        Ok(Self { frames, dropped, period_ns, fence_ns, is_judged, typical_ns: peers::median(&mut lengths, 0) })
    }

    pub fn finished(&self) -> impl Iterator<Item = &JudgedFrame> {
        self.frames.iter().filter(|frame| !frame.unfinished)
    }

    /// The first of the worst that have ended.
    pub fn worst(&self) -> Option<&JudgedFrame> {
        self.finished().min_by_key(|frame| std::cmp::Reverse(frame.badness()))
    }
}
