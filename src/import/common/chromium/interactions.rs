//! Interactions. Each input event is an `EventTiming` that lasts until the next picture; those with one id belong together.

use super::events::Kind;
use super::loading::Navigation;
use super::process::{Process, millis};
use super::sheet::{Listing, Shape, Sheet};
use crate::import::common::keyed::Keyed;
use crate::study::page::{INP_LIMITS_NS, Interaction};
use crate::study::{Episode, EpisodeKind, Study, Work};
use crate::timeline::TimeRange;

pub const EVENT_TIMING: &str = "EventTiming";

const CATEGORY: &str = "page.interaction";
const PHASES: [&str; 3] = ["input delay (ms)", "processing (ms)", "presentation (ms)"];

/// Events that end this close together were shown by one picture: their times are rounded apart.
const SAME_PICTURE_NS: u64 = 1_000_000;

struct Input {
    name: String,
    time: TimeRange,
    processing: TimeRange,
}

pub async fn draw(process: &Process<'_>, navigations: &[Navigation]) -> Sheet {
    let mut interactions = Keyed::<Vec<Input>>::default();
    let pid_of = |group| process.timeline.group(group).pid;
    for event in process.all_events.iter().filter(|event| event.kind == Kind::EventTiming) {
        if event.group != process.group && pid_of(event.group).is_some() {
            continue;
        }
        // In protobuf they lie in no process, and name theirs.
        let args = process.args.read(event.slice.args).await;
        if event.group != process.group && args.all().get("pid").integer() != pid_of(process.group) {
            continue;
        }
        let [id, frame, name, duration, stamp, start, end] = (args.data()).pick([
            "interactionId",
            "frame",
            "type",
            "duration",
            "timeStamp",
            "processingStart",
            "processingEnd",
        ]);
        if id.integer().is_none_or(|id| id == 0) {
            continue;
        }
        // Ids of async events are reused, so the slice may have been given the end of another.
        let from = event.slice.start_ns;
        let to = millis(duration).map_or(event.slice.end_ns, |ns| from + ns.max(0));
        let [start, end] = [start, end].map(|time| millis(time).zip(millis(stamp)).map_or(0, |(at, zero)| at - zero));
        let processing = TimeRange { from: from + start, to: from + end };
        // Each document counts its interactions anew.
        let document = navigations.partition_point(|navigation| navigation.start_ns <= from) as u32;
        let input = Input { name: name.text().into_owned(), time: TimeRange { from, to }, processing };
        interactions.get(&[document], &[&frame.text(), &id.text()], Vec::new).push(input);
    }
    let mut sheet = Sheet::new("Interactions", CATEGORY, Shape::Flat);
    let length = |time: TimeRange| time.to - time.from;
    for inputs in &interactions.items {
        let Some(time) = inputs.iter().rev().map(|input| input.time).max_by_key(|time| length(*time)) else { continue };
        let together = || inputs.iter().filter(|input| input.time.to.abs_diff(time.to) <= SAME_PICTURE_NS);
        let start = together().fold(time.to, |first, input| first.min(input.processing.from)).max(time.from);
        let end = together().fold(start, |last, input| last.max(input.processing.to)).min(time.to);
        let name = together().max_by_key(|input| length(input.processing)).map_or("", |input| &input.name);
        let row = sheet.add(name, time).rate(length(time), INP_LIMITS_NS);
        for (key, ns) in PHASES.into_iter().zip([start - time.from, end - start, time.to - end]) {
            row.millis(key, Some(ns));
        }
        row.text("events", &inputs.iter().map(|input| &*input.name).collect::<Vec<_>>().join(", "));
    }
    sheet
}

pub fn list(listing: &Listing, study: &mut Study) -> Vec<Interaction> {
    let mut rows = Vec::new();
    for listed in listing.of_category(CATEGORY) {
        let [input_delay_ns, processing_ns, presentation_ns] =
            listed.args.all().pick(PHASES).map(|phase| millis(phase).unwrap_or(0));
        study.episodes.push(Episode {
            track: listed.slice.track,
            time: listed.time,
            kind: EpisodeKind::Interaction { input_delay_ns, processing_ns, presentation_ns },
            work: listing.main_thread.map(|thread| Work::Span { thread, time: listed.time }).into_iter().collect(),
        });
        rows.push(Interaction {
            slice: listed.slice,
            name: listed.name.to_owned(),
            start_ns: listed.time.from,
            duration_ns: input_delay_ns + processing_ns + presentation_ns,
            input_delay_ns,
            processing_ns,
            presentation_ns,
        });
    }
    rows
}
