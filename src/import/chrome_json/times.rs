//! The unit of a file's times, and the events that a recorder left at zero because it had no time for them.

use super::event::Event;
use super::sink::Sink;
use crate::base::limits::MAX_TIME_NS;
use crate::base::warnings::WarningKind;
use crate::import::Recording;
use crate::import::codec::json::Value;

/// The power of ten that turns the format's own unit into nanoseconds.
const MICROS: i64 = 3;

/// 1973 in nanoseconds since 1970. As microseconds it would be over 3,000 years.
const EPOCH_FROM_NS: i64 = 10i64.pow(17);

/// Zero is no time in a file that begins over a day later, and over this many times its own length.
const FAR_NS: i64 = 86_400 * 1_000_000_000;
const FAR_LENGTHS: i64 = 1000;

/// More events at zero are no accident.
const MAX_ZEROS: usize = 1 << 16;

pub(super) struct Times {
    /// Of ten, from the file's unit to nanoseconds.
    pub power: i64,
    is_unit_given: bool,
    has_met_time: bool,
    /// Offsets and texts of the events at zero, for as long as they are in doubt.
    zeros: Option<Vec<(u64, Box<[u8]>)>>,
}

impl Times {
    pub fn new(out: &Recording) -> Self {
        let power = out.time_unit.map(|unit| unit.ns().ilog10().into());
        Self {
            power: power.unwrap_or(MICROS),
            is_unit_given: power.is_some(),
            has_met_time: false,
            zeros: Some(Vec::new()),
        }
    }

    /// Whether an event that is not at zero can go to the sink as it was scanned.
    pub fn is_plain(&self) -> bool {
        self.has_met_time && self.power == MICROS
    }

    fn parse<'a>(&self, object: Value<'a>) -> Event<'a> {
        let mut event = Event::parse(object);
        if self.power != MICROS {
            [event.time_ns, event.duration_ns, event.cpu_ns] =
                object.pick(["ts", "dur", "tdur"]).map(|time| time.scaled(self.power));
        }
        event
    }

    pub fn add(&mut self, text: &[u8], offset: u64, sink: &mut Sink, out: &mut Recording) {
        let mut event = self.parse(Value(text));
        let is_timed = !matches!(event.phase, 0 | b'M');
        let is_epoch =
            || Value(text).get("ts").integer().is_some_and(|time| (EPOCH_FROM_NS..=MAX_TIME_NS).contains(&time));
        if is_timed && !self.has_met_time && !self.is_unit_given && is_epoch() {
            let cause = "The times are too large for microseconds, and were read as nanoseconds since 1970";
            out.warnings.note(WarningKind::Assumed, cause, None);
            self.power = 0;
            event = self.parse(Value(text));
        }
        match (event.time_ns.filter(|_| is_timed), &mut self.zeros) {
            (Some(0), Some(zeros)) if zeros.len() < MAX_ZEROS => {
                sink.has_events = true;
                return zeros.push((offset, text.into()));
            }
            (Some(time_ns), _) => {
                self.has_met_time |= time_ns != 0;
                if time_ns < FAR_NS {
                    self.release(|_| true, sink, out);
                }
            }
            _ => {}
        }
        sink.add(&event, text, offset, out);
    }

    pub fn finish(mut self, sink: &mut Sink, out: &mut Recording) {
        let extent = out.timeline.extent(out.file);
        let far =
            extent.filter(|extent| extent.from >= FAR_NS.max((extent.to - extent.from).saturating_mul(FAR_LENGTHS)));
        // One that lasts until the others may have begun at zero indeed, though not in 1970.
        let reaches = |event: &Event, from_ns: i64| from_ns < EPOCH_FROM_NS && event.duration_ns > Some(from_ns / 2);
        self.release(|event| far.is_none_or(|far| reaches(event, far.from)), sink, out);
    }

    fn release(&mut self, is_kept: impl Fn(&Event) -> bool, sink: &mut Sink, out: &mut Recording) {
        for (offset, text) in self.zeros.take().unwrap_or_default() {
            match self.parse(Value(&text)) {
                event if is_kept(&event) => sink.add(&event, &text, offset, out),
                _ => out.warnings.note(
                    WarningKind::Skipped,
                    "Events at time 0, far from all others, were skipped",
                    offset,
                ),
            }
        }
    }
}
