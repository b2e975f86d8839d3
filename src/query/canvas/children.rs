//! Where the time inside one slice went: its children, added up by name.

use hashbrown::HashMap;

use super::{Found, PAGES_PER_PAUSE};
use crate::base::names::NameId;
use crate::query::prelude::*;
use crate::timeline::{Lane, Slice, SliceRef, TimeRange, Timeline, Track, TrackKind};

const MAX_NAMES: usize = 20;

#[derive(Debug, Deserialize, Tsify)]
#[serde(deny_unknown_fields)]
pub struct ChildrenQuery {
    slice: SliceRef,
}

#[derive(Debug, Serialize, Tsify)]
pub struct Children {
    /// A frame on a track of frames has no children, so it is explained by this thread: its recording's first.
    thread: Option<String>,
    /// How many names there are.
    total: u64,
    /// The names with the most time, most first.
    rows: Vec<ChildRow>,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct ChildRow {
    name: String,
    color: Option<u32>,
    count: u64,
    unfinished: u64,
    total_ns: Ns,
    longest: SliceRef,
}

struct Tally {
    count: u64,
    unfinished: u64,
    total_ns: i64,
    longest: Slice,
}

impl Query for ChildrenQuery {
    type Answer = Children;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Children> {
        let timeline = &trace.timeline;
        let Found { track, lane, slice: parent, .. } = self.slice.find(timeline)?;
        let is_frame = track.kind == TrackKind::Frames && parent.self_ns == parent.duration_ns();
        let thread = is_frame.then(|| first_thread(timeline, track)).flatten();
        let (place, lane) = thread.map_or((self.slice, lane), |(place, _, lane)| (place, lane));

        let range = TimeRange { from: parent.start_ns, to: parent.end_ns };
        let spans_frame = |slice: &Slice| slice.start_ns <= range.from && slice.end_ns >= range.to;
        let is_child = |slice: &Slice, above: Option<&Slice>| match thread {
            None => above.is_some_and(|above| above.ordinal == parent.ordinal),
            Some(_) => !spans_frame(slice) && above.is_none_or(spans_frame),
        };
        let (mut tallies, mut index_by_name) = (Vec::new(), HashMap::<NameId, u32>::new());
        let task = lane.task(range);
        let parts = task.page_count().div_ceil(PAGES_PER_PAUSE);
        for (done, part) in task.split(PAGES_PER_PAUSE).enumerate() {
            part.for_each(|slice, ancestors| {
                if is_child(slice, ancestors.last()) {
                    let index = *index_by_name.entry(timeline.labels.get(slice.label).name).or_insert_with(|| {
                        tallies.push(Tally { count: 0, unfinished: 0, total_ns: 0, longest: *slice });
                        tallies.len() as u32 - 1
                    });
                    let tally = &mut tallies[index as usize];
                    tally.count += 1;
                    tally.unfinished += u64::from(slice.unfinished);
                    tally.total_ns += range.clip(slice);
                    if range.clip(slice) > range.clip(&tally.longest) {
                        tally.longest = *slice;
                    }
                }
            });
            pace.pause(done as f64 / parts as f64).await;
        }

        let mut most: Vec<&Tally> = Vec::new();
        for tally in &tallies {
            most.insert(most.partition_point(|other| other.total_ns >= tally.total_ns), tally);
            most.truncate(MAX_NAMES);
        }
        let row = |tally: &Tally| ChildRow {
            name: timeline.name_of(tally.longest.label).to_owned(),
            color: timeline.labels.get(tally.longest.label).color,
            count: tally.count,
            unfinished: tally.unfinished,
            total_ns: Ns(tally.total_ns),
            longest: place.beside(&tally.longest),
        };
        Ok(Children {
            thread: thread.map(|(_, track, _)| timeline.names.get(track.name).to_owned()),
            total: tallies.len() as u64,
            rows: most.into_iter().map(row).collect(),
        })
    }
}

/// The topmost thread of the file that recorded `frames`, with its first lane of slices.
fn first_thread<'a>(timeline: &'a Timeline, frames: &Track) -> Option<(SliceRef, &'a Track, &'a Lane)> {
    let file = timeline.group(frames.group).file;
    let threads = timeline.tracks().filter_map(|(id, track)| {
        let lane = usize::from(track.holds_instants(0));
        let place = SliceRef { track: id, lane: lane as u32, ordinal: 0 };
        let fits = track.kind == TrackKind::Thread && !track.repeats && timeline.group(track.group).file == file;
        Some((place, track, track.lanes().get(lane).filter(|_| fits)?))
    });
    threads.min_by_key(|(_, track, _)| {
        (track.group != frames.group, timeline.group(track.group).order, track.group, track.order)
    })
}
