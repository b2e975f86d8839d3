//! What a page times itself: `performance.mark` and `measure`, `console.time` and `console.timeStamp`.

use super::events::Kind;
use super::moment;
use super::process::Process;
use super::sheet::{Listing, Shape, Sheet};
use crate::import::codec::json::Value;
use crate::study::page::UserTiming;
use crate::timeline::TimeRange;

const CATEGORY: &str = "page.user-timing";

/// Timings that ask for yet another track go to the common one.
const MAX_TRACKS: usize = 64;

/// The track that was asked for, after its group.
fn track_name(wish: Value) -> String {
    match wish.pick(["trackGroup", "track"]).map(Value::text) {
        [group, track] if group.is_empty() || track.is_empty() => track.into_owned(),
        [group, track] => format!("{group} / {track}"),
    }
}

pub async fn draw(process: &Process<'_>) -> Vec<Sheet> {
    let sheet = |name: &str| Sheet::new(name, CATEGORY, Shape::NestedBelow);
    let mut sheets = vec![sheet("User timings")];
    for event in process.events(Kind::UserTiming).iter().chain(process.events(Kind::TimeStamp)) {
        let args = process.args.read(event.slice.args).await;
        let [message, start, end, mark_time, mark_detail] =
            args.data().pick(["message", "start", "end", "startTime", "detail"]);
        let detail = args.all().get("detail").or(mark_detail).text();
        let (name, time, track) = match event.kind {
            Kind::TimeStamp => {
                let at_ns = event.slice.start_ns;
                let [from, to] = [start, end].map(|time| process.time_ns(time, 3));
                let time = from.map(|from| TimeRange { from, to: to.unwrap_or(at_ns) });
                let time = time.filter(|time| time.from <= time.to && time.to >= 0 && time.from <= process.extent.to);
                (message.text(), time.unwrap_or(moment(at_ns)), track_name(args.data()))
            }
            // The browser's own marks, and messages to the console.
            _ if event.is_instant && mark_time.is_absent() => continue,
            _ => (process.name_of(event).into(), event.time(), track_name(Value(detail.as_bytes()).get("devtools"))),
        };
        let index = sheets.iter().position(|sheet| track.is_empty() || sheet.name == track).unwrap_or_else(|| {
            sheets.extend((sheets.len() < MAX_TRACKS).then(|| sheet(&track)));
            sheets.iter().rposition(|sheet| sheet.name == track).unwrap_or(0)
        });
        sheets[index].add(&name, time).text("detail", &detail).unfinished = event.slice.unfinished;
    }
    sheets
}

pub fn list(listing: &Listing) -> Vec<UserTiming> {
    let rows = listing.of_category(CATEGORY).map(|listed| UserTiming {
        slice: listed.slice,
        name: listed.name.to_owned(),
        track: listed.track_name.to_owned(),
        start_ns: listed.time.from,
        duration_ns: listed.time.to - listed.time.from,
    });
    rows.collect()
}
