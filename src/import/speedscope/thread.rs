//! One of a file's profiles, which is usually a thread.

use super::frames::Frames;
use crate::base::steps::CHUNK;
use crate::base::warnings::WarningKind;
use crate::import::Recording;
use crate::import::codec::json::{Document, Value};
use crate::profile::{Sample, Series, StackId, Unit};
use crate::timeline::{LabelId, TrackGroupId, TrackId, TrackKind};

/// How far down the open frames a close looks for its own.
const SEARCHED_FRAMES: usize = 1024;

#[derive(Default)]
pub(super) struct Thread {
    name: String,
    unit: String,
    stacks: Vec<StackId>,
    weights: Vec<f64>,
    /// Whether it opens, its frame, and its time in `unit`.
    events: Vec<(bool, i64, f64)>,
}

/// Goes through a thread's events.
struct Calls {
    /// `None` if the events' unit is no time.
    track: Option<TrackId>,
    /// Outermost first: frame, stack, label and start.
    open: Vec<(i64, StackId, Option<LabelId>, i64)>,
    now: i64,
    unmatched: u64,
}

impl Thread {
    /// Reads the members of an object that has been entered.
    pub async fn read(document: &mut Document<'_>, frames: &mut Frames, out: &mut Recording<'_>) -> Self {
        let mut thread = Self::default();
        let index = |frame: Value| frame.float().map_or(-1, |index| index as i64);
        while let Some((key, opening)) = document.next_key(out).await {
            match (&*key, opening) {
                ("samples", b'[') => {
                    document
                        .elements(out, |sample, out| {
                            thread.stacks.push(sample.elements().fold(StackId::default(), |caller, frame| {
                                let frame = frames.get(index(frame), out).id;
                                out.profile.call(caller, frame)
                            }));
                        })
                        .await;
                }
                ("weights", b'[') => {
                    document.elements(out, |weight, _| thread.weights.push(weight.float().unwrap_or(0.0))).await
                }
                ("events", b'[') => {
                    document
                        .elements(out, |event, _| {
                            let [kind, frame, at] = event.pick(["type", "frame", "at"]);
                            thread.events.extend(at.float().map(|at| (kind.letter() == b'O', index(frame), at)));
                        })
                        .await;
                }
                _ => match (&*key, document.whole(out).await) {
                    ("name", Some(text)) => thread.name = Value(&text).text().into(),
                    ("unit", Some(text)) => thread.unit = Value(&text).text().into(),
                    _ => {}
                },
            }
        }
        thread
    }

    /// False if it held nothing. `done` is the progress to report.
    pub async fn add(self, group: TrackGroupId, frames: &mut Frames, done: f64, out: &mut Recording<'_>) -> bool {
        let (measure, unit, scale) = match &*self.unit {
            // Without weights, samples can only be counted.
            _ if self.weights.is_empty() && self.events.is_empty() => ("samples", Unit::Count, 1.0),
            "seconds" => ("wall", Unit::Nanoseconds, 1e9),
            "milliseconds" => ("wall", Unit::Nanoseconds, 1e6),
            "microseconds" => ("wall", Unit::Nanoseconds, 1e3),
            "nanoseconds" => ("wall", Unit::Nanoseconds, 1.0),
            "bytes" => ("alloc_space", Unit::Bytes, 1.0),
            _ => ("samples", Unit::Count, 1.0),
        };
        if self.stacks.is_empty() && self.events.is_empty() {
            return false;
        }
        let mut series = Series::new(&[out.profile.measure(measure, unit)]);
        series.tags.push((out.profile.names.intern("thread"), out.profile.names.intern(&self.name)));
        let weighed =
            if self.weights.is_empty() { self.stacks.len() } else { self.stacks.len().min(self.weights.len()) };
        out.warnings.count(
            WarningKind::Skipped,
            "Samples with no weight were skipped",
            (self.stacks.len() - weighed) as u64,
            None,
        );
        for (index, &stack) in self.stacks[..weighed].iter().enumerate() {
            let weight = self.weights.get(index).unwrap_or(&1.0) * scale;
            series.push(Sample::of(stack), &[if unit == Unit::Count { weight } else { weight.round() }]);
        }

        let is_timed = unit == Unit::Nanoseconds && !self.events.is_empty();
        let track = is_timed.then(|| out.timeline.add_track(group, &self.name, TrackKind::Thread));
        let mut calls = Calls { track, open: Vec::new(), now: i64::MIN, unmatched: 0 };
        for events in self.events.chunks(CHUNK) {
            events.iter().for_each(|&(opens, frame, at)| {
                calls.advance((at * scale).round() as i64, &mut series);
                if opens { calls.open(frame, frames, out) } else { calls.close(frame, out) }
            });
            out.pause(done).await;
        }
        for (track, label, start_ns) in calls.open.iter().filter_map(|open| Some((track?, open.2?, open.3))) {
            out.timeline.add_unfinished_slice(track, label, start_ns, &[]);
        }
        out.warnings.count(WarningKind::UnmatchedEnd, "Frames were closed out of order", calls.unmatched, None);
        out.profile.add_series(series, out.timeline);
        true
    }
}

impl Calls {
    /// The time until then belongs to the stack that is open.
    fn advance(&mut self, until: i64, series: &mut Series) {
        if let Some(&(_, stack, ..)) = self.open.last().filter(|_| until > self.now) {
            let sample = Sample { time_ns: self.track.map(|_| self.now), ..Sample::of(stack) };
            series.push(sample, &[until.saturating_sub(self.now) as f64]);
        }
        self.now = self.now.max(until);
    }

    fn open(&mut self, index: i64, frames: &mut Frames, out: &mut Recording) {
        let (frame, caller) = (frames.get(index, out), self.open.last().map(|open| open.1).unwrap_or_default());
        self.open.push((index, out.profile.call(caller, frame.id), frame.label, self.now));
    }

    /// Closes down to the frame.
    fn close(&mut self, index: i64, out: &mut Recording) {
        let above = self.open.iter().rev().take(SEARCHED_FRAMES).position(|open| open.0 == index);
        self.unmatched += u64::from(above != Some(0));
        for (_, _, label, start_ns) in self.open.drain(self.open.len() - above.map_or(0, |above| above + 1)..).rev() {
            if let Some((track, label)) = self.track.zip(label) {
                out.timeline.add_closed_slice(track, label, start_ns, self.now, &[]);
            }
        }
    }
}
