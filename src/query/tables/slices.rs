//! Slices, instants, their arguments, and frames. A part is a lane, and an item a page of it.

use std::ops::Range;

use super::numbering::{NumberedLane, Source};
use super::schema::ColumnType::{Boolean, Integer, Label, Number, SliceId, Text};
use super::schema::{Column, FILE, Table, column, enumeration};
use crate::query::canvas::arguments;
use crate::query::why::frame_number;
use crate::study::{EpisodeKind, Fault};
use crate::timeline::{ArgsId, Slice, TimeRange, TrackKind};

pub const TRACK_ID: Column = column("track_id", Integer, "Its track");
pub const TS: Column = column("ts", Integer, "Nanoseconds from the trace's start");

const NAME: Column = enumeration(
    "name",
    |source, add| source.timeline.labels.all().iter().for_each(|label| add(source.timeline.names.get(label.name))),
    "As recorded",
);

const CATEGORY: Column = enumeration(
    "category",
    |source, add| source.timeline.labels.all().iter().for_each(|label| add(source.timeline.names.get(label.category))),
    "Null if it has none",
);

fn pages_of_lanes(source: &Source, is_read: &dyn Fn(NumberedLane) -> bool) -> Vec<usize> {
    let pages = |&lane: &NumberedLane| source.slices_of(lane).task(TimeRange::ALL).page_count();
    source.lanes().iter().map(|lane| if is_read(*lane) { pages(lane) } else { 0 }).collect()
}

/// Visits slices with their parents.
fn each_slice(source: &Source, lane: NumberedLane, pages: Range<usize>, visit: &mut dyn FnMut(&Slice, Option<&Slice>)) {
    let whole = source.slices_of(lane).task(TimeRange::ALL);
    for page in pages.filter_map(|page| whole.part(page)) {
        page.for_each(|slice, ancestors| visit(slice, ancestors.last()));
    }
}

pub const SLICE: Table = Table {
    name: "slice",
    about: "Everything that has a start and an end. A track's kind tells recorded slices from derived ones",
    columns: &[
        column("id", SliceId, "Slices and instants are numbered together"),
        column("parent_id", SliceId, "The slice that it lies in"),
        TRACK_ID,
        NAME,
        CATEGORY,
        TS,
        column("dur", Integer, "Nanoseconds; if unfinished, to the end of its file"),
        column("self", Integer, "Nanoseconds outside its children"),
        column("depth", Integer, "From 0"),
        column("unfinished", Boolean, "It never ended"),
        FILE,
    ],
    parts: |source| pages_of_lanes(source, &|lane| !source.holds_instants(lane)),
    items_per_step: 1,
    write: |source, part, pages, out| {
        let (lane, timeline) = (source.lanes()[part], &source.timeline);
        let file = source.file_of(lane.track);
        each_slice(source, lane, pages, &mut |slice, parent| {
            let label = timeline.labels.get(slice.label);
            out.slice_id(lane.first_id + slice.ordinal).slice_id(parent.map(|parent| lane.first_id + parent.ordinal));
            out.integer(i64::from(lane.track.0));
            out.text(timeline.names.get(label.name)).text_unless_empty(timeline.names.get(label.category));
            out.integer(slice.start_ns).integer(slice.duration_ns()).integer(slice.self_ns);
            out.integer(i64::from(slice.depth)).boolean(slice.unfinished).file(file);
        });
    },
};

pub const INSTANT: Table = Table {
    name: "instant",
    about: "Events that have only a moment",
    columns: &[column("id", SliceId, "No slice has the same"), TRACK_ID, NAME, CATEGORY, TS, FILE],
    parts: |source| pages_of_lanes(source, &|lane| source.holds_instants(lane)),
    items_per_step: 1,
    write: |source, part, pages, out| {
        let (lane, timeline) = (source.lanes()[part], &source.timeline);
        each_slice(source, lane, pages, &mut |instant, _| {
            let label = timeline.labels.get(instant.label);
            out.slice_id(lane.first_id + instant.ordinal).integer(i64::from(lane.track.0));
            out.text(timeline.names.get(label.name)).text_unless_empty(timeline.names.get(label.category));
            out.integer(instant.start_ns).file(source.file_of(lane.track));
        });
    },
};

pub const ARG: Table = Table {
    name: "arg",
    about: "The arguments of slices and instants, a row for each value",
    columns: &[
        column("slice_id", SliceId, "Its slice or instant"),
        column("key", Label, "Such as data.frames[0].url"),
        column("text", Text, "A string, true or false, or the digits of a number from 2^53 up"),
        column("number", Number, "A number; 1 for true, 0 for false"),
        FILE,
    ],
    parts: |source| pages_of_lanes(source, &|_| true),
    items_per_step: 1,
    write: |source, part, pages, out| {
        let (lane, mut reader) = (source.lanes()[part], source.timeline.args.reader());
        each_slice(source, lane, pages, &mut |slice, _| {
            if slice.args == ArgsId::NONE {
                return;
            }
            for argument in arguments::all(&reader.texts(slice.args)) {
                out.slice_id(lane.first_id + slice.ordinal).text(&argument.path);
                match argument.is_string {
                    true => out.text(&argument.value).number(None),
                    false => out.literal(&argument.value),
                };
                out.file(source.file_of(lane.track));
            }
        });
    },
};

pub const FRAME: Table = Table {
    name: "frame",
    about: "The slices on tracks of frames, with the recorder's verdict, or the turns of a program's own loop",
    columns: &[
        column("slice_id", SliceId, "Its slice"),
        TRACK_ID,
        column("number", Integer, "The recorder's own, or else counted from 0"),
        TS,
        column("dur", Integer, "Nanoseconds"),
        column("jank", Label, "Whose fault it is that it was late: own or other. Null if the recorder does not say so"),
        column("reason", Label, "Why it was late"),
        column("dropped", Boolean, "It was never shown"),
        column("unfinished", Boolean, "The recording ended first, so it took longer than dur"),
        FILE,
    ],
    parts: |source| {
        pages_of_lanes(source, &|lane| {
            let has_frames =
                source.track(lane.track).kind == TrackKind::Frames || source.frame_loop(lane.track).is_some();
            has_frames && !source.holds_instants(lane)
        })
    },
    items_per_step: 1,
    write: |source, part, pages, out| {
        let lane = source.lanes()[part];
        let turns = source.frame_loop(lane.track);
        each_slice(source, lane, pages, &mut |frame, _| {
            let id = lane.first_id + frame.ordinal;
            let Ok(index) = turns.map_or(Ok(frame.ordinal as usize), |ids| ids.binary_search(&id)) else { return };
            let episode = source.study.episode_at(lane.track, TimeRange { from: frame.start_ns, to: frame.end_ns });
            let (number, jank, is_dropped) = match episode.map(|episode| episode.kind) {
                Some(EpisodeKind::Frame { number, jank, is_dropped }) => (number, jank, is_dropped),
                _ => (None, None, false),
            };
            out.slice_id(id).integer(i64::from(lane.track.0));
            out.integer(number.or_else(|| frame_number(source, frame.args)).unwrap_or(index as u64) as i64);
            out.integer(frame.start_ns).integer(frame.duration_ns());
            out.optional_text(jank.map(|jank| if jank.fault == Fault::Own { "own" } else { "other" }));
            out.text_unless_empty(jank.map_or("", |jank| source.study.names.get(jank.reason)));
            out.boolean(is_dropped).boolean(frame.unfinished).file(source.file_of(lane.track));
        });
    },
};
