//! One process's events, and their arguments.

use std::cell::{Cell, RefCell};

use super::events::{Event, Kind};
use super::identity;
use crate::base::steps::Pace;
use crate::import::codec::json::Value;
use crate::timeline::{ArgsId, ArgsReader, TimeRange, Timeline, TrackGroupId, TrackId};
use crate::trace::FileInfo;

const READS_PER_PAUSE: u32 = 512;

/// The arguments of an event's begin and end as one object.
pub struct Args(String);

impl Args {
    pub fn all(&self) -> Value<'_> {
        Value(self.0.as_bytes())
    }

    pub fn data(&self) -> Value<'_> {
        self.all().get("data")
    }
}

/// Reading arguments is most of the work, so that is where it pauses.
pub struct PacedArgs<'a> {
    reader: RefCell<ArgsReader<'a>>,
    reads: Cell<u32>,
    pub pace: &'a Pace,
}

impl<'a> PacedArgs<'a> {
    pub fn new(timeline: &'a Timeline, pace: &'a Pace) -> Self {
        Self { reader: RefCell::new(timeline.args.reader()), reads: Cell::new(0), pace }
    }

    pub async fn read(&self, id: ArgsId) -> Args {
        if self.reads.replace(self.reads.get() + 1) % READS_PER_PAUSE == READS_PER_PAUSE - 1 {
            self.pace.pause(1.0).await;
        }
        let texts = self.reader.borrow_mut().texts(id);
        let members: Vec<_> = texts.iter().filter_map(|text| text.strip_prefix('{')?.strip_suffix('}')).collect();
        Args(format!("{{{}}}", members.join(",")))
    }
}

pub struct Process<'a> {
    pub timeline: &'a Timeline,
    pub group: TrackGroupId,
    pub main_thread: Option<TrackId>,
    /// Of its file.
    pub extent: TimeRange,
    pub all_events: &'a [Event],
    pub args: PacedArgs<'a>,
    origin_ns: i64,
}

impl<'a> Process<'a> {
    pub fn new(
        timeline: &'a Timeline,
        group: TrackGroupId,
        file: &FileInfo,
        all_events: &'a [Event],
        pace: &'a Pace,
    ) -> Self {
        Self {
            timeline,
            group,
            main_thread: identity::main_thread(timeline, group),
            extent: file.extent.unwrap_or(TimeRange { from: 0, to: 0 }),
            all_events,
            args: PacedArgs::new(timeline, pace),
            origin_ns: file.origin_ns.unwrap_or(0),
        }
    }

    /// By start.
    pub fn events(&self, kind: Kind) -> &'a [Event] {
        let key = |event: &Event| (event.group, event.kind as u8);
        let later = &self.all_events[self.all_events.partition_point(|event| key(event) < (self.group, kind as u8))..];
        &later[..later.partition_point(|event| key(event) == (self.group, kind as u8))]
    }

    pub fn name_of(&self, event: &Event) -> &'a str {
        self.timeline.name_of(event.slice.label)
    }

    /// A time that an argument gives on the file's clock, in units of ten to the `power` nanoseconds.
    pub fn time_ns(&self, time: Value, power: i64) -> Option<i64> {
        time.scaled(power)?.checked_sub(self.origin_ns)
    }
}

/// Milliseconds as nanoseconds, small enough for a few of them to be added.
pub fn millis(value: Value) -> Option<i64> {
    value.scaled(6).filter(|ns| ns.unsigned_abs() < 1 << 58)
}
