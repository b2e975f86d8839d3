//! Tracks that are worked out from a finished timeline, while its trace is still loading.
//!
//! They come after all recorded tracks, whose numbers stored links rely on, and leave the counts of events as they are.

use super::nest::Nester;
use super::runs::Span;
use crate::base::sort;
use crate::base::steps::{Pace, in_chunks};
use crate::timeline::{
    ArgsId, Flow, Flows, Label, LabelId, TimeRange, Timeline, Track, TrackGroup, TrackGroupId, TrackId, TrackInfo,
    TrackKind,
};

#[derive(Clone, Copy, Debug)]
pub struct DerivedSlice {
    /// On the trace's clock. What lies outside the trace is cut off.
    pub time: TimeRange,
    pub label: LabelId,
    pub args: ArgsId,
    pub unfinished: bool,
}

impl Timeline {
    pub fn add_track(&mut self, group: TrackGroupId, name: &str, kind: TrackKind) -> TrackId {
        let info = TrackInfo::new(group, self.names.intern(name), kind);
        self.tracks.push(Track::new(info, Vec::new(), Vec::new(), 0));
        TrackId(self.tracks.len() as u32 - 1)
    }

    pub fn track_mut(&mut self, id: TrackId) -> &mut TrackInfo {
        &mut self.tracks[id.index()].info
    }

    pub fn group_mut(&mut self, id: TrackGroupId) -> &mut TrackGroup {
        &mut self.groups[id.0 as usize]
    }

    pub fn add_label(&mut self, name: &str, category: &str, color: Option<u32>) -> LabelId {
        self.labels.intern(Label { name: self.names.intern(name), category: self.names.intern(category), color })
    }

    /// Replaces all that a track holds. Of two slices with the same start and end, the first is the parent.
    pub async fn fill_track(&mut self, id: TrackId, mut slices: Vec<DerivedSlice>, pace: &Pace) {
        for DerivedSlice { time, .. } in &mut slices {
            time.from = time.from.clamp(0, self.duration_ns);
            time.to = time.to.clamp(time.from, self.duration_ns);
        }
        sort::by_numbers(&mut slices, |slice| (slice.time.from, -slice.time.to));
        let (track, edges) = (&mut self.tracks[id.index()], self.layout.page_edges);
        let mut nester = if track.flat { Nester::flat(edges) } else { Nester::new(edges) };
        in_chunks(slices.len(), pace, &mut |part| {
            let span = |&DerivedSlice { time, label, args, unfinished }| Span {
                start_ns: time.from,
                end_ns: time.to,
                label,
                args,
                unfinished,
            };
            nester.add_all(&Vec::from_iter(slices[part].iter().map(span)));
        })
        .await;
        (track.lanes, track.has_instants) = (Vec::new(), false);
        track.take_lanes(nester.finish());
    }

    /// Puts better arrows in the place of some that were recorded.
    pub fn replace_flows(&mut self, is_replaced: &dyn Fn(&Flow) -> bool, mut flows: Vec<Flow>) {
        flows.extend(self.flows.all().iter().filter(|flow| !is_replaced(flow)));
        self.flows = Flows::new(flows);
    }
}
