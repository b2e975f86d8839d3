//! Which slice a question is about, and which are its peers.

use super::frames::{FrameList, Studied};
use super::keys::Keys;
use super::occurrence::{Occurrence, Part};
use super::peers::{self, Peer};
use super::place::{self, length};
use super::threads::role;
use crate::query::prelude::*;
use crate::study::EpisodeKind;
use crate::timeline::analysis::{Listed, SliceSet};
use crate::timeline::{LabelId, Slice, TimeRange, Track, TrackId, TrackKind};

/// An interaction that takes no longer feels immediate, by the web's own measure (INP).
pub const QUICK_INTERACTION_NS: i64 = 200_000_000;

/// Where slices of one name are on tracks of several kinds, the first of these is meant.
const KINDS: [TrackKind; 6] =
    [TrackKind::Thread, TrackKind::Frames, TrackKind::Async, TrackKind::Runtime, TrackKind::Samples, TrackKind::Cpu];

fn slices_on<'a>(trace: &'a OpenTrace, is_wanted: &dyn Fn(&Track) -> bool) -> SliceSet<'a> {
    let tracks = trace.timeline.tracks().filter(|(_, track)| is_wanted(track)).map(|(id, _)| id);
    SliceSet::new(&trace.timeline, TimeRange::ALL, tracks.collect())
}

/// The longest slice of a name, and all finished slices like it in its file. One that never ends is taken only if none
/// does.
pub async fn named(
    trace: &OpenTrace,
    name: &str,
    tid: Option<i64>,
    file: Option<usize>,
    pace: &Pace,
) -> Result<(Listed, Vec<Peer>)> {
    let timeline = &trace.timeline;
    let missing = || {
        let thread = tid.map_or(String::new(), |tid| format!(" on thread {tid}"));
        Error::not_found(format!("no slice{thread} is named \"{name}\"; the whole name is needed, as `stats` lists it"))
    };
    let name = timeline.names.find(name).ok_or_else(missing)?;
    let labels = timeline.labels.all();
    let label = LabelId(labels.iter().position(|label| label.name == name).ok_or_else(missing)? as u32);
    let keys = Keys::of(trace, &pace.part(0.0, 0.5)).await?;
    for (kind, repeats) in KINDS.map(|kind| (kind, false)).into_iter().chain([(TrackKind::Thread, true)]) {
        let slices = slices_on(trace, &|track| {
            let is_chosen = tid.is_none_or(|tid| track.tid == Some(tid));
            let is_in_file = file.is_none_or(|file| file == timeline.group(track.group).file);
            (track.kind, track.repeats) == (kind, repeats) && is_chosen && is_in_file
        });
        let mut longest = None::<Listed>;
        let rank = |slice: &Slice| (!slice.unfinished, slice.duration_ns());
        let look = &mut |lane, slice: &Slice| {
            if labels[slice.label.index()].name == name && longest.is_none_or(|it| rank(slice) > rank(&it.slice)) {
                longest = Some(Listed { lane, slice: *slice });
            }
            true
        };
        let mut alike = peers::find(&slices, &keys, keys.of_slice(label, false), &pace.part(0.5, 1.0), look).await?;
        let Some(longest) = longest else { continue };
        if kind == TrackKind::Frames || kind == TrackKind::Samples || is_interaction(trace, longest) {
            return Ok((longest, like(trace, longest, pace).await?));
        }
        let file = place::file_of(timeline, longest.lane.track);
        if trace.files.len() > 1 {
            alike.retain(|peer| place::file_of(timeline, peer.slice.track) == file);
        }
        return Ok((longest, alike));
    }
    Err(missing())
}

fn is_interaction(trace: &OpenTrace, slice: Listed) -> bool {
    matches!(Occurrence::new(trace, Part::from(slice)).kind(), Some(EpisodeKind::Interaction { .. }))
}

/// The finished frames of a frame's track, the quick interactions of an interaction's, or else the finished slices of
/// that name on the threads of its pool; if those have no other, in its process.
pub async fn like(trace: &OpenTrace, listed: Listed, pace: &Pace) -> Result<Vec<Peer>> {
    let (timeline, id) = (&trace.timeline, listed.lane.track);
    let own = place::track(timeline, id);
    if own.holds_instants(listed.lane.lane as usize) {
        return Ok(Vec::new());
    } else if own.kind == TrackKind::Frames {
        return Ok(FrameList::of(trace, id, None, pace).await?.finished().map(|frame| frame.peer).collect());
    } else if is_interaction(trace, listed) {
        return Ok(quick_interactions(trace, id));
    }
    let keys = Keys::of(trace, &pace.part(0.0, 0.5)).await?;
    let (key, mut alike) = (keys.of_slice(listed.slice.label, false), Vec::new());
    let in_process = |track: &Track| (track.group, track.kind, track.repeats) == (own.group, own.kind, own.repeats);
    for is_wide in [false, true] {
        let slices = slices_on(trace, &|it| in_process(it) && (is_wide || role(timeline, it) == role(timeline, own)));
        alike = peers::find(&slices, &keys, key, &pace.part(0.5, 1.0), &mut |_, slice| {
            // Two sampled functions may share a name.
            own.kind != TrackKind::Samples || slice.label == listed.slice.label
        })
        .await?;
        if alike.len() > 1 {
            break;
        }
    }
    Ok(alike)
}

/// Slow ones are no measure of what an interaction should take.
pub fn quick_interactions(trace: &OpenTrace, track: TrackId) -> Vec<Peer> {
    let quick = trace.study.episodes.iter().filter(|episode| {
        let is_interaction = matches!(episode.kind, EpisodeKind::Interaction { .. });
        is_interaction && episode.track == track && length(episode.time) <= QUICK_INTERACTION_NS
    });
    let slices = quick.filter_map(|episode| place::slice_with(&trace.timeline, track, episode.time));
    slices.map(|it| Peer::of(it.lane, &it.slice)).collect()
}

/// `None` if the program under study has no frames.
pub async fn worst_frame(trace: &OpenTrace, file: Option<usize>, pace: &Pace) -> Result<Option<Listed>> {
    let Some(studied) = Studied::of(trace, file) else { return Ok(None) };
    Ok(studied.frame_list(trace, pace).await?.and_then(|list| list.worst()?.peer.listed(&trace.timeline)))
}
