//! The ids that slices and stacks have in the tables, and the names of files.

use std::ops::Deref;
use std::rc::Rc;

use fixedbitset::FixedBitSet;

use crate::base::names::Names;
use crate::base::steps::in_chunks;
use crate::base::{memory, sort};
use crate::profile::{ROOT, StackId};
use crate::query::prelude::*;
use crate::query::why::frames::FrameList;
use crate::timeline::{Lane, SliceRef, Track, TrackId};
use crate::trace::Trace;

#[derive(Clone, Copy)]
pub struct NumberedLane {
    pub track: TrackId,
    lane: u32,
    /// That of its first slice. The others follow by start.
    pub first_id: u32,
}

struct Numbering {
    file_names: Vec<String>,
    /// By track and lane, and so by id.
    lanes: Vec<NumberedLane>,
    end_id: u32,
    /// Each file's nodes of the call tree at which samples end, in order. A stack's id is its place here.
    stacks: Vec<(u32, u32)>,
    /// The ids of the frames of each thread that only times its own loop, in order.
    frame_loops: Vec<(TrackId, Vec<u32>)>,
}

impl Numbering {
    async fn new(trace: &OpenTrace, pace: &Pace) -> Result<Self> {
        // Counting from 1 lets a query subtract one from any id, which is unsigned.
        let (mut lanes, mut end_id) = (Vec::new(), 1u32);
        for (id, track) in trace.timeline.tracks() {
            for (lane, slices) in (0..).zip(track.lanes()) {
                lanes.push(NumberedLane { track: id, lane, first_id: end_id });
                end_id = end_id.saturating_add(slices.count());
            }
        }
        let (file_names, stacks) = (distinct_names(trace), sampled_stacks(trace, pace).await?);
        let mut numbering = Self { file_names, lanes, end_id, stacks, frame_loops: Vec::new() };
        for &(thread, name) in &trace.study.frame_loops {
            let list = FrameList::of(trace, thread, Some(name), &pace.part(1.0, 1.0)).await?;
            let ids = list.frames.iter().map(|frame| numbering.slice_id(frame.peer.slice)).collect();
            numbering.frame_loops.push((thread, ids));
        }
        Ok(numbering)
    }

    fn slice_id(&self, slice: SliceRef) -> u32 {
        let place = self.lanes.partition_point(|lane| (lane.track, lane.lane) < (slice.track, slice.lane));
        self.lanes[place].first_id + slice.ordinal
    }
}

/// Files of the same name have their numbers added.
fn distinct_names(trace: &Trace) -> Vec<String> {
    let mut names = Names::default();
    let ids: Vec<_> = trace.files.iter().map(|file| names.intern(&file.name)).collect();
    let mut uses = vec![0; names.count()];
    ids.iter().for_each(|id| uses[id.index()] += 1);
    let name = |index: usize| match uses[ids[index].index()] {
        1 => names.get(ids[index]).to_owned(),
        _ => format!("{} ({index})", names.get(ids[index])),
    };
    (0..ids.len()).map(name).collect()
}

async fn sampled_stacks(trace: &Trace, pace: &Pace) -> Result<Vec<(u32, u32)>> {
    let (profile, mut stacks) = (&trace.profile, Vec::new());
    let mut is_listed = FixedBitSet::with_capacity(profile.tree.count());
    for of_file in profile.series().chunk_by(|one, next| one.file() == next.file()) {
        memory::need(profile.tree.count() as u64 * size_of::<(u32, u32)>() as u64)?;
        is_listed.clear();
        for series in of_file {
            in_chunks(series.len(), pace, &mut |samples| {
                let nodes = series.stacks[samples].iter().map(|stack| profile.node_by_stack[stack.0 as usize]);
                let new = nodes.filter(|&node| node != ROOT && !is_listed.put(node as usize));
                stacks.extend(new.map(|node| (series.file() as u32, node)));
            })
            .await;
        }
    }
    sort::by_numbers(&mut stacks, |&(file, node)| (file.into(), node.into()));
    stacks.dedup();
    Ok(stacks)
}

/// What the tables are written from.
pub struct Source<'a> {
    trace: &'a Trace,
    numbering: Rc<Numbering>,
}

impl Deref for Source<'_> {
    type Target = Trace;

    fn deref(&self) -> &Trace {
        self.trace
    }
}

impl<'a> Source<'a> {
    pub async fn new(trace: &'a OpenTrace, pace: &Pace) -> Result<Self> {
        Ok(Self { trace, numbering: trace.cache.get((), Numbering::new(trace, pace)).await? })
    }

    pub fn file_names(&self) -> &[String] {
        &self.numbering.file_names
    }

    pub fn file_name(&self, file: usize) -> &str {
        &self.numbering.file_names[file]
    }

    pub fn track(&self, id: TrackId) -> &Track {
        self.timeline.track(id).expect("an id of this timeline")
    }

    pub fn file_of(&self, track: TrackId) -> &str {
        self.file_name(self.timeline.group(self.track(track).group).file)
    }

    pub fn lanes(&self) -> &[NumberedLane] {
        &self.numbering.lanes
    }

    pub fn slices_of(&self, lane: NumberedLane) -> &Lane {
        &self.track(lane.track).lanes()[lane.lane as usize]
    }

    pub fn holds_instants(&self, lane: NumberedLane) -> bool {
        self.track(lane.track).holds_instants(lane.lane as usize)
    }

    pub fn slice_id(&self, slice: SliceRef) -> u32 {
        self.numbering.slice_id(slice)
    }

    /// The ids of the turns of a thread's loop, if those are the program's frames.
    pub fn frame_loop(&self, thread: TrackId) -> Option<&[u32]> {
        self.numbering.frame_loops.iter().find(|(track, _)| *track == thread).map(|(_, ids)| &ids[..])
    }

    pub fn slice_with_id(&self, id: u32) -> Option<SliceRef> {
        let lane = self.lanes()[..self.lanes().partition_point(|lane| lane.first_id <= id)].last()?;
        (id < self.numbering.end_id).then(|| SliceRef {
            track: lane.track,
            lane: lane.lane,
            ordinal: id - lane.first_id,
        })
    }

    /// The file and the node of each, by id.
    pub fn stacks(&self) -> &[(u32, u32)] {
        &self.numbering.stacks
    }

    /// `None` for the stack without frames.
    pub fn stack_id(&self, file: usize, stack: StackId) -> Option<usize> {
        self.stacks().binary_search(&(file as u32, self.profile.node_by_stack[stack.0 as usize])).ok()
    }
}
