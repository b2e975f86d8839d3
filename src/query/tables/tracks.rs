//! Tracks, counters, and the flows between slices.

use super::schema::ColumnType::{Boolean, Integer, Label, Number, SliceId, Text};
use super::schema::{FILE, PLAIN_ITEMS_PER_STEP, Table, column, word};
use super::slices::{TRACK_ID, TS};
use crate::timeline::{Counter, TrackId};

pub const TRACK: Table = Table {
    name: "track",
    about: "Threads, processors, counters and the other rows of the timeline",
    columns: &[
        column("id", Integer, "As other commands number it"),
        column("name", Text, "As the timeline shows it"),
        column("kind", Label, "thread, async, samples, runtime, frames, cpu or counter"),
        column("process", Label, "The name of its group"),
        column("pid", Integer, "Null unless recorded"),
        column("tid", Integer, "Null unless recorded"),
        column("repeats", Boolean, "Its slices are the recorder's own sums or copies of others"),
        FILE,
    ],
    parts: |source| vec![source.timeline.tracks().len()],
    items_per_step: PLAIN_ITEMS_PER_STEP,
    write: |source, _, ids, out| {
        let timeline = &source.timeline;
        for id in ids.map(|id| TrackId(id as u32)) {
            let (track, names) = (source.track(id), &timeline.names);
            let group = timeline.group(track.group);
            out.integer(i64::from(id.0)).text(names.get(track.name)).made_text(&|| word(&track.kind));
            out.text(names.get(group.name)).integer(group.pid).integer(track.tid);
            out.boolean(track.repeats).file(source.file_name(group.file));
        }
    },
};

fn samples_of(counter: Option<&Counter>) -> &[(i64, f64)] {
    counter.map_or(&[], |counter| &counter.samples)
}

pub const COUNTER: Table = Table {
    name: "counter",
    about: "Values over time",
    columns: &[
        TRACK_ID,
        column("name", Label, "That of its track"),
        TS,
        column("value", Number, "It holds until the track's next row"),
        FILE,
    ],
    parts: |source| source.timeline.tracks().map(|(_, track)| samples_of(track.counter()).len()).collect(),
    items_per_step: PLAIN_ITEMS_PER_STEP,
    write: |source, part, samples, out| {
        let id = TrackId(part as u32);
        let (track, file) = (source.track(id), source.file_of(id));
        for &(time_ns, value) in &samples_of(track.counter())[samples] {
            out.integer(part as i64).text(source.timeline.names.get(track.name));
            out.integer(time_ns).number(value).file(file);
        }
    },
};

pub const FLOW: Table = Table {
    name: "flow",
    about: "Arrows from one slice to another",
    columns: &[
        column("slice_out", SliceId, "The slice that it leaves, if any"),
        column("slice_in", SliceId, "The slice that it reaches, if any"),
        column("track_out", Integer, "The track that it leaves"),
        column("track_in", Integer, "The track that it reaches"),
        TS,
        column("dur", Integer, "Nanoseconds until it arrives"),
        FILE,
    ],
    parts: |source| vec![source.timeline.flows.all().len()],
    items_per_step: PLAIN_ITEMS_PER_STEP,
    write: |source, _, flows, out| {
        for flow in &source.timeline.flows.all()[flows] {
            for end in [flow.from, flow.to] {
                out.slice_id(end.slice.map(|slice| source.slice_id(slice)));
            }
            out.integer(i64::from(flow.from.track.0)).integer(i64::from(flow.to.track.0));
            out.integer(flow.from.time_ns).integer(flow.to.time_ns.saturating_sub(flow.from.time_ns));
            out.file(source.file_of(flow.from.track));
        }
    },
};
