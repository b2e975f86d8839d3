//! A page's own tracks: writing one, and reading them back. A slice's category tells which list it belongs to.

use super::process::{Args, Process};
use crate::base::sort;
use crate::base::steps::{Pace, in_chunks};
use crate::import::codec::arguments::Arguments;
use crate::timeline::{DerivedSlice, SliceRef, TimeRange, Timeline, TrackGroupId, TrackId, TrackKind};

pub const POOR_COLOR: u32 = 0xf0_8a7a;
pub const MIDDLING_COLOR: u32 = 0xee_c06a;

/// Every category of ours begins so.
const PREFIX: &str = "page.";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// Unrelated slices, above the main thread.
    Flat,
    Nested,
    /// It can be hundreds of rows high, so it goes below the main thread.
    FlatBelow,
    NestedBelow,
}

pub struct Sheet {
    pub name: String,
    category: &'static str,
    shape: Shape,
    rows: Vec<Row>,
}

pub struct Row {
    time: TimeRange,
    name: String,
    args: Arguments,
    pub color: Option<u32>,
    pub unfinished: bool,
}

impl Sheet {
    pub fn new(name: &str, category: &'static str, shape: Shape) -> Self {
        Self { name: name.to_owned(), category, shape, rows: Vec::new() }
    }

    pub fn add(&mut self, name: &str, time: TimeRange) -> &mut Row {
        let (index, mut args) = (self.rows.len(), Arguments::default());
        args.start();
        self.rows.push(Row { time, name: name.to_owned(), args, color: None, unfinished: false });
        &mut self.rows[index]
    }

    pub async fn add_to(mut self, timeline: &mut Timeline, group: TrackGroupId, main: Option<TrackId>, pace: &Pace) {
        if self.rows.is_empty() {
            return;
        }
        let id = timeline.add_track(group, &self.name, TrackKind::Runtime);
        let track = timeline.track_mut(id);
        track.flat = matches!(self.shape, Shape::Flat | Shape::FlatBelow);
        track.beside = main.filter(|_| matches!(self.shape, Shape::FlatBelow | Shape::NestedBelow));
        let mut slices = Vec::with_capacity(self.rows.len());
        in_chunks(self.rows.len(), pace, &mut |part| {
            slices.extend(self.rows[part].iter_mut().map(|row| DerivedSlice {
                time: row.time,
                label: timeline.add_label(&row.name, self.category, row.color),
                args: timeline.args.add(row.args.finish()),
                unfinished: row.unfinished,
            }));
        })
        .await;
        timeline.fill_track(id, slices, pace).await;
    }
}

/// Each writes an argument, unless there is nothing to say.
impl Row {
    pub fn text(&mut self, key: &str, text: &str) -> &mut Self {
        if !text.is_empty() {
            self.args.key(key).text(text);
        }
        self
    }

    pub fn millis(&mut self, key: &str, ns: Option<i64>) -> &mut Self {
        self.number(key, ns.map(|ns| ns as f64 / 1e6))
    }

    pub fn number(&mut self, key: &str, number: Option<f64>) -> &mut Self {
        number.inspect(|&number| _ = self.args.key(key).float(number));
        self
    }

    pub fn count(&mut self, key: &str, count: Option<i64>) -> &mut Self {
        count.inspect(|&count| _ = self.args.key(key).signed(count));
        self
    }

    pub fn flag(&mut self, key: &str, is_set: bool) -> &mut Self {
        if is_set {
            self.args.key(key).flag(true);
        }
        self
    }

    /// By the web's limits for a good and for a poor result.
    pub fn rate(&mut self, ns: i64, [good_ns, poor_ns]: [i64; 2]) -> &mut Self {
        self.color = (ns > good_ns).then_some(if ns > poor_ns { POOR_COLOR } else { MIDDLING_COLOR });
        self
    }
}

/// A slice of one of the page's own tracks.
pub struct Listed<'a> {
    pub slice: SliceRef,
    pub time: TimeRange,
    pub name: &'a str,
    pub track_name: &'a str,
    pub unfinished: bool,
    pub args: Args,
    category: &'a str,
}

pub struct Listing<'a> {
    pub main_thread: Option<TrackId>,
    /// By start.
    slices: Vec<Listed<'a>>,
}

impl<'a> Listing<'a> {
    pub async fn of(process: &Process<'a>) -> Self {
        let (timeline, mut slices) = (process.timeline, Vec::new());
        for (id, track) in
            timeline.tracks().filter(|(_, it)| it.group == process.group && it.kind == TrackKind::Runtime)
        {
            for (lane, slices_of_lane) in (0..).zip(track.lanes()) {
                for slice in slices_of_lane.iter() {
                    let category = timeline.names.get(timeline.labels.get(slice.label).category);
                    if !category.starts_with(PREFIX) {
                        break;
                    }
                    slices.push(Listed {
                        slice: SliceRef { track: id, lane, ordinal: slice.ordinal },
                        time: TimeRange { from: slice.start_ns, to: slice.end_ns },
                        name: timeline.name_of(slice.label),
                        track_name: timeline.names.get(track.name),
                        unfinished: slice.unfinished,
                        args: process.args.read(slice.args).await,
                        category,
                    });
                }
            }
        }
        sort::by_numbers(&mut slices, |slice| (slice.time.from, -slice.time.to));
        Self { main_thread: process.main_thread, slices }
    }

    pub fn of_category(&self, category: &'static str) -> impl Iterator<Item = &Listed<'a>> {
        self.slices.iter().filter(move |slice| slice.category == category)
    }
}
