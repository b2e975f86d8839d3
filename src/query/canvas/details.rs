//! Everything about one slice.

use super::Found;
use super::arguments::{self, Arguments};
use crate::query::prelude::*;
use crate::timeline::{Anchor, Slice, SliceRef, Timeline, TrackKind};

/// Of a slice's ancestors, and of its flows in each direction.
const MAX_LISTED: usize = 200;

#[derive(Debug, Deserialize, Tsify)]
#[serde(deny_unknown_fields)]
pub struct SliceQuery {
    slice: SliceRef,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct SliceDetails {
    slice: SliceRef,
    name: String,
    category: String,
    color: Option<u32>,
    track: String,
    group: String,
    file: usize,
    row: u32,
    depth: u32,
    start_ns: Ns,
    end_ns: Ns,
    self_ns: Ns,
    instant: bool,
    /// It never ended, and is drawn to the end of its file.
    unfinished: bool,
    /// Made from CPU samples, so its times are not exact.
    estimated: bool,
    /// Its track's slices are unrelated, so it has no stack or children, and its self time says nothing.
    flat: bool,
    arguments: Arguments,
    /// The innermost of its `depth` ancestors, parent first.
    stack: Vec<Ancestor>,
    flows_in: FlowLinks,
    flows_out: FlowLinks,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Ancestor {
    slice: SliceRef,
    name: String,
    color: Option<u32>,
    duration_ns: Ns,
}

#[derive(Debug, Default, Serialize, Tsify)]
pub struct FlowLinks {
    total: u64,
    rows: Vec<FlowLink>,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct FlowLink {
    from: FlowEnd,
    to: FlowEnd,
    /// These three are of the far end, where there may be no slice.
    slice: Option<SliceRef>,
    name: Option<String>,
    track: String,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct FlowEnd {
    time_ns: Ns,
    track: u32,
    row: u32,
}

impl From<Anchor> for FlowEnd {
    fn from(anchor: Anchor) -> Self {
        Self { time_ns: Ns(anchor.time_ns), track: anchor.track.0, row: anchor.row }
    }
}

impl Query for SliceQuery {
    type Answer = SliceDetails;

    async fn answer(self, trace: &OpenTrace, _: &Pace) -> Result<SliceDetails> {
        let timeline = &trace.timeline;
        let Found { track, lane, slice, ancestors } = self.slice.find(timeline)?;
        let (label, text) = (timeline.labels.get(slice.label), |name| timeline.names.get(name).to_owned());
        let ancestor = |slice: &Slice| Ancestor {
            slice: self.slice.beside(slice),
            name: timeline.name_of(slice.label).to_owned(),
            color: timeline.labels.get(slice.label).color,
            duration_ns: Ns(slice.duration_ns()),
        };
        let [flows_in, flows_out] = flows_of(timeline, self.slice);
        Ok(SliceDetails {
            slice: self.slice,
            name: text(label.name),
            category: text(label.category),
            color: label.color,
            track: text(track.name),
            group: text(timeline.group(track.group).name),
            file: timeline.group(track.group).file,
            row: lane.first_row() + slice.depth,
            depth: slice.depth,
            start_ns: Ns(slice.start_ns),
            end_ns: Ns(slice.end_ns),
            self_ns: Ns(slice.self_ns),
            instant: track.holds_instants(self.slice.lane as usize),
            unfinished: slice.unfinished,
            estimated: track.kind == TrackKind::Samples,
            flat: track.flat,
            arguments: arguments::flatten(&timeline.args.reader().texts(slice.args)),
            stack: ancestors.iter().rev().take(MAX_LISTED).map(ancestor).collect(),
            flows_in,
            flows_out,
        })
    }
}

/// Those that arrive, and those that leave.
fn flows_of(timeline: &Timeline, slice: SliceRef) -> [FlowLinks; 2] {
    let mut links: [FlowLinks; 2] = Default::default();
    for flow in timeline.flows.of_slice(slice) {
        for (links, (near, far)) in links.iter_mut().zip([(flow.to, flow.from), (flow.from, flow.to)]) {
            if near.slice != Some(slice) {
                continue;
            }
            links.total += 1;
            if links.rows.len() < MAX_LISTED {
                let far_slice = far.slice.and_then(|id| timeline.slice(id));
                links.rows.push(FlowLink {
                    from: flow.from.into(),
                    to: flow.to.into(),
                    slice: far.slice,
                    name: far_slice.map(|slice| timeline.name_of(slice.label).to_owned()),
                    track: timeline.track(far.track).map_or("", |track| timeline.names.get(track.name)).to_owned(),
                });
            }
        }
    }
    links
}
